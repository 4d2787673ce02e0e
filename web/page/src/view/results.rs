//! The tabs over a run's results.

use kjinja_workbench::messages::Run;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::controls::hint;
use super::{Props, changes, explore, expression, findings, rendered, run};
use crate::app::{Tab, UserAction};
use crate::model::Shared;

const TABS: [(Tab, &str); 6] = [
    (Tab::Findings, "Findings"),
    (Tab::Run, "Run"),
    (Tab::Rendered, "Rendered files"),
    (Tab::Changes, "Changes"),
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
            Some(UserAction::ChooseTab(TABS[next].0))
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
                onclick={props.on(move || UserAction::ChooseTab(tab))}
            >
                {name}
            </button>
        }
    });
    html! {
        <section class="panel results" aria-label="Results" aria-busy={state.is_busy().to_string()}>
            <div class="heading">
                <div role="tablist" aria-label="Results" {onkeydown}>{for tabs}</div>
            </div>
            <div class="tab" role="tabpanel" aria-label={TABS[current].1} tabindex="0">{content(props)}</div>
        </section>
    }
}

fn content(props: &Props) -> Html {
    let state = &props.state;
    if let Some(failure) = &state.failure {
        return findings::failure(props, failure);
    }
    let Some(run) = state.run.clone() else { return hint("Running…") };
    if run.is_refused {
        return findings::refusal(props, &run);
    }
    let (page, key) = (props.clone(), state.project_number);
    match state.tab {
        Tab::Findings => html! { <findings::Findings {key} {page} {run} /> },
        Tab::Run => html! { <run::Picture key={super::hosts::list_key(state)} {page} {run} /> },
        Tab::Rendered => html! { <rendered::RenderedFiles {key} {page} {run} /> },
        Tab::Changes => html! { <changes::Changes {key} {page} {run} /> },
        Tab::Expression => html! { <expression::Expression {key} {page} {run} /> },
        Tab::Explore => html! { <explore::Explore {key} ..page /> },
    }
}

/// What each tab is given.
#[derive(PartialEq, Properties)]
pub struct TabProps {
    pub page: Props,
    pub run: Shared<Run>,
}
