//! Narrows each finding down to the smallest change that shows it.
//!
//! Every trial is evidence for every finding, so a lead keeps no search of its own: it takes the smallest trial that
//! has shown it so far, and asks for the first part of that which no trial has tried.

use indexmap::IndexMap;
use kjinja_core::source::OrderBy;
use rustc_hash::FxHashMap;

use super::super::changes::{Changes, Choice, Provenance};
use super::super::messages::TrialFinding;
use super::lessons::Lessons;
use crate::report::{Finding, Severity};

/// What each trial showed. One that the project refused showed nothing.
pub(super) type TrialHistory = FxHashMap<Changes, Vec<TrialFinding>>;

/// A rule and a place.
pub(super) type LeadKey = (String, String, usize, usize);

pub(super) fn cause(finding: &Finding) -> LeadKey {
    (finding.rule.clone(), finding.place.file.clone(), finding.place.line, finding.place.column)
}

pub(super) struct Lead {
    pub changes: Changes,
    pub found: TrialFinding,
}

impl Lead {
    /// The lower the better.
    fn cost(&self) -> impl Ord + use<> {
        let is_made_up = self.changes.values().any(|choice| choice.provenance >= Provenance::Shape);
        (std::cmp::Reverse(self.found.finding.severity), is_made_up, self.changes.len())
    }

    /// A part of the changes that may show it too: the suspects, then all but a half, a quarter, and at last one.
    pub fn smaller(&self, history: &TrialHistory, lessons: &Lessons) -> Option<Changes> {
        let with_companions = |suspects: &Changes| {
            let completed = lessons.complete(suspects.clone())?;
            Some(self.changes.only(|parameter| completed.contains_key(parameter)))
        };
        let parameters: Vec<_> = self.changes.keys().collect();
        let halved = |size: &usize| (*size > 1).then(|| if *size > 4 { size.div_ceil(2) } else { 1 });
        let chunks =
            std::iter::successors(Some(parameters.len().max(1)), halved).flat_map(|size| parameters.chunks(size));
        let parts = chunks.map(|chunk| self.changes.only(|parameter| !chunk.contains(&parameter)));
        self.found.suspects.iter().filter_map(with_companions).chain(parts).find(|part| !history.contains_key(part))
    }

    /// The same changes with unknowns for the values that were made up, if any of those could be the cause.
    fn without_inventions(&self) -> Option<Changes> {
        let is_about_shape = self.found.is_misfit || self.found.finding.rule == "undefined-attribute";
        let least = if is_about_shape { Provenance::Shape } else { Provenance::Invented };
        let made_up = self.changes.iter().filter(|(_, choice)| choice.provenance >= least);
        let unknowns: Changes =
            made_up.map(|(parameter, _)| (parameter.clone(), Choice::input(parameter.name()))).collect();
        (!unknowns.is_empty()).then(|| self.changes.overlaid(&unknowns))
    }

    pub fn next_trial(&self, history: &TrialHistory, lessons: &Lessons) -> Option<Changes> {
        self.smaller(history, lessons).or_else(|| self.without_inventions().filter(|it| !history.contains_key(it)))
    }

    /// Whether it shows without the values that were made up.
    pub fn is_genuine(&self, history: &TrialHistory) -> bool {
        let is_the_same = |other: &TrialFinding| cause(&other.finding) == cause(&self.found.finding);
        self.without_inventions().is_none_or(|it| history.get(&it).is_some_and(|seen| seen.iter().any(is_the_same)))
    }

    pub fn is_error(&self) -> bool {
        self.found.finding.severity == Severity::Error
    }
}

#[derive(Default)]
pub(super) struct Leads(IndexMap<LeadKey, Lead>);

impl Leads {
    pub fn observe(&mut self, changes: &Changes, found: &TrialFinding) {
        let (key, lead) = (cause(&found.finding), Lead { changes: changes.clone(), found: found.clone() });
        if self.0.get(&key).is_none_or(|known| lead.cost() < known.cost()) {
            self.0.insert(key, lead);
        }
    }

    /// The user's own findings, then errors, then warnings, each as they were met.
    pub fn in_order(&self) -> Vec<&Lead> {
        let mut leads: Vec<_> = self.0.values().collect();
        leads.order_by(|lead| (!lead.changes.is_empty(), !lead.is_error()));
        leads
    }
}
