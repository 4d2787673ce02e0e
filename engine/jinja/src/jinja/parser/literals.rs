//! Reads numbers, strings and a template's own text.

use std::borrow::Cow;

use kjinja_core::source::{Result, Snippet};
use kjinja_core::value::{Value, has_template_markers, literal};
use num_bigint::BigInt;

use super::{Parser, TokenKind};
use crate::jinja::Backslashes;
use crate::jinja::tree::{ExprKind, Extent};

impl<'a> Parser<'a> {
    pub(super) fn integer(&mut self) -> Result<Value> {
        let at = self.advance();
        let text = self.digits(at)?;
        let (radix, digits) = match text.get(..2) {
            Some("0x" | "0X") => (16, &text[2..]),
            Some("0o" | "0O") => (8, &text[2..]),
            Some("0b" | "0B") => (2, &text[2..]),
            _ => (10, &*text),
        };
        if self.syntax.is_v2 && radix != 10 {
            return Err(self.error(at, "this version of Jinja reads only decimal integers"));
        }
        if !self.syntax.is_v2 && radix == 10 && text.starts_with('0') && text.contains(|digit| digit != '0') {
            let help = format!("for a file mode write `'{text}'`, in quotes");
            return Err(self.error(at, "an integer cannot start with 0").help(help));
        }
        if let Ok(small) = i64::from_str_radix(digits, radix) {
            return Ok(small.into());
        }
        self.budget.integer_bits(digits.len() * 3).map_err(|error| error.at(self.snippet.place(at.range())))?;
        let big = BigInt::parse_bytes(digits.as_bytes(), radix);
        big.map(Value::from).ok_or_else(|| self.error(at, "this is not a valid number"))
    }

    pub(super) fn float(&mut self) -> Result<Value> {
        let at = self.advance();
        let text = self.digits(at)?;
        let has_fraction = text.split_once('.').is_none_or(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
        let number = text.parse().ok().filter(|_| has_fraction);
        number.map(Value::Float).ok_or_else(|| self.error(at, "this is not a valid number"))
    }

    /// A number's text without its underscores, each of which must stand alone.
    fn digits(&self, at: Extent) -> Result<Cow<'a, str>> {
        let text = self.text(at);
        if !text.contains('_') {
            Ok(text.into())
        } else if ["__", "_.", "._"].iter().any(|pair| text.contains(pair)) {
            Err(self.error(at, "this is not a valid number"))
        } else {
            Ok(text.replace('_', "").into())
        }
    }

    /// Strings in a row, which are one string.
    pub(super) fn strings(&mut self) -> Result<ExprKind> {
        let first = self.current.at;
        let mut text = self.string()?;
        while self.current.kind == TokenKind::String {
            text.to_mut().push_str(&self.string()?);
        }
        Ok(if has_template_markers(&text) {
            ExprKind::Nested(Snippet::new(text, self.snippet.place(first.to(self.previous).range()).span()))
        } else {
            ExprKind::Literal((*text).into())
        })
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let at = self.advance();
        let (quote, inner) = self.text(at).split_at(1);
        let text = self.with_newlines(&inner[..inner.len() - 1]);
        if !text.contains('\\') {
            return Ok(text);
        }
        match if self.is_in_print { self.syntax.backslashes } else { Backslashes::Escape } {
            Backslashes::Escape => literal::unescape(&text).map(Cow::Owned).ok_or_else(|| {
                self.error(at, "this string holds an escape that is not valid").help("write each backslash twice")
            }),
            Backslashes::KeptBeforeQuotes if text.contains(quote) => Err(self
                .error(at, "a backslash does not protect a quote inside `{{ }}` in a YAML string")
                .help("put the other kind of quote around the string")),
            _ => Ok(text),
        }
    }

    /// Text with each of its line breaks as the template's settings want it.
    pub(super) fn with_newlines(&self, text: &'a str) -> Cow<'a, str> {
        if self.syntax.newline == "\n" && !text.contains('\r') {
            return text.into();
        }
        text.replace("\r\n", "\n").replace(['\r', '\n'], self.syntax.newline).into()
    }
}
