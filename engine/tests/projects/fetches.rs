use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};

const PROJECT: &str = r#"
#- site.yml
- hosts: all
  vars:
    forge: https://forge.example
    tool_url: "{{ forge }}/tool-{{ version }}.tgz"
    version: "1.2"
    downloads: [{url: "{{ tool_url }}"}, {url: "https://mirror.lab/b.tgz"}]
    app_repo: registry.example/app
  tasks:
    - {get_url: {url: "{{ item.url }}", dest: /tmp}, loop: "{{ downloads }}"}
    - {get_url: {url: "https://me:pw@mirror.lab/c?token=t", dest: /tmp}, no_log: true}
    - unarchive: {src: "https://other.example/d.tgz", dest: /opt, remote_src: true}
    - unarchive: {src: /tmp/d.tgz, dest: /opt, remote_src: true}
    - uri: {url: "http://127.0.0.1:80/health"}
    - uri: {url: "http://{{ ansible_default_ipv4.address }}/health"}
    - package: {name: [curl, socat]}
    - package: {name: telnet, state: absent}
    - {command: probe, register: out}
    - get_url: {url: "{{ out.stdout }}", dest: /tmp}
    - template: {src: pod.j2, dest: /etc/pod.yml}
#- pod.j2
containers:
  - image: "{{ app_repo }}:{{ version }}"
  - image: mirror.lab/pause:3  # mirrored
schema:
  image:
    type: string
"#;

#[test]
fn urls_packages_and_images_are_listed() {
    let fetches = report(PROJECT, json!({"keep_files": true})).fetches;
    let lines: Vec<_> = fetches.iter().map(|it| format!("{} {} {}", it.host, it.kind, it.source)).collect();
    assert_snapshot!(lines.join("\n"), @r"
    web1 url https://forge.example/tool-1.2.tgz
    web1 url https://mirror.lab/b.tgz
    web1 url https://mirror.lab/c?__secret__
    web1 url https://other.example/d.tgz
    web1 package curl
    web1 package socat
    web1 url __unknown:out.stdout__
    web1 image registry.example/app:1.2
    web1 image mirror.lab/pause:3
    ");
}

#[test]
fn a_forbidden_source_is_an_error_at_its_variable() {
    let settings = json!({"allow_sources": ["https://mirror.lab/*", "mirror.lab/*"]});
    assert_snapshot!(check(PROJECT, settings.clone()), @r"
    site.yml:4:5 error forbidden-source [web1] `tool_url` fetches https://forge.example/tool-1.2.tgz, which is not an allowed source
    site.yml:11:24 error forbidden-source [web1] this task fetches https://other.example/d.tgz, which is not an allowed source
    site.yml:7:5 error forbidden-source [web1] `app_repo` fetches registry.example/app:1.2, which is not an allowed source
    ");
    assert_eq!(report(PROJECT, settings).findings[0].notes[0].text, "`forge` (site.yml:3)");
}

#[test]
fn allowed_sources_are_quiet() {
    assert_eq!(check(PROJECT, json!({"allow_sources": ["*mirror.lab/*", "*.example/*"]})), "");
    assert_eq!(check(PROJECT, json!({})), "");
}

#[test]
fn a_manifest_that_is_piped_into_a_command_counts() {
    let project = PROJECT.replace(
        "template: {src: pod.j2, dest: /etc/pod.yml}",
        r#"command: {cmd: apply, stdin: "{{ lookup('template', 'pod.j2') }}"}"#,
    );
    assert!(check(&project, json!({"allow_sources": ["https://*", "mirror.lab/*"]})).contains("`app_repo` fetches"));
}
