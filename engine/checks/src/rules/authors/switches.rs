//! Tells which switch, being off, kept a run from some place in a task or template.

use std::rc::Rc;

use kjinja_core::source::{Result, Snippet, Span, path};
use kjinja_core::value::{Name, Truth, attempt};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{Condition, Task};
use kjinja_run::executor::Event;
use rustc_hash::{FxHashMap, FxHashSet};

use super::booleans::required;
use crate::rules::Ending;

/// Includes between a switch and the task that it guards.
const MOST_INCLUDES: usize = 3;

/// What became of each task, by its address.
#[derive(Default)]
pub(super) struct Skips {
    /// With the task, which keeps its address from being used again.
    false_conditions: FxHashMap<*const Task, (Rc<Task>, Rc<Snippet>)>,
    reached: FxHashSet<*const Task>,
}

impl Skips {
    pub fn see(&mut self, event: &Event<'_>) {
        match event {
            Event::Decided { at, condition: Condition::Expression(snippet), truth: Truth::No } => {
                let task = &at.step.task;
                self.false_conditions.entry(Rc::as_ptr(task)).or_insert_with(|| (task.clone(), snippet.clone()));
            }
            Event::Reached(at) => drop(self.reached.insert(Rc::as_ptr(&at.step.task))),
            _ => {}
        }
    }
}

pub(super) struct Switches<'a> {
    pub ending: &'a Ending<'a>,
    pub skips: &'a Skips,
    pub is_off: &'a dyn Fn(Name) -> bool,
}

impl Switches<'_> {
    /// The switch that is off in front of `place`, if no host got there.
    pub fn before(&self, place: &Span) -> Result<Option<Name>> {
        let (survey, file) = (self.ending.survey, &*place.file.path);
        if survey.templates.contains(file) {
            return match self.before_branch(place)? {
                None if !self.ending.state.rendered_templates().contains(file) => self.before_file(file, 0),
                switch => Ok(switch),
            };
        }
        let holds_place =
            |task: &&Rc<Task>| task.span.range().contains(&place.range().start) && *task.span.file.path == *file;
        survey.tasks.iter().find(holds_place).map_or(Ok(None), |task| self.before_task(task, 0))
    }

    fn before_task(&self, task: &Rc<Task>, includes: usize) -> Result<Option<Name>> {
        match self.skips.false_conditions.get(&Rc::as_ptr(task)) {
            _ if self.skips.reached.contains(&Rc::as_ptr(task)) => Ok(None),
            Some((_, condition)) => self.off_in(condition),
            None if includes < MOST_INCLUDES => self.before_file(&task.span.file.path, includes + 1),
            None => Ok(None),
        }
    }

    /// The switch in front of every task nearby that names the file.
    fn before_file(&self, file: &str, includes: usize) -> Result<Option<Name>> {
        let survey = self.ending.survey;
        let role = survey.roles.keys().filter(|role| path::is_within(file, role)).max_by_key(|role| role.len());
        let name = path::file_name(file).trim_end_matches(".j2");
        let mut switch = None;
        for task in
            survey.tasks.iter().filter(|task| role.is_none_or(|role| path::is_within(&task.span.file.path, role)))
        {
            if *task.span.file.path != *file && task.span.text().contains(name) {
                self.ending.state.files().budget.spend(survey.tasks.len())?;
                let Some(found) = self.before_task(task, includes)? else { return Ok(None) };
                switch.get_or_insert(found);
            }
        }
        Ok(switch)
    }

    fn before_branch(&self, place: &Span) -> Result<Option<Name>> {
        let (state, offset) = (self.ending.state, place.start as usize);
        let snippet = Snippet::new(place.file.text.clone(), Some(Span::whole(&place.file)));
        let budget = &state.files().budget;
        budget.spend(snippet.text.len())?;
        let inspection = attempt(templating::inspect(&snippet, Form::File, &state.config().dialect, budget))?;
        for branch in inspection.unwrap_or_default().branches {
            let Some((test, true)) = branch.conditions.last() else { continue };
            let is_inside =
                branch.body.contains(&offset) || test.span().is_some_and(|test| test.range().contains(&offset));
            if is_inside
                && !state.entered_branches().contains(&(place.file.path.clone(), branch.body.start))
                && let Some(switch) = self.off_in(&Snippet::new(test.text(), None))?
            {
                return Ok(Some(switch));
            }
        }
        Ok(None)
    }

    fn off_in(&self, condition: &Rc<Snippet>) -> Result<Option<Name>> {
        let project = self.ending.state.project();
        let tree =
            attempt(templating::tree(condition, Form::Condition, &project.config.dialect, &project.files().budget))?;
        let names = tree.as_ref().and_then(|tree| tree.sole_expression()).map(required).unwrap_or_default();
        Ok(names.into_iter().find(|name| (self.is_off)(*name)))
    }
}
