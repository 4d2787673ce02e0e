//! Follows a secret through an operation that makes new text of it, such as a hash, an encoding or a slice.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::outline::{Outline, fingerprint};
use super::{Scrutiny, Secrecy, Secrets};
use crate::source::{Budget, Result};
use crate::value::{Part, Value};

/// Searching text for secrets takes so many times as long as copying it.
const SEARCH_COST: usize = 4;
/// What writing a value out adds to it.
const NOTATION: &str = "true false null none";

/// Visits the text of each scalar in a value. Booleans and nulls would stand for too much else, and are left out.
pub fn each_text(value: &Value, visit: &mut dyn FnMut(&str, Secrecy)) {
    match value {
        Value::None | Value::Bool(_) | Value::Object(_) | Value::Undefined(_) => {}
        Value::Str(text) => visit(text, Secrecy::Value),
        Value::Bytes(bytes) => visit(&String::from_utf8_lossy(bytes), Secrecy::Value),
        Value::Pending(_) => visit(value.as_written().unwrap_or_default(), Secrecy::Value),
        Value::List(list) => list.iter().for_each(|item| each_text(item, visit)),
        Value::Dict(dict) => {
            for (key, entry) in dict.iter() {
                each_text(key, &mut |text, _| visit(text, Secrecy::Key));
                each_text(entry, visit);
            }
        }
        Value::Unknown(unknown) => {
            for part in &unknown.parts {
                if let Part::Known(text) = part {
                    visit(text, Secrecy::Value);
                }
            }
            if let Some(usual) = &unknown.usual {
                each_text(usual, visit);
            }
        }
        _ => visit(&value.to_text(), Secrecy::Value),
    }
}

/// Collects the scalars that an operation has just made. All others were there before it, and are held elsewhere too.
fn collect_new<'a>(value: &'a Value, new: &mut Vec<&'a Value>) {
    match value {
        Value::Str(text) if Rc::strong_count(text) == 1 => new.push(value),
        Value::Bytes(bytes) if Rc::strong_count(bytes) == 1 => new.push(value),
        Value::Unknown(unknown) if Rc::strong_count(unknown) == 1 => new.push(value),
        Value::List(list) if Rc::strong_count(list) == 1 => list.iter().for_each(|item| collect_new(item, new)),
        Value::Dict(dict) if Rc::strong_count(dict) == 1 => {
            for (key, entry) in dict.iter() {
                collect_new(key, new);
                collect_new(entry, new);
            }
        }
        _ => {}
    }
}

impl Secrets {
    /// Notes each scalar and key of a value.
    pub fn add_value(&self, value: &Value) {
        each_text(value, &mut |text, secrecy| self.add(text, secrecy));
    }

    pub fn are_in(&self, value: &Value, scrutiny: Scrutiny) -> bool {
        let mut has_secret = false;
        if !self.is_empty() {
            each_text(value, &mut |text, _| has_secret = has_secret || !self.find(text, scrutiny).is_empty());
        }
        has_secret
    }

    /// If an operand holds a secret, the words of the result that no operand has become secrets too. Tells whether one did.
    pub fn follow(&self, operands: &[Value], result: &Value, scrutiny: Scrutiny, budget: &Budget) -> Result<bool> {
        let mut new = Vec::new();
        collect_new(result, &mut new);
        // A number has no identity. That which a list or dict gives is its length or one of its items.
        let is_scalar = |operand: &Value| !matches!(operand, Value::List(_) | Value::Dict(_));
        if matches!(result, Value::Int(_) | Value::Big(_) | Value::Float(_)) && operands.iter().all(is_scalar) {
            new.push(result);
        }
        if new.is_empty() {
            return Ok(false);
        }
        let weight: usize = operands.iter().map(|operand| operand.holds().weight()).sum();
        budget.spend(weight)?;
        if !operands.iter().any(|operand| self.are_in(operand, scrutiny)) {
            return Ok(false);
        }
        budget.spend((weight + result.holds().weight()).saturating_mul(SEARCH_COST))?;
        let mut old_words = FxHashSet::default();
        Outline::of(NOTATION).add_words_to(&mut old_words);
        for operand in operands {
            each_text(operand, &mut |text, _| Outline::of(text).add_words_to(&mut old_words));
        }
        for value in new {
            each_text(value, &mut |text, _| self.add_new_words(text, &old_words));
        }
        Ok(true)
    }

    fn add_new_words(&self, text: &str, old_words: &FxHashSet<u64>) {
        let outline = Outline::of(text);
        let is_new = |word: usize| !old_words.contains(&fingerprint(outline.letters_of(word..word + 1)));
        let mut start = 0;
        for end in 0..=outline.word_count() {
            if end < outline.word_count() && is_new(end) {
                continue;
            }
            if start < end {
                self.add(&text[outline.place_of(start..end)], Secrecy::Derived);
            }
            start = end + 1;
        }
    }
}
