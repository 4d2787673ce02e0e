//! The picture of a run: roles by hosts, and the tasks of the chosen cell.

use kjinja_engine::TaskRun;
use kjinja_engine::text::counted;
use yew::prelude::*;

use super::Props;
use super::controls::{MOST_HOSTS, hint, link, search_box, show_more};
use super::results::TabProps;
use crate::model::picture::{self, Mark, Row};
use crate::model::questions::value_text;

/// A row's name and a host.
type Chosen = UseStateHandle<Option<(String, String)>>;

#[component]
pub fn Picture(TabProps { page, report }: &TabProps) -> Html {
    let rows = use_memo(report.clone(), |report| picture::rows(report));
    let chosen: Chosen = use_state(|| None);
    let filter = use_state(String::new);
    let shown = use_state(|| 100);
    let hosts = use_memo(report.clone(), |report| picture::hosts(report));
    if rows.is_empty() {
        return hint(if page.state.is_running { "Running…" } else { "No task was reached." });
    }
    let columns: Vec<_> = hosts.iter().filter(|host| host.contains(filter.trim())).take(MOST_HOSTS).collect();
    let tasks = chosen.as_ref().and_then(|(name, host)| {
        let mut cell = rows.iter().find(|row| row.name == *name)?.cells.get(host)?.clone();
        // Failures come first, as a role can have hundreds of tasks.
        cell.sort_by_key(|(mark, _)| (*mark < Mark::Warning, *mark == Mark::Skipped));
        let close = chosen.setter();
        Some(html! {
            <section class="tasks" key={format!("{name} {host}")} aria-label="Tasks">
                <div class="heading">
                    <h2>{format!("{name} on {host}")}</h2>
                    <button class="quiet" onclick={move |_| close.set(None)}>{"Close"}</button>
                </div>
                <div class="scroll">
                    {for cell.iter().take(*shown).map(|(mark, index)| task(page, *mark, &report.tasks[*index]))}
                    {show_more(&shown, cell.len())}
                </div>
            </section>
        })
    });
    html! {
        <>
            <div class="toolbar legend">
                for mark in Mark::ALL { <span><i class={classes!("symbol", class(mark))} />{mark.name()}</span> }
                if hosts.len() > MOST_HOSTS {
                    {search_box("Filter columns", &filter)}{format!("{} of {} hosts", columns.len(), hosts.len())}
                }
            </div>
            <div class="scroll picture">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">{"Role"}</th>
                            for host in &columns { <th scope="col">{*host}</th> }
                        </tr>
                    </thead>
                    <tbody>
                        for row in rows.iter() {
                            <tr>
                                <th scope="row">{&row.name}</th>
                                for host in &columns { <td>{for cell(row, host, &chosen)}</td> }
                            </tr>
                        }
                    </tbody>
                </table>
            </div>
            {for tasks}
        </>
    }
}

fn cell(row: &Row, host: &str, chosen: &Chosen) -> Option<Html> {
    let (mark, count) = picture::verdict(row.cells.get(host)?);
    let this = Some((row.name.clone(), host.to_owned()));
    let is_chosen = **chosen == this;
    let chosen = chosen.setter();
    Some(html! {
        <button
            class={classes!("cell", class(mark))}
            aria-label={format!("{} on {host}: {}, {}", row.name, mark.name(), counted(count, "task"))}
            aria-pressed={is_chosen.to_string()}
            onclick={move |_| chosen.set(this.clone())}
        >
            <i class={classes!("symbol", class(mark))} />{count}
        </button>
    })
}

fn task(props: &Props, mark: Mark, run: &TaskRun) -> Html {
    const MOST_CALLS: usize = 50;
    let place = &run.task;
    html! {
        <details open={mark >= Mark::Warning}>
            <summary>{symbol(mark)}<span>{&place.name}</span><code>{&run.action}</code></summary>
            {link(props, format!("{}:{}", place.file, place.line), &place.file, place.line, 1)}
            if let Some(error) = &run.error { <p class="fault">{error}</p> }
            for call in run.calls.iter().take(MOST_CALLS) { <pre class="value">{value_text(&call.args)}</pre> }
            if run.calls.len() > MOST_CALLS { {hint(format!("and {} more", run.calls.len() - MOST_CALLS))} }
        </details>
    }
}

pub fn class(mark: Mark) -> String {
    format!("is-{}", mark.name().replace(' ', "-"))
}

pub fn symbol(mark: Mark) -> Html {
    html! { <i class={classes!("symbol", class(mark))} role="img" aria-label={mark.name()} /> }
}
