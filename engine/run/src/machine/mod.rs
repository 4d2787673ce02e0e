//! What stands in for the hosts: facts, faults, module results and mocks.
//!
//! Given facts are exact. A built-in profile states what its system and the inventory imply, and the rest is unknown.
//! Hosts on one system share its facts; a host owns only its names, its addresses and what its faults change.

mod assignment;
mod collectors;
mod faults;
mod given;
mod mocks;
mod os_release;
mod profile;
mod results;
mod selection;
mod shape;
mod summary;
mod systems;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::net::IpAddr;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::OrderBy;
use kjinja_core::source::{Files, Result, Span};
use kjinja_core::value::{Dict, Map, TextKey, Value};
use kjinja_core::yaml::Loader;
use kjinja_project::inventory::{HostId, Inventory};
use rustc_hash::{FxHashMap, FxHashSet};
pub use summary::HostSummary;

use self::assignment::Assignment;
use self::faults::Fault;
use self::given::GivenFacts;
use self::mocks::Mocks;
use self::profile::Profiles;
use self::selection::{GatherArguments, Selection};
use self::systems::{System, SystemFiles};
use crate::Request;

/// What the inventory says about a host, from which its profile takes its name and address.
pub struct Identity {
    pub id: HostId,
    pub name: Rc<str>,
    pub ip: Option<String>,
    pub ansible_host: Option<String>,
}

/// What one `setup` call gathers.
pub struct Facts {
    /// A dict whose keys have their `ansible_` prefix.
    pub values: Value,
    /// Whether the host may have further facts, of the names that [`Machines::may_be_fact`] accepts.
    pub is_open: bool,
}

pub struct ModuleCall<'a> {
    /// The host that runs the module.
    pub host: HostId,
    pub is_delegated: bool,
    /// The name that mocks match.
    pub host_name: &'a str,
    /// As written: not templated, and without the role's prefix.
    pub task_name: &'a str,
    /// The short name.
    pub module: &'a str,
    pub args: &'a Value,
    /// Names the result's unknowns in placeholders.
    pub label: &'a str,
    pub span: Option<&'a Span>,
    /// Whether anything reads the result's own fields. If not, they may be left out.
    pub is_read: bool,
}

pub struct ModuleAnswer {
    /// A dict. It has `failed` only where a mock states it.
    pub result: Value,
    /// Whether the mocks decide how the module ends.
    pub is_mocked: bool,
    /// Whether the same call may get another answer on another host of the same built-in system.
    pub hangs_on_the_host: bool,
    /// Whether it may on another built-in system.
    pub hangs_on_the_system: bool,
}

pub struct Machines {
    dialect: Dialect,
    given: GivenFacts,
    default_system: System,
    systems: Vec<Assignment<System>>,
    faults: Vec<Assignment<Fault>>,
    /// The deploying machine, which a fault for all hosts spares unless there is no other host.
    spared: Option<HostId>,
    /// For hosts with two interfaces in the inventory: the default route's address, then the other.
    interfaces: FxHashMap<HostId, [IpAddr; 2]>,
    /// Those that the inventory says are ARM machines.
    arm_hosts: FxHashSet<HostId>,
    mocks: Mocks,
    built_in: Rc<BuiltInFacts>,
    gathered: RefCell<GatheredFacts>,
}

/// What a session has built of the facts that no host owns.
#[derive(Default)]
struct BuiltInFacts {
    profiles: OnceCell<Profiles>,
    of_systems: RefCell<FxHashMap<(String, Dialect), Map>>,
    selections: RefCell<FxHashMap<GatherArguments, Selection>>,
}

/// What the run's earlier `setup` calls have built.
#[derive(Default)]
struct GatheredFacts {
    own_facts: FxHashMap<HostId, Map>,
    /// The hosts of each default address that is given, or comes from a fault.
    owners: FxHashMap<Rc<str>, Vec<Rc<str>>>,
    addresses: FxHashMap<HostId, Rc<str>>,
    /// Every address and name by which some host is reached.
    aliases: FxHashSet<String>,
}

impl Machines {
    pub fn new(request: &Request, loader: &Loader, inventory: &Inventory) -> Result<Self> {
        let systems = request.systems.iter().map(|text| Assignment::parse(text, inventory, System::named));
        let faults = request.faults.iter().map(|text| Assignment::parse(text, inventory, Fault::named));
        let interfaces = inventory.hosts().filter_map(|host| {
            let (default, internal) = inventory.machine(host)?.interfaces()?;
            Some((host, [default.parse().ok()?, internal.parse().ok()?]))
        });
        let localhost = inventory.localhost();
        let given = GivenFacts::new(&request.facts);
        given.read(&loader.files, &|name| inventory.find(name))?;
        let is_arm = |host: &HostId| inventory.machine(*host).is_some_and(|machine| machine.is_arm);
        Ok(Self {
            arm_hosts: inventory.hosts().filter(is_arm).collect(),
            dialect: *inventory.dialect(),
            given,
            default_system: System::default_system()?,
            systems: systems.collect::<Result<_>>()?,
            faults: faults.collect::<Result<_>>()?,
            spared: (inventory.is_implicit(localhost) && inventory.hosts().next().is_some()).then_some(localhost),
            interfaces: interfaces.collect(),
            mocks: Mocks::read(&request.mocks, loader)?,
            built_in: loader.files.kept(),
            gathered: RefCell::default(),
        })
    }

    /// Gives a host that `add_host` has made or regrouped its facts, system and faults.
    pub fn adopt(&self, host: HostId, inventory: &Inventory, files: &Files) -> Result<()> {
        self.given.read(files, &|name| inventory.find(name).filter(|found| *found == host))?;
        self.systems.iter().try_for_each(|system| system.adopt(host, inventory))?;
        self.faults.iter().try_for_each(|fault| fault.adopt(host, inventory))
    }

    /// Refuses facts, systems and faults that were for no host. Only the end of a run can tell, as it may add hosts.
    pub fn check_used(&self) -> Result<()> {
        self.given.check_used()?;
        self.systems.iter().try_for_each(Assignment::check_used)?;
        self.faults.iter().try_for_each(Assignment::check_used)
    }

    /// Refuses the arguments of `setup` if they name a subset that it lacks.
    pub fn check_subsets(&self, args: &Dict) -> Result<()> {
        if self.is_exact() {
            return Ok(());
        }
        collectors::check(&GatherArguments::new(args, true).subsets, &self.dialect)
    }

    /// A host's built-in system and the version of that system's own Python. Given facts were gathered, so theirs works.
    pub fn python_of(&self, host: HostId) -> Option<(String, &'static str)> {
        let system = self.system_of(host);
        self.given.get(host).is_none().then(|| (system.name(), system.python()))
    }

    /// The facts that `setup` with these arguments finds, or `None` if the host cannot be reached.
    pub fn gather(&self, host: &Identity, args: &Dict) -> Option<Facts> {
        let given = match self.given.get(host.id) {
            _ if self.is_cut_off(host.id) => return None,
            Some(record) => Some(record?),
            None => None,
        };
        let gathered = &mut *self.gathered.borrow_mut();
        if !gathered.own_facts.contains_key(&host.id) {
            self.build_own_facts(host, given.as_deref(), gathered);
        }
        let (mut of_systems, mut selections) =
            (self.built_in.of_systems.borrow_mut(), self.built_in.selections.borrow_mut());
        let shared = given.is_none().then(|| {
            let system = self.system_of(host.id);
            let build = || self.profiles().shared_facts(&system, &self.dialect);
            &*of_systems.entry((system.name(), self.dialect)).or_insert_with(build)
        });
        let wanted = GatherArguments::new(args, given.is_none() || !self.is_exact());
        let selection = &*selections.entry(wanted).or_insert_with_key(|wanted| Selection::new(wanted.clone()));
        let all = shared.into_iter().chain(gathered.own_facts.get(&host.id)).flatten();
        let selected = all.filter(|(name, _)| selection.has(name)).map(|(name, value)| (name.clone(), value.clone()));
        let values = Value::dict(selected.chain(selection.own_facts()).collect());
        Some(Facts { values, is_open: given.is_none() && selection.has_interfaces() })
    }

    fn profiles(&self) -> &Profiles {
        self.built_in.profiles.get_or_init(Profiles::new)
    }

    fn build_own_facts(&self, host: &Identity, given: Option<&Map>, gathered: &mut GatheredFacts) {
        let mut facts =
            given.cloned().unwrap_or_else(|| self.profiles().own_facts(host, self.interfaces.get(&host.id)));
        let faults = self.faults_of(host.id);
        faults.iter().for_each(|fault| fault.apply(&mut facts, host.id, self.profiles()));
        // A profile's address only repeats the inventory, where a clash has a rule of its own.
        if (given.is_some() || faults.contains(&Fault::TwoNics))
            && let Some(Value::Str(address)) =
                facts.get(&TextKey("ansible_default_ipv4")).and_then(|route| route.field("address"))
        {
            gathered.owners.entry(address.clone()).or_default().push(host.name.clone());
            gathered.addresses.insert(host.id, address.clone());
        }
        let lists = ["ansible_all_ipv4_addresses", "ansible_all_ipv6_addresses"].map(|name| facts.get(&TextKey(name)));
        let addresses = lists.into_iter().flatten().filter_map(Value::as_list).flat_map(|list| list.iter());
        gathered.aliases.extend(addresses.map(Value::to_text).chain(host.ip.clone()).chain(host.ansible_host.clone()));
        gathered.own_facts.insert(host.id, facts);
    }

    /// A host's default address and another host that has it too, as far as facts have been gathered.
    pub fn shared_address(&self, host: HostId, name: &str) -> Option<(Rc<str>, Rc<str>)> {
        let gathered = self.gathered.borrow();
        let address = gathered.addresses.get(&host)?;
        let other = gathered.owners.get(address)?.iter().find(|owner| ***owner != *name)?;
        Some((address.clone(), other.clone()))
    }

    /// Whether some host whose facts were gathered has this address.
    pub fn is_hosts_address(&self, address: &str) -> bool {
        self.gathered.borrow().aliases.contains(address)
    }

    /// Whether open facts could hold this variable, which nothing sets: `ansible_eth1`, but not `ansible_host`.
    pub fn may_be_fact(&self, name: &str) -> bool {
        profile::may_be_fact(name)
    }

    /// Whether a fault makes the host unreachable.
    pub fn is_cut_off(&self, host: HostId) -> bool {
        self.faults_of(host).contains(&Fault::NoFacts)
    }

    /// Whether the user gave this host a fault.
    pub fn is_fault(&self, host: HostId) -> bool {
        !self.faults_of(host).is_empty()
    }

    pub fn summary(&self, host: HostId, name: &str) -> HostSummary {
        HostSummary {
            name: name.to_owned(),
            system: if self.given.get(host).is_some() { "given facts".to_owned() } else { self.system_of(host).name() },
            faults: self.faults_of(host).into_iter().map(|fault| fault.name().to_owned()).collect(),
        }
    }

    /// What the summary should say once the run is over.
    pub fn remarks(&self, files: &Files) -> Vec<String> {
        let mut remarks = Vec::new();
        if self
            .given
            .hosts()
            .into_iter()
            .any(|host| self.systems.iter().any(|system| system.choice_for(host).is_some()))
        {
            remarks.push("Hosts with given facts keep them: `--os` applies only to the others.".to_owned());
        }
        let place = |rule: &Span| format!("{}:{}", files.display(&rule.file.path), rule.line());
        let idle: Vec<String> = self.mocks.idle_rules().map(place).collect();
        if !idle.is_empty() {
            remarks.push(format!("These mocks answered nothing: {}.", idle.join(", ")));
        }
        remarks
    }

    pub fn run_module(&self, call: &ModuleCall) -> ModuleAnswer {
        let mocked = self.mocks.module_result(call);
        let (mut hangs_on_the_host, mut hangs_on_the_system) = (self.mocks.names_hosts_for(call), false);
        if self.is_exact() {
            return ModuleAnswer {
                result: results::completed(mocked),
                is_mocked: true,
                hangs_on_the_host,
                hangs_on_the_system,
            };
        }
        let shape = results::documented(call, call.is_read || mocked.is_some());
        let files = || {
            hangs_on_the_host |= call.is_delegated || self.given.get(call.host).is_some();
            hangs_on_the_system = true;
            self.files_of(call.host)
        };
        let result = match mocked.cloned().or_else(|| results::from_system(call, files)) {
            Some(stated) => results::overlay(&shape, &results::completed(Some(&stated))),
            None => shape,
        };
        ModuleAnswer { result, is_mocked: mocked.is_some(), hangs_on_the_host, hangs_on_the_system }
    }

    /// What the mocks answer for each term of a lookup that leaves the process.
    pub fn lookup(&self, name: &str) -> Option<Value> {
        self.mocks.lookup_result(name).cloned()
    }

    /// Whether the mocks state everything, so that no module's result is unknown.
    pub fn is_exact(&self) -> bool {
        self.mocks.is_exact
    }

    /// `None` for a host with given facts.
    pub fn built_in_system_of(&self, host: HostId) -> Option<String> {
        self.given.get(host).is_none().then(|| self.system_of(host).name())
    }

    fn system_of(&self, host: HostId) -> System {
        let system =
            self.systems.iter().rev().find_map(|system| system.choice_for(host)).unwrap_or(self.default_system);
        if self.arm_hosts.contains(&host) { system.on_arm() } else { system }
    }

    fn faults_of(&self, host: HostId) -> Vec<Fault> {
        let assigned = self.faults.iter().filter(|fault| !(fault.is_for_all() && self.spared == Some(host)));
        let mut faults: Vec<Fault> = assigned.filter_map(|fault| fault.choice_for(host)).collect();
        faults.order();
        faults.dedup();
        faults
    }

    fn files_of(&self, host: HostId) -> Option<SystemFiles> {
        match self.given.get(host) {
            Some(record) => SystemFiles::from_facts(&*record?),
            None => Some(self.system_of(host).files()),
        }
    }
}

/// Each built-in system's name, and a line about it.
pub fn systems() -> Vec<(String, String)> {
    System::all().map(|system| (system.name(), system.about())).collect()
}

/// Each built-in fault's name, and a line about it.
pub fn faults() -> Vec<(String, String)> {
    Fault::ALL.map(|fault| (fault.name().to_owned(), fault.about().to_owned())).into()
}
