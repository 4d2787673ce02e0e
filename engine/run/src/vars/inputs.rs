//! Notes what a task's run on one host hangs on, so that it can stand for the run on another.
//!
//! Within one task and one kind of host, only three things can differ: the host's groups and definitions of a name, what
//! other hosts' variables hold at the moment, and who the host is. The last makes a run personal, unless only a
//! [`HostQuestion`] asked for it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::OrderBy;
use kjinja_core::value::Name;
use kjinja_project::inventory::HostId;

use super::Store;
use super::likeness::{Column, Grain};
use super::questions::HostQuestion;

/// How far back the log looks for a name that it has already.
const SEARCHED: usize = 64;

#[derive(Default)]
pub(crate) struct InputLog {
    is_on: Cell<bool>,
    is_personal: Cell<bool>,
    /// Reads of the host's name or facts for which no question stands yet.
    pub(super) open_identity_reads: Cell<u32>,
    own: RefCell<Vec<(Name, Grain)>>,
    pub(super) elsewhere: RefCell<Vec<Name>>,
    pub(super) questions: RefCell<Vec<Rc<HostQuestion>>>,
}

/// All that one run hung on.
pub(crate) struct Inputs {
    own: Vec<(Rc<Column>, u32)>,
    /// Each name that was read through `hostvars`, with its count of writes.
    elsewhere: Vec<(Name, u32)>,
    questions: Vec<Rc<HostQuestion>>,
}

impl InputLog {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.get()
    }

    pub fn start(&self) {
        self.is_on.set(true);
        self.is_personal.set(false);
        self.open_identity_reads.set(0);
        self.own.borrow_mut().clear();
        self.elsewhere.borrow_mut().clear();
        self.questions.borrow_mut().clear();
    }

    /// The run hangs on something that is not logged. Nothing more needs to be.
    pub fn make_personal(&self) {
        self.is_personal.set(true);
        self.is_on.set(false);
    }

    pub(super) fn note_own(&self, name: Name, grain: Grain) {
        let mut own = self.own.borrow_mut();
        if !own.iter().rev().take(SEARCHED).any(|noted| *noted == (name, grain)) {
            own.push((name, grain));
        }
    }

    pub(super) fn note_elsewhere(&self, name: Name) {
        if self.is_on() && self.elsewhere.borrow().last() != Some(&name) {
            self.elsewhere.borrow_mut().push(name);
        }
    }

    /// Must be called before the task's writes take effect. `None` for a personal run.
    pub fn finish(&self, host: HostId, store: &Store) -> Option<Inputs> {
        self.is_on.set(false);
        if self.is_personal.get() || self.open_identity_reads.get() > 0 {
            return None;
        }
        let (mut own, mut elsewhere) = (self.own.borrow_mut(), self.elsewhere.borrow_mut());
        if own.len() > SEARCHED {
            own.order_by(|(name, grain)| (name.index(), *grain as u8));
            own.dedup();
        }
        elsewhere.order_by(|name| name.index());
        elsewhere.dedup();
        let mut inputs =
            Inputs { own: Vec::with_capacity(own.len()), elsewhere: Vec::new(), questions: self.questions.take() };
        for &(name, grain) in own.iter() {
            let column = store.likeness.column(name, grain);
            let token = column.token(host, store);
            inputs.own.push((column, token));
        }
        inputs.elsewhere.extend(elsewhere.iter().map(|name| (*name, store.writes_of(*name))));
        Some(inputs)
    }
}

impl Inputs {
    /// Whether a host of the same kind would be given the same.
    pub fn hold_for(&self, host: HostId, store: &Rc<Store>) -> bool {
        self.own.iter().all(|(column, token)| column.token(host, store) == *token)
            && self.elsewhere.iter().all(|(name, count)| store.writes_of(*name) == *count)
            && self.questions.iter().all(|question| question.has_same_answer_on(host, store))
    }
}
