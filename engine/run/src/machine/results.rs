//! What a module returns: its documented shape with unknown values, under whatever a mock or the host's system states.

use std::rc::Rc;
use std::sync::LazyLock;

use base64::Engine;
use kjinja_core::value::{Dict, Kind, Map, TextKey, Value};
use kjinja_products::ostree;
use rustc_hash::FxHashMap;

use super::ModuleCall;
use super::shape::{ShapeBuilder, ValueShape, built_in};
use super::systems::SystemFiles;

const OS_RELEASE: [&str; 2] = ["/etc/os-release", "/usr/lib/os-release"];

static SHAPES: LazyLock<FxHashMap<String, ValueShape>> = LazyLock::new(|| {
    let groups: FxHashMap<String, ValueShape> = built_in(include_str!("data/results.yml"));
    let each = |(modules, shape): (&String, &ValueShape)| {
        modules.split(' ').map(|module| (module.to_owned(), shape.clone())).collect::<Vec<_>>()
    };
    groups.iter().flat_map(each).collect()
});

/// The result of a module that nothing answers. Unless it `is_whole`, it has only what steers the run.
pub(super) fn documented(call: &ModuleCall, is_whole: bool) -> Value {
    let builder = ShapeBuilder { from: call.span, args: Some(call.args) };
    let open = |label: &str, entries| Value::from(Dict::new(entries, Some(Rc::new(builder.unknown(label)))));
    let shape = SHAPES.get(call.module);
    let is_wanted = |key: &str| is_whole || matches!(key, "changed" | "ansible_facts");
    let entries = shape.map(|shape| builder.some_entries(shape, "", &[call.label, "."].concat(), &is_wanted));
    let mut entries = entries.unwrap_or_default();
    let changed = || builder.unknown(&[call.label, ".changed"].concat()).of_kind(Kind::Bool).into();
    entries.entry("changed".into()).or_insert_with(changed);
    if let ("getent", Some(database)) = (call.module, call.args.field("database").and_then(Value::as_str)) {
        let name = format!("getent_{database}");
        entries.insert("ansible_facts".into(), Value::record([(&*name, open(&name, Map::default()))]));
    } else if shape.is_none() && (call.module == "getent" || call.module.ends_with("_facts")) {
        entries.insert("ansible_facts".into(), open(call.module, Map::default()));
    }
    open(call.label, entries)
}

/// A stated result, with the fields that Ansible adds to every one.
pub(super) fn completed(stated: Option<&Value>) -> Value {
    let mut entries = Map::from_iter([("changed".into(), false.into())]);
    entries.extend(stated.and_then(Value::as_dict).map(|stated| Map::clone(stated)).unwrap_or_default());
    for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        if let Some(Value::Str(text)) = entries.get(&TextKey(stream)).cloned() {
            entries.entry(lines.into()).or_insert_with(|| text.lines().collect());
        }
    }
    Value::dict(entries)
}

/// What is stated, and the shape's unknowns for whatever it leaves out.
pub(super) fn overlay(shape: &Value, stated: &Value) -> Value {
    let (Some(shape), Some(stated)) = (shape.as_dict(), stated.as_dict()) else { return stated.clone() };
    // A table of which nothing is documented, such as `packages`, is complete once it is stated.
    let rest = shape.rest().filter(|_| !shape.is_empty());
    let mut entries = Map::clone(shape);
    for (key, value) in stated.iter() {
        entries.insert(key.clone(), shape.get(key).map_or_else(|| value.clone(), |shape| overlay(shape, value)));
    }
    Dict::new(entries, rest.cloned()).into()
}

/// Answers a plain read of a file that every host of a system has alike.
pub(super) fn from_system(call: &ModuleCall, files: impl FnOnce() -> Option<SystemFiles>) -> Option<Value> {
    let argument = |names: &[&str]| names.iter().find_map(|name| call.args.field(name)?.as_str());
    match call.module {
        "raw" | "command" | "shell" => {
            let (program, path) = argument(&["_raw_params", "cmd"])?.trim().split_once(' ')?;
            if !matches!(program, "cat" | "/bin/cat" | "/usr/bin/cat") || !OS_RELEASE.contains(&path.trim()) {
                return None;
            }
            let file = files()?.os_release;
            let stdout = file.shown(|text| if call.module == "raw" { text } else { text.trim_end() }.to_owned());
            Some(Value::record([
                ("changed", true.into()),
                ("rc", 0.into()),
                ("stdout", stdout),
                ("stderr", "".into()),
                ("stdout_lines", file.lines()),
            ]))
        }
        "slurp" if OS_RELEASE.contains(&argument(&["src", "path"])?) => Some(Value::record([(
            "content",
            files()?.os_release.shown(|text| base64::prelude::BASE64_STANDARD.encode(text)),
        )])),
        "stat" => {
            let exists = match argument(&["path", "dest", "name"])? {
                ostree::MARKER => files()?.is_ostree,
                path if OS_RELEASE.contains(&path) => files().map(|_| true)?,
                _ => return None,
            };
            Some(Value::record([("stat", Value::record([("exists", exists.into())]))]))
        }
        // Projects look for a line by asking, in check mode, whether it would be added.
        "lineinfile" if OS_RELEASE.contains(&argument(&["path", "dest"])?) => {
            let line = argument(&["line"]).filter(|_| argument(&["state"]).is_none_or(|state| state == "present"))?;
            Some(Value::record([("changed", (!files()?.os_release.has_line(line)).into())]))
        }
        _ => None,
    }
}
