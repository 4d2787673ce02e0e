//! A rendered YAML, JSON or TOML document as a tree that keeps its places and its unknown parts.
//!
//! A parser cannot read a placeholder, so it is given a text whose [`Gaps`] are filled. Whatever touches a gap becomes
//! unknown here, and every place is one of the text as it was rendered.

mod field;
mod gaps;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use std::ops::Range;
use std::rc::Rc;

pub use field::Field;
pub use gaps::{Gap, Gaps};

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Certainly not in the document.
    Absent,
    /// Only a host could tell what it is, or whether it is there.
    Unknown,
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text,
    List,
    Map,
}

#[derive(Clone, Debug)]
struct TreeSlot {
    content: Content,
    /// A string's value, or another scalar's spelling.
    text: Option<Rc<str>>,
    place: Range<usize>,
    /// In a map: its name, and where that stands.
    key: Option<(Rc<str>, Range<usize>)>,
    parent: Option<usize>,
    children: Vec<usize>,
    /// Whether unknown lines may add items or keys.
    is_open: bool,
}

impl TreeSlot {
    fn new(content: Content, place: Range<usize>) -> Self {
        Self { content, text: None, place, key: None, parent: None, children: Vec::new(), is_open: false }
    }
}

/// One document. A YAML file may hold several.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The root comes first.
    slots: Vec<TreeSlot>,
}

impl Document {
    pub fn root(&self) -> Field<'_> {
        Field::new(self, 0)
    }

    /// For a patch, which says nothing of what it leaves out.
    pub fn leave_open(&mut self) {
        for slot in &mut self.slots {
            slot.is_open = true;
            // A null takes a field away.
            if slot.content == Content::Null {
                slot.content = Content::Unknown;
            }
        }
        // `$patch` and its like steer the merge.
        let is_directive = |slot: &TreeSlot| slot.key.as_ref().is_some_and(|(name, _)| name.starts_with('$'));
        let directives: Vec<bool> = self.slots.iter().map(is_directive).collect();
        for slot in &mut self.slots {
            slot.children.retain(|&child| !directives[child]);
        }
    }

    fn add(&mut self, slot: TreeSlot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    fn adopt(&mut self, parent: usize, child: usize, key: Option<(Rc<str>, Range<usize>)>) {
        self.slots[child].parent = Some(parent);
        self.slots[child].key = key;
        self.slots[parent].children.push(child);
    }
}
