//! Derives the open items from an analysis (CF-V0-008 to CF-V0-016).

use crate::analysis::Analysis;
use crate::cem::{Disposition, Hunk};
use crate::document::Item;
use crate::failure::{INTERNAL, Result};
use crate::lrf::{BasisEdge, BasisIssue, HunkEdge, HunkIssue};
use crate::ocm::Obligation;
use crate::tcq::{Diagnostic, Verdict};
use crate::vocabulary::{Kind, Reason};

/// Hunks in patch order, then changes and tests in requirement order (CF-V0-020).
pub(crate) fn derive(analysis: &Analysis) -> Result<Vec<Item>> {
    let hunks = analysis.change.hunks.iter().zip(&analysis.relevance.bases);
    let obligations = &analysis.intent.obligations;
    let changes = obligations.iter().zip(&analysis.relevance.hunks);
    let tests = obligations.iter().zip(&analysis.qualification.verdicts);
    hunks
        .filter_map(|(hunk, edges)| hunk_item(hunk, edges))
        .chain(changes.map(|(obligation, edges)| change_item(obligation, edges)))
        .chain(tests.filter_map(|(obligation, verdicts)| test_item(obligation, verdicts)))
        .collect()
}

fn item(kind: Kind, subject: &str, reasons: Vec<Reason>, related: Vec<String>) -> Result<Item> {
    Item::new(kind, subject, reasons, related).ok_or(INTERNAL)
}

fn hunk_item(hunk: &Hunk, edges: &[BasisEdge]) -> Option<Result<Item>> {
    let reasons = match hunk.disposition {
        Disposition::WhitespaceOnly | Disposition::LineEndingOnly => return None,
        Disposition::Unknown(reason) => vec![reason],
        // One basis without an issue closes the hunk (CF-V0-008).
        Disposition::Supported => edges
            .iter()
            .map(|edge| edge.issue.map(basis_reason))
            .collect::<Option<_>>()?,
    };
    let related = edges.iter().map(|edge| edge.evidence_id.clone()).collect();
    Some(item(Kind::HunkBasis, &hunk.patch.id, reasons, related))
}

fn basis_reason(issue: BasisIssue) -> Reason {
    match issue {
        BasisIssue::Deletion => Reason::DeletionRelationRequired,
        BasisIssue::TermBound => Reason::SubjectTermBoundExceeded,
        BasisIssue::SpanTooBroad => Reason::EvidenceSpanTooBroad,
        BasisIssue::SelfReferential => Reason::SelfReferentialBasis,
        BasisIssue::NoSharedTerm => Reason::InsufficientLexicalSupport,
    }
}

/// CF-V0-011 and CF-V0-012. Shared words are no witness, so even a candidate stays open.
fn change_item(obligation: &Obligation, edges: &[HunkEdge]) -> Result<Item> {
    let hunks_with = |issue| -> Vec<String> {
        edges
            .iter()
            .filter(|edge| edge.issue == issue)
            .map(|edge| edge.hunk_id.clone())
            .collect()
    };
    let (candidates, overflowing) = (hunks_with(None), hunks_with(Some(HunkIssue::TermBound)));
    let (reason, related) = match obligation.unknown {
        Some(reason) => (reason, Vec::new()),
        None if !candidates.is_empty() => (Reason::LexicalCandidateNonclosing, candidates),
        None if !overflowing.is_empty() => (Reason::SubjectTermBoundExceeded, overflowing),
        None => (Reason::NoMaterialChangeWitness, obligation.hunk_ids.clone()),
    };
    item(Kind::IntentChange, &obligation.id, vec![reason], related)
}

/// CF-V0-013 to CF-V0-016. A report is only the caller's word, so nothing closes this item.
fn test_item(obligation: &Obligation, verdicts: &[Verdict]) -> Option<Result<Item>> {
    obligation.is_linked().then(|| {
        let reasons = verdicts.iter().flat_map(test_reasons).collect();
        item(
            Kind::IntentTest,
            &obligation.id,
            reasons,
            obligation.claim_ids.clone(),
        )
    })
}

fn test_reasons(verdict: &Verdict) -> Vec<Reason> {
    if verdict.is_empty() {
        return vec![Reason::CallerReportedNonclosing];
    }
    verdict.iter().copied().map(test_reason).collect()
}

fn test_reason(diagnostic: Diagnostic) -> Reason {
    use Diagnostic::*;
    match diagnostic {
        TargetCleanlinessNotAttested => Reason::TargetCleanlinessNotAttested,
        CommandFailed => Reason::CommandFailed,
        TestError => Reason::TestError,
        TestFailed => Reason::TestFailed,
        TestSkipped => Reason::TestSkipped,
        ExecutionIdentityAmbiguous | RepeatedTestRows => Reason::TestIdentityAmbiguous,
        RowIdentityUnavailable => Reason::TestRowIdentityUnavailable,
        TestNotMatched => Reason::TestNotMatched,
        EmptyBody => Reason::TestClaimEmpty,
        UnconditionalSkip => Reason::TestClaimUnconditionalSkip,
        ClaimAssociationMissing
        | ClaimAssociationAmbiguous
        | PythonOffsetMismatch
        | UnparseableTestUnit => Reason::TestClaimUnassociated,
        UnsupportedAnchorProfile | UnsupportedPythonGrammar => Reason::TestClaimUnsupported,
    }
}
