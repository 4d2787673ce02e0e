//! A rendered YAML, JSON or TOML file by its fields.

use kjinja_core::source::{Budget, OrderBy};
use kjinja_products::document::{Content, Document, Field};

/// JSON is YAML too. A file of another name is TOML if it parses so.
pub fn parse(name: &str, text: &str) -> Result<Vec<Document>, String> {
    let is_yaml = [".yml", ".yaml", ".json"].iter().any(|extension| name.ends_with(extension));
    if !is_yaml && let Some(document) = Document::parse_toml(text) {
        return Ok(vec![document]);
    }
    if name.ends_with(".toml") {
        return Err("is not valid TOML".to_owned());
    }
    let parsed = Document::parse_yaml(text, &Budget::default());
    parsed.map_err(|error| format!("cannot be read as YAML, JSON or TOML: {}", error.message))
}

/// One line for each value, so that comments, layout and the order of keys make no difference. `None` for a file whose
/// name tells no such format, or that does not parse.
pub fn flattened(name: &str, text: &str) -> Option<String> {
    if ![".yml", ".yaml", ".json", ".toml"].iter().any(|extension| name.ends_with(extension)) {
        return None;
    }
    let documents = parse(name, text).ok()?;
    let mut lines = String::new();
    for (index, document) in documents.iter().enumerate() {
        let root = document.root();
        let title = match (root.get("kind").text(), root.at("metadata.name").text()) {
            (Some(kind), Some(name)) => format!("{kind}/{name} "),
            (Some(kind), None) => format!("{kind} "),
            _ if documents.len() > 1 => format!("document {} ", index + 1),
            _ => String::new(),
        };
        add_lines(root, &title, text, &mut lines);
    }
    Some(lines)
}

fn add_lines(field: Field<'_>, title: &str, text: &str, lines: &mut String) {
    let mut inner: Vec<_> = field.items().chain(field.entries().map(|(_, value)| value)).collect();
    inner.order_by(|child| child.key());
    for child in &inner {
        add_lines(*child, title, text, lines);
    }
    if !inner.is_empty() {
        return;
    }
    let value = match field.content() {
        Content::List => "[]".to_owned(),
        Content::Map => "{}".to_owned(),
        Content::Null => "null".to_owned(),
        Content::Text => serde_json::Value::from(field.text()).to_string().replace("\\n", "\\n\n    "),
        _ => text.get(field.extent()).unwrap_or_default().to_owned(),
    };
    lines.push_str(&format!("{title}{}: {value}\n", field.path()));
}
