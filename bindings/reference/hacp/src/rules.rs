//! The 49 chain rules.

use std::cmp::Ordering;

use serde_json::Value;

use crate::chain::{A, At, Branch, C, Chain, D, E, F, P, Part, R, Role, S, Slot, T};
use crate::condition::Condition::{
    self, Absent, Differ, DigestsDiffer, Instants, Is, IsNot, NotWithin, Numbers, Shared,
    Unorderable, When,
};
use crate::kind::{Kind, START_EVIDENCE_DOMAIN};
use crate::{digest, records};

pub struct Rule {
    pub id: &'static str,
    /// The rule is skipped unless all of these are present.
    pub needs: &'static [Part],
    pub code: &'static str,
    /// Any one of these breaks the rule.
    pub fails_when: &'static [Condition],
}

impl Rule {
    pub fn applies_to(&self, chain: &Chain) -> bool {
        self.needs.iter().all(|&part| chain.has(part))
    }

    pub fn is_broken_by(&self, chain: &Chain) -> bool {
        self.applies_to(chain)
            && self
                .fails_when
                .iter()
                .any(|condition| condition.holds(chain))
    }
}

/// Every rule runs, even on misshapen records.
pub fn broken_by(chain: &Chain) -> impl Iterator<Item = &'static Rule> {
    RULES.iter().filter(|rule| rule.is_broken_by(chain))
}

const fn rule(
    id: &'static str,
    needs: &'static [Part],
    code: &'static str,
    fails_when: &'static [Condition],
) -> Rule {
    Rule {
        id,
        needs,
        code,
        fails_when,
    }
}

pub const APPROVAL: &str = "approve_bounded_successor";

pub const DECIDED: At = At(D, "createdAt");
pub const CLAIMED: At = At(R, "claim.claimedAt");
pub const EXPIRES: At = At(R, "singleConsumerBasis.receiptExpiresAt");
pub const READBACK: At = At(E, "acceptedClaimReadBackAt");
pub const STARTED: At = At(E, "workStartedAt");
pub const RETURNED: At = At(A, "returnedAt");

#[rustfmt::skip]
pub static RULES: [Rule; 49] = [
    // The input as a whole.
    rule("HA-001", &[], "UNDECLARED_VALIDATION_INPUT", &[
        When(|chain| chain.bundle.is_none()),
        When(|chain| chain.bundle.as_ref().is_some_and(|bundle| bundle.branch.is_none())),
        When(count_departs_from_bundle),
        When(|chain| slots_as_declared(chain).any(|(given, declared)| given.role != declared.role)),
        When(|chain| slots_as_declared(chain).any(|(given, declared)| given.path != declared.path)),
        When(kind_is_wrong_for_role),
    ]),
    rule("HA-002", &[], "DUPLICATE_RECORD_ROLE", &[When(role_repeats)]),
    rule("HA-003", &[], "DUPLICATE_RECORD_KIND", &[When(kind_repeats)]),
    rule("HA-004", &[], "SCHEMA_VALIDATION_FAILED", &[
        When(|chain| !chain.records().all(records::is_well_shaped)),
    ]),
    rule("HA-005", &[], "DIGEST_MISMATCH", &[When(|chain| chain.records().any(has_wrong_digest))]),
    rule("HA-006", &[], "TIMESTAMP_UNCOMPARABLE", &[
        Unorderable(DECIDED), Unorderable(CLAIMED), Unorderable(EXPIRES),
        Unorderable(READBACK), Unorderable(STARTED), Unorderable(RETURNED),
    ]),

    // What each record presupposes.
    rule("HA-010", &[F], "MISSING_REQUIRED_RECORD", &[Absent(T)]),
    rule("HA-011", &[D], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(F)]),
    rule("HA-012", &[R], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(D)]),
    rule("HA-013", &[C], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(D), Absent(R)]),
    rule("HA-014", &[A], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(D), Absent(R), Absent(C)]),
    rule("HA-015", &[S], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(D)]),
    rule("HA-016", &[P], "MISSING_REQUIRED_RECORD", &[Absent(T), Absent(S)]),

    // References to the task packet.
    rule("HA-020", &[F, T], "PACKET_REFERENCE_MISMATCH", &cites_another_packet(F)),
    rule("HA-021", &[D, T], "PACKET_REFERENCE_MISMATCH", &cites_another_packet(D)),
    rule("HA-022", &[P, T], "PACKET_REFERENCE_MISMATCH", &cites_another_packet(P)),
    rule("HA-023", &[A, T], "REPORT_PACKET_MISMATCH", &[Differ(At(A, "packetId"), At(T, "packetId"))]),
    rule("HA-024", &[S, T], "STOP_PACKET_MISMATCH", &[Differ(At(S, "packetId"), At(T, "packetId"))]),

    // References to the question that was decided.
    rule("HA-030", &[D, F], "DECISION_REQUEST_MISMATCH", &request_is_not_the_finding(D)),
    rule("HA-031", &[R, F], "DECISION_REQUEST_MISMATCH", &request_is_not_the_finding(R)),
    rule("HA-032", &[P, S], "DECISION_REQUEST_MISMATCH", &[
        IsNot(At(P, "decisionRequest.kind"), "stop_response"),
        Differ(At(P, "decisionRequest.id"), At(S, "stopId")),
        DigestsDiffer(At(P, "decisionRequest.digest"), At(S, "digest")),
    ]),
    rule("HA-033", &[A, F], "REPORT_DECISION_REQUEST_MISMATCH", &request_is_not_the_finding(A)),
    rule("HA-034", &[R, D], "DECISION_REQUEST_CHAIN_MISMATCH", &requests_differ(R, D)),
    rule("HA-035", &[A, D], "DECISION_REQUEST_CHAIN_MISMATCH", &requests_differ(A, D)),

    // The decision, and the authority it gives.
    rule("HA-040", &[R, D], "STALE_REPLAY", &[
        Differ(At(R, "decisionId"), At(D, "decisionId")),
        DigestsDiffer(At(R, "decisionDigest"), At(D, "digest")),
    ]),
    rule("HA-041", &[C, D], "STALE_REPLAY", &links_another_decision(C)),
    rule("HA-042", &[A, D], "REPORT_DECISION_MISMATCH", &links_another_decision(A)),
    rule("HA-043", &[S], "STOP_AUTHORITY_BASIS_DECISION_MISMATCH", &[
        When(|chain| chain.count(Role::AuthorityBasisDecision) != 1),
        Differ(At(S, "decisionId"), At(D, "decisionId")),
    ]),
    rule("HA-044", &[P, D], "RESPONSE_DECISION_ID_REUSE", &[
        Shared(At(P, "decisionId"), At(D, "decisionId")),
    ]),
    rule("HA-045", &[R, D], "NON_APPROVAL_DECISION", &[IsNot(At(D, "decision"), APPROVAL)]),
    rule("HA-046", &[P], "NON_APPROVAL_DECISION", &[Is(At(P, "decision"), APPROVAL)]),
    rule("HA-047", &[R, D], "SCOPE_EXPANSION", &[
        NotWithin(At(R, "claim.permittedScope"), At(D, "approvedSuccessorScope")),
    ]),
    rule("HA-048", &[R, D], "REVOCATION_STATUS_REJECTED", &[When(decision_is_revoked)]),

    // The claim, and the work done under it.
    rule("HA-050", &[C, R], "CONSUMPTION_REFERENCE_MISMATCH", &[
        Differ(At(C, "consumptionReceipt.id"), At(R, "receiptId")),
        DigestsDiffer(At(C, "consumptionReceipt.digest"), At(R, "digest")),
        Differ(At(C, "successorInvocationId"), At(R, "claim.successorInvocationId")),
    ]),
    rule("HA-051", &[A, R], "CONSUMPTION_REFERENCE_MISMATCH", &[
        Differ(At(A, "consumptionReceiptId"), At(R, "receiptId")),
        DigestsDiffer(At(A, "consumptionReceiptDigest"), At(R, "digest")),
        Differ(At(A, "successorInvocationId"), At(R, "claim.successorInvocationId")),
    ]),
    rule("HA-052", &[A, C], "STRIPPED_OR_MISMATCHED_CONTEXT", &[
        Differ(At(A, "continuationContext.id"), At(C, "contextId")),
        DigestsDiffer(At(A, "continuationContext.digest"), At(C, "digest")),
    ]),
    rule("HA-053", &[E], "START_EVIDENCE_DIGEST_MISMATCH", &[
        When(|chain| chain.get(At(E, "digest")).is_none()),
        When(|chain| chain.part(E).is_some_and(|e| is_missealed(START_EVIDENCE_DOMAIN, e))),
    ]),
    rule("HA-054", &[E, R], "START_EVIDENCE_BINDING_MISMATCH", &[
        Differ(At(E, "consumptionReceiptId"), At(A, "consumptionReceiptId")),
        DigestsDiffer(At(E, "consumptionReceiptDigest"), At(A, "consumptionReceiptDigest")),
        Differ(At(E, "successorInvocationId"), At(A, "successorInvocationId")),
        Differ(At(E, "consumptionReceiptId"), At(R, "receiptId")),
        DigestsDiffer(At(E, "consumptionReceiptDigest"), At(R, "digest")),
        Differ(At(E, "successorInvocationId"), At(R, "claim.successorInvocationId")),
    ]),
    rule("HA-055", &[S, E], "STOP_AFTER_WORK", &[
        Shared(At(S, "successorInvocationId"), At(E, "successorInvocationId")),
    ]),

    // The loop.
    rule("HA-060", &[T], "LOOP_CEILING_EXCEEDED", &[
        Numbers(At(T, "loopPolicy.counter"), Ordering::is_gt, At(T, "loopPolicy.ceiling")),
    ]),
    rule("HA-061", &[A, T], "LOOP_COUNTER_MISMATCH", &[
        Differ(At(A, "loopCounter"), At(T, "loopPolicy.counter")),
    ]),

    // The order of events.
    rule("HA-070", &[R, D], "EXPIRED_RECEIPT", &[Instants(EXPIRES, Ordering::is_le, CLAIMED)]),
    rule("HA-071", &[R, D], "CLAIM_START_CHRONOLOGY_INVALID", &[Instants(DECIDED, Ordering::is_gt, CLAIMED)]),
    rule("HA-072", &[E, R], "CLAIM_START_CHRONOLOGY_INVALID", &[Instants(CLAIMED, Ordering::is_gt, READBACK)]),
    rule("HA-073", &[E], "CLAIM_AFTER_START", &[Instants(READBACK, Ordering::is_gt, STARTED)]),
    rule("HA-074", &[E, R], "CLAIM_START_CHRONOLOGY_INVALID", &[Instants(READBACK, Ordering::is_gt, STARTED)]),
    rule("HA-075", &[E, R], "EXPIRED_AT_START", &[Instants(EXPIRES, Ordering::is_le, READBACK)]),
    rule("HA-076", &[E, R], "EXPIRED_AT_START", &[Instants(EXPIRES, Ordering::is_le, STARTED)]),
    rule("HA-077", &[E], "REPORT_BEFORE_START", &[Instants(STARTED, Ordering::is_gt, RETURNED)]),
];

const fn cites_another_packet(part: Part) -> [Condition; 2] {
    [
        Differ(At(part, "packetId"), At(T, "packetId")),
        DigestsDiffer(At(part, "packetDigest"), At(T, "digest")),
    ]
}

const fn request_is_not_the_finding(part: Part) -> [Condition; 3] {
    [
        IsNot(At(part, "decisionRequest.kind"), "review_finding"),
        Differ(At(part, "decisionRequest.id"), At(F, "findingId")),
        DigestsDiffer(At(part, "decisionRequest.digest"), At(F, "digest")),
    ]
}

const fn requests_differ(left: Part, right: Part) -> [Condition; 3] {
    let (kind, id, digest) = (
        "decisionRequest.kind",
        "decisionRequest.id",
        "decisionRequest.digest",
    );
    [
        Differ(At(left, kind), At(right, kind)),
        Differ(At(left, id), At(right, id)),
        DigestsDiffer(At(left, digest), At(right, digest)),
    ]
}

const fn links_another_decision(part: Part) -> [Condition; 2] {
    [
        Differ(At(part, "decision.id"), At(D, "decisionId")),
        DigestsDiffer(At(part, "decision.digest"), At(D, "digest")),
    ]
}

fn count_departs_from_bundle(chain: &Chain) -> bool {
    chain
        .bundle
        .as_ref()
        .is_some_and(|bundle| bundle.slots.len() != chain.entries.len())
}

/// Each entry's slot beside the one declared at its position, which is how order gets checked.
fn slots_as_declared(chain: &Chain) -> impl Iterator<Item = (&Slot, &Slot)> {
    let declared = chain.bundle.iter().flat_map(|bundle| &bundle.slots);
    chain.entries.iter().map(|entry| &entry.slot).zip(declared)
}

fn kind_is_wrong_for_role(chain: &Chain) -> bool {
    chain
        .entries
        .iter()
        .any(|entry| Kind::of(&entry.record) != Some(entry.slot.role.kind()))
}

fn role_repeats(chain: &Chain) -> bool {
    Role::BY_NAME.iter().any(|&(_, role)| chain.count(role) > 1)
}

fn kind_repeats(chain: &Chain) -> bool {
    let answers_a_stop = chain.branch() == Some(Branch::StopDecisionResponse);
    repeated_kinds(chain)
        .iter()
        .any(|&kind| !(answers_a_stop && kind == Kind::HumanDecision))
}

pub fn repeated_kinds(chain: &Chain) -> Vec<Kind> {
    let mut seen = Vec::new();
    let mut repeated = Vec::new();
    for kind in chain.records().filter_map(Kind::of) {
        if seen.contains(&kind) {
            repeated.push(kind);
        } else {
            seen.push(kind);
        }
    }
    repeated
}

fn has_wrong_digest(record: &Value) -> bool {
    Kind::of(record).is_some_and(|kind| is_missealed(kind.domain(), record))
}

/// An object with no digest at all is left to other rules.
fn is_missealed(domain: &str, object: &Value) -> bool {
    object
        .get("digest")
        .is_some_and(|stored| !digest::equal(stored, &digest::recompute(domain, object)))
}

pub fn decision_is_revoked(chain: &Chain) -> bool {
    let stored = chain.text(At(D, "digest.value"));
    chain
        .revoked_decision_digests
        .iter()
        .any(|revoked| stored == Some(revoked))
}
