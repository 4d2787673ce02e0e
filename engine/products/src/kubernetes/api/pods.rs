//! Rules across the fields of a pod, and of what places it.

use rustc_hash::FxHashMap;

use super::super::forms;
use super::super::judge::{Judge, go_text, is_a_map, is_given, suggestion, text_or};
use crate::document::Field;

pub(super) fn containers(pod: Field<'_>) -> impl Iterator<Item = Field<'_>> + Clone {
    pod.get("containers").items().chain(pod.get("initContainers").items())
}

pub(super) fn pod(pod: Field<'_>, judge: &mut Judge) {
    judge.expect_unique(containers(pod).map(|container| container.get("name")));
    host_ports(pod, judge);
    for container in pod.get("initContainers").items().filter(|it| it.get("restartPolicy").is_missing()) {
        for name in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            judge.forbid(container.get(name), container, "on an init container without `restartPolicy: Always`");
        }
    }
    if !judge.release.is_from(34) {
        for policy in pod.get("containers").items().map(|container| container.get("restartPolicy")) {
            judge.forbid(policy, policy.parent(), "on a container that is no init container");
        }
    }
    if pod.get("dnsPolicy").text() == Some("None") {
        judge.require(pod.at("dnsConfig.nameservers"), "when `dnsPolicy` is `None`");
    }
    if pod.get("hostPID").boolean() == Some(true) && pod.get("shareProcessNamespace").boolean() == Some(true) {
        judge.forbid(pod.get("shareProcessNamespace"), pod.get("hostPID"), "beside `hostPID`");
    }
    judge.forbid(pod.get("ephemeralContainers"), pod, "on a pod that is being created");
}

fn host_ports(pod: Field<'_>, judge: &mut Judge) {
    let host_network = pod.get("hostNetwork");
    let mut taken = FxHashMap::default();
    for port in pod.get("containers").items().flat_map(|container| container.get("ports").items()) {
        let outer = port.get("hostPort");
        let Some(number) = outer.integer().filter(|&number| number != 0) else { continue };
        let inner = port.get("containerPort");
        if host_network.boolean() == Some(true) && inner.integer().is_some_and(|inner| inner != number) {
            let complaint = judge.reject(outer, "it must equal `containerPort` when `hostNetwork` is true");
            complaint.beside(inner, "the container's port").beside(host_network, "because of this");
        }
        if let (Some(protocol), Some(address)) = (text_or(port.get("protocol"), "TCP"), go_text(port.get("hostIP")))
            && let Some(earlier) = taken.insert((number, protocol, address), outer)
        {
            judge.reject(outer, "the pod already takes that port of its host").beside(earlier, "first here");
        }
    }
}

/// `claims` is a StatefulSet's list of claim templates, each of which gives a volume.
pub(super) fn mounts(pod: Field<'_>, claims: Field<'_>, judge: &mut Judge) {
    let volumes = pod.get("volumes");
    let own = volumes.items().map(|volume| go_text(volume.get("name")));
    let claimed = claims.items().map(|claim| go_text(claim.at("metadata.name")));
    let Some(names) = own.chain(claimed).collect::<Option<Vec<_>>>() else { return };
    if !volumes.is_closed() || !claims.is_closed() {
        return;
    }
    for container in containers(pod) {
        for mount in container.get("volumeMounts").items().chain(container.get("volumeDevices").items()) {
            let name = mount.get("name");
            if let Some(text) = name.text().filter(|text| !text.is_empty() && !names.contains(text)) {
                judge.reject(name, "`volumes` has none of that name").help = suggestion(text, &names);
            }
        }
    }
}

pub(super) fn volume(volume: Field<'_>, judge: &mut Judge) {
    let sources = volume.entries().filter(|(_, source)| is_a_map(*source));
    judge.expect_at_most_one(volume, &sources.map(|(name, _)| name).collect::<Vec<_>>());
}

pub(super) fn toleration(toleration: Field<'_>, judge: &mut Judge) {
    let operator = toleration.get("operator");
    match text_or(operator, "Equal") {
        Some("Exists") => judge.forbid(toleration.get("value"), operator, "when `operator` is `Exists`"),
        Some("Equal") => {
            judge.require(toleration.get("key"), "unless `operator` is `Exists`");
            judge.expect(toleration.get("value"), forms::LABEL_VALUE);
        }
        _ => {}
    }
    let effect = toleration.get("effect");
    if go_text(effect).is_some_and(|effect| effect != "NoExecute") {
        judge.forbid(toleration.get("tolerationSeconds"), effect, "unless `effect` is `NoExecute`");
    }
}

pub(super) fn selector_requirement(requirement: Field<'_>, judge: &mut Judge) {
    let operator = requirement.get("operator");
    let values = requirement.get("values");
    match operator.text() {
        Some(name @ ("In" | "NotIn" | "Gt" | "Lt")) => judge.require(values, &format!("when `operator` is `{name}`")),
        Some(name @ ("Exists" | "DoesNotExist")) if is_given(values) => {
            judge.forbid(values, operator, &format!("when `operator` is `{name}`"));
        }
        _ => {}
    }
}

pub(super) fn node(node: Field<'_>, judge: &mut Judge) {
    for item in node.get("taints").items() {
        taint(item, judge);
        judge.require(item.get("effect"), "");
    }
}

pub(in crate::kubernetes) fn taint(taint: Field<'_>, judge: &mut Judge) {
    judge.require(taint.get("key"), "");
    judge.expect(taint.get("key"), forms::QUALIFIED);
    judge.expect(taint.get("value"), forms::LABEL_VALUE);
    judge.expect_choice(taint.get("effect"), &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
}
