//! `kjinja explore`: a button, its progress, and what it has found.

use kjinja_engine::Report;
use kjinja_engine::text::counted;
use yew::prelude::*;

use super::Props;
use super::controls::hint;
use super::findings::Findings;
use crate::app::Action;

pub fn view(props: &Props) -> Html {
    let state = &props.state;
    let is_exploring = state.is_exploring;
    let onclick = props.on(move || if is_exploring { Action::StopExploring } else { Action::Explore });
    html! {
        <>
            <div class="toolbar">
                <button class="primary" {onclick}>{if is_exploring { "Stop" } else { "Explore" }}</button>
                <span class="aside">{for state.explored.as_deref().map(progress)}</span>
            </div>
            if let Some(report) = state.explored.clone() {
                <Findings page={props.clone()} {report} />
            } else {
                {hint("Tries other variables, systems and faults, and gives the smallest change that shows each bug.")}
            }
        </>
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
