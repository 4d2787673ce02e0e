//! A task's module and its arguments, in every form that they can be written in.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::key_value;
use kjinja_core::source::{Result, Span};
use kjinja_core::value::{Map, Value};
use kjinja_core::yaml::{Node, NodeKind};
use kjinja_modules::{builtin_name, traits_of};

use super::{Condition, Keywords, Setting, grammar, invalid};

/// The actions that the engine carries out itself. A host would carry out the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Module,
    AddHost,
    Assert,
    Debug,
    Fail,
    GatherFacts,
    GroupBy,
    ImportRole,
    ImportTasks,
    Include,
    IncludeRole,
    IncludeTasks,
    IncludeVars,
    Meta,
    Pause,
    SetFact,
    SetStats,
    Setup,
    Template,
    ValidateArguments,
}

impl ActionKind {
    pub fn of(name: &str) -> Self {
        match builtin_name(name).unwrap_or_default() {
            "add_host" => Self::AddHost,
            "assert" => Self::Assert,
            "debug" => Self::Debug,
            "fail" => Self::Fail,
            "gather_facts" => Self::GatherFacts,
            "group_by" => Self::GroupBy,
            "import_role" => Self::ImportRole,
            "import_tasks" => Self::ImportTasks,
            "include" => Self::Include,
            "include_role" => Self::IncludeRole,
            "include_tasks" => Self::IncludeTasks,
            "include_vars" => Self::IncludeVars,
            "meta" => Self::Meta,
            "pause" => Self::Pause,
            "set_fact" => Self::SetFact,
            "set_stats" => Self::SetStats,
            "setup" => Self::Setup,
            "template" => Self::Template,
            "validate_argument_spec" => Self::ValidateArguments,
            _ => Self::Module,
        }
    }

    /// Whether a specification says which arguments it takes.
    pub fn has_specification(self) -> bool {
        matches!(
            self,
            Self::Module | Self::Assert | Self::Debug | Self::Fail | Self::Pause | Self::Setup | Self::Template
        )
    }

    /// Whether it only brings in other tasks.
    pub fn is_inclusion(self) -> bool {
        matches!(self, Self::ImportRole | Self::ImportTasks | Self::Include | Self::IncludeRole | Self::IncludeTasks)
    }
}

#[derive(Debug)]
pub struct Action {
    pub kind: ActionKind,
    /// As written. It may be a template.
    pub name: Setting,
    /// Without its collection.
    pub short_name: Rc<str>,
    /// A dict, with a free-form part as `_raw_params`.
    pub args: Value,
    /// A template that gives further arguments, weaker than `args`.
    pub more_args: Option<Setting>,
    /// Where each argument that has a place of its own is written.
    pub arg_spans: Vec<(Rc<str>, Span)>,
    /// What `assert` checks, unless a template gives it.
    pub assertions: Vec<Condition>,
    /// The keywords that an include gives to its tasks.
    pub apply: Option<Keywords>,
}

impl Action {
    /// An action that Ansible adds by itself.
    pub fn implicit(name: &str, args: Value, span: &Span) -> Self {
        Self { args, ..Self::named(Setting { value: name.into(), span: span.clone() }) }
    }

    fn named(name: Setting) -> Self {
        let written = name.value.as_written().unwrap_or_default();
        Self {
            kind: ActionKind::of(written),
            short_name: written.rsplit('.').next().unwrap_or_default().into(),
            name,
            args: Value::None,
            more_args: None,
            arg_spans: Vec::new(),
            assertions: Vec::new(),
            apply: None,
        }
    }

    /// `module: arguments`, with the task's `args` keyword.
    pub(super) fn parse(module: &Node, arguments: &Node, args: Option<&Node>) -> Result<Self> {
        let mut builder = ActionBuilder::new(Setting::of(module), args)?;
        builder.add(arguments)?;
        builder.finish()
    }

    /// The value of `action` or `local_action`: `module arguments`, or a dict with a `module` key.
    pub(super) fn parse_keyword(node: &Node, args: Option<&Node>) -> Result<Self> {
        let line = node.get("module").unwrap_or(node);
        let text = line.as_str().ok_or_else(|| invalid("this action names no module", &node.span))?.trim();
        let name_end = if text.starts_with("{{") { text.find("}}").map(|end| end + 2) } else { text.find([' ', '\n']) };
        let (name, rest) = text.split_at(name_end.unwrap_or(text.len()));
        let name = Setting { value: Value::written(name, || Some(line.span.clone())), span: line.span.clone() };
        let mut builder = ActionBuilder::new(name, args)?;
        builder.add_text(rest.trim_start(), &line.span)?;
        for (key, value) in node.entries() {
            match key.as_str() {
                Some("module") => {}
                Some("args") => builder.add(value)?,
                _ => builder.add_entry(key, value)?,
            }
        }
        builder.finish()
    }

    /// Refuses the options of an include or import that Ansible would not load.
    pub(super) fn check_inclusion_options(&self, dialect: &Dialect) -> Result<()> {
        let (place, names) = match self.kind {
            ActionKind::IncludeTasks | ActionKind::ImportTasks => ("task_options", ["file", "_raw_params"]),
            ActionKind::IncludeRole | ActionKind::ImportRole => ("role_options", ["name", "role"]),
            _ => return Ok(()),
        };
        for (key, value) in self.args.as_dict().into_iter().flat_map(|args| args.iter()) {
            let option = key.to_text();
            let is_for_includes_only = match &*option {
                "apply" | "rescuable" => true,
                "public" => !dialect.has_public_imports,
                _ => false,
            };
            let is_import = matches!(self.kind, ActionKind::ImportTasks | ActionKind::ImportRole);
            if !grammar::takes(place, &option, dialect) || is_import && is_for_includes_only {
                let error = invalid(format!("`{}` has no option `{option}`", self.short_name), self.arg_span(&option));
                return Err(match grammar::nearest(place, &option, dialect) {
                    Some(meant) => error.help(format!("did you mean `{meant}`?")),
                    None if option == "_raw_params" => error.help("give the role as `name`"),
                    None if is_for_includes_only => error,
                    None => error.help("variables go under the task's `vars`"),
                });
            }
            if option.ends_with("_from") && value.as_written().is_none() {
                return Err(invalid(format!("`{option}` must be text"), self.arg_span(&option)));
            }
        }
        if self.arg(&names).is_none() && self.more_args.is_none() {
            return Err(invalid(format!("`{}` needs the argument `{}`", self.short_name, names[0]), &self.name.span));
        }
        Ok(())
    }

    pub fn arg_span(&self, name: &str) -> &Span {
        self.arg_spans.iter().find(|(key, _)| &**key == name).map_or(&self.name.span, |(_, span)| span)
    }

    /// The first of these arguments that is written, with its name.
    pub fn arg<'a>(&self, names: &[&'a str]) -> Option<(&'a str, &Value)> {
        names.iter().find_map(|name| Some((*name, self.args.field(name)?)))
    }
}

struct ActionBuilder {
    action: Action,
    args: Map,
}

impl ActionBuilder {
    fn new(name: Setting, args: Option<&Node>) -> Result<Self> {
        let mut builder = Self { action: Action::named(name), args: Map::default() };
        match args.map(|node| (node, &node.kind)) {
            Some((node, NodeKind::Scalar(Value::Pending(_)))) => builder.action.more_args = Some(Setting::of(node)),
            Some((node, NodeKind::Map(_))) => builder.add(node)?,
            Some((node, _)) if !node.is_null() => {
                return Err(invalid("`args` must be a dict, or a template that gives one", &node.span));
            }
            _ => {}
        }
        Ok(builder)
    }

    fn takes_a_command(&self) -> bool {
        traits_of(&self.action.short_name).has("command")
    }

    fn add(&mut self, node: &Node) -> Result<()> {
        match node.as_str() {
            Some(text) => self.add_text(text, &node.span),
            None if node.is_map() || node.is_null() => {
                node.entries().iter().try_for_each(|(key, value)| self.add_entry(key, value))
            }
            None => {
                let (module, what) = (&self.action.short_name, node.describe());
                Err(invalid(format!("the arguments of `{module}` must be a dict or text, not {what}"), &node.span))
            }
        }
    }

    fn add_entry(&mut self, key: &Node, value: &Node) -> Result<()> {
        match (self.action.kind, key.as_str()) {
            (ActionKind::IncludeTasks | ActionKind::IncludeRole, Some("apply")) => {
                if !value.is_map() {
                    return Err(invalid("`apply` must be a dict of keywords", &key.span));
                }
                self.action.apply = Some(Keywords::of_block(value)?);
                return Ok(());
            }
            (ActionKind::Assert, Some("that")) if !value.is_null() => {
                self.action.assertions = Condition::list(value);
                self.action.arg_spans.push(("that".into(), value.span.clone()));
                return Ok(());
            }
            (_, Some(name)) => self.action.arg_spans.push((name.into(), value.span.clone())),
            _ => {}
        }
        self.args.insert(key.to_value(), value.to_value());
        Ok(())
    }

    fn add_text(&mut self, text: &str, span: &Span) -> Result<()> {
        let parsed = key_value::parse(text, Some(span), self.takes_a_command())?;
        for (name, value) in parsed.pairs {
            self.action.arg_spans.push((name.clone(), span.clone()));
            self.args.insert(name.into(), value);
        }
        let Some(free_form) = parsed.free_form else { return Ok(()) };
        use ActionKind::{AddHost, GroupBy, IncludeVars, Meta, SetFact};
        let kind = self.action.kind;
        let is_template = matches!(free_form, Value::Pending(_));
        if self.takes_a_command() || kind.is_inclusion() || matches!(kind, IncludeVars | Meta) {
            self.action.arg_spans.push(("_raw_params".into(), span.clone()));
            self.args.insert("_raw_params".into(), free_form);
        } else if is_template && !matches!(self.action.name.value, Value::Pending(_)) {
            self.action.more_args = Some(Setting { value: free_form, span: span.clone() });
        } else if matches!(kind, AddHost | GroupBy | SetFact) || matches!(self.action.name.value, Value::Pending(_)) {
            self.args.insert("_raw_params".into(), free_form);
        } else {
            let message = format!("`{}` takes only `name=value` arguments", self.action.short_name);
            return Err(
                invalid(message, span).help("quote a value that holds spaces, or write the arguments as a dict")
            );
        }
        Ok(())
    }

    fn finish(self) -> Result<Action> {
        Ok(Action { args: Value::dict(self.args), ..self.action })
    }
}
