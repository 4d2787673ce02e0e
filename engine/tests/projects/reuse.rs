//! Remembered and fresh evaluation agree, on random projects whose variables are set on every rung.

use kjinja_run::vars::FORGETS;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const NAMES: usize = 5;
const FILES: [&str; 9] = [
    "group_vars/all.yml",
    "group_vars/pair.yml",
    "group_vars/late.yml",
    "host_vars/b.yml",
    "roles/base/defaults/main.yml",
    "roles/extra/vars/main.yml",
    "roles/inner/defaults/main.yml",
    "roles/inner/vars/main.yml",
    "loaded.yml",
];

/// A value for the variable `v{index}`. It reads only later names, so that it never needs itself.
fn value(index: usize) -> impl Strategy<Value = String> {
    let forms = prop::sample::select(vec![
        "plain",
        "'{{ A | default(0) }}-{{ B | default(1) }}'",
        "['{{ A | default(2) }}', {key: '{{ B | default(3) }}'}]",
        "'{{ inventory_hostname }}{{ A | default(4) }}'",
        "'{{ item | default(5) }}{{ A | default(6) }}'",
        "'{{ A if B is defined and A is defined else group_names }}'",
        r#"'{{ groups.all | map("extract", hostvars, "A") | map("default", 7) | list }}'"#,
        "'{{ probe.stdout | default(8) }}{{ A | default(9) }}'",
        "'{{ A }}'",
        "'{{ A | default(B) | default(10) }}'",
        r#"'{{ lookup("vars", "A", default=11) }}'"#,
        "'{{ vars.A | default(12) }}'",
        "'{{ role_name | default(13) }}{{ ansible_play_name }}'",
        "'{{ ansible_distribution | default(14) }}{{ A | default(15) }}'",
    ]);
    let later = index + 1..=NAMES;
    (forms, later.clone(), later)
        .prop_map(|(form, a, b)| form.replace('A', &format!("v{a}")).replace('B', &format!("v{b}")))
}

fn definition() -> impl Strategy<Value = String> {
    (0..NAMES).prop_flat_map(|index| value(index).prop_map(move |value| format!("{{v{index}: {value}}}")))
}

fn task() -> impl Strategy<Value = String> {
    let forms = prop::sample::select(vec![
        "{set_fact: VARS}",
        "{set_fact: VARS, when: inventory_hostname == 'b'}",
        "{set_fact: VARS, when: probe.rc | default(0) == 0}",
        "{set_fact: VARS, loop: [1, 2]}",
        "{command: probe, register: probe}",
        "{include_tasks: show.yml, vars: VARS, loop: [1, 2]}",
        "{import_tasks: show.yml, vars: VARS}",
        "{include_role: {name: extra, public: true}}",
        "{include_role: {name: inner}, vars: VARS}",
        "{import_role: {name: inner}}",
        "{block: [{import_tasks: show.yml}], vars: VARS}",
        "{include_vars: loaded.yml, when: inventory_hostname != 'a'}",
        "{setup: }",
        "{meta: clear_facts}",
        "{group_by: {key: late}, when: inventory_hostname == 'c'}",
    ]);
    (forms, definition())
        .prop_map(|(form, vars)| format!("{}, {{import_tasks: show.yml}}", form.replace("VARS", &vars)))
}

pub(crate) fn project() -> impl Strategy<Value = String> {
    (prop::collection::vec(definition(), FILES.len() + 3), prop::collection::vec(task(), 1..6))
        .prop_map(|(layers, tasks)| project_text(&layers, &tasks))
}

/// `layers` has the variables of each of the `FILES`, then those of two plays and of a role's call.
fn project_text(layers: &[String], tasks: &[String]) -> String {
    let files: String = FILES.iter().zip(layers).map(|(file, layer)| format!("#- {file}\n{layer}\n")).collect();
    let [.., first_play, second_play, call] = layers else { unreachable!() };
    let shown: Vec<_> =
        (0..NAMES).map(|index| format!("{{debug: {{msg: '{{{{ v{index} | default(none) }}}}'}}}}")).collect();
    let (shown, tasks) = (shown.join(", "), tasks.join(", "));
    format!(
        "{files}#- hosts.ini
[pair]
a
b
[rest]
c
d
#- show.yml
[{shown}]
#- roles/inner/tasks/main.yml
[{shown}]
#- site.yml
- {{hosts: all, gather_facts: false, roles: [base], vars: {first_play}, tasks: [{tasks}]}}
- {{hosts: all, gather_facts: false, roles: [{{role: inner, vars: {call}}}], vars: {second_play}, tasks: [{shown}]}}"
    )
}

#[test]
fn a_name_that_a_failure_has_put_in_doubt_is_still_a_loops_item() {
    let show = "{debug: {msg: '{{ item | default(0) }}'}}";
    let tasks = format!("{show}, {{setup: , when: absent}}, {show}, {{command: 'echo {{{{ item }}}}', loop: [7]}}");
    let project = format!("#- site.yml\n- {{hosts: all, gather_facts: false, tasks: [{tasks}]}}");
    let tasks = crate::fixture::report(&project, json!({"keep_tasks": true})).tasks;
    assert_eq!(json!(tasks[3].calls[0].args), json!({"_raw_params": "echo 7"}));
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn remembered_and_fresh_values_agree(project in project()) {
        for version in ["2.12", "2.22"] {
            let tasks = |forgets| {
                FORGETS.set(forgets);
                crate::fixture::report(&project, json!({"keep_tasks": true, "ansible_version": version})).tasks
            };
            let (fresh, remembered) = (tasks(true), tasks(false));
            prop_assert!(fresh.iter().any(|task| !task.calls.is_empty()) || fresh.iter().any(|task| task.error.is_some()));
            prop_assert_eq!(fresh, remembered, "{}", project);
        }
    }
}
