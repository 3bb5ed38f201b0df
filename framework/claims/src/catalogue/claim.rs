//! One claim, and the rules that hold whatever its check.

use std::collections::BTreeMap;

use plumbline::{Error, Json};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Read;

/// The check of a claim that no read can settle.
pub(crate) const UNAVAILABLE: &str = "unavailable";

/// A documented statement, tied to a named check.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Claim {
    /// Lower-case letters, digits and hyphens.
    pub id: String,
    /// What is claimed.
    pub title: String,
    /// What the check should see, for people.
    pub expected: String,
    /// Where it is claimed.
    pub source: Source,
    /// A label, such as `http` or `mcp`.
    pub kind: String,
    /// What checking it could cost.
    pub risk: Risk,
    /// The check's name.
    pub check: String,
    /// Which endpoint to ask, if more than one speaks the protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    /// What to GET, after the endpoint's URL. A segment may be a `$name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The MCP tool to call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The tool's arguments, or the query. A string may be a `$name`; `$$` is a plain `$`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map<String, Value>,
    /// The check's own parameters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub with: BTreeMap<String, Json>,
    /// For the check `unavailable`: why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What would settle the claim, said when it is unverifiable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_needed: Option<String>,
}

/// Where a claim is made. It has a quote, a path, or both.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Source {
    /// The document.
    pub url: String,
    /// Its exact words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// A place in it: a schema path, or the id of a block of the inventory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// When it was read, in RFC 3339.
    pub measured_at: String,
}

/// What checking a claim could cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Risk {
    /// Nothing but requests.
    ReadOnly,
    /// Another name for `spends`.
    SpendsTestFunds,
    /// Money or credit. Plumbline has no write path, so such a claim can only be `unavailable`.
    Spends,
}

impl Risk {
    pub(crate) fn spends(self) -> bool {
        self != Self::ReadOnly
    }
}

impl Claim {
    pub(crate) fn read(&self) -> Read<'_> {
        Read {
            endpoint: self.endpoint.as_deref(),
            path: self.path.as_deref(),
            tool: self.tool.as_deref(),
            args: &self.args,
        }
    }

    /// The check's own parameters, as one object.
    pub(crate) fn parameters(&self) -> Json {
        let members: Vec<_> = self
            .with
            .iter()
            .map(|(key, value)| format!("{}:{value}", Value::from(key.as_str())))
            .collect();
        format!("{{{}}}", members.join(","))
            .parse()
            .expect("each part is JSON, and lay deeper in the catalogue")
    }

    /// The rules that hold whatever its check.
    pub(crate) fn check_fields(&self) -> Result<(), Error> {
        let blank = |text: Option<&String>| text.is_none_or(|text| text.trim().is_empty());
        let plain = self
            .id
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let (message, help) = if !plain
            || self.id.len() < 2
            || !self
                .id
                .starts_with(|first: char| first.is_ascii_lowercase())
        {
            (
                "has an invalid id",
                "use a lower-case letter, then more of them, digits and hyphens",
            )
        } else if [&self.title, &self.expected, &self.source.url]
            .into_iter()
            .any(|text| blank(Some(text)))
        {
            (
                "has an empty `title`, `expected` or source `url`",
                "fill it in",
            )
        } else if blank(self.source.quote.as_ref()) && blank(self.source.path.as_ref()) {
            (
                "cites nothing",
                "give its source a `quote`, or a `path` where there are no words to quote",
            )
        } else if chrono::DateTime::parse_from_rfc3339(&self.source.measured_at).is_err() {
            (
                "has a `measuredAt` that is not a time",
                "write it as in 2026-01-31T12:00:00Z",
            )
        } else if self.check == UNAVAILABLE && blank(self.reason.as_ref()) {
            (
                "is unavailable for no reason",
                "say what it lacks under `reason`",
            )
        } else if self.check != UNAVAILABLE && self.risk.spends() {
            (
                "would spend funds, and Plumbline has no write path",
                "give it the check `unavailable`",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(format!("claim `{}` {message}", self.id), help))
    }

    /// A reason, with what would settle the claim.
    pub(crate) fn with_need(&self, reason: &str) -> String {
        self.evidence_needed.as_ref().map_or_else(
            || reason.to_owned(),
            |need| format!("{reason}; it needs {need}"),
        )
    }
}
