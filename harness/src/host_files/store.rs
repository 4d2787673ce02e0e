//! Committed snapshots: plain files, and a manifest of those that kjinja may change or delete.

use std::collections::{BTreeMap, BTreeSet};

use kjinja_engine::workspace::host_files::changes::Change;
use kjinja_engine::workspace::host_files::{HostTexts, Slot};
use kjinja_engine::workspace::{Failure, Outcome, Result};
use serde::{Deserialize, Serialize};

use super::folder::Folder;
use super::ownership::Ownership;
use crate::formats::json;

const MANIFEST: &str = "kjinja-manifest.json";
const VERSION: u32 = 1;
/// The repository's own rules for git are about its sources, and would hide or convert some snapshots.
const RULES_FOR_GIT: [(&str, &str); 2] = [
    (".gitignore", "# Snapshots are committed, whatever their names.\n!*\n.DS_Store\n"),
    (".gitattributes", "# Snapshots are compared byte for byte.\n* -text -filter -ident -working-tree-encoding\n"),
];

/// How files are named, which local paths in them are replaced, and which downloads are listed.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edition {
    /// Of kjinja 0.1. Such snapshots pass as they are until a file changes.
    #[default]
    First,
    Second,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    #[serde(default)]
    edition: Edition,
    /// The names of each owner's files.
    #[serde(default)]
    files: BTreeMap<String, Vec<String>>,
}

pub struct SnapshotStore {
    folder: Folder,
    pub edition: Edition,
    listed: BTreeSet<Slot>,
    ownership: Ownership,
}

impl SnapshotStore {
    /// `new` holds the files that `outcomes` write.
    pub fn open(folder: Folder, outcomes: &[Outcome], new: &HostTexts) -> Result<Self> {
        let (listed, edition) = read_manifest(&folder)?;
        let ownership = Ownership::of(&folder, MANIFEST, &listed, outcomes, new);
        Ok(Self { folder, edition, listed, ownership })
    }

    /// The listed files that are there.
    pub fn read(&self, is_wanted: impl Fn(&Slot) -> bool) -> Result<HostTexts> {
        let mut files = HostTexts::new();
        for slot in self.listed.iter().filter(|slot| is_wanted(slot)) {
            let Some(content) = self.folder.read(&slot.path())? else { continue };
            self.refuse_foreign(slot)?;
            files.insert(slot.clone(), content);
        }
        Ok(files)
    }

    fn refuse_foreign(&self, slot: &Slot) -> Result<()> {
        if self.ownership.covers(slot) {
            return Ok(());
        }
        let shown = &self.folder.shown;
        Err(Failure::new(format!("`{shown}/{}` may be a file of the project, and no snapshot", slot.path())).help(
            format!(
                "if it is an old snapshot, delete `{shown}/{}` yourself; else give snapshots a folder of their own",
                slot.owner
            ),
        ))
    }

    /// A file is listed before it is written, and stays listed until it is gone, so an interruption strands none.
    pub fn accept(&mut self, changes: &[&Change]) -> Result<()> {
        let all = || changes.iter().flat_map(|change| &change.files);
        for file in all().filter(|file| !self.listed.contains(file.slot)) {
            self.refuse_foreign(file.slot)?;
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
        for (name, rules) in RULES_FOR_GIT {
            if !self.ownership.is_shared && !self.folder.has(name) {
                self.folder.write(name, rules)?;
            }
        }
        // Removals come first: a new folder may take a vanished file's name.
        all().filter(|file| file.new.is_none()).try_for_each(|file| self.folder.remove(&file.slot.path()))?;
        for (slot, content) in all().filter_map(|file| Some((file.slot, file.new?))) {
            self.folder.write(&slot.path(), content)?;
        }
        self.listed.retain(|slot| self.folder.has(&slot.path()));
        self.write_manifest()
    }

    fn write_manifest(&self) -> Result<()> {
        let mut manifest = Manifest { version: VERSION, edition: self.edition, files: BTreeMap::new() };
        for slot in &self.listed {
            manifest.files.entry(slot.owner.clone()).or_default().push(slot.name.clone());
        }
        self.folder.write(MANIFEST, json::pretty(&manifest)?)
    }
}

/// A folder without a manifest holds no snapshots yet.
fn read_manifest(folder: &Folder) -> Result<(BTreeSet<Slot>, Edition)> {
    let mut listed = BTreeSet::new();
    let Some(text) = folder.read(MANIFEST)? else { return Ok((listed, Edition::Second)) };
    let refusal = |cause| Failure::new(format!("cannot use `{}/{MANIFEST}`: {cause}", folder.shown));
    let manifest: Manifest =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| refusal(error.to_string()))?;
    if manifest.version != VERSION {
        return Err(refusal(format!("it has version {}, and this kjinja reads version {VERSION}", manifest.version)));
    }
    for (owner, names) in manifest.files {
        listed.extend(names.into_iter().map(|name| Slot { name, owner: owner.clone() }));
    }
    Ok((listed, manifest.edition))
}
