//! Text that `escape`, `safe` or `tojson` has marked as safe HTML.

use super::{TextMark, Value};

pub fn safe(text: &str) -> Value {
    TextMark::SafeHtml.put_on(text).into()
}

pub fn is_safe(value: &Value) -> bool {
    matches!(value, Value::Str(text) if TextMark::SafeHtml.is_on(text))
}

/// The value without the mark, as it is once it leaves a template.
pub fn plain(value: Value) -> Value {
    if is_safe(&value) { value.to_text().into() } else { value }
}

/// Text made from `source`, which passes its mark on.
pub fn like(source: &Value, text: &str) -> Value {
    if is_safe(source) { safe(text) } else { text.into() }
}

/// The value as HTML: escaped, unless it is safe.
pub fn html(value: &Value) -> String {
    if is_safe(value) { value.to_text() } else { escape(&value.to_text()) }
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\'', "&#39;").replace('"', "&#34;")
}
