//! Module arguments and `-e` in their `key=value` form.

use std::rc::Rc;

use crate::source::{Result, Span};
use crate::value::Value;

#[derive(Debug, Default)]
pub(crate) struct KeyValues {
    pub pairs: Vec<(Rc<str>, Value)>,
    /// The words that are no pair, with their spacing.
    pub free_form: Option<Value>,
}

pub(crate) fn parse(text: &str, span: Option<&Span>, keeps_free_form: bool) -> Result<KeyValues> {
    todo!()
}
