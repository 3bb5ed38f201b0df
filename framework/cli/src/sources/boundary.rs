//! Why no claim covers a block: as its author states, or from its kind, or else as a
//! guess from its words.

use plumbline::Error;
use plumbline::io;
use serde::{Deserialize, Serialize};

use super::blocks::{Block, Kind, mentions, words};
use super::document::{Document, Grain};

pub const FILE: &str = "reasons.json";
const FORMAT: &str = "plumbline-reasons/1";

/// A reason, the evidence that a check would need, and the words that suggest it.
const BY_WORDS: [(&str, &str, &[&str]); 6] = [
    (
        "organisational",
        "",
        &[
            "contact us",
            "our team",
            "careers",
            "copyright",
            "privacy policy",
            "terms of service",
        ],
    ),
    (
        "needs an SDK or an operator",
        "a run of the SDK, or a node of one's own",
        &["sdk", "install", "operator", "command line"],
    ),
    (
        "planned",
        "a deployment that has it",
        &["planned", "coming soon", "roadmap", "not yet"],
    ),
    (
        "needs cryptographic evidence",
        "the signed or attested bytes, and the key",
        &["signature", "signatures", "attestation", "proof", "proofs"],
    ),
    (
        "needs economic state",
        "balances from before and after",
        &[
            "stake", "reward", "rewards", "escrow", "slashing", "balance",
        ],
    ),
    (
        "needs consensus data",
        "blocks and votes from several nodes",
        &[
            "consensus",
            "finality",
            "finalized",
            "validator",
            "validators",
        ],
    ),
];

/// What the author of a catalogue says of blocks that no claim covers.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reasons {
    /// `plumbline-reasons/1`.
    #[serde(rename = "format")]
    _format: String,
    /// The first that fits a block applies.
    reasons: Vec<Stated>,
    #[serde(skip)]
    file: String,
}

/// It is about the blocks that fit each of `page`, `block`, `blocks` and `quote` that it has.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stated {
    /// A document's id.
    page: Option<String>,
    /// The id of a block, or of a sentence.
    block: Option<String>,
    /// Several such ids, of which any fits.
    #[serde(default)]
    blocks: Vec<String>,
    /// Words of the block, which outlast a new capture.
    quote: Option<String>,
    /// Why it has no check.
    reason: String,
    /// The evidence that a check would need.
    #[serde(default)]
    needs: String,
}

/// Why a block has no claim.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Boundary<'a> {
    #[serde(rename = "boundary")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub needs: &'a str,
    #[serde(rename = "guessed", skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
    #[serde(skip)]
    pub is_stated: bool,
}

impl Boundary<'_> {
    /// For a block that has a clause.
    pub fn unshown(self) -> Self {
        Self {
            is_stated: self.is_stated,
            ..Self::default()
        }
    }
}

impl Stated {
    fn fits(&self, block: &Block) -> bool {
        let is_quoted = |quote| block.is_quoted_by(&words(quote));
        self.page.as_ref().is_none_or(|id| *id == block.document)
            && self.block.as_ref().is_none_or(|id| *id == block.id)
            && (self.blocks.is_empty() || self.blocks.contains(&block.id))
            && self.quote.as_deref().is_none_or(is_quoted)
    }
}

impl Reasons {
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let mut all: Self = io::Document::new(file, bytes)?.parse(FORMAT)?;
        file.clone_into(&mut all.file);
        for (number, stated) in (1..).zip(&all.reasons) {
            if stated.reason.trim().is_empty() {
                return Err(Error::new(format!("reason {number} is empty"), "say why").at(file));
            }
        }
        Ok(all)
    }

    pub fn extend(&mut self, other: Self) {
        self.reasons.extend(other.reasons);
    }

    /// Refuses one that fits no block, so that none outlives its text.
    pub fn check_all_fit(&self, documents: &[Document]) -> Result<(), Error> {
        for (number, stated) in (1..).zip(&self.reasons) {
            let grains = documents.iter().flat_map(|document| {
                [Grain::Block, Grain::Sentence].map(|grain| document.parts(grain))
            });
            if !grains.flatten().any(|block| stated.fits(block)) {
                let message = format!("reason {number}, `{}`, fits no block", stated.reason);
                let help = "correct its `page`, `block` or `quote`, or remove it";
                return Err(Error::new(message, help).at(&self.file));
            }
        }
        Ok(())
    }

    pub fn of(&self, block: &Block, grain: Grain) -> Boundary<'_> {
        let stated = self.reasons.iter().find(|stated| stated.fits(block));
        let is_mentioned = |(.., words): &(_, _, &[&str])| mentions(&block.quote, words);
        let (reason, needs, is_guess) = match (stated, block.kind) {
            (_, Kind::Heading) => ("heading", "", false),
            (Some(stated), _) => (stated.reason.as_str(), stated.needs.as_str(), false),
            _ if block.level.is_some() => ("no clause yet", "a clause that cites it", false),
            _ if grain == Grain::Sentence => ("no keyword", "", false),
            _ if !block.normative => ("informative", "", true),
            (_, Kind::Code) => ("code sample", "a run of the sample", false),
            _ => match BY_WORDS.into_iter().find(is_mentioned) {
                Some((reason, needs, _)) => (reason, needs, true),
                None => ("no check yet", "a claim that quotes it", false),
            },
        };
        Boundary {
            reason: Some(reason),
            needs,
            is_guess,
            is_stated: stated.is_some(),
        }
    }
}
