//! Filters that count through networks, divide them and join them.

use kjinja_core::source::{OrderBy, Result};
use kjinja_core::value::{Kind, Value};
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::ipaddr::{Address, integer};
use super::subnet::Subnet;
use crate::{Builtin, BuiltinCall};

/// A filter that had a short name until it moved to `ansible.utils`.
pub(super) const fn moved(
    name: &'static str,
    parameters: &'static [&'static str],
    function: fn(&BuiltinCall) -> Result<Value>,
    about: &'static str,
) -> Builtin {
    Builtin::new(name, parameters, function, about)
}

pub(crate) const FILTERS: &[Builtin] = &[
    moved("ipmath", &["amount"], ipmath, "The address so many steps away.").gives(Kind::Text),
    moved("ipsubnet", &["query=''", "index='x'"], ipsubnet, "Counts, picks or places subnets."),
    moved("nthhost", &["query=''"], nthhost, "A network's address at a position."),
    moved("next_nth_usable", &["offset"], |call| nth_usable(call, 1), "A later host address of the same network."),
    moved(
        "previous_nth_usable",
        &["offset"],
        |call| nth_usable(call, -1),
        "An earlier host address of the same network.",
    ),
    moved("network_in_network", &["test"], network_in_network, "Whether a network holds another.").gives(Kind::Bool),
    moved("network_in_usable", &["test"], network_in_usable, "Whether a network's host addresses hold another.")
        .gives(Kind::Bool),
    moved("reduce_on_network", &["network"], reduce_on_network, "The addresses that lie in a network.")
        .gives(Kind::List),
    moved(
        "cidr_merge",
        &["action='merge'"],
        cidr_merge,
        "The fewest networks that cover some, or with `span` just one.",
    ),
];

fn subnet(call: &BuiltinCall, value: &Value) -> Option<Subnet> {
    Address::read(value, call.dialect()).map(|address| address.subnet)
}

/// Some versions check these filters' operands as they would a module's string arguments.
pub(super) fn check_not_null<'a>(call: &BuiltinCall, operands: impl IntoIterator<Item = &'a Value>) -> Result<()> {
    match operands.into_iter().find(|operand| operand.is_none()) {
        Some(null) if call.dialect().refuses_null_as_text => Err(call.wrong_type(null, "a string")),
        _ => Ok(()),
    }
}

fn or_false(text: Option<String>) -> Value {
    text.map_or(false.into(), Value::from)
}

pub(super) fn integer_argument(call: &BuiltinCall, name: &str) -> Result<BigInt> {
    let whole = if let Value::Float(float) = call.arg(name) {
        BigInt::from_f64(*float).filter(|_| float.fract() == 0.0)
    } else {
        None
    };
    whole
        .or_else(|| integer(call.arg(name)))
        .ok_or_else(|| call.wrong_type(call.arg(name), &format!("an integer as `{name}`")))
}

fn ipmath(call: &BuiltinCall) -> Result<Value> {
    let start = Subnet::parse(&call.value.to_text())
        .or_else(|| subnet(call, &call.value).filter(|_| call.dialect().old_netaddr));
    let start = start.ok_or_else(|| call.refuse(&call.value, "needs an IP address"))?;
    let found = start.moved(&integer_argument(call, "amount")?);
    found.map(|found| found.ip().into()).ok_or_else(|| call.refuse(&call.value, "runs past the first or last address"))
}

fn ipsubnet(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value, call.arg("query")])?;
    let (Some(own), query) = (subnet(call, &call.value), call.arg("query")) else { return Ok(false.into()) };
    let text = if query.is_none() { String::new() } else { query.to_text() };
    if text.is_empty() {
        return Ok(if call.dialect().old_netaddr { own } else { own.network() }.to_string().into());
    }
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        let outer = subnet(call, query).ok_or_else(|| call.refuse(query, "needs a prefix length or a network"))?;
        let position =
            outer.contains(own).then(|| (BigInt::from(own.first() - outer.first()) >> own.host_bits()) + 1_u8);
        return position
            .map(|it| it.to_string().into())
            .ok_or_else(|| call.refuse(&call.value, "needs a subnet of the given network"));
    }
    let Some(resized) = text.parse().ok().and_then(|prefix| own.with_prefix(prefix)) else { return Ok(false.into()) };
    let (index, is_lenient) = (integer(call.arg("index")), call.dialect().old_netaddr);
    let pick = |index: BigInt, count: BigInt| {
        Some(if index < BigInt::ZERO { index + &count } else { index })
            .filter(|index| (BigInt::ZERO..count).contains(index))
    };
    let found = match (own.host_bits(), resized.prefix.checked_sub(own.prefix), index) {
        (0, Some(_), None) | (1.., None, None) if !is_lenient => {
            return Err(call.refuse(query, "cannot fit a subnet of this size"));
        }
        // Around a lone address, the index picks among ever smaller networks.
        (0, _, index) => pick(index.unwrap_or_default(), resized.host_bits().into())
            .and_then(|steps| own.with_prefix(resized.prefix + u32::try_from(steps).ok()?)),
        (_, Some(bits), None) => return Ok((BigInt::from(1) << bits).to_string().into()),
        (_, Some(bits), Some(index)) => pick(index, BigInt::from(1) << bits)
            .and_then(|index| resized.at(own.first()).moved(&(index << resized.host_bits()))),
        // A wider network keeps the narrow one's first address.
        (_, None, Some(index)) if index == BigInt::ZERO && !is_lenient => {
            return Ok(resized.at(own.first()).to_string().into());
        }
        (_, None, _) => None,
    };
    Ok(or_false(found.map(|found| found.network().to_string())))
}

fn nthhost(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    let Some((network, position)) = subnet(call, &call.value).zip(integer(call.arg("query"))) else {
        return Ok(false.into());
    };
    match network.nth(&position) {
        None if position < BigInt::ZERO => Err(call.refuse(&call.value, "counts back past this network's start")),
        found => Ok(or_false(found.map(Subnet::ip))),
    }
}

fn nth_usable(call: &BuiltinCall, direction: i32) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    let steps = integer_argument(call, "offset")? * direction;
    let Some(address) = Address::read(&call.value, call.dialect()) else { return Ok(false.into()) };
    Ok(address.usable_at(&steps).map_or(Value::None, Value::from))
}

/// What is no address counts as the address 0.
fn is_inside(call: &BuiltinCall, outer: &Value, inner: &Value, holds: fn(Subnet, Subnet) -> bool) -> bool {
    let [outer, inner] = [outer, inner].map(|value| subnet(call, value).unwrap_or(Subnet::of_number(0)));
    holds(outer, inner)
}

/// These filters compare addresses as numbers, even those of IPv4 with those of IPv6.
fn spans(outer: Subnet, inner: Subnet) -> bool {
    outer.first() <= inner.first() && inner.last() <= outer.last()
}

fn network_in_network(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    Ok(is_inside(call, &call.value, call.arg("test"), spans).into())
}

fn network_in_usable(call: &BuiltinCall) -> Result<Value> {
    check_not_null(call, [&call.value])?;
    let holds = |outer: Subnet, inner: Subnet| {
        let (first, last) = outer.usable().unwrap_or((outer.address, outer.address));
        first <= inner.first() && inner.last() <= last
    };
    Ok(is_inside(call, &call.value, call.arg("test"), holds).into())
}

/// A list's items; a string stands for those between its commas.
fn listed(value: &Value) -> Vec<Value> {
    match value {
        Value::List(list) => list.to_vec(),
        _ => value.to_text().split(',').map(Value::from).collect(),
    }
}

fn reduce_on_network(call: &BuiltinCall) -> Result<Value> {
    let is_kept = |item: &Value| is_inside(call, call.arg("network"), item, spans);
    if call.value.is_none() {
        return Err(call.wrong_type(&call.value, "a list"));
    }
    let items = listed(&call.value);
    check_not_null(call, &items)?;
    Ok(items
        .iter()
        .map(|item| if item.is_none() { "".into() } else { item.to_text().into() })
        .filter(is_kept)
        .collect())
}

fn cidr_merge(call: &BuiltinCall) -> Result<Value> {
    let parse = |item: &Value| {
        Subnet::parse_in(call.dialect(), &item.to_text())
            .ok_or_else(|| call.refuse(item, "needs addresses or networks"))
    };
    let mut subnets = listed(&call.value).iter().map(parse).collect::<Result<Vec<_>>>()?;
    subnets.order_by(|subnet| subnet.network());
    match call.text("action")? {
        "merge" => Ok(merge(subnets).iter().map(Subnet::to_string).collect()),
        "span" => match subnets[..] {
            [] => Ok(Value::None),
            [only] => Ok(only.to_string().into()),
            [lowest, .., highest] if lowest.width == highest.width => Ok(span(lowest, highest).to_string().into()),
            _ => Err(call.refuse(&call.value, "cannot span IPv4 and IPv6")),
        },
        _ => Err(call.refuse(call.arg("action"), "takes merge or span")),
    }
}

/// As in Ansible, this widens the network that starts last, so an earlier one that reaches further is cut short.
fn span(lowest: Subnet, highest: Subnet) -> Subnet {
    let mut span = highest.at(highest.last());
    while span.address > lowest.first() && span.prefix > 0 {
        span = Subnet { prefix: span.prefix - 1, ..span }.network();
    }
    span.network()
}

fn merge(sorted: Vec<Subnet>) -> Vec<Subnet> {
    let mut merged = Vec::<Subnet>::new();
    for mut next in sorted {
        if let Some(last) = merged.last_mut().filter(|last| last.contains(next)) {
            *last = last.network();
            continue;
        }
        while let Some(both) = next.prefix.checked_sub(1).and_then(|prefix| next.with_prefix(prefix))
            && merged.pop_if(|last| last.prefix == next.prefix && both.contains(*last)).is_some()
        {
            next = both.network();
        }
        merged.push(next);
    }
    merged
}
