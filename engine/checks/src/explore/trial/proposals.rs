//! Works out, at the end of one task, what to try next: for its conditions, its template's branches and its variables.

use std::rc::Rc;

use kjinja_core::source::Snippet;
use kjinja_core::value::{Holds, Pending, Value};
use kjinja_jinja::jinja::Scope;
use kjinja_jinja::templating::{Branch, Form};
use kjinja_project::playbooks::{ActionKind, Task};
use kjinja_run::executor::Planned;

use super::super::changes::{Changes, Names, Parameter};
use super::super::messages::{Aim, GoalId, Objection, Proposal};
use super::knowledge::snippets;
use super::route::Route;
use super::settings::TrialSettings;
use super::solver::{Solver, Ways};
use crate::rules::location;

pub(super) fn task_goal(task: &Task) -> GoalId {
    GoalId::of((&task.span.file.path, task.span.start))
}

pub(super) fn branch_goal(template: &str, start: usize) -> GoalId {
    GoalId::of((template, start))
}

pub(super) struct Proposer<'a> {
    settings: TrialSettings<'a>,
    step: &'a Planned,
    route: Route,
    way_here: Names,
}

impl<'a> Proposer<'a> {
    pub fn new(settings: TrialSettings<'a>, step: &'a Planned, route: Route) -> Self {
        let way_here = route.depends_on(settings.knowledge, settings.view.budget());
        Self { settings, step, route, way_here }
    }

    fn proposals(&self, goal: impl Fn(&Changes) -> GoalId, aim: Aim, ways: Ways, depends_on: &Names) -> Vec<Proposal> {
        // A fault spoils so much of a run that it is tried by itself.
        let context = self.settings.applied.among(depends_on).only(|parameter| *parameter != Parameter::Fault);
        // A system also leads the way through what modules return, which no name shows. So it is the second try.
        let on_this_system = context.overlaid(&self.settings.applied.only(|parameter| *parameter == Parameter::System));
        let proposal = |context: &Changes, way: &Changes| Proposal {
            goal: goal(way),
            aim,
            changes: context.overlaid(way),
            depends_on: depends_on.clone(),
        };
        let ways = ways.iter().filter(|way| !way.is_empty());
        let second_try = ways.clone().take(1).filter(|_| on_this_system != context);
        ways.map(|way| proposal(&context, way)).chain(second_try.map(|way| proposal(&on_this_system, way))).collect()
    }

    fn solver(&self) -> Solver<'a> {
        Solver::new(self.settings, self.step.task.looping.as_ref(), None)
    }

    fn ways_in(&self) -> Ways {
        let task = &self.step.task;
        let conditions = snippets(&self.step.frame.when).chain(snippets(&task.keywords.when));
        let conditions = || conditions.clone().map(|condition| (condition, Form::Condition, true));
        let items = task.looping.as_ref().and_then(|looping| match &looping.items.value {
            Value::Pending(pending) if let Pending::Template(items) = &**pending => Some((items, Form::String, true)),
            _ => None,
        });
        let ways = self.solver().all(conditions().chain(items));
        if ways.is_empty() && items.is_some() { self.solver().all(conditions()) } else { ways }
    }

    /// For a task that was skipped.
    pub fn to_reach_task(&self) -> Vec<Proposal> {
        let aim = if self.step.task.action.kind == ActionKind::Fail { Aim::Refusal } else { Aim::Task };
        self.proposals(|_| task_goal(&self.step.task), aim, self.ways_in(), &self.way_here)
    }

    pub fn to_enter(&self, template: &str, branch: &Branch, free: &Names) -> Vec<Proposal> {
        let TrialSettings { knowledge, view, .. } = self.settings;
        let conditions: Vec<_> =
            branch.conditions.iter().map(|(at, wanted)| (Snippet::new(at.text(), None), *wanted)).collect();
        let mut mentioned = Names::new();
        conditions
            .iter()
            .for_each(|(it, _)| mentioned.extend(&knowledge.mentioned(it, Form::Condition, view.budget())));
        let depends_on = &self.way_here | &knowledge.dependencies(&mentioned);
        let claims = conditions.iter().map(|(condition, wanted)| (condition, Form::Condition, *wanted));
        let ways = Solver::new(self.settings, None, Some(free)).all(claims);
        self.proposals(|_| branch_goal(template, branch.body.start), Aim::Branch, ways, &depends_on)
    }

    /// For a task that ran: each other value of the settings that it reads, and each item of its loop that was skipped.
    pub fn to_vary(&self, in_templates: &Names) -> Vec<Proposal> {
        let TrialSettings { knowledge, view, .. } = self.settings;
        let names = &self.route.reads(knowledge, view.budget()) | &knowledge.dependencies(in_templates);
        let settings = names.iter().filter(|name| !knowledge.of_tasks.contains(name));
        let mut ways = if self.step.task.looping.is_some() { self.ways_in() } else { Vec::new() };
        for setting in settings.filter_map(|name| self.settings.setting(name)) {
            ways.extend(
                self.settings.alternatives(&setting).into_iter().map(|it| Changes::of(setting.parameter(), it)),
            );
        }
        let task = &self.step.task;
        let chooses = task.action.kind.is_inclusion() && task.action.args.holds().any(Holds::PENDING);
        let aim = if chooses { Aim::Gate } else { Aim::Value };
        self.proposals(|way| GoalId::of((&task.span.file.path, way)), aim, ways, &self.way_here)
    }

    /// For a task that refused the trial's settings.
    pub fn objection(&self) -> Objection {
        let (task, TrialSettings { knowledge, view, applied }) = (&self.step.task, self.settings);
        let blamed = applied.among(&(&self.way_here | &self.route.reads(knowledge, view.budget())));
        let claim = |condition: &'a Rc<Snippet>, wanted| (condition, Form::Condition, wanted);
        let ways = match task.action.kind {
            ActionKind::Assert => self.solver().all(snippets(&task.action.assertions).map(|it| claim(it, true))),
            _ => snippets(&task.keywords.when).rev().flat_map(|it| self.solver().all([claim(it, false)])).collect(),
        };
        let is_an_addition =
            |way: &Changes| !way.is_empty() && way.keys().all(|parameter| !applied.contains_key(parameter));
        let place = location(&task.span, view.state.files());
        Objection { task: task_goal(task), blamed, place, repair: ways.into_iter().find(is_an_addition) }
    }
}
