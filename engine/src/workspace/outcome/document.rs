//! Reads the value at a path such as `spec.containers[0].image` in a rendered YAML, JSON or TOML file.

use kjinja_products::document::{Content, Field};
use serde_json::Value;

use crate::workspace::host_files::fields::parse;

/// The value in each of the file's documents that has the path. It is an error if none has.
pub fn values_at(name: &str, text: &str, path: &str) -> Result<Vec<Value>, String> {
    let keys = keys(path);
    let mut found = Vec::new();
    for document in parse(name, text)? {
        found.extend(descend(document.root(), &keys).map(|field| to_json(field, text)));
    }
    if found.is_empty() {
        return Err(format!("has no `{path}`"));
    }
    Ok(found)
}

fn descend<'a>(mut field: Field<'a>, keys: &[&str]) -> Option<Field<'a>> {
    for key in keys {
        field = match field.content() {
            Content::List => field.items().nth(key.parse().ok()?)?,
            _ => field.entries().find(|(name, _)| name == key)?.1,
        };
    }
    Some(field)
}

/// `kjinja.yml` is YAML 1.2, where `no` and `0644` are text. A value that is spelt alike must compare as equal.
fn to_json(field: Field<'_>, text: &str) -> Value {
    let written = || text.get(field.extent()).unwrap_or_default();
    match field.content() {
        Content::List => field.items().map(|item| to_json(item, text)).collect(),
        Content::Map => field.entries().map(|(name, value)| (name, to_json(value, text))).collect(),
        Content::Text => field.text().into(),
        Content::Null | Content::Absent => Value::Null,
        Content::Integer(number) if written().contains('_') => number.into(),
        _ => serde_yaml::from_str(written()).unwrap_or_else(|_| written().into()),
    }
}

/// Dots and brackets part the keys, except inside double quotes.
fn keys(path: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    for (index, part) in path.split('"').enumerate() {
        if index % 2 == 1 {
            keys.push(part);
        } else {
            keys.extend(part.split(['.', '[', ']']).filter(|key| !key.is_empty()));
        }
    }
    keys
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::values_at;

    #[test]
    fn a_path_reads_each_format() {
        let toml = "[plugins.\"io.x\"]\nports = [1, 2]\n";
        assert_eq!(values_at("crio.conf", toml, "plugins.\"io.x\".ports[1]"), Ok(vec![json!(2)]));
        assert_eq!(values_at("a.json", r#"{"a": [{"b": null}]}"#, "a[0].b"), Ok(vec![json!(null)]));
        assert_eq!(values_at("a.yaml", "a: 1\n---\nb: 2\n---\na: x\n", "a"), Ok(vec![json!(1), json!("x")]));
        assert_eq!(values_at("a.yaml", "a: [no, 0644, true]\n", "a"), Ok(vec![json!(["no", "0644", true])]));
    }

    #[test]
    fn a_missing_path_and_a_broken_file_say_so() {
        assert_eq!(values_at("a.yaml", "a: 1\n", "a.b"), Err("has no `a.b`".into()));
        assert!(values_at("a.yaml", "a: [\n", "a").unwrap_err().starts_with("cannot be read"));
        assert!(values_at("a.toml", "a: 1\n", "a").unwrap_err().starts_with("is not valid TOML"));
    }
}
