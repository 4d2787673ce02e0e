//! The picture of a run: roles by hosts that fare alike, and the tasks of the chosen cell.

use kjinja_engine::text::counted;
use kjinja_engine::workspace::OrderBy;
use kjinja_workbench::messages::{DetailedTask, Mark, PictureColumn, RunPicture};
use yew::prelude::*;

use super::Props;
use super::controls::{hint, link, search_box, show_more};
use super::results::TabProps;
use crate::app::UserAction;
use crate::model::questions::value_text;

const MARKS: [Mark; 6] = [Mark::Passed, Mark::MayRun, Mark::Skipped, Mark::Unreachable, Mark::Warning, Mark::Error];
/// From so many hosts on, a filter finds one.
const MANY_HOSTS: usize = 8;

/// A row's name and a host.
type Chosen = UseStateHandle<Option<(String, String)>>;

#[component]
pub fn Picture(TabProps { page, run }: &TabProps) -> Html {
    let chosen: Chosen = use_state(|| None);
    let filter = use_state(String::new);
    let shown_columns = use_state(|| 30);
    let shown_tasks = use_state(|| 100);
    let Some(picture) = run.picture.as_ref().filter(|picture| !picture.rows.is_empty()) else {
        return hint(if page.state.is_running { "Running…" } else { "No task was reached." });
    };
    // Each column is named by its first host that matches.
    let columns =
        picture.columns.iter().filter_map(|it| Some((it, it.hosts.iter().find(|host| host.contains(filter.trim()))?)));
    let columns: Vec<_> = columns.collect();
    let visible = &columns[..columns.len().min(*shown_columns)];
    let host_count: usize = picture.columns.iter().map(|column| column.hosts.len()).sum();
    html! {
        <>
            <div class="toolbar legend">
                for mark in MARKS { <span><i class={classes!("symbol", class(mark))} />{name(mark)}</span> }
                if host_count >= MANY_HOSTS { {search_box("Find a host", &filter)} }
            </div>
            <div class="scroll picture">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">{"Role"}</th>
                            for (column, host) in visible { <th scope="col">{title(column, host)}</th> }
                        </tr>
                    </thead>
                    <tbody>
                        for (index, row) in picture.rows.iter().enumerate() {
                            <tr>
                                <th scope="row">{row}</th>
                                for (column, host) in visible {
                                    <td>{for column.cells[index].map(|worst| cell(page, row, host, worst, &chosen))}</td>
                                }
                            </tr>
                        }
                    </tbody>
                </table>
                {show_more(&shown_columns, columns.len())}
            </div>
            {for tasks(page, picture, &chosen, &shown_tasks)}
        </>
    }
}

fn title(column: &PictureColumn, host: &str) -> String {
    match column.hosts.len() {
        1 => host.to_owned(),
        count => format!("{host} and {} more", count - 1),
    }
}

fn cell(page: &Props, row: &str, host: &str, (mark, count): (Mark, usize), chosen: &Chosen) -> Html {
    let this = (row.to_owned(), host.to_owned());
    let is_chosen = chosen.as_ref() == Some(&this);
    let chosen = chosen.setter();
    let onclick = page.on(move || {
        chosen.set(Some(this.clone()));
        UserAction::ChooseHost(this.1.clone())
    });
    html! {
        <button
            class={classes!("cell", class(mark))}
            aria-label={format!("{row} on {host}: {}, {}", name(mark), counted(count, "task"))}
            aria-pressed={is_chosen.to_string()}
            {onclick}
        >
            <i class={classes!("symbol", class(mark))} />{count}
        </button>
    }
}

fn tasks(page: &Props, picture: &RunPicture, chosen: &Chosen, shown: &UseStateHandle<usize>) -> Option<Html> {
    let (row, host) = chosen.as_ref().filter(|(_, host)| picture.detailed_host.as_ref() == Some(host))?;
    let mut tasks: Vec<_> = picture.tasks.iter().filter(|task| picture.rows[task.row] == *row).collect();
    // Failures come first, as a role can have hundreds of tasks.
    tasks.order_by(|task| (task.mark <= Mark::Passed, task.mark == Mark::Skipped));
    let close = chosen.setter();
    Some(html! {
        <section class="tasks" key={format!("{row} {host}")} aria-label="Tasks">
            <div class="heading">
                <h2>{format!("{row} on {host}")}</h2>
                <button class="quiet" onclick={move |_| close.set(None)}>{"Close"}</button>
            </div>
            <div class="scroll">
                {for tasks.iter().take(**shown).map(|it| task(page, it))}
                {show_more(shown, tasks.len())}
            </div>
        </section>
    })
}

fn task(props: &Props, DetailedTask { mark, task, action, detail, .. }: &DetailedTask) -> Html {
    html! {
        <details open={*mark > Mark::Passed}>
            <summary>{symbol(*mark)}<span>{&task.name}</span><code>{action}</code></summary>
            {link(props, format!("{}:{}", task.file, task.line), &task.file, task.line, 1)}
            if *mark == Mark::Unreachable { <p>{"The host does not answer, and leaves the run here."}</p> }
            if let Some(condition) = &detail.skipped_by { <p>{"Skipped, as this is false: "}<code>{condition}</code></p> }
            if let Some(error) = &detail.error { <p class="fault">{error}</p> }
            if detail.arguments.is_empty() {
                for call in &detail.calls { <pre class="value">{value_text(&call.args)}</pre> }
            } else {
                <pre class="value">
                    for argument in &detail.arguments {
                        <@{if argument.is_at_fault { "mark" } else { "span" }}>
                            {format!("{}: {}", argument.name, value_text(&argument.value))}
                        </@>
                        {"\n"}
                    }
                </pre>
            }
        </details>
    }
}

fn name(mark: Mark) -> &'static str {
    match mark {
        Mark::Skipped => "skipped",
        Mark::MayRun => "may run",
        Mark::Passed => "passed",
        Mark::Unreachable => "unreachable",
        Mark::Warning => "warning",
        Mark::Error => "error",
    }
}

pub fn class(mark: Mark) -> String {
    format!("is-{}", name(mark).replace(' ', "-"))
}

pub fn symbol(mark: Mark) -> Html {
    html! { <i class={classes!("symbol", class(mark))} role="img" aria-label={name(mark)} /> }
}
