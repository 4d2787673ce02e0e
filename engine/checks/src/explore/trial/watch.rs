//! Follows the events of one trial.

use std::ops::Deref;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Error, ErrorKind, Result, Span, identifiers};
use kjinja_core::value::{Truth, Value};
use kjinja_project::playbooks::{ActionKind, Condition, Key};
use kjinja_run::executor::{Event, Handling, Moment, Planned, TaskFailure};
use kjinja_run::vars::OnUndefined;
use kjinja_run::{RunState, Status};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::super::changes::{Changes, Choice, Names, Parameter};
use super::super::messages::{Aim, Blocked, GoalId, Objection, Observed, Proposal, SearchProgress, Trial};
use super::knowledge::{Knowledge, TemplateOutline};
use super::proposals::{Proposer, branch_goal, task_goal};
use super::route::Route;
use super::settings::TrialSettings;
use crate::job::Onlooker;
use crate::report::{Blocker, Location};

/// A task or template is studied where it first comes up, on so many hosts that differ in their groups.
const STUDIES: usize = 3;

/// A task that ran or failed.
pub(super) struct Visit {
    pub route: Route,
    pub templates: IndexSet<String>,
}

pub(super) struct Watch<'a> {
    knowledge: &'a Knowledge,
    trial: &'a Trial,
    hosts: Rc<str>,
    running: Running,
    /// Each with the number of its step, and its host's groups.
    studies: FxHashMap<GoalId, Vec<(usize, Value)>>,
    objectors: FxHashSet<GoalId>,
    /// The role, or else the file, that refused the trial's changes.
    refusing_role: Option<Rc<str>>,
    pub visits: IndexMap<GoalId, Visit, FxBuildHasher>,
    /// For the tasks that no trial has reached: each place, and the condition after as many true ones as any host got past.
    false_conditions: IndexMap<GoalId, (Span, usize, Condition), FxBuildHasher>,
    /// Whether it has reached one that no earlier round has.
    has_new_task: bool,
    /// Each host runs the same one in turn.
    step: Option<(Planned, GoalId)>,
    steps: usize,
    /// Each with whether it is about a shape.
    pub errors: Vec<(Error, bool)>,
    observed: Observed,
}

/// What the task at hand has done so far.
#[derive(Default)]
struct Running {
    /// No earlier round has reached it, and this trial looks for ways.
    is_unmet: bool,
    is_reached: bool,
    objects: bool,
    true_conditions: usize,
    false_condition: Option<(usize, Condition)>,
    templates: IndexSet<String>,
}

impl<'a> Watch<'a> {
    pub fn new(knowledge: &'a Knowledge, trial: &'a Trial) -> Self {
        Self {
            knowledge,
            trial,
            hosts: "".into(),
            running: Running::default(),
            studies: FxHashMap::default(),
            objectors: FxHashSet::default(),
            refusing_role: None,
            visits: IndexMap::default(),
            false_conditions: IndexMap::default(),
            has_new_task: false,
            step: None,
            steps: 0,
            errors: Vec::new(),
            observed: Observed::default(),
        }
    }

    pub fn is_refused(&self) -> bool {
        self.refusing_role.is_some()
    }

    fn finish_task(&mut self, at: Moment<'_>, status: Status) {
        let (running, task, hosts) = (std::mem::take(&mut self.running), &at.step.task, self.hosts.clone());
        let (goal, route) = (self.goal_of(at.step), || Route::new(at.step, &hosts));
        let settings = TrialSettings { knowledge: self.knowledge, view: at.view, applied: &self.trial.changes };
        let proposer = std::cell::LazyCell::new(|| Proposer::new(settings, at.step, route()));
        if running.objects && self.objectors.insert(goal) {
            self.observed.objections.push(proposer.objection());
        }
        if running.is_reached && ends_the_run_unreachable(at) && self.objectors.insert(goal) {
            let blamed = self.trial.changes.only(|parameter| *parameter == Parameter::Fault);
            self.observed.objections.push(Objection { blamed, repair: None, ..proposer.objection() });
        }
        if self.objectors.contains(&goal)
            && !self.trial.changes.is_empty()
            && !self.trial.standing_objections.contains(&goal)
        {
            self.refusing_role.get_or_insert_with(|| role_of(at));
        }
        let was_visited = self.visits.contains_key(&goal);
        if running.is_reached || status != Status::Skipped {
            let visit = self.visits.entry(goal).or_insert_with(|| Visit { route: route(), templates: IndexSet::new() });
            visit.templates.extend(running.templates.iter().cloned());
        }
        let Some(progress) = &self.trial.progress else { return };
        self.has_new_task |= running.is_reached && running.is_unmet;
        let is_open = running.is_unmet && !was_visited;
        if is_open && !running.is_reached {
            let known = self.false_conditions.get(&goal).map(|(_, depth, _)| *depth);
            if let Some((depth, condition)) = running.false_condition.filter(|(depth, _)| Some(*depth) > known) {
                self.false_conditions.insert(goal, (task.span.clone(), depth, condition));
            }
            if status == Status::Skipped && self.studies(goal, progress, at) {
                self.observed.proposals.extend(proposer.to_reach_task());
            }
        }
        let is_new = is_open && running.is_reached;
        let mut in_templates = Names::new();
        for template in &running.templates {
            if self.studies(GoalId::of(template), &SearchProgress::default(), at)
                && let Some(outline) = self.knowledge.outline(at.view.state.project(), template)
            {
                self.study_branches(template, &outline, at, &proposer, progress);
                if is_new {
                    in_templates = &in_templates | &outline.free;
                }
            }
        }
        if is_new {
            self.observed.reached.push(goal);
            self.observed.proposals.extend(proposer.to_vary(&in_templates));
        }
    }

    fn goal_of(&mut self, step: &Planned) -> GoalId {
        match &self.step {
            Some((last, goal)) if Rc::ptr_eq(&last.task, &step.task) && Rc::ptr_eq(&last.frame, &step.frame) => *goal,
            _ => {
                self.steps += 1;
                self.step.insert((step.clone(), task_goal(&step.task))).1
            }
        }
    }

    /// Whether to look for a way to this goal now.
    fn studies(&mut self, goal: GoalId, progress: &SearchProgress, at: Moment<'_>) -> bool {
        if progress.met.contains(&goal) || progress.provided_for.contains(&goal) {
            return false;
        }
        let studies = self.studies.entry(goal).or_default();
        if studies.len() == STUDIES {
            return false;
        }
        // With this read, a host of other groups runs the task for itself. So which hosts share it changes no study.
        let study = (self.steps, at.view.get("group_names").ok().flatten().unwrap_or_default());
        if studies.contains(&study) {
            return false;
        }
        self.observed.studied.extend(studies.is_empty().then_some(goal));
        studies.push(study);
        true
    }

    fn study_branches<'p>(
        &mut self,
        template: &str,
        outline: &TemplateOutline,
        at: Moment<'_>,
        proposer: &impl Deref<Target = Proposer<'p>>,
        progress: &SearchProgress,
    ) {
        for (goal, branch) in outline.branches.iter().filter(|(goal, _)| !progress.met.contains(goal)) {
            let is_entered = at.view.state.entered_branches().contains(&(template.into(), branch.body.start));
            if !is_entered && self.studies(*goal, progress, at) {
                self.observed.proposals.extend(proposer.to_enter(template, branch, &outline.free));
            }
        }
    }

    /// All but the findings.
    pub fn finish(&mut self, state: &RunState) -> Observed {
        let (mut observed, files) = (std::mem::take(&mut self.observed), state.files());
        let Some(progress) = &self.trial.progress else { return observed };
        observed.reached.extend(goals_in_templates(state).into_iter().filter(|goal| !progress.met.contains(goal)));
        for (_, (task, depth, condition)) in
            self.false_conditions.iter().filter(|(goal, _)| !self.visits.contains_key(*goal))
        {
            let Some(span) = condition.span().filter(|span| !span.file.is_secret) else { continue };
            let text = condition.as_written().to_text().split_whitespace().collect::<Vec<_>>().join(" ");
            let blocker =
                Blocker { condition: Some(text), file: files.display(&span.file.path), line: span.line(), tasks: 1 };
            observed.blocked.push(Blocked {
                task: (files.display(&task.file.path), task.line()),
                depth: *depth,
                blocker,
            });
        }
        observed
    }
}

impl Onlooker for Watch<'_> {
    /// Ends a run that the project has refused, once the role that did so has made all its checks.
    fn see(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            Event::Starting(at) if self.refusing_role.as_ref().is_some_and(|role| *role != role_of(*at)) => {
                return Err(Error::new(ErrorKind::Usage, "the project refuses these settings"));
            }
            Event::Starting(at) => {
                let goal = self.goal_of(at.step);
                self.running.is_unmet = self.trial.progress.as_ref().is_some_and(|it| !it.met.contains(&goal));
            }
            Event::PlayStarted { patterns, hosts, view, .. } => {
                self.hosts = (*patterns).into();
                if hosts.is_empty() {
                    self.observed.proposals.extend(to_fill_group(patterns, &view.state));
                }
            }
            Event::Decided { condition, truth: Truth::No, .. } if self.running.is_unmet => {
                self.running.false_condition =
                    Some((std::mem::take(&mut self.running.true_conditions), (*condition).clone()));
            }
            Event::Decided { .. } => self.running.true_conditions += 1,
            Event::Reached(_) => self.running.is_reached = true,
            Event::Called { call, .. } => {
                self.running.templates.extend(call.output.iter().flat_map(|it| it.template.clone()))
            }
            Event::Failed(failure) => {
                self.running.objects |= failure.at.is_some() && is_objection(failure);
                self.errors.push((failure.error.clone(), is_misfit(failure)));
            }
            Event::Finished { at, status, .. } => {
                self.finish_task(*at, *status);
                // What the guesses met is no part of the run.
                at.view.take_effects();
            }
            _ => {}
        }
        Ok(())
    }

    fn known_warnings(&self) -> Vec<(String, Location)> {
        self.trial.standing_warnings.clone()
    }

    fn knows_all_reached(&self, state: &RunState) -> bool {
        let is_all_met =
            |progress: &SearchProgress| goals_in_templates(state).iter().all(|it| progress.met.contains(it));
        !self.has_new_task && self.trial.progress.as_ref().is_some_and(is_all_met)
    }
}

/// The templates that a run has rendered, and the branches that it has entered.
fn goals_in_templates(state: &RunState) -> Vec<GoalId> {
    let mut goals: Vec<_> = state.rendered_templates().iter().map(GoalId::of).collect();
    goals.extend(state.entered_branches().iter().map(|(template, start)| branch_goal(template, *start)));
    goals
}

fn role_of(at: Moment<'_>) -> Rc<str> {
    at.step.frame.role_folders().last().unwrap_or(&at.step.task.span.file.path).clone()
}

fn is_objection(failure: &TaskFailure<'_>) -> bool {
    let is_on_the_usual_path = failure.doubts.is_none_or(|doubts| doubts.is_usual == Some(true));
    failure.error.kind == ErrorKind::Assertion && failure.handling == Handling::Fatal && is_on_the_usual_path
}

/// A test goes on without such a host, but the project has asked Ansible to stop.
fn ends_the_run_unreachable(Moment { step, host, view }: Moment<'_>) -> bool {
    let is_fatal = || match step.setting(Key::AnyErrorsFatal) {
        Some(_) => step.flag(view, Key::AnyErrorsFatal),
        None => view.state.config().any_errors_fatal,
    };
    matches!(step.task.action.kind, ActionKind::Setup | ActionKind::GatherFacts)
        && view.state.machines().is_cut_off(host)
        && !step.flag(view, Key::IgnoreUnreachable)
        && is_fatal()
}

/// A dict that lacks one key has the right shape, unless it was given to a loop that wants a list.
fn is_misfit(failure: &TaskFailure<'_>) -> bool {
    let items =
        || failure.view?.template(&failure.at?.step.task.looping.as_ref()?.items.value, OnUndefined::Variable).ok();
    match (failure.error.kind, &failure.error.subject) {
        (ErrorKind::UndefinedAttribute, Some(dict @ Value::Dict(_))) => {
            items().is_some_and(|items| items.to_json() == dict.to_json())
        }
        (kind, _) => matches!(kind, ErrorKind::Type | ErrorKind::UndefinedAttribute),
    }
}

/// For a play without hosts: puts the inventory's last host into the first group that it names.
fn to_fill_group(patterns: &str, state: &RunState) -> Option<Proposal> {
    let inventory = state.inventory();
    let group = patterns.split([':', ',', '[']).next()?.trim();
    let is_a_name = identifiers(&group.replace('-', "_")).eq([group.replace('-', "_")]);
    if !is_a_name || matches!(group, "all" | "ungrouped" | "localhost") || inventory.find(group).is_some() {
        return None;
    }
    let choice = Choice::flag(format!("{group}:{}", inventory.name(inventory.hosts().last()?)));
    let changes = Changes::of(Parameter::Group(group.to_owned()), choice);
    Some(Proposal { goal: GoalId::of(&changes), aim: Aim::Value, changes, depends_on: Names::new() })
}
