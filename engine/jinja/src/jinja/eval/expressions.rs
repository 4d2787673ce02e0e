//! Evaluates expressions, but for calls, filters and tests.

use std::rc::Rc;

use kjinja_core::source::{BYTES_PER_STEP, Error, ErrorKind, Result};
use kjinja_core::value::{Kind, Map, Truth, Undefined, Value, ops};

use super::Evaluator;
use super::doubt::Fork;
use crate::jinja::tree::{CompareOperator, Expr, ExprKind, Extent};

/// What will be done with a value. It matters on a way that may not be taken: an undefined value there is a
/// failure only if it would be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It may be undefined.
    Anything,
    Operand,
    /// It is printed, or is the whole result.
    Outcome,
    /// Only whether it is true.
    Truth,
}

impl Need {
    /// What is needed of the part whose undefined value would become this one.
    pub(super) fn of_part(self) -> Self {
        if self == Self::Anything { self } else { Self::Operand }
    }
}

impl Evaluator<'_> {
    /// An expression's value. Unless any will do, it is not undefined, though it may be [blank](Value::is_blank).
    #[inline]
    pub(super) fn value(&mut self, expr: &Expr, need: Need) -> Result<Value> {
        let value = self.reference(expr, need)?;
        if self.changes.is_empty() {
            return Ok(value);
        }
        let current = self.up_to_date(value);
        self.placed(current, expr.at)
    }

    /// As [`Self::value`], but a list or dict may lack the template's changes to it.
    pub(super) fn reference(&mut self, expr: &Expr, need: Need) -> Result<Value> {
        let value = match &expr.kind {
            ExprKind::Literal(value) if need != Need::Truth => return Ok(value.clone()),
            ExprKind::Name(name) => self.name(*name, expr.at)?,
            _ => self.deeper(expr.at, |this| this.compound(expr, need))?,
        };
        if self.is_watched {
            self.show(expr, &value);
        }
        if need != Need::Anything && !self.doubtful_undefineds.is_empty() {
            self.use_doubtful_undefineds(&value);
        }
        match value {
            Value::Bool(_) => Ok(value),
            Value::Undefined(ref undefined) if need != Need::Anything && !value.is_blank() => {
                Err(self.blame(undefined.error(), expr.at, &[]))
            }
            _ if need == Need::Truth => {
                let value = self.latest(value);
                self.truth_of(&value, expr.at).map(Value::from)
            }
            _ => Ok(value),
        }
    }

    #[cold]
    fn show(&mut self, expr: &Expr, value: &Value) {
        let name = if let ExprKind::Name(name) = expr.kind { Some(name) } else { None };
        let current = self.latest(value.clone());
        self.scope.observed(self.place(expr.at), name, &current);
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Result<Truth> {
        ops::truth(&self.reference(expr, Need::Truth)?)
    }

    fn truth_of(&self, value: &Value, at: Extent) -> Result<Truth> {
        self.placed(ops::truth(value), at)
    }

    fn compound(&mut self, expr: &Expr, need: Need) -> Result<Value> {
        let at = expr.at;
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Nested(template) if self.expands_literals => self.flowing(self.conventions.expanded(template)),
            ExprKind::Nested(template) => Ok(template.text.clone().into()),
            ExprKind::Name(name) => self.name(*name, at),
            ExprKind::List(items) => self.sequence(items, Value::list, at),
            ExprKind::Tuple(items) => self.sequence(items, Value::tuple, at),
            ExprKind::Dict(entries) => self.dict(entries, at),
            ExprKind::Attribute(owner, key) => self.attribute(owner, key, at, need),
            ExprKind::Item(owner, key) => self.item(owner, key, at, need),
            ExprKind::Slice(owner, bounds) => self.slice(owner, bounds, at, need),
            ExprKind::Not(operand) => self.truth(operand).map(|truth| (!truth).into()),
            ExprKind::Negate(operand) => self.unary(ops::negate, operand, at),
            ExprKind::Positive(operand) => self.unary(ops::positive, operand, at),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, at),
            ExprKind::Concat(pieces) => self.concat(pieces, at),
            ExprKind::Compare(first, rest) => {
                self.comparisons(first, rest).or_else(|error| self.empty_search(first, rest, error))
            }
            ExprKind::And(left, right) => self.logic(left, right, false, need),
            ExprKind::Or(left, right) => self.logic(left, right, true, need),
            ExprKind::Choice { test, then, otherwise } => self.choice(test, then, otherwise.as_deref(), at, need),
            ExprKind::Filter(input, filter) => self.filter(input, filter, need),
            ExprKind::Test(input, test) => self.test(input, test),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, None, at, need),
        }
    }

    pub(super) fn bounded(&self, value: Value, at: Extent) -> Result<Value> {
        self.placed(value.holds().check(self.budget), at)?;
        Ok(value)
    }

    fn sequence(&mut self, items: &[Expr], build: fn(Vec<Value>) -> Value, at: Extent) -> Result<Value> {
        self.placed(self.budget.spend(items.len()), at)?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(self.value(item, Need::Anything)?);
        }
        self.bounded(build(values), at)
    }

    fn dict(&mut self, entries: &[(Expr, Expr)], at: Extent) -> Result<Value> {
        self.placed(self.budget.spend(entries.len()), at)?;
        let mut pairs = Vec::with_capacity(entries.len());
        for (key_expr, value) in entries {
            let key = self.value(key_expr, Need::Operand)?;
            ops::check_key(&key).map_err(|error| self.blame(error, key_expr.at, &[(&key, key_expr)]))?;
            let value = match self.value(value, Need::Anything)? {
                // The key is there, whatever a real host gives it.
                Value::Unknown(unknown) if unknown.may_be_undefined && unknown.is_defined().usual() != Some(false) => {
                    Rc::unwrap_or_clone(unknown).certainly_defined().into()
                }
                value => value,
            };
            pairs.push((key, value));
        }
        let Some(unknown) = pairs.iter().find_map(|(key, _)| key.first_unknown()).cloned() else {
            return self.bounded(Value::dict(pairs.into_iter().collect()), at);
        };
        let usual: Option<Map> = pairs.iter().map(|(key, value)| Some((key.usual()?, value.usual()?))).collect();
        let usual = usual.map(|usual| self.bounded(Value::dict(usual), at)).transpose()?;
        pairs.retain(|(key, _)| !key.has_unknown());
        self.bounded(Value::dict(pairs.into_iter().collect()).opened(&unknown, usual), at)
    }

    fn attribute(&mut self, owner_expr: &Expr, key: &Value, at: Extent, need: Need) -> Result<Value> {
        let owner = self.owner(owner_expr, need)?;
        self.member(ops::attribute(&owner, key, self.dialect), &owner, owner_expr, at)
    }

    fn item(&mut self, owner_expr: &Expr, key: &Expr, at: Extent, need: Need) -> Result<Value> {
        let owner = self.owner(owner_expr, need)?;
        // Only a dict looks at an undefined key, unless the dialect does.
        let is_lenient = !self.dialect.undefined_flows && owner.kind() != Some(Kind::Dict);
        let key = self.value(
            key,
            if owner.is_undefined() {
                Need::Anything
            } else if is_lenient {
                need.of_part()
            } else {
                Need::Operand
            },
        )?;
        if owner.is_undefined() || key.is_undefined() {
            return Ok(if owner.is_undefined() { owner } else { key });
        }
        self.read_text(&[&owner, &key], at)?;
        let item = self.member(ops::item(&owner, &key, self.dialect), &owner, owner_expr, at)?;
        if owner.as_str().is_some() {
            self.scope.built(&item, &|| vec![owner.clone()])?;
        }
        Ok(item)
    }

    /// Finding a character, or a key's hash, goes through the whole text.
    fn read_text(&self, values: &[&Value], at: Extent) -> Result<()> {
        self.placed(self.budget.spend_on_text(values.iter().filter_map(|it| it.as_str()).map(str::len).sum()), at)
    }

    /// The value before a dot or bracket.
    pub(super) fn owner(&mut self, expr: &Expr, need: Need) -> Result<Value> {
        let owner = self.reference(expr, need.of_part())?;
        if owner.is_blank() {
            owner.defined()?;
        }
        Ok(self.latest(owner))
    }

    /// Finishes the reading of an attribute or item: what is missing learns where it was asked for.
    pub(super) fn member(
        &mut self,
        found: Result<Value>,
        owner: &Value,
        owner_expr: &Expr,
        at: Extent,
    ) -> Result<Value> {
        let is_object = matches!(owner, Value::Object(_));
        self.secrets_read += usize::from(is_object && self.has_secret_cell);
        match found {
            Ok(Value::Undefined(mut undefined)) => {
                if let Some(Undefined::Member { at: whole @ None, owner_at, .. }) = Rc::get_mut(&mut undefined) {
                    (*whole, *owner_at) = (Some(self.place(at)), Some(self.place(owner_expr.at)));
                    if self.is_in_loop_call {
                        return Err(undefined.error().help("inside `loop()`, test for a key with `'key' in value`"));
                    }
                }
                Ok(Value::Undefined(undefined))
            }
            Ok(value) if is_object && owner.as_mapping_object().is_some() => self.own_copy(value),
            Ok(value) => Ok(value),
            Err(error) if is_object && error.is_undefined() && !self.dialect.eager_variables => {
                Ok(Undefined::Failed(error).into())
            }
            Err(error) => Err(self.blame(error, at, &[(owner, owner_expr)])),
        }
    }

    fn slice(&mut self, owner_expr: &Expr, bounds: &[Option<Expr>; 3], at: Extent, need: Need) -> Result<Value> {
        let owner = self.owner(owner_expr, need)?;
        if owner.is_undefined() {
            return Ok(owner);
        }
        self.read_text(&[&owner], at)?;
        let mut bound =
            |index: usize| bounds[index].as_ref().map_or(Ok(Value::None), |it| self.value(it, Need::Operand));
        let sliced = ops::slice(&owner, &bound(0)?, &bound(1)?, &bound(2)?);
        let sliced = match sliced.map_err(|error| self.blame(error, at, &[(&owner, owner_expr)])) {
            Err(mut error)
                if self.dialect.folds_failed_slices && error.kind == ErrorKind::Type && !owner_expr.reads_names() =>
            {
                error.kind = ErrorKind::UndefinedAttribute;
                return Ok(Undefined::Failed(error).into());
            }
            sliced => sliced?,
        };
        self.placed(self.budget.spend(size_in_steps(&sliced)), at)?;
        self.scope.built(&sliced, &|| vec![owner.clone()])?;
        Ok(self.distinct(sliced, &owner))
    }

    fn unary(&mut self, operation: fn(&Value) -> Result<Value>, operand: &Expr, at: Extent) -> Result<Value> {
        let value = self.value(operand, Need::Operand)?;
        operation(&value).map_err(|error| self.blame(error, at, &[(&value, operand)]))
    }

    fn binary(&mut self, operator: ops::Operator, left: &Expr, right: &Expr, at: Extent) -> Result<Value> {
        let a = self.value(left, Need::Operand)?;
        let b = self.value(right, Need::Operand)?;
        let result = ops::binary(operator, &a, &b, self.budget);
        let result = result.map_err(|error| self.blame(error, at, &[(&b, right), (&a, left)]))?;
        // Joined text still has the words of its parts.
        if operator != ops::Operator::Add || result.kind() != Some(Kind::Text) {
            self.scope.built(&result, &|| vec![a.clone(), b.clone()])?;
        }
        self.bounded(self.distinct(self.distinct(result, &a), &b), at)
    }

    fn concat(&mut self, pieces: &[Expr], at: Extent) -> Result<Value> {
        let (mut values, mut size) = (Vec::with_capacity(pieces.len()), 0usize);
        for piece in pieces {
            let value = self.value(piece, Need::Operand)?;
            size = size.saturating_add(text_size(&value));
            values.push(value);
        }
        self.placed(self.budget.allow_text(size).and_then(|()| ops::concat(&values)), at)
    }

    fn comparisons(&mut self, first: &Expr, rest: &[(CompareOperator, Expr)]) -> Result<Value> {
        let mut left = (self.value(first, Need::Operand)?, first);
        let mut answer = Truth::Yes;
        for (comparison, right) in rest {
            let mut compare = |this: &mut Self| {
                let value = this.compared(*comparison, right)?;
                let steps = match comparison {
                    CompareOperator::In | CompareOperator::NotIn => ops::steps_to_search(&value, &left.0),
                    _ => ops::steps_to_compare(&left.0, &value),
                };
                let holds = this.budget.spend(steps).and_then(|()| compare(*comparison, &left.0, &value));
                let holds =
                    holds.map_err(|it| this.blame(it, first.at.to(right.at), &[(&left.0, left.1), (&value, right)]));
                left = (value, right);
                holds
            };
            answer = match &answer {
                Truth::No => break,
                Truth::Yes => compare(self)?,
                Truth::Maybe(cause, usual) => {
                    let fork = Fork { cause: cause.clone(), usual: *usual, condition: first.at };
                    let way = &mut |this: &mut Self, goes_on| if goes_on { compare(this) } else { Ok(Truth::No) };
                    let [Some(next), _] = self.both_ways(&fork, way)? else { break };
                    answer.and(next)
                }
            };
        }
        Ok(answer.into())
    }

    /// A search in an empty list never looks at what it seeks, so that may be undefined.
    #[cold]
    fn empty_search(&mut self, sought: &Expr, rest: &[(CompareOperator, Expr)], error: Error) -> Result<Value> {
        if let [(search @ (CompareOperator::In | CompareOperator::NotIn), among)] = rest
            && error.is_undefined()
            && self.value(sought, Need::Anything).is_ok_and(|sought| sought.is_undefined())
            && self
                .value(among, Need::Operand)
                .is_ok_and(|among| among.rest().is_none() && among.as_list().is_some_and(|it| it.is_empty()))
        {
            return Ok(matches!(search, CompareOperator::NotIn).into());
        }
        Err(error)
    }

    /// The right side of a comparison. A search among a dict's keys needs nothing of its values.
    fn compared(&mut self, comparison: CompareOperator, expr: &Expr) -> Result<Value> {
        let value = self.reference(expr, Need::Operand)?;
        let is_search = matches!(comparison, CompareOperator::In | CompareOperator::NotIn);
        if is_search && value.as_dict().is_some() { Ok(self.latest(value)) } else { self.up_to_date(value) }
    }

    /// `and` or `or`: the left side is the value if its truth is `decisive`.
    fn logic(&mut self, left: &Expr, right: &Expr, decisive: bool, need: Need) -> Result<Value> {
        let first = self.value(left, if need == Need::Anything { Need::Operand } else { need })?;
        let (cause, usual) = match self.truth_of(&first, left.at)? {
            Truth::Maybe(cause, usual) => (cause, usual),
            known if known.known() == Some(decisive) => return Ok(first),
            _ => return self.reference(right, need),
        };
        let mut fork = Fork { cause, usual, condition: left.at };
        let ways = self.both_ways(&fork, &mut |this, is_true| match &first {
            _ if is_true != decisive => this.value(right, need),
            // A value that was tested for truth is defined.
            Value::Unknown(unknown) => Ok(unknown.derived().of_kind(unknown.kind).usually(first.usual()).into()),
            _ => Ok(first.clone()),
        })?;
        let second = &ways[usize::from(decisive)];
        let decides = |value: &Value| value.is_same(&decisive.into());
        let may_be_boolean = first.kind().map_or(need == Need::Outcome, |kind| kind == Kind::Bool);
        if may_be_boolean && second.as_ref().is_some_and(decides) {
            return Ok(decisive.into());
        }
        if fork.usual.is_none()
            && may_be_boolean
            && second.as_ref().and_then(Value::usual).is_some_and(|it| decides(&it))
        {
            fork.usual = Some(!decisive);
        }
        Ok(fork.merge(ways))
    }

    fn choice(&mut self, test: &Expr, then: &Expr, otherwise: Option<&Expr>, at: Extent, need: Need) -> Result<Value> {
        let way = &mut |this: &mut Self, is_true| match if is_true { Some(then) } else { otherwise } {
            Some(chosen) => this.value(chosen, need).and_then(|value| {
                // Once the ways are merged, an undefined entry could no longer be seen.
                let is_checked =
                    this.doubt.is_some() && need == Need::Outcome && !this.dialect.prints_undefined_entries;
                if is_checked && !value.is_undefined() { value.wholly_defined().map(|()| value) } else { Ok(value) }
            }),
            None if need == Need::Truth => Ok(false.into()),
            None => Ok(Undefined::Blank(this.place(at)).into()),
        };
        match self.truth(test)? {
            Truth::Maybe(cause, usual) => {
                let fork = Fork { cause, usual, condition: test.at };
                Ok(fork.merge(self.both_ways(&fork, way)?))
            }
            known => way(self, matches!(known, Truth::Yes)),
        }
    }
}

fn compare(comparison: CompareOperator, left: &Value, right: &Value) -> Result<Truth> {
    use CompareOperator::{Equal, Greater, GreaterOrEqual, In, Less, LessOrEqual, NotEqual, NotIn};
    match comparison {
        In | NotIn if right.is_blank() => Ok((comparison == NotIn).into()),
        Equal => ops::equals(left, right),
        NotEqual => ops::equals(left, right).map(|equal| !equal),
        Less => ops::less(left, right),
        LessOrEqual => ops::less_or_equal(left, right),
        Greater => ops::less(right, left),
        GreaterOrEqual => ops::less_or_equal(right, left),
        In => ops::contains(right, left),
        NotIn => ops::contains(right, left).map(|found| !found),
    }
}

/// The work of building a value whose entries already exist.
pub(super) fn size_in_steps(value: &Value) -> usize {
    match value {
        Value::Str(text) => text.len() / BYTES_PER_STEP,
        Value::List(list) => list.len(),
        Value::Dict(dict) => dict.len(),
        _ => 0,
    }
}

/// Roughly the bytes that a value takes as text, found without writing it.
pub fn text_size(value: &Value) -> usize {
    let sum = |sizes: &mut dyn Iterator<Item = usize>| sizes.fold(2, usize::saturating_add);
    match value {
        Value::Str(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::Big(number) => number.bits() as usize / 4,
        Value::List(list) => sum(&mut list.iter().map(|item| text_size(item).saturating_add(2))),
        Value::Dict(dict) => sum(&mut dict.iter().flat_map(|(key, value)| [text_size(key), text_size(value), 4])),
        Value::Unknown(unknown) => {
            let parts = sum(&mut unknown.known_parts().map(str::len)).saturating_add(unknown.parts.len() * 16);
            parts.max(unknown.usual.as_ref().map_or(0, text_size))
        }
        _ => 1,
    }
}
