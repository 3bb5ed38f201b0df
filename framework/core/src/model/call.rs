//! One operation of a case that has several.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Bytes, Expect};
use crate::base::exact::Json;
use crate::base::json::{is_default, unique_map};

/// A call, what must come back, and what to keep of it. `{{name}}` stands for a captured value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CallStep {
    /// The operation to call.
    pub operation: String,
    /// Its parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<Json>,
    /// Bytes to send beside them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Bytes>,
    /// What must come back. By default, any result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect,
    /// Names for later steps, each with a JSON Pointer into the result.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub capture: BTreeMap<String, String>,
}

impl CallStep {
    /// Each text in which a `{{name}}` may stand.
    pub(crate) fn templates(&self) -> impl Iterator<Item = &str> {
        let contained = self
            .expect
            .with_alternatives()
            .flat_map(|expect| {
                expect
                    .contains
                    .iter()
                    .chain(&expect.forbidden)
                    .chain(expect.json.keys())
                    .chain(&expect.absent)
            })
            .map(String::as_str);
        self.params
            .iter()
            .chain(self.expect.exact_values())
            .map(Json::as_str)
            .chain(contained)
    }
}
