//! The arguments of a method call.

use std::rc::Rc;

use crate::dialect::Dialect;
use crate::source::{Budget, Result, bail};
use crate::value::{Unknown, Value, attempt};

#[derive(Clone, Copy)]
pub(super) struct MethodArguments<'a> {
    /// The method's name.
    pub name: &'a str,
    pub positional: &'a [Value],
    pub named: &'a [(Rc<str>, Value)],
    pub dialect: &'a Dialect,
    pub budget: &'a Budget,
}

const ABSENT: &Value = &Value::None;

impl<'a> MethodArguments<'a> {
    /// Up to `N` arguments, given by position; those left out are null.
    pub fn take<const N: usize>(&self, required: usize) -> Result<[&'a Value; N]> {
        self.bind([""; N], required)
    }

    /// The same, for arguments that may also be given by name.
    pub fn bind<const N: usize>(&self, names: [&str; N], required: usize) -> Result<[&'a Value; N]> {
        let (method, given) = (self.name, self.positional.len());
        if given > N || given < required {
            let wanted = if required == N { N.to_string() } else { format!("{required} to {N}") };
            bail!(Type, "`{method}` takes {wanted} argument{}, but got {given}", if N == 1 { "" } else { "s" });
        }
        let mut bound = std::array::from_fn(|at| self.positional.get(at).unwrap_or(ABSENT));
        for (name, value) in self.named {
            match names.iter().position(|known| *known == &**name) {
                Some(at) if at >= given => bound[at] = value,
                Some(_) => bail!(Type, "`{method}` got `{name}` twice"),
                None => bail!(Type, "`{method}` has no argument named `{name}`"),
            }
        }
        Ok(bound)
    }

    pub fn text<'v>(&self, value: &'v Value) -> Result<&'v str> {
        value.as_str().ok_or_else(|| value.wrong_type(self.name, "a string"))
    }

    pub fn optional_text<'v>(&self, value: &'v Value) -> Result<Option<&'v str>> {
        if value.is_none() { Ok(None) } else { self.text(value).map(Some) }
    }

    pub fn int(&self, value: &Value) -> Result<i64> {
        value.as_int().ok_or_else(|| value.wrong_type(self.name, "an integer"))
    }

    pub fn int_or(&self, value: &Value, default: i64) -> Result<i64> {
        if value.is_none() { Ok(default) } else { self.int(value) }
    }

    /// A count that has no end if it is negative or left out.
    pub fn limit(&self, value: &Value) -> Result<usize> {
        Ok(self.int_or(value, -1)?.try_into().unwrap_or(usize::MAX))
    }

    pub fn first_unknown(&self) -> Option<&'a Rc<Unknown>> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value)).find_map(Value::first_unknown)
    }

    /// Makes the call with the usual arguments, if all have one and it succeeds.
    pub fn on_usual(&self, call: impl FnOnce(&MethodArguments) -> Result<Value>) -> Result<Option<Value>> {
        let positional: Option<Vec<_>> = self.positional.iter().map(Value::usual).collect();
        let named: Option<Vec<_>> = self.named.iter().map(|(name, it)| Some((name.clone(), it.usual()?))).collect();
        let Some((positional, named)) = positional.zip(named) else { return Ok(None) };
        attempt(call(&MethodArguments { positional: &positional, named: &named, ..*self }))
    }
}

/// Where a possibly negative index falls in a sequence of this length, kept within it.
pub(super) fn clamp(index: i64, length: usize) -> usize {
    let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
    if index < 0 { length.saturating_sub(distance) } else { distance.min(length) }
}
