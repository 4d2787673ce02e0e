//! Visits every string of anything that serialises, and masks parts of it.

use std::ops::Range;

use kjinja_core::source::{Error, ErrorKind, Result, masked};
use kjinja_core::value::decode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::excerpts;
use crate::report::Excerpt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldKind {
    /// kjinja's own word, which programs read.
    Fixed,
    /// Names something in the project.
    Name,
    /// Any field that is not listed.
    Text,
    /// The user's values: numbers and keys count too.
    Data,
}

impl FieldKind {
    fn of(field: &str) -> Self {
        match field {
            "rule" | "severity" | "status" | "kind" | "heading" | "precedence" | "ansible_version" => Self::Fixed,
            "file" | "template" | "templates" | "host" | "hosts" | "task" | "name" | "role" | "action" | "variable" => {
                Self::Name
            }
            "summary" | "coverage" | "proposals" | "objections" | "suspects" | "depends_on" => Self::Name,
            "args" | "value" | "vars" => Self::Data,
            _ => Self::Text,
        }
    }
}

type Find<'a> = &'a dyn Fn(&str, FieldKind) -> Vec<Range<usize>>;

/// Holds the function that tells what to mask in a string.
pub(super) struct Masker<'a>(pub Find<'a>);

impl Masker<'_> {
    pub fn apply<T: Serialize + DeserializeOwned>(&self, item: T) -> Result<T> {
        let mut json = serde_json::to_value(&item).map_err(cannot_hide)?;
        if !self.mask(&mut json, FieldKind::Text) {
            return Ok(item);
        }
        if let Ok(shown) = decode(&json) {
            return Ok(shown);
        }
        // A variant of some enum is spelt like a secret.
        let is_variant = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        let sparing = |text: &str, kind| {
            if kind != FieldKind::Data && is_variant(text) { Vec::new() } else { self.0(text, kind) }
        };
        let mut json = serde_json::to_value(&item).map_err(cannot_hide)?;
        Masker(&sparing).mask(&mut json, FieldKind::Text);
        decode(&json).map_err(cannot_hide)
    }

    pub fn mask_data(&self, json: &mut Json) {
        self.mask(json, FieldKind::Data);
    }

    fn masked(&self, text: &str, kind: FieldKind) -> Option<String> {
        let found = self.0(text, kind);
        (!found.is_empty()).then(|| masked(text, &found))
    }

    /// Tells whether anything changed.
    fn mask(&self, json: &mut Json, kind: FieldKind) -> bool {
        let shown = match json {
            Json::String(text) if kind != FieldKind::Fixed => self.masked(text, kind),
            Json::Number(number) if kind == FieldKind::Data => self.masked(&number.to_string(), kind),
            Json::Array(items) => return items.iter_mut().fold(false, |changed, item| self.mask(item, kind) | changed),
            Json::Object(_) => return self.mask_object(json, kind),
            _ => None,
        };
        let Some(shown) = shown else { return false };
        *json = shown.into();
        true
    }

    fn mask_object(&self, json: &mut Json, kind: FieldKind) -> bool {
        let mut changed = kind == FieldKind::Text && self.mask_excerpt(json);
        let Some(entries) = json.as_object_mut() else { return changed };
        let mut shown = serde_json::Map::new();
        for (mut key, mut entry) in std::mem::take(entries) {
            let inner = match FieldKind::of(&key) {
                FieldKind::Fixed if kind != FieldKind::Data => FieldKind::Fixed,
                own if kind == FieldKind::Text => own,
                _ => kind,
            };
            changed |= self.mask(&mut entry, inner);
            // Outside of data, a plain word is far more likely the name of a field than a secret.
            let is_field = kind != FieldKind::Data && key.len() < 12 && !key.contains(|it: char| it.is_ascii_digit());
            if !is_field && let Some(masked) = self.masked(&key, FieldKind::Name) {
                key = if shown.contains_key(&masked) { format!("{masked}-{}", shown.len() + 1) } else { masked };
                changed = true;
            }
            shown.insert(key, entry);
        }
        if let Some(has_placeholders) = shown.get_mut("has_placeholders").filter(|_| changed && kind != FieldKind::Data)
        {
            *has_placeholders = true.into();
        }
        *entries = shown;
        changed
    }

    /// An excerpt's mark must move with its text.
    fn mask_excerpt(&self, json: &mut Json) -> bool {
        let Some(text) = json["text"].as_str().filter(|_| json["end_column"].is_number()) else { return false };
        let found = self.0(text, FieldKind::Text);
        let Ok(mut excerpt) = decode::<Excerpt>(json) else { return false };
        excerpts::mask(&mut excerpt, &found);
        json["text"] = excerpt.text.into();
        json["column"] = excerpt.place.column.into();
        json["end_column"] = excerpt.place.end_column.into();
        !found.is_empty()
    }
}

/// serde's own message might quote the text.
fn cannot_hide(_: serde_json::Error) -> Error {
    Error::new(ErrorKind::Usage, "the secrets in this result could not be hidden, so it is withheld")
}
