//! Takes secrets out of what a run reports.

use std::cmp::Reverse;

use super::escape;

const MASK: &str = "[redacted]";
const CUT: char = '…';
/// A shorter piece of a secret tells too little to hide, and would match ordinary text.
const SHORTEST_PIECE: usize = 4;

#[derive(Debug, Clone, Default)]
pub(crate) struct Redactor {
    /// Each secret in each way that it may be written, longest first.
    spellings: Vec<String>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        let spell = |secret: &String| {
            let quoted = super::json::compact(secret);
            let in_json = &quoted[1..quoted.len() - 1];
            let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
            let in_url =
                secret.bytes().map(|byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") });
            [
                secret.clone(),
                in_json.to_owned(),
                in_json.replace('/', "\\/"),
                in_url.collect(),
                escape::units(secret.as_bytes()).collect(),
            ]
        };
        let mut spellings: Vec<String> =
            secrets.into_iter().filter(|secret| !secret.is_empty()).flat_map(spell).collect();
        spellings.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        spellings.dedup();
        Self { spellings }
    }

    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }

    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.spellings {
            if text.contains(secret) {
                text = text.replace(secret, MASK);
            }
        }
        // An excerpt may begin or end inside a secret.
        for secret in self.spellings.iter().filter(|_| text.contains(CUT)).collect::<Vec<_>>() {
            let cuts = || (0..secret.len()).filter(|at| secret.is_char_boundary(*at));
            for at in cuts().rev().filter(|at| *at >= SHORTEST_PIECE) {
                text = text.replace(&format!("{}{CUT}", &secret[..at]), &format!("{MASK}{CUT}"));
            }
            for at in cuts().filter(|at| secret.len() - at >= SHORTEST_PIECE) {
                text = text.replace(&format!("{CUT}{}", &secret[at..]), &format!("{CUT}{MASK}"));
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_json_in_a_url_and_where_an_excerpt_cuts_it() {
        let secrets = Redactor::new(&["top/\"secret\"".to_owned()]);
        for (text, hidden) in [
            (r#"a top/"secret" b"#, "a [redacted] b"),
            (r#"{"t":"top\/\"secret\""}"#, r#"{"t":"[redacted]"}"#),
            ("?t=top%2F%22secret%22", "?t=[redacted]"),
            (r#"is top/"sec… (90 bytes)"#, "is [redacted]… (90 bytes)"),
            (r#"…cret" and on"#, "…[redacted] and on"),
            ("top…", "top…"),
        ] {
            assert_eq!(secrets.redact(text), hidden);
        }
    }
}
