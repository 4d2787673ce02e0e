//! Reads `kjinja.yml`, and places what is wrong with it.

use kjinja_core::source::{Budget, File};
use kjinja_core::yaml;

use super::{Settings, find_rule, place};
use crate::Excerpt;
use crate::workspace::{Failure, Result, WorldView, paths};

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
    pub fn read(world: &WorldView, path: &str) -> Result<Self> {
        let path = world.absolute(path);
        let text = world.read_text(&path)?;
        let shown = paths::shorten(&path, &world.folder).to_owned();
        Self::parse(path, shown, text)
    }

    /// Guessed settings, read as if they were a file in `folder`.
    pub(in crate::workspace) fn implied(folder: &str, text: String) -> Result<Self> {
        Self::parse(paths::join(folder, FILE_NAME), "the guessed settings".to_owned(), text)
    }

    fn parse(path: String, shown: String, text: String) -> Result<Self> {
        let mut file = Self { path, shared: Settings::default(), shown, text };
        if let Err(error) = yaml::check_limits(&File::new(&file.path, &file.text), &Budget::default()) {
            return Err(Failure::new(format!("`{}` is {}", file.shown, error.message)));
        }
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
        excerpt.place.line = line;
        excerpt.place.end_line = line;
        excerpt.place.column = column;
        excerpt.place.end_column = excerpt.text.trim_end().chars().count() + 1;
        excerpt
    }

    fn misread(&self, error: &serde_yaml::Error) -> Failure {
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        // serde quotes the unknown name, then each known one.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let failure = match quoted.next() {
            Some(key) if message.contains("unknown field") => unknown_key(key, quoted),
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
        for (key, is_given) in top_level {
            if is_given {
                let failure = Failure::new(format!("`{key}` belongs at the top of the file, not in a scenario"));
                return Err(failure.at(self.excerpt(&section, &[key])));
            }
        }
        self.validate(scenario, &section)
    }
}

fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Failure {
    let flag = key.replace('_', "-");
    let flag = flag.trim_end_matches('s');
    if !FLAG_ONLY.contains(&flag) {
        return Failure::unknown("key", key, known);
    }
    Failure::new(format!("`{key}` cannot be set in a file of the project"))
        .help(format!("pass `--{flag}` on the command line"))
}
