//! `kjinja explore`: a button, its progress, and what it has found.

use kjinja_engine::Report;
use kjinja_engine::text::counted;
use yew::prelude::*;

use super::Props;
use super::controls::hint;
use super::findings::{FIRST_SHOWN, cards};
use crate::app::{SearchState, UserAction};

#[component]
pub fn Explore(props: &Props) -> Html {
    let state = &props.state;
    let shown = use_state(|| FIRST_SHOWN);
    let is_exploring = state.search == SearchState::UnderWay;
    let onclick = props.on(move || if is_exploring { UserAction::StopExploring } else { UserAction::Explore });
    let caution = match state.search {
        SearchState::Stopped => Some("The search was stopped, so these results are incomplete."),
        SearchState::Stale => Some("The project has changed since this search, so these results may no longer hold."),
        SearchState::Finished | SearchState::UnderWay => None,
    };
    html! {
        <>
            <div class="toolbar">
                <button class="primary" {onclick}>{if is_exploring { "Stop" } else { "Explore" }}</button>
                <span class="aside">{for state.explored.as_deref().map(progress)}</span>
            </div>
            if let Some(report) = &state.explored {
                <div class="cards">
                    if let Some(caution) = caution { <p class="caution">{caution}</p> }
                    {cards(props, report, &shown)}
                </div>
            } else {
                {hint("Tries other variables, systems and faults, and gives the smallest change that shows each bug.")}
            }
        </>
    }
}

/// The change from a search that the run has on top of its settings.
pub fn in_force(props: &Props) -> Html {
    html! {
        if let Some(variation) = &props.state.variation {
            <p class="notice in-force">
                <span>{"In force, from Explore: "}<code>{variation.to_flags()}</code></span>
                <button onclick={props.on(|| UserAction::Vary(None))}>{"Take back"}</button>
            </p>
        }
    }
}

fn progress(report: &Report) -> String {
    let runs = report.exploration.as_ref().map_or(0, |it| it.runs + it.finishing_runs);
    let tasks = &report.coverage.tasks;
    format!(
        "{} reached {} of {}: {}",
        counted(runs, "run"),
        tasks.reached,
        counted(tasks.total, "task"),
        report.tally()
    )
}
