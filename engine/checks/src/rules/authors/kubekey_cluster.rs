//! `kubekey-cluster`: a KubeKey file that describes a cluster that cannot work.

use std::net::IpAddr;

use ipnet::IpNet;
use kjinja_core::source::near_miss;
use kjinja_project::inventory::kubekey::{Cluster, Field, Machine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::Severity;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "kubekey-cluster",
    about: "A KubeKey file has unknown or repeated hosts, an even number of etcd members, or networks that overlap.",
    page: include_str!("pages/kubekey-cluster.md"),
};

pub(super) fn check(cluster: &Cluster, findings: &mut Findings) {
    let mut report =
        |severity, field: &Field, draft| findings.report(&RULE, severity, Some(&field.span), None, || draft);
    let mut error = |field: &Field, draft| report(Severity::Error, field, draft);
    repeats(cluster, &mut error);
    unknown_members(cluster, &mut error);
    networks(cluster, &mut error);
    for etcd in cluster.role_groups.iter().filter(|group| group.name.text == "etcd") {
        let count = etcd.members.iter().map(|member| &member.text).collect::<FxHashSet<_>>().len();
        if count > 0 && count.is_multiple_of(2) {
            let mut draft = Draft::new(format!(
                "etcd has {count} members, which survive no more failures than {} would",
                count - 1
            ));
            draft.help = Some("use an odd number, which kubespray insists on".to_owned());
            report(Severity::Warning, &etcd.name, draft);
        }
    }
}

fn with_related(message: String, other: &Field, label: &str) -> Draft {
    Draft { related: vec![(other.span.clone(), label.to_owned())], ..Draft::new(message) }
}

type FieldOf = fn(&Machine) -> &Field;

fn repeats(cluster: &Cluster, error: &mut impl FnMut(&Field, Draft)) {
    let mut owners = FxHashMap::<_, &Machine>::default();
    for machine in &cluster.machines {
        // Hosts behind one forwarded address differ in their ports.
        let port = machine.port.as_ref().map_or("22", |port| &port.text);
        let fields: [(_, FieldOf, _); 3] = [
            ("name", |it| &it.name, ""),
            ("internalAddress", |it| &it.internal, ""),
            ("address", |it| &it.address, port),
        ];
        for (key, field, port) in fields {
            let first = *owners.entry((key, &field(machine).text, port)).or_insert(machine);
            if !std::ptr::eq(first, machine) {
                let message =
                    format!("`{}` has the same `{key}` as the earlier host `{}`", machine.name.text, first.name.text);
                error(field(machine), with_related(message, field(first), "first here"));
                break;
            }
        }
    }
}

fn unknown_members(cluster: &Cluster, error: &mut impl FnMut(&Field, Draft)) {
    for group in &cluster.role_groups {
        let mut unknown: Vec<_> =
            group.members.iter().filter(|member| cluster.machine(&member.text).is_none()).collect();
        unknown.dedup_by_key(|member| member.span.start);
        for member in unknown {
            let mut draft = Draft::new(format!(
                "`{}` is in the role group `{}`, but not among the hosts",
                member.text, group.name.text
            ));
            let meant = near_miss(&member.text, cluster.machines.iter().map(|machine| &machine.name.text));
            draft.help = meant.map(|meant| format!("add it to `hosts`, unless you meant `{meant}`"));
            error(member, draft);
        }
    }
}

fn networks(cluster: &Cluster, error: &mut impl FnMut(&Field, Draft)) {
    let mut earlier = Vec::<(IpNet, &Field)>::new();
    for (kind, field) in [("pod", &cluster.pod_network), ("service", &cluster.service_network)] {
        let Some(field) = field else { continue };
        for text in field.text.split(',').map(str::trim) {
            let Ok(network) = text.parse::<IpNet>() else {
                error(field, Draft::new(format!("the {kind} network `{text}` is not an address with a prefix length")));
                continue;
            };
            let is_inside =
                |address: &&Field| address.text.parse::<IpAddr>().is_ok_and(|address| network.contains(&address));
            let mut addresses = cluster
                .machines
                .iter()
                .flat_map(|machine| [&machine.internal, &machine.address])
                .chain(&cluster.endpoint);
            if let Some((other, place)) =
                earlier.iter().find(|(other, _)| other.contains(&network) || network.contains(other))
            {
                error(
                    field,
                    with_related(
                        format!("the {kind} network {network} overlaps the pod network {other}"),
                        place,
                        "the pod network",
                    ),
                );
            } else if let Some(address) = addresses.find(is_inside) {
                let message =
                    format!("the {kind} network {network} holds {}, an address of the nodes' network", address.text);
                error(field, with_related(message, address, "this address"));
            }
            earlier.push((network, field));
        }
    }
}
