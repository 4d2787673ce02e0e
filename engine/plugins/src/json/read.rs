//! Python's `json.loads`. `serde_json` reads the strings; it would round large integers and refuse `NaN`.

use kjinja_core::source::{Budget, Error, ErrorKind, Result};
use kjinja_core::value::{Map, Value};
use num_bigint::BigInt;

pub fn parse(text: &str, budget: &Budget) -> Result<Value> {
    budget.spend(text.len() / 8)?;
    let mut reader = JsonReader { text, rest: text, budget };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.expected("the end")) }
}

struct JsonReader<'a> {
    text: &'a str,
    rest: &'a str,
    budget: &'a Budget,
}

impl JsonReader<'_> {
    fn expected(&self, what: &str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let (line, column) = (read.split('\n').count(), read.chars().rev().take_while(|c| *c != '\n').count() + 1);
        Error::new(ErrorKind::Value, format!("the text is not JSON: expected {what} at line {line}, column {column}"))
            .about(&self.text.into())
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        self.budget.nesting(depth)?;
        if self.eat("[") {
            return Ok(Value::list(self.members("]", |reader| reader.value(depth + 1))?));
        }
        if self.eat("{") {
            let entries = self.members("}", |reader| {
                let key = reader.string()?;
                if reader.eat(":") { Ok((key, reader.value(depth + 1)?)) } else { Err(reader.expected("`:`")) }
            })?;
            return Ok(Value::dict(Map::from_iter(entries)));
        }
        if self.rest.starts_with('"') {
            return self.string();
        }
        let words = [
            ("null", Value::None),
            ("true", true.into()),
            ("false", false.into()),
            ("NaN", f64::NAN.into()),
            ("Infinity", f64::INFINITY.into()),
            ("-Infinity", f64::NEG_INFINITY.into()),
        ];
        words.into_iter().find(|(word, _)| self.eat(word)).map_or_else(|| self.number(), |(_, value)| Ok(value))
    }

    fn members<T>(&mut self, close: &str, mut member: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut members = Vec::new();
        while !self.eat(close) {
            if !members.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            self.budget.items(members.len() + 1)?;
            members.push(member(self)?);
        }
        Ok(members)
    }

    fn string(&mut self) -> Result<Value> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else { return Err(self.expected("a string in double quotes")) };
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(text.into())
    }

    fn number(&mut self) -> Result<Value> {
        let end = self.rest.find(|c: char| !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'));
        let (literal, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(literal).is_ok();
        self.budget.integer_bits(literal.len().saturating_mul(3))?;
        let number = if literal.contains(['.', 'e', 'E']) {
            literal.parse().ok().map(Value::Float)
        } else {
            literal.parse().map(Value::Int).ok().or_else(|| literal.parse::<BigInt>().ok().map(Value::from))
        };
        let number = number.filter(|_| is_valid).ok_or_else(|| self.expected("a value"))?;
        self.rest = rest;
        Ok(number)
    }
}
