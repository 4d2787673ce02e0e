//! Filters for text. Most take any value, and print it first.

use kjinja_core::source::Result;
use kjinja_core::value::ops::{self, Operator};
use kjinja_core::value::{Kind, Part, Unknown, Value, format, lift, markup, methods, text};

use super::{is_v2, is_v3, wrap};
use crate::{Builtin, BuiltinCall};

const INDENT: &str = "Text with each line after the first indented.";

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "capitalize",
        &[],
        |call| method(call, "capitalize", &[]),
        "Text with only its first letter in upper case.",
    )
    .gives(Kind::Text),
    Builtin::new("center", &["width=80"], center, "Text centred in so many columns.").gives(Kind::Text),
    Builtin::new("format", &["*arguments", "**named"], percent, "Text with its `%` fields filled.")
        .sees_unknowns()
        .saw_undefined(),
    Builtin::new("indent", &["width=4", "first=False", "blank=False"], indent, INDENT).sees_unknowns().when(is_v3),
    Builtin::new("indent", &["width=4", "first=False", "blank=False", "indentfirst=None"], indent, INDENT)
        .sees_unknowns()
        .when(is_v2),
    Builtin::new("lower", &[], |call| method(call, "lower", &[]), "Text in lower case.").sees_unknowns(),
    Builtin::new("replace", &["old", "new", "count=None"], replace, "Text with one part replaced by another.")
        .sees_unknowns(),
    Builtin::new("title", &[], title, "Text with each word capitalized.").gives(Kind::Text),
    Builtin::new("trim", &["chars=None"], trim, "Text without the blanks at its ends.").sees_unknowns(),
    Builtin::new(
        "truncate",
        &["length=255", "killwords=False", "end='...'", "leeway=None"],
        truncate,
        "Text cut to a length.",
    )
    .gives(Kind::Text),
    Builtin::new("upper", &[], |call| method(call, "upper", &[]), "Text in upper case.").sees_unknowns(),
    Builtin::new("wordcount", &[], count_words, "The number of words.").gives(Kind::Int),
    Builtin::new(
        "wordwrap",
        &["width=79", "break_long_words=True", "wrapstring=None", "break_on_hyphens=True"],
        wrap::word_wrap,
        "Text broken into lines of a width.",
    )
    .gives(Kind::Text),
];

fn printed(value: &Value, call: &BuiltinCall) -> Result<Value> {
    if call.dialect().undefined_flows {
        value.wholly_usable()?;
    }
    call.budget().spend(value.holds().weight())?;
    if value.as_str().is_some() { Ok(value.clone()) } else { ops::concat(std::slice::from_ref(value)) }
}

fn method(call: &BuiltinCall, name: &str, arguments: &[Value]) -> Result<Value> {
    methods::call(&printed(&call.value, call)?, name, arguments, &[], call.dialect(), call.budget())
}

fn center(call: &BuiltinCall) -> Result<Value> {
    method(call, "center", &[call.int("width")?.into()])
}

fn trim(call: &BuiltinCall) -> Result<Value> {
    method(call, "strip", std::slice::from_ref(call.arg("chars")))
}

fn replace(call: &BuiltinCall) -> Result<Value> {
    let mut arguments = vec![printed(call.arg("old"), call)?, printed(call.arg("new"), call)?];
    arguments.extend(call.given("count").cloned());
    method(call, "replace", &arguments).map(markup::plain)
}

fn percent(call: &BuiltinCall) -> Result<Value> {
    let arguments = match (&call.rest[..], &call.options[..]) {
        (positional, []) => Value::tuple(positional.to_vec()),
        ([], named) => Value::record(named.iter().map(|(name, value)| (&**name, value.clone()))),
        _ => return Err(call.refuse(&call.value, "takes its arguments by position or by name, not both")),
    };
    match printed(call.value.defined()?, call)? {
        template @ Value::Str(_) => format::percent(&template, &arguments, call.budget()),
        unknown => ops::binary(Operator::Modulo, &unknown, &arguments, call.budget()),
    }
}

fn title(call: &BuiltinCall) -> Result<Value> {
    let whole = call.value.to_text();
    let words = whole.split_inclusive(|c| text::is_space(c) || "-({[<".contains(c)).map(|word| {
        let (first, rest) = word.split_at(text::offset(word, 1));
        first.to_uppercase() + &rest.to_lowercase()
    });
    Ok(words.collect::<String>().into())
}

fn count_words(call: &BuiltinCall) -> Result<Value> {
    Ok(call.value.to_text().split(|c| !text::is_word(c)).filter(|word| !word.is_empty()).count().into())
}

fn indent(call: &BuiltinCall) -> Result<Value> {
    let operands = [call.value.clone(), call.arg("width").clone()];
    let indented = lift(&operands, Some(Kind::Text), |known| {
        let whole = known[0].as_str().ok_or_else(|| call.wrong_type(&known[0], "a string"))?;
        Ok(markup::like(&known[0], &indent_lines(whole, &margin(&known[1], call)?, call)?))
    })?;
    // The known lines of a partly unknown block must still line up with the file around them.
    if let (Some(unknown), Some(partial)) = (indented.as_unknown(), call.value.as_unknown())
        && let Ok(margin) = margin(&operands[1], call)
        && !partial.parts.is_empty()
    {
        let line_break = format!("\n{margin}");
        call.budget().text_size(partial.known_parts().map(|it| it.matches('\n').count() * margin.len()).sum())?;
        let shifted = ops::partial::map_known(&call.value, |known| known.replace('\n', &line_break))?;
        let whole = ops::concat(&[if indents_first(call)? { &margin } else { "" }.into(), shifted])?;
        let mut parts = whole.as_unknown().map(|whole| whole.parts.clone()).unwrap_or_default();
        // The line after a final line break is blank.
        if let Some(Part::Known(last)) = parts.last_mut()
            && last.ends_with(&line_break)
            && !call.flag("blank")?
        {
            *last = last[..last.len() - margin.len()].into();
        }
        return Ok(Unknown { parts, ..(**unknown).clone() }.into());
    }
    Ok(indented)
}

fn margin(width: &Value, call: &BuiltinCall) -> Result<String> {
    match (width, width.as_int()) {
        (Value::Str(margin), _) if !call.dialect().jinja2_v2 => Ok(margin.to_string()),
        (_, Some(width)) => {
            let width = usize::try_from(width.max(0)).unwrap_or(usize::MAX);
            call.budget().text_size(width).map(|()| " ".repeat(width))
        }
        _ => Err(call.wrong_type(width, "an integer as `width`")),
    }
}

fn indents_first(call: &BuiltinCall) -> Result<bool> {
    ops::is_true(call.given("indentfirst").unwrap_or(call.arg("first")))
}

fn indent_lines(whole: &str, margin: &str, call: &BuiltinCall) -> Result<String> {
    let (indents_first, indents_blank) = (indents_first(call)?, call.flag("blank")?);
    let mut indented = String::new();
    for (at, line) in text::lines(&format!("{whole}\n"), false).enumerate() {
        let has_margin = if at == 0 { indents_first } else { indents_blank || !line.is_empty() };
        indented.extend([if at == 0 { "" } else { "\n" }, if has_margin { margin } else { "" }, line]);
        call.budget().text_size(indented.len())?;
    }
    call.budget().spend_on_text(indented.len())?;
    Ok(indented)
}

fn truncate(call: &BuiltinCall) -> Result<Value> {
    const LEEWAY: f64 = 5.0;
    let number = |value: &Value| value.as_float().ok_or_else(|| call.wrong_type(value, "a number"));
    let (length, leeway) = (number(call.arg("length"))?, call.given("leeway").map_or(Ok(LEEWAY), number)?);
    let kept = length - number(&ops::length(call.arg("end"))?)?;
    if kept < 0.0 || leeway < 0.0 {
        return Err(call.refuse(call.arg("length"), "needs a length that holds its `end`, and no negative `leeway`"));
    }
    if number(&ops::length(&call.value)?)? <= length + leeway {
        return Ok(call.value.clone());
    }
    call.int("length")?;
    let whole = call.input_text()?;
    let cut = &whole[..text::offset(whole, kept as usize)];
    let cut = if call.flag("killwords")? { cut } else { cut.rsplit_once(' ').map_or(cut, |(words, _)| words) };
    Ok([cut, call.text("end")?].concat().into())
}
