//! The plan of a change: what two runs do differently to their hosts, and which variables make them.

mod cluster;
mod files;
mod side;
mod summary;
mod tasks;
mod upgrade;
mod variables;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use self::side::Side;
pub use self::summary::SummaryLine;
pub use self::upgrade::{UpgradeKind, UpgradeNote};
pub use self::variables::VariableChange;
use super::host_files::changes::{CONTEXT_LINES, LineDiff};
use super::host_files::fields;
use super::{Baseline, Outcome};
use crate::text::listed;
use crate::{Finding, Request, TaskPlace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Downloads,
    File,
    Task,
}

/// One thing that changes alike on some hosts.
#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// A file's path, or a task's name.
    pub title: String,
    pub task: Option<TaskPlace>,
    pub hosts: Vec<String>,
    /// The first host's text; `None` where the file or task does not exist. Equal texts differ in what they hide.
    pub old: Option<String>,
    pub new: Option<String>,
    /// The handlers and topics that it notifies.
    pub notifies: Vec<String>,
    /// The changed variables that make it.
    pub variables: Vec<String>,
}

/// A difference, and the calls of the old and the new side that make it.
struct Traced {
    difference: Difference,
    calls: [IndexSet<usize>; 2],
}

impl Difference {
    /// `new`, `vanished` or `changed`.
    pub fn change(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "new",
            (_, None) => "vanished",
            _ => "changed",
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.old == self.new
    }

    /// The old and the new text.
    pub fn texts(&self) -> [&str; 2] {
        [&self.old, &self.new].map(|text| text.as_deref().unwrap_or_default())
    }

    /// How many equal lines to show around a change.
    pub fn context(&self) -> usize {
        if self.kind == DifferenceKind::Downloads { 0 } else { CONTEXT_LINES }
    }

    pub fn unified_diff(&self) -> String {
        let [old, new] = self.texts();
        LineDiff::of(old, new).unified(CONTEXT_LINES)
    }

    pub fn heading(&self) -> String {
        let subject =
            if self.kind == DifferenceKind::Task { format!("task `{}`", self.title) } else { self.title.clone() };
        let mut heading = format!("{} {subject} on {}", self.change(), listed(&self.hosts));
        if let Some(task) = self.task.as_ref().filter(|task| !task.file.is_empty()) {
            heading += &format!(" ({}:{})", task.file, task.line);
        }
        if self.is_hidden() {
            heading += ", in a part that is not shown";
        }
        heading
    }
}

/// A handler or topic, and the hosts on which the change would notify it.
#[derive(Clone, Debug, Serialize)]
pub struct Notification {
    pub handler: String,
    pub hosts: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Changes that a running cluster cannot take.
    pub warnings: Vec<String>,
    pub upgrade: Vec<UpgradeNote>,
    /// The user's first, and then the defaults that change something.
    pub variables: Vec<VariableChange>,
    /// Downloads, then files, then tasks.
    pub differences: Vec<Difference>,
    pub gone_findings: Vec<Finding>,
    pub new_findings: Vec<Finding>,
}

impl Comparison {
    /// Asks a run to keep what is compared.
    pub fn prepare(request: &mut Request) {
        request.keep_files = true;
        request.keep_record = true;
    }

    pub fn of(old: &Outcome, new: &Outcome) -> Self {
        let no_record = Default::default();
        let sides = [old, new].map(|outcome| Side::new(outcome, outcome.report.record.as_ref().unwrap_or(&no_record)));
        let mut traced = files::differences(&sides);
        traced.extend(tasks::differences(&sides, &traced));
        let variables = variables::attribute(&sides, &mut traced);
        Self {
            warnings: cluster::warnings(&old.report, &new.report),
            upgrade: upgrade::notes(&sides),
            variables,
            differences: traced.into_iter().map(|traced| traced.difference).collect(),
            gone_findings: only_in(old, new),
            new_findings: only_in(new, old),
        }
    }

    /// Whether the hosts would fare otherwise. A variable that changes nothing does not count.
    pub fn has_changes(&self) -> bool {
        !(self.differences.is_empty() && self.gone_findings.is_empty() && self.new_findings.is_empty())
    }

    /// Has each structured file's texts list its fields, unless those are the same.
    pub fn compare_by_field(&mut self) {
        for difference in self.differences.iter_mut().filter(|it| it.kind == DifferenceKind::File) {
            let flatten = |text: &Option<String>| fields::flattened(&difference.title, text.as_deref()?);
            if let (Some(old), Some(new)) = (flatten(&difference.old), flatten(&difference.new))
                && old != new
            {
                difference.old = Some(old);
                difference.new = Some(new);
            }
        }
    }

    pub fn notifications(&self) -> Vec<Notification> {
        notifications(&self.differences)
    }
}

fn notifications<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Vec<Notification> {
    let mut hosts_of: IndexMap<&String, IndexSet<&String>> = IndexMap::new();
    for difference in differences {
        for handler in &difference.notifies {
            hosts_of.entry(handler).or_default().extend(&difference.hosts);
        }
    }
    let mut all = Vec::new();
    for (handler, hosts) in hosts_of {
        all.push(Notification { handler: handler.clone(), hosts: hosts.into_iter().cloned().collect() });
    }
    all
}

/// The findings of one side that the other lacks, even if their lines have moved.
fn only_in(side: &Outcome, other: &Outcome) -> Vec<Finding> {
    let are_shared = Baseline::of(std::slice::from_ref(other)).recognise(side);
    side.report.separate().zip(are_shared).filter(|(_, is_shared)| !is_shared).map(|(it, _)| it.clone()).collect()
}
