//! All that the checks may know of a run, besides its events.

use std::cell::Ref;
use std::rc::Rc;

use kjinja_core::source::{BYTES_PER_STEP, Files, Result};
use kjinja_core::value::{Layer, Name};
use kjinja_project::config::Config;
use kjinja_project::inventory::{HostId, Inventory};
use kjinja_project::playbooks::Project;
use rustc_hash::FxHashSet;

use crate::executor::Replays;
use crate::machine::Machines;
use crate::vars::{BlindSpot, Store, Witness};
use crate::{Mode, Request};

/// A read-only view of a run. Only a [`Runner`](crate::executor::Runner) changes what is behind it.
#[derive(Clone)]
pub struct RunState(Rc<Store>);

impl RunState {
    /// Reads the extra variables, the inventory, and what stands in for its hosts.
    pub fn load(project: Rc<Project>, request: Rc<Request>, mode: Mode) -> Result<Self> {
        Ok(Self(Store::load(project, request, mode, None)?))
    }

    /// The same for a test that replays the tasks of earlier ones where it can, and leaves its own for later ones.
    pub fn load_trial(project: Rc<Project>, request: Rc<Request>, replays: &Rc<Replays>) -> Result<Self> {
        Ok(Self(Store::load(project, request, Mode::TEST, Some(replays.clone()))?))
    }

    pub(crate) fn of(store: &Rc<Store>) -> Self {
        Self(store.clone())
    }

    pub(crate) fn store(&self) -> &Rc<Store> {
        &self.0
    }

    pub fn mode(&self) -> Mode {
        self.0.mode
    }

    pub fn request(&self) -> &Request {
        &self.0.request
    }

    pub fn project(&self) -> &Rc<Project> {
        &self.0.project
    }

    pub fn files(&self) -> &Files {
        self.0.project.files()
    }

    pub fn config(&self) -> &Config {
        self.0.config()
    }

    pub fn inventory(&self) -> Ref<'_, Inventory> {
        self.0.inventory()
    }

    pub fn machines(&self) -> &Machines {
        self.0.machines()
    }

    pub fn host_name(&self, host: HostId) -> Rc<str> {
        self.0.host_name(host)
    }

    pub fn playbook_dir(&self) -> Rc<str> {
        self.0.playbook_dir()
    }

    /// The layers of `-e`, weakest first.
    pub fn extra_vars(&self) -> &[Rc<Layer>] {
        &self.0.extra
    }

    /// Counts what a report keeps for a host against the `work` limit.
    pub fn keep_for_report(&self, host: HostId, bytes: usize) -> Result<()> {
        self.0.holdings.borrow_mut().exchange(host, 0, bytes / BYTES_PER_STEP, &self.files().budget)
    }

    /// Has the run show its values to a witness. A run has one at most.
    pub fn set_witness(&self, witness: Rc<Witness>) {
        self.0.witness.get_or_init(|| witness);
    }

    /// Whether any task has read the name from its own host.
    pub fn was_read(&self, name: Name) -> bool {
        self.0.was_read(name)
    }

    /// Has each view read a name for itself, however many variables lie between.
    pub fn follow(&self, name: Name) {
        self.0.follow(name);
    }

    /// Why names that nothing sets were taken as unknown.
    pub fn blind_spots(&self) -> Vec<BlindSpot> {
        self.0.hidden.met.borrow().iter().copied().collect()
    }

    pub fn rendered_templates(&self) -> Ref<'_, FxHashSet<Rc<str>>> {
        self.0.rendered.borrow()
    }

    /// The branches of template files that were entered: each file, and where the body starts.
    pub fn entered_branches(&self) -> Ref<'_, FxHashSet<(Rc<str>, usize)>> {
        self.0.entered.borrow()
    }
}
