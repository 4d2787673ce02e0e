//! `owner.key`, `owner[key]` and slices. As in Jinja, a dot tries Python's attributes first, and brackets try them last.

use std::rc::Rc;

use super::lift_shapes;
use crate::dialect::Dialect;
use crate::source::{ErrorKind, Result, bail};
use crate::value::methods::{self, Method};
use crate::value::{Kind, List, ListKind, Undefined, Value, attempt, markup, text};

pub fn attribute(owner: &Value, key: &Value, dialect: &Dialect) -> Result<Value> {
    match key.as_str().and_then(|name| own_attribute(owner, name, dialect)) {
        Some(found) => Ok(found),
        None => member(owner, key, dialect, attribute),
    }
}

pub fn item(owner: &Value, key: &Value, dialect: &Dialect) -> Result<Value> {
    let found = member(owner, key, dialect, item)?;
    match key.as_str() {
        Some(name) if found.is_undefined() => Ok(own_attribute(owner, name, dialect).unwrap_or(found)),
        _ => Ok(found),
    }
}

/// Python's `getattr`: a method, or a field of a date, a number or a named tuple.
pub fn own_attribute(owner: &Value, name: &str, dialect: &Dialect) -> Option<Value> {
    if owner.as_unknown().is_none()
        && methods::exists(owner, name)
        && !(dialect.private_attributes && name.starts_with('_'))
    {
        return Some(Value::Object(Rc::new(Method { receiver: owner.clone(), name: name.into() })));
    }
    match (owner, name) {
        (Value::Date(date), _) => date.field(name),
        (Value::Float(_), "real") => Some(owner.clone()),
        (Value::Float(_), "imag") => Some(0.0.into()),
        (_, "real" | "numerator") => owner.as_big().map(Value::from),
        (_, "imag") => owner.as_big().map(|_| 0.into()),
        (_, "denominator") => owner.as_big().map(|_| 1.into()),
        (Value::List(list), _) => match (list.kind, name) {
            (ListKind::Group, "grouper") => list.first().cloned(),
            (ListKind::Group, "list") => list.last().cloned(),
            (ListKind::Range { start, .. }, "start") => Some(start.into()),
            (ListKind::Range { stop, .. }, "stop") => Some(stop.into()),
            (ListKind::Range { step, .. }, "step") => Some(step.into()),
            _ => None,
        },
        _ => None,
    }
}

type Access = fn(&Value, &Value, &Dialect) -> Result<Value>;

fn member(owner: &Value, key: &Value, dialect: &Dialect, access: Access) -> Result<Value> {
    let position = |length: usize| {
        let index = key.as_int()?;
        let distance = usize::try_from(index.unsigned_abs()).ok()?;
        if index < 0 { length.checked_sub(distance) } else { Some(distance) }
    };
    let found = match (owner, key) {
        (Value::Undefined(_), _) => return Ok(owner.clone()),
        (Value::Dict(_) | Value::Object(_), Value::Undefined(undefined)) => return Err(undefined.error()),
        (_, Value::Undefined(_)) => return Ok(key.clone()),
        (_, Value::Unknown(_)) => None,
        (Value::Dict(dict), _) => dict.get(key).cloned(),
        (Value::Object(object), _) => object.get(key)?,
        (Value::List(list), _) if list.kind.is_indexed() => position(list.len()).and_then(|at| list.get(at).cloned()),
        (Value::Str(text), Value::Int(_) | Value::Bool(_)) => {
            let rest = position(text.chars().count()).map(|at| &text[text::offset(text, at)..]);
            let character = rest.and_then(|rest| rest.split_inclusive(|_| true).next());
            character.map(|character| markup::like(owner, character))
        }
        (Value::Bytes(bytes), _) => position(bytes.len()).and_then(|at| Some(i64::from(*bytes.get(at)?).into())),
        _ => None,
    };
    // The known items of an open list are certainly in it, but not certainly at that position.
    let is_open_list = owner.as_list().is_some_and(|list| list.rest().is_some());
    let doubt = owner.doubt().filter(|_| !(is_open_list && key.as_str().is_some())).or(key.as_unknown());
    match (found, doubt) {
        (Some(found), _) if !is_open_list => Ok(found),
        (found, Some(doubt)) => {
            let usual = match owner.usual_shape().zip(key.usual_shape()) {
                Some((owner, key)) => attempt(access(&owner, &key, dialect))?,
                None => found.clone(),
            };
            let mut unknown = doubt.member(key).usually(usual);
            unknown.may_be_undefined = found.is_none();
            Ok(unknown.into())
        }
        _ => Ok(Undefined::Member { owner: owner.clone(), key: key.clone(), at: None, owner_at: None }.into()),
    }
}

/// `owner[start:stop:step]`; a bound that is left out is null.
pub fn slice(owner: &Value, start: &Value, stop: &Value, step: &Value) -> Result<Value> {
    if owner.is_undefined() {
        return Ok(owner.clone());
    }
    let kind = owner.kind().filter(|kind| matches!(kind, Kind::Text | Kind::List));
    lift_shapes(&[owner, start, stop, step].map(Value::clone), kind, |known| {
        let bounds = Bounds { start: bound(&known[1])?, stop: bound(&known[2])?, step: bound(&known[3])?.unwrap_or(1) };
        if bounds.step == 0 {
            bail!(Value, "the step of a slice cannot be zero");
        }
        bounds.cut(&known[0])
    })
}

fn bound(value: &Value) -> Result<Option<i64>> {
    match value {
        Value::None => Ok(None),
        Value::Big(number) => Ok(Some(if **number < 0.into() { -i64::MAX } else { i64::MAX })),
        _ => value.as_int().map(Some).ok_or_else(|| {
            let message = format!("the bounds of a slice must be integers, but one is {}", value.describe());
            value.blame(ErrorKind::Type, message).help("turn it into an integer with `| int`")
        }),
    }
}

struct Bounds {
    start: Option<i64>,
    stop: Option<i64>,
    step: i64,
}

impl Bounds {
    fn cut(&self, owner: &Value) -> Result<Value> {
        Ok(match owner {
            Value::Str(whole) if self.step == 1 => {
                let (start, stop) = self.within(whole.chars().count());
                let [start, stop] = [start, stop.max(start)].map(|at| text::offset(whole, at as usize));
                markup::like(owner, &whole[start..stop])
            }
            Value::Str(whole) => markup::like(owner, &String::from_iter(self.pick(&Vec::from_iter(whole.chars())))),
            Value::Bytes(bytes) => self.pick(bytes).as_slice().into(),
            Value::List(list) if list.kind.is_indexed() => {
                let kind = match list.kind {
                    ListKind::Range { start, step, .. } => {
                        let (from, to) = self.within(list.len());
                        let [start, stop] = [from, to].map(|at| start.saturating_add(at.saturating_mul(step)));
                        ListKind::Range { start, stop, step: step.saturating_mul(self.step) }
                    }
                    ListKind::Group => ListKind::Tuple,
                    kind => kind,
                };
                List::new(self.pick(list), kind, None).into()
            }
            _ => return Err(owner.blame(ErrorKind::Type, format!("this is {}, so it has no slices", owner.describe()))),
        })
    }

    /// Where the slice starts and stops in a sequence of this length.
    fn within(&self, length: usize) -> (i64, i64) {
        let length = length as i64;
        let (lowest, highest) = if self.step > 0 { (0, length) } else { (-1, length - 1) };
        let place = |index: i64| if index < 0 { index + length } else { index }.clamp(lowest, highest);
        let (first, last) = if self.step > 0 { (lowest, highest) } else { (highest, lowest) };
        (self.start.map_or(first, place), self.stop.map_or(last, place))
    }

    fn pick<T: Clone>(&self, items: &[T]) -> Vec<T> {
        let (start, stop) = self.within(items.len());
        let positions = std::iter::successors(Some(start), |at| at.checked_add(self.step));
        let inside = positions.take_while(|at| if self.step > 0 { *at < stop } else { *at > stop });
        inside.map(|at| items[at as usize].clone()).collect()
    }
}
