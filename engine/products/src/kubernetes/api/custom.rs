//! Custom resources, and their definitions.

use std::cell::Cell;

use super::super::judge::{Judge, is_a_map, is_given, is_off};
use super::super::{DocumentType, forms, identities};
use crate::document::{Document, Field};
use crate::json_schema::{self, SchemaFlavor};

/// The CustomResourceDefinitions that a cluster is given.
#[derive(Clone, Default)]
pub struct Definitions<'a> {
    specs: Vec<Field<'a>>,
    were_asked: Cell<bool>,
}

impl<'a> Definitions<'a> {
    /// A later definition of a kind replaces an earlier one. Returns how many there were.
    pub fn add(&mut self, documents: &'a [Document]) -> usize {
        let before = self.specs.len();
        for identity in identities(documents) {
            if identity.key() == "apiextensions.k8s.io/v1/CustomResourceDefinition" {
                self.specs.push(identity.root.get("spec"));
            }
        }
        self.specs.len() - before
    }

    /// Whether a verdict has hung on them.
    pub fn were_asked(&self) -> bool {
        self.were_asked.get()
    }

    /// Returns whether one of them defines the object's kind.
    pub(super) fn judge(&self, identity: DocumentType<'_>, judge: &mut Judge) -> bool {
        self.were_asked.set(true);
        let Some((group, wanted)) = identity.api_version.rsplit_once('/') else { return false };
        let defines_it = |spec: &&Field<'_>| {
            spec.get("group").text() == Some(group) && spec.at("names.kind").text() == Some(identity.kind)
        };
        let Some(spec) = self.specs.iter().rev().find(defines_it) else { return false };
        let root = identity.root;
        super::decoder().decode("meta.v1.ObjectMeta", root.get("metadata"), judge);
        super::metadata(root.get("metadata"), forms::SUBDOMAIN, judge);
        if spec.get("scope").text() == Some("Namespaced") {
            judge.expect(root.at("metadata.namespace"), forms::LABEL);
        }
        let versions = spec.get("versions");
        let served = versions.items().filter(|version| !is_off(version.get("served")));
        if let Some(version) = served.clone().find(|version| version.get("name").text() == Some(wanted)) {
            let schema = version.at("schema.openAPIV3Schema");
            json_schema::validate(schema, root, SchemaFlavor::CustomResource, &mut judge.complaints);
        } else if versions.is_closed()
            && let Some(names) = served.map(|version| version.get("name").text()).collect::<Option<Vec<_>>>()
        {
            let complaint = judge.reject(root.get("apiVersion"), format!("its definition does not serve `{wanted}`"));
            complaint.help = names.first().map(|name| format!("use `{group}/{name}`"));
        }
        true
    }
}

pub(super) fn definition(definition: Field<'_>, judge: &mut Judge) {
    let spec = definition.get("spec");
    let name = definition.at("metadata.name");
    if let (Some(plural), Some(group)) = (spec.at("names.plural").text(), spec.get("group").text()) {
        if name.text().is_some_and(|text| text != format!("{plural}.{group}")) {
            let rule = format!("it must be `spec.names.plural` and `spec.group`: `{plural}.{group}`");
            judge
                .reject(name, rule)
                .beside(spec.at("names.plural"), "the plural")
                .beside(spec.get("group"), "the group");
        }
        if !group.contains('.') {
            judge.reject(spec.get("group"), "a group needs a dot");
        }
        if [".k8s.io", ".kubernetes.io"].iter().any(|domain| group.ends_with(domain)) {
            let approval = definition.at("metadata.annotations").get("api-approved.kubernetes.io");
            judge.require(approval, "for a group of Kubernetes' own");
        }
    }
    let kind = spec.at("names.kind");
    if kind.text().is_some_and(|text| !text.is_empty() && !forms::LETTER_LABEL.fits(&text.to_lowercase())) {
        judge.reject(kind, "it must be letters, digits or `-`, from a letter to a letter or digit");
    }
    if spec.get("preserveUnknownFields").boolean() == Some(true) {
        judge.reject(
            spec.get("preserveUnknownFields"),
            "only `x-kubernetes-preserve-unknown-fields` in a schema can be",
        );
    }
    let versions = spec.get("versions");
    let stored = versions.items().filter(|version| version.get("storage").boolean() == Some(true)).count();
    let has_none = is_given(versions) && versions.is_closed() && versions.items().all(|it| is_off(it.get("storage")));
    if stored > 1 || has_none {
        judge.refuse(versions, "must have exactly one version with `storage: true`");
    }
    for schema in versions.items().map(|version| version.at("schema.openAPIV3Schema")).filter(|it| is_a_map(*it)) {
        judge.expect_choice(schema.get("type"), &["object"]);
        structural(schema, judge);
    }
}

/// The API server takes only schemas that give every field one type.
fn structural(schema: Field<'_>, judge: &mut Judge) {
    let kind = schema.get("type");
    if is_off(schema.get("x-kubernetes-int-or-string")) && is_off(schema.get("x-kubernetes-preserve-unknown-fields")) {
        judge.require(kind, "for each field of a schema");
    }
    judge.expect_choice(kind, &["object", "array", "string", "integer", "number", "boolean"]);
    if kind.text() == Some("array") && schema.get("items").is_missing() {
        judge.require(schema.get("items"), "when `type` is `array`");
    }
    for keyword in ["$ref", "patternProperties", "definitions", "dependencies", "additionalItems"] {
        judge.forbid(schema.get(keyword), schema, "in a definition's schema");
    }
    if schema.get("uniqueItems").boolean() == Some(true) {
        judge.reject(schema.get("uniqueItems"), "it cannot be").help("use `x-kubernetes-list-type: set`");
    }
    let others = schema.get("additionalProperties");
    if is_given(schema.get("properties")) && (is_a_map(others) || others.boolean() == Some(false)) {
        judge.refuse(others, "cannot be set beside `properties`");
    }
    if schema.get("default").is_set() && kind.text() != Some("object") {
        json_schema::validate(schema, schema.get("default"), SchemaFlavor::Plain, &mut judge.complaints);
    }
    let properties = schema.get("properties").entries().map(|(_, property)| property);
    for inner in properties.chain([schema.get("items"), others].into_iter().filter(|inner| is_a_map(*inner))) {
        structural(inner, judge);
    }
}
