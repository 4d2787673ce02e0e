//! The projects that the browser keeps.

use serde::de::IgnoredAny;

use super::{App, Arrival, UserAction, notice};
use crate::browser::{self, SavedProject, TabMemory, settled, to_js};
use crate::model::{EditedProject, FileList, Work};

const FIRST_EXAMPLE: &str = "missing-address";

pub(super) async fn load(id: &str) -> Option<Arrival> {
    let (mut work, originals, revision) =
        settled::<Option<(Work, FileList, u32)>>(browser::load_project(id)).await.ok()??;
    let open = work.open.take();
    Some(Arrival {
        project: EditedProject::restore(work, originals),
        stored: Some((id.to_owned(), revision)),
        open,
        notice: None,
    })
}

pub(super) async fn listings() -> Vec<SavedProject> {
    settled(browser::list_projects()).await.unwrap_or_default()
}

impl App {
    /// Opens what this tab had open, else the project that was changed last, and only then a link.
    pub(super) fn resume(&self) {
        let memory: TabMemory = serde_wasm_bindgen::from_value(browser::remembered_tab()).unwrap_or_default();
        let example = self.example(memory.example.as_deref().unwrap_or(FIRST_EXAMPLE));
        let send = self.send.clone();
        self.later(async move |_| {
            let stored = listings().await;
            let latest = stored.first().filter(|_| memory.example.is_none()).map(|listing| listing.id.clone());
            let mut arrival = example;
            if let Some(id) = memory.id.or(latest) {
                arrival = load(&id).await.unwrap_or(arrival);
            }
            arrival.open = memory.open.or(arrival.open);
            send.emit(UserAction::Stored(stored));
            send.emit(UserAction::Open(Box::new(arrival)));
            Some(UserAction::FollowLink)
        });
    }

    fn example(&self, name: &str) -> Arrival {
        let named = |name| self.setup.examples.iter().find(|example| example.name == name);
        Arrival { project: named(name).or(named(FIRST_EXAMPLE)).cloned().unwrap_or_default(), ..Arrival::default() }
    }

    pub(super) fn open_stored(&self, id: String) {
        self.later(async move |_| {
            Some(match load(&id).await {
                Some(arrival) => UserAction::Open(Box::new(arrival)),
                None => notice("Could not open that project", "it was deleted in another tab"),
            })
        });
    }

    pub(super) fn list_stored(&self) {
        self.later(async |_| Some(UserAction::Stored(listings().await)));
    }

    pub(super) fn remember_tab(&self) {
        let state = &self.state;
        let example = (state.project.is_example && state.stored_as.is_none()).then(|| state.project.name.clone());
        let open = state.open_path().map(str::to_owned);
        browser::remember_tab(to_js(&TabMemory { id: state.stored_as.clone(), example, open }));
    }

    pub(super) fn save(&self) {
        let work = self.state.project.work(self.state.open_path().map(str::to_owned));
        let (saved, number) = (browser::save_work(to_js(&work), &self.fingerprint), self.state.project_number);
        self.later(async move |_| {
            Some(match settled(saved).await {
                Ok((id, is_copy)) => UserAction::Saved(number, id, is_copy),
                Err(cause) => notice("Your work will not survive a reload, as the browser refuses to store it", cause),
            })
        });
    }

    pub(super) fn take_id(&mut self, id: String, is_copy: bool) {
        if self.state.stored_as.as_ref() == Some(&id) {
            return;
        }
        let state = self.state.change();
        state.stored_as = Some(id);
        if is_copy {
            state.notice =
                Some("Another tab has changed this project, so this tab goes on in a copy. Both are kept.".to_owned());
        }
        self.remember_tab();
        self.list_stored();
    }

    pub(super) fn delete_project(&self) {
        let Some(id) = self.state.stored_as.clone() else { return };
        let (next, send) = (self.example(FIRST_EXAMPLE), self.send.clone());
        self.later(async move |_| {
            if let Err(cause) = settled::<IgnoredAny>(browser::delete_project(&id)).await {
                return Some(notice("Could not delete the project", cause));
            }
            send.emit(UserAction::Open(Box::new(next)));
            Some(UserAction::ListStored)
        });
    }
}
