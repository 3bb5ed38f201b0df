//! Takes secrets out of text that leaves the program.

mod spot;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use spot::SHORTEST_ALONE;
pub(crate) use spot::{in_header, in_word};

use super::json::compact;
use super::spelling::{self, Escapes};

const MASK: &str = "[redacted]";
const CUT: char = '…';
/// A shorter piece of a secret tells too little to hide, and would match ordinary text.
const SHORTEST_PIECE: usize = 4;
/// Hiding a shorter value, such as `true` or `debug`, wherever it stands would garble other text.
const SHORTEST_UNNAMED: usize = 8;

/// Keys whose values come from a suite or from Plumbline itself.
/// A token such as `string` must not change an id.
const VOCABULARY: [&str; 22] = [
    "format",
    "suite",
    "id",
    "clauses",
    "cases",
    "case",
    "breaks",
    "from",
    "level",
    "seam",
    "seams",
    "status",
    "kind",
    "obstacle",
    "change",
    "verdict",
    "result",
    "digest",
    "sha256",
    "fingerprint",
    "ids",
    "absent",
];

/// What the user gave this process. What a server hands out belongs to its run.
static GIVEN: RwLock<Redactor> = RwLock::new(Redactor(BTreeSet::new()));

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Secret {
    /// Sorts the longest first, so that a secret which holds another is hidden whole.
    length: Reverse<usize>,
    /// What must come before a short value, such as `pin=`, for it to count as a secret.
    label: String,
    value: String,
}

impl Secret {
    pub fn new(label: &str, value: &str) -> Self {
        Self {
            length: Reverse(value.len()),
            label: label.to_owned(),
            value: value.to_owned(),
        }
    }

    /// The characters that it alone decides in base64, at each of its three possible alignments.
    fn in_base64(&self) -> Vec<Self> {
        let mut encodings = Vec::new();
        if !self.label.is_empty() || self.value.len() < SHORTEST_ALONE {
            return encodings;
        }
        for before in 0..3 {
            let bytes = [&[0; 2][..before], self.value.as_bytes()].concat();
            let own = (before * 8).div_ceil(6)..bytes.len() * 8 / 6;
            for engine in [STANDARD, URL_SAFE] {
                encodings.push(Self::new("", &engine.encode(&bytes)[own.clone()]));
            }
        }
        encodings
    }
}

fn given() -> RwLockReadGuard<'static, Redactor> {
    GIVEN.read().unwrap_or_else(PoisonError::into_inner)
}

fn given_mut() -> RwLockWriteGuard<'static, Redactor> {
    GIVEN.write().unwrap_or_else(PoisonError::into_inner)
}

/// Hides this value from every output and error of the process.
pub fn conceal(value: &str) {
    given_mut().extend([Secret::new("", value)]);
}

/// Hides whatever looks like a secret in the words of a command line, or of one nested in them.
pub fn conceal_among(words: &[String]) {
    given_mut().extend(spot::in_words(words));
}

/// Hides a header's value, or a variable's, whatever its name.
/// One too short to be a secret is hidden only if its name says so.
pub fn conceal_named(name: &str, value: &str) {
    let mut secrets = in_header(name, value);
    secrets.extend(in_word(&format!("{name}={value}")));
    if value.len() >= SHORTEST_UNNAMED {
        secrets.push(Secret::new("", value));
    }
    given_mut().extend(secrets);
}

/// The text, less every secret that the process was given.
pub fn redact(text: &str) -> Cow<'_, str> {
    given().redact(text)
}

/// The same for JSON text, which stays JSON and keeps what other files and programs go by.
pub fn redact_json(json: &str) -> Cow<'_, str> {
    let mut secrets = given().clone();
    // A shorter secret would garble every string, so it is hidden earlier, field by field.
    let is_safe =
        |secret: &Secret| !secret.label.is_empty() || secret.value.len() >= SHORTEST_ALONE;
    secrets.0.retain(is_safe);
    if secrets.is_empty() {
        return json.into();
    }
    let mut redacted = String::with_capacity(json.len());
    let mut rest = json;
    let mut key = String::new();
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            return (redacted + &secrets.redact(rest)).into();
        };
        let (before, after) = rest.split_at(start + strings.byte_offset());
        let is_key = after.trim_start().starts_with(':');
        // A short secret may be in a fingerprint by chance.
        let is_fingerprint = text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match secrets.redact(&text) {
            Cow::Owned(hidden) if is_fingerprint && hidden != MASK => redacted.push_str(before),
            Cow::Owned(hidden) if !is_key && !VOCABULARY.contains(&key.as_str()) => {
                redacted.extend([&before[..start], &compact(&hidden)]);
            }
            _ => redacted.push_str(before),
        }
        if is_key {
            key = text;
        }
        rest = after;
    }
    (redacted + rest).into()
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Redactor(BTreeSet<Secret>);

impl Redactor {
    pub fn extend(&mut self, secrets: impl IntoIterator<Item = Secret>) {
        for secret in secrets {
            if !secret.value.is_empty() && !self.0.contains(&secret) {
                self.0.extend(secret.in_base64());
                self.0.insert(secret);
            }
        }
    }

    /// These secrets, and those that the process was given.
    pub fn and_given(mut self) -> Self {
        self.0.extend(given().0.iter().cloned());
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for Secret { label, value, .. } in &self.0 {
            let wanted = format!("{label}{value}");
            let mut kept = String::new();
            let mut done = 0;
            while let Some(found) = spelling::find(text.as_bytes(), done, &wanted, Escapes::Any) {
                let labelled =
                    spelling::length(&text.as_bytes()[found.start..], label, Escapes::Any);
                kept.extend([&text[done..found.start + labelled.unwrap_or(0)], MASK]);
                done = found.end;
            }
            if done > 0 {
                text = (kept + &text[done..]).into();
            }
        }
        if text.contains(CUT) {
            for secret in self.0.iter().filter(|secret| secret.label.is_empty()) {
                text = around_cuts(&text, &secret.value).into();
            }
        }
        text
    }
}

/// An excerpt may begin or end inside a secret, so the part on each side of a cut is hidden too.
fn around_cuts(text: &str, secret: &str) -> String {
    let mut pieces: Vec<String> = text.split(CUT).map(str::to_owned).collect();
    let last = pieces.len() - 1;
    for (index, piece) in pieces.iter_mut().enumerate() {
        if index < last
            && let Some(start) = head_at_end(piece, secret)
        {
            piece.replace_range(start.., MASK);
        }
        if index > 0
            && let Some(end) = tail_at_start(piece, secret)
        {
            piece.replace_range(..end, MASK);
        }
    }
    pieces.join(&CUT.to_string())
}

/// If the piece ends with the first part of a secret: where the longest such part starts.
fn head_at_end(piece: &str, secret: &str) -> Option<usize> {
    // No escape is longer than 16 bytes for each byte that it hides.
    let near_end = piece.len().saturating_sub(secret.len() * 16);
    let find = |from, head: &str| spelling::find(piece.as_bytes(), from, head, Escapes::Any);
    let heads = (SHORTEST_PIECE..secret.len()).filter_map(|at| secret.get(..at));
    // A piece that lacks the shortest head lacks them all.
    find(near_end, heads.clone().next()?)?;
    for head in heads.rev() {
        let mut from = near_end;
        while let Some(found) = find(from, head) {
            if piece[found.end..].bytes().all(|byte| byte == b'\\') {
                return Some(found.start);
            }
            from = found.start + 1;
        }
    }
    None
}

/// If the piece starts with the last part of a secret: where the longest such part ends.
fn tail_at_start(piece: &str, secret: &str) -> Option<usize> {
    let last_start = secret.len().checked_sub(SHORTEST_PIECE)?;
    let mut tails = (0..=last_start).filter_map(|at| secret.get(at..));
    tails.find_map(|tail| spelling::length(piece.as_bytes(), tail, Escapes::Any))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_json_in_a_url_and_where_an_excerpt_cuts_it() {
        let mut secrets = Redactor::default();
        secrets.extend([Secret::new("", "top/\"secret\""), Secret::new("pin=", "12")]);
        for (text, hidden) in [
            (r#"a top/"secret" b"#, "a [redacted] b"),
            (r#"{"t":"top\/\"secret\""}"#, r#"{"t":"[redacted]"}"#),
            ("?t=top%2F%22secret%22", "?t=[redacted]"),
            (r#"is top/"sec… (90 bytes)"#, "is [redacted]… (90 bytes)"),
            (r#"…cret" and on"#, "…[redacted] and on"),
            ("top…", "top…"),
            ("12 and pin=12", "12 and pin=[redacted]"),
            (r#"\u0074op\\/&quot;secret%22"#, "[redacted]"),
        ] {
            assert_eq!(secrets.redact(text), hidden);
        }
    }
}
