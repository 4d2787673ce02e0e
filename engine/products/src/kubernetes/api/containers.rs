//! Rules across the fields of one container.

use super::super::judge::{Judge, is_a_map, is_given, is_off};
use super::super::{forms, scalars};
use crate::Reaction;
use crate::document::Field;

const POD_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub(super) fn container(container: Field<'_>, judge: &mut Judge) {
    let privileged = container.at("securityContext.privileged");
    for mount in container.get("volumeMounts").items() {
        let propagation = mount.get("mountPropagation");
        if propagation.text() == Some("Bidirectional") && is_off(privileged) {
            judge.reject(propagation, "that needs `securityContext.privileged: true`");
        }
    }
    judge.forbid(container.at("readinessProbe.terminationGracePeriodSeconds"), container, "on a readiness probe");
}

pub(super) fn variable(variable: Field<'_>, judge: &mut Judge) {
    let source = variable.get("valueFrom");
    if is_a_map(source) && is_given(variable.get("value")) {
        judge.refuse(source, "cannot be set beside `value`").beside(variable.get("value"), "the other");
    }
    let path = source.at("fieldRef.fieldPath");
    let is_keyed = |text: &str| text.starts_with("metadata.labels['") || text.starts_with("metadata.annotations['");
    // `spec.host` is an old name for the node's.
    if path.text().is_some_and(|text| !is_keyed(text) && text != "spec.host") {
        judge.expect_choice(path, &POD_FIELDS);
    }
    let resource = source.at("resourceFieldRef.resource");
    let is_resource = |text: &str| {
        let name = text.strip_prefix("limits.").or(text.strip_prefix("requests."));
        name.is_some_and(is_standard_resource)
    };
    if resource.text().is_some_and(|text| !text.is_empty() && !is_resource(text)) {
        judge.reject(resource, "it must be `limits.` or `requests.`, and then `cpu`, `memory` or `ephemeral-storage`");
    }
}

fn is_standard_resource(name: &str) -> bool {
    RESOURCES.contains(&name) || name.starts_with("hugepages-")
}

/// A quantity's value, whether it is written as a number or as text.
pub(super) fn amount(field: Field<'_>) -> Option<f64> {
    field.number().or_else(|| scalars::quantity(field.text()?.trim()))
}

/// Two ways to write one amount may round differently.
pub(super) fn exceeds(one: Field<'_>, other: Field<'_>) -> bool {
    // Kubernetes rounds up to a thousandth.
    let thousandths = |field| amount(field).map(|amount| (amount * 1000.0 * (1.0 - 1e-12)).ceil());
    thousandths(one).zip(thousandths(other)).is_some_and(|(one, other)| one > other + other.abs() * 1e-12)
}

pub(super) fn resources(resources: Field<'_>, judge: &mut Judge) {
    // Before 1.29 a volume claim has this type too, with rules of its own.
    if resources.parent().key() == "spec" && resources.parent().get("containers").items().next().is_none() {
        return;
    }
    let limits = resources.get("limits");
    let requests = resources.get("requests");
    for (name, value) in limits.entries().chain(requests.entries()) {
        let has_domain = name.contains('/') && forms::QUALIFIED.fits(name);
        if !is_standard_resource(name) && !has_domain {
            let message = "is not `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name with a domain";
            judge.complaints.against_key(Reaction::Refuses, value, message);
        } else if is_extended(name) && amount(value).is_some_and(|amount| amount.fract() != 0.0) {
            judge.reject(value, "such a resource is counted in whole numbers");
        }
    }
    for (name, request) in requests.entries() {
        let limit = limits.get(name);
        if exceeds(request, limit) {
            judge
                .reject(request, format!("requests cannot be over `limits`, which has {}", limit.shown()))
                .beside(limit, "the limit");
        } else if (is_extended(name) || name.starts_with("hugepages-"))
            && (limit.is_missing() || exceeds(limit, request))
        {
            judge.reject(request, "such a resource needs the same amount in `limits`").beside(limit, "the limit");
        }
    }
}

fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

pub(super) fn security(context: Field<'_>, judge: &mut Judge) {
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.boolean() != Some(false) {
        return;
    }
    let privileged = context.get("privileged");
    if privileged.boolean() == Some(true) {
        judge.reject(escalation, "`privileged` is true").beside(privileged, "the other");
    }
    for capability in context.at("capabilities.add").items().filter(|it| it.text() == Some("CAP_SYS_ADMIN")) {
        judge.reject(escalation, "`capabilities.add` has `CAP_SYS_ADMIN`").beside(capability, "the other");
    }
}

pub(super) fn profile(profile: Field<'_>, judge: &mut Judge) {
    let kind = profile.get("type");
    match kind.text() {
        Some("Localhost") if profile.get("localhostProfile").is_missing() => {
            judge.require(profile.get("localhostProfile"), "when `type` is `Localhost`");
        }
        Some("RuntimeDefault" | "Unconfined") => {
            judge.forbid(profile.get("localhostProfile"), kind, "unless `type` is `Localhost`");
        }
        _ => {}
    }
}
