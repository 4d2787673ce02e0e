use kjinja_core::dialect::{Dialect, Version};
use kjinja_core::key_value;
use kjinja_core::source::Files;
use kjinja_core::value::{Unknown, Value};
use serde_json::{Value as Json, json};

use crate::table::{COLLECTIONS, MINORS, ModuleTable, TableEntry};
use crate::{Authority, ModuleHomes, ModuleMemory, Modules, in_check_mode, local_source, traits_of};

struct TestProject {
    files: Files,
    minor: u32,
    required: &'static str,
}

impl ModuleHomes for TestProject {
    fn files(&self) -> &Files {
        &self.files
    }

    fn generation(&self) -> usize {
        0
    }

    fn library_folders(&self) -> Vec<String> {
        vec!["/project/library".into()]
    }

    fn action_folders(&self) -> Vec<String> {
        vec!["/project/action_plugins".into()]
    }

    fn collection_folder(&self, collection: &str) -> Option<String> {
        Some(format!("/project/{collection}")).filter(|folder| self.files.is_folder(folder))
    }

    fn requires_collection(&self, collection: &str) -> bool {
        collection == self.required
    }
}

fn on(minor: u32, files: &[(&str, &str)]) -> TestProject {
    TestProject { files: Files::for_test(files), minor, required: "" }
}

impl TestProject {
    fn with<T>(&self, ask: impl FnOnce(&Modules<'_>) -> T) -> T {
        let version = Version { minor: self.minor, ..Version::NEWEST };
        ask(&Modules::new(self, &ModuleMemory::default(), version, &Dialect::of(version)))
    }

    /// The full name that a name leads to, `?`, or the error.
    fn find(&self, name: &str) -> String {
        match self.with(|modules| modules.resolve(name, &[])) {
            Ok(Some(module)) => format!("{}.{}", module.collection, module.short_name),
            Ok(None) => "?".to_owned(),
            Err(error) => error.message.clone(),
        }
    }

    /// The faults of a call, with `maybe: ` before those that are not certain. `"?"` stands for an unknown.
    fn judge(&self, name: &str, args: Json) -> String {
        let given = Value::from_json(&args);
        let entries = given.as_dict().unwrap().iter().map(|(key, value)| match value.as_str() {
            Some("?") => (key.clone(), Unknown::new("test", None).into()),
            _ => (key.clone(), value.clone()),
        });
        let args = Value::dict(entries.collect());
        let verdict = self.with(|modules| modules.judge(&modules.resolve(name, &[]).unwrap().unwrap(), &args));
        let messages: Vec<_> = verdict.faults.iter().map(|fault| fault.message.as_str()).collect();
        format!("{}{}", if verdict.doubt.is_some() { "maybe: " } else { "" }, messages.join("; "))
    }
}

#[test]
fn every_version_of_the_table_has_its_modules() {
    for minor in MINORS {
        let mut count = 0;
        for table in COLLECTIONS.iter().filter_map(|(collection, _)| ModuleTable::of(collection, minor)) {
            count += table.module_names().len();
        }
        assert!(count > 650, "2.{minor} has {count} modules");
        let builtin = ModuleTable::of("ansible.builtin", minor).unwrap();
        assert!(builtin.fact("", "!release").unwrap().starts_with(&format!("2.{minor}.")));
        assert!(matches!(builtin.listing("apt"), TableEntry::Module(apt) if apt.spec.is_some()));
    }
}

#[test]
fn each_kind_of_fault_is_found() {
    let project = on(18, &[]);
    let cases = [
        ("file", json!({"pth": "/a"}), "`file` has no argument `pth`"),
        ("file", json!({"state": "absent"}), "`file` needs the argument `path`"),
        ("file", json!({"dest": "/a", "state": "dir"}), "the argument `state` of `file` is not one of its choices"),
        ("apt", json!({"purge": "maybe"}), "the argument `purge` of `apt` must be true or false, but is a string"),
        ("apt", json!({"deb": "a", "name": null}), "`apt` takes `deb` or `package`, not both"),
        ("pip", json!({}), "`pip` needs one of `name`, `requirements`"),
        ("git", json!({"repo": "a", "archive_prefix": "b"}), "`git` needs `archive` when it is given `archive_prefix`"),
        ("filesystem", json!({"dev": "a"}), "`filesystem` needs `fstype` when `state` is `present`"),
        (
            "debconf",
            json!({"name": "a", "question": "b", "vtype": "text"}),
            "`debconf` needs `value` together with `question`",
        ),
        (
            "docker_container",
            json!({"name": "a", "mounts": [{"source": "b"}]}),
            "`mounts` of `docker_container` needs the argument `target`",
        ),
    ];
    for (module, args, fault) in cases {
        assert_eq!(project.judge(module, args), fault);
    }
}

#[test]
fn what_ansible_converts_or_cannot_know_passes() {
    let project = on(18, &[]);
    let cases = [
        ("apt", json!({"pkg": "a,b", "purge": "Y", "lock_timeout": "5", "upgrade": null, "name": "a"}), false),
        ("apt", json!({"pkg": "a,b", "purge": "Y", "lock_timeout": "5"}), true),
        ("apt", json!({"upgrade": true}), true),
        ("apt", json!({"deb": "?", "name": "a", "state": "?"}), true),
        ("uri", json!({"url": "a", "headers": "a=1, b='x y'", "status_code": [200, "201"]}), true),
        ("copy", json!({"src": "a", "dest": "/b", "follow": "maybe", "decrypt": false}), true),
        ("copy", json!({"src": "a", "dest": "/b", "remote_src": true, "decrypt": false}), false),
        ("package", json!({"name": "a", "disable_recommends": false}), true),
        ("package", json!({"name": "a", "disable_recommends": false, "use": "apt"}), false),
        ("service", json!({"name": "a", "daemon_reload": true, "sleep": 1}), true),
        ("fetch", json!({"src": "a", "dest": "b", "anything": 1}), true),
    ];
    for (module, args, passes) in cases {
        let faults = project.judge(module, args.clone());
        assert_eq!(faults.is_empty(), passes, "{module} {args}: {faults}");
    }
}

#[test]
fn verdicts_follow_the_version() {
    let warn = json!({"_raw_params": "true", "warn": false});
    assert_eq!(on(13, &[]).judge("shell", warn.clone()), "");
    assert_eq!(on(14, &[]).judge("shell", warn), "`shell` has no argument `warn`");
    let null = json!({"path": null});
    assert_eq!([12, 18, 22].map(|minor| on(minor, &[]).judge("stat", null.clone()).is_empty()), [true, false, true]);
    assert_eq!(on(9, &[]).judge("stat", json!({})), "maybe: `stat` needs the argument `path`");
}

#[test]
fn a_collection_that_the_project_installs_may_be_another_release() {
    let project = TestProject { required: "community.docker", ..on(12, &[]) };
    assert!(project.judge("docker_container", json!({"name": "a", "platform": "b"})).starts_with("maybe: "));
    assert_eq!(project.judge("docker_container", json!({})), "`docker_container` needs the argument `name`");
}

#[test]
fn names_lead_through_redirects() {
    let runtime = "plugin_routing: {modules: {old: {tombstone: {removal_version: 2}}, \
        round: {redirect: acme.base.round}, mine: {redirect: ansible.builtin.sysctl}}}";
    let project = on(18, &[("acme.base/meta/runtime.yml", runtime), ("library/mount.py", "")]);
    let cases = [
        ("yum", "ansible.builtin.dnf"),
        ("acme.base.mine", "ansible.posix.sysctl"),
        ("mount", "ansible.legacy.mount"),
        ("ansible.builtin.mount", "ansible.posix.mount"),
        ("ansible.builtin.win_copy", "?"),
        ("other.tools.probe", "?"),
        ("helper", "?"),
        ("acme.base.round", "?"),
        ("acme.base.old", "the module `acme.base.old` was removed from its collection"),
        ("acme.base.none", "there is no module `acme.base.none`"),
        ("ansible.builtin.helper", "there is no module `ansible.builtin.helper`"),
        ("comand", "there is no module `comand`"),
    ];
    for (name, found) in cases {
        assert_eq!(project.find(name), found);
    }
}

#[test]
fn groups_extend_other_groups() {
    on(18, &[]).with(|modules| {
        let is_in = |name, group| modules.is_in_group(&modules.resolve(name, &[]).unwrap().unwrap(), group);
        assert_eq!(is_in("docker_container", "docker"), Some(true));
        assert_eq!(is_in("k8s", "community.docker.docker"), Some(false));
        assert_eq!(is_in("k8s", "acme.base.all"), None);
    });
}

const SHELF: &str = r#"
DOCUMENTATION = r'''
options: {name: {required: true}, colour: {choices: [red]}}
'''
STATES = ["up", 'do' "wn"]  # a comment, with (brackets
def main():
    spec = dict(name=dict(type="str", required=True), state={"choices": STATES, "default": "up"}, size=dict(type=parse))
    module = AnsibleModule(argument_spec=spec, required_if=[("state", "down", ("size",))], add_file_common_args=True)
    assert module.params["state"] in STATES
"#;

#[test]
fn a_literal_specification_is_read() {
    let windows_text = format!("\u{feff}{}", SHELF.replace('\n', "\r\n"));
    for text in [SHELF, &windows_text] {
        let project = on(18, &[("library/shelf.py", text)]);
        assert_eq!(project.judge("shelf", json!({"name": "a", "mode": "0644", "size": [1]})), "");
        assert_eq!(project.judge("shelf", json!({"name": "a", "colour": "red"})), "`shelf` has no argument `colour`");
        let down = project.judge("shelf", json!({"name": "a", "state": "down"}));
        assert_eq!(down, "`shelf` needs `size` when `state` is `down`");
    }
}

#[test]
fn a_specification_that_code_changes_leaves_only_the_documentation() {
    let changed = SHELF.replace("    module =", "    spec.update(more())\n    module =");
    let with_plugin = [("library/shelf.py", SHELF), ("action_plugins/shelf.py", "")];
    for project in [on(18, &[("library/shelf.py", &changed)]), on(18, &with_plugin)] {
        assert_eq!(project.judge("shelf", json!({"colour": "red"})), "maybe: `shelf` needs the argument `name`");
    }
    let grown = SHELF.replace("def main", "STATES.append('left')\ndef main");
    assert_eq!(on(18, &[("library/shelf.py", &grown)]).judge("shelf", json!({"name": "a", "state": "left"})), "");
}

#[test]
fn a_source_that_cannot_be_read_is_a_module_all_the_same() {
    let deep = format!("AnsibleModule({}{})", "[".repeat(5000), "]".repeat(5000));
    let doubling: String =
        (0..60).map(|n| format!("a{n} = dict(choices=a{0}, x=dict(choices=a{0}))\n", n + 1)).collect();
    for text in ["#!/bin/sh\necho '", "AnsibleModule(", ")", "x = \nAnsibleModule(x)", &deep] {
        let project = on(18, &[("library/odd.py", text)]);
        let module = project.with(|modules| modules.resolve("odd", &[])).unwrap().unwrap();
        assert_eq!(module.authority, Authority::Nothing, "{text}");
    }
    assert_eq!(on(18, &[("library/odd.py", &(doubling + "AnsibleModule(a0)"))]).find("odd"), "ansible.legacy.odd");
}

#[test]
fn sources_and_check_mode_depend_on_the_arguments() {
    on(18, &[]).with(|modules| {
        let module = |name| modules.resolve(name, &[]).unwrap().unwrap();
        let source = |name, args| local_source(&module(name), &Value::from_json(&args)).map(|source| source.name);
        assert_eq!(source("script", json!({"_raw_params": "'a b.sh' -c"})).as_deref(), Some("a b.sh"));
        assert_eq!(source("unarchive", json!({"src": "a", "copy": "no"})), None);
        assert_eq!(source("assemble", json!({"src": "a"})), None);
        let is_skipped = |name, args| in_check_mode(&module(name), &Value::from_json(&args)).is_some();
        assert!(is_skipped("tempfile", json!({})) && is_skipped("shell", json!({})));
        assert!(!is_skipped("shell", json!({"creates": "/a"})) && !is_skipped("stat", json!({})));
    });
}

/// Each line holds a version, a module, its arguments, and those for which that version of Ansible refused the call.
#[test]
fn agrees_with_the_recorded_verdicts() {
    let mut wrong = Vec::new();
    for line in include_str!("../tests/calls.jsonl").lines() {
        let (version, module, written, names): (String, String, Json, Vec<String>) =
            serde_json::from_str(line).unwrap();
        let short_name = module.rsplit('.').next().unwrap();
        // The executor carries these out, and checks their arguments as it does.
        if matches!(short_name, "assert" | "debug" | "fail" | "group_by" | "set_fact") {
            continue;
        }
        let mut args = written.as_object().cloned().unwrap_or_default();
        if let Some(text) = written.as_str() {
            let parsed = key_value::parse(text, None, traits_of(short_name).has("command")).unwrap();
            let pairs = parsed.pairs.into_iter().chain(parsed.free_form.map(|line| ("_raw_params".into(), line)));
            args.extend(pairs.map(|(name, value)| (name.to_string(), value.as_written().into())));
        }
        args.retain(|_, value| value != "{{ omit }}");
        let faults = on(version[2..].parse().unwrap(), &[]).judge(&module, args.into());
        let is_named = |name: &String| faults.contains(&format!("`{name}`"));
        if faults.is_empty() != names.is_empty() || !(names.is_empty() || names.iter().any(is_named)) {
            wrong.push(format!("{line}\n  {faults}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
