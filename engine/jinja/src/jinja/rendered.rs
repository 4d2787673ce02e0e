//! Text that one value gives, in the form that a template's output has.

use kjinja_core::source::Place;
use kjinja_core::value::{Part, Value};

use super::{Rendered, Stretch, StretchKind};

impl Rendered {
    /// `from` is where the value was written.
    pub fn of_value(value: &Value, from: Place, is_secret: bool) -> Self {
        let mut rendered = Self::default();
        let mut add = |text: &str, kind| {
            let start = rendered.text.len();
            rendered.text.push_str(text);
            rendered.stretches.push(Stretch { range: start..rendered.text.len(), from: from.clone(), kind });
        };
        match (value.usual(), value.as_unknown()) {
            _ if is_secret => add(&value.to_text(), StretchKind::Secret),
            (Some(usual), _) => add(&usual.to_shared_text(), StretchKind::Printed(usual.clone())),
            (None, Some(unknown)) if !unknown.parts.is_empty() => unknown.parts.iter().for_each(|part| match part {
                Part::Known(text) => add(text, StretchKind::Printed(text.clone().into())),
                Part::Hole(cause) => add(&cause.placeholder(), StretchKind::Placeholder),
            }),
            _ => add(&value.to_text(), StretchKind::Placeholder),
        }
        rendered
    }
}
