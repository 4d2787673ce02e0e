//! The root component: it owns the state, answers actions, and keeps the engine and the browser's storage in step.

mod editing;
mod exploring;
mod opening;
mod running;
mod state;
mod storing;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
pub use state::{Arrival, Dialog, EditorTarget, SearchState, State, Tab, UserAction};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::editing::UndoStep;
use crate::browser::{self, window};
use crate::engine::Engine;
use crate::model::history::History;
use crate::model::patch::Patch;
use crate::model::{EditedProject, Shared};
use crate::view;

#[derive(Clone, PartialEq, Properties)]
pub struct Setup {
    pub engine: Engine,
    pub examples: Shared<Vec<EditedProject>>,
}

pub struct App {
    state: Shared<State>,
    setup: Setup,
    send: Callback<UserAction>,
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
    type Message = UserAction;
    type Properties = Setup;

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|action| action);
        let listen = |event: &'static str, action: fn() -> UserAction| {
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
            _listeners: [listen("hashchange", || UserAction::FollowLink), listen("focus", || UserAction::ListStored)],
            send,
        };
        app.later(async |engine| Some(UserAction::Listed(Box::new(engine.catalog().await?.ok()?))));
        app.resume();
        app
    }

    fn update(&mut self, _: &Context<Self>, action: UserAction) -> bool {
        let is_open = |number: u64| number == self.state.project_number;
        match action {
            UserAction::Open(arrival) => self.open(*arrival),
            UserAction::OpenStored(id) => self.open_stored(id),
            UserAction::Receive { upload, into } => self.receive(upload, into),
            UserAction::FollowLink => self.follow_link(),
            UserAction::Patch(patch) => self.take_patch(patch),
            UserAction::Guessed(number, text) if is_open(number) => self.take_guess(text),
            UserAction::Saved(number, id, is_copy) if is_open(number) => self.take_id(id, is_copy),
            UserAction::ListStored | UserAction::Saved(..) => self.list_stored(),
            UserAction::Stored(listings) => self.state.change().stored = Shared::new(listings),
            UserAction::DeleteProject => self.delete_project(),
            UserAction::Add(files) => self.offer_files(files),
            UserAction::Replace(files, removed) => self.add(files, removed),
            UserAction::Write(changes) => self.write(changes, UndoStep::New),
            UserAction::Typed(path, text) => self.take_typing(path, text),
            UserAction::Move { old, new } => self.move_files(&old, &new),
            UserAction::Undo => self.travel(History::undo),
            UserAction::Redo => self.travel(History::redo),
            UserAction::Go(place) => self.go(place),
            UserAction::Control(control) => self.control(control, UndoStep::New),
            UserAction::Controlled(number, outcome) if is_open(number) => self.take_settings(outcome.0, outcome.1),
            UserAction::SetInventory(source) => self.set_inventory(source, UndoStep::New),
            UserAction::SetSystem { host, system } => self.set_system(host, system),
            UserAction::ToggleFault { host, fault } => self.toggle_fault(&host, fault),
            UserAction::EditFacts(host) => self.edit_facts(host),
            UserAction::GiveFacts { host, facts } => self.give_facts(&host, &facts),
            UserAction::DropFacts(host) => self.drop_facts(&host),
            UserAction::ChooseScenario(name) => self.choose_scenario(name),
            UserAction::ChooseHost(host) => self.look_at(|state| state.chosen_host = Some(host)),
            UserAction::ChooseTab(tab) => self.look_at(|state| state.tab = tab),
            UserAction::TypeExpression(text) => self.state.change().expression = text,
            UserAction::Run => self.run_after(0),
            UserAction::Ran(number, outcome) if number == self.run_number => self.take_outcome(*outcome),
            UserAction::Offered(number, offers) if is_open(number) => self.take_offers(offers),
            UserAction::Ran(..) | UserAction::Guessed(..) | UserAction::Controlled(..) | UserAction::Offered(..) => {
                return false;
            }
            UserAction::Explore => self.explore(),
            UserAction::Explored(outcome) => self.take_step(*outcome),
            UserAction::StopExploring => self.state.change().search = SearchState::Stopped,
            UserAction::Vary(variation) => self.vary(variation.map(|variation| *variation)),
            UserAction::Listed(catalog) => self.state.change().catalog = Shared::new(*catalog),
            UserAction::Download => self.download(),
            UserAction::Notify(notice) => self.state.change().notice = notice,
            UserAction::Show(dialog) => self.state.change().dialog = dialog,
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! { <view::Page state={self.state.clone()} send={self.send.clone()} setup={self.setup.clone()} /> }
    }
}

impl App {
    /// Does some work in the background, then the action that it ends in.
    fn later(&self, work: impl AsyncFnOnce(Engine) -> Option<UserAction> + 'static) {
        let (engine, send) = (self.setup.engine.clone(), self.send.clone());
        spawn_local(async move {
            if let Some(action) = work(engine).await {
                send.emit(action);
            }
        });
    }

    /// The path may be the tree's or a report's.
    fn go(&mut self, mut place: EditorTarget) {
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

fn notice(what: &str, cause: impl std::fmt::Display) -> UserAction {
    UserAction::Notify(Some(format!("{what}: {cause}")))
}
