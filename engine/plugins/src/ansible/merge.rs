//! Merges dicts as `combine` does.

use std::rc::Rc;

use kjinja_core::source::{Budget, Result};
use kjinja_core::value::{Dict, Growth, Kind, List, ListKind, Map, Value, attempt, ops};
use rustc_hash::FxHashSet;

use crate::BuiltinCall;

/// What becomes of two lists under the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lists {
    Replace,
    Keep,
    Join { newer_first: bool, drops_repeated: bool },
}

pub(crate) struct Merge<'a> {
    is_recursive: bool,
    lists: Lists,
    budget: &'a Budget,
}

impl<'a> Merge<'a> {
    /// Reads the arguments `recursive` and `list_merge`.
    pub fn of(call: &'a BuiltinCall) -> Result<Self> {
        let way = call.arg("list_merge");
        let lists = match way.as_str() {
            Some("replace") => Lists::Replace,
            Some("keep") => Lists::Keep,
            Some(way @ ("append" | "prepend" | "append_rp" | "prepend_rp")) => {
                Lists::Join { newer_first: way.starts_with("pre"), drops_repeated: way.ends_with("_rp") }
            }
            _ => {
                let reason = "takes replace, keep, append, prepend, append_rp or prepend_rp for `list_merge`";
                return Err(call.refuse(way, reason));
            }
        };
        Ok(Self { is_recursive: call.flag("recursive")?, lists, budget: call.budget() })
    }

    /// Each operand is a dict or an unknown. Entries that an unknown rest might replace stay known.
    pub fn dicts(&self, older: &Value, newer: &Value) -> Result<Value> {
        let Some(doubt) = older.doubt().or(newer.doubt()) else {
            return match (older, newer) {
                (Value::Dict(old), Value::Dict(new)) if Growth::suits(old.len(), new.len()) => self.grown(old, new),
                _ => self.known_entries(older, newer).map(Value::dict),
            };
        };
        let usual = match older.usual_shape().zip(newer.usual_shape()) {
            Some((older, newer)) if older.as_dict().and(newer.as_dict()).is_some() => {
                attempt(self.dicts(&older, &newer))?
            }
            usual => usual.map(|(_, newer)| newer).filter(|newer| newer.as_dict().is_some()),
        };
        let mut known = self.known_entries(older, newer)?;
        for (key, entry) in &mut known {
            let usually = usual.as_ref().and_then(|usual| usual.as_dict()?.get(key));
            if let Some(usually) = usually.filter(|usually| *usually != entry && !entry.has_unknown()) {
                *entry = doubt.derived().usually(Some(usually.clone())).into();
            }
        }
        Ok(Value::dict(known).opened(doubt, usual))
    }

    fn grown(&self, old: &Rc<Dict>, new: &Dict) -> Result<Value> {
        let mut entries = Map::default();
        for (key, entry) in new.iter() {
            entries.insert(key.clone(), old.get(key).map_or(Ok(entry.clone()), |older| self.entry(older, entry))?);
        }
        Growth::updated(old, entries, self.budget)
    }

    fn known_entries(&self, older: &Value, newer: &Value) -> Result<Map> {
        let empty = Dict::new(Map::default(), None);
        let (old, new) = (older.as_dict().unwrap_or(&empty), newer.as_dict().unwrap_or(&empty));
        self.budget.spend(old.len() + new.len())?;
        // Ansible's shortcut shows: equal dicts have their lists not joined, and take the newer order.
        if older.doubt().is_none() && (old.is_empty() || older == newer) {
            return Ok((**new).clone());
        }
        let (mut merged, usual) = ((**old).clone(), older.doubt().and_then(|_| older.usual_shape()));
        // What is not known of the older dict may have this key too. Null stands for an entry that is usually absent.
        let hidden = |key: &Value| {
            let usual =
                usual.as_ref().map(|usual| usual.as_dict().and_then(|it| it.get(key)).cloned().unwrap_or_default());
            older.doubt().map(|doubt| doubt.derived().usually(usual).into())
        };
        for (key, entry) in new.iter() {
            let older = old.get(key).cloned().or_else(|| hidden(key));
            merged.insert(key.clone(), older.map_or(Ok(entry.clone()), |older| self.entry(&older, entry))?);
        }
        Ok(merged)
    }

    fn entry(&self, older: &Value, newer: &Value) -> Result<Value> {
        let may_both_be = |kind| [older, newer].iter().all(|value| value.kind().is_none_or(|own| own == kind));
        let merges_dicts = self.is_recursive && may_both_be(Kind::Dict);
        let merges_lists = self.lists != Lists::Replace && may_both_be(Kind::List);
        match (older, newer) {
            (_, Value::Dict(_)) if merges_dicts => self.dicts(older, newer),
            (Value::List(old), Value::List(new)) if merges_lists && older.doubt().or(newer.doubt()).is_none() => {
                if old.kind != ListKind::List || new.kind != ListKind::List {
                    return Ok(newer.clone());
                }
                self.join(old, new)
            }
            _ if merges_dicts || merges_lists => {
                ops::lift_shapes(&[older.clone(), newer.clone()], newer.kind(), |usual| {
                    self.entry(&usual[0], &usual[1])
                })
            }
            _ => Ok(newer.clone()),
        }
    }

    fn join(&self, old: &List, new: &List) -> Result<Value> {
        let Lists::Join { newer_first, drops_repeated } = self.lists else { return Ok(Value::list(old.to_vec())) };
        self.budget.items(old.len() + new.len())?;
        self.budget.spend(old.len() + new.len())?;
        let repeated: FxHashSet<_> = new.iter().filter(|_| drops_repeated).collect();
        let kept: Vec<_> = old.iter().filter(|item| !repeated.contains(item)).cloned().collect();
        Ok(Value::list(if newer_first { [new, &kept[..]].concat() } else { [&kept[..], new].concat() }))
    }
}
