//! The search for bugs in other settings. It goes step by step, so other calls to the engine get their turn between.

use kjinja_engine::{Report, Request, Variation};

use super::{Action, App, Tab, notice};
use crate::model::{Failure, Shared};

impl App {
    pub(super) fn explore(&mut self) {
        let state = self.state.change();
        (state.is_exploring, state.explored) = (true, None);
        self.step(Some(self.state.settings.request()));
    }

    fn step(&self, request: Option<Request>) {
        self.later(async move |engine| Some(Action::Explored(Box::new(engine.explore(request.as_ref()).await?))));
    }

    pub(super) fn take_step(&mut self, outcome: Result<(bool, Report), Failure>) {
        if !self.state.is_exploring {
            return;
        }
        let state = self.state.change();
        state.is_exploring = matches!(outcome, Ok((true, _)));
        match outcome {
            Ok((_, report)) => state.explored = Some(Shared::new(report)),
            Err(failure) => self.send.emit(notice("The search ended early", failure)),
        }
        if self.state.is_exploring {
            self.step(None);
        }
    }

    pub(super) fn vary(&mut self, variation: &Variation) {
        self.state.change().tab = Tab::Findings;
        self.change_settings(|settings| settings.vary(variation));
    }
}
