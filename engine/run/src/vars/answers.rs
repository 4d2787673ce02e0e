//! Tells what a task would find if it consulted the same again, without running it.

use std::rc::Rc;

use kjinja_core::value::{Definition, Name};

use super::fingerprint::{Fingerprint, Fingerprints};
use super::journal::Consulted;
use super::{Stack, Taint, View};
use crate::indexed::entry_at;

/// The counts of all the changes after which a name may have another definition.
#[derive(Clone, Copy, Default, PartialEq)]
struct Version {
    /// Of runs, and of the changes of their plays and hosts.
    age: u32,
    writes: u32,
    /// Zero for a name that no stack defines.
    stack: u32,
}

#[derive(Default)]
struct Answer {
    version: Version,
    fingerprint: Option<u64>,
    /// The definition that it stands for, if that tells all. Most are the very same from run to run.
    definition: Option<(Rc<Definition>, Taint)>,
}

/// The fingerprints of the definitions that tasks have consulted.
#[derive(Default)]
pub(crate) struct Answers {
    /// By the index of the name: those that do not vary, and then those of each host.
    tables: Vec<Vec<Answer>>,
    /// The era and epoch of the last task, unless a run has just started.
    last_changes: Option<(u64, u32)>,
    age: u32,
    last_stack: Rc<Stack>,
    stacks: u32,
    pub fingerprints: Fingerprints,
}

impl Answers {
    pub fn start_run(&mut self) {
        self.last_changes = None;
    }

    /// The fingerprint of all the answers, in whichever order. `None` if one has none. The view must have no locals.
    pub fn of(&mut self, consulted: &Consulted, view: &View) -> Option<u64> {
        let (store, own_host) = (&view.store, view.host?);
        let mut sum = self.of_variables(&consulted.variables, view)?;
        for of_host in consulted.of_hosts.chunk_by(|a, b| a.0 == b.0) {
            let view = View::of_host(store, of_host[0].0).ok()?;
            for &(host, index) in of_host {
                let answer = view.answer(Name::from_index(index), &mut Answer::default(), &self.fingerprints)?;
                sum = sum.wrapping_add(Fingerprint::of((host, answer)));
            }
        }
        for host in &consulted.systems {
            let system = store.machines().built_in_system_of(host.unwrap_or(own_host));
            sum = sum.wrapping_add(Fingerprint::of((host, system)));
        }
        Some(if consulted.is_personal { Fingerprint::of((sum, own_host)) } else { sum })
    }

    /// The same for the variable that stands by its value. It is evaluated, so the task must be sure to read it.
    pub fn with_value(&self, others: u64, consulted: &Consulted, view: &View) -> Option<u64> {
        let Some(name) = consulted.by_value else { return Some(others) };
        let (read, effects) = view.unnoticed(|| (view.read(name), view.take_effects()));
        let read = read.ok()?.filter(|read| effects.is_empty() && !read.taint.has(Taint::LOCAL))?;
        let mut print = Fingerprint::new();
        print.add((others, name, read.taint));
        self.fingerprints.add_value(&mut print, &read.value)?;
        Some(print.finish())
    }

    fn of_variables(&mut self, names: &[Name], view: &View) -> Option<u64> {
        view.admit_stack();
        let (store, sharing, stack) = (&view.store, &view.store.memory.sharing, view.stack.as_ref()?);
        let changes = Some((sharing.era(), store.epoch.get()));
        if std::mem::replace(&mut self.last_changes, changes) != changes {
            (self.age, self.stacks) = (self.age + 1, 1);
        }
        if !Rc::ptr_eq(&self.last_stack, stack) {
            self.last_stack = stack.clone();
            self.stacks += 1;
        }
        let own_table = view.host?.index() + 1;
        entry_at(&mut self.tables, own_table);
        let is_nothing_steady = sharing.may_classes_differ_in_any_name();
        let mut sum = 0_u64;
        for &name in names {
            let spread = sharing.spread(name);
            let is_of_stack = spread.is_in_a_stack || is_nothing_steady || name == store.names.ansible_search_path;
            let version = Version {
                age: self.age,
                writes: if spread.varies { store.writes_of(name) } else { 0 },
                stack: if is_of_stack { self.stacks } else { 0 },
            };
            let table = if spread.varies || is_nothing_steady { own_table } else { 0 };
            let answer = entry_at(&mut self.tables[table], name.index());
            if answer.version != version {
                answer.version = version;
                answer.fingerprint = view.answer(name, answer, &self.fingerprints);
            }
            sum = sum.wrapping_add(answer.fingerprint?);
        }
        Some(sum)
    }
}

impl View {
    /// The fingerprint of all that [`View::evaluate`] starts from.
    fn answer(&self, name: Name, last: &mut Answer, fingerprints: &Fingerprints) -> Option<u64> {
        let (store, mut print) = (&self.store, Fingerprint::new());
        let last_definition = last.definition.take();
        print.add(name);
        if let Some(value) = self.computed(name) {
            // What is read through `hostvars` and `vars` is noted by itself.
            if name != store.names.hostvars && name != store.names.vars {
                fingerprints.add_value(&mut print, &value)?;
            }
            return Some(print.finish());
        }
        match self.winner(name) {
            Some(write) if self.above_default(name, &write).is_some() => return None,
            Some(write) if write.doubts.is_some() || store.config().merges => {
                self.definitions(name).iter().try_for_each(|write| fingerprints.add_write(&mut print, write))?;
            }
            Some(write) => {
                last.definition = Some((write.definition.clone(), write.taint));
                if last_definition.is_some_and(|(it, taint)| Rc::ptr_eq(&it, &write.definition) && taint == write.taint)
                {
                    return last.fingerprint;
                }
                fingerprints.add_write(&mut print, &write)?;
            }
            None if name == store.names.ansible_facts => {
                print.add(store.host(self.host?).has_secret_fact);
                fingerprints.add_value(&mut print, &self.fallback(name)?)?;
            }
            None if self.unread_source(name, |_| true).is_some() => return None,
            None => print.add(self.may_be_open_fact(name)),
        }
        Some(print.finish())
    }
}
