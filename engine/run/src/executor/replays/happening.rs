//! What a task's run tells the observer and does to the run, noted so that it can happen again.

use kjinja_core::source::{BYTES_PER_STEP, Result};
use kjinja_core::value::{Holds, Truth};

use super::super::actions::LocalWrites;
use super::super::task::{Execution, TaskOutcome};
use super::super::{ActionCall, Event, Moment, Runner};
use crate::vars::{Footprints, Locals};

pub(in super::super) enum Happening {
    /// With the position among the entries of `when`.
    Decided(usize, Truth),
    Reached,
    Evaluated(Box<Footprints>),
    Wrote(Box<LocalWrites>),
    MayHaveWritten,
    Called(Box<(ActionCall, Locals)>),
    Unsupported(Box<str>),
    /// It is noted only if all before it was.
    Finished(Locals),
}

impl Execution<'_, '_> {
    pub(in super::super) fn note_happening(&mut self, happening: impl FnOnce() -> Happening) {
        let journal = &self.view.store.journal;
        if journal.is_open() {
            self.runner.happenings.extend(journal.take_footprints().map(Happening::Evaluated));
            self.runner.happenings.push(happening());
        }
    }

    pub(in super::super) fn note_event(&mut self, event: &Event<'_>) {
        let (step, view) = (self.step, self.view);
        match *event {
            _ if !view.store.journal.is_open() => {}
            Event::Starting(_) => {}
            Event::Decided { condition, truth, .. }
                if let Some(position) = step.conditions().position(|own| std::ptr::eq(own, condition)) =>
            {
                self.note_happening(|| Happening::Decided(position, truth.clone()));
            }
            Event::Reached(_) => self.note_happening(|| Happening::Reached),
            Event::Called { call, .. } => {
                self.note_happening(|| Happening::Called(Box::new((call.clone(), view.locals()))));
            }
            Event::Unsupported { what, .. } => self.note_happening(|| Happening::Unsupported(what.into())),
            _ => view.store.journal.close(),
        }
    }
}

impl Runner<'_> {
    pub(super) fn let_happen(&mut self, happening: &Happening, at: Moment<'_>) -> Result<()> {
        match happening {
            Happening::Decided(position, truth) => {
                if let Some(condition) = at.step.conditions().nth(*position) {
                    self.observer.see(&Event::Decided { at, condition, truth })?;
                }
            }
            Happening::Reached => self.observer.see(&Event::Reached(at))?,
            Happening::Evaluated(footprints) => at.view.retrace(footprints)?,
            Happening::Wrote(writes) => self.local_writes.add(writes),
            Happening::MayHaveWritten => self.store.writes_locally.set(true),
            Happening::Called(called) => {
                let ((call, locals), own_name) = (&**called, self.store.host_name(at.host));
                let is_moved = call.acts_on_own_host && call.target != own_name;
                let moved = is_moved.then(|| ActionCall { target: own_name, ..call.clone() });
                at.view.restore(locals);
                self.observer.see(&Event::Called { at, call: moved.as_ref().unwrap_or(call) })?;
            }
            Happening::Unsupported(what) => self.observer.see(&Event::Unsupported { at: Some(at), what })?,
            Happening::Finished(locals) => at.view.restore(locals),
        }
        Ok(())
    }
}

/// The memory of a run's values, in steps of work. `None` if one belongs to its run, such as `hostvars`.
pub(super) fn size_of(happenings: &[Happening], outcome: &TaskOutcome) -> Option<usize> {
    let (mut size, mut holds) = (happenings.len(), outcome.result.holds());
    for happening in happenings {
        let Happening::Called(called) = happening else { continue };
        holds = holds | called.0.args.holds();
        if let Some(output) = &called.0.output {
            size += output.rendered.text.len() / BYTES_PER_STEP + output.rendered.stretches.len();
        }
    }
    for (_, _, write) in &outcome.writes {
        holds = holds | write.definition.value.holds();
    }
    for inclusion in &outcome.inclusions {
        holds = inclusion.locals.iter().fold(holds | inclusion.args.holds(), |holds, (_, value)| holds | value.holds());
    }
    (!holds.any(Holds::OBJECT | Holds::UNDEFINED)).then_some(size + holds.weight())
}
