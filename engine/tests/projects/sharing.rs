//! A task's run on one host stands for its run on another only where nothing could tell the two apart.

use kjinja_run::vars::RUNS_EACH_HOST;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::fixture::{check, report};

/// Each stands for `@` in a task.
const EXPRESSIONS: [&str; 31] = [
    "level",
    "own | default(0)",
    "made | default(1)",
    "item | default(2)",
    "inventory_hostname",
    "inventory_hostname in groups.red",
    "inventory_hostname == groups.all[2]",
    "is_red",
    "group_names | length",
    "ansible_facts.os_family | default(3)",
    "ansible_distribution | default(4)",
    "ansible_default_ipv4.address",
    "ansible_host",
    "hostvars[groups.all[1]].made | default(5)",
    "hostvars[inventory_hostname].own | default(6)",
    "probe.rc | default(7)",
    "probe is skipped if probe is defined else 8",
    "lookup('vars', 'own', default=9)",
    "own.key",
    "'red' in group_names",
    "only_blue | default(11)",
    "hostvars[inventory_hostname].group_names",
    "vars.level",
    "picked.size",
    "picked.size ~ parts.part_70 ~ own | default(12)",
    "parts | length + level | int",
    "lookup('template', 'inner.j2')",
    "lookup('file', 'inner.yml') | length",
    "query('inventory_hostnames', 'red')",
    "ansible_play_hosts | length + ansible_check_mode",
    "key if inventory_hostname in groups.blue else 10",
];

const TASKS: [&str; 28] = [
    r#"{set_fact: {made: "{{ @ }}"}}"#,
    r#"{set_fact: {made: 1}, when: "(@) | string | length > 1"}"#,
    r#"{set_fact: {made: "{{ @ }}"}, delegate_to: h2, delegate_facts: true}"#,
    r#"{command: "echo {{ @ }}", register: probe, notify: restart}"#,
    r#"{command: probe, register: probe, when: "(@) | string | length < 2"}"#,
    r#"{command: "echo {{ @ }}", no_log: true, register: probe}"#,
    r#"{command: "echo {{ @ }}", delegate_to: "{{ inventory_hostname if level else 'h1' }}"}"#,
    r#"{command: "echo {{ @ }}", delegate_to: h3}"#,
    r#"{command: cat /etc/os-release, register: probe}"#,
    r#"{copy: {dest: /etc/a.yml, content: "a: {{ @ }}"}, loop: [1, 2]}"#,
    r#"{copy: {dest: /etc/b.json, content: "{{ @ }}"}, when: probe.rc | default(0) == 0}"#,
    r#"{file: {path: /a, state: "{{ 'touch' if (@) | string | length < 3 else 'there' }}"}}"#,
    r#"{include_tasks: inner.yml, loop: ["{{ @ }}", 2]}"#,
    r#"{group_by: {key: red}, when: "(@) == 1"}"#,
    r#"{block: [{command: "try {{ @ }}"}], rescue: [{set_fact: {made: rescued}}]}"#,
    r#"{setup: , when: "(@) | string | length < 2"}"#,
    r#"{meta: end_host, when: "(@) == 3"}"#,
    r#"{meta: flush_handlers}"#,
    r#"{add_host: {name: h5, groups: blue}, when: "(@) != 1"}"#,
    r#"{slurp: {src: /etc/os-release}, register: probe, delegate_to: "{{ 'h4' if (@) == 1 else 'h0' }}"}"#,
    r#"{template: {src: inner.j2, dest: /etc/c.yml}, vars: {other: "{{ @ }}"}}"#,
    r#"{include_tasks: inner.yml, vars: {kind: part_70, made: "{{ @ }}"}}"#,
    r#"{command: kubectl apply -f -, args: {stdin: "{{ lookup('template', 'inner.j2') }}"}, when: "(@) != 1"}"#,
    r#"{command: "make {{ @ }}", delegate_to: localhost, when: level == 1}"#,
    r#"{copy: {src: "made-{{ (@) | string | length }}", dest: /a}}"#,
    r#"{include_vars: group_vars/blue.yml, when: "(@) == 1"}"#,
    r#"{assert: {that: "(@) != 1"}}"#,
    r#"{get_url: {url: "https://site/{{ @ }}", dest: /a}, vars: {level: 2}}"#,
];

fn host_line() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "",
        "",
        "",
        "",
        "own=1",
        "own=two",
        "level=0",
        "ansible_host=localhost",
        "ansible_port=x",
    ])
}

fn task() -> impl Strategy<Value = String> {
    (prop::sample::select(&TASKS[..]), prop::sample::select(&EXPRESSIONS[..]))
        .prop_map(|(task, expression)| task.replace('@', expression))
}

pub(crate) fn project(hosts: usize) -> impl Strategy<Value = String> {
    use prop::collection::vec;
    (vec(host_line(), hosts), vec(0..4u8, hosts), vec(task(), 2..9))
        .prop_map(|(lines, groups, tasks)| project_text(&lines, &groups, &tasks))
}

pub(crate) fn project_text(lines: &[&str], groups: &[u8], tasks: &[String]) -> String {
    let members = |wanted: u8| {
        (0..lines.len()).filter(|host| groups[*host] == wanted).map(|host| format!("h{host}\n")).collect::<String>()
    };
    // `picked` has so many names behind it that a replay goes by its value.
    let parts: String =
        (0..80).map(|part| format!("  part_{part}: '{{{{ part_{part} | default(level) }}}}'\n")).collect();
    let hosts: String = lines.iter().enumerate().map(|(host, line)| format!("h{host} {line}\n")).collect();
    format!(
        r#"#- hosts.ini
{hosts}[red]
{}[blue]
{}
#- group_vars/all.yml
{{level: 1, is_red: "{{{{ inventory_hostname in groups.red }}}}", key: "{{{{ lookup('password', '/dev/null') }}}}"}}
#- group_vars/blue.yml
{{level: 3, only_blue: 1}}
#- host_vars/h0.yml
kind: part_70
#- parts.yml
picked: {{size: "{{{{ parts[kind | default('part_3')] | default(0) }}}}{{{{ own | default('') }}}}"}}
parts:
{parts}
#- inner.j2
{{% if level == 1 %}}
{{apiVersion: v1, kind: {{{{ other | default('Pod') }}}}}}
{{% else %}}
level: {{{{ level }}}}
{{% endif %}}
#- inner.yml
[{{command: "inner {{{{ item }}}} {{{{ made | default(0) }}}}"}}]
#- site.yml
- {{hosts: all, vars_files: [parts.yml], handlers: [{{name: restart, command: "restart {{{{ made | default(0) }}}}"}}], tasks: [{}]}}"#,
        members(0),
        members(1),
        tasks.join(", ")
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(100) })]

    #[test]
    fn shared_and_fresh_runs_give_the_same_report(
        project in project(9),
        version in prop::sample::select(vec!["2.14", "2.22"]),
    ) {
        // An observer that keeps nothing is told nothing of a repeated run, so both ways need a test.
        for keeps in [false, true] {
            let run = |runs_each_host| {
                RUNS_EACH_HOST.set(runs_each_host);
                let request = json!({
                    "keep_tasks": keeps, "keep_files": keeps, "ansible_version": version,
                    "systems": ["rocky-9:h4"], "faults": ["no-default-route:h7"],
                });
                serde_json::to_string_pretty(&report(&project, request)).unwrap()
            };
            let (fresh, shared) = (run(true), run(false));
            let difference = fresh.lines().zip(shared.lines()).find(|(fresh, shared)| fresh != shared);
            prop_assert!(fresh == shared, "{difference:?}\n{project}");
        }
    }
}

#[test]
fn hosts_whose_items_are_still_templates_include_a_file_together() {
    let project = "#- hosts.ini\na\nb\n#- inner.yml\n[{ping: }, {debug: }]\n#- site.yml\n\
        - {hosts: all, gather_facts: false, vars: {raw: '{{ 3 }}'}, tasks: [{include_tasks: inner.yml, loop: ['{{ vars.raw }}']}]}";
    RUNS_EACH_HOST.set(true);
    let tasks = report(project, json!({"keep_tasks": true, "ansible_version": "2.14"})).tasks;
    assert_eq!(tasks.iter().map(|task| task.host.as_str()).collect::<String>(), "ababab");
}

#[test]
fn a_fault_on_one_host_of_a_thousand_is_found_there_alone() {
    let project = "#- hosts.ini\nnode[1:1000]\n#- site.yml\n\
        - {hosts: all, tasks: [{command: 'listen', when: ansible_default_ipv4.address | length > 0}]}";
    let findings = check(project, json!({"faults": ["no-default-route:node777"]}));
    assert!(findings.contains("[node777]") && findings.lines().count() == 1, "{findings}");
}
