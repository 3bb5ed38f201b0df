//! What a run prints and how it exits (CF-V0-004, CF-V0-022, CF-V0-026).

use serde::Serialize;
use serde_json::json;

use crate::document::{Document, State};
use crate::failure::{Code, Result};
use crate::json::Dialect;
use crate::limits::LIMITS;

/// Everything that one [`run`](crate::run) produces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The result; empty after a failure.
    pub stdout: Vec<u8>,
    /// The `frontier-error/0` envelope; empty after a result.
    pub stderr: Vec<u8>,
    /// 0 for `EMPTY`, 1 for `OPEN`, 2 for a failure.
    pub exit: i32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
}

impl Output {
    pub(crate) fn result(state: State, stdout: Vec<u8>) -> Self {
        let exit = match state {
            State::Empty => 0,
            State::Open => 1,
        };
        Self {
            stdout,
            stderr: Vec::new(),
            exit,
        }
    }

    /// The envelope is a fixed text per code, so it serves both formats.
    pub(crate) fn failure(code: Code) -> Self {
        let envelope = json!({ "code": code, "profile": "frontier-error/0" });
        Self {
            stdout: Vec::new(),
            stderr: Dialect::Frontier.document(&envelope),
            exit: 2,
        }
    }
}

/// The limits apply in both formats, so the two never disagree about success.
pub(crate) fn publish(document: &Document, format: Format) -> Result<Output> {
    let value = json!(document);
    LIMITS.check_counts(&value)?;
    let encoded = Dialect::Frontier.document(&value);
    LIMITS.check_size(&encoded)?;
    let stdout = match format {
        Format::Json => encoded,
        Format::Human => describe(document).into_bytes(),
    };
    Ok(Output::result(document.frontier_state, stdout))
}

fn describe(document: &Document) -> String {
    let mut lines = vec![
        format!("{} {}", wire_name(document.frontier_state), document.id),
        // CF-V0-025
        format!(
            "Items for which nothing acceptable was supplied: {}",
            document.items.len()
        ),
    ];
    for item in &document.items {
        let reasons: Vec<_> = item.reasons.iter().map(wire_name).collect();
        lines.push(format!("\n{} {}", wire_name(item.kind), item.subject_id));
        lines.push(format!("  reasons: {}", reasons.join(", ")));
        lines.extend(item.related_ids.iter().map(|id| format!("  related: {id}")));
        let (action, resolution) = (
            wire_name(item.next_action),
            wire_name(item.resolution_class),
        );
        lines.push(format!("  next:    {action} ({resolution})"));
    }
    lines.join("\n") + "\n"
}

pub(crate) fn wire_name(word: impl Serialize) -> String {
    json!(word).as_str().unwrap_or_default().to_owned()
}
