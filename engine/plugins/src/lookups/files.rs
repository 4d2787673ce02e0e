//! Lookups that read, render and list the project's files.

use std::cell::RefCell;

use kjinja_core::source::{Files, OrderBy, Result, path};
use kjinja_core::value::{Codec, Kind, Map, Value, lift, ops, text};
use rustc_hash::FxHashSet;

use super::disk::{is_link, matching_files};
use super::search::{data_folders, find_as_written, find_file, missing_file};
use super::{TERMS, each_term, each_term_list, switch};
use crate::partly_known::unknowable;
use crate::{Builtin, BuiltinCall};

pub(crate) const LOOKUPS: &[Builtin] = &[
    Builtin::new("file", TERMS, file, "A file's text, without the white space at its end.").sees_unknowns(),
    Builtin::new(
        "unvault",
        TERMS,
        |call| each_term(call, Some(Kind::Text), |name| read(call, name)),
        "A file's whole text, decrypted.",
    )
    .sees_unknowns(),
    Builtin::new("template", TERMS, template, "A rendered template file.").sees_unknowns().keeps_objects(),
    Builtin::new("fileglob", TERMS, fileglob, "The files in one folder that a pattern matches.").sees_unknowns(),
];

pub(crate) const COMMUNITY_LOOKUPS: &[Builtin] = &[Builtin::new(
    "filetree",
    TERMS,
    filetree,
    "Every file and folder below a folder; owners, modes, sizes and times are unknown.",
)
.gives(Kind::List)];

fn locate(call: &BuiltinCall, folder: &str, name: &str) -> Result<String> {
    let missing = || missing_file(call.host.files(), &data_folders(call.host, folder, name), name);
    find_file(call.host, folder, name).ok_or_else(missing)
}

/// The text of a file under `files`, which is unknown if it is refused, locked, or could be one that the run makes.
fn read(call: &BuiltinCall, name: &str) -> Result<Value> {
    match locate(call, "files", name) {
        Err(_) if call.host.may_have_written_files() => {
            Ok(call.host.unsupported("lookup of a file that the run may write"))
        }
        file => call.host.read_text(&file?),
    }
}

pub(super) fn read_encoded(call: &BuiltinCall, name: &str, codec: Codec) -> Result<Value> {
    let (files, path) = (call.host.files(), locate(call, "files", name)?);
    if matches!(codec, Codec::Utf8 { has_mark: false }) || !files.is_allowed(&path) {
        return call.host.read_text(&path);
    }
    let bytes = files.read_bytes(&path)?;
    let text = codec
        .decode(&bytes, None)
        .ok_or_else(|| call.refuse(&name.into(), "cannot read this file in that `encoding`"))?;
    Ok(text.into())
}

fn file(call: &BuiltinCall) -> Result<Value> {
    each_term(call, Some(Kind::Text), |name| {
        lift(&[read(call, name)?], Some(Kind::Text), |known| {
            let whole = known[0].to_shared_text();
            let start = if switch(call, "lstrip", false) { whole.trim_start_matches(text::is_space) } else { &whole };
            Ok(if switch(call, "rstrip", true) { start.trim_end_matches(text::is_space) } else { start }.into())
        })
    })
}

fn template(call: &BuiltinCall) -> Result<Value> {
    let variables = match call.option("template_vars") {
        Some(Value::Unknown(unknown)) => return each_term(call, None, |_| Ok(unknown.derived().into())),
        Some(variables) if !variables.is_none() => ops::entries(variables, call.name)?,
        _ => Map::default(),
    };
    let options = call.options.iter().filter(|(name, _)| &**name != "template_vars");
    let mut options: Map = options.map(|(name, value)| (name.clone().into(), value.clone())).collect();
    options.insert("convert_data".into(), switch(call, "convert_data", true).into());
    each_term(call, None, |name| {
        let path = locate(call, "templates", name)?;
        if !call.host.files().is_allowed(&path) {
            return call.host.read_text(&path);
        }
        Ok(call.host.render_file(&path, &variables, &options)?.0)
    })
}

fn fileglob(call: &BuiltinCall) -> Result<Value> {
    each_term_list(call, |term| {
        let folders = match term.contains('/') {
            true => Vec::from_iter(find_as_written(call.host, "files", path::parent(term))),
            false => data_folders(call.host, "files", ""),
        };
        for folder in folders {
            let found =
                matching_files(call, &folder, path::file_name(term), &format!("{}/", folder.trim_end_matches('/')))?;
            if ops::truth(&found)?.known() != Some(false) {
                return Ok(found);
            }
        }
        Ok(Value::list(Vec::new()))
    })
}

fn filetree(call: &BuiltinCall) -> Result<Value> {
    let (files, seen) = (call.host.files(), RefCell::new(FxHashSet::default()));
    each_term_list(call, |term| {
        let Some(root) = find_file(call.host, "files", term) else {
            return Ok(Value::list(Vec::new()));
        };
        if !files.is_allowed(&root) {
            return Ok(call.host.unsupported("lookup filetree (outside the allowed paths)"));
        }
        let (mut entries, mut pending) = (Vec::new(), Vec::from_iter(files.is_folder(&root).then(|| root.clone())));
        while let Some(folder) = pending.pop() {
            let mut below: Vec<_> = files.list(&folder)?.iter().map(|name| path::join(&folder, name)).collect();
            call.budget().spend(below.len())?;
            below.order_by(|path| !files.is_folder(path));
            let is_new = |path: &&String| seen.borrow_mut().insert(path::relative(path, &root));
            entries.extend(below.iter().filter(is_new).map(|path| tree_entry(files, &root, path, term.ends_with('/'))));
            pending.extend(below.into_iter().rev().filter(|path| !is_link(files, path) && files.is_folder(path)));
        }
        Ok(Value::list(entries))
    })
}

fn tree_entry(files: &Files, root: &str, path: &str, root_ends_in_slash: bool) -> Value {
    let (state, source) = match path {
        _ if is_link(files, path) => ("link", Some(unknowable("src", Kind::Text))),
        _ if files.is_folder(path) => ("directory", None),
        _ => ("file", Some(path.into())),
    };
    let shown_root = if root_ends_in_slash { format!("{root}/") } else { root.to_owned() };
    let known = [("root", shown_root.into()), ("path", path::relative(path, root).into()), ("state", state.into())];
    let unknown =
        ["uid", "gid", "owner", "group", "mode", "size", "mtime", "ctime"].map(|name| (name, unknowable(name, None)));
    Value::record(known.into_iter().chain(source.map(|source| ("src", source))).chain(unknown))
}
