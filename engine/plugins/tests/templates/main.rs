//! What the recorded cases cannot show: unknowns, places, limits, and properties of any template.

mod ansible_plugins;
mod errors;
mod files;
mod jinja_plugins;
mod limits;
mod mutation;
mod properties;
mod scope;
mod unknowns;
mod values;

use kjinja_core::source::{Error, Snippet};
use kjinja_core::value::{Part, Value};
pub(crate) use scope::TestScope;

/// A known value as Python writes it; an unknown as `?kind`, with its parts and its usual value.
fn shown(value: &Value) -> String {
    let Value::Unknown(unknown) = value else { return value.to_repr() };
    let kind = unknown.kind.map(|kind| format!("{kind:?}").to_lowercase()).unwrap_or_default();
    let parts =
        unknown.parts.iter().map(|part| if let Part::Known(text) = part { text } else { "*" }).collect::<String>();
    let parts = if parts.is_empty() { parts } else { format!(" {parts:?}") };
    let usual = unknown.usual.as_ref().map(|usual| format!(" usually {}", usual.to_repr())).unwrap_or_default();
    format!("?{kind}{parts}{usual}")
}

/// `<words at its place> message`, and its help.
fn described(error: &Error) -> String {
    let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("<{}> {}{help}", error.place.as_ref().map_or("", |place| place.text()), error.message)
}

impl TestScope {
    /// A string's value or error, and then each failure on a way that may not be taken.
    fn outcome(&self, source: &str) -> String {
        let outcome = kjinja_jinja::templating::string(&Snippet::new(source, None), self);
        let mut text = outcome.as_ref().map_or_else(described, shown);
        for (error, doubt) in self.failures.take() {
            let path = doubt.is_usual.map_or("", |is_usual| if is_usual { "usually " } else { "rarely " });
            text += &format!("; {path}under {}: {}", doubt.condition.text(), described(&error));
        }
        text
    }

    /// Checks lines of the form `template => outcome`.
    #[track_caller]
    pub fn check(&self, table: &str) {
        let rows = table.lines().filter_map(|line| line.trim().split_once(" => "));
        let outcomes = rows.map(|(source, wanted)| (source, wanted, self.outcome(&source.replace('⏎', "\n"))));
        let wrong: Vec<_> = outcomes
            .filter(|(_, wanted, got)| got != wanted)
            .map(|(source, _, got)| format!("{source} => {got}"))
            .collect();
        assert!(wrong.is_empty(), "these differ from the table:\n{}", wrong.join("\n"));
    }
}
