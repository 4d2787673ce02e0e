//! A secret goes through random filters and routes, and no output of any command may show it or what became of it.
//!
//! `KJINJA_SECRET_SEEDS=0..100` tries other seeds.

use std::ops::Range;

use crate::support::Project;

/// Each is `(name, value)` in the vault. The first is as short as a secret that a search can tell from chance.
const SECRETS: [(&str, &str); 3] = [("short", "zq7k"), ("plain", "wyvernquokka"), ("phrase", "Gl0am-ing/fj0rd+t0ken")];
const KEY: &str = "quaggaholdings";
const FLAGS: &str = "site.yml -i hosts.ini --vault-password-file pass.txt";

/// `@` is the value so far.
const FILTERS: [&str; 16] = [
    "@",
    "(@ | upper)",
    "(@ | b64encode)",
    "(@ | hash('md5'))",
    "(@ | reverse)",
    "@[::-1]",
    "(@ | urlencode)",
    "(@ | to_json)",
    "(@ | replace('q', '_9'))",
    "@.replace('k', 'kk')",
    "(@ | regex_replace('(..)', '\\\\1y'))",
    "([@] | map('b64encode') | first)",
    "('%s%s' % (@, 'x1'))",
    "({@: 1} | dict2items | map(attribute='key') | join)",
    "(@ | list | join('-'))",
    "(@ | to_uuid)",
];

/// Tasks that take the value `@` somewhere, and the expression that gives it back. `#` is a number of their own, and `TASKS`
/// stands for what comes next, if that does not simply follow.
const ROUTES: [(&str, &str); 14] = [
    ("", "@"),
    (r#"{set_fact: {v#: "{{ @ }}"}}"#, "v#"),
    (r#"{set_fact: {v#: "{{ @ }}", cacheable: true}}"#, "ansible_facts.v#"),
    (r#"{set_fact: {v#: "{{ {@: 1} }}"}}"#, "(v# | first)"),
    (r#"{debug: {msg: "{{ @ }}"}, register: r#}"#, "r#.msg"),
    (r#"{command: id, loop: ["{{ @ }}"], register: r#}"#, "r#.results[0].item"),
    (r#"{add_host: {name: new#, note: "{{ @ }}"}}"#, "hostvars.new#.note"),
    (r#"{add_host: {name: "{{ @ }}", groups: g#}}"#, "groups.g#[0]"),
    (r#"{group_by: {key: "g#_{{ @ }}"}}"#, "(group_names | select('match', 'g#_') | first)"),
    (r#"{block: [{fail: {msg: "{{ @ }}"}}], rescue: [TASKS]}"#, "ansible_failed_result.msg"),
    (r#"{block: [{fail: {msg: "{{ @ }}"}}], rescue: [TASKS]}"#, "ansible_failed_task.args.msg"),
    (r#"{block: [TASKS], vars: {b#: "{{ @ }}"}}"#, "b#"),
    (r#"{include_tasks: t#.yml, loop: ["{{ @ }}"], loop_control: {loop_var: i#}}"#, "i#"),
    (r#"{include_tasks: t#.yml, vars: {p#: "{{ @ }}"}}"#, "p#"),
];

/// Tasks that put the value `@` into a report.
const ENDS: [&str; 17] = [
    r#"{copy: {dest: /etc/f#, content: "a {{ @ }}"}}"#,
    r#"{copy: {dest: "/srv/{{ @ }}/f#", content: text}}"#,
    r#"{copy: {dest: /etc/f#.json, content: "{ {{ @ }}"}}"#,
    r#"{template: {src: t.j2, dest: /etc/f#.yml}, vars: {shown: "{{ @ }}"}}"#,
    r#"{blockinfile: {path: /etc/f#, marker: "{mark} {{ @ }}", block: text}}"#,
    r#"{copy: {dest: /etc/f#, content: text}, delegate_to: "{{ @ }}"}"#,
    r#"{package: {name: "shop-{{ @ }}"}}"#,
    r#"{get_url: {url: "https://example.org/{{ @ }}", dest: /tmp/f#}}"#,
    r#"{file: {path: /etc/f#, state: "{{ @ }}"}}"#,
    r#"{debug: {msg: "{{ {'a': 1}[@] }}"}, ignore_errors: true}"#,
    r#"{debug: {msg: "{{ lookup('file', @) }}"}, ignore_errors: true}"#,
    r#"{debug: {msg: "{{ lookup('vars', @) }}"}, ignore_errors: true}"#,
    r#"{debug: {msg: "{{ unset | mandatory(@) }}"}, ignore_errors: true}"#,
    r#"{debug: {msg: "{{ @.missing }}"}, ignore_errors: true}"#,
    r#"{assert: {that: false, msg: "{{ @ }}"}, ignore_errors: true}"#,
    r#"{block: [{include_tasks: {file: "{{ @ }}.yml"}}], rescue: [{ping: }]}"#,
    r#"{block: [{include_role: {name: "{{ @ }}"}}], rescue: [{ping: }]}"#,
];

struct Generator<'a> {
    random: fastrand::Rng,
    project: &'a Project,
    count: usize,
}

impl Generator<'_> {
    fn filtered(&mut self, value: &str) -> String {
        FILTERS[self.random.usize(..FILTERS.len())].replace('@', value)
    }

    /// Tasks that take a value along so many routes, and then to an end.
    fn tasks(&mut self, value: &str, routes: &[usize], end: &str) -> String {
        self.count += 1;
        let number = self.count.to_string();
        let value = self.filtered(value);
        let Some((route, further)) = routes.split_first() else {
            // The trace tells what the secret has become.
            let witness = format!(r#"{{debug: {{msg: "witness {{{{ {value} }}}}"}}}}"#);
            return format!("{witness}, {}", end.replace('#', &number).replace('@', &value));
        };
        let (task, back) = ROUTES[*route];
        let task = task.replace('#', &number).replace('@', &value);
        let rest = self.tasks(&back.replace('#', &number).replace('@', &value), further, end);
        if task.contains("include_tasks") {
            self.project.write(&format!("t{number}.yml"), format!("[{rest}]"));
            task
        } else if task.contains("TASKS") {
            task.replace("TASKS", &rest)
        } else if task.is_empty() {
            rest
        } else {
            format!("{task}, {rest}")
        }
    }
}

fn vault() -> String {
    let values = SECRETS.map(|(name, value)| format!("{name}: {value}")).join(", ");
    let sealing = format!("'{{{values}, keyed: {{{KEY}: 1}}}}' | vault('made-up', salt='salt')");
    let answer = Project::new("").run(&format!("eval \"{sealing}\" -i web1, --format json")).exits(0).json();
    answer["value"].as_str().unwrap().to_owned()
}

/// Every route and every end is used at least once.
fn planted(seed: u64, vault: &str) -> Project {
    let project = Project::new("#- hosts.ini\nweb1\n#- pass.txt\nmade-up\n#- t.j2\na: b: {{ shown }}\n");
    project.write("group_vars/all.yml", vault);
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), project: &project, count: 0 };
    let mut plays = String::new();
    let shift = generator.random.usize(..ROUTES.len());
    for (index, end) in ENDS.iter().enumerate() {
        let start = ["short", "plain", "phrase", "(keyed | first)"][generator.random.usize(..4)];
        let routes = [generator.random.usize(..ROUTES.len()), (index + shift) % ROUTES.len()];
        plays +=
            &format!("- {{hosts: web1, gather_facts: false, tasks: [{}]}}\n", generator.tasks(start, &routes, end));
    }
    project.write("site.yml", plays);
    project
}

/// Letters and digits alone, so that no quoting or change of case gets past the search.
fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("KJINJA_SECRET_SEEDS") else { return 0..2 };
    let (start, end) = range.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn no_output_shows_a_planted_secret() {
    let vault = vault();
    let commands = [
        format!("test {FLAGS} --allow-source 'https://mirror/*'"),
        format!("test {FLAGS} --format json --ansible-version 2.18 --baseline out/known.json --update-baseline"),
        format!("test {FLAGS} --format json --ansible-version 2.18"),
        format!("trace {FLAGS}"),
        format!("render {FLAGS} --out out/rendered"),
        format!("snapshot {FLAGS} --dir out/snapshots --update"),
        format!("diff {FLAGS} --to-project empty"),
        format!("diff {FLAGS} --to-extra-vars plain=other --format markdown"),
        format!("diff {FLAGS} --project empty --to-project . --format json"),
        format!("explain phrase {FLAGS}"),
        format!("eval 'hostvars | to_json' {FLAGS}"),
        format!("eval 'groups' {FLAGS}"),
        format!("explore {FLAGS} --budget 2"),
    ];
    for seed in seeds() {
        let project = planted(seed, &vault);
        project.write("empty/site.yml", "- {hosts: web1, gather_facts: false, tasks: [{ping: }]}");
        project.write("kjinja.yml", "snapshot_tasks: true\n");
        std::fs::create_dir(project.path("out")).unwrap();
        let open = project.run(&format!("trace {FLAGS} --show-secrets"));
        let records = open.out.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let messages = records.filter_map(|record| Some(record["calls"][0]["args"]["msg"].as_str()?.to_owned()));
        let mut marks: Vec<_> = messages.filter_map(|message| Some(plain(message.strip_prefix("witness ")?))).collect();
        assert_eq!(marks.len(), ENDS.len(), "seed {seed}: a route is broken\n{}", open.err);
        marks.extend(SECRETS.map(|(_, value)| plain(value)));
        marks.push(KEY.to_owned());
        for command in &commands {
            let run = project.shell(&format!("kjinja {command}; code=$?; find out; grep -r . out; exit $code"));
            assert!(matches!(run.code, Some(0 | 1)), "seed {seed}: {command}\n{}", run.err);
            for line in run.out.lines().chain(run.err.lines()) {
                let leak = marks.iter().find(|mark| plain(line).contains(*mark));
                assert!(leak.is_none(), "seed {seed}: `{command}` shows {leak:?} in:\n{line}");
            }
        }
    }
}

fn with_vault(variables: &str, tasks: &str) -> Project {
    let project = Project::new("#- hosts.ini\nweb1\n#- pass.txt\nmade-up\n");
    let sealed = project.run(&format!("eval \"'{variables}' | vault('made-up', salt='s')\" -i web1, --format json"));
    project.write("group_vars/all.yml", sealed.json()["value"].as_str().unwrap());
    project.write("site.yml", format!("- hosts: all\n  gather_facts: false\n  tasks:\n{tasks}"));
    project
}

#[test]
fn an_everyday_word_is_hidden_where_it_is_the_secret_and_nowhere_else() {
    let tasks = r#"
    - copy: {dest: /root/motd, content: "root 7"}
    - copy: {dest: "/home/{{ item }}/key", content: text}
      loop: ["{{ owner }}", "{{ pin }}"]
    - user: {name: "{{ owner }}", group: "{{ 'ro' ~ 'ot' }}"}
    - debug: {msg: "{{ {'a': 1}[owner] }}"}
"#;
    let project = with_vault("{owner: root, pin: 7}", tasks);
    project.run(&format!("render {FLAGS} --out out")).exits(1).says("has no `__secret__`");
    assert_eq!(project.read("out/web1/root/motd"), "root 7");
    assert_eq!(project.shell("ls out/web1/home/*").out, "key\nkey-2\n");
    project.run(&format!("trace {FLAGS}")).says(r#"{"name":"__secret__","group":"root"}"#).never_says("`root`");
}

#[test]
fn a_vault_that_one_scenario_opens_stays_locked_for_the_others() {
    let project = with_vault("{owner: wyvernquokka}", "    - debug: {msg: '{{ owner.name }}'}");
    // More than there are threads, so that some follow another on the same one.
    let pairs: String =
        (0..40).map(|number| format!("  s{number}-open: {{vault_id: pass.txt}}\n  s{number}-shut: {{}}\n")).collect();
    project.write("kjinja.yml", format!("playbook: site.yml\ninventory: hosts.ini\nscenarios:\n{pairs}"));
    let run = project.run("test --format short").exits(1).never_says("wyvernquokka");
    let errors: Vec<_> = run.out.lines().filter(|line| line.contains("undefined-attribute")).collect();
    assert!(errors.len() == 40 && errors.iter().all(|line| line.contains("-open")), "{}", run.out);
}

#[test]
fn no_log_hides_a_task_everywhere_but_in_the_trace() {
    let project = Project::new(
        "#- ansible.cfg\n[defaults]\nno_log = true\n#- site.yml\n- hosts: all\n  gather_facts: false\n  vars: {licence: abc123}\n  \
         tasks:\n    - command: register def456\n    - command: \"register ghi789 {{ {'a': 1}[licence] }}\"\n",
    );
    let report = project.run("test site.yml -i web1,").exits(1).says("[licence]");
    report.never_says("abc123").never_says("ghi789");
    project.run("test site.yml -i web1, --ignore-no-log").says("abc123").says("ghi789");
    project.run("trace site.yml -i web1,").says("def456");
}
