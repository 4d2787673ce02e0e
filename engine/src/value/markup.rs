//! Text that `escape`, `safe` or `tojson` has marked as safe HTML.
//!
//! Such text is a string in every other respect, so it is one: the mark is kept beside it, by identity.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::Value;

thread_local! {
    /// The weak reference keeps the address from being used again.
    static SAFE: RefCell<FxHashMap<*const u8, Weak<str>>> = RefCell::default();
}

pub(crate) fn safe(text: &str) -> Value {
    let text = Rc::<str>::from(text);
    SAFE.with_borrow_mut(|safe| {
        if safe.len() == safe.capacity() {
            safe.retain(|_, text| text.strong_count() > 0);
            safe.reserve(safe.len());
        }
        safe.insert(text.as_ptr(), Rc::downgrade(&text));
    });
    text.into()
}

pub(crate) fn is_safe(value: &Value) -> bool {
    matches!(value, Value::Str(text) if Rc::weak_count(text) > 0 && SAFE.with_borrow(|safe| safe.contains_key(&text.as_ptr())))
}

/// The value without the mark, as it is once it leaves a template.
pub(crate) fn plain(value: Value) -> Value {
    if is_safe(&value) { value.to_text().into() } else { value }
}

/// Text made from `source`, which passes its mark on.
pub(crate) fn like(source: &Value, text: &str) -> Value {
    if is_safe(source) { safe(text) } else { text.into() }
}

/// The value as HTML: escaped, unless it is safe.
pub(crate) fn html(value: &Value) -> String {
    if is_safe(value) { value.to_text() } else { escape(&value.to_text()) }
}

pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\'', "&#39;").replace('"', "&#34;")
}
