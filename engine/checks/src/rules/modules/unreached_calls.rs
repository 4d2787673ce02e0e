//! Judges the modules and literal arguments of the tasks that no run reached. These settings never meet their faults.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, Result, identifiers};
use kjinja_core::value::{Dict, Holds, List, Map, Name, Truth, Unknown, Value};
use kjinja_project::playbooks::{Condition, Keywords, PlaybookEntry, Project, Step, Survey, Task};
use kjinja_run::executor::Event;
use rustc_hash::FxHashSet;

use crate::report::{Report, Severity};
use crate::rules::failure::{plain_draft, rule_of, span_of};
use crate::rules::{Check, Ending, Findings};

#[derive(Default)]
pub(in crate::rules) struct UnreachedCalls {
    /// The tasks that were reached, or are meant for another version of Ansible, by their addresses.
    settled: FxHashSet<usize>,
}

impl Check for UnreachedCalls {
    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        let at = match event {
            Event::PlayStarted { view, .. } => {
                view.state.follow(Name::new("ansible_version"));
                return Ok(());
            }
            Event::Reached(at) => at,
            Event::Decided { at, condition: Condition::Expression(_), truth: Truth::No }
                if at.view.value_read(Name::new("ansible_version")).is_some() =>
            {
                at
            }
            _ => return Ok(()),
        };
        self.settled.insert(Rc::as_ptr(&at.step.task).addr());
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, _: &mut Report) -> Result<()> {
        let project = ending.state.project();
        let inherited = Inheritable::of(ending.survey, project);
        for task in ending.survey.tasks.iter().filter(|task| !self.settled.contains(&Rc::as_ptr(task).addr())) {
            for error in inherited.errors_of(task, project) {
                let span = span_of(&error).unwrap_or_else(|| task.span.clone());
                if findings.any_at(&span) {
                    continue;
                }
                findings.report(rule_of(error.kind), Severity::Warning, Some(&span), None, || {
                    let mut draft = plain_draft(&error);
                    draft.note("not reached", "this run does not get here, but one with other settings may");
                    draft
                });
            }
        }
        Ok(())
    }
}

/// What a task that was never planned might inherit: the keywords of anything in the project.
#[derive(Default)]
struct Inheritable {
    collections: IndexSet<Rc<str>>,
    /// The short names of the modules that have `module_defaults`.
    with_defaults: FxHashSet<String>,
    /// Defaults for a group, or from a template, may be any module's.
    has_general_defaults: bool,
}

impl Inheritable {
    fn of(survey: &Survey, project: &Project) -> Self {
        let mut found = Self::default();
        for playbook in survey.playbooks.iter().filter_map(|file| project.playbook(file).ok()) {
            for entry in &playbook.entries {
                let PlaybookEntry::Play(play) = entry else { continue };
                found.add(&play.keywords);
                play.roles.iter().for_each(|mention| found.add(&mention.keywords));
                play.sections().into_iter().for_each(|steps| found.add_steps(steps));
            }
        }
        for steps in survey.task_files.iter().filter_map(|file| project.steps(file).ok()) {
            found.add_steps(&steps);
        }
        for role in survey.roles.values() {
            found.collections.extend(role.collections.iter().cloned());
        }
        found
    }

    fn add_steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Task(task) => {
                    self.add(&task.keywords);
                    task.action.apply.iter().for_each(|applied| self.add(applied));
                }
                Step::Block(block) => {
                    self.add(&block.keywords);
                    [&block.body, &block.rescue, &block.always].into_iter().for_each(|steps| self.add_steps(steps));
                }
                Step::Broken(_) => {}
            }
        }
    }

    fn add(&mut self, keywords: &Keywords) {
        self.collections.extend(keywords.collections.iter().cloned());
        for defaults in &keywords.module_defaults {
            let Some(by_name) = defaults.value.as_dict() else {
                self.has_general_defaults = true;
                continue;
            };
            for name in by_name.keys().map(Value::to_text) {
                self.has_general_defaults |= name.starts_with("group/");
                self.with_defaults.extend(identifiers(&name).last().map(str::to_owned));
            }
        }
    }

    /// The faults that a task has both with the collections of the project and without them.
    fn errors_of(&self, task: &Task, project: &Project) -> Vec<Error> {
        let action = &task.action;
        let Some(name) = action.name.value.as_str().filter(|_| action.kind.has_specification()) else {
            return Vec::new();
        };
        let collections: Vec<_> = self.collections.iter().cloned().collect();
        let module = match project.modules().resolve(name, &collections) {
            Ok(Some(module)) => module,
            Ok(None) => return Vec::new(),
            Err(error) => return vec![error.at(&action.name.span)],
        };
        let may_get_more = action.more_args.is_some()
            || self.has_general_defaults
            || self.with_defaults.contains(&*action.short_name)
            || self.with_defaults.contains(&*module.short_name);
        let written = literal_part(&action.args).as_dict().map(|args| Map::clone(args)).unwrap_or_default();
        let args = Dict::new(written, may_get_more.then(|| Rc::new(unknown()))).into();
        let errors = project.argument_errors(task, &module, &args);
        if !errors.is_empty()
            && let Ok(Some(plain)) = project.modules().resolve(name, &[])
            && project.argument_errors(task, &plain, &args).is_empty()
        {
            return Vec::new();
        }
        errors
    }
}

fn unknown() -> Unknown {
    Unknown::new("template", None)
}

/// The value, with an unknown for each template in it.
fn literal_part(value: &Value) -> Value {
    match value {
        _ if !value.holds().any(Holds::PENDING) => value.clone(),
        Value::List(list) => List::new(list.iter().map(literal_part).collect(), list.kind, None).into(),
        Value::Dict(dict) => Value::dict(dict.iter().map(|(key, entry)| (key.clone(), literal_part(entry))).collect()),
        _ => unknown().into(),
    }
}
