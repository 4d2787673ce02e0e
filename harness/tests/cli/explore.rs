//! `kjinja explore`, `--group` and `--coverage`.

use serde_json::{Value, json};

use crate::support::{Project, Run};

/// A role with these defaults and tasks, on two hosts. `more` holds further files.
fn role(defaults: &str, tasks: &str, more: &str) -> Project {
    Project::new(&format!(
        "#- hosts.ini\n[web]\nweb1\nweb2\n#- site.yml\n- hosts: web\n  roles: [app]\n\
         #- roles/app/defaults/main.yml\n{defaults}\n#- roles/app/tasks/main.yml\n- ping:\n{tasks}\n{more}"
    ))
}

fn explore(project: &Project, flags: &str) -> Run {
    project.run(&format!("explore site.yml -i hosts.ini --budget 80 {flags}"))
}

fn report(project: &Project) -> Value {
    explore(project, "--format json").json()
}

/// Each finding's rule, and the change that shows it.
fn found(project: &Project) -> Vec<(String, Value)> {
    let summary = |finding: &Value| (finding["rule"].as_str().unwrap().to_owned(), finding["variation"].clone());
    report(project)["findings"].as_array().unwrap().iter().map(summary).collect()
}

fn only(rule: &str, variation: Value) -> Vec<(String, Value)> {
    vec![(rule.to_owned(), variation)]
}

fn nested_switches() -> Project {
    let noise: String = (0..40).map(|number| format!("extra_{number}: false\n")).collect();
    let noisy_tasks: String = (0..40).map(|number| format!("- {{ping: , when: extra_{number}}}\n")).collect();
    role(
        &format!("{noise}cache: false\nengine: plain\nreplicas: 1\nports: {{http: 80}}"),
        &format!("{noisy_tasks}- {{include_tasks: cache.yml, when: cache}}"),
        "#- roles/app/tasks/cache.yml\n- {template: {src: cache.j2, dest: /cache}, when: \"engine in ['redis']\"}\n\
         #- roles/app/templates/cache.j2\n{% if replicas == 3 %}\n{{ ports.cluster }}\n{% endif %}\n",
    )
}

#[test]
fn a_bug_behind_three_settings_comes_with_just_those() {
    let project = nested_switches();
    let variation = json!({"vars": {"cache": true, "engine": "redis", "replicas": 3}});
    assert_eq!(found(&project), only("undefined-attribute", variation));
    assert_eq!(report(&project)["coverage"]["tasks"], json!({"total": 43, "reached": 43}));
}

#[test]
fn the_command_and_the_scenario_of_a_finding_show_it() {
    let project = nested_switches();
    project.run("test site.yml -i hosts.ini").exits(0);
    let text = explore(&project, "--seed=7").exits(1).out;
    let note = |heading: &str| text.lines().find_map(|line| line.split_once(heading)).unwrap().1;
    project.shell(note("= try: ")).exits(1).says("has no `cluster`");
    project.write(
        "kjinja.yml",
        format!("playbook: site.yml\ninventory: hosts.ini\nscenarios:\n  {}", note("= scenario: ")),
    );
    project.run("test").exits(1).says("has no `cluster`");
}

#[test]
fn a_seed_and_a_number_of_runs_give_one_report() {
    let project = nested_switches();
    assert_eq!(explore(&project, "--seed 3").out, explore(&project, "--seed 3").out);
}

#[test]
fn shards_divide_the_first_settings_among_them() {
    let project = nested_switches();
    let shards = ["1/2", "2/2"].map(|shard| explore(&project, &format!("--shard {shard} --format json")).json());
    let reached = shards.each_ref().map(|report| report["coverage"]["tasks"]["reached"].as_u64().unwrap());
    assert!(reached.iter().all(|reached| *reached < 43) && reached.iter().sum::<u64>() >= 44, "{reached:?}");
    assert!(shards.iter().any(|report| report["findings"][0]["rule"] == "undefined-attribute"));
}

#[test]
fn a_setting_that_the_project_refuses_is_no_finding() {
    let check = "- {assert: {that: \"mode != 'old'\"}, when: not skip_checks}\n";
    let bug = "- {debug: {msg: '{{ mode.port }}'}, when: \"mode == 'old'\"}";
    let defaults = "mode: new\nskip_checks: false";
    assert_eq!(found(&role(defaults, bug, "")), only("undefined-attribute", json!({"vars": {"mode": "old"}})));
    explore(&role(defaults, &format!("{check}{bug}"), ""), "").exits(0).says("1 task waiting for `mode == 'old'`");
}

#[test]
fn a_refusal_that_no_setting_causes_hides_no_bug_in_a_later_role() {
    let project = role(
        "{}",
        "- {assert: {that: false}}",
        "#- roles/later/defaults/main.yml\nbackup: false\n\
         #- roles/later/tasks/main.yml\n- {debug: {msg: '{{ backup.path }}'}, when: backup}",
    );
    project.edit("site.yml", "[app]", "[app, later]");
    assert!(found(&project).contains(&("undefined-attribute".to_owned(), json!({"vars": {"backup": true}}))));
}

#[test]
fn a_setting_comes_with_what_the_project_demands_for_it() {
    let tasks = "- {assert: {that: store == 'disk'}, when: backup}\n- {debug: {msg: '{{ store.path }}'}, when: backup}";
    let variation = json!({"vars": {"backup": true, "store": "disk"}});
    assert_eq!(found(&role("backup: false\nstore: memory", tasks, "")), only("undefined-attribute", variation));
}

#[test]
fn input_is_listed_apart_and_the_search_goes_on_behind_it() {
    let template = "#- roles/app/templates/tls.j2\n{{ certificate }}\n{{ ports.https }}\n";
    let tasks = "- {template: {src: tls.j2, dest: /tls}, when: tls}";
    let report = report(&role("tls: false\n# certificate:\nports: {http: 80}", tasks, template));
    let input = &report["exploration"]["needs_input"][0];
    assert_eq!((&input["name"], &input["with"]), (&json!("certificate"), &json!({"vars": {"tls": true}})));
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.iter().map(|finding| &finding["line"]).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_name_that_is_only_tested_is_switched_on() {
    let template = "#- roles/app/templates/a.j2\n{% if audit is defined and audit %}\nlog: [\n{% endif %}\n";
    let project = role("", "- template: {src: a.j2, dest: /a.yml}", template);
    assert_eq!(found(&project), only("invalid-output", json!({"vars": {"audit": true}})));
}

#[test]
fn a_role_that_a_variable_chooses_is_explored_with_that_choice() {
    let more = "#- roles/stores/disk/tasks/main.yml\n- ping:\n\
                #- roles/stores/tape/tasks/main.yml\n- {debug: {msg: '{{ store.speed }}'}, when: fast}\n";
    let project = role("store: disk\nfast: false", "- include_role: {name: 'stores/{{ store }}'}", more);
    assert_eq!(found(&project), only("undefined-attribute", json!({"vars": {"fast": true, "store": "tape"}})));
    assert_eq!(report(&project)["coverage"]["tasks"], json!({"total": 4, "reached": 4}));
}

#[test]
fn nothing_is_found_behind_an_unreachable_host_that_ends_the_run() {
    let project = role("", "- debug: {msg: '{{ hostvars.web2.ansible_hostname }}'}", "");
    assert_eq!(found(&project), only("undefined-attribute", json!({"faults": ["no-facts:web2"]})));
    project.edit("site.yml", "  roles:", "  any_errors_fatal: true\n  roles:");
    assert_eq!(found(&project), []);
}

#[test]
fn an_indented_list_of_unknowns_leaves_the_next_line_in_place() {
    let template = "#- roles/app/templates/a.j2\nrules:\n  - a\n{% if more %}\n  {{ more | to_nice_yaml | indent(2) }}\n\
                    {%- endif %}\nlimits:\n  cpu: 1\n";
    assert_eq!(found(&role("more: []", "- template: {src: a.j2, dest: /a.yml}", template)), []);
}

#[test]
fn one_undefined_variable_hides_no_bug_behind_it() {
    let template = "#- roles/app/templates/a.j2\n{% if tls %}\n{{ stale }}\n{{ ports.https }}\n{% endif %}\n";
    let found = found(&role("tls: false\nports: {http: 80}", "- template: {src: a.j2, dest: /a}", template));
    assert_eq!(found.iter().map(|(rule, _)| rule).collect::<Vec<_>>(), ["undefined-variable", "undefined-attribute"]);
}

#[test]
fn a_misspelt_name_is_no_input() {
    let project = role("tls: false\ntls_port: 443", "- {debug: {msg: '{{ tls_prot }}'}, when: tls}", "");
    assert_eq!(found(&project), only("undefined-variable", json!({"vars": {"tls": true}})));
}

#[test]
fn a_made_up_value_is_never_the_only_cause() {
    let project = role("workers: 1\nnames: [a, b]", "- {debug: {msg: '{{ names[workers] }}'}, when: workers > 1}", "");
    explore(&project, "").exits(0).says("2 of 2 tasks");
}

#[test]
fn systems_and_faults_are_tried() {
    let tasks = "- {debug: {msg: '{{ packages.rpm }}'}, when: \"fast and ansible_facts.os_family == 'Suse'\"}\n\
                 - debug: {msg: '{{ ansible_facts.default_ipv4.address }}'}";
    let found = found(&role("fast: false\npackages: {deb: a}", tasks, ""));
    assert!(found.iter().any(|(_, it)| it["faults"] == json!(["no-default-route:web2"])), "{found:?}");
    assert!(
        found.iter().any(|(_, it)| it["vars"]["fast"] == true && it["os"].to_string().contains("suse")),
        "{found:?}"
    );
}

#[test]
fn only_a_group_that_the_project_takes_for_optional_is_emptied() {
    let reader = "- debug: {msg: '{{ groups.db[0] }}'}\n";
    let inventory = "#- hosts.ini\n[web]\nweb1\n[db]\ndb1\n";
    assert_eq!(found(&role("", reader, inventory)), []);
    let guarded = format!("{reader}  when: \"'db' in groups\"");
    assert_eq!(found(&role("", &guarded, inventory)), only("undefined-attribute", json!({"groups": ["db:"]})));
}

#[test]
fn readers_that_want_different_shapes_conflict() {
    let template = "#- roles/app/templates/a.j2\n{% if mirrors %}{{ mirrors.items() | list }}{% endif %}\n";
    let tasks = |walk: &str| {
        format!(
            "- {{debug: {{msg: '{{{{ item.key }}}}'}}, {walk}: '{{{{ mirrors }}}}'}}\n- template: {{src: a.j2, dest: /a}}"
        )
    };
    for defaults in ["mirrors: []", "mirrors: []\n# mirrors:\n#   lab: http://lab"] {
        let project = role(defaults, &tasks("with_items"), template);
        explore(&project, "").exits(1).says("no shape of `mirrors` satisfies all its readers");
    }
    assert_eq!(found(&role("mirrors: {}", &tasks("with_dict"), template)), []);
}

#[test]
fn the_values_of_a_real_inventory_are_no_samples() {
    let more = "#- inventories/live/group_vars/all.yml\nusers: [hunter2]\n";
    let project = role("users: []", "- {debug: {msg: '{{ item.name }}'}, loop: '{{ users }}'}", more);
    explore(&project, "").exits(0).never_says("hunter2");
}

#[test]
fn groups_can_be_filled_emptied_and_taken_out() {
    let project = role("", "", "");
    let groups = |flags: &str| {
        project.run(&format!("eval '[groups.get(\"web\"), groups.get(\"db\")]' -i hosts.ini --format json {flags}"))
    };
    assert_eq!(groups("--group db:web2 --group web:").json()["value"], json!([[], ["web2"]]));
    assert_eq!(groups("--group '!web'").json()["value"], json!([null, null]));
    groups("--group db:nobody").exits(2).says("matches no host");
    groups("--group db").exits(2).says("NAME:HOSTS");
}

#[test]
fn coverage_is_written_as_lcov() {
    let project = role("tls: false", "- {ping: , when: tls}", "");
    let record =
        |hits, sum| format!("TN:\nSF:roles/app/tasks/main.yml\nDA:1,1\nDA:2,{hits}\nLF:2\nLH:{sum}\nend_of_record\n");
    project.run("test site.yml -i hosts.ini --coverage test.info").exits(0);
    assert_eq!(project.read("test.info"), record(0, 1));
    explore(&project, "--coverage explore.info").exits(0);
    assert_eq!(project.read("explore.info"), record(1, 2));
}

#[test]
fn wrong_usage_is_refused() {
    let project = role("", "", "");
    for (flags, message) in [("--budget 0", "a number of runs"), ("--budget 5d", "60s"), ("--shard 3/2", "I/N")] {
        explore(&project, flags).exits(2).says(message);
    }
    project.run("explore nothing.yml -i hosts.ini").exits(2).says("is no playbook");
}
