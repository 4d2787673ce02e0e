//! The verdicts on versions 1 and 2 are those of containerd 1.6.20; the others follow its source.

use crate::document::{Document, Gaps};
use crate::{Format, ProductFile};

const CONFIG: &str = "/etc/containerd/config.toml";
const HOSTS: &str = "/etc/containerd/certs.d/r.example/hosts.toml";

/// Each complaint's reaction and path. `CRI`, `IMAGES` and `RUNTIME` stand for the plugins' tables.
fn verdicts(dest: &str, text: &str) -> String {
    let plugins = [("CRI", "grpc.v1.cri"), ("IMAGES", "cri.v1.images"), ("RUNTIME", "cri.v1.runtime")];
    let mut text = text.to_owned();
    for (short, name) in plugins {
        text = text.replace(short, &format!("plugins.'io.containerd.{name}'"));
    }
    let documents = [Document::parse_toml(&text).unwrap()];
    let gaps = Gaps::of_placeholders(&text);
    let file = ProductFile { dest, format: Format::Toml, text: &text, gaps: &gaps, documents: &documents };
    let complaints = super::read(&file).into_iter().chain(super::registry_conflict(&file));
    let lines: Vec<_> = complaints.map(|complaint| format!("{:?} {}", complaint.reaction, complaint.path)).collect();
    let mut joined = lines.join("; ");
    for (short, name) in plugins {
        joined = joined.replace(&format!("plugins[\"io.containerd.{name}\"]"), short);
    }
    joined.trim_end().to_owned()
}

fn check(dest: &str, start: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(verdicts(dest, &format!("{start}\n{text}")), *expected, "{text}");
    }
}

#[test]
fn version_2_is_held_against_containerd_1() {
    check(
        CONFIG,
        "version = 2",
        &[
            ("[CRI]\nenable_selinux = 'false'", "Refuses CRI.enable_selinux"),
            ("[CRI]\nstream_server_port = 10010", "Refuses CRI.stream_server_port"),
            ("[CRI]\nstream_idle_timeout = '1d'", "Refuses CRI.stream_idle_timeout"),
            ("[CRI]\nstream_idle_timeout = '1h30m'", ""),
            ("[CRI]\nsystemd_cgroup = true", "Refuses CRI.systemd_cgroup"),
            ("[CRI]\nsystemd_cgroup = false", ""),
            ("[CRI.containerd]\ndefault_runtime_name = 'runc'", ""),
            ("[CRI.containerd]\ndefault_runtime_name = 'crun'", "Refuses CRI.containerd.default_runtime_name"),
            ("[CRI.containerd.runtimes.crun]", "Refuses CRI.containerd.runtimes"),
            (
                "[CRI.containerd.runtimes.runc]\nruntime_root = '/a'",
                "Refuses CRI.containerd.runtimes.runc.runtime_root",
            ),
            ("[CRI.containerd]\nsnapshotter = 'overlay'", "MayRefuse CRI.containerd.snapshotter"),
            ("[CRI.registry]\nconfig_path = '/a'\n[CRI.registry.configs.r.tls]", "Refuses CRI.registry.configs.r.tls"),
            ("[CRI.registry]\nconfig_path = '/a'\n[CRI.registry.configs.r.auth]", ""),
            ("[CRI.registry]\nconfig_path = '/a'\n[CRI.registry.mirrors.r]", "Refuses"),
            ("[CRI.registry.configs.'http://r'.tls]", "Ignores CRI.registry.configs[\"http://r\"]"),
            ("[plugins.cri]", "Refuses plugins.cri"),
            ("disabled_plugins = ['cri']", "Refuses disabled_plugins[0]"),
            ("oom_scores = 1", "Ignores oom_scores"),
            ("[debug]\nlevel = 'verbose'\nformat = ''", "Refuses debug.level"),
            ("[timeouts]\nload = '5'", "Refuses timeouts.load"),
        ],
    );
}

#[test]
fn version_3_is_held_against_containerd_2() {
    check(
        CONFIG,
        "version = 3",
        &[
            ("[RUNTIME.containerd.runtimes.crun]\nruntime_engine = ''", ""),
            ("[RUNTIME.containerd]\ndefault_runtime_name = 'crun'", "Refuses RUNTIME.containerd.default_runtime_name"),
            ("[RUNTIME.cni]\nbin_dir = '/a'\nbin_dirs = ['/b']", "Refuses RUNTIME.cni.bin_dir"),
            ("[IMAGES]\nimage_pull_progress_timeout = '5'", "Refuses IMAGES.image_pull_progress_timeout"),
            ("[IMAGES.registry]\nconfig_path = '/a'\n[IMAGES.registry.mirrors.r]", "Refuses"),
            ("[CRI.registry]\nconfig_path = '/a'\n[CRI.registry.mirrors.r]", "Ignores CRI.registry"),
            ("[CRI]\nsandbox_image = 'pause'", "Ignores CRI.sandbox_image"),
        ],
    );
}

#[test]
fn a_file_without_a_version_has_short_plugin_names() {
    let conflict = "[CRI.registry]\nconfig_path = '/a'\n[CRI.registry.mirrors.r]";
    assert_eq!(verdicts(CONFIG, conflict), "Ignores CRI; MayRefuse");
    assert_eq!(verdicts(CONFIG, &conflict.replace("CRI", "plugins.cri")), "Refuses");
    assert_eq!(verdicts(CONFIG, "disabled_plugins = ['cri']"), "");
}

#[test]
fn what_another_file_or_a_host_may_supply_is_not_missed() {
    let chosen = "[CRI.containerd]\ndefault_runtime_name = 'crun'";
    assert_eq!(verdicts("/etc/containerd/conf.d/a.toml", chosen), "");
    assert_eq!(verdicts(CONFIG, &format!("version = 2\nimports = ['conf.d/*']\n{chosen}")), "");
    assert_eq!(verdicts(CONFIG, &format!("version = 2\n{chosen}\n[CRI.containerd.runtimes.'__unknown:a__']")), "");
    assert_eq!(verdicts(CONFIG, "version = 2\n[debug]\nlevel = '__unknown:a__'"), "");
    assert_eq!(verdicts("/etc/containerd-stargz-grpc/config.toml", "debug = true"), "");
}

#[test]
fn a_registrys_hosts_are_checked() {
    check(
        HOSTS,
        "server = 'https://r.example'\n[host.m]",
        &[
            ("capabilities = ['Pull', 'resolve']\nca = 'a'\nclient = [['a', 'b'], 'c']", ""),
            ("capabilities = ['fetch']", "Refuses host.m.capabilities[0]"),
            ("capabilities = 'pull'", "Refuses host.m.capabilities"),
            ("skip_verify = 'true'", "Refuses host.m.skip_verify"),
            ("skip_evrify = true", "Ignores host.m.skip_evrify"),
            ("client = [['a']]", "Refuses host.m.client[0]"),
            ("[host.m.header]\na = 1", "Refuses host.m.header.a"),
            ("[host.'https://m:port']", "Refuses host[\"https://m:port\"]"),
            ("[host.'http://[::1]:5000/v2']", ""),
        ],
    );
}
