//! Works out how a template is read, from the module's options and a `#jinja2:` header.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, Budget, Error, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::{Map, Value, literal, ops};

use crate::jinja::{Backslashes, Entry, Syntax};

const HEADER: &str = "#jinja2:";

pub(super) fn kept_backslashes(dialect: &Dialect) -> Backslashes {
    if dialect.escapes_protect_quotes { Backslashes::Kept } else { Backslashes::KeptBeforeQuotes }
}

pub(super) fn of_string(snippet: &Rc<Snippet>, dialect: &Dialect, budget: &Budget) -> Result<Syntax> {
    let mut syntax = Syntax { backslashes: kept_backslashes(dialect), ..Syntax::new(Entry::Template, dialect) };
    if snippet.text.starts_with(HEADER) {
        read_header(&mut syntax, snippet, dialect, budget)?;
    }
    Ok(syntax)
}

pub(super) fn of_file(snippet: &Rc<Snippet>, options: &Map, dialect: &Dialect, budget: &Budget) -> Result<Syntax> {
    let mut syntax = Syntax::new(Entry::Template, dialect);
    for (key, value) in options {
        let (Some(key), Some(value)) = (key.as_str(), value.usual().filter(|value| !value.is_none())) else { continue };
        // The module takes Ansible's words for yes and no, and a line break as its escape.
        let value = match (key, value.as_str()) {
            ("trim_blocks" | "lstrip_blocks", Some(word)) => is_yes(word).into(),
            ("newline_sequence", Some(text)) => text.replace("\\n", "\n").replace("\\r", "\r").into(),
            _ => value,
        };
        set(&mut syntax, key, &value, false)?;
    }
    if snippet.text.starts_with(HEADER) {
        read_header(&mut syntax, snippet, dialect, budget)?;
    }
    Ok(syntax)
}

fn is_yes(word: &str) -> bool {
    ["y", "yes", "on", "1", "true", "t"].iter().any(|yes| yes.eq_ignore_ascii_case(word.trim()))
}

fn read_header(syntax: &mut Syntax, snippet: &Rc<Snippet>, dialect: &Dialect, budget: &Budget) -> Result<()> {
    let Some((line, _)) = snippet.text.split_once('\n') else {
        return Err(
            Error::new(ErrorKind::JinjaSyntax, "a line break must end the `#jinja2:` header").at(snippet.whole())
        );
    };
    syntax.start = line.len() + 1;
    let mut start = HEADER.len();
    for setting in line[start..].split(',') {
        read_setting(syntax, setting, dialect, budget).at(snippet.place(start..start + setting.trim_end().len()))?;
        start += setting.len() + 1;
    }
    Ok(())
}

fn read_setting(syntax: &mut Syntax, setting: &str, dialect: &Dialect, budget: &Budget) -> Result<()> {
    let Some((key, value)) = setting.split_once(':') else {
        bail!(JinjaSyntax, "each setting of a `#jinja2:` header is written as `key: value`");
    };
    let (key, Some(value)) = (key.trim(), literal::parse(value.trim(), budget)) else {
        let error =
            Error::new(ErrorKind::JinjaSyntax, format!("the value of `{}` is not a Python literal", key.trim()));
        return Err(error.help("write `True`, `False`, or text in quotes"));
    };
    if !set(syntax, key, &value, dialect.strict_headers)? && dialect.strict_headers {
        bail!(JinjaSyntax, "a `#jinja2:` header has no setting `{key}`");
    }
    Ok(())
}

/// Changes a setting. False if there is none of that name.
fn set(syntax: &mut Syntax, key: &str, value: &Value, is_strict: bool) -> Result<bool> {
    let flag = || match value {
        Value::Bool(flag) => Ok(*flag),
        _ if is_strict => bail!(JinjaSyntax, "`{key}` must be `True` or `False`, without quotes"),
        _ => ops::is_true(value),
    };
    match key {
        "trim_blocks" => syntax.trim_blocks = flag()?,
        "lstrip_blocks" => syntax.lstrip_blocks = flag()?,
        "keep_trailing_newline" => syntax.keep_trailing_newline = flag()?,
        "newline_sequence" => match ["\n", "\r", "\r\n"].into_iter().find(|newline| value.as_str() == Some(newline)) {
            Some(newline) => syntax.newline = newline,
            None => bail!(Value, r"`newline_sequence` must be `\n`, `\r` or `\r\n`"),
        },
        _ => {
            let mut delimiters = syntax.delimiters.as_deref().cloned().unwrap_or_default();
            let delimiter = match key {
                "block_start_string" => &mut delimiters.tag[0],
                "block_end_string" => &mut delimiters.tag[1],
                "variable_start_string" => &mut delimiters.print[0],
                "variable_end_string" => &mut delimiters.print[1],
                "comment_start_string" => &mut delimiters.comment[0],
                "comment_end_string" => &mut delimiters.comment[1],
                "line_statement_prefix" => &mut delimiters.line_statement,
                "line_comment_prefix" => &mut delimiters.line_comment,
                _ => return Ok(false),
            };
            *delimiter = match value {
                Value::None => String::new(),
                Value::Str(text) => text.to_string(),
                _ => return Err(value.wrong_type(key, "a string")),
            };
            syntax.delimiters = (delimiters != Default::default()).then(|| Rc::new(delimiters));
        }
    }
    Ok(true)
}
