//! Reads the value at a path such as `spec.containers[0].image` in a rendered YAML, JSON or TOML file.

use kjinja_core::source::{Budget, File};
use kjinja_core::yaml;
use serde::Deserialize;
use serde_json::Value;

/// The value in each of the file's documents that has the path. It is an error if none has.
pub fn values_at(name: &str, text: &str, path: &str) -> Result<Vec<Value>, String> {
    let keys = keys(path);
    let documents = parse(name, text)?;
    let found: Vec<_> = documents.iter().filter_map(|document| descend(document, &keys)).cloned().collect();
    if found.is_empty() {
        return Err(format!("has no `{path}`"));
    }
    Ok(found)
}

fn descend<'a>(mut value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    for key in keys {
        value = match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?)?,
            other => other.get(key)?,
        };
    }
    Some(value)
}

/// JSON is YAML too. A file of another name is TOML if it parses so.
fn parse(name: &str, text: &str) -> Result<Vec<Value>, String> {
    let is_yaml = [".yml", ".yaml", ".json"].iter().any(|extension| name.ends_with(extension));
    match toml::from_str(text) {
        Ok(table) if !is_yaml => return Ok(vec![table]),
        Err(error) if name.ends_with(".toml") => return Err(format!("is not valid TOML: {}", error.message())),
        _ => {}
    }
    yaml::check_limits(&File::new(name, text), &Budget::default()).map_err(|error| format!("is {}", error.message))?;
    let documents = serde_yaml::Deserializer::from_str(text).map(Value::deserialize);
    documents.collect::<Result<_, _>>().map_err(|error| format!("cannot be read as YAML, JSON or TOML: {error}"))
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
    }

    #[test]
    fn a_missing_path_and_a_broken_file_say_so() {
        assert_eq!(values_at("a.yaml", "a: 1\n", "a.b"), Err("has no `a.b`".into()));
        assert!(values_at("a.yaml", "a: [\n", "a").unwrap_err().starts_with("cannot be read"));
        assert!(values_at("a.toml", "a: 1\n", "a").unwrap_err().starts_with("is not valid TOML"));
    }
}
