//! Runs the jobs of a plan on every core, with a progress line.

use std::sync::Arc;

use kjinja_engine::Request;
use kjinja_engine::workspace::{Outcome, Plan, PlannedJob, Result, WorldView};

use crate::progress::Progress;
use crate::sessions::session_for;
use crate::threads::Workers;

/// Runs a plan's jobs, and leaves out the findings of its baseline.
pub fn run<'a>(plan: &'a Plan, disk: &WorldView, adjust: impl Fn(&mut Request) + Sync) -> Result<Vec<Outcome<'a>>> {
    let mut outcomes = run_jobs(&plan.jobs, adjust);
    plan.compare_scenarios(&mut outcomes);
    plan.hide_baseline(disk, &mut outcomes)?;
    Ok(outcomes)
}

/// `adjust` says what else the command needs in each report.
pub fn run_jobs(jobs: &[PlannedJob], adjust: impl Fn(&mut Request) + Sync) -> Vec<Outcome<'_>> {
    let progress = Progress::start(jobs.len()).map(Arc::new);
    Workers::start(jobs.len()).map(jobs, |job| {
        let mut world = job.world.clone();
        if let Some(progress) = progress.clone() {
            world.on_task = Some(Arc::new(move |task| progress.task_started(task)));
        }
        let mut request = job.request.clone();
        adjust(&mut request);
        let outcome = Outcome::of(job, &session_for(world), &request);
        if let Some(progress) = &progress {
            progress.run_ended();
        }
        outcome
    })
}
