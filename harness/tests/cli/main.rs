//! Tests of the `kjinja` binary, as users run it.

#![cfg(unix)]

mod adoption;
mod causes;
mod diff;
mod docs;
mod examples;
mod explore;
mod formats;
mod generated;
mod guards;
mod host_files;
mod insta_recipe;
mod limits;
mod own_files;
mod project;
mod questions;
mod released;
mod schemas;
mod secrets;
mod settings;
mod support;
mod terminal;
