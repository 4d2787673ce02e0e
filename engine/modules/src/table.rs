//! Reads one entry of the built-in table, for one version of Ansible. Nothing else of it is ever parsed.
//!
//! `scripts/module-table` writes a file for each collection, with an entry `[name]` for each module, and these lines:
//!
//! | line | meaning |
//! | --- | --- |
//! | `!module` | the collection has this module; the lines that describe it count only then |
//! | `!redirect NAME`, `!moved COLLECTION` | it leads to another module, or to its namesake in another collection |
//! | `!removed` | its name is a tombstone |
//! | `!elsewhere` | under `[prefix_*]`: such short names lead to collections outside the table |
//! | `!action`, `!open`, `!no-check-mode` | it has an action plugin; has no specification; is skipped by `--check` |
//! | `NAME TYPE[:ELEMENTS] WORD...` | an option; `mounts/target` is one inside another |
//! | `!exclusive`, `!together`, `!one-of`, then `NAMES` | a rule between options, after `mounts/` for inner ones |
//! | `!if NAMES OPTION VALUE`, `!if-any ...`, `!by NAMES OPTION` | all or any of the names are needed in that case |
//! | `>FIELD [TYPE]` | a field of its result |
//! | `!members NAMES`, `!extends GROUPS` | under `[group/name]`: an action group |
//! | `!release VERSION` | under `[]`: the collection's own version |
//!
//! A line that ends in `@-13,16-` holds up to ansible-core 2.13 and from 2.16. A value that is no plain word is JSON.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::OnceLock;

use kjinja_core::dialect::Version;
use kjinja_core::value::{Kind, Unknown, Value};
use rustc_hash::FxHashMap;

use crate::convert::OptionType;
use crate::module::{KnownModule, ResultField};
use crate::spec::{ArgumentSpec, ModuleOption, OptionRule, OptionRuleKind};

/// The minor versions of ansible-core that the table was made from.
pub(crate) const MINORS: RangeInclusive<u32> = 12..=Version::NEWEST.minor;

macro_rules! collections {
    ($($name:literal),*) => {
        pub(crate) static COLLECTIONS: &[(&str, &str)] = &[$(($name, include_str!(concat!("../data/", $name, ".txt")))),*];
    };
}

collections!(
    "ansible.builtin",
    "ansible.posix",
    "ansible.mysql",
    "community.mysql",
    "community.postgresql",
    "community.crypto",
    "community.docker",
    "community.general",
    "kubernetes.core"
);

/// One collection, as one version of Ansible ships it.
#[derive(Clone, Copy)]
pub(crate) struct ModuleTable {
    collection: &'static str,
    text: &'static str,
    minor: u32,
}

#[derive(Clone)]
pub(crate) enum TableEntry {
    Module(Rc<KnownModule>),
    Redirect(String),
    Removed,
    Absent,
}

impl ModuleTable {
    pub fn of(collection: &str, minor: u32) -> Option<Self> {
        let &(collection, text) = COLLECTIONS.iter().find(|(name, _)| *name == collection)?;
        Some(Self { collection, text, minor })
    }

    pub fn in_version(self, minor: u32) -> Self {
        Self { minor, ..self }
    }

    /// The text that follows each heading. A collection is split when it is first needed.
    fn entries(self) -> &'static FxHashMap<&'static str, &'static str> {
        static SPLIT: [OnceLock<FxHashMap<&str, &str>>; COLLECTIONS.len()] =
            [const { OnceLock::new() }; COLLECTIONS.len()];
        let position = COLLECTIONS.iter().position(|(name, _)| *name == self.collection).unwrap_or_default();
        SPLIT[position]
            .get_or_init(|| self.text.split("\n[").skip(1).filter_map(|entry| entry.split_once("]\n")).collect())
    }

    /// The lines of an entry that hold in this version.
    fn lines(self, name: &str) -> impl Iterator<Item = &'static str> + use<> {
        let entry = self.entries().get(name).copied().unwrap_or_default();
        entry.lines().filter_map(move |line| self.holding(line))
    }

    fn holding(self, line: &'static str) -> Option<&'static str> {
        let Some((fact, ranges)) = line.rsplit_once('@').filter(|(fact, _)| fact.ends_with(' ')) else {
            return Some(line);
        };
        let covers = |(first, last): (&str, &str)| {
            (first.parse().unwrap_or(0)..=last.parse().unwrap_or(u32::MAX)).contains(&self.minor)
        };
        ranges.split(',').filter_map(|range| range.split_once('-')).any(covers).then_some(fact.trim_end())
    }

    /// What follows a word such as `!release` in an entry.
    pub fn fact(self, entry: &str, word: &str) -> Option<&'static str> {
        self.lines(entry).find_map(|line| line.strip_prefix(word)).map(str::trim_start)
    }

    pub fn module_names(self) -> Vec<&'static str> {
        let mut names = Vec::new();
        let mut entry = "";
        for line in self.text.lines() {
            if let Some(name) = line.strip_prefix('[') {
                entry = name.trim_end_matches(']');
            } else if line.starts_with("!module") && self.holding(line).is_some() {
                names.push(entry);
            }
        }
        names
    }

    pub fn listing(self, name: &str) -> TableEntry {
        thread_local! {
            /// By the collection, the entry and the version.
            static READ: RefCell<FxHashMap<(&'static str, &'static str, u32), TableEntry>> = RefCell::default();
        }
        let Some((name, _)) = self.entries().get_key_value(name) else { return TableEntry::Absent };
        let key = (self.collection, *name, self.minor);
        READ.with_borrow_mut(|read| read.entry(key).or_insert_with(|| self.read_entry(name)).clone())
    }

    fn read_entry(self, name: &str) -> TableEntry {
        let lines: Vec<_> = self.lines(name).collect();
        if lines.contains(&"!module") {
            return TableEntry::Module(Rc::new(self.module(name, &lines)));
        }
        for line in lines {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("!redirect", target) => return TableEntry::Redirect(target.to_owned()),
                ("!moved", collection) => return TableEntry::Redirect(format!("{collection}.{name}")),
                ("!removed", _) => return TableEntry::Removed,
                _ => {}
            }
        }
        TableEntry::Absent
    }

    fn module(self, name: &str, lines: &[&'static str]) -> KnownModule {
        let mut module =
            KnownModule { collection: self.collection.into(), short_name: name.into(), ..KnownModule::default() };
        module.has_action = lines.contains(&"!action");
        module.lacks_check_mode = lines.contains(&"!no-check-mode");
        module.result = lines.iter().filter_map(|line| line.strip_prefix('>')).map(result_field).collect();
        if !lines.contains(&"!open") {
            module.spec = Some(spec_from(lines.iter().copied().filter(|line| !line.starts_with('>'))));
        }
        module
    }
}

fn result_field(line: &'static str) -> ResultField {
    let (path, kind) = line.split_once(' ').unwrap_or((line, ""));
    let kind = match kind {
        "str" => Some(Kind::Text),
        "bool" => Some(Kind::Bool),
        "int" => Some(Kind::Int),
        "list" => Some(Kind::List),
        "dict" => Some(Kind::Dict),
        _ => None,
    };
    ResultField { path, kind }
}

pub(crate) fn spec_from<'a>(lines: impl Iterator<Item = &'a str>) -> ArgumentSpec {
    let mut spec = ArgumentSpec::default();
    for line in lines {
        let (head, rest) = line.split_once(' ').unwrap_or((line, ""));
        add_line(&mut spec, head, rest);
    }
    spec
}

fn add_line(spec: &mut ArgumentSpec, head: &str, rest: &str) {
    if let Some((outer, inner)) = head.split_once('/') {
        let outer = name_from(outer);
        if let Some(option) = spec.options.iter_mut().rfind(|option| option.name == outer) {
            add_line(option.inner.get_or_insert_default(), inner, rest);
        }
    } else if head.starts_with('!') {
        spec.rules.extend(rule_from(head, rest));
    } else {
        spec.options.push(option_from(head, rest));
    }
}

fn rule_from(head: &str, rest: &str) -> Option<OptionRule> {
    let mut words = rest.split(' ');
    let names = words.next()?;
    let kind = match head {
        "!exclusive" => OptionRuleKind::Exclusive,
        "!together" => OptionRuleKind::Together,
        "!one-of" => OptionRuleKind::OneOf,
        "!if" => OptionRuleKind::AllIf(name_from(words.next()?), value_from(words.next()?)),
        "!if-any" => OptionRuleKind::AnyIf(name_from(words.next()?), value_from(words.next()?)),
        "!by" => OptionRuleKind::NeededBy(name_from(words.next()?)),
        _ => return None,
    };
    Some(OptionRule { kind, names: names.split(',').map(name_from).collect() })
}

fn option_from(name: &str, rest: &str) -> ModuleOption {
    let mut words = rest.split(' ');
    let types = words.next().unwrap_or_default();
    let (kind, elements) = types.split_once(':').unwrap_or((types, "raw"));
    let mut option = ModuleOption {
        name: name_from(name),
        kind: OptionType::named(kind),
        elements: OptionType::named(elements),
        ..ModuleOption::default()
    };
    for word in words {
        match word.split_once('=').unwrap_or((word, "")) {
            ("required", _) => option.is_required = true,
            ("fallback", _) => option.has_fallback = true,
            ("no_log", _) => option.is_secret = true,
            ("apply_defaults", _) => option.applies_defaults = true,
            ("default", "") => option.default = Some(Unknown::new("default", None).into()),
            ("default", value) => option.default = Some(value_from(value)),
            ("aka", names) => option.aliases = names.split(',').map(name_from).collect(),
            ("choices", values) => option.choices = Some(values.split_terminator(',').map(value_from).collect()),
            _ => {}
        }
    }
    option
}

fn value_from(word: &str) -> Value {
    let is_plain = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if is_plain && !matches!(word, "true" | "false" | "null") {
        return word.into();
    }
    serde_json::from_str(word).map_or_else(|_| word.into(), |json| Value::from_json(&json))
}

fn name_from(word: &str) -> Rc<str> {
    value_from(word).to_shared_text()
}
