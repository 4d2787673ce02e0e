//! Parses a template's text and tags.

use std::rc::Rc;

use kjinja_core::source::{Error, Result};
use kjinja_core::value::Name;

use super::{Parser, TokenKind};
use crate::jinja::tree::{
    Arm, AssignTarget, Body, Capture, Expr, ExprKind, Extent, ForLoop, Import, Macro, NamedBlock, ScopedBody,
    Statement, StatementKind,
};

/// A tag whose body is being read.
#[derive(Clone, Copy)]
pub(super) struct OpenTag<'a> {
    /// Its name in the text.
    at: Extent,
    /// The tags that may end the body. The last one closes it.
    ends: &'a [&'a str],
}

impl Parser<'_> {
    /// Statements up to the end of the text, or up to the name of a tag that ends `open`.
    pub(super) fn body(&mut self, open: Option<OpenTag>) -> Result<Body> {
        let (start, mut statements) = (self.previous.end, Vec::new());
        loop {
            let at = self.current.at;
            let kind = match (self.current.kind, open) {
                (TokenKind::Data, _) => {
                    self.advance();
                    StatementKind::Text(self.with_newlines(self.text(at)).into())
                }
                (TokenKind::PrintStart, _) => self.print()?,
                (TokenKind::TagStart, Some(open)) if open.ends.contains(&self.next_word()) => {
                    self.advance();
                    return Ok(Body { statements, at: Extent { start, end: at.start } });
                }
                (TokenKind::TagStart, _) => {
                    self.advance();
                    self.nested(|parser| parser.tag(at, open, &mut statements))?;
                    continue;
                }
                (TokenKind::End, None) => return Ok(Body { statements, at: Extent { start, end: at.end } }),
                (TokenKind::End, Some(OpenTag { at, ends })) => {
                    let closer = ends.last().unwrap_or(&"");
                    return Err(self.error(at, format!("this `{}` has no `{closer}`", self.text(at))));
                }
                _ => return Err(self.unexpected("text or a tag")),
            };
            statements.push(Statement { kind, at: at.to(self.previous) });
        }
    }

    fn print(&mut self) -> Result<StatementKind> {
        self.advance();
        self.is_in_print = true;
        let expr = self.tuple(true)?;
        self.is_in_print = false;
        self.expect_kind(TokenKind::PrintEnd, "the end of the expression")?;
        Ok(StatementKind::Print(expr))
    }

    /// Ends an opening tag, and reads its body. The name of the tag that ended the body is passed too.
    fn inner_body(&mut self, at: Extent, ends: &[&str]) -> Result<Body> {
        self.eat(":");
        self.expect_kind(TokenKind::TagEnd, "the end of the tag")?;
        let body = self.body(Some(OpenTag { at, ends }))?;
        self.advance();
        Ok(body)
    }

    fn frame(&mut self, given: Vec<Name>, at: Extent, end: &str) -> Result<ScopedBody> {
        Ok(ScopedBody::new(given, self.inner_body(at, &[end])?))
    }

    /// A frame that `break` and `continue` cannot leave.
    fn closed_frame(&mut self, given: Vec<Name>, at: Extent, end: &str) -> Result<ScopedBody> {
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, false);
        let frame = self.frame(given, at, end);
        self.is_in_loop = was_in_loop;
        frame
    }

    /// Reads a tag with its body, and adds its statements.
    fn tag(&mut self, start: Extent, open: Option<OpenTag>, statements: &mut Vec<Statement>) -> Result<()> {
        self.has_tags = true;
        let close =
            self.ahead.as_slice().iter().find(|token| token.kind == TokenKind::TagEnd).map_or(start, |it| it.at);
        let mut add = |kind| statements.push(Statement { kind, at: start.to(close) });
        let at = self.expect_kind(TokenKind::Name, "the name of a tag")?;
        match self.text(at) {
            "if" => add(self.branches(at)?),
            "for" => add(self.each(at)?),
            "set" => add(self.set(at)?),
            "filter" => add(self.capture(None, at, "endfilter")?),
            "with" => add(self.with(at)?),
            "macro" => {
                let name = self.settable_name()?;
                self.expect("(")?;
                let parameters = self.parameters()?;
                add(StatementKind::Macro(self.macro_body(name, parameters, at, "endmacro")?));
            }
            "call" => add(self.call_with(at)?),
            "include" => add(self.include()?),
            "import" => add(self.import()?),
            "from" => add(self.import_names()?),
            "extends" => add(StatementKind::Extends(self.expression()?)),
            "block" => add(self.block(at)?),
            "print" => {
                while self.current.kind != TokenKind::TagEnd {
                    add(StatementKind::Print(self.expression()?));
                    if !self.eat(",") {
                        break;
                    }
                }
            }
            "autoescape" => {
                self.expression()?;
                add(StatementKind::With(Vec::new(), Box::new(self.frame(Vec::new(), at, "endautoescape")?)));
            }
            "do" if self.syntax.has_do => add(StatementKind::Do(self.tuple(true)?)),
            jump @ ("break" | "continue") if self.syntax.has_loop_controls => {
                if !self.is_in_loop {
                    return Err(self.error(at, format!("`{jump}` stands outside a loop")));
                }
                self.mentions.jumps += 1;
                add(if jump == "break" { StatementKind::Break } else { StatementKind::Continue });
            }
            _ => return Err(self.unknown_tag(at, open)),
        }
        self.expect_kind(TokenKind::TagEnd, "the end of the tag").map(drop)
    }

    #[cold]
    fn unknown_tag(&self, at: Extent, open: Option<OpenTag>) -> Error {
        let name = self.text(at);
        let is_closer = name.starts_with("end") || matches!(name, "else" | "elif");
        let message = match open {
            Some(OpenTag { at, ends: [.., closer] }) if is_closer => {
                format!("found `{name}`, but the open `{}` needs its `{closer}` first", self.text(at))
            }
            _ if is_closer => format!("`{name}` belongs to no open tag"),
            _ => format!("Jinja has no tag `{name}`"),
        };
        let error = self.error(at, message);
        match name {
            "do" => {
                error.help("write `{% set _ = ... %}`, or add `jinja2.ext.do` to `jinja2_extensions` in ansible.cfg")
            }
            "break" | "continue" => error.help(
                "filter the loop with `if`, or add `jinja2.ext.loopcontrols` to `jinja2_extensions` in ansible.cfg",
            ),
            "elseif" | "elsif" => error.help("write `elif`"),
            _ => error,
        }
    }

    fn branches(&mut self, at: Extent) -> Result<StatementKind> {
        let mut arms = Vec::new();
        while matches!(self.text(self.previous), "if" | "elif") {
            let test = Some(self.tuple(false)?);
            arms.push(Arm { test, body: self.inner_body(at, &["elif", "else", "endif"])? });
        }
        if self.text(self.previous) == "else" {
            arms.push(Arm { test: None, body: self.inner_body(at, &["endif"])? });
        }
        Ok(StatementKind::If(arms))
    }

    fn each(&mut self, at: Extent) -> Result<StatementKind> {
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        let target = self.targets(false)?;
        let mut given = Vec::new();
        target.names(&mut |name| given.push(name));

        given.push(Name::new("loop"));
        self.expect("in")?;
        let items = self.tuple(false)?;
        let filter = if self.eat("if") { Some(self.expression()?) } else { None };
        let is_recursive = self.eat("recursive");

        let before = self.mentions;
        let frame = ScopedBody::new(given, self.inner_body(at, &["else", "endfor"])?);
        self.is_in_loop = was_in_loop;
        let after = self.mentions;
        self.mentions.jumps = before.jumps;
        let otherwise = (self.text(self.previous) == "else").then(|| self.frame(Vec::new(), at, "endfor"));
        Ok(StatementKind::For(Rc::new(ForLoop {
            target,
            items,
            filter,
            frame,
            otherwise: otherwise.transpose()?,
            is_recursive,
            reads_loop: is_recursive || after.loop_name > before.loop_name,
            looks_ahead: after.later_items > before.later_items,
            jumps: after.jumps > before.jumps,
        })))
    }

    fn settable_name(&mut self) -> Result<Name> {
        match self.name()? {
            name @ ("true" | "True" | "false" | "False" | "none" | "None") => {
                Err(self.error(self.previous, format!("`{name}` cannot be set")))
            }
            "loop" if self.is_in_loop => Err(self.error(self.previous, "inside a loop, `loop` cannot be set")),
            name => Ok(Name::new(name)),
        }
    }

    /// One target, or several with commas.
    fn targets(&mut self, with_fields: bool) -> Result<AssignTarget> {
        let start = self.current.at;
        let first = self.target(with_fields)?;
        let with_fields = with_fields && !self.syntax.is_v2;
        if self.word() != "," || (matches!(first, AssignTarget::Field(..)) && !with_fields) {
            return Ok(first);
        }
        let mut targets = vec![first];
        while self.eat(",") && self.word() != ")" {
            targets.push(self.target(with_fields)?);
        }
        Ok(AssignTarget::Tuple(targets, start.to(self.previous)))
    }

    fn target(&mut self, with_fields: bool) -> Result<AssignTarget> {
        let start = self.current.at;
        if self.eat("(") {
            let inner = self.nested(|parser| parser.targets(false))?;
            self.expect(")")?;
            return Ok(inner);
        }
        let name = self.settable_name()?;
        if with_fields && self.eat(".") {
            return Ok(AssignTarget::Field(name, self.name()?.into(), start.to(self.previous)));
        }
        Ok(AssignTarget::Name(name))
    }

    fn set(&mut self, at: Extent) -> Result<StatementKind> {
        let target = self.targets(true)?;
        if self.eat("=") {
            return Ok(StatementKind::Set(Box::new(target), self.tuple(true)?));
        }
        if self.word() == "[" {
            return Err(self.unexpected("`=`").help("to set a key, write `{% set _ = name.update({key: value}) %}`"));
        }
        self.capture(Some(target), at, "endset")
    }

    fn capture(&mut self, target: Option<AssignTarget>, at: Extent, end: &str) -> Result<StatementKind> {
        let mut filters = if target.is_none() { vec![self.filter()?] } else { Vec::new() };
        while self.eat("|") {
            filters.push(self.filter()?);
        }
        Ok(StatementKind::Capture(Box::new(Capture { target, filters, frame: self.frame(Vec::new(), at, end)? })))
    }

    fn with(&mut self, at: Extent) -> Result<StatementKind> {
        let (mut values, mut given) = (Vec::new(), Vec::new());
        while self.current.kind != TokenKind::TagEnd {
            if !values.is_empty() {
                self.expect(",")?;
            }
            let target = self.targets(false)?;
            target.names(&mut |name| given.push(name));
            self.expect("=")?;
            values.push((target, self.expression()?));
        }
        Ok(StatementKind::With(values, Box::new(self.frame(given, at, "endwith")?)))
    }

    /// A macro's parameters, after their opening parenthesis.
    fn parameters(&mut self) -> Result<Vec<(Name, Option<Expr>)>> {
        let (mut has_default, mut names) = (false, rustc_hash::FxHashSet::default());
        self.separated(")", |parser| {
            let name = parser.settable_name()?;
            if !names.insert(name) {
                return Err(parser.error(parser.previous, format!("there are two parameters named `{name}`")));
            }
            let default = if parser.eat("=") { Some(parser.expression()?) } else { None };
            if has_default && default.is_none() {
                return Err(
                    parser.error(parser.previous, "a parameter without a default cannot follow one that has one")
                );
            }
            has_default = default.is_some();
            Ok((name, default))
        })
    }

    fn macro_body(
        &mut self,
        name: Name,
        parameters: Vec<(Name, Option<Expr>)>,
        at: Extent,
        end: &str,
    ) -> Result<Rc<Macro>> {
        let before = self.mentions;
        let mut frame = self.closed_frame(parameters.iter().map(|(name, _)| *name).collect(), at, end)?;
        let mut takes = |special: &str, is_mentioned: bool| {
            let is_taken = is_mentioned && !frame.given.contains(&Name::new(special));
            frame.given.extend(is_taken.then(|| Name::new(special)));
            is_taken
        };
        let takes_varargs = takes("varargs", self.mentions.varargs > before.varargs);
        let takes_kwargs = takes("kwargs", self.mentions.kwargs > before.kwargs);
        let takes_caller = takes("caller", self.mentions.caller > before.caller);
        Ok(Rc::new(Macro { name, parameters, frame, takes_varargs, takes_kwargs, takes_caller }))
    }

    fn call_with(&mut self, at: Extent) -> Result<StatementKind> {
        let parameters = if self.eat("(") { self.parameters()? } else { Vec::new() };
        let call = self.expression()?;
        if !matches!(call.kind, ExprKind::Call(..)) {
            return Err(self.error(call.at, "`call` needs a call of a macro"));
        }
        Ok(StatementKind::CallWith(call, self.macro_body(Name::new("caller"), parameters, at, "endcall")?))
    }

    /// Reads `with context` or `without context`, if either is there.
    fn context(&mut self) -> Option<bool> {
        let word = self.word();
        (matches!(word, "with" | "without") && self.next_word() == "context").then(|| {
            self.advance();
            self.advance();
            word == "with"
        })
    }

    fn include(&mut self) -> Result<StatementKind> {
        let name = self.expression()?;
        let is_optional = self.next_word() == "missing" && self.eat("ignore") && self.eat("missing");
        Ok(StatementKind::Include { name, is_optional, with_context: self.context().unwrap_or(true) })
    }

    fn import(&mut self) -> Result<StatementKind> {
        let template = self.expression()?;
        self.expect("as")?;
        let names = vec![(None, self.settable_name()?, self.previous)];
        Ok(StatementKind::Import(Box::new(Import { template, names, with_context: self.context().unwrap_or(false) })))
    }

    fn import_names(&mut self) -> Result<StatementKind> {
        let template = self.expression()?;
        self.expect("import")?;
        let mut names = Vec::new();
        let with_context = loop {
            if let Some(with_context) = self.context() {
                break with_context;
            }
            let (name, at) = (self.settable_name()?, self.previous);
            if self.text(at).starts_with('_') {
                return Err(self.error(at, "a name that starts with `_` cannot be imported"));
            }
            names.push((Some(name), if self.eat("as") { self.settable_name()? } else { name }, at));
            if !self.eat(",") {
                break self.context().unwrap_or(false);
            }
        };
        Ok(StatementKind::Import(Box::new(Import { template, names, with_context })))
    }

    fn block(&mut self, at: Extent) -> Result<StatementKind> {
        let text = self.name()?;
        let name = Name::new(text);
        if !self.block_names.insert(name) {
            return Err(self.error(self.previous, format!("there are two blocks named `{name}`")));
        }
        let is_scoped = self.eat("scoped");
        let is_required = !self.syntax.is_v2 && self.eat("required");
        self.mentions.loop_name += usize::from(is_scoped);
        self.mentions.later_items += usize::from(is_scoped);
        let frame = self.closed_frame(vec![Name::new("super")], at, "endblock")?;
        let is_blank = |it: &Statement| matches!(&it.kind, StatementKind::Text(text) if text.trim().is_empty());
        if is_required && !frame.body.statements.iter().all(is_blank) {
            return Err(self.error(at, "a required block may hold only comments and white space"));
        }
        self.eat(text);
        let block = Rc::new(NamedBlock { name, frame, is_scoped, is_required });
        self.blocks.push(block.clone());
        Ok(StatementKind::Block(block))
    }
}
