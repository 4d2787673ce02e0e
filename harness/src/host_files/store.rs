//! Committed snapshots: plain files, and a manifest of those that kjinja may change or delete.

use std::collections::{BTreeMap, BTreeSet};

use kjinja_engine::workspace::{Failure, Result};
use serde::{Deserialize, Serialize};

use super::changes::Change;
use super::folder::Folder;
use super::{Files, Slot};
use crate::formats::json;

const MANIFEST: &str = "kjinja-manifest.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    /// The names of each owner's files.
    #[serde(default)]
    files: BTreeMap<String, Vec<String>>,
}

pub struct Store {
    pub folder: Folder,
    listed: BTreeSet<Slot>,
}

impl Store {
    /// A folder without a manifest holds no snapshots yet.
    pub fn open(folder: Folder) -> Result<Self> {
        let Some(text) = folder.read(MANIFEST)? else { return Ok(Self { folder, listed: BTreeSet::new() }) };
        let refusal = |cause| Failure::new(format!("cannot use `{}/{MANIFEST}`: {cause}", folder.shown));
        let manifest: Manifest =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| refusal(error.to_string()))?;
        if manifest.version != VERSION {
            return Err(refusal(format!(
                "it has version {}, and this kjinja reads version {VERSION}",
                manifest.version
            )));
        }
        let slots = manifest
            .files
            .iter()
            .flat_map(|(owner, names)| names.iter().map(|name| Slot { name: name.clone(), owner: owner.clone() }));
        Ok(Self { listed: slots.collect(), folder })
    }

    /// The listed files that are there.
    pub fn read(&self, is_wanted: impl Fn(&Slot) -> bool) -> Result<Files> {
        let read = |slot: &Slot| Ok(self.folder.read(&slot.path())?.map(|content| (slot.clone(), content)));
        self.listed.iter().filter(|slot| is_wanted(slot)).filter_map(|slot| read(slot).transpose()).collect()
    }

    /// A file is listed before it is written, and stays listed until it is gone, so an interruption strands none.
    pub fn accept(&mut self, changes: &[&Change]) -> Result<()> {
        let all = || changes.iter().flat_map(|change| &change.files);
        for file in all().filter(|file| !self.listed.contains(file.slot)) {
            let path = file.slot.path();
            if self.folder.read(&path)?.is_some_and(|present| Some(present.as_str()) != file.new) {
                return Err(Failure::new(format!(
                    "`{}/{path}` is in the way, and is not a snapshot",
                    self.folder.shown
                ))
                .help("move it away: kjinja changes only the files that its manifest lists"));
            }
        }
        self.listed.extend(all().map(|file| file.slot.clone()));
        self.write_manifest()?;
        // Removals come first: a new folder may take a vanished file's name.
        all().filter(|file| file.new.is_none()).try_for_each(|file| self.folder.remove(&file.slot.path()))?;
        for (slot, content) in all().filter_map(|file| Some((file.slot, file.new?))) {
            self.folder.write(&slot.path(), content)?;
        }
        self.listed.retain(|slot| self.folder.has(&slot.path()));
        self.write_manifest()
    }

    fn write_manifest(&self) -> Result<()> {
        let mut manifest = Manifest { version: VERSION, files: BTreeMap::new() };
        for slot in &self.listed {
            manifest.files.entry(slot.owner.clone()).or_default().push(slot.name.clone());
        }
        self.folder.write(MANIFEST, json::pretty(&manifest)?)
    }
}
