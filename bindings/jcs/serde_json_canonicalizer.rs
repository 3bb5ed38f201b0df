//! The crate serde_json_canonicalizer.

use plumbline::{Answer, Capabilities, Codecer, reject};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let value: serde_json::Value = serde_json::from_slice(input).map_err(reject)?;
        serde_json_canonicalizer::to_vec(&value).map_err(reject)
    }

    fn supports(&self) -> Capabilities {
        crate::hosts::serde_json()
    }
}

plumbline::bind!(
    plumbline_jcs::SUITE,
    "serde_json_canonicalizer",
    codec = Library,
    version = "0.4.1",
    call = "serde_json_canonicalizer::to_vec(&serde_json::from_slice::<Value>(input)?), with serde_json's float_roundtrip"
);
