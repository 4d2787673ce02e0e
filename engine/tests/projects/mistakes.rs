//! Mistakes that Ansible accepts, and healthy code that looks like one.

use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};
use crate::tasks;

#[test]
fn text_from_the_user_is_no_list() {
    let project = "#- group_vars/all.yml
ranges: 10.0.1.0/24
servers: ntp1
pools: [{hosts: web1}]
#- site.yml
- hosts: all
  vars: {drives: abc}
  tasks:
    - debug: {msg: '{% for r in ranges %}{{ r }}{% endfor %} {{ servers | join(\",\") }} {{ servers | join }}'}
    - {debug: {msg: '{{ item.hosts | map(\"upper\") | list }}'}, loop: '{{ pools }}'}
    - debug: {msg: '{% for d in drives %}{{ d }}{% endfor %}'}";
    assert_snapshot!(check(project, json!({})), @r"
    group_vars/all.yml:1:1 warning text-as-list [web1] `ranges` is text, so it is walked one character at a time
    group_vars/all.yml:2:1 warning text-as-list [web1] `servers` is text, so it is walked one character at a time
    ");
}

#[test]
fn a_document_is_not_encoded_twice() {
    assert_snapshot!(tasks(r#"
- copy: {content: "{{ {'a': 1} | to_json | to_nice_json }}", dest: /a.json}
- copy: {content: "{{ {'a': 1, 'b': 2} | to_nice_yaml | to_nice_yaml }}", dest: /a.yml}
- copy: {content: "{{ {'policy': {'a': 1} | to_json} | to_json }}", dest: /b.json}
- copy: {content: "{{ 'plain' | to_json }}", dest: /c.json}"#), @r"
    site.yml:3:21 warning encoded-twice [web1] JSON is encoded twice, so the file holds one quoted string
    site.yml:4:21 warning encoded-twice [web1] YAML is encoded twice, so the file holds one quoted string
    ");
}

#[test]
fn a_key_that_nothing_reads_may_be_misspelt() {
    let project = "#- group_vars/all.yml
database:
  prot: 5433
  comment: free
users: [{name: a, shel: zsh}, {name: b, shell: sh, shells: []}]
#- site.yml
- hosts: all
  tasks:
    - debug: {msg: '{{ database.port | default(5432) }}'}
    - {debug: {msg: '{{ item.name }} {{ item.shell | default(0) }}'}, loop: '{{ users }}'}";
    assert_snapshot!(check(project, json!({})), @r"
    group_vars/all.yml:2:3 warning misspelt-key [] nothing reads the key `prot` of `database`
    group_vars/all.yml:4:19 warning misspelt-key [] nothing reads the key `shel` of `users`
    ");
}

#[test]
fn a_pattern_or_tag_matches_something() {
    let project = "#- hosts.ini
[webservers]
web1
[spare]
#- site.yml
- {hosts: webservers, tasks: [{debug: {var: groups.bastion}, tags: always}, {debug: , tags: drain}]}
- {hosts: '{{ node }}', tasks: [debug: ]}
- {hosts: webservrs, tasks: [debug: ]}
- {hosts: databases, tasks: [debug: ]}
- {hosts: 'spare:bastion', tasks: [debug: ]}";
    let settings = json!({"extra_vars": ["node=web9"], "tags": ["drian,drain"], "limit": "web1,web2"});
    assert_snapshot!(check(project, settings), @r"
    --tags:1:1 warning matches-nothing [] no task has the tag `drian`
    --limit:1:6 warning matches-nothing [] `web2` matches no host or group
    site.yml:2:11 warning matches-nothing [] `web9` matches no host or group
    site.yml:3:11 warning matches-nothing [] `webservrs` matches no host or group
    site.yml:4:11 warning matches-nothing [] `databases` matches no host or group
    ");
}

#[test]
fn groups_list_hosts_by_their_names() {
    let project = "#- hosts.ini
web1 ansible_host=192.0.2.1 ip=dhcp
web2 ansible_host=192.0.2.2 ip=dhcp
[web]
192.0.2.1
web2
[web:vars]
tier=test
#- group_vars/all.yml
tier: live
#- group_vars/all.yml.license
SPDX-License-Identifier: MIT
#- site.yml
- {hosts: web, tasks: [debug: {msg: '{{ tier }} {{ ip | default(0) }}'}]}";
    assert_snapshot!(check(project, json!({})), @r"
    hosts.ini:1:6 warning inventory-structure [] `web1` is in no group: its address `192.0.2.1` is listed instead, as another host
    hosts.ini:7:1 warning ineffective-setting [] this value of `tier` has no effect: the one at group_vars/all.yml:1 wins on every host
    ");
}

#[test]
fn settings_behind_one_switch_make_one_finding() {
    let project = |vars: &str| {
        format!(
            "#- group_vars/all.yml
tls_port: 8443
tls_floor: 1.3
#- site.yml
- {{hosts: all, vars: {{{vars}}}, roles: [app]}}
#- roles/app/defaults/main.yml
use_tls: false
#- roles/app/tasks/main.yml
- template: {{src: a.j2, dest: /a}}
#- roles/app/templates/a.j2
{{% if use_tls %}}{{{{ tls_port }}}} {{{{ tls_floor }}}}{{% endif %}}"
        )
    };
    assert_snapshot!(check(&project(""), json!({})), @"group_vars/all.yml:1:1 warning ineffective-setting [] `tls_port`, `tls_floor` have no effect while `use_tls` is off");
    assert_eq!(check(&project("use_tls: true"), json!({})), "");
}

#[test]
fn a_name_is_put_together_only_from_words_that_exist() {
    let project = "#- group_vars/all.yml
app_reserved: 1
old_leader_reserved: 2
#- site.yml
- hosts: all
  tasks: [{debug: {msg: \"{{ lookup('vars', item + '_reserved') }}\"}, loop: [app], when: false}, debug: ]";
    assert_snapshot!(check(project, json!({})), @"group_vars/all.yml:2:1 warning unused-variable [] nothing reads `old_leader_reserved`");
}

#[test]
fn a_value_does_not_outlive_a_certain_overwrite() {
    let project = "#- site.yml
- hosts: all
  tasks:
    - {command: id, register: token}
    - set_fact: {token: '{{ token.stdout }}'}
    - copy: {content: 'token: {{ token }}', dest: /a}";
    assert_eq!(report(project, json!({"keep_files": true})).files[0].content, "token: __unknown:token.stdout__");
}

#[test]
fn what_is_certainly_set_stays_set() {
    assert_eq!(
        tasks(
            r#"
- {command: id, register: first}
- set_fact: {mode: plain}
- {setup: , when: first.rc == 0}
- {setup: , when: first.rc == 1}
- {set_fact: {mode: tls}, when: first.rc == 0}
- {set_fact: {mode: mutual}, when: first.rc == 1}
- debug: {msg: "{{ ansible_system | default(unset) }} {{ mode | default(unset) }}"}
- debug: {msg: "{{ {'name': first.owner}.name | default(unset) }}"}
- {debug: {msg: "{{ unset }}"}, when: ansible_distribution == 'Plan9'}"#
        ),
        ""
    );
}

#[test]
fn until_may_count_attempts_through_a_variable() {
    let task = |least| {
        format!(
            "\n- {{debug: , register: r, until: enough, retries: 3, vars: {{enough: '{{{{ r.attempts >= {least} }}}}'}}}}"
        )
    };
    assert_eq!(tasks(&task(2)), "");
    assert!(tasks(&task(9)).contains("`until` still does not hold"));
}
