//! The hosts and role groups of a `kind: Cluster` file.

use kjinja_core::source::{At, Budget, Result, near_miss};
use kjinja_core::yaml::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{BlankedFile, WrittenScalar};
use super::{ClusterProblem, Machine};
use crate::host_list::{ListedGroup, ListedHost, ListedVariable};
use crate::kubespray;

pub const ROLES: [&str; 5] = ["control-plane", "master", "worker", "etcd", "registry"];

pub fn machine(host: &Node, source: &BlankedFile) -> Result<(Machine, ListedHost)> {
    let field = |key| source.at(host, key);
    let name = field("name").ok_or_else(|| source.invalid("this host has no `name`", host))?;
    let Some(mut internal) = field("internalAddress").or_else(|| field("address")) else {
        return Err(source.invalid("this host has neither `address` nor `internalAddress`", host));
    };
    let mut variables = Vec::new();
    if let Some((first, second)) = internal.text.clone().split_once(',') {
        variables.push(ListedVariable::new(kubespray::NODE_ADDRESS_V6, second.trim(), &internal.span));
        internal.text = first.trim().to_owned();
    }
    let address = field("address").unwrap_or_else(|| internal.clone());
    let is_arm = field("arch").is_some_and(|arch| arch.text == "arm64");
    let machine = Machine { name, address, internal, port: field("port"), is_arm };
    variables.extend(connection(&machine, field("user")));
    let listed = ListedHost { name: machine.name.text.clone(), span: machine.name.span.clone(), variables };
    Ok((machine, listed))
}

/// The variables that say how a host is reached.
pub fn connection(machine: &Machine, user: Option<WrittenScalar>) -> Vec<ListedVariable> {
    let mut variables =
        vec![machine.address.as_variable("ansible_host"), machine.internal.as_variable(kubespray::NODE_ADDRESS)];
    variables.extend(user.map(|user| user.as_variable("ansible_user")));
    if let Some(port) = &machine.port {
        variables.push(ListedVariable::new("ansible_port", port.number(), &port.span));
    }
    variables
}

pub fn repeats(machines: &[Machine]) -> Vec<ClusterProblem> {
    let mut objections = Vec::new();
    let mut owners = FxHashMap::default();
    for (index, machine) in machines.iter().enumerate() {
        // Hosts behind one forwarded address differ in their ports.
        let port = machine.port.as_ref().map_or("22", |port| &port.text);
        for (key, own, port) in [
            ("name", &machine.name, ""),
            ("internalAddress", &machine.internal, ""),
            ("address", &machine.address, port),
        ] {
            let (first, written) = *owners.entry((key, &own.text, port)).or_insert((index, own));
            if first != index {
                let earlier = &machines[first].name.text;
                let message = format!("`{}` has the same `{key}` as the earlier host `{earlier}`", machine.name.text);
                objections.push(ClusterProblem::refuses(&own.span, message).beside(&written.span, "first here"));
                break;
            }
        }
    }
    objections
}

pub struct RoleGroup {
    pub name: WrittenScalar,
    /// With ranges expanded. They need not be among the hosts.
    pub members: Vec<WrittenScalar>,
}

impl RoleGroup {
    pub fn read(name: &Node, list: &Node, source: &BlankedFile, budget: &Budget) -> Result<Self> {
        let malformed = || source.invalid("a role group is a name with a list of hosts", name);
        if !list.is_list() && !list.is_null() {
            return Err(malformed());
        }
        let mut members = Vec::new();
        for item in list.items() {
            let member = source.written(item).ok_or_else(malformed)?;
            let Some((prefix, first, last)) = range(&member.text) else {
                members.push(member);
                continue;
            };
            for number in first..=last {
                budget.hosts(members.len() + 1).at(&member.span)?;
                members.push(WrittenScalar { text: format!("{prefix}{number}"), span: member.span.clone() });
            }
        }
        Ok(Self { name: source.written(name).ok_or_else(malformed)?, members })
    }

    /// Its name in kubespray's inventory.
    pub fn group(&self) -> &str {
        match &*self.name.text {
            "master" | "control-plane" => kubespray::CONTROL_PLANE,
            "worker" => kubespray::WORKERS,
            other => other,
        }
    }

    pub fn listed(&self) -> ListedGroup {
        let hosts = self.members.iter().map(|member| member.text.clone()).collect();
        ListedGroup { span: Some(self.name.span.clone()), hosts, ..ListedGroup::implied(self.group(), &[]) }
    }

    /// One for each entry that names a host which the file lacks.
    pub fn unknown_members(&self, machines: &[Machine]) -> Vec<ClusterProblem> {
        let known: FxHashSet<_> = machines.iter().map(|machine| &machine.name.text).collect();
        let mut unknown: Vec<_> = self.members.iter().filter(|member| !known.contains(&member.text)).collect();
        unknown.dedup_by_key(|member| member.span.start);
        let mut objections = Vec::new();
        for member in unknown {
            let message =
                format!("`{}` is in the role group `{}`, but not among the hosts", member.text, self.name.text);
            let mut objection = ClusterProblem::refuses(&member.span, message);
            let written = member.span.text().trim_matches(['"', '\'']);
            if written.contains('[') && (written.contains("[0") || !written.ends_with(']') || member.text.contains('['))
            {
                objection = objection.help(
                    "KubeKey's ranges are of numbers, and lose their leading zeros and whatever follows them: list these hosts one by one",
                );
            } else if let Some(meant) = near_miss(&member.text, machines.iter().map(|machine| &machine.name.text)) {
                objection = objection.help(format!("add it to `hosts`, unless you meant `{meant}`"));
            }
            objections.push(objection);
        }
        objections
    }

    pub fn even_etcd(&self) -> Option<ClusterProblem> {
        let count = self.members.iter().map(|member| &member.text).collect::<FxHashSet<_>>().len();
        if self.group() != kubespray::ETCD || count == 0 || !count.is_multiple_of(2) {
            return None;
        }
        let message = format!("etcd has {count} members, which survive no more failures than {} would", count - 1);
        Some(ClusterProblem::warns(&self.name.span, message).help("use an odd number, which kubespray insists on"))
    }
}

/// The text before the first `[1:3]`, and its bounds.
fn range(member: &str) -> Option<(&str, u32, u32)> {
    member.match_indices('[').find_map(|(start, _)| {
        let (bounds, _) = member[start + 1..].split_once(']')?;
        let (first, last) = bounds.split_once(':')?;
        Some((&member[..start], first.parse().ok()?, last.parse().ok()?))
    })
}
