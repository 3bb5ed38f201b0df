//! The closed shapes of the seven kinds of record.

use serde_json::Value;

use crate::kind::{Kind, START_EVIDENCE_DOMAIN};
use crate::shape::Shape::{
    self, Boolean, Count, Digest, Either, Flag, Id, Number, Object, OneOf, Set, Text, Time,
};

/// Whether the record is of a known kind and has that kind's shape.
pub fn is_well_shaped(record: &Value) -> bool {
    Kind::of(record).is_some_and(|kind| shape_of(kind).admits(record))
}

pub fn shape_of(kind: Kind) -> Shape {
    match kind {
        Kind::TaskPacket => TASK_PACKET,
        Kind::ReviewFinding => REVIEW_FINDING,
        Kind::HumanDecision => HUMAN_DECISION,
        Kind::ConsumptionReceipt => CONSUMPTION_RECEIPT,
        Kind::ContinuationContext => CONTINUATION_CONTEXT,
        Kind::AgentReport => AGENT_REPORT,
        Kind::StopResponse => STOP_RESPONSE,
    }
}

pub const PROFILE_ID: &str = "hacp-accountable-continuation-v0.3-candidate";

const TEXT: Shape = Text(4096);
const REF: Shape = Text(2048);
/// `recordKind` picked the table, so its value is already known to be right.
const KNOWN_KIND: Shape = TEXT;
const VERSION: Shape = OneOf(&["hacp-0.3-candidate"]);
const PROFILE: Shape = OneOf(&[PROFILE_ID]);
const REQUEST: Shape = Either(&[FINDING_REQUEST, STOP_REQUEST]);

const FINDING_REQUEST: Shape = Object(&[
    ("kind", OneOf(&["review_finding"])),
    ("id", Id),
    ("digest", Digest(Kind::ReviewFinding.domain())),
]);

const STOP_REQUEST: Shape = Object(&[
    ("kind", OneOf(&["stop_response"])),
    ("id", Id),
    ("digest", Digest(Kind::StopResponse.domain())),
]);

const DECISION_LINK: Shape =
    Object(&[("id", Id), ("digest", Digest(Kind::HumanDecision.domain()))]);

const RECEIPT_LINK: Shape = Object(&[
    ("id", Id),
    ("digest", Digest(Kind::ConsumptionReceipt.domain())),
]);

const CONTEXT_LINK: Shape = Object(&[
    ("id", Id),
    ("digest", Digest(Kind::ContinuationContext.domain())),
]);

const TASK_PACKET: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::TaskPacket.domain())),
    ("packetId", Id),
    (
        "sourceContext",
        Object(&[("humanRequest", TEXT), ("sourceRefs", Set)]),
    ),
    ("requestedScope", Set),
    ("forbiddenEffects", Set),
    ("expectedEvidence", Set),
    ("stopConditions", Set),
    ("profileRefs", Set),
    ("loopPolicy", LOOP_POLICY),
    ("boundaryStatement", TEXT),
]);

const LOOP_POLICY: Shape = Object(&[
    ("mode", OneOf(&["single_pass"])),
    ("ceiling", Count),
    ("counter", Count),
    ("incrementTrigger", Id),
    ("claimAttemptLimit", Number(1.0)),
    ("automaticRetryAllowed", Flag(false)),
    ("boundaryStatement", TEXT),
]);

const REVIEW_FINDING: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::ReviewFinding.domain())),
    ("findingId", Id),
    ("packetId", Id),
    ("packetDigest", Digest(Kind::TaskPacket.domain())),
    ("severity", OneOf(&["blocker", "high", "medium", "low"])),
    ("summary", TEXT),
    ("residualRisk", TEXT),
    ("affectedSurfaces", Set),
    ("evidenceRefs", Set),
    ("recommendedDisposition", DISPOSITION),
    ("humanDecisionRequired", Boolean),
]);

const DISPOSITION: Shape = OneOf(&[
    "request_human_decision",
    "patch",
    "defer",
    "accept_residual_risk",
    "close_as_noise",
]);

const HUMAN_DECISION: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::HumanDecision.domain())),
    ("decisionId", Id),
    ("packetId", Id),
    ("packetDigest", Digest(Kind::TaskPacket.domain())),
    ("decisionRequest", REQUEST),
    ("actor", ACTOR),
    ("authenticationContext", AUTHENTICATION_CONTEXT),
    ("decision", DECISION),
    ("evidenceRefs", Set),
    ("approvedSuccessorScope", Set),
    ("deniedAuthority", Set),
    ("decisionReason", TEXT),
    ("boundaryStatement", TEXT),
    ("createdAt", Time),
]);

const ACTOR: Shape = Object(&[
    ("actorId", Id),
    ("actorKind", OneOf(&["human"])),
    ("verificationSource", Id),
]);

const AUTHENTICATION_CONTEXT: Shape = Object(&[
    (
        "interactionChannel",
        OneOf(&["cli", "web", "api", "in_person", "signed_artifact"]),
    ),
    ("secretMaterialPresent", Flag(false)),
    ("authEventRef", REF),
]);

const DECISION: Shape = OneOf(&[
    "approve_bounded_successor",
    "reject",
    "defer",
    "return_for_clarification",
]);

const CONSUMPTION_RECEIPT: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::ConsumptionReceipt.domain())),
    ("receiptId", Id),
    ("decisionId", Id),
    ("admittedBy", Id),
    ("decisionDigest", Digest(Kind::HumanDecision.domain())),
    ("decisionRequest", REQUEST),
    ("claim", CLAIM),
    ("singleConsumerBasis", SINGLE_CONSUMER_BASIS),
    ("evidenceRefs", Set),
    ("boundaryStatement", TEXT),
]);

const CLAIM: Shape = Object(&[
    ("claimId", Id),
    ("claimant", Id),
    ("claimedAt", Time),
    ("successorInvocationId", Id),
    ("permittedScope", Set),
    ("admissionResult", OneOf(&["accepted"])),
]);

const SINGLE_CONSUMER_BASIS: Shape = Object(&[
    ("profileId", PROFILE),
    ("idempotencyKey", Id),
    (
        "uniquenessRuleStatus",
        OneOf(&["requires_owner_approved_profile_definition"]),
    ),
    ("trustedTimeSource", Id),
    ("receiptExpiresAt", Time),
    ("decisionValidityRef", REF),
    ("receiptValidityRef", REF),
]);

const CONTINUATION_CONTEXT: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::ContinuationContext.domain())),
    ("contextId", Id),
    ("successorInvocationId", Id),
    ("requiredExtension", REQUIRED_EXTENSION),
    ("decision", DECISION_LINK),
    ("consumptionReceipt", RECEIPT_LINK),
    ("boundaryStatement", TEXT),
]);

const REQUIRED_EXTENSION: Shape = Object(&[
    ("profileId", PROFILE),
    ("profileVersion", VERSION),
    ("extensionAwareProcessingRequired", Flag(true)),
]);

const AGENT_REPORT: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::AgentReport.domain())),
    ("reportId", Id),
    ("packetId", Id),
    ("consumptionReceiptId", Id),
    ("successorInvocationId", Id),
    ("requestedNextHumanDecision", Id),
    ("returnedAt", Time),
    ("continuationContext", CONTEXT_LINK),
    ("decision", DECISION_LINK),
    ("decisionRequest", REQUEST),
    (
        "consumptionReceiptDigest",
        Digest(Kind::ConsumptionReceipt.domain()),
    ),
    ("startEvidence", START_EVIDENCE),
    ("attemptedWork", Set),
    ("evidenceRefs", Set),
    ("residualRisks", Set),
    ("loopCounter", Count),
    (
        "loopOutcome",
        OneOf(&["unobserved", "completed", "stopped", "ambiguous"]),
    ),
    ("boundaryStatement", TEXT),
]);

const START_EVIDENCE: Shape = Object(&[
    ("recordId", Id),
    ("evidenceRef", REF),
    ("digest", Digest(START_EVIDENCE_DOMAIN)),
    ("successorInvocationId", Id),
    ("consumptionReceiptId", Id),
    (
        "consumptionReceiptDigest",
        Digest(Kind::ConsumptionReceipt.domain()),
    ),
    ("acceptedClaimReadBackAt", Time),
    ("workStartedAt", Time),
    ("validityReadbackRef", REF),
    ("timeSource", Id),
]);

const STOP_RESPONSE: Shape = Object(&[
    ("recordKind", KNOWN_KIND),
    ("schemaVersion", VERSION),
    ("digest", Digest(Kind::StopResponse.domain())),
    ("stopId", Id),
    ("packetId", Id),
    ("decisionId", Id),
    ("successorInvocationId", Id),
    ("profileId", PROFILE),
    ("stopReason", STOP_REASON),
    ("whatDoesNotLineUp", TEXT),
    ("minimalCorrection", TEXT),
    ("boundaryStatement", TEXT),
    ("evidenceRefs", Set),
    ("successorWorkBegan", Flag(false)),
]);

const STOP_REASON: Shape = OneOf(&[
    "CONTEXT_MISMATCH",
    "WRONG_TOOL_OR_MODE",
    "MISSING_AUTHORITY",
    "SCOPE_CONFLICT",
    "STALE_PACKET",
    "UNVERIFIED_ASSUMPTION",
    "ENVIRONMENT_BLOCKED",
    "RELIABILITY_LIMIT_REACHED",
    "HUMAN_DECISION_REQUIRED",
]);
