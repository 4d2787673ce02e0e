//! Python's `%` and `str.format`. Both keep their known text around an unknown argument.

mod braces;
mod percent;
mod spec;

pub use braces::braces;
pub use percent::percent;

use super::{Value, ops, repr};
use crate::source::{Budget, Result};

/// The conversions `s`, `r` and `a`.
fn convert(value: &Value, conversion: char) -> Result<Value> {
    let ascii = |text: &str| text.chars().map(|c| if c.is_ascii() { c.into() } else { repr::escape(c) }).collect();
    match conversion {
        'r' if value.is_undefined() => Ok(value.to_repr().into()),
        'r' => ops::repr_of(value),
        'a' => ops::partial::map_known(&ops::repr_of(value)?, ascii),
        _ => ops::concat(std::slice::from_ref(value)),
    }
}

/// The stretches of a result, counted as they come.
#[derive(Default)]
struct Pieces {
    pieces: Vec<Value>,
    bytes: usize,
}

impl Pieces {
    fn push(&mut self, piece: Value, budget: &Budget) -> Result<()> {
        let bytes = piece.as_str().map_or(0, str::len);
        self.bytes += bytes;
        budget.text_size(self.bytes)?;
        self.pieces.push(piece);
        budget.spend_on_text(bytes).and_then(|()| budget.spend(1))
    }

    fn finish(self) -> Result<Value> {
        ops::concat(&self.pieces)
    }
}

/// Takes the digits that start the text, if there are any.
fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Takes the text's first character, if it is one of `among`.
fn take_one(rest: &mut &str, among: &str) -> Option<char> {
    let first = rest.chars().next().filter(|first| among.contains(*first))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}
