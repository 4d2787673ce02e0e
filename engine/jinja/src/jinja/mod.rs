//! Jinja2: lexer, parser and evaluator. A [`Scope`] supplies names, filters and tests, and [`Conventions`] say how
//! values are printed.

mod eval;
mod lexer;
mod parser;
mod rendered;
mod scope;
mod syntax;
pub mod tree;
pub mod verbatim;
pub mod walk;

pub use eval::{Conventions, Evaluator, Need, Output, Written, read_variable, text_size};
pub use parser::parse;
pub use scope::{Args, Doubt, Rendered, Scope, Stretch, StretchKind};
pub use syntax::{Backslashes, Delimiters, Entry, Syntax};
