//! `debug`, `assert`, `fail`, `set_stats`, and the check of a role's arguments.

use kjinja_core::source::{At, Error, ErrorKind, Result, Snippet};
use kjinja_core::value::{Kind, Map, Truth, Value};
use kjinja_jinja::templating;
use kjinja_project::playbooks::{Condition, Setting, Shape};

use super::super::argument_specs;
use super::super::arguments::entries;
use super::{Execution, Reply, argument, check_variable_name, flag};
use crate::vars::{OnUndefined, Taint};

pub(super) fn without_that(args: &Value) -> Value {
    match args.field("that") {
        Some(_) => Value::dict(entries(args).filter(|(key, _)| key.as_str() != Some("that")).collect()),
        None => args.clone(),
    }
}

fn may_be_text(value: &Value) -> bool {
    value.kind().is_none_or(|kind| kind == Kind::Text)
}

impl Execution<'_, '_> {
    pub(super) fn debug(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["msg", "var", "verbosity"])?;
        if args.field("msg").is_some() && args.field("var").is_some() {
            return Err(self.misuse("var", "`debug` takes `msg` or `var`, not both"));
        }
        self.check_shape_of(args, "verbosity", Shape::Number)?;
        if self.runner.dialect().checks_action_arguments {
            self.check_type_of(args, "var", "an expression, without `{{ }}`", may_be_text)?;
        }
        let verbosity = args.field("verbosity").and_then(|level| level.to_text().parse::<i64>().ok()).unwrap_or(0);
        if verbosity > self.view.store.verbosity() {
            let reply = Reply { is_skipped: true, ..Reply::ok() };
            return Ok(reply.with("skipped_reason", "Verbosity threshold not met.").with("skipped", true));
        }
        let Some(Value::Str(expression)) = args.field("var") else {
            return Ok(Reply::ok().with("msg", args.field("msg").cloned().unwrap_or_else(|| "Hello world!".into())));
        };
        let is_templated = matches!(self.step.task.action.arg(&["var"]), Some((_, Value::Pending(_))));
        if is_templated && self.taint().has(Taint::UNSAFE) && self.runner.dialect().debug_spares_unsafe_names {
            return Ok(Reply::ok().with(expression, format!("{{{{{expression}}}}}")));
        }
        let span = self.step.task.action.arg_span("var").clone();
        let value = templating::string(&Snippet::new(format!("{{{{{expression}}}}}"), Some(span)), self.view);
        let value = match value {
            Err(error) if error.is_undefined() => "VARIABLE IS NOT DEFINED!".into(),
            // A name with a dash is shown as undefined rather than refused.
            Err(error) if error.kind == ErrorKind::JinjaSyntax && !self.runner.dialect().typed_results => {
                expression.clone().into()
            }
            value => value?,
        };
        Ok(Reply::ok().with(expression, value))
    }

    pub(super) fn set_stats(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["aggregate", "data", "per_host"])?;
        let data = args.field("data").cloned().unwrap_or_else(|| Value::record([]));
        if data.kind().is_some_and(|kind| kind != Kind::Dict) {
            let error = self.misuse("data", format!("`data` must be a dict, but this is {}", data.describe()));
            return Ok(Reply::failed(error, "The 'data' option needs to be a dictionary/hash".into()));
        }
        for key in entries(&data).map(|(key, _)| key.to_text()) {
            check_variable_name(&key, self.runner.dialect()).at(self.step.task.action.arg_span("data"))?;
        }
        let aggregates = argument(args, &["aggregate"]).is_none() || flag(args, "aggregate");
        let stats = [("data", data), ("per_host", flag(args, "per_host").into()), ("aggregate", aggregates.into())];
        Ok(Reply::ok().with("ansible_stats", Value::record(stats)))
    }

    /// The project's own words, unless they may hold a secret.
    fn quoted(&self, prefix: &str, message: Option<&Value>) -> String {
        let Some(message) = message.filter(|_| !self.taint().has(Taint::SECRET)) else { return prefix.to_owned() };
        let lines = message.one_or_many().iter().map(Value::to_text);
        let words: Vec<_> =
            lines.flat_map(|line| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>()).collect();
        format!("{prefix}: {}", words.join(" "))
    }

    pub(super) fn fail(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["msg"])?;
        let (task, message) = (&self.step.task, args.field("msg"));
        let span = task.keywords.when.last().and_then(Condition::span).unwrap_or(&task.action.name.span);
        let error = Error::new(ErrorKind::Assertion, self.quoted("the project stops here", message)).at(span);
        Ok(Reply::failed(error, message.cloned().unwrap_or_else(|| "Failed as requested from task".into())))
    }

    pub(super) fn assert(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["that", "msg", "fail_msg", "success_msg", "quiet"])?;
        let is_written = self.step.task.action.arg_spans.iter().any(|(name, _)| &**name == "that");
        if !is_written && args.field("that").is_none() && args.rest().is_none() {
            return Err(self.misuse("", "`assert` needs `that`"));
        }
        for name in [if args.field("fail_msg").is_some() { "fail_msg" } else { "msg" }, "success_msg"] {
            self.check_type_of(args, name, "a string or a list of strings", |it| {
                it.one_or_many().iter().all(may_be_text)
            })?;
        }
        if self.runner.dialect().checks_action_arguments {
            self.check_shape_of(args, "quiet", Shape::Flag)?;
        }
        let conditions = self.assertions(args)?;
        let (all, first_false) = self.all_hold(&conditions)?;
        let Some(condition) = first_false.map(|index| &conditions[index]) else {
            let message = args.field("success_msg").cloned().unwrap_or_else(|| "All assertions passed".into());
            let failed = if let Truth::Maybe(cause, _) = all { Truth::Maybe(cause, Some(false)) } else { Truth::No };
            return Ok(Reply { failed, ..Reply::ok() }.with("msg", message));
        };
        let message = argument(args, &["fail_msg", "msg"]);
        let span = condition.span().unwrap_or(&self.step.task.action.name.span);
        let error = Error::new(ErrorKind::Assertion, self.quoted("this assertion fails", message)).at(span);
        let reply = Reply::failed(error, message.cloned().unwrap_or_else(|| "Assertion failed".into()));
        Ok(reply.with("assertion", condition.as_written()).with("evaluated_to", false))
    }

    /// `that` as written, or the list that a template gives for it.
    fn assertions(&self, args: &Value) -> Result<Vec<Condition>> {
        let action = &self.step.task.action;
        let listed = match &action.assertions[..] {
            [Condition::Expression(only)] if only.text.trim_start().starts_with("{{") => {
                templating::string(only, self.view).ok().filter(|given| given.as_list().is_some())
            }
            [] => args.field("that").cloned(),
            _ => None,
        };
        let Some(listed) = listed else { return Ok(action.assertions.clone()) };
        let span = action.arg_span("that");
        let condition = |value: &Value| match value.as_str() {
            Some(text) => Condition::Expression(Snippet::new(text, Some(span.clone()))),
            None => Condition::Constant(Setting { value: value.clone(), span: span.clone() }),
        };
        let known = listed.one_or_many().iter().filter(|it| !it.has_unknown());
        Ok(known.map(condition).collect())
    }

    pub(super) fn validate_arguments(&mut self, args: &Value) -> Result<Reply> {
        let (options, mut provided) = match &self.step.specification {
            Some(specification) => {
                let params = self.step.frame.roles.last().and_then(|used| used.params.as_deref());
                let names = params.into_iter().flat_map(|params| params.definitions.keys()).map(|name| name.text());
                let options = specification.value.field("options").cloned().unwrap_or_default();
                (self.view.template(&options, OnUndefined::AsWritten)?, self.values_of(names.map(Value::from))?)
            }
            None => {
                let options =
                    args.field("argument_spec").ok_or_else(|| self.misuse("", "this task needs `argument_spec`"))?;
                (options.clone(), entries(&args.field("provided_arguments").cloned().unwrap_or_default()).collect())
            }
        };
        for (name, value) in self.values_of(entries(&options).map(|(name, _)| name))? {
            provided.entry(name).or_insert(value);
        }
        let faults = argument_specs::validate(&options, &provided, self.runner.dialect());
        let context = match self.step.frame.roles.last().filter(|_| self.step.specification.is_some()) {
            Some(used) => Value::record([
                ("type", "role".into()),
                ("name", (*used.role.name).into()),
                ("argument_spec_name", used.entry_point.as_str().into()),
                ("path", (*used.role.path).into()),
            ]),
            None => args.field("validate_args_context").cloned().unwrap_or_else(|| Value::record([])),
        };
        if faults.is_empty() {
            return Ok(Reply::ok()
                .with("msg", "The arg spec validation passed")
                .with("validate_args_context", context));
        }
        let whose = self
            .step
            .frame
            .role_name()
            .map_or("the arguments".to_owned(), |role| format!("the arguments of the role `{role}`"));
        let error =
            Error::new(ErrorKind::Assertion, format!("{whose} do not fit their specification: {}", faults.join("; ")));
        let message = format!("Validation of arguments failed:\n{}", faults.join("\n"));
        let span = self
            .step
            .frame
            .roles
            .last()
            .filter(|_| self.step.task.is_implicit)
            .map_or(&self.step.task.span, |used| &used.span);
        Ok(Reply::failed(error.at(span), message.into())
            .with("argument_errors", faults.into_iter().collect::<Value>())
            .with("argument_spec_data", options)
            .with("validate_args_context", context))
    }

    /// The variables of these names that are set.
    fn values_of(&self, names: impl Iterator<Item = Value>) -> Result<Map> {
        let mut values = Map::default();
        for name in names {
            if let Some(value) = self.view.get(&name.to_text())? {
                value.wholly_defined()?;
                values.insert(name, value);
            }
        }
        Ok(values)
    }
}
