//! The `meta` action, which steers the run itself.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, near_miss};
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashSet;

use super::precedents::Precedents;
use super::strategy::{Halt, HostCursor};
use super::{Planned, Runner};
use crate::Status;

const ACTIONS: &[&str] = &[
    "noop",
    "flush_handlers",
    "refresh_inventory",
    "clear_facts",
    "clear_host_errors",
    "end_batch",
    "end_play",
    "end_host",
    "end_role",
    "reset_connection",
];

impl Runner<'_> {
    pub(super) fn run_meta(&mut self, step: &Rc<Planned>, cursors: &[HostCursor]) -> Result<()> {
        let action = &step.task.action;
        let name = action.arg(&["_raw_params"]).and_then(|(_, name)| name.as_written()).unwrap_or_default().trim();
        if !ACTIONS.contains(&name) || name == "end_role" && !self.dialect().has_end_role {
            let mut error = Error::new(ErrorKind::InvalidPlaybook, format!("`meta` has no action `{name}`"));
            error.help = near_miss(name, ACTIONS).map(|meant| format!("did you mean `{meant}`?"));
            return self.refuse(error.at(action.arg_span("_raw_params")), None);
        }
        if name == "flush_handlers" && self.dialect().flush_ignores_conditions {
            return self.run_handlers(cursors);
        }
        let is_for_each_host = matches!(name, "flush_handlers" | "end_host" | "end_role" | "noop" | "reset_connection");
        let (mut chosen, mut failed) = (Vec::new(), Vec::new());
        let running = if is_for_each_host { cursors } else { &cursors[..1] };
        let mut precedents = Precedents::default();
        for (index, cursor) in running.iter().enumerate() {
            let outcome = self.run_or_repeat(step, cursor, &mut precedents, index + 1 == running.len())?;
            match outcome.status {
                _ if outcome.stops_host => failed.push(cursor.host),
                Status::Ok => chosen.push(cursor.clone()),
                // Code that may not run never stops a host, but its handlers may run.
                Status::MayRun if name == "flush_handlers" => chosen.push(cursor.clone()),
                _ => {}
            }
        }
        self.spread_failure(step, cursors, &failed, false);
        if chosen.is_empty() {
            return Ok(());
        }
        let batch = self.play.batch.clone();
        match name {
            "flush_handlers" => self.run_handlers(&chosen)?,
            "refresh_inventory" => self.refresh_inventory()?,
            "clear_facts" => batch.iter().for_each(|host| self.store.change_host(*host, |state| state.clear_facts())),
            "clear_host_errors" => {
                self.failed.retain(|host| !self.play.hosts.contains(host));
                self.play.cleared.extend(cursors.iter().map(|cursor| cursor.host));
                let failed = self.failed_among(&batch);
                self.play.halted.extend(failed.into_iter().map(|host| (host, Halt::Forgiven)));
            }
            "end_batch" | "end_play" => {
                self.play.has_ended = name == "end_play";
                for host in batch {
                    self.play.halted.entry(host).or_insert(Halt::Ended);
                }
            }
            "end_host" | "end_role" => {
                let halt = if name == "end_host" { Halt::Ended } else { Halt::LeavingRole };
                self.play.halted.extend(chosen.iter().map(|cursor| (cursor.host, halt)));
                if halt == Halt::Ended {
                    self.publish_play_hosts();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn refresh_inventory(&mut self) -> Result<()> {
        let Some(pristine) = self.pristine_inventory.as_ref().filter(|_| self.dialect().refresh_drops_added_hosts)
        else {
            return Ok(());
        };
        self.store.change_inventory(|inventory| *inventory = pristine.clone());
        let still_matching: FxHashSet<_> = self.store.inventory().matching(&self.play.patterns)?.into_iter().collect();
        let is_gone = |host: &HostId| !still_matching.contains(host);
        self.play.halted.extend(self.play.batch.iter().copied().filter(is_gone).map(|host| (host, Halt::Ended)));
        self.play.batch.retain(|host| !is_gone(host));
        self.play.hosts.retain(|host| !is_gone(host));
        self.store.reread_hosts(self.store.all_hosts());
        self.play.batch.iter().try_for_each(|host| self.store.read_inventory_variables(*host))
    }
}
