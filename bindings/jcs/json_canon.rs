//! The crate json-canon.

use plumbline::{Answer, Capabilities, Codecer, reject};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let value: serde_json::Value = serde_json::from_slice(input).map_err(reject)?;
        json_canon::to_vec(&value).map_err(reject)
    }

    fn supports(&self) -> Capabilities {
        crate::hosts::serde_json()
    }
}

plumbline::bind!(
    plumbline_jcs::SUITE,
    "json-canon",
    codec = Library,
    version = "0.1.3",
    call = "json_canon::to_vec(&serde_json::from_slice::<Value>(input)?), with serde_json's float_roundtrip"
);
