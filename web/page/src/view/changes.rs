//! The plan of `kjinja diff`, for the last edit or for all since the project was opened.

use kjinja_workbench::messages::{Call, ChangePlan};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::controls::{Select, hint, show_more};
use super::findings;
use super::results::TabProps;

const LAST_EDIT: &str = "the last edit";
const OPENING: &str = "the project was opened";

#[component]
pub fn Changes(TabProps { page, run }: &TabProps) -> Html {
    let since = use_state(|| LAST_EDIT.to_owned());
    let outcome = use_state(|| None);
    let shown = use_state(|| 30);
    let state = page.state.clone();
    let has_changes =
        if *since == LAST_EDIT { state.history.last_step().is_some() } else { state.project.edit_count() > 0 };
    use_effect_with((run.clone(), (*since).clone()), {
        let (engine, outcome) = (page.setup.engine.clone(), outcome.setter());
        move |(_, since): &(_, String)| {
            outcome.set(None);
            let earlier = if since == LAST_EDIT {
                state.history.last_step().cloned().unwrap_or_default()
            } else {
                state.project.as_opened()
            };
            if earlier.is_empty() {
                return;
            }
            spawn_local(async move {
                if let Some(plan) =
                    engine.answer::<ChangePlan>("changes", &Call::Changes(state.viewpoint(), earlier)).await
                {
                    outcome.set(Some(plan));
                }
            });
        }
    });
    let content = match &*outcome {
        _ if !has_changes => hint("Edit a file, and this shows all that the edit would do on every host."),
        None => hint("Comparing…"),
        Some(Err(failure)) => findings::failure(page, failure),
        Some(Ok(plan)) if plan.summary.is_empty() => hint("This changes nothing on any host."),
        Some(Ok(plan)) => html! {
            <div class="cards plan">
                <ul>for (depth, text) in &plan.summary { <li class={format!("depth-{depth}")}>{text}</li> }</ul>
                for (heading, lines) in plan.details.iter().take(*shown) {
                    <section><h2>{heading}</h2><pre class="output">{for lines.iter().map(|text| line(text))}</pre></section>
                }
                {show_more(&shown, plan.details.len())}
            </div>
        },
    };
    let options =
        vec![(LAST_EDIT.to_owned(), "before the last edit".to_owned()), (OPENING.to_owned(), OPENING.to_owned())];
    let choose = since.setter();
    html! {
        <>
            <div class="toolbar">
                <Select label="Since" {options} value={(*since).clone()} onchange={move |value| choose.set(value)} />
            </div>
            {content}
        </>
    }
}

fn line(text: &str) -> Html {
    let (sign, text) = text.split_at(text.len().min(1));
    let element = match sign {
        "+" => "ins",
        "-" => "del",
        _ => "span",
    };
    html! { <><@{element}>{text}</@>{"\n"}</> }
}
