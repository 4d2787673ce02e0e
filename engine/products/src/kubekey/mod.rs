//! KubeKey's files, read as the kubespray inventory of the same cluster, and what KubeKey would say against them.
//!
//! A file holds passwords, often on the same line as a host's address. Every span that leaves this module points
//! into a copy in which they are blanked, so no excerpt can show one.

mod cluster;
mod hosts;
mod inventory;
mod networks;
mod settings;
mod source;

use std::rc::Rc;

use kjinja_core::source::{Budget, File, Result, Span};
use kjinja_core::yaml::{self, Node};
use rustc_hash::FxHashMap;

use self::source::{BlankedFile, WrittenScalar};
use crate::Reaction;
use crate::host_list::HostList;

const API_GROUP: &str = "kubekey.kubesphere.io/";

/// What speaks against a file.
pub struct ClusterProblem {
    pub reaction: Reaction,
    pub span: Span,
    pub message: String,
    pub label: String,
    pub help: Option<String>,
    pub related: Vec<(Span, String)>,
}

impl ClusterProblem {
    fn refuses(span: &Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            reaction: Reaction::Refuses,
            span: span.clone(),
            message,
            label: String::new(),
            help: None,
            related: Vec::new(),
        }
    }

    fn warns(span: &Span, message: impl Into<String>) -> Self {
        Self { reaction: Reaction::Ignores, ..Self::refuses(span, message) }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn beside(mut self, other: &Span, label: &str) -> Self {
        self.related.push((other.clone(), label.to_owned()));
        self
    }
}

/// What a file tells of a host's hardware.
pub struct Machine {
    name: WrittenScalar,
    /// For SSH. Each address stands in for the other if it is left out.
    address: WrittenScalar,
    /// For the cluster's own traffic.
    internal: WrittenScalar,
    port: Option<WrittenScalar>,
    pub is_arm: bool,
}

impl Machine {
    /// The default route's address and the cluster's, where they differ.
    pub fn interfaces(&self) -> Option<(&str, &str)> {
        if self.address.text == self.internal.text { None } else { Some((&self.address.text, &self.internal.text)) }
    }
}

pub struct Cluster {
    pub path: Rc<str>,
    pub host_list: HostList,
    pub objections: Vec<ClusterProblem>,
    /// Set if the control plane's endpoint lies outside the hosts' own network.
    pub split_network: Option<ClusterProblem>,
    machines: FxHashMap<String, Machine>,
}

impl Cluster {
    /// `None` if the file is not KubeKey's.
    pub fn read(file: &Rc<File>, budget: &Budget) -> Result<Option<Self>> {
        if !file.text.lines().any(|line| line.contains("apiVersion") && line.contains(API_GROUP)) {
            return Ok(None);
        }
        // Where the syntax is broken, the passwords cannot be found, so no text may be shown.
        let documents = yaml::parse_documents(&File::secret(&file.path, &file.text), budget)?.nodes;
        let source = BlankedFile::new(file, &documents);
        let mut other_kind = None;
        for root in &documents {
            let version = root.get("apiVersion").and_then(Node::as_str).unwrap_or_default();
            let Some(kind) = root.get("kind").filter(|_| version.starts_with(API_GROUP)) else { continue };
            match kind.as_str() {
                Some("Cluster") => return cluster::read(root, &source, budget).map(Some),
                Some("Inventory") => return inventory::read(root, &source).map(Some),
                _ => other_kind = Some(kind),
            }
        }
        let Some(kind) = other_kind else { return Ok(None) };
        let error = source.invalid("this KubeKey file lists no hosts", kind);
        Err(error.help("name the one whose `kind` is `Cluster` or `Inventory`"))
    }

    pub fn machine(&self, name: &str) -> Option<&Machine> {
        self.machines.get(name)
    }

    fn new(source: &BlankedFile, host_list: HostList, machines: Vec<Machine>, objections: Vec<ClusterProblem>) -> Self {
        let machines = machines.into_iter().map(|machine| (machine.name.text.clone(), machine)).collect();
        Self { path: source.path(), host_list, objections, split_network: None, machines }
    }
}
