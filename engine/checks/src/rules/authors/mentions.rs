//! Finds where a project's text may read a name.
//!
//! It goes by words and not by parsing, on purpose: a name in a plugin, a string or another playbook's file counts too.
//! The files that the run could use are searched first, and the rest of the project only if a check needs to be sure.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{File, Files, OrderBy, Span, path, placed_identifiers, word_offsets};
use kjinja_core::value::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::Ending;
use crate::rules::project_files::{self, Breadth};

/// How many bytes of its line on each side tell what a piece of a name is for.
const REACH: usize = 200;

/// A set of lengths of words, which rules out most words at next to no cost.
pub(super) struct Lengths(u64);

impl Lengths {
    pub fn of(lengths: impl Iterator<Item = usize>) -> Self {
        Self(lengths.fold(0, |all, length| all | 1 << length.min(63)))
    }

    pub fn has(&self, length: usize) -> bool {
        self.0 & 1 << length.min(63) != 0
    }
}

pub(super) struct Mentions<'a> {
    ending: &'a Ending<'a>,
    wanted: FxHashSet<Rc<str>>,
    near_files: OnceCell<IndexSet<String>>,
    near: OnceCell<Occurrences>,
    far: OnceCell<Option<Occurrences>>,
}

#[derive(Default)]
pub(super) struct Occurrences {
    pub files: Vec<Rc<File>>,
    reads: FxHashMap<Rc<str>, Vec<Span>>,
    /// Starts and ends of names that are put together in a template, such as `_port` in `vars[service ~ '_port']`.
    fragments: FxHashSet<String>,
    /// Those that names are matched against, as `varnames` does, which any name may then have.
    patterns: FxHashSet<String>,
    /// Further files in which the rest of such a name may stand.
    near_files: Vec<Rc<File>>,
}

impl Occurrences {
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
        let lengths = Lengths::of(wanted.iter().map(|name| name.len()));
        for file in found.files.clone() {
            for (at, word) in placed_identifiers(&file.text) {
                if lengths.has(word.len())
                    && let Some(name) = wanted.get(word)
                {
                    found.note_name(name, &file, at);
                } else if (word.starts_with('_') || word.ends_with('_')) && word.len() > 2 {
                    found.note_fragment(word, &file.text, at);
                }
            }
        }
        found
    }

    fn note_name(&mut self, name: &Rc<str>, file: &Rc<File>, at: usize) {
        let range = file.line_range(file.line_of(at));
        let line = &file.text[range.clone()];
        let (before, after) = (&file.text[range.start..at], &file.text[at + name.len()..range.end]);
        let is_key = after.starts_with(':') && before.trim_start_matches('\u{feff}').trim().is_empty()
            || before.ends_with('"') && after.starts_with("\":")
            || after.trim_start().starts_with('=') && !after.trim_start().starts_with("==") && !before.contains('{');
        let is_comment = line.trim_start().starts_with('#')
            && (is_data(&file.path) && !line.contains('{') || file.path.contains("/defaults/"));
        if !(is_key && is_data(&file.path) || is_comment) {
            self.reads.entry(name.clone()).or_default().push(Span::new(file, at..at + name.len()));
        }
    }

    fn note_fragment(&mut self, word: &str, text: &str, at: usize) {
        if self.patterns.contains(word) {
            return;
        }
        let (before, after) = (
            &text[text.floor_char_boundary(at.saturating_sub(REACH))..at],
            &text[at..text.floor_char_boundary(at + REACH)],
        );
        let start = at - before.rsplit('\n').next().map_or(0, str::len);
        let around = &text[start..at + after.split('\n').next().map_or(0, str::len)];
        if ["varnames", "match", "search", "swith"].iter().any(|reader| around.contains(reader)) {
            self.patterns.insert(word.to_owned());
        } else if around.contains("vars") {
            self.fragments.insert(word.to_owned());
        }
    }

    pub fn reads(&self, name: &str) -> &[Span] {
        self.reads.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a template may put the name together.
    pub fn may_build(&self, name: &str) -> bool {
        let cuts = || name.match_indices('_').map(|(at, _)| at);
        if cuts().any(|at| self.patterns.contains(&name[..=at]) || self.patterns.contains(&name[at..])) {
            return true;
        }
        let starts: Vec<_> =
            cuts().map(|at| at + 1).filter(|at| self.fragments.contains(&name[..*at])).chain([0]).collect();
        let ends = cuts().filter(|at| self.fragments.contains(&name[*at..])).chain([name.len()]);
        let mut middles = ends.flat_map(|end| starts.iter().filter_map(move |start| name.get(*start..end)));
        middles.any(|middle| middle != name && self.may_be_a_value(middle))
    }

    /// One word, or a version, may come from a fact. More must be written somewhere.
    fn may_be_a_value(&self, words: &str) -> bool {
        if !words.contains('_') || words.contains(|c: char| c.is_ascii_digit()) {
            return true;
        }
        let spellings = ["_", "-", "."].map(|separator| words.replace('_', separator));
        let mut files = self.files.iter().chain(&self.near_files);
        files.any(|file| spellings.iter().any(|spelling| word_offsets(&file.text, spelling).next().is_some()))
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
            rendered.order();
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
    pub fn near(&self) -> &Occurrences {
        self.near.get_or_init(|| Occurrences::search(self.near_files(), &self.wanted, self.ending))
    }

    /// In the rest of the project. `None` if that is too large to search.
    pub fn far(&self) -> Option<&Occurrences> {
        let search = || {
            let found = Occurrences::search(self.far_files()?, &self.wanted, self.ending);
            Some(Occurrences { near_files: self.near().files.clone(), ..found })
        };
        self.far.get_or_init(search).as_ref()
    }

    /// Whether the run has read a name, or any file of the project may.
    pub fn may_read(&self, name: Name) -> bool {
        let text = name.text();
        self.ending.state.was_read(name)
            || self.near().may_read(&text)
            || self.far().is_none_or(|far| far.may_read(&text))
    }

    /// Whether the run has not read a name and no file spells it out, though a template could put it together.
    pub fn is_only_built(&self, name: Name) -> bool {
        let text = name.text();
        !self.ending.state.was_read(name)
            && self.near().may_build(&text)
            && self.near().reads(&text).is_empty()
            && self.far().is_some_and(|far| far.reads(&text).is_empty())
    }

    /// Whether a line was copied unchanged from the file of that name in the project's sample inventory.
    pub fn is_in_a_sample(&self, span: &Span) -> bool {
        let line = span.file.text[span.file.line_range(span.line())].trim();
        let is_sample = |file: &str| {
            path::file_name(file) == path::file_name(&span.file.path)
                && ["sample", "example"].iter().any(|mark| self.files().display(file).contains(mark))
        };
        let mut files = self.far().into_iter().flat_map(|far| &far.files);
        files.any(|file| is_sample(&file.path) && file.text.lines().any(|other| other.trim() == line))
    }

    fn far_files(&self) -> Option<Vec<String>> {
        let mut files = project_files::list(self.ending, Breadth::Code)?;
        files.retain(|file| !self.near_files().contains(file));
        Some(files)
    }
}
