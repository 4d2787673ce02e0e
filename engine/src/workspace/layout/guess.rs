//! Guessed settings, and their text.

use std::collections::BTreeMap;

use crate::workspace::settings::scalar;

/// Paths are relative to the folder of the settings file.
#[derive(Clone, Default)]
pub struct Guess {
    pub project: Option<String>,
    pub playbook: Vec<String>,
    pub inventory: Vec<String>,
    pub os: Vec<String>,
    pub groups: Vec<String>,
    pub skip_tags: Vec<String>,
    pub scenarios: BTreeMap<String, Guess>,
}

impl Guess {
    /// Takes the first name that is free, made fit to name a scenario.
    pub fn add_scenario(&mut self, names: &[&str], scenario: Self) {
        let mut name = String::new();
        for wanted in names {
            name = wanted.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
            name = name.trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned();
            if !name.is_empty() && !self.scenarios.contains_key(&name) {
                break;
            }
        }
        while name.is_empty() || self.scenarios.contains_key(&name) {
            name.push('2');
        }
        self.scenarios.insert(name, scenario);
    }

    pub fn to_yaml(&self) -> String {
        let mut text = self.entries("");
        if !self.scenarios.is_empty() {
            text.push_str(if text.is_empty() { "scenarios:\n" } else { "\nscenarios:\n" });
        }
        for (name, scenario) in &self.scenarios {
            text.push_str(&format!("  {}:\n{}", scalar(name), scenario.entries("    ")));
        }
        text
    }

    fn entries(&self, indent: &str) -> String {
        let mut text = String::new();
        for (key, values) in [
            ("project", self.project.as_slice()),
            ("playbook", &self.playbook),
            ("inventory", &self.inventory),
            ("os", &self.os),
            ("groups", &self.groups),
            ("skip_tags", &self.skip_tags),
        ] {
            match values {
                [] => {}
                [value] => text.push_str(&format!("{indent}{key}: {}\n", scalar(value))),
                values => {
                    text.push_str(&format!("{indent}{key}:\n"));
                    text.extend(values.iter().map(|value| format!("{indent}  - {}\n", scalar(value))));
                }
            }
        }
        text
    }
}
