//! The questions that the page asks: before it replaces or deletes anything, and for a path.

use kjinja_engine::text::{counted, listed};
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::Props;
use super::controls::{keep_typed, picker};
use super::share::Share;
use crate::app::{Dialog, EditorTarget, UserAction};
use crate::model::FileList;

#[component]
pub fn Dialogs(props: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(props.state.dialog.is_some(), {
        let node = node.clone();
        move |is_open| match node.cast::<HtmlDialogElement>() {
            Some(dialog) if *is_open => drop(dialog.show_modal()),
            Some(dialog) => dialog.close(),
            None => {}
        }
    });
    let content = props.state.dialog.as_ref().map(|dialog| match dialog {
        Dialog::Overwrite(files, clashes) => overwrite(props, files, clashes),
        Dialog::NewFile => html! { <PathForm page={props.clone()} old={None::<String>} /> },
        Dialog::Manage(path) => html! { <PathForm page={props.clone()} old={Some(path.clone())} /> },
        Dialog::DeleteProject => delete_project(props),
        Dialog::Share => html! { <Share ..props.clone() /> },
        Dialog::NeedsRelease(name) => needs_release(props, name),
    });
    let onclose = props.on(|| UserAction::Show(None));
    html! { <dialog ref={node} aria-labelledby="question" {onclose}>{for content}</dialog> }
}

pub fn frame(props: &Props, title: &str, body: Html, buttons: Html) -> Html {
    html! {
        <>
            <h2 id="question">{title}</h2>
            {body}
            <div class="buttons">
                <button type="button" onclick={props.on(|| UserAction::Show(None))}>{"Close"}</button>
                {buttons}
            </div>
        </>
    }
}

pub fn download_button(props: &Props) -> Html {
    html! { <button onclick={props.on(|| UserAction::Download)}>{"Download zip"}</button> }
}

fn overwrite(props: &Props, files: &FileList, clashes: &[String]) -> Html {
    let title = format!("Replace {}?", counted(clashes.len(), "file"));
    let body = html! { <p>{"The project already has "}<code>{listed(clashes)}</code>{"."}</p> };
    let (files, clashes) = (files.clone(), clashes.to_vec());
    let onclick = props.on(move || UserAction::Replace(files.clone(), clashes.clone()));
    frame(props, &title, body, html! { <button class="primary" {onclick}>{"Replace"}</button> })
}

fn delete_project(props: &Props) -> Html {
    let body = html! { <p>{"It goes from this browser with all your edits, which cannot be undone."}</p> };
    let delete = html! { <button class="primary" onclick={props.on(|| UserAction::DeleteProject)}>{"Delete the project"}</button> };
    frame(
        props,
        &format!("Delete {}?", props.state.project.name),
        body,
        html! { <>{download_button(props)}{delete}</> },
    )
}

fn needs_release(props: &Props, name: &str) -> Html {
    let body =
        html! { <p>{"The link holds only what was added or changed. Open that release, and it is laid on top."}</p> };
    frame(props, &format!("This link needs {name}"), body, picker(props, "Open the release", false, false))
}

#[derive(PartialEq, Properties)]
struct PathProps {
    page: Props,
    /// The file or folder to rename, move or remove. Without one, a file is made.
    old: Option<String>,
}

#[component]
fn PathForm(PathProps { page, old }: &PathProps) -> Html {
    let typed = use_state(|| old.clone().unwrap_or_default());
    let path = page.state.project.new_path(&typed, old.as_deref()).map(str::to_owned);
    let is_untouched = typed.trim() == old.as_deref().unwrap_or_default();
    let advice = path.as_ref().err().copied().filter(|_| !is_untouched).unwrap_or("Folders are made as needed.");
    let body = html! {
        <>
            <label class="field wide">
                <span>{"Path"}</span>
                <input spellcheck="false" autocapitalize="off" value={typed.to_string()} oninput={keep_typed(&typed)} />
            </label>
            <p aria-live="polite">{advice}</p>
        </>
    };
    let buttons = html! {
        <>
            {for old.as_deref().map(|old| remove_button(page, old))}
            <button class="primary" disabled={path.is_err()}>{if old.is_some() { "Move" } else { "Create" }}</button>
        </>
    };
    let (send, moved) = (page.send.clone(), old.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let Ok(path) = &path else { return };
        send.emit(UserAction::Show(None));
        if let Some(old) = moved.clone() {
            return send.emit(UserAction::Move { old, new: path.clone() });
        }
        send.emit(UserAction::Write(vec![(path.clone(), Some(Vec::new()))]));
        send.emit(UserAction::Go(EditorTarget::at(path, 1, 1)));
    };
    html! { <form {onsubmit}>{frame(page, old.as_deref().unwrap_or("New file"), body, buttons)}</form> }
}

fn remove_button(props: &Props, path: &str) -> Html {
    let removals: Vec<_> = props.state.project.paths_at(path).into_iter().map(|file| (file.to_owned(), None)).collect();
    let (label, send) = (format!("Remove {}", counted(removals.len(), "file")), props.send.clone());
    let onclick = move |_| {
        send.emit(UserAction::Write(removals.clone()));
        send.emit(UserAction::Show(None));
    };
    html! { <button type="button" {onclick}>{label}</button> }
}
