use insta::assert_snapshot;
use kjinja_engine::text::Colors;
use serde_json::json;

use crate::fixture::{check, report};

/// A play that renders `template` to `dest`. `out` is unknown.
fn project(dest: &str, template: &str) -> String {
    format!(
        "#- site.yml
- hosts: all
  vars: {{peers: [a, b], holey: [a, null], debug: true, password: \"{{{{ lookup('password', 'p') }}}}\"}}
  tasks:
    - {{command: probe, register: out}}
    - template: {{src: t.j2, dest: {dest}}}
#- t.j2
{template}"
    )
}

fn render(dest: &str, template: &str) -> String {
    check(&project(dest, template), json!({}))
}

#[test]
fn a_broken_file_shows_the_line_of_the_template_and_its_own() {
    let template = "encryption:\n  enabled: true\n  {% if debug %}\n  node: true\n  {% endif %}";
    assert_snapshot!(report(&project("/etc/a.yml", template), json!({})).findings[0].to_text(Colors::Plain), @r"
    error[invalid-output]: `/etc/a.yml` is not valid YAML: this key continues the value on the line above
     --> t.j2:4:3
      |
    4 |   node: true
      |   ^^^^^^^^^^ written here
      |
     ::: /etc/a.yml:3:5
      |
    3 |     node: true
      |     ---------- it breaks here
      |
      = host: web1
      = task: template (site.yml:5)
      = help: the spaces before a `{% %}` tag are printed too, and push this line right; start the tag at the margin
    ");
}

#[test]
fn each_format_has_its_parser() {
    let broken = [
        ("a.json", "{\n\"debug\": {{ debug }}\n}"),
        ("/etc/crio/crio.conf", "[crio]\ncgroup = \"pod\nlevel = 1"),
        ("a.xml", "<a>\n<b>x & y</b>\n</a>"),
        ("a.service", "[Service]\nExecStart=/bin/a\n  --level=1"),
        ("a.yaml", "a: 1\n---\nb: {{ peers | to_nice_yaml }}"),
    ];
    assert_snapshot!(broken.map(|(dest, template)| render(dest, template)).join("\n"), @r#"
    t.j2:2:13 error invalid-output [web1] `a.json` is not valid JSON: expected value
    t.j2:2:1 error invalid-output [web1] `/etc/crio/crio.conf` is not valid TOML: invalid basic string, expected `"`
    t.j2:2:1 error invalid-output [web1] `a.xml` is not valid XML: malformed entity reference
    t.j2:3:3 error invalid-output [web1] `a.service` is not a valid systemd unit: this option starts a line, but the line above does not end in `\`
    t.j2:3:7 error invalid-output [web1] `a.yaml` is not valid YAML: block sequence entries are not allowed in this context
    "#);
}

#[test]
fn sound_files_and_other_formats_are_quiet() {
    for (dest, template) in [
        ("a.json", "{\"debug\": {{ debug | lower }}, \"peers\": {{ peers | to_json }}}"),
        ("a.yml", "a: !Ref x\n---\na: {{ peers }}\nb: {{ debug }}"),
        ("a.yml", "{% raw %}{{- if .Values.a }}\nimage: {{ .Values.image }}:1\n{{- end }}{% endraw %}"),
        ("a.toml", "peers = {{ peers }}"),
        ("a.service", "# about\n[Service]\nExecStart=/bin/a \\\n  # why\n  --level=1\nExecStartPost=/bin/b"),
        ("a.json", "{% if false %}{}{% endif %}"),
        ("a.conf", "a: b: {{ peers }}"),
    ] {
        assert_eq!(render(dest, template), "", "{template}");
    }
}

/// Sound files with unknown parts, and a line that breaks each at its end.
const WITH_UNKNOWNS: [(&str, &str, &str); 12] = [
    ("a.yml", "a: {{ out.stdout }}\n{{ out.stdout }}: 1\n{{ out.stdout }}: 2", "b: c: d"),
    ("a.yml", "a:\n  {{ out.stdout | indent(2) }}\n  b: 1", " c: 2"),
    ("a.yml", "a:\n  b: 1\n{% if out.stdout %}\n  c:\n{% else %}\n  d:\n{% endif %}\n    x: 1\n  e: 2", "\tf: 3"),
    ("a.yml", "a:\n{% for line in out.stdout_lines %}\n  - {{ line }}\n{% endfor %}\nb: 1", "- c"),
    ("a.yml", "{% if out.stdout %}a: [{% else %}b: [{% endif %}\n\n1, 2]\nc: 1", "d: 'e"),
    ("a.json", "{\"a\": {{ out.stdout }}, \"b\": \"{{ out.stdout }}\", {{ out.stdout }}: 1}", "}"),
    (
        "a.json",
        "{\n{% if out.stdout %}\n\"a\": 1,\n{% endif %}\n\"b\": 2{% if out.stdout %}, \"c\": 3{% endif %}\n}",
        "]",
    ),
    ("a.json", "[{% for line in out.stdout_lines %}\"{{ line }}\"{% if not loop.last %},{% endif %}{% endfor %}]", ","),
    ("a.toml", "a = {{ out.stdout }}\n{{ out.stdout }}\n[b.{{ out.stdout }}]", "c = \"d"),
    ("a.toml", "a = 1\n{% if out.stdout %}\n[b]\n{% else %}\n[c]\n{% endif %}\na = 2", "d = e"),
    ("a.xml", "<a {{ out.stdout }}><b c={{ out.stdout }}>{{ out.stdout }}</b></a>", "&"),
    ("a.service", "{{ out.stdout }}\nA={{ out.stdout }}\n{{ out.stdout }}\nB=1", "oops"),
];

#[test]
fn unknown_parts_cause_no_finding() {
    for (dest, template, _) in WITH_UNKNOWNS {
        assert_eq!(render(dest, template), "", "{template}");
    }
}

#[test]
fn unknown_parts_hide_no_break() {
    for (dest, template, broken) in WITH_UNKNOWNS {
        let found = render(dest, &format!("{template}{{{{ '' }}}}\n{broken}"));
        let expected = format!("t.j2:{}:", template.lines().count() + 1);
        assert!(found.starts_with(&expected) && found.contains("error invalid-output"), "{template}\n{found}");
    }
}

#[test]
fn copied_content_and_the_users_globs_count() {
    let project = "
#- site.yml
- hosts: all
  tasks:
    - copy:
        dest: /etc/app.cfg
        content: |
          name = '{{ inventory_hostname }}'
          level = high";
    assert_eq!(check(project, json!({})), "");
    assert_snapshot!(check(project, json!({"file_formats": ["app.cfg=toml"]})),
        @"site.yml:7:11 error invalid-output [web1] `/etc/app.cfg` is not valid TOML: string values must be quoted, expected literal string");
}

#[test]
fn a_broken_line_keeps_its_secret() {
    let project =
        project("a.toml", "a = 1\nkey = {{ password }}") + "\n#- m.yml\nmocks: [{lookup: password, result: pw}]";
    let text = report(&project, json!({"mocks": ["m.yml"]})).findings[0].to_text(Colors::Plain);
    assert!(text.contains("key = __secret__") && !text.contains("= pw"), "{text}");
}

#[test]
fn a_repeated_key_is_a_warning() {
    assert_snapshot!(render("a.yml", "level: 1\n{% if debug %}\nlevel: 2\n{% endif %}"),
        @"t.j2:3:1 warning repeated-key [web1] `a.yml` has the key `level` twice");
    assert_snapshot!(render("a.json", "{\"a\": 1,\n\"a\": 2}"),
        @"t.j2:2:1 warning repeated-key [web1] `a.json` has the key `a` twice");
    assert_eq!(render("a.yml", "a: {level: 1}\nb: {level: 2}\n{{ out.stdout }}\na: 1"), "");
}

#[test]
fn pythons_notation_is_a_warning_where_it_is_misread() {
    let misread = [
        ("a.service", "[Service]\nExecStart=/bin/a --peers={{ peers }}"),
        ("a.yml", "args:\n  - --peers={{ peers }}"),
        ("a.json", "{\"peers\": \"{{ peers }}\"}"),
        ("a.yml", "peers: {{ holey }}"),
    ];
    assert_snapshot!(misread.map(|(dest, template)| render(dest, template)).join("\n"), @r"
    t.j2:2:29 warning python-repr [web1] a list is written to `a.service` in Python's notation: its brackets and quotes become part of the text
    t.j2:2:16 warning python-repr [web1] a list is written to `a.yml` in Python's notation: its brackets and quotes become part of the text
    t.j2:1:15 warning python-repr [web1] a list is written to `a.json` in Python's notation: its brackets and quotes become part of the text
    t.j2:1:11 warning python-repr [web1] a list is written to `a.yml` in Python's notation: YAML reads `None` as text, not as null
    ");
    assert_eq!(render("a.yml", "# was {{ peers }}\nports: \"{{ [1, 2] }}\""), "");
}

#[test]
fn containerd_takes_a_config_path_or_mirrors() {
    let config = |path: &str, mirror: &str| {
        let registry = "plugins.\"io.containerd.grpc.v1.cri\".registry";
        render(
            "config.toml",
            &format!("version = 2\n[{registry}]\nconfig_path = \"{path}\"\n[{registry}.mirrors{mirror}]"),
        )
    };
    assert_snapshot!(config("/etc/certs.d", ".\"docker.io\""),
        @"t.j2:3:1 error containerd-registry-conflict [web1] `config.toml` sets both `config_path` and `registry.mirrors`, so containerd's CRI plugin will not load");
    assert_eq!(config("/etc/certs.d", ""), "");
    assert_eq!(config("", ".\"docker.io\""), "");
    assert_eq!(config("{{ out.stdout }}", ".\"docker.io\""), "");
}

#[test]
fn a_default_address_that_hosts_share_is_a_warning() {
    let with_hosts = |hosts: &str, fault: &str| {
        let template = "peer: {{ ip | default(ansible_default_ipv4.address) }}";
        check(&format!("{}\n#- hosts.ini\n{hosts}", project("a.yml", template)), json!({"faults": [fault]}))
    };
    assert_snapshot!(with_hosts("web1\nweb2", "two-nics"),
        @"t.j2:1:10 warning shared-address [web1 web2] web1's default address 10.0.2.15 is used here, but web2 has the same one");
    assert_eq!(with_hosts("web1\nweb2", "two-nics:web1"), "");
    assert_eq!(with_hosts("web1 ip=10.0.2.151\nweb2 ip=10.0.2.152", "two-nics"), "");
}
