//! Changes to the project's files, by typing or through the page's controls.

use kjinja_engine::{Answer, Question, Subject};
use kjinja_workbench::facts_file;
use kjinja_workbench::messages::{Call, Control, SettingsEdit};
use serde_json::{Value, json};

use super::{App, Dialog, EditorTarget, UserAction, notice};
use crate::model::history::History;
use crate::model::{EditedProject, FileChanges, FileList, NoReport, Shared, is_inside};

/// No playbook or inventory is looked for below these.
const NEITHER_FOLDERS: [&str; 4] = ["roles", "group_vars", "host_vars", "templates"];

/// What one undo takes back.
#[derive(Clone, Copy)]
pub enum UndoStep {
    New,
    PartOfLast,
}

pub struct ControlUse(Control, UndoStep);

impl App {
    pub(super) fn write(&mut self, changes: FileChanges, step: UndoStep) {
        let state = self.state.change();
        match step {
            UndoStep::New => state.history.change().note(&state.project, &changes),
            UndoStep::PartOfLast => state.history.change().extend_step(&state.project, &changes),
        }
        state.rewrite = Shared::default();
        self.make_changes(changes);
    }

    pub(super) fn take_typing(&mut self, path: String, text: String) {
        let state = self.state.change();
        state.history.change().note_typing(&state.project, &path, &text, js_sys::Date::now());
        self.make_changes(vec![(path, Some(text.into()))]);
    }

    /// Undoes or redoes a step.
    pub(super) fn travel(&mut self, way: fn(&mut History, &EditedProject) -> Option<FileChanges>) {
        let state = self.state.change();
        if let Some(changes) = way(state.history.change(), &state.project) {
            state.rewrite = Shared::default();
            self.make_changes(changes);
        }
    }

    fn make_changes(&mut self, changes: FileChanges) {
        let state = self.state.change();
        for (path, content) in changes {
            match &content {
                Some(content) => self.setup.engine.write(&path, content.clone()),
                None => self.setup.engine.remove(&path),
            }
            self.needs_offers |=
                !path.split('/').any(|part| NEITHER_FOLDERS.contains(&part) || part.starts_with("kjinja."));
            state.open.take_if(|open| open.path == path && content.is_none());
            state.project.change().set(&path, content);
        }
        self.outdate_search();
        self.save();
        self.run_after_edit();
    }

    pub(super) fn offer_files(&mut self, files: FileList) {
        match self.state.project.clashes(&files) {
            clashes if clashes.is_empty() => self.add(files, Vec::new()),
            clashes => self.state.change().dialog = Some(Dialog::Overwrite(files, clashes)),
        }
    }

    pub(super) fn add(&mut self, files: FileList, mut removed: Vec<String>) {
        self.state.change().dialog = None;
        self.just_added = files.iter().map(|(path, _)| path.clone()).collect();
        self.needs_offers = true;
        removed.retain(|path| !self.just_added.contains(path));
        let removals = removed.into_iter().map(|path| (path, None));
        self.write(
            removals.chain(files.into_iter().map(|(path, bytes)| (path, Some(bytes.into_vec())))).collect(),
            UndoStep::New,
        );
    }

    pub(super) fn move_files(&mut self, old: &str, new: &str) {
        let open = self.state.open_path().filter(|open| *open == old || is_inside(open, old));
        let follows = open.map(|open| EditorTarget::file(&format!("{new}{}", &open[old.len()..])));
        self.write(self.state.project.moved(old, new), UndoStep::New);
        follows.into_iter().for_each(|place| self.go(place));
    }

    pub(super) fn control(&mut self, control: Control, step: UndoStep) {
        self.state.change().waiting_controls += 1;
        self.control_number += 1;
        let (channel, number) = (format!("control {}", self.control_number), self.state.project_number);
        let call = Call::Control(self.state.viewpoint(), control.clone());
        self.later(async move |engine| {
            let outcome = engine.answer(&channel, &call).await?;
            Some(UserAction::Controlled(number, Box::new((ControlUse(control, step), outcome))))
        });
    }

    pub(super) fn take_settings(
        &mut self,
        ControlUse(control, step): ControlUse,
        outcome: Result<SettingsEdit, NoReport>,
    ) {
        self.state.change().waiting_controls -= 1;
        match outcome {
            Ok(edit) if self.state.project.text(&edit.path).unwrap_or_default() == edit.old => {
                self.write(vec![(edit.path, Some(edit.new.into()))], step);
            }
            // The user has typed in the settings meanwhile, and that text is the one to edit.
            Ok(edit) => {
                self.setup
                    .engine
                    .write(&edit.path, self.state.project.content(&edit.path).unwrap_or_default().to_vec());
                self.control(control, step);
            }
            Err(failure) => {
                self.send.emit(notice("Could not change the settings", failure));
                if let Some(run) = self.state.run.clone().filter(|run| !run.is_refused) {
                    self.state.change().hosts = Shared::new(run.report.summary.hosts.clone());
                }
            }
        }
    }

    pub(super) fn set_inventory(&mut self, source: Option<String>, step: UndoStep) {
        let old_hosts = self.state.hosts.iter().map(|host| host.name.clone()).collect();
        self.control(Control::SetInventory { source, old_hosts }, step);
    }

    pub(super) fn set_system(&mut self, name: String, system: String) {
        if let Some(host) = self.state.change().hosts.change().iter_mut().find(|host| host.name == name) {
            host.system.clone_from(&system);
        }
        self.control(Control::SetSystem { host: name, system }, UndoStep::New);
    }

    pub(super) fn toggle_fault(&mut self, name: &str, fault: String) {
        if let Some(host) = self.state.change().hosts.change().iter_mut().find(|host| host.name == name) {
            match host.faults.iter().position(|it| *it == fault) {
                Some(position) => drop(host.faults.remove(position)),
                None => host.faults.push(fault.clone()),
            }
        }
        let affected = self.state.hosts.iter().filter(|host| host.faults.contains(&fault));
        let hosts = affected.map(|host| host.name.clone()).collect();
        self.control(Control::SetFault { fault, hosts }, UndoStep::New);
    }

    /// Opens the host's file of facts. If it has none, the file starts from the facts that the host has now.
    pub(super) fn edit_facts(&mut self, host: String) {
        if let Some((_, path)) = self.state.facts_of(&host) {
            return self.go(EditorTarget::at(&path, 1, 1));
        }
        let mut question = Question::new(Subject::Expression("ansible_facts".to_owned()));
        question.host = Some(host.clone());
        let call = Call::Ask(self.state.viewpoint(), question);
        self.later(async move |engine| {
            Some(match engine.answer::<Answer>("facts", &call).await? {
                Ok(answer) => UserAction::GiveFacts { host, facts: answer.value },
                Err(failure) => notice(&format!("Could not read the facts of {host}"), failure),
            })
        });
    }

    pub(super) fn give_facts(&mut self, host: &str, facts: &Value) {
        let path = facts_file(host);
        let mut step = UndoStep::New;
        if self.state.project.content(&path).is_none() {
            self.write(vec![(path.clone(), Some(format!("{:#}\n", json!({"ansible_facts": facts})).into()))], step);
            step = UndoStep::PartOfLast;
        }
        self.control(Control::AddFacts(path.clone()), step);
        self.go(EditorTarget::at(&path, 1, 1));
    }

    pub(super) fn drop_facts(&mut self, host: &str) {
        let Some((entry, path)) = self.state.facts_of(host).map(|(entry, path)| (entry.clone(), path)) else { return };
        self.write(vec![(path, None)], UndoStep::New);
        // A folder may hold the facts of other hosts too.
        if self.state.project.paths_at(entry.trim_end_matches('/')).is_empty() {
            self.control(Control::Drop(vec![entry]), UndoStep::PartOfLast);
        }
    }
}
