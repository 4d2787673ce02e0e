//! Tells at the cost of one lookup whether two hosts have the same definitions of a name.
//!
//! Each host gets a token for each name that is asked about: equal tokens mean definitions that nothing could tell
//! apart. A token is worked out on first use, and dropped when the host's definitions change.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::value::{Holds, Name, Rung, Value};
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashMap;

use super::memo::is_alike;
use super::sharing::Class;
use super::{Doubts, Store, Taint, Write};
use crate::indexed::entry_at;

/// How many distinct definitions of a name are remembered. A name with more, such as an address, has no two alike.
const MOST_KNOWN: usize = 24;
/// A larger value is compared by its identity alone.
const HEAVIEST_COMPARED: usize = 256;
/// The default, with which a column grows.
const NO_TOKEN: u32 = 0;

/// How much of a definition matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Whole,
    /// Of a plain text, only whether it names the deploying machine.
    Locality,
}

pub(crate) fn is_local_name(name: &str) -> bool {
    matches!(name, "localhost" | "127.0.0.1" | "::1")
}

/// The tokens of one name.
pub(super) struct Column {
    name: Name,
    grain: Grain,
    tokens: RefCell<Vec<u32>>,
    known: RefCell<Vec<(Vec<Write>, u32)>>,
    last_token: Cell<u32>,
}

/// What hosts must have in common before their single names are worth comparing.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Makeup {
    /// Left out where hosts of other groups count too.
    groups: Option<(Class, Value)>,
    system: Option<String>,
    flags: [bool; 3],
    /// The addresses of its `vars_files`, and of the reason why any name may be set.
    addresses: Vec<usize>,
}

/// Numbers that are equal for hosts of one makeup. They hold until the store's epoch changes.
#[derive(Clone, Copy)]
pub(crate) struct HostKind {
    /// One host's run can stand for another's only if they have this in common.
    pub broad: u32,
    /// Hosts that also have the same groups, and so are the likeliest to fare alike.
    pub narrow: u32,
}

#[derive(Default)]
pub(super) struct Likeness {
    /// By the index of the name, then by the grain.
    columns: RefCell<Vec<[Option<Rc<Column>>; 2]>>,
    all_columns: RefCell<Vec<Rc<Column>>>,
    /// Each host's kind, and the epoch in which it was found.
    kind_of: RefCell<Vec<Option<(HostKind, u32)>>>,
    kinds: RefCell<(u32, FxHashMap<Makeup, u32>)>,
}

impl Likeness {
    pub fn column(&self, name: Name, grain: Grain) -> Rc<Column> {
        let mut columns = self.columns.borrow_mut();
        let new = || {
            let column =
                Column { name, grain, tokens: RefCell::default(), known: RefCell::default(), last_token: Cell::new(0) };
            self.all_columns.borrow_mut().push_mut(Rc::new(column)).clone()
        };
        entry_at(&mut columns, name.index())[grain as usize].get_or_insert_with(new).clone()
    }

    pub fn forget_name(&self, host: HostId, name: Name) {
        for column in self.columns.borrow().get(name.index()).into_iter().flatten().flatten() {
            column.forget(host);
        }
    }

    pub fn forget_everywhere(&self, name: Name) {
        for column in self.columns.borrow().get(name.index()).into_iter().flatten().flatten() {
            column.tokens.borrow_mut().clear();
        }
    }

    pub fn forget_host(&self, host: HostId) {
        self.all_columns.borrow().iter().for_each(|column| column.forget(host));
    }
}

impl Store {
    pub fn kind_of(&self, host: HostId) -> HostKind {
        let epoch = self.epoch.get();
        let mut kind_of = self.likeness.kind_of.borrow_mut();
        if let Some((kind, _)) = entry_at(&mut kind_of, host.index()).filter(|(_, found_in)| *found_in == epoch) {
            return kind;
        }
        let (kinds_epoch, kinds) = &mut *self.likeness.kinds.borrow_mut();
        if std::mem::replace(kinds_epoch, epoch) != epoch {
            kinds.clear();
        }
        let mut number_of = |makeup: Makeup| {
            let next = kinds.len() as u32;
            *kinds.entry(makeup).or_insert(next)
        };
        let mut makeup = self.makeup_of(host);
        let narrow = number_of(makeup.clone());
        if !self.memory.sharing.may_classes_differ_in_any_name() {
            makeup.groups = None;
        }
        let kind = HostKind { narrow, broad: number_of(makeup) };
        kind_of[host.index()] = Some((kind, epoch));
        kind
    }

    pub fn is_local(&self, host: HostId) -> bool {
        let inventory = self.inventory();
        inventory.localhost() == host || is_local_name(inventory.name(host))
    }

    fn makeup_of(&self, host: HostId) -> Makeup {
        let (inventory, state) = (self.inventory(), self.host(host));
        let vars_files = state.vars_files.iter().map(|layer| Rc::as_ptr(layer).addr());
        Makeup {
            groups: Some((state.class, inventory.group_names(host))),
            system: self.machines().built_in_system_of(host),
            flags: [state.has_open_facts, state.has_secret_fact, self.is_local(host)],
            addresses: vars_files.chain(state.unread.iter().map(|unread| Rc::as_ptr(unread).addr())).collect(),
        }
    }
}

impl Column {
    fn forget(&self, host: HostId) {
        if let Some(token) = self.tokens.borrow_mut().get_mut(host.index()) {
            *token = NO_TOKEN;
        }
    }

    #[inline]
    pub fn token(&self, host: HostId, store: &Store) -> u32 {
        let known = self.tokens.borrow().get(host.index()).copied().unwrap_or(NO_TOKEN);
        if known == NO_TOKEN { self.find_token(host, store) } else { known }
    }

    fn find_token(&self, host: HostId, store: &Store) -> u32 {
        let own = if self.name == store.names.group_names {
            vec![Write::new(store.inventory().group_names(host), None, Rung::Magic, Taint::NONE, None)]
        } else {
            store.host(host).definitions_of(self.name, store.memory.sharing.spread(self.name))
        };
        let mut known = self.known.borrow_mut();
        let is_same =
            |other: &[Write]| other.len() == own.len() && other.iter().zip(&own).all(|(a, b)| self.are_alike(a, b));
        let token = if let Some((_, token)) = known.iter().rev().find(|(other, _)| is_same(other)) {
            *token
        } else {
            self.last_token.set(self.last_token.get() + 1);
            if known.len() == MOST_KNOWN {
                known.remove(0);
            }
            known.push((own, self.last_token.get()));
            self.last_token.get()
        };
        *entry_at(&mut self.tokens.borrow_mut(), host.index()) = token;
        token
    }

    fn are_alike(&self, a: &Write, b: &Write) -> bool {
        if a.taint != b.taint || !Doubts::are_alike(a.doubts.as_ref(), b.doubts.as_ref()) {
            return false;
        }
        let (a, b) = (&a.definition, &b.definition);
        if Rc::ptr_eq(a, b) {
            return true;
        }
        if a.rung != b.rung || a.is_secret() != b.is_secret() {
            return false;
        }
        match (self.grain, a.value.as_str(), b.value.as_str()) {
            (Grain::Locality, Some(a), Some(b)) => is_local_name(a) == is_local_name(b),
            // A finding leads to the place where its value was set, so the places must be the same too.
            _ => a.span == b.span && have_same_content(&a.value, &b.value),
        }
    }
}

/// Stricter than `==`, which takes 1 for true and ignores the order of keys.
pub(super) fn have_same_content(a: &Value, b: &Value) -> bool {
    if is_alike(a, b) {
        return true;
    }
    if a.holds().weight() > HEAVIEST_COMPARED || a.holds().any(Holds::PENDING) {
        return false;
    }
    let have_same_rest = match (a.rest(), b.rest()) {
        (Some(a), Some(b)) => is_alike(&Value::Unknown(a.clone()), &Value::Unknown(b.clone())),
        (a, b) => a.is_none() && b.is_none(),
    };
    match (a, b) {
        (Value::List(a), Value::List(b)) if have_same_rest && a.kind == b.kind && a.len() == b.len() => {
            a.iter().zip(b.iter()).all(|(a, b)| have_same_content(a, b))
        }
        (Value::Dict(a), Value::Dict(b)) if have_same_rest && a.len() == b.len() => {
            a.iter().zip(b.iter()).all(|(a, b)| a.0.is_same(b.0) && have_same_content(a.1, b.1))
        }
        _ => false,
    }
}
