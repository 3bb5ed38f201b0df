//! The roles that records play, and the three branches that they make up.

use serde::Deserialize;

/// In the order in which each depends on those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Packet,
    Finding,
    Decision,
    Receipt,
    Context,
    Report,
    Stop,
    Response,
}

use Role::{Context, Decision, Finding, Packet, Receipt, Report, Response, Stop};

/// A role's letter, its name on the wire, and the kind of its record.
const ROLES: [(Role, &str, &str, &str); 8] = [
    (Packet, "T", "task_packet", "task-packet"),
    (Finding, "F", "decision_request", "review-finding"),
    (Decision, "D", "authority_basis_decision", "human-decision"),
    (Receipt, "R", "consumption_receipt", "consumption-receipt"),
    (Context, "C", "continuation_context", "continuation-context"),
    (Report, "A", "agent_report", "agent-report"),
    (Stop, "S", "stop_response", "stop-response"),
    (Response, "P", "response_decision", "human-decision"),
];

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        ROLES.iter().map(|(role, ..)| *role)
    }

    pub fn letter(self) -> &'static str {
        ROLES[self as usize].1
    }

    pub fn name(self) -> &'static str {
        ROLES[self as usize].2
    }

    pub fn kind(self) -> &'static str {
        ROLES[self as usize].3
    }

    pub fn record_kind(self) -> String {
        format!("hacp.v0_3_candidate.{}", self.kind().replace('-', "_"))
    }

    pub fn schema(self) -> String {
        format!("{}.schema.json", self.kind())
    }

    /// The stem of its canonical file in the success chain, or else in the stop chains.
    pub fn file(self, in_stop_chain: bool) -> Option<String> {
        let (folder, stem) = match (self, in_stop_chain) {
            (Stop | Response, false) | (Receipt | Context | Report, true) => return None,
            (Decision, true) => ("stop", "authority-basis-decision"),
            (Response, true) => ("stop", "response-decision"),
            (_, true) => ("stop", self.kind()),
            (_, false) => ("success", self.kind()),
        };
        Some(format!("{folder}/{stem}"))
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = String::deserialize(from)?;
        Self::all()
            .find(|role| role.name() == name)
            .ok_or_else(|| serde::de::Error::custom("unknown role"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Branch {
    SuccessfulContinuation,
    PreStartStop,
    StopDecisionResponse,
}

impl Branch {
    pub const ALL: [Self; 3] = [
        Self::SuccessfulContinuation,
        Self::PreStartStop,
        Self::StopDecisionResponse,
    ];

    pub fn name(self) -> &'static str {
        [
            "successful_continuation",
            "pre_start_stop",
            "stop_decision_response",
        ][self as usize]
    }

    pub fn roles(self) -> &'static [Role] {
        match self {
            Self::SuccessfulContinuation => &[Packet, Finding, Decision, Receipt, Context, Report],
            Self::PreStartStop => &[Packet, Finding, Decision, Stop],
            Self::StopDecisionResponse => &[Packet, Finding, Decision, Stop, Response],
        }
    }
}

/// A record's place in a bundle.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub(crate) struct Member {
    pub role: Role,
    pub path: String,
}

/// A bundle, as both manifests list it.
#[derive(Debug, Deserialize)]
pub(crate) struct Bundle {
    pub kind: Branch,
    pub records: Vec<Member>,
}

/// HA-105 and HA-210.
pub(crate) fn stop_bundles_share_antecedents(bundles: &[Bundle]) -> bool {
    let records = |kind| {
        bundles
            .iter()
            .find(|bundle| bundle.kind == kind)
            .map(|bundle| &bundle.records)
    };
    let both = records(Branch::PreStartStop).zip(records(Branch::StopDecisionResponse));
    both.is_some_and(|(stop, response)| response.starts_with(stop))
}
