//! Parses expressions. Jinja's precedence is not Python's: a filter and a sign bind tighter than `**`.

use kjinja_core::source::Result;
use kjinja_core::value::ops::Operator;
use kjinja_core::value::{Name, Value, methods};

use super::{Parser, TokenKind};
use crate::jinja::tree::{Argument, CompareOperator, Expr, ExprKind, Extent, Passing, PluginCall};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    Not,
    Compare,
    Sum,
    Concat,
    Product,
    Power,
    Operand,
}

impl Parser<'_> {
    /// An expression from `start` to the last token that was passed.
    pub(super) fn node(&self, kind: ExprKind, start: Extent) -> Result<Expr> {
        let mut height = 0;
        kind.children(&mut |child| height = height.max(child.height));
        let at = start.to(self.previous);
        self.check_nesting(height as usize, at)?;
        Ok(Expr { kind, at, height: height + 1 })
    }

    /// One expression, or a tuple without parentheses.
    pub(super) fn tuple(&mut self, with_choice: bool) -> Result<Expr> {
        let start = self.current.at;
        let item = |parser: &mut Self| if with_choice { parser.expression() } else { parser.test_expression() };
        let first = item(self)?;
        if self.word() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && self.word() != ")" {
            if matches!(self.current.kind, TokenKind::PrintEnd | TokenKind::TagEnd | TokenKind::End) {
                break;
            }
            items.push(item(self)?);
        }
        self.node(ExprKind::Tuple(items), start)
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let start = self.current.at;
        let mut expr = self.test_expression()?;
        while self.eat("if") {
            let test = Box::new(self.test_expression()?);
            let otherwise = if self.eat("else") { Some(Box::new(self.nested(Self::expression)?)) } else { None };
            expr = self.node(ExprKind::Choice { test, then: Box::new(expr), otherwise }, start)?;
        }
        Ok(expr)
    }

    /// An expression that stops before an `if`.
    fn test_expression(&mut self) -> Result<Expr> {
        self.operators(Precedence::Or)
    }

    /// An expression of the operators that bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: Precedence) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.current.at;
            let mut left = if loosest <= Precedence::Not && parser.eat("not") {
                let operand = parser.operators(Precedence::Not)?;
                parser.node(ExprKind::Not(Box::new(operand)), start)?
            } else {
                let operand = parser.signed()?;
                parser.filtered(operand, start)?
            };
            while let Some(level) = parser.level().filter(|level| *level >= loosest) {
                let kind = parser.operation(level, left)?;
                left = parser.node(kind, start)?;
            }
            Ok(left)
        })
    }

    fn level(&self) -> Option<Precedence> {
        Some(match self.word() {
            "or" => Precedence::Or,
            "and" => Precedence::And,
            "+" | "-" => Precedence::Sum,
            "~" => Precedence::Concat,
            "*" | "/" | "//" | "%" => Precedence::Product,
            "**" => Precedence::Power,
            _ => return self.comparison().map(|_| Precedence::Compare),
        })
    }

    fn comparison(&self) -> Option<CompareOperator> {
        Some(match self.word() {
            "==" => CompareOperator::Equal,
            "!=" => CompareOperator::NotEqual,
            "<" => CompareOperator::Less,
            "<=" => CompareOperator::LessOrEqual,
            ">" => CompareOperator::Greater,
            ">=" => CompareOperator::GreaterOrEqual,
            "in" => CompareOperator::In,
            "not" if self.next_word() == "in" => CompareOperator::NotIn,
            _ => return None,
        })
    }

    /// The operator at hand, with what stands to its right.
    fn operation(&mut self, level: Precedence, left: Expr) -> Result<ExprKind> {
        if level == Precedence::Compare {
            let mut rest = Vec::new();
            while let Some(comparison) = self.comparison() {
                self.eat("not");
                self.advance();
                rest.push((comparison, self.operators(Precedence::Sum)?));
            }
            return Ok(ExprKind::Compare(Box::new(left), rest));
        }
        if level == Precedence::Concat {
            let mut pieces = vec![left];
            while self.eat("~") {
                pieces.push(self.operators(Precedence::Product)?);
            }
            return Ok(ExprKind::Concat(pieces));
        }
        let word = self.word();
        self.advance();
        let tighter = match level {
            Precedence::Or => Precedence::And,
            Precedence::And => Precedence::Not,
            Precedence::Sum => Precedence::Concat,
            Precedence::Product => Precedence::Power,
            _ => Precedence::Operand,
        };
        let (left, right) = (Box::new(left), Box::new(self.operators(tighter)?));
        let operator = match word {
            "or" => return Ok(ExprKind::Or(left, right)),
            "and" => return Ok(ExprKind::And(left, right)),
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "//" => Operator::FloorDivide,
            "%" => Operator::Modulo,
            _ => Operator::Power,
        };
        Ok(ExprKind::Binary(operator, left, right))
    }

    fn signed(&mut self) -> Result<Expr> {
        let start = self.current.at;
        let sign = match self.word() {
            "-" => ExprKind::Negate,
            "+" => ExprKind::Positive,
            _ => return self.accessed(),
        };
        self.advance();
        let operand = self.nested(Self::signed)?;
        self.node(sign(Box::new(operand)), start)
    }

    /// An operand with its attributes, subscripts and calls.
    fn accessed(&mut self) -> Result<Expr> {
        let start = self.current.at;
        let mut expr = self.primary()?;
        loop {
            let kind = match self.word() {
                "." => self.attribute(expr)?,
                "[" => self.subscript(expr)?,
                "(" => self.call(expr)?,
                _ => return Ok(expr),
            };
            expr = self.node(kind, start)?;
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.current.at;
        let token = self.current;
        let kind = match token.kind {
            TokenKind::Name => self.name_or_constant()?,
            TokenKind::String => self.strings()?,
            TokenKind::Integer => ExprKind::Literal(self.integer()?),
            TokenKind::Float => ExprKind::Literal(self.float()?),
            _ if self.eat("[") => ExprKind::List(self.separated("]", Self::expression)?),
            _ if self.eat("{") => ExprKind::Dict(self.separated("}", Self::entry)?),
            _ if !self.eat("(") => return Err(self.unexpected("an expression")),
            _ if self.eat(")") => ExprKind::Tuple(Vec::new()),
            _ => {
                let inner = self.tuple(true)?;
                self.expect(")")?;
                return Ok(inner);
            }
        };
        self.node(kind, start)
    }

    fn name_or_constant(&mut self) -> Result<ExprKind> {
        let name = self.name()?;
        match name {
            "true" | "True" => return Ok(ExprKind::Literal(true.into())),
            "false" | "False" => return Ok(ExprKind::Literal(false.into())),
            "none" | "None" => return Ok(ExprKind::Literal(Value::None)),
            "loop" => {
                self.mentions.loop_name += 1;
                let stays_behind = ["index", "index0", "first", "previtem", "cycle", "changed", "depth", "depth0"];
                self.mentions.later_items +=
                    usize::from(self.word() != "." || !stays_behind.contains(&self.next_word()));
            }
            "varargs" => self.mentions.varargs += 1,
            "kwargs" => self.mentions.kwargs += 1,
            "caller" => self.mentions.caller += 1,
            _ => {}
        }
        Ok(ExprKind::Name(Name::new(name)))
    }

    fn entry(&mut self) -> Result<(Expr, Expr)> {
        let key = self.expression()?;
        if self.word() == "}" && self.text(self.previous) == "}" || self.word() == "}" && self.next_word() == "}" {
            let error = self.error(key.at, "`{{ }}` cannot stand inside an expression");
            return Err(error.help("name the variable without the braces"));
        }
        self.expect(":")?;
        Ok((key, self.expression()?))
    }

    fn attribute(&mut self, owner: Expr) -> Result<ExprKind> {
        self.advance();
        if self.current.kind == TokenKind::Integer {
            return Ok(ExprKind::Item(Box::new(owner), Box::new(self.primary()?)));
        }
        let name = self.name()?;
        self.mutates |= self.word() == "(" && methods::is_mutating(name);
        Ok(ExprKind::Attribute(Box::new(owner), name.into()))
    }

    fn subscript(&mut self, owner: Expr) -> Result<ExprKind> {
        let start = self.advance();
        let owner = Box::new(owner);
        let bound = |parser: &mut Self| match parser.word() {
            ":" | "]" => Ok(None),
            _ => parser.expression().map(Some),
        };
        let first = bound(self)?;
        if self.eat(":") {
            let stop = bound(self)?;
            let step = if self.eat(":") { bound(self)? } else { None };
            self.expect("]")?;
            return Ok(ExprKind::Slice(owner, Box::new([first, stop, step])));
        }
        let mut keys = Vec::from_iter(first);
        while self.eat(",") {
            keys.push(self.expression()?);
        }
        self.expect("]")?;
        let key = if keys.len() == 1 { keys.remove(0) } else { self.node(ExprKind::Tuple(keys), start)? };
        Ok(ExprKind::Item(owner, Box::new(key)))
    }

    fn call(&mut self, callee: Expr) -> Result<ExprKind> {
        Ok(ExprKind::Call(Box::new(callee), self.arguments()?))
    }

    /// The arguments in the parentheses at hand, if there are any.
    fn arguments(&mut self) -> Result<Vec<Argument>> {
        let arguments = if self.eat("(") { self.separated(")", Self::argument)? } else { Vec::new() };
        let (mut has_spread, mut is_closed, mut names) = (false, false, rustc_hash::FxHashSet::default());
        for Argument { passing, value } in &arguments {
            let is_in_order = match passing {
                Passing::Positional => names.is_empty() && !has_spread,
                Passing::Named(name) if !names.insert(name) => {
                    return Err(self.error(value.at, format!("the argument `{name}` is given twice")));
                }
                Passing::Spread => !std::mem::replace(&mut has_spread, true),
                _ => true,
            };
            if is_closed || !is_in_order {
                return Err(self.error(value.at, "arguments must come in order: plain ones, named ones, `*` and `**`"));
            }
            is_closed = *passing == Passing::SpreadNamed;
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<Argument> {
        let passing = if self.eat("*") {
            Passing::Spread
        } else if self.eat("**") {
            Passing::SpreadNamed
        } else if self.current.kind == TokenKind::Name && self.next_word() == "=" {
            let name = self.name()?;
            self.advance();
            Passing::Named(name.into())
        } else {
            Passing::Positional
        };
        Ok(Argument { passing, value: self.expression()? })
    }

    /// An operand with its filters and tests.
    fn filtered(&mut self, mut expr: Expr, start: Extent) -> Result<Expr> {
        loop {
            let kind = if self.eat("|") {
                ExprKind::Filter(Box::new(expr), Box::new(self.filter()?))
            } else if self.eat("is") {
                let is_negated = self.eat("not");
                let test = ExprKind::Test(Box::new(expr), Box::new(self.test()?));
                if is_negated { ExprKind::Not(Box::new(self.node(test, start)?)) } else { test }
            } else if self.word() == "(" {
                self.call(expr)?
            } else {
                return Ok(expr);
            };
            expr = self.node(kind, start)?;
        }
    }

    pub(super) fn filter(&mut self) -> Result<PluginCall> {
        let start = self.current.at;
        let mut name = self.name()?.to_owned();
        while self.eat(".") {
            name.extend([".", self.name()?]);
        }
        Ok(PluginCall { name: name.into(), arguments: self.arguments()?, at: start.to(self.previous) })
    }

    /// As a filter, but one argument may follow without parentheses.
    fn test(&mut self) -> Result<PluginCall> {
        let mut test = self.filter()?;
        let has_bare_argument = match self.current.kind {
            _ if self.text(self.previous) == ")" => false,
            TokenKind::Name if self.word() == "is" => {
                return Err(self
                    .error(self.current.at, "tests cannot be chained")
                    .help("put parentheses around the first"));
            }
            TokenKind::Name => !matches!(self.word(), "else" | "or" | "and"),
            TokenKind::String | TokenKind::Integer | TokenKind::Float => true,
            _ => matches!(self.word(), "[" | "{"),
        };
        if has_bare_argument {
            test.arguments.push(Argument { passing: Passing::Positional, value: self.accessed()? });
            test.at = test.at.to(self.previous);
        }
        Ok(test)
    }
}
