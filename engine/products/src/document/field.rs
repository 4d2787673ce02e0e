//! A place in a document, which may hold nothing.
//!
//! Every question has an answer on every field, and an unknown field gives no value and is never missing. So a rule
//! that complains only of what it reads cannot complain of an unknown.

use std::ops::Range;

use super::{Content, Document, TreeSlot};

/// How many names below the nearest field that is there are kept for its path.
const MOST_ABSENT_NAMES: usize = 3;

#[derive(Clone, Copy)]
pub struct Field<'a> {
    document: &'a Document,
    /// Its own slot, or that of the nearest field above it that is there.
    index: usize,
    /// The names that lead from that slot to here.
    below: [Option<&'a str>; MOST_ABSENT_NAMES],
}

impl<'a> Field<'a> {
    pub(super) fn new(document: &'a Document, index: usize) -> Self {
        Self { document, index, below: [None; MOST_ABSENT_NAMES] }
    }

    fn nearest(self) -> &'a TreeSlot {
        &self.document.slots[self.index]
    }

    fn slot(self) -> Option<&'a TreeSlot> {
        if self.below[0].is_some() { None } else { Some(self.nearest()) }
    }

    pub fn content(self) -> Content {
        let nearest = self.nearest();
        match self.slot() {
            Some(slot) => slot.content,
            None if nearest.is_open || nearest.content == Content::Unknown => Content::Unknown,
            None => Content::Absent,
        }
    }

    /// The value of one key.
    pub fn get(mut self, key: &'a str) -> Self {
        if let Some((_, child)) = self.entries().find(|(name, _)| *name == key) {
            return child;
        }
        let free = self.below.iter().position(Option::is_none).unwrap_or(MOST_ABSENT_NAMES - 1);
        self.below[free] = Some(key);
        self
    }

    /// The value at keys that are joined by dots.
    pub fn at(self, keys: &'a str) -> Self {
        keys.split('.').fold(self, Self::get)
    }

    /// The list or map that holds it. The root is its own.
    pub fn parent(self) -> Self {
        let index = self.slot().and_then(|slot| slot.parent).unwrap_or(self.index);
        Self::new(self.document, index)
    }

    fn children(self, wanted: Content) -> impl Iterator<Item = Self> + Clone {
        let children = self.slot().filter(|slot| slot.content == wanted).map_or(&[][..], |slot| &slot.children);
        children.iter().map(move |&index| Self::new(self.document, index))
    }

    /// A list's items. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children(Content::List)
    }

    /// A map's entries whose keys are known. Anything else has none.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.children(Content::Map).map(|child| (child.key(), child))
    }

    /// Its name in the map that holds it.
    pub fn key(self) -> &'a str {
        if let Some(name) = self.below.iter().flatten().last() {
            return name;
        }
        self.nearest().key.as_ref().map_or("", |(name, _)| name)
    }

    /// A string's value.
    pub fn text(self) -> Option<&'a str> {
        if self.content() == Content::Text { self.spelling() } else { None }
    }

    /// A string's value, or how another known scalar is written.
    pub fn spelling(self) -> Option<&'a str> {
        self.slot()?.text.as_deref()
    }

    pub fn integer(self) -> Option<i64> {
        if let Content::Integer(number) = self.content() { Some(number) } else { None }
    }

    /// An integer or a float.
    pub fn number(self) -> Option<f64> {
        match self.content() {
            Content::Integer(number) => Some(number as f64),
            Content::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn boolean(self) -> Option<bool> {
        if let Content::Bool(answer) = self.content() { Some(answer) } else { None }
    }

    pub fn is_unknown(self) -> bool {
        self.content() == Content::Unknown
    }

    /// Certainly absent, or null.
    pub fn is_missing(self) -> bool {
        matches!(self.content(), Content::Absent | Content::Null)
    }

    /// Certainly there, and not null.
    pub fn is_set(self) -> bool {
        !self.is_missing() && !self.is_unknown()
    }

    /// Certainly missing, or an empty string, list or map.
    pub fn is_empty(self) -> bool {
        match self.content() {
            Content::Absent | Content::Null => true,
            Content::Text => self.text() == Some(""),
            Content::List | Content::Map => self.is_closed() && self.nearest().children.is_empty(),
            _ => false,
        }
    }

    /// Whether it certainly has no items or keys but those that are listed.
    pub fn is_closed(self) -> bool {
        !self.is_unknown() && self.slot().is_none_or(|slot| !slot.is_open)
    }

    /// Whether nothing in it is unknown, at any depth.
    pub fn is_wholly_known(self) -> bool {
        self.is_closed()
            && self.items().all(Self::is_wholly_known)
            && self.entries().all(|(_, value)| value.is_wholly_known())
    }

    /// Its value's bytes in the rendered text. For a missing field, the name of the nearest one above it.
    pub fn place(self) -> Range<usize> {
        match self.slot() {
            Some(slot) if !matches!(slot.content, Content::List | Content::Map) && !slot.place.is_empty() => {
                slot.place.clone()
            }
            _ => self.key_place(),
        }
    }

    /// Its name's bytes in the rendered text, or else those of its value's start.
    pub fn key_place(self) -> Range<usize> {
        let slot = self.nearest();
        match (&slot.key, slot.children.first()) {
            (Some((_, place)), _) => place.clone(),
            (None, Some(&first)) => Self::new(self.document, first).key_place(),
            (None, None) => slot.place.clone(),
        }
    }

    /// All the bytes of its value, or of the nearest field above it that is there.
    pub fn extent(self) -> Range<usize> {
        self.nearest().place.clone()
    }

    /// As in `spec.ports[0].name`, or `metadata.labels["app.kubernetes.io/name"]`.
    pub fn path(self) -> String {
        let slot = self.nearest();
        let mut path = String::new();
        if let Some(parent) = slot.parent {
            path = Self::new(self.document, parent).path();
            match &slot.key {
                Some((name, _)) => push_name(&mut path, name),
                None => {
                    let position = self.document.slots[parent].children.partition_point(|&item| item < self.index);
                    path.push_str(&format!("[{position}]"));
                }
            }
        }
        for name in self.below.iter().flatten() {
            push_name(&mut path, name);
        }
        path
    }

    /// For messages: "the number 30", "the text `30`", "a list".
    pub fn describe(self) -> String {
        let spelling = self.spelling().unwrap_or_default();
        match self.content() {
            Content::Absent => "missing".to_owned(),
            Content::Unknown => "unknown".to_owned(),
            Content::Null => "null".to_owned(),
            Content::Bool(_) => format!("the boolean {spelling}"),
            Content::Integer(_) | Content::Float(_) => format!("the number {spelling}"),
            Content::Text if spelling.is_empty() => "empty text".to_owned(),
            Content::Text => format!("the text {}", self.shown()),
            Content::List => "a list".to_owned(),
            Content::Map => "a dict".to_owned(),
        }
    }

    /// For messages: a scalar in backticks, cut short if it is long.
    pub fn shown(self) -> String {
        const LONGEST: usize = 80;
        match self.spelling() {
            Some("") => "empty".to_owned(),
            Some(text) => {
                let line = text.lines().next().unwrap_or_default();
                let start = &line[..line.floor_char_boundary(LONGEST)];
                let cut = if start.len() < text.trim_end().len() { "..." } else { "" };
                format!("`{start}{cut}`")
            }
            None => self.describe(),
        }
    }
}

fn push_name(path: &mut String, name: &str) {
    if name.is_empty() || name.contains(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')) {
        path.push_str(&format!("[{name:?}]"));
        return;
    }
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(name);
}
