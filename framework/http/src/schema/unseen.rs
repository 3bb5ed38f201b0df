//! Finds where a value fits a schema only because the schema's demands never met it.

use serde_json::Value;

use super::Schema;

/// More schemas than this for one value can only be a cycle of references.
const MOST_APPLIED: usize = 256;

impl Schema {
    /// JSON Schema lets any string or list through `required`, which is never what an author meant
    /// of a whole reply.
    pub(crate) fn check_applies(schema: &Value, value: &Value) -> Result<(), String> {
        let applied = applied(schema, schema, &["allOf"]);
        let of_objects = has_any(&applied, &["required", "properties"]);
        let of_lists = has_any(&applied, &["items", "prefixItems", "contains"]);
        let is_met = of_objects && value.is_object() || of_lists && value.is_array();
        if has_any(&applied, &["type", "const", "enum"]) || is_met || !(of_objects || of_lists) {
            return Ok(());
        }
        let kind = if of_objects { "object" } else { "list" };
        Err(format!(
            "the reply is no {kind}, so the schema says nothing of it"
        ))
    }

    /// The place of an empty list, outside any other, whose items the schema describes.
    pub fn untried_list(schema: &Value, value: &Value) -> Option<String> {
        untried(schema, &[schema], value, true)
    }
}

fn untried(root: &Value, schemas: &[&Value], value: &Value, is_whole: bool) -> Option<String> {
    let offered = |schema| applied(root, schema, &["allOf", "anyOf", "oneOf"]);
    let all: Vec<_> = schemas.iter().copied().flat_map(offered).collect();
    if let Value::Array(items) = value {
        let is_described = is_whole || has_any(&all, &["items", "prefixItems"]);
        let must_be_empty = all.iter().any(|one| one["maxItems"] == 0);
        return (items.is_empty() && is_described && !must_be_empty).then(String::new);
    }
    value.as_object()?.iter().find_map(|(name, member)| {
        let below = all.iter().filter_map(|one| {
            let named = one["properties"].get(name);
            named.or(one.get("additionalProperties"))
        });
        let below: Vec<_> = below.take(MOST_APPLIED).collect();
        if below.is_empty() {
            return None;
        }
        let rest = untried(root, &below, member, false)?;
        Some(plumbline::text::pointer_of(std::slice::from_ref(name)) + &rest)
    })
}

fn has_any(schemas: &[&Value], keywords: &[&str]) -> bool {
    let has = |keyword| schemas.iter().any(|one| one.get(keyword).is_some());
    keywords.iter().any(has)
}

/// A schema, and those that it applies to the same value through `$ref` and these `lists`.
fn applied<'s>(root: &'s Value, schema: &'s Value, lists: &[&str]) -> Vec<&'s Value> {
    let mut all = vec![schema];
    for at in 0..MOST_APPLIED {
        let Some(&one) = all.get(at) else { break };
        if let Some(pointer) = one["$ref"].as_str().and_then(|text| text.strip_prefix('#')) {
            all.extend(root.pointer(pointer));
        }
        for list in lists {
            all.extend(one[list].as_array().into_iter().flatten());
        }
    }
    all
}
