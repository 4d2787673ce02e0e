//! Just what the user added to or changed in a release, small enough for a link.
//!
//! An inventory is mostly a copy of the release's sample, so each file is told as runs of lines of the release's
//! likeliest file, and lines of its own.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{EditedProject, FileChanges};

/// The page writes it for a project that has none, so it is no part of a release.
const SETTINGS: &str = kjinja_engine::workspace::FILE_NAME;

#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    /// The name of the project that it was made on.
    pub release: String,
    pub fingerprint: String,
    files: Vec<PatchedFile>,
    removed: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PatchedFile {
    path: String,
    /// The release's file that it takes lines from, and that file's digest.
    base: Option<(String, String)>,
    pieces: Vec<PatchPiece>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PatchPiece {
    /// The first of the base's lines, and how many.
    Lines(usize, usize),
    Text(String),
    Bytes(Vec<u8>),
}

/// FNV-1a. Links hold it, so it must never change.
fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for byte in parts.into_iter().flatten() {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    }
    format!("{hash:016x}")
}

/// The same for every copy of one release.
pub fn fingerprint(project: &EditedProject) -> String {
    let originals = project.originals().into_iter().filter(|(path, _)| *path != SETTINGS);
    digest(originals.flat_map(|(path, content)| [path.as_bytes(), content.as_slice()]))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn pieces(text: &str, base: &str) -> Vec<PatchPiece> {
    let lines: Vec<_> = base.split_inclusive('\n').collect();
    let first_places: HashMap<_, _> = lines.iter().enumerate().rev().map(|(index, line)| (*line, index)).collect();
    let mut pieces = Vec::new();
    for line in text.split_inclusive('\n') {
        match (pieces.last_mut(), first_places.get(line)) {
            (Some(PatchPiece::Lines(first, count)), _) if lines.get(*first + *count) == Some(&line) => *count += 1,
            (_, Some(index)) => pieces.push(PatchPiece::Lines(*index, 1)),
            (Some(PatchPiece::Text(own)), None) => own.push_str(line),
            (_, None) => pieces.push(PatchPiece::Text(line.to_owned())),
        }
    }
    pieces
}

impl PatchedFile {
    fn of(project: &EditedProject, path: &str, content: &[u8]) -> Self {
        let whole = |piece| Self { path: path.to_owned(), base: None, pieces: vec![piece] };
        let Ok(text) = str::from_utf8(content) else { return whole(PatchPiece::Bytes(content.to_vec())) };
        let mut best = whole(PatchPiece::Text(text.to_owned()));
        for (other, base) in project
            .originals()
            .into_iter()
            .filter(|(other, _)| file_name(other) == file_name(path) && *other != SETTINGS)
        {
            let Ok(base) = str::from_utf8(base) else { continue };
            let candidate = Self {
                base: Some((other.clone(), digest([base.as_bytes()]))),
                pieces: pieces(text, base),
                ..whole(PatchPiece::Lines(0, 0))
            };
            if candidate.size() < best.size() {
                best = candidate;
            }
        }
        best
    }

    fn size(&self) -> usize {
        const OF_A_PIECE: usize = 8;
        self.pieces
            .iter()
            .map(|piece| OF_A_PIECE + if let PatchPiece::Text(text) = piece { text.len() } else { 0 })
            .sum()
    }

    /// `None` if the project lacks its base.
    fn content(&self, project: &EditedProject) -> Option<Vec<u8>> {
        const LARGEST: usize = 8 << 20;
        let base = match &self.base {
            Some((path, wanted)) => project.original(path).filter(|base| digest([*base]) == *wanted)?,
            None => &[],
        };
        let lines: Vec<_> = base.split_inclusive(|byte| *byte == b'\n').collect();
        let mut content = Vec::new();
        for piece in &self.pieces {
            match piece {
                PatchPiece::Lines(first, count) => {
                    content.extend(lines.get(*first..first.checked_add(*count)?)?.concat())
                }
                PatchPiece::Text(text) => content.extend(text.bytes()),
                PatchPiece::Bytes(bytes) => content.extend(bytes),
            }
            // A link may repeat the same lines any number of times.
            if content.len() > LARGEST {
                return None;
            }
        }
        Some(content)
    }
}

impl Patch {
    pub fn of(project: &EditedProject) -> Self {
        let mut patch = Self {
            release: project.name.clone(),
            fingerprint: fingerprint(project),
            files: Vec::new(),
            removed: Vec::new(),
        };
        for path in project.edited_paths().map(String::as_str).filter(|path| *path != SETTINGS).chain([SETTINGS]) {
            match project.content(path) {
                Some(content) => patch.files.push(PatchedFile::of(project, path, content)),
                None => patch.removed.push(path.to_owned()),
            }
        }
        patch
    }

    /// Whether the link would spell out this line of this file.
    pub fn shows(&self, path: &str, line: &str) -> bool {
        let pieces = self.files.iter().filter(|file| file.path == path).flat_map(|file| &file.pieces);
        pieces.into_iter().any(|piece| matches!(piece, PatchPiece::Text(text) if text.contains(line)))
    }

    /// `None` if the project lacks a file that the patch builds on.
    pub fn changes_to(&self, release: &EditedProject) -> Option<FileChanges> {
        let mut changes: FileChanges = self.removed.iter().map(|path| (path.clone(), None)).collect();
        for file in &self.files {
            changes.push((file.path.clone(), Some(file.content(release)?)));
        }
        let is_plain = |path: &str| path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        changes.iter().all(|(path, _)| is_plain(path)).then_some(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_the_sample_costs_only_its_own_lines_and_needs_the_same_sample() {
        let sample: String = (0..1000).map(|number| format!("setting_{number}: {number}\n")).collect();
        let release = EditedProject::example("kit", [("sample/all.yml", sample.as_str()), ("old", "")]);
        let mut mine = release.clone();
        let copy = sample.replace("setting_500: 500", "setting_500: mine");
        mine.set("mine/all.yml", Some(copy.clone().into()));
        mine.set("old", None);
        let patch = Patch::of(&mine);
        assert!(serde_json::to_string(&patch).unwrap().len() < 300);
        let changes = patch.changes_to(&release).unwrap();
        assert!(
            changes.contains(&("mine/all.yml".to_owned(), Some(copy.into())))
                && changes.contains(&("old".to_owned(), None))
        );
        assert!(patch.changes_to(&EditedProject::example("kit", [("sample/all.yml", "other")])).is_none());
    }
}
