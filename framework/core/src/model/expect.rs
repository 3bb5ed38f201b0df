//! What must come back.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::accessors::accessors;
use super::{Bytes, Definition, Hex, Seam, Symbols};
use crate::base::exact::{Json, present};
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::{is_default, one_or_more, unique_map};

/// What must come back. Every key that is present must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an expectation object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Expect {
    /// A response's status, or the statuses that are allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) status: Option<Statuses>,
    /// A response's headers and their values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "unique_map")]
    pub(crate) headers: BTreeMap<String, String>,
    /// The output of a codec, or the body of a response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output: Option<Bytes>,
    /// The output in hex, in place of `output`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) output_hex: Option<Hex>,
    /// The SHA-256 of a codec's output, a runner's stdout or a response's body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) sha256: Option<String>,
    /// The exact id from an identifier.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) value: Option<String>,
    /// The answer to a call, as a JSON value.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "present")]
    pub(crate) result: Option<Json>,
    /// JSON Pointers into the answer, each with its value.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "unique_map")]
    pub(crate) json: BTreeMap<String, Json>,
    /// JSON Pointers that must lead nowhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) absent: Vec<String>,
    /// A JSON Schema for the answer, or the path of a file of the suite that holds one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) schema: Option<Json>,
    /// Text that the answer must hold: one string, or each of several.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub(crate) contains: Vec<String>,
    /// A regular expression that must match somewhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) matches: Option<String>,
    /// Any answer will do, but no rejection and no crash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) accepted: bool,
    /// The implementation must reject the input.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) rejected: bool,
    /// The code that the rejection must carry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) code: Option<String>,
    /// A runner's exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<i32>,
    /// A runner's stdout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) stdout: Option<Bytes>,
    /// A runner's exact stderr.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) stderr: Option<Bytes>,
    /// The exact set of codes that a runner reports, in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) diagnostics: Option<Vec<String>>,
    /// Symbols that a runner must report, with their values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(deserialize_with = "unique_map")]
    pub(crate) symbols: Symbols,
    /// Strings that must appear nowhere in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) forbidden: Vec<String>,
    /// Outcomes that the spec allows, of which one must hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) one_of: Vec<Expect>,
    /// The suite's own form of expectation, which a scripted check reads and no binding sees.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) custom: Value,
}

/// One HTTP status, or several.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Statuses {
    /// Just this one.
    One(u16),
    /// Any of these.
    Any(Vec<u16>),
}

impl<'de> Deserialize<'de> for Statuses {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(from)?;
        let status = |json: &Json| json.as_str().parse().ok();
        let read = match json.items() {
            Some(items) => Option::from_iter(items.iter().map(status)).map(Self::Any),
            None => status(&json).map(Self::One),
        };
        read.ok_or_else(|| de::Error::custom("`status` is a number such as 200, or a list of them"))
    }
}

accessors!(Expect {
    output: Option<&Bytes> = as_ref,
    sha256: Option<&str> = as_deref,
    value: Option<&str> = as_deref,
    result: Option<&Json> = as_ref,
    json: &BTreeMap<String, Json>,
    absent: &[String],
    schema: Option<&Json> = as_ref,
    matches: Option<&str> = as_deref,
    rejected: bool = to_owned,
    code: Option<&str> = as_deref,
    exit: Option<i32> = to_owned,
    stdout: Option<&Bytes> = as_ref,
    stderr: Option<&Bytes> = as_ref,
    diagnostics: Option<&[String]> = as_deref,
    symbols: &Symbols,
    forbidden: &[String],
    one_of: &[Expect],
    custom: &Value,
});

impl Expect {
    /// The same, less its `json`, for a check that judges those values in a way of its own.
    #[must_use]
    pub fn without_json(&self) -> Self {
        Self {
            json: BTreeMap::new(),
            ..self.clone()
        }
    }

    /// Itself, and each outcome under `one_of`.
    pub fn with_alternatives(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.one_of)
    }

    /// The statuses that its `status` allows; none if it has no such key.
    pub fn statuses(&self) -> &[u16] {
        match &self.status {
            None => &[],
            Some(Statuses::One(status)) => std::slice::from_ref(status),
            Some(Statuses::Any(statuses)) => statuses,
        }
    }

    /// Each key that can make a demand, with whether it is given and the seams that it applies to.
    pub(crate) fn keys(&self) -> [(&'static str, bool, &'static [Seam]); 18] {
        use Seam::{Call, Codec, Http, Identifier, Runner};
        const WITH_JSON: &[Seam] = &[Call, Codec, Runner, Http];
        const WITH_TEXT: &[Seam] = &[Codec, Identifier, Runner, Call, Http];
        [
            ("status", self.status.is_some(), &[Http]),
            ("headers", !self.headers.is_empty(), &[Http]),
            ("output", self.output.is_some(), &[Codec, Http]),
            ("sha256", self.sha256.is_some(), &[Codec, Runner, Http]),
            ("value", self.value.is_some(), &[Identifier]),
            ("result", self.result.is_some(), &[Call]),
            ("rejected", self.rejected, &[Codec, Identifier, Call]),
            ("accepted", self.accepted, &[Codec, Identifier, Call]),
            ("exit", self.exit.is_some(), &[Runner]),
            ("stdout", self.stdout.is_some(), &[Runner]),
            ("stderr", self.stderr.is_some(), &[Runner]),
            ("diagnostics", self.diagnostics.is_some(), &[Runner]),
            ("symbols", !self.symbols.is_empty(), &[Runner]),
            ("json", !self.json.is_empty(), WITH_JSON),
            ("absent", !self.absent.is_empty(), WITH_JSON),
            ("schema", self.schema.is_some(), WITH_JSON),
            ("contains", !self.contains.is_empty(), WITH_TEXT),
            ("matches", self.matches.is_some(), WITH_TEXT),
        ]
    }

    /// How many demands it makes, apart from its alternatives.
    pub(crate) fn demands(&self) -> usize {
        self.keys().iter().filter(|(_, given, _)| *given).count()
    }

    /// Whether it has a value to which `compare` applies.
    pub fn is_compared(&self) -> bool {
        self.output.is_some() || self.stdout.is_some() || self.result.is_some()
    }

    pub(crate) fn exact_values(&self) -> impl Iterator<Item = &Json> {
        self.with_alternatives()
            .flat_map(|expect| expect.result.iter().chain(expect.json.values()))
    }

    pub(crate) fn bytes(&self) -> impl Iterator<Item = &Bytes> {
        self.with_alternatives()
            .flat_map(|expect| [&expect.output, &expect.stdout, &expect.stderr])
            .flatten()
    }

    /// Whether every allowed outcome refuses the input.
    pub fn refuses(&self, suite: &Definition) -> bool {
        let alternatives_refuse =
            !self.one_of.is_empty() && self.one_of.iter().all(|allowed| allowed.refuses(suite));
        let diagnosed = matches!(&self.diagnostics, Some(codes) if !codes.is_empty());
        let exit_refuses = self.exit.is_some_and(|exit| suite.is_refusal(exit));
        self.rejected || exit_refuses || diagnosed || alternatives_refuse
    }

    /// Whether no allowed outcome refuses the input.
    pub fn accepts(&self, suite: &Definition) -> bool {
        !self.refuses(suite)
            && self.statuses().iter().all(|status| *status < 400)
            && self.one_of.iter().all(|allowed| allowed.accepts(suite))
    }

    pub(crate) fn normalise(&mut self) {
        if self.output.is_none() {
            self.output = self.output_hex.take().map(|hex| Bytes::Hex(hex.0));
        }
        self.custom.sort_all_objects();
        for allowed in &mut self.one_of {
            allowed.normalise();
        }
    }
}
