//! The layers that a task's place in the project gives it. They are the same on every host.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::value::{Definition, Layer, Name, Unknown, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Many layers, weakest first, that remember which of them answers for a name.
#[derive(Default)]
pub struct IndexedLayers {
    pub layers: Vec<Rc<Layer>>,
    pub unread: Option<Rc<Unknown>>,
    winners: RefCell<FxHashMap<Name, Option<Rc<Definition>>>>,
}

/// A play's list grows with each role, so to keep every stage of a long one would take too much memory.
const MOST_KNOWN_LAYERS: usize = 256;

/// Each list of layers once, by their addresses: most roles are used again and again.
#[derive(Default)]
pub(crate) struct KnownLayers(FxHashMap<Vec<usize>, Rc<IndexedLayers>>);

impl KnownLayers {
    /// A layer that is given twice keeps its stronger place.
    pub fn indexed(&mut self, layers: impl DoubleEndedIterator<Item = Rc<Layer>>) -> Rc<IndexedLayers> {
        let mut seen = FxHashSet::default();
        let mut layers: Vec<_> =
            layers.rev().filter(|layer| !layer.is_empty() && seen.insert(Rc::as_ptr(layer))).collect();
        layers.reverse();
        let addresses = layers.iter().map(|layer| Rc::as_ptr(layer).addr()).collect();
        let is_long = layers.len() > MOST_KNOWN_LAYERS;
        let unread = layers.iter().find_map(|layer| layer.unread.clone());
        let new = || Rc::new(IndexedLayers { unread, layers, winners: RefCell::default() });
        if is_long {
            return new();
        }
        self.0.entry(addresses).or_insert_with(new).clone()
    }
}

impl IndexedLayers {
    pub fn winner(&self, name: Name) -> Option<Rc<Definition>> {
        let search = || self.layers.iter().rev().find_map(|layer| layer.get(name)).cloned();
        if self.layers.len() <= 2 {
            search()
        } else {
            self.winners.borrow_mut().entry(name).or_insert_with(search).clone()
        }
    }
}

/// What a playbook or other roles would give a role that runs alone. It stands below every other variable.
pub struct RoleInputs {
    /// The arguments that the role declares.
    pub arguments: Layer,
    /// Every name that some role sets. All lone roles share it.
    pub set_anywhere: Rc<Layer>,
    /// Those that the role sets itself, and is not given.
    pub own: FxHashSet<Name>,
}

impl RoleInputs {
    pub fn get(&self, name: Name) -> Option<&Rc<Definition>> {
        self.arguments.get(name).or_else(|| self.set_anywhere.get(name).filter(|_| !self.own.contains(&name)))
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        let others = self.set_anywhere.definitions.keys().filter(|name| !self.own.contains(name));
        others.chain(self.arguments.definitions.keys()).copied()
    }
}

/// What every task of the running play sees.
#[derive(Default)]
pub struct PlayVariables {
    pub inputs: Option<Rc<RoleInputs>>,
    /// The defaults of all its public roles.
    pub role_defaults: Rc<IndexedLayers>,
    pub vars: Vec<Rc<Layer>>,
    pub role_vars: Rc<IndexedLayers>,
    /// `ansible_play_hosts` and its like.
    pub magic: Layer,
    /// Set when a file of the play could not be read: its tasks might have set any name.
    pub unread: Option<Rc<Unknown>>,
}

/// What one task sees because of the role, blocks and includes around it. Lists are weakest first.
#[derive(Clone, Default)]
pub struct Stack {
    pub role_defaults: Rc<IndexedLayers>,
    pub role_vars: Rc<IndexedLayers>,
    pub task_vars: Vec<Rc<Layer>>,
    pub role_params: Vec<Rc<Layer>>,
    pub include_params: Vec<Rc<Layer>>,
    /// `role_path` and its like.
    pub magic: Rc<Layer>,
    /// `ansible_search_path`.
    pub search_path: Value,
    /// The `remote_user` and `connection` keywords.
    pub remote_user: Option<Value>,
    pub connection: Option<Value>,
}
