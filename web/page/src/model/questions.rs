//! Turns what the user types into a question for the engine, and its values into text.

use kjinja_engine::{Location, Subject};
use serde_json::Value;

/// A bare name is explained; anything else is evaluated. Braces around it all are optional.
pub fn subject(typed: &str) -> Option<Subject> {
    let text = typed.trim();
    let inner = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(|it| !it.contains("{{"));
    let text = inner.map_or(text, str::trim);
    let is_name = text.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !text.chars().next()?.is_numeric()
        && !["true", "false", "none"].contains(&text.to_ascii_lowercase().as_str());
    Some(if is_name { Subject::Variable(text.to_owned()) } else { Subject::Expression(text.to_owned()) })
}

pub fn place_text(place: &Location) -> String {
    format!("{}:{}", place.file, place.line)
}

/// Indented JSON, cut where it would swamp the page.
pub fn value_text(value: &Value) -> String {
    const LONGEST: usize = 20_000;
    let text = format!("{value:#}");
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_explained_and_the_rest_is_evaluated() {
        assert_eq!(subject(" {{ kube_version }} "), Some(Subject::Variable("kube_version".into())));
        assert_eq!(subject("a.b"), Some(Subject::Expression("a.b".into())));
        assert_eq!(subject("12"), Some(Subject::Expression("12".into())));
        assert_eq!(subject("{{ }}"), None);
    }
}
