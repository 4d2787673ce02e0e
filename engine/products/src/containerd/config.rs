//! The frame of `config.toml`: its version, the names of its plugins, and the names and types of its fields.

use std::sync::LazyLock;

use kjinja_core::source::path;

use super::{check_choice, check_duration, refuse_type};
use crate::document::{Content, Field};
use crate::field_types::{FieldType, Mismatch};
use crate::{Complaints, Reaction};

static CONTAINERD_1: LazyLock<FieldType> = LazyLock::new(|| FieldType::from_outline(include_str!("fields-1.txt")));
static CONTAINERD_2: LazyLock<FieldType> = LazyLock::new(|| FieldType::from_outline(include_str!("fields-2.txt")));

pub const CRI: &str = "io.containerd.grpc.v1.cri";
pub const CRI_IMAGES: &str = "io.containerd.cri.v1.images";
pub const CRI_RUNTIME: &str = "io.containerd.cri.v1.runtime";
const PLUGIN_PREFIX: &str = "io.containerd.";
const NEWEST_VERSION: i64 = 4;
const LOG_LEVELS: [&str; 8] = ["trace", "debug", "info", "warn", "warning", "error", "fatal", "panic"];

pub struct Configuration<'a> {
    pub root: Field<'a>,
    pub version: i64,
    /// Whether no other file adds to it, so that what it lacks is certainly missing.
    pub is_whole: bool,
}

impl<'a> Configuration<'a> {
    /// `None` if the file is another program's, or its version is unknown.
    pub fn of(dest: &str, root: Field<'a>) -> Option<Self> {
        let plugins = root.get("plugins");
        let is_main = path::file_name(dest) == "config.toml";
        let has_plugins = plugins.entries().any(|(name, _)| name == "cri" || name.starts_with(PLUGIN_PREFIX));
        let is_in_its_place = is_main && path::file_name(path::parent(dest)) == "containerd";
        if !has_plugins && !is_in_its_place {
            return None;
        }
        let is_drop_in = path::parent(dest).ends_with(".d");
        let version = match root.get("version").content() {
            Content::Unknown => return None,
            Content::Integer(version) => version,
            // Its plugins' names tell which version it shares with the file that imports it.
            _ if plugins.get(CRI_IMAGES).is_set() || plugins.get(CRI_RUNTIME).is_set() => 3,
            Content::Absent if !is_drop_in || plugins.get("cri").is_set() => 1,
            _ => 2,
        };
        Some(Self { root, version, is_whole: !is_drop_in && root.get("imports").is_empty() })
    }

    pub fn is_for_containerd_2(&self) -> bool {
        self.version >= 3
    }

    fn fields(&self) -> &'static FieldType {
        if self.is_for_containerd_2() { &CONTAINERD_2 } else { &CONTAINERD_1 }
    }

    /// The section that holds the settings which version 3 gives to this part of the CRI plugin.
    pub fn cri(&self, part: &'static str) -> Field<'a> {
        let name = match self.version {
            ..=1 => "cri",
            2 => CRI,
            _ => part,
        };
        self.root.get("plugins").get(name)
    }

    pub fn check(&self, complaints: &mut Complaints) {
        if self.version > NEWEST_VERSION {
            let message = format!("is {}, but the newest that kjinja knows is {NEWEST_VERSION}", self.version);
            let field = self.root.get("version");
            complaints.add(Reaction::MayRefuse, field.path(), field.place(), message);
            return;
        }
        self.check_fields(complaints);
        self.check_plugin_names(complaints);
        check_choice(self.root.at("debug.level"), &LOG_LEVELS, complaints);
        check_choice(self.root.at("debug.format"), &["text", "json"], complaints);
        for (_, timeout) in self.root.get("timeouts").entries() {
            check_duration(timeout, complaints);
        }
        for (_, proxy) in self.root.get("proxy_plugins").entries() {
            check_choice(proxy.get("type"), &["snapshot", "snapshots", "content", "diff", "sandbox"], complaints);
        }
        let state = self.root.get("state");
        if state.text().is_some_and(|folder| !folder.is_empty() && Some(folder) == self.root.get("root").text()) {
            complaints.refuse(state, "is the same folder as `root`").beside(self.root.get("root"), "the root");
        }
    }

    fn check_fields(&self, complaints: &mut Complaints) {
        let mut mismatches = Vec::new();
        for (key, value) in self.root.entries() {
            match self.fields().member(key) {
                Some(plugins) if key == "plugins" && value.content() == Content::Map => {
                    self.compare_plugins(plugins, &mut mismatches);
                }
                Some(member) => member.compare(value, &mut mismatches),
                None => mismatches.push(Mismatch::UnknownKey(value, self.fields())),
            }
        }
        for mismatch in mismatches {
            match mismatch {
                Mismatch::WrongType(field, wanted) => refuse_type(field, wanted, complaints),
                Mismatch::UnknownKey(field, table) => self.unknown_key(field, table, complaints),
            }
        }
    }

    fn compare_plugins(&self, plugins: &'static FieldType, mismatches: &mut Vec<Mismatch<'a>>) {
        for (name, section) in self.root.get("plugins").entries() {
            let is_named = |plugin: &&FieldType| match self.version {
                ..=1 => plugin.name.rsplit('.').next() == Some(name),
                _ => plugin.name == name,
            };
            if let Some(plugin) = plugins.members().iter().find(is_named) {
                plugin.compare(section, mismatches);
            } else if section.is_set() && section.content() != Content::Map && !self.is_for_containerd_2() {
                mismatches.push(Mismatch::WrongType(section, "a dict"));
            }
        }
    }

    fn unknown_key(&self, field: Field<'_>, table: &FieldType, complaints: &mut Complaints) {
        let key = field.key();
        let other: &FieldType = if self.is_for_containerd_2() { &CONTAINERD_1 } else { &CONTAINERD_2 };
        let help = if let Some(meant) = table.near_miss(key) {
            Some(format!("did you mean `{meant}`?"))
        } else if key == "sandbox_image" && self.is_for_containerd_2() {
            Some(format!("set `sandbox` in `[plugins.\"{CRI_IMAGES}\".pinned_images]`"))
        } else if key == "SystemdCgroup" || key == "systemd_cgroup" {
            Some("set `SystemdCgroup` in the runtime's `options`".to_owned())
        } else if field.is_empty() || field.boolean() == Some(false) {
            // Nothing is lost.
            return;
        } else if let Some(route) = self.fields().route_to(key) {
            Some(belongs_in(&route))
        } else if other.route_to(key).is_some() && !self.is_for_containerd_2() {
            // containerd 2 reads this file too.
            return;
        } else {
            None
        };
        let message = format!("is no setting in version {} of containerd's configuration", self.version);
        complaints.against_key(Reaction::Ignores, field, message).help = help;
    }

    fn check_plugin_names(&self, complaints: &mut Complaints) {
        let sections = self.root.get("plugins").entries();
        if self.version < 2 {
            if let Some((_, section)) = sections.into_iter().find(|(name, _)| name.starts_with(PLUGIN_PREFIX)) {
                complaints
                    .against_key(Reaction::Ignores, section, "is not read by containerd 1 in a file of version 1")
                    .help("start the file with `version = 2`");
            }
            return;
        }
        let reaction = if self.is_for_containerd_2() { Reaction::Ignores } else { Reaction::Refuses };
        for (name, section) in sections {
            if !is_full_name(name) {
                let message = format!("names the plugin `{name}`, but version {} wants a full name", self.version);
                complaints.against_key(reaction, section, message).help(full_name_help(name));
            } else if let Some(meant) = self.fields().member("plugins").and_then(|plugins| plugins.near_miss(name)) {
                complaints
                    .against_key(Reaction::Ignores, section, "is no plugin")
                    .help(format!("did you mean `{meant}`?"));
            }
        }
        for item in self.root.get("disabled_plugins").items().chain(self.root.get("required_plugins").items()) {
            if let Some(name) = item.text().filter(|name| !is_full_name(name)) {
                let message = format!("is `{name}`, but version {} wants a plugin's full name", self.version);
                complaints.refuse(item, message).help(full_name_help(name));
            }
        }
    }
}

fn is_full_name(plugin: &str) -> bool {
    plugin.split('.').count() >= 4
}

fn full_name_help(name: &str) -> String {
    match name {
        "cri" => format!("write `\"{CRI}\"`"),
        "io" => format!("put the whole name in quotes, as in `[plugins.\"{CRI}\"]`"),
        _ => format!("write it like `\"{CRI}\"`"),
    }
}

fn belongs_in(route: &[&str]) -> String {
    if route.is_empty() {
        return "it belongs at the top of the file, before the first table".to_owned();
    }
    let written = |name: &&str| match *name {
        "*" => "NAME".to_owned(),
        dotted if dotted.contains('.') => format!("\"{dotted}\""),
        plain => plain.to_owned(),
    };
    let names: Vec<_> = route.iter().map(written).collect();
    format!("it belongs in `[{}]`", names.join("."))
}
