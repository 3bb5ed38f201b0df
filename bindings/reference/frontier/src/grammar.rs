//! The value grammars and shape checks that several formats share.

use std::ops::Range;

use serde_json::Value;

use crate::failure::{Code, Result, ensure};

/// The one path that a patch leaves out, so that a change can carry its own map.
pub(crate) const SIDECAR: &str = ".corvint/change.cem.json";
pub(crate) const MAX_PATH_BYTES: usize = 512;
pub(crate) const MIB: usize = 1 << 20;

/// Byte offsets from 0, the end excluded.
pub(crate) type Span = Range<usize>;

pub(crate) fn is_hex(text: &str, width: usize) -> bool {
    text.len() == width
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn is_digest(text: &str) -> bool {
    is_hex(text, 64)
}

pub(crate) fn is_oid(text: &str) -> bool {
    is_hex(text, 40) || is_hex(text, 64)
}

pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// From 1 to `max_bytes` long, with no control character.
pub(crate) fn is_label(text: &str, max_bytes: usize) -> bool {
    (1..=max_bytes).contains(&text.len()) && !text.chars().any(char::is_control)
}

pub(crate) fn is_path(text: &str) -> bool {
    text.len() <= MAX_PATH_BYTES
        && !text
            .bytes()
            .any(|byte| byte == b'\\' || byte.is_ascii_control())
        && text
            .split('/')
            .all(|segment| !matches!(segment, "" | "." | ".."))
}

/// `[A-Z][A-Z0-9-]{2,31}-[0-9]{3}`
pub(crate) fn is_requirement_id(text: &[u8]) -> bool {
    let [
        b'A'..=b'Z',
        middle @ ..,
        b'-',
        b'0'..=b'9',
        b'0'..=b'9',
        b'0'..=b'9',
    ] = text
    else {
        return false;
    };
    (2..=31).contains(&middle.len())
        && middle
            .iter()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-'))
}

/// An unsigned, unpadded decimal of at most 2^63-1 (CF-V0-019).
pub(crate) fn decimal(text: &str) -> Option<u64> {
    let number = u64::try_from(text.parse::<i64>().ok()?).ok()?;
    (number.to_string() == text).then_some(number)
}

pub(crate) fn is_ascending<T: PartialOrd>(items: &[T]) -> bool {
    items.is_sorted_by(|left, right| left < right)
}

pub(crate) fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// A last line counts whether or not it ends in LF.
pub(crate) fn count_lines(bytes: &[u8]) -> usize {
    count_newlines(bytes) + usize::from(bytes.last().is_some_and(|&last| last != b'\n'))
}

/// Whether there is exactly one match, overlapping ones counted.
pub(crate) fn occurs_once(needle: &[u8], haystack: &[u8]) -> bool {
    let first = memchr::memmem::find(haystack, needle);
    first.is_some() && first == memchr::memmem::rfind(haystack, needle)
}

/// Requires an object with exactly these keys.
pub(crate) fn closed(value: &Value, keys: &[&str], not_an_object: Code) -> Result<()> {
    let members = value.as_object().ok_or(not_an_object)?;
    ensure(
        keys.iter().all(|&key| members.contains_key(key)),
        "missing-field",
    )?;
    ensure(members.len() == keys.len(), "unknown-field")
}

pub(crate) fn string(value: &Value, is_valid: impl Fn(&str) -> bool, code: Code) -> Result<String> {
    value
        .as_str()
        .filter(|text| is_valid(text))
        .map(str::to_owned)
        .ok_or(code)
}

pub(crate) fn integer(value: &Value, code: Code) -> Result<usize> {
    value
        .as_u64()
        .and_then(|number| number.try_into().ok())
        .ok_or(code)
}

pub(crate) fn array(value: &Value, max_items: usize, code: Code) -> Result<&[Value]> {
    value
        .as_array()
        .map(Vec::as_slice)
        .filter(|items| items.len() <= max_items)
        .ok_or(code)
}
