//! One task on one host: its conditions, its call, and how it ends.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Place, Result, Span};
use kjinja_core::value::{Cause, Name, Rung, Truth, Unknown, Value};
use kjinja_jinja::templating;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{ActionKind, Condition, Key};

use super::include::Inclusion;
use super::precedents::Traces;
use super::replays::Happening;
use super::reply::Reply;
use super::strategy::HostCursor;
use super::{ActionCall, Event, Handling, Moment, Planned, Runner, TaskFailure};
use crate::Status;
use crate::vars::{Doubts, Effect, Taint, View, Write};

/// What a task leaves behind. Nothing of it takes effect until the task is over.
pub(super) struct TaskOutcome {
    pub status: Status,
    pub stops_host: bool,
    /// Set unless some call certainly happened.
    pub doubts: Option<Rc<Doubts>>,
    pub changed: Truth,
    /// Built only if it is registered or rescued.
    pub result: Value,
    pub last_args: Value,
    /// Whether those two may hold a secret.
    pub is_secret: bool,
    pub notices: Vec<String>,
    pub inclusions: Vec<Rc<Inclusion>>,
    /// Each with the host that it is for, if that is a delegate.
    pub writes: Vec<(Option<HostId>, Name, Write)>,
    /// The hosts that got facts, and whether those leave room for more.
    pub gathered: Vec<(HostId, bool)>,
    /// Why any name may now be set.
    pub unread: Option<Rc<Unknown>>,
    pub is_unreachable: bool,
    pub calls: Vec<ActionCall>,
    pub traces: Traces,
    error: Option<Error>,
}

pub(super) struct Execution<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    pub step: &'r Planned,
    pub host: HostId,
    pub view: &'r View,
    /// What the host came here under.
    pub cursor_doubts: Option<Rc<Doubts>>,
    /// The running item's.
    pub loop_variables: Vec<(Name, Value)>,
    /// The name of the host that the running call is delegated to.
    pub delegate: Option<Value>,
    pub outcome: TaskOutcome,
    /// How many of the outcome's writes are counted as memory.
    pub counted_writes: usize,
}

impl Runner<'_> {
    pub(super) fn run_task(&mut self, step: &Planned, cursor: &HostCursor) -> Result<TaskOutcome> {
        self.store.start_task(cursor.host);
        self.budget().spend(1).at(&step.task.span)?;
        let view = View::new(&self.store, Some(cursor.host), step.stack.clone());
        view.set_doubts(cursor.doubts.clone());
        view.add_taint(Taint::secret_if(step.task.span.file.is_secret));
        let outcome = TaskOutcome {
            status: Status::Skipped,
            stops_host: false,
            doubts: None,
            changed: Truth::No,
            result: Value::None,
            last_args: Value::None,
            is_secret: false,
            notices: Vec::new(),
            inclusions: Vec::new(),
            writes: Vec::new(),
            gathered: Vec::new(),
            unread: None,
            is_unreachable: false,
            calls: Vec::new(),
            traces: Traces::default(),
            error: None,
        };
        let (host, cursor_doubts) = (cursor.host, cursor.doubts.clone());
        let loop_variables = Vec::new();
        Execution {
            runner: self,
            step,
            host,
            view: &view,
            cursor_doubts,
            loop_variables,
            delegate: None,
            outcome,
            counted_writes: 0,
        }
        .run()
        .at(&step.task.span)
    }

    /// Tells the observer of a failure. Gives the task's status, and whether its host stops.
    pub(super) fn report_failure(&mut self, at: Moment<'_>, error: &Error) -> Result<(Status, bool)> {
        let (handling, doubts) = (self.handling(at.step, at.view), at.view.doubts());
        let failure = TaskFailure { error, at: Some(at), view: Some(at.view), handling, doubts: doubts.as_deref() };
        self.store.note_untraceable();
        self.observer.see(&Event::Failed(&failure))?;
        Ok(match handling {
            Handling::Ignored => (Status::Ignored, false),
            Handling::Rescued => (Status::Failed, doubts.is_none()),
            Handling::Fatal => (Status::Failed, doubts.is_none() && self.store.mode.stops_at_failure),
        })
    }
}

impl<'r> Execution<'r, '_> {
    pub fn at(&self) -> Moment<'r> {
        Moment { step: self.step, host: self.host, view: self.view }
    }

    pub fn tell(&mut self, event: &Event<'_>) -> Result<()> {
        if matches!(event, Event::Failed(_)) {
            self.runner.store.inputs.make_personal();
        }
        self.note_event(event);
        self.runner.observer.see(event)
    }

    /// Names the unknowns of the task's result.
    pub fn label(&self) -> Rc<str> {
        self.step.task.register.map_or_else(|| self.step.task.action.short_name.clone(), Name::text)
    }

    pub fn needs_result(&self) -> bool {
        let task = &self.step.task;
        task.register.is_some() || !task.projections.is_empty() || self.runner.play.is_rescued()
    }

    fn run(mut self) -> Result<TaskOutcome> {
        self.tell(&Event::Starting(self.at()))?;
        let reply = match &self.step.task.looping {
            Some(looping) => self.run_loop(looping)?,
            None => self.run_item()?,
        };
        self.view.set_doubts(self.cursor_doubts.clone());
        if self.outcome.error.is_some() && !reply.is_lost && reply.has_failed() {
            self.outcome.writes.clear();
            self.counted_writes = 0;
        }
        if self.needs_result() {
            self.outcome.result = reply.to_value(&self.label(), self.runner.dialect());
            self.outcome.is_secret = self.taint().has(Taint::SECRET);
            self.register()?;
        }
        self.count_writes()?;
        if self.outcome.is_unreachable {
            self.tell(&Event::Unreachable(self.at()))?;
        }
        self.outcome.changed = if reply.has_failed() { Truth::No } else { reply.changed };
        let view = self.view;
        self.note_happening(|| Happening::Finished(view.locals()));
        view.store.journal.close();
        let (at, outcome) = (self.at(), self.outcome);
        self.runner.observer.see(&Event::Finished {
            at,
            status: outcome.status,
            calls: &outcome.calls,
            error: outcome.error.as_ref(),
        })?;
        Ok(outcome)
    }

    /// Counts the memory of the variables that the task has set since the last call.
    pub fn count_writes(&mut self) -> Result<()> {
        let mut holdings = self.runner.store.holdings.borrow_mut();
        for (_, name, write) in self.outcome.writes.iter().skip(self.counted_writes) {
            holdings.set(self.host, *name, &write.definition.value, self.runner.budget())?;
        }
        self.counted_writes = self.outcome.writes.len();
        Ok(())
    }

    fn register(&mut self) -> Result<()> {
        let (task, result) = (&self.step.task, self.outcome.result.clone());
        let taint = self.taint() | Taint::UNSAFE;
        let mut values = Vec::from_iter(task.register.map(|name| (name, result.clone())));
        if !task.projections.is_empty() {
            self.view.bind(Name::new("_task"), Value::record([("result", result)]), None, taint);
        }
        for (name, expression) in &task.projections {
            values.push(match expression {
                Condition::Constant(setting) => (*name, setting.value.clone()),
                Condition::Expression(snippet) => match templating::expression(snippet, self.view) {
                    Err(error) if error.is_fatal() => return Err(error),
                    value => (*name, value.unwrap_or_else(|error| kjinja_core::value::Undefined::Failed(error).into())),
                },
            });
        }
        // A projection may have read a secret of its own.
        let taint = taint | self.view.taint();
        for (name, value) in values {
            let write = Write::new(value, Some(&task.span), Rung::SetFact, taint, self.cursor_doubts.clone());
            self.outcome.writes.push((None, name, write));
        }
        Ok(())
    }

    /// What the task has read, and `no_log`.
    pub fn taint(&self) -> Taint {
        self.view.taint() | Taint::secret_if(self.is_unlogged())
    }

    /// Goes on under one more unknown condition.
    pub fn assume(&self, text: &str, span: Option<&Span>, cause: Rc<Cause>, usual: Option<bool>) {
        self.view.set_doubts(Some(Doubts::within(self.view.doubts().as_ref(), text, span, cause, usual)));
    }

    pub fn decide(&self, condition: &Condition) -> Result<Truth> {
        match condition {
            Condition::Expression(snippet) => self.view.condition(snippet).map_err(|error| error.at(snippet.whole())),
            Condition::Constant(setting) => {
                templating::literal_condition(&setting.value, self.runner.dialect()).at(&setting.span)
            }
        }
    }

    /// The first entry of `when` that is false. The unknown ones before it are assumed.
    pub fn false_condition(&mut self) -> Result<Option<&'r Condition>> {
        for condition in self.step.conditions() {
            let truth = self.decide(condition)?;
            self.tell(&Event::Decided { at: self.at(), condition, truth: &truth })?;
            self.report_effects()?;
            match truth {
                Truth::Yes => {}
                Truth::No => return Ok(Some(condition)),
                Truth::Maybe(cause, usual) => {
                    self.assume(&condition.as_written().to_shared_text(), condition.span(), cause, usual)
                }
            }
        }
        Ok(None)
    }

    /// Whether all of a list hold. What follows an unknown entry may never be evaluated.
    pub fn all_hold(&mut self, conditions: &[Condition]) -> Result<(Truth, Option<usize>)> {
        let before = self.view.doubts();
        let (mut all, mut first_false) = (Truth::Yes, None);
        for (index, condition) in conditions.iter().enumerate() {
            let truth = match self.decide(condition) {
                Err(error) if all.known().is_none() && !error.is_fatal() => {
                    self.runner.report_failure(self.at(), &error)?;
                    break;
                }
                truth => truth?,
            };
            self.report_effects()?;
            if let Truth::Maybe(cause, usual) = &truth {
                self.assume(&condition.as_written().to_shared_text(), condition.span(), cause.clone(), *usual);
            }
            all = all.and(truth);
            if matches!(all, Truth::No) {
                first_false = Some(index);
                break;
            }
        }
        self.view.set_doubts(before);
        Ok((all, first_false))
    }

    pub fn report_effects(&mut self) -> Result<()> {
        for effect in self.view.take_effects() {
            match effect {
                Effect::Unsupported(what) => self.tell(&Event::Unsupported { at: Some(self.at()), what: &what })?,
                Effect::WalkedText(walk) => {
                    self.tell(&Event::WalkedText { at: self.at(), text: &walk.0, place: &walk.1 })?;
                }
                Effect::Failure(failure) => {
                    let ((error, doubt), before) = (&*failure, self.view.doubts());
                    let cause = Unknown::new("condition", None).cause;
                    self.assume(doubt.condition.text(), doubt.condition.span().as_ref(), cause, doubt.is_usual);
                    self.runner.report_failure(self.at(), error)?;
                    self.view.set_doubts(before);
                }
            }
        }
        Ok(())
    }

    /// Runs the task once, or one item of its loop.
    pub fn run_item(&mut self) -> Result<Reply> {
        let attempt = self.try_item();
        self.report_effects()?;
        let mut reply = self.settle(attempt)?;
        let doubts = self.view.doubts();
        let is_cursors =
            |doubts: &Rc<Doubts>| self.cursor_doubts.as_ref().is_some_and(|cursor| Rc::ptr_eq(cursor, doubts));
        reply.doubts = doubts.clone().filter(|doubts| !is_cursors(doubts) && reply.skipped_by.is_none());
        if !reply.is_skipped && matches!(self.outcome.status, Status::Skipped | Status::MayRun) {
            self.outcome.status = if doubts.is_some() { Status::MayRun } else { Status::Ok };
            self.outcome.doubts = doubts;
        }
        Ok(reply)
    }

    /// Reports a failure, and works out what it does to the host.
    pub fn settle(&mut self, attempt: Result<Reply>) -> Result<Reply> {
        let mut reply = match attempt {
            Err(error) if error.ends_the_job() => return Err(error),
            Err(error) => Reply::broken(error.at(&self.step.task.action.name.span)),
            Ok(reply) => reply,
        };
        let Some(error) = reply.error.clone().filter(|_| reply.has_failed()) else { return Ok(reply) };
        let (status, stops_host) = self.runner.report_failure(self.at(), &error)?;
        let may_not_run = self.view.doubts().is_some();
        let is_past_the_end = self.repeats_fatal_failure(&error);
        if !(may_not_run && error.is_deliberate()) {
            self.outcome.error.get_or_insert(error);
            self.outcome.status = status;
            self.outcome.stops_host |= stops_host;
        }
        reply.is_lost = may_not_run || is_past_the_end || (status == Status::Failed && !stops_host);
        if may_not_run {
            self.note_risk();
        }
        if reply.is_lost {
            self.doubt_what_it_would_set();
        }
        Ok(reply)
    }

    /// Whether the same mistake has already ended the real run, which then never gets to ignore or rescue it here.
    fn repeats_fatal_failure(&mut self, error: &Error) -> bool {
        if self.runner.store.mode.stops_at_failure || error.is_deliberate() {
            return false;
        }
        let Some(place) = error.place.as_ref().and_then(Place::span) else { return false };
        if self.runner.handling(self.step, self.view) == Handling::Fatal {
            self.runner.broken_places.insert(place);
            return false;
        }
        self.runner.broken_places.contains(&place)
    }

    pub fn note_risk(&mut self) {
        if self.runner.store.mode.follows_possible_outcomes
            && self.runner.play.is_rescued()
            && !self.step.flag(self.view, Key::IgnoreErrors)
        {
            *self.runner.play.risks.entry(self.host).or_default() += 1;
            self.outcome.traces.risks += 1;
        }
    }

    fn try_item(&mut self) -> Result<Reply> {
        let task = &self.step.task;
        let delegate = self.resolve_delegate();
        if let Some(error) = delegate
            .as_ref()
            .err()
            .filter(|it| it.kind == ErrorKind::Value || self.runner.dialect().delegate_precedes_conditions)
        {
            return Err(error.clone());
        }
        if let Some(condition) = self.false_condition()? {
            return Ok(Reply::skipped(condition));
        }
        self.tell(&Event::Reached(self.at()))?;
        delegate?;
        if task.action.kind == ActionKind::Meta {
            return Ok(Reply::ok());
        }
        let (module, args) = self.arguments()?;
        if task.action.kind.is_inclusion() {
            return self.request_inclusion(&args).map(|()| Reply::ok());
        }
        self.check_keywords()?;
        self.check_connection()?;
        let notices = self.notices()?;
        let reply = self.call(&module, &args, &notices)?;
        if let Some(error) = &task.unfit_register {
            return Err(error.clone());
        }
        let reply = self.judge_with_retries(reply)?;
        if !matches!(reply.changed, Truth::No) && !reply.has_failed() {
            self.send_notices(notices, &reply.changed)?;
        }
        if reply.failed.known().is_none() {
            self.note_risk();
        }
        Ok(reply)
    }

    fn send_notices(&mut self, notices: Vec<String>, changed: &Truth) -> Result<()> {
        for notice in notices {
            if let (Err(error), Some(written)) = (self.runner.check_notice(&notice), self.step.setting(Key::Notify)) {
                let (error, doubts) = (error.at(&written.span), self.view.doubts());
                let (at, view) = (Some(self.at()), Some(self.view));
                self.tell(&Event::Failed(&TaskFailure {
                    error: &error,
                    at,
                    view,
                    handling: Handling::Fatal,
                    doubts: doubts.as_deref(),
                }))?;
                self.runner.is_over |= self.runner.store.mode.stops_at_failure && changed.known().is_some();
            }
            if !self.outcome.notices.contains(&notice) {
                self.outcome.notices.push(notice);
            }
        }
        Ok(())
    }

    /// A simulated host answers every attempt alike, but `until` may read how many there were.
    fn judge_with_retries(&mut self, first: Reply) -> Result<Reply> {
        let task = &self.step.task;
        if task.has_result_conditions() {
            self.bind_own_writes();
        }
        let given = self.step.number(self.view, Key::Retries);
        let retries_alone = given.is_some() && self.runner.dialect().retries_without_until;
        let retries = if task.until.is_empty() && !retries_alone { 0 } else { given.unwrap_or(3) };
        if retries <= 0 {
            return self.judge(first);
        }
        let mut last = first.clone();
        for attempt in 1..=retries.saturating_add(1) {
            self.runner.budget().spend(10)?;
            last = self.judge(first.clone().with("attempts", attempt))?;
            self.bind_result(&last);
            let is_done = if task.until.is_empty() { !last.failed.clone() } else { self.all_hold(&task.until)?.0 };
            if let Truth::Maybe(cause, _) = &is_done {
                self.note_risk();
                let attempts = Unknown::from_cause(cause.clone()).usually(Some(attempt.into()));
                return Ok(last.with("attempts", attempts));
            }
            if matches!(is_done, Truth::Yes) {
                return Ok(last);
            }
            if !self.may_hold_at_another_attempt(&first) {
                break;
            }
        }
        if !task.failed_when.is_empty() && !last.has_failed() {
            return Ok(last.with("attempts", retries));
        }
        let span = task.until.first().and_then(Condition::span).unwrap_or(&task.action.name.span);
        let error = Error::new(ErrorKind::TaskFailed, format!("`until` still does not hold after {retries} retries"));
        let error = error.about(&last.returned).at(span);
        Ok(Reply { failed: Truth::Yes, error: last.error.clone().or(Some(error)), ..last }.with("attempts", retries))
    }

    /// Whether the answer of `until` hangs on the number of attempts.
    fn may_hold_at_another_attempt(&self, reply: &Reply) -> bool {
        let until = &self.step.task.until;
        self.bind_result(&reply.clone().with("attempts", Unknown::new("attempts", None)));
        let is_false = |condition| matches!(self.decide(condition), Ok(Truth::No));
        let may_hold = !until.is_empty() && !until.iter().any(is_false);
        self.view.take_effects();
        may_hold
    }

    pub fn bind_result(&self, reply: &Reply) {
        let task = &self.step.task;
        let result = || reply.to_value(&self.label(), self.runner.dialect());
        if let Some(name) = task.register {
            self.view.bind(name, result(), Some(&task.span), self.taint() | Taint::UNSAFE);
        }
        if self.runner.dialect().has_task_variable && task.has_result_conditions() {
            let taint = self.taint() | Taint::UNSAFE;
            self.view.bind(Name::new("_task"), Value::record([("result", result())]), Some(&task.span), taint);
        }
    }

    /// Applies `changed_when` and `failed_when`.
    fn judge(&mut self, mut reply: Reply) -> Result<Reply> {
        let task = &self.step.task;
        if reply.is_skipped {
            return Ok(reply);
        }
        if !task.changed_when.is_empty() {
            self.bind_result(&reply);
            match self.all_hold(&task.changed_when) {
                Ok((changed, _)) => reply.changed = changed,
                Err(error) => return reply.misjudged("changed_when_result", error),
            }
        }
        if !task.failed_when.is_empty() {
            self.bind_result(&reply);
            reply.failed = match self.all_hold(&task.failed_when) {
                Ok((Truth::Maybe(cause, _), _)) => Truth::Maybe(cause, Some(false)),
                Ok((known, _)) => known,
                Err(error) => return reply.misjudged("failed_when_result", error),
            };
            let span = task.failed_when.first().and_then(Condition::span).unwrap_or(&task.span);
            let error = Error::new(ErrorKind::TaskFailed, "the task fails, because its `failed_when` holds");
            reply.error = reply.has_failed().then(|| error.about(&reply.returned).at(span));
            reply.added.push(("failed_when_result".into(), reply.failed.clone().into()));
        }
        Ok(reply)
    }
}
