//! A suite as data: its definition, its cases and the files that they draw on.

use std::path::PathBuf;

use super::import::Imported;
use super::{Bytes, Cases, Definition, Files, Symbols};

#[derive(Debug, Clone)]
pub(crate) struct Contents {
    pub definition: Definition,
    pub cases: Cases,
    pub files: Files,
    /// Of the manifest, and of any corpus.
    pub digest: String,
    pub manifest_digest: String,
    pub corpus: Option<Imported>,
    pub folder: Option<PathBuf>,
    /// It has only the part of its corpus that holds one case.
    pub is_excerpt: bool,
}

impl Contents {
    pub fn new(
        definition: Definition,
        cases: Cases,
        files: Files,
        digest: String,
        folder: Option<PathBuf>,
    ) -> Self {
        Self {
            definition,
            cases,
            files,
            manifest_digest: digest.clone(),
            digest,
            corpus: None,
            is_excerpt: false,
            folder,
        }
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        Some(bytes.resolve(&self.files, &Symbols::new()).ok()?.into())
    }
}
