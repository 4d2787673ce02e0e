//! A call of a filter, test or lookup, with its arguments bound to the parameters.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, ErrorKind, Result, bail};
use kjinja_core::value::{Holds, List, Value, attempt, literal, ops};
use kjinja_jinja::jinja::Args;

use super::LookupHost;

/// A function's parameters, read from its entry.
#[derive(Default)]
pub(super) struct Signature {
    /// Each with its default, if it has one.
    parameters: Vec<(&'static str, Option<Value>)>,
    /// How many can be given by position.
    positions: usize,
    takes_rest: bool,
    takes_options: bool,
}

impl Signature {
    pub fn parse(written: &[&'static str]) -> Self {
        let (mut signature, mut are_positional) = (Self::default(), true);
        for parameter in written {
            if parameter.starts_with("**") {
                signature.takes_options = true;
            } else if let Some(rest) = parameter.strip_prefix('*') {
                (signature.takes_rest, are_positional) = (!rest.is_empty(), false);
            } else {
                signature.parameters.push(match parameter.split_once('=') {
                    Some((name, default)) => (name, literal::parse(default, &Budget::default())),
                    None => (parameter, None),
                });
                signature.positions += usize::from(are_positional);
            }
        }
        signature
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|(known, _)| *known == name)
    }

    pub fn bind<'a>(
        &'a self,
        host: &'a dyn LookupHost,
        name: &'a str,
        value: Value,
        args: Args,
    ) -> Result<BuiltinCall<'a>> {
        let Args { mut positional, named } = args;
        let rest = positional.split_off(self.positions.min(positional.len()));
        if !rest.is_empty() && !self.takes_rest {
            let given = self.positions + rest.len();
            match self.positions {
                0 => bail!(Type, "`{name}` takes no arguments by position, but got {given}"),
                most => bail!(Type, "`{name}` got {given} arguments, but takes at most {most}"),
            }
        }
        if named.is_empty() {
            for (parameter, default) in &self.parameters[positional.len()..] {
                positional.push(default.clone().ok_or_else(|| missing_argument(name, parameter))?);
            }
            return Ok(BuiltinCall { host, name, value, rest, options: named, bound: positional, signature: self });
        }
        let mut given: Vec<_> = positional.into_iter().map(Some).collect();
        given.resize(self.parameters.len(), None);
        let mut options = Vec::new();
        for (keyword, argument) in named {
            match self.position(&keyword) {
                Some(at) if given[at].is_some() => bail!(Type, "`{name}` got `{keyword}` twice"),
                Some(at) => given[at] = Some(argument),
                None if self.takes_options => options.push((keyword, argument)),
                None => return Err(self.unused_keyword(name, &keyword)),
            }
        }
        let bound = given.into_iter().zip(&self.parameters).map(|(given, (parameter, default))| {
            given.or_else(|| default.clone()).ok_or_else(|| missing_argument(name, parameter))
        });
        Ok(BuiltinCall { host, name, value, rest, options, bound: bound.collect::<Result<_>>()?, signature: self })
    }

    #[cold]
    fn unused_keyword(&self, name: &str, keyword: &str) -> Error {
        let error = Error::new(ErrorKind::Type, format!("`{name}` has no argument named `{keyword}`"));
        let known: Vec<_> = self.parameters.iter().map(|(known, _)| format!("`{known}`")).collect();
        if known.is_empty() { error } else { error.help(format!("it takes {}", known.join(", "))) }
    }
}

#[cold]
fn missing_argument(plugin: &str, parameter: &str) -> Error {
    Error::new(ErrorKind::Type, format!("`{plugin}` needs the argument `{parameter}`"))
}

#[derive(Clone)]
pub struct BuiltinCall<'a> {
    pub host: &'a dyn LookupHost,
    /// As it was called, without its collection.
    pub name: &'a str,
    /// What is filtered or tested; null for a lookup.
    pub value: Value,
    /// What `*rest` took.
    pub rest: Vec<Value>,
    /// What `**options` took.
    pub options: Vec<(Rc<str>, Value)>,
    bound: Vec<Value>,
    signature: &'a Signature,
}

impl BuiltinCall<'_> {
    pub fn dialect(&self) -> &Dialect {
        self.host.dialect()
    }

    pub fn budget(&self) -> &Budget {
        self.host.budget()
    }

    /// The argument, else its default. Null for a parameter that only other versions have.
    pub fn arg(&self, name: &str) -> &Value {
        const ABSENT: &Value = &Value::None;
        self.signature.position(name).map_or(ABSENT, |at| &self.bound[at])
    }

    /// The argument, unless it is null.
    pub fn given(&self, name: &str) -> Option<&Value> {
        Some(self.arg(name)).filter(|value| !value.is_none())
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.arg(name).as_str().ok_or_else(|| self.wrong_type(self.arg(name), &format!("a string as `{name}`")))
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<&str>> {
        self.given(name).map(|_| self.text(name)).transpose()
    }

    pub fn int(&self, name: &str) -> Result<i64> {
        self.arg(name).as_int().ok_or_else(|| self.wrong_type(self.arg(name), &format!("an integer as `{name}`")))
    }

    /// The argument's truth, whatever its type.
    pub fn flag(&self, name: &str) -> Result<bool> {
        ops::is_true(self.arg(name))
    }

    /// One of `**options`.
    pub fn option(&self, name: &str) -> Option<&Value> {
        self.options.iter().find(|(keyword, _)| &**keyword == name).map(|(_, value)| value)
    }

    pub fn input_text(&self) -> Result<&str> {
        self.value.as_str().ok_or_else(|| self.wrong_type(&self.value, "a string"))
    }

    /// The input's items, counted as work.
    pub fn items(&self) -> Result<Rc<List>> {
        let items = self.items_or_undefined()?;
        if self.dialect().undefined_flows && items.holds().any(Holds::UNDEFINED) {
            items.iter().try_for_each(|item| item.usable().map(drop))?;
        }
        Ok(items)
    }

    /// The same, for a filter that passes undefined items on in every version.
    pub fn items_or_undefined(&self) -> Result<Rc<List>> {
        let items = attempt(ops::iterate(&self.value, self.budget()))?;
        let items = items.ok_or_else(|| self.wrong_type(&self.value, "a list"))?;
        self.budget().spend(items.len())?;
        Ok(items)
    }

    #[cold]
    pub fn wrong_type(&self, value: &Value, wanted: &str) -> Error {
        value.wrong_type(self.name, wanted)
    }

    /// `complaint` follows the plugin's name: "needs a positive size".
    #[cold]
    pub fn refuse(&self, value: &Value, complaint: &str) -> Error {
        value.blame(ErrorKind::Value, format!("`{}` {complaint}", self.name))
    }

    /// The same call on another input.
    pub fn on(&self, value: Value) -> Self {
        Self { value, ..self.clone() }
    }

    /// The input, then every argument.
    pub(super) fn operands(&self) -> impl Iterator<Item = &Value> {
        let options = self.options.iter().map(|(_, value)| value);
        std::iter::once(&self.value).chain(&self.bound).chain(&self.rest).chain(options)
    }

    /// The arguments that have names.
    pub(super) fn settings_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.bound.iter_mut().chain(self.options.iter_mut().map(|(_, value)| value))
    }

    pub(super) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let options = self.options.iter_mut().map(|(_, value)| value);
        std::iter::once(&mut self.value).chain(&mut self.bound).chain(&mut self.rest).chain(options)
    }
}
