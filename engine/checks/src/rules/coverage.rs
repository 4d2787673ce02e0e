//! Counts the tasks and templates that a run reached, and what it could not evaluate.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Result, Snippet, Span};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{ActionKind, Task};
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
        let spans = |tasks: &mut dyn Iterator<Item = &Rc<Task>>| {
            tasks.filter(|task| counts(task)).map(|task| task.span.clone()).collect()
        };
        let reached: FxHashSet<Span> = spans(&mut self.reached.values());
        let all: FxHashSet<Span> = spans(&mut ending.survey.tasks.iter().chain(self.reached.values()));
        let rendered = ending.state.rendered_templates();
        let templates: BTreeSet<&str> =
            ending.survey.templates.iter().map(String::as_str).chain(rendered.iter().map(Rc::as_ref)).collect();
        let coverage = &mut report.coverage;
        coverage.tasks = Reach { total: all.len(), reached: reached.len() };
        coverage.templates = Reach { total: templates.len(), reached: rendered.len() };
        let of_inventory =
            ending.state.inventory().unsupported.clone().into_iter().map(|what| Unsupported { what, count: 1 });
        let of_tasks = self.unsupported.drain(..).map(|(what, tasks)| Unsupported { what, count: tasks.len() });
        coverage.unsupported = of_inventory.chain(of_tasks).collect();
        if ending.state.request().keep_lines {
            let mut lines = Lines::default();
            all.iter().for_each(|task| lines.add(&task.file.path, task.line(), reached.contains(task)));
            templates.into_iter().for_each(|file| lines.add_template(file, ending));
            coverage.lines = lines.into_vec(ending);
        }
        Ok(())
    }
}

/// For each file and line, whether it was reached.
#[derive(Default)]
struct Lines(BTreeMap<String, BTreeMap<usize, bool>>);

impl Lines {
    fn add(&mut self, file: &str, line: usize, is_reached: bool) {
        *self.0.entry(file.to_owned()).or_default().entry(line).or_default() |= is_reached;
    }

    fn add_template(&mut self, path: &str, ending: &Ending<'_>) {
        let (state, files) = (ending.state, ending.state.files());
        let Ok(file) = files.read(path) else { return };
        self.add(path, 1, state.rendered_templates().contains(path));
        let Ok(source) = files.parsed(path, |file| Ok(Snippet::new(file.text.clone(), Some(Span::whole(file))))) else {
            return;
        };
        let inspection = templating::inspect(&source, Form::File, &state.config().dialect, &files.budget);
        for branch in inspection.map(|inspection| inspection.branches).unwrap_or_default() {
            let is_entered = state.entered_branches().contains(&(file.path.clone(), branch.body.start));
            let blank = file.text.get(branch.body.clone()).map_or(0, |body| body.len() - body.trim_start().len());
            self.add(path, file.line_of(branch.body.start + blank), is_entered);
        }
    }

    fn into_vec(self, ending: &Ending<'_>) -> Vec<FileLines> {
        let of_file = |(file, lines): (String, BTreeMap<usize, bool>)| {
            let those =
                |wanted| lines.iter().filter(|(_, is_reached)| **is_reached == wanted).map(|(line, _)| *line).collect();
            FileLines { file: ending.state.files().display(&file), reached: those(true), missed: those(false) }
        };
        self.0.into_iter().map(of_file).collect()
    }
}
