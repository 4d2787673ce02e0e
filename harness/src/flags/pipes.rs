//! Reads a pipe that a flag names, as in `--vault-password-file <(pass show vault)`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::sync::Mutex;

use kjinja_engine::workspace::{Failure, Result};

const LONGEST: u64 = 1 << 20;

/// A pipe gives its content only once, and a command may plan several runs.
static CONTENTS: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// `None` for a plain file, a folder, or a path that does not exist.
pub fn read_once(path: &str) -> Result<Option<Vec<u8>>> {
    let is_pipe = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
    let Some(mut contents) = CONTENTS.lock().ok().filter(|_| is_pipe) else { return Ok(None) };
    if !contents.contains_key(path) {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|pipe| pipe.take(LONGEST).read_to_end(&mut bytes));
        read.map_err(|error| Failure::io("read", path, &error))?;
        contents.insert(path.to_owned(), bytes);
    }
    Ok(contents.get(path).cloned())
}
