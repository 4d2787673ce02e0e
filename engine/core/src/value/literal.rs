//! Python's `ast.literal_eval`, which older versions of Ansible apply to rendered text.

use super::ops::Operator;
use super::{List, ListKind, Map, Value, number, ops, text};
use crate::source::Budget;

/// What may appear besides Python's literals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extras {
    Nothing,
    /// `true`, `false` and `null`.
    JsonWords,
    /// Those, and `+ - * /`.
    Arithmetic,
}

/// The value that the text spells, if it is one Python literal.
pub fn parse(text: &str, budget: &Budget) -> Option<Value> {
    parse_with(text, Extras::Nothing, budget)
}

pub fn parse_with(text: &str, extras: Extras, budget: &Budget) -> Option<Value> {
    let mut parser = LiteralParser { rest: text.trim_start_matches([' ', '\t', '\n']), depth: 0, extras, budget };
    let first = parser.value()?;
    let value = if parser.eat(",") { Value::tuple(parser.items(vec![first], "")?) } else { first };
    // Blank lines and comments may follow.
    parser.depth = 1;
    parser.eat("").then_some(value)
}

/// Reads the backslash escapes of a Python string. An escape that does not exist stays; a malformed one gives none.
pub fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let mut chars = after.chars();
        let letter = chars.next()?;
        rest = chars.as_str();
        let (from, length, radix) = match letter {
            '\n' => continue,
            'x' => (rest, 2, 16),
            'u' => (rest, 4, 16),
            'U' => (rest, 8, 16),
            '0'..='7' => (after, after.chars().take(3).take_while(|c| c.is_digit(8)).count(), 8),
            _ => {
                match "\\'\"abfnrtv".find(letter) {
                    Some(at) => text.push(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[at].into()),
                    None => text.extend(['\\', letter]),
                }
                continue;
            }
        };
        let digits;
        (digits, rest) = from.split_at_checked(length).filter(|(digits, _)| !digits.starts_with('+'))?;
        let code = u32::from_str_radix(digits, radix).ok().filter(|code| *code <= char::MAX.into())?;
        text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    Some(text + rest)
}

struct LiteralParser<'a> {
    rest: &'a str,
    /// Open brackets, inside which a line may break.
    depth: usize,
    extras: Extras,
    budget: &'a Budget,
}

impl LiteralParser<'_> {
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\x0c']);
            self.rest = match self.rest.as_bytes() {
                [b'#', ..] => self.rest.trim_start_matches(|c| c != '\n'),
                [b'\\', b'\n', ..] => &self.rest[2..],
                [b'\n' | b'\r', ..] if self.depth > 0 => &self.rest[1..],
                _ => return,
            };
        }
    }

    /// The empty token is the end of the text.
    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let after = self.rest.strip_prefix(token).filter(|after| !token.is_empty() || after.trim().is_empty());
        after.map(|after| self.rest = after).is_some()
    }

    fn value(&mut self) -> Option<Value> {
        let product = |parser: &mut Self| parser.chain([Operator::Multiply, Operator::Divide], Self::operand);
        if self.extras == Extras::Arithmetic {
            return self.chain([Operator::Add, Operator::Subtract], product);
        }
        self.operand()
    }

    fn chain(&mut self, operators: [Operator; 2], operand: fn(&mut Self) -> Option<Value>) -> Option<Value> {
        let mut value = operand(self)?;
        while let Some(operator) = operators.into_iter().find(|operator| self.eat(operator.symbol())) {
            value = ops::binary(operator, &value, &operand(self)?, self.budget).ok()?;
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<Value> {
        let reads_json = self.extras >= Extras::JsonWords;
        self.skip_blanks();
        match self.rest.chars().next()? {
            open @ ('[' | '(' | '{') => {
                self.rest = &self.rest[1..];
                self.depth += 1;
                self.budget.nesting(self.depth).ok()?;
                let value = self.bracketed(open);
                self.depth -= 1;
                value
            }
            '-' => self.eat("-").then(|| ops::negate(&self.number()?).ok())?,
            '+' => self.eat("+").then(|| self.number())?,
            '0'..='9' | '.' => self.number(),
            _ if self.eat("True") || (reads_json && self.eat("true")) => Some(true.into()),
            _ if self.eat("False") || (reads_json && self.eat("false")) => Some(false.into()),
            _ if self.eat("None") || (reads_json && self.eat("null")) => Some(Value::None),
            _ if self.eat("set()") => Some(List::new(Vec::new(), ListKind::Set, None).into()),
            _ => self.strings(),
        }
    }

    fn bracketed(&mut self, open: char) -> Option<Value> {
        match open {
            '[' => return self.items(Vec::new(), "]").map(Value::list),
            '(' if self.eat(")") => return Some(Value::tuple(Vec::new())),
            '{' if self.eat("}") => return Some(Value::dict(Map::default())),
            _ => {}
        }
        let first = self.value()?;
        match open {
            '(' if self.eat(")") => Some(first),
            '(' => self.eat(",").then(|| self.items(vec![first], ")").map(Value::tuple))?,
            _ if self.eat(":") => self.entries(first),
            _ if self.eat("}") => ops::set_of([first]).ok(),
            _ => self.eat(",").then(|| ops::set_of(self.items(vec![first], "}")?).ok())?,
        }
    }

    fn items(&mut self, mut items: Vec<Value>, close: &str) -> Option<Vec<Value>> {
        while !self.eat(close) {
            items.push(self.value()?);
            if !self.eat(",") {
                return self.eat(close).then_some(items);
            }
        }
        Some(items)
    }

    fn entries(&mut self, mut key: Value) -> Option<Value> {
        let mut entries = Map::default();
        loop {
            ops::check_key(&key).ok()?;
            entries.insert(key, self.value()?);
            let has_comma = self.eat(",");
            if self.eat("}") {
                return Some(Value::dict(entries));
            }
            key = self.value().filter(|_| has_comma && self.eat(":"))?;
        }
    }

    fn number(&mut self) -> Option<Value> {
        self.skip_blanks();
        let bytes = self.rest.as_bytes();
        let continues = |&at: &usize| match bytes[at] {
            b'+' | b'-' => at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
        };
        let token;
        (token, self.rest) = self.rest.split_at((0..bytes.len()).take_while(continues).count());
        let float = || number::parse_float(token).filter(|_| token.contains(['.', 'e', 'E'])).map(Value::from);
        number::parse_int(token, 0).or_else(float)
    }

    /// Strings that follow one another are one.
    fn strings(&mut self) -> Option<Value> {
        let (mut joined, is_bytes) = self.string()?;
        while let Some((more, are_bytes)) = self.string() {
            joined += (are_bytes == is_bytes).then_some(&more)?;
        }
        Some(if is_bytes { text::to_latin1(&joined).as_slice().into() } else { joined.into() })
    }

    fn string(&mut self) -> Option<(String, bool)> {
        self.skip_blanks();
        let quoted = self.rest.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let prefix = self.rest[..self.rest.len() - quoted.len()].to_ascii_lowercase();
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| quoted.starts_with(quote))?;
        let body = Some(&quoted[quote.len()..]).filter(|_| matches!(&*prefix, "" | "u" | "r" | "b" | "br" | "rb"))?;
        let mut end = 0;
        while !body.as_bytes().get(end..)?.starts_with(quote.as_bytes()) {
            end += match body.as_bytes().get(end)? {
                b'\n' | b'\r' if quote.len() == 1 => return None,
                b'\\' => 2,
                _ => 1,
            };
        }
        let text = if prefix.contains('r') { body[..end].to_owned() } else { unescape(&body[..end])? };
        self.rest = &body[end + quote.len()..];
        Some((text, prefix.contains('b')))
    }
}
