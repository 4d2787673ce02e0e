//! Filters that keep, drop or rename the keys of dicts. Those of `community.general` work on a list of dicts; their
//! namesakes in `ansible.utils` work at every depth.

use kjinja_core::source::Result;
use kjinja_core::value::{Map, Value, ops};

use crate::regex::{self, Anchor, Options};
use crate::{Builtin, BuiltinCall};

const fn on_list(name: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(name, &["target=None", "matching_parameter='equal'"], function, about)
        .keeps_known()
        .needs_known_settings()
}

const fn at_depth(name: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(name, &["target", "matching_parameter='equal'"], function, about).keeps_known().needs_known_settings()
}

pub(crate) const GENERAL_FILTERS: &[Builtin] = &[
    on_list(
        "keep_keys",
        |call| Edit::of(call, KeyAction::Keep)?.each_dict(),
        "Keeps some keys of each dict in a list.",
    ),
    on_list(
        "remove_keys",
        |call| Edit::of(call, KeyAction::Remove)?.each_dict(),
        "Drops some keys of each dict in a list.",
    ),
    on_list(
        "replace_keys",
        |call| Edit::of(call, KeyAction::Rename)?.each_dict(),
        "Renames some keys of each dict in a list.",
    ),
];

pub(crate) const UTILS_FILTERS: &[Builtin] = &[
    at_depth("remove_keys", |call| Edit::of(call, KeyAction::Remove)?.everywhere(), "Drops some keys at every depth."),
    at_depth(
        "replace_keys",
        |call| Edit::of(call, KeyAction::Rename)?.everywhere(),
        "Renames some keys at every depth.",
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyAction {
    Keep,
    Remove,
    Rename,
}

struct Edit<'a> {
    call: &'a BuiltinCall<'a>,
    action: KeyAction,
    /// What a key must match, and its new name.
    targets: Vec<(String, Value)>,
}

impl<'a> Edit<'a> {
    fn of(call: &'a BuiltinCall<'a>, action: KeyAction) -> Result<Self> {
        call.arg("target").wholly_defined()?;
        let targets = match call.arg("target") {
            Value::List(targets) => targets.to_vec(),
            Value::Str(pattern) if call.text("matching_parameter")? == "regex" => vec![pattern.clone().into()],
            Value::Str(names) => names.split(',').map(Value::from).collect(),
            other => return Err(call.wrong_type(other, "a list as `target`")),
        };
        let target = |target: &Value| match (action, target.field("before").zip(target.field("after"))) {
            (KeyAction::Rename, Some((before, after))) => {
                ops::check_key(after).map(|()| (before.to_text(), after.clone()))
            }
            (KeyAction::Rename, None) => Err(call.refuse(target, "needs `before` and `after` in each target")),
            _ => Ok((target.to_text(), Value::None)),
        };
        Ok(Self { call, action, targets: targets.iter().map(target).collect::<Result<_>>()? })
    }

    /// The new name that goes with the first target that matches.
    fn find(&self, key: &str) -> Result<Option<&Value>> {
        self.call.budget().spend(self.targets.len())?;
        for (target, name) in &self.targets {
            let matches = match self.call.text("matching_parameter")? {
                "equal" | "equality" => key == target,
                "starts_with" => key.starts_with(target),
                "ends_with" => key.ends_with(target),
                "regex" => regex::is_match(
                    target,
                    key,
                    Options { anchor: Anchor::Start, ..Options::default() },
                    self.call.budget(),
                )?,
                _ => {
                    return Err(self.call.refuse(
                        self.call.arg("matching_parameter"),
                        "matches by equal, starts_with, ends_with or regex",
                    ));
                }
            };
            if matches {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn dict(&self, dict: &Value, is_deep: bool) -> Result<Value> {
        let (mut edited, mut renamed) = (Map::default(), Map::default());
        for (key, entry) in dict.as_dict().ok_or_else(|| self.call.wrong_type(dict, "dicts"))?.iter() {
            let entry = if is_deep { self.descend(entry)? } else { entry.clone() };
            match (self.action, self.find(&key.to_shared_text())?) {
                (KeyAction::Keep, None) | (KeyAction::Remove, Some(_)) => None,
                // `ansible.utils` moves a renamed key to the end.
                (KeyAction::Rename, Some(name)) => {
                    if is_deep { &mut renamed } else { &mut edited }.insert(name.clone(), entry)
                }
                _ => edited.insert(key.clone(), entry),
            };
        }
        edited.extend(renamed);
        Ok(Value::dict(edited))
    }

    fn each_dict(&self) -> Result<Value> {
        let dicts =
            self.call.value.as_list().ok_or_else(|| self.call.wrong_type(&self.call.value, "a list of dicts"))?;
        if self.targets.is_empty() {
            return Err(self.call.refuse(self.call.arg("target"), "needs a target"));
        }
        let targets = self.call.arg("target").as_list().into_iter().flat_map(|targets| targets.iter());
        if let Some(key) = targets.map(|it| it.field("before").unwrap_or(it)).find(|key| key.as_str().is_none()) {
            return Err(self.call.wrong_type(key, "strings as the keys in `target`"));
        }
        dicts.iter().map(|dict| ops::keep_known(dict, |dict| self.dict(dict, false))).collect()
    }

    fn everywhere(&self) -> Result<Value> {
        match &self.call.value {
            data @ (Value::List(_) | Value::Dict(_)) => self.descend(data),
            other => Err(self.call.wrong_type(other, "a dict or a list")),
        }
    }

    fn descend(&self, value: &Value) -> Result<Value> {
        ops::keep_known(value, |value| match value {
            Value::Dict(_) => self.dict(value, true),
            Value::List(items) => {
                let mut items = items.iter().map(|item| self.descend(item)).collect::<Result<Vec<_>>>()?;
                // Removing keys also drops every empty item of a list.
                items.retain(|item| {
                    self.action != KeyAction::Remove || !ops::truth(item).is_ok_and(|it| it.known() == Some(false))
                });
                Ok(Value::list(items))
            }
            _ => Ok(value.clone()),
        })
    }
}
