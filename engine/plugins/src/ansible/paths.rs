//! Filters on paths as text, as Python's `posixpath` and `ntpath` treat them. None looks at the disk.

use kjinja_core::source::{Result, path};
use kjinja_core::value::{Kind, Value};

use crate::partly_known::write_with_holes;
use crate::{Builtin, BuiltinCall};

const fn on_text(names: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(names, &[], function, about).gives(Kind::Text)
}

pub(super) const FILTERS: &[Builtin] = &[
    on_text("basename", |call| Ok(split(call.input_text()?, POSIX).1.into()), "What follows a path's last `/`."),
    on_text("dirname", |call| Ok(split(call.input_text()?, POSIX).0.into()), "What precedes a path's last `/`."),
    on_text("normpath", |call| Ok(normalize(call.input_text()?).into()), "A path without `.`, `..` and `//`."),
    on_text("commonpath", commonpath, "The folder that some paths share."),
    PATH_JOIN,
    Builtin::new("relpath", &["start=None"], relpath, "A path as seen from another.").gives(Kind::Text),
    Builtin::new("splitext", &[], splitext, "A path's stem and its extension.").gives(Kind::List),
    on_text("win_basename", |call| Ok(split(drive(call.input_text()?).1, WINDOWS).1.into()), "`basename` for Windows."),
    on_text("win_dirname", win_dirname, "`dirname` for Windows."),
    Builtin::new(
        "win_splitdrive",
        &[],
        |call| Ok(pair(drive(call.input_text()?))),
        "A Windows path's drive, and the rest.",
    )
    .gives(Kind::List),
];

pub(super) const PATH_JOIN: Builtin = on_text("path_join", path_join, "Joins a list of paths.").sees_unknown_entries();

const POSIX: &[char] = &['/'];
const WINDOWS: &[char] = &['/', '\\'];

fn pair((first, second): (&str, &str)) -> Value {
    Value::tuple(vec![first.into(), second.into()])
}

fn split<'a>(path: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let (folder, name) = path.split_at(path.rfind(separators).map_or(0, |at| at + 1));
    let trimmed = folder.trim_end_matches(separators);
    (if trimmed.is_empty() { folder } else { trimmed }, name)
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

fn normalize(path: &str) -> String {
    let slashes = path.len() - path.trim_start_matches('/').len();
    let root = &path[..if slashes > 2 { 1 } else { slashes }];
    let mut kept = Vec::new();
    for name in names(path) {
        if name != ".." || (root.is_empty() && kept.last().is_none_or(|last| *last == "..")) {
            kept.push(name);
        } else {
            kept.pop();
        }
    }
    if root.is_empty() && kept.is_empty() { ".".to_owned() } else { format!("{root}{}", kept.join("/")) }
}

/// The first of a list of paths, and the others.
fn paths<'a>(call: &BuiltinCall, list: &'a Value) -> Result<(&'a str, Vec<&'a str>)> {
    let items = list.as_list().ok_or_else(|| call.wrong_type(list, "a list of paths"))?;
    let mut paths = items.iter().map(|item| item.as_str().ok_or_else(|| call.wrong_type(item, "strings")));
    let first = paths.next().ok_or_else(|| call.refuse(list, "needs at least one path"))?;
    Ok((first?, paths.collect::<Result<_>>()?))
}

fn commonpath(call: &BuiltinCall) -> Result<Value> {
    let (first, others) = paths(call, &call.value)?;
    if others.iter().any(|other| other.starts_with('/') != first.starts_with('/')) {
        return Err(call.refuse(&call.value, "cannot mix absolute and relative paths"));
    }
    let shared = others.iter().map(|other| names(other).zip(names(first)).take_while(|(a, b)| a == b).count()).min();
    let common: Vec<_> = names(first).take(shared.unwrap_or(usize::MAX)).collect();
    Ok(format!("{}{}", if first.starts_with('/') { "/" } else { "" }, common.join("/")).into())
}

fn path_join(call: &BuiltinCall) -> Result<Value> {
    if call.value.as_str().is_some() {
        return Ok(call.value.clone());
    }
    write_with_holes(&call.value, |list| {
        let (first, others) = paths(call, list)?;
        let mut joined = first.to_owned();
        for other in others {
            if other.starts_with('/') {
                joined.clear();
            } else if !joined.is_empty() && !joined.ends_with('/') {
                joined.push('/');
            }
            call.budget().text_size(joined.len() + other.len())?;
            joined.push_str(other);
        }
        Ok(joined)
    })
}

fn relpath(call: &BuiltinCall) -> Result<Value> {
    let absolute = |relative| path::join(&call.host.files().working_dir, relative);
    if call.input_text()?.is_empty() {
        return Err(call.refuse(&call.value, "needs a path that is not empty"));
    }
    Ok(path::relative(&absolute(call.input_text()?), &absolute(call.optional_text("start")?.unwrap_or("."))).into())
}

fn splitext(call: &BuiltinCall) -> Result<Value> {
    let text = call.input_text()?;
    Ok(pair(text.split_at(text.len() - path::extension(text).map_or(0, |extension| extension.len() + 1))))
}

/// Cuts off `C:` or `\\host\share`.
fn drive(path: &str) -> (&str, &str) {
    let mut separators = path.match_indices(WINDOWS).map(|(at, _)| at);
    let length = match (separators.next(), separators.next()) {
        (Some(0), Some(1)) => separators.nth(1).unwrap_or(path.len()),
        _ if path.as_bytes().get(1) == Some(&b':') => 2,
        _ => 0,
    };
    path.split_at(length)
}

fn win_dirname(call: &BuiltinCall) -> Result<Value> {
    let (drive, rest) = drive(call.input_text()?);
    Ok(format!("{drive}{}", split(rest, WINDOWS).0).into())
}
