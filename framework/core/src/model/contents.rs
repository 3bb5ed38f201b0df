//! A suite as data: its definition, its cases and the files that they draw on.

use std::iter::once;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::import::Imported;
use super::{Bytes, Case, Cases, Definition, Expect, Files, Seam, Symbols};
use crate::base::json;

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
            folder,
        }
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        Some(bytes.resolve(&self.files, &Symbols::new()).ok()?.into())
    }

    /// A hash of what a case sends, needs and expects. An imported case keeps it when it moves.
    pub fn fingerprint(&self, case: &Case) -> String {
        let mut hash = Sha256::new_with_prefix(json::compact(&essence(case)));
        // Serializing rounds numbers, so their digits are added.
        let params = case.steps.iter().flat_map(|step| &step.params);
        for exact in case.params.iter().chain(params) {
            hash.update(exact.as_str());
        }
        let expectations = once(&case.expect).chain(case.steps.iter().map(|step| &step.expect));
        for exact in expectations.flat_map(Expect::exact_values) {
            hash.update(exact.as_str());
        }
        let spellings = case.sent_bytes().chain(case.expected_bytes());
        for leaf in spellings.flat_map(Bytes::leaves) {
            if let Bytes::File(path) = leaf {
                hash.update(self.files.get(path).unwrap_or_default());
            }
        }
        hex::encode(&hash.finalize()[..4])
    }
}

/// The part of a case that is fingerprinted. A change here would make stored baselines stale.
fn essence(case: &Case) -> Case {
    let mut essence = case.clone();
    essence.title = None;
    essence.tags.clear();
    if case.origin.is_some() {
        essence.id = String::new();
        essence.clauses = Default::default();
    }
    if case.seam == Seam::Http {
        essence.check.get_or_insert_with(|| "http".to_owned());
    }
    for step in &mut essence.requests {
        let expected = step.expect.json.values_mut().chain(&mut step.expect.schema);
        for json in expected.chain(&mut step.body) {
            *json = json.rounded();
        }
    }
    essence
}
