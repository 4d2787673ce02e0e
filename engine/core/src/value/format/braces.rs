//! `text.format(arguments)`.

use super::spec::Spec;
use super::{Pieces, convert, take_one};
use crate::dialect::Dialect;
use crate::source::{Budget, Error, ErrorKind, Result};
use crate::value::{Kind, Value, lift, ops};

/// `named` is a dict, or a lazy mapping.
pub fn braces(text: &str, positional: &[Value], named: &Value, dialect: &Dialect, budget: &Budget) -> Result<Value> {
    BraceFormatter { text, positional, named, dialect, budget, unnumbered: 0, has_numbered: false }.fill(text, false)
}

struct BraceFormatter<'a> {
    text: &'a str,
    positional: &'a [Value],
    named: &'a Value,
    dialect: &'a Dialect,
    budget: &'a Budget,
    /// How many `{}` have been filled.
    unnumbered: usize,
    has_numbered: bool,
}

impl BraceFormatter<'_> {
    fn refuse(&self, fault: &str) -> Error {
        Value::from(self.text).blame(ErrorKind::Value, format!("this format string {fault}"))
    }

    fn fill(&mut self, mut rest: &str, is_spec: bool) -> Result<Value> {
        let mut pieces = Pieces::default();
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            pieces.push(rest[..at].into(), self.budget)?;
            if let Some(after) = after.strip_prefix(brace) {
                pieces.push(brace.into(), self.budget)?;
                rest = after;
                continue;
            }
            let end = closing_brace(after).filter(|end| brace == "{" && !(is_spec && after[..*end].contains('{')));
            let end =
                end.ok_or_else(|| self.refuse("has an unpaired brace").help("write a brace twice to print it"))?;
            pieces.push(self.field(&after[..end])?, self.budget)?;
            rest = &after[end + 1..];
        }
        pieces.push(rest.into(), self.budget)?;
        pieces.finish()
    }

    fn field(&mut self, mut rest: &str) -> Result<Value> {
        let mut value = self.argument(take_until(&mut rest, ".[!:"))?;
        while let Some(access) = take_one(&mut rest, ".[") {
            let found = if access == '.' {
                let name = take_until(&mut rest, ".[!:");
                let unknown = value.as_unknown().map(|unknown| unknown.member(&name.into()).into());
                unknown.or_else(|| ops::own_attribute(&value, name, self.dialect))
            } else {
                let key = take_until(&mut rest, "]");
                take_one(&mut rest, "]").ok_or_else(|| self.refuse("has a `[` without its `]`"))?;
                Some(ops::item(&value, &key.parse::<usize>().map_or(key.into(), Value::from), self.dialect)?)
            };
            let lacks_it = || value.blame(ErrorKind::Value, "the format string reads a field that this value lacks");
            value = found.filter(|found| !found.is_undefined()).ok_or_else(lacks_it)?;
        }
        if take_one(&mut rest, "!").is_some() {
            let conversion =
                take_one(&mut rest, "sra").ok_or_else(|| self.refuse("needs `s`, `r` or `a` after `!`"))?;
            value = convert(&value, conversion)?;
        }
        match rest.strip_prefix(':') {
            None if !rest.is_empty() => Err(self.refuse("has a malformed field")),
            None | Some("") => convert(&value, 's'),
            Some(spec) => lift(&[value, self.fill(spec, true)?], Some(Kind::Text), |known| {
                self.lay_out(&known[0], &known[1].to_shared_text()).map(Value::from)
            }),
        }
    }

    fn lay_out(&self, value: &Value, spec: &str) -> Result<String> {
        match value.defined()? {
            _ if spec.is_empty() => Ok(value.to_text()),
            Value::Date(date) => Ok(date.strftime(spec)),
            _ => Spec::parse(spec).and_then(|spec| spec.check_size(self.budget).and_then(|()| spec.apply(value))),
        }
    }

    fn argument(&mut self, name: &str) -> Result<Value> {
        let position = if name.is_empty() {
            self.unnumbered += 1;
            self.unnumbered - 1
        } else if let Ok(position) = name.parse() {
            self.has_numbered = true;
            position
        } else {
            let found = match self.named {
                Value::Object(object) => object.get(&name.into())?,
                dict => dict.field(name).cloned(),
            };
            return found.ok_or_else(|| self.refuse(&format!("needs an argument named `{name}`")).missing(name));
        };
        if self.has_numbered && self.unnumbered > 0 {
            return Err(self.refuse("mixes `{}` with numbered fields"));
        }
        self.positional.get(position).cloned().ok_or_else(|| self.refuse("has more fields than arguments"))
    }
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().position(|byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    })
}

fn take_until<'a>(rest: &mut &'a str, stops: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| stops.contains(c)).unwrap_or(rest.len()));
    taken
}
