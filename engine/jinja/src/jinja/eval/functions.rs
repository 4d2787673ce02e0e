//! Jinja's own functions, and the objects that they make.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Result, bail};
use kjinja_core::value::{Kind, Map, Name, Object, Unknown, Value, lift, ops};
use rustc_hash::FxBuildHasher;

use super::loops::LoopState;
use super::names::{Cell, content};
use super::{Conventions, Evaluator};
use crate::jinja::Args;
use crate::jinja::tree::Extent;

#[derive(Debug)]
pub(super) enum Function {
    Range,
    Dict,
    Namespace,
    Cycler,
    Joiner,
    Lipsum,
    /// What `joiner()` gives: the separator, and what the next call returns.
    Separator(Rc<Cell>, Rc<Cell>),
    /// A block, as `self.name` or `super` gives it: how many of its overrides to pass over.
    Block(Name, usize),
    /// `self`.
    Blocks,
    OfScope(Rc<str>),
}

impl Function {
    pub fn named(name: &Rc<str>, conventions: &dyn Conventions) -> Option<Self> {
        Some(match &**name {
            "range" => Self::Range,
            "dict" => Self::Dict,
            "namespace" => Self::Namespace,
            "cycler" => Self::Cycler,
            "joiner" => Self::Joiner,
            "lipsum" => Self::Lipsum,
            "self" => Self::Blocks,
            _ => return conventions.has_function(name).then(|| Self::OfScope(name.clone())),
        })
    }

    pub fn into_value(self) -> Value {
        Value::Object(Rc::new(self))
    }
}

impl Object for Function {
    fn describe(&self) -> &'static str {
        "a function of Jinja's"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(match (self, key.as_str()) {
            (Self::Blocks, Some(name)) => Some(Self::Block(Name::new(name), 0).into_value()),
            (Self::Block(name, skipped), Some("super")) => Some(Self::Block(*name, skipped + 1).into_value()),
            _ => None,
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        let class = match self {
            Self::Range => "range",
            Self::Dict => "dict",
            Self::Namespace => "jinja2.utils.Namespace",
            Self::Cycler => "jinja2.utils.Cycler",
            Self::Joiner => "jinja2.utils.Joiner",
            _ => return "<function>".to_owned(),
        };
        format!("<class '{class}'>")
    }
}

#[derive(Debug, Default)]
pub(super) struct Namespace {
    fields: RefCell<IndexMap<Value, Rc<Cell>, FxBuildHasher>>,
    /// Stands for the fields that an unknown dict gave it.
    rest: Option<Rc<Unknown>>,
}

impl Object for Namespace {
    fn describe(&self) -> &'static str {
        "a namespace"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let field = self.fields.borrow().get(key).and_then(|cell| cell.borrow().clone());
        Ok(field.or_else(|| self.rest.as_ref().map(|rest| rest.member(key).into())))
    }

    /// Other objects are left out, since they may hold this one.
    fn repr(&self) -> String {
        let fields = self.fields.borrow();
        let fields = fields.iter().map(|(key, cell)| (key.clone(), content(cell)));
        let plain = fields.filter(|(_, value)| !value.holds().any(kjinja_core::value::Holds::OBJECT));
        format!("<Namespace {}>", Value::dict(plain.collect()).to_repr())
    }
}

#[derive(Debug)]
struct Cycler {
    items: Rc<Cell>,
    position: Rc<Cell>,
}

impl Cycler {
    fn current(&self) -> Result<Value> {
        pick(content(&self.items).as_list().map_or(&[], |items| items), &content(&self.position))
    }
}

impl Object for Cycler {
    fn describe(&self) -> &'static str {
        "a cycler"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        match key.as_str() {
            Some("current") => self.current().map(Some),
            Some("items") => Ok(Some(content(&self.items))),
            _ => Ok(None),
        }
    }
}

/// The item that is due after `turns` turns through the items.
pub(super) fn pick(items: &[Value], turns: &Value) -> Result<Value> {
    if items.is_empty() {
        bail!(Type, "there is nothing to cycle through");
    }
    let due = |turns: &Value| items[turns.as_int().unwrap_or(0).unsigned_abs() as usize % items.len()].clone();
    let Some(unknown) = turns.as_unknown() else { return Ok(due(turns)) };
    Ok(unknown.derived().usually(unknown.usual.as_ref().and_then(|turns| due(turns).usual())).into())
}

/// Whether this is a method of one of the evaluator's own objects.
pub(super) fn has_method(owner: &Value, name: &str) -> bool {
    match name {
        "next" | "reset" | "__next__" => owner.as_object::<Cycler>().is_some(),
        "cycle" | "changed" => owner.as_object::<LoopState>().is_some(),
        _ => false,
    }
}

impl Evaluator<'_> {
    pub(super) fn call_function(&mut self, function: &Function, args: Args, at: Extent) -> Result<Value> {
        let has_names = !args.named.is_empty();
        match function {
            Function::Range if !has_names => lift(&args.positional, Some(Kind::List), |bounds| self.range(bounds)),
            Function::Dict => dict(args, "dict"),
            Function::Namespace => self.namespace(args),
            Function::Cycler if !has_names => {
                pick(&args.positional, &0.into())?;
                let items = self.bounded(Value::tuple(args.positional), at)?;
                let (items, position) = (self.new_cell(Some(items))?, self.new_cell(Some(0.into()))?);
                Ok(Value::Object(Rc::new(Cycler { items, position })))
            }
            Function::Joiner => {
                let separator = match (&args.positional[..], &args.named[..]) {
                    ([], []) => ", ".into(),
                    ([separator], []) => separator.clone(),
                    ([], [(name, separator)]) if &**name == "sep" => separator.clone(),
                    _ => bail!(Type, "`joiner` takes one argument, `sep`"),
                };
                Ok(Function::Separator(self.new_cell(Some(separator))?, self.new_cell(Some("".into()))?).into_value())
            }
            Function::Lipsum => Ok(Unknown::new("lipsum", self.place(at).span()).of_kind(Kind::Text).into()),
            Function::Separator(separator, next) if !has_names && args.positional.is_empty() => {
                let due = content(next);
                self.set_cell(next, content(separator));
                Ok(due)
            }
            Function::Block(name, skipped) => self.block_value(*name, *skipped, at),
            _ => bail!(Type, "this function does not take these arguments"),
        }
    }

    fn range(&self, bounds: &[Value]) -> Result<Value> {
        let bounds = bounds.iter().map(|bound| bound.as_int().ok_or_else(|| bound.wrong_type("range", "integers")));
        match bounds.collect::<Result<Vec<_>>>()?[..] {
            [stop] => ops::range(0, stop, 1, self.budget),
            [start, stop] => ops::range(start, stop, 1, self.budget),
            [start, stop, step] => ops::range(start, stop, step, self.budget),
            _ => bail!(Type, "`range` takes one to three integers"),
        }
    }

    fn namespace(&mut self, args: Args) -> Result<Value> {
        let fields = dict(args, "namespace")?;
        let namespace = Namespace { rest: fields.doubt().cloned(), ..Namespace::default() };
        for (key, value) in fields.as_dict().into_iter().flat_map(|fields| fields.iter()) {
            namespace.fields.borrow_mut().insert(key.clone(), self.new_cell(Some(value.clone()))?);
        }
        Ok(Value::Object(Rc::new(namespace)))
    }

    pub(super) fn set_field(&mut self, namespace: &Namespace, name: &Rc<str>, value: Value) -> Result<()> {
        let key = Value::Str(name.clone());
        let known = namespace.fields.borrow().get(&key).cloned();
        let cell = known.map_or_else(|| self.new_cell(None), Ok)?;
        self.set_cell(&cell, value);
        namespace.fields.borrow_mut().insert(key, cell);
        Ok(())
    }

    pub(super) fn call_own_method(&mut self, receiver: &Value, name: &str, args: Args) -> Result<Value> {
        match (receiver.as_object::<Cycler>(), receiver.as_object::<LoopState>()) {
            (_, Some(state)) if name == "cycle" => pick(&args.positional, &state.index0()),
            (_, Some(state)) => self.changed(state, Value::tuple(args.positional)),
            (Some(cycler), _) if args.positional.is_empty() && args.named.is_empty() => {
                let next = ops::binary(ops::Operator::Add, &content(&cycler.position), &1.into(), self.budget)?;
                let (result, position) =
                    if name == "reset" { (Value::None, 0.into()) } else { (cycler.current()?, next) };
                self.set_cell(&cycler.position, position);
                Ok(result)
            }
            _ => bail!(Type, "`{name}` takes no arguments"),
        }
    }
}

/// Python's `dict()`.
fn dict(args: Args, user: &str) -> Result<Value> {
    let build = |entries: Map| {
        let named = args.named.iter().map(|(name, value)| (Value::Str(name.clone()), value.clone()));
        Value::dict(entries.into_iter().chain(named).collect())
    };
    let source = match &args.positional[..] {
        [] => return Ok(build(Map::default())),
        [source] => source,
        _ => bail!(Type, "`{user}` takes at most one argument without a name"),
    };
    let has_unknown_key = |pair: &Value| {
        pair.doubt().is_some() || pair.as_list().and_then(|pair| pair.first()).is_some_and(Value::has_unknown)
    };
    if source.as_unknown().is_some() || source.as_list().is_some_and(|pairs| pairs.iter().any(has_unknown_key)) {
        return lift(&args.positional, Some(Kind::Dict), |usual| ops::entries(&usual[0], user).map(build));
    }
    ops::keep_known(source, |known| ops::entries(known, user).map(build))
}
