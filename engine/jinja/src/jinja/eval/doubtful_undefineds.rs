//! Finds an undefined value that is assigned under an unknown condition, and used after it.
//!
//! The assignment itself never fails, and the name is unknown once the ways have merged. So the failure is kept beside
//! that unknown, until something uses it.

use kjinja_core::source::Error;
use kjinja_core::value::Value;

use super::Evaluator;
use super::doubt::Fork;
use crate::jinja::Doubt;

/// A loop could make one in each turn, and every later use of a value searches them all.
const MOST_KEPT: usize = 32;

pub(super) struct DoubtfulUndefined {
    merged: Value,
    error: Error,
    doubt: Doubt,
}

impl Evaluator<'_> {
    /// `ways` is what the true and the false way assigned, and `merged` what the name holds after both.
    pub(super) fn note_doubtful_undefineds(&mut self, fork: &Fork, ways: &[Option<Value>; 2], merged: &Value) {
        for (way, is_true) in ways.iter().zip([true, false]).filter(|_| merged.as_unknown().is_some()) {
            match way {
                Some(value @ Value::Undefined(undefined))
                    if !value.is_blank() && self.doubtful_undefineds.len() < MOST_KEPT =>
                {
                    let doubt = self.doubt_within(fork.condition, fork.usual.map(|usual| usual == is_true));
                    self.doubtful_undefineds.push(DoubtfulUndefined {
                        merged: merged.clone(),
                        error: undefined.error(),
                        doubt,
                    });
                }
                Some(inner) => {
                    let nested =
                        self.doubtful_undefineds.iter_mut().filter(|undefined_way| undefined_way.merged.is_same(inner));
                    nested.for_each(|undefined_way| undefined_way.merged = merged.clone());
                }
                None => {}
            }
        }
    }

    /// Reports what makes this value undefined on some way. A use that may not happen proves nothing.
    pub(super) fn use_doubtful_undefineds(&mut self, value: &Value) {
        let is_certain = self.doubt.is_none();
        for undefined_way in
            self.doubtful_undefineds.extract_if(.., |undefined_way| is_certain && undefined_way.merged.is_same(value))
        {
            self.scope.doubtful_failure(undefined_way.error, undefined_way.doubt);
        }
    }
}
