//! The filters of `community.general`, and those of `ansible.utils` that work on data.

pub(super) mod json_query;
