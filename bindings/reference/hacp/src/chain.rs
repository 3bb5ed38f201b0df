//! The input to the rules: records in their roles, the declared bundle and the trusted context.

use serde_json::Value;

use crate::kind::Kind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    TaskPacket,
    DecisionRequest,
    AuthorityBasisDecision,
    ConsumptionReceipt,
    ContinuationContext,
    AgentReport,
    StopResponse,
    ResponseDecision,
}

impl Role {
    pub const BY_NAME: [(&str, Self); 8] = [
        ("task_packet", Self::TaskPacket),
        ("decision_request", Self::DecisionRequest),
        ("authority_basis_decision", Self::AuthorityBasisDecision),
        ("consumption_receipt", Self::ConsumptionReceipt),
        ("continuation_context", Self::ContinuationContext),
        ("agent_report", Self::AgentReport),
        ("stop_response", Self::StopResponse),
        ("response_decision", Self::ResponseDecision),
    ];

    /// The kind of record that may play this role.
    pub fn kind(self) -> Kind {
        match self {
            Self::TaskPacket => Kind::TaskPacket,
            Self::DecisionRequest => Kind::ReviewFinding,
            Self::AuthorityBasisDecision | Self::ResponseDecision => Kind::HumanDecision,
            Self::ConsumptionReceipt => Kind::ConsumptionReceipt,
            Self::ContinuationContext => Kind::ContinuationContext,
            Self::AgentReport => Kind::AgentReport,
            Self::StopResponse => Kind::StopResponse,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    SuccessfulContinuation,
    PreStartStop,
    StopDecisionResponse,
}

impl Branch {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "successful_continuation" => Some(Self::SuccessfulContinuation),
            "pre_start_stop" => Some(Self::PreStartStop),
            "stop_decision_response" => Some(Self::StopDecisionResponse),
            _ => None,
        }
    }
}

/// A place in a bundle.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub role: Role,
    pub path: String,
}

#[derive(Clone)]
pub struct Entry {
    pub slot: Slot,
    pub record: Value,
}

#[derive(Clone)]
pub struct Bundle {
    /// `None` if the declared kind is unknown.
    pub branch: Option<Branch>,
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub struct Chain {
    pub bundle: Option<Bundle>,
    pub entries: Vec<Entry>,
    pub revoked_decision_digests: Vec<String>,
}

/// Something that a rule can need and look into.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Record(Role),
    StartEvidence,
}

// The rules call the parts by letter, to keep a condition to one line.
pub const T: Part = Part::Record(Role::TaskPacket);
pub const F: Part = Part::Record(Role::DecisionRequest);
pub const D: Part = Part::Record(Role::AuthorityBasisDecision);
pub const R: Part = Part::Record(Role::ConsumptionReceipt);
pub const C: Part = Part::Record(Role::ContinuationContext);
pub const A: Part = Part::Record(Role::AgentReport);
pub const S: Part = Part::Record(Role::StopResponse);
pub const P: Part = Part::Record(Role::ResponseDecision);
pub const E: Part = Part::StartEvidence;

/// A member of a part, by its dotted path.
#[derive(Clone, Copy, PartialEq)]
pub struct At(pub Part, pub &'static str);

impl Chain {
    /// If a role repeats, this is its last record.
    pub fn part(&self, part: Part) -> Option<&Value> {
        match part {
            Part::Record(role) => {
                let entry = self.entries.iter().rfind(|entry| entry.slot.role == role)?;
                Some(&entry.record)
            }
            Part::StartEvidence => self
                .part(A)?
                .get("startEvidence")
                .filter(|evidence| evidence.is_object()),
        }
    }

    pub fn has(&self, part: Part) -> bool {
        self.part(part).is_some()
    }

    pub fn get(&self, At(part, path): At) -> Option<&Value> {
        path.split('.')
            .try_fold(self.part(part)?, |value, name| value.get(name))
    }

    pub fn text(&self, member: At) -> Option<&str> {
        self.get(member)?.as_str()
    }

    /// Empty if the member is absent or no array.
    pub fn items(&self, member: At) -> &[Value] {
        self.get(member)
            .and_then(Value::as_array)
            .map_or(&[], Vec::as_slice)
    }

    pub fn records(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().map(|entry| &entry.record)
    }

    pub fn count(&self, role: Role) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.slot.role == role)
            .count()
    }

    pub fn branch(&self) -> Option<Branch> {
        self.bundle.as_ref()?.branch
    }
}
