//! Builds the tree from tokens, accepting just what Jinja2 accepts.

mod expressions;
mod literals;
mod statements;

use std::rc::Rc;

use kjinja_core::source::{Budget, Error, Result, Snippet};
use kjinja_core::value::Name;
use rustc_hash::FxHashSet;

use super::lexer::{self, Token, TokenKind, syntax_error};
use super::tree::{Body, Extent, NamedBlock, ScopedBody, Statement, StatementKind, Template};
use super::{Entry, Syntax};

/// A snippet's tree, which is built once.
pub fn parse(snippet: &Rc<Snippet>, syntax: &Syntax, budget: &Budget) -> Result<Rc<Template>> {
    let template = snippet.parsed(syntax.key(), || Parser::new(snippet, syntax, budget).template().map(Rc::new));
    (*template).clone()
}

/// How often each thing that changes how a body runs has been met so far.
#[derive(Clone, Copy, Default)]
struct BodyFeatures {
    loop_name: usize,
    later_items: usize,
    jumps: usize,
    varargs: usize,
    kwargs: usize,
    caller: usize,
}

struct Parser<'a> {
    snippet: &'a Rc<Snippet>,
    syntax: &'a Syntax,
    budget: &'a Budget,
    /// The tokens after `current`.
    ahead: std::vec::IntoIter<Token>,
    current: Token,
    previous: Extent,
    lexer_error: Option<Error>,
    depth: usize,
    is_in_print: bool,
    is_in_loop: bool,
    mentions: BodyFeatures,
    blocks: Vec<Rc<NamedBlock>>,
    block_names: FxHashSet<Name>,
    has_tags: bool,
    mutates: bool,
}

impl<'a> Parser<'a> {
    fn new(snippet: &'a Rc<Snippet>, syntax: &'a Syntax, budget: &'a Budget) -> Self {
        let (tokens, lexer_error) = lexer::tokens(snippet, syntax);
        let mut ahead = tokens.into_iter();
        Self {
            snippet,
            syntax,
            budget,
            current: ahead.next().unwrap_or(Token { kind: TokenKind::End, at: Extent::default() }),
            ahead,
            previous: Extent::default(),
            lexer_error,
            depth: 0,
            is_in_print: syntax.entry != Entry::Template,
            is_in_loop: false,
            mentions: BodyFeatures::default(),
            blocks: Vec::new(),
            block_names: FxHashSet::default(),
            has_tags: false,
            mutates: false,
        }
    }

    fn template(mut self) -> Result<Template> {
        let body = match self.syntax.entry {
            Entry::Template => self.body(None)?,
            entry => {
                let expr =
                    if entry == Entry::Expression { self.expression()? } else { self.tuple(entry == Entry::Tuple)? };
                self.expect_kind(TokenKind::End, "the end of the expression")?;
                let at = expr.at;
                Body { statements: vec![Statement { kind: StatementKind::Print(expr), at }], at }
            }
        };
        let Self { blocks, has_tags, mutates, .. } = self;
        Ok(Template { root: ScopedBody::new(Vec::new(), body), blocks, has_tags, mutates, is_checked: false.into() })
    }

    fn text(&self, at: Extent) -> &'a str {
        &self.snippet.text[at.range()]
    }

    /// The text of a name or symbol; empty for any other token.
    fn word_of(&self, token: Token) -> &'a str {
        if matches!(token.kind, TokenKind::Name | TokenKind::Symbol) { self.text(token.at) } else { "" }
    }

    fn word(&self) -> &'a str {
        self.word_of(self.current)
    }

    fn next_word(&self) -> &'a str {
        self.ahead.as_slice().first().map_or("", |token| self.word_of(*token))
    }

    /// Moves on, and gives the extent of the token that it passed. It stays on the last token.
    fn advance(&mut self) -> Extent {
        self.previous = self.current.at;
        self.current = self.ahead.next().unwrap_or(self.current);
        self.previous
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_there = self.word() == word;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    fn expect_kind(&mut self, kind: TokenKind, wanted: &str) -> Result<Extent> {
        if self.current.kind == kind { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    fn name(&mut self) -> Result<&'a str> {
        self.expect_kind(TokenKind::Name, "a name").map(|at| self.text(at))
    }

    /// Items with commas between them, and perhaps after the last, up to a closing bracket.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.word() != close && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.check_nesting(self.depth, self.current.at)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn check_nesting(&self, levels: usize, at: Extent) -> Result<()> {
        self.budget.nesting(levels).map_err(|error| error.at(self.snippet.place(at.range())))
    }

    #[cold]
    fn error(&self, at: Extent, message: impl Into<String>) -> Error {
        syntax_error(message).at(self.snippet.place(at.range()))
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Error {
        let Token { kind, at } = self.current;
        let found = match (kind, &self.lexer_error) {
            (TokenKind::Invalid, Some(error)) => return error.clone(),
            (TokenKind::End, _) => "the end of the text".to_owned(),
            (TokenKind::String, _) => "a string".to_owned(),
            (TokenKind::Data, _) => "text".to_owned(),
            _ => format!("`{}`", self.text(at)),
        };
        let error = self.error(at, format!("expected {wanted}, but found {found}"));
        let before = self.text(self.previous);
        let help = match self.word() {
            "=" => "to compare, write `==`",
            "|" if before == "|" => "write `or`",
            "for" => "Jinja has no list comprehensions: use `map` and `select`",
            "if" if before == "else" => "write `elif`",
            "." if before.starts_with("{{") => {
                "if these braces are not meant for Jinja, put `{% raw %}` and `{% endraw %}` around them"
            }
            "{" if before == "{" || self.next_word() == "{" => {
                "this is already an expression: name the variable without `{{ }}`"
            }
            _ => return error,
        };
        error.help(help)
    }
}
