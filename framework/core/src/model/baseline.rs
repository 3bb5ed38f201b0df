//! The baseline: what each case did when an implementer last accepted a run.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

use super::report::{Attempt, Kind, Status};
use crate::base::json::{is_default, unique_map};
use crate::base::{escape, sha256_hex};

pub(crate) const FORMAT: &str = "plumbline-baseline/1";

/// A baseline file. Every list is sorted by id, and each case appears once.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Baseline"))]
pub(crate) struct BaselineFile {
    /// `plumbline-baseline/1`.
    #[expect(dead_code, reason = "it is checked before the rest is read")]
    format: String,
    /// The suite's name.
    pub suite: String,
    /// The suite's version when this was recorded.
    pub suite_version: String,
    /// Known failures.
    #[serde(default)]
    pub failures: Vec<Entry>,
    /// Cases that are known to reach no conclusion.
    #[serde(default)]
    pub unverifiable: Vec<Entry>,
    /// Cases that skipped for want of a seam or a capability.
    #[serde(default)]
    pub skips: Vec<Entry>,
    /// The fingerprint of each case that passed, which tells a regression from a new or changed
    /// case.
    #[serde(default, deserialize_with = "unique_map")]
    pub passes: BTreeMap<String, String>,
    /// More skips, in a list for each reason.
    #[serde(default)]
    pub skipped: Vec<Packed>,
    /// More passes.
    pub passed: Option<Packed>,
}

/// One case that did not pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Entry {
    /// The case's id.
    pub id: String,
    /// Why this is accepted. Blessing keeps it.
    pub reason: String,
    /// How a failure fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The wrong answer. Without it, any failure of that kind is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// Why an unverifiable case reached no conclusion. Without it, any cause is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// A short hash of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The suite's case no longer has that fingerprint.
    #[serde(skip)]
    pub is_changed: bool,
}

#[derive(Debug)]
pub(crate) struct Baseline {
    pub path: String,
    pub suite_version: String,
    /// By the id that each case has now. An entry that matches no case has a key that none has.
    pub entries: BTreeMap<String, (Status, Entry)>,
}

impl Baseline {
    pub fn used_to_run(&self, id: &str) -> bool {
        matches!(self.entries.get(id), Some((status, _)) if *status != Status::Skip)
    }

    /// Whether the baseline lists this very failure.
    pub fn knows(&self, id: &str, attempt: &Attempt) -> bool {
        let listed = self.entries.get(id);
        listed.is_some_and(|(_, entry)| entry.kind.is_some() && entry.pins(attempt))
    }
}

impl Entry {
    pub fn pins(&self, attempt: &Attempt) -> bool {
        let pinned = self.observed.as_ref();
        self.kind == attempt.kind && pinned.is_none_or(|pinned| attempt.pin() == pinned)
    }
}

/// A reason, less the ports, times and ids that are new on each run.
pub(crate) fn cause_in(reason: &str) -> String {
    const LONGEST_STATUS: usize = 3;
    let is_mark = |character: char| !character.is_alphanumeric();
    let first_line = reason.lines().next().unwrap_or_default();
    let mut cause = String::new();
    for piece in first_line.split_inclusive(is_mark) {
        let word = piece.trim_end_matches(is_mark);
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_fresh = has_digit && word.len() > LONGEST_STATUS;
        cause.push_str(if is_fresh { "#" } else { word });
        cause.push_str(&piece[word.len()..]);
    }
    escape::shorten(&cause, 200)
}

/// Many cases on one line, since a reviewer has no need to read them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Packed {
    /// Why they skip.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// How many there are.
    count: usize,
    /// In base64, for each: the first four bytes of the SHA-256 of its id, then its fingerprint.
    cases: String,
}

/// What stands for an id that a packed list gave. No real id begins with a control character.
pub(crate) fn hashed(id: &str) -> String {
    if is_hashed(id) {
        id.to_owned()
    } else {
        format!("\0{}", &sha256_hex(id)[..8])
    }
}

pub(crate) fn is_hashed(id: &str) -> bool {
    id.starts_with('\0')
}

impl Packed {
    pub fn of(reason: &str, entries: &[&Entry]) -> Self {
        let number = |hex: &str| u32::from_str_radix(hex, 16).unwrap_or_default();
        let mut bytes = Vec::with_capacity(entries.len() * 8);
        for entry in entries {
            let fingerprint = entry.fingerprint.as_deref().unwrap_or_default();
            bytes.extend(number(&hashed(&entry.id)[1..]).to_be_bytes());
            bytes.extend(number(fingerprint).to_be_bytes());
        }
        Self {
            reason: reason.to_owned(),
            count: entries.len(),
            cases: BASE64.encode(bytes),
        }
    }

    /// `None` if the line has been damaged.
    pub fn entries(&self) -> Option<Vec<Entry>> {
        let bytes = BASE64.decode(&self.cases).ok()?;
        if bytes.len() != self.count.checked_mul(8)? {
            return None;
        }
        let unpack = |case: &[u8]| Entry {
            id: format!("\0{}", hex::encode(&case[..4])),
            reason: self.reason.clone(),
            fingerprint: Some(hex::encode(&case[4..])),
            ..Entry::default()
        };
        Some(bytes.chunks(8).map(unpack).collect())
    }
}
