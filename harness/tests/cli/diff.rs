//! `diff` as the plan of a change.

use insta::assert_snapshot;

use crate::support::Project;

const SHOP: &str = r#"#- kjinja.yml
playbook: site.yml
inventory: hosts.ini
#- hosts.ini
web[1:5]
#- group_vars/all.yml
level: 11
#- site.yml
- {hosts: all, gather_facts: false, roles: [shop]}
#- roles/shop/defaults/main.yml
port: 80
login: first-secret
tool_version: v1.2.0
master_memory: 1Gi
#- roles/shop/handlers/main.yml
- {name: Restart the shop, command: restart}
#- roles/shop/files/start.sh
echo one
#- roles/shop/templates/app.yml.j2
# The shop's settings
port: {{ port }}
limits:
  memory: {{ master_memory }}
#- roles/shop/tasks/main.yml
- {name: Configure, template: {src: app.yml.j2, dest: /etc/app.yml}, notify: Restart the shop}
- {name: Tune, ansible.posix.sysctl: {name: vm.swappiness, value: "{{ level }}"}}
- {name: Log in, copy: {dest: /etc/login, content: "{{ login }}"}, no_log: true}
- {name: Install, command: "install {{ tool_version }}"}
- {name: Copy the script, copy: {src: start.sh, dest: /usr/bin/start}}
"#;

const GIT: &str = "git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always";

fn committed(project: &Project) {
    project.shell(&format!("{GIT} init -q -b main . && {GIT} add -A && {GIT} commit -qm first")).exits(0);
}

#[test]
fn the_summary_leads_from_variables_to_files_tasks_and_handlers() {
    let project = Project::new(SHOP);
    assert_snapshot!(project.run("diff --to-extra-vars 'port=81 level=47 login=second-secret'").exits(1).out);
    project.run("diff --to-extra-vars unread=1").exits(1).says("nothing reads `unread`");
    project.run("diff --to-extra-vars port=80").exits(0);
}

#[test]
fn a_path_that_leaves_the_project_is_a_change() {
    let running =
        |path: &str| Project::new(&format!("#- site.yml\n- {{hosts: all, tasks: [{{command: 'run {path}'}}]}}"));
    let (old, new) = (running("{{ playbook_dir }}/tool"), running("/tool"));
    old.run(&format!("diff site.yml -i web1, --to-project '{}'", new.path("").display())).says("tasks  1 changed");
}

#[test]
fn a_task_is_known_again_after_it_moved_or_was_renamed() {
    let (old, new) = (Project::new(SHOP), Project::new(SHOP));
    new.write("roles/shop/tasks/all.yml", new.read("roles/shop/tasks/main.yml").replace("Tune", "Tune the kernel"));
    new.write("roles/shop/tasks/main.yml", "- import_tasks: all.yml\n");
    let command = format!("diff --to-project '{}'", new.path("").display());
    old.run(&command).exits(0);
    new.edit("roles/shop/tasks/all.yml", "{{ level }}", "1{{ level }}");
    new.write("roles/shop/files/start.sh", "echo two\n");
    old.run(&command)
        .exits(1)
        .says("changed task `Tune the kernel`")
        .says("changed task `Copy the script`")
        .never_says("new task");
}

#[test]
fn an_upgrade_is_reported_by_variable() {
    let (old, new) = (Project::new(SHOP), Project::new(SHOP));
    old.write("mine.yml", "master_memory: 2Gi\ntool_version: v1.3.0\nport: 80\n");
    new.write("roles/shop/defaults/main.yml", "port: 8080\nlogin: first-secret\ntool_version: 1.4.0\nmemory: 1Gi\n");
    new.edit("roles/shop/templates/app.yml.j2", "master_memory", "memory");
    let run = old.run(&format!("diff -e @mine.yml --to-project '{}' --summary", new.path("").display())).exits(1);
    run.says("master_memory (likely memory now)")
        .says("tool_version (now a version without a leading v)")
        .says("port (now 8080)");
}

#[test]
fn a_value_that_the_new_release_refuses_is_named_and_what_follows_it_is_not() {
    let (old, new) = (Project::new(SHOP), Project::new(SHOP));
    old.write("mine.yml", "level: 200\nmaster_memory: 2Gi\n");
    new.edit("roles/shop/tasks/main.yml", "- {name: Configure", "- assert: {that: level < 100}\n- {name: Configure");
    new.edit("roles/shop/templates/app.yml.j2", "# The shop's settings", "{{ nowhere }}");
    old.run(&format!("diff -e @mine.yml --to-project '{}' --summary", new.path("").display()))
        .exits(1)
        .says("Your variables whose value now causes an error\n  | level")
        .never_says("no longer reach");
}

#[test]
fn a_change_that_a_cluster_cannot_take_is_a_warning() {
    let project = Project::new(
        "#- site.yml\n- {hosts: all, gather_facts: false, tasks: [{template: {src: a.j2, dest: /etc/kubeadm.yaml}}]}\n\
         #- a.j2\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n\
         kubernetesVersion: {{ version | default('v1.32.1') }}\nnetworking:\n  dnsDomain: {{ domain | default('a.local') }}\n",
    );
    let with = |change: &str| project.run(&format!("diff site.yml -i cp1, --to-extra-vars {change}")).exits(1);
    with("domain=b.local").says("the DNS domain changes from a.local to b.local");
    with("version=v1.34.0").says("cannot skip a minor version");
    with("version=v1.31.9").says("a downgrade is not supported");
    with("version=v1.33.0").never_says("Warnings");
}

#[test]
fn a_revision_is_read_without_a_checkout() {
    let project = Project::new(SHOP);
    project.write(".gitignore", "installed/\n");
    project.write("installed/base/tasks/main.yml", "- ping:\n");
    project.write("ansible.cfg", "[defaults]\nroles_path = installed\n");
    project.edit("site.yml", "[shop]", "[base, shop]");
    project.shell("mv group_vars settings").exits(0);
    project.link("group_vars", "settings");
    committed(&project);
    project.run("diff --from main").exits(0);
    project.write("host_vars/web2.yml", "port: 81\n");
    project.edit("settings/all.yml", "11", "12");
    project.run("diff --from main").exits(1).says("changed /etc/app.yml on web2\n").says("level: 11 -> 12");
    project.run("diff --from mian").exits(2).says("cannot read the revision `mian`");
}

#[test]
fn a_submodule_is_read_at_the_revisions_commit() {
    let (inner, outer) = (
        Project::new(SHOP),
        Project::new("#- kjinja.yml\n{project: shop, playbook: site.yml, inventory: hosts.ini}\n"),
    );
    committed(&inner);
    outer
        .shell(&format!("{GIT} init -q -b main . && {GIT} submodule -q add '{}' shop", inner.path("").display()))
        .exits(0);
    committed(&outer);
    outer.edit("shop/roles/shop/defaults/main.yml", "port: 80", "port: 82");
    outer.shell(&format!("cd shop && {GIT} commit -qam second")).exits(0);
    outer.run("diff --from main").exits(1).says("port: 80 -> 82");
}

#[test]
fn fields_are_compared_whatever_the_layout() {
    let project = Project::new(SHOP);
    project.run("diff --to-extra-vars master_memory=2Gi --by-field").exits(1).says(r#"|+limits.memory: "2Gi""#);
}

#[test]
fn markdown_keeps_text_as_text_and_fits_a_comment() {
    let project = Project::new(SHOP);
    project.write("new.json", r#"{"tool_version": "`@me` <b>\n```"}"#);
    let page = project.run("diff --to-extra-vars @new.json --format markdown").exits(1).out;
    assert!(page.contains("<details>") && page.contains("````diff\n"), "{page}");

    let tasks =
        (0..400).map(|number| format!("- {{name: t{number}, command: \"{} {{{{ level }}}}\"}}\n", "x".repeat(300)));
    project.write("roles/shop/tasks/main.yml", tasks.collect::<String>());
    let page = project.run("diff --to-extra-vars level=1 --format markdown").exits(1).says("did not fit").out;
    assert!(page.len() < 65_536 && page.contains("</details>"));
}

#[test]
fn snapshots_cover_tasks_when_asked_and_keep_no_trace_of_a_hidden_value() {
    let project = Project::new(SHOP);
    project.run("snapshot --update").exits(0);
    project.run("snapshot -e level=12").exits(0);
    project.write("kjinja.yml", project.read("kjinja.yml") + "snapshot_tasks: true\n");
    project.run("snapshot --update").exits(0);
    project.run("snapshot -e level=12").exits(1).says("kjinja-tasks.txt");
    project.run("snapshot -e login=second-secret").exits(0);
}
