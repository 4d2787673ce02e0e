//! Names the places that variables are written into, in a way that survives a new release of the project.

use std::rc::Rc;

use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::{Rendered, StretchKind};
use kjinja_run::executor::{ActionCall, Moment};

use super::digest_of;
use crate::rules::cause::variables_in;

/// How far up a line's heading is looked for.
const MOST_LINES_UP: usize = 50;

/// Tells each variable that the task spells out, with the argument or the line of the file that it goes into.
pub(super) fn each_fed(at: Moment<'_>, call: &ActionCall, note: &mut dyn FnMut(Name, u64)) {
    let task = &at.step.task;
    for (argument, written) in task.action.args.as_dict().into_iter().flat_map(|args| args.iter()) {
        let place = digest_of((task.title(), argument.to_text()));
        for name in written.as_written().map(variables_in).unwrap_or_default() {
            note(name, place);
        }
    }
    let Some(output) = &call.output else { return };
    let dest = call.args.field("dest").map(|dest| dest.to_text());
    let reads: Vec<_> =
        at.view.direct_reads().into_iter().filter_map(|name| Some((name, at.view.value_read(name)?))).collect();
    for (index, stretch) in output.rendered.stretches.iter().enumerate() {
        if matches!(stretch.kind, StretchKind::Literal) {
            continue;
        }
        let mut names = variables_in(stretch.from.text());
        // The template may put the variable's name together.
        for (name, value) in &reads {
            if let (Value::Str(own), StretchKind::Printed(Value::Str(printed))) = (value, &stretch.kind)
                && Rc::ptr_eq(own, printed)
            {
                names.push(*name);
            }
        }
        let place = digest_of((&dest, surroundings(&output.rendered, index)));
        names.into_iter().for_each(|name| note(name, place));
    }
}

/// The key of a value's line, else the template's own text just before it; and the nearest line above that is indented less.
fn surroundings(rendered: &Rendered, index: usize) -> (&str, &str) {
    let start = rendered.stretches[index].range.start;
    let before = index.checked_sub(1).map_or("", |previous| &rendered.text[rendered.stretches[previous].range.clone()]);
    let lead = before.rsplit('\n').next().unwrap_or_default().trim_matches([' ', '"', '\'']);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = rendered.text[..start].rsplit('\n').take(MOST_LINES_UP);
    let own = lines.next().unwrap_or_default();
    // A loop may print the key too.
    let lead = if matches!(lead, ":" | "=") { own.trim_matches([' ', '"', '\'']) } else { lead };
    let heading = lines.find(|line| !line.trim().is_empty() && indent(line) < indent(own));
    (lead, heading.unwrap_or_default().trim())
}
