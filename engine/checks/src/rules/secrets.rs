//! The last guard for secrets: removes their very text from a finished report.
//!
//! Values that were built from a secret are hidden where they are shown. This catches the ones that slipped past that,
//! such as a secret that a template kept in a variable of its own.

use std::rc::Rc;

use kjinja_run::RunState;

use super::findings::SECRET;
use crate::report::{Finding, Report};

/// Shorter text, such as `root`, stands in too many innocent places.
const SHORTEST: usize = 6;

struct Secrets(Vec<Rc<str>>);

impl Secrets {
    fn text(&self, text: &mut String) -> bool {
        let found: Vec<_> = self.0.iter().filter(|secret| text.contains(&***secret)).collect();
        found.iter().for_each(|secret| *text = text.replace(&***secret, SECRET));
        !found.is_empty()
    }

    fn json(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => drop(self.text(text)),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            serde_json::Value::Object(entries) => entries.values_mut().for_each(|entry| self.json(entry)),
            _ => {}
        }
    }

    fn finding(&self, finding: &mut Finding) {
        let excerpts = finding.excerpts.iter_mut().flat_map(|excerpt| [&mut excerpt.text, &mut excerpt.label]);
        let notes = finding.notes.iter_mut().map(|note| &mut note.text);
        for text in excerpts.chain(notes).chain([&mut finding.message]).chain(&mut finding.help) {
            self.text(text);
        }
    }
}

pub(super) fn hide(report: &mut Report, state: &RunState) {
    let mut secrets = state.secret_texts();
    secrets.retain(|secret| secret.len() >= SHORTEST);
    if secrets.is_empty() {
        return;
    }
    let secrets = Secrets(secrets);
    report.findings.iter_mut().for_each(|finding| secrets.finding(finding));
    for file in &mut report.files {
        file.has_placeholders |= secrets.text(&mut file.content) | secrets.text(&mut file.dest);
    }
    for task in &mut report.tasks {
        for call in &mut task.calls {
            secrets.json(&mut call.args);
            call.content.as_mut().map(|content| secrets.text(content));
        }
        task.error.as_mut().map(|error| secrets.text(error));
    }
    for fetch in &mut report.fetches {
        secrets.text(&mut fetch.source);
    }
    if let Some(answer) = &mut report.answer {
        let origins = answer.definitions.iter_mut().chain(&mut answer.built_from).map(|origin| &mut origin.value);
        origins.chain([&mut answer.value]).for_each(|value| secrets.json(value));
        answer.failure.iter_mut().for_each(|finding| secrets.finding(finding));
    }
}
