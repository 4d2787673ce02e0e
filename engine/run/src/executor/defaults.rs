//! `module_defaults`: the arguments that plays, blocks and tasks give to a module or to a group of modules.

use kjinja_core::source::Result;
use kjinja_core::value::Value;
use kjinja_modules::KnownModule;
use kjinja_project::playbooks::{ActionKind, Keywords, Setting};

use super::Runner;
use super::arguments::{entries, overlaid};
use super::task::Execution;

impl Runner<'_> {
    /// Ansible refuses to load defaults for a module that cannot exist.
    pub(super) fn check_module_defaults(&mut self, keywords: &Keywords) -> Result<()> {
        for defaults in &keywords.module_defaults {
            if let Err(error) = self.project.check_module_defaults(defaults) {
                self.refuse(error, None)?;
            }
        }
        Ok(())
    }
}

impl Execution<'_, '_> {
    fn written_defaults(&self) -> impl Iterator<Item = &Setting> {
        self.step.frame.module_defaults.iter().chain(&self.step.task.keywords.module_defaults)
    }

    /// The innermost defaults under one name replace the outer ones, and a module's own win over those of its groups.
    pub(super) fn module_defaults(&self, name: &str) -> Result<Option<Value>> {
        if self.written_defaults().next().is_none() {
            return Ok(None);
        }
        let module = self.known_module(name)?;
        let mut of_groups = indexmap::IndexMap::new();
        let mut own = None;
        for written in self.written_defaults() {
            let is_lazy = written.value.as_dict().is_some() && self.runner.dialect().lazy_containers;
            let defaults = if is_lazy { written.value.clone() } else { self.template(written)? };
            for (key, value) in entries(&defaults) {
                let key = key.to_shared_text();
                let setting = Setting { value, span: written.span.clone() };
                match (key.strip_prefix("group/"), &module) {
                    (Some(group), Some(module)) if self.is_in_group(module, group) == Some(true) => {
                        of_groups.insert(key.clone(), setting);
                    }
                    (None, _) if self.is_same_module(&key, name, module.as_deref()) => own = Some(setting),
                    _ => {}
                }
            }
        }
        let mut merged: Option<Value> = None;
        for setting in of_groups.values().chain(&own) {
            let stronger = self.template(setting)?;
            merged = Some(match &merged {
                Some(weaker) => overlaid(weaker, &stronger),
                None => stronger,
            });
        }
        Ok(merged)
    }

    /// Whether the module may get arguments that kjinja cannot see: from a group that it does not know, or from the
    /// defaults of the manager that `package` or `service` hands the call to.
    pub(super) fn may_have_unseen_defaults(&self, module: &KnownModule) -> bool {
        let keys = self.written_defaults().flat_map(|written| entries(&written.value)).map(|(key, _)| key.to_text());
        keys.into_iter().any(|key| match key.strip_prefix("group/") {
            Some(group) => self.is_in_group(module, group).is_none(),
            None => matches!(&*module.short_name, "package" | "service"),
        })
    }

    fn is_in_group(&self, module: &KnownModule, group: &str) -> Option<bool> {
        self.runner.project.modules().is_in_group(module, group)
    }

    /// Where kjinja does not know both modules, it goes by their short names.
    fn is_same_module(&self, key: &str, name: &str, module: Option<&KnownModule>) -> bool {
        if self.step.task.action.kind == ActionKind::GatherFacts && ActionKind::of(key) == ActionKind::Setup {
            return true;
        }
        let has_same_short_name = key.rsplit('.').next() == name.rsplit('.').next();
        match (self.runner.project.modules().resolve(key, &[]), module) {
            // A short name also stands for the built-in module that the project's own hides.
            (Ok(Some(named)), Some(module)) => named.is_same(module) || (has_same_short_name && module.is_builtin()),
            _ => has_same_short_name,
        }
    }
}
