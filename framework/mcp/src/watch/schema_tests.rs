//! Holds the hand-written shapes to the spec's own schemas. `PLUMBLINE_MCP_SPEC` names a folder with
//! `REVISION/schema.json` for each revision.

use std::collections::BTreeSet;

use plumbline_http::Schema;
use serde_json::{Value, json};

use super::basics::{ANY_PARAMS, ANY_RESULT, STATELESS_PARAMS};
use super::methods::METHODS;
use super::shape::Shape::{self, Any};
use crate::revision::Revision;

/// More than any `anyOf` has, when they are flattened.
const ALTERNATIVES: usize = 8;
const DEEPEST: usize = 14;

/// Where we differ on purpose.
const MEANT: [&str; 5] = [
    // The schema's type for any JSON lacks null and fractions, which the text does not forbid.
    "2026-07-28 *apabilities/*/other is *: we pass",
    "2026-07-28 */metadata/other is *: we pass",
    // A form may have a field for a number, though the schema's answer has only integers.
    "*/content/other is 1.5: we pass",
    // A rule of its own sees to this.
    "2026-07-28 subscriptions/listen result/_meta* is absent: we pass",
    // The type's description demands it for all but a task, which has a method of its own.
    "2025-11-25 notifications/cancelled params/requestId is absent: we fail",
];

/// A value with every member that a schema names, and the alternative `choice` wherever it has some.
fn fullest(root: &Value, schema: &Value, name: &str, choice: usize, depth: usize) -> Value {
    let inner = |schema, name| fullest(root, schema, name, choice, depth + 1);
    if let Some(target) = schema["$ref"].as_str() {
        return match target.rsplit('/').next() {
            Some("JSONValue") => json!("text"),
            _ => inner(root.pointer(&target[1..]).unwrap(), name),
        };
    } else if let Some(alternatives) = schema["anyOf"].as_array() {
        return inner(&alternatives[choice % alternatives.len()], name);
    } else if let Some(parts) = schema["allOf"].as_array() {
        let parts = parts.iter().map(|part| inner(part, name));
        return parts
            .flat_map(|part| part.as_object().unwrap().clone())
            .collect();
    } else if let Some(fixed) = schema.get("const").or(schema["enum"].get(0)) {
        return fixed.clone();
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") if depth < DEEPEST * 2 => {
            let named = schema["properties"].as_object().into_iter().flatten();
            let mut all: Value = named
                .map(|(name, own)| (name.clone(), inner(own, name)))
                .collect();
            let others = &schema["additionalProperties"];
            if others.as_object().is_some_and(|others| !others.is_empty()) {
                all["other"] = inner(others, "other");
            }
            all
        }
        Some("array") => json!([inner(&schema["items"], name)]),
        Some("integer" | "number") => json!(1),
        Some("boolean") => json!(true),
        _ if name == "resultType" => json!("complete"),
        _ if name.ends_with("At") => json!("2026-01-01T00:00:00Z"),
        _ if schema["format"] == "byte" => json!("AAAA"),
        _ => json!("file:///text"),
    }
}

/// The value as it is, and with each of its parts made null, made a fraction or taken out.
fn changed(whole: &Value, place: &str, all: &mut Vec<(String, Value)>) {
    let part = whole.pointer(place).unwrap();
    let steps: Vec<String> = match part {
        Value::Object(members) => members.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|at| at.to_string()).collect(),
        _ => Vec::new(),
    };
    for step in steps {
        let inner = format!("{place}/{}", step.replace('/', "~1"));
        for other in [Value::Null, json!(1.5)] {
            let mut copy = whole.clone();
            *copy.pointer_mut(&inner).unwrap() = other.clone();
            all.push((format!("{inner} is {other}"), copy));
        }
        let mut copy = whole.clone();
        if let Some(Value::Object(members)) = copy.pointer_mut(place) {
            members.remove(&step);
            all.push((format!("{inner} is absent"), copy));
        }
        changed(whole, &inner, all);
    }
}

fn disagreements(
    root: &Value,
    schema: &Value,
    shapes: &[Shape],
    revision: Revision,
) -> BTreeSet<String> {
    let mut whole = root.clone();
    whole["allOf"] = json!([schema]);
    let compiled = Schema::new(&whole).unwrap();
    let mut found = BTreeSet::new();
    let samples = (0..ALTERNATIVES).map(|choice| fullest(root, schema, "", choice, 0).to_string());
    for sample in samples.collect::<BTreeSet<_>>() {
        let sample: Value = serde_json::from_str(&sample).unwrap();
        assert_eq!(compiled.check(&sample), Ok(()));
        let mut values = vec![("as it is".to_owned(), sample.clone())];
        changed(&sample, "", &mut values);
        for (change, value) in values {
            let fits = shapes
                .iter()
                .all(|shape| shape.fit_at(&value, &[], revision).is_ok());
            if fits != compiled.check(&value).is_ok() {
                found.insert(format!(
                    "{change}: we {}",
                    if fits { "pass" } else { "fail" }
                ));
            }
        }
    }
    found
}

#[test]
#[ignore = "needs the spec"]
fn with_the_spec_each_shape_agrees_with_its_schema() {
    let folder = std::env::var("PLUMBLINE_MCP_SPEC").unwrap();
    let mut found = Vec::new();
    let mut compared = 0;
    for revision in Revision::ALL {
        let text = std::fs::read(format!("{folder}/{}/schema.json", revision.name())).unwrap();
        let root: Value = serde_json::from_slice(&text).unwrap();
        let types = root.get("$defs").unwrap_or(&root["definitions"]);
        for (name, definition) in types.as_object().unwrap() {
            let Some(method) = definition["properties"]["method"]["const"].as_str() else {
                continue;
            };
            let method = METHODS
                .iter()
                .find(|ours| ours.name == method)
                .expect(method);
            let is_of_client =
                method.sender == Some(super::Side::Client) && name.ends_with("Request");
            let stateless = if revision.is_stateless() && is_of_client {
                STATELESS_PARAMS
            } else {
                Any
            };
            let params = (
                &definition["properties"]["params"],
                [ANY_PARAMS, stateless, method.params],
            );
            let result = name
                .strip_suffix("Request")
                .and_then(|stem| types.get(format!("{stem}Result")));
            let of_server = if is_of_client { ANY_RESULT } else { Any };
            let result =
                result.map(|result| (result, [of_server, super::basics::META, method.result]));
            for (part, (schema, shapes)) in ["params", "result"]
                .into_iter()
                .zip([params].into_iter().chain(result))
            {
                let own = disagreements(&root, schema, &shapes, revision).into_iter();
                found.extend(
                    own.map(|what| format!("{} {} {part}{what}", revision.name(), method.name)),
                );
                compared += 1;
            }
        }
    }
    found.retain(|what| {
        !MEANT
            .iter()
            .any(|glob| plumbline::text::Globs::new([*glob]).matches(what))
    });
    assert!(
        compared > 150 && found.is_empty(),
        "{compared}\n{}",
        found.join("\n")
    );
}
