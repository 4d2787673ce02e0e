//! Jinja2: lexer, parser and evaluator. A [`Scope`] supplies names, filters and tests, and [`Conventions`] say how
//! values are printed.

mod eval;
mod lexer;
mod parser;
mod rendered;
mod scope;
mod syntax;
pub(crate) mod tree;
pub(crate) mod verbatim;
pub(crate) mod walk;

pub(crate) use eval::{Conventions, Evaluator, Need, Output, Written, read_variable, text_size};
pub(crate) use parser::parse;
pub(crate) use scope::{Args, Doubt, Rendered, Scope, Stretch, StretchKind};
pub(crate) use syntax::{Backslashes, Delimiters, Entry, Syntax};
