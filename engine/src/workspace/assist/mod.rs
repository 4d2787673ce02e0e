//! Answers an editor's questions about a place in a file. The language server and the playground both ask here.
//!
//! Values come from the last run that could read the file, so that a half-typed line costs no more than its own answers.

mod completion;
mod cursor;
mod fixes;
mod hover;
mod navigation;

use std::collections::HashMap;

use kjinja_checks::outline::{FileOutline, SeenExpression};

pub use self::completion::{Completion, CompletionKind, Completions};
pub use self::cursor::Cursor;
pub use self::fixes::{Fix, fixes_for};
pub use self::hover::{Hover, HoverEntry, InlayHint};
use super::{Failure, PlannedJob, paths};
use crate::{Answer, Location, Question, Report, Session, Subject, World};

/// What a run saw in a file, and the text that it saw it in.
struct Seen {
    outline: FileOutline,
    text: String,
    /// Whether the last run read the file and evaluated something in it.
    is_current: bool,
}

/// The questions about one job.
pub struct Assistant {
    pub job: PlannedJob,
    pub session: Session,
    /// By absolute paths.
    seen: HashMap<String, Seen>,
}

impl Assistant {
    /// `session` is on the job's world.
    pub fn new(job: PlannedJob, session: Session) -> Self {
        Self { job, session, seen: HashMap::new() }
    }

    /// Takes the values out of the report of a run with `Request::watched_files`.
    pub fn learn(&mut self, report: &mut Report) {
        let is_broken = |file: &str| {
            let mut syntax_errors = report.findings.iter().filter(|finding| finding.rule.contains("syntax"));
            syntax_errors.any(|finding| self.job.world.absolute(&finding.place.file) == file)
        };
        for outline in std::mem::take(&mut report.outline) {
            match self.seen.get_mut(&outline.file) {
                Some(earlier) if is_broken(&outline.file) => earlier.is_current = false,
                _ => {
                    let text = self.job.world.read_text(&outline.file).unwrap_or_default();
                    self.seen.insert(outline.file.clone(), Seen { outline, text, is_current: true });
                }
            }
        }
    }

    pub fn forget(&mut self, file: &str) {
        self.seen.remove(file);
    }

    /// Whether the last run evaluated anything in the file.
    pub fn has_values_in(&self, file: &str) -> bool {
        self.seen.get(file).is_some_and(|seen| !seen.outline.expressions.is_empty() || seen.outline.task.is_some())
    }

    /// A template as it is rendered for a host: by default the first that gets it.
    pub fn preview(&self, file: &str, host: Option<String>) -> Result<Answer, crate::Refusal> {
        // A question may read the template that it names, and an editor may follow a link out of the project.
        let world = &self.job.world;
        let roots = [world.project_around(&self.job.home), world.project_around(&world.folder)];
        let mut allowed = roots.iter().chain(&self.job.request.allow_paths);
        if !self.has_values_in(file) && !allowed.any(|root| paths::is_within(&world.real_path(file), root)) {
            return Err(Failure::new(format!("`{file}` lies outside the project")).into());
        }
        let mut question = Question::new(Subject::Template(file.to_owned()));
        question.host = host.or_else(|| self.seen.get(file)?.outline.host.clone());
        self.ask(question)
    }

    fn ask(&self, question: Question) -> Result<Answer, crate::Refusal> {
        let mut request = self.job.request.clone();
        request.question = Some(question);
        Ok(self.session.test(&request)?.answer.unwrap_or_default())
    }

    /// With an absolute path.
    fn placed(&self, mut place: Location) -> Location {
        place.file = self.job.world.absolute(&place.file);
        place
    }
}

impl Seen {
    /// The innermost expression under the cursor. On a line that has changed, one of the same words.
    fn expression_at(&self, cursor: &Cursor) -> Option<&SeenExpression> {
        let Some(line) = self.line_like(cursor) else { return self.expression_spelt(cursor.path_text(), cursor) };
        let here = (line, cursor.column());
        let holds = |it: &&SeenExpression| {
            (it.place.line, it.place.column) <= here && here < (it.place.end_line, it.place.end_column)
        };
        let size =
            |it: &&SeenExpression| (it.place.end_line - it.place.line, it.place.end_column.abs_diff(it.place.column));
        self.outline.expressions.iter().filter(holds).min_by_key(size)
    }

    /// The nearest one to the cursor's line.
    fn expression_spelt(&self, text: &str, cursor: &Cursor) -> Option<&SeenExpression> {
        let lines: Vec<_> = self.text.lines().collect();
        let alike = self.outline.expressions.iter().filter(|it| cursor::words_at(&lines, &it.place) == text);
        alike.min_by_key(|it| it.place.line.abs_diff(cursor.line()))
    }

    /// The number that the cursor's line had in the run.
    fn line_like(&self, cursor: &Cursor) -> Option<usize> {
        let (own, number) = (cursor.line_text(), cursor.line());
        let alike = (1..).zip(self.text.lines()).filter(|(_, line)| *line == own);
        alike.map(|(other, _): (usize, _)| other).min_by_key(|other| other.abs_diff(number))
    }
}
