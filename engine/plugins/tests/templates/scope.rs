//! A scope for tests: variables, templates and the built-in plugins, with no project around them.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use kjinja_core::dialect::{Dialect, Version};
use kjinja_core::source::{Budget, Error, File, Files, Result, Snippet};
use kjinja_core::value::{Map, Name, NameMap, Pending, Unknown, Value};
use kjinja_jinja::jinja::{Args, Doubt, Rendered, Scope};
use kjinja_jinja::templating;
use kjinja_plugins::{LookupHost, PluginKind};

pub(crate) struct TestScope {
    pub dialect: Dialect,
    pub files: Files,
    pub variables: NameMap<Value>,
    pub failures: RefCell<Vec<(Error, Doubt)>>,
    /// The text of each body that was entered.
    pub entered: RefCell<Vec<String>>,
    /// Reads of the variable `password`.
    secrets_read: Cell<usize>,
}

impl TestScope {
    fn resolve(&self, value: &Value) -> Result<Value> {
        let _level = self.budget().descend()?;
        match value {
            Value::Pending(pending) if let Pending::Template(snippet) = &**pending => {
                templating::variable(snippet, self)
            }
            _ => Ok(value.clone()),
        }
    }

    /// A scope of ansible-core 2.`minor`, with variables in YAML.
    pub fn new(minor: u32, variables: &str) -> Self {
        let files = Files::for_test(&[]);
        let written =
            kjinja_core::yaml::parse(&File::new("/project/vars.yml", variables), &files.budget).unwrap().to_value();
        let entries = written.as_dict().into_iter().flat_map(|dict| dict.iter());
        Self {
            dialect: Dialect::of(Version { major: 2, minor, patch: 0 }),
            variables: entries.map(|(name, value)| (Name::new(name.as_str().unwrap()), value.clone())).collect(),
            files,
            failures: RefCell::default(),
            entered: RefCell::default(),
            secrets_read: Cell::default(),
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.variables.insert(Name::new(name), value.into());
        self
    }

    pub fn with_files(self, files: &[(&str, &str)]) -> Self {
        Self { files: Files::for_test(files), ..self }
    }
}

impl Scope for TestScope {
    fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    fn budget(&self) -> &Budget {
        &self.files.budget
    }

    fn variable(&self, name: Name) -> Result<Option<Value>> {
        self.secrets_read.set(self.secrets_read.get() + usize::from(&*name.text() == "password"));
        self.variables.get(&name).map(|value| self.resolve(value)).transpose()
    }

    fn is_templated(&self, name: Name) -> bool {
        matches!(self.variables.get(&name), Some(Value::Pending(_)))
    }

    fn filter(&self, name: &str, value: Value, args: Args) -> Result<Value> {
        kjinja_plugins::filter(self, name, value, args)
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
        kjinja_plugins::function(self, name, args)
    }

    fn template(&self, name: &str) -> Result<Option<Rc<Snippet>>> {
        Ok(self.files.read(&self.files.absolute(name)).ok().map(|file| Snippet::new(file.text.clone(), None)))
    }

    fn doubtful_failure(&self, error: Error, doubt: Doubt) {
        self.failures.borrow_mut().push((error, doubt));
    }

    fn entered(&self, body: &Rc<Snippet>, range: Range<usize>) {
        self.entered.borrow_mut().push(body.text[range].to_owned());
    }

    fn secrets_read(&self) -> usize {
        self.secrets_read.get()
    }
}

impl LookupHost for TestScope {
    fn files(&self) -> &Files {
        &self.files
    }

    fn search_path(&self) -> Vec<String> {
        vec![self.files.working_dir.clone()]
    }

    fn preferred_folder(&self) -> &'static str {
        "files"
    }

    fn read_text(&self, path: &str) -> Result<Value> {
        Ok(self.files.read(path)?.text.clone().into())
    }

    fn render_file(&self, path: &str, _variables: &Map, options: &Map) -> Result<(Value, Rendered)> {
        templating::file(&Snippet::new(self.files.read(path)?.text.clone(), None), options, self)
    }

    fn evaluate_for_item(&self, expression: &str, _item: Value) -> Result<Value> {
        templating::expression(&Snippet::new(expression, None), self)
    }

    fn variable_names(&self) -> Vec<Name> {
        self.variables.keys().copied().collect()
    }

    fn hosts_matching(&self, _pattern: &str) -> Result<Vec<Value>> {
        Ok(Vec::new())
    }

    fn env(&self, name: &str) -> Value {
        Unknown::new(name, None).into()
    }

    fn setting(&self, name: &str) -> Value {
        Unknown::new(name, None).into()
    }

    fn mocked_lookup(&self, _name: &str) -> Option<Value> {
        None
    }

    fn project_may_define(&self, _kind: PluginKind, _name: &str) -> bool {
        false
    }

    fn unsupported(&self, what: &str) -> Value {
        Unknown::new(what, None).into()
    }

    fn mark_secret(&self, _value: &Value) {}
}
