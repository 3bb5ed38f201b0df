//! Many cases on one line.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::Deserialize;

use crate::base::sha256_hex;
use crate::model::baseline::Entry;

/// Cases that share a status and a reason.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Packed {
    /// Why they skip.
    #[serde(default)]
    reason: String,
    /// Their ids.
    #[serde(default)]
    ids: Vec<String>,
    /// In version 1: how many there are.
    #[serde(default)]
    count: usize,
    /// In version 1: in base64, for each, four bytes of the SHA-256 of its id, then its
    /// fingerprint.
    #[serde(default)]
    cases: String,
}

/// What stands for an id of which version 1 kept only a hash. No real id begins with a control
/// character.
pub(super) fn hashed(id: &str) -> String {
    format!("\0{}", &sha256_hex(id)[..8])
}

impl Packed {
    /// `None` if the line has been damaged.
    pub fn entries(self) -> Option<Vec<Entry>> {
        let bytes = BASE64.decode(&self.cases).ok()?;
        if bytes.len() != self.count.checked_mul(8)? {
            return None;
        }
        let entry = |id, fingerprint| Entry {
            id,
            reason: self.reason.clone(),
            fingerprint,
            ..Entry::default()
        };
        let mut entries: Vec<_> = self.ids.into_iter().map(|id| entry(id, None)).collect();
        for case in bytes.chunks(8) {
            let (id, fingerprint) = case.split_at(4);
            let id = format!("\0{}", hex::encode(id));
            entries.push(entry(id, Some(hex::encode(fingerprint))));
        }
        Some(entries)
    }
}
