use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};

const ROLE: &str = "
#- site.yml
- {hosts: app_servers, gather_facts: false, roles: [app]}
#- roles/app/defaults/main.yml
proxy_mode: ipvs
oidc_auth: false
metrics_enabled: false
backup_enabled: false
#- roles/app/vars/main.yml
app_port: 80
#- roles/app/tasks/main.yml
- template: {src: app.j2, dest: /etc/app}
- {command: metrics, when: metrics_enabled}
- {include_tasks: backup.yml, when: backup_enabled | bool}
- {command: \"{{ lookup('vars', 'tuning_' ~ item) }}\", loop: []}
#- roles/app/tasks/backup.yml
- command: backup {{ backup_target }}
#- roles/app/templates/app.j2
{{ proxy_mode }} {{ app_port }}
{% if oidc_auth and oidc_url is defined %}{{ oidc_url }}{% endif %}
#- other.yml
- {hosts: all, tasks: [command: 'reset {{ reset_delay }}']}
#- inventory/hosts
[app_servers]
web1 ansible_host=192.0.2.1
";

fn findings(files: &str, extra_vars: &[&str]) -> String {
    check(
        &format!("{ROLE}{files}"),
        json!({"inventories": ["inventory/hosts"], "extra_vars": extra_vars, "ansible_version": "2.18"}),
    )
}

fn with_all(variables: &str) -> String {
    findings(&format!("#- inventory/group_vars/all.yml\n{variables}"), &[])
}

#[test]
fn a_name_that_nothing_reads_is_unused() {
    assert_snapshot!(with_all("proxy_mdoe: iptables\n# {{ nothing }} reads proxy_mod\nleft_over: 1"), @r"
    inventory/group_vars/all.yml:1:1 warning unused-variable [] nothing reads `proxy_mdoe`
    inventory/group_vars/all.yml:3:1 warning unused-variable [] nothing reads `left_over`
    ");
    let report = report(ROLE, json!({"inventories": ["inventory/hosts"], "extra_vars": ["proxy_mdoe=1"]}));
    assert_eq!(report.findings[0].help.as_deref(), Some("did you mean `proxy_mode`?"));
}

#[test]
fn a_name_that_anything_may_read_is_used() {
    assert_eq!(with_all("reset_delay: \"{{ unit }}\"\nunit: 1\ntuning_disk: x\nbase: &base 1\nansible_foo: *base"), "");
    assert_eq!(with_all("left_over: 1\n#- sample/group_vars/all.yml\nleft_over: 1"), "");
}

#[test]
fn a_hidden_change_names_the_winner() {
    assert_snapshot!(with_all("proxy_mode: iptables\napp_port: 8080\n#- inventory/group_vars/app_servers.yml\nproxy_mode: ipvs"), @r"
    inventory/group_vars/all.yml:1:1 warning ineffective-setting [] this value of `proxy_mode` has no effect: the one at inventory/group_vars/app_servers.yml:1 wins on every host
    inventory/group_vars/all.yml:2:1 warning ineffective-setting [] this value of `app_port` has no effect: the one at roles/app/vars/main.yml:1 wins on every host
    ");
}

#[test]
fn a_group_that_the_run_makes_can_hide_a_change() {
    let site = "#- site.yml\n- {hosts: all, gather_facts: false, tasks: [group_by: {key: made}], roles: [app]}";
    let found = with_all(&format!("proxy_mode: iptables\n#- inventory/group_vars/made.yml\nproxy_mode: ipvs\n{site}"));
    assert!(found.contains("the one at inventory/group_vars/made.yml:1 wins"), "{found}");
}

#[test]
fn a_fallback_or_an_unchanged_default_is_no_hidden_change() {
    let winner = "\n#- inventory/group_vars/app_servers.yml\nproxy_mode: nftables";
    assert_eq!(with_all(&format!("proxy_mode: ipvs{winner}")), "");
    assert_eq!(with_all(&format!("proxy_mode: iptables{winner}\n#- inventory/hosts\nlone\n[app_servers]\nweb1")), "");
}

#[test]
fn a_setting_behind_a_switch_names_it_until_it_is_on() {
    assert_snapshot!(with_all("oidc_url: https://a\nbackup_target: /b"), @r"
    inventory/group_vars/all.yml:1:1 warning ineffective-setting [] `oidc_url` has no effect while `oidc_auth` is off
    inventory/group_vars/all.yml:2:1 warning ineffective-setting [] `backup_target` has no effect while `backup_enabled` is off
    ");
    assert_eq!(with_all("oidc_url: https://a\noidc_auth: true\nbackup_target: /b\nbackup_enabled: true"), "");
}

#[test]
fn the_text_false_is_reported_where_it_decides() {
    assert_snapshot!(findings("", &["metrics_enabled=false oidc_auth=no backup_enabled=false"]), @r#"
    --extra-vars:1:23 warning string-as-boolean [web1] `oidc_auth` is the text "no", which counts as true
    --extra-vars:1:1 warning string-as-boolean [web1] `metrics_enabled` is the text "false", which counts as true
    "#);
    assert_eq!(findings("", &[r#"{"metrics_enabled": false}"#]), "");
}

#[test]
fn files_that_are_never_read_are_named() {
    let entries = [
        "group_vars/app-servers.yml",
        "group_vars/all/a.yml",
        "group_vars/all.yml",
        "group_vars/all.txt",
        "group_vars/web1.yml",
        "host_vars/web9.yml",
    ];
    assert_snapshot!(findings(&entries.map(|entry| format!("#- inventory/{entry}\n---\n")).concat(), &[]), @r"
    inventory/group_vars/all.txt:1:1 warning inventory-structure [] `group_vars/all.txt` is not read: it has the wrong extension
    inventory/group_vars/all.yml:1:1 warning inventory-structure [] `group_vars/all.yml` is not read: `all` stands beside it
    inventory/group_vars/app-servers.yml:1:1 warning inventory-structure [] `group_vars/app-servers.yml` is not read: the inventory has no group `app-servers`
    inventory/group_vars/web1.yml:1:1 warning inventory-structure [] `group_vars/web1.yml` is not read: `web1` is a host
    inventory/host_vars/web9.yml:1:1 warning inventory-structure [] `host_vars/web9.yml` is not read: the inventory has no host `web9`
    ");
}

#[test]
fn files_for_another_inventory_or_a_group_of_the_project_are_left_alone() {
    let files = "#- inventory/staging\nweb9\n#- inventory/host_vars/web9.yml\n---\n#- inventory/group_vars/README.md\nx
#- inventory/group_vars/db.yml\n---\n#- db.yml\n- hosts: db";
    assert_eq!(findings(files, &[]), "");
}

#[test]
fn a_misnamed_group_and_a_shared_address_are_named() {
    let project = "#- site.yml\n- {hosts: all, gather_facts: false, tasks: [{command: a, when: \"'app_servers' in group_names\"}, command: b]}
#- hosts.ini\n[app-servers]\na ansible_host=192.0.2.1\nb ansible_host=192.0.2.1\nc ansible_host=192.0.2.1 ansible_port=2222";
    assert_snapshot!(check(project, json!({})), @r"
    hosts.ini:3:3 warning inventory-structure [] `b` has the same `ansible_host` as `a`, 192.0.2.1
    hosts.ini:1:2 warning inventory-structure [] the inventory has the group `app-servers`, but the project uses `app_servers`
    ");
    assert_eq!(check(&project.replace("app-", "app_").replace("b ansible_host=192.0.2.1", ""), json!({})), "");
}

fn cluster(second_host: &str, rest: &str) -> String {
    let project = format!(
        "#- site.yml\n- {{hosts: kube_node, gather_facts: false, tasks: [command: a]}}\n#- cluster.yaml
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata: {{name: lab}}
spec:
  hosts:
    - {{name: n1, address: 192.0.2.1, internalAddress: 198.51.100.1, password: hunter2}}
    - {{name: n2, {second_host}, password: hunter2}}
  {}",
        rest.replace('\n', "\n  ")
    );
    let settings = json!({"inventories": ["cluster.yaml"]});
    assert!(!serde_json::to_string(&report(&project, settings.clone())).unwrap().contains("hunter2"));
    check(&project, settings)
}

#[test]
fn a_kubekey_cluster_is_checked_in_itself() {
    let rest = "roleGroups: {master: [n1], etcd: [n1, n2], worker: ['n[1:4]']}
controlPlaneEndpoint: {address: 192.0.2.10}
network: {kubePodsCIDR: 198.51.0.0/16, kubeServiceCIDR: 198.51.7.0/24}";
    assert_snapshot!(cluster("address: 192.0.2.2, internalAddress: 198.51.100.1", rest), @r"
    cluster.yaml:7:55 error kubekey-cluster [] `n2` has the same `internalAddress` as the earlier host `n1`
    cluster.yaml:8:55 error kubekey-cluster [] `n3` is in the role group `worker`, but not among the hosts
    cluster.yaml:10:27 error kubekey-cluster [] the pod network 198.51.0.0/16 holds 198.51.100.1, an address of the nodes' network
    cluster.yaml:10:59 error kubekey-cluster [] the service network 198.51.7.0/24 overlaps the pod network 198.51.0.0/16
    cluster.yaml:8:30 warning kubekey-cluster [] etcd has 2 members, which survive no more failures than 1 would
    cluster.yaml:9:35 warning split-network [] the control-plane endpoint 192.0.2.10 lies outside the hosts' internal network, 198.51.100.0/24
    ");
}

#[test]
fn a_sound_kubekey_cluster_is_quiet() {
    let rest = "roleGroups: {master: [n1], etcd: [n1], worker: ['n[1:2]']}
controlPlaneEndpoint: {address: 198.51.101.200}
network: {kubePodsCIDR: 10.233.64.0/18, kubeServiceCIDR: 10.233.0.0/18}";
    assert_eq!(cluster("address: 192.0.2.1, port: 2222, internalAddress: 198.51.101.2", rest), "");
}
