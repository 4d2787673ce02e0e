//! The `kind: Inventory` file of KubeKey 4.

use kjinja_core::source::{Result, near_miss};
use kjinja_core::value::Value;
use kjinja_core::yaml::Node;

use super::source::{BlankedFile, WrittenScalar, names_secret, node_at};
use super::{Cluster, ClusterProblem, Machine, hosts};
use crate::host_list::{HostList, ListedGroup, ListedHost, ListedVariable};
use crate::kubespray::{CLUSTER, CONTROL_PLANE, NODE_ADDRESS, NODE_ADDRESS_V6, WORKERS};

/// KubeKey's name for kubespray's workers.
const OWN_WORKERS: &str = "kube_worker";

pub fn read(root: &Node, source: &BlankedFile) -> Result<Cluster> {
    let entries = |keys| node_at(root, keys).map_or(&[][..], Node::entries);
    if let Some(hosts) = node_at(root, "spec.hosts").filter(|hosts| !hosts.is_map() && !hosts.is_null()) {
        return Err(source.invalid("in a KubeKey inventory, `hosts` is a dict by their names", hosts));
    }
    let mut list = HostList::default();
    let mut machines = Vec::new();
    for (name, settings) in entries("spec.hosts") {
        let name = source.written(name).ok_or_else(|| source.invalid("this host has no name", name))?;
        let (machine, listed) = host(name, settings, source);
        machines.push(machine);
        list.hosts.push(listed);
    }
    let mut objections = hosts::repeats(&machines);
    let group_names: Vec<_> = entries("spec.groups").iter().filter_map(|(name, _)| name.as_str()).collect();
    for (name, body) in entries("spec.groups") {
        let name = source.written(name).ok_or_else(|| source.invalid("this group has no name", name))?;
        let variables = variables(node_at(body, "vars"), source);
        let mut group = ListedGroup { span: Some(name.span), variables, ..ListedGroup::implied(&name.text, &[]) };
        for member in names(body, "hosts", source)? {
            if list.hosts.iter().all(|host| host.name != member.text) {
                objections.extend(misspelt(&member, "host", machines.iter().map(|machine| &*machine.name.text)));
                list.hosts.push(ListedHost { name: member.text.clone(), span: member.span, variables: Vec::new() });
            }
            group.hosts.push(member.text);
        }
        for child in names(body, "groups", source)? {
            if !group_names.contains(&&*child.text) {
                objections.extend(misspelt(&child, "group", group_names.iter().copied()));
            }
            group.children.push(child.text);
        }
        list.groups.push(group);
    }
    if list.hosts.is_empty() {
        return Err(source.invalid("this KubeKey inventory lists no hosts", root.get("kind").unwrap_or(root)));
    }
    if group_names.contains(&OWN_WORKERS) {
        list.groups.push(ListedGroup::implied(WORKERS, &[OWN_WORKERS]));
    }
    list.groups.push(ListedGroup::implied(CLUSTER, &[CONTROL_PLANE, WORKERS]));
    list.groups.push(ListedGroup::all(variables(node_at(root, "spec.vars"), source)));
    Ok(Cluster::new(source, list, machines, objections))
}

fn host(name: WrittenScalar, settings: &Node, source: &BlankedFile) -> (Machine, ListedHost) {
    let field = |keys| source.at(settings, keys);
    let address = field("connector.host").unwrap_or_else(|| name.clone());
    let internal = field("internal_ipv4");
    let has_internal = internal.is_some();
    let internal = internal.unwrap_or_else(|| address.clone());
    let machine = Machine { name, address, internal, port: field("connector.port"), is_arm: false };
    let mut all = hosts::connection(&machine, field("connector.user"));
    // Without one, KubeKey asks the host, as kubespray does.
    all.retain(|variable| has_internal || variable.name != NODE_ADDRESS);
    all.extend(field("internal_ipv6").map(|address| address.as_variable(NODE_ADDRESS_V6)));
    if let Some(kind) = field("connector.type").filter(|kind| kind.text == "local") {
        all.push(kind.as_variable("ansible_connection"));
    }
    all.extend(variables(Some(settings), source));
    let listed = ListedHost { name: machine.name.text.clone(), span: machine.name.span.clone(), variables: all };
    (machine, listed)
}

fn names(group: &Node, key: &str, source: &BlankedFile) -> Result<Vec<WrittenScalar>> {
    let Some(list) = node_at(group, key).filter(|list| !list.is_null()) else { return Ok(Vec::new()) };
    let names: Option<Vec<_>> = list.items().iter().map(|item| source.written(item)).collect();
    let malformed = || source.invalid(&format!("a group's `{key}` is a list of names"), list);
    names.filter(|_| list.is_list()).ok_or_else(malformed)
}

/// A name that nothing declares is allowed, so only one that is close to a declared name is suspect.
fn misspelt<'a>(name: &WrittenScalar, noun: &str, declared: impl Iterator<Item = &'a str>) -> Option<ClusterProblem> {
    let meant = near_miss(&name.text, declared)?;
    let objection = ClusterProblem::warns(&name.span, format!("this file declares no {noun} `{}`", name.text));
    Some(objection.help(format!("add it, unless you meant `{meant}`")))
}

fn variables(map: Option<&Node>, source: &BlankedFile) -> Vec<ListedVariable> {
    let mut variables = Vec::new();
    for (key, value) in map.map_or(&[][..], Node::entries) {
        if let Some(name) = key.as_str().filter(|_| !names_secret(key)) {
            variables.push(ListedVariable::new(name, plain_data(value), &source.span(key)));
        }
    }
    variables
}

/// Without secrets. Braces in it are for Go's templates, so no text is one of Jinja's.
fn plain_data(node: &Node) -> Value {
    if node.is_list() {
        return node.items().iter().map(plain_data).collect();
    }
    if node.is_map() {
        let entries = node.entries().iter().filter(|(key, _)| !names_secret(key));
        return Value::dict(entries.map(|(key, value)| (plain_data(key), plain_data(value))).collect());
    }
    let value = node.to_value();
    value.as_written().map(Value::from).unwrap_or(value)
}
