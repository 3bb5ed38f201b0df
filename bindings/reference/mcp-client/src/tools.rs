//! The client's job: list the tools and call one.

use crate::connection::{Connection, OLDEST};
use crate::error::{Result, fail};
use crate::transport::Headers;
use crate::{mirror, modern};
use serde_json::{Value, json};

const MOST_PAGES: usize = 1000;

/// Calls the first usable tool with its default arguments, and gives the text of the result.
pub fn call_first(connection: &mut Connection) -> Result<String> {
    if !connection.is_modern() && !connection.capabilities["tools"].is_object() {
        return fail("the server does not declare tools");
    }
    for tool in list(connection)?
        .iter()
        .filter(|tool| tool["name"].is_string())
    {
        let schema = &tool["inputSchema"];
        let arguments = defaults(schema);
        let headers = if connection.is_modern() {
            mirror::headers(schema, &arguments)
        } else {
            Some(Headers::new())
        };
        let Some(headers) = headers else { continue };
        let params = json!({"name": tool["name"], "arguments": arguments});
        let result = modern::complete(connection, "tools/call", params, &headers)?;
        if let Some(schema) = tool.get("outputSchema")
            && connection.revision != Some(OLDEST)
            && result["isError"] != true
            && !result
                .get("structuredContent")
                .is_some_and(|content| fits(content, schema))
        {
            return fail(format!(
                "the result of {} does not fit its outputSchema",
                tool["name"]
            ));
        }
        let Some(blocks) = result["content"].as_array() else {
            return fail("the tool's result has no content");
        };
        return Ok(blocks
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n"));
    }
    fail("the server lists no usable tool")
}

fn list(connection: &mut Connection) -> Result<Vec<Value>> {
    let (mut tools, mut params) = (Vec::new(), json!({}));
    for _ in 0..MOST_PAGES {
        let page = modern::complete(connection, "tools/list", params, &Headers::new())?;
        tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
        let Some(cursor) = page["nextCursor"].as_str() else {
            return Ok(tools);
        };
        params = json!({"cursor": cursor});
    }
    fail(format!("the list of tools has over {MOST_PAGES} pages"))
}

fn defaults(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    Value::Object(
        properties
            .filter_map(|(name, it)| Some((name.clone(), it.get("default")?.clone())))
            .collect(),
    )
}

/// Checks `type`, `required` and `properties`. Any other keyword passes, so no `$ref` is ever fetched.
fn fits(value: &Value, schema: &Value) -> bool {
    let mut required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    has_type(value, &schema["type"])
        && (!value.is_object() || required.all(|name| value.get(name).is_some()))
        && properties
            .all(|(name, schema)| value.get(name).is_none_or(|member| fits(member, schema)))
}

fn has_type(value: &Value, kind: &Value) -> bool {
    match kind.as_str() {
        Some("null") => value.is_null(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        Some("number") => value.is_number(),
        Some("string") => value.is_string(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => kind
            .as_array()
            .is_none_or(|kinds| kinds.iter().any(|kind| has_type(value, kind))),
    }
}
