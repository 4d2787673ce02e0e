//! Names that nothing in sight sets, while a source of variables is out of sight.
//!
//! A locked vault or a vars plugin holds few names, and hardly one that looks like a typo. So it puts less in doubt than
//! a file that failed to load, after which no name is undefined.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Span, Wildcard, is_slip_of};
use kjinja_core::value::{Kind, Name, NameMap, Rung, Undefined, Unknown, Value};

use super::memo::Read;
use super::{Taint, View, Write};

/// Why names that nothing sets were taken as unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlindSpot {
    LockedVault,
    /// A vars plugin, or an inventory that kjinja does not load.
    Plugin,
    /// A role or file that could not be read, or whose name is unknown.
    UnreadFile,
}

impl BlindSpot {
    pub(super) fn of(unread: &Unknown) -> Self {
        match &*unread.cause.label {
            "vault" => Self::LockedVault,
            "inventory" => Self::Plugin,
            _ => Self::UnreadFile,
        }
    }
}

pub(crate) struct HiddenNames {
    /// What the user says that vaults and plugins hold.
    patterns: Vec<Wildcard>,
    /// Whether each name is a misspelling. The first read decides, so that a remembered value stays right.
    misspelt: RefCell<NameMap<bool>>,
    pub met: RefCell<IndexSet<BlindSpot>>,
}

impl HiddenNames {
    pub fn new(patterns: &[String]) -> Self {
        let patterns = patterns.iter().flat_map(|list| list.split(',')).map(|pattern| Wildcard::new(pattern.trim()));
        Self { patterns: patterns.collect(), misspelt: RefCell::default(), met: RefCell::default() }
    }

    pub fn are_named(&self) -> bool {
        !self.patterns.is_empty()
    }

    pub fn include(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(name))
    }
}

impl View {
    /// The value of a name that nothing in sight sets, if something else may.
    pub(super) fn out_of_sight(&self, name: Name) -> Option<Read> {
        let hidden = &self.store.hidden;
        let unknown = |source: &Unknown| Unknown::new(&name.text(), source.cause.from.clone()).or_undefined();
        if let Some(source) = self.unread_source(name, |source| BlindSpot::of(source) == BlindSpot::UnreadFile) {
            hidden.met.borrow_mut().insert(BlindSpot::UnreadFile);
            return Some(Read { value: unknown(&source).into(), taint: Taint::NONE });
        }
        if self.may_be_open_fact(name) {
            return Some(Read { value: Unknown::new(&name.text(), None).or_undefined().into(), taint: Taint::NONE });
        }
        let source = self.unread_source(name, |_| true)?;
        if hidden.are_named() {
            return hidden.include(&name.text()).then(|| held_by(&source, name));
        }
        if self.is_misspelt(name) {
            return None;
        }
        hidden.met.borrow_mut().insert(BlindSpot::of(&source));
        let usually_unset = unknown(&source).usually(Some(Undefined::Variable { name, at: None }.into()));
        Some(Read { value: usually_unset.into(), taint: Taint::NONE })
    }

    /// Whether nothing out of sight may set a name that nothing in sight does.
    pub(super) fn is_certainly_unset(&self, name: Name) -> bool {
        !self.may_be_open_fact(name) && self.unread_source(name, |_| true).is_none()
    }

    /// The value that hides a role's default, if the user says that a vault or plugin holds the name.
    pub(super) fn above_default(&self, name: Name, winner: &Write) -> Option<Read> {
        let hidden = &self.store.hidden;
        if !hidden.are_named() || winner.definition.rung != Rung::RoleDefaults || !hidden.include(&name.text()) {
            return None;
        }
        let source = self.unread_source(name, |source| BlindSpot::of(source) != BlindSpot::UnreadFile)?;
        Some(held_by(&source, name))
    }

    /// What stands for a locked value. Once the user has said what vaults hold, it prints as the open one would.
    pub(super) fn locked_text(&self, at: Option<Span>) -> Value {
        self.add_taint(Taint::secret_if(self.store.hidden.are_named()));
        Unknown::new("vault", at).of_kind(Kind::Text).into()
    }

    fn is_misspelt(&self, name: Name) -> bool {
        if let Some(is_misspelt) = self.store.hidden.misspelt.borrow().get(&name) {
            return *is_misspelt;
        }
        let text = name.text();
        let is_misspelt =
            is_slip_of(&text, "item") || self.names().iter().any(|other| is_slip_of(&text, &other.text()));
        self.store.hidden.misspelt.borrow_mut().insert(name, is_misspelt);
        is_misspelt
    }
}

fn held_by(source: &Rc<Unknown>, name: Name) -> Read {
    let is_secret = BlindSpot::of(source) == BlindSpot::LockedVault;
    let value = Unknown::new(&name.text(), source.cause.from.clone()).into();
    Read { value, taint: if is_secret { Taint::SECRET } else { Taint::NONE } }
}
