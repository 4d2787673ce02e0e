//! Answers what templates, filters and lookups ask of a [`View`].

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, ErrorKind, File, Files, Place, Result, Snippet, Span, path};
use kjinja_core::value::{Kind, Map, Name, Unknown, Value};
use kjinja_jinja::jinja::{Args, Doubt, Rendered, Scope};
use kjinja_jinja::templating;
use kjinja_plugins::{LookupHost, PluginKind};

use super::{Effect, Taint, View};

const LOOKUPS_KEPT: usize = 4;

/// The variables that a template file gets besides the task's own.
pub struct TemplateVariables<'a> {
    /// The path as the task gave it.
    pub src: &'a str,
    pub dest: Option<&'a Value>,
    pub more: &'a Map,
}

impl Scope for View {
    fn dialect(&self) -> &Dialect {
        if self.store.memory.is_textual.get() { &self.store.textual_dialect } else { &self.store.config().dialect }
    }

    fn budget(&self) -> &Budget {
        &self.files().budget
    }

    fn variable(&self, name: Name) -> Result<Option<Value>> {
        let read = self.read(name);
        self.store.memory.note_read(name, &read);
        Ok(read?.map(|read| read.value))
    }

    fn is_templated(&self, name: Name) -> bool {
        self.read(name).is_ok_and(|read| read.is_some_and(|read| read.taint.has(Taint::TEMPLATED)))
    }

    fn filter(&self, name: &str, value: Value, args: Args) -> Result<Value> {
        if self.known_secrets().is_empty() {
            return kjinja_plugins::filter(self, name, value, args);
        }
        let operands: Vec<_> = operands_of(&args).chain([value.clone()]).collect();
        let result = kjinja_plugins::filter(self, name, value, args)?;
        self.follow_secrets(&operands, &result)?;
        Ok(result)
    }

    fn test(&self, name: &str, value: Value, args: Args) -> Result<Value> {
        kjinja_plugins::test(self, name, value, args)
    }

    fn check_filter(&self, name: &str) -> Result<()> {
        kjinja_plugins::check_exists(self, PluginKind::Filter, name)
    }

    fn check_test(&self, name: &str) -> Result<()> {
        kjinja_plugins::check_exists(self, PluginKind::Test, name)
    }

    fn function(&self, name: &str, args: Args) -> Option<Result<Value>> {
        let operands: Vec<_> = if self.has_read_secret() { operands_of(&args).collect() } else { Vec::new() };
        let mut result = kjinja_plugins::function(self, name, args)?;
        // A template that is looked up has followed its own secrets, and its other words are none.
        let is_template = operands.first().and_then(Value::as_str).is_some_and(|lookup| lookup.ends_with("template"));
        if !operands.is_empty() && !is_template {
            result = result.and_then(|result| self.follow_secrets(&operands, &result).map(|()| result));
        }
        if matches!(name, "lookup" | "query" | "q") {
            self.store.memory.add_taint(Taint::UNSAFE);
        }
        Some(result)
    }

    fn template(&self, name: &str) -> Result<Option<Rc<Snippet>>> {
        let beside = self.get("template_fullpath")?.and_then(|file| Some(path::parent(file.as_str()?).to_owned()));
        let folders = self.search_path().into_iter().chain(beside);
        let mut files = folders
            .flat_map(|folder| [path::join(&folder, "templates"), folder])
            .map(|folder| path::join(&folder, name));
        files.find(|file| self.files().is_file(file)).map_or(Ok(None), |file| self.template_source(&file))
    }

    fn doubtful_failure(&self, error: Error, doubt: Doubt) {
        self.store.memory.effects.borrow_mut().push(Effect::Failure(Rc::new((error, doubt))));
    }

    fn walked_text(&self, text: &Value, place: Place) {
        self.store.memory.effects.borrow_mut().push(Effect::WalkedText(Rc::new((text.clone(), place))));
    }

    fn entered(&self, body: &Rc<Snippet>, range: Range<usize>) {
        if let Some(span) = body.span.as_ref().filter(|span| span.start == 0) {
            self.store.entered.borrow_mut().insert((span.file.path.clone(), range.start));
            self.leave_footprint(|left| _ = left.branches.insert((span.file.path.clone(), range.start)));
        }
    }

    #[inline]
    fn watches(&self, snippet: &Snippet) -> bool {
        self.is_watched(snippet)
    }

    fn observed(&self, place: Place, name: Option<Name>, value: &Value) {
        self.observe(place, name, value);
    }

    fn secrets_read(&self) -> usize {
        self.store.memory.secrets_read.get()
    }

    fn built(&self, result: &Value, operands: &dyn Fn() -> Vec<Value>) -> Result<()> {
        if self.known_secrets().is_empty() { Ok(()) } else { self.follow_secrets(&operands(), result) }
    }
}

fn operands_of(args: &Args) -> impl Iterator<Item = Value> {
    args.positional.iter().chain(args.named.iter().map(|(_, value)| value)).cloned()
}

impl View {
    /// A template file, parsed once. `None` for a vault without its password.
    pub fn template_source(&self, file: &str) -> Result<Option<Rc<Snippet>>> {
        let Some(text) = self.store.project.loader.whole_text(file)? else { return Ok(None) };
        self.store.rendered.borrow_mut().insert(text.path.clone());
        self.leave_footprint(|left| _ = left.templates.insert(text.path.clone()));
        if text.is_secret {
            self.store.memory.add_taint(Taint::SECRET);
            return Ok(Some(whole(&text)));
        }
        Ok(Some((*self.files().parsed(file, |text| Ok(whole(text)))?).clone()))
    }

    /// Renders a template file, for the `template` module or lookup.
    pub fn render(&self, file: &str, variables: &TemplateVariables<'_>, options: &Map) -> Result<(Value, Rendered)> {
        let source = match self.template_source(file) {
            Err(error) if error.kind == ErrorKind::Refused => return Ok(unreadable(self.refused(file))),
            source => source?,
        };
        let Some(source) = source else {
            return Ok(unreadable(self.locked_text(None)));
        };
        let _level = self.budget().descend()?;
        if !variables.more.is_empty() {
            self.store.memory.add_taint(Taint::UNTRACKED);
        }
        let of_deployer = |name, kind| (name, Unknown::new(name, None).of_kind(kind).into());
        let own = [
            ("template_path", variables.src.into()),
            ("template_fullpath", file.into()),
            ("template_destpath", variables.dest.cloned().unwrap_or_default()),
            of_deployer("template_host", Kind::Text),
            of_deployer("template_uid", Kind::Text),
            of_deployer("template_mtime", Kind::Date),
            of_deployer("template_run_date", Kind::Date),
        ];
        let is_set = self.dialect().ansible_managed_is_a_variable && self.get("ansible_managed")?.is_some();
        let managed = (!is_set).then(|| ("ansible_managed", self.managed_comment(file)));
        let own = own.into_iter().chain(managed).map(|(name, value)| (Name::new(name), value));
        let more = variables.more.iter().filter_map(|(name, value)| Some((Name::new(name.as_str()?), value.clone())));
        // Before results had types, the module evaluated even its variables as text, whatever `jinja2_native` said.
        let (is_textual, dialect) = (&self.store.memory.is_textual, self.dialect());
        let was_textual = is_textual
            .replace(is_textual.get() || (variables.dest.is_some() && dialect.jinja2_native && !dialect.typed_results));
        let rendered = self.with_locals(own.chain(more), || templating::file(&source, options, self));
        is_textual.set(was_textual);
        match rendered {
            Err(error) if error.is_undefined() && dialect.keeps_undefined_templates => {
                let text = Value::from(source.text.clone());
                Ok((text.clone(), Rendered::of_value(&text, source.whole(), false)))
            }
            rendered => rendered,
        }
    }

    pub(super) fn keep_lookup(&self, rendered: &Rendered) {
        let mut looked_up = self.store.looked_up.borrow_mut();
        looked_up.truncate(LOOKUPS_KEPT - 1);
        looked_up.push_front(rendered.clone());
    }

    /// The output of a recent `template` lookup, with its places, if it is this very text.
    pub fn looked_up_as(&self, text: &str) -> Option<Rendered> {
        self.store.looked_up.borrow().iter().find(|rendered| rendered.text.trim_end() == text.trim_end()).cloned()
    }

    fn managed_comment(&self, file: &str) -> Value {
        let text = &self.store.config().ansible_managed;
        if text.contains('%') || text.contains("{host}") || text.contains("{uid}") {
            let usual = text.replace("{file}", &self.files().display(file));
            return Unknown::new("ansible_managed", None).of_kind(Kind::Text).usually(Some(usual.into())).into();
        }
        Value::written(&text.replace("{file}", file).replace("{{{{", "{{").replace("}}}}", "}}"), || None)
    }

    /// Counts a file that may not be read, and gives the unknown that stands for it.
    pub fn refused(&self, file: &str) -> Value {
        self.unsupported(&format!("read of {}, outside the project (see --allow-path)", self.files().display(file)))
    }
}

fn whole(file: &Rc<File>) -> Rc<Snippet> {
    Snippet::new(file.text.clone(), Some(Span::whole(file)))
}

fn unreadable(unknown: Value) -> (Value, Rendered) {
    let rendered = Rendered::of_value(&unknown, Snippet::new("", None).whole(), false);
    (unknown, rendered)
}

impl LookupHost for View {
    fn files(&self) -> &Files {
        self.store.project.files()
    }

    fn search_path(&self) -> Vec<String> {
        let folders = self.variable(self.store.names.ansible_search_path).ok().flatten();
        let folders = folders.as_ref().and_then(Value::as_list).map_or(&[][..], |folders| folders);
        let mut folders: Vec<_> = folders.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        if folders.is_empty() {
            self.store.memory.add_taint(Taint::UNTRACKED);
            folders.push(self.store.playbook_dir().to_string());
        }
        folders
    }

    fn preferred_folder(&self) -> &'static str {
        self.store.memory.add_taint(Taint::UNTRACKED);
        self.preferred_folder.get().unwrap_or(if self.dialect().first_found_lookup_skips_files { "" } else { "files" })
    }

    fn read_text(&self, file: &str) -> Result<Value> {
        Ok(match self.store.project.loader.whole_text(file) {
            Err(error) if error.kind == ErrorKind::Refused => self.refused(file),
            Err(error) => return Err(error),
            Ok(None) => self.locked_text(None),
            Ok(Some(text)) => {
                self.note_file(file);
                self.store.memory.add_taint(if text.is_secret { Taint::SECRET } else { Taint::NONE });
                text.text.clone().into()
            }
        })
    }

    fn render_file(&self, file: &str, variables: &Map, options: &Map) -> Result<(Value, Rendered)> {
        let (value, rendered) =
            self.render(file, &TemplateVariables { src: file, dest: None, more: variables }, options)?;
        self.keep_lookup(&rendered);
        self.leave_footprint(|left| left.looked_up.push(rendered.clone()));
        Ok((value, rendered))
    }

    fn evaluate_for_item(&self, expression: &str, item: Value) -> Result<Value> {
        let _level = self.budget().descend()?;
        self.store.memory.add_taint(Taint::UNTRACKED);
        let template = Snippet::new(format!("{{{{ {expression} }}}}"), None);
        self.with_locals([(Name::new("item"), item)].into_iter(), || templating::string(&template, self))
    }

    fn variable_names(&self) -> Vec<Name> {
        self.store.memory.add_taint(Taint::UNTRACKED);
        self.names()
    }

    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Value>> {
        self.store.note_read_elsewhere(self.store.names.groups);
        self.note_consulted(self.store.names.groups);
        let Some(inventory) = self.store.loaded_inventory() else { return Ok(Vec::new()) };
        Ok(inventory.matching_in_groups(pattern)?.into_iter().map(|host| inventory.name(host).clone().into()).collect())
    }

    fn env(&self, name: &str) -> Value {
        if self.store.mode.is_deploying_machine || self.store.request.env.iter().any(|passed| passed == name) {
            return self.files().world.env(name).map_or(Value::None, Value::from);
        }
        Unknown::new(&format!("env.{name}"), None).of_kind(Kind::Text).into()
    }

    fn setting(&self, name: &str) -> Value {
        self.store.config().setting(name).unwrap_or_else(|| Unknown::new(name, None).into())
    }

    fn may_have_written_files(&self) -> bool {
        self.store.memory.add_taint(Taint::UNTRACKED);
        self.store.writes_locally.get()
    }

    fn mocked_lookup(&self, name: &str) -> Option<Value> {
        self.store.loaded_machines()?.lookup(name)
    }

    fn project_may_define(&self, kind: PluginKind, name: &str) -> bool {
        self.store.project.may_define(kind, name)
    }

    fn redirect(&self, kind: &str, name: &str) -> Option<String> {
        self.store.project.modules().plugin_redirect(kind, name)
    }

    fn has_only_packaged_collections(&self) -> bool {
        self.store.mode.is_deploying_machine
    }

    fn unsupported(&self, what: &str) -> Value {
        self.store.memory.effects.borrow_mut().push(Effect::Unsupported(what.into()));
        Unknown::new(what.rsplit(' ').next().filter(|word| !word.ends_with(')')).unwrap_or("file"), None).into()
    }

    fn secrets(&self) -> Vec<Rc<str>> {
        self.store.memory.add_taint(Taint::UNTRACKED);
        self.store.secret_texts()
    }

    fn mark_secret(&self, value: &Value) {
        self.store.memory.add_taint(Taint::SECRET);
        self.known_secrets().add_value(value);
        if let Value::Str(text) = value {
            self.store.secrets.borrow_mut().insert(text.clone());
        }
    }
}
