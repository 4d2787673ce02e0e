//! Walks the precedence ladder, from the strongest rung down.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::value::{Definition, Layer, Name, NameMap, Unknown};

use super::host::WriteSlot;
use super::likeness::Grain;
use super::sharing::Spread;
use super::{IndexedLayers, RoleInputs, Taint, View, Write};

/// One source of definitions on the ladder.
enum Tier<'a> {
    Layer(&'a Layer),
    Layers(&'a [Rc<Layer>]),
    Shelf(&'a IndexedLayers),
    Slots(&'a NameMap<WriteSlot>),
    Inputs(&'a RoleInputs),
}

pub(super) fn written(definition: Rc<Definition>) -> Write {
    Write { taint: Taint::secret_if(definition.is_secret()), definition, doubts: None }
}

impl View {
    #[inline(always)]
    fn each_tier<T>(&self, name: Option<Name>, visit: impl FnMut(Tier<'_>) -> ControlFlow<T>) -> ControlFlow<T> {
        self.admit_stack();
        self.tiers_with(name.map(|name| (name, self.store.memory.sharing.spread(name))), visit)
    }

    /// Leaves out the tiers that have never had a name, if one is given.
    #[inline(always)]
    fn tiers_with<T>(
        &self,
        name: Option<(Name, Spread)>,
        mut visit: impl FnMut(Tier<'_>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let (name, spread) = name.unzip();
        let store = &self.store;
        let hosts = store.hosts.borrow();
        let host = self.host.map(|host| &hosts[host.index()]);
        let play = store.play.borrow();
        let is_in_play = self.stack.is_some();
        let stack = self.stack.as_deref().filter(|_| spread.is_none_or(|spread| spread.is_in_a_stack));
        visit(Tier::Layer(&store.constants.borrow()))?;
        if is_in_play {
            visit(Tier::Layer(&play.magic))?;
        }
        if let Some(stack) = stack {
            visit(Tier::Layer(&stack.magic))?;
        }
        visit(Tier::Layers(&store.extra))?;
        if let Some(stack) = stack {
            visit(Tier::Layers(&stack.include_params))?;
            visit(Tier::Layers(&stack.role_params))?;
        }
        let host_in_play = host.filter(|_| !self.reads_vars_files.get());
        if let Some(host) = host_in_play.filter(|_| spread.is_none_or(|spread| spread.is_set)) {
            visit(Tier::Slots(&host.set))?;
            visit(Tier::Slots(&host.included))?;
        }
        if let Some(stack) = stack {
            visit(Tier::Layers(&stack.task_vars))?;
            visit(Tier::Shelf(&stack.role_vars))?;
        }
        if is_in_play {
            visit(Tier::Shelf(&play.role_vars))?;
            visit(Tier::Layers(host_in_play.map_or(&self.vars_files, |host| &host.vars_files)))?;
            visit(Tier::Layers(&play.vars))?;
        }
        if let Some(host) = host {
            let may_be_a_fact = spread.is_none_or(|spread| spread.is_a_fact);
            if may_be_a_fact && (store.config().inject_facts || name == Some(store.names.ansible_local)) {
                visit(Tier::Slots(&host.facts))?;
            }
            if spread.is_none_or(|spread| spread.is_in_inventory) {
                visit(Tier::Layers(host.inventory.as_deref().unwrap_or_default()))?;
            }
        }
        if let Some(stack) = stack {
            visit(Tier::Shelf(&stack.role_defaults))?;
        }
        if is_in_play {
            visit(Tier::Shelf(&play.role_defaults))?;
            if let Some(inputs) = &play.inputs {
                visit(Tier::Inputs(inputs))?;
            }
        }
        Continue(())
    }

    /// The strongest definition.
    pub fn winner(&self, name: Name) -> Option<Write> {
        self.note_input(name, Grain::Whole);
        self.strongest(name)
    }

    /// The same, for a caller that asks no more of a plain text than whether it names the deploying machine.
    pub(crate) fn winner_for_locality(&self, name: Name) -> Option<Write> {
        self.note_input(name, Grain::Locality);
        self.strongest(name)
    }

    #[inline]
    pub(super) fn note_input(&self, name: Name, grain: Grain) {
        let store = &self.store;
        self.note_consulted(name);
        if store.inputs.is_on() && self.stack.is_some() && store.memory.sharing.varies(name) {
            store.inputs.note_own(name, grain);
        }
    }

    pub(super) fn strongest(&self, name: Name) -> Option<Write> {
        let found = self.each_tier(
            Some(name),
            #[inline(always)]
            |tier| {
                let found = match tier {
                    Tier::Layer(layer) => layer.get(name).cloned().map(written),
                    Tier::Layers(layers) => layers.iter().rev().find_map(|layer| layer.get(name)).cloned().map(written),
                    Tier::Shelf(layers) => layers.winner(name).map(written),
                    Tier::Inputs(inputs) => inputs.get(name).cloned().map(written),
                    Tier::Slots(slots) => slots.get(&name).map(|slot| slot.last.clone()),
                };
                found.map_or(Continue(()), Break)
            },
        );
        found.break_value()
    }

    /// Every definition, strongest first.
    pub fn definitions(&self, name: Name) -> Vec<Write> {
        self.note_input(name, Grain::Whole);
        let mut all: Vec<Write> = self.local(name).into_iter().collect();
        // The order of those that lose hangs on the stack, even where the winner does not.
        let _: ControlFlow<()> =
            self.tiers_with(Some((name, self.store.memory.sharing.spread(name).in_any_stack())), |tier| {
                let mut add = |layer: &Layer| all.extend(layer.get(name).cloned().map(written));
                match tier {
                    Tier::Layer(layer) => add(layer),
                    Tier::Layers(layers) => layers.iter().rev().for_each(|layer| add(layer)),
                    Tier::Shelf(layers) => layers.layers.iter().rev().for_each(|layer| add(layer)),
                    Tier::Inputs(inputs) => all.extend(inputs.get(name).cloned().map(written)),
                    Tier::Slots(slots) => {
                        let slot = slots.get(&name).into_iter();
                        all.extend(slot.flat_map(|slot| std::iter::once(&slot.last).chain(&slot.earlier)).cloned());
                    }
                }
                Continue(())
            });
        // A role's own layers stand on the ladder twice: as the play's, and as the task's.
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|write| seen.insert(Rc::as_ptr(&write.definition)));
        all
    }

    /// The name of every variable that is set, weakest first.
    pub fn names(&self) -> Vec<Name> {
        self.store.note_untraceable();
        let mut tiers: Vec<Vec<Name>> = vec![self.local_names(), self.computed_names().collect()];
        let _: ControlFlow<()> = self.each_tier(None, |tier| {
            let of_layers =
                |layers: &[Rc<Layer>]| layers.iter().flat_map(|layer| layer.definitions.keys().copied()).collect();
            tiers.push(match tier {
                Tier::Layer(layer) => layer.definitions.keys().copied().collect(),
                Tier::Layers(layers) => of_layers(layers),
                Tier::Shelf(layers) => of_layers(&layers.layers),
                Tier::Inputs(inputs) => inputs.names().collect(),
                Tier::Slots(slots) => slots.keys().copied().collect(),
            });
            Continue(())
        });
        tiers.into_iter().rev().flatten().collect::<IndexSet<_>>().into_iter().collect()
    }

    /// A source of variables that could not be read, and so might set the name.
    pub(super) fn unread_source(&self, name: Name, is_wanted: impl Fn(&Unknown) -> bool) -> Option<Rc<Unknown>> {
        if self.store.has_unread_hosts.get() {
            self.store.memory.sharing.let_vary(name);
        }
        let wanted = |unread: &Option<Rc<Unknown>>| unread.clone().filter(|unread| is_wanted(unread));
        let unread = self.each_tier(None, |tier| {
            let unread = match tier {
                Tier::Layers(layers) => layers.iter().find_map(|layer| wanted(&layer.unread)),
                Tier::Shelf(layers) => wanted(&layers.unread),
                Tier::Layer(_) | Tier::Slots(_) | Tier::Inputs(_) => None,
            };
            unread.map_or(Continue(()), Break)
        });
        unread
            .break_value()
            .or_else(|| wanted(&self.store.play.borrow().unread))
            .or_else(|| wanted(&self.store.host(self.host?).unread))
    }

    /// Whether it could name a fact that a built-in system cannot know, such as an interface's.
    pub(super) fn may_be_open_fact(&self, name: Name) -> bool {
        let text = name.text();
        if !text.starts_with("ansible_") {
            return false;
        }
        self.store.memory.sharing.let_vary(name);
        self.host.is_some_and(|host| self.store.host(host).has_open_facts)
            && self.store.config().inject_facts
            && self.store.machines().may_be_fact(&text)
    }
}
