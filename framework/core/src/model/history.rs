//! The Git history that a runner case declares.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Bytes;
use crate::base::json::{is_default, unique_map};

/// Commits on the branch `main`, oldest first. The last one is checked out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct History {
    /// The repository's hash function.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object_format: ObjectFormat,
    /// At least one commit.
    pub commits: Vec<Commit>,
}

/// The hash function of a Git repository.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum ObjectFormat {
    /// 40-digit object ids.
    #[default]
    Sha1,
    /// 64-digit object ids.
    Sha256,
}

/// One commit of a declared history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Commit {
    /// The commit's message, and the symbol that stands for its id.
    pub name: String,
    /// Files that the commit writes; `null` deletes one.
    #[serde(default, deserialize_with = "unique_map")]
    pub files: BTreeMap<String, Option<Bytes>>,
}
