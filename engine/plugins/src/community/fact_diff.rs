//! `fact_diff` of `ansible.utils`.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value};
use similar::algorithms::{Capture, Replace, myers};
use similar::udiff::UnifiedHunkHeader;

use crate::json::{self, KeyOrder, Style};
use crate::regex::{self, Anchor, Options};
use crate::{Builtin, BuiltinCall};

const CONTEXT_LINES: usize = 10;

pub(crate) const FILTERS: &[Builtin] = &[Builtin::new(
    "fact_diff",
    &["after", "plugin=None"],
    fact_diff,
    "The lines of a unified diff, as the text of a list.",
)
.gives(Kind::Text)];

/// A list has a line for each item, and a dict is written as JSON.
fn as_text(call: &BuiltinCall, value: &Value) -> Result<String> {
    let text = match value {
        Value::List(items) => items.iter().map(Value::to_text).collect::<Vec<_>>().join("\n") + "\n",
        Value::Dict(_) => {
            let (indent, item_separator) = (Some(" ".repeat(4)), ",".to_owned());
            let style = Style { indent, item_separator, key_order: KeyOrder::ByValue, ..Style::default() };
            json::dump(value, &style, call.budget())? + "\n"
        }
        _ => value.to_text(),
    };
    let skipped = call.arg("plugin").field("vars").and_then(|vars| vars.field("skip_lines")?.as_list());
    let (mut kept, at_start) = (String::new(), Options { anchor: Anchor::Start, ..Options::default() });
    for line in text.split_inclusive('\n') {
        let mut is_skipped = false;
        for pattern in skipped.into_iter().flat_map(|patterns| patterns.iter()) {
            is_skipped |= regex::is_match(&pattern.to_text(), line, at_start, call.budget())?;
        }
        kept.push_str(if is_skipped { "" } else { line });
    }
    Ok(kept)
}

fn fact_diff(call: &BuiltinCall) -> Result<Value> {
    let (before, after) = (as_text(call, &call.value)?, as_text(call, call.arg("after"))?);
    if before == after {
        return Ok("[]".into());
    }
    let [before, after] = [&before, &after].map(|text| text.lines().collect::<Vec<_>>());
    call.budget().spend(before.len().saturating_mul(after.len()) / 16)?;
    // `TextDiff` would bring all of the crate's algorithms into the playground's download.
    let mut steps = Replace::new(Capture::new());
    let Ok(()) = myers::diff_deadline_raw(&mut steps, &before, 0..before.len(), &after, 0..after.len(), None);
    let mut lines = vec!["--- before".to_owned(), "+++ after".to_owned()];
    for hunk in steps.into_inner().into_grouped_ops(CONTEXT_LINES) {
        lines.push(UnifiedHunkHeader::new(&hunk).to_string());
        let changes = hunk.iter().flat_map(|step| step.iter_changes(&before, &after));
        lines.extend(changes.map(|change| format!("{}{}", change.tag(), change.value())));
    }
    Ok(lines.into_iter().chain([String::new()]).collect::<Value>().to_repr().into())
}
