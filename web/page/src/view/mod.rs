//! Draws the state. Users' text only ever becomes text nodes and attribute values, never markup.

mod changes;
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
mod share;
mod tree;

use yew::prelude::*;

use crate::app::{Setup, State, UserAction};
use crate::browser;
use crate::model::Shared;

/// What every panel is given.
#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub state: Shared<State>,
    pub send: Callback<UserAction>,
    pub setup: Setup,
}

impl Props {
    /// A handler that ignores its event.
    fn on<E: 'static>(&self, action: impl Fn() -> UserAction + 'static) -> Callback<E> {
        self.send.reform(move |_| action())
    }

    /// A handler that acts on some events only.
    fn on_some<E: 'static>(&self, action: impl Fn(E) -> Option<UserAction> + 'static) -> Callback<E> {
        let send = self.send.clone();
        Callback::from(move |event| action(event).into_iter().for_each(|action| send.emit(action)))
    }

    /// Adds what is dropped to a folder, or else opens it. Dropped text is left to the editor and the fields.
    fn on_drop(&self, into: Option<String>) -> Callback<DragEvent> {
        self.on_some(move |event: DragEvent| {
            let transfer = event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))?;
            event.prevent_default();
            event.stop_propagation();
            Some(UserAction::Receive { upload: browser::read_dropped(&transfer), into: into.clone() })
        })
    }
}

#[component]
pub fn Page(props: &Props) -> Html {
    let notice = props.state.notice.as_ref().map(|notice| {
        html! {
            <p class="notice">
                <span>{notice}</span>
                <button onclick={props.on(|| UserAction::Notify(None))}>{"Dismiss"}</button>
            </p>
        }
    });
    html! {
        <div class="page" ondragover={|event: DragEvent| event.prevent_default()} ondrop={props.on_drop(None)}>
            <header>
                <header::TopBar ..props.clone() />
                <header::RunBar ..props.clone() />
                <div role="alert">{for notice}</div>
                {explore::in_force(props)}
            </header>
            <main>
                <tree::Tree key={props.state.project_number} ..props.clone() />
                {separator("files", "Width of the file tree", [8, 15, 30])}
                <editor::EditorPanel key="editor" ..props.clone() />
                {separator("editor", "Width of the editor", [35, 52, 80])}
                <results::Results key="results" ..props.clone() />
                <hosts::Hosts key={hosts::list_key(&props.state)} ..props.clone() />
            </main>
            <dialogs::Dialogs ..props.clone() />
        </div>
    }
}

/// `browser/panes.ts` moves it. Its least, first and greatest place are percentages of the page's width.
fn separator(pane: &'static str, label: &'static str, [least, first, most]: [u8; 3]) -> Html {
    html! {
        <div
            key={format!("after {pane}")}
            role="separator"
            tabindex="0"
            data-pane={pane}
            aria-label={label}
            aria-orientation="vertical"
            aria-valuemin={least.to_string()}
            aria-valuenow={first.to_string()}
            aria-valuemax={most.to_string()}
        />
    }
}
