//! Finds the places where a template reads a field of a variable, such as `found.stat.exists`.

use std::rc::Rc;

use kjinja_core::source::{Place, Snippet};
use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::tree::{Body, Expr, ExprKind, Template};
use kjinja_jinja::jinja::walk::Piece;

pub(super) struct FieldRead {
    pub variable: Name,
    /// Keys and indexes, from the variable on.
    pub keys: Vec<Value>,
    pub place: Place,
    /// `default` or `is defined` is applied to it.
    pub is_guarded: bool,
}

pub(super) fn field_reads(snippet: &Rc<Snippet>, template: &Template) -> Vec<FieldRead> {
    let mut finder = ReadFinder { snippet, reads: Vec::new(), own_names: Vec::new() };
    finder.look_in_body(&template.root.body);
    finder.reads.retain(|read| !finder.own_names.contains(&read.variable));
    finder.reads
}

struct ReadFinder<'a> {
    snippet: &'a Rc<Snippet>,
    reads: Vec<FieldRead>,
    /// The names that the template sets itself.
    own_names: Vec<Name>,
}

impl ReadFinder<'_> {
    fn look_in_body(&mut self, body: &Body) {
        for statement in &body.statements {
            statement.pieces(&mut |piece| match piece {
                Piece::Evaluates(expr) => self.look_in(expr),
                Piece::Sets(name) => self.own_names.push(name),
                Piece::Branches(body) => self.look_in_body(body),
                Piece::Enters(frame, exprs) => {
                    self.own_names.extend(&frame.given);
                    exprs.into_iter().for_each(|expr| self.look_in(expr));
                    self.look_in_body(&frame.body);
                }
            });
        }
    }

    fn look_in(&mut self, expr: &Expr) {
        if let Some((variable, keys)) = chain_of(expr) {
            let place = self.snippet.place(expr.at.range());
            self.reads.extend((!keys.is_empty()).then_some(FieldRead { variable, keys, place, is_guarded: false }));
            return;
        }
        let before = self.reads.len();
        match &expr.kind {
            // The last name before a call is a method's.
            ExprKind::Call(callee, arguments) => {
                callee.kind.children(&mut |owner| self.look_in(owner));
                arguments.iter().for_each(|argument| self.look_in(&argument.value));
            }
            _ => expr.kind.children(&mut |child| self.look_in(child)),
        }
        if let ExprKind::Filter(_, plugin) | ExprKind::Test(_, plugin) = &expr.kind
            && matches!(plugin.short_name(), "default" | "d" | "defined" | "undefined")
        {
            self.reads[before..].iter_mut().for_each(|read| read.is_guarded = true);
        }
    }
}

fn chain_of(expr: &Expr) -> Option<(Name, Vec<Value>)> {
    let (owner, key) = match &expr.kind {
        ExprKind::Name(name) => return Some((*name, Vec::new())),
        ExprKind::Attribute(owner, key) => (owner, key),
        ExprKind::Item(owner, key) if let ExprKind::Literal(key) = &key.kind => (owner, key),
        _ => return None,
    };
    let (variable, mut keys) = chain_of(owner)?;
    keys.push(key.clone());
    Some((variable, keys))
}
