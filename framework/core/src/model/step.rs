//! One step of a case: what it sends, what must come back, and what it keeps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::accessors::accessors;
use super::{Bytes, Expect};
use crate::base::exact::{Json, present};
use crate::base::json::{self, is_default, unique_map};

/// A call or a request, what must come back, and what to keep of it.
/// `{{name}}` stands for a captured value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a step object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    /// The kind of id, in the one step of an identifier case.
    #[serde(skip)]
    pub(crate) kind: Option<String>,
    /// The operation to call (call seam).
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) operation: Option<String>,
    /// Its parameters.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "present")]
    pub(crate) params: Option<Json>,
    /// Bytes to send beside them.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) input: Option<Bytes>,
    /// The method, in capitals (http seam).
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) method: Option<String>,
    /// The path and query, from `/`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) path: Option<String>,
    /// Headers to send.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "unique_map")]
    pub(crate) headers: BTreeMap<String, String>,
    /// A string is sent as it is, and anything else as JSON.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) body: Option<Json>,
    /// What must come back. A call may leave it out, and must then give any result.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) expect: Expect,
    /// Names for later steps: each a JSON Pointer into the answer, or over HTTP `header:NAME`.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "unique_map")]
    pub(crate) capture: BTreeMap<String, String>,
    /// Those captured names whose values are redacted from every output.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) secrets: Vec<String>,
}

accessors!(Step {
    operation: Option<&str> = as_deref,
    params: Option<&Json> = as_ref,
    expect: &Expect,
    capture: &BTreeMap<String, String>,
});

impl Step {
    /// Its operation, or its method and path.
    pub fn label(&self) -> String {
        let words = [&self.operation, &self.method, &self.path];
        let words: Vec<_> = words.into_iter().filter_map(Option::as_deref).collect();
        words.join(" ")
    }

    /// All the text in which a `{{name}}` may stand.
    pub(crate) fn templates(&self) -> String {
        json::compact(&(
            &self.params,
            &self.path,
            &self.headers,
            &self.body,
            &self.expect,
            &self.capture,
        ))
    }
}
