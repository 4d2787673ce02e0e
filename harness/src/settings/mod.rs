//! The settings of a run. One type is the flags, `kjinja.yml` and each of its scenarios, so the three cannot drift apart.

mod expectation;
mod file;
mod place;

use std::collections::BTreeMap;
use std::fmt;

use clap::{Args, ValueEnum};
use kjinja_engine::{Catalog, Entry, Severity};
use serde::{Deserialize, Deserializer, de};

pub use self::expectation::{Expectation, Subject, TaskStatus};
pub use self::file::{FILE_NAME, SettingsFile};
use crate::failure::{Failure, Result};

pub const SCHEMA: &str = include_str!("../../kjinja.schema.json");

/// A text, or a list of texts.
#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes what `one_or_many` reads")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

/// The settings of kjinja.
#[derive(Args, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// One line for readers
    #[arg(skip)]
    pub about: Option<String>,

    /// Playbooks, roles, folders of either, or a collection's playbook by its full name
    #[arg(value_name = "PLAYBOOK")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub playbook: Vec<String>,

    /// Run as if started in this folder, or in this .tar.gz or .zip archive
    #[arg(long, value_name = "DIR|ARCHIVE", help_heading = "What to run")]
    pub project: Option<String>,

    /// An inventory file or folder, or host names with commas
    #[arg(short, long, alias = "inventory-file", value_name = "SOURCE", help_heading = "What to run")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub inventory: Vec<String>,

    /// Variables that win over all others: key=value, YAML or JSON, or @FILE
    #[arg(short, long, value_name = "VARS", help_heading = "What to run")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub extra_vars: Vec<String>,

    /// Variables that win over all others, extra_vars included
    #[arg(skip)]
    #[cfg_attr(test, schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub vars: Option<serde_yaml::Mapping>,

    /// Run only on the hosts that match this pattern
    #[arg(short, long, value_name = "PATTERN", help_heading = "What to run")]
    pub limit: Option<String>,

    /// Run only the tasks with these tags
    #[arg(short, long, help_heading = "What to run")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub tags: Vec<String>,

    /// Leave out the tasks with these tags
    #[arg(long, value_name = "TAGS", help_heading = "What to run")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub skip_tags: Vec<String>,

    /// Run in Ansible's check mode
    #[arg(short = 'C', long, help_heading = "What to run", num_args = 0, default_missing_value = "true")]
    pub check: Option<bool>,

    /// The version of ansible-core to follow; by default the project's own, else the newest
    #[arg(long, value_name = "VERSION", help_heading = "What to run")]
    #[cfg_attr(test, schemars(extend("type" = ["string", "number", "null"])))]
    pub ansible_version: Option<String>,

    /// A file that holds a vault password, as FILE or LABEL@FILE
    #[arg(long, value_name = "FILE", help_heading = "What to run")]
    #[arg(visible_alias = "vault-password-file", alias = "vault-pass-file")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub vault_id: Vec<String>,

    /// A built-in system, for all hosts or for some; see `kjinja list`
    #[arg(long, value_name = "NAME[:HOSTS]", help_heading = "Simulated hosts")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub os: Vec<String>,

    /// A built-in fault, for all hosts or for some; see `kjinja list`
    #[arg(long = "fault", value_name = "NAME[:HOSTS]", help_heading = "Simulated hosts")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub faults: Vec<String>,

    /// Add hosts to a group; NAME: leaves it empty, and !NAME takes it out
    #[arg(long = "group", value_name = "NAME:HOSTS", help_heading = "Simulated hosts")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub groups: Vec<String>,

    /// Real facts: a fact cache, or the output of `ansible -m setup`
    #[arg(long, value_name = "PATH", help_heading = "Simulated hosts")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub facts: Vec<String>,

    /// A file of results for modules and lookups
    #[arg(long, value_name = "FILE", help_heading = "Simulated hosts")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub mocks: Vec<String>,

    /// A URL or image that hosts may fetch; once one is given, any other is an error
    #[arg(long = "allow-source", value_name = "GLOB", help_heading = "Findings")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub allow_sources: Vec<String>,

    /// The format of rendered files whose names do not tell it
    #[arg(long = "file-format", value_name = "GLOB=FORMAT", help_heading = "Findings")]
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(test, schemars(with = "OneOrMany"))]
    pub file_formats: Vec<String>,

    /// The least severity that gives exit code 1; by default error
    #[arg(long, value_name = "SEVERITY", help_heading = "Findings")]
    pub fail_on: Option<FailOn>,

    /// The severity of each rule that should not have its own
    #[arg(skip)]
    pub rules: BTreeMap<String, Level>,

    /// A file of known findings, which are not reported
    #[arg(long, value_name = "FILE", help_heading = "Findings")]
    pub baseline: Option<String>,

    /// The folder of `kjinja snapshot`
    #[arg(skip)]
    pub snapshots: Option<String>,

    /// What must be true of the run
    #[arg(skip)]
    pub expect: Vec<Expectation>,

    /// Named runs, each with its own settings on top of the others
    #[arg(skip)]
    pub scenarios: BTreeMap<String, Settings>,
}

#[derive(Clone, Copy, Default, Deserialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
}

impl From<FailOn> for Severity {
    fn from(least: FailOn) -> Self {
        match least {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
        }
    }
}

#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Off,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Off => None,
        }
    }
}

pub fn find_rule(name: &str) -> Result<Entry> {
    let rules = Catalog::built_in().rules;
    let found = rules.iter().find(|rule| rule.name == name).cloned();
    found.ok_or_else(|| Failure::unknown("rule", name, rules.iter().map(|rule| rule.name.as_str())))
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    struct Texts;

    impl<'de> de::Visitor<'de> for Texts {
        type Value = Vec<String>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a text or a list of texts")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![text.to_owned()])
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
        }
    }

    deserializer.deserialize_any(Texts)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(super::Settings)).unwrap() + "\n";
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            return std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/kjinja.schema.json"), schema).unwrap();
        }
        assert!(schema == super::SCHEMA, "kjinja.schema.json is stale: run the tests with UPDATE_GENERATED=1");
    }
}
