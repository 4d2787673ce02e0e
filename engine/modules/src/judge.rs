//! Judges one call: through its action plugin, against each module that may get it, and in the light of other versions.

use std::rc::Rc;

use kjinja_core::source::near_miss;
use kjinja_core::value::{Dict, Map, Value};

use crate::actions::{Handover, IGNORED_BY_SYSTEMD};
use crate::catalog::Modules;
use crate::module::{Authority, KnownModule};
use crate::spec::ArgumentSpec;
use crate::table::{MINORS, ModuleTable, TableEntry};
use crate::validate::{ArgumentFault, Blame, validate};

#[derive(Default)]
pub struct CallVerdict {
    pub faults: Vec<ArgumentFault>,
    /// Why Ansible may accept the call all the same.
    pub doubt: Option<Rc<str>>,
}

impl Modules<'_> {
    pub fn judge(&self, module: &KnownModule, args: &Value) -> CallVerdict {
        let Some(args) = args.as_dict() else { return CallVerdict::default() };
        let mut faults = self.faults(module, args);
        if faults.is_empty() {
            return CallVerdict::default();
        }
        for fault in &mut faults {
            if let Blame::Name(name) = &fault.blame {
                let of_plugin = near_miss(name, Handover::own_options(module));
                let of_plugin = of_plugin.map(|meant| format!("did you mean `{meant}`?"));
                fault.help = self.history(module, name).or(of_plugin).or(fault.help.take());
            }
        }
        CallVerdict { faults, doubt: self.doubt(module, args) }
    }

    fn faults(&self, module: &KnownModule, given: &Dict) -> Vec<ArgumentFault> {
        let mut handover = Handover::of(module, given);
        if !handover.faults.is_empty() {
            return handover.faults;
        }
        let changed = handover.changed_arguments();
        let args = changed.as_ref().unwrap_or(given);
        if handover.targets.is_empty() {
            return self.against(module, module, args);
        }
        let mut fewest: Option<Vec<ArgumentFault>> = None;
        for name in &handover.targets {
            let Ok(Some(target)) = self.resolve(name, &[]) else { continue };
            let faults = self.against(module, &target, args);
            if faults.is_empty() {
                return faults;
            }
            if fewest.as_ref().is_none_or(|fewest| faults.len() < fewest.len()) {
                fewest = Some(faults);
            }
        }
        fewest.unwrap_or_default()
    }

    /// The faults of a call of `called` that reaches `target`.
    fn against(&self, called: &KnownModule, target: &KnownModule, args: &Dict) -> Vec<ArgumentFault> {
        let Some(spec) = &target.spec else { return Vec::new() };
        // No table tells which release of a collection goes with so old an Ansible, so any will do.
        if self.minor < *MINORS.start() && target.authority == Authority::Table && !target.is_builtin() {
            let accepts = |spec: &ArgumentSpec| validate(&called.short_name, spec, args, self.dialect).is_empty();
            if in_every_version(target).iter().any(|(_, other)| other.spec.as_ref().is_some_and(accepts)) {
                return Vec::new();
            }
        }
        if &*called.short_name == "service" && target.short_name.starts_with("systemd") {
            let is_ignored = |name: &Value| IGNORED_BY_SYSTEMD.split(' ').any(|ignored| name.as_str() == Some(ignored));
            let mut kept = Map::clone(args);
            kept.retain(|name, _| !is_ignored(name));
            return validate(&called.short_name, spec, &Dict::new(kept, args.rest().cloned()), self.dialect);
        }
        validate(&called.short_name, spec, args, self.dialect)
    }

    fn doubt(&self, module: &KnownModule, args: &Dict) -> Option<Rc<str>> {
        if module.doubt.is_some() {
            return module.doubt.clone();
        }
        match module.authority {
            Authority::Documentation => Some("only the module's documentation says so".into()),
            Authority::Table if self.minor < *MINORS.start() => {
                Some(format!("kjinja knows modules as they are from Ansible 2.{} on", MINORS.start()).into())
            }
            Authority::Table if self.is_release_open(module) => {
                let accepts = |other: &(u32, Rc<KnownModule>)| self.faults(&other.1, args).is_empty();
                let reason =
                    format!("the project installs `{}` itself, and some releases take this", module.collection);
                in_every_version(module).iter().any(accepts).then(|| reason.into())
            }
            _ => None,
        }
    }

    /// Whether the collection's release is the project's choice, rather than that of the `ansible` package.
    fn is_release_open(&self, module: &KnownModule) -> bool {
        !module.is_builtin() && module.files.is_empty() && self.homes.requires_collection(&module.collection)
    }

    /// In which other versions the module has an argument that it lacks in this one.
    fn history(&self, module: &KnownModule, name: &str) -> Option<String> {
        if module.authority != Authority::Table {
            return None;
        }
        let no_arguments = Dict::new(Map::default(), None);
        let target = match &Handover::of(module, &no_arguments).targets[..] {
            [only] => self.resolve(only, &[]).ok()?,
            _ => None,
        };
        let module = target.as_deref().unwrap_or(module);
        let has_it = |module: &KnownModule| module.spec.as_ref().is_some_and(|spec| spec.answering_to(name).is_some());
        if has_it(module) {
            return None;
        }
        let versions = in_every_version(module);
        let mut minors = versions.iter().filter(|(_, other)| has_it(other)).map(|(minor, _)| *minor);
        let first = minors.next()?;
        let last = minors.next_back().unwrap_or(first);
        let whose = if module.is_builtin() { String::new() } else { format!("the `{}` of ", module.collection) };
        Some(if last < self.minor {
            format!("it was removed: {whose}Ansible 2.{last} is the last that has it")
        } else {
            format!("it is newer: {whose}Ansible 2.{first} is the first that has it")
        })
    }
}

fn in_every_version(module: &KnownModule) -> Vec<(u32, Rc<KnownModule>)> {
    let mut versions = Vec::new();
    for minor in MINORS {
        let listing = ModuleTable::of(&module.collection, minor).map(|table| table.listing(&module.short_name));
        if let Some(TableEntry::Module(other)) = listing {
            versions.push((minor, other));
        }
    }
    versions
}
