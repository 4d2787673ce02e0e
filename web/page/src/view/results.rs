//! The tabs over a run's results, and its verdict.

use kjinja_engine::Report;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::controls::hint;
use super::{Props, explore, expression, findings, rendered, run};
use crate::app::{Action, Tab};
use crate::model::Shared;
use crate::model::picture::Mark;

const TABS: [(Tab, &str); 5] = [
    (Tab::Findings, "Findings"),
    (Tab::Run, "Run"),
    (Tab::Rendered, "Rendered files"),
    (Tab::Expression, "Expression"),
    (Tab::Explore, "Explore"),
];

#[component]
pub fn Results(props: &Props) -> Html {
    let state = &props.state;
    let nodes = use_memo((), |()| TABS.map(|_| NodeRef::default()));
    let current = TABS.iter().position(|(tab, _)| *tab == state.tab).unwrap_or_default();
    let onkeydown = props.on_some({
        let nodes = nodes.clone();
        move |event: KeyboardEvent| {
            let next = match event.key().as_str() {
                "ArrowRight" => (current + 1) % TABS.len(),
                "ArrowLeft" => (current + TABS.len() - 1) % TABS.len(),
                _ => return None,
            };
            nodes[next].cast::<HtmlElement>()?.focus().ok()?;
            Some(Action::ChooseTab(TABS[next].0))
        }
    });
    let tabs = TABS.into_iter().zip(nodes.iter()).map(|((tab, name), node)| {
        let is_current = tab == state.tab;
        html! {
            <button
                ref={node}
                role="tab"
                aria-selected={is_current.to_string()}
                tabindex={if is_current { "0" } else { "-1" }}
                onclick={props.on(move || Action::ChooseTab(tab))}
            >
                {name}
            </button>
        }
    });
    html! {
        <section class="panel results" aria-label="Results" aria-busy={state.is_running.to_string()}>
            <div class="heading">
                <div role="tablist" aria-label="Results" {onkeydown}>{for tabs}</div>
                {verdict(props)}
            </div>
            <div class="tab" role="tabpanel" aria-label={TABS[current].1} tabindex="0">{content(props)}</div>
        </section>
    }
}

fn verdict(Props { state, .. }: &Props) -> Html {
    let (mark, text) = match &state.report {
        _ if state.failure.is_some() || state.settings_fault.is_some() => (Mark::Error, "Cannot run".to_owned()),
        Some(report) => {
            (report.findings.iter().map(|it| it.severity).max().map_or(Mark::Passed, Mark::from), report.tally())
        }
        None => (Mark::Skipped, "Running".to_owned()),
    };
    html! { <p role="status" class={classes!("verdict", run::class(mark))}>{text}</p> }
}

fn content(props: &Props) -> Html {
    let state = &props.state;
    if let Some(fault) = &state.settings_fault {
        return html! { <p class="fault">{fault}</p> };
    }
    if let Some(failure) = &state.failure {
        return findings::failure(props, failure);
    }
    let Some(report) = state.report.clone() else { return hint("Running…") };
    let (page, key) = (props.clone(), state.project.name.as_str());
    match state.tab {
        Tab::Findings => html! { <findings::Findings {key} {page} {report} /> },
        Tab::Run => html! { <run::Picture {key} {page} {report} /> },
        Tab::Rendered => html! { <rendered::RenderedFiles {key} {page} {report} /> },
        Tab::Expression => html! { <expression::Expression {key} {page} {report} /> },
        Tab::Explore => explore::view(props),
    }
}

/// What each tab is given.
#[derive(PartialEq, Properties)]
pub struct TabProps {
    pub page: Props,
    pub report: Shared<Report>,
}
