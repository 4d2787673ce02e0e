//! A parsed template. It owns its parts, and each knows its bytes in the snippet.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use kjinja_core::source::Snippet;
use kjinja_core::value::ops::Operator;
use kjinja_core::value::{Name, Value};

use super::walk::FrameNames;

/// A range of bytes in a snippet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this extent to the end of another.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

impl From<Range<usize>> for Extent {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// A bare expression is a template that prints it.
#[derive(Debug)]
pub struct Template {
    pub root: ScopedBody,
    /// Every `block`, at any depth.
    pub blocks: Vec<Rc<NamedBlock>>,
    pub has_tags: bool,
    /// Whether it calls a method that changes a list or dict.
    pub mutates: bool,
    /// Whether its filters and tests have been found to exist.
    pub(super) is_checked: Cell<bool>,
}

impl Template {
    /// The expression, if the template prints one and does nothing else.
    pub fn sole_expression(&self) -> Option<&Expr> {
        if let [Statement { kind: StatementKind::Print(expr), .. }] = &*self.root.body.statements {
            Some(expr)
        } else {
            None
        }
    }
}

#[derive(Debug, Default)]
pub struct Body {
    pub statements: Vec<Statement>,
    pub at: Extent,
}

/// A body with names of its own: what it sets is gone when it ends.
#[derive(Debug)]
pub struct ScopedBody {
    /// The names that are set on entry: parameters, loop variables.
    pub given: Vec<Name>,
    pub body: Body,
    pub(super) names: OnceCell<FrameNames>,
}

impl ScopedBody {
    pub fn new(given: Vec<Name>, body: Body) -> Self {
        Self { given, body, names: OnceCell::new() }
    }
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// The text, the `{{ }}`, or the opening tag.
    pub at: Extent,
}

#[derive(Debug)]
pub enum StatementKind {
    Text(Box<str>),
    Print(Expr),
    If(Vec<Arm>),
    For(Rc<ForLoop>),
    Set(Box<AssignTarget>, Expr),
    /// `{% set x | f %}...{% endset %}`, or without a target `{% filter f %}...{% endfilter %}`.
    Capture(Box<Capture>),
    With(Vec<(AssignTarget, Expr)>, Box<ScopedBody>),
    Macro(Rc<Macro>),
    /// `{% call f() %}`: the call, and its `caller`.
    CallWith(Expr, Rc<Macro>),
    Include {
        name: Expr,
        is_optional: bool,
        with_context: bool,
    },
    Import(Box<Import>),
    Extends(Expr),
    Block(Rc<NamedBlock>),
    Do(Expr),
    Break,
    Continue,
}

/// An `if` or `elif`; without a test, an `else`.
#[derive(Debug)]
pub struct Arm {
    pub test: Option<Expr>,
    pub body: Body,
}

#[derive(Debug)]
pub struct ForLoop {
    pub target: AssignTarget,
    pub items: Expr,
    pub filter: Option<Expr>,
    pub frame: ScopedBody,
    pub otherwise: Option<ScopedBody>,
    pub is_recursive: bool,
    pub reads_loop: bool,
    /// Whether the body asks about later items (`loop.last`), so that the filter must run ahead of it.
    pub looks_ahead: bool,
    /// Whether the body holds a `break` or `continue`.
    pub jumps: bool,
}

#[derive(Debug)]
pub struct Capture {
    pub target: Option<AssignTarget>,
    pub filters: Vec<PluginCall>,
    pub frame: ScopedBody,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub frame: ScopedBody,
    pub takes_varargs: bool,
    pub takes_kwargs: bool,
    pub takes_caller: bool,
}

#[derive(Debug)]
pub struct Import {
    pub template: Expr,
    /// What to take (`None`: the whole module), the name to give it, and where that is written.
    pub names: Vec<(Option<Name>, Name, Extent)>,
    pub with_context: bool,
}

#[derive(Debug)]
pub struct NamedBlock {
    pub name: Name,
    pub frame: ScopedBody,
    pub is_scoped: bool,
    pub is_required: bool,
}

#[derive(Debug)]
pub enum AssignTarget {
    Name(Name),
    /// `namespace.field`.
    Field(Name, Rc<str>, Extent),
    Tuple(Vec<AssignTarget>, Extent),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: Extent,
    /// Levels of expressions in it, which the parser limits.
    pub(super) height: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Value),
    /// A string that itself holds `{{ }}`.
    Nested(Rc<Snippet>),
    Name(Name),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// The key is text.
    Attribute(Box<Expr>, Value),
    Item(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Positive(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Concat(Vec<Expr>),
    Compare(Box<Expr>, Vec<(CompareOperator, Expr)>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `then if test else otherwise`.
    Choice {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Filter(Box<Expr>, Box<PluginCall>),
    Test(Box<Expr>, Box<PluginCall>),
    Call(Box<Expr>, Vec<Argument>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

/// A filter or test, with its arguments.
#[derive(Debug)]
pub struct PluginCall {
    pub name: Box<str>,
    pub arguments: Vec<Argument>,
    pub at: Extent,
}

impl PluginCall {
    /// Its name without Ansible's own collection.
    pub fn short_name(&self) -> &str {
        let name = &*self.name;
        name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
    }
}

#[derive(Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Expr,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Passing {
    Positional,
    Named(Rc<str>),
    /// `*items`.
    Spread,
    /// `**entries`.
    SpreadNamed,
}
