//! Runs the project after each change, and takes in the outcome.

use gloo_timers::callback::Timeout;
use kjinja_engine::workspace::{FILE_NAME, Offers};
use kjinja_workbench::messages::{Call, Run, Wanted};
use wasm_bindgen_futures::spawn_local;

use super::editing::UndoStep;
use super::{App, EditorTarget, State, UserAction};
use crate::model::{NoReport, Shared};

/// How long typing must pause before one run follows another.
const PAUSE_MS: u32 = 80;

impl App {
    pub(super) fn run_after(&mut self, delay_ms: u32) {
        let run = self.new_run();
        self.next_run = Some(Timeout::new(delay_ms, || spawn_local(run)));
    }

    /// An idle engine has nothing to lose by starting at once.
    pub(super) fn run_after_edit(&mut self) {
        if self.state.is_running {
            self.run_after(PAUSE_MS);
        } else {
            spawn_local(self.new_run());
        }
    }

    fn new_run(&mut self) -> impl Future<Output = ()> + use<> {
        self.run_number += 1;
        self.state.change().is_running = true;
        let (engine, send, number) = (self.setup.engine.clone(), self.send.clone(), self.run_number);
        let call = Call::Run(self.state.viewpoint(), self.state.wanted());
        async move {
            if let Some(outcome) = engine.answer("run", &call).await {
                send.emit(UserAction::Ran(number, Box::new(outcome)));
            }
        }
    }

    /// Changes what is on screen, and runs again if that needs more than the last run kept.
    pub(super) fn look_at(&mut self, change: impl FnOnce(&mut State)) {
        let before = self.state.wanted();
        change(self.state.change());
        if self.state.wanted() != before && self.state.wanted() != Wanted::Nothing {
            self.run_after(0);
        }
    }

    pub(super) fn choose_scenario(&mut self, name: String) {
        let state = self.state.change();
        state.scenario = Some(name);
        state.variation = None;
        self.outdate_search();
        self.run_after(0);
    }

    pub(super) fn take_outcome(&mut self, outcome: Result<Run, NoReport>) {
        let state = self.state.change();
        state.is_running = false;
        state.failure = outcome.as_ref().err().cloned();
        if let Ok(run) = outcome {
            if !run.is_refused && state.waiting_controls == 0 {
                state.hosts = Shared::new(run.report.summary.hosts.clone());
            }
            // Once a scenario is on screen, no edit makes the page jump to another.
            state.scenario.clone_from(&run.scenario);
            state.run = Some(Shared::new(run));
        }
        if state.open.is_none() {
            self.open_first_file();
        }
        if std::mem::take(&mut self.needs_offers) {
            let number = self.state.project_number;
            self.state.change().may_change_inventory = !self.just_added.is_empty();
            self.later(async move |engine| {
                Some(UserAction::Offered(number, engine.answer("offers", &Call::Offers).await?.unwrap_or_default()))
            });
        }
    }

    pub(super) fn take_offers(&mut self, offers: Offers) {
        let added = std::mem::take(&mut self.just_added);
        let is_new = |path: &&String| added.contains(path) && !self.state.offers.inventories.contains(path);
        let new = offers.inventories.iter().find(is_new).cloned();
        let state = self.state.change();
        state.offers = Shared::new(offers);
        state.may_change_inventory = false;
        if new.is_some() {
            self.set_inventory(new, UndoStep::PartOfLast);
        }
    }

    /// Shows the first finding, else the playbook.
    fn open_first_file(&mut self) {
        let state = &self.state;
        let mut places = Vec::new();
        for place in state.findings().into_iter().map(|finding| &finding.place) {
            places.push(EditorTarget { takes_focus: false, ..EditorTarget::at(&place.file, place.line, place.column) });
        }
        let playbooks = state.run.iter().flat_map(|run| &run.settings.playbook).map(|path| state.path_of(path));
        places.extend(playbooks.chain([FILE_NAME.to_owned()]).map(|path| EditorTarget::file(&path)));
        for place in places {
            if self.state.open.is_none() {
                self.go(place);
            }
        }
    }
}
