//! The sources format.

use serde::{Deserialize, Serialize};

pub const MANIFEST: &str = "sources.json";
pub(super) const FORMAT: &str = "plumbline-sources/1";

/// What `plumbline capture` saved.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// `plumbline-sources/1`.
    format: String,
    /// The pages that were saved.
    pub documents: Vec<Captured>,
    /// Those that were not.
    #[serde(default)]
    pub missed: Vec<Missed>,
}

/// One saved page.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Captured {
    /// What its blocks' ids begin with.
    pub id: String,
    /// Where it came from.
    pub url: String,
    /// When.
    pub measured_at: String,
    /// What it is written in.
    pub format: Format,
    /// Its name in the folder.
    pub file: String,
    /// Its size.
    pub bytes: usize,
    /// The digest of its bytes.
    pub sha256: String,
}

/// A page that could not be saved.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Missed {
    /// Where it is.
    pub url: String,
    /// Why.
    pub reason: String,
}

/// What a document is written in.
#[derive(Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Html,
}

impl Manifest {
    pub fn new() -> Self {
        Self {
            format: FORMAT.to_owned(),
            documents: Vec::new(),
            missed: Vec::new(),
        }
    }
}
