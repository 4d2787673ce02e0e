//! `ipaddr`, `ipv4`, `ipv6` and `ipwrap`: each reads an address, or a list of them, and answers one query about it.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, lift, number, ops};
use num_bigint::BigInt;

use super::arithmetic::check_not_null;
use super::subnet::Subnet;
use crate::{Builtin, BuiltinCall};

pub(crate) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "ipaddr",
        &["query=''", "version=False", "alias=None"],
        ipaddr,
        "Checks an address or network, or answers a query about it.",
    )
    .keeps_known()
    .needs_known_settings(),
    Builtin::new("ipv4", &["query=''"], |call| filter(call, Some(32)), "`ipaddr` for IPv4 alone.")
        .keeps_known()
        .needs_known_settings(),
    Builtin::new("ipv6", &["query=''"], |call| filter(call, Some(128)), "`ipaddr` for IPv6 alone.")
        .keeps_known()
        .needs_known_settings(),
    Builtin::new("ipwrap", &["query=''"], ipwrap, "Puts IPv6 addresses in square brackets.").sees_unknown_input(),
];

/// An address or a network, and how it was written.
pub(super) struct Address {
    pub subnet: Subnet,
    pub has_prefix: bool,
    /// As it was given; a number is spelled out.
    text: String,
}

impl Address {
    pub fn read(value: &Value, dialect: &Dialect) -> Option<Self> {
        Self::read_as(value, None, dialect)
    }

    /// Also takes a number, with or without a prefix length, for the address that it counts.
    fn read_as(value: &Value, width: Option<u32>, dialect: &Dialect) -> Option<Self> {
        let text = matches!(value.kind()?, Kind::Text | Kind::Int | Kind::Float).then(|| value.to_text())?;
        let (head, prefix) = text.split_once('/').map_or((&*text, None), |(head, prefix)| (head, Some(prefix)));
        let has_prefix = prefix.is_some();
        let number = head.parse().ok().filter(|_| head.bytes().all(|byte| byte.is_ascii_digit()));
        if let Some(subnet) = Subnet::parse_in(dialect, &text).filter(|_| has_prefix || number.is_none()) {
            return Some(Self { subnet, has_prefix, text });
        }
        let lone = if width == Some(128) { Subnet::lone(128, number?) } else { Subnet::of_number(number?) };
        let Some(prefix) = prefix else { return Some(Self { subnet: lone, has_prefix, text: lone.to_string() }) };
        let prefix = prefix.parse().ok()?;
        let subnet = lone.with_prefix(prefix).or(Subnet::lone(128, lone.address).with_prefix(prefix))?;
        Some(Self { subnet, has_prefix, text: subnet.to_string() })
    }

    /// Whether it names a whole network, rather than one address in it.
    pub fn is_network(&self) -> bool {
        self.subnet.host_bits() > 0 && self.subnet.address == self.subnet.first()
    }

    fn written(&self, subnet: Subnet, wraps: bool) -> String {
        let ip = if wraps && !subnet.is_v4() { format!("[{}]", subnet.ip()) } else { subnet.ip() };
        if self.has_prefix { format!("{ip}/{}", subnet.prefix) } else { ip }
    }

    /// The answer, which is null or false where the query does not apply.
    fn answer(&self, call: &BuiltinCall, query: &Value) -> Result<Value> {
        let subnet = self.subnet;
        let word = if query.is_none() { "".into() } else { query.to_shared_text() };
        if let Some(answer) = self.spelling(&word).or_else(|| self.measure(&word)) {
            return Ok(answer);
        }
        if let Some(belongs) = self.class(&word, call.dialect()) {
            return Ok(if belongs { self.text.as_str().into() } else { Value::None });
        }
        if word.ends_with("_usable") || &*word == "peer" {
            return self
                .neighbour(&word)
                .ok_or_else(|| call.refuse(&call.value, &format!("has no `{word}` for this address")));
        }
        if let Some(position) = integer(query) {
            let found = subnet.nth(&position).map_or(false.into(), |found| found.to_string().into());
            return Ok(if subnet.host_bits() == 0 { self.written(subnet, false).into() } else { found });
        }
        let network =
            Subnet::parse_in(call.dialect(), &word).ok_or_else(|| call.refuse(query, "does not know this query"))?;
        Ok(if network.contains(subnet) { self.text.as_str().into() } else { Value::None })
    }

    /// The queries that write the address in another way.
    fn spelling(&self, query: &str) -> Option<Value> {
        let subnet = self.subnet;
        let (ip, netmask, hostmask) = (subnet.ip(), subnet.at(subnet.netmask()), subnet.at(subnet.hostmask()));
        let is_host = !self.is_network() || subnet.host_bits() == 1;
        let is_usable = subnet.usable().is_none_or(|(first, last)| (first..=last).contains(&subnet.address));
        let provided = |applies: bool, text: String| if applies { text.into() } else { Value::None };
        Some(Value::from(match query {
            "" => self.written(subnet, false),
            "wrap" if subnet.is_v4() => self.text.clone(),
            "wrap" => self.written(subnet, true),
            "address" | "ip" => return Some(provided(is_host || !subnet.is_v4(), ip)),
            "host" => return Some(provided(is_host, subnet.to_string())),
            "net" => return Some(provided(self.is_network(), subnet.to_string())),
            "ip/prefix" => return Some(provided(is_host && subnet.host_bits() > 0, subnet.to_string())),
            "ip_netmask" => return Some(provided(is_host && subnet.host_bits() > 0, format!("{ip} {}", netmask.ip()))),
            "broadcast" => return Some(provided(subnet.host_bits() > 1, subnet.at(subnet.last()).ip())),
            "address/prefix" | "host/prefix" | "gateway" | "gw" | "hostnet" | "router" if !is_usable => {
                return Some(false.into());
            }
            "address/prefix" | "host/prefix" | "gateway" | "gw" | "hostnet" | "router" | "cidr" => subnet.to_string(),
            "network" | "network_id" => subnet.network().ip(),
            "subnet" | "network/prefix" => subnet.network().to_string(),
            "netmask" => netmask.ip(),
            "hostmask" | "wildcard" => hostmask.ip(),
            "network_netmask" => format!("{} {}", subnet.network().ip(), netmask.ip()),
            "network_wildcard" => format!("{} {}", subnet.network().ip(), hostmask.ip()),
            "revdns" if subnet.is_v4() => {
                subnet.octets().iter().rev().map(|it| format!("{it}.")).collect::<String>() + "in-addr.arpa."
            }
            "revdns" => {
                format!("{:032x}", subnet.address).chars().rev().flat_map(|it| [it, '.']).collect::<String>()
                    + "ip6.arpa."
            }
            "ipv4" if subnet.is_v4() => self.text.clone(),
            "ipv4" if subnet.address >> 32 == 0xffff || subnet.address >> 32 == 0 => {
                Subnet { width: 32, address: subnet.address & 0xffff_ffff, prefix: subnet.prefix.saturating_sub(96) }
                    .to_string()
            }
            "ipv6" if subnet.is_v4() => {
                Subnet { width: 128, address: 0xffff << 32 | subnet.address, prefix: subnet.prefix + 96 }.to_string()
            }
            "ipv6" => self.text.clone(),
            "6to4" if subnet.is_v4() && !self.is_network() => {
                format!("2002:{:04x}:{:04x}::1/48", subnet.address >> 16, subnet.address & 0xffff)
            }
            "6to4" if subnet.is_in("2002::/16") && !self.is_network() => self.text.clone(),
            "ipv4" | "6to4" => return Some(false.into()),
            _ => return None,
        }))
    }

    fn measure(&self, query: &str) -> Option<Value> {
        let subnet = self.subnet;
        Some(match query {
            "bool" => true.into(),
            "type" => if self.is_network() { "network" } else { "address" }.into(),
            "version" => if subnet.is_v4() { 4 } else { 6 }.into(),
            "prefix" => i64::from(subnet.prefix).into(),
            "size" => subnet.size().into(),
            "size_usable" => BigInt::from(subnet.usable().map_or(0, |(first, last)| last - first + 1)).into(),
            "int" if self.has_prefix => format!("{}/{}", subnet.address, subnet.prefix).into(),
            "int" => BigInt::from(subnet.address).into(),
            _ => return None,
        })
    }

    /// The queries that keep only one class of addresses.
    fn class(&self, query: &str, dialect: &Dialect) -> Option<bool> {
        let ip = Subnet::lone(self.subnet.width, self.subnet.address);
        let is_private = || {
            match dialect.old_netaddr {
            true => self.subnet.is_in(
                "10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 239.0.0.0/8
                 fc00::/7 fe80::/9",
            ),
            false => !ip.is_global(),
        }
        };
        let is_mask = || ip.prefix_as_netmask().or(ip.prefix_as_hostmask()).is_some();
        Some(match query {
            "private" => is_private(),
            "public" => !(is_private() || ip.is_multicast() || ip.is_loopback() || is_mask()),
            "lo" | "loopback" => ip.is_loopback(),
            "link-local" => ip.is_in("169.254.0.0/16 fe80::/10"),
            "multicast" => self.subnet.is_multicast(),
            "unicast" => !self.subnet.is_multicast(),
            _ => return None,
        })
    }

    /// The queries about other addresses of the same network, which fail without one.
    fn neighbour(&self, query: &str) -> Option<Value> {
        let subnet = self.subnet;
        if query == "peer" {
            let is_inner = subnet.host_bits() == 2 && !matches!(subnet.address % 4, 0 | 3);
            return (subnet.host_bits() == 1 || is_inner)
                .then(|| subnet.at(subnet.address ^ subnet.hostmask()).ip().into());
        }
        let ends = subnet.usable().map(|(first, last)| (subnet.at(first).ip(), subnet.at(last).ip()));
        let text = match query {
            _ if !self.has_prefix => return None,
            "first_usable" => ends.map(|(first, _)| first),
            "last_usable" => ends.map(|(_, last)| last),
            "range_usable" => ends.map(|(first, last)| format!("{first}-{last}")),
            "next_usable" => self.usable_at(&1.into()),
            "previous_usable" => self.usable_at(&(-1).into()),
            _ => return None,
        };
        Some(text.map_or(Value::None, Value::from))
    }

    /// The address so many steps away, if a host of this network may have it.
    pub fn usable_at(&self, steps: &BigInt) -> Option<String> {
        let ((first, last), found) = (self.subnet.usable()?, self.subnet.moved(steps)?);
        (first..=last).contains(&found.address).then(|| found.ip())
    }
}

/// An integer, or text that spells one.
pub(super) fn integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Str(text) => integer(&number::parse_int(text, 10)?),
        Value::Big(number) => Some((**number).clone()),
        _ => value.as_int().map(BigInt::from),
    }
}

fn check_type(call: &BuiltinCall, value: &Value, takes_integers: bool) -> Result<()> {
    match value.kind() {
        Some(Kind::Text | Kind::List | Kind::Bool) | None if !value.is_undefined() => Ok(()),
        Some(Kind::Int) if takes_integers => Ok(()),
        _ => Err(call.wrong_type(value, "an address or a list of them")),
    }
}

fn ipaddr(call: &BuiltinCall) -> Result<Value> {
    filter(call, call.flag("version")?.then(|| if *call.arg("version") == 4.into() { 32 } else { 128 }))
}

fn filter(call: &BuiltinCall, width: Option<u32>) -> Result<Value> {
    if call.dialect().old_netaddr && matches!(call.value, Value::Bool(_)) {
        return Err(call.wrong_type(&call.value, "an address or a list of them"));
    }
    check_not_null(call, [call.arg("query")])?;
    check_type(call, &call.value, !call.dialect().old_netaddr)?;
    select(call, &call.value, width)
}

/// Of a list, only the items with an answer are kept.
fn select(call: &BuiltinCall, value: &Value, width: Option<u32>) -> Result<Value> {
    let Value::List(items) = value else {
        return lift(std::slice::from_ref(value.defined()?), None, |known| {
            let address = Address::read_as(&known[0], width, call.dialect())
                .filter(|it| width.is_none_or(|width| width == it.subnet.width));
            address.map_or(Ok(false.into()), |address| address.answer(call, call.arg("query")))
        });
    };
    call.budget().spend(items.len())?;
    let answers = items.iter().map(|item| select(call, item, width)).collect::<Result<Vec<_>>>()?;
    let kept = |is_kept: fn(kjinja_core::value::Truth) -> Option<bool>| -> Option<Value> {
        let verdicts = answers.iter().map(|answer| Some(is_kept(ops::truth(answer).ok()?)?.then(|| answer.clone())));
        Some(verdicts.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let certain = kept(|truth| Some(truth.known() == Some(true))).unwrap_or_default();
    Ok(match answers.iter().find_map(Value::as_unknown) {
        Some(doubt) => certain.opened(doubt, kept(|truth| truth.usual()).and_then(|usual| usual.usual())),
        None => certain,
    })
}

fn ipwrap(call: &BuiltinCall) -> Result<Value> {
    check_type(call, &call.value, false)?;
    let read = |value: &Value| Address::read(value, call.dialect());
    let wrap = |value: &Value| {
        lift(std::slice::from_ref(value), value.kind(), |known| {
            let answer = read(&known[0]).and_then(|address| address.answer(call, call.arg("query")).ok());
            let wrapped = answer.as_ref().and_then(read).map(|address| address.written(address.subnet, true));
            Ok(wrapped.map_or_else(|| known[0].clone(), Value::from))
        })
    };
    match call.value.kind() {
        Some(Kind::List) | None => ops::keep_known(&call.value, |known| match known {
            Value::List(items) => items.iter().map(wrap).collect(),
            one => wrap(one),
        }),
        Some(_) => wrap(&call.value),
    }
}
