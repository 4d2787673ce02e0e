//! What a rule found in one rendered file, and the way from that to a finding.

use std::ops::Range;

use kjinja_core::source::Span;
use kjinja_run::executor::Moment;

use super::blame;
use super::file::OutputFile;
use crate::report::{Excerpt, Severity};
use crate::rules::files::is_wholly_secret;
use crate::rules::{Draft, Findings, Rule};

const MOST_NOTES: usize = 8;

/// What the task and the host add to a verdict on a text.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// The host does not usually get the file.
    pub is_unusual: bool,
    pub is_secret: bool,
}

impl Standing {
    pub fn of(file: &OutputFile, at: Moment<'_>) -> Self {
        Self {
            is_unusual: at.view.doubts().is_some_and(|doubts| doubts.is_usual == Some(false)),
            is_secret: is_wholly_secret(file.rendered, at),
        }
    }
}

pub(super) struct Flaw {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    /// The part of the template that wrote it.
    pub origin: Option<Span>,
    /// The lines of the rendered file that show it.
    pub rendered: Vec<Excerpt>,
    pub help: Option<String>,
    pub help_may_quote: bool,
    /// Which of the file's documents it is in.
    pub object: Option<String>,
    /// What else is wrong at the same place in the template.
    pub further: Vec<String>,
    /// The bytes of the rendered file whose values may be its cause, likeliest first.
    pub places: Vec<Range<usize>>,
    /// Whether the help gives the name that was likely meant.
    pub is_misspelling: bool,
}

impl Flaw {
    pub fn new(
        rule: &'static Rule,
        severity: Severity,
        message: String,
        file: &OutputFile,
        offset: usize,
        label: &str,
    ) -> Self {
        Self {
            rule,
            severity,
            message,
            origin: file.origin(offset),
            rendered: vec![file.excerpt(offset, label)],
            help: None,
            help_may_quote: false,
            object: None,
            further: Vec::new(),
            places: Vec::new(),
            is_misspelling: false,
        }
    }

    pub fn report(&self, file: &OutputFile, standing: Standing, at: Moment<'_>, findings: &mut Findings) {
        let severity = if standing.is_unusual { Severity::Warning } else { self.severity };
        let origin = self.origin.as_ref().unwrap_or(&at.step.task.action.name.span);
        findings.report(self.rule, severity, Some(origin), Some(at), || self.draft(file, standing, at));
    }

    fn draft(&self, file: &OutputFile, standing: Standing, at: Moment<'_>) -> Draft {
        let mut draft = Draft { label: "written here".to_owned(), ..Draft::new(self.rule.about.trim_end_matches('.')) };
        draft.cause = blame::user_value(file, &self.places, &self.message, at);
        draft.may_fold = !self.is_misspelling;
        if !standing.is_secret || !self.help_may_quote {
            draft.help = self.help.clone();
        }
        if standing.is_secret {
            if let Some(cause) = &mut draft.cause {
                cause.part = None;
            }
            return draft;
        }
        draft.message = self.message.clone();
        draft.excerpts = self.rendered.clone();
        if let Some(object) = &self.object {
            draft.note("in", object);
        }
        for sentence in self.further.iter().take(MOST_NOTES) {
            draft.note("and", sentence);
        }
        draft
    }
}
