//! `encoded-twice`: a whole file is one quoted string that holds the document which was meant.

use kjinja_core::source::path;
use kjinja_core::value::Value;
use kjinja_run::executor::{ActionCall, Moment};

use crate::report::Severity;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "encoded-twice",
    about: "Text that is already JSON or YAML is encoded again, so a file or request holds one quoted string.",
    page: include_str!("pages/encoded-twice.md"),
};

pub(super) fn check(at: Moment<'_>, call: &ActionCall, findings: &mut Findings) {
    let argument = match &*call.module {
        "template" => "src",
        "copy" => "content",
        "uri" => "body",
        _ => return,
    };
    let written = match &call.output {
        Some(output) => Some(output.rendered.text.as_str()),
        None => call.args.field(argument).and_then(Value::as_str),
    };
    let Some(written) = written.map(str::trim).filter(|text| text.starts_with(['"', '\''])) else { return };
    let dest = call.args.field("dest").and_then(Value::as_str).unwrap_or_default();
    let (format, reader) = if is_quoted_json(written) {
        ("JSON", "from_json")
    } else if matches!(path::extension(dest), Some("yml" | "yaml")) && is_quoted_yaml(at, written) {
        ("YAML", "from_yaml")
    } else {
        return;
    };
    let printed_at = call.output.as_ref().and_then(|output| output.rendered.stretches.first()?.from.span());
    let span = printed_at.as_ref().unwrap_or(at.step.task.action.arg_span(argument));
    findings.report(&RULE, Severity::Warning, Some(span), Some(at), || {
        let whole = if argument == "body" { "the request's body" } else { "the file" };
        let mut draft = Draft::new(format!("{format} is encoded twice, so {whole} holds one quoted string"));
        draft.help =
            Some(format!("the value is text already: write it as it is, or put `| {reader}` before the encoding"));
        draft
    });
}

fn is_quoted_json(written: &str) -> bool {
    let Ok(inner) = serde_json::from_str::<String>(written) else { return false };
    inner.trim_start().starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(&inner).is_ok()
}

fn is_quoted_yaml(at: Moment<'_>, written: &str) -> bool {
    let loader = &at.view.state.project().loader;
    let parse = |text: &str| loader.parse(&kjinja_core::source::File::new("", text)).ok();
    let inner = parse(written).and_then(|outer| parse(outer.as_str()?));
    inner.is_some_and(|inner| inner.is_map() || inner.is_list())
}
