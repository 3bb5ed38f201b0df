//! Bearer tokens and random ids.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::failure::{Code, Outcome};

/// A SHA-256 in hex. Tokens are stored and compared only in this form, so neither a snapshot nor timing reveals one.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest(String);

impl Digest {
    pub fn of(text: &str) -> Digest {
        Digest(hex(&Sha256::digest(text)))
    }

    pub fn admits(&self, token: Option<&str>) -> bool {
        token.is_some_and(|token| Digest::of(token) == *self)
    }
}

pub(crate) fn secret() -> Outcome<String> {
    random_hex(24)
}

/// `prefix` and six random hex digits, not yet a key of `taken`.
pub(crate) fn fresh_id<T>(prefix: &str, taken: &BTreeMap<String, T>) -> Outcome<String> {
    loop {
        let id = format!("{prefix}{}", random_hex(3)?);
        if !taken.contains_key(&id) {
            return Ok(id);
        }
    }
}

fn random_hex(length: usize) -> Outcome<String> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes)
        .map_err(|error| Code::INTERNAL.because(format!("no source of randomness: {error}")))?;
    Ok(hex(&bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
