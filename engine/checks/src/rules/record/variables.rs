//! The variables of a record: where each is set, and which calls it reaches.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Files, Result, path};
use kjinja_core::value::{Definition, Holds, Kind, Name, NameMap, Pending, Rung, Value, attempt};
use kjinja_run::executor::Moment;
use rustc_hash::{FxHashMap, FxHashSet};

use super::digest_of;
use crate::record::{Evaluated, RecordedCall, RecordedSetting, RecordedVariable};
use crate::rules::cause::variables_in;
use crate::rules::{Ending, location};
use crate::secrets;

/// A longer value does not fit a line of a summary.
const LONGEST_SHOWN: usize = 60;

pub(super) type ReadNames = Rc<[Name]>;

#[derive(Default)]
pub(super) struct VariableTable {
    variables: NameMap<RecordedVariable>,
    /// By a digest of a task and the names that it read by itself. Hosts seldom differ in what those are built from.
    behind: FxHashMap<u64, ReadNames>,
    /// For each name that a task sets: what those tasks read.
    made_from: NameMap<IndexSet<Name>>,
}

impl VariableTable {
    fn entry(&mut self, name: Name) -> &mut RecordedVariable {
        let new = || RecordedVariable { name: name.text().to_string(), ..RecordedVariable::default() };
        self.variables.entry(name).or_insert_with(new)
    }

    /// What a task has read so far, and all that this is built from.
    pub fn read_at(&mut self, at: Moment<'_>) -> ReadNames {
        self.behind(at.view.direct_reads(), at)
    }

    pub fn behind(&mut self, read: Vec<Name>, at: Moment<'_>) -> ReadNames {
        let key = digest_of((&at.step.task.span, &read));
        if let Some(names) = self.behind.get(&key) {
            return names.clone();
        }
        let sources = at.view.sources_behind_names(read.clone());
        for source in &sources {
            let is_users = source.definition.as_ref().is_some_and(|it| it.rung.is_users());
            let variable = self.entry(source.name);
            if is_users && variable.evaluated.is_none() && !source.is_secret {
                variable.evaluated = evaluated(&source.value);
                variable.evaluated_default = at.view.default_of(source.name).as_ref().and_then(evaluated);
            }
        }
        // A name that is not set counts too: another run may set it.
        let names: IndexSet<_> = read.into_iter().chain(sources.iter().map(|it| it.name)).collect();
        let names: ReadNames = names.into_iter().collect();
        self.behind.insert(key, names.clone());
        names
    }

    pub fn note_made_from(&mut self, name: Name, reads: &[Name]) {
        self.made_from.entry(name).or_default().extend(reads);
    }

    pub fn note_place(&mut self, name: Name, place: u64) {
        let feeds = &mut self.entry(name).feeds;
        if let Err(position) = feeds.binary_search(&place) {
            feeds.insert(position, place);
        }
    }

    pub fn positions(&mut self, names: &[Name]) -> Vec<usize> {
        let mut positions = Vec::new();
        for name in names {
            self.entry(*name);
            positions.extend(self.variables.get_index_of(name));
        }
        positions
    }

    /// What a call reads only through other tasks.
    pub fn further_positions<'a>(&mut self, own: &[Name], more: impl Iterator<Item = &'a ReadNames>) -> Vec<usize> {
        let mut names: IndexSet<Name> = own.iter().copied().collect();
        let own_count = names.len();
        names.extend(more.flat_map(|reads| reads.iter()));
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            names.extend(self.made_from.get(name).into_iter().flatten());
            next += 1;
        }
        self.positions(&names.into_iter().skip(own_count).collect::<Vec<_>>())
    }

    /// Adds the roles' values and the user's. Each host of the inventory gets its position in `hosts`.
    pub fn add_definitions(&mut self, ending: &Ending<'_>, hosts: &mut IndexMap<Rc<str>, Vec<usize>>) -> Result<()> {
        let (state, files) = (ending.state, ending.state.files());
        for layer in ending.survey.variable_files(state.project()).0 {
            for (name, definition) in &layer.definitions {
                if definition.rung == Rung::RoleDefaults {
                    self.entry(*name).defaults.push(setting(*name, definition, files));
                }
                for read in definition.value.as_written().map(variables_in).unwrap_or_default() {
                    self.note_place(read, digest_of(name.text()));
                }
            }
        }
        let playbook_dir = ending.survey.playbooks.first().map_or(&*files.working_dir, |file| path::parent(file));
        let inventory = state.inventory();
        let mut positions = FxHashMap::default();
        for host in inventory.hosts() {
            let layers = attempt(inventory.layers(host, playbook_dir, &state.project().loader))?.unwrap_or_default();
            let mut winners = NameMap::default();
            for layer in layers.iter().chain(state.extra_vars()) {
                winners.extend(layer.definitions.iter().map(|(name, definition)| (*name, definition)));
            }
            let entry = hosts.entry(inventory.name(host).clone());
            let host_position = entry.index();
            entry.or_default();
            for (name, definition) in winners {
                // What Ansible adds to a host, such as `inventory_dir`, has no place.
                if definition.span.is_none() && definition.rung != Rung::ExtraVars {
                    continue;
                }
                let settings = &mut self.entry(name).settings;
                let (position, _) = positions.entry(Rc::as_ptr(definition)).or_insert_with(|| {
                    settings.push(setting(name, definition, files));
                    // Kept, so that its address is not used again.
                    (settings.len() - 1, definition.clone())
                });
                settings[*position].on_hosts.push(host_position);
            }
        }
        Ok(())
    }

    /// `unlogged` are those that a `no_log` task reads. Their values are shown only if another task shows them.
    pub fn into_variables(self, unlogged: &[usize], calls: &[RecordedCall]) -> Vec<RecordedVariable> {
        let mut variables: Vec<_> = self.variables.into_values().collect();
        let unlogged: FxHashSet<_> = unlogged.iter().copied().collect();
        let mut shown: FxHashMap<usize, Vec<Rc<str>>> = FxHashMap::default();
        for call in calls {
            let text: Rc<str> = call.args.to_string().into();
            for position in call.reads.iter().filter(|position| unlogged.contains(position)) {
                shown.entry(*position).or_default().push(text.clone());
            }
        }
        for (position, texts) in shown {
            let variable = &mut variables[position];
            for setting in variable.settings.iter_mut().chain(&mut variable.defaults) {
                let is_switch = matches!(setting.value.as_deref(), Some("true" | "false"));
                setting.value.take_if(|value| !is_switch && !texts.iter().any(|text| text.contains(&**value)));
            }
        }
        variables
    }
}

fn setting(name: Name, definition: &Definition, files: &Files) -> RecordedSetting {
    let value = &definition.value;
    let is_scalar = !matches!(value, Value::List(_) | Value::Dict(_)) && !value.holds().any(Holds::PENDING);
    let mut shown = None;
    if is_scalar && !definition.is_secret() && !secrets::is_password_like(&name.text()) {
        let mut text = value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned);
        secrets::blank_url_passwords(&mut text);
        shown = Some(text).filter(|text| text.len() <= LONGEST_SHOWN && !text.contains('\n'));
    }
    let place = definition.span.as_ref().map(|span| location(span, files));
    RecordedSetting { value: shown, digest: digest(value), place, on_hosts: Vec::new() }
}

fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    hasher.finish()
}

fn feed(value: &Value, hasher: &mut DefaultHasher) {
    match value {
        Value::List(list) => {
            ('[', list.len()).hash(hasher);
            list.iter().for_each(|item| feed(item, hasher));
        }
        Value::Dict(dict) => {
            ('{', dict.len()).hash(hasher);
            for (key, entry) in dict.iter() {
                feed(key, hasher);
                feed(entry, hasher);
            }
        }
        Value::Pending(pending) if let Pending::Vault(envelope, _) = &**pending => envelope.hash(hasher),
        _ => match value.as_written() {
            Some(text) => text.hash(hasher),
            None => value.to_json().to_string().hash(hasher),
        },
    }
}

/// `None` for a value that says nothing of the type that is wanted.
fn evaluated(value: &Value) -> Option<Evaluated> {
    let is_version = |text: &str| text.contains('.') && text.starts_with(|first: char| first.is_ascii_digit());
    let kind = match (value.kind()?, value.as_str()) {
        _ if value.has_unknown() => return None,
        (Kind::None, _) | (_, Some("")) => return None,
        (Kind::List, _) => "a list",
        (Kind::Dict, _) => "a dict",
        (_, Some(text)) if text.strip_prefix('v').is_some_and(is_version) => "a version with a leading v",
        (_, Some(text)) if is_version(text) => "a version without a leading v",
        // Ansible's users write numbers and switches as text, and the reverse, to no harm.
        _ => "a single value",
    };
    Some(Evaluated { kind: kind.to_owned(), digest: digest(value) })
}
