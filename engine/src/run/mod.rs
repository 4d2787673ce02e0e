//! The one executor: runs plays and tasks in Ansible's order, and tells an [`Observer`] what happens.
//!
//! A play is first planned (roles and imports are expanded), then walked step by step with all its hosts at once,
//! as the linear strategy does. It makes no findings itself.

mod actions;
mod argument_specs;
mod arguments;
mod connection;
mod event;
mod frame;
mod handlers;
mod include;
mod looping;
mod meta;
mod plan;
mod playbook;
mod reply;
mod roles;
mod search;
mod strategy;
mod tags;
mod task;

use std::rc::Rc;

pub(crate) use event::{Call, Event, Failure, Handling, Moment, Observer, Output};
pub(crate) use frame::Frame;
pub(crate) use plan::Planned;
use rustc_hash::FxHashSet;

use crate::config::Dialect;
use crate::inventory::{HostId, Inventory};
use crate::project::Project;
use crate::source::{Budget, Error, Result};
use crate::vars::{HostState, Store, View};

/// What a failure does to its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnFailure {
    /// As in Ansible.
    Stop,
    /// The host goes on, and what the task would have set is unknown.
    GoOn,
}

pub(crate) struct Runner<'a> {
    store: Rc<Store>,
    project: Rc<Project>,
    observer: &'a mut dyn Observer,
    on_failure: OnFailure,
    tags: tags::Filter,
    /// Hosts that failed in an earlier play or batch.
    failed: FxHashSet<HostId>,
    /// Nothing more runs: every host of a batch failed, or a file was refused.
    is_over: bool,
    /// For `meta: refresh_inventory`.
    pristine_inventory: Option<Inventory>,
    /// Files that were found to include themselves without end.
    cycles: FxHashSet<String>,
    play: strategy::PlayState,
}

impl<'a> Runner<'a> {
    pub fn new(store: &Rc<Store>, on_failure: OnFailure, observer: &'a mut dyn Observer) -> Self {
        Self {
            store: store.clone(),
            project: store.project.clone(),
            observer,
            on_failure,
            tags: tags::Filter::new(store),
            failed: FxHashSet::default(),
            is_over: false,
            pristine_inventory: None,
            cycles: FxHashSet::default(),
            play: strategy::PlayState::default(),
        }
    }

    /// Forgets all that earlier playbooks did to the hosts.
    pub fn start_afresh(&mut self) {
        self.store.all_hosts().for_each(|host| self.store.change_host(host, |state| *state = HostState::default()));
        if let Some(pristine) = self.pristine_inventory.take() {
            self.store.change_inventory(|inventory| *inventory = pristine);
        }
        self.failed.clear();
        self.is_over = false;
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
        self.is_over |= self.on_failure == OnFailure::Stop;
        self.observer.see(&Event::Failed(&Failure {
            error: &error,
            at: None,
            view,
            handling: Handling::Fatal,
            doubts: None,
        }))
    }
}
