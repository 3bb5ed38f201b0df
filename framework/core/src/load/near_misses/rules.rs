//! What a JSON Schema surely forbids. A keyword that is not known here forbids nothing, so no valid
//! input is ever made a refusal.
//!
//! A whole validator would turn on features of `serde_json` in the implementation under test.

use std::cmp::Ordering;
use std::collections::HashMap;

use regex_lite::Regex;
use serde_json::Value;

use crate::base::{Error, Result};

/// How many `$ref` and `allOf` may lead from one schema to the next without reaching into the
/// value.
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
    match &schema["type"] {
        Value::Array(names) => names.iter().any(is),
        name => is(name),
    }
}

/// Its exact value, if it is a whole number of no more than 38 digits.
pub(super) fn whole(value: &Value) -> Option<i128> {
    let number = value.as_number()?;
    let is_whole = |real: &f64| real.fract() == 0.0 && real.abs() < 1e38;
    let of_real = || number.as_f64().filter(is_whole).map(|real| real as i128);
    number.as_i128().or_else(of_real)
}

/// Whole numbers are compared exactly, since a double cannot tell 2^63 from 2^63 - 1.
fn order(number: &Value, bound: &Value) -> Option<Ordering> {
    match whole(number).zip(whole(bound)) {
        Some((number, bound)) => Some(number.cmp(&bound)),
        None => number.as_f64()?.partial_cmp(&bound.as_f64()?),
    }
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
        let patterns = HashMap::new();
        let mut rules = Self { document, patterns };
        rules.gather(document)?;
        Ok(rules)
    }

    fn gather(&mut self, value: &'s Value) -> Result<()> {
        if let Some(pattern) = value["pattern"].as_str()
            && let Ok(compiled) = Regex::new(pattern)
        {
            self.patterns.insert(pattern, compiled);
        }
        if let Some(reference) = value["$ref"].as_str() {
            self.part(reference)?;
        }
        for (name, member) in value.as_object().into_iter().flatten() {
            if !["const", "enum", "default", "examples"].contains(&name.as_str()) {
                self.gather(member)?;
            }
        }
        for item in value.as_array().into_iter().flatten() {
            self.gather(item)?;
        }
        Ok(())
    }

    pub fn part(&self, reference: &str) -> Result<&'s Value> {
        let pointer = reference.strip_prefix('#');
        let found = pointer.and_then(|pointer| self.document.pointer(pointer));
        let help = "refer only to parts of the same file, as in #/$defs/name";
        found.ok_or_else(|| Error::new(format!("`{reference}` leads nowhere in the schema"), help))
    }

    /// A schema, and those that it demands through `$ref` and `allOf`.
    pub fn conjuncts(&self, schema: &'s Value) -> Vec<&'s Value> {
        let mut all = vec![schema];
        let mut at = 0;
        while at < MOST_HOPS
            && let Some(&next) = all.get(at)
        {
            let referred = next["$ref"].as_str().and_then(|to| self.part(to).ok());
            let mut new: Vec<_> = referred.into_iter().chain(list(next, "allOf")).collect();
            new.retain(|schema| !all.iter().any(|known| std::ptr::eq(*known, *schema)));
            all.extend(new);
            at += 1;
        }
        all
    }

    /// The schema of a member or an item, where that is certain.
    pub fn inner(schema: &'s Value, value: &Value, key: &str) -> Option<&'s Value> {
        if value.is_array()
            && let Ok(at) = key.parse::<usize>()
        {
            let own = schema["prefixItems"].get(at).or(schema["items"].get(at));
            return own.or(schema.get("items").filter(|items| !items.is_array()));
        }
        let own = schema["properties"].get(key);
        if schema.get("patternProperties").is_some() {
            return own;
        }
        own.or(schema.get("additionalProperties"))
    }

    /// Each rule that the value surely breaks, with its place.
    pub fn faults(&self, schema: &'s Value, value: &Value) -> Vec<String> {
        self.faults_within(schema, value, MOST_HOPS)
    }

    fn faults_within(&self, schema: &'s Value, value: &Value, hops: usize) -> Vec<String> {
        let mut faults = Vec::new();
        let conjuncts = self.conjuncts(schema);
        // OpenAPI 3.0 allows null in this way.
        if value.is_null() && conjuncts.iter().any(|schema| schema["nullable"] == true) {
            return faults;
        }
        for schema in conjuncts {
            for rule in self.own_faults(schema, value) {
                faults.push(format!(" ({rule})"));
            }
            if hops > 0 {
                for choice in ["anyOf", "oneOf"] {
                    let of_branch = |branch| self.faults_within(branch, value, hops / 2);
                    let branches = list(schema, choice).iter().map(of_branch);
                    faults.extend(branches.min_by_key(Vec::len).unwrap_or_default());
                }
            }
            let mut descend = |key: &str, child: &Value| {
                if let Some(inner) = Self::inner(schema, value, key) {
                    for fault in self.faults(inner, child) {
                        faults.push(format!("/{key}{fault}"));
                    }
                }
            };
            for (at, item) in value.as_array().into_iter().flatten().enumerate() {
                descend(&at.to_string(), item);
            }
            for (name, member) in value.as_object().into_iter().flatten() {
                descend(name, member);
            }
        }
        faults
    }

    fn own_faults(&self, schema: &Value, value: &Value) -> Vec<&'static str> {
        let text = value.as_str();
        // A placeholder is not yet the text that it stands for.
        if text.is_some_and(|text| text.contains("{{")) {
            return Vec::new();
        }
        let mut faults = Vec::new();
        if *schema == false {
            faults.push("not allowed");
        }
        if !has_type(schema, value) {
            faults.push("type");
        }
        if schema
            .get("const")
            .is_some_and(|one| !may_equal(one, value))
        {
            faults.push("const");
        }
        if let Some(all) = schema["enum"].as_array()
            && !all.iter().any(|one| may_equal(one, value))
        {
            faults.push("enum");
        }
        // Dialects of regular expressions agree on printable ASCII.
        if let Some(text) = text
            && text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && let Some(pattern) = schema["pattern"].as_str()
            && let Some(compiled) = self.patterns.get(pattern)
            && !compiled.is_match(text)
        {
            faults.push("pattern");
        }

        let mut bound = |rule, measure: Option<&Value>, breaks: fn(Ordering) -> bool| {
            if measure
                .and_then(|measure| order(measure, &schema[rule]))
                .is_some_and(breaks)
            {
                faults.push(rule);
            }
        };
        let length = text.map(|text| Value::from(text.chars().count()));
        let count = value.as_array().map(|items| Value::from(items.len()));
        bound("minLength", length.as_ref(), Ordering::is_lt);
        bound("maxLength", length.as_ref(), Ordering::is_gt);
        bound("minItems", count.as_ref(), Ordering::is_lt);
        bound("maxItems", count.as_ref(), Ordering::is_gt);
        bound("minimum", Some(value), Ordering::is_lt);
        bound("maximum", Some(value), Ordering::is_gt);
        bound("exclusiveMinimum", Some(value), Ordering::is_le);
        bound("exclusiveMaximum", Some(value), Ordering::is_ge);
        if let Some(unit) = whole(&schema["multipleOf"]).filter(|unit| *unit != 0)
            && let Some(real) = value.as_f64()
            && whole(value).map_or(real % unit as f64 != 0.0, |number| number % unit != 0)
        {
            faults.push("multipleOf");
        }

        if schema["uniqueItems"] == true
            && let Some(items) = value.as_array()
            && (0..items.len()).any(|at| items[..at].contains(&items[at]))
        {
            faults.push("uniqueItems");
        }
        for name in list(schema, "required").iter().filter_map(Value::as_str) {
            if value.is_object() && value.get(name).is_none() {
                faults.push("required");
            }
        }
        faults
    }
}
