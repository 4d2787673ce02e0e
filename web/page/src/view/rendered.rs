//! A host's rendered files. Choosing one opens its template in the editor beside it, and the other way round.

use kjinja_engine::HostFile;
use kjinja_engine::workspace::OrderBy;
use yew::prelude::*;

use super::controls::{Select, hint, host_select, link, plain, show_more};
use super::results::TabProps;
use crate::app::{EditorTarget, UserAction};

#[component]
pub fn RenderedFiles(TabProps { page, run }: &TabProps) -> Html {
    let state = &page.state;
    let chosen = use_state(String::new);
    let shown = use_state(|| 1000);
    let host = state.chosen_host.as_ref().filter(|host| run.file_hosts.contains(host)).or(run.file_hosts.first());
    let hosts = host_select(page, &run.file_hosts, host.map_or("", String::as_str));
    let mut files: Vec<_> = run.report.files.iter().collect();
    files.order_by(|file| &file.dest);
    let is_from_open_file =
        |file: &HostFile| file.template.as_ref().is_some_and(|it| Some(&*state.path_of(it)) == state.open_path());
    let Some(current) = files.iter().rev().max_by_key(|file| (is_from_open_file(file), file.dest == *chosen)) else {
        let text = if state.is_running { "Running…" } else { "This host gets no rendered file." };
        return html! { <><div class="toolbar">{hosts}</div>{hint(text)}</> };
    };

    let sources: Vec<_> = files.iter().map(|file| (file.dest.clone(), source(file))).collect();
    let setter = chosen.setter();
    let choose = page.on_some(move |dest: String| {
        let (_, (path, line)) = sources.iter().find(|(it, _)| *it == dest)?;
        setter.set(dest);
        Some(UserAction::Go(EditorTarget { takes_focus: false, ..EditorTarget::at(path, *line, 1) }))
    });
    let (path, line) = source(current);
    html! {
        <>
            <div class="toolbar">
                {hosts}
                <Select label="File" options={plain(files.iter().map(|file| &file.dest))} value={current.dest.clone()} onchange={choose} />
            </div>
            <div class="toolbar facts">
                <span>{"From "}{link(page, path.clone(), &path, line, 1)}</span>
                if current.has_placeholders { <span>{"Placeholders stand for unknown parts and secrets."}</span> }
            </div>
            <pre class="scroll output" tabindex="0">
                for line in current.content.lines().take(*shown) { <span>{line}</span>{"\n"} }
                {show_more(&shown, current.content.lines().count())}
            </pre>
        </>
    }
}

/// The template, or else the task that holds the content.
fn source(file: &HostFile) -> (String, usize) {
    file.template.clone().map_or_else(|| (file.task.file.clone(), file.task.line), |template| (template, 1))
}
