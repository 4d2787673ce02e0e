//! The questions that the page asks: before it discards work, for a new file's path, and before it shares.

use kjinja_engine::text::{counted, listed};
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use super::Props;
use super::controls::keep_typed;
use crate::app::{Action, Dialog, Place};
use crate::browser::{settled, window};
use crate::model::{Project, Shared, secrets, settings, share};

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
        Dialog::Replace(project) => replace(props, project),
        Dialog::NewFile => html! { <NewFile ..props.clone() /> },
        Dialog::Remove(path) => remove(props, path),
        Dialog::Share => html! { <Share ..props.clone() /> },
    });
    let onclose = props.on(|| Action::Show(None));
    html! { <dialog ref={node} aria-labelledby="question" {onclose}>{for content}</dialog> }
}

fn frame(props: &Props, title: &str, body: Html, buttons: Html) -> Html {
    html! {
        <>
            <h2 id="question">{title}</h2>
            {body}
            <div class="buttons">
                <button type="button" onclick={props.on(|| Action::Show(None))}>{"Close"}</button>
                {buttons}
            </div>
        </>
    }
}

fn download_button(props: &Props) -> Html {
    html! { <button onclick={props.on(|| Action::Download)}>{"Download zip"}</button> }
}

fn replace(props: &Props, next: &Project) -> Html {
    let current = &props.state.project;
    let warning =
        format!("Your changes to {} in {} will be lost.", counted(current.edit_count(), "file"), current.name);
    let (title, next) = (format!("Open {}?", next.name), next.clone());
    let buttons = html! {
        <>
            {download_button(props)}
            <button class="primary" onclick={props.on(move || Action::Open(next.clone(), None))}>
                {"Discard and open"}
            </button>
        </>
    };
    frame(props, &title, html! { <p>{warning}</p> }, buttons)
}

fn remove(props: &Props, path: &str) -> Html {
    let (title, path, send) = (format!("Remove {path}?"), path.to_owned(), props.send.clone());
    let onclick = move |_| {
        send.emit(Action::Write(path.clone(), None));
        send.emit(Action::Show(None));
    };
    let body = html! { <p>{"It goes from the playground's copy of the project. Nothing on your disk changes."}</p> };
    frame(props, &title, body, html! { <button class="primary" {onclick}>{"Remove the file"}</button> })
}

#[component]
fn NewFile(props: &Props) -> Html {
    let typed = use_state(String::new);
    let path = props.state.project.new_path(&typed).map(str::to_owned);
    let body = html! {
        <>
            <label class="field wide">
                <span>{"Path"}</span>
                <input spellcheck="false" autocapitalize="off" value={typed.to_string()} oninput={keep_typed(&typed)} />
            </label>
            <p aria-live="polite">{path.as_ref().err().copied().unwrap_or("Folders are made as needed.")}</p>
        </>
    };
    let button = html! { <button class="primary" disabled={path.is_err()}>{"Create"}</button> };
    let send = props.send.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Ok(path) = &path {
            send.emit(Action::Write(path.clone(), Some(Vec::new())));
            send.emit(Action::Go(Place::at(path, 1, 1)));
            send.emit(Action::Show(None));
        }
    };
    html! { <form {onsubmit}>{frame(props, "New file", body, button)}</form> }
}

#[component]
fn Share(props: &Props) -> Html {
    // The outer `None` stands for an archive that is still being packed.
    let packed = use_state(|| None);
    use_effect_with(props.state.project.clone(), {
        let (engine, packed) = (props.setup.engine.clone(), packed.setter());
        move |project: &Shared<Project>| {
            let project = project.clone();
            spawn_local(async move {
                if !share::may_fit(&project) {
                    packed.set(Some(None));
                } else if let Some(archive) = engine.pack("tar.gz", &project).await {
                    packed.set(Some(archive.ok().and_then(|archive| share::to_fragment(&archive))));
                }
            });
        }
    });
    let is_warned = use_state(|| false);
    let copy_label = use_state(|| "Copy link");
    let Some(fragment) = &*packed else {
        return frame(props, "Share this project", html! { <p>{"Packing the files…"}</p> }, Html::default());
    };
    let Some(fragment) = fragment else {
        let advice = format!(
            "A link holds at most {} characters. The zip has every file, and a {} that repeats this run.",
            share::LONGEST_LINK,
            settings::FILE
        );
        return frame(props, "Too large for a link", html! { <p>{advice}</p> }, download_button(props));
    };
    let secrets = secrets::places(&props.state.project);
    if !secrets.is_empty() && !*is_warned {
        let body = html! {
            <>
                <p>{"Anyone who gets the link can read every file. These lines look like secrets:"}</p>
                <p><code>{listed(&secrets)}</code></p>
            </>
        };
        let button = html! { <button onclick={move |_| is_warned.set(true)}>{"Share anyway"}</button> };
        return frame(props, "These files look secret", body, button);
    }

    let address = window().location().href().unwrap_or_default();
    let link = format!("{}#{fragment}", address.split('#').next().unwrap_or_default());
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let body = html! {
        <>
            <p>{"The link holds the files and settings after its #, which a browser never sends to a server."}</p>
            <input aria-label="Link" readonly=true value={link.clone()} onfocus={select_all} />
        </>
    };
    let label = *copy_label;
    let copy = move |_| {
        let (link, copy_label) = (link.clone(), copy_label.setter());
        spawn_local(async move {
            // A page that is served without HTTPS has no clipboard.
            let is_copied = window().is_secure_context()
                && settled::<()>(window().navigator().clipboard().write_text(&link)).await.is_ok();
            copy_label.set(if is_copied { "Copied" } else { "Copy it by hand" });
        });
    };
    frame(props, "Share this project", body, html! { <button class="primary" onclick={copy}>{label}</button> })
}
