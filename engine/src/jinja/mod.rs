//! Jinja2: lexer, parser and evaluator. It knows nothing of Ansible; a [`Scope`] supplies names, filters and tests.

mod scope;

pub(crate) use scope::{Args, Doubt, Rendered, Scope, Stretch, StretchKind};
