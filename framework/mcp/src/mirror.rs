//! The headers in which the stateless revision repeats parts of a request.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::revision::meta;

/// Each header that a message needs, with its value before any encoding. `schema` is that of the tool that it calls.
pub(crate) fn mirrored(message: &Value, schema: &Value) -> Vec<(String, String)> {
    let (method, params) = (&message["method"], &message["params"]);
    let name = match method.as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &Value::Null,
    };
    let fixed = [
        ("mcp-protocol-version", &params["_meta"][meta::VERSION]),
        ("mcp-method", method),
        ("mcp-name", name),
    ];
    let arguments = mirrored_properties(schema)
        .into_iter()
        .filter_map(|(path, property)| {
            let header = property["x-mcp-header"].as_str()?.to_ascii_lowercase();
            Some((
                format!("mcp-param-{header}"),
                path.iter()
                    .fold(&params["arguments"], |value, name| &value[name]),
            ))
        });
    let all = fixed
        .into_iter()
        .map(|(header, value)| (header.to_owned(), value))
        .chain(arguments);
    all.filter(|(_, value)| value.is_string() || value.is_number() || value.is_boolean())
        .map(|(header, value)| (header, crate::message::plain(value)))
        .collect()
}

/// Each property with an `x-mcp-header` that `properties` alone leads to, and the names on the way.
pub fn mirrored_properties(schema: &Value) -> Vec<(Vec<&str>, &Value)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let own = property.get("x-mcp-header").map(|_| (Vec::new(), property));
        let inside = own.into_iter().chain(mirrored_properties(property));
        found.extend(
            inside.map(|(path, property)| ([&[name.as_str()], &path[..]].concat(), property)),
        );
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
        assert_eq!(
            ["a b", "é", " a"].map(as_header),
            ["a b", "=?base64?w6k=?=", "=?base64?IGE=?="]
        );
        assert_eq!(
            decoded(&as_header("=?base64?w6k=?=")).unwrap(),
            "=?base64?w6k=?="
        );
        assert_eq!([decoded("=?base64?!?="), decoded("é")], [None, None]);
    }
}
