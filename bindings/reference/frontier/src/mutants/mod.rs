//! Implementations that are wrong on purpose, to show that a suite notices.
//!
//! Each makes one plausible mistake and is otherwise the reference: one that alters a document
//! also refreshes its ids. Those that break CF-V0-033 write into the repository they are given.

mod admission;
mod call;
mod derivation;
mod encoding;
mod fields;
mod rules;
mod traces;
mod verifier;

use std::path::Path;

use crate::{Output, Rejection};
use Replacement::{Canonicalize, Identify};
use call::Call;

/// One wrong implementation.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// The mistake, in kebab case. No two mutants share a name.
    pub name: &'static str,
    /// The clause that it violates, such as `CF-V0-019`.
    pub breaks: &'static str,
    /// The function that it replaces; the other two stay as they are.
    pub replaces: Replacement,
}

/// A stand-in for one of the crate's three functions.
#[derive(Clone, Copy, Debug)]
pub enum Replacement {
    /// Replaces [`canonicalize`](crate::canonicalize).
    Canonicalize(fn(&[u8]) -> Result<Vec<u8>, Rejection>),
    /// Replaces [`identify`](crate::identify).
    Identify(fn(&str, &[u8]) -> Result<String, Rejection>),
    /// Replaces [`run`](crate::run).
    Run(fn(&[String], &Path, &[u8]) -> Output),
}

const fn row(breaks: &'static str, name: &'static str, replaces: Replacement) -> Mutant {
    Mutant {
        name,
        breaks,
        replaces,
    }
}

macro_rules! run {
    ($mutant:path) => {
        Replacement::Run(|args, cwd, stdin| $mutant(Call { args, cwd, stdin }))
    };
}

macro_rules! limit {
    ($field:ident $sign:tt $amount:literal) => {
        Replacement::Run(|args, cwd, stdin| {
            let moved = crate::limits::LIMITS.$field $sign $amount;
            verifier::limited(Call { args, cwd, stdin }, |limits| limits.$field = moved)
        })
    };
}

/// Every mutant, in clause order.
#[rustfmt::skip]
pub static MUTANTS: &[Mutant] = &[
    row("CF-V0-001", "old-profile-reaches-verifier", run!(admission::old_profile_reaches_verifier)),
    row("CF-V0-001", "missing-base-inferred", run!(admission::missing_base_inferred)),
    row("CF-V0-001", "missing-target-inferred", run!(admission::missing_target_inferred)),
    row("CF-V0-002", "map-base-trusted", run!(admission::map_base_trusted)),
    row("CF-V0-002", "map-target-trusted", run!(admission::map_target_trusted)),
    row("CF-V0-003", "partial-tuple-ignored", run!(admission::partial_tuple_ignored)),
    row("CF-V0-003", "test-mode-always-static", run!(fields::test_mode_always_static)),
    row("CF-V0-003", "static-tcq-id-is-placeholder", run!(fields::static_tcq_id_is_placeholder)),
    row("CF-V0-004", "open-exits-zero", run!(admission::open_exits_zero)),
    row("CF-V0-004", "failure-exits-one", run!(admission::failure_exits_one)),
    row("CF-V0-004", "stop-decision-emitted", run!(fields::stop_decision_emitted)),
    row("CF-V0-004", "state-rule-unchecked", run!(verifier::state_rule_unchecked)),
    row("CF-V0-005", "open-called-needs-widening", run!(fields::open_called_needs_widening)),
    row("CF-V0-005", "policy-unversioned", run!(fields::policy_unversioned)),
    row("CF-V0-005", "ready-state-accepted", run!(verifier::ready_state_accepted)),
    row("CF-V0-005", "policy-unchecked", run!(verifier::policy_unchecked)),
    row("CF-V0-006", "universe-domain-unterminated", Identify(encoding::universe_domain_unterminated)),
    row("CF-V0-006", "universe-binds-cem", run!(fields::universe_binds_cem)),
    row("CF-V0-006", "universe-preimage-flat", run!(fields::universe_preimage_flat)),
    row("CF-V0-006", "universe-id-unchecked", run!(verifier::universe_id_unchecked)),
    row("CF-V0-007", "item-id-in-universe-domain", Identify(encoding::item_id_in_universe_domain)),
    row("CF-V0-007", "item-id-ignores-universe", run!(fields::item_id_ignores_universe)),
    row("CF-V0-007", "item-ids-unchecked", run!(verifier::item_ids_unchecked)),
    row("CF-V0-008", "supported-closes-hunk", run!(derivation::supported_closes_hunk)),
    row("CF-V0-008", "every-basis-must-qualify", run!(derivation::every_basis_must_qualify)),
    row("CF-V0-008", "line-ending-hunk-stays-open", run!(derivation::line_ending_hunk_stays_open)),
    row("CF-V0-009", "unknown-hunk-reasons-merged", run!(derivation::unknown_hunk_reasons_merged)),
    row("CF-V0-009", "unknown-hunk-has-authority", run!(derivation::unknown_hunk_has_authority)),
    row("CF-V0-010", "only-first-failed-basis-reported", run!(derivation::only_first_failed_basis_reported)),
    row("CF-V0-010", "deletion-closes-hunk", run!(derivation::deletion_closes_hunk)),
    row("CF-V0-010", "deletion-omits-evidence", run!(derivation::deletion_omits_evidence)),
    row("CF-V0-011", "unknown-obligation-gets-test-item", run!(derivation::unknown_obligation_gets_test_item)),
    row("CF-V0-011", "unknown-obligation-reasons-merged", run!(derivation::unknown_obligation_reasons_merged)),
    row("CF-V0-012", "candidate-closes-change", run!(derivation::candidate_closes_change)),
    row("CF-V0-012", "candidate-names-every-hunk", run!(derivation::candidate_names_every_hunk)),
    row("CF-V0-012", "candidate-shared-between-obligations", run!(derivation::candidate_shared_between_obligations)),
    row("CF-V0-013", "static-mode-omits-test-items", run!(derivation::static_mode_omits_test_items)),
    row("CF-V0-013", "test-item-names-one-claim", run!(derivation::test_item_names_one_claim)),
    row("CF-V0-014", "passing-report-closes-test", run!(derivation::passing_report_closes_test)),
    row("CF-V0-014", "passing-report-is-actionable", run!(derivation::passing_report_is_actionable)),
    row("CF-V0-015", "only-first-claim-judged", run!(derivation::only_first_claim_judged)),
    row("CF-V0-015", "one-match-hides-other-claims", run!(derivation::one_match_hides_other_claims)),
    row("CF-V0-016", "reasons-in-alphabetical-order", run!(derivation::reasons_in_alphabetical_order)),
    row("CF-V0-016", "last-reason-decides-action", run!(derivation::last_reason_decides_action)),
    row("CF-V0-016", "unsupported-claim-called-unassociated", run!(derivation::unsupported_claim_called_unassociated)),
    row("CF-V0-016", "javascript-claim-called-unmatched", run!(derivation::javascript_claim_called_unmatched)),
    row("CF-V0-016", "repeated-reason-accepted", run!(rules::repeated_reason_accepted)),
    row("CF-V0-016", "reason-order-unchecked", run!(rules::reason_order_unchecked)),
    row("CF-V0-017", "map-digests-swapped", run!(fields::map_digests_swapped)),
    row("CF-V0-017", "ocm-digest-omits-lf", run!(fields::ocm_digest_omits_lf)),
    row("CF-V0-017", "lrf-digest-omits-lf", run!(fields::lrf_digest_omits_lf)),
    row("CF-V0-017", "unknown-keys-accepted", run!(verifier::unknown_keys_accepted)),
    row("CF-V0-017", "nested-unknown-keys-accepted", run!(rules::nested_unknown_keys_accepted)),
    row("CF-V0-017", "tcq-id-unchecked", run!(rules::tcq_id_unchecked)),
    row("CF-V0-017", "unknown-object-format-accepted", run!(rules::unknown_object_format_accepted)),
    row("CF-V0-017", "oid-width-unchecked", run!(rules::oid_width_unchecked)),
    row("CF-V0-017", "intent-path-unchecked", run!(rules::intent_path_unchecked)),
    row("CF-V0-018", "empty-related-ids-omitted", run!(fields::empty_related_ids_omitted)),
    row("CF-V0-018", "next-action-unchecked", run!(verifier::next_action_unchecked)),
    row("CF-V0-018", "missing-related-ids-accepted", run!(rules::missing_related_ids_accepted)),
    row("CF-V0-018", "later-unknown-reason-accepted", run!(rules::later_unknown_reason_accepted)),
    row("CF-V0-018", "later-foreign-reason-accepted", run!(rules::later_foreign_reason_accepted)),
    row("CF-V0-019", "utf16-key-order", Canonicalize(encoding::utf16_key_order)),
    row("CF-V0-019", "last-duplicate-wins", Canonicalize(encoding::last_duplicate_wins)),
    row("CF-V0-019", "short-escapes", Canonicalize(encoding::short_escapes)),
    row("CF-V0-019", "line-separator-escaped", Canonicalize(encoding::line_separator_escaped)),
    row("CF-V0-019", "integers-accepted", Canonicalize(encoding::integers_accepted)),
    row("CF-V0-019", "bom-skipped", Canonicalize(encoding::bom_skipped)),
    row("CF-V0-019", "invalid-utf8-replaced", Canonicalize(encoding::invalid_utf8_replaced)),
    row("CF-V0-019", "frontier-id-hashes-lf", Identify(encoding::frontier_id_hashes_lf)),
    row("CF-V0-019", "noncanonical-preimage-hashed", Identify(encoding::noncanonical_preimage_hashed)),
    row("CF-V0-019", "placeholder-id", run!(fields::placeholder_id)),
    row("CF-V0-019", "document-without-lf", run!(fields::document_without_lf)),
    row("CF-V0-019", "frontier-id-unchecked", run!(verifier::frontier_id_unchecked)),
    row("CF-V0-019", "span-overflow-accepted", run!(verifier::span_overflow_accepted)),
    row("CF-V0-020", "items-sorted-by-subject", run!(derivation::items_sorted_by_subject)),
    row("CF-V0-020", "items-grouped-by-obligation", run!(derivation::items_grouped_by_obligation)),
    row("CF-V0-020", "related-ids-descending", run!(derivation::related_ids_descending)),
    row("CF-V0-020", "kind-order-unchecked", run!(verifier::kind_order_unchecked)),
    row("CF-V0-021", "revisions-checked-before-profile", run!(admission::revisions_checked_before_profile)),
    row("CF-V0-021", "target-required-before-base", run!(admission::target_required_before_base)),
    row("CF-V0-022", "verifier-code-translated", run!(admission::verifier_code_translated)),
    row("CF-V0-022", "tcq-code-translated", run!(admission::tcq_code_translated)),
    row("CF-V0-022", "envelope-on-stdout", run!(admission::envelope_on_stdout)),
    row("CF-V0-022", "envelope-without-lf", run!(admission::envelope_without_lf)),
    row("CF-V0-023", "only-total-limit-checked", run!(verifier::only_total_limit_checked)),
    row("CF-V0-023", "hunk-limit-one-low", limit!(hunk_items - 1)),
    row("CF-V0-023", "hunk-limit-one-high", limit!(hunk_items + 1)),
    row("CF-V0-023", "change-limit-one-low", limit!(intent_change_items - 1)),
    row("CF-V0-023", "change-limit-one-high", limit!(intent_change_items + 1)),
    row("CF-V0-023", "test-limit-one-low", limit!(intent_test_items - 1)),
    row("CF-V0-023", "test-limit-one-high", limit!(intent_test_items + 1)),
    row("CF-V0-023", "related-limit-one-low", limit!(related_ids_per_item - 1)),
    row("CF-V0-023", "related-limit-one-high", limit!(related_ids_per_item + 1)),
    row("CF-V0-023", "total-limit-one-low", limit!(total_items - 1)),
    row("CF-V0-024", "source-leaks-into-result", run!(traces::source_leaks_into_result)),
    row("CF-V0-024", "diff-leaks-into-result", run!(traces::diff_leaks_into_result)),
    row("CF-V0-024", "report-leaks-into-result", run!(traces::report_leaks_into_result)),
    row("CF-V0-024", "command-leaks-into-error", run!(traces::command_leaks_into_error)),
    row("CF-V0-024", "report-leaks-into-error", run!(traces::report_leaks_into_error)),
    row("CF-V0-024", "diff-leaks-into-human-output", run!(traces::diff_leaks_into_human_output)),
    row("CF-V0-025", "unmatched-test-called-failed", run!(derivation::unmatched_test_called_failed)),
    row("CF-V0-025", "missing-evidence-called-conflicting", run!(derivation::missing_evidence_called_conflicting)),
    row("CF-V0-026", "human-mode-exits-zero", run!(admission::human_mode_exits_zero)),
    row("CF-V0-026", "human-mode-ignores-partial-tuple", run!(admission::human_mode_ignores_partial_tuple)),
    row("CF-V0-028", "output-varies-by-process", run!(fields::output_varies_by_process)),
    row("CF-V0-028", "output-depends-on-root-path", run!(fields::output_depends_on_root_path)),
    row("CF-V0-033", "file-left-in-work-tree", run!(traces::file_left_in_work_tree)),
    row("CF-V0-033", "file-left-in-git-dir", run!(traces::file_left_in_git_dir)),
    row("CF-V0-033", "file-left-after-failure", run!(traces::file_left_after_failure)),
];
