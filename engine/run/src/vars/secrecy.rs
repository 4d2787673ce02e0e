//! Which values are built from a secret.

use kjinja_core::source::{Result, Scrutiny, Secrecy, Secrets};
use kjinja_core::value::{Name, Rung, Value};
use rustc_hash::FxHashSet;

use super::{OnUndefined, Source, Taint, View};

/// How many variables are followed back from one task.
const MOST_SOURCES: usize = 500;

impl View {
    pub fn known_secrets(&self) -> &Secrets {
        &self.store.project.files().secrets
    }

    /// Whether the evaluation has read a secret so far.
    pub fn has_read_secret(&self) -> bool {
        self.taint().has(Taint::SECRET)
    }

    /// Evaluates, and leaves no reads, effects or taint behind.
    pub(super) fn unnoticed<T>(&self, evaluate: impl FnOnce() -> T) -> T {
        let mark = self.store.memory.mark();
        let outcome = self.aside(evaluate);
        self.store.memory.rewind(&mark);
        outcome
    }

    /// Whether a value, as it is written, reads a secret.
    pub(crate) fn reads_secret(&self, written: &Value) -> bool {
        let (outcome, taint) = self.unnoticed(|| self.tainted(|| self.template(written, OnUndefined::Strict)));
        outcome.is_err() || taint.has(Taint::SECRET)
    }

    /// A written value as a variable would have it, and whether it holds a secret.
    pub fn template_unnoticed(&self, written: &Value) -> Option<(Value, bool)> {
        let (value, taint) = self.unnoticed(|| self.tainted(|| self.template(written, OnUndefined::Variable)));
        Some((value.ok()?, taint.has(Taint::SECRET)))
    }

    /// The value of a role's default, whatever hides it, unless that is a secret.
    pub fn default_of(&self, name: Name) -> Option<Value> {
        let default = self.definitions(name).into_iter().find(|write| write.definition.rung == Rung::RoleDefaults)?;
        let (value, has_secret) = self.template_unnoticed(&default.definition.value)?;
        (!has_secret && !default.definition.is_secret()).then_some(value)
    }

    /// The variables that the evaluation has read, and those that they are built from.
    pub fn sources_behind(&self) -> Vec<Source> {
        self.sources_behind_names(self.direct_reads())
    }

    /// Some variables, and those that they are built from.
    pub fn sources_behind_names(&self, mut names: Vec<Name>) -> Vec<Source> {
        let mut seen: FxHashSet<_> = names.iter().copied().collect();
        let mut sources = Vec::new();
        self.unnoticed(|| {
            let mut next = 0;
            while next < names.len().min(MOST_SOURCES) {
                if let Some(source) = self.source_named(names[next]) {
                    if let Some(definition) = &source.definition {
                        names.extend(self.reads_of(&definition.value).into_iter().filter(|name| seen.insert(*name)));
                    }
                    sources.push(source);
                }
                next += 1;
            }
        });
        sources
    }

    /// Makes what an operation has built from a secret a secret too.
    pub(super) fn follow_secrets(&self, operands: &[Value], result: &Value) -> Result<()> {
        // A secret may also arrive without its taint: in the name of a group, or in a fact.
        let scrutiny = if self.has_read_secret() { Scrutiny::Suspect } else { Scrutiny::Name };
        if self.known_secrets().follow(operands, result, scrutiny, &self.store.project.files().budget)? {
            self.add_taint(Taint::SECRET);
        }
        Ok(())
    }

    /// The taint of a value that the evaluation has built, as far as its content tells.
    pub(crate) fn taint_of(&self, value: &Value) -> Taint {
        Taint::secret_if(self.has_read_secret() && self.known_secrets().are_in(value, Scrutiny::Suspect))
    }

    /// Notes the name of a host or group, which reports show in many places, if it was built from a secret.
    pub(crate) fn note_name(&self, name: &str) {
        if self.has_read_secret() && !self.known_secrets().find(name, Scrutiny::Suspect).is_empty() {
            self.known_secrets().add(name, Secrecy::Name);
        }
    }
}
