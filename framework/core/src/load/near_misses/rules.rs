//! What a JSON Schema surely forbids. A keyword that is not known here forbids nothing, so no valid input is ever made a refusal.
//!
//! A whole validator would turn on features of `serde_json` in the implementation under test.

use std::collections::HashMap;

use regex_lite::Regex;
use serde_json::Value;

use crate::base::{Error, Result};

/// How many `$ref` and `allOf` may lead from one schema to the next without reaching into the value.
const MOST_HOPS: usize = 32;

pub(super) struct Rules<'s> {
    document: &'s Value,
    /// Less those that use what `regex-lite` lacks.
    patterns: HashMap<&'s str, Regex>,
}

pub(super) fn list<'s>(schema: &'s Value, keyword: &str) -> &'s [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn has_type(schema: &Value, value: &Value) -> bool {
    let is = |name: &Value| match name.as_str().unwrap_or_default() {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        _ => true,
    };
    schema["type"]
        .as_array()
        .map_or_else(|| is(&schema["type"]), |names| names.iter().any(is))
}

/// Anything with parts is taken for equal where it may be, since `1` and `1.0` are.
fn may_equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => true,
        _ => one == other,
    }
}

impl<'s> Rules<'s> {
    pub fn new(document: &'s Value) -> Result<Self> {
        let mut rules = Self {
            document,
            patterns: HashMap::new(),
        };
        rules.gather(document).map(|()| rules)
    }

    fn gather(&mut self, value: &'s Value) -> Result<()> {
        if let Some(pattern) = value["pattern"].as_str() {
            self.patterns
                .extend(Regex::new(pattern).ok().map(|compiled| (pattern, compiled)));
        }
        value["$ref"]
            .as_str()
            .map(|reference| self.part(reference))
            .transpose()?;
        let members = value.as_object().into_iter().flatten();
        let schemas = members
            .filter(|(name, _)| !["const", "enum", "default", "examples"].contains(&name.as_str()));
        schemas
            .map(|(_, value)| value)
            .chain(value.as_array().into_iter().flatten())
            .try_for_each(|value| self.gather(value))
    }

    pub fn part(&self, reference: &str) -> Result<&'s Value> {
        let found = reference
            .strip_prefix('#')
            .and_then(|pointer| self.document.pointer(pointer));
        found.ok_or_else(|| {
            Error::new(
                format!("`{reference}` leads nowhere in the schema"),
                "refer only to parts of the same file, as in #/$defs/name",
            )
        })
    }

    /// A schema, and those that it demands through `$ref` and `allOf`.
    pub fn conjuncts(&self, schema: &'s Value) -> Vec<&'s Value> {
        let (mut all, mut at) = (vec![schema], 0);
        while let Some(&next) = all.get(at).filter(|_| at < MOST_HOPS) {
            let referred = next["$ref"]
                .as_str()
                .and_then(|reference| self.part(reference).ok());
            let is_new = |schema: &&Value| !all.iter().any(|known| std::ptr::eq(*known, *schema));
            let new: Vec<_> = referred
                .into_iter()
                .chain(list(next, "allOf"))
                .filter(is_new)
                .collect();
            all.extend(new);
            at += 1;
        }
        all
    }

    /// The schema of a member or an item, where that is certain.
    pub fn inner(schema: &'s Value, value: &Value, key: &str) -> Option<&'s Value> {
        match key.parse::<usize>().ok().filter(|_| value.is_array()) {
            Some(at) => schema["prefixItems"]
                .get(at)
                .or(schema["items"].get(at))
                .or(schema.get("items").filter(|items| !items.is_array())),
            None => schema["properties"].get(key).or(schema
                .get("additionalProperties")
                .filter(|_| schema.get("patternProperties").is_none())),
        }
    }

    /// Each rule that the value surely breaks, with its place.
    pub fn faults(&self, schema: &'s Value, value: &Value) -> Vec<String> {
        self.faults_within(schema, value, MOST_HOPS)
    }

    fn faults_within(&self, schema: &'s Value, value: &Value, hops: usize) -> Vec<String> {
        let mut faults = Vec::new();
        for schema in self.conjuncts(schema) {
            faults.extend(
                self.own_faults(schema, value)
                    .into_iter()
                    .map(|rule| format!(" ({rule})")),
            );
            for choice in ["anyOf", "oneOf"].into_iter().filter(|_| hops > 0) {
                let branches = list(schema, choice)
                    .iter()
                    .map(|branch| self.faults_within(branch, value, hops / 2));
                faults.extend(branches.min_by_key(Vec::len).unwrap_or_default());
            }
            let items = value
                .as_array()
                .into_iter()
                .flatten()
                .enumerate()
                .map(|(at, item)| (at.to_string(), item));
            for (key, child) in items.chain(
                value
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, member)| (name.clone(), member)),
            ) {
                let inside =
                    Self::inner(schema, value, &key).map(|inner| self.faults(inner, child));
                faults.extend(
                    inside
                        .into_iter()
                        .flatten()
                        .map(|fault| format!("/{key}{fault}")),
                );
            }
        }
        faults
    }

    fn own_faults(&self, schema: &Value, value: &Value) -> Vec<&'static str> {
        let size = value
            .as_str()
            .map(|text| text.chars().count())
            .or(value.as_array().map(Vec::len))
            .map(|size| size as f64);
        let bound = |keyword: &str, measure: Option<f64>, breaks: fn(&f64, &f64) -> bool| {
            measure
                .zip(schema[keyword].as_f64())
                .is_some_and(|(measure, bound)| breaks(&measure, &bound))
        };
        let (length, count, number) = (
            size.filter(|_| value.is_string()),
            size.filter(|_| value.is_array()),
            value.as_f64(),
        );
        // Dialects of regular expressions agree on printable ASCII. A placeholder is not yet the text that it stands for.
        let is_filled_later = value.as_str().is_some_and(|text| text.contains("{{"));
        let plain = value
            .as_str()
            .filter(|text| text.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        let pattern = schema["pattern"]
            .as_str()
            .and_then(|pattern| self.patterns.get(pattern));
        let items = value.as_array().map_or(&[][..], Vec::as_slice);
        let rules = [
            ("not allowed", *schema == false),
            ("type", !has_type(schema, value)),
            (
                "const",
                schema
                    .get("const")
                    .is_some_and(|only| !may_equal(only, value)),
            ),
            (
                "enum",
                schema["enum"]
                    .as_array()
                    .is_some_and(|all| !all.iter().any(|one| may_equal(one, value))),
            ),
            (
                "pattern",
                pattern
                    .zip(plain)
                    .is_some_and(|(pattern, text)| !pattern.is_match(text)),
            ),
            ("minLength", bound("minLength", length, f64::lt)),
            ("maxLength", bound("maxLength", length, f64::gt)),
            ("minItems", bound("minItems", count, f64::lt)),
            ("maxItems", bound("maxItems", count, f64::gt)),
            ("minimum", bound("minimum", number, f64::lt)),
            ("maximum", bound("maximum", number, f64::gt)),
            (
                "exclusiveMinimum",
                bound("exclusiveMinimum", number, f64::le),
            ),
            (
                "exclusiveMaximum",
                bound("exclusiveMaximum", number, f64::ge),
            ),
            (
                "multipleOf",
                bound("multipleOf", number, |number, unit| {
                    unit.fract() == 0.0 && number % unit != 0.0
                }),
            ),
            (
                "uniqueItems",
                schema["uniqueItems"] == true
                    && items
                        .iter()
                        .enumerate()
                        .any(|(at, item)| items[..at].contains(item)),
            ),
        ];
        let absent = list(schema, "required")
            .iter()
            .filter_map(Value::as_str)
            .filter(|name| value.is_object() && value.get(name).is_none());
        let broken = rules
            .into_iter()
            .filter(|(_, is_broken)| *is_broken && !is_filled_later)
            .map(|(rule, _)| rule);
        broken.chain(absent.map(|_| "required")).collect()
    }
}
