//! Says what a snippet reads and where it branches, without evaluating it.

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Place, Result, Snippet};
use kjinja_core::value::{Map, Name, Value, attempt};

use super::{conditions, settings};
use crate::jinja::parse;
use crate::jinja::tree::{Body, Expr, ExprKind, StatementKind, Template};
use crate::jinja::walk::Piece;

/// How a snippet is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A string in YAML.
    String,
    /// A template file.
    File,
    /// A bare expression, as after `when`.
    Condition,
}

/// What a snippet could read and where it could branch, found without evaluating it.
#[derive(Debug, Default)]
pub struct Inspection {
    /// Each read of a name that the snippet does not set itself.
    pub names: Vec<(Name, Place)>,
    /// Attribute names and string literals: any of them could name a variable, as in `hostvars[host].ip`.
    pub words: Vec<Rc<str>>,
    pub branches: Vec<Branch>,
}

/// The body of an `if`, `elif`, `else` or `for`.
#[derive(Debug)]
pub struct Branch {
    /// As given to [`Scope::entered`].
    pub body: Range<usize>,
    /// What leads into it, outermost first: each test or looped-over value, and whether it must be true or false.
    pub conditions: Vec<(Place, bool)>,
}

/// A snippet's tree, as evaluation would read it.
pub fn tree(snippet: &Rc<Snippet>, form: Form, dialect: &Dialect, budget: &Budget) -> Result<Rc<Template>> {
    let syntax = match form {
        Form::File => settings::of_file(snippet, &Map::default(), dialect, budget)?,
        Form::Condition if !conditions::is_template(&snippet.text, dialect) => {
            return conditions::tree(snippet, &conditions::syntax(dialect), dialect, budget);
        }
        Form::String | Form::Condition => settings::of_string(snippet, dialect, budget)?,
    };
    parse(snippet, &syntax, budget)
}

/// Checks a snippet's syntax and lists what it reads.
pub fn inspect(snippet: &Rc<Snippet>, form: Form, dialect: &Dialect, budget: &Budget) -> Result<Inspection> {
    let template = tree(snippet, form, dialect, budget)?;
    let mut inspector = Inspector { snippet, found: Inspection::default(), conditions: Vec::new(), nested: Vec::new() };
    template.root.free_names(&mut |name, at, _| inspector.found.names.push((name, snippet.place(at.range()))));
    inspector.body(&template.root.body);
    let Inspector { mut found, nested, .. } = inspector;
    // Whether a string's own `{{ }}` are evaluated depends on who gets it, so its names count only as words.
    for template in nested {
        let _level = budget.descend()?;
        let inner = attempt(inspect(&template, Form::String, dialect, budget))?.unwrap_or_default();
        found.words.extend(inner.names.iter().map(|(name, _)| name.text()).chain(inner.words));
    }
    Ok(found)
}

struct Inspector<'a> {
    snippet: &'a Rc<Snippet>,
    found: Inspection,
    /// What leads to the statement at hand.
    conditions: Vec<(Place, bool)>,
    nested: Vec<Rc<Snippet>>,
}

impl Inspector<'_> {
    fn expression(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| match &expr.kind {
            ExprKind::Literal(Value::Str(word)) | ExprKind::Attribute(_, Value::Str(word)) => {
                self.found.words.push(word.clone());
            }
            ExprKind::Nested(template) => self.nested.push(template.clone()),
            _ => {}
        });
    }

    fn body(&mut self, body: &Body) {
        for statement in &body.statements {
            let outer = self.conditions.len();
            match &statement.kind {
                StatementKind::If(arms) => arms.iter().for_each(|arm| self.branch(arm.test.as_ref(), &arm.body)),
                StatementKind::For(each) => {
                    each.filter.iter().for_each(|filter| self.expression(filter));
                    self.branch(Some(&each.items), &each.frame.body);
                    each.otherwise.iter().for_each(|otherwise| self.branch(None, &otherwise.body));
                }
                _ => statement.pieces(&mut |piece| match piece {
                    Piece::Evaluates(expr) => self.expression(expr),
                    Piece::Enters(frame, expressions) => {
                        expressions.into_iter().for_each(|expr| self.expression(expr));
                        self.body(&frame.body);
                    }
                    Piece::Sets(_) | Piece::Branches(_) => {}
                }),
            }
            self.conditions.truncate(outer);
        }
    }

    /// Notes a body, and leaves its test as one that the next body needs to be false.
    fn branch(&mut self, test: Option<&Expr>, body: &Body) {
        if let Some(test) = test {
            self.expression(test);
            self.conditions.push((self.snippet.place(test.at.range()), true));
        }
        let nearest = self.conditions.len().saturating_sub(MOST_CONDITIONS);
        self.found.branches.push(Branch { body: body.at.range(), conditions: self.conditions[nearest..].to_vec() });
        self.body(body);
        if let Some((_, must_hold)) = self.conditions.last_mut().filter(|_| test.is_some()) {
            *must_hold = false;
        }
    }
}

/// Each `elif` needs all before it to be false, so without a bound a long chain would take quadratic room.
const MOST_CONDITIONS: usize = 32;
