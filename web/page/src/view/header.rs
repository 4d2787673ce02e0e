//! Where a project comes from and goes to, and what to run in it.

use yew::prelude::*;

use super::Props;
use super::controls::{Select, picker, plain};
use crate::app::{Action, Dialog};
use crate::model::settings;

/// The minor versions of ansible-core 2 that the engine follows.
const ANSIBLE_MINORS: std::ops::RangeInclusive<u32> = 9..=22;

#[component]
pub fn TopBar(props: &Props) -> Html {
    let project = &props.state.project;
    let examples = props.setup.examples.clone();
    let mut options = plain(examples.iter().map(|example| &example.name));
    if !project.is_example {
        options.insert(0, (String::new(), project.name.clone()));
    }
    let value = if project.is_example { project.name.clone() } else { String::new() };
    let onchange = props
        .on_some(move |name: String| examples.iter().find(|example| example.name == name).cloned().map(Action::Offer));
    html! {
        <div class="bar top">
            <h1><b>{"kjinja"}</b>{" playground"}</h1>
            <Select label="Example" {options} {value} {onchange} />
            {picker(props, "Open folder", true, false)}
            {picker(props, "Open archive", false, false)}
            <span class="aside">{"Runs in this page. Nothing is uploaded."}</span>
            <button onclick={props.on(|| Action::Download)}>{"Download zip"}</button>
            <button class="primary" onclick={props.on(|| Action::Show(Some(Dialog::Share)))}>{"Share"}</button>
        </div>
    }
}

#[component]
pub fn RunBar(props: &Props) -> Html {
    let state = &props.state;
    let setting = |label: &'static str, key: &'static str, when_unset: &str, mut options: Vec<(String, String)>| {
        options.insert(0, (String::new(), when_unset.to_owned()));
        let onchange = props.send.reform(move |value: String| Action::Set(key, (!value.is_empty()).then_some(value)));
        html! { <Select {label} {options} value={state.settings.get(key).join(", ")} {onchange} /> }
    };
    let versions: Vec<_> = ANSIBLE_MINORS.rev().map(|minor| format!("2.{minor}")).collect();
    let left_out = state.settings.left_out().join(", ");
    html! {
        <div class="bar">
            {setting("Playbook", "playbook", "none", plain(state.choices.playbooks.paths()))}
            {setting("Inventory", "inventory", "from ansible.cfg", plain(state.choices.inventories.paths()))}
            {setting("Ansible", "ansible_version", "automatic", plain(&versions))}
            <p class="about">
                {state.settings.get("about").concat()}
                if !left_out.is_empty() {
                    {format!(" Only the terminal follows these keys of {}: {left_out}.", settings::FILE)}
                }
            </p>
        </div>
    }
}
