//! Strings whose content changes on the way through.

use unicode_normalization::UnicodeNormalization;

use super::recipe::{CORRECT, Recipe, quoting, quoting_names};
use super::{Mutant, Outcome, canonicalizer};
use crate::writer::quote;

const STRINGS: &str = "JCS-3.1-strings";
const SUBTYPES: &str = "JCS-E";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("composes-strings", STRINGS, |input| {
        quoting(input, quote_composed)
    }),
    canonicalizer("composes-names-only", STRINGS, |input| {
        quoting_names(input, quote_composed)
    }),
    canonicalizer("decomposes-strings", STRINGS, |input| {
        quoting(input, |text| quote(&text.nfd().collect::<String>()))
    }),
    canonicalizer("ends-strings-at-nul", STRINGS, |input| {
        quoting(input, |text| quote(text.split('\0').next().unwrap_or(text)))
    }),
    canonicalizer("trims-string-values", STRINGS, |input| {
        rewriting_values(input, |text| quote(text.trim_matches(' ')))
    }),
    canonicalizer("converts-crlf-in-strings", STRINGS, |input| {
        quoting(input, |text| quote(&text.replace("\r\n", "\n")))
    }),
    canonicalizer("strips-bom-from-strings", STRINGS, |input| {
        quoting(input, |text| {
            quote(text.strip_prefix('\u{feff}').unwrap_or(text))
        })
    }),
    canonicalizer("truncates-strings-at-65535-characters", STRINGS, |input| {
        quoting(input, |text| {
            quote(&text.chars().take(65_535).collect::<String>())
        })
    }),
    canonicalizer("revives-dates", SUBTYPES, |input| {
        // A JavaScript `Date` always prints its milliseconds.
        rewriting_values(input, |text| {
            if has_shape(text, "0000-00-00T00:00:00Z") {
                quote(&text.replace('Z', ".000Z"))
            } else {
                quote(text)
            }
        })
    }),
    canonicalizer("revives-big-integers", SUBTYPES, |input| {
        rewriting_values(input, |text| {
            let is_big = text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit());
            if is_big && !text.starts_with('0') {
                text.to_owned()
            } else {
                quote(text)
            }
        })
    }),
];

fn rewriting_values(input: &[u8], string: fn(&str) -> String) -> Outcome {
    Recipe { string, ..CORRECT }.run(input)
}

fn quote_composed(text: &str) -> String {
    quote(&text.nfc().collect::<String>())
}

/// In `shape`, a zero stands for any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    text.chars()
        .map(|c| if c.is_ascii_digit() { '0' } else { c })
        .eq(shape.chars())
}
