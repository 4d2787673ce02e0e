//! Warnings about modules that no run can give: arguments in code that it did not reach, and fields of results.

mod reads;
mod result_fields;
mod unreached_calls;

pub(super) use result_fields::{RULES, ResultFields};
pub(super) use unreached_calls::UnreachedCalls;
