//! The project's files. Only open folders are drawn, so a large project costs no more than a small one.

use std::collections::BTreeMap;

use kjinja_engine::Finding;
use kjinja_engine::workspace::sorted_set;
use yew::prelude::*;

use super::Props;
use super::controls::{hint, picker, search_box, show_more};
use crate::app::{Dialog, EditorTarget, UserAction};

/// A project of up to this many files starts with every folder open.
const SMALL_PROJECT: usize = 25;

#[component]
pub fn Tree(props: &Props) -> Html {
    let state = &props.state;
    let search = use_state(String::new);
    let shown = use_state(|| 100);
    let chosen = use_state(BTreeMap::new);
    let paths = use_memo(state.project.clone(), |project| {
        project.files().into_iter().map(|(path, _)| path.to_owned()).collect::<Vec<_>>()
    });
    let list = if search.trim().is_empty() {
        FolderTree { props, chosen: &chosen, starts_open: paths.len() <= SMALL_PROJECT }.contents("", &paths)
    } else {
        let words = search.to_lowercase();
        let has_words = |path: &&String| words.split_whitespace().all(|word| path.to_lowercase().contains(word));
        let found: Vec<_> = paths.iter().filter(has_words).collect();
        html! {
            if found.is_empty() {
                {hint("No path has those words.")}
            } else {
                <ul class="found">{for found.iter().take(*shown).map(|path| file(props, path, path))}</ul>
                {show_more(&shown, found.len())}
            }
        }
    };
    html! {
        <nav class="panel files" aria-label="Files" ondrop={props.on_drop(Some(String::new()))}>
            <div class="heading">{search_box("Search files", &search)}</div>
            <div class="scroll">{list}</div>
            <div class="additions">
                <button onclick={props.on(|| UserAction::Show(Some(Dialog::NewFile)))}>{"New"}</button>
                {picker(props, "Add files", false, true)}
                {picker(props, "Add folder", true, true)}
            </div>
        </nav>
    }
}

struct FolderTree<'a> {
    props: &'a Props,
    /// The folders that the user opened or closed.
    chosen: &'a UseStateHandle<BTreeMap<String, bool>>,
    starts_open: bool,
}

impl FolderTree<'_> {
    /// `prefix` is empty or ends in a slash.
    fn contents(&self, prefix: &str, paths: &[String]) -> Html {
        let below = || paths.iter().filter_map(|path| Some((path, path.strip_prefix(prefix)?)));
        let folders = sorted_set(below().filter_map(|(_, rest)| Some(rest.split_once('/')?.0)));
        html! {
            <ul>
                {for folders.into_iter().map(|name| self.folder(name, format!("{prefix}{name}/"), paths))}
                {for below().filter(|(_, rest)| !rest.contains('/')).map(|(path, name)| file(self.props, path, name))}
            </ul>
        }
    }

    fn folder(&self, name: &str, prefix: String, paths: &[String]) -> Html {
        let holds_open_file = self.props.state.open_path().is_some_and(|path| path.starts_with(&prefix));
        let is_open = self.chosen.get(&prefix).copied().unwrap_or(self.starts_open || holds_open_file);
        let contents = is_open.then(|| self.contents(&prefix, paths));
        let (chosen, key) = (self.chosen.clone(), prefix.clone());
        let (ondrop, actions) =
            (self.props.on_drop(Some(prefix.clone())), manage(self.props, prefix.trim_end_matches('/')));
        let onclick = move |_| {
            let mut choices = (*chosen).clone();
            choices.insert(prefix.clone(), !is_open);
            chosen.set(choices);
        };
        html! {
            <li {key} {ondrop}>
                <button class="entry folder" aria-expanded={is_open.to_string()} {onclick}><span>{name}</span></button>
                {actions}
                {for contents}
            </li>
        }
    }
}

fn file(props: &Props, path: &str, name: &str) -> Html {
    let state = &props.state;
    let is_here =
        |finding: &&Finding| super::editor::marked_places(finding).any(|place| state.path_of(&place.file) == path);
    let severity = state.findings().into_iter().filter(is_here).map(|finding| finding.severity).max();
    let target = path.to_owned();
    html! {
        <li key={path}>
            <button
                class="entry"
                title={path.to_owned()}
                aria-current={(state.open_path() == Some(path)).then_some("true")}
                onclick={props.on(move || UserAction::Go(EditorTarget::file(&target)))}
            >
                <span>{name}</span>
                if state.project.is_edited(path) { <i class="edited" role="img" aria-label="edited" /> }
                if let Some(severity) = severity { {super::run::symbol(severity.into())} }
            </button>
            {manage(props, path)}
        </li>
    }
}

fn manage(props: &Props, path: &str) -> Html {
    let (label, dialog) = (format!("Rename, move or remove {path}"), Dialog::Manage(path.to_owned()));
    html! { <button class="quiet manage" aria-label={label} onclick={props.on(move || UserAction::Show(Some(dialog.clone())))}>{"⋯"}</button> }
}
