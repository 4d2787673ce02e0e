//! Variable names, interned so that a lookup through many layers compares numbers.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

pub type NameMap<T> = IndexMap<Name, T, FxBuildHasher>;

thread_local! {
    static NAMES: RefCell<IndexSet<Rc<str>, FxBuildHasher>> = RefCell::default();
}

/// Its number depends on what the thread saw before, so names have no order: sort by their text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u32, std::marker::PhantomData<Rc<()>>);

impl Name {
    pub fn new(text: &str) -> Self {
        let index =
            NAMES.with_borrow_mut(|names| names.get_index_of(text).unwrap_or_else(|| names.insert_full(text.into()).0));
        Self(index as u32, std::marker::PhantomData)
    }

    /// Whether Ansible lets a task set a variable of this name, reserved words aside.
    pub fn is_valid(text: &str) -> bool {
        text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    /// The name that [`Name::index`] gave this number for.
    pub fn from_index(index: usize) -> Self {
        Self(index as u32, std::marker::PhantomData)
    }

    pub fn text(self) -> Rc<str> {
        NAMES.with_borrow(|names| names[self.index()].clone())
    }

    /// Small and dense, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
