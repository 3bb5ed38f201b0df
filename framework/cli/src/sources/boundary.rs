//! Why no claim covers a block. Past its kind and its heading, this is a guess from its words.

use super::blocks::{Block, Kind, mentions};

const BY_WORDS: [(&str, &[&str]); 6] = [
    ("organisational", &["contact us", "our team", "careers", "copyright", "privacy policy", "terms of service"]),
    ("needs an SDK or an operator", &["sdk", "install", "operator", "command line"]),
    ("planned", &["planned", "coming soon", "roadmap", "not yet"]),
    ("needs cryptographic evidence", &["signature", "signatures", "attestation", "proof", "proofs"]),
    ("needs economic state", &["stake", "reward", "rewards", "escrow", "slashing", "balance"]),
    ("needs consensus data", &["consensus", "finality", "finalized", "validator", "validators"]),
];

pub fn of(block: &Block) -> &'static str {
    match block.kind {
        Kind::Heading => "heading",
        _ if !block.normative => "informative",
        Kind::Code => "code sample",
        _ => BY_WORDS
            .iter()
            .find(|(_, words)| mentions(&block.quote, words))
            .map_or("no check yet", |(boundary, _)| boundary),
    }
}
