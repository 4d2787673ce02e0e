//! `ini` and `csvfile`: one value from a file of many.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::ini::{Ini, IniSyntax};
use kjinja_core::key_value;
use kjinja_core::source::{Error, ErrorKind, File, Result};
use kjinja_core::value::{Kind, Value, lift};

use super::{TERMS, each_term_list, files};
use crate::ansible::encodings::in_encoding;
use crate::community::formats::csv_rows;
use crate::regex::{self, Anchor, Options};
use crate::{Builtin, BuiltinCall, to_bool};

pub(crate) const LOOKUPS: &[Builtin] = &[
    Builtin::new("ini", TERMS, ini, "A setting from an INI or Java properties file.").gives(Kind::List),
    Builtin::new("csvfile", TERMS, csvfile, "A cell from the row of a CSV file that has the key.").gives(Kind::List),
];

/// The lookup's options, and those written into its terms, which also hold for later terms.
struct TableOptions<'a> {
    call: &'a BuiltinCall<'a>,
    names: &'static str,
    written: std::cell::RefCell<IndexMap<Rc<str>, Value>>,
}

impl<'a> TableOptions<'a> {
    fn new(call: &'a BuiltinCall<'a>, names: &'static str) -> Self {
        Self { call, names, written: call.options.iter().cloned().collect::<IndexMap<_, _>>().into() }
    }

    fn set(&self, name: &str, value: &str) -> Result<()> {
        if !self.names.split(' ').any(|known| known == name) {
            return Err(self.call.refuse(&name.into(), &format!("takes only these options: {}", self.names)));
        }
        self.written.borrow_mut().insert(name.into(), value.into());
        Ok(())
    }

    fn get(&self, name: &str) -> Option<Value> {
        self.written.borrow().get(name).filter(|value| !value.is_none()).cloned()
    }

    fn text(&self, name: &str, default: &str) -> String {
        self.get(name).map_or(default.to_owned(), |value| value.to_text())
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| to_bool(&value) == Some(true))
    }

    /// Answers from the file's text. The answer is unknown if that is.
    fn with_file(&self, default: &str, answer: impl FnOnce(&str) -> Result<Value>) -> Result<Value> {
        let (name, encoding) = (self.text("file", default), self.text("encoding", "utf-8"));
        let text = in_encoding(self.call, &encoding, |codec| files::read_encoded(self.call, &name, codec))?;
        lift(&[text], Some(Kind::List), |text| answer(&text[0].to_shared_text()))
    }
}

fn ini(call: &BuiltinCall) -> Result<Value> {
    let names = "type file section re encoding default case_sensitive allow_no_value allow_none interpolation";
    let settings = TableOptions::new(call, names);
    each_term_list(call, |term| {
        let key = read_ini_term(term, &settings)?;
        let allows_bare_names = settings.flag("allow_no_value").or(settings.flag("allow_none")) == Some(true);
        let keeps_case = settings.flag("case_sensitive") == Some(true);
        let syntax = IniSyntax { keeps_case, allows_bare_names, ..IniSyntax::default() };
        settings.with_file("ansible.ini", |text| {
            let (text, name) = match settings.text("type", "ini") == "properties" {
                true => (format!("[properties]\n{text}"), "properties".to_owned()),
                false => (text.to_owned(), settings.text("section", "global")),
            };
            let file = parse_ini(call, &text, syntax)?;
            let section = file.section(&name).ok_or_else(|| call.refuse(&name.into(), "found no such section"))?;
            let interpolates = settings.flag("interpolation") != Some(false) || !call.dialect().ini_takes_interpolation;
            let value =
                |raw: &str| if interpolates { interpolate(call, raw, &section, syntax) } else { Ok(raw.to_owned()) };
            if settings.flag("re") != Some(true) {
                let Some(raw) = section.get(&*syntax.spell(&key)) else {
                    return Ok(Value::list(vec![settings.get("default").unwrap_or_else(|| "".into())]));
                };
                return raw.map(value).into_iter().collect();
            }
            let (mut values, at_start) = (Vec::new(), Options { anchor: Anchor::Start, ..Options::default() });
            for (name, raw) in &section {
                if regex::is_match(&key, name, at_start, call.budget())? {
                    values.push(raw.map(value).transpose()?.map_or(Value::None, Value::from));
                }
            }
            Ok(Value::list(values))
        })
    })
}

/// Takes the options out of `key section=db default=two words`, and gives the key.
fn read_ini_term(term: &str, settings: &TableOptions) -> Result<String> {
    let mut phrases = vec![String::new()];
    for word in term.split_whitespace() {
        let starts_option =
            word.split_once('=').is_some_and(|(name, _)| settings.names.split(' ').any(|known| known == name));
        match phrases.last_mut() {
            Some(phrase) if !starts_option => phrase.extend([" ", word]),
            _ => phrases.push(word.to_owned()),
        }
    }
    for (name, value) in phrases.iter().filter_map(|phrase| phrase.split_once('=')) {
        settings.set(name, value)?;
    }
    Some(phrases[0].trim().to_owned())
        .filter(|key| !key.is_empty())
        .ok_or_else(|| settings.call.refuse(&term.into(), "needs a key before its options"))
}

pub(crate) fn parse_ini(call: &BuiltinCall, text: &str, syntax: IniSyntax) -> Result<Ini> {
    call.budget().spend(text.len() / 8)?;
    Ini::parse(&File::new(call.name, text), syntax).map_err(|error| {
        let line = error.place.as_ref().and_then(|place| place.span()).map_or(1, |span| span.line());
        Error::new(ErrorKind::Value, format!("`{}` cannot read line {line}: {}", call.name, error.message))
    })
}

/// Replaces `%(name)s` by another setting, and `%%` by `%`.
fn interpolate(
    call: &BuiltinCall,
    raw: &str,
    section: &IndexMap<&str, Option<&str>>,
    syntax: IniSyntax,
) -> Result<String> {
    const DEEPEST: usize = 10;
    let (mut out, mut pending) = (String::new(), vec![raw]);
    while let Some(text) = pending.pop() {
        let (plain, rest) = text.split_at(text.find('%').unwrap_or(text.len()));
        call.budget().spend(1 + plain.len() / 64)?;
        call.budget().text_size(out.len() + plain.len())?;
        out.push_str(plain);
        if let Some(rest) = rest.strip_prefix("%%") {
            out.push('%');
            pending.push(rest);
        } else if !rest.is_empty() {
            let reference =
                rest.strip_prefix("%(").and_then(|rest| rest.split_once(")s")).filter(|_| pending.len() < DEEPEST);
            let found = reference.and_then(|(name, rest)| Some([rest, (*section.get(&*syntax.spell(name))?)?]));
            pending.extend(found.ok_or_else(|| {
                call.refuse(&raw.into(), "needs `%%`, or `%(name)s` with a setting's name, for each `%`")
            })?);
        }
    }
    Ok(out)
}

fn csvfile(call: &BuiltinCall) -> Result<Value> {
    let names = if call.dialect().csv_takes_key_column {
        "col default delimiter file encoding keycol"
    } else {
        "col default delimiter file encoding"
    };
    if call.rest.is_empty() && call.dialect().csv_needs_key {
        return Err(call.refuse(&Value::list(Vec::new()), "needs a key"));
    }
    let settings = TableOptions::new(call, names);
    each_term_list(call, |term| {
        let parsed = key_value::parse(term, None, false)?;
        parsed.pairs.iter().try_for_each(|(name, value)| settings.set(name, value.as_written().unwrap_or_default()))?;
        let key = parsed
            .free_form
            .as_ref()
            .and_then(Value::as_written)
            .ok_or_else(|| call.refuse(&term.into(), "needs a key"))?;
        let cell = |row: &[String], name: &str, default: &str| {
            let column = settings.text(name, default);
            let position =
                column.trim().parse::<isize>().ok().map(|at| if at < 0 { at + row.len() as isize } else { at });
            let cell = position.and_then(|at| row.get(usize::try_from(at).ok()?)).cloned();
            cell.ok_or_else(|| call.refuse(&column.into(), &format!("found no such `{name}` in a row")))
        };
        settings.with_file("ansible.csv", |text| {
            for row in csv_rows(call, text, &settings.text("delimiter", "TAB").replace("TAB", "\t"))? {
                if cell(&row, "keycol", "0")? == key {
                    return Ok(Value::list(vec![cell(&row, "col", "1")?.into()]));
                }
            }
            Ok(settings.get("default").map_or(Value::list(Vec::new()), |default| match default {
                Value::List(_) => default,
                _ => Value::list(vec![default]),
            }))
        })
    })
}
