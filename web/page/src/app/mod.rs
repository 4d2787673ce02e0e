//! The root component: it owns the state, answers actions, and keeps the engine and the browser's storage in step.

mod editing;
mod exploring;
mod opening;
mod running;
mod state;
mod storing;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
pub use state::{Action, Arrival, Dialog, Place, SearchState, State, Tab};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::editing::Step;
use crate::browser::{self, window};
use crate::engine::Engine;
use crate::model::history::History;
use crate::model::patch::Patch;
use crate::model::{Project, Shared};
use crate::view;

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
    /// Counts the uses of controls, as none may make another stale.
    control_number: u64,
    /// Whether the menus may lack a playbook or an inventory.
    needs_offers: bool,
    /// The files that the user has just added. An inventory among them is chosen.
    just_added: Vec<String>,
    /// Of the open project's original files.
    fingerprint: String,
    /// A link's changes, until their release is opened.
    waiting_patch: Option<Box<Patch>>,
    _listeners: [EventListener; 2],
}

impl Component for App {
    type Message = Action;
    type Properties = Setup;

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|action| action);
        let listen = |event: &'static str, action: fn() -> Action| {
            let send = send.clone();
            EventListener::new(&window(), event, move |_| send.emit(action()))
        };
        let app = Self {
            state: Shared::new(State { is_running: true, ..State::default() }),
            setup: context.props().clone(),
            run_number: 0,
            next_run: None,
            control_number: 0,
            needs_offers: false,
            just_added: Vec::new(),
            fingerprint: String::new(),
            waiting_patch: None,
            // Another tab may have stored a project meanwhile.
            _listeners: [listen("hashchange", || Action::FollowLink), listen("focus", || Action::ListStored)],
            send,
        };
        app.later(async |engine| Some(Action::Listed(Box::new(engine.catalog().await?.ok()?))));
        app.resume();
        app
    }

    fn update(&mut self, _: &Context<Self>, action: Action) -> bool {
        let is_open = |number: u64| number == self.state.project_number;
        match action {
            Action::Open(arrival) => self.open(*arrival),
            Action::OpenStored(id) => self.open_stored(id),
            Action::Receive { upload, into } => self.receive(upload, into),
            Action::FollowLink => self.follow_link(),
            Action::Patch(patch) => self.take_patch(patch),
            Action::Guessed(number, text) if is_open(number) => self.take_guess(text),
            Action::Saved(number, id, is_copy) if is_open(number) => self.take_id(id, is_copy),
            Action::ListStored | Action::Saved(..) => self.list_stored(),
            Action::Stored(listings) => self.state.change().stored = Shared::new(listings),
            Action::DeleteProject => self.delete_project(),
            Action::Add(files) => self.offer_files(files),
            Action::Replace(files, removed) => self.add(files, removed),
            Action::Write(changes) => self.write(changes, Step::New),
            Action::Typed(path, text) => self.take_typing(path, text),
            Action::Move { old, new } => self.move_files(&old, &new),
            Action::Undo => self.travel(History::undo),
            Action::Redo => self.travel(History::redo),
            Action::Go(place) => self.go(place),
            Action::Control(control) => self.control(control, Step::New),
            Action::Controlled(number, outcome) if is_open(number) => self.take_settings(outcome.0, outcome.1),
            Action::SetInventory(source) => self.set_inventory(source, Step::New),
            Action::SetSystem { host, system } => self.set_system(host, system),
            Action::ToggleFault { host, fault } => self.toggle_fault(&host, fault),
            Action::EditFacts(host) => self.edit_facts(host),
            Action::GiveFacts { host, facts } => self.give_facts(&host, &facts),
            Action::DropFacts(host) => self.drop_facts(&host),
            Action::ChooseScenario(name) => self.choose_scenario(name),
            Action::ChooseHost(host) => self.look_at(|state| state.chosen_host = Some(host)),
            Action::ChooseTab(tab) => self.look_at(|state| state.tab = tab),
            Action::TypeExpression(text) => self.state.change().expression = text,
            Action::Run => self.run_after(0),
            Action::Ran(number, outcome) if number == self.run_number => self.take_outcome(*outcome),
            Action::Offered(number, offers) if is_open(number) => self.take_offers(offers),
            Action::Ran(..) | Action::Guessed(..) | Action::Controlled(..) | Action::Offered(..) => return false,
            Action::Explore => self.explore(),
            Action::Explored(outcome) => self.take_step(*outcome),
            Action::StopExploring => self.state.change().search = SearchState::Stopped,
            Action::Vary(variation) => self.vary(variation.map(|variation| *variation)),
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

    /// The path may be the tree's or a report's.
    fn go(&mut self, mut place: Place) {
        if place.position.is_some() && self.state.project.content(&self.state.path_of(&place.path)).is_some() {
            place.path = self.state.path_of(&place.path);
        }
        if self.state.project.content(&place.path).is_some() {
            self.state.change().open = Some(Shared::new(place));
            self.remember_tab();
        }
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
