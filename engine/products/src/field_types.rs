//! The fields that a Go program decodes from a file, and their types.
//!
//! A table is an outline of `name type` lines, with a space for each level. `*` is any key, and `[]` any item.

use kjinja_core::source::near_miss;

use crate::document::{Content, Field};

#[derive(Debug, Default)]
pub struct FieldType {
    pub name: &'static str,
    kind: &'static str,
    members: Vec<FieldType>,
}

/// Where a document and its table disagree.
pub enum Mismatch<'a> {
    /// With the type that is wanted: "a list".
    WrongType(Field<'a>, &'static str),
    /// With the type that has no such member.
    UnknownKey(Field<'a>, &'static FieldType),
}

impl FieldType {
    pub fn from_outline(outline: &'static str) -> Self {
        let mut root = Self { kind: "table", ..Self::default() };
        for line in outline.lines().filter(|line| !line.starts_with('#')) {
            let entry = line.trim_start();
            let Some((name, kind)) = entry.split_once(' ') else { continue };
            root.insert(line.len() - entry.len(), Self { name, kind, members: Vec::new() });
        }
        root
    }

    fn insert(&mut self, depth: usize, member: Self) {
        match self.members.last_mut() {
            Some(last) if depth > 0 => last.insert(depth - 1, member),
            _ => self.members.push(member),
        }
    }

    pub fn members(&self) -> &[Self] {
        &self.members
    }

    /// Go's decoders take a key in any case.
    pub fn member(&self, key: &str) -> Option<&Self> {
        let named = self.members.iter().find(|member| member.name.eq_ignore_ascii_case(key));
        named.or_else(|| self.members.iter().find(|member| member.name == "*"))
    }

    pub fn near_miss(&self, key: &str) -> Option<&'static str> {
        near_miss(key, self.members.iter().map(|member| member.name))
    }

    /// The tables that lead to a member of this name, at the least depth of each branch.
    pub fn route_to(&self, key: &str) -> Option<Vec<&'static str>> {
        if self.members.iter().any(|member| member.name == key) {
            return Some(Vec::new());
        }
        self.members.iter().rev().find_map(|member| {
            let mut route = member.route_to(key)?;
            route.insert(0, member.name);
            Some(route)
        })
    }

    pub fn compare<'a>(&'static self, field: Field<'a>, found: &mut Vec<Mismatch<'a>>) {
        if !field.is_set() {
            return;
        }
        if let Some(wanted) = self.wanted_instead_of(field) {
            found.push(Mismatch::WrongType(field, wanted));
            return;
        }
        if self.kind == "any" {
            return;
        }
        if let Some(item_type) = self.member("[]") {
            for item in field.items() {
                item_type.compare(item, found);
            }
        }
        for (key, value) in field.entries() {
            match self.member(key) {
                Some(member) => member.compare(value, found),
                None => found.push(Mismatch::UnknownKey(value, self)),
            }
        }
    }

    fn wanted_instead_of(&self, field: Field<'_>) -> Option<&'static str> {
        let content = field.content();
        let (fits, wanted) = match self.kind {
            "string" => (content == Content::Text, "text"),
            "bool" => (field.boolean().is_some(), "`true` or `false`"),
            "integer" => (field.integer().is_some(), "a whole number"),
            "float" => (field.number().is_some(), "a number"),
            "duration" => (field.spelling().is_some_and(crate::go::is_duration), "a duration such as `\"30s\"`"),
            "list" => (content == Content::List, "a list"),
            "table" => (content == Content::Map, "a dict"),
            _ => return None,
        };
        if fits { None } else { Some(wanted) }
    }
}

/// How to give a value the type that is wanted, where quotes or brackets do it.
pub fn retyping(field: Field<'_>, wanted: &str) -> Option<&'static str> {
    let spelling = field.spelling()?;
    match wanted {
        "text" => Some("put it in quotes"),
        "a list" => Some("put it in brackets"),
        "a whole number" if spelling.parse::<i64>().is_ok() => Some("drop the quotes"),
        "`true` or `false`" if spelling.parse::<bool>().is_ok() => Some("drop the quotes"),
        _ => None,
    }
}
