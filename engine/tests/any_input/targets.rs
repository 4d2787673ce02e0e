//! Hands arbitrary bytes to each parser and to the evaluator, as a user's file would. The fuzzers share this file.

use kjinja_engine::{MemoryWorld, Request, Session};

const HOSTS: &str = "[web]\nweb[1:3]\n[db]\ndb1\n10.0.0.1\n[site:children]\nweb\ndb\n";

/// Values of each type, and an unknown, a usual and an open one.
const VARIABLES: &str = "n: 5\nx: 2.5\ns: a,b\nt: true\nz: null\nl: [1, a, [2]]\nd: {a: 1, b: [x], c: {}}\nday: 2024-02-29\n\
    bad: '{{ nope }}'\nu: \"{{ lookup('pipe', 'a') | from_json }}\"\no: '{{ [1] + u }}'\n\
    v: '{% set a = [1] %}{% if u %}{% set a = [2] %}{% endif %}{{ a }}'\n";

/// Runs `site.yml`, and gives all that a user would be shown. The first byte picks the version of Ansible.
fn run(choice: u8, files: &[(&str, &[u8])], target: &str) -> String {
    let mut world = MemoryWorld::new("/project");
    world.insert("hosts.ini", HOSTS);
    for (path, content) in files {
        world.insert(path, *content);
    }
    // Low limits keep each run short, so that a slow one is a finding.
    let mut request = Request::default();
    for (name, value) in
        [("work", 50_000), ("items", 5_000), ("text-size", 50_000), ("hosts", 200), ("yaml-nodes", 5_000)]
    {
        assert!(request.limits.set(name, value));
    }
    request.targets.push(target.into());
    request.inventories.push("hosts.ini".into());
    request.ansible_version = Some(["2.12", "2.18", "2.22"][usize::from(choice) % 3].into());
    format!("{:?}", Session::new(world).test(&request))
}

fn play(hosts: &str, rest: &str) -> Vec<u8> {
    format!("- hosts: {hosts}\n  gather_facts: false\n  {rest}\n").into()
}

/// The bytes as a YAML string.
fn quoted(bytes: &[u8]) -> String {
    let escaped = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) };
    format!("\"{}\"", String::from_utf8_lossy(bytes).chars().map(escaped).collect::<String>())
}

/// Runs the named target. An input is one byte that makes the target's choices, and then the text.
pub fn feed(target: &str, input: &[u8]) -> String {
    let (&choice, text) = input.split_first().unwrap_or((&0, &[]));
    let with_task = |task: String, name: &str| {
        let site = play("db1", &format!("vars_files: [vars.yml]\n  tasks: [{task}]"));
        run(choice, &[("site.yml", &site), ("vars.yml", VARIABLES.as_bytes()), (name, text)], "site.yml")
    };
    match (target, choice / 3 % 3) {
        // A template that no task uses is parsed, and nothing more.
        ("jinja", _) => {
            let site = play("db1", "roles: [a]");
            let files =
                [("site.yml", &*site), ("roles/a/tasks/main.yml", b"- ping:"), ("roles/a/templates/a.j2", text)];
            run(choice, &files, "roles")
        }
        ("evaluator", 0) => with_task("template: {src: a, dest: /a.yml}".into(), "a"),
        ("evaluator", 1) => with_task(format!("debug: {{msg: {}}}", quoted(text)), "a"),
        ("evaluator", _) => with_task(format!("{{ping: , when: {}}}", quoted(text)), "a"),
        ("yaml", 0) => run(choice, &[("site.yml", text)], "site.yml"),
        ("yaml", 1) => with_task("debug: {msg: '{{ a | to_nice_yaml }}'}".into(), "group_vars/all.yml"),
        ("yaml", _) => with_task("template: {src: a.yml, dest: /a.yml}".into(), "a.yml"),
        ("ini", _) => run(choice, &[("site.yml", &play("all", "tasks: [ping: ]")), ("hosts.ini", text)], "site.yml"),
        ("host_pattern", _) => run(choice, &[("site.yml", &play(&quoted(text), "tasks: [ping: ]"))], "site.yml"),
        ("key_value", 0) => with_task(format!("command: {}", quoted(text)), "a"),
        ("key_value", _) => with_task(format!("set_fact: {}", quoted(text)), "a"),
        _ => panic!("there is no target `{target}`"),
    }
}
