//! Files and roles that are named with a literal, and that no search path could find.
//!
//! Where a run looks depends on how it got to the task. So a file counts as missing only if no role or playbook has it.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, Place, Result, Span, path};
use kjinja_core::value::Value;
use kjinja_modules::traits_of;
use kjinja_plugins::{missing_file, to_bool};
use kjinja_project::playbooks::{ActionKind, Key, Task};

use super::warn_of;
use crate::report::Report;
use crate::rules::failure::span_of;
use crate::rules::uses::{NamedFile, Uses};
use crate::rules::{Ending, Findings};
use crate::text::listed;

const REQUIREMENTS: [&str; 6] = [
    "requirements.yml",
    "requirements.yaml",
    "galaxy.yml",
    "roles/requirements.yml",
    "collections/requirements.yml",
    "meta/requirements.yml",
];

pub(super) fn check(
    ending: &Ending<'_>,
    tasks: &[&Rc<Task>],
    uses: &Uses,
    findings: &mut Findings,
    report: &mut Report,
) -> Result<()> {
    let of_tasks: Vec<_> = tasks.iter().filter_map(|task| file_of(task)).collect();
    for named in of_tasks.iter().chain(&uses.files) {
        if let Some(error) = missing(ending, named)? {
            warn_of(&error, findings)?;
        }
    }
    let mut uninstalled = IndexSet::new();
    for error in &ending.survey.missing_roles {
        if span_of(error).is_some_and(|span| findings.any_at(&span)) {
            continue;
        }
        match error.missing.as_deref() {
            // Another playbook's search path finds it.
            Some(name) if ending.survey.roles.values().any(|role| *role.name == *name) => {}
            Some(name) if is_from_elsewhere(ending, name) => drop(uninstalled.insert(name)),
            _ => warn_of(error, findings)?,
        }
    }
    if !uninstalled.is_empty() {
        let names = listed(&Vec::from_iter(uninstalled));
        let remark =
            format!("Code that no run reached uses roles that are not installed. Install them to check them: {names}.");
        report.summary.remarks.push(remark);
    }
    Ok(())
}

/// Whether a role comes from a collection or from Galaxy.
fn is_from_elsewhere(ending: &Ending<'_>, role: &str) -> bool {
    let files = ending.state.files();
    if let Some((collection, _)) = role.rsplit_once('.') {
        return ending.state.project().collection_in(&files.working_dir).as_deref() != Some(collection);
    }
    let short = path::file_name(role);
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    REQUIREMENTS
        .iter()
        .filter_map(|name| files.read(&files.absolute(name)).ok())
        .any(|file| file.text.split(|c: char| !is_part(c)).any(|word| word == short))
}

/// The file of the project that a task reads.
fn file_of(task: &Task) -> Option<NamedFile> {
    let action = &task.action;
    let is_remote = action.arg(&["remote_src"]).is_some_and(|(_, flag)| to_bool(flag) != Some(false));
    let (folder, keys): (_, &[&str]) = match action.kind {
        ActionKind::IncludeTasks | ActionKind::ImportTasks | ActionKind::Include => ("tasks", &["file", "_raw_params"]),
        ActionKind::IncludeVars => ("vars", &["file", "_raw_params"]),
        ActionKind::Template => ("templates", &["src"]),
        ActionKind::Module if traits_of(&action.short_name).has("content=content") && !is_remote => ("files", &["src"]),
        _ => return None,
    };
    if task.keywords.settings.iter().any(|(key, _)| *key == Key::IgnoreErrors) {
        return None;
    }
    let (key, Value::Str(name)) = action.arg(keys)? else { return None };
    Some(NamedFile { folder, name: name.trim().into(), place: Place::from(action.arg_span(key)) })
}

fn missing(ending: &Ending<'_>, named: &NamedFile) -> Result<Option<Error>> {
    let files = ending.state.files();
    // Only the deploying machine can tell what is under a full path.
    if named.name.is_empty() || named.name.starts_with(['/', '~']) {
        return Ok(None);
    }
    let Some(span) = named.place.span().filter(|span| span.file.path.starts_with('/')) else { return Ok(None) };
    let could_hold = |folder: &str| {
        let place = path::join(folder, &named.name);
        files.exists(&place) || !files.is_allowed(&place) && files.is_folder(path::parent(&place))
    };
    let nearest = nearest_folders(ending, named, &span);
    if nearest.iter().any(|folder| could_hold(folder)) {
        return Ok(None);
    }
    files.budget.spend(ending.survey.roles.len() + ending.survey.tasks.len())?;
    if could_be_lent(ending, named, &span, could_hold) || is_made_or_probed(ending, &named.name) {
        return Ok(None);
    }
    Ok(Some(missing_file(files, &nearest, &named.name).at(span)))
}

fn own_role<'a>(ending: &'a Ending<'_>, span: &Span) -> Option<&'a str> {
    let ancestors = std::iter::successors(Some(&*span.file.path), |path| (path.len() > 1).then(|| path::parent(path)));
    ancestors.into_iter().find_map(|folder| ending.survey.roles.get_key_value(folder)).map(|(folder, _)| &**folder)
}

/// Where every run that gets to the place would look.
fn nearest_folders(ending: &Ending<'_>, named: &NamedFile, span: &Span) -> Vec<String> {
    let mut bases: IndexSet<&str> = own_role(ending, span).into_iter().collect();
    bases.insert(path::parent(&span.file.path));
    bases.extend(ending.survey.playbooks.iter().map(|playbook| path::parent(playbook)));
    let mut folders = Vec::new();
    for base in bases {
        folders.push(path::join(base, named.folder));
        folders.push(base.to_owned());
    }
    if let Some(role) = own_role(ending, span) {
        folders.extend(["tasks", "handlers"].map(|part| path::join(role, part)));
    }
    folders
}

/// A role or file that brings this one in lends its folders, and a variable is evaluated in whichever role reads it.
fn could_be_lent(ending: &Ending<'_>, named: &NamedFile, span: &Span, could_hold: impl Fn(&str) -> bool) -> bool {
    let own = own_role(ending, span);
    let is_of_same_role = |file: &&String| own.is_none_or(|role| path::is_within(file, role));
    let mut includers = ending.survey.task_files.iter().chain(&ending.survey.templates).filter(is_of_same_role);
    if includers.any(|file| could_hold(path::parent(file)) || could_hold(&path::join(path::parent(file), named.folder)))
    {
        return true;
    }
    named.folder != "tasks"
        && ending.survey.roles.keys().any(|role| could_hold(role) || could_hold(&path::join(role, named.folder)))
}

/// Whether a task may write the file, or asks whether it is there.
fn is_made_or_probed(ending: &Ending<'_>, name: &str) -> bool {
    let name = path::file_name(name.trim_end_matches('/'));
    ending.survey.tasks.iter().any(|task| {
        let is_local = task.keywords.settings.iter().any(|(key, _)| matches!(key, Key::DelegateTo | Key::Connection));
        if !is_local && !matches!(&*task.action.short_name, "fetch" | "stat") {
            return false;
        }
        let keys = ["dest", "path", "creates", "_raw_params", "cmd"];
        keys.iter().filter_map(|key| task.action.args.field(key)?.as_written()).any(|written| written.contains(name))
    })
}
