//! Changes that might turn one comparison or test around. The solver tries each of them.

use kjinja_jinja::jinja::tree::{CompareOperator, Expr, ExprKind};
use serde_json::Value as Json;

use super::super::changes::{Choice, Parameter, Provenance};
use super::hints::{member, unfiltered};
use super::samples::is_empty;
use super::settings::{TrialSetting, TrialSettings};

const MOST_OF_A_LIST: usize = 12;

/// A setting, or an entry somewhere inside one.
struct SettingPath<'e> {
    setting: TrialSetting,
    keys: Vec<&'e str>,
}

impl SettingPath<'_> {
    fn present(&self) -> Option<&Json> {
        self.keys.iter().try_fold(self.setting.value.as_ref()?, |owner, key| owner.get(key))
    }

    fn set(&self, Choice { text, provenance }: Choice) -> Option<(Parameter, Choice)> {
        let mut whole = self.setting.value.clone().unwrap_or_default();
        let mut entry = &mut whole;
        for key in &self.keys {
            entry = entry.as_object_mut()?.entry(*key).or_insert_with(|| Json::Object(serde_json::Map::new()));
        }
        *entry = serde_json::from_str(&text).ok()?;
        Some((self.setting.parameter(), Choice::value(&whole, provenance)))
    }
}

pub(super) struct Candidates<'a> {
    pub settings: TrialSettings<'a>,
    /// Gives an operand's present value.
    pub evaluate: &'a dyn Fn(&Expr) -> Option<Json>,
}

impl Candidates<'_> {
    /// The values that the expression itself suggests.
    pub fn suggested(&self, expr: &Expr) -> Vec<(Parameter, Choice)> {
        let mut found = Vec::new();
        let mut offer = |subject: &Expr, values: &dyn Fn(&SettingPath<'_>) -> Vec<Choice>| {
            let Some(target) = self.target(subject) else { return };
            found.extend(values(&target).into_iter().filter_map(|choice| target.set(choice)));
        };
        match &expr.kind {
            ExprKind::Compare(left, rest) if let [(comparison, right)] = &rest[..] => {
                offer(left, &|_| (self.evaluate)(right).map_or_else(Vec::new, |other| matching(*comparison, &other)));
                offer(right, &|target| match ((self.evaluate)(left), comparison) {
                    (Some(part), CompareOperator::In | CompareOperator::NotIn) => holding(target, &part),
                    (other, _) => other.map_or_else(Vec::new, |other| matching(*comparison, &other)),
                });
            }
            ExprKind::Test(subject, _) => offer(subject, &entry_values),
            _ => offer(expr, &entry_values),
        }
        found
    }

    fn target<'e>(&self, expr: &'e Expr) -> Option<SettingPath<'e>> {
        let expr = unfiltered(expr);
        if let ExprKind::Name(name) = expr.kind {
            let setting = self.settings.setting(&name.text())?;
            return Some(SettingPath { setting, keys: Vec::new() });
        }
        let (owner, key) = member(expr)?;
        let mut target = self.target(owner)?;
        target.keys.push(key);
        Some(target)
    }
}

/// A whole variable has alternatives of its own.
fn entry_values(target: &SettingPath<'_>) -> Vec<Choice> {
    match target.present() {
        _ if target.keys.is_empty() => Vec::new(),
        Some(Json::Bool(flag)) => vec![Choice::value(&(!flag).into(), Provenance::Given)],
        Some(value) if !is_empty(value) => Vec::new(),
        _ => vec![Choice::input(&target.setting.name)],
    }
}

/// Values on either side of a comparison with `other`.
fn matching(comparison: CompareOperator, other: &Json) -> Vec<Choice> {
    let given = |value: &Json| Choice::value(value, Provenance::Given);
    match (comparison, other) {
        (CompareOperator::In | CompareOperator::NotIn, Json::Array(items)) => {
            items.iter().take(MOST_OF_A_LIST).map(given).collect()
        }
        (CompareOperator::In | CompareOperator::NotIn, Json::Object(entries)) => {
            entries.keys().take(MOST_OF_A_LIST).map(|key| given(&key.as_str().into())).collect()
        }
        (_, Json::Number(number)) if let Some(number) = number.as_i64() => {
            let neighbours = [number.saturating_add(1), number.saturating_sub(1)];
            std::iter::once(given(other))
                .chain(neighbours.map(|it| Choice::value(&it.into(), Provenance::Invented)))
                .collect()
        }
        (CompareOperator::Equal | CompareOperator::NotEqual, _) => vec![given(other)],
        _ => Vec::new(),
    }
}

/// The target with and without one part.
fn holding(target: &SettingPath<'_>, part: &Json) -> Vec<Choice> {
    match target.present() {
        Some(Json::Array(items)) => {
            let without: Vec<_> = items.iter().filter(|item| *item != part).cloned().collect();
            let with = without.iter().chain([part]).cloned().collect();
            [with, without.into()].iter().map(|items| Choice::value(items, Provenance::Given)).collect()
        }
        Some(Json::Object(_)) => Vec::new(),
        Some(Json::String(_)) => vec![Choice::value(part, Provenance::Invented)],
        _ => vec![Choice::value(&vec![part.clone()].into(), Provenance::Invented)],
    }
}
