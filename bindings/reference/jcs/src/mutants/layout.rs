//! Stray whitespace, misspelled literals and wrong output encodings.

use super::recipe::{CORRECT, Recipe};
use super::{Mutant, Outcome, canonicalizer};
use crate::{canonicalize, ijson, writer};

const WHITESPACE: &str = "JCS-3.2.1";
const LITERALS: &str = "JCS-3.2.2.1";
const ENCODING: &str = "JCS-3.2.4";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("ends-with-newline", WHITESPACE, |input| {
        Ok((text(input)? + "\n").into_bytes())
    }),
    canonicalizer("spaces-after-commas", WHITESPACE, |input| {
        respelling(input, |token| if token == "," { ", " } else { token })
    }),
    canonicalizer("spaces-after-colons", WHITESPACE, |input| {
        respelling(input, |token| if token == ":" { ": " } else { token })
    }),
    canonicalizer("spaces-inside-empty-containers", WHITESPACE, |input| {
        respelling(input, |token| match token {
            "[]" => "[ ]",
            "{}" => "{ }",
            _ => token,
        })
    }),
    canonicalizer("capitalises-booleans", LITERALS, |input| {
        respelling(input, |token| match token {
            "true" => "True",
            "false" => "False",
            _ => token,
        })
    }),
    canonicalizer("prints-false-as-null", LITERALS, |input| {
        respelling(input, |token| if token == "false" { "null" } else { token })
    }),
    canonicalizer("prints-null-as-empty-object", LITERALS, |input| {
        respelling(input, |token| if token == "null" { "{}" } else { token })
    }),
    canonicalizer("starts-with-bom", ENCODING, |input| {
        Ok(format!("\u{feff}{}", text(input)?).into_bytes())
    }),
    canonicalizer("writes-latin-1-when-it-fits", ENCODING, |input| {
        let text = text(input)?;
        let latin_1: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
        Ok(latin_1.unwrap_or_else(|_| text.into_bytes()))
    }),
    canonicalizer("writes-cesu-8", ENCODING, |input| {
        Ok(text(input)?
            .encode_utf16()
            .flat_map(encode_unit_alone)
            .collect())
    }),
    canonicalizer(
        "splits-characters-between-8-kib-buffers",
        ENCODING,
        |input| {
            let canonical = canonicalize(input)?;
            let decoded: String = canonical
                .chunks(8192)
                .map(String::from_utf8_lossy)
                .collect();
            Ok(decoded.into_bytes())
        },
    ),
];

fn text(input: &[u8]) -> Outcome<String> {
    Ok(writer::write(&ijson::read(input)?))
}

fn respelling(input: &[u8], token: fn(&str) -> &str) -> Outcome {
    Recipe { token, ..CORRECT }.run(input)
}

/// UTF-8's bit layout, applied even to half of a surrogate pair.
fn encode_unit_alone(unit: u16) -> Vec<u8> {
    let continuation = |bits: u16| 0x80 | (bits & 0x3F) as u8;
    match char::from_u32(unit.into()) {
        Some(character) => character.to_string().into_bytes(),
        None => vec![0xED, continuation(unit >> 6), continuation(unit)],
    }
}
