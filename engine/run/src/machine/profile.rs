//! The facts of a host that stands on a built-in system: those that all such hosts share, and the few of its own.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;
use std::sync::LazyLock;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::near_miss;
use kjinja_core::value::{Kind, List, ListKind, Map, TextKey, Unknown, Value};
use kjinja_project::inventory::HostId;

use super::shape::{ShapeBuilder, ValueShape, built_in};
use super::systems::System;
use super::{Identity, collectors};

static SHAPES: LazyLock<ValueShape> = LazyLock::new(|| built_in(include_str!("data/facts.yml")));

/// Facts that [`Profiles::own_facts`] and [`System::facts`] add, and variables of Ansible's that are one word long.
const OTHER_NAMES: &str = "hostname nodename fqdn domain default_ipv4 all_ipv4_addresses distribution architecture \
    machine kernel python host port user password connection become timeout facts version limit loop forks verbosity \
    managed pipelining proxy sudo su pass retries executable group os_family pkg_mgr userspace_architecture";

static KNOWN_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let listed = ["common", "neither"].into_iter().filter_map(|section| SHAPES[section].as_mapping());
    listed.flat_map(|facts| facts.keys()).filter_map(ValueShape::as_str).chain(OTHER_NAMES.split(' ')).collect()
});

/// The first words of the longer variables that Ansible and its plugins read or set.
const VARIABLE_STEMS: &str = "admin async aws buffer check collection command common config connect control current \
    delegated dependent diff doas docker failed httpapi index inventory kubectl module net netconf network parent paramiko \
    persistent play playbook podman private psrp remote role run runas scp search sftp shell skip terminal vault win winrm";

/// Linux allows an interface no longer name.
const LONGEST_INTERFACE_NAME: usize = 15;

fn section(name: &str) -> Map {
    ShapeBuilder::default().entries(&SHAPES[name], "ansible_", "ansible_")
}

/// The parts that profiles are made of. Built once, so that hosts and runs share them.
pub(super) struct Profiles {
    common: Map,
    routes: Map,
    further_addresses: Rc<Unknown>,
    unknown_domain: Value,
}

impl Profiles {
    pub fn new() -> Self {
        let further_addresses = Unknown::new("further_addresses", None).usually(Some(Value::list(Vec::new())));
        Self {
            common: section("common"),
            routes: section("routes"),
            further_addresses: Rc::new(further_addresses),
            unknown_domain: unknown_text("ansible_domain", Some("")),
        }
    }

    pub fn shared_facts(&self, system: &System, dialect: &Dialect) -> Map {
        let mut facts: Map = system.facts(dialect).into_iter().map(|(name, value)| (name.into(), value)).collect();
        facts.extend(section(system.security()));
        facts.extend(self.common.clone());
        facts.retain(|name, _| collectors::version_has(name.to_text().trim_start_matches("ansible_"), dialect));
        facts
    }

    /// `interfaces` are the addresses of the default route and of a second interface, where the inventory has both.
    pub fn own_facts(&self, host: &Identity, interfaces: Option<&[IpAddr; 2]>) -> Map {
        let mut facts: Map = self.names(&host.name).into_iter().map(|(name, value)| (name.into(), value)).collect();
        let addresses = interfaces.map_or_else(|| listed_addresses(host), |both| both.to_vec());
        let (mut ipv4, ipv6): (Vec<_>, Vec<_>) = addresses.into_iter().partition(IpAddr::is_ipv4);
        if ipv4.is_empty() {
            ipv4.push(invented_ipv4(host.id).into());
        }
        self.set_addresses(&mut facts, &ipv4);
        self.set_addresses(&mut facts, &ipv6);
        facts
    }

    /// Gives a host these addresses, all of one family, with the default route through the first.
    pub fn set_addresses(&self, facts: &mut Map, addresses: &[IpAddr]) {
        let Some(first) = addresses.first() else { return };
        let (default, all) = if first.is_ipv4() {
            ("ansible_default_ipv4", "ansible_all_ipv4_addresses")
        } else {
            ("ansible_default_ipv6", "ansible_all_ipv6_addresses")
        };
        let texts: Vec<Value> = addresses.iter().map(|address| address.to_string().into()).collect();
        let details = self.routes.get(&TextKey(default)).and_then(Value::as_dict).into_iter().flat_map(|it| it.iter());
        let address = texts.first().map(|address| ("address".into(), address.clone()));
        let route = address.into_iter().chain(details.map(|(key, value)| (key.clone(), value.clone())));
        facts.insert(default.into(), Value::dict(route.collect()));
        facts.insert(all.into(), List::new(texts, ListKind::List, Some(self.further_addresses.clone())).into());
    }

    fn names(&self, name: &str) -> [(&'static str, Value); 4] {
        let keys = ["ansible_hostname", "ansible_nodename", "ansible_fqdn", "ansible_domain"];
        let [hostname, nodename, fqdn, domain] = match name.split_once('.') {
            _ if name.parse::<IpAddr>().is_ok() => keys.map(|key| unknown_text(key, None)),
            Some((short, domain)) => [short.into(), unknown_text(keys[1], Some(name)), name.into(), domain.into()],
            None => [name.into(), name.into(), unknown_text(keys[2], Some(name)), self.unknown_domain.clone()],
        };
        [(keys[0], hostname), (keys[1], nodename), (keys[2], fqdn), (keys[3], domain)]
    }
}

fn unknown_text(label: &str, usual: Option<&str>) -> Value {
    Unknown::new(label, None).of_kind(Kind::Text).usually(usual.map(Value::from)).into()
}

/// The first address of each family among `ip` and `ansible_host`. A forwarded port on loopback is not the host's.
fn listed_addresses(host: &Identity) -> Vec<IpAddr> {
    let parsed = [&host.ip, &host.ansible_host].into_iter().flatten().map(String::as_str).chain([&*host.name]);
    let mut addresses: Vec<IpAddr> = Vec::new();
    for address in parsed.filter_map(|text| text.parse::<IpAddr>().ok()).filter(|address| !address.is_loopback()) {
        if addresses.iter().all(|earlier| earlier.is_ipv4() != address.is_ipv4()) {
            addresses.push(address);
        }
    }
    addresses
}

/// From the documentation range that examples use least, then from the far larger benchmarking range.
fn invented_ipv4(host: HostId) -> Ipv4Addr {
    match u8::try_from(host.0) {
        Ok(number) if number < 240 => Ipv4Addr::new(203, 0, 113, 10 + number),
        _ => Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 10).to_bits() + host.0 / 240 % 512 * 256 + host.0 % 240),
    }
}

pub(super) fn invented_ipv6(host: HostId) -> Ipv6Addr {
    Ipv6Addr::from_bits(Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 0x10).to_bits() + u128::from(host.0))
}

/// Whether a real host could have this fact although no profile lists it: in the main, an interface by its name.
pub(super) fn may_be_fact(name: &str) -> bool {
    let Some(short) = name.strip_prefix("ansible_") else {
        return name == "discovered_interpreter_python" || name.starts_with("facter_") || name.starts_with("ohai_");
    };
    if short.is_empty() || short.len() > LONGEST_INTERFACE_NAME || short.starts_with("python") {
        return false;
    }
    let stem = |name: &'static str| name.split('_').next().unwrap_or(name);
    let mut stems = KNOWN_NAMES.iter().copied().map(stem).chain(VARIABLE_STEMS.split_whitespace());
    let first_word = short.split('_').next().unwrap_or(short);
    if short.contains('_') && stems.any(|stem| stem == first_word) {
        return false;
    }
    // `en0` and `host0` are numbered interfaces, however near they are to `env` and `host`.
    let is_numbered = !short.contains('_') && short.ends_with(|last: char| last.is_ascii_digit());
    is_numbered || (!KNOWN_NAMES.contains(&short) && near_miss(short, &*KNOWN_NAMES).is_none())
}
