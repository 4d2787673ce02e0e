//! How the networks of a `kind: Cluster` file lie to its hosts and to each other.

use std::net::IpAddr;

use ipnet::IpNet;
use kjinja_core::source::Span;
use kjinja_core::yaml::Node;

use super::source::{BlankedFile, WrittenScalar};
use super::{ClusterProblem, Machine};

/// Each kind, its key and its default.
const NETWORKS: [(&str, &str, &str); 2] =
    [("pod", "network.kubePodsCIDR", "10.233.64.0/18"), ("service", "network.kubeServiceCIDR", "10.233.0.0/18")];
const ENDPOINT: &str = "controlPlaneEndpoint.address";

struct ClusterNetwork {
    /// As a sentence names it.
    title: String,
    key: &'static str,
    range: IpNet,
    /// `None` for a default.
    span: Option<Span>,
}

pub fn overlaps(spec: &Node, machines: &[Machine], source: &BlankedFile) -> Vec<ClusterProblem> {
    let mut objections = Vec::new();
    let mut networks = Vec::new();
    for (kind, key, default) in NETWORKS {
        let written = source.at(spec, key);
        let span = written.as_ref().map(|written| &written.span);
        let whose = if written.is_some() { "the" } else { "KubeKey's default" };
        for text in written.as_ref().map_or(default, |written| &written.text).split(',').map(str::trim) {
            if let Ok(range) = text.parse() {
                networks.push(ClusterNetwork {
                    title: format!("{whose} {kind} network {range}"),
                    key,
                    range,
                    span: span.cloned(),
                });
            } else if let Some(span) = span {
                let message = format!("the {kind} network `{text}` is not an address with a prefix length");
                objections.push(ClusterProblem::refuses(span, message));
            }
        }
    }
    let endpoint = source.at(spec, ENDPOINT);
    let addresses: Vec<_> = machines.iter().flat_map(|it| [&it.internal, &it.address]).chain(&endpoint).collect();
    for (index, network) in networks.iter().enumerate() {
        let overlap = networks[..index].iter().find_map(|earlier| network.overlap_with(earlier));
        objections.extend(overlap.or_else(|| network.holding_one_of(&addresses)));
    }
    objections
}

impl ClusterNetwork {
    fn overlap_with(&self, other: &Self) -> Option<ClusterProblem> {
        if !self.range.contains(&other.range) && !other.range.contains(&self.range) {
            return None;
        }
        let message = format!("{} overlaps {}", self.title, other.title);
        Some(match (&self.span, &other.span) {
            (Some(own), Some(others)) => ClusterProblem::refuses(own, message).beside(others, "the other network"),
            (own, others) => ClusterProblem::refuses(own.as_ref().or(others.as_ref())?, message),
        })
    }

    fn holding_one_of(&self, addresses: &[&WrittenScalar]) -> Option<ClusterProblem> {
        let inside = addresses.iter().find(|it| it.text.parse::<IpAddr>().is_ok_and(|it| self.range.contains(&it)))?;
        let message = format!("{} holds {}, an address of the nodes' network", self.title, inside.text);
        Some(match &self.span {
            Some(own) => ClusterProblem::refuses(own, message).beside(&inside.span, "this address"),
            None => {
                ClusterProblem::refuses(&inside.span, message).help(format!("set `{}` to another network", self.key))
            }
        })
    }
}

/// The file gives no prefix lengths, so a network is the smallest that holds its addresses, and at least a usual subnet.
fn network_of<'a>(written: impl Iterator<Item = &'a WrittenScalar>) -> Option<IpNet> {
    let mut addresses = written.filter_map(|address| address.text.parse::<IpAddr>().ok());
    let first = addresses.next()?;
    let mut network = IpNet::new(first, if first.is_ipv4() { 24 } else { 64 }).ok()?.trunc();
    for address in addresses {
        while !network.contains(&address) {
            network = network.supernet()?;
        }
    }
    Some(network)
}

/// Whether the control plane's address lies outside the network that the hosts use among themselves.
pub fn split(spec: &Node, machines: &[Machine], source: &BlankedFile) -> Option<ClusterProblem> {
    let endpoint = source.at(spec, ENDPOINT)?;
    let address: IpAddr = endpoint.text.parse().ok()?;
    let internal = network_of(machines.iter().map(|machine| &machine.internal))?;
    if internal.contains(&address) || address.is_loopback() {
        return None;
    }
    let message = format!("the control-plane endpoint {address} lies outside the hosts' internal network, {internal}");
    let mut objection = ClusterProblem::warns(&endpoint.span, message)
        .beside(&machines.first()?.internal.span, "the cluster uses this network")
        .help(format!(
            "give the endpoint an address in {internal}, or make sure that every node and pod has a route to it"
        ));
    if let Some(outer) = network_of(machines.iter().map(|machine| &machine.address))
        && outer.contains(&address)
    {
        objection.label = format!("this is on {outer}, the network of the hosts' `address`");
    }
    Some(objection)
}
