//! `split-network`: the control plane's address lies outside the network that the hosts use among themselves.

use std::net::IpAddr;

use ipnet::IpNet;
use kjinja_project::inventory::kubekey::{Cluster, Field};

use super::warn;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "split-network",
    about: "A KubeKey cluster's control-plane endpoint lies outside the hosts' internal network.",
    page: include_str!("pages/split-network.md"),
};

/// The file gives no prefix lengths, so a network is the smallest that holds its addresses, and at least a usual subnet.
fn network_of<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<IpNet> {
    let mut addresses = fields.filter_map(|field| field.text.parse::<IpAddr>().ok());
    let first = addresses.next()?;
    let smallest = IpNet::new(first, if first.is_ipv4() { 24 } else { 64 }).ok()?.trunc();
    addresses.try_fold(smallest, |network, address| {
        std::iter::successors(Some(network), IpNet::supernet).find(|wider| wider.contains(&address))
    })
}

pub(super) fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(endpoint) = &cluster.endpoint else { return };
    let Ok(address) = endpoint.text.parse::<IpAddr>() else { return };
    let Some(internal) = network_of(cluster.machines.iter().map(|machine| &machine.internal)) else { return };
    if internal.contains(&address) || address.is_loopback() {
        return;
    }
    let mut draft = Draft::new(format!(
        "the control-plane endpoint {address} lies outside the hosts' internal network, {internal}"
    ));
    if let Some(outer) =
        network_of(cluster.machines.iter().map(|machine| &machine.address)).filter(|outer| outer.contains(&address))
    {
        draft.label = format!("this is on {outer}, the network of the hosts' `address`");
    }
    draft.related.extend(
        cluster.machines.first().map(|first| (first.internal.span.clone(), "the cluster uses this network".to_owned())),
    );
    draft.help = Some(format!(
        "give the endpoint an address in {internal}, or make sure that every node and pod has a route to it"
    ));
    warn(findings, &RULE, &endpoint.span, draft);
}
