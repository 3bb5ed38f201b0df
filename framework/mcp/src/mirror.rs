//! The headers in which the stateless revision repeats parts of a request.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::message::plain;
use crate::revision::meta;

/// Each header that a message needs, with its value before any encoding. `schema` is that of the
/// tool that it calls.
pub(crate) fn mirrored(message: &Value, schema: &Value) -> Vec<(String, String)> {
    let method = &message["method"];
    let params = &message["params"];
    let name = match method.as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &Value::Null,
    };
    let mut headers = Vec::new();
    let mut add = |header: &str, value: &Value| {
        if value.is_string() || value.is_number() || value.is_boolean() {
            headers.push((header.to_owned(), plain(value)));
        }
    };
    add("mcp-protocol-version", &params["_meta"][meta::VERSION]);
    add("mcp-method", method);
    add("mcp-name", name);
    let arguments = &params["arguments"];
    for (path, property) in mirrored_properties(schema) {
        if let Some(header) = property["x-mcp-header"].as_str() {
            let argument = path.iter().fold(arguments, |value, name| &value[name]);
            let header = header.to_ascii_lowercase();
            add(&format!("mcp-param-{header}"), argument);
        }
    }
    headers
}

/// Each property with an `x-mcp-header` that `properties` alone leads to, and the names on the way.
pub fn mirrored_properties(schema: &Value) -> Vec<(Vec<&str>, &Value)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if property.get("x-mcp-header").is_some() {
            found.push((vec![name.as_str()], property));
        }
        for (mut path, inner) in mirrored_properties(property) {
            path.insert(0, name);
            found.push((path, inner));
        }
    }
    found
}

fn wrapped(value: &str) -> Option<&str> {
    value.strip_prefix("=?base64?")?.strip_suffix("?=")
}

/// A value in the form that carries any text.
pub fn encoded(value: &str) -> String {
    format!("=?base64?{}?=", STANDARD.encode(value))
}

/// A value as a header carries it.
pub(crate) fn as_header(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && value.trim() == value;
    if is_plain && wrapped(value).is_none() {
        value.to_owned()
    } else {
        encoded(value)
    }
}

/// What a header's value stands for, unless it is malformed.
pub fn decoded(value: &str) -> Option<String> {
    match wrapped(value) {
        Some(text) => String::from_utf8(STANDARD.decode(text).ok()?).ok(),
        None => value.is_ascii().then(|| value.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_that_a_header_would_change_is_encoded() {
        let encoded = "=?base64?w6k=?=";
        assert_eq!(as_header("a b"), "a b");
        assert_eq!(as_header("é"), encoded);
        assert_eq!(as_header(" a"), "=?base64?IGE=?=");
        assert_eq!(decoded(&as_header(encoded)).unwrap(), encoded);
        assert_eq!([decoded("=?base64?!?="), decoded("é")], [None, None]);
    }
}
