//! The right characters, spelled the wrong way.

use super::recipe::{quoting, quoting_names};
use super::{Mutant, canonicalizer};
use crate::writer::escape;

const ESCAPING: &str = "JCS-3.2.2.2";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("escapes-in-upper-case-hex", ESCAPING, |input| {
        quoting(input, |text| {
            quote_with(text, |c| {
                let has_no_short_form = escape(c)?.starts_with("\\u");
                has_no_short_form.then(|| format!("\\u{:04X}", u32::from(c)))
            })
        })
    }),
    canonicalizer("escapes-solidus", ESCAPING, |input| {
        quoting(input, |text| {
            quote_with(text, |c| (c == '/').then(|| "\\/".into()))
        })
    }),
    canonicalizer("escapes-non-ascii", ESCAPING, |input| {
        quoting(input, |text| quote_in_hex(text, |c| !c.is_ascii()))
    }),
    canonicalizer("escapes-astral-characters", ESCAPING, |input| {
        quoting(input, |text| quote_in_hex(text, |c| c > '\u{ffff}'))
    }),
    canonicalizer("escapes-delete", ESCAPING, |input| {
        quoting(input, |text| quote_in_hex(text, |c| c == '\u{7f}'))
    }),
    canonicalizer("escapes-c1-controls", ESCAPING, |input| {
        quoting(input, |text| {
            quote_in_hex(text, |c| matches!(c, '\u{80}'..='\u{9f}'))
        })
    }),
    canonicalizer("escapes-line-separators", ESCAPING, |input| {
        quoting(input, |text| {
            quote_in_hex(text, |c| matches!(c, '\u{2028}' | '\u{2029}'))
        })
    }),
    canonicalizer("escapes-html", ESCAPING, |input| {
        quoting(input, |text| {
            quote_in_hex(text, |c| matches!(c, '<' | '>' | '&'))
        })
    }),
    canonicalizer("lacks-short-backspace-and-form-feed", ESCAPING, |input| {
        quoting(input, |text| {
            quote_in_hex(text, |c| matches!(c, '\u{8}' | '\u{c}'))
        })
    }),
    canonicalizer("leaves-last-control-raw", ESCAPING, |input| {
        quoting(input, |text| {
            quote_with(text, |c| (c == '\u{1f}').then(|| c.into()))
        })
    }),
    canonicalizer("leaves-names-unescaped", ESCAPING, |input| {
        quoting_names(input, |name| format!("\"{name}\""))
    }),
];

/// Quotes correctly, except where `respell` offers a spelling.
fn quote_with(text: &str, respell: impl Fn(char) -> Option<String>) -> String {
    let spell = |c| respell(c).or_else(|| escape(c)).unwrap_or_else(|| c.into());
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}

fn quote_in_hex(text: &str, is_escaped: fn(char) -> bool) -> String {
    quote_with(text, |c| {
        is_escaped(c).then(|| {
            c.encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect()
        })
    })
}
