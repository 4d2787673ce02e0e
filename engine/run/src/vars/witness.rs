//! Keeps the value of every part of every expression in a few files, for an editor to show.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Place, Snippet, Span};
use kjinja_core::value::{Name, Value};
use kjinja_project::inventory::HostId;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::likeness::have_same_content;
use super::{Taint, View, Write};

/// Of one place on one host: a loop may give it thousands.
const MOST_VALUES: usize = 5;

/// How the expressions of a watched file come to be evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WatchedKind {
    /// Tasks and templates. No result is reused, so each host shows its own.
    Code,
    /// To evaluate a variable anew for each task would cost too much, so hosts may share its value unseen.
    Variables,
}

pub struct ObservedValue {
    pub host: HostId,
    pub value: Value,
    pub is_secret: bool,
    /// For a variable: strongest first.
    pub definitions: Vec<Write>,
}

pub struct ObservedPlace {
    pub place: Place,
    pub values: Vec<ObservedValue>,
    /// Whether some host had more values than are kept.
    pub has_more: bool,
}

#[derive(Default)]
pub struct Witness {
    pub files: FxHashMap<Rc<str>, WatchedKind>,
    pub hosts: FxHashSet<HostId>,
    /// Whether the running task has `no_log`.
    pub is_unlogged: Cell<bool>,
    /// While set, a value takes the place of those that its host gave earlier.
    pub replaces: Cell<bool>,
    /// By the address of the snippet or file, which the place keeps alive, and the range in it.
    pub places: RefCell<IndexMap<(usize, u32, u32), ObservedPlace, FxBuildHasher>>,
}

impl View {
    #[inline]
    pub(super) fn is_watched(&self, snippet: &Snippet) -> bool {
        let Some(witness) = self.store.witness.get() else { return false };
        let Some(kind) = snippet.span.as_ref().and_then(|span| witness.files.get(&span.file.path)) else {
            return false;
        };
        if *kind == WatchedKind::Code {
            self.add_taint(Taint::UNTRACKED);
        }
        self.stack.is_some() && self.host.is_some_and(|host| witness.hosts.contains(&host))
    }

    /// Shows the witness a variable's value, as if it were read at a place.
    pub fn show_variable(&self, name: Name, span: &Span) {
        if let Ok(Some(read)) = self.read(name) {
            self.observe(span.into(), Some(name), &read.value);
        }
    }

    pub(super) fn observe(&self, place: Place, name: Option<Name>, value: &Value) {
        let (Some(witness), Some(host)) = (self.store.witness.get(), self.host) else { return };
        let (key, span) = match &place {
            Place::InSnippet(snippet, start, end) => {
                ((Rc::as_ptr(snippet).addr(), *start, *end), snippet.span.as_ref())
            }
            Place::InFile(span) => ((Rc::as_ptr(&span.file).addr(), span.start, span.end), Some(span)),
        };
        // A name that a template has set for itself hides the variable.
        let variable = name.filter(|name| self.value_read(*name).is_some_and(|read| have_same_content(&read, value)));
        let is_built_from_a_secret = match variable {
            Some(name) => {
                self.aside(|| self.read(name)).is_ok_and(|read| read.is_some_and(|it| it.taint.has(Taint::SECRET)))
            }
            None => self.has_read_secret() || self.store.memory.secrets_read.get() > self.secrets_read_before,
        };
        let is_secret = is_built_from_a_secret || witness.is_unlogged.get() || span.is_some_and(|it| it.file.is_secret);
        let mut places = witness.places.borrow_mut();
        let observed =
            places.entry(key).or_insert_with(|| ObservedPlace { place, values: Vec::new(), has_more: false });
        if witness.replaces.get() {
            observed.values.retain(|earlier| earlier.host != host);
        }
        let mut own = observed.values.iter().filter(|earlier| earlier.host == host);
        if own.clone().count() == MOST_VALUES {
            observed.has_more = true;
        } else if !own.any(|earlier| have_same_content(&earlier.value, value)) {
            let definitions = variable.map(|name| self.definitions(name)).unwrap_or_default();
            observed.values.push(ObservedValue { host, value: value.clone(), is_secret, definitions });
        }
    }
}
