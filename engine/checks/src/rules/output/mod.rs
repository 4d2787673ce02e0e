//! Rules on the files that a run would write. Ansible never reads those, so it lets all of these through.

mod complaints;
mod file;
mod format;
mod holes;
mod invalid_output;
mod python_repr;
mod registry_conflict;
mod repeated_key;
pub(super) mod shared_address;
mod syntax;

use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use kjinja_core::source::{Budget, Result, Span};
use kjinja_jinja::jinja::Scope;
use kjinja_products::ProductFile;
use kjinja_run::Request;
use kjinja_run::executor::Event;
use rustc_hash::FxHashMap;

pub(super) use self::file::OutputFile;
use self::format::Format;
pub(super) use self::format::Formats;
pub(super) use self::holes::PLACEHOLDER_START;
use self::holes::Verdict;
use super::files::{WrittenFile, is_wholly_secret};
use super::{Check, Draft, Findings, Rule};
use crate::report::{Excerpt, Severity};

pub(super) static RULES: [&Rule; 7] = [
    &invalid_output::RULE,
    &complaints::REFUSED,
    &complaints::IGNORED,
    &repeated_key::RULE,
    &python_repr::RULE,
    &registry_conflict::RULE,
    &shared_address::RULE,
];

/// What a rule found in one file.
struct Flaw {
    rule: &'static Rule,
    severity: Severity,
    message: String,
    /// The part of the template that wrote it.
    origin: Option<Span>,
    /// The lines of the rendered file that show it.
    rendered: Vec<Excerpt>,
    help: Option<String>,
    /// What else is wrong at the same place in the template.
    further: Vec<String>,
    /// The bytes of the rendered file whose values may be its cause, likeliest first.
    places: Vec<Range<usize>>,
}

impl Flaw {
    fn new(
        rule: &'static Rule,
        severity: Severity,
        message: String,
        file: &OutputFile,
        offset: usize,
        label: &str,
    ) -> Self {
        let (origin, rendered) = (file.origin(offset), vec![file.excerpt(offset, label)]);
        Self { rule, severity, message, origin, rendered, help: None, further: Vec::new(), places: Vec::new() }
    }

    fn draft(&self, is_secret: bool) -> Draft {
        const MOST_NOTES: usize = 8;
        let mut draft = Draft { label: "written here".to_owned(), ..Draft::new(self.rule.about.trim_end_matches('.')) };
        // A complaint's help may quote the file.
        if !is_secret || self.places.is_empty() {
            draft.help = self.help.clone();
        }
        if is_secret {
            return draft;
        }
        draft.message = self.message.clone();
        draft.excerpts = self.rendered.clone();
        for sentence in self.further.iter().take(MOST_NOTES) {
            draft.note("and", sentence);
        }
        draft
    }
}

/// Parses each file that a task would write, if its name tells its format.
pub(super) struct Outputs {
    formats: Formats,
    /// By a digest of the task, path and text: most hosts get the very same file.
    inspected: FxHashMap<u64, Vec<Flaw>>,
}

impl Outputs {
    pub fn new(request: &Request) -> Result<Self> {
        Ok(Self { formats: Formats::new(&request.file_formats)?, inspected: FxHashMap::default() })
    }
}

impl Check for Outputs {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        let Some(WrittenFile { dest, rendered }) = WrittenFile::of(at, call) else { return Ok(()) };
        let Some(format) = self.formats.of(&dest) else { return Ok(()) };
        let mut hasher = DefaultHasher::new();
        (&at.step.task.span, &dest, &rendered.text).hash(&mut hasher);
        let flaws = match self.inspected.entry(hasher.finish()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(inspect(&OutputFile { dest: &dest, rendered: &rendered }, format, at.view.budget())?)
            }
        };
        for flaw in flaws {
            let is_unusual = at.view.doubts().is_some_and(|doubts| doubts.is_usual == Some(false));
            let severity = if is_unusual { Severity::Warning } else { flaw.severity };
            let origin = flaw.origin.as_ref().unwrap_or(&at.step.task.action.name.span);
            findings
                .report(flaw.rule, severity, Some(origin), Some(at), || flaw.draft(is_wholly_secret(&rendered, at)));
        }
        Ok(())
    }
}

fn inspect(file: &OutputFile, format: Format, budget: &Budget) -> Result<Vec<Flaw>> {
    if file.text().trim().is_empty() {
        return Ok(Vec::new());
    }
    Ok(match holes::judge(file, format, budget)? {
        Verdict::Broken(found) => vec![invalid_output::flaw(file, format, &found)],
        Verdict::Undecided => Vec::new(),
        Verdict::Parses(filling) => {
            let mut flaws = repeated_key::flaws(file, &filling);
            flaws.extend(python_repr::flaws(file, format));
            let documents = &filling.parsed.documents;
            let product = ProductFile { dest: file.dest, format, text: file.text(), gaps: &filling.gaps(), documents };
            flaws.extend(registry_conflict::flaw(file, &product));
            flaws.extend(complaints::flaws(file, &kjinja_products::read(&product)));
            flaws
        }
    })
}
