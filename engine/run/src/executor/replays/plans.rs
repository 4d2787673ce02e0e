//! Keeps the plan of a play for later trials, if no variable had a say in it.

use std::rc::Rc;

use kjinja_core::source::Result;
use kjinja_core::value::Layer;
use kjinja_project::playbooks::{Play, Role};

use super::super::handlers::Handlers;
use super::super::playbook::Sections;
use super::super::roles::RoleUse;
use super::super::{Frame, Runner};
use crate::vars::{Fingerprint, IndexedLayers};

/// Something that planning has read.
pub(in super::super) enum Loaded {
    Role(Rc<Role>),
    Tasks(String),
}

/// A play's sections, and all that planning them does to the run.
pub(super) struct KeptPlan {
    /// Keeps its address from being used again.
    _play: Rc<Play>,
    sections: Rc<Sections>,
    loaded: Vec<Loaded>,
    roles: Vec<Rc<RoleUse>>,
    handlers: Handlers,
    role_defaults: Rc<IndexedLayers>,
    role_vars: Rc<IndexedLayers>,
    magic: Layer,
}

impl Runner<'_> {
    pub(in super::super) fn plan_or_recall(&mut self, play: &Rc<Play>, frame: &Rc<Frame>) -> Result<Rc<Sections>> {
        let Some(replays) = self.replays() else { return self.plan_play(play, frame).map(Rc::new) };
        let playbook_dir = self.store.playbook_dir();
        let key = Fingerprint::of((Rc::as_ptr(play), frame.fingerprint(), playbook_dir, &*self.project.plugin_homes()));
        if let Some(kept) = replays.plan(key) {
            return self.recall(&kept);
        }
        self.store.journal.open();
        self.loaded.clear();
        let sections = self.plan_play(play, frame).map(Rc::new);
        let is_fixed = self.store.journal.is_open() && self.store.journal.is_blank() && !self.has_secrets();
        self.store.journal.close();
        if let Ok(sections) = &sections
            && is_fixed
        {
            let variables = self.store.play();
            let kept = KeptPlan {
                _play: play.clone(),
                sections: sections.clone(),
                loaded: std::mem::take(&mut self.loaded),
                roles: self.play.roles.clone(),
                handlers: self.play.handlers.clone(),
                role_defaults: variables.role_defaults.clone(),
                role_vars: variables.role_vars.clone(),
                magic: variables.magic.clone(),
            };
            replays.keep_plan(key, kept);
        }
        sections
    }

    pub(in super::super) fn note_loaded(&mut self, loaded: impl FnOnce() -> Loaded) {
        if self.store.journal.is_open() {
            self.loaded.push(loaded());
        }
    }

    fn recall(&mut self, kept: &KeptPlan) -> Result<Rc<Sections>> {
        for loaded in &kept.loaded {
            match loaded {
                Loaded::Role(role) => self.project.note_loaded(role),
                Loaded::Tasks(file) => drop(self.project.loader.text(file)?),
            }
        }
        (self.play.roles, self.play.handlers) = (kept.roles.clone(), kept.handlers.clone());
        let mut variables = self.store.play_mut();
        (variables.role_defaults, variables.role_vars) = (kept.role_defaults.clone(), kept.role_vars.clone());
        variables.magic = kept.magic.clone();
        Ok(kept.sections.clone())
    }
}
