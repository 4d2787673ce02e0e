//! The names of units and of their files.

use kjinja_core::source::path;

use crate::shell::simple_commands;

/// Each kind of unit, and its own section.
const KINDS: [(&str, &str); 11] = [
    ("service", "Service"),
    ("socket", "Socket"),
    ("timer", "Timer"),
    ("mount", "Mount"),
    ("automount", "Automount"),
    ("swap", "Swap"),
    ("path", "Path"),
    ("slice", "Slice"),
    ("target", "Target"),
    ("device", "Device"),
    ("scope", "Scope"),
];

pub struct UnitFileName<'a> {
    /// Without its kind.
    pub stem: &'a str,
    pub kind: &'static str,
    pub section: &'static str,
    pub is_drop_in: bool,
}

impl<'a> UnitFileName<'a> {
    /// `None` for systemd's other files, such as `journald.conf`.
    pub fn of(dest: &'a str) -> Option<Self> {
        let owner = drop_in_owner(dest);
        let name = owner.unwrap_or(path::file_name(dest));
        // `service.d` is for every service.
        let (stem, suffix) = name.rsplit_once('.').or(owner.map(|owner| ("", owner)))?;
        let &(kind, section) = KINDS.iter().find(|(kind, _)| *kind == suffix && *kind != "scope")?;
        Some(Self { stem, kind, section, is_drop_in: owner.is_some() })
    }

    pub fn sections(&self) -> [&'static str; 3] {
        ["Unit", self.section, "Install"]
    }
}

/// `a.service` for `a.service.d/b.conf`.
pub fn drop_in_owner(dest: &str) -> Option<&str> {
    path::file_name(path::parent(dest)).strip_suffix(".d").filter(|_| dest.ends_with(".conf"))
}

pub fn is_unit_name(name: &str) -> bool {
    if name.contains('%') {
        return true;
    }
    let Some((stem, suffix)) = name.rsplit_once('.') else { return false };
    KINDS.iter().any(|(kind, _)| *kind == suffix)
        && !stem.is_empty()
        && stem.chars().all(|c| c.is_ascii_alphanumeric() || ":_.-@\\".contains(c))
}

/// Whether it names a template, as `getty@.service` and `getty@` do.
pub fn lacks_instance(name: &str) -> bool {
    match name.split_once('@') {
        Some((prefix, rest)) if !prefix.is_empty() => {
            rest.is_empty() || KINDS.iter().any(|(kind, _)| rest.strip_prefix('.') == Some(kind))
        }
        _ => false,
    }
}

/// The name, without its kind, that a unit for this path must have.
pub fn escaped_path(absolute: &str) -> String {
    let parts: Vec<_> = absolute.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() {
        return "-".to_owned();
    }
    let mut name = String::new();
    for (index, byte) in parts.join("/").bytes().enumerate() {
        match byte {
            b'/' => name.push('-'),
            b'.' if index > 0 => name.push('.'),
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'_') => name.push(char::from(byte)),
            _ => name.push_str(&format!("\\x{byte:02x}")),
        }
    }
    name
}

/// The template that a lone call of `systemctl` would start. In a script, its failure may not matter.
pub fn template_started_by(script: &str) -> Option<String> {
    if !script.contains('@') {
        return None;
    }
    let commands = simple_commands(script);
    let [command] = &commands[..] else { return None };
    let (options, operands): (Vec<_>, Vec<_>) =
        command.unwrapped().iter().map(|word| word.text.as_str()).partition(|word| word.starts_with('-'));
    let [program, verb, units @ ..] = &operands[..] else { return None };
    let starts = match *verb {
        "start" | "restart" | "reload" | "reload-or-restart" => true,
        "enable" => options.contains(&"--now"),
        _ => false,
    };
    if path::file_name(program) != "systemctl" || !starts {
        return None;
    }
    units.iter().find(|unit| lacks_instance(unit)).map(|unit| (*unit).to_owned())
}
