//! Guesses how a project is set up, from its files alone.
//!
//! A guess is the text of a `kjinja.yml`. `kjinja init` writes it, and a run without such a file reads it as if it
//! were there, so its paths pass the same checks.

mod first_settings;
mod guess;
mod inventories;
mod molecule;
mod offers;
mod repository;
mod tree;

pub use first_settings::first_settings;
pub(super) use molecule::arrange;
pub use offers::Offers;
pub(super) use repository::implied_settings;
