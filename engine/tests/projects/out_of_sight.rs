//! Locked vaults, vars plugins, and files that only the run makes.

use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};
use crate::tasks;

/// It holds `vault_db_password`, and `made-up-password` opens it.
const VAULT: &str = "#- password
made-up-password
#- group_vars/all/vault.yml
$ANSIBLE_VAULT;1.1;AES256
64326130343761376339363763373765623134346439366165636531656434346533613439326530
3234343932613034363461613963303364353833356338350a633931393535343031343437616263
66363834666464623539656531643031623136613366353536666635666133323336626137613164
6537353331636435310a366465626661633238373730346562626236383732346563353932363334
66303434396230666165303364396337326162333737303263653565386661623032353430663334
6662636231366632326264333736316361626631653437323462";

const PLUGIN: &str = "#- vars_plugins/region.py\nclass VarsModule: pass";

const READS: &str = "#- site.yml
- hosts: all
  vars: {listen_port: 80}
  tasks:
    - debug: {msg: '{{ vault_db_password }} {{ listen_port2 }}'}
    - debug: {msg: '{{ listen_prot }}'}
    - template: {src: '{{ vault_template }}', dest: /a}
    - assert: {that: vault_token is defined}
    - {fail: , when: vault_token is not defined}";

const FILE: &str = "#- site.yml
- {hosts: all, tasks: [template: {src: a.j2, dest: /a}]}
#- a.j2
{{ address | default('10.0.0.1') }} {{ 'tls' if floor is defined else 'plain' }} {{ vault_db_password }}";

#[test]
fn a_close_misspelling_stays_an_error() {
    for source in [VAULT, PLUGIN] {
        let project = format!("{source}\n{READS}");
        assert_eq!(
            check(&project, json!({})),
            "site.yml:5:24 error undefined-variable [web1] `listen_prot` is undefined"
        );
        assert!(report(&project, json!({})).summary.remarks.iter().any(|remark| remark.contains("--vault-names")));
    }
}

#[test]
fn naming_what_a_vault_holds_restores_every_check() {
    assert_snapshot!(check(&format!("{VAULT}\n{READS}"), json!({"vault_names": ["vault_*"]})), @r"
    site.yml:4:48 error undefined-variable [web1] `listen_port2` is undefined
    site.yml:5:24 error undefined-variable [web1] `listen_prot` is undefined
    ");
}

#[test]
fn files_are_rendered_with_their_defaults() {
    let files = report(&format!("{VAULT}\n{FILE}"), json!({"keep_files": true})).files;
    assert_eq!(files[0].content, "10.0.0.1 plain __unknown:vault_db_password__\n");
}

#[test]
fn a_named_vault_gives_the_files_that_its_password_gives() {
    let content = |settings| report(&format!("{VAULT}\n{FILE}"), settings).files.remove(0).content;
    let open = content(json!({"keep_files": true, "vault_ids": ["password"]}));
    assert_eq!(open, "10.0.0.1 plain __secret__\n");
    assert_eq!(content(json!({"keep_files": true, "vault_names": ["vault_*"]})), open);
}

#[test]
fn a_named_vault_hides_a_roles_default() {
    let project = format!(
        "{VAULT}
#- site.yml
- {{hosts: all, roles: [db]}}
#- roles/db/defaults/main.yml
vault_db_password: ''
#- roles/db/tasks/main.yml
- assert: {{that: vault_db_password != ''}}"
    );
    assert_eq!(check(&project, json!({"vault_names": ["vault_db_password"]})), "");
}

#[test]
fn an_unused_variable_is_still_reported() {
    let project = format!("{VAULT}\n{FILE}\n#- group_vars/all/main.yml\nworker_count: 4");
    assert_snapshot!(check(&project, json!({})), @"group_vars/all/main.yml:1:1 warning unused-variable [] nothing reads `worker_count`");
}

#[test]
fn a_role_of_unknown_name_may_set_what_the_roles_that_match_it_set() {
    let project = "#- site.yml
- hosts: all
  tasks:
    - {command: detect, register: colour}
    - include_role: {name: 'paint-{{ colour.stdout }}'}
    - {command: 'mix {{ shade }}', notify: Dry}
    - debug: {msg: '{{ texture }}'}
#- roles/paint-blue/tasks/main.yml
- set_fact: {shade: navy}
#- roles/paint-blue/handlers/main.yml
- {name: Dry, debug: }
#- roles/plaster/tasks/main.yml
- set_fact: {texture: rough}";
    assert_snapshot!(check(project, json!({})), @"site.yml:6:24 error undefined-variable [web1] `texture` is undefined");
}

#[test]
fn a_file_that_the_run_makes_may_be_read() {
    assert_snapshot!(tasks(r#"
- {copy: {content: "owner: nobody", dest: /project/state.yml}, delegate_to: localhost}
- include_vars: state.yml
- debug: {msg: "{{ owner }}"}
- include_vars: other.yml"#), @"site.yml:6:19 error missing-file [web1] the file `other.yml` was not found in .");
}
