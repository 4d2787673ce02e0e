//! Tells which variables cannot differ between two views, so that the second need not even check them.
//!
//! A name *varies* once some host or task has given it a value of its own. A variable that is built from no such name
//! is the same for all hosts with the same group variables, in all tasks with the same stack.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::value::{Layer, Name, Rung};
use rustc_hash::FxHashMap;

use super::Stack;

/// Stands for one list of layers of group variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Class(usize);

/// Views of the same family agree on every variable that does not vary.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ViewFamily(u64);

#[derive(Default)]
pub(super) struct Sharing {
    /// By the index of the name.
    varies: RefCell<Vec<bool>>,
    /// Counts the changes after which nothing that was shared holds.
    changes: Cell<u64>,
    families: Cell<u64>,
    last: RefCell<Option<(Rc<Stack>, Class, ViewFamily)>>,
    /// By the layers' addresses. The layers are kept, so that those are not used again.
    classes: RefCell<FxHashMap<Vec<usize>, (Class, Layers)>>,
}

type Layers = Vec<Rc<Layer>>;

impl Sharing {
    #[inline]
    pub fn varies(&self, name: Name) -> bool {
        self.varies.borrow().get(name.index()).copied().unwrap_or(false)
    }

    pub fn let_vary(&self, name: Name) {
        if !self.varies(name) {
            let mut varies = self.varies.borrow_mut();
            let length = varies.len().max(name.index() + 1);
            varies.resize(length, false);
            varies[name.index()] = true;
            self.note_change();
        }
    }

    pub fn let_all_vary(&self, layer: &Layer) {
        layer.definitions.keys().for_each(|name| self.let_vary(*name));
    }

    pub fn note_change(&self) {
        self.changes.set(self.changes.get() + 1);
    }

    pub fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// The class of a host with these layers of the inventory. The names in its own layers vary from now on.
    pub fn class_of(&self, layers: &[Rc<Layer>]) -> Class {
        let is_of_groups = |layer: &&Rc<Layer>| {
            layer.definitions.first().is_none_or(|(_, it)| matches!(it.rung, Rung::InventoryGroup | Rung::GroupVars))
        };
        let (shared, own): (Vec<_>, Vec<_>) =
            layers.iter().partition(|layer| layer.unread.is_some() || is_of_groups(layer));
        own.into_iter().for_each(|layer| self.let_all_vary(layer));
        let mut classes = self.classes.borrow_mut();
        let next = Class(classes.len() + 1);
        let addresses = shared.iter().map(|layer| Rc::as_ptr(layer).addr()).collect();
        classes.entry(addresses).or_insert_with(|| (next, shared.into_iter().cloned().collect())).0
    }

    /// The family of the last view again, if this one is like it.
    pub fn family(&self, stack: &Rc<Stack>, class: Class) -> ViewFamily {
        let mut last = self.last.borrow_mut();
        match &*last {
            Some((same, of, family)) if Rc::ptr_eq(same, stack) && *of == class => *family,
            _ => last.insert((stack.clone(), class, self.family_of_its_own())).2,
        }
    }

    pub fn family_of_its_own(&self) -> ViewFamily {
        self.families.set(self.families.get() + 1);
        ViewFamily(self.families.get())
    }
}
