//! Whether a later version of a schema still serves those who relied on an earlier one.

use serde_json::{Map, Value, json};

const LOWER_BOUNDS: [&str; 4] = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
/// Of these, any change is taken to narrow.
const OTHER_DEMANDS: [&str; 5] = ["pattern", "format", "multipleOf", "uniqueItems", "allOf"];
/// References can make a small schema very large. Past this many parts, the rest is left out.
const MOST_PARTS: usize = 5000;

/// A schema without its wording, and with its own references followed.
pub(crate) fn outline(schema: &Value) -> Value {
    Outliner {
        root: schema,
        followed: Vec::new(),
        parts: 0,
    }
    .of(schema)
}

struct Outliner<'s> {
    root: &'s Value,
    followed: Vec<&'s str>,
    parts: usize,
}

impl<'s> Outliner<'s> {
    fn of(&mut self, schema: &'s Value) -> Value {
        self.parts += 1;
        let Some(members) = schema.as_object().filter(|_| self.parts <= MOST_PARTS) else {
            return json!({});
        };
        let mut kept = Map::new();
        let pointer = schema["$ref"]
            .as_str()
            .and_then(|target| target.strip_prefix('#'));
        if let Some(pointer) = pointer.filter(|pointer| !self.followed.contains(pointer))
            && let Some(target) = self.root.pointer(pointer)
        {
            self.followed.push(pointer);
            kept = self.of(target).as_object().cloned().unwrap_or_default();
            self.followed.pop();
        }
        for (key, value) in members {
            let is_demand = [&LOWER_BOUNDS[..], &UPPER_BOUNDS, &OTHER_DEMANDS]
                .concat()
                .contains(&key.as_str());
            let (key, value) = match (key.as_str(), value) {
                ("properties", Value::Object(all)) => (
                    "properties",
                    all.iter()
                        .map(|(name, part)| (name.clone(), self.of(part)))
                        .collect(),
                ),
                ("anyOf" | "oneOf", Value::Array(all)) => {
                    ("anyOf", all.iter().map(|part| self.of(part)).collect())
                }
                (key @ ("allOf" | "items"), Value::Array(all)) => {
                    (key, all.iter().map(|part| self.of(part)).collect())
                }
                ("items", _) => ("items", self.of(value)),
                ("const", _) => ("enum", json!([value])),
                (key @ ("type" | "enum" | "required" | "default"), _)
                | (key @ "additionalProperties", Value::Bool(false)) => (key, value.clone()),
                (key, _) if is_demand => (key, value.clone()),
                _ => continue,
            };
            kept.insert(key.to_owned(), value);
        }
        kept.into()
    }
}

/// Which way the values of a schema go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    /// All that was taken must still be.
    In,
    /// All that is given must be what could be expected.
    Out,
}

/// How one outline lets down the users of an earlier one. `place` names a value, such as `user.name`.
pub(crate) fn breaks(old: &Value, new: &Value, way: Way, place: &str) -> Vec<String> {
    let it = match (place, way) {
        ("", Way::In) => "its input".to_owned(),
        ("", Way::Out) => "its output".to_owned(),
        (_, Way::In) => format!("the argument `{place}`"),
        (_, Way::Out) => format!("the output's `{place}`"),
    };
    let changed = || format!("{it} was {old}, and is {new}");
    if old.get("anyOf").or(new.get("anyOf")).is_some() {
        let fits = |old: &Value, new: &Value| breaks(old, new, way, place).is_empty();
        let [olds, news] = [old, new].map(alternatives);
        let holds = match way {
            Way::In => olds.iter().all(|old| news.iter().any(|new| fits(old, new))),
            Way::Out => news.iter().all(|new| olds.iter().any(|old| fits(old, new))),
        };
        return Vec::from_iter((!holds).then(changed));
    }
    let (inner, outer) = if way == Way::In {
        (old, new)
    } else {
        (new, old)
    };
    if !has_types_within(inner, outer) || way == Way::In && is_more_bounded(old, new) {
        return vec![changed()];
    }
    let mut found = Vec::new();
    let below = |name: &str| {
        if place.is_empty() {
            name.to_owned()
        } else {
            format!("{place}.{name}")
        }
    };
    let noun = if way == Way::In {
        "the argument"
    } else {
        "the output's"
    };
    for (name, old) in old["properties"].as_object().into_iter().flatten() {
        match new["properties"].get(name) {
            Some(new) => found.extend(breaks(old, new, way, &below(name))),
            None => found.push(format!("{noun} `{}` is gone", below(name))),
        }
    }
    for name in list(&outer["required"])
        .iter()
        .filter(|name| !list(&inner["required"]).contains(name))
    {
        let now = if way == Way::In {
            "is newly required"
        } else {
            "is no longer always given"
        };
        found.push(format!(
            "{noun} `{}` {now}",
            below(name.as_str().unwrap_or_default())
        ));
    }
    if old["items"].is_array() || new["items"].is_array() {
        found.extend((old["items"] != new["items"]).then(changed));
    } else if old.get("items").or(new.get("items")).is_some() {
        found.extend(breaks(
            &old["items"],
            &new["items"],
            way,
            &format!("{place}[]"),
        ));
    }
    found
}

fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// Each alternative, with what stands beside them all. A list of types is a list of alternatives.
fn alternatives(schema: &Value) -> Vec<Value> {
    let mut common = schema.as_object().cloned().unwrap_or_default();
    let own = common.remove("anyOf").or_else(|| {
        let kinds = common.get("type")?.as_array()?;
        Some(kinds.iter().map(|kind| json!({ "type": kind })).collect())
    });
    let with_common = |one: &Value| {
        let mut all = common.clone();
        all.extend(one.as_object().cloned().unwrap_or_default());
        Value::from(all)
    };
    list(&own.unwrap_or(json!({})))
        .iter()
        .map(with_common)
        .collect()
}

fn has_types_within(inner: &Value, outer: &Value) -> bool {
    let is_within = |key: &str| {
        let allowed = list(&outer[key]);
        let is_allowed = |one: &Value| {
            allowed.contains(one)
                || key == "type" && one == "integer" && allowed.contains(&json!("number"))
        };
        outer.get(key).is_none()
            || inner.get(key).is_some() && list(&inner[key]).iter().all(is_allowed)
    };
    // An `enum` says the types of its values too.
    let is_listed = inner.get("type").is_none() && inner.get("enum").is_some();
    (is_listed || is_within("type")) && is_within("enum")
}

fn is_more_bounded(old: &Value, new: &Value) -> bool {
    let is_tighter = |key: &str, sign: f64| {
        new[key]
            .as_f64()
            .is_some_and(|now| old[key].as_f64().is_none_or(|was| (now - was) * sign > 0.0))
    };
    let is_new = |key: &&str| new.get(key).is_some() && new[key] != old[key];
    LOWER_BOUNDS.iter().any(|key| is_tighter(key, 1.0))
        || UPPER_BOUNDS.iter().any(|key| is_tighter(key, -1.0))
        || OTHER_DEMANDS
            .iter()
            .chain(&["additionalProperties"])
            .any(is_new)
        || old.get("default").is_some() && old["default"] != new["default"]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(old: &Value, new: &Value, way: Way) -> Vec<String> {
        let [old, new] = [old, new].map(|part| {
            let definitions = json!({ "whole": { "type": "integer" }, "tree": { "items": { "$ref": "#/$defs/tree" } } });
            outline(&json!({ "type": "object", "properties": { "a": part }, "$defs": definitions }))
        });
        breaks(&old, &new, way, "")
    }

    #[test]
    fn an_input_may_grow_wider_but_not_narrower() {
        let number = json!({ "type": "number" });
        for (wide, narrow) in [
            (number.clone(), json!({ "$ref": "#/$defs/whole" })),
            (json!({}), number.clone()),
            (
                json!({ "anyOf": [number, { "type": "null" }] }),
                number.clone(),
            ),
            (json!({ "enum": ["a", "b"] }), json!({ "const": "a" })),
            (json!({ "maximum": 9 }), json!({ "maximum": 5 })),
            (json!({ "minLength": 1 }), json!({ "minLength": 2 })),
            (json!({}), json!({ "pattern": "a" })),
            (json!({}), json!({ "required": ["b"] })),
            (json!({ "properties": { "b": {} } }), json!({})),
            (
                json!({ "items": number }),
                json!({ "items": { "type": "integer" } }),
            ),
        ] {
            assert_eq!(found(&wide, &narrow, Way::In).len(), 1, "{wide}");
            assert_eq!(found(&narrow, &wide, Way::In), [""; 0], "{wide}");
        }
    }

    #[test]
    fn wording_and_spelling_change_nothing() {
        let text = json!({ "type": "string" });
        for (one, other) in [
            (
                text.clone(),
                json!({ "type": "string", "description": "x", "title": "y" }),
            ),
            (
                json!({ "type": ["string", "null"] }),
                json!({ "oneOf": [{ "type": "null" }, text] }),
            ),
            (
                json!({ "$ref": "#/$defs/tree" }),
                json!({ "$ref": "#/$defs/tree", "title": "y" }),
            ),
        ] {
            for way in [Way::In, Way::Out] {
                assert!(found(&one, &other, way).is_empty() && found(&other, &one, way).is_empty());
            }
        }
    }

    #[test]
    fn an_output_may_gain_a_member_but_not_lose_one() {
        let sure = json!({ "properties": { "b": { "type": "integer" } }, "required": ["b"] });
        let more = json!({ "properties": { "b": { "type": "integer" }, "c": {} }, "required": ["b", "c"] });
        assert!(found(&sure, &more, Way::Out).is_empty());
        assert_eq!(
            found(&more, &sure, Way::Out)[0],
            "the output's `a.c` is gone"
        );
        let wider = json!({ "properties": { "b": { "type": "number" } } });
        assert_eq!(found(&sure, &wider, Way::Out).len(), 2);
    }
}
