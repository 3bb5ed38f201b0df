//! A universe spelled out as files, with what LRF and TCQ must find there. It holds no id yet.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::claims::Claim;

#[derive(Debug, Default)]
pub(crate) struct Blueprint {
    pub base: BTreeMap<String, String>,
    pub target: BTreeMap<String, String>,
    /// The requirements run from their heading to the end of this file.
    pub intent_path: String,
    /// In patch order.
    pub hunks: Vec<Hunk>,
    pub obligations: Vec<Obligation>,
}

impl Blueprint {
    /// Adds a file that the change leaves alone.
    pub fn add_unchanged(&mut self, path: &str, content: &str) {
        self.base.insert(path.to_owned(), content.to_owned());
        self.target.insert(path.to_owned(), content.to_owned());
    }

    /// Each claim with its obligation's id.
    pub fn claims(&self) -> impl Iterator<Item = (&str, &Claim)> {
        self.obligations.iter().flat_map(|obligation| {
            obligation
                .claims
                .iter()
                .map(|claim| (obligation.id.as_str(), claim))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Hunk {
    pub symbol: String,
    pub disposition: &'static str,
    pub reason: String,
    pub bases: Vec<Evidence>,
}

#[derive(Debug)]
pub(crate) struct Evidence {
    pub symbol: String,
    pub path: String,
    pub span: Range<usize>,
    pub edge: Edge,
}

#[derive(Debug)]
pub(crate) struct Obligation {
    pub id: String,
    /// Why it is unknown; `None` if it is linked.
    pub unknown: Option<String>,
    /// Hunk symbols.
    pub hunks: Vec<(String, Edge)>,
    pub claims: Vec<Claim>,
}

/// LRF's outcome for an edge, and its issue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edge(pub &'static str, pub Option<&'static str>);

impl Edge {
    pub const LEXICAL: Self = Self("cem-lexical-v0", None);
    pub const CANDIDATE: Self = Self("lexically-proximate-candidate", None);
    pub const TERM_BOUND: Self = Self("abstained", Some("subject-term-bound-exceeded"));
    pub const DELETION: Self = Self("abstained", Some("deletion-relation-required"));
    pub const TOO_BROAD: Self = Self("rejected", Some("evidence-span-too-broad"));
    pub const SELF_REFERENTIAL: Self = Self("rejected", Some("self-referential-basis"));
    pub const UNRELATED: Self = Self("rejected", Some("insufficient-lexical-support"));
    pub const MISMATCH: Self = Self("rejected", Some("obligation-hunk-mismatch"));
}
