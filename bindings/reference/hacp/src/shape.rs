//! The types that record members have, and the check of a value against one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::digest::{ALGORITHM, CANONICALIZATION};
use crate::time::Timestamp;

pub const MAX_ID: usize = 256;
pub const MAX_SET_ITEM: usize = 1024;

pub type Members = &'static [(&'static str, Shape)];

#[derive(Clone, Copy)]
pub enum Shape {
    Id,
    /// A string of one code point or more, up to this many.
    Text(usize),
    Set,
    Time,
    Count,
    Boolean,
    Flag(bool),
    Number(f64),
    OneOf(&'static [&'static str]),
    /// A digest object under this domain.
    Digest(&'static str),
    /// An object with all these members and no others.
    Object(Members),
    Either(&'static [Shape]),
}

impl Shape {
    pub fn admits(self, value: &Value) -> bool {
        let text = value.as_str();
        match self {
            Self::Id => text.is_some_and(is_id),
            Self::Text(max) => text.is_some_and(|text| has_length(text, max)),
            Self::Set => value.as_array().is_some_and(|items| is_set(items)),
            Self::Time => text
                .and_then(Timestamp::parse)
                .is_some_and(|stamp| stamp.is_well_formed()),
            Self::Count => value
                .as_f64()
                .is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
            Self::Boolean => value.is_boolean(),
            Self::Flag(flag) => value.as_bool() == Some(flag),
            Self::Number(number) => value.as_f64() == Some(number),
            Self::OneOf(words) => text.is_some_and(|text| words.contains(&text)),
            Self::Digest(domain) => is_digest(value, domain),
            Self::Object(members) => {
                has_size(value, members.len())
                    && members.iter().all(|(name, shape)| {
                        value.get(name).is_some_and(|member| shape.admits(member))
                    })
            }
            Self::Either(shapes) => shapes.iter().any(|shape| shape.admits(value)),
        }
    }
}

fn has_size(object: &Value, size: usize) -> bool {
    object
        .as_object()
        .is_some_and(|members| members.len() == size)
}

fn has_length(text: &str, max: usize) -> bool {
    (1..=max).contains(&text.chars().count())
}

fn is_id(text: &str) -> bool {
    has_length(text, MAX_ID)
        && !text.starts_with(is_ecmascript_space)
        && !text.ends_with(is_ecmascript_space)
        && !text.contains(['\n', '\r', '\u{2028}', '\u{2029}'])
}

/// ECMAScript's `\s` departs from Unicode's `White_Space` in two code points.
fn is_ecmascript_space(character: char) -> bool {
    character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}')
}

fn is_set(items: &[Value]) -> bool {
    let mut seen = BTreeSet::new();
    !items.is_empty()
        && items.iter().all(|item| {
            item.as_str()
                .is_some_and(|text| has_length(text, MAX_SET_ITEM) && seen.insert(text))
        })
}

fn is_digest(digest: &Value, domain: &str) -> bool {
    has_size(digest, 4)
        && digest["algorithm"] == ALGORITHM
        && digest["canonicalization"] == CANONICALIZATION
        && digest["digestDomain"] == domain
        && digest["value"].as_str().is_some_and(|hex| {
            hex.len() == 64
                && hex
                    .bytes()
                    .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        })
}
