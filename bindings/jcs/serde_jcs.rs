//! The crate serde_jcs.

use plumbline::{Answer, Capabilities, Codecer, reject};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let value: serde_json::Value = serde_json::from_slice(input).map_err(reject)?;
        serde_jcs::to_vec(&value).map_err(reject)
    }

    fn supports(&self) -> Capabilities {
        crate::hosts::serde_json()
    }
}

plumbline::bind!(
    plumbline_jcs::SUITE,
    "serde_jcs",
    codec = Library,
    version = "0.2.0",
    call = "serde_jcs::to_vec(&serde_json::from_slice::<Value>(input)?), with serde_json's float_roundtrip"
);
