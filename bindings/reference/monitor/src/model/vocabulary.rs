//! The closed word lists and the name patterns.

use serde_json::Value;

use crate::failure::{Code, Failure, Outcome};
use crate::fields::plain;

#[derive(Clone, Copy)]
pub(crate) struct Vocabulary {
    name: &'static str,
    words: &'static [&'static str],
}

pub(crate) const HORIZON: Vocabulary = closed(
    "horizon",
    &["event", "minute", "hour", "day", "week", "month"],
);
pub(crate) const CAPABILITY: Vocabulary = closed("capability", &["observe", "react", "act"]);
pub(crate) const TIER: Vocabulary = closed(
    "tier",
    &["src", "measured", "derived", "unverified", "falsified"],
);
pub(crate) const ORIGIN: Vocabulary =
    closed("origin", &["human", "agent", "webhook", "probe", "system"]);
pub(crate) const VERIFICATION: Vocabulary = closed(
    "verification",
    &[
        "human_verified",
        "machine_verified",
        "certified",
        "reported",
        "unverified",
    ],
);
pub(crate) const VISIBILITY: Vocabulary = closed("visibility", &["private", "shared", "public"]);
pub(crate) const SOURCE_KIND: Vocabulary = closed(
    "source kind",
    &[
        "shell", "ws", "http", "file", "feed", "cir", "formula", "log",
    ],
);
pub(crate) const RESET_POLICY: Vocabulary = closed("reset policy", &["earliest", "latest", "none"]);
pub(crate) const PROTOCOL: Vocabulary = closed("protocol", &["pull", "http", "mcp"]);
const RULE_ACTION: Vocabulary = closed(
    "rule action",
    &[
        "log",
        "annotate",
        "label",
        "notify:human",
        "escalate:<x>",
        "run:<x>",
    ],
);

const fn closed(name: &'static str, words: &'static [&'static str]) -> Vocabulary {
    Vocabulary { name, words }
}

impl Vocabulary {
    pub fn admit(self, value: &Value) -> Outcome<&'static str> {
        let word = self.words.iter().find(|word| value == **word);
        word.copied()
            .ok_or_else(|| unknown(self.name, value).with("known", self.words))
    }
}

fn unknown(name: &str, value: &Value) -> Failure {
    Code::UNKNOWN_VOCABULARY
        .because(format!("{value} is not a valid {name}"))
        .with("invalid", vec![plain(value)])
}

pub(crate) fn admit_rule_action(value: &Value) -> Outcome<&str> {
    match value
        .as_str()
        .map(|action| (action, action.split_once(':')))
    {
        Some((action, Some(("escalate" | "run", target)))) if !target.is_empty() => Ok(action),
        _ => RULE_ACTION.admit(value),
    }
}

/// Admits `^[a-z0-9]+(\.[a-z0-9_-]+)+$`.
pub(crate) fn admit_type(value: &Value) -> Outcome<&str> {
    let is_part = |part: &str, also: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || also.contains(c))
    };
    let is_type = |name: &&str| {
        let parts = name.split_once('.');
        parts.is_some_and(|(first, rest)| {
            is_part(first, "") && rest.split('.').all(|part| is_part(part, "_-"))
        })
    };
    value
        .as_str()
        .filter(is_type)
        .ok_or_else(|| unknown("type, such as com.example.reading", value))
}

/// Matches `^[\w.-]{2,64}$`.
pub(crate) fn is_monitor_id(id: &str) -> bool {
    (2..=64).contains(&id.len())
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// The types of the protocol's own records.
pub(crate) mod kind {
    pub const CONFIGURED: &str = "ai.mentu.monitor.configured";
    pub const SUBSCRIBED: &str = "ai.mentu.monitor.subscribed";
    pub const SUBSCRIPTION_RETIRED: &str = "ai.mentu.monitor.subscription_retired";
    pub const LEASE: &str = "ai.mentu.monitor.lease";
    pub const STATE: &str = "ai.mentu.monitor.state";
    pub const REJECTED: &str = "ai.mentu.monitor.rejected";

    pub const ALL: [&str; 9] = [
        CONFIGURED,
        SUBSCRIBED,
        SUBSCRIPTION_RETIRED,
        LEASE,
        STATE,
        REJECTED,
        "ai.mentu.monitor.bookmark",
        "ai.mentu.monitor.contradiction",
        "ai.mentu.monitor.contradiction_resolved",
    ];
}
