//! Inputs with their exact sets, and the mutants that each one exposes.

use plumbline_hacp_reference::digest;
use serde_json::{Value, json};

use crate::fixture::*;

const CHRONOLOGY: &str = "CLAIM_START_CHRONOLOGY_INVALID";
const BINDING: &str = "START_EVIDENCE_BINDING_MISMATCH";
const CONSUMPTION: &str = "CONSUMPTION_REFERENCE_MISMATCH";
const MISSING: &str = "MISSING_REQUIRED_RECORD";
const REQUEST_CHAIN: &str = "DECISION_REQUEST_CHAIN_MISMATCH";
const STOP_BASIS: &str = "STOP_AUTHORITY_BASIS_DECISION_MISMATCH";
const REPEATED_KIND: &str = "DUPLICATE_RECORD_KIND";
const REPEATED_ROLE: &str = "DUPLICATE_RECORD_ROLE";
const LEAP_SECOND: &str = "2016-12-31T23:59:60Z";
/// Well formed as an id and as a digest value, but never the right one.
const FOREIGN: &str = "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff";

pub struct Witness {
    pub request: Value,
    pub codes: Vec<&'static str>,
    /// Names of mutants, separated by spaces.
    pub exposes: String,
}

impl From<Chain> for Value {
    fn from(chain: Chain) -> Self {
        chain.request()
    }
}

fn witness(request: impl Into<Value>, codes: &[&'static str], exposes: &str) -> Witness {
    let mut codes = codes.to_vec();
    codes.sort_unstable();
    Witness {
        request: request.into(),
        codes,
        exposes: exposes.into(),
    }
}

pub fn all() -> impl Iterator<Item = Witness> {
    let groups = [
        declarations,
        repeats,
        shapes,
        digests,
        omissions,
        references,
        authority,
        instants,
        freedoms,
    ];
    groups.into_iter().flat_map(|group| group())
}

#[rustfmt::skip]
fn declarations() -> Vec<Witness> {
    let mut swapped = stop().request();
    swapped["entries"].as_array_mut().unwrap().swap(0, 1);
    let prefix = stop().only(&[T]).request()["entries"].take();
    let packet_as_stop = stop().only(&[]).plus(S, stop().record(T));
    vec![
        witness(stop().request_with("/bundle", ()), &[UNDECLARED], "ha-001-dropped ha-001-ignores-missing-bundle"),
        witness(stop().declared_as("other"), &[UNDECLARED], "ha-001-ignores-bundle-kind"),
        witness(stop().request_with("/entries", prefix), &[UNDECLARED], "ha-001-ignores-count"),
        witness(swapped, &[UNDECLARED], "ha-001-ignores-order"),
        witness(stop().request_with("/bundle/records/0/role", A), &[UNDECLARED], "ha-001-ignores-role"),
        witness(stop().request_with("/entries/0/path", "other"), &[UNDECLARED], "ha-001-ignores-path"),
        witness(packet_as_stop, &[UNDECLARED, MISSING, STOP_BASIS], "ha-001-ignores-record-kind set-in-rule-order"),
        witness(success().only(&[T, F]), &[], "ha-001-demands-whole-branch"),
    ]
}

#[rustfmt::skip]
fn repeats() -> Vec<Witness> {
    let packet = stop().record(T).clone();
    let after = |shadowed: Chain| shadowed.only(&[T]).plus(T, &packet);
    let unknown = json!({"recordKind": "other"});
    let repeated = [REPEATED_KIND, REPEATED_ROLE];
    vec![
        witness(after(stop()), &repeated,
            "ha-002-dropped ha-003-dropped set-stops-at-first-diagnostic set-has-one-generic-code"),
        witness(after(success()).plus(F, stop().record(F)), &repeated, "ha-002-uses-first-record"),
        witness(response(), &[], "ha-003-never-excuses-decisions"),
        witness(response().declared_as("pre_start_stop"), &[REPEATED_KIND], "ha-003-always-excuses-decisions"),
        witness(after(response()), &repeated, "ha-003-excuses-any-kind"),
        witness(stop().only(&[]).plus(T, &unknown).plus(T, &unknown), &[REPEATED_ROLE, SCHEMA, UNDECLARED],
            "ha-003-counts-unknown-kinds ha-004-ignores-unknown-kind"),
        witness(after(stop().with((T, "/extra"), 1)), &[REPEATED_KIND, REPEATED_ROLE, SCHEMA],
            "ha-004-skips-shadowed-entries"),
        witness(after(stop().edited(T, misseal)), &[REPEATED_KIND, REPEATED_ROLE, "DIGEST_MISMATCH"],
            "ha-005-skips-shadowed-entries"),
        witness(response().plus(D, stop().record(D)), &[REPEATED_ROLE, STOP_BASIS], "ha-043-ignores-count"),
    ]
}

#[rustfmt::skip]
fn shapes() -> Vec<Witness> {
    vec![
        witness(stop().with((S, "/extra"), 1), &[SCHEMA], "ha-004-dropped ha-004-leaves-records-open"),
        witness(stop().with((D, "/actor/extra"), 1), &[SCHEMA], "ha-004-leaves-nested-objects-open"),
        witness(stop().with((D, "/decisionRequest/digest/extra"), 1), &[SCHEMA], "ha-004-leaves-nested-objects-open"),
        witness(stop().with((S, "/stopId"), "😀".repeat(256)), &[], "ha-004-counts-utf16-units ha-004-counts-bytes"),
        witness(success().without((A, "/continuationContext")), &[SCHEMA, "STRIPPED_OR_MISMATCHED_CONTEXT"],
            "ha-052-ignores-absent-link set-stops-after-shape-failure"),
    ]
}

fn misseal(record: &mut Value) {
    record["digest"]["value"] = FOREIGN.into();
}

fn seal_under_another_domain(record: &mut Value) {
    let mut envelope = json!({"domain": "other", "record": record});
    set(&mut envelope, "/record/digest", None);
    record["digest"]["digestDomain"] = "other".into();
    record["digest"]["value"] = digest("envelope", envelope.to_string().as_bytes())
        .unwrap()
        .into();
}

#[rustfmt::skip]
fn digests() -> Vec<Witness> {
    let evidence = |pointer, value| success().edited(A, |report| {
        set(report, pointer, value);
        seal_top_level(report);
    });
    let mislabelled = stop().edited(S, |record| record["digest"]["algorithm"] = "md5".into());
    let evidence_mismatch = "START_EVIDENCE_DIGEST_MISMATCH";
    vec![
        witness(success().edited(D, misseal), &["DIGEST_MISMATCH"], "ha-005-dropped digest-references-recomputed"),
        witness(mislabelled, &["DIGEST_MISMATCH", SCHEMA], "ha-005-compares-value-only"),
        witness(stop().edited(S, seal_under_another_domain), &["DIGEST_MISMATCH", SCHEMA], "digest-under-stored-domain"),
        witness(stop().with((F, "/packetDigest/digestDomain"), "other"), &["PACKET_REFERENCE_MISMATCH", SCHEMA],
            "digest-references-by-value-only"),
        witness(stop().with((S, "/extra"), json!({"😀": 1, "～": 2})), &[SCHEMA], "digest-keys-in-code-point-order"),
        witness(stop().with((T, "/loopPolicy/ceiling"), u64::MAX), &[], "digest-large-integers-exact"),
        witness(stop().with((T, "/loopPolicy/ceiling"), 3.0), &[], "digest-numbers-as-written"),
        witness(stop(), &[], "digest-drops-nested-digests"),
        witness(evidence("/startEvidence/digest/value", Some(FOREIGN.into())), &[evidence_mismatch],
            "ha-053-dropped ha-053-ignores-wrong-digest"),
        witness(evidence("/startEvidence/digest", None), &[SCHEMA, evidence_mismatch], "ha-053-ignores-absent-digest"),
    ]
}

#[rustfmt::skip]
fn omissions() -> Vec<Witness> {
    vec![
        witness(success().only(&[F]), &[MISSING], "ha-010-dropped"),
        witness(success().only(&[T, D]), &[MISSING], "ha-011-dropped ha-011-ignores-finding"),
        witness(success().only(&[T, F, R]), &[MISSING], "ha-012-dropped ha-012-ignores-decision"),
        witness(success().only(&[T, F, D, C]), &[MISSING], "ha-013-dropped ha-013-ignores-receipt"),
        witness(success().only(&[T, F, D, R, A]), &[MISSING], "ha-014-dropped ha-014-ignores-context"),
        witness(success().only(&[T, F, R, C, A]), &[MISSING], "set-keeps-repeats"),
        witness(stop().only(&[T, F, S]), &[MISSING, STOP_BASIS],
            "ha-015-dropped ha-015-ignores-decision ha-043-ignores-absent-decision"),
        witness(response().only(&[T, F, D, P]), &[MISSING], "ha-016-dropped ha-016-ignores-stop"),
    ]
}

/// Makes each member of each reference foreign in turn.
#[rustfmt::skip]
fn references() -> Vec<Witness> {
    let packet = [("id", "/packetId"), ("digest", "/packetDigest/value")];
    let request = [
        ("kind", "/decisionRequest/kind"), ("id", "/decisionRequest/id"), ("digest", "/decisionRequest/digest/value"),
    ];
    let decision = [("id", "/decision/id"), ("digest", "/decision/digest/value")];
    let invocation = ("invocation", "/successorInvocationId");
    let mut witnesses = Vec::new();
    let mut add = |rules: &str, chain: Chain, role, members: &[(&str, &str)], codes: &[&'static str]| {
        for &(name, pointer) in members {
            // A request's kind has only two values, and each goes with its own digest domain.
            let shape = if name == "kind" { &[SCHEMA][..] } else { &[] };
            let exposes = rules.split(' ').map(|rule| format!("{rule}-dropped {rule}-ignores-{name} "));
            let chain = chain.clone().with((role, pointer), FOREIGN);
            witnesses.push(witness(chain, &[codes, shape].concat(), &String::from_iter(exposes)));
        }
    };
    add("ha-020", stop(), F, &packet, &["PACKET_REFERENCE_MISMATCH"]);
    add("ha-021", stop(), D, &packet, &["PACKET_REFERENCE_MISMATCH"]);
    add("ha-022", response(), P, &packet, &["PACKET_REFERENCE_MISMATCH"]);
    add("ha-030", stop(), D, &request, &["DECISION_REQUEST_MISMATCH"]);
    add("ha-031 ha-034", success(), R, &request, &["DECISION_REQUEST_MISMATCH", REQUEST_CHAIN]);
    add("ha-032", response(), P, &request, &["DECISION_REQUEST_MISMATCH"]);
    add("ha-033 ha-035", success(), A, &request, &["REPORT_DECISION_REQUEST_MISMATCH", REQUEST_CHAIN]);
    add("ha-040", success(), R, &[("id", "/decisionId"), ("digest", "/decisionDigest/value")], &["STALE_REPLAY"]);
    add("ha-041", success(), C, &decision, &["STALE_REPLAY"]);
    add("ha-042", success(), A, &decision, &["REPORT_DECISION_MISMATCH"]);
    add("ha-043", stop(), S, &[("id", "/decisionId")], &[STOP_BASIS]);
    add("ha-050", success(), C,
        &[("id", "/consumptionReceipt/id"), ("digest", "/consumptionReceipt/digest/value"), invocation],
        &[CONSUMPTION]);
    add("ha-051 ha-054", success(), A,
        &[("id", "/consumptionReceiptId"), ("digest", "/consumptionReceiptDigest/value"), invocation],
        &[CONSUMPTION, BINDING]);
    add("ha-052", success(), A,
        &[("id", "/continuationContext/id"), ("digest", "/continuationContext/digest/value")],
        &["STRIPPED_OR_MISMATCHED_CONTEXT"]);
    witnesses
}

#[rustfmt::skip]
fn authority() -> Vec<Witness> {
    let foreign_report = success().with((A, "/successorInvocationId"), FOREIGN);
    let in_evidence = (A, "/startEvidence/successorInvocationId");
    vec![
        witness(success().with((A, "/packetId"), FOREIGN), &["REPORT_PACKET_MISMATCH"], "ha-023-dropped"),
        witness(stop().with((S, "/packetId"), FOREIGN), &["STOP_PACKET_MISMATCH"], "ha-024-dropped"),
        witness(response().with((P, "/decisionId"), "stop-decision"), &["RESPONSE_DECISION_ID_REUSE"], "ha-044-dropped"),
        witness(success().with((D, "/decision"), "reject"), &["NON_APPROVAL_DECISION"], "ha-045-dropped"),
        witness(response().with((P, "/decision"), APPROVAL), &["NON_APPROVAL_DECISION"], "ha-046-dropped"),
        witness(success().with((R, "/claim/permittedScope"), ["edit", "Read"]), &["SCOPE_EXPANSION"],
            "ha-047-dropped ha-047-ignores-case"),
        witness(success().revoked(), &["REVOCATION_STATUS_REJECTED"], "ha-048-dropped"),
        witness(success().with(in_evidence, FOREIGN), &[BINDING], "ha-054-dropped"),
        witness(foreign_report.clone(), &[CONSUMPTION, BINDING], "ha-054-ignores-report"),
        witness(foreign_report.with(in_evidence, FOREIGN), &[CONSUMPTION, BINDING], "ha-054-ignores-claim"),
        witness(success_with_stop("invocation"), &["STOP_AFTER_WORK"], "ha-055-dropped"),
        witness(success().with((T, "/loopPolicy/counter"), 4), &["LOOP_CEILING_EXCEEDED"], "ha-060-dropped"),
        witness(success().with((T, "/loopPolicy/counter"), 3), &[], "ha-060-tie-flipped"),
        witness(success().with((A, "/loopCounter"), 2), &["LOOP_COUNTER_MISMATCH"], "ha-061-dropped"),
    ]
}

/// The samples are decided at 10:00, then a minute apart up to 10:04, and expire at 11:00.
#[rustfmt::skip]
fn instants() -> Vec<Witness> {
    let moved = |member, time| success().with(member, at(time));
    let leaping = |member| success().with(member, LEAP_SECOND);
    vec![
        witness(leaping(DECIDED), &[UNCOMPARABLE], "ha-006-dropped ha-006-ignores-decided"),
        witness(leaping(CLAIMED), &[UNCOMPARABLE], "ha-006-ignores-claimed"),
        witness(leaping(EXPIRES), &[UNCOMPARABLE], "ha-006-ignores-expires ha-006-orders-leap-seconds"),
        witness(leaping(READBACK), &[UNCOMPARABLE], "ha-006-ignores-readback"),
        witness(leaping(STARTED), &[UNCOMPARABLE], "ha-006-ignores-started"),
        witness(leaping(RETURNED), &[UNCOMPARABLE], "ha-006-ignores-returned"),
        witness(response().with((P, "/createdAt"), LEAP_SECOND), &[], "ha-006-orders-response-time"),
        witness(moved(EXPIRES, "10:01:00"), &["EXPIRED_AT_START", "EXPIRED_RECEIPT"], "ha-070-dropped ha-070-tie-flipped"),
        witness(moved(DECIDED, "10:01:00.0001"), &[CHRONOLOGY], "ha-071-dropped time-cut-to-milliseconds"),
        witness(moved(DECIDED, "10:01:00"), &[], "ha-071-tie-flipped"),
        witness(moved(CLAIMED, "10:02:00.0000000001"), &[CHRONOLOGY], "ha-072-dropped time-cut-to-nanoseconds"),
        witness(moved(CLAIMED, "10:02:00"), &[], "ha-072-tie-flipped"),
        witness(moved(READBACK, "10:03:01"), &["CLAIM_AFTER_START", CHRONOLOGY], "ha-073-dropped ha-074-dropped"),
        witness(moved(READBACK, "10:03:00"), &[], "ha-073-tie-flipped ha-074-tie-flipped"),
        // HA-076 shares HA-075's code, and stays quiet only if the readback follows the start.
        witness(moved(READBACK, "11:00:00"), &["CLAIM_AFTER_START", CHRONOLOGY, "EXPIRED_AT_START"],
            "ha-075-dropped ha-075-tie-flipped"),
        witness(moved(EXPIRES, "10:03:00"), &["EXPIRED_AT_START"], "ha-076-dropped ha-076-tie-flipped"),
        witness(moved(RETURNED, "10:02:59"), &["REPORT_BEFORE_START"], "ha-077-dropped"),
        witness(moved(RETURNED, "10:03:00"), &[], "ha-077-tie-flipped"),
        witness(moved(RETURNED, "12:00:00"), &[], "refuses-return-after-expiry"),
        witness(success().with(DECIDED, "2026-09-07T12:00:00+02:00"), &[], "time-ignores-offsets"),
    ]
}

/// Chains that look wrong and must be accepted.
#[rustfmt::skip]
fn freedoms() -> Vec<Witness> {
    vec![
        witness(success().with((T, "/requestedScope"), ["read"]), &[], "refuses-unrequested-scope"),
        witness(success().with((D, "/deniedAuthority"), ["edit"]), &[], "refuses-denied-scope"),
        witness(success().with((T, "/forbiddenEffects"), ["edit"]), &[], "refuses-forbidden-scope"),
        witness(success().with((A, "/attemptedWork"), ["deploy"]), &[], "refuses-work-outside-scope"),
        witness(response().with((P, "/createdAt"), at("09:00:00")), &[], "refuses-response-before-decision"),
        witness(stop().with((D, "/decision"), "reject"), &[], "refuses-stop-after-refusal"),
        witness(stop().revoked(), &[], "refuses-stop-after-revocation"),
        witness(stop().with((F, "/humanDecisionRequired"), false), &[], "refuses-unneeded-decision"),
        witness(stop().with((T, "/profileRefs"), ["other"]), &[], "refuses-unlisted-profile"),
        witness(success().with((A, "/startEvidence/timeSource"), "sundial"), &[], "refuses-other-time-source"),
    ]
}
