//! Readers that accept more than JSON.

use super::repair::{patch, retrying, tolerating};
use super::{Mutant, canonicalizer};
use crate::error::Fault;

const TEXT: &str = "JCS-3.1-text";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("accepts-trailing-commas", TEXT, |input| {
        retrying(input, |text, fault, offset| {
            let before = text[..offset].trim_ascii_end();
            let is_closing = matches!(
                (fault, text.get(offset)),
                (Fault::Expected(_), Some(b']' | b'}'))
            );
            let comma = before.strip_suffix(b",")?.len();
            is_closing.then(|| text[comma] = b' ')
        })
    }),
    canonicalizer("ignores-trailing-text", TEXT, |input| {
        tolerating(input, |fault, rest| match fault {
            Fault::TrailingText => patch(rest.len(), ""),
            _ => None,
        })
    }),
    canonicalizer("accepts-comments", TEXT, |input| {
        tolerating(input, |fault, rest| match fault {
            Fault::Expected(_) | Fault::TrailingText => patch(comment_length(rest)?, " "),
            _ => None,
        })
    }),
    canonicalizer("accepts-leading-zeros", TEXT, |input| {
        tolerating(input, |fault, _| match fault {
            Fault::LeadingZero => patch(1, ""),
            _ => None,
        })
    }),
    canonicalizer("accepts-plus-sign", TEXT, |input| {
        tolerating(input, |fault, rest| match (fault, rest) {
            (Fault::Expected(_), [b'+', b'0'..=b'9', ..]) => patch(1, " "),
            _ => None,
        })
    }),
    canonicalizer("accepts-raw-controls", TEXT, |input| {
        tolerating(input, |fault, rest| match (fault, rest) {
            (Fault::RawControl, [control, ..]) => patch(1, format!("\\u{control:04x}")),
            _ => None,
        })
    }),
    canonicalizer("accepts-unknown-escapes", TEXT, |input| {
        tolerating(input, |fault, rest| match (fault, rest) {
            (Fault::InvalidEscape, [_, letter, ..]) if *letter != b'u' => patch(1, ""),
            _ => None,
        })
    }),
    canonicalizer("accepts-form-feed-as-whitespace", TEXT, |input| {
        tolerating(input, |fault, rest| match (fault, rest) {
            (Fault::Expected(_) | Fault::TrailingText, [0x0C, ..]) => patch(1, " "),
            _ => None,
        })
    }),
];

fn comment_length(text: &[u8]) -> Option<usize> {
    if let Some(body) = text.strip_prefix(b"/*") {
        return Some(body.windows(2).position(|pair| pair == b"*/")? + "/**/".len());
    }
    text.starts_with(b"//")
        .then(|| text.iter().take_while(|&&byte| byte != b'\n').count())
}
