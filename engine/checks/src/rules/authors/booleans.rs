//! Finds the variables that an expression uses as booleans.

use kjinja_core::value::Name;
use kjinja_jinja::jinja::tree::{Body, Expr, ExprKind, StatementKind};
use kjinja_jinja::jinja::walk::Piece;

/// Visits each bare name whose truth decides `test`.
pub(super) fn deciding<'a>(test: &'a Expr, visit: &mut dyn FnMut(Name, &'a Expr)) {
    match &test.kind {
        ExprKind::Name(name) => visit(*name, test),
        ExprKind::Not(inner) => deciding(inner, visit),
        ExprKind::And(left, right) | ExprKind::Or(left, right) => {
            [left, right].into_iter().for_each(|side| deciding(side, visit))
        }
        ExprKind::Filter(inner, filter) if matches!(filter.short_name(), "default" | "d") => deciding(inner, visit),
        _ => {}
    }
}

/// Visits each bare name that decides an `if`, as a tag or inside an expression, or a `ternary`.
pub(super) fn deciding_within<'a>(body: &'a Body, visit: &mut dyn FnMut(Name, &'a Expr)) {
    for statement in &body.statements {
        if let StatementKind::If(arms) = &statement.kind {
            arms.iter().filter_map(|arm| arm.test.as_ref()).for_each(|test| deciding(test, visit));
        }
        statement.pieces(&mut |piece| match piece {
            Piece::Evaluates(expr) => expr.walk(&mut |inner| match &inner.kind {
                ExprKind::Choice { test, .. } => deciding(test, visit),
                ExprKind::Filter(test, filter) if filter.short_name() == "ternary" => deciding(test, visit),
                _ => {}
            }),
            Piece::Branches(body) => deciding_within(body, visit),
            Piece::Enters(frame, _) => deciding_within(&frame.body, visit),
            Piece::Sets(_) => {}
        });
    }
}

/// The names that must all be true for `test` to hold.
pub(super) fn required(test: &Expr) -> Vec<Name> {
    match &test.kind {
        ExprKind::Name(name) => vec![*name],
        ExprKind::And(left, right) => [required(left), required(right)].concat(),
        ExprKind::Filter(inner, filter) if matches!(filter.short_name(), "bool" | "default" | "d") => required(inner),
        _ => Vec::new(),
    }
}
