//! The `ipaddr` family of `ansible.utils`: filters and tests on IP and hardware addresses.

pub(super) mod arithmetic;
pub(super) mod classes;
pub(super) mod ipaddr;
pub(super) mod notation;
mod subnet;
