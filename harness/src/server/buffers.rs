//! The texts that the editor has open, laid over the disk.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kjinja_engine::workspace::{WorldView, paths};
use kjinja_engine::{EntryKind, World};
use lsp_server::Notification;
use lsp_types::notification::{DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Notification as _};
use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};

use super::positions;

#[derive(Clone)]
pub struct Buffer {
    /// As the editor spells it, which may lead through a link.
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<str>,
}

#[derive(Default)]
pub struct Buffers {
    /// By real paths.
    open: Mutex<BTreeMap<String, Buffer>>,
    /// The edits that have arrived and are not applied yet.
    waiting_edits: AtomicUsize,
}

impl Buffers {
    fn open(&self) -> MutexGuard<'_, BTreeMap<String, Buffer>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: &str) -> Option<Buffer> {
        self.open().get(path).cloned()
    }

    pub fn paths(&self) -> Vec<String> {
        self.open().keys().cloned().collect()
    }

    pub fn announce_edit(&self) {
        self.waiting_edits.fetch_add(1, Ordering::Relaxed);
    }

    pub fn has_waiting_edit(&self) -> bool {
        self.waiting_edits.load(Ordering::Relaxed) > 0
    }

    /// Gives the path whose text the notification opens, changes or closes.
    pub fn apply(&self, note: Notification) -> Option<String> {
        let (uri, version, text) = match note.method.as_str() {
            DidOpenTextDocument::METHOD => {
                let document = serde_json::from_value::<DidOpenTextDocumentParams>(note.params).ok()?.text_document;
                (document.uri, document.version, Some(document.text))
            }
            DidChangeTextDocument::METHOD => {
                self.waiting_edits.fetch_sub(1, Ordering::Relaxed);
                let mut params: DidChangeTextDocumentParams = serde_json::from_value(note.params).ok()?;
                (params.text_document.uri, params.text_document.version, Some(params.content_changes.pop()?.text))
            }
            DidCloseTextDocument::METHOD => {
                (serde_json::from_value::<DidCloseTextDocumentParams>(note.params).ok()?.text_document.uri, 0, None)
            }
            _ => return None,
        };
        let path = positions::path_of(&uri)?;
        match text {
            Some(text) => self
                .open()
                .insert(path.clone(), Buffer { uri, version, text: text.trim_start_matches('\u{feff}').into() }),
            None => self.open().remove(&path),
        };
        Some(path)
    }
}

pub struct EditedWorld {
    pub disk: WorldView,
    pub buffers: Arc<Buffers>,
}

impl World for EditedWorld {
    fn working_dir(&self) -> String {
        self.disk.folder.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.disk.kind(path).or_else(|| self.buffers.get(path).map(|_| EntryKind::File))
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        // Inventories often reach their `group_vars` through a link.
        match self.buffers.get(path).or_else(|| self.buffers.get(&self.disk.real_path(path))) {
            Some(buffer) => Ok(buffer.text.as_bytes()[..buffer.text.len().min(limit)].to_vec()),
            None => self.disk.read(path, limit),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = self.disk.list(path)?;
        for unsaved in self.buffers.paths().iter().filter(|file| paths::parent(file) == path) {
            let name = paths::shorten(unsaved, path).to_owned();
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }

    fn real_path(&self, path: &str) -> String {
        self.disk.real_path(path)
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.disk.may_be_link(path)
    }

    fn is_writable_by_all(&self, folder: &str) -> bool {
        self.disk.is_writable_by_all(folder)
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }

    fn is_cancelled(&self) -> bool {
        self.buffers.has_waiting_edit()
    }
}
