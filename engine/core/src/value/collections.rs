//! Lists and dicts, which may be *open*: known entries and an unknown rest. Also equality and hashing.

use std::cell::{Cell, OnceCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::{Equivalent, IndexMap};
use num_traits::ToPrimitive;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Duration, Unknown, Value};
use crate::source::{BYTES_PER_STEP, Budget, Result};

/// A dict's entries, in the order of insertion.
pub type Map = IndexMap<Value, Value, FxBuildHasher>;

/// What a value holds at any depth, how deep that is, and how large it would be if nothing in it were shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holds {
    flags: u8,
    depth: u16,
    weight: u32,
}

impl Holds {
    pub const NOTHING: Self = Self::flag(0);
    pub const UNKNOWN: Self = Self::flag(1);
    pub const UNDEFINED: Self = Self::flag(2);
    pub const PENDING: Self = Self::flag(4);
    pub const OBJECT: Self = Self::flag(8);
    /// A sequence that is not a plain list.
    pub const SPECIAL_LIST: Self = Self::flag(16);
    /// A date, safe HTML, an infinity or a NaN, whose `repr` does not read back.
    pub const NO_LITERAL: Self = Self::flag(32);

    const fn flag(flags: u8) -> Self {
        Self { flags, depth: 0, weight: 1 }
    }

    /// The same for a scalar of so many bytes.
    pub(super) fn of_size(self, bytes: usize) -> Self {
        Self { weight: u32::try_from(1 + bytes / BYTES_PER_STEP).unwrap_or(u32::MAX), ..self }
    }

    /// Refuses a value that is too deep, or too large once what it shares is counted each time.
    pub fn check(self, budget: &Budget) -> Result<()> {
        budget.nesting(self.depth()).and_then(|()| budget.allow_weight(self.weight()))
    }

    pub fn any(self, wanted: Self) -> bool {
        self.flags & wanted.flags != 0
    }

    /// Levels of lists and dicts. Checked against the nesting limit, it keeps recursive walks off the stack's end.
    pub fn depth(self) -> usize {
        self.depth.into()
    }

    /// Entries and stretches of text at all depths, shared ones counted each time: what a walk over the value costs.
    pub fn weight(self) -> usize {
        self.weight as usize
    }

    fn of<'a>(values: impl Iterator<Item = &'a Value>, is_open: bool) -> Self {
        let own = if is_open { Self::UNKNOWN } else { Self::NOTHING };
        let all = values.fold(own, |all, value| all | value.holds());
        all.nested()
    }

    fn of_entries(entries: &Map, is_open: bool) -> Self {
        entries.keys().fold(Self::of(entries.values(), is_open), Self::with_key)
    }

    /// A key adds only its length, and whether it reads back.
    fn with_key(self, key: &Value) -> Self {
        let Self { flags, weight, .. } = key.holds();
        self | Self { flags: flags & Self::NO_LITERAL.flags, depth: 0, weight: weight - 1 }
    }

    fn nested(self) -> Self {
        Self { depth: self.depth.saturating_add(1), ..self }
    }
}

impl std::ops::BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            flags: self.flags | other.flags,
            depth: self.depth.max(other.depth),
            weight: self.weight.saturating_add(other.weight),
        }
    }
}

/// Which Python sequence a list stands for. All are held in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListKind {
    List,
    Tuple,
    Set,
    Range {
        start: i64,
        stop: i64,
        step: i64,
    },
    DictKeys,
    DictValues,
    DictItems,
    /// The pair of `groupby`, with `grouper` and `list`.
    Group,
}

impl ListKind {
    pub fn is_tuple(self) -> bool {
        matches!(self, Self::Tuple | Self::Group)
    }

    /// Whether it has `-`, and compares as a set does.
    pub fn is_set_like(self) -> bool {
        matches!(self, Self::Set | Self::DictKeys | Self::DictItems)
    }

    /// Whether it has an index and slices.
    pub fn is_indexed(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::Group | Self::Range { .. })
    }

    /// Whether Python compares the two item by item.
    pub fn is_like(self, other: Self) -> bool {
        (self.is_tuple() && other.is_tuple()) || std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Tuple | Self::Group => "a tuple",
            Self::Set => "a set",
            Self::Range { .. } => "a range",
            Self::DictKeys => "a view of a dict's keys",
            Self::DictValues => "a view of a dict's values",
            Self::DictItems => "a view of a dict's items",
        }
    }
}

#[derive(Clone, Debug)]
pub struct List {
    items: Vec<Value>,
    pub kind: ListKind,
    /// Stands for further items, if the list is open.
    rest: Option<Rc<Unknown>>,
    holds: Holds,
    searches: Cell<u8>,
    positions: OnceCell<Box<FxHashMap<Rc<str>, usize>>>,
}

impl List {
    pub fn new(items: Vec<Value>, kind: ListKind, rest: Option<Rc<Unknown>>) -> Self {
        let mut holds = Holds::of(items.iter(), rest.is_some());
        if kind != ListKind::List {
            holds = holds | Holds::SPECIAL_LIST;
        }
        Self { items, kind, rest, holds, searches: Cell::new(0), positions: OnceCell::new() }
    }

    pub fn rest(&self) -> Option<&Rc<Unknown>> {
        self.rest.as_ref()
    }

    pub fn holds(&self) -> Holds {
        self.holds
    }

    pub fn push(&mut self, item: Value) {
        self.holds = self.holds | item.holds().nested();
        self.positions.take();
        self.searches.set(0);
        self.items.push(item);
    }

    /// Changes the items in any way, at the cost of a walk over them.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        let outcome = change(&mut self.items);
        *self = Self::new(std::mem::take(&mut self.items), self.kind, self.rest.take());
        outcome
    }

    /// The first known item equal to `wanted`. A long list that is searched often is indexed, because every host
    /// asks `inventory_hostname in groups.x`.
    pub fn position(&self, wanted: &Value) -> Option<usize> {
        self.searches.set(self.searches.get().saturating_add(1));
        match wanted {
            Value::Str(text) if self.items.len() > 16 && self.searches.get() > 4 => {
                let texts = self.items.iter().enumerate().rev().filter_map(|(at, item)| match item {
                    Value::Str(text) => Some((text.clone(), at)),
                    _ => None,
                });
                self.positions.get_or_init(|| Box::new(texts.collect())).get(text).copied()
            }
            _ => self.items.iter().position(|item| item == wanted),
        }
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

#[derive(Clone, Debug)]
pub struct Dict {
    entries: Map,
    /// Stands for further entries, if the dict is open.
    rest: Option<Rc<Unknown>>,
    holds: Holds,
}

impl Dict {
    pub fn new(entries: Map, rest: Option<Rc<Unknown>>) -> Self {
        let holds = Holds::of_entries(&entries, rest.is_some());
        Self { entries, rest, holds }
    }

    pub fn rest(&self) -> Option<&Rc<Unknown>> {
        self.rest.as_ref()
    }

    pub fn holds(&self) -> Holds {
        self.holds
    }

    pub fn field(&self, key: &str) -> Option<&Value> {
        self.entries.get(&TextKey(key))
    }

    pub fn insert(&mut self, key: Value, value: Value) {
        let (added, with_key) = (value.holds(), self.holds.with_key(&key));
        match self.entries.insert(key, value).map(|replaced| replaced.holds()) {
            None => self.holds = with_key | added.nested(),
            Some(replaced) if replaced == added => {}
            Some(_) => self.edit(|_| ()),
        }
    }

    /// Becomes equal to a later stage of itself, in which these keys were set in this order.
    pub(super) fn catch_up<'a>(&mut self, later: &Self, keys: impl Iterator<Item = &'a Value>) {
        for key in keys {
            self.entries.extend(later.get(key).map(|entry| (key.clone(), entry.clone())));
        }
        self.holds = later.holds;
    }

    /// Changes the entries in any way, at the cost of a walk over them.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Map) -> T) -> T {
        let outcome = change(&mut self.entries);
        self.holds = Holds::of_entries(&self.entries, self.rest.is_some());
        outcome
    }
}

impl std::ops::Deref for Dict {
    type Target = Map;

    fn deref(&self) -> &Map {
        &self.entries
    }
}

/// Finds a text key in a [`Map`] without building a value.
#[derive(Hash)]
pub struct TextKey<'a>(pub &'a str);

impl Equivalent<Value> for TextKey<'_> {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self.0)
    }
}

/// Python's `==` on known values. An unknown equals only itself: expressions use `ops::equals` instead.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::List(a), Self::List(b)) if a.kind.is_set_like() && b.kind.is_set_like() => {
                a.len() == b.len() && a.iter().all(|item| b.position(item).is_some())
            }
            (Self::List(a), Self::List(b)) => Rc::ptr_eq(a, b) || (a.kind.is_like(b.kind) && a.items == b.items),
            (Self::Date(a), Self::Date(b)) => a.instant() == b.instant(),
            (Self::Object(_), Self::Object(_)) if self.as_object::<Duration>().is_some() => {
                self.as_object::<Duration>() == other.as_object()
            }
            (Self::Dict(a), Self::Dict(b)) => Rc::ptr_eq(a, b) || a.entries == b.entries,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Float(float), other) | (other, Self::Float(float)) => match other {
                Self::Big(big) => big.to_f64() == Some(*float),
                _ => other.as_int().is_some_and(|int| int as f64 == *float && int as i128 == *float as i128),
            },
            (Self::Bool(_), Self::Int(_)) | (Self::Int(_), Self::Bool(_)) => self.as_int() == other.as_int(),
            _ => self.is_same(other),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Str(text) => text.hash(state),
            Self::Bool(_) | Self::Int(_) => self.as_int().hash(state),
            Self::Float(float) if float.abs() < 9e18 => Some(*float as i64).hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Date(date) => date.instant().hash(state),
            Self::List(list) if !list.kind.is_set_like() => list.items.hash(state),
            // Equal dicts may differ in order, so their entries are summed.
            Self::Dict(dict) => {
                let hashes = dict.iter().map(|entry| std::hash::BuildHasher::hash_one(&FxBuildHasher, entry));
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            _ => {}
        }
    }
}
