//! Filters that quote, split and comment text.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, methods};

use crate::partly_known::write_with_holes;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("quote", &[], quote, "Text as one word for a shell.").gives(Kind::Text),
    Builtin::new("split", &["sep=None", "maxsplit=-1"], split, "Cuts text at a separator, or at white space.")
        .gives(Kind::List),
    Builtin::new("comment", &["style='plain'", "**options"], comment, "Text as a comment, in one of five styles.")
        .gives(Kind::Text)
        .sees_unknown_input(),
];

fn quote(call: &BuiltinCall) -> Result<Value> {
    let text = if call.value.is_none() { "".into() } else { super::encodings::text_of(&call.value) };
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c)) {
        return Ok(text.into());
    }
    call.budget().text_size(text.len() + text.matches('\'').count() * 4)?;
    Ok(format!("'{}'", text.replace('\'', r#"'"'"'"#)).into())
}

fn split(call: &BuiltinCall) -> Result<Value> {
    call.input_text()?;
    let arguments = [call.arg("sep").clone(), call.arg("maxsplit").clone()];
    methods::call(&call.value, "split", &arguments, &[], call.dialect(), call.budget())
}

fn comment(call: &BuiltinCall) -> Result<Value> {
    let (beginning, decoration, end) = match call.arg("style").as_str() {
        Some("plain") => ("", "# ", ""),
        Some("erlang") => ("", "% ", ""),
        Some("c") => ("", "// ", ""),
        Some("cblock") => ("/*", " * ", " */"),
        Some("xml") => ("<!--", " - ", "-->"),
        _ => return Err(call.refuse(call.arg("style"), "takes the styles plain, c, cblock, erlang and xml")),
    };
    let option = |name: &str, default: &str| call.option(name).map_or(default.to_owned(), Value::to_text);
    let (newline, decoration) = (option("newline", "\n"), option("decoration", decoration));
    let (beginning, end) = (option("beginning", beginning), option("end", end));
    let (prefix, postfix) = (option("prefix", decoration.trim_end()), option("postfix", decoration.trim_end()));
    let repeated = |line: String, name: &str| {
        let count =
            call.option(name).map_or(Some(1), |count| count.as_int().or_else(|| count.as_str()?.trim().parse().ok()));
        let count = count
            .ok_or_else(|| call.refuse(&call.value, &format!("needs an integer as `{name}`")))?
            .try_into()
            .unwrap_or(0);
        call.budget().text_size(line.len().saturating_mul(count)).map(|()| line.repeat(count))
    };
    let line =
        |text: &str| if text.is_empty() || text == newline { text.to_owned() } else { format!("{text}{newline}") };
    let above = line(&beginning) + &repeated(line(&prefix), "prefix_count")?;
    let mut below = repeated(format!("{newline}{postfix}"), "postfix_count")?;
    if !end.is_empty() {
        below.extend([newline.as_str(), &end]);
    }
    write_with_holes(&call.value, |value| {
        let text = value.as_str().ok_or_else(|| call.wrong_type(value, "a string"))?;
        call.budget().text_size(
            (text.matches(&newline).count() + 1).saturating_mul(decoration.len()).saturating_add(text.len()),
        )?;
        let decorated = decoration.clone() + &text.replace(&newline, &format!("{newline}{decoration}"));
        let body = decorated.replace(&format!("{decoration}{newline}"), &format!("{}{newline}", decoration.trim_end()));
        Ok(format!("{above}{body}{below}"))
    })
}
