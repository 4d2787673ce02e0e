//! All that lies between a user's `kjinja.yml` and a verdict, so that every front end gives the same answer.
//!
//! A [`Plan`] turns an [`Invocation`] and the settings file into one job for each scenario. An [`Outcome`] is a job's
//! report once expectations, ignore comments, rule levels and the baseline have had their say.
//!
//! This module is for kjinja's own front ends. Nothing in it is promised to stay as it is.

#![allow(missing_docs)]

pub mod assist;
pub mod comparison;
mod failure;
pub mod host_files;
mod layout;
mod outcome;
pub mod paths;
mod plan;
mod settings;
mod world_view;

pub use failure::{Failure, Result};
pub use kjinja_checks::picture;
pub use kjinja_core::source::{Listing, OrderBy, sorted_set};
pub use kjinja_core::value::decode;
pub use layout::{Offers, first_settings};
pub use outcome::{Baseline, BaselineEntry, BaselineUpdate, Outcome, UpdatedBaseline, Verdict};
pub use plan::{Invocation, Plan, PlannedJob, SettingsSource};
pub use settings::{FILE_NAME, FailOn, OneOrMany, RuleLevel, Settings, SettingsFile, find_rule, with_key};
pub use world_view::WorldView;
