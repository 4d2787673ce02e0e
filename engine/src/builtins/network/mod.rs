//! The `ipaddr` family of `ansible.utils`: filters and tests on IP and hardware addresses.

pub(super) mod arithmetic;
pub(super) mod ipaddr;
mod subnet;
