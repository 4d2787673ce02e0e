//! `kjinja snapshot`

use std::io;

use clap::Args;
use kjinja_engine::text::counted;
use kjinja_engine::workspace::{Failure, Result, Verdict};

use crate::console::Console;
use crate::flags::RunFlags;
use crate::formats::human;
use crate::host_files::changes::{self, Change, Layout};
use crate::host_files::folder::Folder;
use crate::host_files::store::Store;
use crate::host_files::{self, Files, Slot};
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
        let plan = self.run.plan_all(disk)?;
        if self.run.example.is_some() && self.dir.is_none() {
            return Err(Failure::new("a built-in example has no folder for snapshots").help("name one with `--dir`"));
        }
        let mut store = Store::open(Folder::new(disk, self.dir.as_ref().unwrap_or(&plan.snapshots)))?;
        let outcomes = runner::run(&plan, disk, |request| request.keep_files = true)?;
        human::tell_briefly(&outcomes, *console);
        let verdict = Verdict::of_all(&outcomes);
        if verdict == Verdict::Refused {
            return Ok(verdict);
        }
        let new: Files = outcomes.iter().flat_map(|it| host_files::portable(it, it.job.scenario.as_deref())).collect();
        let old = store.read(|slot| self.covers(slot))?;
        if old.is_empty() && new.is_empty() {
            return Err(Failure::new("the run writes no file and fetches nothing, so there is nothing to compare"));
        }
        let changes = changes::between(&old, &new);
        let (accepted, open) = self.decide(&changes, *console)?;
        let shown = store.folder.shown.clone();
        if !accepted.is_empty() {
            store.accept(&accepted)?;
            console.print(&format!("Updated {shown}: {}\n", changes::tally(&accepted)))?;
        }
        if !open.is_empty() {
            let tally = changes::tally(&open);
            console.print(&format!("Different from {shown}: {tally}. Accept with `--update` or `--review`.\n"))?;
        } else if accepted.is_empty() {
            console.print(&format!("No change to the {} in {shown}\n", counted(new.len(), "file")))?;
        }
        Ok(verdict.max(Verdict::failed_if(!open.is_empty())))
    }

    /// The snapshots of scenarios that were not asked for are left alone.
    fn covers(&self, slot: &Slot) -> bool {
        let is_of = |scenario: &String| slot.owner.split_once('/').is_some_and(|(own, _)| own == scenario);
        self.run.scenario.is_empty() || self.run.scenario.iter().any(is_of)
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
                console.print(&(kjinja_engine::text::printable(&change.to_line()) + "\n"))?;
                answer
            } else {
                console.print(&change.to_text(Layout::Unified, console))?;
                self.review && ask(&format!("{}/{}", index + 1, changes.len()), &mut standing, console)?
            };
            if is_accepted { &mut accepted } else { &mut open }.push(change);
        }
        Ok((accepted, open))
    }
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
