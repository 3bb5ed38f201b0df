//! Noncharacters and invalid Unicode let through.

use super::recipe::{CORRECT, Recipe};
use super::repair::{patch, tolerating};
use super::{Mutant, Outcome, canonicalizer};
use crate::canonicalize;
use crate::error::Fault;
use crate::ijson::{
    Rule, finite_number, is_noncharacter, no_characters, no_noncharacters, unique_names,
};
use crate::value::Value;

const NONCHARACTERS: &str = "JCS-3.1-noncharacters";
const INVALID: &str = "JCS-3.2.2.2-invalid";

const ESCAPE_LENGTH: usize = r"\ud800".len();

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("accepts-noncharacters", NONCHARACTERS, |input| {
        screening(input, |_| Ok(()))
    }),
    canonicalizer("accepts-noncharacters-in-names", NONCHARACTERS, |input| {
        screening(input, |value| match value {
            Value::Object(_) => Ok(()),
            _ => no_noncharacters(value),
        })
    }),
    canonicalizer("accepts-astral-noncharacters", NONCHARACTERS, |input| {
        screening(input, |value| {
            no_characters(value, |c| is_noncharacter(c) && c <= '\u{ffff}')
        })
    }),
    canonicalizer("accepts-noncharacter-fdef", NONCHARACTERS, |input| {
        screening(input, |value| {
            no_characters(value, |c| is_noncharacter(c) && c != '\u{fdef}')
        })
    }),
    canonicalizer("accepts-escaped-noncharacters", NONCHARACTERS, |input| {
        if String::from_utf8_lossy(input).contains(is_noncharacter) {
            return canonicalize(input);
        }
        screening(input, |_| Ok(()))
    }),
    canonicalizer("replaces-lone-surrogates", INVALID, |input| {
        tolerating(input, |fault, _| match fault {
            Fault::LoneSurrogate(_) => patch(ESCAPE_LENGTH, "\u{fffd}"),
            _ => None,
        })
    }),
    canonicalizer("replaces-lone-low-surrogates", INVALID, |input| {
        tolerating(input, |fault, _| match fault {
            Fault::LoneSurrogate(0xDC00..) => patch(ESCAPE_LENGTH, "\u{fffd}"),
            _ => None,
        })
    }),
    canonicalizer("escapes-lone-surrogates", INVALID, escape_lone_surrogates),
    canonicalizer("repairs-invalid-utf8", INVALID, |input| {
        canonicalize(String::from_utf8_lossy(input).as_bytes())
    }),
    canonicalizer("decodes-overlong-utf8", INVALID, |input| {
        tolerating(input, |fault, rest| match (fault, rest) {
            (Fault::InvalidUtf8, [lead @ (0xC0 | 0xC1), tail @ 0x80..=0xBF, ..]) => {
                patch(2, [((lead & 1) << 6) | (tail & 0x3F)])
            }
            _ => None,
        })
    }),
];

fn screening(input: &[u8], rule: Rule) -> Outcome {
    Recipe {
        rules: [unique_names, rule, finite_number],
        ..CORRECT
    }
    .run(input)
}

/// What `JSON.stringify` does. A Rust string cannot hold a surrogate, so each one crosses
/// the reference as a private-use mark and its hex digits.
fn escape_lone_surrogates(input: &[u8]) -> Outcome {
    const MARK: &str = "\u{10f7a3}";
    canonicalize(input).or_else(|_| {
        let marked = tolerating(input, |fault, _| match fault {
            Fault::LoneSurrogate(unit) => patch(ESCAPE_LENGTH, format!("{MARK}{unit:04x}")),
            _ => None,
        })?;
        Ok(String::from_utf8_lossy(&marked)
            .replace(MARK, "\\u")
            .into_bytes())
    })
}
