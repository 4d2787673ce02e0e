//! Walks a play's steps with all its hosts at once, and decides what a failure does to them.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, Span};
use kjinja_core::value::{Layer, Name, Rung, Unknown, Value};
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{ActionKind, Key, Play};
use rustc_hash::{FxHashMap, FxHashSet};

use super::handlers::Handlers;
use super::plan::{PlanNode, Planned};
use super::precedents::Precedents;
use super::roles::RoleUse;
use super::task::TaskOutcome;
use super::{BlockSection, Event, Handling, Runner};
use crate::Status;
use crate::vars::{Doubts, Stack, Taint, View, Write};

/// A host on its way through some steps.
#[derive(Clone)]
pub(super) struct HostCursor {
    pub host: HostId,
    /// Set if the host may not get here at all.
    pub doubts: Option<Rc<Doubts>>,
}

/// Why a host skips steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// It looks for a `rescue`, and runs each `always` on the way.
    Failing,
    /// It failed, and nothing can rescue it.
    Dead,
    /// It failed, but later plays take it again.
    Forgiven,
    /// By `meta: end_host` and its like.
    Ended,
    /// By `meta: end_role`.
    LeavingRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Catcher {
    Rescue,
    Always,
}

#[derive(Default)]
pub(super) struct PlayState {
    pub play: Option<Rc<Play>>,
    pub stack: Rc<Stack>,
    /// The templated value of `hosts`.
    pub patterns: String,
    /// Of all batches, in the inventory's order.
    pub hosts: Vec<HostId>,
    pub batch: Vec<HostId>,
    pub halted: FxHashMap<HostId, Halt>,
    /// Those that need no host.
    pub vars_files: Vec<Rc<Layer>>,
    pub roles: Vec<Rc<RoleUse>>,
    pub handlers: Handlers,
    pub forces_handlers: bool,
    pub max_fail_percentage: Option<f64>,
    pub is_free: bool,
    /// By `meta: end_play`.
    pub has_ended: bool,
    /// While an include is being planned, what it could not load.
    pub include_faults: Option<Vec<Error>>,
    /// For each host, a count of the tasks whose failure only a real host could rule out.
    pub risks: FxHashMap<HostId, usize>,
    /// The hosts whose connection variables have been checked.
    pub connected: FxHashSet<HostId>,
    /// The sections that a failure of the running task would lead to, outermost first.
    catchers: Vec<Catcher>,
    /// The hosts that failed with such a section still to run.
    pub late_failures: FxHashSet<HostId>,
    /// The hosts that have met `meta: clear_host_errors` since they last entered an `always`.
    pub cleared: FxHashSet<HostId>,
    /// The failures that count against `max_fail_percentage`.
    counted_failures: usize,
    /// Roles of which a task has run on a host, and that have run to their end there.
    begun_roles: FxHashSet<(Name, HostId)>,
    finished_roles: FxHashSet<(Name, HostId)>,
}

impl PlayState {
    pub fn new(play: &Rc<Play>, stack: &Rc<Stack>) -> Self {
        Self { play: Some(play.clone()), stack: stack.clone(), ..Self::default() }
    }

    pub fn is_rescued(&self) -> bool {
        self.catchers.contains(&Catcher::Rescue)
    }

    pub fn is_running(&self, host: HostId) -> bool {
        self.halted.is_empty() || !self.halted.contains_key(&host)
    }
}

/// The memory of one host's wish to include a file, in steps of work.
const INCLUSION_SIZE: usize = 16;

impl Runner<'_> {
    pub(super) fn start_batch(&mut self, batch: &[HostId]) {
        self.play.batch = batch.to_vec();
        self.play.halted.clear();
        self.play.counted_failures = 0;
        self.play.handlers.forget_notices();
        self.publish_play_hosts();
    }

    pub(super) fn failed_among(&self, hosts: &[HostId]) -> Vec<HostId> {
        let has_failed = |host: &HostId| matches!(self.play.halted.get(host), Some(Halt::Failing | Halt::Dead));
        hosts.iter().copied().filter(has_failed).collect()
    }

    pub(super) fn publish_all_hosts(&self) {
        let all = Layer::of_magic([("ansible_play_hosts_all", self.names_of(&self.play.hosts))]);
        self.store.play_mut().magic.definitions.extend(all.definitions);
    }

    /// Sets `ansible_play_hosts` and its like.
    pub(super) fn publish_play_hosts(&self) {
        let is_left = |host: &HostId| !self.failed.contains(host) && self.play.is_running(*host);
        let left = |hosts: &[HostId]| self.names_of(&hosts.iter().copied().filter(is_left).collect::<Vec<_>>());
        let batch = left(&self.play.batch);
        let mut variables = self.store.play_mut();
        let is_whole = self.failed.is_empty() && self.play.halted.is_empty();
        let all =
            variables.magic.get(Name::new("ansible_play_hosts_all")).filter(|_| is_whole).map(|all| all.value.clone());
        let hosts = all.unwrap_or_else(|| left(&self.play.hosts));
        let magic = [("ansible_play_hosts", hosts), ("ansible_play_batch", batch.clone()), ("play_hosts", batch)];
        variables.magic.definitions.extend(Layer::of_magic(magic).definitions);
    }

    pub(super) fn running(&self, cursors: &[HostCursor]) -> Vec<HostCursor> {
        cursors.iter().filter(|cursor| self.play.is_running(cursor.host)).cloned().collect()
    }

    pub(super) fn run_nodes(&mut self, nodes: &[PlanNode], cursors: &[HostCursor]) -> Result<()> {
        for node in nodes {
            let filtered = (!self.play.halted.is_empty()).then(|| self.running(cursors));
            let cursors = filtered.as_deref().unwrap_or(cursors);
            if cursors.is_empty() || self.is_over {
                break;
            }
            match node {
                PlanNode::Task(step) => self.run_step(step, cursors)?,
                PlanNode::Role { used, body } => self.run_role(used, body, cursors)?,
                PlanNode::Block { span, body, rescue, always } => {
                    self.run_block(span, [body, rescue, always], cursors)?
                }
            }
        }
        Ok(())
    }

    fn run_role(&mut self, used: &RoleUse, body: &[PlanNode], cursors: &[HostCursor]) -> Result<()> {
        let is_due = |cursor: &&HostCursor| {
            used.allows_duplicates || !self.play.finished_roles.contains(&(used.identity, cursor.host))
        };
        let cursors: Vec<_> = cursors.iter().filter(is_due).cloned().collect();
        self.run_nodes(body, &cursors)?;
        self.resume(&cursors, Halt::LeavingRole);
        let keys = cursors.iter().map(|cursor| (used.identity, cursor.host));
        let finished: Vec<_> =
            keys.filter(|key| self.play.is_running(key.1) && self.play.begun_roles.contains(key)).collect();
        self.play.finished_roles.extend(finished);
        Ok(())
    }

    /// Lets the hosts that halted for `reason` run again, and returns them.
    pub(super) fn resume(&mut self, cursors: &[HostCursor], reason: Halt) -> Vec<HostCursor> {
        let halted: Vec<_> =
            cursors.iter().filter(|cursor| self.play.halted.get(&cursor.host) == Some(&reason)).cloned().collect();
        for cursor in &halted {
            self.play.halted.remove(&cursor.host);
        }
        halted
    }

    /// Has the hosts that were resumed for a while fail on, unless they halted for another reason.
    pub(super) fn fail_on(&mut self, cursors: &[HostCursor]) {
        for cursor in cursors {
            self.play.halted.entry(cursor.host).or_insert(Halt::Failing);
        }
        if !cursors.is_empty() && self.play.catchers.is_empty() {
            self.publish_play_hosts();
        }
    }

    fn run_block(
        &mut self,
        span: &Span,
        [body, rescue, always]: [&[PlanNode]; 3],
        cursors: &[HostCursor],
    ) -> Result<()> {
        let risks = |play: &PlayState, cursor: &HostCursor| play.risks.get(&cursor.host).copied();
        let risks_before: Vec<_> =
            cursors.iter().filter(|_| !rescue.is_empty()).map(|cursor| risks(&self.play, cursor)).collect();
        let outer = self.play.catchers.len();
        self.play.catchers.extend((!always.is_empty()).then_some(Catcher::Always));
        self.play.catchers.extend((!rescue.is_empty()).then_some(Catcher::Rescue));
        let guarded = if rescue.is_empty() { &[] } else { cursors };
        self.announce(guarded, BlockSection::Body)?;
        self.run_nodes(body, cursors)?;
        self.play.catchers.truncate(outer + usize::from(!always.is_empty()));
        let mut rescued = Vec::new();
        for (cursor, before) in cursors.iter().zip(risks_before) {
            if self.play.halted.get(&cursor.host) == Some(&Halt::Failing) {
                self.play.halted.remove(&cursor.host);
                if risks(&self.play, cursor) != before {
                    self.doubt_which_task_failed(cursor.host, span);
                }
                rescued.push(cursor.clone());
            } else if self.play.is_running(cursor.host) && risks(&self.play, cursor) != before {
                rescued.push(self.cursor_that_may_fail(cursor, span));
            }
        }
        self.announce(&rescued, BlockSection::Rescue)?;
        self.run_nodes(rescue, &rescued)?;
        self.announce(guarded, BlockSection::End)?;
        self.play.catchers.truncate(outer);
        if !always.is_empty() {
            let mut failing = self.resume(cursors, Halt::Failing);
            for cursor in &failing {
                self.play.cleared.remove(&cursor.host);
            }
            self.run_nodes(always, cursors)?;
            failing.retain(|cursor| !self.play.cleared.contains(&cursor.host));
            self.fail_on(&failing);
        }
        Ok(())
    }

    /// A host that enters a `rescue` only if the real machine fails a task.
    fn cursor_that_may_fail(&self, cursor: &HostCursor, block: &Span) -> HostCursor {
        let failure = Unknown::new("ansible_failed_result", Some(block.clone()));
        let doubts = Doubts::within(
            cursor.doubts.as_ref(),
            &format!("{block:?} fails"),
            None,
            failure.cause.clone(),
            Some(false),
        );
        self.doubt_which_task_failed(cursor.host, block);
        HostCursor { host: cursor.host, doubts: Some(doubts) }
    }

    /// Any module of the block may be the one that led to its `rescue`.
    fn doubt_which_task_failed(&self, host: HostId, block: &Span) {
        for name in ["ansible_failed_result", "ansible_failed_task"] {
            self.set_variable(host, name, Unknown::new(name, Some(block.clone())).into(), Taint::NONE);
        }
    }

    fn announce(&mut self, cursors: &[HostCursor], section: BlockSection) -> Result<()> {
        for cursor in cursors {
            self.observer.see(&Event::Block { host: cursor.host, section, doubts: cursor.doubts.as_deref() })?;
        }
        Ok(())
    }

    fn set_variable(&self, host: HostId, name: &str, value: Value, taint: Taint) {
        self.store.write(host, Name::new(name), Write::new(value, None, Rung::SetFact, taint | Taint::UNSAFE, None));
    }

    pub(super) fn run_step(&mut self, step: &Rc<Planned>, cursors: &[HostCursor]) -> Result<()> {
        self.project.files().world.progress(if step.task.span.file.is_secret { "" } else { step.task.title() });
        if self.project.files().world.is_cancelled() {
            return Err(Error::new(ErrorKind::Limit, "the run was cancelled"));
        }
        let kind = step.task.action.kind;
        if kind == ActionKind::Meta {
            return self.run_meta(step, cursors);
        }
        let is_always_once = matches!(kind, ActionKind::AddHost | ActionKind::Pause);
        let is_shared = !self.play.is_free && self.flag(step, Key::RunOnce, &cursors[0]);
        let is_once = is_shared || (is_always_once && !self.play.is_free);
        let (mut failed, mut inclusions) = (Vec::new(), Vec::new());
        let running = if is_once { &cursors[..1] } else { cursors };
        let mut precedents = Precedents::default();
        for (index, cursor) in running.iter().enumerate() {
            let outcome = self.run_or_repeat(step, cursor, &mut precedents, index + 1 == running.len())?;
            let batch = if is_shared { self.play.batch.clone() } else { Vec::new() };
            self.apply(step, &outcome, if is_shared { &batch } else { std::slice::from_ref(&cursor.host) })?;
            if outcome.status != Status::Skipped
                && outcome.doubts.is_none()
                && let Some(used) = step.frame.roles.last()
            {
                self.play.begun_roles.insert((used.identity, cursor.host));
            }
            if outcome.stops_host {
                self.note_failure(step, cursor.host, &outcome);
                failed.push(cursor.host);
            } else {
                self.notify(step, cursor, &outcome);
                inclusions.extend(outcome.inclusions.iter().map(|inclusion| (cursor.host, inclusion.clone())));
                self.budget()
                    .allow_kept(inclusions.len() * INCLUSION_SIZE)
                    .map_err(|error| error.at(&step.task.span))?;
            }
        }
        self.spread_failure(step, cursors, &failed, is_shared);
        self.run_inclusions(step, inclusions)
    }

    /// A keyword that steers the run. One that cannot be templated fails the task itself, so here it counts as false.
    fn flag(&self, step: &Planned, key: Key, cursor: &HostCursor) -> bool {
        step.setting(key).is_some() && step.flag(&View::new(&self.store, Some(cursor.host), step.stack.clone()), key)
    }

    pub(super) fn handling(&self, step: &Planned, view: &View) -> Handling {
        if step.flag(view, Key::IgnoreErrors) {
            Handling::Ignored
        } else if self.play.is_rescued() {
            Handling::Rescued
        } else {
            Handling::Fatal
        }
    }

    fn note_failure(&mut self, step: &Planned, host: HostId, outcome: &TaskOutcome) {
        let is_direct = self.play.catchers.last() == Some(&Catcher::Rescue);
        if is_direct || (self.play.is_rescued() && !self.dialect().only_direct_rescue_sees_failure) {
            let task = &step.task;
            let known = [
                ("name", task.name().unwrap_or_default().into()),
                ("action", task.action.name.value.as_written().unwrap_or_default().into()),
                ("args", outcome.last_args.clone()),
            ];
            let known = known.into_iter().map(|(key, value)| (key.into(), value)).collect();
            let rest = Unknown::new("ansible_failed_task", Some(task.span.clone())).or_undefined();
            let taint = Taint::secret_if(outcome.is_secret);
            self.set_variable(
                host,
                "ansible_failed_task",
                kjinja_core::value::Dict::new(known, Some(Rc::new(rest))).into(),
                taint,
            );
            self.set_variable(host, "ansible_failed_result", outcome.result.clone(), taint);
        }
    }

    /// Halts the hosts that failed, and those that `run_once`, `any_errors_fatal` or `max_fail_percentage` take along.
    pub(super) fn spread_failure(&mut self, step: &Planned, cursors: &[HostCursor], failed: &[HostId], is_once: bool) {
        if failed.is_empty() {
            return;
        }
        let is_fatal = match step.setting(Key::AnyErrorsFatal) {
            Some(_) => self.flag(step, Key::AnyErrorsFatal, &cursors[0]),
            None => self.project.config.any_errors_fatal,
        };
        let (is_rescued, fails_all_at_once) = (self.play.is_rescued(), self.dialect().fatal_errors_reach_rescue);
        self.play.halted.extend(failed.iter().map(|host| (*host, Halt::Failing)));
        let others = match (is_once, is_fatal && !self.play.is_free) {
            (true, _) if fails_all_at_once && is_rescued => Some(Halt::Dead),
            (true, _) => Some(Halt::Failing),
            (false, true) if fails_all_at_once => Some(Halt::Failing),
            (false, true) if !is_rescued => Some(Halt::Dead),
            _ => None,
        };
        let is_final = self.play.catchers.is_empty();
        for host in failed {
            if is_final {
                self.play.counted_failures += 1;
                self.play.late_failures.remove(host);
            } else {
                self.play.late_failures.insert(*host);
            }
        }
        let percentage = 100.0 * self.play.counted_failures as f64 / self.play.batch.len() as f64;
        let is_too_many = self.play.max_fail_percentage.is_some_and(|allowed| percentage > allowed);
        self.is_over |= is_too_many;
        if let Some(halt) = others {
            // Hosts that are elsewhere in the play have no `rescue` to go to.
            let here: FxHashSet<_> = cursors.iter().map(|cursor| cursor.host).collect();
            for host in self.play.batch.iter().filter(|host| !is_rescued || here.contains(host)) {
                self.play.halted.entry(*host).or_insert(halt);
            }
        }
        if is_final {
            self.publish_play_hosts();
        }
    }
}
