//! Rules across the fields of the API server's own files: its audit policy, and the configuration of admission.

use super::super::judge::{Judge, go_text, is_given};
use super::super::{DocumentType, forms};
use super::ReadBy;
use crate::document::Field;

pub(super) fn rule(rule: Field<'_>, judge: &mut Judge) {
    let urls = rule.get("nonResourceURLs");
    for url in urls.items() {
        let Some(text) = go_text(url).filter(|text| *text != "*") else { continue };
        if !text.starts_with('/') || text.strip_suffix('*').unwrap_or(text).contains('*') {
            judge.reject(url, "it must start with `/`, and have a `*` only at its end");
        }
    }
    for name in ["resources", "namespaces"].into_iter().filter(|name| is_given(rule.get(name))) {
        judge.forbid(urls, rule.get(name), &format!("beside `{name}`"));
    }
    for group in rule.get("resources").items() {
        // From 1.35 a star stands for every group.
        if group.get("group").text() != Some("*") || !judge.release.is_from(35) {
            judge.expect(group.get("group"), forms::SUBDOMAIN);
        }
        if is_given(group.get("resourceNames")) {
            judge.require(group.get("resources"), "beside `resourceNames`");
        }
    }
}

/// A plugin's configuration may be written in place.
pub(super) fn admission_plugin(plugin: Field<'_>, judge: &mut Judge) {
    let Some(inner) = DocumentType::of(plugin.get("configuration")) else { return };
    for complaint in super::read(inner, ReadBy::ItsProgram, judge.release).unwrap_or_default() {
        judge.complaints.push(complaint);
    }
}
