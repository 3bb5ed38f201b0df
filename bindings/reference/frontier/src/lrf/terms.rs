//! Turns text into the terms that LRF compares.

use std::collections::BTreeSet;

use crate::grammar::{is_digest, is_requirement_id, is_word};
use crate::id;

const MAX_TERMS: usize = 256;
const MAX_REQUIREMENT_ID_BYTES: usize = 36;

/// Sorted, for a binary search.
#[rustfmt::skip]
const STOP_WORDS: [&str; 60] = [
    "also", "been", "build", "change", "changed", "changes", "claim", "dist", "docs", "document",
    "documentation", "error", "evidence", "false", "from", "generated", "have", "hunk", "include",
    "into", "must", "only", "package", "packages", "print", "report", "reports", "requirement",
    "requirements", "return", "self", "shall", "should", "sidecar", "source", "sources", "string",
    "supported", "test", "testing", "tests", "that", "their", "then", "there", "these", "they",
    "this", "those", "true", "unknown", "value", "vendor", "vendored", "when", "where", "which",
    "while", "will", "with",
];

const SIDECARS: [&str; 4] = [
    ".corvint/change.cem.json",
    ".corvint/change.ocm.json",
    ".corvint/cem-review.md",
    ".corvint/ocm-review.md",
];

pub(super) type Terms = BTreeSet<String>;

/// The terms of a subject, or `None` if it has too many to be compared.
pub(super) fn of_subject(sources: &[&[u8]]) -> Option<Terms> {
    let mut terms = Terms::new();
    for source in sources {
        let mut text = source.to_vec();
        blank_content_ids(&mut text);
        blank_requirement_ids(&mut text);
        for piece in text
            .split(|byte| !byte.is_ascii_alphabetic())
            .flat_map(split_camel_case)
        {
            let term = String::from_utf8_lossy(piece).to_ascii_lowercase();
            if is_term(&term) && terms.insert(term) && terms.len() > MAX_TERMS {
                return None;
            }
        }
    }
    Some(terms)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn stem(path: &str) -> &str {
    let name = if SIDECARS.contains(&path) {
        ""
    } else {
        file_name(path)
    };
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn blank_content_ids(text: &mut [u8]) {
    let is_boundary =
        |byte: Option<&u8>| byte.is_none_or(|&byte| byte.is_ascii() && !is_word(byte));
    for prefix in [id::HUNK.prefix, id::EVIDENCE.prefix, id::CLAIM.prefix] {
        for start in memchr::memmem::find_iter(text, prefix).collect::<Vec<_>>() {
            let end = start + prefix.len() + 64;
            let digest = text
                .get(end - 64..end)
                .and_then(|hex| str::from_utf8(hex).ok());
            if digest.is_some_and(is_digest)
                && is_boundary(text[..start].last())
                && is_boundary(text.get(end))
            {
                text[start..end].fill(b' ');
            }
        }
    }
}

fn blank_requirement_ids(text: &mut [u8]) {
    for start in 0..text.len() {
        if !text[start].is_ascii_uppercase() || text[..start].last().copied().is_some_and(is_word) {
            continue;
        }
        let farthest = text.len().min(start + MAX_REQUIREMENT_ID_BYTES);
        if let Some(end) = (start..=farthest).rfind(|&end| is_requirement_id(&text[start..end]))
            && !text.get(end).copied().is_some_and(is_word)
        {
            text[start..end].fill(b' ');
        }
    }
}

fn split_camel_case(letters: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for at in 1..letters.len() {
        let touches_lowercase = letters[at - 1].is_ascii_lowercase()
            || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if letters[at].is_ascii_uppercase() && touches_lowercase {
            pieces.push(&letters[start..at]);
            start = at;
        }
    }
    pieces.push(&letters[start..]);
    pieces
}

fn is_term(word: &str) -> bool {
    let looks_like_hex = word.len() >= 8 && word.bytes().all(|letter| letter <= b'f');
    word.len() >= 4 && !looks_like_hex && STOP_WORDS.binary_search(&word).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<String> {
        of_subject(&[text.as_bytes()])
            .unwrap()
            .into_iter()
            .collect()
    }

    #[test]
    fn short_words_hex_and_ids_are_not_terms() {
        assert_eq!(
            terms("parseXMLStream2fast deadbeef GEAR-001"),
            ["fast", "parse", "stream"]
        );
        assert_eq!(terms("GEAR-001x"), ["gear"]);
    }

    #[test]
    fn no_stop_word_is_a_term() {
        assert_eq!(terms(&STOP_WORDS.join(" ")), [""; 0]);
    }

    #[test]
    fn a_content_id_is_blanked_only_between_ascii_boundaries() {
        let id = format!("hunk:sha256:face{}", "0".repeat(60));
        assert_eq!(terms(&format!("({id})")), [""; 0]);
        assert_eq!(terms(&format!("é{id}")), ["face"]);
    }

    #[test]
    fn a_subject_overflows_past_256_terms() {
        let words: Vec<_> = (0..257u16)
            .map(|n| [b'z', b'z', b'a' + (n / 26) as u8, b'a' + (n % 26) as u8])
            .collect();
        let words: Vec<_> = words.iter().map(|word| &word[..]).collect();
        assert!(of_subject(&words[..256]).is_some());
        assert!(of_subject(&words).is_none());
    }

    #[test]
    fn a_stem_ends_at_the_last_dot() {
        assert_eq!(
            ["d/a.tar.gz", ".env", "Makefile", ".corvint/cem-review.md"].map(stem),
            ["a.tar", "", "Makefile", ""]
        );
    }
}
