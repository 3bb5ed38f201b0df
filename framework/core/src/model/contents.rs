//! A suite as data: its definition, its cases and the files that they draw on.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Bytes, Case, Definition, Files, Symbols};
use crate::base::json;

#[derive(Debug, Clone)]
pub(crate) struct Contents {
    pub definition: Definition,
    pub cases: Vec<Case>,
    pub files: Files,
    pub digest: String,
    pub folder: Option<PathBuf>,
}

impl Contents {
    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        bytes.resolve(&self.files, &Symbols::new()).ok().map(Into::into)
    }

    /// Changes when what a case sends, needs or expects changes. Its title is left out.
    pub fn fingerprint(&self, case: &Case) -> String {
        let mut hash = Sha256::new_with_prefix(json::compact(&Case { title: Default::default(), ..case.clone() }));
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
