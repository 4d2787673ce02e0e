//! The address tests of `ansible.utils`. They follow Python's `ipaddress`, which refuses a network with host bits.

use kjinja_core::source::Result;
use kjinja_core::value::Value;

use super::notation::parse_mac;
use super::subnet::Subnet;
use crate::{Builtin, BuiltinCall};

const fn test(name: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(name, &[], function, about)
}

pub(crate) const TESTS: &[Builtin] = &[
    test("ip", |call| is_network(call, |_| true), "It is an IP address or network."),
    test("ipv4", |call| is_network(call, Subnet::is_v4), "It is an IPv4 address or network."),
    test("ipv6", |call| is_network(call, |it| !it.is_v4()), "It is an IPv6 address or network."),
    test("ip_address", |call| is_address(call, |_| true), "It is an IP address."),
    test("ipv4_address", |call| is_address(call, Subnet::is_v4), "It is an IPv4 address."),
    test("ipv6_address", |call| is_address(call, |it| !it.is_v4()), "It is an IPv6 address."),
    test(
        "ipv4_netmask",
        |call| is_address(call, |it| it.is_v4() && it.prefix_as_netmask().is_some()),
        "It is an IPv4 netmask.",
    ),
    test(
        "ipv4_hostmask",
        |call| is_address(call, |it| it.is_v4() && it.prefix_as_hostmask().is_some()),
        "It is an IPv4 host mask.",
    ),
    test(
        "ipv6_ipv4_mapped",
        |call| is_address(call, |it| it.is_in("::ffff:0:0/96")),
        "It is an IPv4 address mapped to IPv6.",
    ),
    test("ipv6_sixtofour", |call| is_address(call, |it| it.is_in("2002::/16")), "It is a 6to4 address."),
    test("ipv6_teredo", |call| is_address(call, |it| it.is_in("2001::/32")), "It is a Teredo address."),
    test("loopback", |call| is_address(call, Subnet::is_loopback), "It is a loopback address."),
    test("multicast", |call| is_address(call, Subnet::is_multicast), "It is a multicast address."),
    test(
        "private",
        |call| is_address(call, |it| !unmapped(it).is_global() && !unmapped(it).is_in("100.64.0.0/10")),
        "It is a private address.",
    ),
    test("public", |call| is_address(call, |it| unmapped(it).is_global()), "It is a public address."),
    test("reserved", |call| is_address(call, is_reserved), "It is an address that the IETF has reserved."),
    test("unspecified", |call| is_address(call, |it| it.address == 0), "It is `0.0.0.0` or `::`."),
    test("mac", |call| Ok(call.value.as_str().is_some_and(is_mac).into()), "It is a MAC address."),
    Builtin::new(
        "in_network|subnet_of",
        &["network"],
        |call| Ok(holds(call.arg("network"), &call.value).into()),
        "It lies in the network.",
    ),
    Builtin::new(
        "supernet_of",
        &["network"],
        |call| Ok(holds(&call.value, call.arg("network")).into()),
        "The network lies in it.",
    ),
    Builtin::new(
        "in_any_network",
        &["networks"],
        |call| Ok((holders(call) > 0).into()),
        "It lies in some of the networks.",
    ),
    Builtin::new(
        "in_one_network",
        &["networks"],
        |call| Ok((holders(call) == 1).into()),
        "It lies in just one of the networks.",
    ),
];

/// Without the zone of `fe80::1%eth0`.
fn unscoped(value: &Value) -> Option<&str> {
    let text = value.as_str()?;
    Some(text.split_once('%').filter(|(address, _)| address.contains(':')).map_or(text, |(address, _)| address))
}

fn network(value: &Value) -> Option<Subnet> {
    Subnet::parse(unscoped(value)?).filter(|subnet| *subnet == subnet.network())
}

fn is_network(call: &BuiltinCall, is_wanted: fn(Subnet) -> bool) -> Result<Value> {
    Ok(network(&call.value).is_some_and(is_wanted).into())
}

fn is_address(call: &BuiltinCall, is_wanted: fn(Subnet) -> bool) -> Result<Value> {
    Ok(unscoped(&call.value).and_then(Subnet::parse_address).is_some_and(is_wanted).into())
}

/// The IPv4 address in `::ffff:192.0.2.1`, or else the address itself.
fn unmapped(address: Subnet) -> Subnet {
    if address.is_in("::ffff:0:0/96") { Subnet::lone(32, address.address & 0xffff_ffff) } else { address }
}

fn is_reserved(address: Subnet) -> bool {
    if address.is_v4() { address.is_in("240.0.0.0/4") } else { !address.is_in("2000::/3 fc00::/7 fe80::/9 ff00::/8") }
}

fn is_mac(text: &str) -> bool {
    parse_mac(text).is_some() && text.bytes().filter(u8::is_ascii_hexdigit).count() == 12
}

fn holds(outer: &Value, inner: &Value) -> bool {
    network(outer).zip(network(inner)).is_some_and(|(outer, inner)| outer.contains(inner))
}

fn holders(call: &BuiltinCall) -> usize {
    call.arg("networks")
        .as_list()
        .map_or(0, |networks| networks.iter().filter(|network| holds(network, &call.value)).count())
}
