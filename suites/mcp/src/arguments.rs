//! Arguments made from a tool's input schema. The schema itself then says whether they are valid.

use plumbline_mcp_protocol::Tool;
use serde_json::{Value, json};

const DEEPEST: usize = 8;

/// The least that a schema may take: only what is required, with its own default or example where it has one.
pub(crate) fn plausible(schema: &Value) -> Value {
    sample(schema, DEEPEST)
}

fn sample(schema: &Value, depth: usize) -> Value {
    let given =
        ["/const", "/default", "/enum/0", "/examples/0"].into_iter().find_map(|pointer| schema.pointer(pointer));
    match (given, schema["type"].as_str().or(schema["type"][0].as_str())) {
        (Some(given), _) => given.clone(),
        (None, Some("object")) if depth > 0 => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name.to_owned(), sample(&schema["properties"][name], depth - 1))).collect()
        }
        (None, Some("array")) if depth > 0 && schema["minItems"].as_u64() > Some(0) => {
            json!([sample(&schema["items"], depth - 1)])
        }
        (None, Some("array")) => json!([]),
        (None, Some("number" | "integer")) => schema.get("minimum").cloned().unwrap_or(json!(1)),
        (None, Some("boolean")) => json!(false),
        _ => json!("plumbline"),
    }
}

/// Arguments with a required member missing, and with one of a type that no coercion could rescue.
pub(crate) fn invalid(tool: &Tool) -> Vec<(String, Value)> {
    let schema = &tool.0["inputSchema"];
    let Value::Object(valid) = plausible(schema) else { return Vec::new() };
    let missing = valid.keys().next().map(|name| {
        let rest = valid.iter().filter(|(other, _)| *other != name).map(|(name, value)| (name.clone(), value.clone()));
        (format!("no `{name}`"), rest.collect::<Value>())
    });
    let mut typed =
        schema["properties"].as_object().into_iter().flatten().filter(|(_, property)| property["type"].is_string());
    let mistyped = typed.next().map(|(name, property)| {
        let mut arguments = Value::Object(valid.clone());
        arguments[name] = if property["type"] == "object" { json!(7) } else { json!({ "plumbline": "not this type" }) };
        (format!("a `{name}` of the wrong type"), arguments)
    });
    let is_sound = plumbline_http::Schema::new(schema).is_ok();
    missing
        .into_iter()
        .chain(mistyped)
        .filter(|(_, arguments)| is_sound && tool.check_arguments(arguments).is_err())
        .collect()
}
