//! Changes to the project's files, by typing or through the page's controls.

use kjinja_engine::{Question, Subject};
use serde_json::{Value, json};

use super::{Action, App, PAUSE_MS, Place, notice};
use crate::model::Shared;
use crate::model::settings::{self, Settings};

/// Typing in one file counts as one edit until it pauses for this long.
const END_OF_EDIT_MS: f64 = 3000.0;

impl App {
    pub(super) fn write(&mut self, files: impl IntoIterator<Item = (String, Option<Vec<u8>>)>) {
        self.state.change().rewrite = Shared::default();
        self.take_changes(files);
    }

    pub(super) fn take_changes(&mut self, files: impl IntoIterator<Item = (String, Option<Vec<u8>>)>) {
        let now = js_sys::Date::now();
        let state = self.state.change();
        state.is_exploring = false;
        for (path, content) in files {
            match &content {
                Some(content) => self.setup.engine.write(&path, content.clone()),
                None => self.setup.engine.remove(&path),
            }
            state.open.take_if(|open| open.path == path && content.is_none());
            state.project.change().set(&path, content);
            state.choices.change().review(&state.project, &path);
            if !self.last_edit.as_ref().is_some_and(|(last, at)| *last == path && now - at < END_OF_EDIT_MS) {
                state.before = state.report.clone();
            }
            self.last_edit = Some((path, now));
        }
        self.read_settings();
        self.save();
        self.run_after(PAUSE_MS);
    }

    pub(super) fn read_settings(&mut self) {
        let state = self.state.change();
        let settings = Settings::parse(state.project.content(settings::FILE).unwrap_or_default());
        state.settings_fault = settings.map(|settings| state.settings = settings).err();
    }

    pub(super) fn set(&mut self, key: &str, value: Option<String>) {
        let hosts = self.state.hosts.clone();
        self.change_settings(|settings| {
            settings.set(key, value);
            if key == "inventory" {
                settings.forget(&hosts);
            }
        });
    }

    pub(super) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.state.settings.clone();
        change(&mut settings);
        // Each use of a control is an edit of its own.
        self.last_edit = None;
        self.write([(settings::FILE.to_owned(), Some(settings.to_text().into()))]);
    }

    pub(super) fn set_system(&mut self, name: &str, system: String) {
        self.change_settings(|settings| settings.set_system(name, &system));
        if let Some(host) = self.state.change().hosts.change().iter_mut().find(|host| host.name == name) {
            host.system = system;
        }
    }

    pub(super) fn toggle_fault(&mut self, name: &str, fault: &str) {
        if let Some(host) = self.state.change().hosts.change().iter_mut().find(|host| host.name == name) {
            match host.faults.iter().position(|it| it == fault) {
                Some(position) => drop(host.faults.remove(position)),
                None => host.faults.push(fault.to_owned()),
            }
        }
        let hosts = self.state.hosts.clone();
        self.change_settings(|settings| settings.set_fault(fault, &hosts));
    }

    /// Opens the host's file of facts. If it has none, the file starts from the facts that the host has now.
    pub(super) fn edit_facts(&mut self, host: String) {
        let given = self.state.settings.get("facts");
        let paths = given.iter().map(|entry| entry.trim_end_matches('/'));
        let mut paths = paths.flat_map(|it| [it.to_owned(), format!("{it}/{host}.json"), format!("{it}/{host}")]);
        let is_the_hosts = |path: &str| path.trim_end_matches(".json").rsplit('/').next() == Some(&host);
        if let Some(path) = paths.find(|path| is_the_hosts(path) && self.state.project.content(path).is_some()) {
            return self.go(Place::at(&path, 1, 1));
        }
        let request = self.state.settings.request();
        let mut question = Question::new(Subject::Expression("ansible_facts".to_owned()));
        question.host = Some(host.clone());
        self.later(async move |engine| {
            Some(match engine.ask("facts", request, question).await? {
                Ok(answer) => Action::GiveFacts { host, facts: answer.value },
                Err(failure) => notice(&format!("Could not read the facts of {host}"), failure),
            })
        });
    }

    pub(super) fn give_facts(&mut self, host: &str, facts: &Value) {
        let text = format!("{:#}\n", json!({"ansible_facts": facts}));
        let path = settings::facts_file(host);
        if self.state.project.content(&path).is_none() {
            self.write([(path.clone(), Some(text.into()))]);
        }
        self.change_settings(|settings| settings.set("facts", settings.get("facts").into_iter().chain([path.clone()])));
        self.go(Place::at(&path, 1, 1));
    }
}
