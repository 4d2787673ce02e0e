//! The expression box: `kjinja eval` for an expression, and `kjinja explain` for a bare name.

use kjinja_engine::{Answer, Origin};
use kjinja_workbench::messages::Call;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::controls::{hint, host_select, keep_typed, link, typed};
use super::results::TabProps;
use super::{Props, findings};
use crate::app::UserAction;
use crate::model::questions::{place_text, subject, value_text};

#[component]
pub fn Expression(TabProps { page, run }: &TabProps) -> Html {
    let state = &page.state;
    let task = use_state(String::new);
    let outcome = use_state(|| None);
    let at_task = Some(task.trim().to_owned()).filter(|task| !task.is_empty());
    let question = subject(&state.expression).map(|subject| state.question(subject, at_task));
    use_effect_with((question.clone(), run.clone()), {
        let (engine, viewpoint, outcome) = (page.setup.engine.clone(), state.viewpoint(), outcome.setter());
        move |(question, _): &(Option<_>, _)| {
            let Some(question) = question.clone() else { return };
            spawn_local(async move {
                if let Some(answer) = engine.answer::<Answer>("expression", &Call::Ask(viewpoint, question)).await {
                    outcome.set(Some(answer));
                }
            });
        }
    });
    let result = match outcome.as_ref().filter(|_| question.is_some()) {
        None => hint("Type an expression to evaluate it, or a variable's name to see where its value comes from."),
        Some(Ok(answer)) => html! { <div class="cards">{explanation(page, answer)}</div> },
        Some(Err(failure)) => findings::failure(page, failure),
    };
    html! {
        <>
            <div class="toolbar">
                <input
                    class="expression"
                    aria-label="Expression or variable"
                    placeholder="groups['all'] | length"
                    spellcheck="false"
                    autocapitalize="off"
                    value={state.expression.clone()}
                    oninput={page.send.reform(|event| UserAction::TypeExpression(typed(event)))}
                />
            </div>
            <div class="toolbar">
                {host_select(page, state.hosts.iter().map(|host| &host.name), state.host().unwrap_or_default())}
                <label class="field wide">
                    <span>{"Before task"}</span>
                    <input
                        placeholder="its name or FILE:LINE; else at the end"
                        value={task.to_string()}
                        oninput={keep_typed(&task)}
                    />
                </label>
            </div>
            <div class="answer" aria-live="polite">{result}</div>
        </>
    }
}

fn explanation(props: &Props, answer: &Answer) -> Html {
    let (winner, hidden) = answer.definitions.split_at(answer.definitions.len().min(1));
    html! {
        <>
            if let Some(finding) = &answer.failure {
                {findings::card(props, finding)}
            } else {
                <pre class="value">{value_text(&answer.value)}</pre>
            }
            if let Some(doubt) = &answer.doubt { <p>{format!("Not certain: {doubt}")}</p> }
            {origins(props, "Set by", winner)}
            {origins(props, "Hides", hidden)}
            {origins(props, "Built from", &answer.built_from)}
        </>
    }
}

fn origins(props: &Props, heading: &str, origins: &[Origin]) -> Html {
    let item = |origin: &Origin| {
        html! {
            <li>
                <code>{format!("{}{} = {}", "↳ ".repeat(origin.depth), origin.name, origin.value)}</code>
                <span>
                    {format!("{} ", origin.precedence)}
                    if let Some(place) = &origin.place {
                        {link(props, place_text(place), &place.file, place.line, place.column)}
                    }
                </span>
            </li>
        }
    };
    html! {
        if !origins.is_empty() {
            <div class="origins"><h2>{heading}</h2><ul>{for origins.iter().map(item)}</ul></div>
        }
    }
}
