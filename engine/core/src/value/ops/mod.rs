//! Python's operators on values. Each answers what is certain about an unknown, and none fails because of one.

mod access;
mod arithmetic;
mod compare;
pub mod partial;
mod sequence;

pub use access::{attribute, item, own_attribute, slice};
pub use arithmetic::{Operator, binary, joined, negate, positive};
pub use compare::{
    contains, equals, is_true, less, less_or_equal, order, sorted, sorted_by_keys, steps_to_compare, steps_to_search,
    truth,
};
pub use partial::{concat, join, repr_of};
pub use sequence::{check_key, entries, iterate, length, materialize, pair, range, set_of};

pub use super::open::{keep_known, lift_shapes};
