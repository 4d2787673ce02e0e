//! Runs every scenario, so that the verdict is the terminal's, and reports on the chosen one.

use kjinja_engine::text::counted;
use kjinja_engine::workspace::{Outcome, Result, Verdict, paths};
use kjinja_engine::{Report, Request};

use crate::messages::{Mark, Run, Viewpoint, Wanted};
use crate::{ROOT, Workbench, picture, plan_at, position_of};

/// A run that reaches less than one task in so many has checked next to nothing.
const THIN: usize = 20;

impl Workbench {
    pub(crate) fn run(&mut self, viewpoint: &Viewpoint, wanted: &Wanted) -> Result<Run> {
        let plan = plan_at(viewpoint, &self.world)?;
        let named = position_of(viewpoint, &plan);
        let mut outcomes = Vec::new();
        for (position, job) in plan.jobs.iter().enumerate() {
            let mut request = job.request.clone();
            if named.is_none_or(|named| named == position) {
                ask_for(wanted, &mut request);
            }
            outcomes.push(Outcome::of(job, &self.session_for(job), &request));
        }
        plan.compare_scenarios(&mut outcomes);
        plan.hide_baseline(&self.world, &mut outcomes)?;
        let fails = |outcome: &Outcome| outcome.verdict() != Verdict::Passed;
        let scenarios = outcomes.iter().filter_map(|it| Some((it.job.scenario.clone()?, fails(it)))).collect();
        let chosen = outcomes.remove(named.or_else(|| outcomes.iter().position(fails)).unwrap_or(0));
        let tasks = &chosen.report.coverage.tasks;
        let is_thin = tasks.reached * THIN < tasks.total;
        let (mark, verdict) = verdict(&chosen, is_thin, outcomes.iter().filter(|other| fails(other)).count());
        let mut run = Run {
            mark,
            verdict,
            scenarios,
            scenario: chosen.job.scenario.clone(),
            is_refused: chosen.is_refused,
            is_thin,
            folder: paths::shorten(&chosen.job.world.folder, ROOT).to_owned(),
            settings: self.shown_settings(chosen.job.scenario.as_deref()),
            report: chosen.report,
            ..Run::default()
        };
        if let (true, Some(cause)) = (run.is_refused, run.report.findings.first()) {
            run.stale_entries = self.entries_named_in(&cause.message, run.scenario.as_deref());
        }
        match wanted {
            Wanted::Picture(host) => run.picture = picture::take_from(&mut run.report, host.clone()),
            Wanted::Files(host) => run.file_hosts = keep_files_of(host.as_ref(), &mut run.report),
            Wanted::Nothing => {}
        }
        Ok(run)
    }
}

fn ask_for(wanted: &Wanted, request: &mut Request) {
    match wanted {
        Wanted::Picture(host) => {
            request.keep_picture = true;
            request.detailed_host.clone_from(host);
        }
        Wanted::Files(_) => request.keep_files = true,
        Wanted::Nothing => {}
    }
}

fn verdict(outcome: &Outcome, is_thin: bool, other_failures: usize) -> (Mark, String) {
    if outcome.is_refused {
        return (Mark::Error, "Cannot run".to_owned());
    }
    let report = &outcome.report;
    let mut mark = report.shown_findings().map(|finding| finding.severity).max().map_or(Mark::Passed, Mark::from);
    let mut text = report.tally();
    if is_thin {
        mark = mark.max(Mark::Warning);
        text += &format!(
            "; only {} of {} reached",
            report.coverage.tasks.reached,
            counted(report.coverage.tasks.total, "task")
        );
    }
    if other_failures > 0 {
        text += &format!("; {} failing", counted(other_failures, "other scenario"));
    }
    if other_failures > 0 || outcome.verdict() == Verdict::Failed {
        mark = Mark::Error;
    }
    (mark, text)
}

/// Gives the hosts to choose from.
fn keep_files_of(host: Option<&String>, report: &mut Report) -> Vec<String> {
    let mut hosts: Vec<_> = report.summary.hosts.iter().map(|host| host.name.clone()).collect();
    let mut known: std::collections::HashSet<_> = hosts.iter().cloned().collect();
    hosts.extend(report.files.iter().map(|file| file.host.clone()).filter(|host| known.insert(host.clone())));
    let chosen = host.filter(|host| known.contains(*host)).or(hosts.first());
    report.files.retain(|file| Some(&file.host) == chosen);
    report.fetches.clear();
    hosts
}
