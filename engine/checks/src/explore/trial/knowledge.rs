//! What reading the project tells about its variables: what each depends on, who sets it, and what else it could be.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, File, OrderBy, Result, Snippet, Span, identifiers, path};
use kjinja_core::value::{Layer, Value};
use kjinja_core::yaml;
use kjinja_jinja::jinja::tree::Template;
use kjinja_jinja::templating::{self, Branch, Form, Inspection};
use kjinja_project::playbooks::{ActionKind, Condition, Project, Survey, Task, each_snippet, each_template};
use kjinja_run::RunState;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::changes::{Choice, FACTS, Names, SYSTEM};
use super::super::messages::GoalId;
use super::hints::Hints;
use super::proposals::branch_goal;
use super::samples::{Samples, is_word_part};
use super::systems::Systems;

pub(super) struct Knowledge {
    dialect: Dialect,
    pub samples: Samples,
    pub hints: Hints,
    pub systems: Systems,
    /// For each variable, what any of its definitions reads.
    reads: FxHashMap<String, Names>,
    closures: RefCell<FxHashMap<String, Rc<Names>>>,
    /// By the file.
    outlines: RefCell<FxHashMap<String, Option<Rc<TemplateOutline>>>>,
    /// By their JSON.
    choices: RefCell<FxHashMap<String, Option<Value>>>,
    /// What `set_fact` gives each name, as written.
    pub assigned: FxHashMap<String, Vec<Value>>,
    /// Names that a role's `defaults` or `vars` sets.
    pub of_roles: Names,
    /// Names that a task sets, for itself or for later ones.
    pub of_tasks: Names,
    /// Switches that turn the project's own checks off.
    pub guards: Names,
    /// By the span that the links of a frame have for them.
    pub inclusions: FxHashMap<Span, Rc<Task>>,
}

/// What a template file takes from outside, and where it branches.
pub(super) struct TemplateOutline {
    pub free: Names,
    /// Also the words that may name a variable.
    pub mentioned: Names,
    pub branches: Vec<(GoalId, Branch)>,
}

pub(super) fn snippets(conditions: &[Condition]) -> impl DoubleEndedIterator<Item = &Rc<Snippet>> + Clone {
    conditions.iter().filter_map(|it| if let Condition::Expression(snippet) = it { Some(snippet) } else { None })
}

fn template_source(project: &Project, file: &str) -> Option<Rc<Snippet>> {
    let source = project.files().parsed(file, |file| Ok(Snippet::new(file.text.clone(), Some(Span::whole(file)))));
    source.ok().map(|source| (*source).clone())
}

impl Knowledge {
    pub fn gather(state: &RunState, survey: &Survey) -> Result<Self> {
        let (project, inventory) = (state.project(), state.inventory());
        let budget = &project.files().budget;
        let mut of_users: Vec<Rc<Layer>> = Vec::new();
        for host in inventory.hosts() {
            let layers = inventory.layers(host, &state.playbook_dir(), &project.loader).unwrap_or_default();
            of_users.extend(layers);
        }
        of_users.order_by(Rc::as_ptr);
        of_users.dedup_by_key(|layer| Rc::as_ptr(layer));
        let mut knowledge = Self {
            dialect: state.config().dialect,
            samples: Samples::collect(project, survey, &inventory.vars_folders()),
            hints: Hints::default(),
            systems: Systems::gather(state)?,
            reads: FxHashMap::default(),
            closures: RefCell::default(),
            outlines: RefCell::default(),
            choices: RefCell::default(),
            assigned: FxHashMap::default(),
            of_roles: Names::new(),
            of_tasks: Names::new(),
            guards: guards(survey),
            inclusions: FxHashMap::default(),
        };
        for layer in survey.variable_files(project).0 {
            knowledge.of_roles.extend(layer.definitions.keys().map(|name| name.text()));
            knowledge.add_layer(&layer, budget);
            let values = layer.definitions.values();
            values.for_each(|it| {
                each_template(&it.value, &mut |snippet, form| knowledge.add_hints(snippet, form, budget))
            });
        }
        of_users.iter().for_each(|layer| knowledge.add_layer(layer, budget));
        survey.tasks.iter().for_each(|task| knowledge.add_task(task, survey, budget));
        for source in survey.templates.iter().filter_map(|file| template_source(project, file)) {
            knowledge.add_hints(&source, Form::File, budget);
        }
        Ok(knowledge)
    }

    pub fn tree(&self, snippet: &Rc<Snippet>, form: Form, budget: &Budget) -> Option<Rc<Template>> {
        templating::tree(snippet, form, &self.dialect, budget).ok()
    }

    fn inspect(&self, snippet: &Rc<Snippet>, form: Form, budget: &Budget) -> Inspection {
        templating::inspect(snippet, form, &self.dialect, budget).unwrap_or_default()
    }

    pub fn outline(&self, project: &Project, file: &str) -> Option<Rc<TemplateOutline>> {
        let budget = &project.files().budget;
        let outline = |source: Rc<Snippet>| {
            let inspection = self.inspect(&source, Form::File, budget);
            Rc::new(TemplateOutline {
                free: inspection.names.iter().map(|(name, _)| name.text()).collect(),
                mentioned: names_and_words(&inspection),
                branches: inspection.branches.into_iter().map(|it| (branch_goal(file, it.body.start), it)).collect(),
            })
        };
        if let Some(known) = self.outlines.borrow().get(file) {
            return known.clone();
        }
        let new = template_source(project, file).map(outline);
        self.outlines.borrow_mut().insert(file.to_owned(), new.clone());
        new
    }

    /// A variable's value as `-e` would give it.
    pub fn value_of(&self, choice: &Choice, budget: &Budget) -> Option<Value> {
        if let Some(known) = self.choices.borrow().get(&choice.text) {
            return known.clone();
        }
        let value = yaml::parse(&File::new("--extra-vars", &choice.text), budget).ok().map(|node| node.to_value());
        self.choices.borrow_mut().insert(choice.text.clone(), value.clone());
        value
    }

    /// The names that a snippet mentions itself.
    pub fn mentioned(&self, snippet: &Rc<Snippet>, form: Form, budget: &Budget) -> Names {
        names_and_words(&self.inspect(snippet, form, budget))
    }

    pub fn mentioned_in(&self, value: &Value, budget: &Budget) -> Names {
        let mut names = Names::new();
        each_template(value, &mut |snippet, form| names = &names | &self.mentioned(snippet, form, budget));
        names
    }

    /// These names, and all that their values may be built from.
    pub fn dependencies(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Names {
        let mut all = Names::new();
        for name in names {
            if !all.contains(name.as_ref()) {
                all = &all | &self.closure(name.as_ref());
            }
        }
        all
    }

    fn closure(&self, name: &str) -> Rc<Names> {
        if let Some(known) = self.closures.borrow().get(name) {
            return known.clone();
        }
        let (mut found, mut pending) = (FxHashSet::default(), vec![name]);
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.reads.get(name).into_iter().flatten());
                pending.extend(self.systems.differ_in(name).then_some(SYSTEM));
                pending.extend(self.systems.is_fact_of_host(name).then_some(FACTS));
            }
        }
        self.closures.borrow_mut().entry(name.to_owned()).or_insert(Rc::new(found.into_iter().collect())).clone()
    }

    fn add_layer(&mut self, layer: &Layer, budget: &Budget) {
        for (name, definition) in &layer.definitions {
            self.add_reads(&name.text(), self.mentioned_in(&definition.value, budget));
        }
    }

    fn add_reads(&mut self, name: &str, read: Names) {
        self.reads.entry(name.to_owned()).or_default().extend(&read);
    }

    fn add_hints(&mut self, snippet: &Rc<Snippet>, form: Form, budget: &Budget) {
        let Some(tree) = self.tree(snippet, form, budget) else { return };
        self.hints.add_body(&tree.root.body);
        if let Some(condition) = tree.sole_expression().filter(|_| form == Form::Condition) {
            self.hints.add_condition(condition);
        }
    }

    fn add_task(&mut self, task: &Rc<Task>, survey: &Survey, budget: &Budget) {
        each_snippet(task, &mut |snippet, form| self.add_hints(snippet, form, budget));
        if let Some(looping) = &task.looping {
            each_template(&looping.items.value, &mut |snippet, form| {
                let tree = self.tree(snippet, form, budget);
                tree.iter().filter_map(|tree| tree.sole_expression()).for_each(|items| self.hints.add_walked(items));
            });
        }
        if let Some(vars) = &task.keywords.vars {
            self.of_tasks.extend(vars.definitions.keys().map(|name| name.text()));
            self.add_layer(vars, budget);
        }
        for name in task.names_set().map(|name| name.text().to_string()) {
            if let Some(value) = task.action.args.field(&name).filter(|_| task.action.kind == ActionKind::SetFact) {
                for condition in snippets(&task.keywords.when) {
                    self.add_reads(&name, self.mentioned(condition, Form::Condition, budget));
                }
                self.add_reads(&name, self.mentioned_in(value, budget));
                self.assigned.entry(name.clone()).or_default().push(value.clone());
            }
            self.of_tasks.insert(name);
        }
        if task.action.kind.is_inclusion() {
            let role = task.action.arg(&["name", "role"]).map(|(key, _)| task.action.arg_span(key));
            self.inclusions.insert(role.unwrap_or(&task.span).clone(), task.clone());
            self.add_included_names(task, survey);
        }
    }

    /// In `include_role: plugins/{{ plugin }}`, each role that fits is a value for `plugin`. The same goes for files.
    fn add_included_names(&mut self, task: &Task, survey: &Survey) -> Option<()> {
        let (key, written) = task.action.arg(&["name", "role", "file", "_raw_params"])?;
        let (before, rest) = written.as_written()?.split_once("{{")?;
        let (name, after) = rest.split_once("}}").filter(|(name, _)| name.trim().chars().all(is_word_part))?;
        let own = &*task.span.file.path;
        let (start, targets): (_, Vec<&str>) = match key {
            "name" | "role" if before.is_empty() => return None,
            "name" | "role" => (format!("/{before}"), survey.roles.keys().map(Rc::as_ref).collect()),
            _ => (format!("{}/{before}", path::parent(own)), survey.task_files.iter().map(String::as_str).collect()),
        };
        let is_named_outright = |file: &str| {
            let mut named =
                survey.tasks.iter().filter_map(|task| task.action.arg(&["file", "_raw_params"])?.1.as_str());
            named.any(|named| named == path::file_name(file))
        };
        for target in targets.into_iter().filter(|target| *target != own && !is_named_outright(target)) {
            let value = target.rsplit_once(&start).and_then(|(_, rest)| rest.strip_suffix(after));
            if let Some(value) = value.filter(|value| !value.contains('/') && *value != "main") {
                self.hints.add_value(name.trim(), value.into());
            }
        }
        Some(())
    }
}

fn names_and_words(Inspection { names, words, .. }: &Inspection) -> Names {
    let words = words.iter().filter(|word| word.chars().all(is_word_part)).cloned();
    names.iter().map(|(name, _)| name.text()).chain(words).collect()
}

/// Names that mostly stand as `not name` before an `assert` or `fail`.
fn guards(survey: &Survey) -> Names {
    let mut balance: FxHashMap<&str, isize> = FxHashMap::default();
    for task in &survey.tasks {
        let is_check = matches!(task.action.kind, ActionKind::Assert | ActionKind::Fail);
        for condition in snippets(&task.keywords.when) {
            let switch = condition.text.strip_prefix("not ").and_then(|rest| identifiers(rest).next());
            for word in identifiers(&condition.text) {
                *balance.entry(word).or_default() += if is_check && switch == Some(word) { 1 } else { -1 };
            }
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance > 0).map(|(name, _)| name.to_owned()).collect()
}
