//! Tells which names have the same definition in every view of a play.
//!
//! A name *varies* once hosts may differ in it. It is *steady* as long as it does not, and no role or task gives it a
//! definition that others lack.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::value::{Layer, Name, Rung};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{IndexedLayers, PlayVariables, Stack};
use crate::indexed::entry_at;

/// Stands for one list of layers of group variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Class(usize);

/// Where a name has been met, besides in the layers that a whole play sees.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    pub varies: bool,
    /// Some stack has defined it otherwise than its play did.
    pub is_in_a_stack: bool,
    pub is_in_inventory: bool,
    pub is_a_fact: bool,
    /// A task has written it, other than as a fact.
    pub is_set: bool,
    is_followed: bool,
    /// A view has taken it for steady since the last change.
    is_relied_on: bool,
}

impl Spread {
    pub fn in_any_stack(self) -> Self {
        Self { is_in_a_stack: true, ..self }
    }

    fn is_steady(self) -> bool {
        !(self.varies || self.is_in_a_stack || self.is_followed)
    }
}

type Layers = Vec<Rc<Layer>>;

#[derive(Default)]
pub(super) struct Sharing {
    /// By the index of the name.
    spreads: RefCell<Vec<Spread>>,
    /// Counts the changes after which nothing that was shared holds.
    changes: Cell<u64>,
    /// Counts the changes of the play's layers, after each of which every stack is admitted anew.
    era: Cell<u64>,
    /// The layers of stacks that were admitted in this era, by their addresses. They are kept so that those stay theirs.
    admitted: RefCell<FxHashMap<usize, Rc<Layer>>>,
    last_stack: RefCell<Option<Rc<Stack>>>,
    /// Set once a layer that could not be read is not in every view: it might set any name.
    is_nothing_steady: Cell<bool>,
    /// By the layers' addresses.
    classes: RefCell<FxHashMap<Vec<usize>, (Class, Layers)>>,
    first_class: RefCell<Option<Layers>>,
}

fn address(layer: &Rc<Layer>) -> usize {
    Rc::as_ptr(layer).addr()
}

impl Sharing {
    #[inline]
    pub fn spread(&self, name: Name) -> Spread {
        self.spreads.borrow().get(name.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn varies(&self, name: Name) -> bool {
        self.spread(name).varies
    }

    #[inline]
    fn change_spread(&self, name: Name, change: impl FnOnce(&mut Spread)) {
        let mut spreads = self.spreads.borrow_mut();
        let spread = entry_at(&mut spreads, name.index());
        change(spread);
        if spread.is_relied_on && !spread.is_steady() {
            spread.is_relied_on = false;
            self.note_change();
        }
    }

    /// Whether a name is steady. If so, it counts as a change when it ceases to be.
    pub fn rely_on(&self, name: Name) -> bool {
        let is_steady = self.spread(name).is_steady() && !self.is_nothing_steady.get();
        self.change_spread(name, |spread| spread.is_relied_on = is_steady);
        is_steady
    }

    pub fn let_vary(&self, name: Name) {
        self.change_spread(name, |spread| spread.varies = true);
    }

    pub fn note_write(&self, name: Name, is_fact: bool) {
        self.change_spread(name, |spread| {
            spread.varies = true;
            spread.is_a_fact |= is_fact;
            spread.is_set |= !is_fact;
        });
    }

    pub fn follow(&self, name: Name) {
        self.change_spread(name, |spread| spread.is_followed = true);
    }

    pub fn let_all_vary(&self, layer: &Layer) {
        layer.definitions.keys().for_each(|name| self.let_vary(*name));
    }

    pub fn note_change(&self) {
        self.changes.set(self.changes.get() + 1);
    }

    /// Counts on from past an earlier run's count.
    pub fn skip_changes(&self, earlier: u64) {
        self.changes.set(self.changes.get() + earlier + 1);
    }

    pub fn changes(&self) -> u64 {
        self.changes.get()
    }

    pub fn may_classes_differ_in_any_name(&self) -> bool {
        self.is_nothing_steady.get()
    }

    pub fn era(&self) -> u64 {
        self.era.get()
    }

    /// The play's layers are about to change.
    pub fn start_era(&self) {
        self.note_change();
        self.era.set(self.era.get() + 1);
        self.last_stack.take();
        self.admitted.take();
    }

    fn note_uneven(&self, layer: &Layer) {
        if layer.unread.is_some() && !self.is_nothing_steady.replace(true) {
            self.note_change();
        }
    }

    /// Notes the names that a stack defines. No view may look a name up before that.
    pub fn admit(&self, stack: &Rc<Stack>, play: &PlayVariables) {
        if self.last_stack.replace(Some(stack.clone())).is_some_and(|last| Rc::ptr_eq(&last, stack)) {
            return;
        }
        for layer in stack.task_vars.iter().chain(&stack.role_params).chain(&stack.include_params).chain([&stack.magic])
        {
            self.admit_layer(layer, None);
        }
        for (own, of_play) in [(&stack.role_defaults, &play.role_defaults), (&stack.role_vars, &play.role_vars)] {
            own.layers.iter().for_each(|layer| self.admit_layer(layer, Some(of_play)));
        }
    }

    /// `below` are the play's layers of the same rung, which most often give the very same definitions.
    fn admit_layer(&self, layer: &Rc<Layer>, below: Option<&IndexedLayers>) {
        // One layer may stand on two rungs.
        let key = address(layer) + usize::from(below.is_some());
        if self.admitted.borrow_mut().insert(key, layer.clone()).is_some() {
            return;
        }
        self.note_uneven(layer);
        for (name, definition) in &layer.definitions {
            if !below.and_then(|below| below.winner(*name)).is_some_and(|winner| Rc::ptr_eq(&winner, definition)) {
                self.change_spread(*name, |spread| spread.is_in_a_stack = true);
            }
        }
    }

    /// The class of a host with these layers of the inventory. The names in its own layers vary from now on.
    pub fn class_of(&self, layers: &[Rc<Layer>]) -> Class {
        let is_of_groups = |layer: &&Rc<Layer>| {
            layer.definitions.first().is_none_or(|(_, it)| matches!(it.rung, Rung::InventoryGroup | Rung::GroupVars))
        };
        let (shared, own): (Vec<_>, Vec<_>) =
            layers.iter().partition(|layer| layer.unread.is_some() || is_of_groups(layer));
        for name in own.iter().flat_map(|layer| layer.definitions.keys()) {
            self.change_spread(*name, |spread| (spread.varies, spread.is_in_inventory) = (true, true));
        }
        let mut classes = self.classes.borrow_mut();
        let next = Class(classes.len() + 1);
        let addresses = shared.iter().copied().map(address).collect();
        let new = || {
            let layers: Layers = shared.into_iter().cloned().collect();
            self.admit_class(&layers);
            (next, layers)
        };
        classes.entry(addresses).or_insert_with(new).0
    }

    fn admit_class(&self, layers: &Layers) {
        let mut first = self.first_class.borrow_mut();
        let first = first.get_or_insert_with(|| layers.clone());
        let addresses = |layers: &Layers| layers.iter().map(address).collect::<FxHashSet<_>>();
        let common = &addresses(first) & &addresses(layers);
        let order = |layers: &Layers| layers.iter().map(address).filter(|it| common.contains(it)).collect::<Vec<_>>();
        let is_reordered = order(first) != order(layers);
        for layer in first.iter().chain(layers) {
            let is_uneven = is_reordered || !common.contains(&address(layer));
            if is_uneven {
                self.note_uneven(layer);
            }
            for name in layer.definitions.keys() {
                self.change_spread(*name, |spread| {
                    spread.is_in_inventory = true;
                    spread.varies |= is_uneven;
                });
            }
        }
    }
}
