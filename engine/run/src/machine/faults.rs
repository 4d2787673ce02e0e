//! The built-in faults. Each changes a host's facts, whether they are given or come from a profile.

use std::net::{IpAddr, Ipv4Addr};

use kjinja_core::source::{Error, ErrorKind, Result, one_of};
use kjinja_core::value::{Map, TextKey, Value};
use kjinja_project::inventory::HostId;

use super::profile::{Profiles, invented_ipv6};

/// What VirtualBox's NAT gives every guest.
const NAT_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 15);

/// In the order in which they are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    TwoNics,
    Ipv6Only,
    NoDefaultRoute,
    LowMemory,
    NoFacts,
}

impl Fault {
    pub const ALL: [Self; 5] = [Self::NoDefaultRoute, Self::Ipv6Only, Self::TwoNics, Self::NoFacts, Self::LowMemory];

    pub fn named(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|fault| fault.name() == name).ok_or_else(|| {
            Error::new(ErrorKind::Usage, format!("there is no built-in fault `{name}`"))
                .help(one_of(name, &Self::ALL.map(Self::name)))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NoDefaultRoute => "no-default-route",
            Self::Ipv6Only => "ipv6-only",
            Self::TwoNics => "two-nics",
            Self::NoFacts => "no-facts",
            Self::LowMemory => "low-memory",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::NoDefaultRoute => "No default route: `ansible_default_ipv4` and `ansible_default_ipv6` are empty",
            Self::Ipv6Only => "No IPv4 address, and a default route over IPv6",
            Self::TwoNics => "The default route leaves by a NAT interface that is 10.0.2.15 on every host",
            Self::NoFacts => "No facts: the host is unreachable, or missing from the fact cache",
            Self::LowMemory => "512 MB of memory",
        }
    }

    pub fn apply(self, facts: &mut Map, host: HostId, profiles: &Profiles) {
        // Each host gets an empty dict of its own, so that a finding can tell whose it is.
        let empty = || Value::dict(Map::default());
        match self {
            Self::NoDefaultRoute => {
                facts.extend(["ansible_default_ipv4", "ansible_default_ipv6"].map(|name| (name.into(), empty())));
            }
            Self::Ipv6Only => {
                facts.values_mut().for_each(remove_ipv4_of_interface);
                facts.insert("ansible_default_ipv4".into(), empty());
                facts.insert("ansible_all_ipv4_addresses".into(), Value::list(Vec::new()));
                if facts.get(&TextKey("ansible_default_ipv6")).and_then(|route| route.field("address")).is_none() {
                    profiles.set_addresses(facts, &[invented_ipv6(host).into()]);
                }
            }
            Self::TwoNics => {
                let own = facts.get(&TextKey("ansible_all_ipv4_addresses")).and_then(Value::as_list);
                let own = own.into_iter().flat_map(|list| list.iter()).filter_map(|it| it.as_str()?.parse().ok());
                let addresses: Vec<IpAddr> = std::iter::once(NAT_ADDRESS.into()).chain(own).collect();
                profiles.set_addresses(facts, &addresses);
            }
            Self::LowMemory => set_memory(facts, 512, 256),
            Self::NoFacts => {}
        }
    }
}

fn remove_ipv4_of_interface(fact: &mut Value) {
    let is_interface = fact.field("device").is_some_and(|device| device.as_str() != Some("lo"));
    if let Some(interface) = fact.as_dict().filter(|_| is_interface) {
        let kept = interface.iter().filter(|(key, _)| !key.as_str().is_some_and(|key| key.starts_with("ipv4")));
        *fact = Value::dict(kept.map(|(key, value)| (key.clone(), value.clone())).collect());
    }
}

fn set_memory(facts: &mut Map, total: i64, free: i64) {
    let record = |sizes: &[(&str, i64)]| Value::record(sizes.iter().map(|&(name, size)| (name, size.into())));
    let details = [
        ("real", record(&[("total", total), ("used", total - free), ("free", free)])),
        ("nocache", record(&[("used", total - free), ("free", free)])),
        ("swap", record(&[("total", 0), ("used", 0), ("free", 0), ("cached", 0)])),
    ];
    facts.insert("ansible_memtotal_mb".into(), total.into());
    facts.insert("ansible_memfree_mb".into(), free.into());
    facts.insert("ansible_memory_mb".into(), Value::record(details));
}
