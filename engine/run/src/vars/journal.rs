//! Notes all that a task's run consults and leaves behind, so that it can stand for the same task in a later run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::{Result, sorted_set};
use kjinja_core::value::Name;
use kjinja_jinja::jinja::Rendered;
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashSet;

use super::readings::SharedReading;
use super::{Fingerprint, Taint, View};
use crate::indexed::entry_at;

/// From so many names behind a task's own variable, its value is quicker to compare and far likelier to be the same.
const MANY_NAMES: usize = 64;

/// What a task's run has asked for that may differ in another run.
#[derive(Clone, Default)]
pub(crate) struct Consulted {
    /// Each name whose definition it took, however many variables lie between.
    pub(super) variables: Vec<Name>,
    /// A variable that stands here by its value, in place of the many names behind it.
    pub(super) by_value: Option<Name>,
    /// Those that it took through `hostvars`, by their index.
    pub(super) of_hosts: Vec<(HostId, usize)>,
    /// The hosts whose system has answered a module; `None` is the task's own.
    pub(super) systems: Vec<Option<HostId>>,
    /// Whether it hangs on who the host is, other than by a variable.
    pub(super) is_personal: bool,
}

impl Consulted {
    pub fn has_value(&self) -> bool {
        self.by_value.is_some()
    }

    /// The order of the names hangs on which values were remembered.
    pub fn is_same(&self, other: &Self) -> bool {
        let summary = |it: &Self| it.variables.iter().map(Fingerprint::of).fold(0, u64::wrapping_add);
        (self.variables.len(), self.by_value, self.is_personal)
            == (other.variables.len(), other.by_value, other.is_personal)
            && (&self.of_hosts, &self.systems) == (&other.of_hosts, &other.systems)
            && summary(self) == summary(other)
    }
}

/// What an evaluation changes in its run, besides variables.
#[derive(Default)]
pub(crate) struct Footprints {
    pub(super) templates: FxHashSet<Rc<str>>,
    pub(super) branches: FxHashSet<(Rc<str>, usize)>,
    pub(super) other_files: FxHashSet<Rc<str>>,
    pub(super) looked_up: Vec<Rendered>,
}

#[derive(Default)]
pub(crate) struct Journal {
    is_kept: Cell<bool>,
    is_open: Cell<bool>,
    /// Counts the times that it has started anew.
    pub(super) page: Cell<u64>,
    /// By the index of the name, the page on which it was last noted.
    noted_on: RefCell<Vec<u64>>,
    /// How many variables are being evaluated.
    depth: Cell<usize>,
    consulted: RefCell<Consulted>,
    footprints: RefCell<Option<Box<Footprints>>>,
}

impl Journal {
    /// In the browser, replays would cost the page its download limit, and each worker its memory.
    pub const CAN_BE_KEPT: bool = !cfg!(target_family = "wasm");

    pub(super) fn keep(&self) {
        self.is_kept.set(true);
    }

    /// Whether the run keeps one at all.
    #[inline]
    pub fn is_kept(&self) -> bool {
        Self::CAN_BE_KEPT && self.is_kept.get()
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        Self::CAN_BE_KEPT && self.is_open.get()
    }

    pub fn open(&self) {
        self.is_open.set(true);
        self.page.set(self.page.get() + 1);
        self.depth.set(0);
        let consulted = &mut *self.consulted.borrow_mut();
        consulted.variables.clear();
        consulted.of_hosts.clear();
        consulted.systems.clear();
        (consulted.by_value, consulted.is_personal) = (None, false);
        self.footprints.take();
    }

    /// Before the task's end, this tells that its run hangs on something, or changes something, that no journal notes.
    pub fn close(&self) {
        self.is_open.set(false);
    }

    /// Whether nothing was consulted or left behind.
    pub fn is_blank(&self) -> bool {
        let consulted = self.consulted.borrow();
        consulted.variables.is_empty() && consulted.of_hosts.is_empty() && self.footprints.borrow().is_none()
    }

    pub fn consulted(&self) -> Consulted {
        let mut consulted = self.consulted.borrow().clone();
        consulted.of_hosts = sorted_set(consulted.of_hosts);
        consulted
    }

    /// Those since the last call.
    pub fn take_footprints(&self) -> Option<Box<Footprints>> {
        self.footprints.take()
    }

    pub fn note_personal(&self) {
        self.consulted.borrow_mut().is_personal |= self.is_open();
    }

    pub fn note_system(&self, host: Option<HostId>) {
        let systems = &mut self.consulted.borrow_mut().systems;
        if self.is_open() && !systems.contains(&host) {
            systems.push(host);
        }
    }

    /// Whether all that was noted on a page is still there.
    #[inline]
    pub(super) fn covers(&self, page: u64) -> bool {
        !self.is_open() || page == self.page.get()
    }

    /// Before a variable is evaluated. Gives the count of names so far, with the variable's own.
    #[inline]
    pub(super) fn enter(&self, name: Name, is_local: impl FnOnce() -> bool) -> usize {
        if !self.is_open() {
            return 0;
        }
        self.depth.set(self.depth.get() + 1);
        if !is_local() {
            self.note_variable(name);
        }
        self.consulted.borrow().variables.len()
    }

    /// After it. `is_self_contained` tells whether a view without locals would get the same value, and nothing besides.
    #[inline]
    pub(super) fn leave(&self, name: Name, names_before: usize, is_self_contained: impl FnOnce() -> bool) {
        if !self.is_open() || self.depth.replace(self.depth.get() - 1) > 1 {
            return;
        }
        let consulted = &mut *self.consulted.borrow_mut();
        if consulted.variables.len() - names_before < MANY_NAMES
            || consulted.by_value.is_some_and(|other| other != name)
            || self.footprints.borrow().is_some()
            || !is_self_contained()
        {
            return;
        }
        consulted.by_value = Some(name);
        consulted.variables.truncate(names_before);
        self.page.set(self.page.get() + 1);
        consulted.variables.iter().for_each(|name| self.noted_on.borrow_mut()[name.index()] = self.page.get());
    }

    fn note_variable(&self, name: Name) {
        let page = self.page.get();
        if std::mem::replace(entry_at(&mut self.noted_on.borrow_mut(), name.index()), page) != page {
            self.consulted.borrow_mut().variables.push(name);
        }
    }

    /// Notes the steady names behind a value that is reused. Its leaves are read again, and so note themselves.
    pub(super) fn note_shared(&self, reading: &SharedReading) {
        if self.is_open() && reading.noted_on.replace(self.page.get()) != self.page.get() {
            self.note_variable(reading.name);
            reading.parts.iter().for_each(|part| self.note_shared(part));
        }
    }
}

impl View {
    #[inline]
    pub(super) fn note_consulted(&self, name: Name) {
        let journal = &self.store.journal;
        match (&self.stack, self.host) {
            _ if !journal.is_open() => {}
            (None, Some(host)) => journal.consulted.borrow_mut().of_hosts.push((host, name.index())),
            _ => journal.note_variable(name),
        }
    }

    /// A remembered value would leave none, so what is being evaluated is not remembered.
    pub(super) fn leave_footprint(&self, add: impl FnOnce(&mut Footprints)) {
        let journal = &self.store.journal;
        if journal.is_kept() {
            self.add_taint(Taint::UNTRACKED);
        }
        if journal.is_open() {
            add(journal.footprints.borrow_mut().get_or_insert_default());
        }
    }

    /// Notes a file that is no template. Its words count as public once it is read.
    pub(crate) fn note_file(&self, file: &str) {
        self.leave_footprint(|left| _ = left.other_files.insert(file.into()));
    }

    /// Changes this run as the evaluation in an earlier one did.
    pub(crate) fn retrace(&self, footprints: &Footprints) -> Result<()> {
        let store = &self.store;
        for file in footprints.templates.iter().chain(&footprints.other_files) {
            store.project.loader.text(file)?;
        }
        store.rendered.borrow_mut().extend(footprints.templates.iter().cloned());
        store.entered.borrow_mut().extend(footprints.branches.iter().cloned());
        footprints.looked_up.iter().for_each(|rendered| self.keep_lookup(rendered));
        Ok(())
    }
}
