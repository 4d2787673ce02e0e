//! The open file, in CodeMirror, with its findings underlined and the engine's answers at each place.

use js_sys::Promise;
use kjinja_engine::workspace::paths;
use kjinja_engine::{Finding, Location};
use kjinja_workbench::ROOT;
use kjinja_workbench::messages::{Call, EditorPlace};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use yew::prelude::*;

use super::Props;
use super::controls::hint;
use crate::app::{EditorTarget, State, UserAction};
use crate::browser::{Editor, to_js};
use crate::model::Shared;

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
                Closure::<dyn Fn(String, String)>::new(move |path, text| send.emit(UserAction::Typed(path, text)));
            let ask = Closure::<dyn Fn(String, String, usize, usize) -> Promise>::new(
                move |kind: String, text, line, column| {
                    let props = for_hover.borrow().clone();
                    let place = EditorPlace {
                        path: props.state.open_path().unwrap_or_default().to_owned(),
                        text,
                        line,
                        column,
                    };
                    future_to_promise(async move { Ok(to_js(&assist(&props, &kind, place).await)) })
                },
            );
            Editor::new(&host, &on_change.into_js_value().into(), &ask.into_js_value().into())
        });
        drawn.borrow_mut().update(editor, &latest.borrow().state);
    });

    let path = state.open_path().unwrap_or_default();
    let is_text = state.project.text(path).is_some();
    let revert = state.project.original(path).filter(|_| state.project.is_edited(path)).map(|original| {
        let (path, original) = (path.to_owned(), original.to_vec());
        props.on(move || UserAction::Write(vec![(path.clone(), Some(original.clone()))]))
    });
    html! {
        <section class="panel editor" aria-label="Editor">
            <div class="heading">
                <h2 class="path">{if path.is_empty() { "No file is open" } else { path }}</h2>
                if let Some(onclick) = revert { <button class="quiet" {onclick}>{"Revert"}</button> }
            </div>
            <div class="code" ref={host} hidden={!is_text} />
            if !is_text && !path.is_empty() { {hint("This file is not UTF-8 text, so it cannot be edited here.")} }
        </section>
    }
}

/// What the editor was last told, so that it is told only what has changed.
#[derive(Default)]
struct Drawn {
    project_number: u64,
    place: Option<Shared<EditorTarget>>,
    rewrite: Shared<()>,
    findings: Vec<Finding>,
}

impl Drawn {
    fn update(&mut self, editor: &Editor, state: &State) {
        if self.project_number != state.project_number {
            editor.reset();
            *self = Self { project_number: state.project_number, ..Self::default() };
        }
        let Some(place) = &state.open else { return };
        let Some(text) = state.project.text(&place.path) else { return };
        let is_due = self.place != state.open || self.rewrite != state.rewrite;
        let is_replaced = is_due && editor.show(&place.path, text);
        let mut findings = Vec::new();
        for finding in state.findings() {
            for own in marked_places(finding).filter(|own| state.path_of(&own.file) == place.path) {
                let mut marked = finding.clone();
                marked.place = own.clone();
                findings.push(marked);
            }
        }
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

/// The user's own line that causes it, and each place that breaks.
pub fn marked_places(finding: &Finding) -> impl Iterator<Item = &Location> {
    let further = finding.also.iter().map(|other| &other.place);
    finding.cause.iter().map(|cause| &cause.place).chain([&finding.place]).chain(further)
}

/// The answer goes to `browser/assist.ts` as it is. For a definition, the page goes there instead.
async fn assist(Props { state, setup, send }: &Props, kind: &str, place: EditorPlace) -> Option<Value> {
    let viewpoint = state.viewpoint();
    match kind {
        "hover" => setup.engine.answer(kind, &Call::Hover(viewpoint, place)).await?.ok(),
        "completion" => setup.engine.answer(kind, &Call::Completions(viewpoint, place)).await?.ok(),
        _ => {
            let places: Vec<Location> = setup.engine.answer(kind, &Call::Definitions(viewpoint, place)).await?.ok()?;
            let first = places.first().filter(|first| paths::is_within(&first.file, ROOT))?;
            send.emit(UserAction::Go(EditorTarget::at(&first.file, first.line, first.column)));
            None
        }
    }
}
