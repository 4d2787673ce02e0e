//! A variable is unused only if no scenario reads it, and that includes the scenarios that were not asked for.

use std::collections::HashSet;

use super::Outcome;
use crate::workspace::Plan;
use crate::{Finding, Origin, Report, Session};

const RULE: &str = "unused-variable";

/// The variables that the user set for one run.
#[derive(Default)]
pub struct VariableUse {
    /// Those that it reads, or may.
    read: Vec<String>,
    unread: Vec<Origin>,
}

impl VariableUse {
    /// Must be taken before any finding is hidden.
    pub fn take_from(report: &mut Report) -> Self {
        let mut uses = Self::default();
        for variable in std::mem::take(&mut report.user_variables) {
            if report.findings.iter().any(|finding| calls_unused(finding, &variable)) {
                uses.unread.push(variable);
            } else {
                uses.read.push(variable.name);
            }
        }
        uses
    }
}

fn calls_unused(finding: &Finding, variable: &Origin) -> bool {
    finding.rule == RULE && variable.place.as_ref() == Some(&finding.place)
}

impl Plan {
    /// Drops each finding of an unused variable that another scenario reads.
    pub fn compare_scenarios(&self, outcomes: &mut [Outcome]) {
        let read = outcomes.iter().flat_map(|outcome| outcome.variables.read.clone()).collect();
        drop_unused(outcomes, &read);
        if has_unused(outcomes) {
            drop_unused(outcomes, &self.read_by_other_scenarios());
        }
    }

    fn read_by_other_scenarios(&self) -> HashSet<String> {
        // The rule searches the whole project, so another run of the same playbooks tells nothing new.
        let mut searched: HashSet<_> =
            self.jobs.iter().map(|job| (job.world.folder.clone(), job.request.targets.clone())).collect();
        let mut read = HashSet::new();
        for job in self.other_jobs() {
            if searched.insert((job.world.folder.clone(), job.request.targets.clone()))
                && let Ok(mut report) = Session::new(job.world).test(&job.request)
            {
                read.extend(VariableUse::take_from(&mut report).read);
            }
        }
        read
    }
}

fn has_unused(outcomes: &[Outcome]) -> bool {
    outcomes.iter().flat_map(|outcome| &outcome.report.findings).any(|finding| finding.rule == RULE)
}

fn drop_unused(outcomes: &mut [Outcome], read: &HashSet<String>) {
    for outcome in outcomes {
        for variable in &outcome.variables.unread {
            if read.contains(&variable.name) {
                outcome.report.findings.retain(|finding| !calls_unused(finding, variable));
            }
        }
    }
}
