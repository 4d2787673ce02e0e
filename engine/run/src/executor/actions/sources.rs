//! The files that a call reads on the deploying machine, and those that earlier calls may have made there.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{ErrorKind, Result, path};
use kjinja_core::value::{Name, Part, Value};
use kjinja_modules::{Authority, KnownModule, ModuleTraits, local_source, traits_of};
use kjinja_plugins::{data_folders, missing_file};
use kjinja_project::playbooks::Key;

use super::super::Event;
use super::super::replays::Happening;
use super::Execution;
use crate::vars::is_local_name;

/// What the run may have written on the deploying machine so far.
#[derive(Default)]
pub struct LocalWrites {
    /// A command, or a module that kjinja does not know, could have written any file.
    anything: bool,
    /// Files and folders, with all below them.
    paths: IndexSet<String>,
    /// The commands that ran there.
    commands: IndexSet<Rc<str>>,
    /// The paths that a task has looked for. A later one may run only if they are there.
    asked_for: IndexSet<String>,
}

impl LocalWrites {
    pub fn add(&mut self, more: &Self) {
        self.anything |= more.anything;
        self.paths.extend(more.paths.iter().cloned());
        self.commands.extend(more.commands.iter().cloned());
        self.asked_for.extend(more.asked_for.iter().cloned());
    }
}

fn is_near(file: &str, paths: &IndexSet<String>) -> bool {
    paths.iter().any(|other| path::is_within(file, other) || path::is_within(other, file))
}

/// A path, or the folder that it certainly lies in.
fn known_part(value: &Value) -> Option<&str> {
    match value.as_unknown().map(|unknown| unknown.parts.first()) {
        Some(Some(Part::Known(start))) if start.contains('/') => Some(path::parent(start)),
        _ => value.as_str(),
    }
}

impl Execution<'_, '_> {
    fn may_run_locally(&self) -> bool {
        let is_named = match &self.delegate {
            Some(delegate) => delegate.as_str().is_none_or(is_local_name),
            None => is_local_name(&self.view.store.host_name(self.host)),
        };
        // A connection that a template gives is not worked out here, and so may be the local one.
        let may_be_local = |connection: &Value| connection.as_str().is_none_or(|name| name.ends_with("local"));
        let connection = || self.view.winner(Name::new("ansible_connection"));
        let address = || self.view.winner_for_locality(Name::new("ansible_host"));
        is_named
            || self.step.setting(Key::Connection).is_some_and(|connection| may_be_local(&connection.value))
            || connection().is_some_and(|set| may_be_local(&set.definition.value))
            || address().is_some_and(|set| set.definition.value.as_str().is_some_and(is_local_name))
    }

    pub(super) fn note_local_writes(&mut self, short_name: &str, module: Option<&KnownModule>, args: &Value) {
        let traits = traits_of(short_name);
        if !(traits.has("writes-locally") || self.may_run_locally()) {
            return;
        }
        let writes = self.local_writes_of(traits, module, args);
        self.runner.local_writes.add(&writes);
        self.note_happening(|| Happening::Wrote(Box::new(writes)));
    }

    fn local_writes_of(&self, traits: ModuleTraits, module: Option<&KnownModule>, args: &Value) -> LocalWrites {
        let mut writes = LocalWrites::default();
        let is_reading = traits.has("reads-only");
        let Some(module) = module.filter(|module| module.authority == Authority::Table && !traits.has("command"))
        else {
            writes.anything |= !is_reading;
            let written = ["_raw_params", "cmd", "creates"].into_iter().filter_map(|name| args.field(name));
            writes.commands.extend(written.map(Value::to_shared_text));
            return writes;
        };
        let files = self.runner.project.files();
        for named in module.paths_in(args).into_iter().flat_map(Value::one_or_many) {
            let Some(named) = known_part(named) else {
                writes.anything |= named.has_unknown() && !is_reading;
                continue;
            };
            let paths = if is_reading { &mut writes.asked_for } else { &mut writes.paths };
            paths.insert(files.absolute(named));
            paths.insert(files.resolve(&self.view.store.playbook_dir(), named));
        }
        writes
    }

    fn earlier_writes(&self) -> &LocalWrites {
        self.view.store.journal.close();
        &self.runner.local_writes
    }

    /// Whether an earlier task has named a template or a file of variables that is not there.
    pub(super) fn was_made(&self, kind: &str, name: &str) -> bool {
        let writes = self.earlier_writes();
        let is_separator = |c: char| c.is_whitespace() || matches!(c, '/' | '"' | '\'' | '>' | '=' | ';');
        let is_named_in = |command: &Rc<str>| command.split(is_separator).any(|word| word == path::file_name(name));
        let folders = self.view.aside(|| data_folders(self.view, kind, name));
        let mut places = folders.iter().map(|folder| self.runner.project.files().resolve(folder, name));
        writes.commands.iter().any(is_named_in) || places.any(|place| writes.paths.contains(&place))
    }

    /// Whether an earlier task may have made a file of that name, in one of the folders.
    fn may_have_made(&self, folders: &[String], name: &str) -> bool {
        let writes = self.earlier_writes();
        let mut places = folders.iter().map(|folder| self.runner.project.files().resolve(folder, name));
        let is_guarded = |place: &str| self.view.doubts().is_some() && is_near(place, &writes.asked_for);
        writes.anything || places.any(|place| is_near(&place, &writes.paths) || is_guarded(&place))
    }

    /// Reports a source that is nowhere on Ansible's search path.
    pub(super) fn check_source(&mut self, module: &KnownModule, args: &Value) -> Result<()> {
        let Some(source) = local_source(module, args) else { return Ok(()) };
        let files = self.view.store.project.files();
        let folders = self.view.aside(|| data_folders(self.view, source.folder, &source.name));
        let places: Vec<_> = folders.iter().map(|folder| files.resolve(folder, &source.name)).collect();
        if places.iter().any(|place| files.is_allowed(place) && files.exists(place))
            || self.may_have_made(&folders, &source.name)
        {
            return Ok(());
        }
        if places.iter().any(|place| !files.is_allowed(place)) {
            let what = format!("source of {}, outside the project (see --allow-path)", module.short_name);
            return self.tell(&Event::Unsupported { at: Some(self.at()), what: &what });
        }
        let mut error = missing_file(files, &folders, &source.name).about(source.value);
        error.kind = ErrorKind::MissingSource;
        if error.help.is_none() && source.argument == "src" {
            let is_url = source.name.contains("://");
            let whence = if is_url { "to let the host fetch it" } else { "if it is the host that has the file" };
            error = error.help(format!("{whence}, add `remote_src: true`"));
        }
        self.report_refusal(&error.at(self.step.task.action.arg_span(source.argument)))
    }
}
