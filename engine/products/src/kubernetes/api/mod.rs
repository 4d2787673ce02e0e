//! What the API server refuses in an object that it is asked to create.

mod access;
mod containers;
mod custom;
mod networking;
mod pods;
mod storage;
mod workloads;

pub use custom::Definitions;
pub(super) use pods::taint;

use super::decode::GoDecoder;
use super::forms::{self, TextForm};
use super::judge::{Judge, is_typo, suggestion};
use super::table::{API, Availability};
use super::{Destination, DocumentType, Release};
use crate::document::{Content, Field};
use crate::{Complaint, Reaction};

const PROGRAM: &str = "the API server";

/// The common kinds that live in a namespace and are named by a DNS name. Others have looser names.
const NAMED_BY_DNS: [&str; 21] = [
    "ConfigMap",
    "CronJob",
    "DaemonSet",
    "Deployment",
    "EndpointSlice",
    "Endpoints",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Job",
    "Lease",
    "LimitRange",
    "NetworkPolicy",
    "PersistentVolumeClaim",
    "Pod",
    "PodTemplate",
    "ReplicaSet",
    "ReplicationController",
    "ResourceQuota",
    "Secret",
    "ServiceAccount",
    "StatefulSet",
];
const GLOBAL_AND_NAMED_BY_DNS: [&str; 11] = [
    "CustomResourceDefinition",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];
const OTHERS_IN_A_NAMESPACE: [&str; 4] = ["PodDisruptionBudget", "Role", "RoleBinding", "Service"];

fn decoder() -> GoDecoder {
    // A newer version may have new fields. An older one has hardly any that were lost.
    GoDecoder { table: &API, on_unknown_field: Reaction::Refuses, knows_all_fields: true, rules }
}

/// `None` if nothing defines its kind.
pub(super) fn read(identity: DocumentType<'_>, destination: Destination<'_>) -> Option<Vec<Complaint>> {
    let release = destination.release;
    let mut judge = Judge::new(PROGRAM, release);
    match API.find("kinds", &identity.key(), release) {
        Availability::Has(kind) => {
            GoDecoder { knows_all_fields: release <= API.newest(), ..decoder() }.decode(
                kind,
                identity.root,
                &mut judge,
            );
            built_in_metadata(identity, &mut judge);
        }
        _ if destination.definitions.judge(identity, &mut judge) => {}
        presence => unserved(identity, presence, destination, &mut judge)?,
    }
    Some(judge.complaints.into_vec())
}

/// A document that goes to the API server without saying what it is.
pub(super) fn nameless(root: Field<'_>, release: Release) -> Vec<Complaint> {
    let mut judge = Judge::new("kubectl", release);
    if root.content() == Content::Map {
        judge.require(root.get("apiVersion"), "");
        judge.require(root.get("kind"), "");
    }
    judge.complaints.into_vec()
}

/// Complains of a kind that is certainly not served. `None` if something else may define it.
fn unserved(
    identity: DocumentType<'_>,
    presence: Availability,
    destination: Destination<'_>,
    judge: &mut Judge,
) -> Option<()> {
    let release = destination.release;
    if presence == Availability::Never && !API.is_complete_for(release) {
        return None;
    }
    let served: Vec<_> = API.names("kinds", release).into_iter().filter_map(|name| name.rsplit_once('/')).collect();
    let group = identity.group();
    // A custom resource's group has a dot.
    let is_built_in = !group.contains('.') || served.iter().any(|(it, _)| it.split('/').next() == Some(group));
    if !is_built_in && presence == Availability::Never {
        return None;
    }
    let successors = served.iter().filter(|(_, kind)| *kind == identity.kind).map(|(api_version, _)| *api_version);
    let successor = successors.min_by_key(|api_version| api_version.contains("alpha") || api_version.contains("beta"));
    let neighbours: Vec<_> =
        served.iter().filter(|(it, _)| *it == identity.api_version).map(|(_, kind)| *kind).collect();
    // Other programs have files that look the same, such as `skaffold/v4` and OpenShift's own kinds in `v1`.
    let is_meant_for_it =
        destination.is_applied || presence != Availability::Never || identity.kind == "PodSecurityPolicy";
    if successor.is_none() && !is_meant_for_it && !is_typo(identity.kind, &neighbours) {
        return None;
    }
    let DocumentType { root, kind, .. } = identity;
    if successor.is_none() && !neighbours.is_empty() {
        let rule = format!("Kubernetes {release} has no such kind in `{}`", identity.api_version);
        let complaint = judge.reject(root.get("kind"), rule);
        complaint.help = suggestion(kind, &neighbours);
        if complaint.help.is_none() && identity.api_version == "v1" {
            complaint.reaction = Reaction::MayRefuse;
        }
    } else {
        let complaint =
            judge.reject(root.get("apiVersion"), format!("Kubernetes {release} does not serve {kind} in it"));
        complaint.help = successor.map(|api_version| format!("use `{api_version}`, and its fields"));
    }
    Some(())
}

fn built_in_metadata(identity: DocumentType<'_>, judge: &mut Judge) {
    let DocumentType { root, kind, .. } = identity;
    if kind.ends_with("Review") || kind == "TokenRequest" {
        return;
    }
    let form = match kind {
        "Service" if !judge.release.is_from(36) => forms::LETTER_LABEL,
        "Namespace" | "Service" => forms::LABEL,
        "StatefulSet" if judge.release.is_from(27) => forms::LABEL,
        _ if NAMED_BY_DNS.contains(&kind) || GLOBAL_AND_NAMED_BY_DNS.contains(&kind) => forms::SUBDOMAIN,
        _ => forms::PATH_SEGMENT,
    };
    metadata(root.get("metadata"), form, judge);
    if NAMED_BY_DNS.contains(&kind) || OTHERS_IN_A_NAMESPACE.contains(&kind) {
        judge.expect(root.at("metadata.namespace"), forms::LABEL);
    }
}

fn metadata(metadata: Field<'_>, name_form: TextForm, judge: &mut Judge) {
    if metadata.get("generateName").is_empty() {
        judge.require(metadata.get("name"), "");
    }
    judge.expect(metadata.get("name"), name_form);
    judge.expect_keys(metadata.get("labels"), forms::QUALIFIED);
    for (_, value) in metadata.get("labels").entries() {
        judge.expect(value, forms::LABEL_VALUE);
    }
    judge.expect_keys(metadata.get("annotations"), forms::ANY_CASE_QUALIFIED);
    judge.expect_each(metadata.get("finalizers"), forms::QUALIFIED);
}

fn rules(kind: &str, object: Field<'_>, judge: &mut Judge) {
    let rule = match kind {
        "meta.LabelSelectorRequirement" | "core.NodeSelectorRequirement" => pods::selector_requirement,
        "core.PodSpec" => pods::pod,
        "core.Volume" => pods::volume,
        "core.Toleration" => pods::toleration,
        "core.NodeSpec" => pods::node,
        "core.Container" => containers::container,
        "core.EnvVar" => containers::variable,
        "core.ResourceRequirements" => containers::resources,
        "core.SecurityContext" => containers::security,
        "core.SeccompProfile" | "core.AppArmorProfile" => containers::profile,
        "apps.DeploymentSpec" => workloads::deployment,
        "apps.DaemonSetSpec" => workloads::daemon_set,
        "apps.StatefulSetSpec" => workloads::stateful_set,
        "apps.ReplicaSetSpec" => workloads::long_running,
        "core.Pod" | "core.PodTemplate" | "core.ReplicationControllerSpec" => workloads::other_pod_holder,
        "batch.Job" => workloads::job_name,
        "batch.JobSpec" => workloads::job,
        "batch.CronJob" => workloads::cron_job,
        "autoscaling.HorizontalPodAutoscalerSpec" => workloads::autoscaler,
        "scheduling.PriorityClass" => workloads::priority_class,
        "core.ServiceSpec" => networking::service,
        "core.EndpointSubset" => networking::endpoints,
        "networking.IngressSpec" => networking::ingress,
        "networking.HTTPIngressPath" => networking::ingress_path,
        "networking.NetworkPolicyPeer" => networking::peer,
        "networking.NetworkPolicyPort" => networking::policy_port,
        "core.PersistentVolumeSpec" => storage::persistent_volume,
        "core.PersistentVolumeClaimSpec" => storage::claim,
        "core.ConfigMap" => storage::config_map,
        "core.Secret" => storage::secret,
        "core.LimitRangeItem" => storage::limit_range,
        "rbac.Role" | "rbac.ClusterRole" => access::role,
        "rbac.RoleBinding" | "rbac.ClusterRoleBinding" => access::binding,
        "admissionregistration.ValidatingWebhook" | "admissionregistration.MutatingWebhook" => access::webhook,
        "apiregistration.APIService" => access::api_service,
        "apiextensions.CustomResourceDefinition" => custom::definition,
        _ => return,
    };
    rule(object, judge);
}
