//! What kubeadm fixes when it makes a cluster, and the steps between versions that it takes.

use super::{components, identities};
use crate::document::Document;

const KIND: &str = "ClusterConfiguration";

/// Each field, what it is called, and kubeadm's default.
const FIXED: [(&str, &str, &str); 4] = [
    ("networking.podSubnet", "pod network", ""),
    ("networking.serviceSubnet", "service network", "10.96.0.0/12"),
    ("networking.dnsDomain", "DNS domain", "cluster.local"),
    ("controlPlaneEndpoint", "control plane endpoint", ""),
];

/// An unknown value is `None`.
pub struct ClusterIdentity {
    fixed: [Option<String>; FIXED.len()],
    version: Option<String>,
    pub has_networking: bool,
}

impl ClusterIdentity {
    pub fn may_be_in(text: &str) -> bool {
        text.contains(KIND)
    }

    pub fn of(documents: &[Document]) -> Option<Self> {
        let root = identities(documents).find(|it| it.group() == components::KUBEADM_GROUP && it.kind == KIND)?.root;
        let fixed = FIXED.map(|(path, _, default)| {
            let field = root.at(path);
            if field.is_empty() { Some(default) } else { field.text() }.map(str::to_owned)
        });
        Some(Self {
            fixed,
            has_networking: root.get("networking").is_set(),
            version: root.get("kubernetesVersion").text().map(str::to_owned),
        })
    }

    /// A sentence for each way in which a cluster that runs like this cannot become `new`.
    pub fn impossible_changes(&self, new: &Self) -> Vec<String> {
        let mut sentences = Vec::new();
        let shown = |value: &str| if value.is_empty() { "none".to_owned() } else { value.to_owned() };
        for (index, (_, name, _)) in FIXED.iter().enumerate() {
            if let (Some(old), Some(new)) = (&self.fixed[index], &new.fixed[index])
                && old != new
            {
                let (old, new) = (shown(old), shown(new));
                sentences.push(format!("the {name} changes from {old} to {new}, which a running cluster cannot take"));
            }
        }
        if let (Some(old), Some(new)) = (&self.version, &new.version)
            && let (Some(from), Some(to)) = (numbers(old), numbers(new))
        {
            if to < from {
                sentences.push(format!("Kubernetes goes back from {old} to {new}; a downgrade is not supported"));
            } else if to.0 - from.0 > 1 {
                sentences.push(format!("Kubernetes goes from {old} to {new}, but kubeadm cannot skip a minor version"));
            }
        }
        sentences
    }
}

/// The minor and the patch number.
fn numbers(version: &str) -> Option<(u32, u32)> {
    let mut parts = version.trim_start_matches('v').strip_prefix("1.")?.split(['.', '-', '+']);
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}
