//! What must come back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Bytes, Definition, Hex, Rare, Symbols};
use crate::base::exact::Json;
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{is_default, one_or_more, unique_map};

/// What must come back. Every key that is present must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an expectation object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Expect {
    /// The output of a codec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Bytes>,
    /// The output in hex, in place of `output`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) output_hex: Rare<Option<Hex>>,
    /// The SHA-256 of a codec's output or a runner's stdout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sha256: Rare<Option<String>>,
    /// The exact id from an identifier.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Rare<Option<String>>,
    /// The answer to a call, as a JSON value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Rare<Option<Json>>,
    /// JSON Pointers into the answer, each with its value.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub json: Rare<BTreeMap<String, Json>>,
    /// JSON Pointers that must lead nowhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub absent: Rare<Vec<String>>,
    /// Text that the answer must hold: one string, or each of several.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "one_or_more"
    )]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub contains: Rare<Vec<String>>,
    /// A regular expression that must match somewhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub matches: Rare<Option<String>>,
    /// Any answer will do, but no rejection and no crash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accepted: bool,
    /// The implementation must reject the input.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rejected: bool,
    /// The code that the rejection must carry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Rare<Option<String>>,
    /// A runner's exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    /// A runner's stdout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stdout: Rare<Option<Bytes>>,
    /// A runner's exact stderr.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stderr: Rare<Option<Bytes>>,
    /// The exact set of codes that a runner reports, in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diagnostics: Rare<Option<Vec<String>>>,
    /// Symbols that a runner must report, with their values.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub symbols: Rare<Symbols>,
    /// Strings that must appear nowhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forbidden: Rare<Vec<String>>,
    /// Outcomes that the spec allows, of which one must hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub one_of: Rare<Vec<Expect>>,
    /// The suite's own form of expectation, which a scripted check reads and no binding sees.
    #[serde(default, skip_serializing_if = "is_default")]
    pub custom: Rare<Value>,
}

impl Expect {
    pub(crate) fn with_alternatives(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.one_of)
    }

    /// Whether it says anything of an answer, apart from its alternatives.
    pub(crate) fn describes_an_answer(&self) -> bool {
        let of_text = self.sha256.is_some() || !self.contains.is_empty() || self.matches.is_some();
        let of_json = !self.json.is_empty() || !self.absent.is_empty();
        let of_program = self.exit.is_some() || self.stderr.is_some() || self.diagnostics.is_some();
        self.accepted
            || self.is_compared()
            || self.value.is_some()
            || of_text
            || of_json
            || of_program
            || !self.symbols.is_empty()
    }

    /// Whether it has a value to which `compare` applies.
    pub(crate) fn is_compared(&self) -> bool {
        self.output.is_some() || self.stdout.is_some() || self.result.is_some()
    }

    pub(crate) fn exact_values(&self) -> impl Iterator<Item = &Json> {
        self.with_alternatives()
            .flat_map(|expect| expect.result.iter().chain(expect.json.values()))
    }

    /// Whether every allowed outcome refuses the input.
    pub(crate) fn refuses(&self, suite: &Definition) -> bool {
        let alternatives_refuse =
            !self.one_of.is_empty() && self.one_of.iter().all(|allowed| allowed.refuses(suite));
        let diagnosed = self
            .diagnostics
            .as_ref()
            .is_some_and(|codes| !codes.is_empty());
        self.rejected
            || self.exit.is_some_and(|exit| suite.is_refusal(exit))
            || diagnosed
            || alternatives_refuse
    }

    /// Whether no allowed outcome refuses the input.
    pub(crate) fn accepts(&self, suite: &Definition) -> bool {
        !self.refuses(suite) && self.one_of.iter().all(|allowed| allowed.accepts(suite))
    }
}
