//! Builds valid chains, and chains with one fault each.

use std::ops::RangeBounds;

use plumbline_hacp_reference::{digest, run};
use serde_json::{Value, json};

use crate::samples;

pub type Role = &'static str;

pub const T: Role = "task_packet";
pub const F: Role = "decision_request";
pub const D: Role = "authority_basis_decision";
pub const R: Role = "consumption_receipt";
pub const C: Role = "continuation_context";
pub const A: Role = "agent_report";
pub const S: Role = "stop_response";
pub const P: Role = "response_decision";

/// A member, by its record's role and a JSON pointer.
pub type Member = (Role, &'static str);

pub const DECIDED: Member = (D, "/createdAt");
pub const CLAIMED: Member = (R, "/claim/claimedAt");
pub const EXPIRES: Member = (R, "/singleConsumerBasis/receiptExpiresAt");
pub const READBACK: Member = (A, "/startEvidence/acceptedClaimReadBackAt");
pub const STARTED: Member = (A, "/startEvidence/workStartedAt");
pub const RETURNED: Member = (A, "/returnedAt");

pub const APPROVAL: &str = "approve_bounded_successor";
pub const UNDECLARED: &str = "UNDECLARED_VALIDATION_INPUT";
pub const SCHEMA: &str = "SCHEMA_VALIDATION_FAILED";
pub const UNCOMPARABLE: &str = "TIMESTAMP_UNCOMPARABLE";

#[derive(Clone)]
pub struct Chain {
    pub kind: &'static str,
    pub entries: Vec<(Role, Value)>,
    revoked: Vec<Value>,
}

pub fn success() -> Chain {
    let rest = [
        (R, samples::receipt()),
        (C, samples::context()),
        (A, samples::report()),
    ];
    Chain::new("successful_continuation", "success", &rest)
}

pub fn stop() -> Chain {
    Chain::new("pre_start_stop", "stop", &[(S, samples::stop_response())])
}

pub fn response() -> Chain {
    let rest = [
        (S, samples::stop_response()),
        (P, samples::decision("response", "defer")),
    ];
    Chain::new("stop_decision_response", "stop", &rest)
}

/// The success chain with an S that cites its packet and decision.
pub fn success_with_stop(invocation: &str) -> Chain {
    let mut record = samples::stop_response();
    record["packetId"] = "success-packet".into();
    record["decisionId"] = "success-decision".into();
    record["successorInvocationId"] = invocation.into();
    seal(&mut record);
    success().plus(S, &record)
}

impl Chain {
    fn new(kind: &'static str, branch: &str, rest: &[(Role, Value)]) -> Self {
        let mut entries = vec![
            (T, samples::task_packet(branch)),
            (F, samples::finding(branch)),
            (
                D,
                samples::decision(&format!("{branch}-decision"), APPROVAL),
            ),
        ];
        entries.extend_from_slice(rest);
        Self {
            kind,
            entries,
            revoked: Vec::new(),
        }
        .relinked(..)
    }

    pub fn record(&self, role: Role) -> &Value {
        &self.entries[self.position(role)].1
    }

    /// Sets or adds a member, reseals its record, and relinks the later ones.
    pub fn with(self, member: (Role, &str), value: impl Into<Value>) -> Self {
        self.edited(member.0, |record| {
            set(record, member.1, Some(value.into()));
            seal(record);
        })
    }

    pub fn without(self, (role, pointer): Member) -> Self {
        self.edited(role, |record| {
            set(record, pointer, None);
            seal(record);
        })
    }

    /// Changes a record without resealing it. Later records cite whatever it then stores.
    pub fn edited(mut self, role: Role, edit: impl FnOnce(&mut Value)) -> Self {
        let position = self.position(role);
        edit(&mut self.entries[position].1);
        self.relinked(position + 1..)
    }

    pub fn only(mut self, roles: &[Role]) -> Self {
        self.entries.retain(|(role, _)| roles.contains(role));
        self
    }

    pub fn plus(mut self, role: Role, record: &Value) -> Self {
        self.entries.push((role, record.clone()));
        self
    }

    pub fn declared_as(mut self, kind: &'static str) -> Self {
        self.kind = kind;
        self
    }

    pub fn revoked(mut self) -> Self {
        self.revoked = vec![self.record(D)["digest"]["value"].clone()];
        self
    }

    /// A request whose bundle declares exactly these entries.
    pub fn request(&self) -> Value {
        let slot = |role| json!({"role": role, "path": format!("{role}.json")});
        let slots: Vec<_> = self.entries.iter().map(|(role, _)| slot(role)).collect();
        let mut entries = slots.clone();
        for (entry, (_, record)) in entries.iter_mut().zip(&self.entries) {
            entry["record"] = record.clone();
        }
        json!({
            "bundle": {"kind": self.kind, "records": slots},
            "entries": entries,
            "context": {"revokedDecisionDigests": self.revoked},
        })
    }

    pub fn request_with(&self, pointer: &str, value: impl Into<Value>) -> Value {
        let mut request = self.request();
        set(&mut request, pointer, Some(value.into()));
        request
    }

    pub fn codes(&self) -> Vec<String> {
        codes(&self.request())
    }

    fn position(&self, role: Role) -> usize {
        self.entries
            .iter()
            .position(|entry| entry.0 == role)
            .unwrap()
    }

    fn relinked(mut self, positions: impl RangeBounds<usize>) -> Self {
        for position in (0..self.entries.len()).filter(|position| positions.contains(position)) {
            let references = self.references(self.entries[position].0);
            let record = &mut self.entries[position].1;
            for (pointer, value) in references {
                set(record, pointer, Some(value));
            }
            seal(record);
        }
        self
    }

    /// What the record in `role` must say about the records before it.
    fn references(&self, role: Role) -> Vec<(&'static str, Value)> {
        let of = |role, pointer| {
            self.record(role)
                .pointer(pointer)
                .cloned()
                .unwrap_or_default()
        };
        let link = |role, id| json!({"id": of(role, id), "digest": of(role, "/digest")});
        let request = |kind, role, id| {
            let request = json!({"kind": kind, "id": of(role, id), "digest": of(role, "/digest")});
            ("/decisionRequest", request)
        };
        let finding = || request("review_finding", F, "/findingId");
        let packet_id = ("/packetId", of(T, "/packetId"));
        let packet_digest = ("/packetDigest", of(T, "/digest"));
        match role {
            F => vec![packet_id, packet_digest],
            D => vec![packet_id, packet_digest, finding()],
            P => vec![
                packet_id,
                packet_digest,
                request("stop_response", S, "/stopId"),
            ],
            R => vec![
                ("/decisionId", of(D, "/decisionId")),
                ("/decisionDigest", of(D, "/digest")),
                finding(),
            ],
            C => vec![
                ("/decision", link(D, "/decisionId")),
                ("/consumptionReceipt", link(R, "/receiptId")),
                (
                    "/successorInvocationId",
                    of(R, "/claim/successorInvocationId"),
                ),
            ],
            A => vec![
                packet_id,
                finding(),
                ("/loopCounter", of(T, "/loopPolicy/counter")),
                ("/decision", link(D, "/decisionId")),
                ("/continuationContext", link(C, "/contextId")),
                ("/consumptionReceiptId", of(R, "/receiptId")),
                ("/consumptionReceiptDigest", of(R, "/digest")),
                ("/startEvidence/consumptionReceiptId", of(R, "/receiptId")),
                ("/startEvidence/consumptionReceiptDigest", of(R, "/digest")),
            ],
            _ => Vec::new(),
        }
    }
}

/// The reference's diagnostics, after checking that the exit code agrees with them.
pub fn codes(request: &Value) -> Vec<String> {
    let output = run(request.to_string().as_bytes());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let mut answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    let codes: Vec<String> = serde_json::from_value(answer["diagnostics"].take()).unwrap();
    assert_eq!(output.exit, i32::from(!codes.is_empty()));
    codes
}

/// Sets the value at `pointer`, or removes the member there.
pub fn set(root: &mut Value, pointer: &str, value: Option<Value>) {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    let members = root.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Some(value) => members.insert(name.into(), value),
        None => members.remove(name),
    };
}

fn seal(record: &mut Value) {
    if let Some(evidence) = record.get_mut("startEvidence") {
        evidence["digest"] = digest_object("successor-start-evidence", "start-evidence", evidence);
    }
    seal_top_level(record);
}

pub fn seal_top_level(record: &mut Value) {
    let (_, kind) = record["recordKind"]
        .as_str()
        .unwrap()
        .rsplit_once('.')
        .unwrap();
    record["digest"] = digest_object(&kind.replace('_', "-"), "record", record);
}

fn digest_object(name: &str, kind: &str, input: &Value) -> Value {
    json!({
        "algorithm": "sha256",
        "canonicalization": "json-rfc8785-jcs",
        "digestDomain": format!("io.hacp.{name}.v0.3-candidate"),
        "value": digest(kind, input.to_string().as_bytes()).unwrap(),
    })
}

/// A time on the day of the samples, in UTC.
pub fn at(time: &str) -> String {
    format!("2026-09-07T{time}Z")
}
