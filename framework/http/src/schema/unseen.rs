//! Finds where a value fits a schema only because the schema's demands never met it.

use serde_json::Value;

use super::Schema;

/// More schemas than this for one value can only be a cycle of references.
const MOST_APPLIED: usize = 256;

impl Schema {
    /// JSON Schema lets any string or list through `required`, which is never what an author meant of a whole reply.
    pub(crate) fn check_applies(schema: &Value, value: &Value) -> Result<(), String> {
        let applied = applied(schema, schema, false);
        let has = |keywords: &[&str]| {
            applied
                .iter()
                .any(|one| keywords.iter().any(|keyword| one.get(keyword).is_some()))
        };
        let (of_objects, of_lists) = (
            has(&["required", "properties"]),
            has(&["items", "prefixItems", "contains"]),
        );
        let is_met = of_objects && value.is_object() || of_lists && value.is_array();
        match has(&["type", "const", "enum"]) || is_met || !(of_objects || of_lists) {
            true => Ok(()),
            false => Err(format!(
                "the reply is no {}, so the schema says nothing of it",
                if of_objects { "object" } else { "list" }
            )),
        }
    }

    /// The place of an empty list, outside any other, whose items the schema describes.
    pub fn untried_list(schema: &Value, value: &Value) -> Option<String> {
        untried(schema, &[schema], value, true)
    }
}

fn untried(root: &Value, schemas: &[&Value], value: &Value, is_whole: bool) -> Option<String> {
    let all: Vec<_> = schemas
        .iter()
        .flat_map(|schema| applied(root, schema, true))
        .collect();
    match value {
        Value::Array(items) => {
            let describes = |one: &&Value| {
                ["items", "prefixItems"]
                    .iter()
                    .any(|keyword| one.get(keyword).is_some())
            };
            let is_due = all.iter().any(|one| one["maxItems"] == 0);
            (items.is_empty() && !is_due && (is_whole || all.iter().any(describes)))
                .then(String::new)
        }
        Value::Object(members) => members.iter().find_map(|(name, member)| {
            let below = all.iter().filter_map(|one| {
                one["properties"]
                    .get(name)
                    .or_else(|| one.get("additionalProperties"))
            });
            let below: Vec<_> = below.take(MOST_APPLIED).collect();
            below.first()?;
            Some(format!("/{name}{}", untried(root, &below, member, false)?))
        }),
        _ => None,
    }
}

/// A schema, and those that it applies to the same value; with `or_may`, those that it offers too.
fn applied<'s>(root: &'s Value, schema: &'s Value, or_may: bool) -> Vec<&'s Value> {
    let lists: &[&str] = if or_may {
        &["allOf", "anyOf", "oneOf"]
    } else {
        &["allOf"]
    };
    let (mut all, mut at) = (vec![schema], 0);
    while let Some(one) = all.get(at).copied().filter(|_| at < MOST_APPLIED) {
        all.extend(
            one["$ref"]
                .as_str()
                .and_then(|reference| root.pointer(reference.strip_prefix('#')?)),
        );
        all.extend(
            lists
                .iter()
                .filter_map(|list| one[list].as_array())
                .flatten(),
        );
        at += 1;
    }
    all
}
