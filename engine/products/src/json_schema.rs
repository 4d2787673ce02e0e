//! Holds a document against a JSON Schema, or the schema of a custom resource.
//!
//! No validator crate can say "unknown", and `not`, `oneOf` and `if` need that third answer: they decide only where a
//! value certainly passes. A keyword that is not read here counts as unknown too.

use std::cell::Cell;

use crate::document::{Content, Field};
use crate::kubernetes::judge::{choice_rule, is_off, suggestion};
use crate::{Complaints, FaultKind, Reaction};

/// Bounds the schemas that one document is held against, since references can loop or multiply.
const MOST_STEPS: usize = 200_000;
const MOST_DEPTH: usize = 200;
const UNREAD_KEYWORDS: [&str; 9] = [
    "format",
    "contains",
    "dependencies",
    "dependentSchemas",
    "unevaluatedItems",
    "unevaluatedProperties",
    "$dynamicRef",
    "$recursiveRef",
    "propertyNames",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaFlavor {
    Plain,
    /// The API server refuses fields that the schema does not name, drops nulls, and fills in defaults.
    CustomResource,
}

/// Returns whether the whole schema was applied, within the bounds on work.
pub fn validate(schema: Field<'_>, value: Field<'_>, flavor: SchemaFlavor, complaints: &mut Complaints) -> bool {
    let validator = SchemaWalk { root: schema, steps: Cell::new(0), depth: Cell::new(0), is_unsure: Cell::new(false) };
    validator.check(schema, value, flavor, complaints);
    validator.steps.get() <= MOST_STEPS
}

struct SchemaWalk<'a> {
    root: Field<'a>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    /// Whether something was passed over since this was last cleared.
    is_unsure: Cell<bool>,
}

impl<'a> SchemaWalk<'a> {
    fn check(&self, schema: Field<'a>, value: Field<'_>, flavor: SchemaFlavor, out: &mut Complaints) {
        self.steps.set(self.steps.get() + 1);
        if value.is_unknown() || schema.is_unknown() || self.steps.get() > MOST_STEPS || self.depth.get() > MOST_DEPTH {
            return self.is_unsure.set(true);
        }
        if schema.boolean() == Some(false) {
            out.refuse(value, "is not allowed here");
        }
        if !schema.is_closed() || !value.is_closed() || UNREAD_KEYWORDS.iter().any(|it| schema.get(it).is_set()) {
            self.is_unsure.set(true);
        }
        if value.content() == Content::Null && schema.get("nullable").boolean() == Some(true) {
            return;
        }
        self.depth.set(self.depth.get() + 1);
        if has_its_type(schema, value, flavor, out) {
            choices(schema, value, out);
            match value.content() {
                Content::Map => self.object(schema, value, flavor, out),
                Content::List => self.list(schema, value, flavor, out),
                Content::Text => self.text(schema, value, out),
                _ => number(schema, value, out),
            }
            self.combinations(schema, value, flavor, out);
        }
        self.depth.set(self.depth.get() - 1);
    }

    /// `None` if only a host could tell.
    fn passes(&self, schema: Field<'a>, value: Field<'_>) -> Option<bool> {
        let was_unsure = self.is_unsure.replace(false);
        let mut complaints = Complaints::new("");
        self.check(schema, value, SchemaFlavor::Plain, &mut complaints);
        let is_unsure = complaints.is_empty() && (self.is_unsure.get() || !value.is_wholly_known());
        self.is_unsure.set(was_unsure || is_unsure);
        (!is_unsure).then(|| complaints.is_empty())
    }

    fn resolve(&self, reference: &'a str) -> Option<Field<'a>> {
        let pointer = reference.strip_prefix('#').filter(|it| it.is_empty() || it.starts_with('/'))?;
        let mut target = self.root;
        for step in pointer.split('/').skip(1) {
            let name = step.replace("~1", "/").replace("~0", "~");
            let item = name.parse().ok().and_then(|index| target.items().nth(index));
            target = item.or(target.entries().find(|(key, _)| *key == name).map(|(_, inner)| inner))?;
        }
        Some(target)
    }

    fn combinations(&self, schema: Field<'a>, value: Field<'_>, flavor: SchemaFlavor, out: &mut Complaints) {
        if let Some(reference) = schema.get("$ref").text() {
            match self.resolve(reference) {
                Some(target) => self.check(target, value, SchemaFlavor::Plain, out),
                None => self.is_unsure.set(true),
            }
        }
        // The server judges an object with its defaults filled in and its nulls gone, which this one is not.
        let is_changed = |(name, inner): (&str, Field<'_>)| {
            let given = value.entries().find(|(key, _)| *key == name).map(|(_, given)| given.content());
            given == Some(Content::Null) || (given.is_none() && inner.get("default").is_set())
        };
        if flavor == SchemaFlavor::CustomResource && schema.get("properties").entries().any(is_changed) {
            return;
        }
        for part in schema.get("allOf").items() {
            self.check(part, value, SchemaFlavor::Plain, out);
        }
        for keyword in ["anyOf", "oneOf"] {
            let ways = schema.get(keyword);
            let answers: Vec<_> = ways.items().map(|way| self.passes(way, value)).collect();
            if !answers.is_empty() && ways.is_closed() && answers.iter().all(|answer| *answer == Some(false)) {
                out.refuse(value, format!("is {}, which fits none of the schema's `{keyword}`", value.shown()));
            } else if keyword == "oneOf" && answers.iter().filter(|answer| **answer == Some(true)).count() > 1 {
                out.refuse(value, "fits more than one of the schema's `oneOf`");
            }
        }
        if schema.get("not").is_set() && self.passes(schema.get("not"), value) == Some(true) {
            out.refuse(value, format!("is {}, which the schema's `not` rules out", value.shown()));
        }
        if schema.get("if").is_set()
            && let Some(answer) = self.passes(schema.get("if"), value)
        {
            self.check(schema.get(if answer { "then" } else { "else" }), value, SchemaFlavor::Plain, out);
        }
    }

    fn object(&self, schema: Field<'a>, object: Field<'_>, flavor: SchemaFlavor, out: &mut Complaints) {
        let is_resource = flavor == SchemaFlavor::CustomResource;
        let properties = schema.get("properties");
        let property = |name: &str| properties.entries().find(|(key, _)| *key == name).map(|(_, inner)| inner);
        let is_whole_object = self.depth.get() == 1 || schema.get("x-kubernetes-embedded-resource").is_set();
        for (name, value) in object.entries() {
            if is_resource && is_whole_object && matches!(name, "apiVersion" | "kind" | "metadata" | "status") {
                continue;
            }
            let patterns = schema.get("patternProperties").entries();
            let matched = patterns.filter(|(pattern, _)| self.matches(pattern, name) == Some(true));
            let mut schemas: Vec<_> = property(name).into_iter().chain(matched.map(|(_, inner)| inner)).collect();
            if schemas.is_empty() {
                schemas.extend(self.schema_of_others(schema, value, flavor, out));
            }
            if !(is_resource && value.content() == Content::Null) {
                for inner in schemas {
                    self.check(inner, value, flavor, out);
                }
            }
        }
        let dependent = schema.get("dependentRequired").entries().filter(|(name, _)| object.get(name).is_set());
        let lists = dependent.map(|(_, list)| list).chain([schema.get("required")]);
        for name in lists.flat_map(Field::items).filter_map(Field::text) {
            let field = object.get(name);
            let inner = property(name);
            let is_dropped =
                is_resource && field.is_missing() && inner.is_none_or(|it| it.get("nullable").is_missing());
            let has_default = is_resource && inner.is_some_and(|inner| !inner.get("default").is_missing());
            if (field.content() == Content::Absent || is_dropped) && !has_default {
                out.refuse(field, "is missing, but is required");
            }
        }
        count(schema, ["minProperties", "maxProperties"], object, object.entries().count(), "keys", out);
    }

    /// The schema of a field that no property names, if such a field is allowed and has one.
    fn schema_of_others(
        &self,
        schema: Field<'a>,
        field: Field<'_>,
        flavor: SchemaFlavor,
        out: &mut Complaints,
    ) -> Option<Field<'a>> {
        let others = schema.get("additionalProperties");
        let is_pruned = flavor == SchemaFlavor::CustomResource
            && others.is_missing()
            && schema.get("type").text() == Some("object")
            && is_off(schema.get("x-kubernetes-preserve-unknown-fields"));
        if others.boolean() != Some(false) && !is_pruned {
            return Some(others).filter(|others| others.content() == Content::Map);
        }
        let mut patterns = schema.get("patternProperties").entries();
        if schema.get("properties").is_closed() && patterns.all(|(it, _)| self.matches(it, field.key()).is_some()) {
            let names: Vec<_> = schema.get("properties").entries().map(|(name, _)| name).collect();
            let complaint = out.against_key(Reaction::Refuses, field, "is not a field that the schema has");
            complaint.fault = FaultKind::UnknownField;
            complaint.help = suggestion(field.key(), &names);
        }
        None
    }

    fn list(&self, schema: Field<'a>, list: Field<'_>, flavor: SchemaFlavor, out: &mut Complaints) {
        let each = schema.get("items");
        let leading: Vec<_> = schema.get("prefixItems").items().chain(each.items()).collect();
        let rest = if each.content() == Content::List { schema.get("additionalItems") } else { each };
        // A schema that keeps unknown fields keeps those of its items too.
        let keeps_all = schema.get("x-kubernetes-preserve-unknown-fields").boolean() == Some(true);
        if leading.is_empty() || list.is_closed() {
            for (index, item) in list.items().enumerate() {
                let inner = leading.get(index).copied().unwrap_or(rest);
                self.check(inner, item, if keeps_all { SchemaFlavor::Plain } else { flavor }, out);
            }
        }
        count(schema, ["minItems", "maxItems"], list, list.items().count(), "items", out);
        let is_set = schema.get("x-kubernetes-list-type").text() == Some("set");
        if is_set || schema.get("uniqueItems").boolean() == Some(true) {
            let mut seen = rustc_hash::FxHashSet::default();
            for item in list.items() {
                let Some(spelling) = item.spelling() else {
                    self.is_unsure.set(true);
                    continue;
                };
                if !seen.insert((spelling, item.text().is_some())) {
                    out.refuse(item, format!("is {}, which the list already has", item.shown()));
                }
            }
        }
    }

    fn text(&self, schema: Field<'a>, field: Field<'_>, out: &mut Complaints) {
        let text = field.text().unwrap_or_default();
        count(schema, ["minLength", "maxLength"], field, text.chars().count(), "characters", out);
        if let Some(pattern) = schema.get("pattern").text()
            && self.matches(pattern, text) == Some(false)
        {
            out.refuse(field, format!("is {}, but it must match `{pattern}`", field.shown()));
        }
    }

    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        // Building a pattern costs as much as many other steps.
        self.steps.set(self.steps.get() + 50);
        let built = (self.steps.get() <= MOST_STEPS).then(|| fancy_regex::Regex::new(pattern).ok()).flatten();
        let answer = built.and_then(|regex| regex.is_match(text).ok());
        self.is_unsure.set(self.is_unsure.get() || answer.is_none());
        answer
    }
}

fn has_its_type(schema: Field<'_>, value: Field<'_>, flavor: SchemaFlavor, out: &mut Complaints) -> bool {
    let written = schema.get("type");
    let mut names: Vec<_> = written.items().chain([written]).filter_map(Field::text).collect();
    if schema.get("x-kubernetes-int-or-string").boolean() == Some(true) {
        names = vec!["integer", "string"];
    }
    // YAML 1.2 reads `on` and `y` as text, and nothing tells which YAML another program reads.
    let is_a_word = |text: &str| !text.eq_ignore_ascii_case("true") && !text.eq_ignore_ascii_case("false");
    let may_be_text =
        flavor == SchemaFlavor::Plain && value.boolean().is_some() && value.spelling().is_some_and(is_a_word);
    let fits = |name: &&str| match *name {
        "object" => value.content() == Content::Map,
        "array" => value.content() == Content::List,
        "string" => value.content() == Content::Text || may_be_text,
        "integer" => value.number().is_some_and(|number| number.fract() == 0.0),
        "number" => value.number().is_some(),
        "boolean" => value.boolean().is_some(),
        "null" => value.is_missing(),
        _ => true,
    };
    if names.is_empty() || names.iter().any(fits) {
        return true;
    }
    out.refuse(value, format!("is {}, but must be of the type `{}`", value.describe(), names.join("` or `")));
    false
}

fn may_equal(one: Field<'_>, other: Field<'_>) -> bool {
    match (one.content(), other.content()) {
        (Content::Unknown, _) | (_, Content::Unknown) => true,
        (Content::List, Content::List) => {
            let is_as_long = one.items().count() == other.items().count();
            !one.is_closed() || (is_as_long && one.items().zip(other.items()).all(|(one, other)| may_equal(one, other)))
        }
        (Content::Map, Content::Map) => {
            let is_as_long = one.entries().count() == other.entries().count();
            !one.is_closed() || (is_as_long && one.entries().all(|(name, one)| may_equal(one, other.get(name))))
        }
        (Content::Text, Content::Text | Content::Bool(_)) | (Content::Bool(_), Content::Text) => {
            one.spelling() == other.spelling()
        }
        (content, another) => content == another || (one.number().is_some() && one.number() == other.number()),
    }
}

fn choices(schema: Field<'_>, value: Field<'_>, out: &mut Complaints) {
    let only = schema.get("const");
    if only.is_set() && !may_equal(value, only) {
        out.refuse(value, format!("is {}, but it must be {}", value.shown(), only.shown()));
    }
    let listed = schema.get("enum");
    if listed.items().next().is_some() && listed.is_closed() && !listed.items().any(|choice| may_equal(value, choice)) {
        let names: Vec<_> = listed.items().map(|choice| choice.spelling().unwrap_or("null")).collect();
        let complaint = out.refuse(value, format!("is {}, but {}", value.shown(), choice_rule(&names)));
        complaint.help = value.text().and_then(|text| suggestion(text, &names));
    }
}

fn number(schema: Field<'_>, field: Field<'_>, out: &mut Complaints) {
    let Some(value) = field.number() else { return };
    for (keyword, exclusive, side) in [("minimum", "exclusiveMinimum", -1.0), ("maximum", "exclusiveMaximum", 1.0)] {
        // Before draft 6, the second keyword only switches the first.
        let is_exclusive = schema.get(exclusive).boolean() == Some(true);
        for (bound, is_exclusive) in [(schema.get(keyword), is_exclusive), (schema.get(exclusive), true)] {
            let Some(excess) = bound.number().map(|bound| (value - bound) * side) else { continue };
            if excess > 0.0 || (is_exclusive && excess == 0.0) {
                let rule =
                    format!("the schema's `{}` is {}", if is_exclusive { exclusive } else { keyword }, bound.shown());
                out.refuse(field, format!("is {}, but {rule}", field.shown()));
            }
        }
    }
    let step = schema.get("multipleOf");
    if step.number().is_some_and(|step| step > 0.0 && (value / step - (value / step).round()).abs() > 1e-6) {
        out.refuse(field, format!("is {}, but it must be a multiple of {}", field.shown(), step.shown()));
    }
}

fn count(
    schema: Field<'_>,
    [least, most]: [&str; 2],
    field: Field<'_>,
    count: usize,
    unit: &str,
    out: &mut Complaints,
) {
    let bound = |keyword| schema.get(keyword).integer().and_then(|bound| usize::try_from(bound).ok());
    if let Some(least) = bound(least).filter(|&least| count < least && field.is_closed()) {
        out.refuse(field, format!("has {count} {unit}, but needs at least {least}"));
    }
    if let Some(most) = bound(most).filter(|&most| count > most) {
        out.refuse(field, format!("has {count} {unit}, but may have at most {most}"));
    }
}
