//! The headers that repeat a tool's arguments.

use crate::transport::Headers;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::collections::BTreeSet;

/// The headers for a call, or None if the schema has an invalid `x-mcp-header`, which rules the tool out.
pub fn headers(schema: &Value, arguments: &Value) -> Option<Headers> {
    let mut marks = Vec::new();
    collect(schema, Some(arguments), &mut marks);
    let (mut headers, mut names) = (Headers::new(), BTreeSet::new());
    for (property, argument) in marks {
        let name = property["x-mcp-header"]
            .as_str()
            .filter(|name| is_token(name))?
            .to_ascii_lowercase();
        if !is_primitive(&property["type"]) || !names.insert(name.clone()) {
            return None;
        }
        let text = match argument? {
            Value::Null => continue,
            Value::String(text) => encode(text),
            other => other.to_string(),
        };
        headers.insert(format!("mcp-param-{name}"), text);
    }
    Some(headers)
}

pub fn encode(text: &str) -> String {
    let plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if plain && !looks_encoded {
        text.into()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}

/// Finds each marked schema, with its argument: None once the way there has left `properties`.
fn collect<'a>(
    schema: &'a Value,
    argument: Option<&'a Value>,
    marks: &mut Vec<(&'a Value, Option<&'a Value>)>,
) {
    for item in schema.as_array().into_iter().flatten() {
        collect(item, None, marks);
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let members = value.as_object().into_iter().flatten();
        match keyword.as_str() {
            "x-mcp-header" => marks.push((schema, argument)),
            "properties" => members
                .for_each(|(name, inner)| collect(inner, argument.map(|it| &it[name]), marks)),
            // These hold data, not schemas.
            "default" | "const" | "enum" | "examples" => {}
            _ => collect(value, None, marks),
        }
    }
}

fn is_token(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

fn is_primitive(kind: &Value) -> bool {
    match kind.as_array() {
        Some(kinds) => kinds
            .iter()
            .all(|kind| kind == "null" || is_primitive(kind)),
        None => matches!(kind.as_str(), Some("string" | "integer" | "boolean")),
    }
}
