//! Encodes the `lrf/0` result, whose digest the frontier publishes.

use serde_json::{Value, json};

use super::{BasisEdge, BasisIssue, HunkEdge, HunkIssue, MAX_EDGES};
use crate::cem::{self, Change};
use crate::failure::{EXHAUSTED, Result, ensure};
use crate::grammar::{MIB, SIDECAR};
use crate::json::Dialect;
use crate::ocm::{self, Intent};

/// An edge's outcome, and its issue code if it has one.
type Outcome = (&'static str, Option<&'static str>);

pub(super) fn encode(
    change: &Change,
    intent: &Intent,
    bases: &[Vec<BasisEdge>],
    hunks: &[Vec<HunkEdge>],
) -> Result<Vec<u8>> {
    let mut rows = Rows::default();
    for (hunk, edges) in change.hunks.iter().zip(bases) {
        for edge in edges {
            rows.add(
                [
                    "cem-basis",
                    &hunk.patch.id,
                    &edge.evidence_id,
                    &edge.relation,
                ],
                basis_outcome(edge.issue),
            );
        }
    }
    for (obligation, edges) in intent.obligations.iter().zip(hunks) {
        for edge in edges {
            rows.add(
                [
                    "ocm-hunk",
                    &obligation.id,
                    &edge.hunk_id,
                    "requirement-hunk",
                ],
                hunk_outcome(edge.issue),
            );
        }
        if obligation.is_linked() && edges.iter().all(|edge| edge.issue.is_some()) {
            rows.issues.push(json!([
                "ocm-obligation",
                obligation.id,
                "",
                "requirement-hunk",
                "no-material-hunk"
            ]));
        }
    }
    ensure(rows.issues.len() <= MAX_EDGES, EXHAUSTED)?;
    let document = Dialect::Upstream.document(&json!({
        "inputs": inputs(change, intent),
        "issues": rows.issues,
        "profile": "lrf/0",
        "results": rows.results,
    }));
    ensure(document.len() <= 4 * MIB, EXHAUSTED)?;
    Ok(document)
}

#[derive(Default)]
struct Rows {
    results: Vec<Value>,
    issues: Vec<Value>,
}

impl Rows {
    fn add(&mut self, [kind, from, to, relation]: [&str; 4], (outcome, issue): Outcome) {
        self.results.push(json!([
            kind,
            from,
            to,
            relation,
            "producer-declared",
            outcome
        ]));
        self.issues
            .extend(issue.map(|code| json!([kind, from, to, relation, code])));
    }
}

fn inputs(change: &Change, intent: &Intent) -> Value {
    let scope = &intent.scope;
    json!([
        cem::SPEC,
        change.map_sha256,
        "canonical-derived",
        change.base.oid,
        change.target.oid,
        change.patch_sha256,
        SIDECAR,
        ocm::SPEC,
        intent.map_sha256,
        scope.path,
        scope.blob_oid,
        scope.span.start,
        scope.span.end,
        scope.span_sha256,
    ])
}

fn basis_outcome(issue: Option<BasisIssue>) -> Outcome {
    match issue {
        None => ("cem-lexical-v0", None),
        Some(BasisIssue::Deletion) => ("abstained", Some("deletion-relation-required")),
        Some(BasisIssue::SpanTooBroad) => ("rejected", Some("evidence-span-too-broad")),
        Some(BasisIssue::SelfReferential) => ("rejected", Some("self-referential-basis")),
        Some(BasisIssue::TermBound) => ("abstained", Some("subject-term-bound-exceeded")),
        Some(BasisIssue::NoSharedTerm) => ("rejected", Some("insufficient-lexical-support")),
    }
}

fn hunk_outcome(issue: Option<HunkIssue>) -> Outcome {
    match issue {
        None => ("lexically-proximate-candidate", None),
        Some(HunkIssue::TermBound) => ("abstained", Some("subject-term-bound-exceeded")),
        Some(HunkIssue::Mismatch) => ("rejected", Some("obligation-hunk-mismatch")),
    }
}
