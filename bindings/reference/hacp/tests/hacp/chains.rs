//! Whole chains: the valid branches, and the mixtures whose sets upstream's tests fix.

use serde_json::json;

use crate::fixture::*;

#[test]
fn the_three_branches_are_valid() {
    for chain in [success(), stop(), response()] {
        assert_eq!(chain.codes(), [""; 0], "{}", chain.kind);
    }
}

#[test]
fn nothing_or_a_lone_packet_is_only_undeclared() {
    let lone_packet = success().only(&[T]).request()["entries"].take();
    for entries in [json!([]), lone_packet] {
        assert_eq!(
            codes(&success().request_with("/entries", entries)),
            [UNDECLARED]
        );
    }
}

#[test]
fn a_foreign_stop_matches_neither_packet_nor_decision() {
    assert_eq!(
        undeclared(success().plus(S, stop().record(S))),
        [
            "STOP_AUTHORITY_BASIS_DECISION_MISMATCH",
            "STOP_PACKET_MISMATCH",
            UNDECLARED
        ]
    );
}

#[test]
fn a_stop_cannot_deny_work_that_began() {
    assert_eq!(
        undeclared(success_with_stop("invocation")),
        ["STOP_AFTER_WORK", UNDECLARED]
    );
}

#[test]
fn all_eleven_records_are_no_chain() {
    let mut chain = success();
    chain.entries.extend(response().entries);
    assert_eq!(
        undeclared(chain),
        [
            "DECISION_REQUEST_CHAIN_MISMATCH",
            "DECISION_REQUEST_MISMATCH",
            "DUPLICATE_RECORD_KIND",
            "DUPLICATE_RECORD_ROLE",
            "REPORT_DECISION_MISMATCH",
            "REPORT_DECISION_REQUEST_MISMATCH",
            "REPORT_PACKET_MISMATCH",
            "STALE_REPLAY",
            "STOP_AUTHORITY_BASIS_DECISION_MISMATCH",
            UNDECLARED,
        ]
    );
}

#[test]
fn a_record_without_a_digest_breaks_references_but_has_no_wrong_digest() {
    let mut chain = stop().only(&[T, F]);
    set(&mut chain.entries[0].1, "/digest", None);
    assert_eq!(chain.codes(), ["PACKET_REFERENCE_MISMATCH", SCHEMA]);
}

#[test]
fn an_absent_approved_scope_approves_nothing() {
    assert_eq!(
        success().without((D, "/approvedSuccessorScope")).codes(),
        [SCHEMA, "SCOPE_EXPANSION"]
    );
}

#[test]
fn counters_compare_as_numbers() {
    assert_eq!(success().with((A, "/loopCounter"), 1.0).codes(), [""; 0]);
}

fn undeclared(chain: Chain) -> Vec<String> {
    codes(&chain.request_with("/bundle", json!(null)))
}
