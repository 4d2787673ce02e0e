//! Reads a TOML inventory into the nodes that a YAML one would have.

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::source::{Budget, Error, ErrorKind, File, OrderBy, Result, Span};
use kjinja_core::value::Value;
use kjinja_core::yaml::{Node, NodeKind};
use toml::de::{DeTable, DeValue};

pub(super) fn parse(file: &Rc<File>, budget: &Budget) -> Result<Node> {
    budget.spend_on_text(file.text.len())?;
    let table = DeTable::parse(&file.text).map_err(|error| {
        let message = format!("this inventory is not valid TOML: {}", error.message());
        Error::new(ErrorKind::InvalidInventory, message).at(Span::new(file, error.span().unwrap_or_default()))
    })?;
    Ok(Node { span: Span::whole(file), kind: map_of(table.get_ref(), file) })
}

fn map_of(table: &DeTable<'_>, file: &Rc<File>) -> NodeKind {
    let mut entries = Vec::new();
    for (key, value) in table {
        let name = NodeKind::Scalar(key.get_ref().as_ref().into());
        entries.push((
            Node { span: Span::new(file, key.span()), kind: name },
            node_of(value.get_ref(), value.span(), file),
        ));
    }
    // The parser sorts keys, but the order of hosts counts.
    entries.order_by(|(key, _)| key.span.start);
    NodeKind::Map(entries)
}

fn node_of(value: &DeValue<'_>, bytes: Range<usize>, file: &Rc<File>) -> Node {
    let span = Span::new(file, bytes);
    let scalar = match value {
        DeValue::Table(table) => return Node { span, kind: map_of(table, file) },
        DeValue::Array(items) => {
            let items = items.iter().map(|item| node_of(item.get_ref(), item.span(), file));
            return Node { span, kind: NodeKind::List(items.collect()) };
        }
        DeValue::String(text) => Value::written(text, || Some(span.clone())),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(number) => {
            i64::from_str_radix(number.as_str(), number.radix()).map_or(Value::None, Value::Int)
        }
        DeValue::Float(number) => number.as_str().parse().map_or(Value::None, Value::Float),
        DeValue::Datetime(moment) => moment.to_string().into(),
    };
    Node { span, kind: NodeKind::Scalar(scalar) }
}
