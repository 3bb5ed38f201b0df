//! The Lexical Relevance Floor: whether the two ends of each declared link share a word.

mod result;
mod terms;

use std::collections::{HashMap, HashSet};

use crate::cem::{Change, Evidence, Hunk};
use crate::failure::{EXHAUSTED, INTERNAL, Result, ensure};
use crate::grammar::{MIB, count_lines};
use crate::ocm::{Intent, Obligation};
use terms::{Terms, file_name, stem};

const MAX_EDGES: usize = 8_192;
const MAX_INPUT_BYTES: usize = 16 * MIB;
const MAX_SPAN_BYTES: usize = 512;
const MAX_SPAN_LINES: usize = 20;

pub(crate) struct Relevance {
    /// The edges of each hunk, in patch order.
    pub bases: Vec<Vec<BasisEdge>>,
    /// The edges of each obligation, in requirement order.
    pub hunks: Vec<Vec<HunkEdge>>,
    /// The complete `lrf/0` result.
    pub document: Vec<u8>,
}

/// From a hunk to its evidence. Without an issue it is `cem-lexical-v0`.
pub(crate) struct BasisEdge {
    pub evidence_id: String,
    relation: String,
    pub issue: Option<BasisIssue>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BasisIssue {
    Deletion,
    SpanTooBroad,
    SelfReferential,
    TermBound,
    NoSharedTerm,
}

/// From an obligation to a hunk. Without an issue it is a `lexically-proximate-candidate`.
pub(crate) struct HunkEdge {
    pub hunk_id: String,
    pub issue: Option<HunkIssue>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HunkIssue {
    TermBound,
    Mismatch,
}

/// A supported hunk, as an obligation sees it.
struct Subject {
    terms: Option<Terms>,
    /// It has a qualifying basis, and is neither the intent nor a claimed test.
    is_material: bool,
}

pub(crate) fn evaluate(change: &Change, intent: &Intent) -> Result<Relevance> {
    let statements = intent
        .obligations
        .iter()
        .map(statement)
        .collect::<Result<Vec<_>>>()?;
    check_bounds(change, intent)?;

    let claim_ids = intent
        .obligations
        .iter()
        .flat_map(|obligation| &obligation.claim_ids);
    let claim_paths = claim_ids.map(|id| intent.claims[id].anchor.path.as_str());
    let immaterial_paths: HashSet<_> = claim_paths.chain([intent.scope.path.as_str()]).collect();

    let mut subjects = HashMap::new();
    let mut bases = Vec::new();
    for hunk in &change.hunks {
        if hunk.bases.is_empty() {
            bases.push(Vec::new());
            continue;
        }
        let new_stem = hunk.patch.new_path.as_deref().map_or("", stem);
        let terms = terms::of_subject(&[&hunk.patch.added, new_stem.as_bytes()]);
        let edges = basis_edges(hunk, terms.as_ref(), change);
        let is_material = edges.iter().any(|edge| edge.issue.is_none())
            && !immaterial_paths.contains(hunk.patch.path());
        subjects.insert(&hunk.patch.id, Subject { terms, is_material });
        bases.push(edges);
    }

    let obligations = intent.obligations.iter().zip(statements);
    let hunks: Vec<_> = obligations
        .map(|(obligation, statement)| hunk_edges(obligation, statement, &subjects))
        .collect();
    let document = result::encode(change, intent, &bases, &hunks)?;
    Ok(Relevance {
        bases,
        hunks,
        document,
    })
}

/// LRF knows only the backtick form of a requirement line, and its complaint about another form
/// is not a code that the frontier passes on (CF-V0-022).
fn statement(obligation: &Obligation) -> Result<&str> {
    if !obligation.is_linked() {
        return Ok("");
    }
    obligation
        .line
        .strip_prefix(&format!("- `{}`: ", obligation.id))
        .ok_or(INTERNAL)
}

fn check_bounds(change: &Change, intent: &Intent) -> Result<()> {
    let linked = || {
        intent
            .obligations
            .iter()
            .filter(|obligation| obligation.is_linked())
    };
    let basis_edges = change.hunks.iter().map(|hunk| hunk.bases.len());
    let edges: usize = basis_edges
        .chain(linked().map(|obligation| obligation.hunk_ids.len()))
        .sum();

    let hunk_paths = change
        .hunks
        .iter()
        .filter_map(|hunk| hunk.patch.new_path.as_ref());
    let paths = hunk_paths.chain(change.evidence.values().map(|evidence| &evidence.path));
    let stems: HashMap<_, _> = paths
        .map(|path| (file_name(path), stem(path).len()))
        .collect();
    let input_bytes = stems
        .into_values()
        .chain(change.hunks.iter().map(|hunk| hunk.patch.added.len()))
        .chain(
            change
                .evidence
                .values()
                .map(|evidence| evidence.cited().len()),
        )
        .chain(linked().map(|obligation| obligation.line.len()))
        .fold(0, usize::saturating_add);
    ensure(
        edges <= MAX_EDGES && input_bytes <= MAX_INPUT_BYTES,
        EXHAUSTED,
    )
}

fn basis_edges(hunk: &Hunk, terms: Option<&Terms>, change: &Change) -> Vec<BasisEdge> {
    let edges = hunk.bases.iter().map(|basis| BasisEdge {
        evidence_id: basis.evidence_id.clone(),
        relation: basis.relation.clone(),
        issue: basis_issue(hunk, terms, &change.evidence[&basis.evidence_id]),
    });
    edges.collect()
}

fn basis_issue(hunk: &Hunk, hunk_terms: Option<&Terms>, evidence: &Evidence) -> Option<BasisIssue> {
    let cited = evidence.cited();
    if hunk.patch.new_path.is_none() {
        return Some(BasisIssue::Deletion);
    }
    if cited.len() > MAX_SPAN_BYTES || count_lines(cited) > MAX_SPAN_LINES {
        return Some(BasisIssue::SpanTooBroad);
    }
    if evidence.path == hunk.patch.path() {
        return Some(BasisIssue::SelfReferential);
    }
    match hunk_terms.zip(terms::of_subject(&[cited, stem(&evidence.path).as_bytes()])) {
        None => Some(BasisIssue::TermBound),
        Some((ours, theirs)) => ours
            .is_disjoint(&theirs)
            .then_some(BasisIssue::NoSharedTerm),
    }
}

fn hunk_edges(
    obligation: &Obligation,
    statement: &str,
    subjects: &HashMap<&String, Subject>,
) -> Vec<HunkEdge> {
    let terms = terms::of_subject(&[statement.as_bytes()]);
    let edge = |hunk_id: &String| {
        let hunk = &subjects[hunk_id];
        let issue = match terms.as_ref().zip(hunk.terms.as_ref()) {
            None => Some(HunkIssue::TermBound),
            Some((ours, theirs)) => {
                (!hunk.is_material || ours.is_disjoint(theirs)).then_some(HunkIssue::Mismatch)
            }
        };
        HunkEdge {
            hunk_id: hunk_id.clone(),
            issue,
        }
    };
    obligation.hunk_ids.iter().map(edge).collect()
}
