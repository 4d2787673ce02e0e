//! How a trial differs from the user's own run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

pub(super) use super::names::Names;
use crate::report::Variation;

/// Among [`Names`], stands for every fact that tells one system from another.
pub(super) const SYSTEM: &str = "ansible_distribution";
/// Among [`Names`], stands for every fact.
pub(super) const FACTS: &str = "ansible_facts";

/// Something that a trial can change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Parameter {
    Variable(String),
    Group(String),
    System,
    Fault,
    Limit,
    Check,
}

impl Parameter {
    /// The name under which the project sees it.
    pub fn name(&self) -> &str {
        match self {
            Self::Variable(name) | Self::Group(name) => name,
            Self::System => SYSTEM,
            Self::Fault => FACTS,
            Self::Limit => "ansible_limit",
            Self::Check => "ansible_check_mode",
        }
    }
}

/// Where a value came from, which decides whether it may be blamed for an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Provenance {
    /// The project names it, or it is one of kjinja's systems and faults.
    Given,
    /// An unknown, in place of what the user would supply.
    Input,
    /// A list or dict of unknowns. Only its shape is made up.
    Shape,
    Invented,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Choice {
    /// JSON for a variable, else the value of the flag.
    pub text: String,
    pub provenance: Provenance,
}

/// The forms that a setting can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SettingShape {
    Text,
    List,
    Dict,
}

/// The deploying machine's environment is unknown to kjinja, so `kjinja test` can be given an unknown this way.
fn unknown(name: &str) -> Json {
    format!("{{{{ lookup(\"env\", \"{}\") | from_yaml }}}}", name.to_uppercase()).into()
}

/// The text or key that stands in where a project shows no value for a setting.
pub const MADE_UP: &str = "example";

impl Choice {
    pub fn flag(text: impl Into<String>) -> Self {
        Self { text: text.into(), provenance: Provenance::Given }
    }

    pub fn value(value: &Json, provenance: Provenance) -> Self {
        Self { text: value.to_string(), provenance }
    }

    pub fn input(name: &str) -> Self {
        Self::value(&unknown(name), Provenance::Input)
    }

    /// A value of this shape that is not empty, and says as little else as it can.
    pub fn shaped(name: &str, shape: SettingShape) -> Self {
        match shape {
            SettingShape::Text => Self::value(&MADE_UP.into(), Provenance::Invented),
            SettingShape::List => Self::value(&json!([unknown(name)]), Provenance::Shape),
            SettingShape::Dict => Self::value(&json!({ MADE_UP: unknown(name) }), Provenance::Shape),
        }
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.text).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<(Parameter, Choice)>", into = "Vec<(Parameter, Choice)>")]
pub(super) struct Changes(BTreeMap<Parameter, Choice>);

impl Changes {
    pub fn of(parameter: Parameter, choice: Choice) -> Self {
        Self::from_iter([(parameter, choice)])
    }

    pub fn with(&self, parameter: Parameter, choice: Choice) -> Self {
        self.overlaid(&Self::of(parameter, choice))
    }

    pub fn overlaid(&self, stronger: &Self) -> Self {
        self.iter().chain(stronger.iter()).map(|(parameter, choice)| (parameter.clone(), choice.clone())).collect()
    }

    pub fn only(&self, mut is_kept: impl FnMut(&Parameter) -> bool) -> Self {
        self.iter()
            .filter(|(parameter, _)| is_kept(parameter))
            .map(|(parameter, choice)| (parameter.clone(), choice.clone()))
            .collect()
    }

    /// Those that something with these dependencies can notice.
    pub fn among(&self, names: &Names) -> Self {
        self.only(|parameter| names.contains(parameter.name()))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.iter().all(|(parameter, choice)| other.get(parameter) == Some(choice))
    }

    pub fn to_variation(&self) -> Variation {
        let mut variation = Variation::default();
        for (parameter, choice) in self.iter() {
            match parameter {
                Parameter::Variable(name) => drop(variation.vars.insert(name.clone(), choice.json())),
                Parameter::Group(_) => variation.groups.push(choice.text.clone()),
                Parameter::System => variation.os.push(choice.text.clone()),
                Parameter::Fault => variation.faults.push(choice.text.clone()),
                Parameter::Limit => variation.limit = Some(choice.text.clone()),
                Parameter::Check => variation.check = true,
            }
        }
        variation
    }
}

impl std::ops::Deref for Changes {
    type Target = BTreeMap<Parameter, Choice>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<(Parameter, Choice)> for Changes {
    fn from_iter<I: IntoIterator<Item = (Parameter, Choice)>>(entries: I) -> Self {
        // `collect` would compile a sort for each caller.
        let mut changes = BTreeMap::new();
        changes.extend(entries);
        Self(changes)
    }
}

impl From<Vec<(Parameter, Choice)>> for Changes {
    fn from(entries: Vec<(Parameter, Choice)>) -> Self {
        entries.into_iter().collect()
    }
}

impl From<Changes> for Vec<(Parameter, Choice)> {
    fn from(changes: Changes) -> Self {
        changes.0.into_iter().collect()
    }
}
