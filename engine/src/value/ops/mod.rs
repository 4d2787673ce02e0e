//! Python's operators on values. Each answers what is certain about an unknown, and none fails because of one.

mod access;
mod arithmetic;
mod compare;
pub(crate) mod partial;
mod sequence;

pub(crate) use access::{attribute, item, own_attribute, slice};
pub(crate) use arithmetic::{Operator, binary, joined, negate, positive};
pub(crate) use compare::{
    contains, equals, is_true, less, less_or_equal, order, sorted, sorted_by_keys, steps_to_compare, steps_to_search,
    truth,
};
pub(crate) use partial::{concat, join, repr_of};
pub(crate) use sequence::{check_key, entries, iterate, length, materialize, pair, range, set_of};

pub(crate) use super::open::{keep_known, lift_shapes};
