//! Rules across the fields of volumes, claims, and the kinds that hold data.

use super::super::judge::{Judge, is_a_map};
use super::containers::{amount, exceeds};
use crate::Reaction;
use crate::document::{Content, Field};

/// The structures of a persistent volume that are not its source.
const NO_SOURCES: [&str; 3] = ["capacity", "claimRef", "nodeAffinity"];

pub(super) fn persistent_volume(spec: Field<'_>, judge: &mut Judge) {
    let candidates = spec.entries().filter(|(name, _)| !NO_SOURCES.contains(name));
    let sources: Vec<_> = candidates.clone().filter(|(_, source)| is_a_map(*source)).map(|(name, _)| name).collect();
    judge.expect_at_most_one(spec, &sources);
    if sources.is_empty() && spec.is_closed() && !candidates.clone().any(|(_, value)| value.is_unknown()) {
        let message = "needs a source, such as `csi`, `nfs`, `local` or `hostPath`";
        judge.refuse(spec, message).fault = crate::FaultKind::Absence;
    }
    if sources.contains(&"local") {
        judge.require(spec.get("nodeAffinity"), "for a `local` volume");
    }
    for (_, other) in spec.get("capacity").entries().filter(|(name, _)| *name != "storage") {
        judge.complaints.against_key(Reaction::Refuses, other, "cannot be set: `storage` is the only capacity");
    }
    size_and_modes(spec.at("capacity.storage"), spec.get("accessModes"), judge);
}

pub(super) fn claim(spec: Field<'_>, judge: &mut Judge) {
    size_and_modes(spec.at("resources.requests.storage"), spec.get("accessModes"), judge);
}

fn size_and_modes(size: Field<'_>, modes: Field<'_>, judge: &mut Judge) {
    if amount(size) == Some(0.0) {
        judge.reject(size, "it must be over 0");
    }
    let alone = modes.items().find(|mode| mode.text() == Some("ReadWriteOncePod"));
    let other = modes.items().find(|mode| mode.text().is_some_and(|text| text != "ReadWriteOncePod"));
    if let (Some(alone), Some(other)) = (alone, other) {
        judge.reject(alone, "that cannot go with another mode").beside(other, "the other");
    }
}

pub(super) fn config_map(map: Field<'_>, judge: &mut Judge) {
    for (name, value) in map.get("binaryData").entries() {
        if map.get("data").get(name).is_set() {
            judge.complaints.against_key(Reaction::Refuses, value, "is in `data` too");
        }
    }
}

pub(super) fn secret(secret: Field<'_>, judge: &mut Judge) {
    let lacks = |key| ["data", "stringData"].iter().all(|name| secret.get(name).get(key).content() == Content::Absent);
    let Some(kind) = secret.get("type").text() else { return };
    let reason = &format!("when `type` is `{kind}`");
    let needed: &[&str] = match kind {
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        "kubernetes.io/basic-auth" if lacks("password") => &["username"],
        "kubernetes.io/service-account-token" => {
            return judge.require(secret.at("metadata.annotations").get("kubernetes.io/service-account.name"), reason);
        }
        _ => &[],
    };
    for key in needed.iter().filter(|key| lacks(key)) {
        judge.require(secret.get("data").get(key), reason);
    }
    let login = secret.get("stringData").get(".dockerconfigjson");
    let is_broken = |text| serde_json::from_str::<serde_json::Value>(text).is_err();
    if kind == "kubernetes.io/dockerconfigjson" && login.text().is_some_and(is_broken) {
        judge.refuse(login, "is not valid JSON");
    }
}

pub(super) fn limit_range(item: Field<'_>, judge: &mut Judge) {
    const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    for (index, lower) in RISING.iter().enumerate() {
        for (resource, low) in item.get(lower).entries() {
            let mut higher = RISING[index + 1..].iter().map(|higher| item.get(higher).get(resource));
            if let Some(high) = higher.find(|high| exceeds(low, *high)) {
                judge.reject(low, format!("it cannot be over `{}`", high.path())).beside(high, "the other");
            }
        }
    }
    if item.get("type").text() == Some("Pod") {
        for name in ["default", "defaultRequest"] {
            judge.forbid(item.get(name), item.get("type"), "when `type` is `Pod`");
        }
    }
}
