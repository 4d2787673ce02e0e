//! The page's menus and switches, as edits of `kjinja.yml`.

use kjinja_engine::World;
use kjinja_engine::workspace::{FILE_NAME, Failure, OneOrMany, Result, Settings, SettingsFile, with_key};

use crate::Workbench;
use crate::messages::{Control, SettingsEdit, ShownSettings, Viewpoint};

type SettingsList = fn(&Settings) -> &OneOrMany;

const OS: (&str, SettingsList) = ("os", |settings| &settings.os);
const FAULTS: (&str, SettingsList) = ("faults", |settings| &settings.faults);
const FACTS: (&str, SettingsList) = ("facts", |settings| &settings.facts);
/// The lists whose entries may name a host.
const OF_HOSTS: [(&str, SettingsList); 4] = [OS, FAULTS, FACTS, ("groups", |settings| &settings.groups)];

/// The text under edit, and the settings that it had at first: the shared ones, then the scenario's.
struct SettingsText<'a> {
    text: String,
    sections: Vec<(Vec<&'a str>, &'a Settings)>,
}

impl Workbench {
    fn settings_path(&self) -> &'static str {
        if self.world.exists("kjinja.yaml") && !self.world.exists(FILE_NAME) { "kjinja.yaml" } else { FILE_NAME }
    }

    fn settings(&self) -> Result<Settings> {
        if !self.world.exists(self.settings_path()) {
            return Ok(Settings::default());
        }
        Ok(SettingsFile::read(&self.world, self.settings_path())?.shared)
    }

    pub(crate) fn shown_settings(&self, scenario: Option<&str>) -> ShownSettings {
        let mut shown = ShownSettings::default();
        let shared = self.settings().unwrap_or_default();
        for (_, settings) in sections(&shared, scenario) {
            for (own, given) in [(&mut shown.playbook, &settings.playbook), (&mut shown.inventory, &settings.inventory)]
            {
                if !given.is_empty() {
                    *own = given.to_vec();
                }
            }
            shown.about = settings.about.clone().unwrap_or(shown.about);
            shown.ansible_version = settings.ansible_version.clone().or(shown.ansible_version);
            shown.facts.extend_from_slice(&settings.facts);
        }
        shown
    }

    /// The entries that a refusal quotes.
    pub(crate) fn entries_named_in(&self, message: &str, scenario: Option<&str>) -> Vec<String> {
        let shared = self.settings().unwrap_or_default();
        let mut entries = Vec::new();
        for (_, settings) in sections(&shared, scenario) {
            let all = OF_HOSTS.iter().flat_map(|(_, list)| list(settings).iter());
            entries.extend(all.filter(|entry| message.contains(&format!("`{entry}`"))).cloned());
        }
        entries
    }

    pub(crate) fn apply(&mut self, viewpoint: &Viewpoint, control: &Control) -> Result<SettingsEdit> {
        let path = self.settings_path();
        let mend_first = |failure: Failure| Failure::new(format!("mend {path} first ({})", failure.0.message));
        let shared = self.settings().map_err(mend_first)?;
        // With its byte order mark, which reading the settings drops.
        let old = String::from_utf8(self.world.read(&self.world.absolute(path), usize::MAX).unwrap_or_default())
            .unwrap_or_default();
        let mut edited = SettingsText { text: old.clone(), sections: sections(&shared, viewpoint.scenario.as_deref()) };
        edited.apply(control)?;
        self.write(path, Some(edited.text.clone().into()));
        Ok(SettingsEdit { path: path.to_owned(), old, new: edited.text })
    }
}

fn sections<'a>(shared: &'a Settings, scenario: Option<&'a str>) -> Vec<(Vec<&'a str>, &'a Settings)> {
    let own = scenario.and_then(|name| Some((vec!["scenarios", name], shared.scenarios.get(name)?)));
    std::iter::once((Vec::new(), shared)).chain(own).collect()
}

/// The two parts of `NAME:HOSTS`.
fn name_and_hosts(entry: &str) -> (&str, Option<&str>) {
    entry.split_once(':').map_or((entry, None), |(name, hosts)| (name, Some(hosts)))
}

/// Where the page writes a host's facts.
pub fn facts_file(host: &str) -> String {
    format!("facts/{host}.json")
}

impl SettingsText<'_> {
    fn apply(&mut self, control: &Control) -> Result<()> {
        match control {
            Control::Set { key, value } => self.set(key, value.as_slice()),
            Control::SetInventory { source, old_hosts } => {
                let names_host =
                    |entry: &str, host: &str| name_and_hosts(entry).1 == Some(host) || entry == facts_file(host);
                for list in OF_HOSTS {
                    self.revise(list, |entry| old_hosts.iter().any(|host| names_host(entry, host)), Vec::new())?;
                }
                self.set("inventory", source.as_slice())
            }
            // Later entries win, so the user's own patterns can stay.
            Control::SetSystem { host, system } => {
                self.revise(OS, |entry| name_and_hosts(entry).1 == Some(host), vec![format!("{system}:{host}")])
            }
            Control::SetFault { fault, hosts } => {
                let entries = hosts.iter().map(|host| format!("{fault}:{host}")).collect();
                self.revise(FAULTS, |entry| name_and_hosts(entry).0 == fault, entries)
            }
            Control::AddFacts(path) => self.revise(FACTS, |entry| entry == path, vec![path.clone()]),
            Control::Drop(entries) => OF_HOSTS
                .into_iter()
                .try_for_each(|list| self.revise(list, |entry| entries.iter().any(|it| it == entry), Vec::new())),
        }
    }

    /// In the scenario if one is chosen. To unset a key, it must go from the shared settings too.
    fn set(&mut self, key: &str, values: &[String]) -> Result<()> {
        let skipped = if values.is_empty() { 0 } else { self.sections.len() - 1 };
        for (section, _) in &self.sections[skipped..] {
            self.text = with_key(&self.text, section, key, values)?;
        }
        Ok(())
    }

    /// Adds entries where others were dropped, so that a shared setting stays shared; else to the scenario.
    fn revise(
        &mut self,
        (key, list): (&str, SettingsList),
        is_dropped: impl Fn(&str) -> bool,
        mut added: Vec<String>,
    ) -> Result<()> {
        let has_dropped = |settings: &Settings| list(settings).iter().any(|entry| is_dropped(entry));
        let home =
            self.sections.iter().rposition(|(_, settings)| has_dropped(settings)).unwrap_or(self.sections.len() - 1);
        for (position, (section, settings)) in self.sections.iter().enumerate() {
            let mut entries: Vec<_> = list(settings).iter().filter(|entry| !is_dropped(entry)).cloned().collect();
            if position == home {
                entries.append(&mut added);
            }
            if entries != **list(settings) {
                self.text = with_key(&self.text, section, key, &entries)?;
            }
        }
        Ok(())
    }
}
