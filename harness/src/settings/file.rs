//! Reads `kjinja.yml`, and places what is wrong with it.

use kjinja_engine::Excerpt;

use super::{Settings, find_rule, place};
use crate::failure::{Failure, Result};
use crate::paths;
use crate::world::Disk;

pub const FILE_NAME: &str = "kjinja.yml";

/// Flags that have no key, because a pull request must not be able to set them.
const FLAG_ONLY: [&str; 4] = ["allow-path", "env", "ignore-no-log", "max"];

pub struct SettingsFile {
    /// Absolute.
    pub path: String,
    pub shared: Settings,
    shown: String,
    text: String,
}

impl SettingsFile {
    pub fn read(disk: &Disk, path: &str) -> Result<Self> {
        let path = disk.absolute(path);
        let (text, shown) = (disk.read_text(&path)?, paths::shorten(&path, &disk.folder).to_owned());
        let mut file = Self { path, shared: Settings::default(), shown, text };
        // Only the untyped reading notices a scenario or a rule that is written twice.
        let untyped: serde_yaml::Value = serde_yaml::from_str(&file.text).map_err(|error| file.misread(&error))?;
        if !untyped.is_null() {
            file.shared = serde_yaml::from_str(&file.text).map_err(|error| file.misread(&error))?;
        }
        file.validate(&file.shared, &[])?;
        for (name, scenario) in &file.shared.scenarios {
            file.validate_scenario(name, scenario)?;
        }
        Ok(file)
    }

    /// The line of the value that `section` and then `keys` lead to.
    pub fn excerpt(&self, section: &[&str], keys: &[&str]) -> Excerpt {
        self.excerpt_at(place::find(&self.text, &[section, keys].concat()))
    }

    fn excerpt_at(&self, location: Option<serde_yaml::Location>) -> Excerpt {
        let (line, column) = location.map_or((1, 1), |location| (location.line(), location.column()));
        let mut excerpt = Excerpt::default();
        excerpt.text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default().to_owned();
        excerpt.place.file = self.shown.clone();
        (excerpt.place.line, excerpt.place.end_line) = (line, line);
        (excerpt.place.column, excerpt.place.end_column) = (column, excerpt.text.trim_end().chars().count() + 1);
        excerpt
    }

    fn misread(&self, error: &serde_yaml::Error) -> Failure {
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        // serde quotes the unknown name, then each known one.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let failure = match quoted.next() {
            Some(key) if message.contains("unknown field") => {
                match FLAG_ONLY.iter().find(|flag| key.replace('_', "-").trim_end_matches('s') == **flag) {
                    Some(flag) => Failure::new(format!("`{key}` cannot be set in a file of the project"))
                        .help(format!("pass `--{flag}` on the command line")),
                    None => Failure::unknown("key", key, quoted),
                }
            }
            Some(value) if message.contains("unknown variant") => Failure::unknown("value", value, quoted),
            _ => Failure::new(message.replace("struct Settings", "settings").replace("struct Expectation", "keys")),
        };
        failure.at(self.excerpt_at(error.location()))
    }

    fn validate(&self, settings: &Settings, section: &[&str]) -> Result<()> {
        for rule in settings.rules.keys() {
            find_rule(rule).map_err(|failure| failure.at(self.excerpt(section, &["rules", rule])))?;
        }
        for (index, expectation) in settings.expect.iter().enumerate() {
            let place = || self.excerpt(section, &["expect", &index.to_string()]);
            expectation.validate().map_err(|failure| failure.at(place()))?;
        }
        Ok(())
    }

    fn validate_scenario(&self, name: &str, scenario: &Settings) -> Result<()> {
        let section = ["scenarios", name];
        let is_plain = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err(Failure::new(format!("`{name}` cannot name a scenario"))
                .help("it also names a folder: start with a letter or digit, and go on with those or `-`, `_` and `.`")
                .at(self.excerpt(&section, &[])));
        }
        let top_level = [
            ("scenarios", !scenario.scenarios.is_empty()),
            ("baseline", scenario.baseline.is_some()),
            ("snapshots", scenario.snapshots.is_some()),
        ];
        if let Some((key, _)) = top_level.iter().find(|(_, is_given)| *is_given) {
            let failure = Failure::new(format!("`{key}` belongs at the top of the file, not in a scenario"));
            return Err(failure.at(self.excerpt(&section, &[key])));
        }
        self.validate(scenario, &section)
    }
}
