//! The variables that differ, and which differences each of them makes.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use kjinja_checks::record::{RecordedCall, RecordedSetting, RecordedVariable};
use kjinja_core::source::{OrderBy, sorted_set};
use serde::Serialize;

use super::{Side, Traced};
use crate::Location;
use crate::workspace::host_files::changes::edits;
use crate::workspace::paths;

/// If a task reads more changed variables and shows none, to name each default would only mislead.
const MOST_UNSEEN_CAUSES: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct VariableChange {
    pub name: String,
    /// Short scalars that are no secret. Other values are not shown.
    pub old: Option<String>,
    pub new: Option<String>,
    /// `set`, `unset` or `changed` for the user's value; `default` for the project's.
    pub change: &'static str,
    /// Where the new value is written, else the old one.
    pub place: Option<Location>,
}

impl VariableChange {
    pub fn is_default(&self) -> bool {
        self.change == "default"
    }
}

/// Names the changed variables behind each difference, and gives those that matter.
pub(super) fn attribute(sides: &[Side; 2], traced: &mut [Traced]) -> Vec<VariableChange> {
    let names = sorted_set(sides.iter().flat_map(|side| side.variables.keys()).copied());
    let changed: IndexMap<_, _> = names.into_iter().filter_map(|name| Some((name, change_of(name, sides)?))).collect();
    let mut used = HashSet::new();
    for traced in traced.iter_mut() {
        let mut causes = changed_reads(sides, traced, |call| &call.reads, &changed);
        if causes.is_empty() {
            causes = changed_reads(sides, traced, |call| &call.further_reads, &changed);
        }
        keep_the_visible(&mut causes, traced);
        traced.difference.variables = causes.iter().map(|cause| cause.name.clone()).collect();
        used.extend(traced.difference.variables.clone());
    }
    let mut all: Vec<_> = changed.into_values().filter(|it| !it.is_default() || used.contains(&it.name)).collect();
    all.order_by(|variable| (variable.is_default(), variable.is_default() && variable.new.is_none()));
    all
}

fn changed_reads<'a>(
    sides: &[Side; 2],
    traced: &Traced,
    reads: fn(&RecordedCall) -> &[usize],
    changed: &'a IndexMap<&str, VariableChange>,
) -> Vec<&'a VariableChange> {
    let mut names = Vec::new();
    for (side, calls) in sides.iter().zip(&traced.calls) {
        let positions = sorted_set(calls.iter().flat_map(|call| reads(&side.record.calls[*call])).copied());
        names.extend(positions.into_iter().map(|position| side.record.variables[position].name.as_str()));
    }
    sorted_set(names).into_iter().filter_map(|name| changed.get(name)).collect()
}

/// A task may read a dict of which it uses one entry. Where some values show in the changed lines, a value that could
/// show there and does not is no cause.
fn keep_the_visible(causes: &mut Vec<&VariableChange>, traced: &Traced) {
    let [old, new] = traced.difference.texts();
    let edits = edits(old, new);
    let is_switch = |value: &String| matches!(value.as_str(), "true" | "false" | "");
    let shows = |cause: &VariableChange| Some(edits.contains(cause.new.as_ref().filter(|new| !is_switch(new))?));
    if causes.iter().any(|cause| shows(cause) == Some(true)) {
        causes.retain(|cause| shows(cause).unwrap_or(!cause.is_default()));
    } else if causes.len() > MOST_UNSEEN_CAUSES {
        causes.retain(|cause| !cause.is_default());
    }
}

fn change_of(name: &str, sides: &[Side; 2]) -> Option<VariableChange> {
    let none = RecordedVariable::default();
    let [old, new] = sides.each_ref().map(|side| side.variables.get(name).copied().unwrap_or(&none));
    let (change, before, after) = match users_change(old, new, sides) {
        Some([Some(before), Some(after)]) => ("changed", Some(before), Some(after)),
        Some([None, after]) => ("set", only_default(old), after),
        Some([before, None]) => ("unset", before, only_default(new)),
        // A default that comes or goes is a part of the project's own change.
        None if old.defaults.is_empty() || new.defaults.is_empty() => return None,
        None if is_set_everywhere(new, &sides[1]) || digests(&old.defaults) == digests(&new.defaults) => return None,
        None => ("default", only_default(old), only_default(new)),
    };
    let (side, written) =
        if change == "unset" { (&sides[0], before) } else { (&sides[1], after.or(new.defaults.first())) };
    let mut place = written.and_then(|setting| setting.place.clone());
    if let Some(place) = &mut place {
        place.file = paths::shorten(&place.file, &side.outcome.job.started_in).to_owned();
    }
    let value = |setting: Option<&RecordedSetting>| setting?.value.clone();
    Some(VariableChange { name: name.to_owned(), old: value(before), new: value(after), change, place })
}

pub(super) fn digests(settings: &[RecordedSetting]) -> Vec<u64> {
    sorted_set(settings.iter().map(|setting| setting.digest))
}

/// The default, if all roles agree on it.
pub(super) fn only_default(variable: &RecordedVariable) -> Option<&RecordedSetting> {
    variable.defaults.first().filter(|_| digests(&variable.defaults).len() == 1)
}

fn is_set_everywhere(variable: &RecordedVariable, side: &Side) -> bool {
    let count: usize = variable.settings.iter().map(|setting| setting.on_hosts.len()).sum();
    count >= side.outcome.report.summary.hosts.len().max(1)
}

/// The user's old and new setting on the first host of both sides where they differ.
fn users_change<'a>(
    old: &'a RecordedVariable,
    new: &'a RecordedVariable,
    sides: &[Side; 2],
) -> Option<[Option<&'a RecordedSetting>; 2]> {
    if old.settings.is_empty() && new.settings.is_empty() {
        return None;
    }
    let mut by_host: HashMap<&str, [Option<Option<&RecordedSetting>>; 2]> = HashMap::new();
    for (index, variable) in [old, new].into_iter().enumerate() {
        let hosts = &sides[index].record.by_host;
        for host in &sides[index].outcome.report.summary.hosts {
            by_host.entry(&host.name).or_default()[index] = Some(None);
        }
        for setting in &variable.settings {
            for host in &setting.on_hosts {
                if let Some(pair) = by_host.get_mut(hosts[*host].host.as_str()) {
                    pair[index] = Some(Some(setting));
                }
            }
        }
    }
    for host in &sides[1].outcome.report.summary.hosts {
        if let Some(&[Some(before), Some(after)]) = by_host.get(host.name.as_str())
            && before.map(|it| it.digest) != after.map(|it| it.digest)
        {
            return Some([before, after]);
        }
    }
    None
}
