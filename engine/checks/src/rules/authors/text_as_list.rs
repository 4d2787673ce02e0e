//! `text-as-list`: text stands where a list is meant, and is walked one character at a time.

use kjinja_core::source::{Place, identifiers};
use kjinja_core::value::{Name, Value};
use kjinja_run::executor::Moment;

use crate::report::Severity;
use crate::rules::findings::{file_and_line, preview};
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "text-as-list",
    about: "A loop or filter gets text for a list, and goes through it one character at a time.",
    page: include_str!("pages/text-as-list.md"),
};

pub(super) fn check(at: Moment<'_>, text: &Value, place: &Place, findings: &mut Findings) {
    let Some(walked_at) = place.span() else { return };
    let mentioned: Vec<_> = identifiers(place.text()).take(20).map(Name::new).collect();
    let Some(source) = at.view.source_of(text, &mentioned) else { return };
    let Some(definition) = &source.definition else { return };
    let is_users = definition.rung.is_users();
    // A project may walk an alphabet of its own, but hardly text that is written like a list.
    let looks_like_list = text.as_str().is_some_and(|text| text.starts_with('[') || text.contains(", "));
    if !is_users && !looks_like_list {
        return;
    }
    let set_at = definition.span.as_ref().filter(|span| is_users && !span.file.is_secret);
    findings.report(&RULE, Severity::Warning, Some(set_at.unwrap_or(&walked_at)), Some(at), || {
        let name = source.name;
        let is_whole = source.value.is_same(text);
        let subject = if is_whole { format!("`{name}`") } else { format!("`{}` in `{name}`", place.text()) };
        let mut draft = Draft::new(format!("{subject} is text, so it is walked one character at a time"));
        if !source.is_secret {
            draft.label = format!("the text {}", preview(text));
        }
        if set_at.is_some() {
            draft.related.push((walked_at.clone(), "this wants a list".to_owned()));
            draft.note("walked at", file_and_line(&walked_at, at.view.state.files()));
        }
        draft.help = Some(if looks_like_list {
            "make it a real list: write it as YAML, or pass JSON to `-e`".to_owned()
        } else {
            "write it as a list, also if it has only one item".to_owned()
        });
        draft
    });
}
