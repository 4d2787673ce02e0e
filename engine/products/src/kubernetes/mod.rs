//! What Kubernetes would refuse: its API server, kubeadm, and the programs that kubeadm sets up.
//!
//! Fields, types, flags and gates come from generated tables. Rules on one field are a table that is kept by hand, and
//! rules across fields are code. A document says itself who reads it, by its `apiVersion` and `kind`.

mod api;
mod components;
mod constraints;
mod decode;
mod forms;
pub(crate) mod judge;
pub mod networks;
mod release;
pub(crate) mod scalars;
mod table;
#[cfg(test)]
mod tests;
pub mod upgrade;

pub use api::Definitions;
pub use release::Release;

use crate::Complaint;
use crate::document::{Content, Document, Field};

/// What is known of the cluster that a file is for.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub release: Release,
    pub definitions: &'a Definitions<'a>,
    /// Whether the documents certainly go to the API server, whatever they say of themselves.
    pub is_applied: bool,
}

/// What a document says that it is.
#[derive(Clone, Copy)]
struct DocumentType<'a> {
    root: Field<'a>,
    api_version: &'a str,
    kind: &'a str,
}

impl<'a> DocumentType<'a> {
    fn of(root: Field<'a>) -> Option<Self> {
        Some(Self { root, api_version: root.get("apiVersion").text()?, kind: root.get("kind").text()? })
    }

    fn group(self) -> &'a str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// Its name in a table's section of kinds.
    fn key(self) -> String {
        format!("{}/{}", self.api_version, self.kind)
    }

    /// For messages: "Deployment `shop`".
    fn title(self) -> String {
        match self.root.at("metadata.name").text() {
            Some(name) => format!("{} `{name}`", self.kind),
            None => self.kind.to_owned(),
        }
    }
}

/// Each document, with lists of objects spread out.
fn roots(documents: &[Document]) -> Vec<Field<'_>> {
    let mut roots = Vec::new();
    for root in documents.iter().map(Document::root) {
        let is_list = root.get("kind").text().is_some_and(|kind| kind.ends_with("List"));
        if is_list && root.get("items").content() == Content::List {
            roots.extend(root.get("items").items());
        } else if root.content() != Content::Null {
            roots.push(root);
        }
    }
    roots
}

fn identities(documents: &[Document]) -> impl Iterator<Item = DocumentType<'_>> {
    roots(documents).into_iter().filter_map(DocumentType::of)
}

/// Whether some document may be one of Kubernetes'.
pub fn may_read(documents: &[Document]) -> bool {
    identities(documents).next().is_some()
}

pub fn is_for_kubeadm(documents: &[Document]) -> bool {
    identities(documents).any(|identity| identity.group() == components::KUBEADM_GROUP)
}

/// Whether the documents take effect only once a command is given them. A program's own file needs no command.
pub fn needs_a_command(documents: &[Document]) -> bool {
    is_for_kubeadm(documents) || !identities(documents).any(components::has_reader)
}

/// The version that a kubeadm configuration asks for.
pub fn declared_release(documents: &[Document]) -> Option<Release> {
    let mut own = identities(documents).filter(|identity| identity.group() == components::KUBEADM_GROUP);
    own.find_map(|identity| Release::parse(identity.root.get("kubernetesVersion").text()?))
}

/// What Kubernetes would say of one file, and what kjinja cannot say.
#[derive(Clone, Default)]
pub struct KubernetesReading {
    pub complaints: Vec<Complaint>,
    /// How many documents were held against a table or a definition.
    pub judged: usize,
    /// The kinds of the others.
    pub undefined_kinds: Vec<String>,
}

pub fn read(documents: &[Document], destination: Destination<'_>) -> KubernetesReading {
    let mut reading = KubernetesReading::default();
    let is_for_kubeadm = is_for_kubeadm(documents);
    if is_for_kubeadm {
        reading.complaints = components::kubeadm_file(&roots(documents), destination.release);
    }
    for root in roots(documents) {
        let Some(identity) = DocumentType::of(root) else {
            if destination.is_applied {
                reading.complaints.extend(api::nameless(root, destination.release));
            }
            continue;
        };
        let found = if components::has_reader(identity) {
            let file = if is_for_kubeadm { components::ReadBy::Kubeadm } else { components::ReadBy::ItsProgram };
            components::read(identity, file, destination.release)
        } else if is_for_kubeadm || (identity.api_version, identity.kind) == ("v1", "Config") {
            continue;
        } else {
            api::read(identity, destination)
        };
        let Some(mut found) = found else {
            reading.undefined_kinds.push(identity.kind.to_owned());
            continue;
        };
        reading.judged += 1;
        for complaint in &mut found {
            complaint.object = Some(identity.title());
        }
        reading.complaints.append(&mut found);
    }
    reading
}
