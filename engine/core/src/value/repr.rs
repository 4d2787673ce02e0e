//! Python's `str` and `repr`.

use std::fmt::Write;
use std::rc::Rc;

use super::{Cause, Duration, List, ListKind, Part, Pending, Unknown, Value, markup, ops, text};

impl Value {
    /// Python's `str`. An unknown prints as its usual value, else as a placeholder.
    pub fn to_text(&self) -> String {
        let mut printer = Printer::default();
        printer.text(self);
        printer.written
    }

    /// Python's `repr`.
    pub fn to_repr(&self) -> String {
        let mut printer = Printer::default();
        printer.repr(self);
        printer.written
    }

    /// Python's `str`, shared if the value already is text.
    pub fn to_shared_text(&self) -> Rc<str> {
        if let Self::Str(text) = self { text.clone() } else { self.to_text().into() }
    }
}

/// The shortest digits that read back as the same float, laid out as Python does.
pub fn float_repr(number: f64) -> String {
    if number.is_nan() {
        return "nan".to_owned();
    }
    if number.is_infinite() || number == 0.0 || (1e-4..1e16).contains(&number.abs()) {
        return format!("{number:?}");
    }
    with_python_exponent(&format!("{number:e}"))
}

/// Turns Rust's `1e5` into `1e+05`.
pub(super) fn with_python_exponent(scientific: &str) -> String {
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// The backslash escape of a character that is not printed as itself.
pub(super) fn escape(c: char) -> String {
    match u32::from(c) {
        code @ ..=0xff => format!("\\x{code:02x}"),
        code @ ..=0xffff => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

#[derive(Default)]
pub(super) struct Printer {
    pub written: String,
    /// If set, unknowns become holes here, and `written` is the known text after the last one.
    parts: Option<Vec<Part>>,
}

impl Printer {
    pub fn with_holes() -> Self {
        Self { written: String::new(), parts: Some(Vec::new()) }
    }

    pub fn into_parts(mut self) -> Vec<Part> {
        let mut parts = self.parts.take().unwrap_or_default();
        parts.extend((!self.written.is_empty()).then(|| Part::Known(self.written.into())));
        parts
    }

    pub fn text(&mut self, value: &Value) {
        match value {
            Value::Str(text) => self.written.push_str(text),
            Value::Date(date) => self.written.push_str(&date.iso(" ")),
            Value::Pending(pending) => match &**pending {
                Pending::Template(snippet) => self.written.push_str(&snippet.text),
                Pending::Unsafe(value) => self.text(value),
                Pending::Vault(ciphertext, _) => self.written.push_str(ciphertext),
            },
            Value::Unknown(unknown) => self.unknown(unknown, Self::text, ""),
            _ => match value.as_object::<Duration>() {
                Some(duration) => self.written.push_str(&duration.text()),
                None => self.repr(value),
            },
        }
    }

    pub fn repr(&mut self, value: &Value) {
        match value {
            Value::None => self.put("None"),
            Value::Bool(flag) => self.put(if *flag { "True" } else { "False" }),
            Value::Int(number) => self.put(number),
            Value::Big(number) => self.put(number),
            Value::Float(number) => self.put(float_repr(*number)),
            Value::Str(text) if markup::is_safe(value) => {
                self.put("Markup(");
                self.quoted(text, text::is_printable);
                self.put(')');
            }
            Value::Str(text) => self.quoted(text, text::is_printable),
            Value::Pending(_) => self.quoted(&value.to_text(), text::is_printable),
            Value::Bytes(bytes) => {
                self.put('b');
                self.quoted(&text::from_latin1(bytes), |c| matches!(c, ' '..='~'));
            }
            Value::Date(date) => self.put(date.repr()),
            Value::List(list) => self.list(list),
            Value::Dict(dict) => {
                self.put('{');
                for (at, (key, value)) in dict.iter().enumerate() {
                    self.put(if at == 0 { "" } else { ", " });
                    self.repr(key);
                    self.put(": ");
                    self.repr(value);
                }
                self.rest(dict.rest(), dict.is_empty());
                self.put('}');
            }
            Value::Object(object) => match ops::materialize(value) {
                Ok(dict @ Value::Dict(_)) => self.repr(&dict),
                _ => self.put(object.repr()),
            },
            Value::Undefined(_) if value.is_blank() => self.put("Undefined"),
            Value::Undefined(_) => self.put("AnsibleUndefined"),
            Value::Unknown(unknown) => self.unknown(unknown, Self::repr, "'"),
        }
    }

    fn put(&mut self, piece: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        _ = write!(self.written, "{piece}");
    }

    fn quoted(&mut self, text: &str, is_plain: fn(char) -> bool) {
        let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
        self.written.push(quote);
        for c in text.chars() {
            match c {
                '\n' => self.put("\\n"),
                '\r' => self.put("\\r"),
                '\t' => self.put("\\t"),
                _ if c == '\\' || c == quote => self.written.extend(['\\', c]),
                _ if is_plain(c) => self.written.push(c),
                _ => self.put(escape(c)),
            }
        }
        self.written.push(quote);
    }

    fn list(&mut self, list: &List) {
        let (open, close) = match list.kind {
            ListKind::Range { start, stop, step: 1 } => return self.put(format_args!("range({start}, {stop})")),
            ListKind::Range { start, stop, step } => return self.put(format_args!("range({start}, {stop}, {step})")),
            ListKind::List => ("[", "]"),
            ListKind::Tuple | ListKind::Group => ("(", if list.len() == 1 { ",)" } else { ")" }),
            ListKind::Set if list.is_empty() => ("set(", ")"),
            ListKind::Set => ("{", "}"),
            ListKind::DictKeys => ("dict_keys([", "])"),
            ListKind::DictValues => ("dict_values([", "])"),
            ListKind::DictItems => ("dict_items([", "])"),
        };
        self.put(open);
        for (at, item) in list.iter().enumerate() {
            self.put(if at == 0 { "" } else { ", " });
            self.repr(item);
        }
        self.rest(list.rest(), list.is_empty());
        self.put(close);
    }

    fn rest(&mut self, rest: Option<&Rc<Unknown>>, is_first: bool) {
        let Some(rest) = rest else { return };
        let entries = match &rest.usual {
            _ if self.parts.is_some() => return self.hole(&rest.cause),
            Some(more @ (Value::List(_) | Value::Dict(_))) => {
                let bracketed = more.to_repr();
                bracketed.get(1..bracketed.len() - 1).unwrap_or_default().to_owned()
            }
            Some(_) => return,
            None => format!("'{}'", rest.cause.placeholder()),
        };
        self.written.extend([if is_first || entries.is_empty() { "" } else { ", " }, &entries]);
    }

    fn unknown(&mut self, unknown: &Unknown, print: fn(&mut Self, &Value), quote: &str) {
        if let Some(usual) = unknown.usual.as_ref().filter(|usual| self.parts.is_none() && !usual.is_undefined()) {
            return print(self, usual);
        }
        // Only text is certain to have quotes.
        let quote = if self.parts.is_some() && unknown.parts.is_empty() { "" } else { quote };
        self.put(quote);
        if unknown.parts.is_empty() {
            self.hole(&unknown.cause);
        }
        for part in &unknown.parts {
            match part {
                Part::Known(text) => self.put(text),
                Part::Hole(cause) => self.hole(cause),
            }
        }
        self.put(quote);
    }

    fn hole(&mut self, cause: &Rc<Cause>) {
        let Some(parts) = &mut self.parts else { return self.put(cause.placeholder()) };
        if !self.written.is_empty() {
            parts.push(Part::Known(std::mem::take(&mut self.written).into()));
        }
        parts.push(Part::Hole(cause.clone()));
    }
}
