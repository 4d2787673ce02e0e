//! KubeKey's `kind: Cluster` file (v1alpha1 and v1alpha2), read as the kubespray inventory of the same cluster.
//!
//! The file holds passwords, often on the same line as a host's address. Every span that leaves this module points
//! into a copy in which they are blanked, so no excerpt can show one.

use std::rc::Rc;

use kjinja_core::source::{At, Budget, Error, ErrorKind, File, Result, Span};
use kjinja_core::value::Value;
use kjinja_core::yaml::{self, Node};
use rustc_hash::FxHashMap;

use super::groups::ALL;
use super::{Inventory, address};

const API_GROUP: &str = "kubekey.kubesphere.io/";

/// A scalar as it was written.
#[derive(Clone)]
pub struct Field {
    pub text: String,
    pub span: Span,
}

pub struct Machine {
    pub name: Field,
    /// For SSH. Each address stands in for the other if it is left out.
    pub address: Field,
    /// For the cluster's own traffic.
    pub internal: Field,
    internal_v6: Option<Field>,
    user: Option<Field>,
    pub port: Option<Field>,
}

pub struct RoleGroup {
    pub name: Field,
    /// With ranges expanded; they need not be among the hosts.
    pub members: Vec<Field>,
}

pub struct Cluster {
    pub path: Rc<str>,
    pub machines: Vec<Machine>,
    pub role_groups: Vec<RoleGroup>,
    /// The control plane's address.
    pub endpoint: Option<Field>,
    pub pod_network: Option<Field>,
    pub service_network: Option<Field>,
    positions: FxHashMap<String, usize>,
    /// By the name of kubespray's variable.
    settings: Vec<(&'static str, Value, Span)>,
}

impl Cluster {
    /// `None` if the file is not KubeKey's.
    pub(super) fn read(file: &Rc<File>, budget: &Budget) -> Result<Option<Self>> {
        if !file.text.lines().any(|line| line.contains("apiVersion") && line.contains(API_GROUP)) {
            return Ok(None);
        }
        // Where the syntax is broken, the passwords cannot be found, so no text may be shown.
        let documents = yaml::parse_documents(&File::secret(&file.path, &file.text), budget)?.nodes;
        let is_cluster = |root: &&Node| {
            let field = |key| root.get(key).and_then(Node::as_str).unwrap_or("");
            field("kind") == "Cluster" && field("apiVersion").starts_with(API_GROUP)
        };
        let Some(root) = documents.iter().find(is_cluster) else { return Ok(None) };
        let mut bytes = file.text.as_bytes().to_vec();
        documents.iter().for_each(|document| blank_secrets(document, false, &mut bytes));
        let blanked =
            if file.is_secret { file.clone() } else { File::new(&file.path, &String::from_utf8_lossy(&bytes)) };
        ClusterReader { blanked, budget }.cluster(root).map(Some)
    }

    pub fn machine(&self, name: &str) -> Option<&Machine> {
        self.machines.get(*self.positions.get(name)?)
    }

    pub(super) fn add_to(&self, inventory: &mut Inventory) -> Result<()> {
        for machine in &self.machines {
            let host = inventory.declare_host(&machine.name.text, None, Some(&machine.name.span))?;
            inventory.join(host, ALL)?;
            for (name, field) in [
                ("ansible_host", Some(&machine.address)),
                ("ip", Some(&machine.internal)),
                ("ip6", machine.internal_v6.as_ref()),
                ("ansible_user", machine.user.as_ref()),
                ("ansible_port", machine.port.as_ref()),
            ] {
                if let Some(field) = field {
                    let value = if name == "ansible_port" { field.number() } else { field.text.as_str().into() };
                    inventory.set_host_variable(host, name, value, &field.span);
                }
            }
        }
        let cluster = inventory.declare_group("k8s_cluster", None)?;
        for name in ["kube_control_plane", "kube_node"] {
            let group = inventory.declare_group(name, None)?;
            inventory.add_child(cluster, group)?;
        }
        for role in &self.role_groups {
            let name = match &*role.name.text {
                "master" | "control-plane" => "kube_control_plane",
                "worker" => "kube_node",
                other => other,
            };
            let group = inventory.declare_group(name, Some(&role.name.span))?;
            for member in &role.members {
                if let Some(&host) = inventory.host_ids.get(&*member.text) {
                    inventory.join(host, group)?;
                }
            }
        }
        self.settings
            .iter()
            .try_for_each(|(name, value, span)| inventory.set_group_variable(ALL, name, value.clone(), span))
    }
}

impl Field {
    fn number(&self) -> Value {
        self.text.parse::<i64>().map_or_else(|_| self.text.as_str().into(), Value::from)
    }
}

/// Overwrites the value of each key that names a secret, keeping every offset and line.
fn blank_secrets(node: &Node, is_secret: bool, bytes: &mut [u8]) {
    if is_secret && node.as_scalar().is_some() {
        bytes[node.span.range()].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'*');
    }
    node.items().iter().for_each(|item| blank_secrets(item, is_secret, bytes));
    for (key, value) in node.entries() {
        let key = key.span.text().to_lowercase();
        let names_secret = ["pass", "privatekey", "secret", "token"].iter().any(|word| key.contains(word));
        blank_secrets(value, is_secret || names_secret, bytes);
    }
}

struct ClusterReader<'a> {
    blanked: Rc<File>,
    budget: &'a Budget,
}

impl ClusterReader<'_> {
    fn span(&self, node: &Node) -> Span {
        Span::new(&self.blanked, node.span.range())
    }

    fn invalid(&self, message: &str, node: &Node) -> Error {
        Error::new(ErrorKind::InvalidInventory, message).at(self.span(node))
    }

    /// KubeKey reads YAML 1.2, where `no` and `1:30` are text.
    fn field(&self, node: Option<&Node>) -> Option<Field> {
        let node = node.filter(|node| node.as_scalar().is_some() && !node.is_null())?;
        let text = node.as_str().unwrap_or(node.span.text()).trim();
        (!text.is_empty()).then(|| Field { text: text.to_owned(), span: self.span(node) })
    }

    fn cluster(&self, root: &Node) -> Result<Cluster> {
        let node = |section: &str| root.get("spec")?.get(section);
        let field = |section: &str, key: &str| self.field(node(section)?.get(key));
        let hosts = node("hosts").map_or(&[][..], Node::items);
        if hosts.is_empty() {
            return Err(self.invalid("this KubeKey cluster lists no `spec.hosts`", root.get("kind").unwrap_or(root)));
        }
        let machines = hosts.iter().map(|host| self.machine(host)).collect::<Result<Vec<_>>>()?;
        let roles = node("roleGroups").map_or(&[][..], Node::entries);
        let role_groups = roles.iter().map(|(name, members)| self.role_group(name, members)).collect::<Result<_>>()?;
        let endpoint = field("controlPlaneEndpoint", "address");
        let (pod_network, service_network) = (field("network", "kubePodsCIDR"), field("network", "kubeServiceCIDR"));

        let mut settings = Vec::new();
        for (name, field) in [
            ("cluster_name", field("kubernetes", "clusterName")),
            ("kube_network_plugin", field("network", "plugin")),
            ("kube_pods_subnet", pod_network.clone()),
            ("kube_service_addresses", service_network.clone()),
            ("apiserver_loadbalancer_domain_name", endpoint.as_ref().and(field("controlPlaneEndpoint", "domain"))),
        ] {
            settings.extend(field.map(|field| (name, field.text.split(',').next().unwrap_or("").into(), field.span)));
        }
        if let Some(address) = &endpoint {
            let port = field("controlPlaneEndpoint", "port").map_or(6443.into(), |port| port.number());
            let balancer = Value::record([("address", address.text.as_str().into()), ("port", port)]);
            settings.push(("loadbalancer_apiserver", balancer, address.span.clone()));
        }
        let positions = machines.iter().map(|machine| machine.name.text.clone()).zip(0..).collect();
        let path = self.blanked.path.clone();
        Ok(Cluster { path, machines, role_groups, endpoint, pod_network, service_network, positions, settings })
    }

    fn machine(&self, host: &Node) -> Result<Machine> {
        let field = |key: &str| self.field(host.get(key));
        let name = field("name").ok_or_else(|| self.invalid("this host has no `name`", host))?;
        let mut internal = (field("internalAddress").or_else(|| field("address")))
            .ok_or_else(|| self.invalid("this host has neither `address` nor `internalAddress`", host))?;
        let mut internal_v6 = None;
        if let Some((first, second)) = internal.text.clone().split_once(',') {
            internal_v6 = Some(Field { text: second.trim().to_owned(), span: internal.span.clone() });
            internal.text = first.trim().to_owned();
        }
        let address = field("address").unwrap_or_else(|| internal.clone());
        Ok(Machine { name, address, internal, internal_v6, user: field("user"), port: field("port") })
    }

    fn role_group(&self, name: &Node, list: &Node) -> Result<RoleGroup> {
        let malformed = || self.invalid("a role group is a name with a list of hosts", name);
        if !list.is_list() && !list.is_null() {
            return Err(malformed());
        }
        let mut members = Vec::new();
        for item in list.items() {
            let Field { text, span } = self.field(Some(item)).ok_or_else(malformed)?;
            let names = address::expand(&text, self.budget).at(&span)?;
            self.budget.hosts(members.len() + names.len()).at(&span)?;
            members.extend(names.into_iter().map(|text| Field { text, span: span.clone() }));
        }
        Ok(RoleGroup { name: self.field(Some(name)).ok_or_else(malformed)?, members })
    }
}
