//! Notes the roles and files that a run met. Where their names are computed, the survey could not foresee them.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::Result;
use kjinja_project::playbooks::{EntryFiles, RoleSearch, Survey};
use kjinja_run::executor::{Event, Frame};

use super::Ending;

#[derive(Default)]
pub(super) struct MetParts {
    /// Most tasks share their frame with the one before.
    last_frame: Option<Rc<Frame>>,
    playbooks: IndexSet<Rc<str>>,
    roles: IndexSet<Rc<str>>,
    task_files: IndexSet<Rc<str>>,
}

impl MetParts {
    pub fn see(&mut self, event: &Event<'_>, survey: &Survey) {
        match event {
            Event::PlayStarted { play, .. } => {
                let file = &play.span.file.path;
                if file.starts_with('/') && !survey.playbooks.contains(&**file) && !play.span.file.text.is_empty() {
                    self.playbooks.insert(file.clone());
                }
            }
            Event::Starting(at) if self.last_frame.as_ref().is_none_or(|last| !Rc::ptr_eq(last, &at.step.frame)) => {
                self.last_frame = Some(at.step.frame.clone());
                let new_roles = at.step.frame.role_folders().filter(|role| !survey.roles.contains_key(*role));
                self.roles.extend(new_roles.cloned());
                let file = &at.step.task.span.file.path;
                let is_known = survey.task_files.contains(&**file) || survey.playbooks.contains(&**file);
                if !is_known && !at.step.task.is_implicit && !self.playbooks.contains(file) {
                    self.task_files.insert(file.clone());
                }
            }
            _ => {}
        }
    }

    /// The survey with these parts, if it lacks any.
    pub fn complete(&self, ending: &Ending<'_>) -> Result<Option<Survey>> {
        if self.playbooks.is_empty() && self.roles.is_empty() && self.task_files.is_empty() {
            return Ok(None);
        }
        let project = ending.state.project();
        let playbook_dir = ending.state.playbook_dir();
        let mut survey = ending.survey.clone();
        for playbook in &self.playbooks {
            survey.add_playbook(project, playbook)?;
        }
        let search = RoleSearch { playbook_dir: &playbook_dir, beside: None, collections: &[] };
        for folder in &self.roles {
            if let Ok(role) = project.role(folder, &search, &EntryFiles::default()) {
                survey.add_role(project, &role, &playbook_dir)?;
            }
        }
        for file in &self.task_files {
            survey.add_task_file(project, file, &playbook_dir)?;
        }
        Ok(Some(survey))
    }
}
