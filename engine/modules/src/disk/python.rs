//! Reads the literals in a Python program. All that is computed, or could be changed after it is set, is unknown.
//!
//! It works on the parser's tokens and not on its tree: the grammar and its table of Unicode names would weigh more in
//! the playground than all else that concerns modules, and only brackets and commas matter here.

use std::cell::Cell;
use std::rc::Rc;

use kjinja_core::value::{Dict, Map, Unknown, Value, literal};
use rustpython_parser::lexer::lex;
use rustpython_parser::{Mode, Tok};

const DEEPEST: usize = 24;
/// Constants that name each other twice would otherwise take exponential time.
const MOST_STEPS: usize = 20_000_000;

pub(super) struct PythonSource {
    tokens: Vec<Tok>,
    steps: Cell<usize>,
}

fn unknown() -> Value {
    Unknown::new("python", None).into()
}

fn is_name(token: &Tok, wanted: &str) -> bool {
    matches!(token, Tok::Name { name } if name == wanted)
}

/// The places of the tokens that stand outside all brackets, a closing one among them.
fn outermost(tokens: &[Tok]) -> impl Iterator<Item = (usize, &Tok)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        match token {
            Tok::Lpar | Tok::Lsqb | Tok::Lbrace => depth += 1,
            Tok::Rpar | Tok::Rsqb | Tok::Rbrace => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}

/// What stands in the brackets that the tokens start with.
fn bracketed(tokens: &[Tok]) -> Option<&[Tok]> {
    let (end, _) = outermost(tokens).next()?;
    tokens.get(1..end)
}

/// The same, if nothing follows the brackets.
fn wholly_bracketed(tokens: &[Tok]) -> Option<&[Tok]> {
    bracketed(tokens).filter(|inside| inside.len() + 2 == tokens.len())
}

fn between_commas(tokens: &[Tok]) -> Vec<&[Tok]> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (comma, _) in outermost(tokens).filter(|(_, token)| **token == Tok::Comma) {
        parts.push(&tokens[start..comma]);
        start = comma + 1;
    }
    if start < tokens.len() {
        parts.push(&tokens[start..]);
    }
    parts
}

impl PythonSource {
    pub fn new(text: &str) -> Option<Self> {
        let tokens = lex(text, Mode::Module).map(|token| token.ok().map(|(token, _)| token)).collect::<Option<_>>()?;
        Some(Self { tokens, steps: Cell::new(0) })
    }

    /// The arguments, as a dict, of the program's one call of a function. `first` names its first parameter.
    pub fn only_call(&self, function: &str, first: &str) -> Option<Value> {
        let is_call = |at: &usize| is_name(&self.tokens[*at], function) && self.tokens.get(at + 1) == Some(&Tok::Lpar);
        let [call] = Vec::from_iter((0..self.tokens.len()).filter(is_call))[..] else { return None };
        // A class or function of that name is the module's own, and may do anything.
        if call > 0 && matches!(self.tokens[call - 1], Tok::Class | Tok::Def) {
            return None;
        }
        Some(self.keywords(bracketed(&self.tokens[call + 1..])?, Some(first), 0))
    }

    /// The value that a name is first given.
    pub fn constant(&self, name: &str) -> Value {
        let assignment = self.mentions(name).find(|at| self.is_assignment(*at));
        assignment.map_or_else(unknown, |at| self.assigned_at(at, 0))
    }

    /// Where a variable is mentioned. An attribute or a keyword argument of that name is another thing.
    fn mentions(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |at| {
            let before = self.before(*at);
            let is_keyword = matches!(before, Tok::Lpar | Tok::Comma) && self.tokens.get(at + 1) == Some(&Tok::Equal);
            is_name(&self.tokens[*at], name) && *before != Tok::Dot && !is_keyword
        })
    }

    fn before(&self, at: usize) -> &Tok {
        at.checked_sub(1).map_or(&Tok::Newline, |at| &self.tokens[at])
    }

    fn is_assignment(&self, at: usize) -> bool {
        let starts_statement = matches!(self.before(at), Tok::Newline | Tok::Indent | Tok::Dedent);
        starts_statement && self.tokens.get(at + 1) == Some(&Tok::Equal)
    }

    fn assigned_at(&self, at: usize, depth: usize) -> Value {
        let rest = &self.tokens[at + 2..];
        let end = rest.iter().position(|token| matches!(token, Tok::Newline | Tok::Semi)).unwrap_or(rest.len());
        self.value(&rest[..end], depth + 1)
    }

    /// Whether a mention only looks at the value, as `x in NAME` and `choices=NAME` do.
    fn only_reads(&self, at: usize) -> bool {
        let is_reached_into = matches!(self.tokens.get(at + 1), Some(Tok::Dot | Tok::Lsqb));
        let is_choices = at >= 2 && *self.before(at) == Tok::Equal && is_name(&self.tokens[at - 2], "choices");
        !is_reached_into && (is_choices || *self.before(at) == Tok::In)
    }

    /// A variable counts only if it is set once, and nothing but the place that asks could change what it holds.
    fn variable(&self, name: &str, asking: &Tok, depth: usize) -> Value {
        self.steps.set(self.steps.get() + self.tokens.len());
        let is_asking = |at: &usize| std::ptr::eq(&self.tokens[*at], asking);
        let others: Vec<usize> = self.mentions(name).filter(|at| !is_asking(at) && !self.only_reads(*at)).collect();
        match others[..] {
            [only] if self.is_assignment(only) => self.assigned_at(only, depth),
            _ => unknown(),
        }
    }

    fn value(&self, tokens: &[Tok], depth: usize) -> Value {
        self.steps.set(self.steps.get() + tokens.len());
        if depth > DEEPEST || self.steps.get() > MOST_STEPS {
            return unknown();
        }
        let value = match tokens {
            [Tok::True] => Some(true.into()),
            [Tok::False] => Some(false.into()),
            [Tok::None] => Some(Value::None),
            [Tok::Int { value }] => i64::try_from(value).ok().map(Value::Int),
            [Tok::Minus, Tok::Int { value }] => i64::try_from(value).ok().map(|number| Value::Int(-number)),
            [Tok::Float { value }] => Some(Value::Float(*value)),
            [Tok::String { .. }, ..] => tokens.iter().map(text_of).collect::<Option<String>>().map(Value::from),
            [asking @ Tok::Name { name }] => Some(self.variable(name, asking, depth)),
            [Tok::Name { name }, call @ ..] if call[0] == Tok::Lpar => {
                wholly_bracketed(call).and_then(|arguments| self.built_by(name, arguments, depth))
            }
            [Tok::Lpar | Tok::Lsqb | Tok::Lbrace, ..] => {
                wholly_bracketed(tokens).map(|inside| self.display(&tokens[0], inside, depth))
            }
            _ => None,
        };
        value.unwrap_or_else(unknown)
    }

    fn built_by(&self, function: &str, arguments: &[Tok], depth: usize) -> Option<Value> {
        match function {
            "dict" => Some(self.keywords(arguments, None, depth)),
            "list" | "tuple" | "frozenset" | "sorted" => {
                Some(self.value(arguments, depth + 1)).filter(|items| items.as_list().is_some())
            }
            _ => None,
        }
    }

    /// A list, tuple, set or dict that is written out, or a value in parentheses.
    fn display(&self, opening: &Tok, inside: &[Tok], depth: usize) -> Value {
        if outermost(inside).any(|(_, token)| *token == Tok::For) {
            return unknown();
        }
        let parts = between_commas(inside);
        let colon = |part: &[Tok]| outermost(part).find(|(_, token)| **token == Tok::Colon).map(|(at, _)| at);
        let is_entry = |part: &&[Tok]| colon(part).is_some() || part.first() == Some(&Tok::DoubleStar);
        match (opening, &parts[..]) {
            (Tok::Lpar, [only]) if only.len() == inside.len() => self.value(only, depth + 1),
            (Tok::Lbrace, _) if parts.iter().all(is_entry) => {
                let entry = |part: &&[Tok]| {
                    let colon = colon(part)?;
                    let key = Some(self.value(&part[..colon], depth + 1)).filter(|key| key.as_str().is_some())?;
                    Some((key, self.value(&part[colon + 1..], depth + 1)))
                };
                dict_of(parts.iter().map(entry))
            }
            _ => parts.iter().map(|part| self.value(part, depth + 1)).collect(),
        }
    }

    fn keywords(&self, arguments: &[Tok], first: Option<&str>, depth: usize) -> Value {
        let entry = |(position, part): (usize, &[Tok])| match part {
            [Tok::Name { name }, Tok::Equal, value @ ..] => Some((name.as_str().into(), self.value(value, depth + 1))),
            // The lexer takes these for keywords in some places.
            [Tok::Type, Tok::Equal, value @ ..] => Some(("type".into(), self.value(value, depth + 1))),
            [Tok::Star | Tok::DoubleStar, ..] => None,
            _ => Some((first.filter(|_| position == 0)?.into(), self.value(part, depth + 1))),
        };
        dict_of(between_commas(arguments).into_iter().enumerate().map(entry))
    }
}

/// An entry that could not be read leaves the dict open.
fn dict_of(entries: impl Iterator<Item = Option<(Value, Value)>>) -> Value {
    let mut known = Map::default();
    let mut rest = None;
    for entry in entries {
        match entry {
            Some((key, value)) => drop(known.insert(key, value)),
            None => rest = Some(Rc::new(Unknown::new("python", None))),
        }
    }
    Dict::new(known, rest).into()
}

fn text_of(token: &Tok) -> Option<String> {
    match token {
        Tok::String { kind, .. } if kind.is_any_fstring() || kind.is_any_bytes() => None,
        Tok::String { value, kind, .. } if kind.is_raw() => Some(value.clone()),
        Tok::String { value, .. } => literal::unescape(value),
        _ => None,
    }
}
