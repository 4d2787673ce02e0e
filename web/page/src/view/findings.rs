//! Findings and the summary, in the terminal's own words and colours.

use kjinja_engine::Finding;
use kjinja_engine::text::Colors;
use yew::prelude::*;

use super::controls::{link, show_more};
use super::results::TabProps;
use super::{Props, run};
use crate::app::Action;
use crate::model::{Failure, ansi};

#[component]
pub fn Findings(TabProps { page, report }: &TabProps) -> Html {
    let shown = use_state(|| 20);
    html! {
        <div class="cards">
            if report.findings.is_empty() {
                <p class="all-clear">{"No findings. The summary says how much was reached."}</p>
            }
            for finding in report.findings.iter().take(*shown) {
                {card(page, finding)}
                if let Some(variation) = finding.variation.clone().map(Box::new) {
                    <p>
                        <button onclick={page.on(move || Action::Vary(variation.clone()))}>
                            {"Use these settings"}
                        </button>
                    </p>
                }
            }
            {show_more(&shown, report.findings.len())}
            <pre class="terminal summary">
                for line in report.summary_text(Colors::Ansi).lines() {
                    <span class="prose">{coloured(line)}</span>{"\n"}
                }
            </pre>
        </div>
    }
}

pub fn failure(props: &Props, failure: &Failure) -> Html {
    match failure {
        Failure::Refused(finding) => html! { <div class="cards">{card(props, finding)}</div> },
        Failure::Crashed(_) => html! {
            <p class="fault">
                {format!("{failure} ")}
                <button onclick={props.on(|| Action::Run)}>{"Run again"}</button>
            </p>
        },
    }
}

pub fn card(props: &Props, finding: &Finding) -> Html {
    let text = finding.to_text(Colors::Ansi);
    html! {
        <pre class={classes!("terminal", "finding", run::class(finding.severity.into()))} tabindex="0">
            for (index, text) in text.lines().enumerate() { {line(props, text, index == 0)}{"\n"} }
        </pre>
    }
}

/// Prose wraps; source lines and their underlines must not.
fn line(props: &Props, text: &str, is_title: bool) -> Html {
    let bare: String = ansi::pieces(text).into_iter().map(|(_, text)| text).collect();
    let place = ["--> ", "::: "].into_iter().find_map(|arrow| bare.trim_start().strip_prefix(arrow));
    if let Some(place) = place
        && let [column, line, path] = place.rsplitn(3, ':').collect::<Vec<_>>()[..]
        && let (Ok(line), Ok(column)) = (line.parse(), column.parse())
    {
        let arrow = &bare[..bare.len() - place.len()];
        return html! {
            <><span class="guide">{arrow}</span>{link(props, place.to_owned(), path, line, column)}</>
        };
    }
    let is_prose = is_title || bare.trim_start().starts_with('=');
    html! { <span class={classes!(is_prose.then_some("prose"))}>{coloured(text)}</span> }
}

fn coloured(line: &str) -> Html {
    html! { for (class, text) in ansi::pieces(line) { <span {class}>{text}</span> } }
}
