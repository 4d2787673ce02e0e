//! Finds filters and tests that do not exist. Jinja does so as it compiles, so they fail even where they never run.

use kjinja_core::source::Result;

use super::Evaluator;
use crate::jinja::tree::{Body, Expr, ExprKind, StatementKind};
use crate::jinja::walk::Piece;

impl Evaluator<'_> {
    pub(super) fn check_plugins(&self, body: &Body, is_under_if: bool) -> Result<()> {
        let mut outcome = Ok(());
        for statement in &body.statements {
            if let StatementKind::Capture(capture) = &statement.kind {
                capture.filters.iter().try_for_each(|it| self.placed(self.scope.check_filter(&it.name), it.at))?;
            }
            let is_under_if = is_under_if || matches!(statement.kind, StatementKind::If(_));
            statement.pieces(&mut |piece| match piece {
                _ if outcome.is_err() => {}
                Piece::Evaluates(expr) => outcome = self.check_expression(expr, is_under_if),
                Piece::Sets(_) => {}
                Piece::Branches(body) => outcome = self.check_plugins(body, true),
                Piece::Enters(frame, expressions) => {
                    let in_tag = expressions.into_iter().try_for_each(|expr| self.check_expression(expr, false));
                    outcome = in_tag.and_then(|()| self.check_plugins(&frame.body, false));
                }
            });
        }
        outcome
    }

    fn check_expression(&self, expr: &Expr, is_under_if: bool) -> Result<()> {
        if self.dialect.late_plugin_check && (is_under_if || matches!(expr.kind, ExprKind::Choice { .. })) {
            return Ok(());
        }
        let mut outcome = Ok(());
        expr.kind.children(&mut |child| {
            if outcome.is_ok() {
                outcome = self.check_expression(child, false);
            }
        });
        outcome.and_then(|()| match &expr.kind {
            ExprKind::Filter(_, filter) => self.placed(self.scope.check_filter(&filter.name), filter.at),
            ExprKind::Test(_, test) => self.placed(self.scope.check_test(&test.name), test.at),
            _ => Ok(()),
        })
    }
}
