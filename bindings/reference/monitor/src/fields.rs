//! Typed reading of a request's JSON. A null counts as absent.

use serde_json::{Map, Value};

use crate::failure::{Code, Failure, Outcome};
use crate::model::vocabulary::Vocabulary;

#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a Value);

impl<'a> Fields<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    /// Reads a field through `convert`; `expected` says what that accepts.
    pub fn read<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Outcome<Option<T>> {
        self.get(key)
            .map(|value| convert(value).ok_or_else(|| malformed(key, expected)))
            .transpose()
    }

    pub fn text(self, key: &str) -> Outcome<Option<&'a str>> {
        self.read(key, "a string", Value::as_str)
    }

    pub fn nonblank(self, key: &str) -> Outcome<&'a str> {
        self.text(key)?
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| malformed(key, "a non-blank string"))
    }

    pub fn texts(self, key: &str) -> Outcome<Option<Vec<String>>> {
        self.read(key, "an array of strings", |value| {
            value
                .as_array()?
                .iter()
                .map(|item| item.as_str().map(String::from))
                .collect()
        })
    }

    pub fn object(self, key: &str) -> Outcome<Option<&'a Map<String, Value>>> {
        self.read(key, "an object", Value::as_object)
    }

    pub fn array(self, key: &str) -> Outcome<Option<&'a Vec<Value>>> {
        self.read(key, "an array", Value::as_array)
    }

    pub fn flag(self, key: &str) -> Outcome<Option<bool>> {
        self.read(key, "true or false", Value::as_bool)
    }

    pub fn seconds(self, key: &str) -> Outcome<Option<u32>> {
        self.read(key, "a whole number of seconds below 2^32", |value| {
            value.as_u64()?.try_into().ok()
        })
    }

    pub fn cursor(self, key: &str) -> Outcome<u64> {
        self.get(key)
            .and_then(cursor_of)
            .ok_or_else(|| malformed(key, CURSOR))
    }

    pub fn word(self, key: &str, vocabulary: Vocabulary) -> Outcome<Option<&'static str>> {
        self.get(key)
            .map(|value| vocabulary.admit(value))
            .transpose()
    }

    /// A set of words, in the order of their first mention.
    pub fn words(self, key: &str, vocabulary: Vocabulary) -> Outcome<Option<Vec<String>>> {
        let Some(values) = self.array(key)? else {
            return Ok(None);
        };
        let mut words = Vec::new();
        for value in values {
            let word = vocabulary.admit(value)?.to_owned();
            if !words.contains(&word) {
                words.push(word);
            }
        }
        Ok(Some(words))
    }
}

const CURSOR: &str = "a whole number, or a string of 1 to 15 digits";

/// JSON clients count in doubles, which are exact up to here.
const MAX_CURSOR: f64 = ((1u64 << 53) - 1) as f64;

pub(crate) fn cursor_of(value: &Value) -> Option<u64> {
    match value {
        Value::String(text) => parse_cursor("cursor", text).ok(),
        _ => value
            .as_f64()
            .filter(|n| *n >= 0.0 && n.fract() == 0.0)
            .map(|n| n.min(MAX_CURSOR) as u64),
    }
}

pub(crate) fn parse_cursor(key: &str, text: &str) -> Outcome<u64> {
    let digits = text.len() <= 15 && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse()
        .ok()
        .filter(|_| digits)
        .ok_or_else(|| malformed(key, CURSOR))
}

pub(crate) fn malformed(key: &str, expected: &str) -> Failure {
    Code::INVALID.because(format!("`{key}` must be {expected}"))
}

/// A string as it is, and any other value as JSON.
pub(crate) fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}
