//! Where a project comes from and goes to, what to run in it, and the verdict.

use kjinja_workbench::messages::{Control, Mark};
use yew::prelude::*;

use super::controls::{Select, picker, plain};
use super::{Props, run};
use crate::app::{Arrival, Dialog, UserAction};

/// The minor versions of ansible-core 2 that the engine follows.
const ANSIBLE_MINORS: std::ops::RangeInclusive<u32> = 9..=22;
/// Starts the value of a stored project's option. No example's name has a slash.
const STORED: &str = "stored/";

#[component]
pub fn TopBar(props: &Props) -> Html {
    let state = &props.state;
    let examples = props.setup.examples.clone();
    let mut options: Vec<_> = state.stored.iter().map(|it| (format!("{STORED}{}", it.id), it.name.clone())).collect();
    options.extend(examples.iter().map(|example| (example.name.clone(), format!("Example: {}", example.name))));
    let listed = state.stored_as.as_ref().filter(|id| state.stored.iter().any(|listing| listing.id == **id));
    let value = listed.map_or_else(|| state.project.name.clone(), |id| format!("{STORED}{id}"));
    let onchange = props.on_some(move |value: String| match value.strip_prefix(STORED) {
        Some(id) => Some(UserAction::OpenStored(id.to_owned())),
        None => {
            let project = examples.iter().find(|example| example.name == value)?.clone();
            Some(UserAction::Open(Box::new(Arrival { project, ..Arrival::default() })))
        }
    });
    html! {
        <div class="bar top">
            <h1><b>{"kjinja"}</b>{" playground"}</h1>
            <Select label="Project" {options} {value} {onchange} />
            if state.stored_as.is_some() {
                <button class="quiet" onclick={props.on(|| UserAction::Show(Some(Dialog::DeleteProject)))}>{"Delete"}</button>
            }
            {picker(props, "Open folder", true, false)}
            {picker(props, "Open archive", false, false)}
            <span class="aside">{"Nothing is uploaded."}</span>
            <button disabled={state.history.last_step().is_none()} onclick={props.on(|| UserAction::Undo)}>{"Undo"}</button>
            <button disabled={!state.history.can_redo()} onclick={props.on(|| UserAction::Redo)}>{"Redo"}</button>
            <button onclick={props.on(|| UserAction::Download)}>{"Download zip"}</button>
            <button class="primary" onclick={props.on(|| UserAction::Show(Some(Dialog::Share)))}>{"Share"}</button>
        </div>
    }
}

#[component]
pub fn RunBar(props: &Props) -> Html {
    let state = &props.state;
    let settings = state.run.as_ref().map(|run| run.settings.clone()).unwrap_or_default();
    let menu = |label: &'static str,
                value: String,
                when_unset: &str,
                offered: &[String],
                action: fn(Option<String>) -> UserAction| {
        let options = [vec![(String::new(), when_unset.to_owned())], plain(offered)].concat();
        let onchange = props.send.reform(move |value: String| action((!value.is_empty()).then_some(value)));
        html! { <Select {label} {options} {value} {onchange} /> }
    };
    let versions: Vec<_> = ANSIBLE_MINORS.rev().map(|minor| format!("2.{minor}")).collect();
    let version = settings.ansible_version.unwrap_or_default();
    html! {
        <div class="bar">
            {scenarios(props)}
            {menu("Playbook", settings.playbook.join(", "), "none", &state.offers.playbooks, |value| set("playbook", value))}
            {menu("Inventory", settings.inventory.join(", "), "from ansible.cfg", &state.offers.inventories, UserAction::SetInventory)}
            {menu("Ansible", version, "automatic", &versions, |value| set("ansible_version", value))}
            <p class="about">{settings.about}</p>
            {verdict(props)}
        </div>
    }
}

fn set(key: &str, value: Option<String>) -> UserAction {
    UserAction::Control(Control::Set { key: key.to_owned(), value })
}

fn scenarios(props: &Props) -> Html {
    let Some(value) = props.state.scenario.clone() else { return Html::default() };
    let name =
        |(name, fails): &(String, bool)| (name.clone(), if *fails { format!("{name} (fails)") } else { name.clone() });
    let options: Vec<_> = props.state.run.iter().flat_map(|run| &run.scenarios).map(name).collect();
    html! { <Select label="Scenario" {options} {value} onchange={props.send.reform(UserAction::ChooseScenario)} /> }
}

fn verdict(Props { state, .. }: &Props) -> Html {
    let (mark, text) = match &state.run {
        _ if state.failure.is_some() => (Mark::Error, "Cannot run"),
        Some(run) => (run.mark, run.verdict.as_str()),
        None => (Mark::Skipped, "Running"),
    };
    html! { <p role="status" aria-busy={state.is_busy().to_string()} class={classes!("verdict", run::class(mark))}>{text}</p> }
}
