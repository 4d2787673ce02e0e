//! Once a variable's value does not fit a reader, asks whether any shape would fit them all.

use super::super::changes::{Changes, Choice, Knob, Provenance, Shape};
use super::super::messages::Sighting;
use super::leads::{History, Lead, cause};
use crate::api::{Excerpt, Finding, Note, Severity};
use crate::checks::Rule;

pub(crate) static CONFLICTING_SHAPES: Rule = Rule {
    name: "conflicting-shapes",
    about: "No string, list or dict satisfies all the readers of a variable",
    page: include_str!("conflicting-shapes.md"),
};

const SHAPES: [(Shape, &str); 3] =
    [(Shape::Text, "as a string"), (Shape::List, "as a list"), (Shape::Dict, "as a dict")];

/// One variable, among the other changes that lead to its readers.
pub(super) struct Inquiry<'a> {
    lead: &'a Lead,
    pub knob: &'a Knob,
}

impl<'a> Inquiry<'a> {
    /// For each list or dict among the changes of a finding about a shape.
    pub fn all_of(lead: &'a Lead) -> impl Iterator<Item = Self> {
        let is_structure = |choice: &Choice| choice.text.starts_with(['[', '{']);
        let suspects = lead.changes.iter().filter(move |(_, choice)| lead.sighting.is_misfit && is_structure(choice));
        suspects.filter(|_| lead.is_error()).map(move |(knob, _)| Self { lead, knob })
    }

    fn trial(&self, shape: Shape) -> Changes {
        self.lead.changes.with(self.knob.clone(), Choice::shaped(self.knob.name(), shape))
    }

    /// The errors about shape that this trial has and the one without the variable lacks. `None` until both have run.
    fn misfits<'h>(&self, shape: Shape, history: &'h History) -> Option<Vec<&'h Finding>> {
        let without = history.get(&self.lead.changes.only(|knob| knob != self.knob))?;
        let is_new = |sighting: &Sighting| without.iter().all(|it| cause(&it.finding) != cause(&sighting.finding));
        let misfits = history.get(&self.trial(shape))?.iter().filter(|it| it.is_misfit && is_new(it));
        Some(misfits.map(|it| &it.finding).filter(|finding| finding.severity == Severity::Error).collect())
    }

    /// Stops asking once a shape fits.
    pub fn next_trial(&self, history: &History) -> Option<Changes> {
        let (shape, _) =
            SHAPES.iter().rev().find(|(shape, _)| self.misfits(*shape, history).is_none_or(|it| it.is_empty()))?;
        Some(self.trial(*shape)).filter(|trial| !history.contains_key(trial))
    }

    /// The finding, and changes that show it.
    pub fn conflict(&self, history: &History) -> Option<(Finding, Changes)> {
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
                self.knob.name()
            ),
            excerpts,
            notes,
            help: None,
            ..first.clone()
        };
        let is_a_sample = self.lead.changes.get(self.knob).is_some_and(|it| it.provenance == Provenance::Given);
        Some((finding, if is_a_sample { self.lead.changes.clone() } else { self.trial(Shape::Text) }))
    }
}
