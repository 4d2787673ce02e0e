//! What Ansible would not find. It is an error only once something uses it, so the message is built late.

use super::{Holds, Name, Value};
use crate::source::{Error, ErrorKind, Place, Result};

#[derive(Debug)]
pub enum Undefined {
    Variable {
        name: Name,
        at: Option<Place>,
    },
    /// `at` covers the whole access, `owner_at` the part before the key.
    Member {
        owner: Value,
        key: Value,
        at: Option<Place>,
        owner_at: Option<Place>,
    },
    /// A variable or entry whose own template failed, `undef()`, or the first item of an empty list.
    Failed(Error),
    /// `x if false`: prints as nothing.
    Blank(Place),
}

impl Undefined {
    /// The error that using it raises.
    #[cold]
    pub fn error(&self) -> Error {
        match self {
            Self::Variable { name, at } => {
                let mut error = Error::new(ErrorKind::UndefinedVariable, format!("`{name}` is undefined"));
                error.place = at.clone();
                error.missing(&name.text())
            }
            Self::Member { owner, key, at, owner_at } => {
                let subject = owner_at.as_ref().map_or("the value".to_owned(), |at| format!("`{}`", at.text()));
                let (key, lack) = match key {
                    Value::Int(index) => (index.to_string(), format!("item `{index}`")),
                    _ => {
                        key.as_str().map_or((String::new(), "such key".into()), |key| (key.into(), format!("`{key}`")))
                    }
                };
                let message = match owner {
                    Value::Dict(dict) if dict.is_empty() => format!("{subject} is an empty dict, so it has no {lack}"),
                    Value::List(list) if list.is_empty() => format!("{subject} is an empty list, so it has no {lack}"),
                    Value::Dict(_) | Value::Object(_) => format!("{subject} has no {lack}"),
                    _ => format!("{subject} is {}, so it has no {lack}", owner.describe()),
                };
                let mut error = Error::new(ErrorKind::UndefinedAttribute, message).about(owner).missing(&key);
                (error.place, error.subject_place) = (at.clone(), owner_at.clone());
                error
            }
            Self::Failed(error) => error.clone(),
            Self::Blank(at) => {
                Error::new(ErrorKind::UndefinedVariable, "this `if` is false and has no `else`, so it gives no value")
                    .at(at.clone())
            }
        }
    }
}

impl Value {
    /// Whether it is Jinja's lenient kind of undefined, which is false and prints as nothing.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Undefined(undefined) if matches!(**undefined, Undefined::Blank(_)))
    }

    /// As [`Value::defined`], but a blank passes.
    pub fn usable(&self) -> Result<&Self> {
        if self.is_blank() { Ok(self) } else { self.defined() }
    }

    /// The same, at any depth.
    pub fn wholly_usable(&self) -> Result<()> {
        match self {
            _ if !self.holds().any(Holds::UNDEFINED) => Ok(()),
            Self::List(list) => list.iter().try_for_each(Self::wholly_usable),
            Self::Dict(dict) => dict.values().try_for_each(Self::wholly_usable),
            _ => self.usable().map(drop),
        }
    }
}
