//! Evaluates filters, tests and calls.

use kjinja_core::source::{Budget, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::methods::{self, Method};
use kjinja_core::value::{Dict, Kind, List, Undefined, Value, has_template_markers, ops};

use super::expressions::size_in_steps;
use super::functions::Function;
use super::loops::LoopState;
use super::macros::Closure;
use super::{Evaluator, Need};
use crate::jinja::Args;
use crate::jinja::tree::{Argument, Expr, ExprKind, Extent, Passing, PluginCall};

/// The filters that take an undefined value as an answer.
const GUARDS: [&str; 3] = ["default", "d", "mandatory"];

/// The arguments of a call, or the unknown that hides how many there are.
type Arguments = std::result::Result<Args, Value>;

impl Args {
    fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    fn first_undefined(&self) -> Option<&Value> {
        self.values().find(|value| value.is_undefined() && !value.is_blank())
    }
}

/// Whether a value stands for a failure that no guard catches, so that filters and tests hand it on.
fn is_failure(value: &Value) -> bool {
    matches!(value, Value::Undefined(it) if matches!(&**it, Undefined::Failed(error) if !error.is_undefined()))
}

/// Filters that are meant for a list, and take text as a list of its characters.
const WALKING_FILTERS: [&str; 7] = ["join", "map", "select", "reject", "unique", "sort", "difference"];

impl Evaluator<'_> {
    fn arguments(&mut self, arguments: &[Argument]) -> Result<Arguments> {
        let mut args = Args::default();
        for Argument { passing, value: expr } in arguments {
            let is_spread = matches!(passing, Passing::Spread | Passing::SpreadNamed);
            let value = self.value(expr, if is_spread { Need::Operand } else { Need::Anything })?;
            match (passing, value.doubt()) {
                (Passing::Positional, _) => args.positional.push(value),
                (Passing::Named(name), _) => args.named.push((name.clone(), value)),
                (_, Some(unknown)) => return Ok(Err(unknown.derived().into())),
                _ => spread(&mut args, passing, &value, self.budget)
                    .map_err(|it| self.blame(it, expr.at, &[(&value, expr)]))?,
            }
        }
        Ok(Ok(args))
    }

    pub(super) fn filter(&mut self, input: &Expr, filter: &PluginCall, need: Need) -> Result<Value> {
        // Only on a way that may not be taken does it matter who raises an undefined input: there, the way must.
        let is_choice = matches!(input.kind, ExprKind::Choice { .. } | ExprKind::And(..) | ExprKind::Or(..));
        let is_raised = need != Need::Anything || !self.dialect.undefined_flows;
        let is_needed = is_choice && is_raised && !GUARDS.contains(&filter.short_name());
        let value = self.value(input, if is_needed { Need::Operand } else { Need::Anything })?;
        if is_raised && !self.doubtful_undefineds.is_empty() && !GUARDS.contains(&filter.short_name()) {
            self.use_doubtful_undefineds(&value);
        }
        self.apply(filter, value, Some(input), need)
    }

    pub(super) fn apply(
        &mut self,
        filter: &PluginCall,
        value: Value,
        input: Option<&Expr>,
        need: Need,
    ) -> Result<Value> {
        let args = match self.arguments(&filter.arguments)? {
            Ok(args) => args,
            Err(unknown) => return Ok(unknown),
        };
        let name = filter.short_name();
        let passes_blank = self.dialect.guards_pass_blanks && GUARDS.contains(&name) && args.values().count() < 2;
        if (passes_blank && value.is_blank()) || is_failure(&value) {
            return Ok(value);
        }
        if let Some(input) = input.filter(|_| matches!(value, Value::Str(_)) && WALKING_FILTERS.contains(&name)) {
            self.note_walk(&value, input);
        }
        let blame = |this: &Self, error| this.blame(error, filter.at, input.map(|input| (&value, input)).as_slice());
        let fallback = value.as_unknown().and_then(|_| args.first_undefined().cloned());
        let result = match self.scope.filter(&filter.name, value.clone(), args) {
            Ok(result) => result,
            Err(error) => return self.deferred(blame(self, error)),
        };
        if let (Some(Value::Undefined(fallback)), Value::Unknown(unknown)) = (fallback, &value)
            && need != Need::Anything
            && result.as_unknown().is_some()
            && (unknown.may_be_undefined || name == "ternary")
        {
            let doubt = self.doubt_within(input.map_or(filter.at, |input| input.at), None);
            self.scope.doubtful_failure(fallback.error(), doubt);
        }
        let is_built = !GUARDS.contains(&name) && !self.budget.growth.has_made(&result);
        self.placed(self.budget.spend(1 + if is_built { size_in_steps(&result) } else { 0 }), filter.at)?;
        let result = match result {
            Value::Undefined(it) if it.error().place.is_none() => Undefined::Failed(blame(self, it.error())).into(),

            _ if GUARDS.contains(&name) || name == "ternary" => result,
            _ => self.distinct(result, &value),
        };
        self.bounded(result, filter.at)
    }

    pub(super) fn note_walk(&self, value: &Value, expr: &Expr) {
        if value.as_str().is_some_and(|text| text.len() > 1) && !matches!(expr.kind, ExprKind::Literal(_)) {
            self.scope.walked_text(value, self.place(expr.at));
        }
    }

    pub(super) fn test(&mut self, input: &Expr, test: &PluginCall) -> Result<Value> {
        let value = self.value(input, Need::Anything)?;
        self.arguments(&test.arguments)?.map_or_else(Ok, |args| {
            if self.dialect.defers_failures && is_failure(&value) {
                return Ok(value.clone());
            }
            let answer = self.scope.test(&test.name, value.clone(), args);
            answer.or_else(|error| self.deferred(self.blame(error, test.at, &[(&value, input)])))
        })
    }

    /// `caller` is the body of a `call` block.
    pub(super) fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        caller: Option<Value>,
        at: Extent,
        need: Need,
    ) -> Result<Value> {
        self.placed(self.budget.spend(1), at)?;
        let function = match &callee.kind {
            ExprKind::Attribute(owner_expr, key) => {
                let owner = self.owner(owner_expr, need)?;
                let name = key.as_str().unwrap_or_default();
                if self.has_method(&owner, name) {
                    return self.with_arguments(arguments, false, at, |this, args, is_secret| {
                        this.method(owner, name, args, is_secret, owner_expr, at)
                    });
                }
                self.member(ops::attribute(&owner, key, self.dialect), &owner, owner_expr, callee.at)?
            }
            ExprKind::Name(name) => match self.name(*name, callee.at)? {
                // A file that could not be read may set any name, but hardly that of a function.
                Value::Unknown(unknown) if unknown.may_be_undefined => Function::named(&name.text(), self.conventions)
                    .map_or(Value::Unknown(unknown), Function::into_value),
                value => value,
            },
            _ => self.value(callee, Need::Anything)?,
        };
        let outcome = self.call_value(&function, arguments, caller, callee, at);
        self.placed(outcome, at)
    }

    fn has_method(&self, owner: &Value, name: &str) -> bool {
        match owner {
            Value::Undefined(_) => false,
            Value::Unknown(_) => true,
            Value::Object(object) if !object.is_mapping() => {
                super::functions::has_method(owner, name) || methods::exists(owner, name)
            }
            _ => ops::own_attribute(owner, name, self.dialect).is_some_and(|it| it.as_object::<Method>().is_some()),
        }
    }

    /// Calls with the arguments, and whether they are secret. Where undefined values flow, one may be the result.
    fn with_arguments(
        &mut self,
        arguments: &[Argument],
        takes_undefined: bool,
        at: Extent,
        call: impl FnOnce(&mut Self, Args, bool) -> Result<Value>,
    ) -> Result<Value> {
        let (args, is_secret) = self.watching_secrets(|this| this.arguments(arguments))?;
        args.map_or_else(Ok, |args| match args.first_undefined() {
            Some(undefined) if self.dialect.undefined_flows && !takes_undefined => Ok(undefined.clone()),
            _ => call(self, args, is_secret).or_else(|error| self.deferred(self.blame(error, at, &[]))),
        })
    }

    fn call_value(
        &mut self,
        function: &Value,
        arguments: &[Argument],
        caller: Option<Value>,
        callee: &Expr,
        at: Extent,
    ) -> Result<Value> {
        if let Some(closure) = function.as_object::<Closure>() {
            return self.with_arguments(arguments, true, at, |this, mut args, is_secret| {
                args.named.extend(caller.map(|caller| ("caller".into(), caller)));
                let call = |this: &mut Self| this.call_macro(closure, args, is_secret, at);
                this.unless_endless(closure.address(), at, call).map(|(Ok(value) | Err(value))| value)
            });
        }
        if let Some(Function::OfScope(name)) = function.as_object() {
            return self.call_scope(name, arguments, at);
        }
        match function {
            Value::Undefined(_) if self.dialect.undefined_flows => Ok(function.clone()),
            Value::Undefined(undefined) => Err(undefined.error()),
            Value::Unknown(unknown) => self.with_arguments(arguments, true, at, |_, _, _| Ok(unknown.derived().into())),
            _ => self.with_arguments(arguments, false, at, |this, args, is_secret| {
                if let Some(method) = function.as_object::<Method>() {
                    this.method(method.receiver.clone(), &method.name, args, is_secret, callee, at)
                } else if let Some(state) = function.as_object::<LoopState>() {
                    this.call_loop(state, args, is_secret, at)
                } else if let Some(function) = function.as_object::<Function>() {
                    this.has_secret_cell |= is_secret;
                    let result = this.call_function(function, args, at)?;
                    this.bounded(result, at)
                } else {
                    let message = format!("this is {}, so it cannot be called", function.describe());
                    Err(this.blame(function.blame(ErrorKind::Type, message), at, &[(function, callee)]))
                }
            }),
        }
    }

    /// Calls one of the scope's functions. Their plain arguments may hold templates of their own.
    fn call_scope(&mut self, name: &str, arguments: &[Argument], at: Extent) -> Result<Value> {
        let mut args = match self.arguments(arguments)? {
            Ok(args) => args,
            Err(unknown) => return Ok(unknown),
        };
        let plain = arguments.iter().take_while(|argument| argument.passing == Passing::Positional);
        for (argument, value) in plain.zip(&mut args.positional) {
            let mut literals = Vec::new();
            argument.value.walk(&mut |expr| {
                if let ExprKind::Nested(template) = &expr.kind {
                    literals.push(template);
                }
            });
            let is_built = matches!(argument.value.kind, ExprKind::Concat(_) | ExprKind::Binary(..));
            if !(literals.is_empty() || (is_built && self.dialect.trusted_templates)) {
                *value = self.flowing(self.expanded(value, &literals, argument.value.at))?;
            }
        }
        let Some(result) = self.scope.function(name, args) else { bail!(UndefinedVariable, "`{name}` is undefined") };
        result.map_or_else(|error| self.deferred(self.blame(error, at, &[])), |value| self.own_copy(value))
    }

    /// A value with the templates in its strings evaluated. `literals` are the ones that were written as they are.
    fn expanded(&self, value: &Value, literals: &[&std::rc::Rc<Snippet>], at: Extent) -> Result<Value> {
        let inner = |value: &Value| self.expanded(value, literals, at);
        Ok(match value {
            Value::Str(text) => match literals.iter().find(|literal| literal.text == *text) {
                Some(literal) => self.conventions.expanded(literal)?,
                None if self.dialect.trusted_templates || !has_template_markers(text) => value.clone(),
                None => self.conventions.expanded(&Snippet::new(text.clone(), self.place(at).span()))?,
            },
            Value::List(list) => {
                List::new(list.iter().map(inner).collect::<Result<_>>()?, list.kind, list.rest().cloned()).into()
            }
            Value::Dict(dict) => {
                let entries = dict.iter().map(|(key, value)| Ok((key.clone(), inner(value)?)));
                Dict::new(entries.collect::<Result<_>>()?, dict.rest().cloned()).into()
            }
            Value::Unknown(unknown) => unknown.derived().into(),
            _ => value.clone(),
        })
    }

    fn method(
        &mut self,
        receiver: Value,
        name: &str,
        args: Args,
        is_secret: bool,
        owner: &Expr,
        at: Extent,
    ) -> Result<Value> {
        if super::functions::has_method(&receiver, name) {
            let result = self.call_own_method(&receiver, name, args);
            return self.placed(result, at);
        }
        let may_change = matches!(receiver, Value::List(_) | Value::Dict(_) | Value::Unknown(_));
        if may_change && methods::is_mutating(name) && receiver.kind() != Some(Kind::Text) {
            self.has_secret_cell |= is_secret;
            let result = self.mutate(receiver, name, &args, at);
            return self.placed(result, at);
        }
        // Every other method would use its arguments, whatever an unknown receiver turns out to be.
        if let Some(undefined) = args.first_undefined().filter(|_| receiver.as_unknown().is_some() && name != "get") {
            undefined.defined()?;
        }
        let receiver = if name == "get" { self.latest(receiver) } else { self.up_to_date(receiver)? };
        let result = methods::call(&receiver, name, &args.positional, &args.named, self.dialect, self.budget);
        let result = self.member(result, &receiver, owner, at)?;
        self.scope.built(&result, &|| args.values().chain([&receiver]).cloned().collect())?;
        self.bounded(self.distinct(result, &receiver), at)
    }
}

fn spread(args: &mut Args, passing: &Passing, value: &Value, budget: &Budget) -> Result<()> {
    if *passing == Passing::Spread {
        args.positional.extend_from_slice(&ops::iterate(value, budget)?);
        return Ok(());
    }
    if value.kind() != Some(Kind::Dict) {
        return Err(value.wrong_type("**", "a dict"));
    }
    let given = args.named.len();
    for (key, entry) in ops::entries(value, "**")? {
        let Value::Str(name) = key else { return Err(key.wrong_type("**", "strings as keys")) };
        if args.named[..given].iter().any(|(other, _)| *other == name) {
            bail!(Type, "the argument `{name}` is given twice");
        }
        args.named.push((name, entry));
    }
    Ok(())
}
