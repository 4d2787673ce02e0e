//! The files that a menu can offer as the playbook and as the inventory.

use kjinja_core::source::path;
use serde::{Deserialize, Serialize};

use super::inventories;
use super::tree::ProjectTree;
use crate::workspace::{Result, Settings, WorldView, first_settings, with_key};

const LEVELS: usize = 5;

/// Paths from the working directory, those nearest the top first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offers {
    pub playbooks: Vec<String>,
    pub inventories: Vec<String>,
}

impl Offers {
    pub fn of(world: &WorldView) -> Self {
        let tree = ProjectTree::new(world);
        let mut offers = Self::default();
        for folder in tree.folders(tree.root(), LEVELS, |_| false) {
            // Those in `playbooks` come with the folder above.
            if path::file_name(&folder) != "playbooks" {
                offers.playbooks.extend(tree.playbooks(&folder).iter().map(|(file, _)| tree.relative(file)));
            }
            let lists = tree.entries(&folder).into_iter().filter(|file| inventories::may_list_hosts(&tree, file));
            offers.inventories.extend(lists.map(|file| tree.relative(&file)));
        }
        offers
    }

    /// As `kjinja init` would write them, except that an inventory in `ansible.cfg` is simply followed.
    pub fn settings_for(world: &WorldView) -> Result<String> {
        let tree = ProjectTree::new(world);
        let is_configured = tree.configured_inventories().iter().any(|source| tree.files.exists(source));
        match tree.playbooks(tree.root()).first() {
            Some((playbook, _)) if is_configured => with_key("", &[], "playbook", &[tree.relative(playbook)]),
            _ => first_settings(world, &Settings::default()),
        }
    }
}
