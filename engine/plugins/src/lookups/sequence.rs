//! `sequence`: numbers as text.

use kjinja_core::key_value;
use kjinja_core::source::Result;
use kjinja_core::value::ops::{self, Operator};
use kjinja_core::value::{Kind, Value, number};

use super::{TERMS, each_term_list};
use crate::regex::{Anchor, Options, Regex};
use crate::{Builtin, BuiltinCall};

pub(crate) const LOOKUPS: &[Builtin] =
    &[Builtin::new("sequence", TERMS, sequence, "Numbers from `start` to `end`, as text.").gives(Kind::List)];

const SETTINGS: [&str; 5] = ["start", "end", "stride", "format", "count"];

fn sequence(call: &BuiltinCall) -> Result<Value> {
    if call.rest.is_empty() && call.dialect().sequence_needs_no_term {
        return numbers(call, &[]);
    }
    each_term_list(call, |term| numbers(call, &settings(call, term)?))
}

/// Reads `start=1 end=9`, or the short form `1-9/2:%02d`.
fn settings(call: &BuiltinCall, term: &str) -> Result<Vec<(&'static str, Value)>> {
    let whole = Options { ignore_case: true, anchor: Anchor::Whole, ..Options::default() };
    let short_form = r"(?:(0?x?[0-9a-f]+)-)?(0?x?[0-9a-f]+)(?:/(0?x?[0-9a-f]+))?(?::(.+))?";
    if let Some(groups) = Regex::new(short_form, term, whole, call.budget())?.first()? {
        let given = SETTINGS.into_iter().zip(groups.iter().skip(1));
        return Ok(given.filter_map(|(name, group)| Some((name, group?.as_str().into()))).collect());
    }
    let refuse = || call.refuse(&term.into(), "takes only start, end, count, stride and format, each with `=`");
    let parsed = key_value::parse(term, None, false)?;
    if parsed.free_form.is_some() {
        return Err(refuse());
    }
    let known = |name: &str| SETTINGS.into_iter().find(|known| *known == name).ok_or_else(refuse);
    parsed.pairs.iter().map(|(name, value)| Ok((known(name)?, value.as_written().unwrap_or_default().into()))).collect()
}

fn numbers(call: &BuiltinCall, settings: &[(&str, Value)]) -> Result<Value> {
    let takes_options = call.dialect().sequence_takes_options;
    let setting = |name: &str| {
        let written = settings.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value);
        written.or(call.option(name).filter(|_| takes_options))
    };
    let integer = |name: &str| {
        let Some(value) = setting(name) else { return Ok(None) };
        let text = value.to_text();
        let number = match takes_options {
            true => number::parse_float(&text)
                .filter(|number| number.fract() == 0.0)
                .map(|whole| text.parse().unwrap_or(whole as i64)),
            false => number::parse_int(&text, 0).and_then(|number| number.as_int()),
        };
        number.map(Some).ok_or_else(|| call.refuse(value, &format!("needs an integer as `{name}`")))
    };
    let refuse = |complaint| Err(call.refuse(&Value::record(settings.iter().cloned()), complaint));
    let (start, stride) = (integer("start")?.unwrap_or(1), integer("stride")?.unwrap_or(1));
    let end = match (integer("end")?, integer("count")?) {
        (Some(end), None) => end,
        (None, Some(0)) => return Ok(Value::list(Vec::new())),
        (None, Some(count)) => start.saturating_add(count.saturating_mul(stride)).saturating_sub(1),
        _ => return refuse("needs either `end` or `count`"),
    };
    let format = setting("format").map_or("%d".into(), Value::to_shared_text);
    match stride {
        1.. if end < start => refuse("counts backwards only with a negative `stride`"),
        ..0 if end > start => refuse("counts forwards only with a positive `stride`"),
        _ if format.matches('%').count() != 1 => refuse("needs one `%` in its `format`"),
        0 => Ok(Value::list(Vec::new())),
        _ => {
            let range = ops::range(start, end.saturating_add(stride.signum()), stride, call.budget())?;
            ops::iterate(&range, call.budget())?
                .iter()
                .map(|number| ops::binary(Operator::Modulo, &format.clone().into(), number, call.budget()))
                .collect()
        }
    }
}
