//! What the project's expressions give away about its variables and groups.

use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::tree::{Body, CompareOperator, Expr, ExprKind, StatementKind};
use kjinja_jinja::jinja::walk::Piece;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::super::changes::Names;

/// Filters after which a value still means the same.
const KEEP_MEANING: [&str; 7] = ["default", "d", "bool", "int", "string", "lower", "trim"];

#[derive(Default)]
pub(super) struct Hints {
    /// The values that each variable is compared with.
    pub values: FxHashMap<String, Vec<Json>>,
    /// Variables that a loop walks.
    pub walked: Names,
    /// Groups that the project allows to be missing.
    pub optional_groups: Names,
    uses: FxHashMap<String, ReadCounts>,
}

/// How often a variable is read, and how often only to ask whether it is true or defined.
#[derive(Default)]
struct ReadCounts {
    all: usize,
    for_truth: usize,
    for_definedness: usize,
}

/// The expression under filters such as `default` and `bool`.
pub(super) fn unfiltered(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Filter(inner, filter) if KEEP_MEANING.contains(&filter.short_name()) => unfiltered(inner),
        _ => expr,
    }
}

pub(super) fn variable(expr: &Expr) -> Option<Name> {
    if let ExprKind::Name(name) = unfiltered(expr).kind { Some(name) } else { None }
}

/// The owner and the key of `owner.key`, `owner['key']` or `owner.get('key')`.
pub(super) fn member(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        ExprKind::Attribute(owner, key) => Some((owner, key.as_str()?)),
        ExprKind::Item(owner, key) => Some((owner, text(key)?)),
        ExprKind::Call(method, arguments) => {
            let (owner, _) = member(method).filter(|(_, name)| *name == "get")?;
            Some((owner, text(&arguments.first()?.value)?))
        }
        _ => None,
    }
}

fn text(expr: &Expr) -> Option<&str> {
    if let ExprKind::Literal(value) = &expr.kind { value.as_str() } else { None }
}

fn literals(expr: &Expr) -> Vec<Json> {
    match &expr.kind {
        ExprKind::Literal(value) => vec![value.to_json()],
        ExprKind::List(items) | ExprKind::Tuple(items) => items.iter().flat_map(literals).collect(),
        _ => Vec::new(),
    }
}

fn is_named(expr: &Expr, name: &str) -> bool {
    variable(expr) == Some(Name::new(name))
}

/// The group that `groups.web` or `'web' in group_names` is about.
pub(super) fn group(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Compare(name, rest) => {
            text(name).filter(|_| rest.iter().any(|(_, it)| is_named(it, "groups") || is_named(it, "group_names")))
        }
        _ => member(expr).filter(|(owner, key)| is_named(owner, "groups") && *key != "get").map(|(_, key)| key),
    }
}

impl Hints {
    pub fn add_value(&mut self, name: &str, value: Json) {
        let known = self.values.entry(name.to_owned()).or_default();
        if !known.contains(&value) && !super::samples::is_empty(&value) {
            known.push(value);
        }
    }

    /// Whether nothing matters about it but its truth, so that `true` is as good as any value.
    pub fn is_switch(&self, name: &str) -> bool {
        self.uses.get(name).is_some_and(|uses| uses.for_truth > 0 && uses.all == uses.for_truth + uses.for_definedness)
    }

    fn uses_of(&mut self, name: Name) -> &mut ReadCounts {
        self.uses.entry(name.text().to_string()).or_default()
    }

    pub fn add_condition(&mut self, condition: &Expr) {
        match &unfiltered(condition).kind {
            ExprKind::Name(name) => self.uses_of(*name).for_truth += 1,
            kind @ (ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..)) => {
                kind.children(&mut |part| self.add_condition(part))
            }
            ExprKind::Test(subject, test) if matches!(test.short_name(), "defined" | "undefined") => {
                variable(subject).into_iter().for_each(|name| self.uses_of(name).for_definedness += 1);
            }
            _ => {}
        }
    }

    pub fn add_body(&mut self, body: &Body) {
        for statement in &body.statements {
            match &statement.kind {
                StatementKind::For(each) => self.add_walked(&each.items),
                StatementKind::If(arms) => {
                    arms.iter().flat_map(|arm| &arm.test).for_each(|test| self.add_condition(test))
                }
                _ => {}
            }
            statement.pieces(&mut |piece| match piece {
                Piece::Evaluates(expr) => expr.walk(&mut |expr| self.add_expression(expr)),
                Piece::Branches(body) => self.add_body(body),
                Piece::Enters(frame, _) => self.add_body(&frame.body),
                Piece::Sets(_) => {}
            });
        }
    }

    pub fn add_walked(&mut self, items: &Expr) {
        match &items.kind {
            ExprKind::Name(name) => self.walked.insert(name.text()),
            ExprKind::Filter(inner, _) => self.add_walked(inner),
            ExprKind::Call(method, _) => member(method).into_iter().for_each(|(owner, _)| self.add_walked(owner)),
            _ => {}
        }
    }

    fn add_expression(&mut self, expr: &Expr) {
        let guarded = match &expr.kind {
            ExprKind::Filter(inner, plugin) | ExprKind::Test(inner, plugin)
                if matches!(plugin.short_name(), "default" | "d" | "defined" | "undefined") =>
            {
                let fallback = plugin.arguments.first().map(|argument| &argument.value.kind);
                if let (Some(name), Some(ExprKind::Literal(Value::Bool(usual)))) = (variable(inner), fallback) {
                    self.add_value(&name.text(), (!usual).into());
                }
                Some(&**inner)
            }
            ExprKind::Filter(inner, plugin) if plugin.short_name() == "bool" => {
                variable(inner).into_iter().for_each(|name| self.add_value(&name.text(), true.into()));
                None
            }
            ExprKind::Compare(left, rest) => {
                rest.first().into_iter().for_each(|(comparison, right)| self.add_comparison(left, *comparison, right));
                rest.iter().any(|(_, right)| is_named(right, "groups")).then_some(expr)
            }
            ExprKind::Choice { test, .. } => return self.add_condition(test),
            ExprKind::Name(name) => return self.uses_of(*name).all += 1,
            ExprKind::Call(..) => Some(expr),
            _ => None,
        };
        self.optional_groups.extend(guarded.and_then(group).map(str::to_owned));
    }

    fn add_comparison(&mut self, left: &Expr, comparison: CompareOperator, right: &Expr) {
        let sides = match (comparison, &right.kind) {
            (CompareOperator::Equal | CompareOperator::NotEqual, ExprKind::Literal(_)) => (left, right),
            (CompareOperator::Equal | CompareOperator::NotEqual, _) if matches!(left.kind, ExprKind::Literal(_)) => {
                (right, left)
            }
            (CompareOperator::In | CompareOperator::NotIn, ExprKind::List(_) | ExprKind::Tuple(_)) => (left, right),
            _ => return,
        };
        if let Some(name) = variable(sides.0) {
            literals(sides.1).into_iter().for_each(|value| self.add_value(&name.text(), value));
        }
    }
}
