//! Filters and tests about the deploying machine's paths. Outside the allowed ones, their answers are unknown.

use kjinja_core::source::{Files, Result, path};
use kjinja_core::value::{Kind, Value, ops};

use crate::partly_known::unknowable;
use crate::regex::{Options, Regex};
use crate::{Builtin, BuiltinCall};

pub(crate) const FILTERS: &[Builtin] = &[
    Builtin::new("realpath", &["strict=False"], realpath, "A path with its links resolved.").gives(Kind::Text),
    Builtin::new("expanduser", &[], expanduser, "Replaces a leading `~` by `$HOME`.").gives(Kind::Text),
    Builtin::new("expandvars", &[], expandvars, "Replaces `$NAME` by an environment variable.").gives(Kind::Text),
    Builtin::new("fileglob", &[], fileglob, "The files that a pattern matches.").gives(Kind::List),
];

pub(crate) const TESTS: &[Builtin] = &[
    Builtin::new("abs|is_abs", &[], |call| Ok(call.input_text()?.starts_with('/').into()), "The path is absolute."),
    Builtin::new("file|is_file", &[], |call| probe(call, Files::is_file), "The path is a file."),
    Builtin::new("directory|is_dir", &[], |call| probe(call, Files::is_folder), "The path is a folder."),
    Builtin::new("exists", &[], |call| probe(call, Files::exists), "The path exists."),
    Builtin::new("link|is_link", &[], |call| probe(call, is_link), "The path is a symbolic link."),
    Builtin::new(
        "link_exists",
        &[],
        |call| probe(call, |files, it| files.exists(it) || is_link(files, it)),
        "The path exists, or is a broken link.",
    ),
    Builtin::new(
        "mount|is_mount",
        &[],
        |call| probe(call, |_, path| path == "/"),
        "The path is a mount point; none in the project is.",
    ),
    Builtin::new("same_file|is_same_file", &["f2"], same_file, "Both paths lead to one file."),
];

/// The absolute path, if the run may look at it.
fn visible(call: &BuiltinCall, written: &str) -> Option<String> {
    let files = call.host.files();
    Some(path::join(&files.working_dir, written)).filter(|path| files.is_allowed(path))
}

pub(super) fn is_link(files: &Files, path: &str) -> bool {
    files.world.real_path(path) != path::join(&files.world.real_path(path::parent(path)), path::file_name(path))
}

fn probe(call: &BuiltinCall, question: fn(&Files, &str) -> bool) -> Result<Value> {
    if call.value.as_int().is_some() || call.input_text()?.is_empty() {
        return Ok(false.into());
    }
    let answer = visible(call, call.input_text()?).map(|path| question(call.host.files(), &path));
    Ok(answer.map_or_else(|| unknowable("path", Kind::Bool), Value::from))
}

fn same_file(call: &BuiltinCall) -> Result<Value> {
    let files = call.host.files();
    let Some((own, other)) = visible(call, call.input_text()?).zip(visible(call, call.text("f2")?)) else {
        return Ok(unknowable("path", Kind::Bool));
    };
    if !files.exists(&own) || !files.exists(&other) {
        return Err(call.refuse(&call.value, "needs two paths that exist"));
    }
    Ok((files.world.real_path(&own) == files.world.real_path(&other)).into())
}

/// Outside the allowed paths, it usually has no links.
fn realpath(call: &BuiltinCall) -> Result<Value> {
    let (files, written) = (call.host.files(), call.input_text()?);
    Ok(match visible(call, written) {
        Some(path) => files.world.real_path(&path).into(),
        None => {
            let usual = path::join(&files.working_dir, written).into();
            kjinja_core::value::Unknown::new("realpath", None).of_kind(Kind::Text).usually(Some(usual)).into()
        }
    })
}

fn expanduser(call: &BuiltinCall) -> Result<Value> {
    let Some(rest) = call.input_text()?.strip_prefix('~') else { return Ok(call.value.clone()) };
    let (user, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let home = match call.host.env("HOME") {
        Value::Str(home) if user.is_empty() => if below.is_empty() { &home } else { home.trim_end_matches('/') }.into(),
        _ => unknowable(format!("{user}_home").trim_start_matches('_'), Kind::Text),
    };
    ops::concat(&[home, below.into()])
}

fn expandvars(call: &BuiltinCall) -> Result<Value> {
    let text = call.input_text()?;
    let regex = Regex::new(r"(?a)\$(?:(\w+)|\{([^}]*)\})", text, Options::default(), call.budget())?;
    let (mut pieces, mut copied, mut found) = (Vec::new(), 0, regex.first()?);
    while let Some(groups) = found {
        if let Some((whole, name)) = groups.get(0).zip(groups.get(1).or(groups.get(2)))
            && let value @ (Value::Str(_) | Value::Unknown(_)) = call.host.env(name.as_str())
        {
            pieces.extend([text[copied..whole.start()].into(), value]);
            copied = whole.end();
        }
        found = regex.after(&groups)?;
    }
    pieces.push(text[copied..].into());
    ops::concat(&pieces)
}

fn fileglob(call: &BuiltinCall) -> Result<Value> {
    let pattern = call.input_text()?;
    let (folder, shown) = if pattern.starts_with('/') { ("/", "/") } else { (&*call.host.files().working_dir, "") };
    matching_files(call, folder, pattern.trim_start_matches('/'), shown)
}

/// The files below `folder` that a shell pattern matches, sorted, each written after `shown`.
pub(super) fn matching_files(call: &BuiltinCall, folder: &str, pattern: &str, shown: &str) -> Result<Value> {
    let files = call.host.files();
    let refused = || Ok(call.host.unsupported("lookup fileglob (outside the allowed paths)"));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let mut found = vec![String::new()];
    for step in pattern.split('/') {
        let mut simple = step.to_owned();
        while simple.contains("**") {
            simple = simple.replace("**", "*");
        }
        let wildcard = glob::Pattern::new(&simple).ok().filter(|_| step.contains(['*', '?', '[']));
        let mut deeper = Vec::new();
        for way in &found {
            let here = path::join(folder, &format!(".{way}"));
            let names = match &wildcard {
                None => vec![step.to_owned()],
                Some(_) if !files.is_allowed(&here) => return refused(),
                Some(_) if !files.is_folder(&here) => continue,
                Some(wildcard) => {
                    files.list(&here)?.into_iter().filter(|name| wildcard.matches_with(name, options)).collect()
                }
            };
            call.budget().spend(names.len())?;
            call.budget().items(deeper.len() + names.len())?;
            deeper.extend(names.iter().map(|name| format!("{way}/{name}")));
        }
        found = deeper;
    }
    let absolute = |way: &String| path::join(folder, &format!(".{way}"));
    if found.iter().any(|way| !files.is_allowed(&absolute(way))) {
        return refused();
    }
    Ok(found.iter().filter(|way| files.is_file(&absolute(way))).map(|way| format!("{shown}{}", &way[1..])).collect())
}
