//! A suite as data: its definition, its cases and the files that they draw on.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::import::Imported;
use super::{Bytes, Case, Definition, Expect, Files, Symbols};
use crate::base::json;

#[derive(Debug, Clone)]
pub(crate) struct Contents {
    pub definition: Definition,
    pub cases: Vec<Case>,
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
        cases: Vec<Case>,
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

    /// The name of the comparison that applies to a case, if it or the suite names one.
    pub fn comparison<'a>(&'a self, case: &'a Case) -> Option<&'a str> {
        case.compare
            .as_deref()
            .or(self.definition.compare.as_deref())
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        bytes
            .resolve(&self.files, &Symbols::new())
            .ok()
            .map(Into::into)
    }

    /// Changes when what a case sends, needs or expects changes. An imported one keeps it when it moves.
    pub fn fingerprint(&self, case: &Case) -> String {
        let mut essence = Case {
            title: Default::default(),
            tags: Default::default(),
            ..case.clone()
        };
        if case.origin.is_some() {
            (essence.id, essence.clauses) = Default::default();
        }
        let mut hash = Sha256::new_with_prefix(json::compact(&essence));
        let params = case
            .params
            .iter()
            .chain(case.steps.iter().flat_map(|step| &step.params));
        params
            .chain(case.expectations().flat_map(Expect::exact_values))
            .for_each(|exact| hash.update(exact.as_str()));
        for bytes in case.sent_bytes().chain(case.expected_bytes()) {
            bytes.each_leaf(&mut |leaf| {
                if let Bytes::File(path) = leaf {
                    hash.update(self.files.get(path).unwrap_or_default());
                }
            });
        }
        hex::encode(&hash.finalize()[..4])
    }
}
