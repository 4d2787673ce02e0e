//! YAML 1.1 as Ansible reads and writes it, with the place of every value, and vaults.
//!
//! libyaml finds the structure; what PyYAML adds on top (types, tags, aliases, merge keys) is done here.

mod compose;
mod dump;
mod json;
mod libyaml;
mod loader;
mod node;
mod scalar;
mod syntax;
#[cfg(test)]
mod tests;
pub mod vault;

use std::rc::Rc;

use compose::Flavor;
pub use dump::{DumpOptions, dump};
pub use loader::{Loader, LoaderOptions};
pub use node::{Node, NodeKind};
pub use vault::vault_source;

use crate::source::{Budget, Error, ErrorKind, File, Result, Span};
use crate::value::Value;

/// One document, as Ansible reads a file or `-e`: as JSON if it is JSON, else as YAML. An empty file is null.
pub fn parse(file: &Rc<File>, budget: &Budget) -> Result<Node> {
    parse_as(file, Flavor::Ansible { types_unsafe_scalars: false }, budget)
}

fn parse_as(file: &Rc<File>, flavor: Flavor, budget: &Budget) -> Result<Node> {
    if let Some(json) = json::parse(file, budget) {
        return json;
    }
    let mut nodes = compose::documents(file, flavor, budget)?.nodes.into_iter();
    let first = nodes.next().unwrap_or_else(|| Node::scalar(Value::None, Span::new(file, 0..0)));
    let Some(second) = nodes.next() else { return Ok(first) };
    let start = second.span.start as usize;
    let dashes = file.text[..start].rfind("\n---").map_or(start, |line_break| line_break + 1);
    Err(Error::new(ErrorKind::YamlSyntax, "a second YAML document starts here, but Ansible reads files with only one")
        .at(Span::new(file, dashes..dashes + 3))
        .help("remove this `---`"))
}

/// Refuses text that is nested too deeply or has too many nodes, for a parser that would take long to find out.
pub fn check_limits(file: &Rc<File>, budget: &Budget) -> Result<()> {
    match parse_documents(file, budget) {
        Err(error) if error.kind == ErrorKind::Limit => Err(error),
        _ => Ok(()),
    }
}

/// YAML that is only data, such as a rendered file.
pub struct Documents {
    pub nodes: Vec<Node>,
    /// Each key that its map already had, with the earlier one.
    pub repeated_keys: Vec<(Span, Span)>,
}

/// Every document of another program's file: nothing is a template, and any tag is accepted.
pub fn parse_documents(file: &Rc<File>, budget: &Budget) -> Result<Documents> {
    compose::documents(file, Flavor::Foreign, budget)
}

/// Every document of a text, as `from_yaml_all` reads it: nothing is a template, and only YAML's own tags are known.
/// An error has no place, since the text is in no file.
pub fn load_all(text: &str, budget: &Budget) -> Result<Vec<Value>> {
    let documents = compose::documents(&File::new("", text), Flavor::Data, budget).map_err(|mut error| {
        if let Some(span) = error.place.take().and_then(|place| place.span()).filter(|_| !error.is_fatal()) {
            error.message = format!("line {} of this text is not valid YAML: {}", span.line(), error.message);
        }
        error
    })?;
    let values: Vec<_> = documents.nodes.iter().map(Node::to_value).collect();
    budget.spend(values.iter().map(|value| value.holds().weight()).sum::<usize>() + text.len() / 64)?;
    Ok(values)
}
