//! The open file, in CodeMirror, with its findings underlined and its variables explained on hover.

use js_sys::Promise;
use kjinja_engine::{Answer, Finding, Subject};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use yew::prelude::*;

use super::Props;
use super::controls::hint;
use crate::app::{Action, Dialog, Place, State};
use crate::browser::{Editor, to_js};
use crate::model::Shared;
use crate::model::questions::{place_text, task_at, value_text};

#[component]
pub fn EditorPanel(props: &Props) -> Html {
    let state = &props.state;
    let host = use_node_ref();
    let editor = use_mut_ref(|| None);
    // The editor's callbacks live as long as the page, and need the state of the moment.
    let latest = use_mut_ref(|| props.clone());
    latest.replace(props.clone());

    let (drawn, node) = (use_mut_ref(Drawn::default), host.clone());
    use_effect(move || {
        let Some(host) = node.cast() else { return };
        let mut editor = editor.borrow_mut();
        let editor = editor.get_or_insert_with(|| {
            let (send, for_hover) = (latest.borrow().send.clone(), latest.clone());
            let on_change =
                Closure::<dyn Fn(String, String)>::new(move |path, text| send.emit(Action::Typed(path, text)));
            let explain = Closure::<dyn Fn(String, usize) -> Promise>::new(move |name, line| {
                let props = for_hover.borrow().clone();
                future_to_promise(async move { Ok(to_js(&hover(&props, name, line).await)) })
            });
            Editor::new(&host, &on_change.into_js_value().into(), &explain.into_js_value().into())
        });
        drawn.borrow_mut().update(editor, &latest.borrow().state);
    });

    let path = state.open_path().unwrap_or_default();
    let is_text = state.project.text(path).is_some();
    let revert = state.project.original(path).filter(|_| state.project.is_edited(path)).map(|original| {
        let (path, original) = (path.to_owned(), original.to_vec());
        props.on(move || Action::Write(path.clone(), Some(original.clone())))
    });
    let removal = Dialog::Remove(path.to_owned());
    html! {
        <section class="panel editor" aria-label="Editor">
            <div class="heading">
                <h2 class="path">{if path.is_empty() { "No file is open" } else { path }}</h2>
                if let Some(onclick) = revert { <button class="quiet" {onclick}>{"Revert"}</button> }
                if !path.is_empty() {
                    <button class="quiet" onclick={props.on(move || Action::Show(Some(removal.clone())))}>
                        {"Remove"}
                    </button>
                }
            </div>
            <div class="code" ref={host} hidden={!is_text} />
            if !is_text && !path.is_empty() { {hint("This file is not UTF-8 text, so it cannot be edited here.")} }
        </section>
    }
}

/// What the editor was last told, so that it is told only what has changed.
#[derive(Default)]
struct Drawn {
    place: Option<Shared<Place>>,
    rewrite: Shared<()>,
    findings: Vec<Finding>,
}

impl Drawn {
    fn update(&mut self, editor: &Editor, state: &State) {
        let Some(place) = &state.open else { return };
        let Some(text) = state.project.text(&place.path) else { return };
        let is_due = self.place != state.open || self.rewrite != state.rewrite;
        let is_replaced = is_due && editor.show(&place.path, text);
        let findings: Vec<_> = state.findings().iter().filter(|it| it.place.file == place.path).cloned().collect();
        // While a run is under way, the editor moves the old underlines along with the text.
        if is_replaced || findings != self.findings {
            editor.underline(to_js(&findings));
            self.findings = findings;
        }
        if let Some((line, column)) = place.position.filter(|_| self.place != state.open) {
            editor.reveal(line, column, place.takes_focus);
        }
        (self.place, self.rewrite) = (state.open.clone(), state.rewrite.clone());
    }
}

#[derive(Serialize)]
struct Hover {
    heading: String,
    value: String,
    origin: String,
}

/// Asks at the task under the pointer, and at the end of the run if the host never gets there.
async fn hover(Props { state, setup, .. }: &Props, name: String, line: usize) -> Option<Hover> {
    let task = task_at(state.report.as_ref()?, state.open_path()?, line);
    for task in task.map(Some).into_iter().chain([None]) {
        let question = state.question(Subject::Variable(name.clone()), task);
        if let Ok(Answer { host, value, doubt, definitions, failure: None, .. }) =
            setup.engine.ask("hover", state.settings.request(), question).await?
        {
            let origin = definitions.first().map(|origin| match &origin.place {
                Some(place) => format!("set at {} ({})", place_text(place), origin.precedence),
                None => format!("from {}", origin.precedence),
            });
            let origin = origin.into_iter().chain(doubt).collect::<Vec<_>>().join("; ");
            return Some(Hover { heading: format!("{name} on {host}"), value: value_text(&value), origin });
        }
    }
    None
}
