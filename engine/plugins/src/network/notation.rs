//! Filters that write addresses in other notations, and those on hardware addresses.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value};

use super::arithmetic::{check_not_null, integer_argument, moved};
use super::subnet::Subnet;
use crate::{Builtin, BuiltinCall};

const HARDWARE: &[&str] = &["query=''", "alias=None"];

pub(crate) const FILTERS: &[Builtin] = &[
    moved("hwaddr", HARDWARE, hwaddr, "Checks a MAC address, or writes it in a given style."),
    Builtin::new("macaddr", HARDWARE, hwaddr, "Checks a MAC address, or writes it in a given style."),
    moved("slaac", &["query=''"], slaac, "The IPv6 address that a MAC address takes in a network."),
    moved("ip4_hex", &["delimiter=''"], ip4_hex, "An IPv4 address in hexadecimal.").gives(Kind::Text),
];

/// Those that came after the move from `ansible.netcommon`.
pub(crate) const LATER_FILTERS: &[Builtin] = &[
    Builtin::new("usable_range", &[], usable_range, "Every address of a network, and their number.").gives(Kind::Dict),
    Builtin::new("ipcut", &["amount"], ipcut, "The first or last bits of an address.").gives(Kind::Text),
    Builtin::new("ipv6form", &["format"], ipv6form, "An IPv6 address in full, compressed or as X.509 writes it.")
        .gives(Kind::Text),
];

/// A MAC address in any of the usual styles: groups of one, two, three or six bytes.
pub(super) fn parse_mac(text: &str) -> Option<u64> {
    let separator = [':', '-', '.'].into_iter().find(|separator| text.contains(*separator)).unwrap_or(':');
    let groups: Vec<_> = text.split(separator).collect();
    let (shortest, longest) = match (groups.len(), separator) {
        (6, ':' | '-') => (1, 2),
        (3, _) => (1, 4),
        (2, ':' | '-') => (5, 6),
        (1, _) => (11, 12),
        _ => return None,
    };
    groups.into_iter().try_fold(0, |mac, group| {
        let fits = (shortest..=longest).contains(&group.len()) && !group.starts_with('+');
        Some(mac << (4 * longest) | u64::from_str_radix(group, 16).ok().filter(|_| fits)?)
    })
}

fn hwaddr(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    let (text, query) = (call.value.to_text(), call.optional_text("query")?.unwrap_or_default());
    let Some(mac) = parse_mac(&text).or_else(|| text.parse().ok().filter(|number| number >> 48 == 0_u64)) else {
        return if matches!(query, "" | "bool") {
            Ok(Value::None)
        } else {
            Err(call.refuse(&call.value, "needs a MAC address"))
        };
    };
    let bytes = &mac.to_be_bytes()[2..];
    let grouped =
        |size: usize, separator: &str| bytes.chunks(size).map(hex::encode).collect::<Vec<_>>().join(separator);
    Ok(Value::from(match query {
        "" => text,
        "bool" => return Ok(true.into()),
        "int" => return Ok((mac as i64).into()),
        "bare" => hex::encode_upper(bytes),
        "cisco" => grouped(2, "."),
        "eui48" | "win" => grouped(1, "-").to_uppercase(),
        "linux" => grouped(1, ":"),
        "pgsql" | "postgresql" | "psql" => grouped(3, ":"),
        "unix" => bytes.iter().map(|byte| format!("{byte:x}")).collect::<Vec<_>>().join(":"),
        _ => return Err(call.refuse(call.arg("query"), "does not know this style")),
    }))
}

fn slaac(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    let network = Subnet::parse(&call.value.to_text()).filter(|network| !network.is_v4());
    let address = network.zip(parse_mac(&call.arg("query").to_text())).and_then(|(network, mac)| {
        let interface = (mac >> 24 << 40 | 0xfffe << 24 | mac & 0xff_ffff) ^ 1 << 57;
        network.network().moved(&interface.into())
    });
    Ok(address.map_or(false.into(), |address| address.ip().into()))
}

fn address(call: &BuiltinCall) -> Result<Subnet> {
    Subnet::parse(&call.value.to_text()).ok_or_else(|| call.refuse(&call.value, "needs an IP address"))
}

fn bare_address(call: &BuiltinCall) -> Result<Subnet> {
    if call.value.to_text().contains('/') {
        return Err(call.refuse(&call.value, "needs an IP address without a prefix"));
    }
    address(call)
}

fn ip4_hex(call: &BuiltinCall) -> Result<Value> {
    let address = Some(bare_address(call)?)
        .filter(|it| it.is_v4())
        .ok_or_else(|| call.refuse(&call.value, "needs an IPv4 address"))?;
    Ok(address.octets().map(|octet| format!("{octet:02x}")).join(call.text("delimiter")?).into())
}

fn usable_range(call: &BuiltinCall) -> Result<Value> {
    let network = address(call)?;
    if network != network.network() {
        return Err(call.refuse(&call.value, "needs a network without host bits"));
    }
    let size = network.size().try_into().unwrap_or(usize::MAX);
    call.budget().items(size)?;
    call.budget().spend(size)?;
    let addresses = (network.first()..=network.last()).map(|address| network.at(address).ip()).collect();
    Ok(Value::record([("usable_ips", addresses), ("number_of_ips", size.into())]))
}

/// The first bits of an address, or its last, written in groups counted from their start.
fn ipcut(call: &BuiltinCall) -> Result<Value> {
    let (address, amount) = (bare_address(call)?, integer_argument(call, "amount")?);
    let width = if address.is_v4() { 32 } else { 128 };
    let count = usize::try_from(amount.magnitude()).unwrap_or(usize::MAX).min(width);
    let positions = if amount < 0.into() { 0..count } else { width - count..width };
    let bits: Vec<_> = positions.rev().map(|position| address.address >> position & 1).collect();
    let groups = bits.chunks(if address.is_v4() { 8 } else { 16 }).map(|bits| {
        let group = bits.iter().fold(0, |group, bit| group << 1 | bit);
        if address.is_v4() { group.to_string() } else { format!("{group:x}") }
    });
    Ok(groups.collect::<Vec<_>>().join(if address.is_v4() { "." } else { ":" }).into())
}

fn ipv6form(call: &BuiltinCall) -> Result<Value> {
    let address = bare_address(call)?;
    let width = match call.text("format")? {
        _ if address.is_v4() => return Ok(address.ip().into()),
        "compress" => return Ok(address.ip().into()),
        "expand" => 4,
        "x509" => 1,
        _ => return Err(call.refuse(call.arg("format"), "takes expand, compress or x509")),
    };
    Ok(address.segments().map(|segment| format!("{segment:0width$x}")).join(":").into())
}
