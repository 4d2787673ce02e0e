//! Python's `pprint`: what does not fit its line is broken into one entry a line.

use kjinja_core::source::Result;
use kjinja_core::value::{List, ListKind, Value, ops, text};

use crate::BuiltinCall;

const WIDTH: usize = 80;

pub(super) fn print(call: &BuiltinCall) -> Result<Value> {
    let is_container =
        |value: &Value| value.as_dict().is_some() || value.as_list().is_some_and(|it| !it.kind.is_tuple());
    if call.dialect().lazy_containers && is_container(&call.value) {
        // Python does not know Ansible's own lists and dicts, so it neither sorts nor breaks them.
        return Ok(call.value.to_repr().into());
    }
    call.budget().spend(call.value.holds().weight().saturating_mul(call.value.holds().depth()))?;
    Ok(lay_out(&with_sorted_keys(&call.value), 0, 0).into())
}

fn with_sorted_keys(value: &Value) -> Value {
    match value {
        Value::List(list) => List::new(list.iter().map(with_sorted_keys).collect(), list.kind, None).into(),
        Value::Dict(dict) => {
            // Keys of different types go by the names of Python's types.
            let rank = |key: &Value| if key.is_none() { 0 } else { 1 + i32::from(key.as_float().is_none()) };
            let keys: Vec<_> = dict.keys().cloned().collect();
            let sorted = ops::sorted(keys.clone(), |key| Ok(Value::tuple(vec![rank(key).into(), key.clone()])), false);
            Value::dict(
                sorted.unwrap_or(keys).into_iter().map(|key| (key.clone(), with_sorted_keys(&dict[&key]))).collect(),
            )
        }
        _ => value.clone(),
    }
}

fn width_of(text: &str) -> usize {
    text.chars().count()
}

/// `indent` columns precede the value on its first line, and `closers` follow it on its last.
fn lay_out(value: &Value, indent: usize, closers: usize) -> String {
    let line = value.to_repr();
    if indent + width_of(&line) + closers <= WIDTH {
        return line;
    }
    let (entries, open, close): (Vec<_>, _, _) = match value {
        Value::Str(text) => return broken_text(text, indent, closers).unwrap_or(line),
        Value::Dict(dict) => (dict.iter().map(|(key, value)| (key.to_repr() + ": ", value)).collect(), "{", "}"),
        Value::List(list) => {
            let (open, close) = match list.kind {
                ListKind::List => ("[", "]"),
                ListKind::Tuple => ("(", if list.len() == 1 { ",)" } else { ")" }),
                ListKind::Set => ("{", "}"),
                _ => return line,
            };
            (list.iter().map(|item| (String::new(), item)).collect(), open, close)
        }
        _ => return line,
    };
    let lines = entries.iter().enumerate().map(|(at, (label, value))| {
        let closers = if at + 1 == entries.len() { closers + close.len() } else { 1 };
        label.clone() + &lay_out(value, indent + 1 + width_of(label), closers)
    });
    [open, &lines.collect::<Vec<_>>().join(&format!(",\n{}", " ".repeat(indent + 1))), close].concat()
}

/// Text as adjacent literals, broken after lines and words. None if it has no place to break.
fn broken_text(whole: &str, indent: usize, closers: usize) -> Option<String> {
    // Text on its own gets parentheses.
    let parenthesis = usize::from(indent == 0);
    let room = WIDTH.saturating_sub(indent + parenthesis);
    let (mut literals, mut done) = (Vec::new(), 0);
    for line in text::lines(whole, true) {
        let word_starts = line.char_indices().zip(line.chars().skip(1));
        let breaks = word_starts.filter(|((_, c), next)| text::is_space(*c) && !text::is_space(*next));
        let (mut start, mut end) = (0, 0);
        for next in breaks.map(|((at, c), _)| at + c.len_utf8()).chain([line.len()]) {
            let after = if done + next == whole.len() { closers + parenthesis } else { 0 };
            if end > start && width_of(&Value::from(&line[start..next]).to_repr()) + after > room {
                literals.push(Value::from(&line[start..end]).to_repr());
                start = end;
            }
            end = next;
        }
        literals.push(Value::from(&line[start..]).to_repr());
        done += line.len();
    }
    let joined = literals.join(&format!("\n{}", " ".repeat(indent + parenthesis)));
    (literals.len() > 1).then(|| if indent == 0 { format!("({joined})") } else { joined })
}
