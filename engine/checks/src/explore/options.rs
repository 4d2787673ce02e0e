//! What a caller may choose about a search.

use serde::{Deserialize, Serialize};

/// How far to search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The same seed and number of runs give the same report.
    pub seed: u64,
    /// After so many runs, only the findings that are there are narrowed down further.
    pub runs: usize,
    /// Which part of the search to make, counted from 1, and of how many.
    pub shard: (u32, u32),
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { seed: 0, runs: 500, shard: (1, 1) }
    }
}
