//! The configuration files of kubeadm and of the programs that it sets up.

mod audit;
mod flags;
mod kubeadm;
mod kubelet;
mod proxy;
mod scheduler;

pub(super) use flags::extra_flags;
pub(super) use kubeadm::file as kubeadm_file;

use super::decode::GoDecoder;
use super::judge::{Judge, suggestion};
use super::table::{Availability, PROGRAMS};
use super::{DocumentType, Release, scalars};
use crate::document::Field;
use crate::{Complaint, FaultKind, Reaction};

pub(super) const KUBEADM_GROUP: &str = "kubeadm.k8s.io";

/// For each API group: the program that reads it, and what that does about a field that it does not know.
const READERS: [(&str, &str, Reaction); 8] = [
    (KUBEADM_GROUP, "kubeadm", Reaction::Refuses),
    ("kubelet.config.k8s.io", "the kubelet", Reaction::Ignores),
    ("kubeproxy.config.k8s.io", "kube-proxy", Reaction::Ignores),
    ("kubescheduler.config.k8s.io", "the scheduler", Reaction::Refuses),
    ("audit.k8s.io", "the API server", Reaction::Ignores),
    ("apiserver.config.k8s.io", "the API server", Reaction::MayRefuse),
    ("pod-security.admission.config.k8s.io", "the API server", Reaction::Refuses),
    ("eventratelimit.admission.k8s.io", "the API server", Reaction::MayRefuse),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReadBy {
    ItsProgram,
    /// The document is in kubeadm's file, so kubeadm reads it first.
    Kubeadm,
}

pub(super) fn has_reader(identity: DocumentType<'_>) -> bool {
    READERS.iter().any(|(group, ..)| *group == identity.group())
}

fn decoder(release: Release, on_unknown_field: Reaction) -> GoDecoder {
    GoDecoder { table: &PROGRAMS, on_unknown_field, knows_all_fields: PROGRAMS.is_complete_for(release), rules }
}

/// `None` if the tables do not have its kind, and cannot say that this version lacks it.
pub(super) fn read(identity: DocumentType<'_>, read_by: ReadBy, release: Release) -> Option<Vec<Complaint>> {
    let &(group, program, on_unknown_field) = READERS.iter().find(|(group, ..)| *group == identity.group())?;
    let mut judge = Judge::new(program, release);
    let mut presence = PROGRAMS.find("kinds", &identity.key(), release);
    if presence == Availability::NotYet && group == KUBEADM_GROUP {
        // kubeadm also sets up the version before its own.
        presence = PROGRAMS.find("kinds", &identity.key(), Release::of_minor(release.minor + 1));
    }
    match presence {
        Availability::Has(kind) => decoder(release, on_unknown_field).decode(kind, identity.root, &mut judge),
        _ => unknown_kind(identity, presence, &mut judge)?,
    }
    let mut complaints = judge.complaints.into_vec();
    for complaint in complaints.iter_mut().filter(|complaint| complaint.fault == FaultKind::UnknownField) {
        if read_by == ReadBy::Kubeadm && complaint.reaction == Reaction::Ignores {
            complaint.program = "kubeadm";
            let is_certain = PROGRAMS.is_complete_for(release) || complaint.help.is_some();
            complaint.reaction = if is_certain { Reaction::Refuses } else { Reaction::MayRefuse };
        }
    }
    Some(complaints)
}

fn unknown_kind(identity: DocumentType<'_>, presence: Availability, judge: &mut Judge) -> Option<()> {
    let release = judge.release;
    let DocumentType { root, kind, .. } = identity;
    let known: Vec<_> = PROGRAMS.names("kinds", release).into_iter().filter_map(|it| it.rsplit_once('/')).collect();
    let of_group = known.iter().filter(|(api_version, _)| api_version.split('/').next() == Some(identity.group()));
    let successors = of_group.clone().filter(|(_, it)| *it == kind).map(|(api_version, _)| *api_version);
    // `v1` is newer than `v1beta4`.
    let successor = successors.max_by_key(|it| (!it.contains("alpha") && !it.contains("beta"), *it));
    let Some(successor) = successor else {
        let help = suggestion(kind, &of_group.map(|(_, kind)| *kind).collect::<Vec<_>>())?;
        judge.reject(root.get("kind"), format!("`{}` has no such kind", identity.api_version)).help(help);
        return Some(());
    };
    // What came before the first version that the table has is gone for good.
    let is_outdated = identity.api_version < successor || !successor.contains("alpha") && !successor.contains("beta");
    let is_certain = PROGRAMS.is_complete_for(release) || (is_outdated && release > Release::OLDEST);
    if presence == Availability::Never && !is_certain {
        return None;
    }
    let complaint = judge.reject(root.get("apiVersion"), format!("Kubernetes {release} does not read {kind} in it"));
    complaint.help(format!("use `{successor}`, and its fields"));
    Some(())
}

fn rules(kind: &str, object: Field<'_>, judge: &mut Judge) {
    let rule = match kind {
        "kubeadm.ClusterConfiguration" => kubeadm::cluster,
        "kubeadm.JoinConfiguration" => kubeadm::join,
        "kubeadm.NodeRegistrationOptions" => kubeadm::node,
        "kubeadm.ExternalEtcd" => kubeadm::external_etcd,
        "kubelet.KubeletConfiguration" => kubelet::configuration,
        "kube-proxy.KubeProxyConfiguration" => proxy::configuration,
        "kube-scheduler.KubeSchedulerConfiguration" => scheduler::configuration,
        "audit.PolicyRule" => audit::rule,
        "apiserver.AdmissionPluginConfiguration" => audit::admission_plugin,
        _ => return,
    };
    rule(object, judge);
}

/// A duration in seconds. Go gives the default to one that is missing, or zero.
fn seconds_or(field: Field<'_>, default: f64) -> Option<f64> {
    let seconds = if field.is_missing() { 0.0 } else { scalars::duration(field.text()?)? };
    Some(if seconds == 0.0 { default } else { seconds })
}

/// For messages: a value, or the default that stands in for it.
fn shown_or(field: Field<'_>, default: &str) -> String {
    if field.is_missing() { format!("`{default}` by default") } else { field.shown() }
}

/// Refuses two settings that are in the wrong order, at the one that is written. Each comes with its default.
fn out_of_order(low: (Field<'_>, &str), relation: &str, high: (Field<'_>, &str), judge: &mut Judge) {
    let message = format!(
        "is {}, but must be {relation} `{}`, which is {}",
        shown_or(low.0, low.1),
        high.0.path(),
        shown_or(high.0, high.1)
    );
    let complaint = judge.refuse(low.0, message);
    complaint.fault = FaultKind::Value;
    if low.0.is_missing() {
        complaint.place = high.0.place();
    } else if high.0.is_set() {
        complaint.beside(high.0, "the other");
    }
}
