//! Makes a link of the project, or of just its changes, and warns of secrets first.

use kjinja_engine::text::listed;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Props;
use super::dialogs::{download_button, frame};
use crate::browser::{settled, window};
use crate::engine::Engine;
use crate::model::patch::Patch;
use crate::model::share::{self, LinkKind};
use crate::model::{EditedProject, Shared, secrets};

struct ShareLink {
    fragment: String,
    kind: LinkKind,
    /// The places in it that look secret.
    secrets: Vec<String>,
}

/// `None` if even the changes alone are too large.
async fn link_of(project: &EditedProject, engine: &Engine) -> Option<ShareLink> {
    let fragment_of = async |kind, project: &EditedProject| {
        let archive = engine.pack("tar.gz", project).await?.ok()?;
        share::to_fragment(kind, &archive)
    };
    if share::may_fit(project)
        && let Some(fragment) = fragment_of(LinkKind::Whole, project).await
    {
        return Some(ShareLink { fragment, kind: LinkKind::Whole, secrets: secrets::places(project, |_, _| true) });
    }
    let patch = Patch::of(project);
    let holder = EditedProject::example("changes", [("patch.json", serde_json::to_string(&patch).ok()?.as_str())]);
    let fragment = fragment_of(LinkKind::Patch, &holder).await?;
    Some(ShareLink {
        fragment,
        kind: LinkKind::Patch,
        secrets: secrets::places(project, |path, line| patch.shows(path, line)),
    })
}

#[component]
pub fn Share(props: &Props) -> Html {
    // The outer `None` stands for a link that is still being made.
    let made = use_state(|| None);
    use_effect_with(props.state.project.clone(), {
        let (engine, made) = (props.setup.engine.clone(), made.setter());
        move |project: &Shared<EditedProject>| {
            let project = project.clone();
            spawn_local(async move { made.set(Some(link_of(&project, &engine).await)) });
        }
    });
    let is_warned = use_state(|| false);
    let copy_label = use_state(|| "Copy link");
    let Some(link) = &*made else {
        return frame(props, "Share this project", html! { <p>{"Packing the files…"}</p> }, Html::default());
    };
    let Some(ShareLink { fragment, kind, secrets }) = link else {
        let advice = format!(
            "A link holds at most {} characters. The zip has every file, and a kjinja.yml.",
            share::LONGEST_LINK
        );
        return frame(props, "Too large for a link", html! { <p>{advice}</p> }, download_button(props));
    };
    if !secrets.is_empty() && !*is_warned {
        let body = html! {
            <>
                <p>{"Anyone who gets the link can read all that it holds. These lines look like secrets:"}</p>
                <p><code>{listed(secrets)}</code></p>
            </>
        };
        let button = html! { <button onclick={move |_| is_warned.set(true)}>{"Share anyway"}</button> };
        return frame(props, "These files look secret", body, button);
    }

    let address = window().location().href().unwrap_or_default();
    let link = format!("{}#{fragment}", address.split('#').next().unwrap_or_default());
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let content = match kind {
        LinkKind::Whole => "The link holds the files and settings".to_owned(),
        LinkKind::Patch => {
            format!("Whoever opens the link needs {}. It holds only your changes to that,", props.state.project.name)
        }
    };
    let body = html! {
        <>
            <p>{format!("{content} after its #, which a browser never sends to a server.")}</p>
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
