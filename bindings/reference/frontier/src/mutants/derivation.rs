//! Mistakes in which items there are, what they say, and their order.

use std::collections::HashSet;

use super::call::{Call, set_reasons};
use crate::document::Item;
use crate::ocm::anchors::AnchorKind;
use crate::output::{Output, wire_name};
use crate::tcq::Diagnostic;
use crate::vocabulary::{Action, Authority, Kind, Reason, Resolution};

fn closing(call: Call, reason: Reason) -> Output {
    call.with_items(|items| items.retain(|item| item.reasons != [reason]))
}

pub(super) fn supported_closes_hunk(call: Call) -> Output {
    call.with_analysis(|analysis| {
        analysis
            .relevance
            .bases
            .iter_mut()
            .flatten()
            .for_each(|edge| edge.issue = None)
    })
}

pub(super) fn every_basis_must_qualify(call: Call) -> Output {
    call.with_analysis(|analysis| {
        for edges in &mut analysis.relevance.bases {
            if edges.iter().any(|edge| edge.issue.is_some()) {
                edges.retain(|edge| edge.issue.is_some());
            }
        }
    })
}

pub(super) fn line_ending_hunk_stays_open(call: Call) -> Output {
    use crate::cem::Disposition::{LineEndingOnly, Unknown};
    call.with_analysis(|analysis| {
        for hunk in analysis
            .change
            .hunks
            .iter_mut()
            .filter(|hunk| hunk.disposition == LineEndingOnly)
        {
            hunk.disposition = Unknown(Reason::HunkNoEvidence);
        }
    })
}

pub(super) fn unknown_hunk_reasons_merged(call: Call) -> Output {
    call.confusing(
        &[
            Reason::HunkInsufficientEvidence,
            Reason::HunkConflictingEvidence,
        ],
        Reason::HunkNoEvidence,
    )
}

pub(super) fn unknown_hunk_has_authority(call: Call) -> Output {
    call.with_each_item(|item| {
        if item.kind == Kind::HunkBasis {
            item.authority_class = Authority::ProducerDeclared;
        }
    })
}

pub(super) fn only_first_failed_basis_reported(call: Call) -> Output {
    call.with_analysis(|analysis| {
        for edges in &mut analysis.relevance.bases {
            if edges.iter().all(|edge| edge.issue.is_some()) {
                edges.truncate(1);
            }
        }
    })
}

pub(super) fn deletion_closes_hunk(call: Call) -> Output {
    closing(call, Reason::DeletionRelationRequired)
}

pub(super) fn deletion_omits_evidence(call: Call) -> Output {
    call.with_each_item(|item| {
        if item.reasons == [Reason::DeletionRelationRequired] {
            item.related_ids.clear();
        }
    })
}

pub(super) fn unknown_obligation_gets_test_item(call: Call) -> Output {
    call.with_document(|document, analysis, _| {
        let obligations = &analysis.intent.obligations;
        let unknown = obligations
            .iter()
            .filter(|obligation| !obligation.is_linked());
        document.items.extend(unknown.filter_map(|obligation| {
            Item::new(
                Kind::IntentTest,
                &obligation.id,
                vec![Reason::TestNotMatched],
                Vec::new(),
            )
        }));
        let position = |item: &Item| {
            obligations
                .iter()
                .position(|obligation| obligation.id == item.subject_id)
        };
        document
            .items
            .sort_by_cached_key(|item| (item.kind, position(item)));
    })
}

pub(super) fn unknown_obligation_reasons_merged(call: Call) -> Output {
    use Reason::*;
    call.confusing(
        &[
            ObligationNoTestClaim,
            ObligationInsufficientEvidence,
            ObligationConflictingEvidence,
        ],
        ObligationUnassessed,
    )
}

pub(super) fn candidate_closes_change(call: Call) -> Output {
    closing(call, Reason::LexicalCandidateNonclosing)
}

pub(super) fn candidate_names_every_hunk(call: Call) -> Output {
    call.with_analysis(|analysis| {
        for edges in &mut analysis.relevance.hunks {
            if edges.iter().any(|edge| edge.issue.is_none()) {
                edges.iter_mut().for_each(|edge| edge.issue = None);
            }
        }
    })
}

pub(super) fn candidate_shared_between_obligations(call: Call) -> Output {
    call.with_analysis(|analysis| {
        let hunks = &mut analysis.relevance.hunks;
        let candidates = hunks.iter().flatten().filter(|edge| edge.issue.is_none());
        let candidates: HashSet<_> = candidates.map(|edge| edge.hunk_id.clone()).collect();
        for edge in hunks
            .iter_mut()
            .flatten()
            .filter(|edge| candidates.contains(&edge.hunk_id))
        {
            edge.issue = None;
        }
    })
}

pub(super) fn static_mode_omits_test_items(call: Call) -> Output {
    call.with_document(|document, _, request| {
        document
            .items
            .retain(|item| item.kind != Kind::IntentTest || request.tuple.is_some());
    })
}

pub(super) fn test_item_names_one_claim(call: Call) -> Output {
    call.with_each_item(|item| {
        if item.kind == Kind::IntentTest {
            item.related_ids.truncate(1);
        }
    })
}

pub(super) fn passing_report_closes_test(call: Call) -> Output {
    closing(call, Reason::CallerReportedNonclosing)
}

pub(super) fn passing_report_is_actionable(call: Call) -> Output {
    call.with_each_item(|item| {
        if item.next_action == Action::EstablishHarnessAuthority {
            item.resolution_class = Resolution::Actionable;
        }
    })
}

pub(super) fn only_first_claim_judged(call: Call) -> Output {
    call.with_analysis(|analysis| {
        analysis
            .qualification
            .verdicts
            .iter_mut()
            .for_each(|verdicts| verdicts.truncate(1))
    })
}

pub(super) fn one_match_hides_other_claims(call: Call) -> Output {
    call.with_each_item(|item| {
        if item.reasons.contains(&Reason::CallerReportedNonclosing) {
            set_reasons(item, vec![Reason::CallerReportedNonclosing]);
        }
    })
}

pub(super) fn reasons_in_alphabetical_order(call: Call) -> Output {
    call.with_each_item(|item| item.reasons.sort_by_key(|&reason| wire_name(reason)))
}

pub(super) fn last_reason_decides_action(call: Call) -> Output {
    call.with_each_item(|item| {
        if let Some(last) = item.reasons.last() {
            item.next_action = last.action();
            item.resolution_class = last.action().resolution();
        }
    })
}

pub(super) fn unsupported_claim_called_unassociated(call: Call) -> Output {
    call.confusing(
        &[Reason::TestClaimUnsupported],
        Reason::TestClaimUnassociated,
    )
}

/// Treats a JavaScript claim like any other that no report has matched.
pub(super) fn javascript_claim_called_unmatched(call: Call) -> Output {
    call.with_analysis(|analysis| {
        let claim_ids = analysis
            .intent
            .obligations
            .iter()
            .flat_map(|obligation| &obligation.claim_ids);
        for (id, verdict) in claim_ids.zip(analysis.qualification.verdicts.iter_mut().flatten()) {
            if analysis.intent.claims[id].kind == AnchorKind::JavaScriptTitle {
                *verdict = vec![Diagnostic::TestNotMatched];
            }
        }
    })
}

pub(super) fn items_sorted_by_subject(call: Call) -> Output {
    call.with_items(|items| items.sort_by_cached_key(|item| (item.kind, item.subject_id.clone())))
}

pub(super) fn items_grouped_by_obligation(call: Call) -> Output {
    call.with_document(|document, analysis, _| {
        let obligations = &analysis.intent.obligations;
        let position = |item: &Item| {
            obligations
                .iter()
                .position(|obligation| obligation.id == item.subject_id)
        };
        document.items.sort_by_cached_key(position);
    })
}

pub(super) fn related_ids_descending(call: Call) -> Output {
    call.with_each_item(|item| item.related_ids.reverse())
}

pub(super) fn unmatched_test_called_failed(call: Call) -> Output {
    call.confusing(&[Reason::TestNotMatched], Reason::TestFailed)
}

pub(super) fn missing_evidence_called_conflicting(call: Call) -> Output {
    call.confusing(&[Reason::HunkNoEvidence], Reason::HunkConflictingEvidence)
}
