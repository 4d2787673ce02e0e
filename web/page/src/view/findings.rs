//! Findings and the summary, in the terminal's own words and colours.

use kjinja_engine::text::Colors;
use kjinja_engine::{Finding, Report};
use kjinja_workbench::messages::{Control, Mark, Run};
use yew::prelude::*;

use super::controls::{link, show_more};
use super::results::TabProps;
use super::{Props, run};
use crate::app::UserAction;
use crate::model::{NoReport, ansi};

/// How many findings are drawn before the user asks for more.
pub const FIRST_SHOWN: usize = 20;

#[component]
pub fn Findings(TabProps { page, run }: &TabProps) -> Html {
    let shown = use_state(|| FIRST_SHOWN);
    html! {
        <div class="cards">
            if run.is_thin {
                <p class="caution">{"This run checked next to nothing. Is the inventory one for this playbook?"}</p>
            } else if run.mark == Mark::Passed {
                <p class="all-clear">{"No findings. The summary says how much was reached."}</p>
            }
            {cards(page, &run.report, &shown)}
        </div>
    }
}

/// The findings, then the summary.
pub fn cards(page: &Props, report: &Report, shown: &UseStateHandle<usize>) -> Html {
    html! {
        <>
            for finding in report.shown_findings().take(**shown) {
                {card(page, finding)}
                if let Some(variation) = finding.variation.clone().map(Box::new) {
                    <p>
                        <button onclick={page.on(move || UserAction::Vary(Some(variation.clone())))}>
                            {"Use these settings"}
                        </button>
                    </p>
                }
            }
            {show_more(shown, report.shown_findings().count())}
            <pre class="terminal summary">
                for line in report.summary_text(Colors::Ansi).lines() {
                    <span class="prose">{coloured(line)}</span>{"\n"}
                }
            </pre>
        </>
    }
}

/// Why a scenario cannot run, and the way out if the settings name a host that is gone.
pub fn refusal(props: &Props, run: &Run) -> Html {
    let stale = run.stale_entries.clone();
    html! {
        <div class="cards">
            for finding in &run.report.findings { {card(props, finding)} }
            if !stale.is_empty() {
                <p><button onclick={props.on(move || UserAction::Control(Control::Drop(stale.clone())))}>{"Clear that setting"}</button></p>
            }
        </div>
    }
}

pub fn failure(props: &Props, failure: &NoReport) -> Html {
    match failure {
        NoReport::Refused(finding) => html! { <div class="cards">{card(props, finding)}</div> },
        NoReport::Crashed(_) => html! {
            <p class="fault">
                {format!("{failure} ")}
                <button onclick={props.on(|| UserAction::Run)}>{"Run again"}</button>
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
