//! Where a project keeps modules, and where its tasks are at odds with them.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Files, Result, Span, identifiers, path, placed_identifiers};
use kjinja_core::value::{Dict, Map, Unknown, Value};
use kjinja_modules::{ArgumentFault, Blame, KnownModule, ModuleHomes, Modules};

use super::{Action, ActionKind, Project, Setting, Task};

/// The files in which a project says which collections to install.
const REQUIREMENTS: [&str; 5] = [
    "requirements.yml",
    "requirements.yaml",
    "collections/requirements.yml",
    "collections/requirements.yaml",
    "galaxy.yml",
];

impl Project {
    pub fn modules(&self) -> Modules<'_> {
        Modules::new(self, &self.module_memory, self.config.version, &self.config.dialect)
    }

    /// Refuses a module that cannot exist. `collections` are those of the keyword.
    pub fn check_module(&self, action: &Action, collections: &[Rc<str>]) -> Result<()> {
        let Some(name) = action.name.value.as_str() else { return Ok(()) };
        self.modules().resolve(name, collections).map(drop).at(&action.name.span)
    }

    /// Refuses `module_defaults` for a module that cannot exist.
    pub fn check_module_defaults(&self, defaults: &Setting) -> Result<()> {
        let names = defaults.value.as_dict().into_iter().flat_map(|defaults| defaults.keys());
        for name in names.filter_map(Value::as_str) {
            self.modules().resolve(name, &[]).at(&defaults.span)?;
        }
        Ok(())
    }

    /// The errors of a call. `args` are templated, or unknown where they are not.
    pub fn argument_errors(&self, task: &Task, module: &KnownModule, args: &Value) -> Vec<Error> {
        let completed = with_assertions(&task.action, args);
        let verdict = self.modules().judge(module, completed.as_ref().unwrap_or(args));
        let mut errors = Vec::new();
        for fault in verdict.faults.iter().filter(|fault| !may_be_omitted(fault, &task.action, args)) {
            let mut error = match &verdict.doubt {
                Some(doubt) => Error::new(ErrorKind::DoubtfulArgument, format!("{} ({doubt})", fault.message)),
                None => Error::new(ErrorKind::Argument, &fault.message),
            };
            error.help.clone_from(&fault.help);
            error.subject.clone_from(&fault.subject);
            errors.push(error.at(place_of(&fault.blame, &task.action)));
        }
        errors
    }

    fn is_required_in(&self, file: &str, collection: &str) -> bool {
        let Ok(Some(requirements)) = self.loader.node(file) else { return false };
        if requirements.get("dependencies").is_some_and(|needed| needed.get(collection).is_some()) {
            return true;
        }
        let listed = requirements.get("collections").map(|listed| listed.items()).unwrap_or_default();
        listed.iter().any(|entry| entry.get("name").unwrap_or(entry).as_str() == Some(collection))
    }
}

/// `assert` keeps its conditions apart from its other arguments.
fn with_assertions(action: &Action, args: &Value) -> Option<Value> {
    if action.kind != ActionKind::Assert || action.arg_spans.iter().all(|(name, _)| &**name != "that") {
        return None;
    }
    let mut entries = Map::clone(args.as_dict()?);
    entries.insert("that".into(), Unknown::new("that", None).into());
    Some(Dict::new(entries, args.rest().cloned()).into())
}

/// A stray argument does no harm on a host where it is `omit`.
fn may_be_omitted(fault: &ArgumentFault, action: &Action, args: &Value) -> bool {
    let Blame::Name(name) = &fault.blame else { return false };
    let written = action.args.field(name).and_then(Value::as_written);
    args.field(name).is_some_and(|value| value.as_unknown().is_some())
        && written.is_none_or(|written| identifiers(written).any(|word| word == "omit"))
}

fn place_of(blame: &Blame, action: &Action) -> Span {
    let (Blame::Name(name) | Blame::Value(name)) = blame else { return action.name.span.clone() };
    if action.args.field(name).is_none() {
        return action.more_args.as_ref().unwrap_or(&action.name).span.clone();
    }
    let value = action.arg_span(name);
    let name_start = start_of_name(name, value).filter(|_| matches!(blame, Blame::Name(_)));
    name_start.map_or_else(|| value.clone(), |start| Span::new(&value.file, start..start + name.len()))
}

/// A task keeps only the places of values. The name stands just before its value, or inside text of `name=value` pairs.
fn start_of_name(name: &str, value: &Span) -> Option<usize> {
    let before = value.file.text[..value.start as usize].trim_end();
    if let Some(earlier) = before.strip_suffix(':').and_then(|before| before.strip_suffix(name)) {
        return Some(earlier.len());
    }
    let text = value.text();
    let is_its_pair = |(at, word): &(usize, &str)| *word == name && text[at + name.len()..].starts_with('=');
    placed_identifiers(text).find(is_its_pair).map(|(at, _)| value.start as usize + at)
}

impl ModuleHomes for Project {
    fn files(&self) -> &Files {
        &self.loader.files
    }

    fn generation(&self) -> usize {
        self.plugin_homes.borrow().len()
    }

    fn library_folders(&self) -> Vec<String> {
        self.plugin_folders("library", &self.config.library)
    }

    fn action_folders(&self) -> Vec<String> {
        self.plugin_folders("action_plugins", &self.config.action_plugins)
    }

    fn collection_folder(&self, collection: &str) -> Option<String> {
        self.collection_path(collection)
    }

    fn requires_collection(&self, collection: &str) -> bool {
        let homes = self.plugin_homes.borrow();
        let folders = homes.iter().chain([&self.files().working_dir]);
        let mut files = folders.flat_map(|folder| REQUIREMENTS.map(|name| path::join(folder, name)));
        files.any(|file| self.files().is_file(&file) && self.is_required_in(&file, collection))
    }
}
