//! Whole runs of tiny projects. What known values do is tested against recorded traces; these test all the rest.

mod authors;
mod bad_input;
mod causes;
mod explanations;
mod fetches;
mod fixture;
mod mistakes;
mod modules;
mod naming;
mod out_of_sight;
mod outputs;
mod refusals;
mod released_api;
mod replays;
mod reuse;
mod sharing;
mod targets;
mod typescript;
mod units;
mod unknowns;
mod unreached;

use serde_json::json;

use crate::fixture::check;

/// The findings of one play that has these tasks, on `web1`.
fn tasks(tasks: &str) -> String {
    check(&format!("#- site.yml\n- hosts: all\n  tasks:{}", tasks.replace('\n', "\n  ")), json!({}))
}
