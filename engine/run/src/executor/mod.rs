//! The one executor: runs plays and tasks in Ansible's order, and tells an [`Observer`] what happens.
//!
//! A play is first planned (roles and imports are expanded), then walked step by step with all its hosts at once,
//! as the linear strategy does. It makes no findings itself.

mod actions;
mod argument_specs;
mod arguments;
mod connection;
mod defaults;
mod event;
mod frame;
mod handlers;
mod include;
mod looping;
mod meta;
mod plan;
mod playbook;
mod precedents;
mod replays;
mod reply;
mod roles;
mod search;
mod secrecy;
mod strategy;
mod tags;
mod task;

use std::rc::Rc;

pub use event::{
    ActionCall, BlockSection, Event, Handling, Moment, Notes, Observer, Repetition, Status, TaskFailure, TemplateOutput,
};
pub use frame::Frame;
use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, Result, Span};
use kjinja_project::inventory::{HostId, Inventory};
use kjinja_project::playbooks::Project;
pub use plan::Planned;
pub use replays::Replays;
use rustc_hash::FxHashSet;
pub use secrecy::HiddenArguments;

use crate::RunState;
use crate::vars::{HostState, Store, View};

/// The facts that outlast a run, for each host.
pub struct FactCache(Vec<HostState>);

pub struct Runner<'a> {
    store: Rc<Store>,
    project: Rc<Project>,
    observer: &'a mut dyn Observer,
    repetition: Repetition,
    /// For each host, the store's generation in which the observer was last asked about it, and the answer.
    singled_out: Vec<Option<((u32, bool), bool)>>,
    surroundings: replays::Surroundings,
    /// Those of the running task, while the journal is open.
    happenings: Vec<replays::Happening>,
    /// The same for the play that is being planned.
    loaded: Vec<replays::Loaded>,
    tags: tags::Filter,
    /// Hosts that failed in an earlier play or batch.
    failed: FxHashSet<HostId>,
    /// Nothing more runs: every host of a batch failed, or a file was refused.
    is_over: bool,
    /// For `meta: refresh_inventory`.
    pristine_inventory: Option<Inventory>,
    /// Files that were found to include themselves without end.
    cycles: FxHashSet<String>,
    /// Where a failure would have stopped a host, had it not been let go on.
    broken_places: FxHashSet<Span>,
    local_writes: actions::LocalWrites,
    play: strategy::PlayState,
}

impl<'a> Runner<'a> {
    pub fn new(state: &RunState, observer: &'a mut dyn Observer) -> Self {
        let store = state.store();
        replays::begin(store);
        Self {
            store: store.clone(),
            project: store.project.clone(),
            repetition: if store.may_reuse() { observer.repetition() } else { Repetition::Never },
            singled_out: Vec::new(),
            surroundings: replays::Surroundings::default(),
            happenings: Vec::new(),
            loaded: Vec::new(),
            observer,
            tags: tags::Filter::new(store),
            failed: FxHashSet::default(),
            is_over: false,
            pristine_inventory: None,
            cycles: FxHashSet::default(),
            broken_places: FxHashSet::default(),
            local_writes: actions::LocalWrites::default(),
            play: strategy::PlayState::default(),
        }
    }

    /// Forgets all that earlier playbooks did to the hosts.
    pub fn start_afresh(&mut self) {
        for host in self.store.all_hosts() {
            self.store.change_host(host, |state| *state = HostState::default());
            self.store.holdings.borrow_mut().forget_variables(host, self.budget());
        }
        if let Some(pristine) = self.pristine_inventory.take() {
            self.store.change_inventory(|inventory| *inventory = pristine);
        }
        self.failed.clear();
        self.is_over = false;
    }

    /// What a fact cache would now hold for each of the first `host_count` hosts.
    pub fn fact_cache(&self, host_count: usize) -> FactCache {
        FactCache(self.store.all_hosts().take(host_count).map(|host| self.store.host(host).cached()).collect())
    }

    /// Gives the hosts outside the limit the facts that an earlier run has cached.
    pub fn restore_facts(&mut self, cache: &FactCache) -> Result<()> {
        let within_limit: FxHashSet<_> = self.store.inventory().matching_within_limit("all")?.into_iter().collect();
        for (host, cached) in self.store.all_hosts().zip(&cache.0) {
            if !within_limit.contains(&host) {
                self.store.restore_facts(host, cached);
            }
        }
        Ok(())
    }

    fn dialect(&self) -> &Dialect {
        &self.project.config.dialect
    }

    fn budget(&self) -> &Budget {
        &self.project.files().budget
    }

    /// Reports what Ansible would refuse to load. There it ends the run; here the rest can still be checked.
    fn refuse(&mut self, error: Error, view: Option<&View>) -> Result<()> {
        if error.ends_the_job() {
            return Err(error);
        }
        self.store.journal.close();
        self.is_over |= self.store.mode.stops_at_failure;
        self.observer.see(&Event::Failed(&TaskFailure {
            error: &error,
            at: None,
            view,
            handling: Handling::Fatal,
            doubts: None,
        }))
    }
}
