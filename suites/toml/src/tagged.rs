//! Compares two values in tagged JSON, by upstream's rules.

use std::collections::HashSet;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use plumbline::Json;
use serde_json::Value;

const CHARACTERS_SHOWN: usize = 80;

/// The type and the text of an object that has just those.
fn leaf(value: &Value) -> Option<(&str, &str)> {
    let members = value.as_object().filter(|members| members.len() == 2)?;
    members
        .get("type")?
        .as_str()
        .zip(members.get("value")?.as_str())
}

/// A reader of JSON would keep one of the two values, and hide the other.
pub(crate) fn repeated_key(value: &Json) -> Option<String> {
    let mut seen = HashSet::new();
    let mut keys = value.members().map(|(key, _)| key.plain());
    let own = keys.find(|key| !seen.insert(key.clone())).map(String::from);
    own.or_else(|| {
        value
            .children()
            .into_iter()
            .find_map(|(_, child)| repeated_key(child))
    })
}

/// `None` stands for absence.
pub(crate) fn first_difference(
    place: &str,
    expected: Option<&Value>,
    observed: Option<&Value>,
) -> Option<String> {
    let is_same = match (
        expected,
        observed,
        expected.and_then(leaf),
        observed.and_then(leaf),
    ) {
        (_, _, Some((kind, due)), Some((other, found))) => {
            kind == other && is_same(kind, due, found)
        }
        (Some(Value::Array(due)), Some(Value::Array(found)), ..) => {
            let mut places = 0..due.len().max(found.len());
            return places.find_map(|at| {
                first_difference(&format!("{place}/{at}"), due.get(at), found.get(at))
            });
        }
        (Some(Value::Object(due)), Some(Value::Object(found)), None, None) => {
            let mut keys: Vec<_> = due.keys().chain(found.keys()).collect();
            keys.sort();
            keys.dedup();
            return keys.into_iter().find_map(|key| {
                first_difference(&format!("{place}/{key}"), due.get(key), found.get(key))
            });
        }
        _ => false,
    };
    let place = if place.is_empty() {
        "the top".to_owned()
    } else {
        format!("`{place}`")
    };
    (!is_same).then(|| {
        format!(
            "at {place}: expected {}, got {}",
            describe(expected),
            describe(observed)
        )
    })
}

fn describe(value: Option<&Value>) -> String {
    let text = match (value, value.and_then(leaf)) {
        (_, Some((kind, text))) => format!("the {kind} {text:?}"),
        (Some(other), None) => other.to_string(),
        (None, None) => "nothing".to_owned(),
    };
    text.chars().take(CHARACTERS_SHOWN).collect()
}

fn is_same(kind: &str, due: &str, found: &str) -> bool {
    fn by<T: PartialEq>(sides: [&str; 2], read: impl Fn(&str) -> Option<T>) -> bool {
        let [due, found] = sides.map(|text| read(&text.to_ascii_uppercase().replace(' ', "T")));
        due.is_some() && due == found
    }
    let sides = [due, found];
    match kind {
        "bool" => due.eq_ignore_ascii_case(found),
        "float"
            if sides
                .iter()
                .any(|text| text.to_ascii_lowercase().ends_with("nan")) =>
        {
            sides.iter().all(|text| {
                text.trim_start_matches(['+', '-'])
                    .eq_ignore_ascii_case("nan")
            })
        }
        "float" => by(sides, |text| text.parse::<f64>().ok()),
        "datetime" => by(sides, |text| DateTime::parse_from_rfc3339(text).ok()),
        "datetime-local" => by(sides, |text| {
            text.split_once('T')
                .and_then(|(day, at)| Some(NaiveDateTime::new(date(day)?, time(at)?)))
        }),
        "date-local" => by(sides, date),
        "time-local" => by(sides, time),
        _ => due == found,
    }
}

/// Read as part of a whole RFC 3339 time, since chrono's other parsers let fields go unpadded.
fn date(text: &str) -> Option<NaiveDate> {
    DateTime::parse_from_rfc3339(&format!("{text}T00:00:00Z"))
        .ok()
        .map(|read| read.date_naive())
}

fn time(text: &str) -> Option<NaiveTime> {
    DateTime::parse_from_rfc3339(&format!("2000-01-01T{text}Z"))
        .ok()
        .map(|read| read.time())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn leaves_are_compared_as_upstream_compares_them() {
        for (kind, due, same, other) in [
            ("integer", "1", "1", "+1"),
            ("string", "a", "a", "A"),
            ("bool", "true", "True", "1"),
            ("float", "1e+06", "1000000.0", "1000000.0000000002"),
            ("float", "-0", "0.0", "5e-324"),
            ("float", "inf", "+Inf", "-inf"),
            ("float", "nan", "-NaN", "banan"),
            (
                "datetime",
                "1979-05-27T07:32:00Z",
                "1979-05-27 00:32:00.000-07:00",
                "1979-05-27T07:32:00+01:00",
            ),
            (
                "datetime-local",
                "1979-05-27T07:32:00.6",
                "1979-05-27t07:32:00.600",
                "1979-05-27T07:32:00.6Z",
            ),
            ("date-local", "1979-05-07", "1979-05-07", "1979-5-7"),
            ("time-local", "07:32:00", "07:32:00.000", "07:32"),
        ] {
            assert!(
                is_same(kind, due, same) && !is_same(kind, due, other),
                "{kind} {due}"
            );
        }
    }

    #[test]
    fn a_wrong_tag_and_a_missing_key_are_named() {
        let due = json!({ "a": [{ "type": "integer", "value": "1" }] });
        let said = |found| first_difference("", Some(&due), Some(&found)).unwrap();
        assert_eq!(
            said(json!({ "a": [{ "type": "float", "value": "1" }] })),
            r#"at `/a/0`: expected the integer "1", got the float "1""#
        );
        assert!(
            said(json!({})).starts_with("at `/a`: expected [")
                && said(json!({ "a": [1] })).ends_with("got 1")
        );
        assert_eq!(
            said(json!({ "a": due["a"], "b": {} })),
            "at `/b`: expected nothing, got {}"
        );
    }
}
