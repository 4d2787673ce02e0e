//! Many runs with other settings, facts and shapes.
//!
//! Values cannot leave their thread, so the work has two halves that exchange plain data. A [`Lab`] runs one
//! [`Trial`], and works out from the conditions that were false what would make them true. The [`Planner`] sees only
//! such outcomes, in a fixed order: it packs many independent changes into each trial, and takes them apart again only
//! for a finding.

mod changes;
mod messages;
mod search;
mod trial;

pub use messages::{Trial, TrialOutcome};
pub(crate) use search::{CONFLICTING_SHAPES, Planner};
pub(crate) use trial::Lab;
