//! Finds where a project's text may read a name.
//!
//! It goes by words and not by parsing, on purpose: a name in a plugin, a string or another playbook's file counts too.
//! The files that the run could use are searched first, and the rest of the project only if a check needs to be sure.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{File, Files, Span, path, placed_identifiers};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::Ending;

/// In a larger tree, nothing is claimed to be unread.
const MOST_FILES: usize = 20_000;
const UNSEARCHED_FOLDERS: [&str; 5] = ["node_modules", "target", "site-packages", "__pycache__", "docs"];
const SEARCHED_EXTENSIONS: [&str; 7] = ["yml", "yaml", "json", "j2", "jinja2", "ini", "py"];

pub(super) struct Mentions<'a> {
    ending: &'a Ending<'a>,
    wanted: FxHashSet<Rc<str>>,
    near_files: OnceCell<IndexSet<String>>,
    near: OnceCell<WordPlaces>,
    far: OnceCell<Option<WordPlaces>>,
}

#[derive(Default)]
pub(super) struct WordPlaces {
    pub files: Vec<Rc<File>>,
    reads: FxHashMap<Rc<str>, Vec<Span>>,
    /// Starts and ends of names that are put together in a template, such as `_port` in `vars[service ~ '_port']`.
    fragments: FxHashSet<String>,
}

impl WordPlaces {
    fn search(
        paths: impl IntoIterator<Item = impl AsRef<str>>,
        wanted: &FxHashSet<Rc<str>>,
        ending: &Ending<'_>,
    ) -> Self {
        let (mut found, loader) = (Self::default(), &ending.state.project().loader);
        // Opening a vault that the run did not need would add to its remarks.
        let open = |path: &str| {
            let file = loader.files.read(path).ok()?;
            if loader.has_opened(&file) { loader.text(path).ok()? } else { Some(file) }
        };
        found.files.extend(paths.into_iter().filter_map(|path| open(path.as_ref())));
        found.files.extend(ending.state.request().extra_vars.iter().map(|text| File::new("--extra-vars", text)));
        for file in found.files.clone() {
            let mut start = 0;
            for line in file.text.split_inclusive('\n') {
                found.search_line(&file, line, start, wanted);
                start += line.len();
            }
        }
        found
    }

    fn search_line(&mut self, file: &Rc<File>, line: &str, start: usize, wanted: &FxHashSet<Rc<str>>) {
        let is_comment = || {
            line.trim_start().starts_with('#')
                && (is_data(&file.path) && !line.contains('{') || file.path.contains("/defaults/"))
        };
        for (at, word) in placed_identifiers(line) {
            if let Some(name) = wanted.get(word) {
                let (before, after) = (&line[..at], &line[at + word.len()..]);
                let is_key = after.starts_with(':') && before.trim_start_matches('\u{feff}').trim().is_empty()
                    || before.ends_with('"') && after.starts_with("\":")
                    || after.trim_start().starts_with('=')
                        && !after.trim_start().starts_with("==")
                        && !before.contains('{');
                if !(is_key && is_data(&file.path) || is_comment()) {
                    let span = Span::new(file, start + at..start + at + word.len());
                    self.reads.entry(name.clone()).or_default().push(span);
                }
            } else if (word.starts_with('_') || word.ends_with('_')) && word.len() > 2 && !self.fragments.contains(word)
            {
                let around =
                    &line[line.floor_char_boundary(at.saturating_sub(200))..line.floor_char_boundary(at + 200)];
                if ["vars", "varnames", "match", "search"].iter().any(|reader| around.contains(reader)) {
                    self.fragments.insert(word.to_owned());
                }
            }
        }
    }

    pub fn reads(&self, name: &str) -> &[Span] {
        self.reads.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a template may put the name together.
    pub fn may_build(&self, name: &str) -> bool {
        name.match_indices('_')
            .any(|(at, _)| self.fragments.contains(&name[..=at]) || self.fragments.contains(&name[at..]))
    }

    pub fn may_read(&self, name: &str) -> bool {
        !self.reads(name).is_empty() || self.may_build(name)
    }
}

/// Whether keys in the file set variables, as opposed to a template's, which are only text.
fn is_data(file: &str) -> bool {
    !file.contains("/templates/") && !matches!(path::extension(file), Some("j2" | "jinja2" | "py"))
}

impl<'a> Mentions<'a> {
    pub fn new(ending: &'a Ending<'a>, wanted: impl Iterator<Item = Rc<str>>) -> Self {
        Self {
            ending,
            wanted: wanted.collect(),
            near_files: OnceCell::new(),
            near: OnceCell::new(),
            far: OnceCell::new(),
        }
    }

    fn files(&self) -> &Files {
        self.ending.state.files()
    }

    fn near_files(&self) -> &IndexSet<String> {
        self.near_files.get_or_init(|| {
            let (survey, state) = (self.ending.survey, self.ending.state);
            let parts =
                survey.roles.keys().flat_map(|role| ["defaults", "vars", "meta"].map(|part| path::join(role, part)));
            let folders = parts.chain(state.inventory().vars_folders()).filter(|folder| self.files().is_folder(folder));
            let mut rendered: Vec<_> = state.rendered_templates().iter().map(|file| file.to_string()).collect();
            rendered.sort();
            let extra = state.extra_vars().iter().filter_map(|layer| layer.definitions.values().next()?.span.as_ref());
            (survey.playbooks.iter().chain(&survey.task_files).chain(&survey.templates).cloned())
                .chain(folders.flat_map(|folder| self.files().walk(&folder).unwrap_or_default()))
                .chain(rendered)
                .chain(extra.map(|span| span.file.path.to_string()))
                .chain(state.inventory().sources.clone())
                .filter(|file| file.starts_with('/'))
                .collect()
        })
    }

    /// In the files that the run could use, and in the inventory.
    pub fn near(&self) -> &WordPlaces {
        self.near.get_or_init(|| WordPlaces::search(self.near_files(), &self.wanted, self.ending))
    }

    /// In the rest of the project. `None` if that is too large to search.
    pub fn far(&self) -> Option<&WordPlaces> {
        self.far.get_or_init(|| Some(WordPlaces::search(self.far_files()?, &self.wanted, self.ending))).as_ref()
    }

    /// Whether a line was copied unchanged from the file of that name in the project's sample inventory.
    pub fn is_in_a_sample(&self, span: &Span) -> bool {
        let line = span.file.text[span.file.line_range(span.line())].trim();
        let is_sample = |file: &str| {
            let is_marked = ["sample", "example"].iter().any(|mark| self.files().display(file).contains(mark));
            path::file_name(file) == path::file_name(&span.file.path) && is_marked
        };
        let mut files = self.far().into_iter().flat_map(|far| &far.files);
        files.any(|file| is_sample(&file.path) && file.text.lines().any(|other| other.trim() == line))
    }

    fn far_files(&self) -> Option<Vec<String>> {
        let (files, survey) = (self.files(), self.ending.survey);
        let mut pending = vec![files.working_dir.clone()];
        pending.extend(survey.playbooks.iter().map(|playbook| path::parent(playbook).to_owned()));
        pending.extend(survey.roles.values().flat_map(|role| [role.path.to_string(), role.home.clone()]));
        pending.extend_from_slice(self.ending.state.inventory().source_folders());
        let (mut found, mut seen, mut count) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(folder) = pending.pop() {
            if !seen.insert(files.world.real_path(&folder)) {
                continue;
            }
            for name in files.list(&folder).unwrap_or_default().iter().filter(|name| !name.starts_with('.')) {
                count += 1;
                let entry = path::join(&folder, name);
                if count > MOST_FILES {
                    return None;
                } else if self.near_files().contains(&entry)
                    || UNSEARCHED_FOLDERS.contains(&&**name) && !folder.ends_with("/roles")
                {
                    continue;
                } else if files.is_folder(&entry) {
                    pending.push(entry);
                } else if !is_data(&entry)
                    || path::extension(name).is_none_or(|extension| SEARCHED_EXTENSIONS.contains(&extension))
                {
                    found.push(entry);
                }
            }
        }
        Some(found)
    }
}
