//! `misspelt-key`: a key in a dict that the user set, which nothing reads and which is close to one that is read.

use std::rc::Rc;

use kjinja_core::source::{Result, Span, is_slip_of, path, placed_identifiers};
use kjinja_core::value::{Name, Value};

use super::settings::{UserSetting, UserSettings};
use super::warn;
use crate::rules::uses::Uses;
use crate::rules::{Draft, Ending, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "misspelt-key",
    about: "A dict that the user set has a key that nothing reads, close to one that the project does read.",
    page: include_str!("pages/misspelt-key.md"),
};

/// Shorter keys are too often one letter apart by chance.
const SHORTEST_KEY: usize = 4;

pub(super) fn check(ending: &Ending<'_>, settings: &UserSettings, uses: &Uses, findings: &mut Findings) -> Result<()> {
    for (name, places) in &settings.by_name {
        if !uses.names.contains_key(name) || !places.iter().any(|setting| holds_a_dict(&setting.definition.value)) {
            continue;
        }
        let keys_read = keys_read_beside(*name, ending, uses);
        let layers = ending.survey.roles.values().flat_map(|role| &role.defaults);
        let defaults: Vec<&Value> = layers.filter_map(|layer| layer.get(*name)).map(|default| &default.value).collect();
        for setting in places.iter().filter(|setting| !setting.span.file.is_secret) {
            let value = &setting.definition.value;
            ending.state.files().budget.spend(value.holds().weight().saturating_mul(1 + keys_read.len() / 64))?;
            let mut search = KeySearch { uses, name: *name, setting, keys_read: &keys_read, findings };
            search.within(value, &defaults);
        }
    }
    Ok(())
}

fn holds_a_dict(value: &Value) -> bool {
    value.as_dict().is_some() || value.as_list().is_some_and(|list| list.iter().any(holds_a_dict))
}

/// The keys that are read in a role or file which reads the variable. A loop's items go by other names there.
fn keys_read_beside(name: Name, ending: &Ending<'_>, uses: &Uses) -> Vec<Rc<str>> {
    let home_of = |file: &Rc<str>| {
        let roles = ending.survey.roles.keys().filter(|role| path::is_within(file, role));
        let playbook_folder =
            || ending.survey.playbooks.contains(&**file).then(|| path::join(path::parent(file), "templates").into());
        [Some(file.clone()), roles.max_by_key(|role| role.len()).cloned().or_else(playbook_folder)]
    };
    let homes: Vec<Rc<str>> = uses.names[&name].files.0.iter().flat_map(home_of).flatten().collect();
    let is_at_home = |file: &Rc<str>| homes.iter().any(|home| path::is_within(file, home));
    uses.keys.iter().filter(|(_, files)| files.0.iter().any(is_at_home)).map(|(key, _)| key.clone()).collect()
}

struct KeySearch<'a> {
    uses: &'a Uses,
    name: Name,
    setting: &'a UserSetting,
    keys_read: &'a [Rc<str>],
    findings: &'a mut Findings,
}

impl KeySearch<'_> {
    /// `defaults` are the parts of the roles' defaults that stand where `value` does.
    fn within(&mut self, value: &Value, defaults: &[&Value]) {
        if let Some(list) = value.as_list() {
            let items: Vec<_> = defaults.iter().filter_map(|it| it.as_list()).flat_map(|list| list.iter()).collect();
            for item in list.iter() {
                self.within(item, &items);
            }
        }
        let Some(dict) = value.as_dict() else { return };
        for (key, entry) in dict.iter() {
            let Some(key) = key.as_str() else { continue };
            let inner: Vec<_> = defaults.iter().filter_map(|default| default.field(key)).collect();
            if inner.is_empty()
                && let Some(meant) = self.meant_by(key, value, defaults)
            {
                self.report(key, &meant);
            }
            self.within(entry, &inner);
        }
    }

    fn meant_by(&self, key: &str, dict: &Value, defaults: &[&Value]) -> Option<String> {
        if key.len() < SHORTEST_KEY || self.uses.keys.contains_key(key) || self.uses.literals.contains(key) {
            return None;
        }
        let of_defaults =
            defaults.iter().filter_map(|it| it.as_dict()).flat_map(|it| it.keys()).filter_map(Value::as_str);
        let mut known = self.keys_read.iter().map(|known| &**known).chain(of_defaults);
        known.find(|known| is_slip_of(key, known) && dict.field(known).is_none()).map(str::to_owned)
    }

    fn report(&mut self, key: &str, meant: &str) {
        // A value keeps no places, so the key is looked for after the variable's name.
        let set_at = &self.setting.span;
        let start = set_at.end as usize;
        let written = placed_identifiers(&set_at.file.text[start..]).find(|(_, word)| *word == key);
        let span = written.map(|(at, _)| Span::new(&set_at.file, start + at..start + at + key.len()));
        let mut draft = Draft::new(format!("nothing reads the key `{key}` of `{}`", self.name));
        draft.help = Some(format!("did you mean `{meant}`?"));
        warn(self.findings, &RULE, span.as_ref().unwrap_or(set_at), draft);
    }
}
