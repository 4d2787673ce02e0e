use std::rc::Rc;

use kjinja_core::key_value;
use kjinja_core::source::MemoryWorld;

use super::*;

fn world(files: &[(&str, &str)], env: &[(&str, &str)]) -> Files {
    let mut world = MemoryWorld::new("/project");
    files.iter().for_each(|(path, text)| world.insert(path, *text));
    [("HOME", "/home/me")].iter().chain(env).for_each(|(name, value)| world.set_env(name, value));
    Files::new(Rc::new(world), Rc::default(), Rc::default())
}

fn load(files: &Files) -> Result<Config> {
    Config::load(files, None, &["/project/plays".to_owned()])
}

#[test]
fn the_environment_wins_over_the_file() {
    let text =
        "[defaults]\r\nRoles_Path: a:../b ; why\r\ngathering = smart\r\nansible_managed = \"one\r\n  two # kept\"\r\n";
    let config = load(&world(&[("ansible.cfg", text)], &[("ANSIBLE_GATHERING", "explicit")])).unwrap();
    assert_eq!(config.roles_path, ["/project/a", "/b"]);
    assert_eq!((config.gathering, &*config.ansible_managed), (Gathering::Explicit, "one\ntwo # kept"));
}

#[test]
fn a_file_that_ansible_refuses_is_refused_at_its_line() {
    for (text, line, cause) in [
        ("\u{feff}[defaults]", 1, "byte order mark"),
        ("forks = 1", 1, "section"),
        ("[defaults]\nforks = 1\nFORKS = 2", 3, "twice"),
        ("[defaults]\n\nforks = 1 # few", 3, "an integer"),
    ] {
        let error = load(&world(&[("ansible.cfg", text)], &[])).err().unwrap();
        assert!(error.message.contains(cause), "{}", error.message);
        assert_eq!(error.place.as_ref().unwrap().span().unwrap().line(), line);
    }
}

#[test]
fn the_projects_own_file_opens_no_outside_folder() {
    let text =
        "[defaults]\nhome = /srv\nroles_path = /etc:$TOKEN\ninventory = /opt/hosts\nvault_password_file = ~/.pass";
    let files =
        world(&[("ansible.cfg", text), ("/opt/hosts", "")], &[("TOKEN", "secret"), ("ANSIBLE_CONFIG", "ansible.cfg")]);
    assert_eq!(load(&files).unwrap().roles_path, ["/etc", "/project/$TOKEN"]);
    for path in ["/etc/passwd", "/srv/collections", "/opt/hosts", "/home/me/.pass"] {
        assert!(!files.is_allowed(path), "{path}");
    }
}

#[test]
fn the_users_settings_and_the_default_folders_are_allowed() {
    let collection = "/venv/lib/python3.12/site-packages/ansible_collections/a/b/MANIFEST.json";
    let files = world(
        &[("/home/me/.ansible.cfg", "[defaults]\nroles_path = mine"), ("/sites/hosts", ""), (collection, "")],
        &[("ANSIBLE_INVENTORY", "/sites/hosts"), ("VIRTUAL_ENV", "/venv")],
    );
    assert_eq!(load(&files).unwrap().collections_paths.last().unwrap(), "/venv/lib/python3.12/site-packages");
    for path in ["/home/me/mine/r", "/home/me/.ansible/collections/x", "/sites/group_vars", collection] {
        assert!(files.is_allowed(path), "{path}");
    }
    assert!(!files.is_allowed("/home/me/.ansible.cfg") && !files.is_allowed("/venv/pip.conf"));
}

#[test]
fn the_version_comes_from_the_project() {
    let version = |files: &[(&str, &str)]| load(&world(files, &[])).unwrap().version.to_string();
    let runtime = ("meta/runtime.yml", "requires_ansible: '>=2.16.4,<2.17'");
    assert_eq!(version(&[("requirements.txt", "ansible==5.7.1\nansible-core==2.12.5 # pinned")]), "2.12.5");
    assert_eq!(version(&[("requirements.txt", "ansible-lint==6.0\nansible == 9.1.0\r\n"), runtime]), "2.16.4");
    assert_eq!(version(&[("requirements.txt", "-r base.txt"), ("base.txt", "ansible-core<2.18")]), "2.17.0");
    assert_eq!(version(&[runtime]), "2.16.4");
    assert_eq!(version(&[(".gitmodules", "\tpath = k"), ("k/requirements.txt", "ansible==11.13.0")]), "2.18.13");
    assert_eq!(version(&[("requirements.txt", "ansible")]), Version::NEWEST.to_string());
}

#[test]
fn a_requested_version_must_be_one() {
    let files = world(&[("requirements.txt", "ansible-core==2.16.4")], &[]);
    let version =
        |text| Config::load(&files, Some(text), &["/project".to_owned()]).ok().map(|config| config.version.to_string());
    assert_eq!(["2.16", "2.19", "2.8", "2.x"].map(version), [Some("2.16.4".into()), Some("2.19.0".into()), None, None]);
}

#[test]
fn key_values_split_as_in_ansible() {
    let parsed = |text: &str, keeps_free_form| {
        let parsed = key_value::parse(text, None, keeps_free_form).unwrap();
        let pairs = parsed.pairs.iter().map(|(key, value)| format!("{key}=<{}> ", value.as_written().unwrap()));
        pairs.collect::<String>() + parsed.free_form.as_ref().and_then(Value::as_written).unwrap_or("")
    };
    assert_eq!(parsed("a=1  b  c\nd e='x  y'", false), "a=<1> e=<x  y> b  c\nd");
    assert_eq!(parsed(r#"a={{ x  y }} b="\"\x41\d" c\=d =e"#, false), r#"a=<{{ x  y }}> b=<"A\d> c=d =e"#);
    assert_eq!(parsed("make A=b \\\n \"c\\n\" chdir=/src", true), "chdir=</src> make A=b \"c\\n\"");
    assert_eq!(parsed("if x; then\n  y\nfi\n", true), "if x; then\n  y\nfi\n");
    assert!(key_value::parse("echo it's", None, true).unwrap_err().message.contains("`'` is never closed"));
}
