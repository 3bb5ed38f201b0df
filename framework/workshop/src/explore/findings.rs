//! The findings format.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plumbline::io::{Document, read, redact};
use plumbline::report::BindingInfo;
use plumbline::suite::{Clause, Definition};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Result, is_default};

const FORMAT: &str = "plumbline-findings/1";

/// What exploring found.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Findings {
    /// `plumbline-findings/1`.
    pub format: String,
    /// The suite's name.
    #[serde(default)]
    pub suite: String,
    /// Where its spec is published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    /// The implementations that were compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bindings: Vec<BindingInfo>,
    /// What the inputs were drawn from.
    pub seed: u64,
    /// How many inputs were tried, not counting those of shrinking.
    pub tried: u64,
    /// How many of them at least two implementations accepted.
    #[serde(default)]
    pub accepted: u64,
    #[doc = "How many showed a disagreement or a crash that was not looked into, \
        or did not recur in fresh processes."]
    #[serde(default, skip_serializing_if = "is_default")]
    pub unconfirmed: u64,
    /// How many of the suite's cases were not started from, by the reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, usize>,
    /// Why the search is incomplete, if it has found nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
    /// One for each cause, in the order found.
    pub findings: Vec<Found>,
    /// Those that a capability explains, if the user asked to set them aside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<Found>,
}

impl Findings {
    pub(super) fn new(suite: &Definition, bindings: &[BindingInfo], seed: u64) -> Self {
        Self {
            format: FORMAT.to_owned(),
            suite: suite.name().to_owned(),
            spec: suite.spec().source.clone(),
            bindings: bindings.to_vec(),
            seed,
            tried: 0,
            accepted: 0,
            unconfirmed: 0,
            left_out: BTreeMap::new(),
            gaps: Vec::new(),
            findings: Vec::new(),
            set_aside: Vec::new(),
        }
    }

    /// Reads a file.
    pub fn read(file: &Path) -> Result<Self> {
        Document::new(&file.display().to_string(), &read(file)?)?.parse(FORMAT)
    }
}

/// The smallest input that shows one cause.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// In base64. For a call that takes no bytes, its `params`.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[schemars(with = "String")]
    pub input: Vec<u8>,
    /// The case that it grew from, whose seam, kind and operation it has.
    #[serde(default)]
    pub from: String,
    /// That case's operation, or its kind of id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The clauses that it cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Clause>,
    /// A case of the suite shows the same pattern as it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: bool,
    /// Each implementation's answer.
    pub answers: Vec<Answer>,
    /// The one implementation that has all the others against it. A majority can be wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone: Option<String>,
    /// How many inputs showed the pattern.
    #[serde(default)]
    pub alike: u64,
    /// For one that is set aside: the capability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capability: Option<String>,
}

/// What one implementation said.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    /// The implementation's name.
    pub binding: String,
    /// What it said.
    #[serde(flatten)]
    pub said: Said,
}

/// An answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    /// The output, the id or the result, in base64.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[schemars(with = "String")]
    Output(Vec<u8>),
    /// Why it refused the input.
    Rejected(String),
    /// How it crashed, or that it hung.
    Crashed(String),
    /// Why its binding could not ask it. That is compared with nothing.
    Broke(String),
}

impl Said {
    pub(super) fn output(&self) -> Option<&[u8]> {
        match self {
            Self::Output(output) => Some(output),
            _ => None,
        }
    }

    pub(super) fn is_crash(&self) -> bool {
        matches!(self, Self::Crashed(_))
    }
}

/// A secret could not be seen once it is encoded, so it is taken out before.
fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    let text = String::from_utf8_lossy(bytes);
    let redacted = redact(&text);
    let shown = if redacted == text {
        bytes
    } else {
        redacted.as_bytes()
    };
    to.serialize_str(&STANDARD.encode(shown))
}

fn from_base64<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    let encoded = String::deserialize(from)?;
    STANDARD.decode(encoded).map_err(de::Error::custom)
}
