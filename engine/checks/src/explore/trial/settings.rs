//! Which variables are the user's to set, and which other values are worth trying for them.

use kjinja_core::value::{Name, Pending, Rung, Value};
use kjinja_run::vars::View;
use serde_json::Value as Json;

use super::super::changes::{Changes, Choice, Parameter, Provenance, SettingShape};
use super::knowledge::Knowledge;
use super::samples::is_empty;

/// The variables as one task of a trial sees them.
#[derive(Clone, Copy)]
pub(super) struct TrialSettings<'a> {
    pub knowledge: &'a Knowledge,
    pub view: &'a View,
    /// The trial's own.
    pub applied: &'a Changes,
}

/// A variable that the user could set.
pub(super) struct TrialSetting {
    pub name: String,
    /// `None` if it is undefined.
    pub value: Option<Json>,
}

impl TrialSetting {
    pub fn is_unset(&self) -> bool {
        self.value.as_ref().is_none_or(is_empty)
    }

    pub fn parameter(&self) -> Parameter {
        Parameter::Variable(self.name.clone())
    }
}

impl TrialSettings<'_> {
    /// A value that the project works out for itself is no setting, unless its samples offer it as one.
    pub fn setting(&self, name: &str) -> Option<TrialSetting> {
        let Self { knowledge, view, applied } = self;
        if name.starts_with("ansible_") || knowledge.guards.contains(name) {
            return None;
        }
        let Some(write) = view.definitions(Name::new(name)).into_iter().next() else {
            let is_unset = !knowledge.of_tasks.contains(name) && view.get(name).is_ok_and(|value| value.is_none());
            return is_unset.then(|| TrialSetting { name: name.to_owned(), value: None });
        };
        let is_derived = matches!(&write.definition.value, Value::Pending(it) if matches!(**it, Pending::Template(_)));
        let is_users = match write.definition.rung {
            Rung::ExtraVars => applied.contains_key(&Parameter::Variable(name.to_owned())),
            _ if is_derived && !knowledge.samples.offered.contains(name) => false,
            Rung::PlayVars | Rung::VarsFiles => !knowledge.of_roles.contains(name),
            rung => rung == Rung::RoleDefaults || rung.is_users(),
        };
        // A secret must not be copied into the command that a finding shows.
        let source = is_users.then(|| view.source_named(Name::new(name)))??;
        (!source.is_secret && !source.value.has_unknown())
            .then(|| TrialSetting { name: name.to_owned(), value: Some(source.value.to_json()) })
    }

    /// The values that the project itself shows or tests for, other than the present one.
    pub fn alternatives(&self, setting: &TrialSetting) -> Vec<Choice> {
        let Knowledge { hints, samples, .. } = self.knowledge;
        let is_unset_switch = setting.value.is_none() && hints.is_switch(&setting.name);
        let flipped = setting
            .value
            .as_ref()
            .and_then(Json::as_bool)
            .or(is_unset_switch.then_some(false))
            .map(|flag| Json::from(!flag));
        let compared = hints.values.get(&setting.name).into_iter().flatten().filter(|_| flipped.is_none());
        let is_structure = |sample: &Json| sample.is_array() || sample.is_object();
        let sampled = samples.of(&setting.name).iter().filter(|sample| setting.is_unset() || is_structure(sample));
        let mut choices = Vec::new();
        for value in flipped.iter().chain(compared).chain(sampled).filter(|it| setting.value.as_ref() != Some(it)) {
            let choice = Choice::value(value, Provenance::Given);
            choices.extend((!choices.contains(&choice)).then_some(choice));
        }
        if setting.is_unset() && choices.is_empty() {
            choices.extend(self.shape(setting).map(|shape| Choice::shaped(&setting.name, shape)));
        }
        choices
    }

    fn shape(&self, setting: &TrialSetting) -> Option<SettingShape> {
        match setting.value {
            Some(Json::Object(_)) => Some(SettingShape::Dict),
            Some(Json::Array(_)) => Some(SettingShape::List),
            _ => self.knowledge.hints.walked.contains(&setting.name).then_some(SettingShape::List),
        }
    }
}
