//! Remembered and fresh evaluation agree, on random projects whose variables are set on every rung.

use kjinja_run::vars::FORGETS;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const NAMES: usize = 5;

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
        "{group_by: {key: late}, when: inventory_hostname == 'c'}",
    ]);
    (forms, definition())
        .prop_map(|(form, vars)| format!("{}, {{import_tasks: show.yml}}", form.replace("VARS", &vars)))
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn remembered_and_fresh_values_agree(layers in prop::collection::vec(definition(), 7), tasks in prop::collection::vec(task(), 1..6)) {
        let files = ["group_vars/all.yml", "group_vars/pair.yml", "group_vars/late.yml", "host_vars/b.yml", "roles/base/defaults/main.yml", "roles/extra/vars/main.yml"];
        let mut project: String = files.iter().zip(&layers).map(|(file, layer)| format!("#- {file}\n{layer}\n")).collect();
        let shown: Vec<_> = (0..NAMES).map(|index| format!("{{debug: {{msg: '{{{{ v{index} | default(none) }}}}'}}}}")).collect();
        project += &format!("#- show.yml\n[{}]\n#- hosts.ini\n[pair]\na\nb\n[rest]\nc\nd\n", shown.join(", "));
        project += &format!("#- site.yml\n- {{hosts: all, gather_facts: false, roles: [base], vars: {}, tasks: [{}]}}", layers[6], tasks.join(", "));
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
