//! `kjinja snapshot`

use std::io;

use clap::Args;
use kjinja_engine::Severity;
use kjinja_engine::text::{counted, printable};
use kjinja_engine::workspace::host_files::changes::{self, Change};
use kjinja_engine::workspace::host_files::{self, HostTexts, MOVED_ROOT, Slot, fetches, names, tasks};
use kjinja_engine::workspace::{Failure, Outcome, Plan, Result, Verdict, WorldView};

use crate::console::Console;
use crate::flags::RunFlags;
use crate::formats::human;
use crate::host_files::folder::Folder;
use crate::host_files::lines::{Layout, ListedChange};
use crate::host_files::moved::moved;
use crate::host_files::narrowing::Narrowing;
use crate::host_files::store::{Edition, SnapshotStore};
use crate::{Context, runner};

const EXAMPLES: &str = "\
Examples:
  kjinja snapshot site.yml -i hosts.ini --update     Write the snapshots, to commit them
  kjinja snapshot site.yml -i hosts.ini              Fail if a file has changed
  kjinja snapshot --review                           Accept or reject each change";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Snapshot {
    #[command(flatten)]
    run: RunFlags,

    /// The folder of the snapshots; by default `snapshots`
    #[arg(long, help_heading = "Output")]
    dir: Option<String>,

    /// Accept every change
    #[arg(long, help_heading = "Output")]
    update: bool,

    /// Ask about each change
    #[arg(long, conflicts_with = "update", help_heading = "Output")]
    review: bool,
}

impl Snapshot {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let plan = plan_snapshots(&self.run, disk)?;
        if self.run.example.is_some() && self.dir.is_none() {
            return Err(Failure::new("a built-in example has no folder for snapshots").help("name one with `--dir`"));
        }
        let folder = Folder::new(disk, self.dir.as_ref().unwrap_or(&plan.snapshots))?;
        let shown = folder.shown.clone();
        let outcomes = runner::run(&plan, disk, |request| {
            request.keep_tasks = Narrowing::of(&self.run) == Some(Narrowing::Hosts);
        })?;
        human::tell_briefly(&outcomes, *console);
        let verdict = Verdict::of_all(&outcomes);
        if verdict == Verdict::Refused {
            return Ok(verdict);
        }
        // A task that fails writes nothing, which is no evidence that its file is gone.
        if (self.update || self.review) && has_errors(&outcomes) {
            console.print(&format!("Changed nothing in {}, as the run has errors\n", printable(&shown)))?;
            return Ok(verdict);
        }
        let mut seen = files_of(&outcomes, Edition::Second, &self.run, disk)?;
        let mut store = SnapshotStore::open(folder, &outcomes, &seen)?;
        let old = store.read(|slot| self.covers(slot, &outcomes))?;
        if old.is_empty() && seen.is_empty() {
            return Err(Failure::new("the run writes no file and fetches nothing, so there is nothing to compare"));
        }
        if store.edition == Edition::First {
            let first = files_of(&outcomes, Edition::First, &self.run, disk)?;
            // One manifest has one edition, so only a run that sees every file moves on to the next.
            let is_partial = Narrowing::of(&self.run).is_some() || !self.run.scenario.is_empty();
            if is_partial || first.iter().all(|(slot, content)| old.get(slot) == Some(content)) {
                seen = first;
            } else {
                store.edition = Edition::Second;
            }
        }
        let count = counted(seen.len(), "file");
        let new = self.wanted(&old, seen, store.edition, &outcomes, disk)?;
        let changes = changes::between(&old, &new);
        let (accepted, open) = self.decide(&changes, *console)?;
        let shown = printable(&shown);
        if !accepted.is_empty() {
            store.accept(&accepted)?;
            console.print(&format!("Updated {shown}: {}\n", changes::tally(&accepted)))?;
        }
        if !open.is_empty() {
            let tally = changes::tally(&open);
            console.print(&format!("Different from {shown}: {tally}. Accept with `--update` or `--review`.\n"))?;
        } else if accepted.is_empty() {
            console.print(&format!("No change to the {count} in {shown}\n"))?;
        }
        Ok(verdict.max(Verdict::failed_if(!open.is_empty())))
    }

    /// The snapshots of scenarios that did not run are left alone.
    fn covers(&self, slot: &Slot, outcomes: &[Outcome]) -> bool {
        let scenario = slot.owner.split_once('/').map(|(scenario, _)| scenario);
        if !self.run.scenario.is_empty() {
            return self.run.scenario.iter().any(|named| Some(named.as_str()) == scenario);
        }
        // A playbook or an inventory among the flags makes a run of its own, beside the scenarios.
        let typed = &self.run.settings;
        let is_typed = !typed.playbook.is_empty() || !typed.inventory.is_empty();
        let is_own_run = is_typed && outcomes.iter().all(|outcome| outcome.job.scenario.is_none());
        scenario.is_none() || !is_own_run
    }

    /// What the snapshots should hold, now that the runs have written `seen`.
    fn wanted(
        &self,
        old: &HostTexts,
        seen: HostTexts,
        edition: Edition,
        outcomes: &[Outcome],
        disk: &WorldView,
    ) -> Result<HostTexts> {
        let Some(narrowing) = Narrowing::of(&self.run) else { return Ok(seen) };
        if *old == seen {
            return Ok(seen);
        }
        let flags = Narrowing::lifted_from(&self.run);
        let plan = plan_snapshots(&flags, disk)?;
        let unnarrowed = runner::run(&plan, disk, |_| ())?;
        let whole = if has_errors(&unnarrowed) { None } else { Some(files_of(&unnarrowed, edition, &flags, disk)?) };
        Ok(narrowing.merge(old, seen, whole.as_ref(), outcomes))
    }

    /// Shows the changes, and parts them into accepted ones and the rest.
    fn decide<'a>(
        &self,
        changes: &'a [Change],
        console: Console,
    ) -> Result<(Vec<&'a Change<'a>>, Vec<&'a Change<'a>>)> {
        let (mut accepted, mut open) = (Vec::new(), Vec::new());
        let mut standing = self.update.then_some(true);
        for (index, change) in changes.iter().enumerate() {
            let is_accepted = if let Some(answer) = standing {
                console.print(&(printable(&change.to_line()) + "\n"))?;
                answer
            } else {
                console.print(&listing(change).to_text(Layout::Unified, console))?;
                self.review && ask(&format!("{}/{}", index + 1, changes.len()), &mut standing, console)?
            };
            if is_accepted { &mut accepted } else { &mut open }.push(change);
        }
        Ok((accepted, open))
    }
}

/// Each job keeps what its snapshots hold.
fn plan_snapshots(flags: &RunFlags, disk: &WorldView) -> Result<Plan> {
    let mut plan = flags.plan_all(disk)?;
    for job in &mut plan.jobs {
        job.request.keep_files = true;
        job.request.keep_record = job.snapshot_tasks;
    }
    Ok(plan)
}

fn listing<'a>(change: &'a Change) -> ListedChange<'a> {
    let first = &change.files[0];
    let (old, new) = (first.old.unwrap_or_default(), first.new.unwrap_or_default());
    ListedChange { heading: change.to_line(), old, new, context: change.context() }
}

fn has_errors(outcomes: &[Outcome]) -> bool {
    let mut findings = outcomes.iter().flat_map(|outcome| &outcome.report.findings);
    findings.any(|finding| finding.severity == Severity::Error)
}

/// The snapshots of some runs, which `flags` made.
fn files_of(outcomes: &[Outcome], edition: Edition, flags: &RunFlags, disk: &WorldView) -> Result<HostTexts> {
    let gather = |outcomes: &[Outcome]| -> HostTexts {
        let mut files = HostTexts::new();
        for outcome in outcomes {
            files.extend(host_files::portable(outcome, outcome.job.scenario.as_deref()));
            files.extend(tasks::lists(outcome));
        }
        files
    };
    if edition == Edition::First {
        return Ok(fetches::of_first_edition(gather(outcomes)));
    }
    if !outcomes.iter().any(host_files::may_hold_local_path) {
        return Ok(names::for_any_machine(gather(outcomes)));
    }
    // `/home/ci` may be the host's, or the folder above the project. Only ours moves with the project.
    let mut plan = plan_snapshots(flags, &moved(disk))?;
    for source in plan.jobs.iter_mut().flat_map(|job| &mut job.request.inventories) {
        if source.starts_with('/') && !source.starts_with(MOVED_ROOT) {
            source.insert_str(0, MOVED_ROOT);
        }
    }
    let moved = runner::run_jobs(&plan.jobs, |_| ());
    // A project may insist on where it lies.
    let is_alike = |(moved, own): (&Outcome, &Outcome)| moved.report.files.len() == own.report.files.len();
    let usable = if moved.iter().zip(outcomes).all(is_alike) { &moved } else { outcomes };
    Ok(names::for_any_machine(gather(usable)))
}

/// Whether the user accepts a change. An answer for all further changes goes into `standing`.
fn ask(position: &str, standing: &mut Option<bool>, console: Console) -> Result<bool> {
    loop {
        console.print(&format!("({position}) [a]ccept, [r]eject, [s]kip, accept [A]ll that are left, [q]uit? "))?;
        let reply = io::stdin().lines().next().and_then(Result::ok);
        console.print("\n")?;
        match reply.as_deref().map(str::trim) {
            Some("a" | "accept" | "y") => return Ok(true),
            Some("r" | "reject" | "s" | "skip" | "n") => return Ok(false),
            Some("A") => return Ok(*standing.insert(true)),
            Some("q" | "quit") | None => return Ok(*standing.insert(false)),
            Some(_) => {}
        }
    }
}
