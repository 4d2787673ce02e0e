//! What a report says about one simulated host.

use serde::{Deserialize, Serialize};

/// One host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct HostSummary {
    /// Its inventory name.
    pub name: String,
    /// The built-in system, or `given facts`.
    pub system: String,
    /// Its faults.
    pub faults: Vec<String>,
}
