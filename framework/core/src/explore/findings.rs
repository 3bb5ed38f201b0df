//! The findings format.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::json::{Document, is_default};
use crate::base::{Result, disk};

pub(super) const FORMAT: &str = "plumbline-findings/1";

/// What exploring found.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Findings {
    /// `plumbline-findings/1`.
    pub format: String,
    /// The suite's name.
    #[serde(default)]
    pub suite: String,
    /// What the inputs were drawn from.
    pub seed: u64,
    /// How many inputs were tried, not counting those of shrinking.
    pub tried: u64,
    /// How many of them at least two implementations accepted.
    #[serde(default)]
    pub accepted: u64,
    /// How many showed a disagreement or a crash that was not looked into, or did not recur in fresh processes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unconfirmed: u64,
    /// One for each pattern, in the order found.
    pub findings: Vec<Found>,
    /// Those that a capability explains, if the user asked to set them aside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<Found>,
}

impl Findings {
    /// Reads a file.
    pub fn read(file: &std::path::Path) -> Result<Self> {
        Document::new(&file.display().to_string(), &disk::read(file)?)?.parse(FORMAT)
    }
}

/// The smallest input of a pattern.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Found {
    /// In base64. For a call that takes no bytes, its `params`.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub input: Vec<u8>,
    /// The case that it grew from, whose seam, kind and operation it has.
    #[serde(default)]
    pub from: String,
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

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Answer {
    /// The implementation's name.
    pub binding: String,
    #[serde(flatten)]
    pub said: Said,
}

/// An answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Said {
    /// The output, the id or the result, in base64.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    Output(Vec<u8>),
    /// Why it refused the input.
    Rejected(String),
    /// How it crashed, or that it hung.
    Crashed(String),
    /// Why its binding could not ask it. That is compared with nothing.
    Broke(String),
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> std::result::Result<S::Ok, S::Error> {
    to.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Vec<u8>, D::Error> {
    STANDARD
        .decode(String::deserialize(from)?)
        .map_err(de::Error::custom)
}
