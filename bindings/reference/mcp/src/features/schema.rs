//! Checks arguments against the few JSON Schema keywords that this server's input schemas use.

use serde_json::Value;

/// `place` names `value` in the complaint.
pub fn check(schema: &Value, value: &Value, place: &str) -> Result<(), String> {
    if let Some(expected) = schema["type"].as_str()
        && expected != type_name(value)
    {
        return Err(format!(
            "{place} must be of type {expected}, not {}",
            type_name(value)
        ));
    }
    match value {
        Value::Object(_) => check_members(schema, value, place),
        Value::Array(items) => check_items(schema, items, place),
        _ => Ok(()),
    }
}

fn check_members(schema: &Value, object: &Value, place: &str) -> Result<(), String> {
    let mut required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| object.get(name).is_none()) {
        return Err(format!("{place}.{missing} is required"));
    }
    for (name, member_schema) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(member) = object.get(name) {
            check(member_schema, member, &format!("{place}.{name}"))?;
        }
    }
    Ok(())
}

fn check_items(schema: &Value, items: &[Value], place: &str) -> Result<(), String> {
    let count = items.len() as u64;
    if let Some(least) = schema["minItems"].as_u64().filter(|&least| count < least) {
        return Err(format!("{place} must have at least {least} items"));
    }
    if let Some(most) = schema["maxItems"].as_u64().filter(|&most| count > most) {
        return Err(format!("{place} must have at most {most} items"));
    }
    for (index, (item_schema, item)) in schema["items"]
        .as_array()
        .into_iter()
        .flatten()
        .zip(items)
        .enumerate()
    {
        check(item_schema, item, &format!("{place}[{index}]"))?;
    }
    Ok(())
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
