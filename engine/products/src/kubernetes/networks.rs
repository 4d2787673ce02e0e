//! Whether a cluster's pod, service and node networks overlap. No program checks that: the cluster comes up, and then
//! loses packets.

use std::net::IpAddr;

use ipnet::IpNet;

use super::components::{KUBEADM_GROUP, extra_flags};
use super::{identities, scalars};
use crate::document::{Document, Field};
use crate::{Complaint, Complaints, FaultKind};

/// The addresses that a node's own configuration gives it.
pub fn node_addresses(documents: &[Document]) -> Vec<IpAddr> {
    let mut fields = Vec::new();
    for identity in identities(documents) {
        let root = identity.root;
        if identity.kind == "KubeletConfiguration" {
            fields.push(root.get("address"));
        } else if identity.group() == KUBEADM_GROUP {
            fields.push(root.at("localAPIEndpoint.advertiseAddress"));
            fields.push(root.at("controlPlane.localAPIEndpoint.advertiseAddress"));
            let flags = extra_flags(root.at("nodeRegistration.kubeletExtraArgs"));
            fields.extend(flags.filter(|flag| flag.name == "node-ip").map(|flag| flag.value));
        }
    }
    let written = fields.into_iter().filter_map(Field::text).flat_map(|text| text.split(','));
    written.filter_map(scalars::address).filter(|address| !address.is_unspecified() && !address.is_loopback()).collect()
}

fn networks(field: Field<'_>) -> Vec<IpNet> {
    field.text().unwrap_or_default().split(',').filter_map(scalars::network).collect()
}

/// Judges the networks of a kubeadm configuration. `nodes` has each node's name with one of its addresses.
pub fn overlaps(documents: &[Document], nodes: &[(&str, IpAddr)]) -> Vec<Complaint> {
    const DEFAULT_SERVICES: &str = "10.96.0.0/12";
    let mut complaints = Complaints::new("Kubernetes");
    for identity in identities(documents).filter(|it| it.group() == KUBEADM_GROUP && it.kind == "ClusterConfiguration")
    {
        let pods = identity.root.at("networking.podSubnet");
        let services = identity.root.at("networking.serviceSubnet");
        let mut service_networks = networks(services);
        // A file that says nothing of networks may only be there to list images.
        if services.is_empty() && !networks(pods).is_empty() {
            service_networks.extend(scalars::network(DEFAULT_SERVICES));
        }
        for network in networks(pods) {
            if let Some(other) = service_networks.iter().find(|it| it.contains(&network) || network.contains(*it)) {
                let message = format!("has {network}, which overlaps {other} of `networking.serviceSubnet`");
                complaints.refuse(pods, message).beside(services, "the services' network");
            }
        }
        for (field, networks) in [(pods, networks(pods)), (services, service_networks)] {
            for network in networks {
                if let Some((name, address)) = nodes.iter().find(|(_, address)| network.contains(address)) {
                    complaints
                        .refuse(field, format!("has {network}, which holds {address}, the address of the node {name}"));
                }
            }
        }
    }
    let mut complaints = complaints.into_vec();
    for complaint in &mut complaints {
        complaint.fault = FaultKind::Overlap;
        complaint.help("give pods, services and nodes three separate ranges");
    }
    complaints
}
