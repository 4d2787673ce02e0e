//! What a project's Jinja asks for by name, found in its syntax trees without running anything.

mod walk;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Error, OrderBy, Place, Result, Snippet, Span, path};
use kjinja_core::value::{Layer, Name, NameMap, Rung, Value};
use kjinja_jinja::templating::{self, Form};
use kjinja_plugins::PluginKind;
use kjinja_project::playbooks::{ActionKind, Keywords, Survey, Task, each_snippet, each_snippet_in, each_template};
use kjinja_run::RunState;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use walk::Walker;

/// How many places are kept for each name.
const PLACES_KEPT: usize = 4;

/// How a project reads one variable.
#[derive(Default)]
pub struct NameReads {
    /// The first reads that fail if the name is not set.
    pub unguarded: Vec<Place>,
    /// Whether some read is behind `default` or `is defined`, which makes the name an optional input.
    pub is_optional: bool,
    pub count: usize,
    pub files: ReadingFiles,
}

/// The files in which something is read.
#[derive(Default)]
pub struct ReadingFiles(pub Vec<Rc<str>>);

impl ReadingFiles {
    /// Snippets come file by file, so this keeps most repeats out.
    fn add(&mut self, snippet: &Snippet) {
        if let Some(span) = &snippet.span
            && self.0.last().is_none_or(|last| !Rc::ptr_eq(last, &span.file.path))
        {
            self.0.push(span.file.path.clone());
        }
    }
}

/// A file that Jinja names with a literal.
pub struct NamedFile {
    /// The folder of a role that such files are kept in.
    pub folder: &'static str,
    pub name: Rc<str>,
    pub place: Place,
}

#[derive(Default)]
pub struct Uses {
    pub names: NameMap<NameReads>,
    /// The names that some template sets for itself. A template that it includes sees them too.
    pub locals: IndexSet<Name, FxBuildHasher>,
    /// Filters, tests and lookups, by `PluginKind`, each with its first use.
    plugins: [IndexMap<Box<str>, Place, FxBuildHasher>; 3],
    pub files: Vec<NamedFile>,
    /// How often each group is named in `groups` or `group_names`, and where first.
    pub groups: IndexMap<Rc<str>, (usize, Place), FxBuildHasher>,
    /// Every layer of variables that was looked at.
    pub layers: Vec<Rc<Layer>>,
    /// The keys that are read from some dict.
    pub keys: IndexMap<Rc<str>, ReadingFiles, FxBuildHasher>,
    /// Every string in an expression.
    pub literals: FxHashSet<Rc<str>>,
    /// Syntax errors, and files of variables that could not be read.
    pub faults: Vec<Error>,
}

/// Whether a snippet is certainly meant for Ansible's Jinja.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Jinja,
    /// It may be for another program's engine, or Ansible forgives its failure. Only its names count.
    Doubtful,
}

struct UseCollector<'a> {
    state: &'a RunState,
    uses: Uses,
    /// Work stops at the first limit.
    limit: Option<Error>,
}

impl Uses {
    /// Of everything in the survey, the inventory's variables and `-e`.
    pub fn collect(state: &RunState, survey: &Survey) -> Result<Self> {
        let mut collector = UseCollector { state, uses: Self::default(), limit: None };
        for play in &survey.plays {
            let settings = [&play.gather_facts, &play.serial, &play.max_fail_percentage].into_iter().flatten();
            for setting in settings.chain([&play.hosts]).chain(play.vars_files.iter().flatten()) {
                collector.add_value(&setting.value);
            }
        }
        for keywords in &survey.keywords {
            each_snippet_in(keywords, &mut |snippet, form| collector.add(snippet, form, Certainty::Jinja));
            collector.add_name(keywords);
        }
        for task in &survey.tasks {
            collector.add_task(task);
        }
        collector.add_variables(survey);
        collector.add_templates(survey);
        collector.limit.map_or(Ok(collector.uses), Err)
    }

    pub fn plugins(&self, kind: PluginKind) -> impl Iterator<Item = (&str, &Place)> {
        self.plugins[kind as usize].iter().map(|(name, place)| (&**name, place))
    }

    fn note_plugin(&mut self, kind: PluginKind, name: &str, place: impl FnOnce() -> Place) {
        let known = &mut self.plugins[kind as usize];
        if !known.contains_key(name) {
            known.insert(name.into(), place());
        }
    }
}

impl UseCollector<'_> {
    fn add(&mut self, snippet: &Rc<Snippet>, form: Form, certainty: Certainty) {
        // A finding would quote what a vault holds.
        let is_secret = snippet.span.as_ref().is_some_and(|span| span.file.is_secret);
        if is_secret || self.limit.is_some() {
            return;
        }
        match templating::tree(snippet, form, &self.state.config().dialect, &self.state.files().budget) {
            Ok(tree) => {
                let mut walker = Walker { uses: &mut self.uses, snippet, certainty, nested: Vec::new() };
                walker.body(&tree.root.body);
                let nested = walker.nested;
                self.add_nested(&nested);
            }
            Err(error) if error.is_fatal() => self.limit = Some(error),
            Err(error) if certainty == Certainty::Jinja => self.uses.faults.push(error),
            Err(_) => {}
        }
    }

    /// Whether the `{{ }}` in a string are evaluated depends on who gets it.
    fn add_nested(&mut self, nested: &[Rc<Snippet>]) {
        for snippet in nested {
            match self.state.files().budget.descend() {
                Ok(_level) => self.add(snippet, Form::String, Certainty::Doubtful),
                Err(limit) => self.limit = Some(limit),
            }
        }
    }

    fn add_value(&mut self, value: &Value) {
        each_template(value, &mut |snippet, form| self.add(snippet, form, Certainty::Jinja));
    }

    fn add_name(&mut self, keywords: &Keywords) {
        if let Some(name) = &keywords.name {
            each_template(&name.value, &mut |snippet, form| self.add(snippet, form, Certainty::Doubtful));
        }
    }

    fn add_task(&mut self, task: &Task) {
        each_snippet(task, &mut |snippet, form| self.add(snippet, form, Certainty::Jinja));
        self.add_name(&task.keywords);
        if let Some(looping) = &task.looping
            && let Some(lookup) = &looping.lookup
        {
            self.uses.note_plugin(PluginKind::Lookup, lookup, || Place::from(&looping.items.span));
        }
        if task.action.kind == ActionKind::Debug
            && let Some((_, Value::Str(expression))) = task.action.arg(&["var"])
        {
            let snippet = Snippet::new(expression.clone(), Some(task.action.arg_span("var").clone()));
            self.add(&snippet, Form::Condition, Certainty::Doubtful);
        }
    }

    fn add_variables(&mut self, survey: &Survey) {
        let project = self.state.project();
        let (mut layers, unreadable) = survey.variable_files(project);
        self.uses.faults.extend(unreadable);
        layers.extend(survey.parameters.iter().cloned());
        layers.extend(self.state.extra_vars().iter().cloned());
        for file in &survey.vars_files {
            layers.extend(project.loader.layer(file, Rung::VarsFiles).ok());
        }
        let inventory = self.state.inventory();
        let playbook_dir = self.state.playbook_dir();
        for host in inventory.hosts() {
            // The run reports a file that cannot be read.
            layers.extend(inventory.layers(host, &playbook_dir, &project.loader).unwrap_or_default());
        }
        let mut seen = FxHashSet::default();
        layers.retain(|layer| seen.insert(Rc::as_ptr(layer)));
        // A role's file may be named by a task too, which loads it for another rung.
        let mut starts = FxHashSet::default();
        layers.retain(|layer| {
            let start = layer.definitions.values().find_map(|definition| definition.span.clone());
            start.is_none_or(|start| starts.insert((start, layer.definitions.len())))
        });
        for definition in layers.iter().flat_map(|layer| layer.definitions.values()) {
            self.add_value(&definition.value);
        }
        self.uses.layers = layers;
    }

    fn add_templates(&mut self, survey: &Survey) {
        let files = self.state.files();
        let renderers = Renderers::of(survey);
        let rendered = self.state.rendered_templates();
        let mut elsewhere: Vec<&str> = rendered.iter().map(|file| &**file).collect();
        elsewhere.retain(|file| !survey.templates.contains(*file));
        elsewhere.order();
        for file in survey.templates.iter().map(String::as_str).chain(elsewhere) {
            let certainty = renderers.certainty_of(file);
            // The run keeps its templates under the same type, so one that it rendered is not parsed again.
            let whole = files.parsed(file, |file| Ok(Snippet::new(file.text.clone(), Some(Span::whole(file)))));
            if let Ok(snippet) = whole
                && snippet.text.contains('{')
            {
                self.add(&snippet, Form::File, certainty);
            }
        }
    }
}

/// What the `template` tasks tell about their files.
#[derive(Default)]
struct Renderers<'a> {
    /// By the names of the files that they render.
    named: FxHashMap<&'a str, Certainty>,
    /// Whether a task sets delimiters of its own for a file whose name is computed.
    has_other_delimiters: bool,
}

impl<'a> Renderers<'a> {
    fn of(survey: &'a Survey) -> Self {
        let mut renderers = Self::default();
        for task in survey.tasks.iter().filter(|task| task.action.kind == ActionKind::Template) {
            let delimiters = task.action.arg(&["variable_start_string", "block_start_string", "comment_start_string"]);
            let name = task.action.arg(&["src"]).and_then(|(_, src)| src.as_str()).map(path::file_name);
            match (name, delimiters) {
                (Some(name), Some(_)) => drop(renderers.named.insert(name, Certainty::Doubtful)),
                (Some(name), None) => drop(renderers.named.entry(name).or_insert(Certainty::Jinja)),
                (None, Some(_)) => renderers.has_other_delimiters = true,
                (None, None) => {}
            }
        }
        renderers
    }

    fn certainty_of(&self, file: &str) -> Certainty {
        match self.named.get(path::file_name(file)) {
            Some(certainty) => *certainty,
            None if path::extension(file) == Some("j2") && !self.has_other_delimiters => Certainty::Jinja,
            None => Certainty::Doubtful,
        }
    }
}
