//! `include_vars`, for a file or a folder.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, OrderBy, Result, path};
use kjinja_core::value::{Layer, Name, Rung, Unknown, Value};
use kjinja_jinja::jinja::Args;
use kjinja_plugins::LookupHost;

use super::super::search;
use super::{Execution, Reply, argument, flag, names};
use crate::vars::Taint;

const ARGUMENTS: &[&str] = &["file", "_raw_params", "name", "hash_behaviour"];
const FOLDER_ARGUMENTS: &[&str] =
    &["dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"];

impl Execution<'_, '_> {
    pub(super) fn include_vars(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &[ARGUMENTS, FOLDER_ARGUMENTS].concat())?;
        let key = ["dir", "file", "_raw_params"].into_iter().find(|key| argument(args, &[key]).is_some());
        let Some(key) = key else { return Ok(unreadable(self.misuse("", "`include_vars` needs a `file` or a `dir`"))) };
        if let Some(other) = FOLDER_ARGUMENTS
            .iter()
            .find(|it| args.field(it).is_some())
            .filter(|_| argument(args, &["file", "_raw_params"]).is_some())
        {
            return Err(self.misuse(other, format!("`{other}` is for a folder, and cannot go with a file")));
        }
        let (span, given) = (self.step.task.action.arg_span(key), argument(args, &[key]).cloned().unwrap_or_default());
        if let Some(unknown) = given.first_unknown() {
            if given.usual().is_none() {
                self.view.unsupported("include of a name that only a real host could tell");
                self.doubt_variable_files(unknown);
                return Ok(Reply::ok());
            }
            self.assume(&format!("{span:?} is as usual"), Some(span), unknown.cause.clone(), Some(true));
        }
        let name = given.to_text();
        let files = match key {
            "dir" => self.files_in_folder(&name, args),
            _ => search::find_data(self.view, "vars", name.trim()).map(|file| vec![file]),
        };
        let files = match files.at(span) {
            Err(_) if self.was_made("vars", name.trim()) => {
                let unknown = self.view.unsupported("variables that an earlier task may have made");
                self.keep_variables(&Layer { unread: unknown.as_unknown().cloned(), ..Layer::default() }, args);
                return Ok(Reply::ok());
            }
            Err(error) if !error.ends_the_job() => return Ok(unreadable(error)),
            files => files?,
        };
        let mut all = Layer::default();
        for file in &files {
            self.view.note_file(file);
            let layer = match self.runner.project.loader.layer(file, Rung::IncludeVars) {
                Err(error) if error.kind == ErrorKind::Refused => {
                    Rc::new(Layer { unread: self.view.refused(file).as_unknown().cloned(), ..Layer::default() })
                }
                layer => layer.at(span)?,
            };
            all.definitions.extend(layer.definitions.clone());
            all.unread = all.unread.or_else(|| layer.unread.clone());
        }
        self.keep_variables(&all, args);
        let facts = as_dict(&all);
        let facts = argument(args, &["name"])
            .map_or_else(|| facts.clone(), |name| Value::record([(&*name.to_text(), facts.clone())]));
        Ok(Reply::ok()
            .with("ansible_facts", facts)
            .with("ansible_included_var_files", files.into_iter().collect::<Value>()))
    }

    fn keep_variables(&mut self, all: &Layer, args: &Value) {
        let taint = Taint::secret_if(all.definitions.values().any(|definition| definition.is_secret()));
        // The task's result lists the variables too.
        self.view.add_taint(taint);
        if let Some(name) = argument(args, &["name"]) {
            let span = self.step.task.action.arg_span("name");
            return self.set(Name::new(&name.to_text()), as_dict(all), Some(span), Rung::IncludeVars, taint);
        }
        let merges =
            args.field("hash_behaviour").map_or(self.runner.project.config.merges, |how| how.as_str() == Some("merge"));
        for (name, definition) in &all.definitions {
            let mut value = definition.value.clone();
            let mut is_secret = definition.is_secret();
            if merges && let Some(hidden) = self.view.definitions(*name).first() {
                value = hidden.definition.value.merged_with(&value);
                is_secret |= hidden.taint.has(Taint::SECRET);
            }
            self.set(*name, value, definition.span.as_ref(), Rung::IncludeVars, Taint::secret_if(is_secret));
        }
        self.outcome.unread = all.unread.clone().or(self.outcome.unread.take());
    }

    fn files_in_folder(&self, name: &str, args: &Value) -> Result<Vec<String>> {
        let files = self.view.files();
        let bases = match self.step.frame.roles.last() {
            Some(used) => vec![path::join(&used.role.path, "vars"), used.role.path.to_string()],
            None => vec![path::parent(&self.step.task.span.file.path).to_owned()],
        };
        let folders = bases.iter().map(|folder| files.resolve(folder, name));
        let folder = folders.into_iter().find(|folder| files.is_folder(folder));
        let folder =
            folder.ok_or_else(|| Error::new(ErrorKind::MissingFile, format!("the folder `{name}` was not found")))?;
        let depth = args.field("depth").and_then(|depth| depth.to_text().parse().ok()).filter(|depth| *depth > 0);
        let extensions = args
            .field("extensions")
            .map_or_else(|| ["yaml", "yml", "json"].map(String::from).to_vec(), |it| names(Some(it)));
        let is_found = |pattern: &str, file: &str| {
            let args = Args { positional: vec![pattern.into()], named: Vec::new() };
            kjinja_plugins::test(self.view, "search", path::file_name(file).into(), args)
                .map(|found| found == true.into())
        };
        let mut all = files.walk(&folder)?;
        all.order_by(|file| path::parent(file).to_owned());
        let mut chosen = Vec::new();
        for file in all {
            let mut is_wanted = depth.is_none_or(|depth| path::relative(&file, &folder).matches('/').count() < depth);
            if let Some(pattern) = argument(args, &["files_matching"]) {
                is_wanted &= is_found(&pattern.to_text(), &file)?;
            }
            for pattern in names(args.field("ignore_files")) {
                is_wanted &= !is_found(&format!("{pattern}$"), &file)?;
            }
            match extensions.iter().any(|known| path::extension(&file).unwrap_or_default() == known) {
                true if is_wanted => chosen.push(file),
                false if is_wanted && !flag(args, "ignore_unknown_extensions") => {
                    let error = self.misuse(
                        "dir",
                        format!("`{}` has none of the extensions {}", files.display(&file), extensions.join(", ")),
                    );
                    return Err(error.help("set `ignore_unknown_extensions: true`"));
                }
                _ => {}
            }
        }
        Ok(chosen)
    }

    /// Any file that a name with unknown parts could be may have been read.
    pub(super) fn doubt_variable_files(&mut self, name: &Unknown) {
        let files = search::could_be(self.view.files(), &search::data_folders(self.view, "vars", ""), name);
        // None is there yet, so the run makes it.
        if files.is_empty() && self.view.may_have_written_files() {
            self.outcome.unread = Some(Rc::new(name.clone()));
        }
        let layers = files.iter().filter_map(|file| self.runner.project.loader.layer(file, Rung::IncludeVars).ok());
        let mut names: Vec<_> =
            layers.flat_map(|layer| layer.definitions.keys().copied().collect::<Vec<_>>()).collect();
        if let Some((_, boxed)) = self.step.task.action.arg(&["name"]) {
            names = vec![Name::new(&boxed.to_text())];
        }
        self.doubt_names(names, Rung::IncludeVars, name);
    }
}

fn unreadable(error: Error) -> Reply {
    let wording = Reply::wording_of(&error);
    Reply::failed(error, wording.clone()).with("message", wording).with("ansible_facts", Value::record([]))
}

fn as_dict(layer: &Layer) -> Value {
    let entries = layer.definitions.iter().map(|(name, definition)| (name.text().into(), definition.value.clone()));
    kjinja_core::value::Dict::new(entries.collect(), layer.unread.clone()).into()
}
