//! Input past each limit gets a refusal that names it, within 1 GiB of memory and 10 seconds of CPU.

use std::collections::BTreeSet;

use kjinja_engine::Limits;

use crate::support::Project;

const CAPS: &str = "ulimit -v 1048576; ulimit -t 10";

fn task(task: &str) -> Project {
    Project::new(&format!("#- hosts.ini\nweb1\n#- site.yml\n- hosts: all\n  tasks:\n    - {task}\n"))
}

fn template(text: &str) -> Project {
    let project = task("template: {src: t.j2, dest: /t}");
    project.write("t.j2", text);
    project
}

fn with_file(path: &str, content: &str) -> Project {
    let project = task("ping:");
    project.write(path, content);
    project
}

fn after(script: &str) -> Project {
    let project = task("ping:");
    project.shell(script).exits(0);
    project
}

/// Each case is a limit, a project past it, and further flags.
fn cases() -> Vec<(&'static str, Project, &'static str)> {
    let aliases: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let includes = task("include_tasks: 0.yml");
    (0..200).for_each(|n| includes.write(&format!("{n}.yml"), format!("- include_tasks: {}.yml\n", n + 1)));
    // An unoptimised build is too slow to reach the real bound on work within the cap.
    let less_work = if cfg!(debug_assertions) { "--max work=500000" } else { "" };
    let repeating = |setup: &str, step: &str| {
        let text =
            format!("{{% set a = {setup} %}}{{% for i in range(10 ** 6) %}}{{% set _ = {step} %}}{{% endfor %}}");
        ("work", template(&text), less_work)
    };
    vec![
        ("file-size", after("mkdir group_vars && truncate -s 4G group_vars/all.yml"), ""),
        ("nesting", with_file("group_vars/all.yml", &format!("a: {}", "[".repeat(100_000))), ""),
        ("nesting", template(&format!("{{{{ {}1{} }}}}", "(".repeat(100_000), ")".repeat(100_000))), ""),
        ("nesting", template("{% macro m(n) %}{{ m(n + 1) }}{% endmacro %}{{ m(0) }}"), ""),
        ("yaml-nodes", with_file("group_vars/all.yml", &format!("a0: &a0 x\n{aliases}")), ""),
        ("include-depth", includes, ""),
        ("items", template("{{ range(10 ** 12) | list }}"), ""),
        ("items", template("{{ [0] * 10 ** 10 }}"), ""),
        ("items", task("{ping: , with_sequence: end=10000000000}"), ""),
        ("items", template("{{ ('x' * 10 ** 7 * 3) | zip([1]) }}"), ""),
        ("items", template("{% for character in 'x' * 10 ** 7 * 3 %}{% endfor %}"), ""),
        ("items", template("{{ ('x ' * 10 ** 7) | wordwrap(1) }}"), ""),
        ("items", template("{{ ('\n' * 10 ** 7).splitlines() }}"), ""),
        ("items", template("{{ ('a,b,' * 10 ** 6 * 7) | community.general.from_csv }}"), ""),
        ("text-size", template("{{ 'x' * 10 ** 11 }}"), ""),
        ("text-size", template("{{ 'x' | center(10 ** 11) }}"), ""),
        (
            "text-size",
            template("{% set n = namespace(s='x') %}{% for i in range(64) %}{% set n.s = n.s ~ n.s %}{% endfor %}"),
            "",
        ),
        ("integer-bits", template("{{ 9 ** (9 ** 9) }}"), ""),
        ("hosts", with_file("hosts.ini", "node[0:99999]-[0:99999]\n"), ""),
        ("regex-steps", template(r"{{ ('a' * 60) is match('(a|aa)+(?!a)\\1b') }}"), ""),
        ("archive-size", after("truncate -s 4G big.tar.gz"), "--project big.tar.gz"),
        ("archive-size", after("head -c 9000000 /dev/zero | gzip > a.gz"), "--project a.gz --max archive-size=1000000"),
        (
            "work",
            template("{% for a in range(10 ** 5) %}{% for b in range(10 ** 5) %}{% endfor %}{% endfor %}"),
            less_work,
        ),
        ("work", template("{{ (['x' * 10 ** 6] * 900000) | string }}"), ""),
        ("work", template("{{ (['x' * 10 ** 6] * 60) | map('list') | list }}"), less_work),
        ("work", template("{{ query('sequence', 'end=900000 format=%0999999d') }}"), less_work),
        ("work", task("{add_host: {name: 'h{{ item }}'}, with_sequence: end=90000}"), less_work),
        repeating("[]", "a.append('x' * 10 ** 6 ~ i)"),
        repeating("'é' * 10 ** 6", "a | length"),
        repeating("'é' * 10 ** 6", "a[500000]"),
        repeating("'x' * 10 ** 7", "'y' in a"),
        repeating("range(10 ** 5) | list", "a.count(0)"),
        repeating("'(a{1,900}){1,9}'", "'x' is match(a ~ i)"),
    ]
}

#[test]
fn each_limit_refuses_and_names_its_flag() {
    let (mut tried, mut wrong) = (BTreeSet::new(), Vec::new());
    for (limit, project, flags) in cases() {
        let run = project.shell(&format!("{CAPS}; kjinja test site.yml -i hosts.ini {flags}"));
        if run.code != Some(2) || !run.err.contains(&format!("--max {limit}=N")) {
            wrong.push(format!("{limit}: exit code {:?}\n{:.900}{:.900}", run.code, run.out, run.err));
        }
        tried.insert(limit);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(tried, Limits::default().list().iter().map(|limit| limit.0).collect());
}

#[test]
fn a_limit_can_be_changed() {
    let project = template("{{ range(50) | list }}");
    project.run("test site.yml -i hosts.ini --max items=10").exits(2).says("`items` limit of 10");
    project.run("test site.yml -i hosts.ini --max items=100").exits(0);
    project.run("test site.yml -i hosts.ini --max item=100").exits(2).says("did you mean `items`?");
}
