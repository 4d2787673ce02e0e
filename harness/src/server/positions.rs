//! The engine counts characters from 1 and names files by paths. The protocol counts UTF-16 units from 0, in URIs.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use kjinja_engine::Location;
use kjinja_engine::workspace::assist::Cursor;
use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::buffers::Buffers;

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path without links. A file that was never saved has only its folder's resolved.
pub fn real_path(path: &str) -> String {
    let path = Path::new(path);
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

pub fn path_of(uri: &Uri) -> Option<String> {
    let path = uri.as_str().strip_prefix("file://")?.trim_start_matches("localhost");
    Some(real_path(&percent_decode_str(path).decode_utf8().ok()?))
}

pub fn cursor_at<'a>(path: &'a str, text: &'a str, position: Position) -> Cursor<'a> {
    let line = text.lines().nth(position.line as usize).unwrap_or_default();
    let mut units = 0;
    let before = line.chars().take_while(|character| {
        units += character.len_utf16();
        units <= position.character as usize
    });
    Cursor::at(path, text, position.line as usize + 1, before.count() + 1)
}

type LineIndex = Vec<Arc<str>>;

/// Turns the engine's places into the protocol's. It reads each file once.
pub struct Translator<'a> {
    buffers: &'a Buffers,
    files: HashMap<String, Option<(Uri, LineIndex)>>,
}

impl<'a> Translator<'a> {
    pub fn new(buffers: &'a Buffers) -> Self {
        Self { buffers, files: HashMap::new() }
    }

    fn file(&mut self, path: &str) -> Option<&(Uri, Vec<Arc<str>>)> {
        let load = || {
            let real = real_path(path);
            let lines = |text: &str| text.trim_start_matches('\u{feff}').lines().map(Arc::from).collect();
            if let Some(buffer) = self.buffers.get(&real) {
                return Some((buffer.uri, lines(&buffer.text)));
            }
            let bytes = Path::new(&real).is_file().then(|| fs::read(&real).ok())??;
            let uri = format!("file://{}", utf8_percent_encode(&real, IN_A_PATH)).parse().ok()?;
            Some((uri, lines(&String::from_utf8_lossy(&bytes))))
        };
        self.files.entry(path.to_owned()).or_insert_with(load).as_ref()
    }

    pub fn position(&mut self, path: &str, line: usize, column: usize) -> Option<Position> {
        let line = line.saturating_sub(1);
        let text = self.file(path)?.1.get(line).map_or("", |text| text);
        let units: usize = text.chars().take(column.saturating_sub(1)).map(char::len_utf16).sum();
        Some(Position::new(line as u32, units as u32))
    }

    /// `None` for a place in no file, such as `--extra-vars`.
    pub fn location(&mut self, place: &Location) -> Option<lsp_types::Location> {
        let start = self.position(&place.file, place.line, place.column)?;
        let end = self.position(&place.file, place.end_line, place.end_column)?;
        Some(lsp_types::Location::new(self.file(&place.file)?.0.clone(), Range::new(start, end.max(start))))
    }
}
