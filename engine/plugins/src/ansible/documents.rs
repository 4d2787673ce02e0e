//! Values to and from JSON and YAML.

use kjinja_core::source::{Error, Result};
use kjinja_core::value::{Holds, Kind, ListKind, Value, ops};
use kjinja_core::yaml::{self, DumpOptions};

use crate::json::{self, KeyOrder, Style};
use crate::partly_known::write_with_holes;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("to_json", &["**options"], |call| write(call, |call| json_style(call, None)), "The value as JSON.")
        .gives(Kind::Text)
        .sees_unknown_input(),
    Builtin::new(
        "to_nice_json",
        &["indent=4", "sort_keys=True", "**options"],
        |call| write(call, |call| json_style(call, Some([call.arg("indent"), call.arg("sort_keys")]))),
        "The value as indented JSON, with sorted keys.",
    )
    .gives(Kind::Text)
    .sees_unknown_input(),
    TO_YAML,
    TO_NICE_YAML,
    Builtin::new("from_json", &["**options"], from_json, "Reads JSON."),
    Builtin::new("from_yaml", &[], from_yaml, "Reads one YAML document.").sees_undefined().sees_nested_unknowns(),
    Builtin::new("from_yaml_all", &[], from_yaml_all, "Reads every YAML document.")
        .sees_undefined()
        .sees_nested_unknowns(),
];

const TO_YAML: Builtin = Builtin::new(
    "to_yaml",
    &["*ignored", "**options"],
    |call| write(call, |call| yaml_options(call, None)),
    "The value as YAML.",
)
.gives(Kind::Text)
.sees_unknown_input();

const TO_NICE_YAML: Builtin = Builtin::new(
    "to_nice_yaml",
    &["indent=4", "*ignored", "**options"],
    |call| write(call, |call| yaml_options(call, Some(call.arg("indent")))),
    "The value as YAML in block style.",
)
.gives(Kind::Text)
.sees_unknown_input();

/// `community.general` has these too, for vault values that ansible-core would keep encrypted.
pub(crate) const YAML_WRITERS: &[Builtin] = &[TO_YAML, TO_NICE_YAML];

enum DocumentFormat {
    Json(Style),
    Yaml(DumpOptions),
}

fn write(call: &BuiltinCall, format: fn(&BuiltinCall) -> Result<DocumentFormat>) -> Result<Value> {
    call.value.wholly_defined()?;
    let format = format(call)?;
    write_with_holes(&call.value, |value| match &format {
        DocumentFormat::Json(style) => json::dump(value, style, call.budget()),
        DocumentFormat::Yaml(options) => {
            check_sequences(call, value).and_then(|()| yaml::dump(value, options, call.budget()))
        }
    })
}

/// PyYAML writes only lists, tuples and sets.
fn check_sequences(call: &BuiltinCall, value: &Value) -> Result<()> {
    match value {
        _ if !value.holds().any(Holds::SPECIAL_LIST) => Ok(()),
        Value::List(list) => match list.kind {
            ListKind::Range { .. } | ListKind::DictKeys | ListKind::DictValues | ListKind::DictItems => {
                Err(call.refuse(value, "cannot write a range or a view of a dict").help("add `| list` to it"))
            }
            _ => list.iter().try_for_each(|item| check_sequences(call, item)),
        },
        Value::Dict(dict) => dict.values().try_for_each(|entry| check_sequences(call, entry)),
        _ => Ok(()),
    }
}

fn no_such_option(call: &BuiltinCall, name: &str, value: &Value) -> Error {
    call.refuse(value, &format!("has no option `{name}`"))
}

/// `nice` holds the indentation and the sorting of `to_nice_json`.
fn json_style(call: &BuiltinCall, nice: Option<[&Value; 2]>) -> Result<DocumentFormat> {
    let is_lenient = call.dialect().lenient_json;
    let mut style = Style { takes_any_sequence: is_lenient, ..Style::default() };
    let [indent, sorts] = nice.map_or([call.option("indent"), call.option("sort_keys")], |nice| nice.map(Some));
    style.indent = match indent {
        None | Some(Value::None) => None,
        Some(Value::Str(text)) => Some(text.to_string()),
        Some(width) => {
            let width = width
                .as_int()
                .ok_or_else(|| call.wrong_type(width, "an integer for `indent`"))?
                .try_into()
                .unwrap_or(0);
            call.budget().text_size(width)?;
            Some(" ".repeat(width))
        }
    };
    if nice.is_some() || style.indent.is_some() {
        style.item_separator = ",".into();
    }
    if sorts.map_or(Ok(false), ops::is_true)? {
        style.key_order = if is_lenient { KeyOrder::ByText } else { KeyOrder::ByValue };
    }
    for (name, value) in &call.options {
        match &**name {
            "ensure_ascii" => style.ascii_only = ops::is_true(value)?,
            "allow_nan" => style.allows_nan = ops::is_true(value)?,
            "skipkeys" => style.skips_keys = ops::is_true(value)? && !is_lenient,
            "separators" if nice.is_some() && !call.dialect().nice_json_drops_separators => {
                return Err(no_such_option(call, name, value));
            }
            "separators" if nice.is_none() && !value.is_none() => match ops::pair(value)? {
                Some([Value::Str(item), Value::Str(key)]) => {
                    (style.item_separator, style.key_separator) = (item.to_string(), key.to_string())
                }
                _ => return Err(call.wrong_type(value, "two strings for `separators`")),
            },
            "indent" | "sort_keys" | "separators" | "check_circular" | "default" | "vault_to_text"
            | "preprocess_unsafe" => {}
            "profile" if is_lenient => {}
            _ => return Err(no_such_option(call, name, value)),
        }
    }
    Ok(DocumentFormat::Json(style))
}

fn yaml_options(call: &BuiltinCall, nice_indent: Option<&Value>) -> Result<DocumentFormat> {
    let number = |value: &Value| match value {
        Value::None => Ok(None),
        _ => value.as_int().map(Some).ok_or_else(|| call.wrong_type(value, "an integer for `indent` and `width`")),
    };
    let mut options = DumpOptions {
        indent: nice_indent.map_or(Ok(None), number)?,
        default_flow_style: nice_indent.map(|_| false),
        sort_keys: true,
        allow_unicode: true,
        anchors: !call.dialect().lazy_containers,
        ..DumpOptions::default()
    };
    for (name, value) in &call.options {
        match &**name {
            "indent" => options.indent = number(value)?,
            "width" => options.width = number(value)?,
            "default_flow_style" if nice_indent.is_none() || call.dialect().nice_yaml_takes_style => {
                options.default_flow_style = (!value.is_none()).then(|| ops::is_true(value)).transpose()?;
            }
            "default_style" => {
                options.default_style =
                    value.as_str().and_then(|style| style.parse().ok()).filter(|style| "'\"|>".contains(*style))
            }
            "sort_keys" => options.sort_keys = ops::is_true(value)?,
            "canonical" => options.canonical = ops::is_true(value)?,
            "explicit_start" => options.explicit_start = ops::is_true(value)?,
            "explicit_end" => options.explicit_end = ops::is_true(value)?,
            "line_break" | "encoding" | "version" | "tags" => {}
            "vault_behavior" if call.dialect().yaml_takes_vault_behavior => {}
            _ => return Err(no_such_option(call, name, value)),
        }
    }
    Ok(DocumentFormat::Yaml(options))
}

fn from_json(call: &BuiltinCall) -> Result<Value> {
    match &call.value {
        Value::Str(_) | Value::Bytes(_) => json::parse(&super::encodings::text_of(&call.value), call.budget()),
        parsed @ (Value::Dict(_) | Value::List(_)) => {
            Err(call.wrong_type(parsed, "a string").help("the value has been read already: drop `from_json`"))
        }
        other => Err(call.wrong_type(other, "a string")),
    }
}

fn from_yaml(call: &BuiltinCall) -> Result<Value> {
    let Value::Str(text) = &call.value else { return Ok(call.value.clone()) };
    let mut documents = yaml::load_all(text, call.budget())?;
    if documents.len() > 1 {
        return Err(call
            .refuse(&call.value, "reads one document, but the text has several")
            .help("use `from_yaml_all`"));
    }
    Ok(documents.pop().unwrap_or_default())
}

fn from_yaml_all(call: &BuiltinCall) -> Result<Value> {
    match &call.value {
        Value::Str(text) => yaml::load_all(text, call.budget()).map(Value::list),
        Value::None if call.dialect().null_has_no_documents => Ok(Value::list(Vec::new())),
        other => Ok(other.clone()),
    }
}
