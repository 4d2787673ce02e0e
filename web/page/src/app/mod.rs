//! The root component: it owns the state, answers actions, and keeps the engine and the browser's storage in step.

mod editing;
mod exploring;
mod opening;
mod state;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use kjinja_engine::Report;
pub use state::{Action, Dialog, Place, State, Tab};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{self, settled, to_js, window};
use crate::engine::Engine;
use crate::model::{Failure, Project, Shared};
use crate::view;

/// How long typing must pause before a run starts.
const PAUSE_MS: u32 = 80;

#[derive(Clone, PartialEq, Properties)]
pub struct Setup {
    pub engine: Engine,
    pub examples: Shared<Vec<Project>>,
}

pub struct App {
    state: Shared<State>,
    setup: Setup,
    send: Callback<Action>,
    /// Counts the runs that were asked for. The outcome of any but the last is stale.
    run_number: u64,
    next_run: Option<Timeout>,
    /// The file that was last written, and when.
    last_edit: Option<(String, f64)>,
    _link_listener: EventListener,
}

impl Component for App {
    type Message = Action;
    type Properties = Setup;

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|action| action);
        let on_link = send.clone();
        let app = Self {
            state: Shared::default(),
            setup: context.props().clone(),
            send,
            run_number: 0,
            next_run: None,
            last_edit: None,
            _link_listener: EventListener::new(&window(), "hashchange", move |_| on_link.emit(Action::FollowLink)),
        };
        app.later(async |engine| Some(Action::Listed(Box::new(engine.catalog().await?.ok()?))));
        app.resume();
        app
    }

    fn update(&mut self, _: &Context<Self>, action: Action) -> bool {
        match action {
            Action::Offer(project) => self.offer(project),
            Action::Open(project, path) => self.open(project, path),
            Action::Receive { upload, is_addition } => self.receive(upload, is_addition),
            Action::FollowLink => self.follow_link(),
            Action::Add(files) => self.write(files.into_iter().map(|(path, bytes)| (path, Some(bytes.into_vec())))),
            Action::Write(path, content) => self.write([(path, content)]),
            Action::Typed(path, text) => self.take_changes([(path, Some(text.into()))]),
            Action::Go(place) => self.go(place),
            Action::Set(key, value) => self.set(key, value),
            Action::SetSystem { host, system } => self.set_system(&host, system),
            Action::ToggleFault { host, fault } => self.toggle_fault(&host, &fault),
            Action::EditFacts(host) => self.edit_facts(host),
            Action::GiveFacts { host, facts } => self.give_facts(&host, &facts),
            Action::ChooseHost(host) => self.state.change().chosen_host = Some(host),
            Action::ChooseTab(tab) => self.choose_tab(tab),
            Action::TypeExpression(text) => self.state.change().expression = text,
            Action::Run => self.run_after(0),
            Action::Ran(number, outcome) if number == self.run_number => self.take_outcome(*outcome),
            Action::Ran(..) => return false,
            Action::Explore => self.explore(),
            Action::Explored(outcome) => self.take_step(*outcome),
            Action::StopExploring => self.state.change().is_exploring = false,
            Action::Vary(variation) => self.vary(&variation),
            Action::Listed(catalog) => self.state.change().catalog = Shared::new(*catalog),
            Action::Download => self.download(),
            Action::Notify(notice) => self.state.change().notice = notice,
            Action::Show(dialog) => self.state.change().dialog = dialog,
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! { <view::Page state={self.state.clone()} send={self.send.clone()} setup={self.setup.clone()} /> }
    }
}

impl App {
    /// Does some work in the background, then the action that it ends in.
    fn later(&self, work: impl AsyncFnOnce(Engine) -> Option<Action> + 'static) {
        let (engine, send) = (self.setup.engine.clone(), self.send.clone());
        spawn_local(async move {
            if let Some(action) = work(engine).await {
                send.emit(action);
            }
        });
    }

    fn run_after(&mut self, delay_ms: u32) {
        self.run_number += 1;
        let can_run = self.state.settings_fault.is_none();
        self.state.change().is_running = can_run;
        let (engine, send, request, number) =
            (self.setup.engine.clone(), self.send.clone(), self.state.request(), self.run_number);
        let run = async move {
            if let Some(outcome) = engine.test("run", &request).await {
                send.emit(Action::Ran(number, Box::new(outcome)));
            }
        };
        self.next_run = can_run.then(|| Timeout::new(delay_ms, || spawn_local(run)));
    }

    fn take_outcome(&mut self, outcome: Result<Report, Failure>) {
        let state = self.state.change();
        state.is_running = false;
        state.failure = outcome.as_ref().err().cloned();
        if let Ok(report) = outcome {
            state.hosts = Shared::new(report.summary.hosts.clone());
            state.report = Some(Shared::new(report));
        }
        if state.open.is_none() {
            self.open_first_file();
        }
    }

    fn choose_tab(&mut self, tab: Tab) {
        self.state.change().tab = tab;
        if tab == Tab::Run && (self.state.is_running || self.state.report.as_ref().is_none_or(|it| it.tasks.is_empty()))
        {
            self.run_after(0);
        }
    }

    fn go(&mut self, place: Place) {
        if self.state.project.content(&place.path).is_some() {
            self.state.change().open = Some(Shared::new(place));
            self.save();
        }
    }

    fn save(&self) {
        let saved = browser::save_work(to_js(&self.state.project.work(self.state.open_path().map(str::to_owned))));
        self.later(async |_| {
            let cause = settled::<serde::de::IgnoredAny>(saved).await.err()?;
            Some(notice("Your work will not survive a reload, as the browser refuses to store it", cause))
        });
    }

    fn download(&self) {
        let project = self.state.project.clone();
        self.later(async move |engine| match engine.pack("zip", &project).await? {
            Ok(zip) => {
                browser::download(&format!("{}.zip", project.name), zip.into_vec());
                None
            }
            Err(failure) => Some(notice("Could not write the zip", failure)),
        });
    }
}

fn notice(what: &str, cause: impl std::fmt::Display) -> Action {
    Action::Notify(Some(format!("{what}: {cause}")))
}
