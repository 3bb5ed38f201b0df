//! Plain serde_json, which does not claim RFC 8785. It is named for the feature that the other crates here turn on.

use plumbline::{Answer, Capabilities, Codecer, reject};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let value: serde_json::Value = serde_json::from_slice(input).map_err(reject)?;
        serde_json::to_vec(&value).map_err(reject)
    }

    fn supports(&self) -> Capabilities {
        crate::hosts::serde_json()
    }
}

plumbline::bind!(
    plumbline_jcs::SUITE,
    "serde_json+float_roundtrip",
    codec = Library,
    version = "1.0.157",
    call = "serde_json::to_vec(&serde_json::from_slice::<Value>(input)?), with serde_json's float_roundtrip"
);
