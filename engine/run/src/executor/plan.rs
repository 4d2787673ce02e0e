//! Expands roles and imports into the steps that a play walks, and drops what the tags leave out.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Result, Span};
use kjinja_core::value::{Holds, Layer, Name, Rung, Unknown, Value};
use kjinja_plugins::{PluginKind, check_exists, to_bool};
use kjinja_project::playbooks::{
    Action, ActionKind, Condition, EntryFiles, Key, Keywords, RoleMention, Setting, Step, Task, takes,
};

use super::frame::{Frame, as_include_params};
use super::handlers::HandlerOrigin;
use super::replays::Loaded;
use super::roles::{RoleInclusion, RoleUse};
use super::{Runner, search};
use crate::vars::{OnUndefined, Stack};

/// A task, with all that it inherits.
#[derive(Clone)]
pub struct Planned {
    pub task: Rc<Task>,
    pub frame: Rc<Frame>,
    pub(super) stack: Rc<Stack>,
    /// For the task that checks a role's arguments.
    pub(super) specification: Option<Setting>,
}

pub(super) enum PlanNode {
    Task(Rc<Planned>),
    Block {
        span: Span,
        body: Vec<PlanNode>,
        rescue: Vec<PlanNode>,
        always: Vec<PlanNode>,
    },
    /// A role's own tasks, without its dependencies.
    Role {
        used: Rc<RoleUse>,
        body: Vec<PlanNode>,
    },
}

impl Planned {
    /// What the task would see on a host now, without its loop's item.
    pub fn view_on(&self, state: &crate::RunState, host: kjinja_project::inventory::HostId) -> Rc<crate::vars::View> {
        crate::vars::View::in_play(state, host, &self.stack)
    }

    pub(super) fn new(task: &Rc<Task>, frame: &Rc<Frame>) -> Self {
        let vars = task.keywords.vars.as_ref();
        let mut stack = frame.stack_with(&task.keywords, vars);
        if let Some(vars) = vars.filter(|_| task.action.kind.is_inclusion()) {
            Rc::make_mut(&mut stack).include_params.push(Rc::new(as_include_params(vars)));
        }
        Self { task: task.clone(), frame: frame.clone(), stack, specification: None }
    }

    /// All its `environment` keywords as one dict, and whether that holds a secret. `None` if it would be empty.
    pub fn environment(&self, view: &crate::vars::View) -> Option<(Value, bool)> {
        let mut entries = kjinja_core::value::Map::default();
        let mut is_secret = false;
        for written in self.frame.environment.iter().chain(&self.task.keywords.environment) {
            let Some((Value::Dict(dict), has_secret)) = view.template_unnoticed(&written.value) else { continue };
            is_secret |= has_secret;
            entries.extend(dict.iter().map(|(name, value)| (name.clone(), value.clone())));
        }
        (!entries.is_empty()).then(|| (Value::dict(entries), is_secret))
    }

    pub fn environment_reads(&self, view: &crate::vars::View) -> Vec<Name> {
        let written = self.frame.environment.iter().chain(&self.task.keywords.environment);
        view.aside(|| written.flat_map(|written| view.reads_of(&written.value)).collect())
    }

    /// The entries of `when`, outermost first.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.frame.when.iter().chain(&self.task.keywords.when)
    }

    /// The innermost value of a keyword.
    pub fn setting(&self, key: Key) -> Option<&Setting> {
        let mut settings = self.task.keywords.settings.iter().chain(&self.frame.settings);
        settings.find(|(own, _)| *own == key).map(|(_, setting)| setting)
    }
}

impl Runner<'_> {
    pub(super) fn plan(&mut self, steps: &[Step], frame: &Rc<Frame>) -> Result<Vec<PlanNode>> {
        let mut nodes = Vec::with_capacity(steps.len());
        for step in steps {
            self.budget().spend(10)?;
            let planned = match step {
                Step::Task(task) => self.plan_task(task, frame, &mut nodes),
                Step::Broken(error) => Err(error.clone()),
                Step::Block(block)
                    if frame.is_in_handler && self.dialect().strict_handlers && block.holds_a_block() =>
                {
                    Err(Error::new(ErrorKind::InvalidPlaybook, "a handler's block cannot hold another block")
                        .at(&block.span))
                }
                Step::Block(block) => {
                    self.check_module_defaults(&block.keywords)?;
                    let inner = Rc::new(frame.within(&block.keywords));
                    let body = self.plan(&block.body, &inner)?;
                    let (rescue, always) = (self.plan(&block.rescue, &inner)?, self.plan(&block.always, &inner)?);
                    nodes.push(PlanNode::Block { span: block.span.clone(), body, rescue, always });
                    Ok(())
                }
            };
            planned.or_else(|error| self.refuse_part_of_play(error))?;
        }
        Ok(nodes)
    }

    /// What could not be loaded might have set any name, so no name is undefined for the rest of the play.
    pub(super) fn refuse_part_of_play(&mut self, error: Error) -> Result<()> {
        if let Some(faults) = self.play.include_faults.as_mut().filter(|_| !error.ends_the_job()) {
            faults.push(error);
            return Ok(());
        }
        self.store.play_mut().unread = Some(Rc::new(Unknown::new("unreadable-file", None)));
        self.refuse(error, None)
    }

    fn plan_task(&mut self, task: &Rc<Task>, frame: &Rc<Frame>, nodes: &mut Vec<PlanNode>) -> Result<()> {
        let action = &task.action;
        self.check_module_defaults(&task.keywords)?;
        self.check_placement(task, frame)?;
        let is_import = matches!(action.kind, ActionKind::ImportTasks | ActionKind::ImportRole);
        if let Some(looping) = task.looping.as_ref().filter(|_| is_import) {
            let error = Error::new(ErrorKind::InvalidPlaybook, format!("`{}` cannot have a loop", action.short_name));
            return Err(error
                .at(&looping.items.span)
                .help(format!("use `{}`", action.short_name.replace("import", "include"))));
        }
        match action.kind {
            ActionKind::Include if self.dialect().refuses_include => {
                let error = Error::new(ErrorKind::InvalidPlaybook, "`include` was removed in Ansible 2.16");
                return Err(error.at(&action.name.span).help("use `include_tasks` or `import_tasks`"));
            }
            ActionKind::Include
                if task.looping.is_none() && action.arg(FILE).is_some_and(|(_, it)| it.as_str().is_some()) =>
            {
                return self.import_tasks(task, frame, nodes);
            }
            ActionKind::ImportTasks => return self.import_tasks(task, frame, nodes),
            ActionKind::ImportRole => return self.import_role(task, frame, nodes),
            ActionKind::Module => self.project.check_module(action, &frame.collections_for(task))?,
            _ => {}
        }
        self.add_if_tags_allow(Planned::new(task, frame), nodes)
    }

    /// Refuses a handler's keyword on a task, a role as a handler, and a `with_` keyword that names no lookup.
    fn check_placement(&self, task: &Task, frame: &Frame) -> Result<()> {
        let (action, dialect) = (&task.action, self.dialect());
        if let Some(topic) = task.listen.first().filter(|_| !frame.is_in_handler && !dialect.ignores_stray_keywords) {
            let error = Error::new(ErrorKind::InvalidPlaybook, "only a handler takes `listen`").at(&topic.span);
            return Err(error.help("move this task under `handlers`"));
        }
        let is_role = matches!(action.kind, ActionKind::IncludeRole | ActionKind::ImportRole);
        if is_role && frame.is_in_handler && dialect.strict_handlers {
            let message = format!("`{}` cannot be used as a handler", action.short_name);
            return Err(Error::new(ErrorKind::InvalidPlaybook, message).at(&action.name.span));
        }
        if let Some(looping) = &task.looping
            && let Some(lookup) = looping.lookup.as_deref().filter(|lookup| *lookup != "items")
        {
            check_exists(&*self.play_view(&frame.stack), PluginKind::Lookup, lookup).at(&looping.items.span)?;
        }
        Ok(())
    }

    pub(super) fn add_if_tags_allow(&mut self, step: Planned, nodes: &mut Vec<PlanNode>) -> Result<()> {
        let written = step.frame.tags.iter().chain(&step.task.keywords.tags);
        let mut tags = Vec::new();
        for tag in written.filter(|_| !step.frame.is_in_handler) {
            let value = match tag.value.holds().any(Holds::PENDING) {
                true => self.play_view(&step.stack).template(&tag.value, OnUndefined::Strict).at(&tag.span)?,
                false => tag.value.clone(),
            };
            tags.extend(value.one_or_many().iter().map(Value::to_shared_text));
        }
        if step.frame.is_in_handler || self.tags.allows(&tags.iter().map(Rc::as_ref).collect::<Vec<_>>()) {
            nodes.push(PlanNode::Task(Rc::new(step)));
        }
        Ok(())
    }

    /// An import's arguments are templated before there is a host.
    fn import_arguments(&self, task: &Task, frame: &Frame) -> Result<Value> {
        let view = self.play_view(&frame.stack_with(&task.keywords, task.keywords.vars.as_ref()));
        let is_inline_variable =
            |key: &Value| task.action.kind == ActionKind::Include && !FILE.contains(&&*key.to_text());
        let written = task.action.args.as_dict().into_iter().flat_map(|args| args.iter());
        let own = written.filter(|(key, _)| !is_inline_variable(key)).map(|(key, value)| (key.clone(), value.clone()));
        view.template(&Value::dict(own.collect()), OnUndefined::Strict).map_err(|error| match error.is_undefined() {
            true => error.help("an import sees no inventory variables or facts; an include does"),
            false => error,
        })
    }

    fn import_tasks(&mut self, task: &Task, frame: &Frame, nodes: &mut Vec<PlanNode>) -> Result<()> {
        let args = self.import_arguments(task, frame)?;
        let (name, span) = included_name(&task.action, &args, FILE)?;
        let mut inner = frame.within(&task.keywords);
        if task.action.kind == ActionKind::Include {
            Rc::make_mut(&mut inner.stack).include_params.push(Rc::new(legacy_params(task, &task.action.args)));
        }
        let folders = search::task_folders(frame, task, &self.store.playbook_dir());
        let file = search::find(self.project.files(), &folders, &name.to_text()).at(span)?;
        nodes.extend(self.plan_file(&file, &task.span, inner)?);
        Ok(())
    }

    pub(super) fn plan_file(&mut self, file: &str, including: &Span, mut frame: Frame) -> Result<Vec<PlanNode>> {
        self.check_depth(file, including, &frame)?;
        frame.enter(including, file);
        frame.search_from(file, &self.store.playbook_dir());
        let steps = self.project.steps(file).at(including)?;
        self.note_loaded(|| Loaded::Tasks(file.to_owned()));
        self.plan(&steps, &Rc::new(frame))
    }

    fn check_depth(&mut self, target: &str, including: &Span, frame: &Frame) -> Result<()> {
        let depth = self.budget().include_depth(frame.links().count() + 1).at(including);
        if (depth.is_ok() && !self.cycles.contains(target)) || frame.links().all(|link| &*link.target != target) {
            return depth;
        }
        self.cycles.insert(target.to_owned());
        let message = format!("`{}` includes itself without end", self.project.files().display(target));
        Err(Error::new(ErrorKind::InvalidPlaybook, message).at(including))
    }

    fn import_role(&mut self, task: &Task, frame: &Frame, nodes: &mut Vec<PlanNode>) -> Result<()> {
        let args = self.import_arguments(task, frame)?;
        let inner = frame.within(&task.keywords);
        let used = self.included_role(task, &args, &inner)?;
        let is_public = args.field("public").and_then(to_bool).unwrap_or(!self.project.config.private_role_vars);
        self.publish_role(&used, is_public);
        self.plan_included_role(&used, inner, nodes)
    }

    /// The role that the arguments of `include_role` or `import_role` ask for.
    pub(super) fn included_role(&mut self, task: &Task, args: &Value, frame: &Frame) -> Result<Rc<RoleUse>> {
        let (name, span) = included_name(&task.action, args, ROLE)?;
        let is_option = |key: &&Value| takes("role_options", &key.to_text(), self.dialect());
        if let Some(key) = args.as_dict().and_then(|args| args.keys().find(|key| !is_option(key))).map(Value::to_text) {
            let error =
                Error::new(ErrorKind::InvalidPlaybook, format!("`{}` has no option `{key}`", task.action.short_name));
            return Err(error.at(task.action.arg_span(&key)).help("a role's variables go under the task's `vars`"));
        }
        let from = |part| args.field(part).map(Value::to_text);
        let flag = |name| args.field(name).and_then(to_bool).unwrap_or(true);
        let inclusion = RoleInclusion {
            entry: EntryFiles {
                tasks: from("tasks_from"),
                handlers: from("handlers_from"),
                defaults: from("defaults_from"),
                vars: from("vars_from"),
            },
            allows_duplicates: flag("allow_duplicates"),
            validates_arguments: flag("rolespec_validate"),
        };
        let keywords = Keywords { vars: task.keywords.vars.clone(), ..Keywords::default() };
        let mention =
            RoleMention { keywords, ..RoleMention::plain(Setting { value: name.clone(), span: span.clone() }) };
        self.use_role(&mention, frame, Some(&inclusion), &[])
    }

    pub(super) fn plan_included_role(
        &mut self,
        used: &Rc<RoleUse>,
        mut frame: Frame,
        nodes: &mut Vec<PlanNode>,
    ) -> Result<()> {
        self.check_depth(&used.role.path, &used.span, &frame)?;
        if let Some(parent) = frame.roles.last().map(|parent| parent.role.clone()) {
            let stack = Rc::make_mut(&mut frame.stack);
            let with_outer = |name: &'static str, own: Value| {
                let outer = stack.include_params.iter().rev().find_map(|layer| layer.get(Name::new(name)));
                let outer = outer.and_then(|outer| outer.value.as_list()).map_or(&[][..], |outer| outer);
                (name, std::iter::once(own).chain(outer.iter().cloned()).collect())
            };
            let names = with_outer("ansible_parent_role_names", parent.full_name());
            let paths = with_outer("ansible_parent_role_paths", parent.path.clone().into());
            stack.include_params.push(Rc::new(Layer::of_magic([names, paths])));
        }
        let outer = std::mem::replace(&mut self.play.handlers.origin, HandlerOrigin::IncludedRole);
        let planned = self.plan_role(used, &frame, nodes);
        self.play.handlers.origin = outer;
        planned
    }

    /// Adds a role's dependencies and tasks to `nodes`, and its handlers to the play's.
    pub(super) fn plan_role(&mut self, used: &Rc<RoleUse>, outer: &Frame, nodes: &mut Vec<PlanNode>) -> Result<()> {
        let (role, playbook_dir) = (&used.role, self.store.playbook_dir());
        let mut frame = self.role_frame(outer, used);
        for dependency in &used.dependencies {
            self.plan_role(dependency, &frame, nodes)?;
        }
        if !role.handlers.is_empty() {
            let mut frame = frame.clone();
            frame.search_from(&format!("{}/handlers/", role.path), &playbook_dir);
            self.add_handlers(&role.handlers, frame)?;
        }
        frame.search_from(&format!("{}/tasks/{}", role.path, used.entry_point), &playbook_dir);
        let frame = Rc::new(frame);
        let mut body = Vec::new();
        if let Some(specification) = role.specification.as_ref().filter(|_| used.validates_arguments) {
            let action = Action::implicit(
                "validate_argument_spec",
                Value::record([]),
                self.play.play.as_ref().map_or(&used.span, |play| &play.span),
            );
            let always = Setting { value: "always".into(), span: specification.span.clone() };
            let about = specification.value.field("short_description").and_then(Value::as_written);
            let about = about.map(|about| format!(" - {about}")).unwrap_or_default();
            let name = format!("Validating arguments against arg spec '{}'{about}", used.entry_point);
            let name = Some(Setting { value: name.into(), span: specification.span.clone() });
            let task = Rc::new(Task::implicit(action, Keywords { name, tags: vec![always], ..Keywords::default() }));
            self.add_if_tags_allow(
                Planned { specification: Some(specification.clone()), ..Planned::new(&task, &frame) },
                &mut body,
            )?;
        }
        body.extend(self.plan(&role.tasks, &frame)?);
        nodes.push(PlanNode::Role { used: used.clone(), body });
        Ok(())
    }
}

/// The arguments that name an included file, and an included role.
pub(super) const FILE: &[&str] = &["file", "_raw_params"];
pub(super) const ROLE: &[&str] = &["name", "role"];

pub(super) fn included_name<'a>(action: &'a Action, args: &'a Value, keys: &[&str]) -> Result<(&'a Value, &'a Span)> {
    let given =
        keys.iter().find_map(|key| Some((args.field(key).filter(|name| !name.is_none())?, action.arg_span(key))));
    given.ok_or_else(|| {
        let message = format!("`{}` needs the argument `{}`", action.short_name, keys[0]);
        Error::new(ErrorKind::InvalidPlaybook, message).at(&action.name.span)
    })
}

/// The bare `include` passes its `vars`, and every argument but the file.
pub(super) fn legacy_params(task: &Task, args: &Value) -> Layer {
    let mut params = task.keywords.vars.as_deref().map(as_include_params).unwrap_or_default();
    for (name, value) in args.as_dict().into_iter().flat_map(|args| args.iter()) {
        if let Some(name) = name.as_str().filter(|name| *name != "_raw_params") {
            params.set(Name::new(name), value.clone(), Some(task.action.arg_span(name).clone()), Rung::IncludeParams);
        }
    }
    params
}
