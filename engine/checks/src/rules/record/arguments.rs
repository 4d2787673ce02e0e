//! A call's arguments as two runs can compare them, wherever their projects lie.

use kjinja_core::source::{OrderBy, path};
use kjinja_modules::local_source;
use kjinja_plugins::data_folders;
use kjinja_run::executor::{ActionCall, Moment};
use serde_json::Value as Json;

use super::digest_of;
use crate::record::WrittenContent;
use crate::rules::files::{self, WrittenFile};
use crate::secrets;

/// Stands beside the argument that names a file of the project.
const SOURCE_CHECKSUM: &str = "(checksum of the source)";

pub(super) struct RecordedArguments {
    pub digest: u64,
    pub writes: Option<WrittenContent>,
    /// The arguments that only give the content of a file which the report lists.
    left_out: &'static [&'static str],
    /// What the arguments do not tell.
    added: Vec<(&'static str, String)>,
}

impl RecordedArguments {
    pub fn of(at: Moment<'_>, call: &ActionCall) -> Self {
        let mut arguments = Self { digest: 0, writes: None, left_out: &[], added: Vec::new() };
        if let Some(checksum) = source_checksum(at, call) {
            arguments.added.push((SOURCE_CHECKSUM, checksum));
        }
        let mut unlisted = None;
        if let Some(WrittenFile { dest, rendered }) = WrittenFile::of(at, call).or_else(|| files::block_of(at, call)) {
            let digest = digest_of(portable(&rendered.text, at));
            if files::is_listed(at) {
                arguments.left_out = if call.output.is_some() { &["src"] } else { &["content", "block"] };
                arguments.writes = Some(WrittenContent { dest: files::shown_dest(at, call, &dest), digest });
            } else if call.output.is_some() {
                arguments.added.push(("content", files::shown(&rendered, at)));
                unlisted = Some(digest);
            }
        }
        let whole = arguments.tidy(call.args.to_json());
        arguments.digest = digest_of((portable(&whole.to_string(), at), unlisted));
        arguments
    }

    pub fn shown(&self, at: Moment<'_>, call: &ActionCall) -> Json {
        let mut shown = call.shown_args().to_json();
        // One secret in a manifest is no reason to hide all of it.
        if let Some(stdin) = files::rendered_argument(at, call, "stdin") {
            shown["stdin"] = files::shown(&stdin, at).into();
        }
        secrets::without_passwords(self.tidy(shown))
    }

    fn tidy(&self, args: Json) -> Json {
        let mut tidy = serde_json::Map::new();
        let Json::Object(args) = args else { return args };
        for (name, value) in args {
            if name == "_raw_params" {
                tidy.insert("cmd".to_owned(), value);
            } else if !name.starts_with('_') && !self.left_out.contains(&&*name) {
                tidy.insert(name, value);
            }
        }
        for (name, value) in &self.added {
            tidy.insert((*name).to_owned(), value.as_str().into());
        }
        tidy.sort_keys();
        tidy.into()
    }
}

/// With one mark for the folders of the project and its inventory. Without any, `{{ playbook_dir }}/a` would equal `/a`.
pub(super) fn portable(text: &str, at: Moment<'_>) -> String {
    let state = &at.view.state;
    let inventory = state.inventory();
    let mut folders: Vec<&str> = inventory.source_folders().iter().map(|folder| &**folder).collect();
    folders.push(&state.files().working_dir);
    folders.order_by(|folder| std::cmp::Reverse(folder.len()));
    let mut portable = text.to_owned();
    for folder in folders.into_iter().filter(|folder| folder.len() > 1) {
        portable = portable.replace(folder, "\0");
    }
    portable
}

/// Of the file or folder that the call copies from the project. Its bytes are in the repository, and a vault's are
/// still encrypted, so this tells nothing that a reader could not see.
fn source_checksum(at: Moment<'_>, call: &ActionCall) -> Option<String> {
    if call.is_secret || call.output.is_some() {
        return None;
    }
    let source = local_source(call.known.as_deref()?, &call.args)?;
    let files = at.view.state.files();
    let folders = at.view.aside(|| data_folders(at.view, source.folder, &source.name));
    let mut places = folders.iter().map(|folder| files.resolve(folder, &source.name));
    let root = places.find(|place| files.is_allowed(place) && files.exists(place))?;
    let mut checksum = crc32fast::Hasher::new();
    if files.is_folder(&root) {
        for file in files.walk(&root).ok()? {
            checksum.update(path::relative(&file, &root).as_bytes());
            checksum.update(&files.read_bytes(&file).ok()?);
        }
    } else {
        checksum.update(&files.read_bytes(&root).ok()?);
    }
    Some(format!("crc32 {:08x}", checksum.finalize()))
}
