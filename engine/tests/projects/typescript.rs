//! The JavaScript package's types, written from the Rust ones. `UPDATE_GENERATED=1` rewrites the file.

use std::fs;

use kjinja_engine::{Catalog, Report, Request, SearchOptions};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/wasm/src/types.ts");

/// The types that exist only in JavaScript.
const PREAMBLE: &str = r#"// Generated from the engine's types by `UPDATE_GENERATED=1 cargo test`.

/** Paths and their contents. */
export type Files = [path: string, content: Uint8Array][];

/** Thrown when kjinja cannot do the job: unreadable input, or a limit. */
export interface Refusal extends Error {
  name: "Refusal";
  finding: Finding;
}
"#;

fn joined(schemas: &[Value], separator: &str) -> String {
    schemas.iter().map(type_of).collect::<Vec<_>>().join(separator)
}

fn type_of(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches("#/$defs/").to_owned();
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return joined(choices, " | ");
    }
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    match (&schema["const"], &schema["type"]) {
        (Value::String(_), _) => schema["const"].to_string(),
        (_, Value::Array(kinds)) => kinds.iter().map(|kind| of_kind(kind, schema)).collect::<Vec<_>>().join(" | "),
        (_, kind) => of_kind(kind, schema),
    }
}

fn of_kind(kind: &Value, schema: &Value) -> String {
    match (kind.as_str(), schema["prefixItems"].as_array(), schema["properties"].as_object()) {
        (None, ..) => "unknown".to_owned(),
        (Some("integer"), ..) => "number".to_owned(),
        (Some("array"), Some(items), _) => format!("[{}]", joined(items, ", ")),
        (Some("array"), None, _) => format!("{}[]", type_of(&schema["items"])),
        (Some("object"), _, None) => format!("Record<string, {}>", type_of(&schema["additionalProperties"])),
        (Some("object"), _, Some(fields)) => {
            let fields: Vec<_> = fields.iter().map(|(name, field)| format!("{name}: {}", type_of(field))).collect();
            format!("{{ {} }}", fields.join("; "))
        }
        (Some(plain), ..) => plain.to_owned(),
    }
}

fn comment(schema: &Value, indent: &str) -> String {
    let Some(text) = schema["description"].as_str() else { return String::new() };
    format!("{indent}/** {} */\n", text.replace('\n', " ").replace("::", "."))
}

/// A field that the engine leaves out of its output is never null there.
fn declarations(schemas: &Map<String, Value>, is_output: bool) -> String {
    let mut text = String::new();
    for (name, schema) in schemas {
        text += &format!("\n{}", comment(schema, ""));
        let Some(fields) = schema["properties"].as_object() else {
            text += &format!("export type {name} = {};\n", type_of(schema));
            continue;
        };
        text += &format!("export interface {name} {{\n");
        for (key, field) in fields {
            let is_required = schema["required"].as_array().is_some_and(|keys| keys.contains(&key.as_str().into()));
            let written = type_of(field);
            let written = if is_output && !is_required { written.trim_end_matches(" | null") } else { &written };
            text += &format!("{}  {key}{}: {written};\n", comment(field, "  "), if is_required { "" } else { "?" });
        }
        text += "}\n";
    }
    text
}

#[test]
fn the_javascript_package_has_the_engines_types() {
    let mut inputs = SchemaSettings::default().for_deserialize().into_generator();
    inputs.subschema_for::<(Request, SearchOptions)>();
    let mut outputs = SchemaSettings::default().for_serialize().into_generator();
    outputs.subschema_for::<(Report, Catalog)>();
    let wanted =
        [PREAMBLE, &declarations(inputs.definitions(), false), &declarations(outputs.definitions(), true)].concat();
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(FILE, &wanted).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == wanted, "{FILE} is stale: run the tests with UPDATE_GENERATED=1");
}
