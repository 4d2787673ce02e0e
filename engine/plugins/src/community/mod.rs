//! The filters of `community.general`, and those of `ansible.utils` that work on data.

pub(super) mod collections;
pub(super) mod fact_diff;
pub(super) mod formats;
pub(super) mod json_query;
pub(super) mod keys;
pub(super) mod positions;
