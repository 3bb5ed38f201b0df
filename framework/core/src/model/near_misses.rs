//! The refusals that a valid case and a JSON Schema stand for.

use serde::Deserialize;

use super::Expect;
use crate::base::exact::Json;
#[cfg(feature = "schema")]
use crate::base::json::OneOrMore;
use crate::base::json::one_or_more;

/// Derives a case for each rule of a JSON Schema, in which this case's input breaks that rule.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `schema`")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NearMisses {
    /// A JSON Schema; or the path of a file of the suite that holds one, with `#` and a pointer for
    /// a part of it.
    pub schema: Json,
    /// A JSON Pointer to the part of the input that the schema describes. By default, the whole.
    #[serde(default)]
    pub at: String,
    /// What each must get, written as this case's own.
    /// By default, `{"rejected": true}`, or over HTTP a 400 or a 422.
    pub expect: Option<Expect>,
    /// The clauses that each cites. By default, this case's.
    pub clauses: Option<Vec<String>>,
    /// Globs of the derived ids to leave out.
    #[serde(default, deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "OneOrMore"))]
    pub except: Vec<String>,
    /// The suite's Rust function that finishes each, so that nothing else is wrong with it.
    pub seal: Option<String>,
    /// Set on a derived case that is still to be sealed.
    #[serde(skip)]
    pub broken: Option<NearMiss>,
}

/// What is wrong with a case that was derived from a schema.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMiss {
    /// A JSON Pointer, from the root of the input, to what was changed, added or left out.
    pub pointer: String,
    /// The rule, as the case's id ends: `absent`, `extra`, `type`, `null`, `enum`, `pattern`,
    /// `maxLength` and so on.
    pub rule: &'static str,
}
