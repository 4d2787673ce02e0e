//! Changes that a running cluster cannot take, told from the kubeadm configurations that the two runs write.

use kjinja_products::kubernetes::upgrade::ClusterIdentity;

use crate::Report;
use crate::workspace::host_files::fields;

pub(super) fn warnings(old: &Report, new: &Report) -> Vec<String> {
    let mut warnings = Vec::new();
    let (old, new) = (identities(old), identities(new));
    for (host, after) in &new {
        // One inventory may hold several clusters, so a host is compared with itself where it can be.
        let Some((_, before)) = old.iter().find(|(other, _)| other == host).or(old.first()) else { continue };
        for warning in before.impossible_changes(after) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

fn identities(report: &Report) -> Vec<(&str, ClusterIdentity)> {
    let mut all = Vec::new();
    for file in report.files.iter().filter(|file| ClusterIdentity::may_be_in(&file.content)) {
        let documents = fields::parse("kubeadm.yaml", &file.content).unwrap_or_default();
        all.extend(ClusterIdentity::of(&documents).map(|identity| (file.host.as_str(), identity)));
    }
    // A run may write a second, short configuration, only to list the images.
    if all.iter().any(|(_, identity)| identity.has_networking) {
        all.retain(|(_, identity)| identity.has_networking);
    }
    all
}
