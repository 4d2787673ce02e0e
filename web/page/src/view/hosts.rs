//! Each host's system, faults and facts.

use kjinja_engine::HostSummary;
use yew::prelude::*;

use super::Props;
use super::controls::{Select, hint, plain, search_box};
use crate::app::{State, UserAction};

/// More hosts than this are reached through a filter.
const MOST_HOSTS: usize = 30;

/// Differs for another list of hosts, so that a filter ends with its list.
pub fn list_key(state: &State) -> String {
    let ends = [state.hosts.first(), state.hosts.last()].map(|host| host.map_or("", |host| &host.name));
    format!("hosts {} {} {ends:?}", state.project_number, state.hosts.len())
}

#[component]
pub fn Hosts(props: &Props) -> Html {
    let state = &props.state;
    let filter = use_state(String::new);
    let shown: Vec<_> = state.hosts.iter().filter(|host| host.name.contains(filter.trim())).take(MOST_HOSTS).collect();
    html! {
        <section class="panel hosts" aria-label="Hosts">
            <div class="heading">
                <h2>{"Simulated hosts"}</h2>
                if shown.len() < state.hosts.len() || !filter.is_empty() {
                    <span class="aside">{format!("{} of {}", shown.len(), state.hosts.len())}</span>
                    {search_box("Filter hosts", &filter)}
                }
            </div>
            if state.hosts.is_empty() {
                {hint("The inventory's hosts appear here.")}
            } else {
                <div class="scroll">
                    <table>
                        <thead>
                            <tr>
                                <th scope="col">{"Host"}</th>
                                <th scope="col">{"System"}</th>
                                for fault in &state.catalog.faults {
                                    <th scope="col" class="switch" title={fault.about.clone()}>{&fault.name}</th>
                                }
                                <th scope="col">{"Facts"}</th>
                            </tr>
                        </thead>
                        <tbody>{for shown.into_iter().map(|host| row(props, host))}</tbody>
                    </table>
                </div>
            }
        </section>
    }
}

fn row(props: &Props, host: &HostSummary) -> Html {
    let catalog = &props.state.catalog;
    let switch = |fault: &String| {
        let (label, checked) = (format!("{fault} on {}", host.name), host.faults.contains(fault));
        let (host, fault) = (host.name.clone(), fault.clone());
        let onchange = props.on(move || UserAction::ToggleFault { host: host.clone(), fault: fault.clone() });
        html! {
            <td class="switch"><input type="checkbox" role="switch" aria-label={label} {checked} {onchange} /></td>
        }
    };
    let [for_system, for_facts, for_drop] = [(); 3].map(|()| host.name.clone());
    html! {
        <tr key={host.name.as_str()}>
            <th scope="row">{&host.name}</th>
            <td>
                <Select
                    label={format!("System of {}", host.name)}
                    is_bare=true
                    options={plain(catalog.systems.iter().map(|system| &system.name))}
                    value={host.system.clone()}
                    onchange={props.send.reform(move |system| UserAction::SetSystem { host: for_system.clone(), system })}
                />
            </td>
            {for catalog.faults.iter().map(|fault| switch(&fault.name))}
            <td>
                <button
                    class="link"
                    aria-label={format!("Edit the facts of {}", host.name)}
                    onclick={props.on(move || UserAction::EditFacts(for_facts.clone()))}
                >
                    {"Edit"}
                </button>
                if props.state.facts_of(&host.name).is_some() {
                    {" "}
                    <button
                        class="link"
                        aria-label={format!("Drop the facts of {}", host.name)}
                        onclick={props.on(move || UserAction::DropFacts(for_drop.clone()))}
                    >
                        {"Drop"}
                    </button>
                }
            </td>
        </tr>
    }
}
