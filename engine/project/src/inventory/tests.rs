use kjinja_core::source::ErrorKind;

use super::for_test::NoJinja;
use super::*;

fn load_for(version: &str, source: &str, loader: &Loader) -> Result<Inventory> {
    Inventory::for_test(version, source, loader)
}

fn load(name: &str, text: &str) -> Result<Inventory> {
    load_for("2.18", name, &Loader::for_test(&[(name, text)]))
}

fn names(inventory: &Inventory, pattern: &str) -> String {
    inventory.matching(pattern).unwrap().iter().map(|&host| &**inventory.name(host)).collect::<Vec<_>>().join(" ")
}

fn variable(inventory: &Inventory, loader: &Loader, host: &str, name: &str) -> String {
    let layers = inventory.layers(inventory.find(host).unwrap(), "/project/plays", loader).unwrap();
    layers.iter().rev().find_map(|layer| layer.get(Name::new(name))).map_or("unset".into(), |set| set.value.to_repr())
}

#[test]
fn patterns_unite_then_intersect_then_exclude() {
    let inventory = load("hosts", "[web]\nw[3:5]\n[db]\nd[a:b]\nw4\n[prod:children]\ndb\nweb").unwrap();
    for (pattern, hosts) in [
        ("prod", "da db w4 w3 w5"),
        ("!db:&web:prod", "w3 w5"),
        ("web[-1], web[0:1]", "w5 w3 w4"),
        ("d? w3", "da db w4 w3"),
        (r"~w\d$:!w4", "w3 w5"),
        ("localhost:local*:nothing", "localhost"),
    ] {
        assert_eq!(names(&inventory, pattern), hosts, "{pattern}");
    }
    assert!(inventory.matching("web[3]").is_err());
}

#[test]
fn deeper_groups_win_then_priority_then_name() {
    let text = "[b]\nh\n[a]\nh\n[z]\nh\n[z:children]\nc\n[c]\nh\n[a:vars]\nansible_group_priority=2\nx=a\ny=a\n[b:vars]\nx=b\n[c:vars]\ny=c\nz=c";
    let loader =
        Loader::for_test(&[("hosts", text), ("group_vars/all/z.yml", "z: file"), ("plays/host_vars/h", "w: 1")]);
    let inventory = load_for("2.18", "hosts", &loader).unwrap();
    assert_eq!(
        ["x", "y", "z", "w"].map(|name| variable(&inventory, &loader, "h", name)),
        ["'a'", "'c'", "'file'", "1"]
    );
}

#[test]
fn derived_values_are_shared_until_membership_changes() {
    let mut inventory = load("hosts", "lone\n[web]\nw[1:2]").unwrap();
    let [lone, w1, w2] = ["lone", "w1", "w2"].map(|name| inventory.find(name).unwrap());
    let before = inventory.groups();
    assert!(before.is_same(&inventory.groups()) && inventory.group_names(w1).is_same(&inventory.group_names(w2)));
    assert!(!inventory.add_to_group(w1, "web", &[]).unwrap() && before.is_same(&inventory.groups()));
    assert!(inventory.add_to_group(lone, "a-b", &["web"]).unwrap());
    assert_eq!(
        inventory.groups().to_repr(),
        "{'all': ['w1', 'w2', 'lone'], 'ungrouped': [], 'web': ['w1', 'w2', 'lone'], 'a-b': ['lone']}"
    );
}

#[test]
fn the_output_of_ansible_inventory_is_read() {
    let text = r#"{"_meta": {"hostvars": {"h": {"x": 1}}}, "all": {"children": ["ungrouped", "g"]}, "g": {"hosts": ["h", "i"]}}"#;
    let loader = Loader::for_test(&[("hosts.json", text)]);
    let inventory = load_for("2.18", "hosts.json", &loader).unwrap();
    assert_eq!((&*names(&inventory, "g"), &*variable(&inventory, &loader, "h", "x")), ("h i", "1"));
}

#[test]
fn a_script_is_refused_alone_and_counted_beside_hosts() {
    let loader = Loader::for_test(&[
        ("inv/cloud.py", "#!/usr/bin/env python"),
        ("inv/aws.yml", "plugin: aws_ec2"),
        ("inv/hosts", "h"),
    ]);
    let error = load_for("2.18", "inv/cloud.py", &loader).err().unwrap();
    assert!(error.help.as_ref().unwrap().contains("ansible-inventory -i inv/cloud.py --list"));
    let inventory = load_for("2.18", "inv", &loader).unwrap();
    assert_eq!(inventory.unsupported, ["inventory plugin aws_ec2 in inv/aws.yml", "inventory script inv/cloud.py"]);
    assert!(inventory.layers(HostId(0), "/project", &loader).unwrap()[0].unread.is_some());
}

#[test]
fn old_versions_skip_ini_files_in_a_folder_and_say_so() {
    let loader = Loader::for_test(&[("inv/hosts.ini", "h")]);
    assert_eq!(
        load_for("2.18", "inv", &loader).err().unwrap().message,
        "Ansible 2.18.0 skips `inv/hosts.ini` when it is given the folder"
    );
    assert_eq!(names(&load_for("2.19", "inv", &loader).unwrap(), "all"), "h");
}

#[test]
fn an_inventory_that_only_the_project_names_outside_is_refused() {
    let loader = Loader::for_test(&[("ansible.cfg", "[defaults]\ninventory = /etc/hosts"), ("/etc/hosts", "h")]);
    let config = Config::load(&loader.files, None, &[]).unwrap();
    assert_eq!(Inventory::load(&[], &loader, &config, &NoJinja).err().unwrap().kind, ErrorKind::Refused);
}

#[test]
fn mistakes_are_named_at_their_line() {
    let cases = [
        ("hosts", "\u{feff}[web]"),
        ("hosts", "[web servers]"),
        ("hosts", "[web]\nw1 ip = 1"),
        ("hosts", "[web]\nw1 a='b"),
        ("hosts", "[web]\nw[1-3]"),
        ("hosts", "w[0:999][0:999]"),
        ("hosts", "[web]\n[wbe:vars]"),
        ("hosts", "[a:children]\nb\n[b:children]\na"),
        ("hosts", "all:\n\thosts: {}"),
        ("hosts.ini", "all:\n  hosts: {}"),
        ("hosts.yml", "all:\n  hosts:\n    - h"),
        ("hosts.yml", "all:\n  hosts:\n    10.1:"),
        ("hosts.yml", "web: [h]"),
    ];
    let messages = cases.map(|(name, text)| {
        let error = load(name, text).err().unwrap();
        format!("{} {}", error.place.as_ref().unwrap().span().unwrap().line(), error.message)
    });
    insta::assert_snapshot!(messages.join("\n"), @r"
    1 Ansible misreads an INI inventory that starts with a byte order mark
    1 this is not a section's header
    2 expected `name=value` after the host
    2 a quote on this line is never closed
    2 this is not a range of hosts
    1 past the `hosts` limit of 100000 hosts in an inventory
    2 the group `wbe` has variables, but no section declares it
    4 `a` cannot be a child of `b`: it would hold itself
    2 YAML does not allow a tab here
    1 this looks like YAML, but the file is not a valid YAML inventory either
    2 `hosts` must be a dict, but this is a list
    3 a host's name must be text, but YAML reads this as a decimal number
    1 Ansible skips `web`: a group is a dict, and this is a list
    ");
}

#[test]
fn what_ansible_misreads_in_silence_is_noted() {
    let lines = |name, text| {
        let skipped = load(name, text).unwrap().skipped;
        skipped.iter().map(|note| note.place.as_ref().unwrap().span().unwrap().line()).collect::<Vec<_>>()
    };
    assert_eq!(lines("hosts", "h\n[all:vars]\na=eu # why\nb=7 # why\nc='x #y'"), [3]);
    assert_eq!(lines("hosts.yml", "all:\n  vars:\n    a=1\n  host: x\n  hosts:\n    h\n    i"), [3, 4, 6]);
}

#[test]
fn a_kubekey_cluster_becomes_kubesprays_groups_without_its_passwords() {
    let text = "apiVersion: kubekey.kubesphere.io/v1alpha2\nkind: Cluster\nspec:
  hosts:
  - {name: n1, address: 192.0.2.1, internalAddress: 10.0.0.1, password: \"hünter2\"}
  - {name: n2, address: 192.0.2.2}
  roleGroups: {etcd: [n1], control-plane: [n1], worker: ['n[1:2]']}\n---\nkind: Other";
    let inventory = load("cluster.yaml", text).unwrap();
    assert_eq!(
        inventory.group_names(HostId(0)).to_repr(),
        "['etcd', 'k8s_cluster', 'kube_control_plane', 'kube_node']"
    );
    assert_eq!(
        [0, 1].map(|host| inventory.machine(HostId(host))?.interfaces()),
        [Some(("192.0.2.1", "10.0.0.1")), None]
    );
    assert!(!inventory.clusters[0].host_list.hosts[0].span.file.text.contains("nter2"));
    let broken = load("cluster.yaml", &text.replace("2\"}", "2}")).err().unwrap();
    assert!(broken.place.as_ref().unwrap().span().unwrap().file.is_secret);
}
