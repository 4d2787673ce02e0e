//! `first_found`: the first of several files that exists.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::{Kind, Unknown, Value, ops};

use super::TERMS;
use super::search::find_as_written;
use crate::{Builtin, BuiltinCall, to_bool};

pub(crate) const LOOKUPS: &[Builtin] =
    &[Builtin::new("first_found", TERMS, first_found, "The path of the first file that exists.")
        .sees_unknowns()
        .sees_undefined()];

/// The names to try, and the options that the latest dict among the terms set.
struct FirstFoundSearch<'a> {
    call: &'a BuiltinCall<'a>,
    /// Each is text, or unknown.
    candidates: Vec<Value>,
    paths: Vec<Value>,
    skips: bool,
}

/// Names as a string with separators, or in lists. Those that are undefined are left out.
fn names(call: &BuiltinCall, value: &Value, separators: &[char]) -> Result<Vec<Value>> {
    Ok(match value {
        Value::Str(text) => text.split(separators).map(Value::from).collect(),
        Value::List(list) => {
            let inner = list.iter().map(|item| names(call, item, separators)).collect::<Result<Vec<_>>>()?;
            inner.into_iter().flatten().chain(list.rest().cloned().map(Value::Unknown)).collect()
        }
        Value::Unknown(_) => vec![value.clone()],
        Value::Undefined(_) | Value::None => Vec::new(),
        _ => return Err(call.wrong_type(value, "names of files")),
    })
}

impl FirstFoundSearch<'_> {
    fn set_options<'v>(&mut self, option: impl Fn(&str) -> Option<&'v Value>) -> Result<()> {
        self.paths = names(self.call, option("paths").unwrap_or(&Value::None), &[',', ':', ';'])?;
        self.skips = option("skip").is_some_and(|skip| skip.has_unknown() || to_bool(skip) == Some(true));
        Ok(())
    }

    fn add_files(&mut self, files: &Value) -> Result<()> {
        let files = names(self.call, files, &[',', ';'])?;
        self.call.budget().items(files.len().saturating_mul(self.paths.len()).saturating_add(self.candidates.len()))?;
        if self.paths.is_empty() {
            self.candidates.extend(files.iter().cloned());
        }
        for folder in &self.paths {
            for file in &files {
                let stands_alone =
                    folder.as_str() == Some("") || file.as_str().is_some_and(|file| file.starts_with('/'));
                self.candidates.push(if stands_alone {
                    file.clone()
                } else {
                    ops::join(&[folder.clone(), file.clone()], "/")?
                });
            }
        }
        Ok(())
    }

    fn add_term(&mut self, term: &Value) -> Result<()> {
        let is_plain = self.call.dialect().plain_first_found;
        match term {
            Value::Dict(options) => {
                if is_plain {
                    self.candidates.clear();
                }
                self.set_options(|name| options.field(name))?;
                self.add_files(options.field("files").unwrap_or(&Value::None))
            }
            Value::List(terms) => {
                terms.iter().chain(&terms.rest().cloned().map(Value::Unknown)).try_for_each(|term| self.add_term(term))
            }
            Value::Str(_) if is_plain => {
                self.candidates.push(term.clone());
                Ok(())
            }
            Value::None => Err(self.call.wrong_type(term, "names of files")),
            _ => self.add_files(term),
        }
    }
}

fn first_found(call: &BuiltinCall) -> Result<Value> {
    let mut search = FirstFoundSearch { call, candidates: Vec::new(), paths: Vec::new(), skips: false };
    search.set_options(|name| call.option(name))?;
    match call.option("files") {
        Some(files) if call.rest.is_empty() => search.add_files(files)?,
        _ => call.rest.iter().try_for_each(|term| search.add_term(term))?,
    }
    let files = call.host.files();
    // After a name that is unknown, what is found is only the usual answer.
    let mut doubt: Option<Rc<Unknown>> = None;
    let (mut found, mut refused) = (None, Vec::new());
    for candidate in &search.candidates {
        doubt = doubt.or_else(|| candidate.as_unknown().cloned());
        let Some(name) = candidate.usual() else { continue };
        found = find_as_written(call.host, call.host.preferred_folder(), &name.to_text())
            .map(|place| if call.dialect().first_found_keeps_dots { place } else { files.absolute(&place) });
        match &found {
            Some(path) if !files.is_allowed(&files.absolute(path)) => {
                let refusal = call.host.unsupported("lookup first_found (outside the allowed paths)");
                doubt = doubt.or_else(|| refusal.as_unknown().cloned());
                refused.extend(found.take());
            }
            Some(_) => break,
            None => {}
        }
    }
    // A run that gets past this has found something: the refused file, if there is just one.
    let only_hope = refused.pop().filter(|_| refused.is_empty() && !search.skips);
    match (doubt, found.or(only_hope).map(Value::from)) {
        (Some(doubt), None) if search.skips => Ok(doubt.derived().of_kind(Kind::List).into()),
        (Some(doubt), usual) => Ok(Value::list(vec![doubt.derived().of_kind(Kind::Text).usually(usual).into()])),
        (None, None) if !search.skips => {
            let tried: Vec<_> = search.candidates.iter().map(Value::to_text).collect();
            let error = Error::new(ErrorKind::MissingFile, "`first_found` found none of its files");
            Err(error.about(&tried.into_iter().collect()).help("add one of the files, or `skip: true`"))
        }
        (None, found) => Ok(found.into_iter().collect()),
    }
}
