//! What the endpoints say, apart from how it travels.

use serde_json::Value;

use crate::{gateway, tools};

pub(crate) trait Service: Send + Sync {
    /// The body of `GET /v1/models`.
    fn model_list(&self) -> Value;
    /// The entries of `tools/list`.
    fn tools(&self) -> Vec<Value>;
    /// `None` when there is no such tool.
    fn call(&self, tool: &str, arguments: &Value) -> Option<Answer>;
}

/// The outcome of a tool call.
pub(crate) enum Answer {
    /// JSON in a text block.
    Json(Value),
    /// JSON in a text block, and again as `structuredContent`.
    Structured(Value),
    /// An ordinary result in words, which is how a missing record is reported.
    Prose(String),
    /// A result with `isError`.
    Failure(String),
}

/// The faultless service.
pub(crate) struct StandIn;

impl Service for StandIn {
    fn model_list(&self) -> Value {
        gateway::model_list()
    }

    fn tools(&self) -> Vec<Value> {
        tools::all().map(tools::Tool::listing).collect()
    }

    fn call(&self, tool: &str, arguments: &Value) -> Option<Answer> {
        tools::all()
            .find(|candidate| candidate.name == tool)
            .map(|tool| tool.call(arguments))
    }
}
