//! Rules across the fields of kubeadm's configuration.

use ipnet::IpNet;

use super::super::judge::{Judge, go_text, is_given, is_off};
use super::super::{DocumentType, Release, api, forms, scalars};
use super::{KUBEADM_GROUP, flags};
use crate::document::Field;
use crate::{Complaint, Reaction};

/// What kubeadm asks of a file's documents together.
pub(in crate::kubernetes) fn file(roots: &[Field<'_>], release: Release) -> Vec<Complaint> {
    let mut judge = Judge::new("kubeadm", release);
    for root in roots.iter().filter(|root| is_given(**root)) {
        judge.require(root.get("apiVersion"), "in each document");
        judge.require(root.get("kind"), "in each document");
    }
    let own = roots.iter().filter_map(|root| DocumentType::of(*root)).filter(|it| it.group() == KUBEADM_GROUP);
    let mut kinds = Vec::new();
    for DocumentType { root, kind, .. } in own {
        if kinds.contains(&kind) {
            judge.reject(root.get("kind"), "the file already has a document of that kind");
        }
        kinds.push(kind);
    }
    judge.complaints.into_vec()
}

pub(super) fn cluster(cluster: Field<'_>, judge: &mut Judge) {
    flags::kubeadm_gates(cluster.get("featureGates"), judge);
    flags::check(cluster.at("apiServer.extraArgs"), "kube-apiserver", "the API server", judge);
    flags::check(cluster.at("controllerManager.extraArgs"), "kube-controller-manager", "the controller manager", judge);
    flags::check(cluster.at("scheduler.extraArgs"), "kube-scheduler", "the scheduler", judge);

    let services = cluster.at("networking.serviceSubnet");
    for network in subnets(services, judge) {
        let host_bits = network.max_prefix_len() - network.prefix_len();
        if host_bits > 20 && !judge.release.is_from(35) {
            judge.reject(
                services,
                format!("that is too large: its mask must be /{} or longer", network.max_prefix_len() - 20),
            );
        } else if host_bits < 4 {
            judge.reject(services, "that is too small: it needs at least 10 addresses");
        }
    }
    let pods = cluster.at("networking.podSubnet");
    let pod_networks = subnets(pods, judge);
    for network in &pod_networks {
        let arguments = cluster.at("controllerManager.extraArgs");
        let (flag, default) = match network {
            IpNet::V4(_) => ("node-cidr-mask-size-ipv4", 24),
            IpNet::V6(_) => ("node-cidr-mask-size-ipv6", 64),
        };
        let flag = if pod_networks.len() > 1 { flag } else { "node-cidr-mask-size" };
        node_mask(pods, *network, (flag, default), arguments, judge);
    }
}

/// One network, or one of each family.
fn subnets(field: Field<'_>, judge: &mut Judge) -> Vec<IpNet> {
    let Some(text) = field.text().filter(|text| !text.is_empty()) else { return Vec::new() };
    let Some(networks) = text.split(',').map(scalars::network).collect::<Option<Vec<_>>>() else {
        judge.reject(field, forms::NETWORK.rule());
        return Vec::new();
    };
    if !is_one_or_dual(&networks) {
        judge.reject(field, "it must be one network, or one of IPv4 and one of IPv6");
    }
    networks
}

pub(super) fn is_one_or_dual(networks: &[IpNet]) -> bool {
    matches!(networks, [_] | [IpNet::V4(_), IpNet::V6(_)] | [IpNet::V6(_), IpNet::V4(_)])
}

/// Each node gets a part of the pods' network, of the size that a flag gives.
fn node_mask(pods: Field<'_>, network: IpNet, (flag, default): (&str, u8), arguments: Field<'_>, judge: &mut Judge) {
    let value_of = |flag: &str| flags::extra_flags(arguments).filter(|it| it.name == flag).last().map(|it| it.value);
    // Then the network plugin hands the addresses out.
    if value_of("allocate-node-cidrs").is_some_and(|value| value.is_unknown() || value.text() == Some("false")) {
        return;
    }
    let given = value_of(flag);
    let are_all_named = arguments.is_closed() && arguments.items().all(|item| !item.get("name").is_unknown());
    let mask = match given {
        Some(value) => value.text().and_then(|text| text.parse().ok()),
        None => are_all_named.then_some(default),
    };
    let Some(mask) = mask else { return };
    let rule = match mask.checked_sub(network.prefix_len()) {
        None => format!("that is smaller than one node's part of it: `{flag}` is {mask}"),
        Some(17..) => format!("its mask cannot be over 16 bits shorter than a node's: `{flag}` is {mask}"),
        Some(_) => return,
    };
    let complaint = judge.reject(pods, rule);
    if let Some(value) = given {
        complaint.beside(value, "a node's mask");
    }
}

pub(super) fn node(node: Field<'_>, judge: &mut Judge) {
    flags::check(node.get("kubeletExtraArgs"), "kubelet", "the kubelet", judge);
    judge.expect(node.get("name"), forms::SUBDOMAIN);
    // kubeadm takes any taint, and fails only when it puts it on the node.
    let mut later = Judge::new("the API server", judge.release);
    for taint in node.get("taints").items() {
        api::taint(taint, &mut later);
    }
    judge.complaints.absorb(later.complaints.at_most(Reaction::MayRefuse));
    let ignored = node.get("ignorePreflightErrors");
    let all = ignored.items().find(|item| item.text().is_some_and(|text| text.eq_ignore_ascii_case("all")));
    if let Some(all) = all.filter(|all| ignored.items().any(|item| item.is_set() && item.text() != all.text())) {
        judge.reject(all, "then no other check can be listed");
    }
}

pub(super) fn join(join: Field<'_>, judge: &mut Judge) {
    let by_token = join.at("discovery.bootstrapToken");
    if is_given(by_token) && is_off(by_token.get("unsafeSkipCAVerification")) {
        judge.require(by_token.get("caCertHashes"), "unless `unsafeSkipCAVerification` is true");
    }
    let authority = join.get("caCertPath");
    if authority.text().is_some_and(|text| !text.is_empty() && !text.ends_with(".crt")) {
        judge.reject(authority, "it must end in `.crt`");
    }
    let source = join.at("discovery.file.kubeConfigPath");
    if source.text().is_some_and(|text| text.contains("://")) {
        judge.expect(source, forms::HTTPS_URL);
    }
}

pub(super) fn external_etcd(etcd: Field<'_>, judge: &mut Judge) {
    if is_given(etcd.get("certFile")) || is_given(etcd.get("keyFile")) {
        for name in ["caFile", "certFile", "keyFile"] {
            judge.require(etcd.get(name), "when etcd is reached with a certificate");
        }
    }
    if ["caFile", "certFile", "keyFile"].iter().any(|name| go_text(etcd.get(name)).is_some_and(|it| !it.is_empty())) {
        judge.expect_each(etcd.get("endpoints"), forms::HTTPS_URL);
    }
}
