//! Small pieces that several panels use.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Props;
use crate::app::{EditorTarget, UserAction};
use crate::browser;

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: AttrValue,
    /// Shows the label to screen readers alone.
    #[prop_or_default]
    pub is_bare: bool,
    /// Values and their names.
    pub options: Vec<(String, String)>,
    /// Becomes a further option if it is not among them.
    pub value: String,
    pub onchange: Callback<String>,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    // Once the user has chosen, a select no longer follows its options' `selected` attributes.
    use_effect({
        let (node, value) = (node.clone(), props.value.clone());
        move || node.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_value(&value))
    });
    let is_listed = props.options.iter().any(|(value, _)| *value == props.value);
    let unlisted = (!is_listed).then(|| (props.value.clone(), props.value.clone()));
    let onchange = props.onchange.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <label class="field">
            <span class={classes!(props.is_bare.then_some("unseen"))}>{&props.label}</span>
            <select ref={node} aria-label={&props.label} {onchange}>
                for (value, name) in unlisted.iter().chain(&props.options) {
                    <option value={value.clone()}>{name}</option>
                }
            </select>
        </label>
    }
}

/// Options that are named by their values.
pub fn plain<'a>(values: impl IntoIterator<Item = &'a String>) -> Vec<(String, String)> {
    values.into_iter().map(|value| (value.clone(), value.clone())).collect()
}

pub fn host_select<'a>(props: &Props, hosts: impl IntoIterator<Item = &'a String>, value: &str) -> Html {
    html! { <Select label="Host" options={plain(hosts)} value={value.to_owned()} onchange={props.send.reform(UserAction::ChooseHost)} /> }
}

pub fn typed(event: InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn keep_typed(text: &UseStateHandle<String>) -> Callback<InputEvent> {
    let text = text.setter();
    Callback::from(move |event| text.set(typed(event)))
}

pub fn search_box(label: &'static str, text: &UseStateHandle<String>) -> Html {
    let (value, oninput) = (text.to_string(), keep_typed(text));
    html! { <input type="search" aria-label={label} placeholder={label} {value} {oninput} /> }
}

/// A button that opens the browser's dialog for a folder, or else for files.
pub fn picker(props: &Props, label: &'static str, is_folder: bool, is_addition: bool) -> Html {
    let onchange = props.send.reform(move |event: Event| UserAction::Receive {
        upload: browser::read_picked(&event.target_unchecked_into()),
        into: is_addition.then(String::new),
    });
    html! {
        <label class="button">
            {label}
            <input class="unseen" type="file" multiple={is_addition} webkitdirectory={is_folder} {onchange} />
        </label>
    }
}

/// Text that leads the editor to a place.
pub fn link(props: &Props, text: String, path: &str, line: usize, column: usize) -> Html {
    let path = path.to_owned();
    let onclick = props.on(move || UserAction::Go(EditorTarget::at(&path, line, column)));
    html! { <button class="link" {onclick}>{text}</button> }
}

pub fn hint(text: impl Into<String>) -> Html {
    html! { <p class="hint">{text.into()}</p> }
}

/// The button under a list that is cut short, so that no list can freeze the page.
pub fn show_more(shown: &UseStateHandle<usize>, total: usize) -> Html {
    let (count, shown) = (**shown, shown.setter());
    html! {
        if total > count {
            <button class="more" onclick={move |_| shown.set(count * 2)}>
                {format!("Show more ({} left)", total - count)}
            </button>
        }
    }
}
