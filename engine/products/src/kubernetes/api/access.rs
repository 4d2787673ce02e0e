//! Rules across the fields of roles, bindings, and what extends the API server.

use super::super::forms;
use super::super::judge::{Judge, go_text, is_given, is_typo, suggestion};
use crate::document::Field;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
const VERBS: [&str; 11] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "bind",
    "escalate",
    "impersonate",
];

pub(super) fn role(role: Field<'_>, judge: &mut Judge) {
    for rule in role.get("rules").items() {
        let urls = rule.get("nonResourceURLs");
        if urls.is_empty() {
            judge.require(rule.get("apiGroups"), "unless the rule has `nonResourceURLs`");
            judge.require(rule.get("resources"), "unless the rule has `nonResourceURLs`");
        } else if role.get("kind").text() == Some("Role") {
            judge.forbid(urls, role.get("kind"), "in a Role, only in a ClusterRole");
        } else if is_given(urls) {
            for name in ["apiGroups", "resources", "resourceNames"] {
                judge.forbid(rule.get(name), urls, "beside `nonResourceURLs`");
            }
        }
        // The server takes any verb, since extensions bring their own. One that nobody asks for grants nothing.
        for verb in rule.get("verbs").items() {
            if let Some(text) = verb.text().filter(|text| !VERBS.contains(text) && is_typo(text, &VERBS)) {
                judge.complaints.ignore(verb, format!("is `{text}`, which grants nothing")).help =
                    suggestion(text, &VERBS);
            }
        }
    }
}

pub(super) fn binding(binding: Field<'_>, judge: &mut Judge) {
    for subject in binding.get("subjects").items() {
        match subject.get("kind").text() {
            Some("ServiceAccount") => {
                judge.expect(subject.get("name"), forms::SUBDOMAIN);
                judge.forbid(subject.get("apiGroup"), subject.get("kind"), "for a ServiceAccount");
                if binding.get("kind").text() == Some("ClusterRoleBinding") {
                    judge.require(subject.get("namespace"), "for a ServiceAccount in a ClusterRoleBinding");
                }
            }
            Some("User" | "Group") => judge.expect_choice(subject.get("apiGroup"), &[RBAC_GROUP]),
            _ => {}
        }
    }
}

pub(super) fn webhook(webhook: Field<'_>, judge: &mut Judge) {
    let name = webhook.get("name");
    if name.text().is_some_and(|text| !text.is_empty() && text.split('.').count() < 3) {
        judge.reject(name, "a webhook's name is a DNS name of three parts or more");
    }
    let versions = webhook.get("admissionReviewVersions");
    let is_understood = versions.items().any(|version| matches!(version.text(), Some("v1" | "v1beta1")));
    if is_given(versions) && versions.is_wholly_known() && !is_understood {
        judge.refuse(versions, "must have `v1` or `v1beta1`");
    }
    for rule in webhook.get("rules").items() {
        for list in ["operations", "apiGroups", "apiVersions"].map(|name| rule.get(name)) {
            if list.items().count() > 1 && list.items().any(|item| item.text() == Some("*")) {
                judge.refuse(list, "cannot have other items beside `*`");
            }
        }
    }
}

pub(super) fn api_service(service: Field<'_>, judge: &mut Judge) {
    let name = service.at("metadata.name");
    if let (Some(version), Some(group)) = (service.at("spec.version").text(), go_text(service.at("spec.group")))
        && name.text().is_some_and(|text| text != format!("{version}.{group}"))
    {
        judge.reject(name, format!("it must be the version and the group: `{version}.{group}`"));
    }
    let skips = service.at("spec.insecureSkipTLSVerify");
    if skips.boolean() == Some(true) {
        judge.forbid(service.at("spec.caBundle"), skips, "when `insecureSkipTLSVerify` is true");
    }
}
