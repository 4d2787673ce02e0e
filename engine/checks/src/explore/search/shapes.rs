//! Once a variable's value does not fit a reader, asks whether any shape would fit them all.

use super::super::changes::{Changes, Choice, Parameter, Provenance, SettingShape};
use super::super::messages::TrialFinding;
use super::leads::{Lead, TrialHistory, cause};
use crate::report::{Excerpt, Finding, Note, Severity};
use crate::rules::Rule;

pub static CONFLICTING_SHAPES: Rule = Rule {
    name: "conflicting-shapes",
    about: "No string, list or dict satisfies all the readers of a variable",
    page: include_str!("conflicting-shapes.md"),
};

const SHAPES: [(SettingShape, &str); 3] =
    [(SettingShape::Text, "as a string"), (SettingShape::List, "as a list"), (SettingShape::Dict, "as a dict")];

/// One variable, among the other changes that lead to its readers.
pub(super) struct Inquiry<'a> {
    lead: &'a Lead,
    pub parameter: &'a Parameter,
}

impl<'a> Inquiry<'a> {
    /// For each list or dict among the changes of a finding about a shape.
    pub fn all_of(lead: &'a Lead) -> impl Iterator<Item = Self> {
        let is_structure = |choice: &Choice| choice.text.starts_with(['[', '{']);
        let suspects = lead.changes.iter().filter(move |(_, choice)| lead.found.is_misfit && is_structure(choice));
        suspects.filter(|_| lead.is_error()).map(move |(parameter, _)| Self { lead, parameter })
    }

    fn trial(&self, shape: SettingShape) -> Changes {
        self.lead.changes.with(self.parameter.clone(), Choice::shaped(self.parameter.name(), shape))
    }

    /// The errors about shape that this trial has and the one without the variable lacks. `None` until both have run.
    fn misfits<'h>(&self, shape: SettingShape, history: &'h TrialHistory) -> Option<Vec<&'h Finding>> {
        let without = history.get(&self.lead.changes.only(|parameter| parameter != self.parameter))?;
        let is_new = |found: &TrialFinding| without.iter().all(|it| cause(&it.finding) != cause(&found.finding));
        let misfits = history.get(&self.trial(shape))?.iter().filter(|it| it.is_misfit && is_new(it));
        Some(misfits.map(|it| &it.finding).filter(|finding| finding.severity == Severity::Error).collect())
    }

    /// Stops asking once a shape fits.
    pub fn next_trial(&self, history: &TrialHistory) -> Option<Changes> {
        let (shape, _) =
            SHAPES.iter().rev().find(|(shape, _)| self.misfits(*shape, history).is_none_or(|it| it.is_empty()))?;
        Some(self.trial(*shape)).filter(|trial| !history.contains_key(trial))
    }

    /// The finding, and changes that show it.
    pub fn conflict(&self, history: &TrialHistory) -> Option<(Finding, Changes)> {
        let (mut notes, mut excerpts, mut first) = (Vec::new(), Vec::<Excerpt>::new(), None);
        for (shape, heading) in SHAPES {
            let misfit = *self.misfits(shape, history)?.first()?;
            let text = format!("{} ({}:{})", misfit.message, misfit.place.file, misfit.place.line);
            notes.push(Note { heading: heading.to_owned(), text });
            let excerpt = misfit.excerpts.first().filter(|it| excerpts.iter().all(|known| known.place != it.place));
            excerpts.extend(excerpt.map(|it| Excerpt { label: format!("fails {heading}"), ..it.clone() }));
            first.get_or_insert(misfit);
        }
        // One reader that takes nothing is a mistake of its own, and no disagreement.
        let first = first.filter(|_| excerpts.len() > 1)?;
        let finding = Finding {
            rule: CONFLICTING_SHAPES.name.to_owned(),
            message: format!(
                "no shape of `{}` satisfies all its readers, so any non-empty value fails",
                self.parameter.name()
            ),
            excerpts,
            notes,
            help: None,
            ..first.clone()
        };
        let is_a_sample = self.lead.changes.get(self.parameter).is_some_and(|it| it.provenance == Provenance::Given);
        Some((finding, if is_a_sample { self.lead.changes.clone() } else { self.trial(SettingShape::Text) }))
    }
}
