//! The settings that decide how a template's text is read.

use std::hash::BuildHasher;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use rustc_hash::FxBuildHasher;

/// What the whole text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Template,
    /// One expression, without `{{ }}`.
    Expression,
    /// Expressions and commas, as inside `{{ }}`.
    Tuple,
    /// What may follow `{% if`: a tuple with no inline `if`.
    Test,
}

/// What a backslash means in a string inside `{{ }}`. Inside `{% %}` it always starts an escape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backslashes {
    Escape,
    Kept,
    /// Kept, so that it cannot protect a quote either.
    KeptBeforeQuotes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Delimiters {
    pub tag: [String; 2],
    pub print: [String; 2],
    pub comment: [String; 2],
    /// Empty if there are no line statements.
    pub line_statement: String,
    pub line_comment: String,
}

impl Default for Delimiters {
    fn default() -> Self {
        Self {
            tag: ["{%", "%}"].map(String::from),
            print: ["{{", "}}"].map(String::from),
            comment: ["{#", "#}"].map(String::from),
            line_statement: String::new(),
            line_comment: String::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Syntax {
    pub entry: Entry,
    /// The offset at which the template starts, after any header.
    pub start: usize,
    /// `None` for Jinja's own.
    pub delimiters: Option<Rc<Delimiters>>,
    pub trim_blocks: bool,
    pub lstrip_blocks: bool,
    pub keep_trailing_newline: bool,
    /// What each line break in the template's own text becomes.
    pub newline: &'static str,
    pub backslashes: Backslashes,
    pub is_v2: bool,
    pub has_do: bool,
    pub has_loop_controls: bool,
}

impl Syntax {
    pub fn new(entry: Entry, dialect: &Dialect) -> Self {
        Self {
            entry,
            start: 0,
            delimiters: None,
            trim_blocks: true,
            lstrip_blocks: false,
            keep_trailing_newline: false,
            newline: "\n",
            backslashes: Backslashes::Escape,
            is_v2: dialect.jinja2_v2,
            has_do: dialect.jinja2_do,
            has_loop_controls: dialect.jinja2_loop_controls,
        }
    }

    /// Tells the parses of one snippet apart.
    pub(super) fn key(&self) -> u32 {
        FxBuildHasher.hash_one(self) as u32
    }
}
