//! Filters for HTML and URLs.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, markup, ops, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::builtin::Implementation;
use crate::{Builtin, BuiltinCall, json};

const fn to_text(
    name: &'static str,
    parameters: &'static [&'static str],
    run: Implementation,
    about: &'static str,
) -> Builtin {
    Builtin::new(name, parameters, run, about).gives(Kind::Text)
}

pub(super) const FILTERS: &[Builtin] = &[
    to_text(
        "escape|e",
        &[],
        |call| Ok(markup::safe(&markup::html(&call.value))),
        "Text as HTML, unless it is marked safe.",
    ),
    to_text("forceescape", &[], |call| Ok(markup::safe(&markup::escape(&call.value.to_text()))), "Text as HTML."),
    to_text("safe", &[], |call| Ok(markup::safe(&call.value.to_text())), "Text marked as safe HTML."),
    to_text("striptags", &[], strip_tags, "Text without its HTML tags."),
    to_text("tojson", &["indent=None"], to_json, "A value as JSON that is safe inside HTML."),
    to_text("urlencode", &[], url_encode, "Text quoted for a URL, or a dict as a query."),
    to_text(
        "urlize",
        &["trim_url_limit=None", "nofollow=False", "target=None", "rel=None", "extra_schemes=None"],
        super::links::urlize,
        "Text with its addresses turned into HTML links.",
    ),
    to_text("xmlattr", &["autospace=True"], xml_attributes, "A dict as the attributes of a tag.").saw_undefined(),
];

fn strip_tags(call: &BuiltinCall) -> Result<Value> {
    let without_tags = without(&without(&call.value.to_text(), "<!--", "-->"), "<", ">");
    Ok(html_escape::decode_html_entities(&text::words(&without_tags).collect::<Vec<_>>().join(" ")).as_ref().into())
}

fn without(mut rest: &str, open: &str, close: &str) -> String {
    let mut kept = String::new();
    while let Some((before, (_, after))) = rest.split_once(open).and_then(|(a, b)| Some((a, b.split_once(close)?))) {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

fn to_json(call: &BuiltinCall) -> Result<Value> {
    let indent = match call.given("indent") {
        Some(Value::Str(indent)) => Some(indent.to_string()),
        Some(width) => Some(ops::binary(ops::Operator::Multiply, &" ".into(), width, call.budget())?.to_text()),
        None => None,
    };
    let item_separator = if indent.is_some() { "," } else { ", " }.into();
    let style = json::Style { indent, item_separator, key_order: json::KeyOrder::ByValue, ..json::Style::default() };
    if let Some(foreign) = first_foreign(&call.value) {
        return Err(call.wrong_type(foreign, "values that JSON has").help("`to_json` also writes dates"));
    }
    let dumped = json::dump(&call.value, &style, call.budget())?;
    let safe = "<>&'".chars().fold(dumped, |text, c| text.replace(c, &format!("\\u{:04x}", u32::from(c))));
    Ok(markup::safe(&safe))
}

/// What only Ansible's own JSON writer takes.
fn first_foreign(value: &Value) -> Option<&Value> {
    match value {
        Value::List(list) => list.iter().find_map(first_foreign),
        Value::Dict(dict) => dict.values().find_map(first_foreign),
        _ => matches!(value, Value::Date(_) | Value::Bytes(_)).then_some(value),
    }
}

fn url_encode(call: &BuiltinCall) -> Result<Value> {
    const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
    const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');
    let quote = |value: &Value, reserved| match value {
        Value::Bytes(bytes) => percent_encode(bytes, reserved).to_string(),
        _ => percent_encode(value.to_text().as_bytes(), reserved).to_string(),
    };
    let pairs = match &call.value {
        Value::Dict(dict) => dict.iter().map(|(key, value)| Value::tuple(vec![key.clone(), value.clone()])).collect(),
        Value::List(_) | Value::Bytes(_) => call.items()?.to_vec(),
        scalar => return Ok(quote(scalar, IN_PATH).into()),
    };
    let fields = pairs.iter().map(|pair| match &ops::pair(pair) {
        Ok(Some([key, value])) => {
            Ok(format!("{}={}", quote(key, IN_QUERY), quote(value, IN_QUERY)).replace("%20", "+"))
        }
        _ => Err(call.wrong_type(pair, "pairs of a key and a value")),
    });
    Ok(fields.collect::<Result<Vec<_>>>()?.join("&").into())
}

fn xml_attributes(call: &BuiltinCall) -> Result<Value> {
    let dict = call.value.as_dict().ok_or_else(|| call.wrong_type(&call.value, "a dict"))?;
    let is_name = |name: &str| !name.contains(|c: char| c.is_ascii_whitespace() || "/>=".contains(c));
    let mut attributes = String::new();
    for (name, value) in dict.iter().filter(|(_, value)| !value.is_none() && !value.is_undefined()) {
        if !call.dialect().jinja2_v2 && !name.as_str().is_some_and(is_name) {
            return Err(call.refuse(name, "needs keys that can name an attribute"));
        }
        attributes += &format!(" {}=\"{}\"", markup::html(name), markup::html(value));
    }
    Ok(if call.flag("autospace")? { &attributes } else { attributes.strip_prefix(' ').unwrap_or_default() }.into())
}
