//! Which observations a reader wants.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::observation::Observation;
use super::vocabulary::{HORIZON, ORIGIN, TIER, kind};
use crate::failure::{Code, Failure, Outcome};
use crate::fields::plain;

pub(crate) const KEYS: [&str; 11] = [
    "actors", "horizons", "limit", "origins", "since", "sources", "subjects", "text", "tiers",
    "types", "until",
];

/// The keys of a pull's query that are not part of a filter.
pub(crate) const PULL_PARAMETERS: [&str; 3] = ["cursor", "limit", "wait"];

/// Conditions by key, all of which must hold.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Filter(pub BTreeMap<String, Value>);

impl Filter {
    /// Reads a filter whose types must all be known.
    pub fn parse(value: &Value, known: &KnownTypes) -> Outcome<Filter> {
        let filter = Filter::parse_with_any_types(value, known)?;
        let unknown: Vec<_> = filter
            .list("types")
            .iter()
            .map(plain)
            .filter(|name| !known.covers(name))
            .collect();
        if unknown.is_empty() {
            Ok(filter)
        } else {
            Err(known.refuse(unknown))
        }
    }

    pub fn parse_with_any_types(value: &Value, known: &KnownTypes) -> Outcome<Filter> {
        let entries = value
            .as_object()
            .ok_or_else(|| known.refuse(vec!["anything but an object".into()]))?;
        let mut filter = Filter::default();
        let mut invalid = Vec::new();
        for (key, value) in entries {
            // A lone value stands for a list of one.
            let value = if takes_list(key) && !value.is_array() {
                json!([value])
            } else {
                value.clone()
            };
            if !is_valid(key, &value) {
                invalid.push(key.clone());
            }
            filter.0.insert(key.clone(), value);
        }
        if invalid.is_empty() {
            Ok(filter)
        } else {
            Err(known.refuse(invalid))
        }
    }

    /// Reads the filter in a pull's query, if there is one.
    pub fn inline(
        query: &[(String, String)],
        known: impl FnOnce() -> KnownTypes,
    ) -> Outcome<Filter> {
        let mut entries = serde_json::Map::new();
        for (key, text) in query
            .iter()
            .filter(|(key, _)| !PULL_PARAMETERS.contains(&key.as_str()))
        {
            if !takes_list(key) {
                entries.insert(key.clone(), json!(text));
            } else if let Value::Array(items) = entries.entry(key).or_insert_with(|| json!([])) {
                items.extend(
                    text.split(',')
                        .filter(|item| !item.is_empty())
                        .map(Value::from),
                );
            }
        }
        if entries.is_empty() {
            Ok(Filter::default())
        } else {
            Filter::parse(&entries.into(), &known())
        }
    }

    /// This filter with each list cut down to what `inline` names too. Entries are compared as literal strings.
    /// Two texts become one phrase.
    pub fn narrowed_by(&self, inline: &Filter) -> Outcome<Filter> {
        let mut narrowed = self.clone();
        for key in inline.0.keys() {
            let (stored, asked) = (self.list(key), inline.list(key));
            if stored.is_empty() || asked.is_empty() {
                continue;
            }
            let common: Vec<_> = stored
                .iter()
                .filter(|item| asked.contains(item))
                .cloned()
                .collect();
            if common.is_empty() {
                let message = format!(
                    "an inline filter can only narrow, and `{key}` shares nothing with the stored one"
                );
                return Err(Code::INVALID_FILTER
                    .because(message)
                    .with("key", key.as_str())
                    .with("stored", stored));
            }
            narrowed.0.insert(key.clone(), common.into());
        }
        if let (Some(Value::String(stored)), Some(Value::String(asked))) =
            (narrowed.0.get_mut("text"), inline.0.get("text"))
        {
            *stored = format!("{stored} {asked}");
        }
        Ok(narrowed)
    }

    pub fn limit(&self) -> Option<usize> {
        self.0.get("limit")?.as_u64()?.try_into().ok()
    }

    pub fn matches(&self, observation: &Observation) -> bool {
        self.0.iter().all(|(key, condition)| {
            let (list, text) = (self.list(key), condition.as_str().unwrap_or_default());
            let allows = |actual: &str| list.is_empty() || list.iter().any(|item| item == actual);
            match key.as_str() {
                "types" => {
                    list.is_empty()
                        || list
                            .iter()
                            .any(|item| type_matches(&plain(item), &observation.kind))
                }
                "sources" => allows(&observation.source()),
                "subjects" => observation
                    .subject
                    .as_deref()
                    .map_or(list.is_empty(), allows),
                "actors" => allows(&observation.provenance.actor),
                "tiers" => allows(&observation.provenance.tier),
                "origins" => allows(&observation.provenance.origin),
                "horizons" => allows(&observation.horizon),
                "since" => observation.time.as_str() >= text,
                "until" => observation.time.as_str() <= text,
                "text" => mentions(observation, text),
                _ => key
                    .strip_prefix('#')
                    .is_none_or(|tag| has_tag(observation, tag, list)),
            }
        })
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0
            .get(key)
            .and_then(Value::as_array)
            .map_or(&[], Vec::as_slice)
    }
}

fn takes_list(key: &str) -> bool {
    !matches!(key, "limit" | "since" | "text" | "until")
}

fn is_valid(key: &str, value: &Value) -> bool {
    let all = |is_valid_item: fn(&Value) -> bool| {
        value
            .as_array()
            .is_some_and(|items| items.iter().all(is_valid_item))
    };
    match key {
        "types" | "sources" | "subjects" | "actors" => all(Value::is_string),
        "tiers" => all(|item| TIER.admit(item).is_ok()),
        "origins" => all(|item| ORIGIN.admit(item).is_ok()),
        "horizons" => all(|item| HORIZON.admit(item).is_ok()),
        "since" | "until" | "text" => value.is_string(),
        "limit" => value.as_u64().is_some_and(|limit| limit >= 1),
        _ => is_tag_key(key) && all(|item| item.is_string() || item.is_null()),
    }
}

/// Matches `^#[A-Za-z_][A-Za-z0-9_-]*$`.
fn is_tag_key(key: &str) -> bool {
    key.strip_prefix('#').is_some_and(|tag| {
        tag.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && tag
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    })
}

fn type_matches(pattern: &str, name: &str) -> bool {
    pattern
        .strip_suffix('*')
        .map_or(pattern == name, |prefix| name.starts_with(prefix))
}

fn mentions(observation: &Observation, text: &str) -> bool {
    let haystack = format!(
        "{} {}",
        observation.data(),
        observation.subject.as_deref().unwrap_or_default()
    );
    haystack.to_lowercase().contains(&text.to_lowercase())
}

/// A null among `wanted` stands for an absent tag.
fn has_tag(observation: &Observation, tag: &str, wanted: &[Value]) -> bool {
    let actual = observation
        .all_tags()
        .get(tag)
        .filter(|value| !value.is_null())
        .map(plain);
    wanted.iter().any(|item| item.as_str() == actual.as_deref())
}

/// The types that a filter may name.
pub(crate) struct KnownTypes(BTreeSet<String>);

impl KnownTypes {
    /// The protocol's own types and `others`.
    pub fn with<'a>(others: impl IntoIterator<Item = &'a String>) -> KnownTypes {
        let names: BTreeSet<&str> = others
            .into_iter()
            .map(String::as_str)
            .chain(kind::ALL)
            .collect();
        KnownTypes(names.into_iter().map(String::from).collect())
    }

    fn covers(&self, pattern: &str) -> bool {
        self.0.iter().any(|name| type_matches(pattern, name))
    }

    fn refuse(&self, invalid: Vec<String>) -> Failure {
        Code::INVALID_FILTER
            .because(format!(
                "a filter cannot hold {}; see `known_keys` and `known_types`",
                invalid.join(", ")
            ))
            .with("invalid", invalid)
            .with(
                "known_keys",
                Value::from_iter(KEYS.into_iter().chain(["#<tag>"])),
            )
            .with("known_types", Value::from_iter(self.0.iter().cloned()))
    }
}
