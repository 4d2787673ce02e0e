//! Tells snapshots from the other files that a manifest may list.
//!
//! A pull request can change both the manifest and the setting that names its folder, so being listed proves nothing.

use std::collections::BTreeSet;

use kjinja_engine::World;
use kjinja_engine::workspace::host_files::{HostTexts, Slot, owner};
use kjinja_engine::workspace::{Outcome, paths};

use super::folder::Folder;
use super::output::is_gits;

/// What people and their tools leave at the top of any folder.
const BYSTANDERS: [&str; 6] = [".gitattributes", ".gitignore", ".gitkeep", ".DS_Store", "README", "README.md"];

pub struct Ownership {
    /// Whether the folder has other uses. Then only the files of the run's own hosts can be snapshots.
    pub is_shared: bool,
    /// The folders of the run's hosts.
    hosts: BTreeSet<String>,
    /// What lies in the folder and is not kjinja's: what the run reads and, in a shared one, what is not listed.
    others: Vec<String>,
}

impl Ownership {
    pub fn of(folder: &Folder, manifest: &str, listed: &BTreeSet<Slot>, outcomes: &[Outcome], new: &HostTexts) -> Self {
        let mut hosts: BTreeSet<_> = new.keys().map(|slot| slot.owner.clone()).collect();
        let mut others = Vec::new();
        for outcome in outcomes {
            let scenario = outcome.job.scenario.as_deref();
            hosts.extend(outcome.report.summary.hosts.iter().map(|host| owner(scenario, &host.name)));
            for input in inputs(outcome) {
                let input = outcome.job.world.real_path(&outcome.job.world.absolute(input));
                if paths::is_within(&input, &folder.real) {
                    others.push(paths::shorten(&input, &folder.real).to_owned());
                }
            }
        }
        let owners = listed.iter().map(|slot| &slot.owner).chain(&hosts);
        let tops: BTreeSet<_> = owners.filter_map(|owner| owner.split('/').next()).collect();
        let is_expected = |name: &str| tops.contains(name) || name == manifest || BYSTANDERS.contains(&name);
        let holds_others = !others.is_empty() || !folder.names_in("").iter().all(|name| is_expected(name));
        // A folder of any other name is believed only if its manifest has something to do with this run.
        let is_credible =
            listed.is_empty() || folder.is_named_for_snapshots() || listed.iter().any(|slot| new.contains_key(slot));
        let is_shared = holds_others || !is_credible;
        if holds_others {
            let paths: BTreeSet<_> = listed.iter().map(Slot::path).collect();
            for host in &hosts {
                others.extend(folder.files_below(host).into_iter().filter(|file| !paths.contains(file)));
            }
        }
        Self { is_shared, hosts, others }
    }

    /// Whether kjinja may show, change and delete the file.
    pub fn covers(&self, slot: &Slot) -> bool {
        let path = slot.path();
        let is_others = |other: &String| paths::is_within(&path, other) || paths::is_within(other, &slot.owner);
        if is_gits(&path) || slot.owner.is_empty() || self.others.iter().any(is_others) {
            return false;
        }
        !self.is_shared || self.hosts.contains(&slot.owner)
    }
}

/// The files and folders that a run is known to have read.
fn inputs<'a>(outcome: &'a Outcome) -> BTreeSet<&'a String> {
    let summary = &outcome.report.summary;
    let mut inputs = BTreeSet::new();
    inputs.extend(summary.config.iter().chain(&summary.inventories).chain(&summary.vars_folders).chain(&summary.ran));
    for file in &outcome.report.files {
        inputs.insert(&file.task.file);
        inputs.extend(&file.template);
    }
    inputs
}
