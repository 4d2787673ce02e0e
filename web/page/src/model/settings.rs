//! What to run, kept in the project's `kjinja.yml`.
//!
//! The page's controls rewrite that file and keep nothing else, so a link, a download and the terminal run alike.

use kjinja_engine::{HostSummary, Request, Variation};
use serde_yaml::{Mapping, Value};

pub const FILE: &str = "kjinja.yml";

/// The keys that the page reads.
const FOLLOWED: &str = "about playbook inventory ansible_version os faults facts mocks vars extra_vars limit tags \
                        skip_tags vault_id allow_sources file_formats groups check";

#[derive(Clone, Debug, Default)]
pub struct Settings(Mapping);

impl Settings {
    pub fn parse(content: &[u8]) -> Result<Self, String> {
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
        let keys: Option<Mapping> = serde_yaml::from_slice(content).map_err(|error| format!("{FILE}: {error}"))?;
        Ok(Self(keys.unwrap_or_default()))
    }

    pub fn to_text(&self) -> String {
        serde_yaml::to_string(&self.0).unwrap_or_default()
    }

    /// A key's one value, or its list of them.
    pub fn get(&self, key: &str) -> Vec<String> {
        let text = |value: &Value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        match self.0.get(key) {
            Some(Value::Sequence(values)) => values.iter().filter_map(text).collect(),
            value => value.and_then(text).into_iter().collect(),
        }
    }

    pub fn set(&mut self, key: &str, values: impl IntoIterator<Item = String>) {
        match Vec::from_iter(values).as_slice() {
            [] => self.0.shift_remove(key),
            [value] => self.0.insert(key.into(), value.as_str().into()),
            values => self.0.insert(key.into(), values.iter().cloned().collect()),
        };
    }

    /// The keys that only the terminal follows.
    pub fn left_out(&self) -> Vec<&str> {
        self.0.keys().filter_map(Value::as_str).filter(|key| !FOLLOWED.split(' ').any(|it| it == *key)).collect()
    }

    pub fn request(&self) -> Request {
        let mut request = Request::default();
        request.targets = self.get("playbook");
        request.inventories = self.get("inventory");
        request.ansible_version = self.get("ansible_version").pop();
        request.systems = self.get("os");
        request.faults = self.get("faults");
        request.facts = self.get("facts");
        request.mocks = self.get("mocks");
        request.extra_vars = self.get("extra_vars");
        request.extra_vars.extend(self.0.contains_key("vars").then(|| format!("@{FILE}#/vars")));
        request.limit = self.get("limit").pop();
        request.tags = self.get("tags");
        request.skip_tags = self.get("skip_tags");
        request.groups = self.get("groups");
        request.vault_ids = self.get("vault_id");
        request.allow_sources = self.get("allow_sources");
        request.file_formats = self.get("file_formats");
        request.check = self.0.get("check").and_then(Value::as_bool).unwrap_or_default();
        request
    }

    /// Later entries win, so the user's own patterns can stay.
    pub fn set_system(&mut self, host: &str, system: &str) {
        let others = self.get("os").into_iter().filter(|entry| name_and_hosts(entry).1 != Some(host));
        self.set("os", others.chain([format!("{system}:{host}")]));
    }

    /// Gives a fault to just the hosts that are said to have it, in place of any patterns.
    pub fn set_fault(&mut self, fault: &str, hosts: &[HostSummary]) {
        let others = self.get("faults").into_iter().filter(|entry| name_and_hosts(entry).0 != fault);
        let affected = hosts.iter().filter(|host| host.faults.iter().any(|name| name == fault));
        self.set("faults", others.chain(affected.map(|host| format!("{fault}:{}", host.name))));
    }

    /// Variables go in as JSON under `extra_vars`: under `vars`, the text `no` would be read back as false.
    pub fn vary(&mut self, variation: &Variation) {
        let more = variation.applied_to(&Request::default());
        let lists =
            [("extra_vars", more.extra_vars), ("os", more.systems), ("faults", more.faults), ("groups", more.groups)];
        for (key, entries) in lists {
            self.set(key, [self.get(key), entries].concat());
        }
        self.set("limit", more.limit.or(self.get("limit").pop()));
        self.0.extend(more.check.then(|| ("check".into(), true.into())));
    }

    /// Drops what the controls set for these hosts, which the engine would refuse with an inventory that lacks them.
    pub fn forget(&mut self, hosts: &[HostSummary]) {
        let names_host = |entry: &str, host: &str| name_and_hosts(entry).1 == Some(host) || entry == facts_file(host);
        for key in ["os", "faults", "facts"] {
            self.set(key, self.get(key).into_iter().filter(|it| !hosts.iter().any(|host| names_host(it, &host.name))));
        }
    }
}

/// Where the page writes a host's facts.
pub fn facts_file(host: &str) -> String {
    format!("facts/{host}.json")
}

fn name_and_hosts(entry: &str) -> (&str, Option<&str>) {
    entry.split_once(':').map_or((entry, None), |(name, hosts)| (name, Some(hosts)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Settings {
        Settings::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn switching_a_fault_off_on_one_host_keeps_it_on_the_rest_of_its_pattern() {
        let mut settings = parse("faults: [low-memory, 'two-nics:web*']\nscenarios: {}\n");
        let hosts: Vec<HostSummary> =
            serde_json::from_str(r#"[{"name": "web1"}, {"name": "web2", "faults": ["two-nics"]}]"#).unwrap();
        settings.set_fault("two-nics", &hosts);
        assert_eq!(settings.to_text(), "faults:\n- low-memory\n- two-nics:web2\nscenarios: {}\n");
        assert_eq!(settings.left_out(), ["scenarios"]);
        settings.forget(&hosts);
        assert_eq!(settings.request().faults, ["low-memory"]);
    }

    #[test]
    fn a_host_has_one_entry_for_its_system_and_it_comes_last() {
        let mut settings = parse("os: ['debian-12:a', rocky-8]");
        settings.set_system("a", "flatcar");
        assert_eq!(settings.request().systems, ["rocky-8", "flatcar:a"]);
    }

    #[test]
    fn files_read_as_people_save_them() {
        assert_eq!(parse("\u{feff}playbook: a.yml\r\n").request().targets, ["a.yml"]);
        assert_eq!(parse("# nothing yet\n").request(), Request::default());
        assert!(Settings::parse(b"- a list").unwrap_err().starts_with("kjinja.yml: "));
    }
}
