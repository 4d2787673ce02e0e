//! Open lists and dicts: how operations keep their known entries.
//!
//! The usual value of a `rest` holds the entries that usually follow the known ones.

use std::rc::Rc;

use super::{Dict, Kind, List, Result, Unknown, Value, attempt};

impl Value {
    /// What stands for the further entries of an open list or dict.
    pub fn rest(&self) -> Option<&Rc<Unknown>> {
        match self {
            Self::List(list) => list.rest(),
            Self::Dict(dict) => dict.rest(),
            _ => None,
        }
    }

    /// The value itself if it is unknown, else its rest: what puts its very shape in doubt.
    pub fn doubt(&self) -> Option<&Rc<Unknown>> {
        self.as_unknown().or_else(|| self.rest())
    }

    /// An open list's or dict's known entries alone.
    pub fn known_entries(&self) -> Self {
        self.with_rest(None)
    }

    /// The value on the usual path, neither unknown nor open, though its entries may be.
    pub fn usual_shape(&self) -> Option<Self> {
        let Some(doubt) = self.doubt() else { return Some(self.clone()) };
        let usual = doubt.usual.as_ref()?.usual_shape()?;
        Some(match (self, &usual) {
            (Self::List(known), Self::List(more)) => {
                List::new([&known[..], &more[..]].concat(), known.kind, None).into()
            }
            (Self::Dict(known), Self::Dict(more)) => {
                Self::dict(known.iter().chain(more.iter()).map(|(key, value)| (key.clone(), value.clone())).collect())
            }
            (Self::Unknown(_), _) => usual,
            _ => self.known_entries(),
        })
    }

    /// Opens a list or dict of certain entries. `usual` is the whole of it on the usual path. Where that does not
    /// start with the certain entries, the result is an unknown, so that files are still rendered in the right order.
    pub fn opened(&self, doubt: &Unknown, usual: Option<Self>) -> Self {
        let usual = usual.and_then(|usual| usual.usual_shape());
        let alike =
            |a: &Self, b: &Self| a == b || (a.has_unknown() && (b.has_unknown() || a.usual().as_ref() == Some(b)));
        let more = match (self, &usual) {
            (Self::List(_) | Self::Dict(_), None) => None,
            (Self::List(known), Some(Self::List(all)))
                if known.len() <= all.len() && known.iter().zip(all.iter()).all(|(a, b)| alike(a, b)) =>
            {
                Some(Self::list(all[known.len()..].to_vec()))
            }
            (Self::Dict(known), Some(Self::Dict(all)))
                if known.len() <= all.len()
                    && known.iter().zip(all.iter()).all(|(a, b)| a.0 == b.0 && alike(a.1, b.1)) =>
            {
                Some(Self::dict(
                    all.iter().skip(known.len()).map(|(key, value)| (key.clone(), value.clone())).collect(),
                ))
            }
            _ => return doubt.derived().of_kind(self.kind()).usually(usual).into(),
        };
        self.with_rest(Some(Rc::new(doubt.derived().usually(more))))
    }

    fn with_rest(&self, rest: Option<Rc<Unknown>>) -> Self {
        match self {
            _ if rest.is_none() && self.rest().is_none() => self.clone(),
            Self::List(list) => List::new(list.to_vec(), list.kind, rest).into(),
            Self::Dict(dict) => Dict::new((***dict).clone(), rest).into(),
            _ => self.clone(),
        }
    }
}

/// Applies an operation that treats each entry on its own, so that an open list's or dict's known entries stay known.
/// The operation sees a value that is neither unknown nor open; its entries may be.
pub fn keep_known(value: &Value, operation: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    let Some(doubt) = value.doubt() else { return operation(value) };
    let on_usual = || value.usual_shape().map_or(Ok(None), |usual| attempt(operation(&usual)));
    if value.as_unknown().is_some() {
        return Ok(doubt.derived().usually(on_usual()?).into());
    }
    Ok(operation(&value.known_entries())?.opened(doubt, on_usual()?))
}

/// Like [`lift`](super::lift), for an operation that copes with unknown entries and needs only its operands' shapes.
pub fn lift_shapes(
    operands: &[Value],
    kind: Option<Kind>,
    operation: impl FnOnce(&[Value]) -> Result<Value>,
) -> Result<Value> {
    let Some(doubt) = operands.iter().find_map(Value::doubt) else { return operation(operands) };
    let usual = match operands.iter().map(Value::usual_shape).collect::<Option<Vec<_>>>() {
        Some(usual) => attempt(operation(&usual))?,
        None => None,
    };
    Ok(doubt.derived().of_kind(kind).usually(usual).into())
}
