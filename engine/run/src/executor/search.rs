//! Where a task's relative paths lead.

use kjinja_core::source::{Files, Result, path};
use kjinja_core::value::{Part, Unknown};
pub(super) use kjinja_plugins::data_folders;
use kjinja_plugins::{LookupHost, missing_file};
use kjinja_project::playbooks::{ActionKind, Task};

use super::frame::Frame;
use crate::vars::View;

/// The folders that an included file of tasks is looked for in, best first.
pub(super) fn task_folders(frame: &Frame, task: &Task, playbook_dir: &str) -> Vec<String> {
    let part = if frame.is_in_handler { "handlers" } else { "tasks" };
    let mut folders = vec![path::parent(&task.span.file.path).to_owned()];
    if let Some(used) = frame.roles.last() {
        let within_role = || frame.links().take_while(|link| link.target != used.role.path);
        // The file that a role starts at does not lend its folder, even if `tasks_from` names one below `tasks`.
        folders.retain(|_| within_role().next().is_some());
        if task.action.kind != ActionKind::ImportTasks {
            folders.insert(0, path::join(&used.role.path, part));
        }
        folders.extend(within_role().map(|link| path::parent(&link.span.file.path).to_owned()));
        folders.extend([part, "tasks", "."].map(|part| path::join(&used.role.path, part)));
    } else {
        folders.extend(frame.links().map(|link| path::parent(&link.span.file.path).to_owned()));
    }
    folders.push(playbook_dir.to_owned());
    folders
}

/// The first of `folders` that holds `name`.
pub(super) fn find(files: &Files, folders: &[String], name: &str) -> Result<String> {
    let mut candidates = folders.iter().map(|folder| files.resolve(folder, name));
    candidates.find(|file| files.is_file(file)).ok_or_else(|| missing_file(files, folders, name))
}

/// A template or a file of variables. One outside the project counts as found, unread: the deploying machine may have it.
pub(super) fn find_data(view: &View, kind: &str, name: &str) -> Result<String> {
    let (files, is_that_machine) =
        (view.files(), view.store.mode.is_deploying_machine && !view.may_have_written_files());
    if name.starts_with(['/', '~']) && !is_that_machine && !files.is_allowed(&files.absolute(name)) {
        return Ok(files.absolute(name));
    }
    find(files, &data_folders(view, kind, name), name)
}

/// The YAML files in or below `folders` that a name with unknown parts could be.
pub(super) fn could_be(files: &Files, folders: &[String], name: &Unknown) -> Vec<String> {
    let as_pattern = |part: &Part| match part {
        Part::Known(text) => glob::Pattern::escape(text),
        Part::Hole(_) => "*".to_owned(),
    };
    let pattern = if name.parts.is_empty() { "*".to_owned() } else { name.parts.iter().map(as_pattern).collect() };
    let pattern = pattern.replace("**", "*");
    let within_folder = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let mut found = indexmap::IndexSet::new();
    for folder in folders {
        let whole = path::join(&glob::Pattern::escape(folder), &pattern);
        let fixed = path::parent(whole.split(['*', '[']).next().unwrap_or_default());
        let Ok(whole) = glob::Pattern::new(&whole) else { continue };
        found.extend(
            files.walk(fixed).unwrap_or_default().into_iter().filter(|file| whole.matches_with(file, within_folder)),
        );
    }
    found.into_iter().filter(|file| matches!(path::extension(file), Some("yml" | "yaml" | "json"))).collect()
}
