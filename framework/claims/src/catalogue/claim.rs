//! One claim, and the rules that hold whatever its check.

use std::collections::BTreeMap;

use chrono::DateTime;
use plumbline::{Error, Json};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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
        let member = |(key, value): (&String, &Json)| format!("{}:{value}", json!(key));
        let members: Vec<_> = self.with.iter().map(member).collect();
        format!("{{{}}}", members.join(","))
            .parse()
            .expect("each part is JSON, and lay deeper in the catalogue")
    }

    /// The rules that hold whatever its check.
    pub(crate) fn check_fields(&self) -> Result<(), Error> {
        let refuse =
            |fault: &str, help: &str| Err(Error::new(format!("claim `{}` {fault}", self.id), help));
        let is_blank = |text: &String| text.trim().is_empty();
        let lacks = |text: &Option<String>| text.as_ref().is_none_or(is_blank);
        if !is_valid_id(&self.id) {
            let help = "use a lower-case letter, then more of them, digits and hyphens";
            return refuse("has an invalid id", help);
        }
        if is_blank(&self.title) || is_blank(&self.expected) || is_blank(&self.source.url) {
            let fault = "has an empty `title`, `expected` or source `url`";
            return refuse(fault, "fill it in");
        }
        if lacks(&self.source.quote) && lacks(&self.source.path) {
            let help = "give its source a `quote`, or a `path` where there are no words to quote";
            return refuse("cites nothing", help);
        }
        if DateTime::parse_from_rfc3339(&self.source.measured_at).is_err() {
            let help = "write it as in 2026-01-31T12:00:00Z";
            return refuse("has a `measuredAt` that is not a time", help);
        }
        if self.check == UNAVAILABLE && lacks(&self.reason) {
            let help = "say what it lacks under `reason`";
            return refuse("is unavailable for no reason", help);
        }
        if self.check != UNAVAILABLE && self.risk.spends() {
            let help = "give it the check `unavailable`";
            return refuse("would spend funds, and Plumbline has no write path", help);
        }
        Ok(())
    }

    /// A reason, with what would settle the claim.
    pub(crate) fn with_need(&self, reason: &str) -> String {
        match &self.evidence_needed {
            Some(need) => format!("{reason}; it needs {need}"),
            None => reason.to_owned(),
        }
    }

    /// For the check `unavailable`: its reason, with what would settle the claim.
    pub(crate) fn why_unavailable(&self) -> Option<String> {
        let reason = self.reason.as_ref()?;
        (self.check == UNAVAILABLE).then(|| self.with_need(reason))
    }
}

fn is_valid_id(id: &str) -> bool {
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    matches!(id.as_bytes(), [b'a'..=b'z', _, ..]) && id.bytes().all(is_plain)
}
