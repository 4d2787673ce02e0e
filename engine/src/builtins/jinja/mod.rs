//! Jinja's own filters and tests.

use super::Family;

pub(super) const FAMILIES: &[Family] = &[];
