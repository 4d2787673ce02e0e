//! Visits the parts of a tree, and finds the names that a frame takes from outside.

use indexmap::IndexSet;
use kjinja_core::value::{Name, NameMap};
use rustc_hash::FxBuildHasher;

use super::tree::{Argument, AssignTarget, Body, Expr, ExprKind, Extent, Macro, ScopedBody, Statement, StatementKind};

type NameSet = IndexSet<Name, FxBuildHasher>;

impl ExprKind {
    /// Visits the expressions directly inside, in the order in which they are written.
    pub fn children<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let values = |arguments: &'a [Argument]| arguments.iter().map(|argument| &argument.value);
        match self {
            Self::Literal(_) | Self::Nested(_) | Self::Name(_) => {}
            Self::List(items) | Self::Tuple(items) | Self::Concat(items) => items.iter().for_each(visit),
            Self::Dict(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Self::Attribute(inner, _) | Self::Not(inner) | Self::Negate(inner) | Self::Positive(inner) => visit(inner),
            Self::Item(left, right) | Self::Binary(_, left, right) | Self::And(left, right) | Self::Or(left, right) => {
                [&**left, right].into_iter().for_each(visit);
            }
            Self::Slice(owner, bounds) => [&**owner].into_iter().chain(bounds.iter().flatten()).for_each(visit),
            Self::Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).for_each(visit),
            Self::Choice { test, then, otherwise } => {
                [&**then, test].into_iter().chain(otherwise.as_deref()).for_each(visit);
            }
            Self::Filter(input, plugin) | Self::Test(input, plugin) => {
                [&**input].into_iter().chain(values(&plugin.arguments)).for_each(visit);
            }
            Self::Call(callee, arguments) => [&**callee].into_iter().chain(values(arguments)).for_each(visit),
        }
    }
}

impl Expr {
    /// Visits this expression and all inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.kind.children(&mut |child| child.walk(visit));
    }

    pub fn reads_names(&self) -> bool {
        let mut reads = false;
        self.walk(&mut |expr| reads |= matches!(expr.kind, ExprKind::Name(_)));
        reads
    }
}

impl AssignTarget {
    pub fn names(&self, visit: &mut dyn FnMut(Name)) {
        match self {
            Self::Name(name) => visit(*name),
            Self::Field(..) => {}
            Self::Tuple(targets, _) => targets.iter().for_each(|target| target.names(visit)),
        }
    }
}

/// One of the things that a statement does.
pub enum Piece<'a> {
    Evaluates(&'a Expr),
    Sets(Name),
    Branches(&'a Body),
    /// With the expressions of its tag that see its names: a loop's filter, a macro's defaults.
    Enters(&'a ScopedBody, Vec<&'a Expr>),
}

impl Macro {
    fn piece(&self) -> Piece<'_> {
        Piece::Enters(&self.frame, self.parameters.iter().filter_map(|(_, default)| default.as_ref()).collect())
    }
}

impl Statement {
    /// Visits what it does, in order.
    pub fn pieces<'a>(&'a self, visit: &mut dyn FnMut(Piece<'a>)) {
        let enters = |frame| Piece::Enters(frame, Vec::new());
        match &self.kind {
            StatementKind::Text(_) | StatementKind::Break | StatementKind::Continue => {}
            StatementKind::Print(expr)
            | StatementKind::Extends(expr)
            | StatementKind::Do(expr)
            | StatementKind::Include { name: expr, .. } => visit(Piece::Evaluates(expr)),
            StatementKind::If(arms) => {
                for arm in arms {
                    arm.test.iter().map(Piece::Evaluates).chain([Piece::Branches(&arm.body)]).for_each(&mut *visit);
                }
            }
            StatementKind::For(each) => {
                visit(Piece::Evaluates(&each.items));
                visit(Piece::Enters(&each.frame, each.filter.iter().collect()));
                each.otherwise.iter().map(enters).for_each(visit);
            }
            StatementKind::Set(target, value) => {
                visit(Piece::Evaluates(value));
                target.names(&mut |name| visit(Piece::Sets(name)));
            }
            StatementKind::Capture(capture) => {
                let arguments = capture.filters.iter().flat_map(|filter| &filter.arguments);
                visit(Piece::Enters(&capture.frame, arguments.map(|argument| &argument.value).collect()));
                if let Some(target) = &capture.target {
                    target.names(&mut |name| visit(Piece::Sets(name)));
                }
            }
            StatementKind::With(values, frame) => {
                values.iter().map(|(_, value)| Piece::Evaluates(value)).chain([enters(frame)]).for_each(visit);
            }
            StatementKind::Macro(definition) => {
                visit(Piece::Sets(definition.name));
                visit(definition.piece());
            }
            StatementKind::CallWith(call, caller) => {
                visit(Piece::Evaluates(call));
                visit(caller.piece());
            }
            StatementKind::Import(import) => {
                visit(Piece::Evaluates(&import.template));
                import.names.iter().map(|(_, name, _)| Piece::Sets(*name)).for_each(visit);
            }
            StatementKind::Block(block) => visit(enters(&block.frame)),
        }
    }
}

/// What Jinja works out about a frame before it runs it.
#[derive(Debug)]
pub(super) struct FrameNames {
    /// The names that its own statements read from outside. Jinja fetches them all on entry.
    pub fetched: Vec<(Name, Extent)>,
    /// The names that it sets only after an inner frame read them. Jinja leaves these undefined until then.
    pub hidden: Vec<Name>,
}

/// Finds the reads of names that are not set by then.
struct FreeNames<'a> {
    set: NameSet,
    frames: usize,
    /// Takes each read, and whether it is in an inner frame.
    found: &'a mut dyn FnMut(Name, Extent, bool),
}

impl FreeNames<'_> {
    fn expression(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| match expr.kind {
            ExprKind::Name(name) if !self.set.contains(&name) => (self.found)(name, expr.at, self.frames > 0),
            _ => {}
        });
    }

    fn body(&mut self, body: &Body) {
        for statement in &body.statements {
            statement.pieces(&mut |piece| {
                let known = self.set.len();
                match piece {
                    Piece::Evaluates(expr) => self.expression(expr),
                    Piece::Sets(name) => self.set.extend([name]),
                    Piece::Branches(body) => {
                        self.body(body);
                        self.set.truncate(known);
                    }
                    Piece::Enters(frame, expressions) => {
                        self.frames += 1;
                        self.set.extend(&frame.given);
                        expressions.into_iter().for_each(|expr| self.expression(expr));
                        self.body(&frame.body);
                        self.set.truncate(known);
                        self.frames -= 1;
                    }
                }
            });
        }
    }
}

impl ScopedBody {
    /// Visits each read of a name from outside, and says whether an inner frame makes it. Gives the names that are
    /// certainly set at the end.
    pub fn free_names(&self, found: &mut dyn FnMut(Name, Extent, bool)) -> NameSet {
        let mut search = FreeNames { set: self.given.iter().copied().collect(), frames: 0, found };
        search.body(&self.body);
        search.set
    }

    pub(super) fn names(&self) -> &FrameNames {
        self.names.get_or_init(|| {
            let (mut fetched, mut inner) = (NameMap::default(), NameSet::default());
            let set = self.free_names(&mut |name, at, is_inner| {
                if is_inner {
                    inner.insert(name);
                } else {
                    fetched.entry(name).or_insert(at);
                }
            });
            let hidden = inner.into_iter().filter(|name| set.contains(name) && !fetched.contains_key(name)).collect();
            FrameNames { fetched: fetched.into_iter().collect(), hidden }
        })
    }
}
