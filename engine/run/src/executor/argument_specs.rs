//! Checks values against a role's argument specification. It converts no variable and supplies no default.
//!
//! Messages name the argument and never its value, which may be secret. An unknown value passes.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, OrderBy};
use kjinja_core::value::{Map, Value, literal};
use kjinja_plugins::to_bool;

/// Every way in which `provided` breaks `spec`, the `options` of an entry point.
pub fn validate(spec: &Value, provided: &Map, dialect: &Dialect) -> Vec<String> {
    let mut validation = Validation { dialect, path: Vec::new(), errors: Vec::new(), unlisted: Vec::new() };
    validation.check_level(spec, &Value::None, provided, false);
    validation.errors.extend(validation.unlisted);
    validation.errors
}

struct Validation<'a> {
    dialect: &'a Dialect,
    /// The arguments whose suboptions are being checked, outermost first.
    path: Vec<String>,
    errors: Vec<String>,
    unlisted: Vec<String>,
}

/// A list's items. A single value is a list of one.
fn items(value: Option<&Value>) -> &[Value] {
    match value {
        None | Some(Value::None) => &[],
        Some(Value::List(list)) => list,
        Some(single) => std::slice::from_ref(single),
    }
}

fn joined<'a>(values: impl IntoIterator<Item = &'a Value>, separator: &str) -> String {
    values.into_iter().map(Value::to_text).collect::<Vec<_>>().join(separator)
}

fn sorted<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let mut texts: Vec<String> = values.map(Value::to_text).collect();
    texts.order();
    texts
}

fn is_set(option: &Value, flag: &str) -> bool {
    option.field(flag).and_then(to_bool).unwrap_or(false)
}

fn default_of(option: &Value) -> Option<&Value> {
    option.field("default").filter(|default| !default.is_none())
}

impl Validation<'_> {
    fn fail(&mut self, message: String) {
        let context =
            if self.path.is_empty() { String::new() } else { format!(" found in {}", self.path.join(" -> ")) };
        self.errors.push(message + &context);
    }

    /// `owner` is the option that holds these options, with the rules that relate them.
    fn check_level(&mut self, options: &Value, owner: &Value, provided: &Map, is_open: bool) {
        let no_options = Map::default();
        let options = options.as_dict().map_or(&no_options, |options| options);
        self.check_unlisted(options, provided);
        let mut values = Map::default();
        for (name, option) in options {
            let names = std::iter::once(name).chain(items(option.field("aliases")));
            values.extend(
                names.filter_map(|name| provided.get(name)).next_back().map(|value| (name.clone(), value.clone())),
            );
        }
        for group in items(owner.field("mutually_exclusive")).iter().map(|group| items(Some(group))) {
            if group.iter().filter(|name| values.contains_key(*name)).count() > 1 {
                self.fail(format!("parameters are mutually exclusive: {}", joined(group, "|")));
            }
        }
        for (name, option) in options {
            if let Some(default) = default_of(option) {
                if is_set(option, "required") {
                    self.fail(format!("required and default are mutually exclusive for {}", name.to_text()));
                }
                values.entry(name.clone()).or_insert_with(|| default.clone());
            }
        }
        let required = options.iter().filter(|(_, option)| is_set(option, "required")).map(|(name, _)| name);
        let missing = sorted(required.filter(|name| !is_open && !values.contains_key(*name)));
        if !missing.is_empty() {
            self.fail(format!("missing required arguments: {}", missing.join(", ")));
        }
        for (name, option) in options {
            if let Some(value) = values.get_mut(name) {
                *value = self.check_value(&name.to_text(), option, value);
            }
        }
        if !is_open {
            self.check_relations(owner, &values);
        }
        for (name, option) in options {
            self.check_suboptions(name, option, values.get(name));
        }
    }

    fn check_unlisted(&mut self, options: &Map, provided: &Map) {
        let aliases = || options.values().flat_map(|option| items(option.field("aliases")));
        let is_listed = |name: &Value| options.contains_key(name) || aliases().any(|alias| alias == name);
        let prefix: String = self.path.iter().map(|name| format!("{name}.")).collect();
        let unlisted = sorted(provided.keys().filter(|name| !is_listed(name)));
        if !unlisted.is_empty() {
            let aliases = sorted(aliases()).join(", ");
            let aliases = if aliases.is_empty() { aliases } else { format!(" ({aliases})") };
            let (names, listed) = (unlisted.join(&format!(", {prefix}")), sorted(options.keys()).join(", "));
            self.unlisted.push(format!("{prefix}{names}. Supported parameters include: {listed}{aliases}."));
        }
    }

    /// Checks the type and the choices, and gives the converted value.
    fn check_value(&mut self, name: &str, option: &Value, value: &Value) -> Value {
        let wanted = option.field("type").and_then(Value::as_str).unwrap_or("str");
        let may_be_null =
            !self.dialect.checks_null_arguments || !(is_set(option, "required") || default_of(option).is_some());
        let mut value = match value {
            Value::None if may_be_null => Value::None,
            _ => self.converted(&format!("argument '{name}'"), value, wanted),
        };
        if let (Some(elements), Some(list)) = (option.field("elements").and_then(Value::as_str), value.as_list()) {
            let subject = format!("an element of argument '{name}'");
            value = list.iter().map(|item| self.converted(&subject, item, elements)).collect();
        }
        if let Some(choices) = option.field("choices").and_then(Value::as_list) {
            // A boolean stands for the one choice that is a word for it, as `yes` is for true.
            let as_word = |text: &Value| matches!(text.as_str(), Some("True" | "False")).then(|| to_bool(text));
            let is_choice = |value: &Value| {
                value.has_unknown()
                    || choices.contains(value)
                    || as_word(value).is_some_and(|flag| choices.iter().filter(|it| to_bool(it) == flag).count() == 1)
            };
            let (values, how_many) = match value.as_list() {
                Some(list) => (&**list, "one or more"),
                None => (std::slice::from_ref(&value), "one"),
            };
            if !values.iter().all(is_choice) {
                self.fail(format!("value of {name} must be {how_many} of: {}", joined(choices.iter(), ", ")));
            }
        }
        value
    }

    fn converted(&mut self, subject: &str, value: &Value, wanted: &str) -> Value {
        convert(value, wanted, self.dialect).unwrap_or_else(|| {
            self.fail(format!("{subject} is {}, and cannot be converted to {wanted}", value.describe()));
            value.clone()
        })
    }

    fn check_relations(&mut self, owner: &Value, values: &Map) {
        let groups = |rule| items(owner.field(rule)).iter().map(|group| items(Some(group)));
        let absent =
            |names: &[Value]| names.iter().filter(|name| !values.contains_key(*name)).cloned().collect::<Vec<_>>();
        for group in groups("required_together").filter(|group| (1..group.len()).contains(&absent(group).len())) {
            self.fail(format!("parameters are required together: {}", joined(group, ", ")));
        }
        for group in groups("required_one_of").filter(|group| absent(group).len() == group.len()) {
            self.fail(format!("one of the following is required: {}", joined(group, ", ")));
        }
        for rule in groups("required_if") {
            let [name, trigger, needed, any @ ..] = rule else { continue };
            let (needed, needs_one) = (items(Some(needed)), any.first().and_then(to_bool).unwrap_or(false));
            let missing = absent(needed);
            if values.get(name) == Some(trigger) && missing.len() >= if needs_one { needed.len().max(1) } else { 1 } {
                let (name, trigger, which) = (name.to_text(), trigger.to_text(), if needs_one { "any" } else { "all" });
                self.fail(format!(
                    "{name} is {trigger} but {which} of the following are missing: {}",
                    joined(&missing, ", ")
                ));
            }
        }
        for (name, needed) in
            owner.field("required_by").and_then(Value::as_dict).into_iter().flat_map(|rules| rules.iter())
        {
            let missing = absent(items(Some(needed)));
            if values.get(name).is_some_and(|value| !value.is_none()) && !missing.is_empty() {
                self.fail(format!("missing parameter(s) required by '{}': {}", name.to_text(), joined(&missing, ", ")));
            }
        }
    }

    fn check_suboptions(&mut self, name: &Value, option: &Value, value: Option<&Value>) {
        let holds_dicts =
            ["type", "elements"].iter().any(|key| option.field(key).and_then(Value::as_str) == Some("dict"));
        let Some(suboptions) = option.field("options").filter(|_| holds_dicts) else { return };
        let empty = is_set(option, "apply_defaults").then(|| Value::dict(Map::default()));
        self.path.push(name.to_text());
        for dict in items(value.filter(|value| !value.is_none()).or(empty.as_ref())).iter().filter_map(Value::as_dict) {
            self.check_level(suboptions, option, dict, dict.rest().is_some());
        }
        self.path.pop();
    }
}

/// The value as a module's argument of that type, if Ansible can make it one.
fn convert(value: &Value, wanted: &str, dialect: &Dialect) -> Option<Value> {
    let number = || match value {
        Value::Str(text) => text.trim().replace('_', "").parse::<f64>().ok(),
        other => other.as_float(),
    };
    match (wanted, value) {
        (_, Value::Unknown(_)) | ("raw", _) | ("int", Value::Int(_) | Value::Big(_) | Value::Bool(_)) => {
            Some(value.clone())
        }
        ("list", Value::List(_)) | ("dict", Value::Dict(_) | Value::Object(_)) => Some(value.clone()),
        ("json" | "jsonarg", Value::Str(_) | Value::List(_) | Value::Dict(_)) => Some(value.clone()),
        ("str" | "path", Value::None) if dialect.refuses_null_as_text => None,
        ("str" | "path", _) if value.has_unknown() => value.first_unknown().map(|unknown| unknown.derived().into()),
        ("str" | "path", _) => Some(value.to_text().into()),
        ("bool", _) => to_bool(value).map(Value::Bool),
        ("int", _) => {
            let is_decimal = value.as_str().is_none_or(|text| text.contains(['.', 'e', 'E']));
            let whole = number().filter(|number| number.fract() == 0.0);
            whole.filter(|_| !is_decimal || dialect.whole_decimals_are_integers).map(|number| Value::Int(number as i64))
        }
        ("float", _) => number().map(Value::Float),
        ("list", Value::Str(text)) => Some(text.split(',').collect()),
        ("list", Value::Int(_) | Value::Big(_) | Value::Float(_) | Value::Bool(_)) => {
            Some(Value::from_iter([value.to_text()]))
        }
        ("dict", Value::Str(text)) => dict_from_text(text),
        ("bytes" | "bits", Value::Int(_) | Value::Float(_) | Value::Str(_)) => {
            is_size(&value.to_text(), if wanted == "bytes" { "B" } else { "b" }).then(|| value.clone())
        }
        _ => None,
    }
}

/// Reads JSON, or `key=value` pairs.
fn dict_from_text(text: &str) -> Option<Value> {
    if text.starts_with('{') {
        let literal = || literal::parse(text, &Budget::default());
        return serde_json::from_str(text).ok().map(|json| Value::from_json(&json)).or_else(literal);
    }
    let words = shlex::split(&text.replace(',', " ")).filter(|words| !words.is_empty())?;
    let pairs = words.iter().map(|word| word.split_once('=').map(|(key, value)| (key.into(), value.into())));
    pairs.collect::<Option<Map>>().map(Value::dict)
}

/// Whether it is a number with an optional unit, such as `10K` or `1.5 GB`.
fn is_size(text: &str, base_unit: &str) -> bool {
    let unit = text.trim().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let after_scale = unit.trim_start().strip_prefix(|c: char| "BKMGTPEZY".contains(c.to_ascii_uppercase()));
    let is_spelled_out = |rest: &str| rest.to_lowercase().contains(if base_unit == "B" { "yte" } else { "it" });
    unit.len() < text.trim().len()
        && after_scale.map_or(unit.is_empty(), |rest| rest.is_empty() || rest == base_unit || is_spelled_out(rest))
}

#[cfg(test)]
mod tests {
    use kjinja_core::dialect::Version;
    use kjinja_core::value::Unknown;
    use serde_json::json;

    use super::*;

    fn errors_in(minor: u32, spec: serde_json::Value, provided: serde_json::Value) -> Vec<String> {
        let (provided, dialect) = (Value::from_json(&provided), Dialect::of(Version { minor, ..Version::NEWEST }));
        validate(&Value::from_json(&spec), provided.as_dict().unwrap(), &dialect)
    }

    #[test]
    fn each_type_takes_what_ansible_can_convert() {
        let cases = json!({
            "bool": [["yes", true, 1], ["x", "", 2, [1]]],
            "int": [["5", 5, "5.0", 5.0, true], ["x", "", "5.5", 5.5, [1]]],
            "float": [["5.5", 5, true], ["x", [1]]],
            "list": [["a,b", 5, [1]], [{"a": 1}]],
            "dict": [["a=1 b=2", "{\"a\":1}", {"a": 1}], ["x", "", "{x", 5, [1]]],
            "json": [["x", [1], {"a": 1}], [5, true]],
            "bytes": [["10K", 5.5, "1 GB"], ["x", "", true, "10 Kb"]],
            "bits": [["10 Kb"], ["10 KB"]],
        });
        for (kind, values) in cases.as_object().unwrap() {
            for (count, value) in (0..2).flat_map(|n| values[n].as_array().unwrap().iter().map(move |it| (n, it))) {
                assert_eq!(
                    errors_in(18, json!({"a": {"type": kind}}), json!({"a": value})).len(),
                    count,
                    "{kind} {value}"
                );
            }
        }
    }

    #[test]
    fn versions_differ_on_null_and_on_whole_decimals() {
        let counts = |spec: serde_json::Value, value: serde_json::Value| {
            [12, 18, 22].map(|minor| errors_in(minor, json!({"a": spec}), json!({"a": value})).len())
        };
        assert_eq!(counts(json!({"required": true}), json!(null)), [0, 1, 0]);
        assert_eq!(counts(json!({"required": true, "type": "int"}), json!(null)), [0, 1, 1]);
        assert_eq!(counts(json!({"type": "int"}), json!(null)), [0, 0, 0]);
        assert_eq!(counts(json!({"type": "int"}), json!("5.0")), [1, 0, 0]);
    }

    #[test]
    fn choices_are_compared_after_conversion() {
        assert!(errors_in(18, json!({"a": {"type": "int", "choices": [1, 2]}}), json!({"a": "1"})).is_empty());
        assert!(errors_in(18, json!({"a": {"choices": ["yes", "no"]}}), json!({"a": true})).is_empty());
        assert_eq!(
            errors_in(18, json!({"a": {"type": "list", "choices": ["x", "y"]}}), json!({"a": "x,z"})),
            ["value of a must be one or more of: x, y"]
        );
    }

    #[test]
    fn aliases_count_and_other_names_are_refused() {
        let spec = json!({"a": {"aliases": ["b"], "required": true}, "c": {"required": true}});
        assert_eq!(
            errors_in(18, spec, json!({"b": 1, "z": 1, "y": 2})),
            ["missing required arguments: c", "y, z. Supported parameters include: a, c (b)."]
        );
    }

    #[test]
    fn suboptions_follow_their_relations() {
        let spec = json!({"a": {"type": "dict", "options": {"x": {}, "y": {}, "z": {}, "s": {}},
            "mutually_exclusive": [["x", "y"]], "required_together": [["x", "z"]], "required_one_of": [["z", "s"]],
            "required_if": [["x", "1", ["z", "s"]]], "required_by": {"x": "z"}}});
        assert_eq!(
            errors_in(18, spec, json!({"a": {"x": "1", "y": "1"}})),
            [
                "parameters are mutually exclusive: x|y found in a",
                "parameters are required together: x, z found in a",
                "one of the following is required: z, s found in a",
                "x is 1 but all of the following are missing: z, s found in a",
                "missing parameter(s) required by 'x': z found in a",
            ]
        );
    }

    #[test]
    fn an_unknown_value_passes() {
        let spec = Value::from_json(&json!({"a": {"type": "int", "required": true, "choices": [1]}}));
        let provided = Map::from_iter([("a".into(), Unknown::new("a", None).into())]);
        assert!(validate(&spec, &provided, &Dialect::of(Version::NEWEST)).is_empty());
    }
}
