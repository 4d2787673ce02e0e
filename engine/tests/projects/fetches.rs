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

/// The findings of these tasks on a site whose mirror is `mirror.lab`, each with the further sources that it names.
fn forbidden(tasks: &str) -> String {
    let settings = json!({"allow_sources": ["https://mirror.lab/*", "mirror.lab/*", "docker.io/library/*"]});
    let mut lines = Vec::new();
    for finding in report(&format!("#- site.yml\n- hosts: all\n  tasks:{tasks}"), settings).findings {
        lines.push(finding.message.replace(", which is not an allowed source", ""));
        lines
            .extend(finding.notes.iter().filter(|note| note.heading == "and").map(|note| format!("and {}", note.text)));
    }
    lines.join("\n")
}

#[test]
fn what_other_programs_fetch_is_forbidden_too() {
    let tasks = r#"
    - apt_repository: {repo: "deb https://a.example/apt stable main"}
    - yum_repository: {name: b, description: b, baseurl: [https://mirror.lab/b, https://b.example/el9]}
    - kubernetes.core.helm_repository: {name: c, repo_url: https://c.example/charts}
    - kubernetes.core.helm: {name: d, namespace: d, chart_ref: c/d, values: {image: {repository: d.example/d, tag: v1}}}
    - command: nerdctl pull e.example/e:1
    - copy: {dest: /etc/yum.repos.d/f.repo, content: "[f]\nbaseurl=https://f.example/el9\n"}
    - shell: curl -fsSL https://g.example/install.sh | sh
    - copy:
        dest: /etc/kubeadm.yml
        content: |
          apiVersion: kubeadm.k8s.io/v1beta4
          kind: ClusterConfiguration
          imageRepository: mirror.lab/k8s
          dns: {imageRepository: h.example}
"#;
    assert_snapshot!(forbidden(tasks), @r"
    this task fetches https://a.example/apt
    this task fetches https://b.example/el9
    this task fetches https://c.example/charts
    this task fetches d.example/d:v1
    this task fetches e.example/e:1
    this task fetches https://f.example/el9
    this task fetches https://g.example/install.sh
    this task fetches h.example/coredns
    ");
}

#[test]
fn every_source_of_one_place_is_named() {
    let tasks = r#"
    - {get_url: {url: "https://a.example/{{ item }}", dest: /opt}, loop: [one, two]}
"#;
    assert_snapshot!(forbidden(tasks), @r"
    this task fetches https://a.example/one
    and https://a.example/two
    ");
}

#[test]
fn health_checks_and_unknown_servers_are_left_alone() {
    let tasks = r#"
    - uri: {url: "https://api.example:6443/healthz"}
    - uri: {url: "https://shop.example/"}
    - uri: {url: "http://10.1.2.3:8080/api/items"}
    - command: curl -fs https://shop.example/ready
    - shell: docker pull "$REGISTRY/app"
    - command: docker pull nginx:1
    - yum_repository: {name: b, description: b, baseurl: https://b.example/el9, enabled: false}
"#;
    assert_eq!(forbidden(tasks), "");
    let saved = "\n    - uri: {url: 'https://a.example/version', dest: /opt/version}";
    assert_eq!(forbidden(saved), "this task fetches https://a.example/version");
}

#[test]
fn the_summary_says_what_could_not_be_seen() {
    let remarks = report(PROJECT, json!({"allow_sources": ["*"]})).summary.remarks;
    let remark = remarks.iter().find(|remark| remark.contains("--allow-source")).unwrap();
    assert_snapshot!(remark, @"`--allow-source` could not see the sources of 1 task, which only a host could tell; what the programs of 1 other command fetch by themselves; which repositories serve the packages of 1 task.");
}
