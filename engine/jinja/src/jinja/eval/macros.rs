//! Defines and calls macros.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::{Name, Object, Undefined, Value};

use super::{Evaluator, Need, Output};
use crate::jinja::Args;
use crate::jinja::tree::{Extent, Macro};

/// A macro, with the frame in which it was defined.
#[derive(Debug)]
pub(super) struct Closure {
    definition: Rc<Macro>,
    source: Rc<Snippet>,
    frame: Option<usize>,
}

impl Closure {
    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.definition).addr()
    }
}

impl Object for Closure {
    fn describe(&self) -> &'static str {
        "a macro"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let definition = &self.definition;
        Ok(Some(match key.as_str() {
            Some("name") => definition.name.text().into(),
            Some("arguments") => {
                Value::tuple(definition.parameters.iter().map(|(name, _)| name.text().into()).collect())
            }
            Some("catch_varargs") => definition.takes_varargs.into(),
            Some("catch_kwargs") => definition.takes_kwargs.into(),
            Some("caller") => definition.takes_caller.into(),
            _ => return Ok(None),
        }))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        format!("<Macro '{}'>", self.definition.name)
    }
}

impl Evaluator<'_> {
    pub(super) fn closure(&self, definition: &Rc<Macro>) -> Value {
        let closure =
            Closure { definition: definition.clone(), source: self.source.clone(), frame: self.locals.current };
        Value::Object(Rc::new(closure))
    }

    pub(super) fn call_macro(&mut self, closure: &Closure, args: Args, is_secret: bool, at: Extent) -> Result<Value> {
        let (definition, call) = (&*closure.definition, self.place(at));
        let lacking = |name: Name| {
            let message = format!("the macro `{}` was called without its `{name}`", definition.name);
            Undefined::Failed(Error::new(ErrorKind::UndefinedVariable, message).missing(&name.text()).at(call.clone()))
        };
        let given = matched(definition, args)?;
        let mut out = Output::default();
        let was_in_loop_call = std::mem::replace(&mut self.is_in_loop_call, false);
        let outcome = self.within(&closure.source, at, |this| {
            this.in_frame(closure.frame, |this| {
                for (name, value) in definition.frame.given.iter().zip(&given) {
                    this.bind(*name, value.clone().unwrap_or_else(|| lacking(*name).into()), is_secret)?;
                }
                this.enter(&definition.frame)?;
                for ((name, default), value) in definition.parameters.iter().zip(&given) {
                    if let (Some(default), None) = (default, value) {
                        let (value, is_secret) = this.watching_secrets(|this| this.value(default, Need::Anything))?;
                        this.bind(*name, value, is_secret)?;
                    }
                }
                this.body(&definition.frame.body.statements, &mut out)
            })
        });
        self.is_in_loop_call = was_in_loop_call;
        outcome.and_then(|()| self.conventions.returned(out.written()))
    }
}

/// The argument for each name that a macro's frame is given, if there is one.
fn matched(definition: &Macro, Args { mut positional, mut named }: Args) -> Result<Vec<Option<Value>>> {
    let (name, count) = (definition.name, definition.parameters.len());
    let extra = positional.split_off(count.min(positional.len()));
    let mut given: Vec<_> = positional.into_iter().map(Some).collect();
    let mut take = |wanted: &str| named.iter().position(|(name, _)| &**name == wanted).map(|at| named.remove(at).1);
    given.extend(definition.parameters[given.len()..].iter().map(|(name, _)| take(&name.text())));
    let caller = definition.takes_caller.then(|| take("caller"));
    if !extra.is_empty() && !definition.takes_varargs {
        bail!(Type, "the macro `{name}` takes at most {count} arguments, but got {}", count + extra.len());
    }
    match named.first() {
        _ if definition.takes_kwargs => {}
        Some((other, _)) if &**other == "caller" => bail!(Type, "the macro `{name}` never uses `caller`"),
        Some((other, _)) => bail!(Type, "the macro `{name}` has no parameter `{other}`, or it is given twice"),
        None => {}
    }
    given.extend(definition.takes_varargs.then(|| Some(Value::tuple(extra))));
    let kwargs = named.into_iter().map(|(name, value)| (name.into(), value));
    given.extend(definition.takes_kwargs.then(|| Some(Value::dict(kwargs.collect()))));
    given.extend(caller);
    Ok(given)
}
