//! A literal `notify` that no handler of any role or play answers.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, Span, near_miss, path};
use kjinja_core::value::Value;
use kjinja_project::playbooks::{ActionKind, Key, Survey, Task, each_task};
use rustc_hash::FxHashSet;

use super::warn_of;
use crate::rules::{Ending, Findings};

pub(super) fn check(ending: &Ending<'_>, findings: &mut Findings) -> Result<()> {
    let survey = ending.survey;
    if !ending.state.config().error_on_missing_handler {
        return Ok(());
    }
    let names = HandlerNames::of(survey);
    let has_computed_name = |task: &Rc<Task>| {
        task.action.kind == ActionKind::IncludeRole
            && task.action.arg(&["name", "role"]).is_some_and(|(_, name)| name.as_str().is_none())
    };
    let may_lack_roles =
        !survey.missing_roles.is_empty() || !survey.faults.is_empty() || survey.tasks.iter().any(has_computed_name);
    let all_keywords = survey.tasks.iter().map(|task| &task.keywords).chain(&survey.keywords);
    for (_, setting) in all_keywords.flat_map(|keywords| &keywords.settings).filter(|(key, _)| *key == Key::Notify) {
        for notice in setting.value.one_or_many().iter().filter_map(Value::as_str) {
            if names.answer(notice) {
                continue;
            }
            ending.state.files().budget.spend(names.literal.len())?;
            let meant = names.nearest(notice);
            // A role that is missing may bring any handler.
            if meant.is_none() && may_lack_roles {
                continue;
            }
            warn_of(&unanswered(notice, meant, &setting.span), findings)?;
        }
    }
    Ok(())
}

/// Every task that may be a handler.
pub(in crate::rules) fn all(survey: &Survey) -> Vec<&Task> {
    let mut handlers: Vec<&Task> = Vec::new();
    for play in &survey.plays {
        each_task(&play.handlers, &mut |task| handlers.extend(task.ok().map(|task| &**task)));
    }
    let is_handler = |task: &&Task| task.span.file.path.contains("/handlers/") || !task.listen.is_empty();
    handlers.extend(survey.tasks.iter().map(|task| &**task).filter(is_handler));
    // A handler may import its tasks from anywhere.
    let imported: FxHashSet<&str> = handlers
        .iter()
        .filter(|task| task.action.kind.is_inclusion())
        .filter_map(|task| task.action.arg(&["file", "_raw_params"])?.1.as_written())
        .map(path::file_name)
        .collect();
    if !imported.is_empty() {
        let is_imported = |task: &&Task| imported.contains(path::file_name(&task.span.file.path));
        handlers.extend(survey.tasks.iter().map(|task| &**task).filter(is_imported));
    }
    handlers
}

fn unanswered(notice: &str, meant: Option<&str>, span: &Span) -> Error {
    let mut error = Error::new(ErrorKind::InvalidPlaybook, format!("no handler is named `{notice}` or listens to it"));
    error.help = meant.map(|meant| format!("did you mean `{meant}`?"));
    error.at(span)
}

#[derive(Default)]
struct HandlerNames<'a> {
    literal: Vec<&'a str>,
    /// Of each templated name, the text before its first tag and after its last.
    templated: Vec<(&'a str, &'a str)>,
}

impl<'a> HandlerNames<'a> {
    fn of(survey: &'a Survey) -> Self {
        let mut names = Self::default();
        for setting in all(survey).into_iter().flat_map(|task| task.keywords.name.iter().chain(&task.listen)) {
            names.add(&setting.value);
        }
        names
    }

    fn add(&mut self, name: &'a Value) {
        if let Some(literal) = name.as_str() {
            self.literal.push(literal);
        } else if let Some(written) = name.as_written() {
            let start = written.split('{').next().unwrap_or_default();
            let end = written.rsplit('}').next().unwrap_or_default();
            self.templated.push((start, end));
        }
    }

    fn answer(&self, notice: &str) -> bool {
        let without_role = notice.split_once(" : ").map_or(notice, |(_, name)| name);
        self.literal.iter().any(|name| *name == notice || *name == without_role)
            || self.templated.iter().any(|(start, end)| without_role.starts_with(start) && notice.ends_with(end))
    }

    fn nearest(&self, notice: &str) -> Option<&'a str> {
        let mut names = self.literal.iter().copied();
        names.find(|name| name.eq_ignore_ascii_case(notice)).or_else(|| near_miss(notice, self.literal.iter().copied()))
    }
}
