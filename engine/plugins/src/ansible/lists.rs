//! Filters that flatten lists and combine their items.

use std::rc::Rc;

use kjinja_core::source::{Budget, Result};
use kjinja_core::value::{Kind, List, ListKind, Unknown, Value, ops};

use crate::partly_known::from_known_entries;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("flatten", &["levels=None", "skip_nulls=True"], flatten, "Lifts the items of inner lists.")
        .gives(Kind::List)
        .sees_unknown_input(),
    Builtin::new("zip", &["*others", "strict=False"], zip, "Pairs items by position, up to the shortest list.")
        .gives(Kind::List)
        .sees_unknown_input(),
    Builtin::new(
        "zip_longest",
        &["*others", "fillvalue=None"],
        zip_longest,
        "Pairs items by position, up to the longest list.",
    )
    .sees_unknowns()
    .saw_undefined(),
    Builtin::new("product", &["*others", "repeat=1"], product, "Every way to take one item from each list.")
        .gives(Kind::List)
        .sees_unknown_input(),
    Builtin::new("combinations", &["r"], |call| selections(call, false), "Every choice of `r` items.")
        .gives(Kind::List),
    Builtin::new("permutations", &["r=None"], |call| selections(call, true), "Every order of `r` items.")
        .gives(Kind::List),
];

pub(crate) struct Flatten<'a> {
    pub levels: usize,
    pub skips_nulls: bool,
    pub budget: &'a Budget,
}

#[derive(Default)]
struct Flat {
    items: Vec<Value>,
    /// The first unknown that may stand for any number of items.
    doubt: Option<Rc<Unknown>>,
    follows_usual: bool,
}

impl Flatten<'_> {
    pub fn is_null(value: &Value) -> bool {
        value.is_none() || matches!(value.as_str(), Some("None" | "null"))
    }

    pub fn apply(&self, list: &Value) -> Result<Value> {
        let mut certain = Flat::default();
        self.walk(list, self.levels, &mut certain)?;
        let Some(doubt) = certain.doubt else { return Ok(Value::list(certain.items)) };
        let mut usual = Flat { follows_usual: true, ..Flat::default() };
        let is_whole =
            kjinja_core::value::attempt(self.walk(list, self.levels, &mut usual))?.is_some() && usual.doubt.is_none();
        Ok(Value::list(certain.items).opened(&doubt, is_whole.then(|| Value::list(usual.items))))
    }

    fn walk(&self, list: &Value, levels: usize, flat: &mut Flat) -> Result<()> {
        let shape = |value: &Value, flat: &Flat| flat.follows_usual.then(|| value.usual_shape()).flatten();
        let items = ops::iterate(&shape(list, flat).unwrap_or_else(|| list.clone()), self.budget)?;
        self.budget.spend(items.len())?;
        for item in items.iter() {
            let usual = shape(item, flat).filter(|_| item.kind().is_none());
            let item = usual.as_ref().unwrap_or(item);
            let is_sequence = match item {
                Value::List(inner) => !matches!(
                    inner.kind,
                    ListKind::Set | ListKind::DictKeys | ListKind::DictValues | ListKind::DictItems
                ),
                Value::Unknown(unknown) => matches!(unknown.kind, None | Some(Kind::List)),
                _ => false,
            };
            if is_sequence && levels > 0 {
                self.walk(item, levels - 1, flat)?;
            } else if !(self.skips_nulls && Self::is_null(item.usable()?)) {
                self.budget.items(flat.items.len() + 1)?;
                flat.items.push(item.clone());
            }
        }
        flat.doubt = flat.doubt.take().or_else(|| items.rest().cloned());
        Ok(())
    }
}

fn flatten(call: &BuiltinCall) -> Result<Value> {
    let levels = if call.given("levels").is_some() { call.int("levels")?.try_into().unwrap_or(0) } else { usize::MAX };
    Flatten { levels, skips_nulls: call.flag("skip_nulls")?, budget: call.budget() }.apply(&call.value)
}

fn operands(call: &BuiltinCall) -> Vec<Value> {
    std::iter::once(&call.value).chain(&call.rest).cloned().collect()
}

pub(crate) fn columns(lists: &[Value], budget: &Budget) -> Result<Vec<Rc<List>>> {
    lists.iter().map(|list| ops::iterate(list, budget)).collect()
}

/// The first `count` rows across the columns.
pub(crate) fn rows(columns: &[Rc<List>], count: usize, filler: &Value, budget: &Budget) -> Result<Vec<Vec<Value>>> {
    budget.spend(count.saturating_mul(columns.len()))?;
    Ok((0..count).map(|row| columns.iter().map(|column| column.get(row).unwrap_or(filler).clone()).collect()).collect())
}

fn tuples(rows: Vec<Vec<Value>>) -> Value {
    rows.into_iter().map(Value::tuple).collect()
}

fn zip(call: &BuiltinCall) -> Result<Value> {
    let operands = operands(call);
    let is_strict = call.flag("strict")? && operands.iter().all(|list| list.doubt().is_none());
    from_known_entries(&operands, &Value::list(Vec::new()), |lists| {
        let columns = columns(lists, call.budget())?;
        let shortest = columns.iter().map(|column| column.len()).min().unwrap_or(0);
        if is_strict && columns.iter().any(|column| column.len() > shortest) {
            return Err(call.refuse(&call.value, "needs lists of one length when `strict` is set"));
        }
        rows(&columns, shortest, &Value::None, call.budget()).map(tuples)
    })
}

fn zip_longest(call: &BuiltinCall) -> Result<Value> {
    ops::lift_shapes(&operands(call), Some(Kind::List), |lists| {
        let columns = columns(lists, call.budget())?;
        let longest = columns.iter().map(|column| column.len()).max().unwrap_or(0);
        rows(&columns, longest, call.arg("fillvalue"), call.budget()).map(tuples)
    })
}

/// Every way to take one item from each column; the last column varies fastest.
pub(crate) fn cartesian(columns: &[Rc<List>], budget: &Budget) -> Result<Vec<Vec<Value>>> {
    let count = columns.iter().fold(1, |count: usize, column| count.saturating_mul(column.len()));
    budget.items(count)?;
    budget.spend(count.saturating_mul(columns.len()))?;
    let row = |number: usize| {
        let mut period = count;
        let items = columns.iter().map(|column| {
            period /= column.len();
            column[number / period % column.len()].clone()
        });
        items.collect()
    };
    Ok((0..count).map(row).collect())
}

fn count(call: &BuiltinCall, value: &Value) -> Result<usize> {
    let number = value.as_int().ok_or_else(|| call.wrong_type(value, "an integer"))?;
    number.try_into().map_err(|_| call.refuse(value, "needs a count that is not negative"))
}

fn product(call: &BuiltinCall) -> Result<Value> {
    let width = count(call, call.arg("repeat"))?.saturating_mul(call.rest.len() + 1);
    call.budget().items(width)?;
    from_known_entries(&operands(call), &Value::list(Vec::new()), |lists| {
        let repeated: Vec<_> = columns(lists, call.budget())?.into_iter().cycle().take(width).collect();
        cartesian(&repeated, call.budget()).map(tuples)
    })
}

fn selections(call: &BuiltinCall, in_any_order: bool) -> Result<Value> {
    let items = call.items()?;
    let size = if in_any_order && call.given("r").is_none() { items.len() } else { count(call, call.arg("r"))? };
    let Some(spare) = items.len().checked_sub(size) else { return Ok(Value::list(Vec::new())) };
    let mut chosen = vec![Vec::new()];
    for taken in 0..size {
        let mut longer = Vec::new();
        for start in &chosen {
            let ascending = start.last().map_or(0, |last| last + 1)..taken + spare + 1;
            let candidates = if in_any_order { 0..items.len() } else { ascending };
            call.budget().spend(candidates.len().saturating_mul(taken + 1))?;
            longer.extend(candidates.filter(|next| !start.contains(next)).map(|next| [&start[..], &[next]].concat()));
            call.budget().items(longer.len())?;
        }
        chosen = longer;
    }
    Ok(tuples(chosen.iter().map(|positions| positions.iter().map(|at| items[*at].clone()).collect()).collect()))
}
