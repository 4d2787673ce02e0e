//! Marks on strings, for the subclasses of `str` that Jinja and Ansible use.
//!
//! Such a class survives variables and lists, but no change to the text. The same holds for a string's address, so
//! marks are kept by address and values need no room for them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextMark {
    SafeHtml,
    /// Stays text where rendered text is otherwise parsed.
    Verbatim,
}

thread_local! {
    /// The weak reference keeps the address from being used again.
    static MARKS: RefCell<FxHashMap<usize, (TextMark, Weak<str>)>> = RefCell::default();
}

impl TextMark {
    /// A copy of the text that has this mark.
    pub fn put_on(self, text: &str) -> Rc<str> {
        let copy = Rc::<str>::from(text);
        MARKS.with_borrow_mut(|marks| {
            if marks.len() == marks.capacity() {
                marks.retain(|_, (_, text)| text.strong_count() > 0);
                marks.reserve(marks.len());
            }
            marks.insert(copy.as_ptr().addr(), (self, Rc::downgrade(&copy)));
        });
        copy
    }

    pub fn is_on(self, text: &Rc<str>) -> bool {
        Rc::weak_count(text) > 0
            && MARKS.with_borrow(|marks| marks.get(&text.as_ptr().addr()).is_some_and(|(mark, _)| *mark == self))
    }
}
