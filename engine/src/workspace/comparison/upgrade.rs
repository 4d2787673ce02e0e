//! What another release of the project does with the variables that the user sets.

use std::collections::HashSet;

use kjinja_checks::record::RecordedVariable;
use kjinja_core::source::{OrderBy, sorted_set};
use serde::Serialize;

use super::Side;
use super::variables::{digests, only_default};
use crate::{Finding, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UpgradeKind {
    NoLongerRead,
    OtherShape,
    /// Its value causes an error that the old side does not have.
    Refused,
    /// It is still read, but by nothing that acts on a host.
    ReachesNothing,
    /// The project still has its name, but no default for it.
    LostItsDefault,
    /// The user's value is the old default, and the default has moved on.
    PinsOldDefault,
    /// Neither release reads it.
    NeverRead,
}

#[derive(Clone, Debug, Serialize)]
pub struct UpgradeNote {
    pub variable: String,
    pub kind: UpgradeKind,
    /// The variable that likely takes its place.
    pub successor: Option<String>,
    /// The shape that is wanted now, or the new default.
    pub expected: Option<String>,
}

pub(super) fn notes(sides: &[Side; 2]) -> Vec<UpgradeNote> {
    let [old, new] = sides;
    let reached = sides.each_ref().map(reached_names);
    let [old_causes, new_causes] = sides.each_ref().map(causes_of_errors);
    // What follows an error is unknown, and may only seem to be out of reach.
    let is_cut_short = errors(new).count() > errors(old).count();
    let mut notes = Vec::new();
    for after in new.record.variables.iter().filter(|variable| !variable.settings.is_empty()) {
        let Some(before) = old.variables.get(after.name.as_str()).filter(|it| !it.settings.is_empty()) else {
            continue;
        };
        let name = after.name.as_str();
        let mut note = |kind, successor, expected| {
            notes.push(UpgradeNote { variable: name.to_owned(), kind, successor, expected })
        };
        let lost_its_default = !before.defaults.is_empty() && after.defaults.is_empty();
        let has_gone = !after.is_mentioned && (before.is_mentioned || lost_its_default);
        if has_gone || (after.is_only_built && lost_its_default) {
            note(UpgradeKind::NoLongerRead, successor(before, sides), None);
        } else if !after.is_mentioned {
            note(UpgradeKind::NeverRead, None, None);
        } else if let Some(shape) = wanted_shape(before, after) {
            note(UpgradeKind::OtherShape, None, Some(shape));
        } else if new_causes.contains(name) && !old_causes.contains(name) {
            note(UpgradeKind::Refused, None, None);
        } else if reached[0].contains(name) && !reached[1].contains(name) && (lost_its_default || !is_cut_short) {
            note(UpgradeKind::ReachesNothing, successor(before, sides), None);
        } else if lost_its_default {
            note(UpgradeKind::LostItsDefault, None, None);
        } else if pins_old_default(before, after) {
            note(UpgradeKind::PinsOldDefault, None, only_default(after).and_then(|default| default.value.clone()));
        }
    }
    // Between two runs of one release, a variable that nothing reads is a finding of both.
    if !have_other_defaults(sides) {
        notes.retain(|note| note.kind != UpgradeKind::NeverRead);
        // There it is the user's own change that cuts a variable off, or breaks it.
        if old.outcome.job.world.folder == new.outcome.job.world.folder {
            notes.retain(|note| !matches!(note.kind, UpgradeKind::ReachesNothing | UpgradeKind::Refused));
        }
    }
    notes.order_with(|a, b| (a.kind, &a.variable) < (b.kind, &b.variable));
    notes
}

fn errors<'a>(side: &Side<'a>) -> impl Iterator<Item = &'a Finding> {
    side.outcome.report.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

fn causes_of_errors<'a>(side: &Side<'a>) -> HashSet<&'a str> {
    errors(side).filter_map(|finding| Some(finding.cause.as_ref()?.variable.as_str())).collect()
}

fn have_other_defaults(sides: &[Side; 2]) -> bool {
    let [old, new] = sides.each_ref().map(|side| -> HashSet<_> {
        let with_defaults = side.record.variables.iter().filter(|variable| !variable.defaults.is_empty());
        with_defaults.map(|variable| variable.name.as_str()).collect()
    });
    old != new
}

/// The variables that some call hangs on.
fn reached_names<'a>(side: &Side<'a>) -> HashSet<&'a str> {
    let calls = &side.record.calls;
    let positions = sorted_set(calls.iter().flat_map(|call| call.reads.iter().chain(&call.further_reads)).copied());
    positions.into_iter().map(|position| side.record.variables[position].name.as_str()).collect()
}

/// The shape of the new default, if the user's value has that of the old one instead.
fn wanted_shape(before: &RecordedVariable, after: &RecordedVariable) -> Option<String> {
    let own = &after.evaluated.as_ref().or(before.evaluated.as_ref())?.kind;
    let old = &before.evaluated_default.as_ref()?.kind;
    let new = &after.evaluated_default.as_ref()?.kind;
    (own == old && own != new).then(|| new.clone())
}

fn pins_old_default(before: &RecordedVariable, after: &RecordedVariable) -> bool {
    if let (Some(own), Some(old), Some(new)) = (&after.evaluated, &before.evaluated_default, &after.evaluated_default) {
        return own.digest == old.digest && own.digest != new.digest;
    }
    let own = digests(&after.settings);
    !after.defaults.is_empty() && own == digests(&before.defaults) && own != digests(&after.defaults)
}

/// The variable that now feeds a place which this one fed, else a new one of nearly its name.
fn successor(lost: &RecordedVariable, [old, new]: &[Side; 2]) -> Option<String> {
    const RELATED: f64 = 0.5;
    const NEARLY_THE_SAME: f64 = 0.65;
    let shared_places =
        |other: &RecordedVariable| other.feeds.iter().filter(|place| lost.feeds.contains(place)).count();
    let mut best: Option<(f64, &str)> = None;
    for candidate in new.record.variables.iter().filter(|it| it.name != lost.name && !it.defaults.is_empty()) {
        let earlier = old.variables.get(candidate.name.as_str());
        let likeness = shared_words(&lost.name, &candidate.name);
        let takes_over = shared_places(candidate) > earlier.map_or(0, |earlier| shared_places(earlier));
        let is_new = earlier.is_none_or(|earlier| earlier.defaults.is_empty());
        let score = if takes_over && likeness > 0.0 {
            2.0 + likeness
        } else if shared_places(candidate) > 0 && likeness > RELATED {
            1.0 + likeness
        } else if is_new && likeness > NEARLY_THE_SAME {
            likeness
        } else {
            continue;
        };
        if best.is_none_or(|(highest, _)| score > highest) {
            best = Some((score, &candidate.name));
        }
    }
    best.map(|(_, name)| name.to_owned())
}

/// From 0 to 1.
fn shared_words(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|name| name.split('_').collect::<HashSet<_>>());
    a.intersection(&b).count() as f64 / a.union(&b).count() as f64
}
