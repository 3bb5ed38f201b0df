//! Text made from a report alone. For a terminal, styles are always written; the output stream
//! strips them.

mod failure;
pub mod github;
pub mod markdown;
mod summary;

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use crate::model::report::Verdict;
pub use failure::{by_cause, failure, field_lines, headline, label, plain_failure};
pub use summary::{Tally, plain_summary, summary};

/// For headings.
pub const BOLD: Style = Style::new().bold();
/// For what passed.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// For what failed.
pub const BAD: Style = AnsiColor::Red.on_default();
/// For what is neither.
pub const UNSURE: Style = AnsiColor::Yellow.on_default();

/// Wraps text in a style.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A verdict in its colour.
pub fn verdict(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Incomplete => UNSURE,
        Verdict::Fail => BAD,
    };
    paint(style.bold(), verdict)
}

/// The last `most` items.
fn tail<T>(items: &[T], most: usize) -> &[T] {
    &items[items.len().saturating_sub(most)..]
}

/// One of a run's facts, for people.
fn fact(value: &Value) -> String {
    match value {
        Value::Null => "unknown".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(shards) => shards.iter().map(fact).collect::<Vec<_>>().join("; "),
        Value::Object(members) => {
            let member = |(name, inner): (&String, &Value)| match inner {
                Value::Object(_) => format!("{name} ({})", fact(inner)),
                _ => format!("{name}: {}", fact(inner)),
            };
            members.iter().map(member).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
