//! The seven kinds of record, and the domains they are digested under.

use serde_json::Value;

/// Start evidence has a digest of its own, though it is no record.
pub const START_EVIDENCE_DOMAIN: &str = "io.hacp.successor-start-evidence.v0.3-candidate";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    TaskPacket,
    ReviewFinding,
    HumanDecision,
    ConsumptionReceipt,
    ContinuationContext,
    AgentReport,
    StopResponse,
}

impl Kind {
    /// The kind that a record claims in `recordKind`, if it is a known one.
    pub fn of(record: &Value) -> Option<Self> {
        let name = record.get("recordKind")?.as_str()?;
        match name.strip_prefix("hacp.v0_3_candidate.")? {
            "task_packet" => Some(Self::TaskPacket),
            "review_finding" => Some(Self::ReviewFinding),
            "human_decision" => Some(Self::HumanDecision),
            "consumption_receipt" => Some(Self::ConsumptionReceipt),
            "continuation_context" => Some(Self::ContinuationContext),
            "agent_report" => Some(Self::AgentReport),
            "stop_response" => Some(Self::StopResponse),
            _ => None,
        }
    }

    pub const fn domain(self) -> &'static str {
        match self {
            Self::TaskPacket => "io.hacp.task-packet.v0.3-candidate",
            Self::ReviewFinding => "io.hacp.review-finding.v0.3-candidate",
            Self::HumanDecision => "io.hacp.human-decision.v0.3-candidate",
            Self::ConsumptionReceipt => "io.hacp.consumption-receipt.v0.3-candidate",
            Self::ContinuationContext => "io.hacp.continuation-context.v0.3-candidate",
            Self::AgentReport => "io.hacp.agent-report.v0.3-candidate",
            Self::StopResponse => "io.hacp.stop-response.v0.3-candidate",
        }
    }
}
