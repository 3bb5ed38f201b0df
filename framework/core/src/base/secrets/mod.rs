//! Takes secrets out of text that leaves the program.

mod spot;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

pub(crate) use spot::{in_header, in_word};

use super::spelling::{self, Escapes};

const MASK: &str = "[redacted]";
const CUT: char = '…';
/// A shorter piece of a secret tells too little to hide, and would match ordinary text.
const SHORTEST_PIECE: usize = 4;
/// Hiding a shorter value, such as `true` or `debug`, wherever it stands would garble other text.
const SHORTEST_UNNAMED: usize = 8;

/// Keys whose values come from a suite or from Plumbline itself. A token such as `string` must not change an id.
const VOCABULARY: [&str; 20] = [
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
];

/// What the user gave this process. What a server hands out belongs to its run.
static GIVEN: RwLock<Redactor> = RwLock::new(Redactor(BTreeSet::new()));

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Secret {
    /// So that one which holds another is hidden first.
    length: Reverse<usize>,
    /// For a value so short that it is a secret only after this.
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
}

/// Hides this value from every output and error of the process.
pub fn conceal(value: &str) {
    GIVEN
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .extend([Secret::new("", value)]);
}

/// Hides whatever looks like a secret in these words of a command line, or in a command line among them.
pub fn conceal_among(words: &[String]) {
    GIVEN
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .extend(spot::in_words(words));
}

/// Hides a header's value, or a variable's, whatever its name. One too short to be a secret is hidden only if its name says so.
pub fn conceal_named(name: &str, value: &str) {
    let by_name = in_header(name, value)
        .into_iter()
        .chain(in_word(&format!("{name}={value}")));
    let whole = (value.len() >= SHORTEST_UNNAMED).then(|| Secret::new("", value));
    GIVEN
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .extend(by_name.chain(whole));
}

/// The text, less every secret that the process was given.
pub fn redact(text: &str) -> Cow<'_, str> {
    GIVEN
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .redact(text)
}

/// The same for JSON text, which stays JSON and keeps what other files and programs go by.
pub fn redact_json(json: &str) -> Cow<'_, str> {
    let mut secrets = Redactor::default().and_given();
    // Where a shorter one can stand, it is taken out before this; here it would garble every string.
    secrets
        .0
        .retain(|secret| !secret.label.is_empty() || secret.value.len() >= spot::SHORTEST_ALONE);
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
        match secrets.redact(&text) {
            Cow::Owned(hidden) if !is_key && !VOCABULARY.contains(&key.as_str()) => {
                redacted.extend([&before[..start], &super::json::compact(&hidden)]);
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
        self.0.extend(
            secrets
                .into_iter()
                .filter(|secret| !secret.value.is_empty()),
        );
    }

    /// These secrets, and those that the process was given.
    pub fn and_given(mut self) -> Self {
        self.extend(
            GIVEN
                .read()
                .unwrap_or_else(PoisonError::into_inner)
                .0
                .iter()
                .cloned(),
        );
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for Secret { label, value, .. } in &self.0 {
            let (wanted, mut kept, mut done) = (format!("{label}{value}"), String::new(), 0);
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
            let whole = self.0.iter().filter(|secret| secret.label.is_empty());
            text = whole
                .fold(text.into_owned(), |text, secret| {
                    around_cuts(&text, &secret.value)
                })
                .into();
        }
        text
    }
}

/// An excerpt may begin or end inside a secret.
fn around_cuts(text: &str, secret: &str) -> String {
    let mut pieces: Vec<String> = text.split(CUT).map(str::to_owned).collect();
    let (cuts, last) = (|| secret.char_indices().map(|(at, _)| at), pieces.len() - 1);
    let find =
        |piece: &str, from, part: &str| spelling::find(piece.as_bytes(), from, part, Escapes::Any);
    let start = cuts()
        .find(|at| *at >= SHORTEST_PIECE)
        .map(|at| &secret[..at]);
    // No escape is longer than this many bytes for each byte that it hides.
    let reach = secret.len() * 16;
    for (index, piece) in pieces.iter_mut().enumerate() {
        let near_end = piece.len().saturating_sub(reach);
        if index < last && start.is_some_and(|start| find(piece, near_end, start).is_some()) {
            let ending = |part: &str| {
                std::iter::successors(find(piece, near_end, part), |found| {
                    find(piece, found.start + 1, part)
                })
                .find(|found| piece[found.end..].bytes().all(|byte| byte == b'\\'))
            };
            if let Some(found) = cuts()
                .rev()
                .filter(|at| *at >= SHORTEST_PIECE)
                .find_map(|at| ending(&secret[..at]))
            {
                piece.replace_range(found.start.., MASK);
            }
        }
        let beginning = |at| spelling::length(piece.as_bytes(), &secret[at..], Escapes::Any);
        if let Some(end) = cuts()
            .filter(|at| index > 0 && secret.len() - at >= SHORTEST_PIECE)
            .find_map(beginning)
        {
            piece.replace_range(..end, MASK);
        }
    }
    pieces.join(&CUT.to_string())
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
