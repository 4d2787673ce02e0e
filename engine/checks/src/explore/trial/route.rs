//! The way by which a run came to a task, and what that way depends on.

use std::rc::Rc;

use kjinja_core::source::{Budget, identifiers};
use kjinja_jinja::templating::Form;
use kjinja_project::playbooks::{Task, each_snippet};
use kjinja_run::executor::{Frame, Planned};

use super::super::changes::Names;
use super::knowledge::{Knowledge, snippets};

#[derive(Clone)]
pub(super) struct Route {
    pub task: Rc<Task>,
    frame: Rc<Frame>,
    /// The play's pattern.
    hosts: Rc<str>,
}

impl Route {
    pub fn new(step: &Planned, hosts: &Rc<str>) -> Self {
        Self { task: step.task.clone(), frame: step.frame.clone(), hosts: hosts.clone() }
    }

    /// All that decides whether the task runs.
    pub fn depends_on(&self, knowledge: &Knowledge, budget: &Budget) -> Names {
        let mut names: Names = identifiers(&self.hosts).collect();
        let inclusions: Vec<_> = self.frame.links().filter_map(|link| knowledge.inclusions.get(&link.span)).collect();
        let tasks = || inclusions.iter().copied().chain([&self.task]);
        let conditions = tasks().flat_map(|task| snippets(&task.keywords.when)).chain(snippets(&self.frame.when));
        conditions.for_each(|condition| names.extend(&knowledge.mentioned(condition, Form::Condition, budget)));
        let loops = tasks().filter_map(|task| Some(&task.looping.as_ref()?.items.value));
        let values = loops.chain(inclusions.iter().map(|task| &task.action.args));
        values.for_each(|value| names.extend(&knowledge.mentioned_in(value, budget)));
        knowledge.dependencies(&names)
    }

    /// All that the task reads, but for its template.
    pub fn reads(&self, knowledge: &Knowledge, budget: &Budget) -> Names {
        let mut names = Names::new();
        each_snippet(&self.task, &mut |snippet, form| names.extend(&knowledge.mentioned(snippet, form, budget)));
        knowledge.dependencies(&names)
    }
}
