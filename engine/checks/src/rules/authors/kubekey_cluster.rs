//! `kubekey-cluster` and `split-network`: a KubeKey file that describes a cluster that cannot work.

use kjinja_products::Reaction;
use kjinja_products::kubekey::{Cluster, ClusterProblem};

use crate::report::Severity;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "kubekey-cluster",
    about: "KubeKey would refuse a file or ignore a setting in it, or the file's hosts or networks clash.",
    page: include_str!("pages/kubekey-cluster.md"),
};
pub(super) static SPLIT_NETWORK: Rule = Rule {
    name: "split-network",
    about: "A KubeKey cluster's control-plane endpoint lies outside the hosts' internal network.",
    page: include_str!("pages/split-network.md"),
};

pub(super) fn check(cluster: &Cluster, findings: &mut Findings) {
    for objection in &cluster.objections {
        report(&RULE, objection, findings);
    }
    if let Some(objection) = &cluster.split_network {
        report(&SPLIT_NETWORK, objection, findings);
    }
}

fn report(rule: &'static Rule, objection: &ClusterProblem, findings: &mut Findings) {
    let severity = if objection.reaction == Reaction::Refuses { Severity::Error } else { Severity::Warning };
    findings.report(rule, severity, Some(&objection.span), None, || Draft {
        label: objection.label.clone(),
        related: objection.related.clone(),
        help: objection.help.clone(),
        ..Draft::new(&objection.message)
    });
}
