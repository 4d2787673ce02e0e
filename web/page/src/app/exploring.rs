//! The search for bugs in other settings. It goes step by step, so other calls to the engine get their turn between.

use kjinja_engine::{Report, Variation};
use kjinja_workbench::messages::{Call, Viewpoint};

use super::{App, SearchState, Tab, UserAction, notice};
use crate::model::{NoReport, Shared};

impl App {
    pub(super) fn explore(&mut self) {
        let state = self.state.change();
        state.search = SearchState::UnderWay;
        state.explored = None;
        self.step(Some(Viewpoint { variation: None, ..self.state.viewpoint() }));
    }

    fn step(&self, start: Option<Viewpoint>) {
        self.later(async move |engine| {
            Some(UserAction::Explored(Box::new(engine.answer("explore", &Call::Explore(start)).await?)))
        });
    }

    pub(super) fn take_step(&mut self, outcome: Result<(bool, Report), NoReport>) {
        if self.state.search != SearchState::UnderWay {
            return;
        }
        let state = self.state.change();
        match outcome {
            Ok((goes_on, report)) => {
                state.explored = Some(Shared::new(report));
                if goes_on {
                    return self.step(None);
                }
                state.search = SearchState::Finished;
            }
            Err(failure) => {
                state.search = SearchState::Stopped;
                self.send.emit(notice("The search ended early", failure));
            }
        }
    }

    pub(super) fn outdate_search(&mut self) {
        self.state.change().search = SearchState::Stale;
    }

    pub(super) fn vary(&mut self, variation: Option<Variation>) {
        let state = self.state.change();
        if variation.is_some() {
            state.tab = Tab::Findings;
        }
        state.variation = variation;
        self.run_after(0);
    }
}
