//! A host's rendered files. Choosing one opens its template in the editor beside it, and the other way round.

use similar::ChangeTag;
use yew::prelude::*;

use super::controls::{Select, hint, host_select, link, show_more};
use super::results::TabProps;
use crate::app::{Action, Place};
use crate::model::changes::{self, Rendered};

#[component]
pub fn RenderedFiles(TabProps { page, report }: &TabProps) -> Html {
    let state = &page.state;
    let chosen = use_state(String::new);
    let shown = use_state(|| 1000);
    let host = state.host().unwrap_or_default();
    let files = changes::files_of(host, report, state.before.as_ref().unwrap_or(report));
    let is_from_open_file =
        |it: &Rendered| it.file.template.is_some() && it.file.template.as_deref() == state.open_path();
    let current =
        files.iter().rev().max_by_key(|it| (is_from_open_file(it), it.file.dest == *chosen, it.change().is_some()));
    let Some(current) = current else {
        return html! { <><div class="toolbar">{host_select(page)}</div>{hint("This host gets no rendered file.")}</> };
    };

    let sources: Vec<_> = files.iter().map(|it| (it.file.dest.clone(), source(it))).collect();
    let setter = chosen.setter();
    let choose = page.on_some(move |dest: String| {
        let (_, (path, line)) = sources.iter().find(|(it, _)| *it == dest)?;
        setter.set(dest);
        Some(Action::Go(Place { takes_focus: false, ..Place::at(path, *line, 1) }))
    });
    let name =
        |it: &Rendered| it.change().map_or(it.file.dest.clone(), |change| format!("{} ({change})", it.file.dest));
    let options: Vec<_> = files.iter().map(|it| (it.file.dest.clone(), name(it))).collect();
    let changed: Vec<_> = files.iter().filter(|it| it.change().is_some()).collect();
    let shortcut = |it: &Rendered| {
        let dest = it.file.dest.clone();
        html! { <button class="link" onclick={choose.reform(move |_| dest.clone())}>{name(it)}</button> }
    };
    let lines = current.lines();
    let (path, line) = source(current);
    html! {
        <>
            <div class="toolbar">
                {host_select(page)}
                <Select label="File" {options} value={current.file.dest.clone()} onchange={choose.clone()} />
            </div>
            <div class="toolbar facts">
                <span>{"From "}{link(page, path.clone(), &path, line, 1)}</span>
                if current.file.has_placeholders { <span>{"Placeholders stand for unknown parts and secrets."}</span> }
            </div>
            if state.before.is_some() {
                <div class="toolbar facts changes">
                    {if changed.is_empty() { "The last edit changed no file on this host." } else { "The last edit:" }}
                    {for changed.into_iter().map(shortcut)}
                </div>
            }
            <pre class="scroll output" tabindex="0">
                {for lines.iter().take(*shown).map(output_line)}
                {show_more(&shown, lines.len())}
            </pre>
        </>
    }
}

fn output_line((change, text): &(ChangeTag, &str)) -> Html {
    let element = match change {
        ChangeTag::Equal => "span",
        ChangeTag::Insert => "ins",
        ChangeTag::Delete => "del",
    };
    html! { <><@{element}>{*text}</@>{"\n"}</> }
}

/// The template, or else the task that holds the content.
fn source(Rendered { file, .. }: &Rendered) -> (String, usize) {
    file.template.clone().map_or_else(|| (file.task.file.clone(), file.task.line), |template| (template, 1))
}
