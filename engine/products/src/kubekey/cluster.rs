//! The `kind: Cluster` file of KubeKey 1 to 3.

use kjinja_core::source::{Budget, Result, near_miss};
use kjinja_core::value::Value;
use kjinja_core::yaml::Node;

use super::hosts::{self, ROLES, RoleGroup};
use super::source::{BlankedFile, entry, node_at};
use super::{Cluster, ClusterProblem, networks, settings};
use crate::host_list::{HostList, ListedGroup, ListedVariable};
use crate::kubespray::{CLUSTER, CONTROL_PLANE, ETCD, WORKERS};

const DEFAULT_DOMAIN: &str = "cluster.local";
const DEFAULT_PORT: i64 = 6443;

pub fn read(root: &Node, source: &BlankedFile, budget: &Budget) -> Result<Cluster> {
    let host_nodes = node_at(root, "spec.hosts").map_or(&[][..], Node::items);
    let Some((spec_key, spec)) = entry(root, "spec").filter(|_| !host_nodes.is_empty()) else {
        return Err(source.invalid("this KubeKey cluster lists no `spec.hosts`", root.get("kind").unwrap_or(root)));
    };
    let mut host_list = HostList::default();
    let mut machines = Vec::new();
    for host in host_nodes {
        let (machine, listed) = hosts::machine(host, source)?;
        machines.push(machine);
        host_list.hosts.push(listed);
    }
    let mut roles = Vec::new();
    for (name, members) in node_at(spec, "roleGroups").map_or(&[][..], Node::entries) {
        roles.push(RoleGroup::read(name, members, source, budget)?);
    }
    host_list.groups.push(ListedGroup::implied(CLUSTER, &[CONTROL_PLANE, WORKERS]));
    host_list.groups.extend(roles.iter().map(RoleGroup::listed));
    host_list.groups.push(ListedGroup::all(variables(spec, source)));

    let mut objections = settings::check(root, spec, source);
    objections.extend(hosts::repeats(&machines));
    objections.extend(roles.iter().flat_map(|role| role.unknown_members(&machines)));
    objections.extend(missing_roles(&roles, spec_key, spec, source));
    objections.extend(networks::overlaps(spec, &machines, source));
    objections.extend(roles.iter().filter_map(RoleGroup::even_etcd));
    let split_network = networks::split(spec, &machines, source);
    Ok(Cluster { split_network, ..Cluster::new(source, host_list, machines, objections) })
}

/// The settings that kubespray has too, under its names.
fn variables(spec: &Node, source: &BlankedFile) -> Vec<ListedVariable> {
    let field = |keys| source.at(spec, keys);
    let mut variables = Vec::new();
    for (name, keys) in [
        ("cluster_name", "kubernetes.clusterName"),
        ("dns_domain", "kubernetes.dnsDomain"),
        ("kube_network_plugin", "network.plugin"),
        ("kube_pods_subnet", "network.kubePodsCIDR"),
        ("kube_service_addresses", "network.kubeServiceCIDR"),
    ] {
        if let Some(written) = field(keys) {
            // A second network is for IPv6.
            let first = written.text.split(',').next().unwrap_or_default();
            variables.push(ListedVariable::new(name, first, &written.span));
        }
    }
    // kubespray would take the domain from the cluster's name, which KubeKey does not.
    if let (Some(name), None) = (field("kubernetes.clusterName"), field("kubernetes.dnsDomain")) {
        variables.push(ListedVariable::new("dns_domain", DEFAULT_DOMAIN, &name.span));
    }
    if let Some(address) = field("controlPlaneEndpoint.address") {
        let domain = field("controlPlaneEndpoint.domain");
        variables.extend(domain.map(|domain| domain.as_variable("apiserver_loadbalancer_domain_name")));
        let port = field("controlPlaneEndpoint.port").map_or(DEFAULT_PORT.into(), |port| port.number());
        let balancer = Value::record([("address", address.text.as_str().into()), ("port", port)]);
        variables.push(ListedVariable::new("loadbalancer_apiserver", balancer, &address.span));
    }
    variables
}

fn missing_roles(roles: &[RoleGroup], spec_key: &Node, spec: &Node, source: &BlankedFile) -> Vec<ClusterProblem> {
    let has = |group| roles.iter().any(|role| role.group() == group && !role.members.is_empty());
    let place = |keys| source.span(entry(spec, keys).map_or(spec_key, |(key, _)| key));
    let mut objections = Vec::new();
    if !has(CONTROL_PLANE) {
        let objection = ClusterProblem::refuses(&place("roleGroups"), "this cluster has no control plane");
        objections.push(objection.help("list a host in the role group `control-plane`"));
    }
    let is_k3s = ["kubernetes.type", "kubernetes.version"]
        .iter()
        .any(|keys| source.at(spec, keys).is_some_and(|written| written.text.ends_with("k3s")));
    let installs_etcd = match source.at(spec, "etcd.type") {
        Some(kind) => kind.text == "kubekey" || (kind.text == "kubeadm" && is_k3s),
        None => true,
    };
    if installs_etcd && !has(ETCD) {
        let objection =
            ClusterProblem::refuses(&place("etcd"), "KubeKey is to install etcd, but no host has that role");
        objections.push(objection.help("list a host in the role group `etcd`, or choose another `etcd.type`"));
    }
    for name in roles.iter().map(|role| &role.name).filter(|name| !ROLES.contains(&&*name.text)) {
        if let Some(meant) = near_miss(&name.text, ROLES) {
            let objection = ClusterProblem::warns(&name.span, format!("KubeKey knows no role `{}`", name.text));
            objections.push(objection.help(format!("did you mean `{meant}`?")));
        }
    }
    objections
}
