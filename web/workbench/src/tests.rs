use serde::de::DeserializeOwned;

use super::*;
use crate::messages::{Control, Mark, Run, SettingsEdit, Wanted};

const SITE: &str = "- hosts: all\n  tasks:\n    - {name: Greet, debug: {msg: '{{ ansible_default_ipv4.address }}'}}\n";

fn bench(files: &[(&str, &str)]) -> Workbench {
    let mut bench = Workbench::default();
    for (path, text) in files {
        bench.write(path, Some(text.as_bytes().to_vec()));
    }
    bench
}

fn ask<T: DeserializeOwned>(bench: &mut Workbench, call: Call) -> T {
    serde_json::from_str(&bench.answer(call).unwrap()).unwrap()
}

fn in_scenario(name: &str) -> Viewpoint {
    Viewpoint { scenario: Some(name.to_owned()), variation: None }
}

#[test]
fn the_verdict_covers_every_scenario() {
    let settings = "playbook: site.yml\ninventory: a,b\nscenarios: {fine: {}, lost: {faults: 'no-default-route:b'}}\n";
    let mut bench = bench(&[("site.yml", SITE), ("kjinja.yml", settings)]);
    let run: Run = ask(&mut bench, Call::Run(Viewpoint::default(), Wanted::Nothing));
    assert_eq!(run.scenario.as_deref(), Some("lost"));
    let run: Run = ask(&mut bench, Call::Run(in_scenario("fine"), Wanted::Nothing));
    assert_eq!((run.mark, run.verdict.as_str()), (Mark::Error, "0 errors, 0 warnings; 1 other scenario failing"));
}

#[test]
fn hosts_that_fare_alike_share_a_column_and_failures_come_first() {
    let settings = "playbook: site.yml\ninventory: hosts\nfaults: ['no-default-route:n777', 'no-facts:n5']\n";
    let mut bench = bench(&[("site.yml", SITE), ("hosts", "n[1:1000]"), ("kjinja.yml", settings)]);
    let run: Run = ask(&mut bench, Call::Run(Viewpoint::default(), Wanted::Picture(Some("n777".into()))));
    let picture = run.picture.unwrap();
    let columns = picture.columns.iter().map(|column| (column.hosts.len(), column.cells[0].unwrap().0));
    assert_eq!(Vec::from_iter(columns), [(1, Mark::Error), (1, Mark::Unreachable), (998, Mark::Passed)]);
    assert!(picture.tasks.last().unwrap().detail.arguments[0].is_at_fault);
}

#[test]
fn switching_a_shared_fault_off_on_one_host_keeps_it_shared_for_the_rest() {
    let mut bench = bench(&[("kjinja.yml", "faults: [low-memory, 'two-nics:web*']\nscenarios: {a: {}}\n")]);
    let control = Control::SetFault { fault: "two-nics".into(), hosts: vec!["web2".into()] };
    let edit: SettingsEdit = ask(&mut bench, Call::Control(in_scenario("a"), control));
    assert_eq!(edit.new, "faults: [low-memory, two-nics:web2]\nscenarios: {a: {}}\n");
}

#[test]
fn the_guess_follows_ansible_cfg_and_every_inventory_is_offered() {
    let mut bench = bench(&[
        ("site.yml", SITE),
        ("ansible.cfg", "[defaults]\ninventory = production\n"),
        ("production", "web1\n"),
        ("lab/hosts.yml", "web:\n  hosts:\n    lab1:\n"),
        ("LICENSE", "MIT\n"),
    ]);
    assert_eq!(ask::<String>(&mut bench, Call::Guess), "playbook: site.yml\n");
    assert_eq!(ask::<Offers>(&mut bench, Call::Offers).inventories, ["production", "lab/hosts.yml"]);
}
