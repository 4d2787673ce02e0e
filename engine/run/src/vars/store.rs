//! Everything that variables are read from, for one run.

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{OrderBy, Result, Snippet};
use kjinja_core::value::{Definition, Dict, Layer, Name, Rung, Unknown, Value};
use kjinja_jinja::jinja::Rendered;
use kjinja_jinja::templating;
use kjinja_project::config::Config;
use kjinja_project::inventory::{HostId, Inventory, InventoryEvaluator};
use kjinja_project::playbooks::Project;
use rustc_hash::{FxHashMap, FxHashSet};

use super::connection::Connection;
use super::hidden::HiddenNames;
use super::holdings::Holdings;
use super::inputs::InputLog;
use super::journal::Journal;
use super::likeness::Likeness;
use super::magic::Names;
use super::mappings::HostVars;
use super::memo::Memory;
use super::questions::HostQuestions;
use super::{HostState, KnownLayers, PlayVariables, Stack, View, Witness, Write};
use crate::executor::Replays;
use crate::indexed::entry_at;
use crate::machine::Machines;
use crate::{Mode, Request, RunState};

pub(crate) struct Store {
    pub project: Rc<Project>,
    pub request: Rc<Request>,
    pub connection: Connection,
    pub mode: Mode,
    /// The template files that were rendered.
    pub rendered: RefCell<FxHashSet<Rc<str>>>,
    /// The branches of template files that were entered: each file, and where the body starts.
    pub entered: RefCell<FxHashSet<(Rc<str>, usize)>>,
    /// The last few templates that a lookup has rendered, newest first.
    pub(super) looked_up: RefCell<VecDeque<Rendered>>,
    /// Secrets that came from elsewhere than a vault.
    pub secrets: RefCell<FxHashSet<Rc<str>>>,
    /// Whether a task may have written files on the deploying machine.
    pub writes_locally: Cell<bool>,
    inventory: OnceCell<RefCell<Inventory>>,
    machines: OnceCell<Machines>,
    pub(super) play: RefCell<PlayVariables>,
    /// Whether `include_vars` has failed to read a file on any host.
    pub(super) has_unread_hosts: Cell<bool>,
    pub(super) hosts: RefCell<Vec<HostState>>,
    /// The layers of `-e`, weakest first.
    pub extra: Vec<Rc<Layer>>,
    /// Ansible's own variables that are the same for all hosts and tasks.
    pub(super) constants: RefCell<Layer>,
    pub(super) playbook_dir: RefCell<Rc<str>>,
    pub(super) names: Names,
    /// The dialect without `jinja2_native`.
    pub(super) textual_dialect: Dialect,
    pub(super) hostvars: Value,
    /// Once a group of unknown name exists: why, and `groups` as an open dict with the closed one that it was made from.
    open_groups: RefCell<Option<(Rc<Unknown>, Value, Value)>>,
    pub(super) memory: Memory,
    pub witness: OnceCell<Rc<Witness>>,
    pub inputs: InputLog,
    pub journal: Journal,
    pub replays: Option<Rc<Replays>>,
    pub(super) likeness: Likeness,
    pub(super) questions: HostQuestions,
    pub known_layers: RefCell<KnownLayers>,
    pub hidden: HiddenNames,
    pub holdings: RefCell<Holdings>,
    /// Counts the changes that could alter any variable of any host.
    pub(super) epoch: Cell<u32>,
    /// Counts the writes of each name, on all hosts together.
    writes: RefCell<Vec<u32>>,
    last_facts: RefCell<FxHashMap<Name, Rc<Definition>>>,
}

impl Store {
    /// Reads the extra variables, the inventory, and what stands in for its hosts.
    pub fn load(
        project: Rc<Project>,
        request: Rc<Request>,
        mode: Mode,
        replays: Option<Rc<Replays>>,
    ) -> Result<Rc<Self>> {
        let mut extra = super::extra::parse(&request.extra_vars, &project.loader)?;
        if let Some(replays) = replays.as_ref().filter(|_| Journal::CAN_BE_KEPT) {
            replays.start_run(&project.files().budget.limits);
            extra.iter_mut().for_each(|layer| replays.share_values(layer));
        }
        let store = Rc::new_cyclic(|store| Self {
            playbook_dir: RefCell::new(project.files().working_dir.as_str().into()),
            textual_dialect: Dialect { jinja2_native: false, ..project.config.dialect },
            hidden: HiddenNames::new(&request.vault_names),
            project,
            request,
            mode,
            play: RefCell::default(),
            has_unread_hosts: Cell::new(false),
            rendered: RefCell::default(),
            entered: RefCell::default(),
            looked_up: RefCell::default(),
            secrets: RefCell::default(),
            writes_locally: Cell::new(false),
            inventory: OnceCell::new(),
            machines: OnceCell::new(),
            hosts: RefCell::default(),
            extra,
            constants: RefCell::default(),
            names: Names::new(),
            hostvars: Value::Object(Rc::new(HostVars(store.clone()))),
            open_groups: RefCell::default(),
            connection: Connection::new(),
            memory: Memory::default(),
            witness: OnceCell::new(),
            inputs: InputLog::default(),
            journal: Journal::default(),
            replays,
            likeness: Likeness::default(),
            questions: HostQuestions::default(),
            known_layers: RefCell::default(),
            holdings: RefCell::default(),
            epoch: Cell::new(0),
            writes: RefCell::default(),
            last_facts: RefCell::default(),
        });
        store
            .names
            .of_each_host()
            .into_iter()
            .chain(store.connection.variables())
            .for_each(|name| store.memory.sharing.let_vary(name));
        store.follow(store.names.ansible_search_path);
        let (loader, request) = (&store.project.loader, &store.request);
        let mut inventory = Inventory::load(&request.inventories, loader, store.config(), &RunState::of(&store))?;
        if let Some(replays) =
            store.replays.as_ref().filter(|_| Replays::pay_for(&inventory) && loader.files.secrets.is_empty())
        {
            inventory.own_layers_mut().for_each(|layer| replays.share_values(layer));
        }
        request.groups.iter().try_for_each(|change| inventory.regroup(change))?;
        if let Some(limit) = &request.limit {
            inventory.limit(limit, &loader.files)?;
        }
        loader.files.budget.grant_for_hosts(inventory.host_count());
        // Ansible's own log names every host, even of an encrypted inventory.
        inventory.hosts().for_each(|host| loader.files.secrets.add_public(inventory.name(host)));
        request.extra_vars.iter().for_each(|text| loader.files.secrets.add_public(&text.as_str().into()));
        let machines = Machines::new(request, loader, &inventory)?;
        store.machines.get_or_init(|| machines);
        store.constants.replace(super::magic::constants(&store, &inventory));
        store.inventory.get_or_init(|| RefCell::new(inventory));
        store.change_inventory(|_| ());
        Ok(store)
    }

    pub fn play(&self) -> Ref<'_, PlayVariables> {
        self.play.borrow()
    }

    pub fn play_mut(&self) -> RefMut<'_, PlayVariables> {
        self.memory.sharing.start_era();
        self.play.borrow_mut()
    }

    pub fn note_change(&self) {
        self.epoch.set(self.epoch.get() + 1);
        self.memory.sharing.note_change();
    }

    /// Differs once anything has changed that a task's run may hang on and that no input stands for.
    pub fn generation(&self) -> (u32, bool) {
        (self.epoch.get(), self.writes_locally.get())
    }

    /// The running task hangs on who its host is.
    pub fn note_personal(&self) {
        self.inputs.make_personal();
        self.journal.note_personal();
    }

    /// The running task hangs on something that nothing notes, so its run stands for no other.
    pub fn note_untraceable(&self) {
        self.inputs.make_personal();
        self.journal.close();
    }

    pub fn may_reuse(&self) -> bool {
        #[cfg(feature = "fresh-evaluation")]
        if super::RUNS_EACH_HOST.get() {
            return false;
        }
        !self.memory.is_off()
    }

    /// Starts a task, or an item of a loop that keeps nothing of the items before it.
    pub fn start_task(&self, host: HostId) {
        let budget = &self.project.files().budget;
        budget.start_task(host.index());
        self.memory.make_room(budget.limits.work);
    }

    pub fn config(&self) -> &Config {
        &self.project.config
    }

    pub(super) fn loaded_inventory(&self) -> Option<Ref<'_, Inventory>> {
        self.inventory.get().map(RefCell::borrow)
    }

    pub(super) fn loaded_machines(&self) -> Option<&Machines> {
        self.machines.get()
    }

    pub fn inventory(&self) -> Ref<'_, Inventory> {
        self.loaded_inventory().expect("`load` reads the inventory")
    }

    pub fn machines(&self) -> &Machines {
        self.loaded_machines().expect("`load` sets up the machines")
    }

    pub fn host_name(&self, host: HostId) -> Rc<str> {
        self.inventory().name(host).clone()
    }

    pub fn change_inventory<T>(&self, change: impl FnOnce(&mut Inventory) -> T) -> T {
        let outcome = change(&mut self.inventory.get().expect("`load` reads the inventory").borrow_mut());
        let count = self.inventory().host_count().max(self.hosts.borrow().len());
        self.hosts.borrow_mut().resize_with(count, HostState::default);
        self.likeness.forget_everywhere(self.names.group_names);
        self.note_change();
        outcome
    }

    /// From now on, a group that is not known may exist all the same.
    pub fn doubt_groups(&self, why: Unknown) {
        let rest = Rc::new(why.or_undefined().usually(Some(Value::record([]))));
        self.open_groups.borrow_mut().get_or_insert((rest, Value::None, Value::None));
        self.note_change();
    }

    pub(super) fn groups(&self) -> Option<Value> {
        let closed = self.loaded_inventory()?.groups();
        let mut open_groups = self.open_groups.borrow_mut();
        let Some((rest, open, made_from)) = &mut *open_groups else { return Some(closed) };
        if !made_from.is_same(&closed) {
            *open = Dict::new((**closed.as_dict()?).clone(), Some(rest.clone())).into();
            *made_from = closed;
        }
        Some(open.clone())
    }

    /// Forgets the inventory's variables of some hosts, after their groups or the playbook changed.
    pub fn reread_hosts(&self, hosts: impl IntoIterator<Item = HostId>) {
        for host in hosts {
            self.change_host(host, |state| state.inventory = None);
        }
    }

    pub fn all_hosts(&self) -> impl Iterator<Item = HostId> + use<> {
        (0..self.inventory().host_count() as u32).map(HostId)
    }

    /// Whether any task has read the name from its own host.
    pub fn was_read(&self, name: Name) -> bool {
        self.memory.readings.was_read(name)
    }

    pub fn follow(&self, name: Name) {
        self.memory.sharing.follow(name);
    }

    pub fn secret_texts(&self) -> Vec<Rc<str>> {
        let all = self.project.loader.secrets().into_iter().chain(self.secrets.borrow().clone());
        let mut secrets: Vec<Rc<str>> = all.map(|secret| secret.trim().into()).collect();
        // The longest first, as one may hold another.
        secrets.order_by(|secret| std::cmp::Reverse((secret.len(), secret.clone())));
        secrets
    }

    pub fn playbook_dir(&self) -> Rc<str> {
        self.playbook_dir.borrow().clone()
    }

    pub fn enter_playbook(&self, folder: &str) {
        self.memory.sharing.note_change();
        if &*self.playbook_dir.replace(folder.into()) != folder {
            self.reread_hosts(self.all_hosts());
        }
        self.constants.borrow_mut().set(Name::new("playbook_dir"), folder.into(), None, Rung::Magic);
    }

    pub fn host(&self, host: HostId) -> Ref<'_, HostState> {
        Ref::map(self.hosts.borrow(), |hosts| &hosts[host.index()])
    }

    pub fn change_host(&self, host: HostId, change: impl FnOnce(&mut HostState)) {
        let state = &mut self.hosts.borrow_mut()[host.index()];
        change(state);
        self.likeness.forget_host(host);
        self.has_unread_hosts.set(self.has_unread_hosts.get() || state.unread.is_some());
        self.note_change();
    }

    /// Gives a host the facts that an earlier run has cached.
    pub fn restore_facts(&self, host: HostId, cached: &HostState) {
        cached.facts.keys().for_each(|name| self.memory.sharing.note_write(*name, true));
        self.change_host(host, |state| *state = cached.clone());
    }

    /// Sets a host's `vars_files`. `common` are those that the play has whatever the host.
    pub fn set_vars_files(&self, host: HostId, layers: Vec<Rc<Layer>>, common: &[Rc<Layer>]) {
        if layers.is_empty() && common.is_empty() && self.host(host).vars_files.is_empty() {
            return;
        }
        if !layers.iter().map(Rc::as_ptr).eq(common.iter().map(Rc::as_ptr)) {
            layers.iter().chain(common).for_each(|layer| self.memory.sharing.let_all_vary(layer));
            self.has_unread_hosts.set(self.has_unread_hosts.get() || layers.iter().any(|layer| layer.unread.is_some()));
        }
        self.change_host(host, |state| state.vars_files = layers);
    }

    /// Sets a fact or a variable, by the rung of its definition.
    pub fn write(&self, host: HostId, name: Name, mut write: Write) {
        let is_fact = write.definition.rung == Rung::Facts;
        self.memory.sharing.note_write(name, is_fact);
        // One in doubt stands beside the earlier definitions, and must be told from them.
        if is_fact && write.doubts.is_none() {
            write.definition = self.shared_fact(name, write.definition);
            if self.host(host).has_fact(name, &write) {
                return;
            }
        }
        let mut writes = self.writes.borrow_mut();
        for name in std::iter::once(name).chain(is_fact.then_some(self.names.ansible_facts)) {
            *entry_at(&mut writes, name.index()) += 1;
        }
        self.likeness.forget_name(host, name);
        self.hosts.borrow_mut()[host.index()].write(name, write);
    }

    /// The last host's definition of a fact, if that is the same. Hosts have hundreds in common.
    fn shared_fact(&self, name: Name, own: Rc<Definition>) -> Rc<Definition> {
        let mut last_facts = self.last_facts.borrow_mut();
        let last = last_facts.entry(name).or_insert_with(|| own.clone());
        let is_the_very_value = match (&last.value, &own.value) {
            (Value::Str(a), Value::Str(b)) => Rc::ptr_eq(a, b),
            (a, b) => a.is_same(b),
        };
        if !is_the_very_value || last.span != own.span || last.is_derived_secret != own.is_derived_secret {
            *last = own;
        }
        last.clone()
    }

    pub(super) fn writes_of(&self, name: Name) -> u32 {
        self.writes.borrow().get(name.index()).copied().unwrap_or(0)
    }

    /// Reads a host's `group_vars` and `host_vars`, unless they are read already.
    pub fn read_inventory_variables(&self, host: HostId) -> Result<()> {
        if self.host(host).inventory.is_none() {
            let mut layers = self.inventory().layers(host, &self.playbook_dir(), &self.project.loader)?;
            layers.retain(|layer| !layer.is_empty());
            let state = &mut self.hosts.borrow_mut()[host.index()];
            state.class = self.memory.sharing.class_of(&layers);
            state.inventory = Some(layers);
        }
        Ok(())
    }
}

impl InventoryEvaluator for RunState {
    fn expression(&self, expression: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value> {
        self.string(&Snippet::new(format!("{{{{ {} }}}}", expression.text), expression.span.clone()), layers)
    }

    fn string(&self, template: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value> {
        let stack = Stack { task_vars: layers.to_vec(), ..Stack::default() };
        templating::string(template, &*View::new(self.store(), None, Rc::new(stack)))
    }
}
