//! The rules across fields by which the CRI plugin refuses to load.

use kjinja_core::source::near_miss;

use super::config::{CRI, CRI_IMAGES, CRI_RUNTIME, Configuration};
use super::{check_choice, check_duration};
use crate::document::{Content, Field};
use crate::{Complaints, Reaction};

const DEFAULT_RUNTIME: &str = "runc";
const FIRST_RUNTIME_TYPE: &str = "io.containerd.runtime.v1.linux";
const SNAPSHOTTERS: [&str; 7] = ["overlayfs", "native", "btrfs", "zfs", "devmapper", "blockfile", "erofs"];

pub fn check(configuration: &Configuration<'_>, complaints: &mut Complaints) {
    if is_disabled(configuration) {
        return;
    }
    let runtime = configuration.cri(CRI_RUNTIME);
    let images = configuration.cri(CRI_IMAGES);
    check_duration(configuration.cri(CRI).get("stream_idle_timeout"), complaints);
    check_duration(images.get("image_pull_progress_timeout"), complaints);
    check_duration(runtime.get("drain_exec_sync_io_timeout"), complaints);
    check_default_runtime(configuration, runtime.get("containerd"), complaints);
    for (_, each) in runtime.at("containerd.runtimes").entries() {
        check_runtime(each, complaints);
    }
    for (name, table) in images.at("registry.configs").entries() {
        if let Some((_, server)) = name.split_once("://") {
            let message = "never applies, since a table of `registry.configs` is found by host and port";
            let help = format!("name it `\"{}\"`", server.trim_end_matches('/'));
            complaints.against_key(Reaction::Ignores, table, message).help(help);
        }
    }
    if configuration.is_for_containerd_2() {
        check_snapshotter(configuration, images.get("snapshotter"), complaints);
        check_containerd_2(runtime, complaints);
    } else {
        check_snapshotter(configuration, images.at("containerd.snapshotter"), complaints);
        check_containerd_1(runtime, complaints);
    }
}

fn is_disabled(configuration: &Configuration<'_>) -> bool {
    let mut disabled = configuration.root.get("disabled_plugins").items();
    disabled.any(|plugin| plugin.is_unknown() || matches!(plugin.text(), Some("cri" | CRI)))
}

fn has_text(field: Field<'_>) -> bool {
    field.text().is_some_and(|text| !text.is_empty())
}

pub fn registry_conflict(configuration: &Configuration<'_>, complaints: &mut Complaints) {
    if is_disabled(configuration) {
        return;
    }
    let plugins = configuration.root.get("plugins");
    let read = configuration.cri(CRI_IMAGES).key();
    // containerd 2 also reads the names of later versions in an older file.
    for name in ["cri", CRI, CRI_IMAGES].into_iter().skip_while(|name| *name != read) {
        let registry = plugins.get(name).get("registry");
        let folder = registry.get("config_path");
        let mirror = registry.get("mirrors").entries().min_by_key(|(_, mirror)| mirror.key_place().start);
        if let Some((_, mirror)) = mirror.filter(|_| has_text(folder)) {
            let reaction = if name == read { Reaction::Refuses } else { Reaction::MayRefuse };
            let outcome = if name == read { "containerd's" } else { "from containerd 2 on, its" };
            let message =
                format!("sets both `config_path` and `registry.mirrors`, so {outcome} CRI plugin will not load");
            complaints
                .add(reaction, String::new(), folder.place(), message)
                .beside(mirror, "a mirror")
                .help("keep one: move each mirror to a `hosts.toml` below `config_path`, or drop `config_path`");
        }
    }
}

fn check_default_runtime(configuration: &Configuration<'_>, section: Field<'_>, complaints: &mut Complaints) {
    let chosen = section.get("default_runtime_name");
    let runtimes = section.get("runtimes");
    if !configuration.is_whole || !section.at("default_runtime.runtime_type").is_empty() {
        return;
    }
    let name = match chosen.content() {
        Content::Absent => DEFAULT_RUNTIME,
        _ if let Some(name) = chosen.text() => name,
        _ => return,
    };
    // containerd 1 replaces its built-in runtime with the file's table; containerd 2 adds to it.
    let is_built_in = name == DEFAULT_RUNTIME && (runtimes.is_missing() || configuration.is_for_containerd_2());
    let is_untrusted = name == "untrusted" && !section.at("untrusted_workload_runtime.runtime_type").is_empty();
    if is_built_in || is_untrusted || !runtimes.get(name).is_missing() {
        return;
    }
    let names: Vec<_> = runtimes.entries().map(|(name, _)| name).collect();
    let help = match names.is_empty() {
        true => format!("add a table `runtimes.{name}` with its `runtime_type`"),
        false => format!("add a table `runtimes.{name}`, or make `{}` the default", names.join("` or `")),
    };
    if chosen.is_missing() {
        complaints
            .refuse(runtimes, format!("has no `{name}`, which is the default of `default_runtime_name`"))
            .help(help);
    } else if name.is_empty() {
        complaints.refuse(chosen, "is empty");
    } else {
        complaints.refuse(chosen, format!("is {}, which is not among the `runtimes`", chosen.shown())).help(help);
    }
}

fn check_runtime(runtime: Field<'_>, complaints: &mut Complaints) {
    let all_devices = runtime.get("privileged_without_host_devices_all_devices_allowed");
    let without_devices = runtime.get("privileged_without_host_devices");
    if all_devices.boolean() == Some(true) && (without_devices.is_missing() || without_devices.boolean() == Some(false))
    {
        complaints.refuse(all_devices, "is on, but `privileged_without_host_devices` is not");
    }
    // Options are decoded only when a pod starts.
    let driver = runtime.at("options.SystemdCgroup");
    if driver.is_set() && driver.boolean().is_none() {
        let message = format!("is {}, but must be `true` or `false` for a pod to start", driver.describe());
        complaints.add(Reaction::MayRefuse, driver.path(), driver.place(), message);
    }
}

/// Builds differ in their snapshotters, so only a slip in a well-known name is reported.
fn check_snapshotter(configuration: &Configuration<'_>, field: Field<'_>, complaints: &mut Complaints) {
    let Some(name) = field.text() else { return };
    if SNAPSHOTTERS.contains(&name) || !configuration.root.get("proxy_plugins").get(name).is_missing() {
        return;
    }
    let meant = if matches!(name, "overlay" | "overlay2") { Some("overlayfs") } else { near_miss(name, SNAPSHOTTERS) };
    if let Some(meant) = meant {
        let message = format!("is {}, which is neither built in nor among the `proxy_plugins`", field.shown());
        complaints
            .add(Reaction::MayRefuse, field.path(), field.place(), message)
            .help(format!("did you mean `{meant}`?"));
    }
}

fn check_containerd_1(cri: Field<'_>, complaints: &mut Complaints) {
    let section = cri.get("containerd");
    let runtimes = section.get("runtimes");
    let is_modern = |runtime: Field<'_>| {
        let kind = runtime.get("runtime_type");
        !kind.is_unknown() && kind.text() != Some(FIRST_RUNTIME_TYPE)
    };
    let outdated = format!("is set, which containerd 1 allows only for the runtime type `{FIRST_RUNTIME_TYPE}`");

    let chosen = section.get("default_runtime_name");
    let mut default = section.get("default_runtime");
    if default.get("runtime_type").is_empty() {
        default = runtimes.get(chosen.text().unwrap_or(DEFAULT_RUNTIME));
    }
    for (switch, option) in [(cri.get("systemd_cgroup"), "SystemdCgroup"), (section.get("no_pivot"), "NoPivotRoot")] {
        if switch.boolean() == Some(true) && !chosen.is_unknown() && is_modern(default) {
            complaints.refuse(switch, &outdated).help(format!("set `{option} = true` in the runtime's `options`"));
        }
    }
    for (_, runtime) in runtimes.entries().filter(|(_, runtime)| is_modern(*runtime)) {
        for (key, option) in [("runtime_engine", "BinaryName"), ("runtime_root", "Root")] {
            if has_text(runtime.get(key)) {
                complaints
                    .refuse(runtime.get(key), &outdated)
                    .help(format!("set `{option}` in the runtime's `options`"));
            }
        }
    }

    let untrusted = section.at("untrusted_workload_runtime.runtime_type");
    if has_text(untrusted) && runtimes.get("untrusted").is_set() {
        complaints
            .refuse(untrusted, "is set beside `runtimes.untrusted`")
            .beside(runtimes.get("untrusted"), "the other");
    }
    let folder = cri.at("registry.config_path");
    for (_, table) in cri.at("registry.configs").entries() {
        if has_text(folder) && table.get("tls").is_set() {
            complaints
                .refuse(
                    table.get("tls"),
                    "is set beside `config_path`, so the CRI plugin of containerd 1 will not load",
                )
                .beside(folder, "the folder of `hosts.toml` files")
                .help("move the TLS settings to the registry's `hosts.toml`");
        }
    }
}

fn check_containerd_2(runtime: Field<'_>, complaints: &mut Complaints) {
    for key in ["stats_collect_period", "stats_retention_period"] {
        check_duration(runtime.get(key), complaints);
    }
    for (_, each) in runtime.at("containerd.runtimes").entries() {
        check_choice(each.get("io_type"), &["fifo", "streaming"], complaints);
    }
    let one = runtime.at("cni.bin_dir");
    let several = runtime.at("cni.bin_dirs");
    let is_changed = several.items().any(|folder| folder.text().is_some_and(|folder| folder != "/opt/cni/bin"));
    if has_text(one) && is_changed {
        complaints.refuse(one, "is set beside `bin_dirs`").beside(several, "the other").help("keep only `bin_dirs`");
    }
}
