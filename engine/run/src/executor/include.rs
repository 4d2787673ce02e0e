//! `include_tasks` and `include_role`: hosts that ask for the same thing run it together.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{At, Error, Result, path};
use kjinja_core::value::{Holds, Layer, Name, Part, Rung, Unknown, Value};
use kjinja_plugins::{LookupHost, to_bool};
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{ActionKind, each_task};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::arguments::entries;
use super::frame::Frame;
use super::plan::{self, PlanNode};
use super::strategy::HostCursor;
use super::task::Execution;
use super::{Event, Moment, Planned, Runner, search};
use crate::vars::{Doubts, Taint, View};

/// What one host asks an include for, for one item of its loop.
pub(super) struct Inclusion {
    /// Set if the included tasks may not run.
    pub doubts: Option<Rc<Doubts>>,
    /// The templated arguments. For a file, `file` is its absolute path.
    pub args: Value,
    /// The loop's variables.
    pub locals: Vec<(Name, Value)>,
    /// Whether the loop's items were built from a secret.
    pub has_secret_items: bool,
    /// Whether anything that the task read was.
    pub is_secret: bool,
}

struct IncludeGroup {
    first: Rc<Inclusion>,
    cursors: Vec<HostCursor>,
}

impl Execution<'_, '_> {
    /// Works out what to include. An unknown name is not followed, unless it has a usual value.
    pub(super) fn request_inclusion(&mut self, args: &Value) -> Result<()> {
        let action = &self.step.task.action;
        let is_role = action.kind == ActionKind::IncludeRole;
        let (name, span) = plan::included_name(action, args, if is_role { plan::ROLE } else { plan::FILE })?;
        let folders = search::task_folders(&self.step.frame, &self.step.task, &self.view.store.playbook_dir());
        if let Some(unknown) = if is_role { args.first_unknown() } else { name.first_unknown() } {
            if if is_role { args.usual() } else { name.usual() }.is_none() {
                self.view.unsupported("include of a name that only a real host could tell");
                self.runner.play.handlers.may_lack_some |= is_role;
                self.view.store.journal.close();
                let candidates = if is_role {
                    self.task_files_of_roles(name)
                } else {
                    search::could_be(self.view.files(), &folders, unknown)
                };
                self.doubt_names_set_by(&candidates, unknown);
                return Ok(());
            }
            self.assume(&format!("{span:?} is as usual"), Some(span), unknown.cause.clone(), Some(true));
        }
        let mut args = args.usual().unwrap_or_else(|| args.clone());
        if !is_role {
            let name = name.usual().unwrap_or_default().to_text();
            let file = search::find(self.view.files(), &folders, name.trim()).at(span)?;
            args = args.merged_with(&Value::record([("file", file.into())]));
        }
        let mut locals = self.loop_variables.clone();
        if !self.runner.dialect().includes_name_loop_variable {
            locals.retain(|(name, _)| &*name.text() != "ansible_loop_var");
        }
        let item = locals.first().and_then(|(name, _)| self.view.definitions(*name).into_iter().next());
        let has_secret_items = item.is_some_and(|item| item.taint.has(Taint::SECRET));
        let is_secret = self.view.has_read_secret();
        self.outcome.inclusions.push(Rc::new(Inclusion {
            doubts: self.view.doubts(),
            args,
            locals,
            has_secret_items,
            is_secret,
        }));
        Ok(())
    }

    /// Those of every role that a name with unknown parts could be.
    fn task_files_of_roles(&self, name: &Value) -> Vec<String> {
        let mut pattern = Unknown::new("role", None);
        let anything = Part::Hole(pattern.cause.clone());
        pattern.parts = match name.as_unknown() {
            Some(unknown) if unknown.parts.is_empty() => vec![anything.clone()],
            Some(unknown) => unknown.parts.clone(),
            None => vec![Part::Known(name.to_shared_text())],
        };
        pattern.parts.extend([Part::Known("/tasks/".into()), anything]);
        let mut homes = vec![path::join(&self.view.store.playbook_dir(), "roles")];
        homes.extend_from_slice(&self.runner.project.config.roles_path);
        search::could_be(self.view.files(), &homes, &pattern)
    }

    /// Any of these files of tasks may have run.
    pub(super) fn doubt_names_set_by(&mut self, files: &[String], why: &Unknown) {
        let mut names = Vec::new();
        for steps in files.iter().filter_map(|file| self.runner.project.steps(file).ok()) {
            each_task(&steps, &mut |task| names.extend(task.iter().flat_map(|task| task.names_set())));
        }
        self.doubt_names(names, Rung::SetFact, why);
    }
}

impl Runner<'_> {
    pub(super) fn run_inclusions(
        &mut self,
        step: &Rc<Planned>,
        inclusions: Vec<(HostId, Rc<Inclusion>)>,
    ) -> Result<()> {
        for group in grouped(inclusions) {
            let cursors = self.running(&group.cursors);
            if cursors.is_empty() || self.is_over {
                continue;
            }
            let outer_faults = self.play.include_faults.replace(Vec::new());
            let planned = self.plan_inclusion(step, &group.first, &cursors);
            let mut faults = std::mem::replace(&mut self.play.include_faults, outer_faults).unwrap_or_default();
            let (nodes, cursors) = match planned {
                Err(error) if error.ends_the_job() => return Err(error),
                Err(error) => {
                    faults.push(error);
                    (Vec::new(), cursors)
                }
                Ok(planned) => planned,
            };
            for fault in faults {
                self.fail_inclusion(step, &cursors, &fault, Taint::secret_if(group.first.is_secret))?;
            }
            self.run_nodes(&nodes, &cursors)?;
        }
        Ok(())
    }

    fn plan_inclusion(
        &mut self,
        step: &Planned,
        inclusion: &Inclusion,
        cursors: &[HostCursor],
    ) -> Result<(Vec<PlanNode>, Vec<HostCursor>)> {
        let (task, args) = (&step.task, &inclusion.args);
        let mut frame = included_frame(step, inclusion);
        // Code that may not run could otherwise retry for ever.
        let entering = |is_open: bool| {
            cursors.iter().filter(|cursor| cursor.doubts.is_none() || !is_open).cloned().collect::<Vec<_>>()
        };
        let mut nodes = Vec::new();
        if task.action.kind == ActionKind::IncludeRole {
            let used = self.included_role(task, args, &frame)?;
            let cursors = entering(frame.links().any(|link| link.span == used.span));
            let is_public = args.field("public").and_then(to_bool) == Some(true);
            if is_public || self.dialect().lists_private_roles {
                self.publish_role(&used, is_public);
            }
            if !cursors.is_empty() {
                self.plan_included_role(&used, frame, &mut nodes)?;
            }
            return Ok((nodes, cursors));
        }
        let file = args.field("file").map(Value::to_text).unwrap_or_default();
        let cursors = entering(*task.span.file.path == file || frame.links().any(|link| *link.target == file));
        if task.action.kind == ActionKind::Include {
            let mut params = plan::legacy_params(task, args);
            if inclusion.is_secret {
                entries(args).for_each(|(name, _)| params.make_secret(Name::new(&name.to_shared_text())));
            }
            Rc::make_mut(&mut frame.stack).include_params.push(Rc::new(params));
        }
        if !cursors.is_empty() {
            nodes = self.plan_file(&file, &task.span, frame)?;
        }
        Ok((nodes, cursors))
    }

    /// What was to be included could not be loaded.
    fn fail_inclusion(&mut self, step: &Planned, cursors: &[HostCursor], error: &Error, taint: Taint) -> Result<()> {
        let mut failed = Vec::new();
        for cursor in self.running(cursors) {
            let view = View::new(&self.store, Some(cursor.host), step.stack.clone());
            view.set_doubts(cursor.doubts.clone());
            view.add_taint(taint);
            let at = Moment { step, host: cursor.host, view: &view };
            let (status, stops_host) = self.report_failure(at, error)?;
            self.observer.see(&Event::Finished { at, status, calls: &[], error: Some(error) })?;
            if stops_host {
                failed.push(cursor.host);
            } else {
                self.store.play_mut().unread = Some(Rc::new(Unknown::new("unreadable-file", None)));
            }
        }
        self.spread_failure(step, cursors, &failed, false);
        Ok(())
    }
}

/// An include hands down its variables and `apply`. Its other keywords are its own.
fn included_frame(step: &Planned, inclusion: &Inclusion) -> Frame {
    let task = &step.task;
    let mut frame = (*step.frame).clone();
    if task.action.kind == ActionKind::Include {
        frame.inherit(&kjinja_project::playbooks::Keywords { when: Vec::new(), ..task.keywords.clone() });
    }
    let stack = Rc::make_mut(&mut frame.stack);
    stack.task_vars.extend(task.keywords.vars.clone());
    stack.include_params = step.stack.include_params.clone();
    let mut locals = Layer::default();
    for (name, value) in &inclusion.locals {
        locals.set(*name, value.clone(), task.looping.as_ref().map(|it| it.items.span.clone()), Rung::LoopItem);
        if inclusion.has_secret_items {
            locals.make_secret(*name);
        }
    }
    stack.include_params.extend((!locals.is_empty()).then(|| Rc::new(locals)));
    task.action.apply.as_ref().map_or_else(|| frame.clone(), |apply| frame.within(apply))
}

/// An unknown or a template equals only itself, and whether two hosts have the very same one is an accident of reuse.
fn comparable(value: &Value) -> Value {
    if value.holds().any(Holds::PENDING) {
        return Value::record([("written", value.to_json().to_string().into())]);
    }
    let Some(unknown) = value.first_unknown() else { return value.clone() };
    let traits = format!("{} {:?} {}", unknown.cause.label, unknown.kind, unknown.may_be_undefined);
    Value::record([(&*traits, value.to_json().to_string().into())])
}

/// In order of first mention. A host that asks for the same thing twice runs it twice.
fn grouped(inclusions: Vec<(HostId, Rc<Inclusion>)>) -> Vec<IncludeGroup> {
    let mut groups: Vec<IncludeGroup> = Vec::new();
    let mut alike: IndexMap<Value, Vec<usize>, FxBuildHasher> = IndexMap::default();
    // Hosts that fare alike share one inclusion, whose values then need no second look.
    let mut positions: FxHashMap<usize, usize> = FxHashMap::default();
    for (host, inclusion) in &inclusions {
        let position = *positions.entry(Rc::as_ptr(inclusion).addr()).or_insert_with(|| {
            let locals = inclusion.locals.iter().map(|(_, value)| value);
            let entry = alike.entry(std::iter::once(&inclusion.args).chain(locals).map(comparable).collect());
            let position = entry.index();
            entry.or_default();
            position
        });
        let candidates = &mut alike[position];
        let cursor = HostCursor { host: *host, doubts: inclusion.doubts.clone() };
        let lacks_host = |group: &&usize| groups[**group].cursors.last().is_none_or(|last| last.host != *host);
        match candidates.iter().find(lacks_host) {
            Some(&group) => groups[group].cursors.push(cursor),
            None => {
                candidates.push(groups.len());
                groups.push(IncludeGroup { cursors: vec![cursor], first: inclusion.clone() });
            }
        }
    }
    groups
}
