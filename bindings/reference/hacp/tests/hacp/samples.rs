//! A sample of each record, before its references and digests are filled in.

use serde_json::{Value, json};

const PROFILE: &str = "hacp-accountable-continuation-v0.3-candidate";

fn record(kind: &str, mut members: Value) -> Value {
    members["recordKind"] = format!("hacp.v0_3_candidate.{kind}").into();
    members["schemaVersion"] = "hacp-0.3-candidate".into();
    members
}

pub fn task_packet(branch: &str) -> Value {
    record(
        "task_packet",
        json!({
            "packetId": format!("{branch}-packet"),
            "sourceContext": {"humanRequest": "Tidy the index.", "sourceRefs": ["ticket"]},
            "requestedScope": ["read", "edit"],
            "forbiddenEffects": ["deploy"],
            "expectedEvidence": ["diff"],
            "stopConditions": ["unclear scope"],
            "profileRefs": [PROFILE],
            "loopPolicy": {
                "mode": "single_pass",
                "ceiling": 3,
                "counter": 1,
                "incrementTrigger": "claim",
                "claimAttemptLimit": 1,
                "automaticRetryAllowed": false,
                "boundaryStatement": "One pass.",
            },
            "boundaryStatement": "A request only.",
        }),
    )
}

pub fn finding(branch: &str) -> Value {
    record(
        "review_finding",
        json!({
            "findingId": format!("{branch}-finding"),
            "severity": "low",
            "summary": "The index needs an edit.",
            "residualRisk": "Stale links.",
            "affectedSurfaces": ["index"],
            "evidenceRefs": ["review"],
            "recommendedDisposition": "request_human_decision",
            "humanDecisionRequired": true,
        }),
    )
}

pub fn decision(id: &str, decision: &str) -> Value {
    record(
        "human_decision",
        json!({
            "decisionId": id,
            "actor": {"actorId": "owner", "actorKind": "human", "verificationSource": "login"},
            "authenticationContext": {
                "interactionChannel": "cli",
                "secretMaterialPresent": false,
                "authEventRef": "login 1",
            },
            "decision": decision,
            "evidenceRefs": ["review"],
            "approvedSuccessorScope": ["read", "edit"],
            "deniedAuthority": ["merge"],
            "decisionReason": "Weighed the risk.",
            "boundaryStatement": "This packet only.",
            "createdAt": "2026-09-07T10:00:00Z",
        }),
    )
}

pub fn receipt() -> Value {
    record(
        "consumption_receipt",
        json!({
            "receiptId": "receipt",
            "admittedBy": "gate",
            "claim": {
                "claimId": "claim",
                "claimant": "worker",
                "claimedAt": "2026-09-07T10:01:00Z",
                "successorInvocationId": "invocation",
                "permittedScope": ["edit"],
                "admissionResult": "accepted",
            },
            "singleConsumerBasis": {
                "profileId": PROFILE,
                "idempotencyKey": "key",
                "uniquenessRuleStatus": "requires_owner_approved_profile_definition",
                "trustedTimeSource": "clock",
                "receiptExpiresAt": "2026-09-07T11:00:00Z",
                "decisionValidityRef": "decision status",
                "receiptValidityRef": "receipt status",
            },
            "evidenceRefs": ["ledger"],
            "boundaryStatement": "One claim.",
        }),
    )
}

pub fn context() -> Value {
    record(
        "continuation_context",
        json!({
            "contextId": "context",
            "requiredExtension": {
                "profileId": PROFILE,
                "profileVersion": "hacp-0.3-candidate",
                "extensionAwareProcessingRequired": true,
            },
            "boundaryStatement": "No new authority.",
        }),
    )
}

pub fn report() -> Value {
    record(
        "agent_report",
        json!({
            "reportId": "report",
            "successorInvocationId": "invocation",
            "requestedNextHumanDecision": "review",
            "returnedAt": "2026-09-07T10:04:00Z",
            "startEvidence": {
                "recordId": "start",
                "evidenceRef": "log",
                "successorInvocationId": "invocation",
                "acceptedClaimReadBackAt": "2026-09-07T10:02:00Z",
                "workStartedAt": "2026-09-07T10:03:00Z",
                "validityReadbackRef": "readback",
                "timeSource": "clock",
            },
            "attemptedWork": ["edit"],
            "evidenceRefs": ["diff"],
            "residualRisks": ["none known"],
            "loopOutcome": "completed",
            "boundaryStatement": "An account only.",
        }),
    )
}

pub fn stop_response() -> Value {
    record(
        "stop_response",
        json!({
            "stopId": "stop",
            "packetId": "stop-packet",
            "decisionId": "stop-decision",
            "successorInvocationId": "stopped-invocation",
            "profileId": PROFILE,
            "stopReason": "STALE_PACKET",
            "whatDoesNotLineUp": "The index has moved.",
            "minimalCorrection": "Name its new place.",
            "boundaryStatement": "Nothing was begun.",
            "evidenceRefs": ["listing"],
            "successorWorkBegan": false,
        }),
    )
}
