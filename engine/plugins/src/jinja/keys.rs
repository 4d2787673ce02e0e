//! The `attribute` argument of many filters: a path with dots into each item.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::Result;
use kjinja_core::value::{Value, number, ops};

use crate::BuiltinCall;

pub(super) struct Path<'a> {
    steps: Vec<Value>,
    default: Option<&'a Value>,
    dialect: &'a Dialect,
}

impl<'a> Path<'a> {
    /// A null attribute leads to the item itself.
    pub fn new(attribute: &Value, dialect: &'a Dialect) -> Self {
        let step = |step: &str| match step.bytes().all(|byte| byte.is_ascii_digit()) {
            true => number::parse_int(step, 10).unwrap_or_else(|| step.into()),
            false => step.into(),
        };
        let steps = match attribute {
            Value::None => Vec::new(),
            Value::Str(path) => path.split('.').map(step).collect(),
            key => vec![key.clone()],
        };
        Self { steps, default: None, dialect }
    }

    pub fn of(call: &'a BuiltinCall) -> Self {
        Self::new(call.arg("attribute"), call.dialect())
    }

    /// Jinja2 2.11 ignores a default that is false or empty.
    pub fn or_default(self, default: Option<&'a Value>) -> Result<Self> {
        let is_false = |default| ops::truth(default).map(|truth| truth.known() == Some(false));
        Ok(match default {
            Some(default) if default.is_none() || (self.dialect.jinja2_v2 && is_false(default)?) => self,
            _ => Self { default, ..self },
        })
    }

    pub fn follow(&self, item: &Value) -> Result<Value> {
        self.steps.iter().try_fold(item.clone(), |owner, step| {
            Ok(match (ops::item(&owner, step, self.dialect)?, self.default) {
                (Value::Undefined(_), Some(default)) => default.clone(),
                (Value::Unknown(unknown), Some(default)) if unknown.may_be_undefined => {
                    unknown.or_default(default).into()
                }
                (found, _) => found,
            })
        })
    }

    /// What the item is sorted or grouped by.
    pub fn key(&self, item: &Value, is_case_sensitive: bool) -> Result<Value> {
        Ok(match self.follow(item)? {
            key @ Value::Undefined(_) if self.dialect.undefined_flows => key.usable()?.clone(),
            Value::Str(text) if !is_case_sensitive && text.contains(char::is_uppercase) => text.to_lowercase().into(),
            key => key,
        })
    }
}
