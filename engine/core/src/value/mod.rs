//! Python-like values, plus the two that stand for no value: undefined and unknown.
//!
//! Values never change and clone by reference count. Each list and dict knows what it holds at any depth
//! ([`Holds`]), so asking "is anything in here unknown, or still a template?" costs nothing.

mod codec;
mod collections;
mod date;
mod decode;
pub mod format;
mod growth;
mod json;
mod layer;
pub mod literal;
mod marks;
pub mod markup;
pub mod methods;
mod name;
pub mod number;
mod open;
pub mod ops;
mod repr;
pub mod text;
mod undefined;
mod unknown;

use std::any::Any;
use std::rc::Rc;

pub use codec::Codec;
pub use collections::{Dict, Holds, List, ListKind, Map, TextKey};
pub use date::{Date, Duration};
pub use decode::decode;
pub use growth::Growth;
pub use json::serialize_exactly;
pub use layer::{Definition, Layer, Rung};
pub use marks::TextMark;
pub use name::{Name, NameMap};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
pub use repr::float_repr;
pub use undefined::Undefined;
pub use unknown::{Cause, Part, Truth, Unknown, attempt, lift};

use crate::source::{Error, ErrorKind, Result, Snippet, Span};

/// What the `omit` variable holds: an argument with this value is dropped.
pub const OMIT: &str = "__omit_place_holder__6b6a696e6a61206f6d697420706c616365686f6c";

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Only integers that do not fit `Int`.
    Big(Rc<BigInt>),
    Float(f64),
    Str(Rc<str>),
    Bytes(Rc<[u8]>),
    Date(Rc<Date>),
    List(Rc<List>),
    Dict(Rc<Dict>),
    /// Text as a file gave it. `vars` turns it into another value before any expression sees it.
    Pending(Rc<Pending>),
    Object(Rc<dyn Object>),
    Undefined(Rc<Undefined>),
    Unknown(Rc<Unknown>),
}

/// Text from a file that is more than plain text.
#[derive(Debug)]
pub enum Pending {
    /// Holds `{{`, `{%` or `{#`.
    Template(Rc<Snippet>),
    /// Tagged `!unsafe`: neither it nor anything built from it is templated again.
    Unsafe(Value),
    /// Tagged `!vault`, still encrypted.
    Vault(Rc<str>, Span),
}

/// A value with behaviour of its own: a lazy mapping such as `hostvars`, a macro, a namespace, a time span.
pub trait Object: Any {
    /// For messages: "a macro".
    fn describe(&self) -> &'static str;

    /// `object.key` and `object[key]`.
    fn get(&self, _key: &Value) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The keys, if it is a mapping.
    fn keys(&self) -> Option<Vec<Value>> {
        None
    }

    /// Whether [`Object::keys`] has an answer, without computing it.
    fn is_mapping(&self) -> bool {
        false
    }

    /// The number of keys, if it is a mapping.
    fn length(&self) -> Option<usize> {
        self.keys().map(|keys| keys.len())
    }

    /// `key in object`. A key whose value fails to evaluate is there all the same.
    fn has(&self, key: &Value) -> Result<Truth> {
        Ok(match attempt(self.get(key))? {
            Some(None) => Truth::No,
            Some(Some(Value::Unknown(unknown))) => unknown.is_defined(),
            _ => Truth::Yes,
        })
    }

    /// The test `callable`.
    fn is_callable(&self) -> bool {
        false
    }

    /// Python's `repr`, unless it is a mapping.
    fn repr(&self) -> String {
        format!("<{}>", self.describe())
    }
}

impl std::fmt::Debug for dyn Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.describe())
    }
}

/// A value's type, as far as users tell types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    None,
    Bool,
    Int,
    Float,
    Text,
    Bytes,
    Date,
    List,
    Dict,
    Other,
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::None => "null",
            Self::Bool => "a boolean",
            Self::Int => "an integer",
            Self::Float => "a decimal number",
            Self::Text => "a string",
            Self::Bytes => "bytes",
            Self::Date => "a date",
            Self::List => "a list",
            Self::Dict => "a dict",
            Self::Other => "an object",
        }
    }
}

/// Whether Ansible would treat this text as a template.
pub fn has_template_markers(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#')))
}

impl Value {
    pub fn list(items: Vec<Value>) -> Self {
        List::new(items, ListKind::List, None).into()
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        List::new(items, ListKind::Tuple, None).into()
    }

    pub fn dict(entries: Map) -> Self {
        Dict::new(entries, None).into()
    }

    /// A dict with text keys: `Value::record([("rc", 0.into())])`.
    pub fn record<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::dict(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Text that the user wrote: a template if it has Jinja's markers.
    pub fn written(text: &str, span: impl FnOnce() -> Option<Span>) -> Self {
        if has_template_markers(text) {
            Self::Pending(Rc::new(Pending::Template(Snippet::new(text, span()))))
        } else {
            text.into()
        }
    }

    /// The type, if it is known.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::None => Kind::None,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) | Self::Big(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::Str(_) | Self::Pending(_) => Kind::Text,
            Self::Bytes(_) => Kind::Bytes,
            Self::Date(_) => Kind::Date,
            Self::List(_) => Kind::List,
            Self::Dict(_) => Kind::Dict,
            Self::Object(object) if object.is_mapping() => Kind::Dict,
            Self::Object(_) => Kind::Other,
            Self::Undefined(_) => return None,
            Self::Unknown(unknown) => return unknown.kind,
        })
    }

    /// For messages: "a list".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Object(object) => object.describe(),
            Self::Undefined(_) => "undefined",
            Self::List(list) => list.kind.describe(),
            _ => self.kind().map_or("unknown", Kind::describe),
        }
    }

    #[inline]
    pub fn holds(&self) -> Holds {
        match self {
            Self::List(list) => list.holds(),
            Self::Dict(dict) => dict.holds(),
            Self::Pending(_) => Holds::PENDING,
            Self::Object(_) => Holds::OBJECT,
            Self::Undefined(_) => Holds::UNDEFINED,
            Self::Unknown(unknown) => Holds::UNKNOWN.of_size(unknown.size()),
            Self::Date(_) => Holds::NO_LITERAL,
            // Only marked text has a weak reference, and the mark would be lost.
            Self::Str(text) if Rc::weak_count(text) > 0 => Holds::NO_LITERAL.of_size(text.len()),
            Self::Str(text) => Holds::NOTHING.of_size(text.len()),
            Self::Bytes(bytes) => Holds::NOTHING.of_size(bytes.len()),
            // Writing a large integer takes far longer than writing as much text.
            Self::Big(number) => Holds::NOTHING.of_size(number.bits() as usize * 4),
            Self::Float(number) if !number.is_finite() => Holds::NO_LITERAL,
            _ => Holds::NOTHING,
        }
    }

    /// Whether it is unknown, open, or holds such a value at any depth.
    #[inline]
    pub fn has_unknown(&self) -> bool {
        self.holds().any(Holds::UNKNOWN)
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// Text as it was written, whether or not it is a template.
    pub fn as_written(&self) -> Option<&str> {
        match self {
            Self::Pending(pending) => match &**pending {
                Pending::Template(snippet) => Some(&snippet.text),
                Pending::Unsafe(value) => value.as_str(),
                Pending::Vault(..) => None,
            },
            _ => self.as_str(),
        }
    }

    /// As in Python, a boolean is an integer.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Bool(flag) => Some(flag.into()),
            _ => None,
        }
    }

    /// Any number, as a float. An integer too large for one is infinite.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            Self::Big(number) => number.to_f64(),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    pub fn as_big(&self) -> Option<BigInt> {
        if let Self::Big(number) = self { Some((**number).clone()) } else { self.as_int().map(BigInt::from) }
    }

    pub fn as_tuple(&self) -> Option<&List> {
        self.as_list().filter(|list| list.kind.is_tuple())
    }

    /// A lazy mapping, such as `hostvars`.
    pub fn as_mapping_object(&self) -> Option<&dyn Object> {
        match self {
            Self::Object(object) if object.is_mapping() => Some(&**object),
            _ => None,
        }
    }

    #[inline]
    pub fn as_list(&self) -> Option<&List> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// A list's items, or else the value alone.
    pub fn one_or_many(&self) -> &[Self] {
        self.as_list().map_or(std::slice::from_ref(self), |list| list)
    }

    #[inline]
    pub fn as_dict(&self) -> Option<&Dict> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }

    #[inline]
    pub fn as_unknown(&self) -> Option<&Rc<Unknown>> {
        if let Self::Unknown(unknown) = self { Some(unknown) } else { None }
    }

    pub fn as_object<T: Object>(&self) -> Option<&T> {
        if let Self::Object(object) = self { (&**object as &dyn Any).downcast_ref() } else { None }
    }

    /// A known entry of a dict.
    pub fn field(&self, key: &str) -> Option<&Value> {
        self.as_dict()?.field(key)
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Undefined(_))
    }

    pub fn is_omit(&self) -> bool {
        self.as_str() == Some(OMIT)
    }

    /// Raises the error of an undefined value.
    pub fn defined(&self) -> Result<&Self> {
        if let Self::Undefined(undefined) = self { Err(undefined.error()) } else { Ok(self) }
    }

    /// Raises the error of the first undefined value in it, at any depth.
    pub fn wholly_defined(&self) -> Result<()> {
        match self {
            _ if !self.holds().any(Holds::UNDEFINED) => Ok(()),
            Self::List(list) => list.iter().try_for_each(Self::wholly_defined),
            Self::Dict(dict) => dict.values().try_for_each(Self::wholly_defined),
            _ => self.defined().map(drop),
        }
    }

    /// The error for giving this to `user`, which needs another type: "`join` needs a list, but got null".
    #[cold]
    pub fn wrong_type(&self, user: &str, wanted: &str) -> Error {
        self.blame(ErrorKind::Type, format!("`{user}` needs {wanted}, but got {}", self.describe()))
    }

    /// An error about this value; its own error if it is undefined.
    #[cold]
    pub fn blame(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        self.defined().err().unwrap_or_else(|| Error::new(kind, message).about(self))
    }

    /// Whether both are the very same value. Cheap; equal values that were built apart may differ.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Str(a), Self::Str(b)) => Rc::ptr_eq(a, b) || a == b,
            (Self::Big(a), Self::Big(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::List(a), Self::List(b)) => Rc::ptr_eq(a, b),
            (Self::Dict(a), Self::Dict(b)) => Rc::ptr_eq(a, b),
            (Self::Pending(a), Self::Pending(b)) => Rc::ptr_eq(a, b),
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::Undefined(a), Self::Undefined(b)) => Rc::ptr_eq(a, b),
            (Self::Unknown(a), Self::Unknown(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Dicts merged at every depth; anything else is replaced by `stronger`.
    pub fn merged_with(&self, stronger: &Self) -> Self {
        let (Some(weaker), Some(over)) = (self.as_dict(), stronger.as_dict()) else { return stronger.clone() };
        let mut entries: Map = (**weaker).clone();
        for (key, value) in over.iter() {
            entries
                .entry(key.clone())
                .and_modify(|hidden| *hidden = hidden.merged_with(value))
                .or_insert_with(|| value.clone());
        }
        Dict::new(entries, over.rest().or(weaker.rest()).cloned()).into()
    }
}

macro_rules! conversions {
    ($($from:ty: |$it:ident| $value:expr;)*) => {
        $(impl From<$from> for Value {
            fn from($it: $from) -> Self {
                $value
            }
        })*
    };
}

conversions! {
    bool: |flag| Self::Bool(flag);
    i32: |number| Self::Int(number.into());
    i64: |number| Self::Int(number);
    usize: |number| Self::Int(number as i64);
    f64: |number| Self::Float(number);
    BigInt: |number| i64::try_from(&number).map_or_else(|_| Self::Big(Rc::new(number)), Self::Int);
    &str: |text| Self::Str(text.into());
    String: |text| Self::Str(text.into());
    Rc<str>: |text| Self::Str(text);
    &[u8]: |bytes| Self::Bytes(bytes.into());
    Date: |date| Self::Date(Rc::new(date));
    Duration: |duration| Self::Object(Rc::new(duration));
    List: |list| Self::List(Rc::new(list));
    Dict: |dict| Self::Dict(Rc::new(dict));
    Undefined: |undefined| Self::Undefined(Rc::new(undefined));
    Unknown: |unknown| Self::Unknown(Rc::new(unknown));
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::list(items.into_iter().map(Into::into).collect())
    }
}
