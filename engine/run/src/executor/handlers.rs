//! Handlers: which ones a notice reaches, and running them.

use std::cell::OnceCell;
use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, OrderBy, Result, near_miss};
use kjinja_core::value::{Truth, Value};
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::Step;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Frame;
use super::plan::PlanNode;
use super::strategy::{Halt, HostCursor};
use super::task::TaskOutcome;
use super::{Planned, Runner};
use crate::vars::{Doubts, OnUndefined};

#[derive(Clone)]
struct Handler {
    step: Rc<Planned>,
    /// Its name, alone and behind its role's.
    names: Rc<[String]>,
    topics: Rc<[String]>,
    /// Handlers that follow each other in a list form a group. Later groups win, but within one the first does.
    group: (HandlerOrigin, usize),
    notified: FxHashMap<HostId, Option<Rc<Doubts>>>,
}

/// What brought a handler into the play, in the order that they run.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HandlerOrigin {
    #[default]
    Roles,
    Play,
    IncludedRole,
}

#[derive(Clone, Default)]
pub(super) struct Handlers {
    /// Of the handlers that are being added.
    pub origin: HandlerOrigin,
    /// A role of unknown name may have brought further ones.
    pub may_lack_some: bool,
    all: Vec<Handler>,
    /// The positions of the handlers that have a name or topic. Copies of the same handlers share it.
    index: Rc<OnceCell<FxHashMap<String, Vec<usize>>>>,
    groups: usize,
    is_running: bool,
    /// Notices that are matched with handlers only when those run, since an include may yet add some.
    waiting: Vec<(String, HostCursor)>,
}

impl Handlers {
    pub fn forget_notices(&mut self) {
        self.waiting.clear();
        self.all.iter_mut().for_each(|handler| handler.notified.clear());
    }

    fn positions(&self) -> FxHashMap<String, Vec<usize>> {
        let mut index: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, handler) in self.all.iter().enumerate() {
            for notice in handler.names.iter().chain(&*handler.topics) {
                let positions = index.entry(notice.clone()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        index
    }

    /// The handler of that name, and those that listen to it.
    fn reached_by(&self, notice: &str, listeners_share_names: bool) -> Vec<usize> {
        let is_named = |handler: &Handler| handler.names.iter().any(|name| name == notice);
        let listens = |handler: &Handler| handler.topics.iter().any(|topic| topic == notice);
        let positions = self.index.get_or_init(|| self.positions()).get(notice).into_iter().flatten();
        let mut matching: Vec<_> = positions.map(|index| (*index, &self.all[*index])).collect();
        matching.order_by(|(_, handler)| std::cmp::Reverse(handler.group));
        let mut reached =
            Vec::from_iter(matching.iter().find(|(_, handler)| is_named(handler)).map(|(index, _)| *index));
        let mut seen = FxHashSet::default();
        for (index, handler) in matching.into_iter().filter(|(_, handler)| listens(handler)) {
            let name = handler.names.first();
            if listeners_share_names || name.is_none() || seen.insert(name) {
                reached.push(index);
            }
        }
        reached
    }
}

impl Runner<'_> {
    pub(super) fn add_handlers(&mut self, steps: &[Step], mut frame: Frame) -> Result<()> {
        frame.is_in_handler = true;
        let nodes = self.plan(steps, &Rc::new(frame))?;
        self.add_handler_group(&nodes);
        Ok(())
    }

    fn add_handler_group(&mut self, nodes: &[PlanNode]) {
        self.play.handlers.groups += 1;
        for node in nodes {
            match node {
                PlanNode::Task(step) => self.add_handler(step),
                PlanNode::Block { body, .. } | PlanNode::Role { body, .. } => {
                    self.add_handler_group(body);
                    self.play.handlers.groups += 1;
                }
            }
        }
    }

    fn add_handler(&mut self, step: &Rc<Planned>) {
        let view = self.play_view(&step.stack);
        let text = |value: &Value| view.template(value, OnUndefined::Strict).ok().map(|text| text.to_text());
        let roles = step.frame.roles.last().map(|used| [used.role.name.to_string(), used.role.full_name().to_text()]);
        let with_roles = |name: String| {
            let prefixed: Vec<_> = roles.iter().flatten().map(|role| format!("{role} : {name}")).collect();
            std::iter::once(name).chain(prefixed)
        };
        let names = step.task.keywords.name.iter().filter_map(|name| text(&name.value)).flat_map(with_roles).collect();
        let topics = step.task.listen.iter().filter_map(|topic| text(&topic.value));
        let topics = if self.dialect().topics_take_role_prefix {
            topics.flat_map(with_roles).collect()
        } else {
            topics.collect()
        };
        let handlers = &mut self.play.handlers;
        let group = (handlers.origin, handlers.groups);
        let at = handlers.all.partition_point(|earlier| earlier.group <= group);
        handlers.index = Rc::default();
        handlers.all.insert(at, Handler { step: step.clone(), names, topics, group, notified: FxHashMap::default() });
    }

    /// A notice that no handler answers ends an Ansible run.
    pub(super) fn check_notice(&self, notice: &str) -> Result<()> {
        let handlers = &self.play.handlers;
        let may_be_unread = handlers.may_lack_some || self.store.play().unread.is_some();
        if !self.project.config.error_on_missing_handler
            || may_be_unread
            || !handlers.reached_by(notice, true).is_empty()
        {
            return Ok(());
        }
        let known = || handlers.all.iter().flat_map(|handler| handler.names.iter().chain(&*handler.topics));
        let meant = known().find(|name| name.eq_ignore_ascii_case(notice)).or_else(|| near_miss(notice, known()));
        let mut error =
            Error::new(ErrorKind::InvalidPlaybook, format!("no handler is named `{notice}` or listens to it"));
        error.help = meant.map(|meant| format!("did you mean `{meant}`?"));
        Err(error)
    }

    pub(super) fn notify(&mut self, step: &Planned, cursor: &HostCursor, outcome: &TaskOutcome) {
        if outcome.notices.is_empty() {
            return;
        }
        let doubts = match &outcome.changed {
            Truth::No => return,
            Truth::Maybe(..) if !self.store.mode.follows_possible_outcomes => return,
            Truth::Yes => outcome.doubts.clone(),
            Truth::Maybe(cause, usual) => {
                let change = format!("{:?} changes", step.task.span);
                // A task with a handler changes something the first time that it runs.
                Some(Doubts::within(outcome.doubts.as_ref(), &change, None, cause.clone(), usual.or(Some(true))))
            }
        };
        let cursor = HostCursor { host: cursor.host, doubts };
        self.play.handlers.waiting.extend(outcome.notices.iter().map(|notice| (notice.clone(), cursor.clone())));
        if self.play.handlers.is_running || self.dialect().handlers_run_apart {
            self.deliver_notices();
        }
    }

    fn deliver_notices(&mut self) {
        let certainty =
            |doubts: &Option<Rc<Doubts>>| doubts.as_ref().map_or(2, |it| u8::from(it.is_usual == Some(true)));
        for (notice, cursor) in std::mem::take(&mut self.play.handlers.waiting) {
            for index in self.play.handlers.reached_by(&notice, self.dialect().listeners_share_names) {
                let noted =
                    self.play.handlers.all[index].notified.entry(cursor.host).or_insert_with(|| cursor.doubts.clone());
                if certainty(&cursor.doubts) > certainty(noted) {
                    *noted = cursor.doubts.clone();
                }
            }
        }
    }

    /// Runs the notified handlers in the order of their definition.
    pub(super) fn run_handlers(&mut self, cursors: &[HostCursor]) -> Result<()> {
        if std::mem::replace(&mut self.play.handlers.is_running, true) {
            return Ok(());
        }
        self.deliver_notices();
        let runs_apart = self.dialect().handlers_run_apart;
        let takes_part = |host: &HostId, halt: Halt| match halt {
            Halt::Failing => self.play.forces_handlers || (runs_apart && self.play.late_failures.contains(host)),
            Halt::Ended => runs_apart && !self.play.has_ended,
            _ => false,
        };
        let halts = cursors.iter().filter_map(|cursor| Some((cursor.host, *self.play.halted.get(&cursor.host)?)));
        let resumed: Vec<_> = halts.filter(|(host, halt)| takes_part(host, *halt)).collect();
        for (host, _) in &resumed {
            self.play.halted.remove(host);
        }
        let failed_before = self.failed_among(&self.play.batch).len();
        let mut index = 0;
        while let Some(handler) = self.play.handlers.all.get_mut(index).filter(|_| !self.is_over) {
            index += 1;
            if handler.notified.is_empty() {
                continue;
            }
            let running = cursors.iter().filter(|cursor| !self.play.halted.contains_key(&cursor.host));
            let notified = |cursor: &HostCursor| {
                Some(HostCursor { host: cursor.host, doubts: handler.notified.remove(&cursor.host)? })
            };
            let due: Vec<_> = running.filter_map(notified).collect();
            let step = handler.step.clone();
            if !due.is_empty() {
                self.run_step(&step, &due)?;
            }
        }
        self.is_over |= runs_apart && self.failed_among(&self.play.batch).len() > failed_before;
        for (host, halt) in resumed {
            self.play.halted.entry(host).or_insert(halt);
        }
        self.play.handlers.is_running = false;
        Ok(())
    }
}
