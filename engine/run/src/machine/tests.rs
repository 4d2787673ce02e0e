use insta::assert_snapshot;
use kjinja_core::source::Error;
use serde_json::json;

use super::*;

const HOSTS: &str = "[web]\nweb1\nweb2.lab.example\n[db]\ndb1\n";

struct Bench {
    machines: Machines,
    inventory: Inventory,
}

fn bench(files: &[(&str, &str)], request: serde_json::Value) -> Result<Bench> {
    let loader = Loader::for_test(&[&[("hosts.ini", HOSTS)], files].concat());
    let inventory = Inventory::for_test("2.18", "hosts.ini", &loader)?;
    let machines = Machines::new(&serde_json::from_value(request).unwrap(), &loader, &inventory)?;
    machines.check_used()?;
    Ok(Bench { machines, inventory })
}

fn refusal(files: &[(&str, &str)], request: serde_json::Value) -> String {
    let error: Error = bench(files, request).err().unwrap();
    let place = error.place.as_ref().and_then(|place| place.span()).map(|span| format!("{span:?} "));
    format!("{}{}; {}", place.unwrap_or_default(), error.message, error.help.as_deref().unwrap_or("-"))
}

impl Bench {
    fn gather(&self, name: &str, ip: Option<&str>, args: serde_json::Value) -> Option<Facts> {
        let id = self.inventory.find(name).unwrap();
        let host = Identity { id, name: name.into(), ip: ip.map(str::to_owned), ansible_host: None };
        self.machines.gather(&host, Value::from_json(&args).as_dict().unwrap())
    }

    fn facts(&self, name: &str) -> serde_json::Value {
        self.gather(name, None, json!({})).unwrap().values.to_json()
    }

    fn run(&self, host_name: &str, task_name: &str, module: &str, args: serde_json::Value) -> Value {
        let (host, args) = (self.inventory.find(host_name).unwrap(), &Value::from_json(&args));
        self.machines
            .run_module(&ModuleCall {
                host,
                host_name,
                task_name,
                module,
                args,
                label: "out",
                span: None,
                is_read: true,
                is_delegated: false,
            })
            .result
    }
}

fn names(facts: &Facts) -> String {
    facts.values.as_dict().unwrap().keys().map(Value::to_text).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_system_has_facts_and_an_os_release_on_both_architectures() {
    for (system, _) in systems() {
        for (suffix, architecture) in [("", "x86_64"), ("-arm64", "aarch64")] {
            let bench = bench(&[], json!({"systems": [format!("{system}{suffix}")]})).unwrap();
            let facts = bench.facts("web1");
            assert_eq!(facts["ansible_architecture"], architecture);
            let read = bench.run("web1", "", "raw", json!({"_raw_params": "cat /etc/os-release"})).to_json();
            let text = format!("{}{}", read["stdout_lines"], facts["ansible_kernel"]);
            assert!(text.contains("VERSION_ID=") && !text.contains('{'), "{text}");
        }
    }
}

#[test]
fn a_later_system_wins_on_its_hosts() {
    let bench = bench(&[], json!({"systems": ["debian-12", "rocky-8:db"]})).unwrap();
    assert_eq!(bench.facts("web1")["ansible_distribution_release"], "bookworm");
    assert_eq!(bench.facts("db1")["ansible_distribution_major_version"], "8");
    assert_eq!(bench.facts("db1")["ansible_selinux"]["mode"], "enforcing");
}

#[test]
fn a_profile_takes_its_names_and_address_from_the_inventory() {
    let bench = bench(&[], json!({})).unwrap();
    let facts = bench.gather("web2.lab.example", Some("10.1.2.3"), json!({})).unwrap().values;
    assert_eq!(facts.field("ansible_hostname"), Some(&"web2".into()));
    assert_eq!(facts.field("ansible_domain"), Some(&"lab.example".into()));
    assert_eq!(facts.field("ansible_default_ipv4").unwrap().field("address"), Some(&"10.1.2.3".into()));
    assert!(facts.field("ansible_memtotal_mb").unwrap().has_unknown());
    assert!(facts.field("ansible_local").unwrap().has_unknown());
    assert_ne!(bench.facts("web1")["ansible_all_ipv4_addresses"], bench.facts("db1")["ansible_all_ipv4_addresses"]);
}

#[test]
fn hosts_on_one_system_share_its_facts() {
    let bench = bench(&[], json!({})).unwrap();
    let [web, db] = ["web1", "db1"].map(|host| bench.gather(host, None, json!({})).unwrap().values);
    assert!(web.field("ansible_python").unwrap().is_same(db.field("ansible_python").unwrap()));
}

#[test]
fn only_interfaces_may_be_further_facts() {
    for name in [
        "ansible_eth1",
        "ansible_enp0s8",
        "ansible_br_ex",
        "ansible_bond0_100",
        "ansible_mgmt",
        "ansible_en0",
        "ansible_public_net",
    ] {
        assert!(profile::may_be_fact(name), "{name}");
    }
    for name in ["ansible_host", "ansible_ssh_host", "ansible_os_famly", "ansible_kernal", "ansible_mounts", "eth1"] {
        assert!(!profile::may_be_fact(name), "{name}");
    }
}

#[test]
fn subsets_and_filters_select_facts() {
    let bench = bench(&[], json!({})).unwrap();
    let gather = |args| bench.gather("web1", None, args).unwrap();
    let routes = gather(json!({"gather_subset": "!all,!min,network", "filter": "ansible_default_ip*"}));
    assert_snapshot!(names(&routes), @"ansible_default_ipv6 ansible_default_ipv4");
    assert!(!routes.is_open && gather(json!({})).is_open && gather(json!({"filter": "ansible_bond0"})).is_open);
    assert_snapshot!(names(&gather(json!({"gather_subset": ["!all"], "filter": ["mem*", "os_family"]}))), @"ansible_os_family");
    assert_snapshot!(names(&gather(json!({"gather_subset": "mounts", "filter": "mounts"}))), @"ansible_mounts");
}

#[test]
fn subsets_choose_collectors_as_ansible_does() {
    let bench = bench(&[], json!({})).unwrap();
    let filter = ["memtotal_mb", "os_family", "kernel", "fips", "is_chroot", "interfaces"];
    let gather =
        |subset| names(&bench.gather("web1", None, json!({"gather_subset": subset, "filter": filter})).unwrap());
    assert_snapshot!(gather("!network"), @"ansible_os_family ansible_kernel ansible_fips");
    assert_snapshot!(gather("!all,!min,network"), @"ansible_os_family ansible_kernel ansible_interfaces");
    assert_snapshot!(gather("!all,!min,mounts"), @"ansible_kernel ansible_memtotal_mb");
    assert_snapshot!(gather("all,!min,!hardware"), @"ansible_os_family ansible_kernel ansible_is_chroot ansible_interfaces");
    let check =
        |subset| bench.machines.check_subsets(Value::from_json(&json!({"gather_subset": subset})).as_dict().unwrap());
    assert!(check("!netwrok,os_family").is_ok());
    assert_eq!(check("netwrok").unwrap_err().help.as_deref(), Some("did you mean `network`?"));
}

#[test]
fn a_line_that_a_partly_known_os_release_lacks_is_not_absent() {
    let lacks = |system, line| {
        let bench = bench(&[], json!({"systems": [system]})).unwrap();
        let result = bench.run("web1", "", "lineinfile", json!({"path": "/etc/os-release", "line": line}));
        result.field("changed").filter(|changed| !changed.has_unknown()).cloned()
    };
    assert_eq!(lacks("centos-9", "NAME=\"CentOS Stream\""), Some(false.into()));
    assert_eq!(lacks("centos-7", "PLATFORM_ID=\"platform:el7\""), Some(true.into()));
    assert_eq!(lacks("flatcar", "ID=debian"), Some(true.into()));
    assert_eq!(lacks("flatcar", "SYSEXT_LEVEL=1.0"), None);
}

#[test]
fn faults_change_the_hosts_that_they_name() {
    let faults = ["no-default-route:web1", "low-memory:web1", "ipv6-only:db", "no-facts:web2*"];
    let bench = bench(&[], json!({"faults": faults})).unwrap();
    assert_eq!(bench.facts("web1")["ansible_default_ipv4"], json!({}));
    assert_eq!(bench.facts("web1")["ansible_memtotal_mb"], 512);
    assert_eq!(bench.facts("db1")["ansible_all_ipv4_addresses"], json!([]));
    assert!(bench.facts("db1")["ansible_default_ipv6"]["address"].as_str().unwrap().starts_with("2001:db8::"));
    assert!(bench.gather("web2.lab.example", None, json!({})).is_none());
}

#[test]
fn two_nics_give_every_host_the_same_default_address() {
    let bench = bench(&[], json!({"faults": ["two-nics"]})).unwrap();
    let web = bench.gather("web1", Some("10.1.2.3"), json!({})).unwrap().values.to_json();
    assert_eq!(web["ansible_all_ipv4_addresses"][1], "10.1.2.3");
    assert_eq!(bench.facts("db1")["ansible_default_ipv4"]["address"], "10.0.2.15");
    let shared = bench.machines.shared_address(bench.inventory.find("web1").unwrap(), "web1");
    assert_eq!(shared, Some(("10.0.2.15".into(), "db1".into())));
}

#[test]
fn wrong_names_and_patterns_are_refused() {
    assert_snapshot!(refusal(&[], json!({"systems": ["rocky8"]})),
        @"there is no built-in system `rocky8`; use one of `rocky-8`, `rocky-9`, `rocky-10`");
    assert_snapshot!(refusal(&[], json!({"faults": ["two-nic"]})),
        @"there is no built-in fault `two-nic`; did you mean `two-nics`?");
    assert_snapshot!(refusal(&[], json!({"faults": ["two-nics:cache"]})),
        @"in `two-nics:cache`, the pattern `cache` matches no host; -");
}

#[test]
fn given_facts_are_read_in_every_form() {
    let forms = [
        ("facts/web1.json", "\u{feff}{\r\n\t\"ansible_facts\": {\"ansible_os_family\": \"Suse\"}}\r\n"),
        ("facts/web1", r#"{"ansible_os_family": {"__ansible_unsafe": "Suse"}}"#),
        (
            "facts/s1_web1",
            r#"{"__payload__": "{\"ansible_os_family\": {\"value\": \"Suse\", \"__ansible_type\": \"s\"}}"}"#,
        ),
        (
            "facts",
            "[WARNING]: x\r\n\u{1b}[0;32mweb1 | SUCCESS => {\u{1b}[0m\r\n\"ansible_facts\": {\"ansible_os_family\": \"Suse\"}}\r\n",
        ),
        ("facts", r#"{"web1": {"os_family": "Suse"}}"#),
    ];
    for file in forms {
        let bench = bench(&[file], json!({"facts": ["facts"]})).unwrap();
        let facts = json!({"ansible_os_family": "Suse", "gather_subset": ["all"], "module_setup": true});
        assert_eq!(bench.facts("web1"), facts, "{file:?}");
        assert_eq!(bench.facts("db1")["ansible_distribution"], "Ubuntu");
    }
}

#[test]
fn a_host_recorded_as_unreachable_has_no_facts() {
    let bench = bench(&[("all.txt", "db1 | UNREACHABLE! => {\"unreachable\": true}")], json!({"facts": ["all.txt"]}));
    assert!(bench.unwrap().gather("db1", None, json!({})).is_none());
}

#[test]
fn unusable_facts_are_refused() {
    assert_snapshot!(refusal(&[("f/web1", "{\n\"a\": 1,\n}")], json!({"facts": ["f"]})),
        @"/project/f/web1:3:1 these facts are not valid JSON: trailing comma; -");
    assert_snapshot!(refusal(&[("f/other.json", "{}")], json!({"facts": ["f"]})),
        @"`f` holds the facts of no host in the inventory; name each file after its host, as `node1.json`");
    assert!(refusal(&[("f/web1", "")], json!({"facts": ["f"]})).contains("not facts that Ansible gathered"));
}

#[test]
fn given_facts_answer_reads_of_os_release() {
    let facts = r#"{"ansible_distribution": "Rocky", "ansible_distribution_version": "8.7"}"#;
    let bench = bench(&[("web1", facts)], json!({"facts": ["web1"]})).unwrap();
    let read = bench.run("web1", "", "command", json!({"_raw_params": "cat /etc/os-release"})).to_json();
    assert!(read["stdout_lines"].as_array().unwrap().contains(&json!("VERSION_ID=\"8.7\"")));
    let piped = bench.run("web1", "", "shell", json!({"_raw_params": "cat /etc/os-release | grep ID"}));
    assert!(piped.field("stdout").unwrap().has_unknown());
}

#[test]
fn an_unmocked_module_has_its_documented_shape() {
    let bench = bench(&[], json!({})).unwrap();
    let result = bench.run("web1", "", "command", json!({}));
    assert_eq!(result.field("rc").unwrap().usual(), Some(0.into()));
    assert_eq!(result.field("stdout").unwrap().to_text(), "__unknown:out.stdout__");
    assert!(result.field("failed").is_none() && result.as_dict().unwrap().rest().is_some());
    let users = bench.run("web1", "", "getent", json!({"database": "passwd"}));
    assert!(users.field("ansible_facts").unwrap().field("getent_passwd").unwrap().has_unknown());
}

const MOCKS: &str = r#"
mocks:
  - {task: Get *, hosts: "db*", result: {stdout: "a\n{{ b }}"}}
  - {module: ansible.builtin.stat, args: {path: [/x, /etc/*]}, result: {stat: {exists: yes}}}
  - {lookup: password, result: open}
"#;

#[test]
fn what_a_mock_leaves_out_is_unknown() {
    let bench = bench(&[("m.yml", MOCKS)], json!({"mocks": ["m.yml"]})).unwrap();
    assert_eq!(bench.run("db1", "Get it", "shell", json!({})).to_json()["stdout_lines"], json!(["a", "{{ b }}"]));
    assert!(bench.run("web1", "Get it", "shell", json!({})).field("stdout").unwrap().has_unknown());
    let stat = bench.run("web1", "", "stat", json!({"path": "/etc/a/b"})).field("stat").unwrap().clone();
    assert_eq!(stat.field("exists"), Some(&true.into()));
    assert!(stat.field("isdir").unwrap().has_unknown());
    assert_eq!(bench.machines.remarks(&Files::for_test(&[])), ["These mocks answered nothing: m.yml:5."]);
    assert_eq!(bench.machines.lookup("password"), Some("open".into()));
}

#[test]
fn exact_mocks_leave_nothing_unknown() {
    let bench = bench(&[("m.yml", &format!("exact: true{MOCKS}"))], json!({"mocks": ["m.yml"]})).unwrap();
    assert_eq!(bench.run("web1", "", "stat", json!({"path": "/y"})).to_json(), json!({"changed": false}));
    assert_eq!(bench.run("web1", "", "stat", json!({"path": "/x"})).to_json()["stat"], json!({"exists": true}));
}

#[test]
fn a_mistake_in_mocks_is_refused_at_its_place() {
    let mistake = |text| refusal(&[("m.yml", text)], json!({"mocks": ["m.yml"]}));
    assert_snapshot!(mistake("mocks:\n  - {host: a, result: {}}"),
        @"/project/m.yml:2:6 a mock has no key `host`; did you mean `hosts`?");
    assert_snapshot!(mistake("mocks:\n  - task: a"), @"/project/m.yml:2:5 this mock has no `result`; -");
    assert_snapshot!(mistake("- task: a"),
        @"/project/m.yml:1:1 a file of mocks must be a dict, but this is a list; its keys are `exact`, `mocks`");
}
