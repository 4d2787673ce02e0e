//! Many runs with other settings, facts and shapes.
//!
//! Values cannot leave their thread, so the work has two halves that exchange plain data. A [`TrialRunner`] runs one
//! [`Trial`], and works out from the conditions that were false what would make them true. The [`Planner`] sees only
//! such outcomes, in a fixed order: it packs many independent changes into each trial, and takes them apart again only
//! for a finding.

mod changes;
mod messages;
mod names;
mod options;
mod search;
mod trial;
mod variation;

pub use messages::{Trial, TrialOutcome};
pub use options::SearchOptions;
pub(crate) use search::CONFLICTING_SHAPES;
pub use search::Planner;
pub use trial::TrialRunner;
pub use variation::shell_word;
