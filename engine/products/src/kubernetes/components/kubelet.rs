//! Rules across the fields of the kubelet's configuration.

use super::super::judge::{Judge, choice_rule, is_given, number_or, suggestion};
use super::super::{api, forms, scalars};
use super::{flags, out_of_order, seconds_or};
use crate::Reaction;
use crate::document::Field;

const SIGNALS: [&str; 9] = [
    "memory.available",
    "allocatableMemory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "containerfs.available",
    "containerfs.inodesFree",
    "pid.available",
];
const RESERVABLE: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pid"];

pub(super) fn configuration(kubelet: Field<'_>, judge: &mut Judge) {
    flags::gate_map(kubelet.get("featureGates"), judge);
    flags::cipher_suites(kubelet.get("tlsCipherSuites"), judge);
    images(kubelet, judge);
    shutdown(kubelet, judge);
    reservations(kubelet, judge);
    eviction(kubelet, judge);
    for taint in kubelet.get("registerWithTaints").items() {
        api::taint(taint, judge);
    }
    for server in kubelet.get("clusterDNS").items() {
        if server.text().is_some_and(|text| !forms::ADDRESS.fits(text)) {
            judge.complaints.ignore(server, format!("is {}, which is no IP address", server.shown()));
        }
    }
    if is_given(kubelet.get("systemCgroups")) {
        judge.require(kubelet.get("cgroupRoot"), "beside `systemCgroups`");
    }
    let gate = kubelet.at("featureGates.RotateKubeletServerCertificate");
    if kubelet.get("serverTLSBootstrap").boolean() == Some(true) && gate.boolean() == Some(false) {
        judge
            .reject(kubelet.get("serverTLSBootstrap"), "that needs the gate `RotateKubeletServerCertificate`")
            .beside(gate, "off");
    }
}

fn images(kubelet: Field<'_>, judge: &mut Judge) {
    let low = kubelet.get("imageGCLowThresholdPercent");
    let high = kubelet.get("imageGCHighThresholdPercent");
    if number_or(low, 80.0).zip(number_or(high, 85.0)).is_some_and(|(low, high)| low >= high) {
        out_of_order((low, "80"), "under", (high, "85"), judge);
    }
    let youngest = kubelet.get("imageMinimumGCAge");
    let oldest = kubelet.get("imageMaximumGCAge");
    if seconds_or(youngest, 120.0).zip(seconds_or(oldest, f64::MAX)).is_some_and(|(low, high)| low >= high) {
        out_of_order((youngest, "2m"), "under", (oldest, "0s"), judge);
    }
    let parallel = kubelet.get("maxParallelImagePulls");
    let serial = kubelet.get("serializeImagePulls");
    if serial.boolean() == Some(true) && parallel.integer().is_some_and(|pulls| pulls > 1) {
        judge.reject(parallel, "`serializeImagePulls` is true").beside(serial, "the other");
    }
}

fn shutdown(kubelet: Field<'_>, judge: &mut Judge) {
    let whole = kubelet.get("shutdownGracePeriod");
    let critical = kubelet.get("shutdownGracePeriodCriticalPods");
    if seconds_or(critical, 0.0).zip(seconds_or(whole, 0.0)).is_some_and(|(critical, whole)| critical > whole) {
        out_of_order((critical, "0s"), "at most", (whole, "0s"), judge);
    }
    let gate = kubelet.at("featureGates.GracefulNodeShutdown");
    for period in [whole, critical] {
        let Some(seconds) = seconds_or(period, 0.0).filter(|&seconds| seconds != 0.0) else { continue };
        if seconds < 1.0 {
            judge.reject(period, "it must be 0, or at least a second");
        } else if gate.boolean() == Some(false) {
            judge.reject(period, "that needs the gate `GracefulNodeShutdown`").beside(gate, "off");
        } else if is_given(kubelet.get("shutdownGracePeriodByPodPriority")) {
            judge.forbid(
                period,
                kubelet.get("shutdownGracePeriodByPodPriority"),
                "beside `shutdownGracePeriodByPodPriority`",
            );
        }
    }
}

fn known_keys(map: Field<'_>, keys: &[&str], judge: &mut Judge) {
    for (name, value) in map.entries().filter(|(name, _)| !keys.contains(name)) {
        let message = format!("is not a valid key: {}", choice_rule(keys));
        judge.complaints.against_key(Reaction::Refuses, value, message).help = suggestion(name, keys);
    }
}

fn reservations(kubelet: Field<'_>, judge: &mut Judge) {
    known_keys(kubelet.get("kubeReserved"), &RESERVABLE, judge);
    known_keys(kubelet.get("systemReserved"), &RESERVABLE, judge);
    let enforced = kubelet.get("enforceNodeAllocatable");
    for item in enforced.items() {
        let cgroup = match item.text() {
            Some("system-reserved" | "system-reserved-compressible") => "systemReservedCgroup",
            Some("kube-reserved" | "kube-reserved-compressible") => "kubeReservedCgroup",
            Some("none") if enforced.items().count() > 1 => {
                judge.reject(item, "then nothing else can be listed");
                continue;
            }
            _ => continue,
        };
        if kubelet.get(cgroup).is_empty() {
            judge.reject(item, format!("that needs `{cgroup}`"));
        }
    }
    let by_class = kubelet.get("cgroupsPerQOS");
    if by_class.boolean() == Some(false) && (enforced.is_missing() || is_given(enforced)) {
        judge
            .reject(by_class, "then `enforceNodeAllocatable` must be `[]`")
            .beside(enforced, "it has `pods` by default");
    }
    let cpus = kubelet.get("reservedSystemCPUs");
    let Some(text) = cpus.text().filter(|text| !text.is_empty()) else { return };
    if !text.split([',', '-']).all(|number| number.trim().parse::<u32>().is_ok()) {
        judge.reject(cpus, "it must be a list of CPUs, as in `0-1,4`");
    }
    for name in ["systemReservedCgroup", "kubeReservedCgroup"] {
        judge.forbid(kubelet.get(name), cpus, "beside `reservedSystemCPUs`");
    }
}

fn eviction(kubelet: Field<'_>, judge: &mut Judge) {
    for name in ["evictionHard", "evictionSoft", "evictionMinimumReclaim"] {
        known_keys(kubelet.get(name), &SIGNALS, judge);
        for (_, threshold) in kubelet.get(name).entries() {
            let Some(text) = threshold.text() else { continue };
            let is_valid = match text.strip_suffix('%') {
                Some(percent) => percent.parse().is_ok_and(|percent: f64| (0.0..=100.0).contains(&percent)),
                None => scalars::quantity(text).is_some_and(|amount| amount >= 0.0),
            };
            if !is_valid {
                judge.reject(threshold, "it must be a quantity or a percentage, as in `100Mi` or `10%`");
            }
        }
    }
    // These two switch a threshold off.
    let soft =
        kubelet.get("evictionSoft").entries().filter(|(_, it)| it.text().is_some_and(|it| it != "0%" && it != "100%"));
    for (signal, _) in soft.filter(|(signal, _)| SIGNALS.contains(signal)) {
        judge.require(kubelet.get("evictionSoftGracePeriod").get(signal), "for each of `evictionSoft`");
    }
}
