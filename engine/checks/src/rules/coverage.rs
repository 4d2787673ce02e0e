//! Counts the tasks and templates that a run reached, and what it could not evaluate.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{File, OrderBy, Result, Snippet, Span};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{ActionKind, Task};
use kjinja_run::RunState;
use kjinja_run::executor::Event;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Ending, Findings};
use crate::report::{FileLines, Reach, Report, Unsupported};

#[derive(Default)]
pub(super) struct CoverageCounter {
    /// By their addresses.
    reached: FxHashMap<usize, Rc<Task>>,
    /// Each with the tasks that met it.
    unsupported: IndexMap<String, FxHashSet<Option<Span>>>,
}

/// An import is no task of its own: its tasks stand in its place.
fn counts(task: &Task) -> bool {
    !task.is_implicit
        && !matches!(task.action.kind, ActionKind::ImportRole | ActionKind::ImportTasks | ActionKind::Include)
}

impl Check for CoverageCounter {
    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        match event {
            Event::Reached(at) => {
                self.reached.entry(Rc::as_ptr(&at.step.task).addr()).or_insert_with(|| at.step.task.clone());
            }
            Event::Unsupported { at, what } => {
                self.unsupported.entry((*what).to_owned()).or_default().insert(at.map(|at| at.step.task.span.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        // Each with whether it was reached. A file that is read twice gives other tasks at the same places.
        let mut tasks: FxHashMap<&Span, bool> = FxHashMap::default();
        tasks.reserve(ending.survey.tasks.len());
        tasks.extend(ending.survey.tasks.iter().filter(|task| counts(task)).map(|task| (&task.span, false)));
        tasks.extend(self.reached.values().filter(|task| counts(task)).map(|task| (&task.span, true)));
        let rendered = ending.state.rendered_templates();
        let templates: FxHashSet<&str> =
            ending.survey.templates.iter().map(String::as_str).chain(rendered.iter().map(Rc::as_ref)).collect();
        let coverage = &mut report.coverage;
        coverage.tasks =
            Reach { total: tasks.len(), reached: tasks.values().filter(|is_reached| **is_reached).count() };
        coverage.templates = Reach { total: templates.len(), reached: rendered.len() };
        let of_inventory =
            ending.state.inventory().unsupported.clone().into_iter().map(|what| Unsupported { what, count: 1 });
        let of_tasks = self.unsupported.drain(..).map(|(what, tasks)| Unsupported { what, count: tasks.len() });
        coverage.unsupported = of_inventory.chain(of_tasks).collect();
        if ending.state.request().keep_lines && !ending.are_lines_known {
            let mut lines = Lines::default();
            tasks.iter().for_each(|(task, is_reached)| lines.of(&task.file.path).push((task.line(), *is_reached)));
            templates.into_iter().for_each(|file| lines.add_template(file, ending));
            coverage.lines = lines.into_vec(ending);
        }
        Ok(())
    }
}

/// For each file its lines, each with whether it was reached. A line may be there more than once.
#[derive(Default)]
struct Lines(FxHashMap<Rc<str>, Vec<(usize, bool)>>);

/// Each branch of a template: where its body starts, and its first line that is not blank.
struct BranchLines(Vec<(usize, usize)>);

fn branch_lines(file: &Rc<File>, state: &RunState) -> Result<BranchLines> {
    let files = state.files();
    let source = files.parsed(&file.path, |file| Ok(Snippet::new(file.text.clone(), Some(Span::whole(file)))))?;
    let mut lines = Vec::new();
    for branch in templating::inspect(&source, Form::File, &state.config().dialect, &files.budget)?.branches {
        let blank = file.text.get(branch.body.clone()).map_or(0, |body| body.len() - body.trim_start().len());
        lines.push((branch.body.start, file.line_of(branch.body.start + blank)));
    }
    Ok(BranchLines(lines))
}

impl Lines {
    fn of(&mut self, file: &Rc<str>) -> &mut Vec<(usize, bool)> {
        self.0.entry(file.clone()).or_default()
    }

    fn add_template(&mut self, path: &str, ending: &Ending<'_>) {
        let state = ending.state;
        let Ok(file) = state.files().read(path) else { return };
        let (lines, is_rendered) = (self.of(&file.path), state.rendered_templates().contains(path));
        lines.push((1, is_rendered));
        let Ok(branches) = state.files().parsed(path, |file| branch_lines(file, state)) else { return };
        for &(start, line) in &branches.0 {
            lines.push((line, is_rendered && state.entered_branches().contains(&(file.path.clone(), start))));
        }
    }

    fn into_vec(self, ending: &Ending<'_>) -> Vec<FileLines> {
        let mut files = Vec::from_iter(self.0);
        files.order_by(|(file, _)| file.clone());
        let mut all = Vec::new();
        for (file, mut lines) in files {
            lines.order_by(|(line, is_reached)| (*line, !is_reached));
            lines.dedup_by_key(|(line, _)| *line);
            let those =
                |wanted| lines.iter().filter(|(_, is_reached)| *is_reached == wanted).map(|(line, _)| *line).collect();
            all.push(FileLines {
                file: ending.state.files().display(&file),
                reached: those(true),
                missed: those(false),
            });
        }
        all
    }
}
