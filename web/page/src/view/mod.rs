//! Draws the state. Users' text only ever becomes text nodes and attribute values, never markup.

mod controls;
mod dialogs;
mod editor;
mod explore;
mod expression;
mod findings;
mod header;
mod hosts;
mod rendered;
mod results;
mod run;
mod tree;

use yew::prelude::*;

use crate::app::{Action, Setup, State};
use crate::browser;
use crate::model::Shared;

/// What every panel is given.
#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub state: Shared<State>,
    pub send: Callback<Action>,
    pub setup: Setup,
}

impl Props {
    /// A handler that ignores its event.
    fn on<E: 'static>(&self, action: impl Fn() -> Action + 'static) -> Callback<E> {
        self.send.reform(move |_| action())
    }

    /// A handler that acts on some events only.
    fn on_some<E: 'static>(&self, action: impl Fn(E) -> Option<Action> + 'static) -> Callback<E> {
        let send = self.send.clone();
        Callback::from(move |event| action(event).into_iter().for_each(|action| send.emit(action)))
    }

    /// Dropped text is left to the editor and the fields.
    fn on_drop(&self, is_addition: bool) -> Callback<DragEvent> {
        self.on_some(move |event: DragEvent| {
            let transfer = event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))?;
            event.prevent_default();
            event.stop_propagation();
            Some(Action::Receive { upload: browser::read_dropped(&transfer), is_addition })
        })
    }
}

#[component]
pub fn Page(props: &Props) -> Html {
    let notice = props.state.notice.as_ref().map(|notice| {
        html! {
            <p class="notice">
                <span>{notice}</span>
                <button onclick={props.on(|| Action::Notify(None))}>{"Dismiss"}</button>
            </p>
        }
    });
    html! {
        <div class="page" ondragover={|event: DragEvent| event.prevent_default()} ondrop={props.on_drop(false)}>
            <header>
                <header::TopBar ..props.clone() />
                <header::RunBar ..props.clone() />
                <div role="alert">{for notice}</div>
            </header>
            <main>
                <tree::Tree key={props.state.project.name.as_str()} ..props.clone() />
                <editor::EditorPanel key="/editor" ..props.clone() />
                <results::Results key="/results" ..props.clone() />
                <hosts::Hosts key="/hosts" ..props.clone() />
            </main>
            <dialogs::Dialogs ..props.clone() />
        </div>
    }
}
