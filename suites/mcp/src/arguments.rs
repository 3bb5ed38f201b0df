//! Arguments made from a tool's input schema. The schema itself then says whether they are valid.

use plumbline_http::Schema;
use plumbline_mcp_protocol::Tool;
use serde_json::{Value, json};

const DEEPEST: usize = 8;
const MEMBERS_TRIED: usize = 4;

/// The least that a schema may take: what is required or mirrored in a header, with its own default or example where it has one.
pub(crate) fn plausible(schema: &Value) -> Value {
    sample(schema, DEEPEST)
}

/// A value for each field of a form.
pub(crate) fn filled_in(form: &Value) -> Value {
    let fields = form["properties"].as_object().into_iter().flatten();
    fields
        .map(|(name, field)| (name.clone(), sample(field, DEEPEST)))
        .collect()
}

fn text_in(format: &Value) -> &'static str {
    match format.as_str() {
        Some("email") => "someone@plumbline.invalid",
        Some("uri") => "https://plumbline.invalid/",
        Some("date") => "2026-01-01",
        Some("date-time") => "2026-01-01T00:00:00Z",
        _ => "plumbline",
    }
}

fn sample(schema: &Value, depth: usize) -> Value {
    let given = [
        "/const",
        "/default",
        "/enum/0",
        "/examples/0",
        "/oneOf/0/const",
        "/anyOf/0/const",
    ]
    .into_iter()
    .find_map(|pointer| schema.pointer(pointer));
    match (
        given,
        schema["type"].as_str().or(schema["type"][0].as_str()),
    ) {
        (Some(given), _) => given.clone(),
        (None, Some("object")) if depth > 0 => {
            let required = schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let properties = schema["properties"].as_object().into_iter().flatten();
            let mirrored = properties
                .filter(|(_, property)| property.get("x-mcp-header").is_some())
                .map(|(name, _)| name.as_str());
            required
                .chain(mirrored)
                .map(|name| {
                    (
                        name.to_owned(),
                        sample(&schema["properties"][name], depth - 1),
                    )
                })
                .collect()
        }
        (None, Some("array")) if depth > 0 && schema["minItems"].as_u64() > Some(0) => {
            json!([sample(&schema["items"], depth - 1)])
        }
        (None, Some("array")) => json!([]),
        (None, Some("number" | "integer")) => schema.get("minimum").cloned().unwrap_or(json!(1)),
        (None, Some("boolean")) => json!(false),
        _ => json!(text_in(&schema["format"])),
    }
}

/// Arguments with one thing wrong: a required member missing, or one that no coercion could rescue.
pub(crate) fn invalid(tool: &Tool, given: Option<&Value>) -> Vec<(String, Value)> {
    let schema = &tool.0["inputSchema"];
    let (Value::Object(valid), Ok(compiled)) = (
        given.cloned().unwrap_or_else(|| plausible(schema)),
        Schema::new(schema),
    ) else {
        return Vec::new();
    };
    let missing = valid.keys().take(MEMBERS_TRIED).map(|name| {
        let rest = valid
            .iter()
            .filter(|(other, _)| *other != name)
            .map(|(name, value)| (name.clone(), value.clone()));
        (format!("no `{name}`"), rest.collect::<Value>())
    });
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .take(MEMBERS_TRIED);
    let wrong = properties.flat_map(|(name, property)| {
        let mistyped = if property["type"] == "object" {
            json!(7)
        } else {
            json!({ "plumbline": "not this type" })
        };
        let beyond =
            |keyword: &str, step: i64| Some(json!(property[keyword].as_i64()?.checked_add(step)?));
        let faults = [
            ("of the wrong type", Some(mistyped)),
            (
                "outside its `enum`",
                property.get("enum").map(|_| json!("plumbline: not listed")),
            ),
            ("under its `minimum`", beyond("minimum", -1)),
            (
                "over its `maximum`",
                beyond("maximum", 1).filter(|value| value.as_i64() < Some(i32::MAX.into())),
            ),
        ];
        faults
            .into_iter()
            .filter_map(move |(fault, value)| Some((name, fault, value?)))
    });
    let wrong = wrong.map(|(name, fault, value)| {
        let mut arguments = valid.clone();
        arguments.insert(name.clone(), value);
        (format!("a `{name}` {fault}"), Value::Object(arguments))
    });
    missing
        .chain(wrong)
        .filter(|(_, arguments)| compiled.check(arguments).is_err())
        .collect()
}
