//! Text that must stay text, such as the result of `to_json`, where rendered text is otherwise parsed.
//!
//! Ansible gives such text a class of its own, which survives variables and lists but no change to the text. The same
//! holds for a string's address, so the mark is kept by address and values need no room for it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use crate::value::Value;

thread_local! {
    /// The weak reference keeps the address from being used again.
    static MARKED: RefCell<FxHashMap<usize, Weak<str>>> = RefCell::default();
}

pub(crate) const FILTERS: [&str; 5] = ["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"];

/// A marked copy of a string, or of an unknown's usual string.
pub(crate) fn marked(value: &Value) -> Value {
    match value {
        Value::Str(text) => {
            let copy = Rc::<str>::from(&**text);
            MARKED.with_borrow_mut(|marked| {
                if marked.len() == marked.capacity() {
                    marked.retain(|_, text| text.strong_count() > 0);
                    marked.reserve(marked.len());
                }
                marked.insert(copy.as_ptr().addr(), Rc::downgrade(&copy));
            });
            copy.into()
        }
        Value::Unknown(unknown) if unknown.usual.is_some() => {
            (**unknown).clone().usually(unknown.usual.as_ref().map(marked)).into()
        }
        _ => value.clone(),
    }
}

pub(crate) fn is_marked(text: &Rc<str>) -> bool {
    Rc::weak_count(text) > 0 && MARKED.with_borrow(|marked| marked.contains_key(&text.as_ptr().addr()))
}
