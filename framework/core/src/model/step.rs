//! One request of an http case. `plumbline-http` sends it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::placeholders;
use crate::base::exact::Json;
use crate::base::json::{self, is_default, unique_map};
use crate::base::{Error, gathered};

/// A request, what must come back, and what to keep of it. `{{name}}` stands for a captured value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a request object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// The method, in capitals.
    pub method: String,
    /// The path and query, from `/`.
    pub path: String,
    /// Headers to send.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub headers: BTreeMap<String, String>,
    /// A string is sent as it is, and anything else as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Value>,
    /// What must come back.
    pub expect: Response,
    /// Names for later requests: each a JSON Pointer into the reply, or `header:NAME`.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub capture: BTreeMap<String, String>,
    /// Those captured names whose values are redacted from every output.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secrets: Vec<String>,
    /// The values under `body` and `expect.json` as they were written, by pointer; the body's is `None`.
    #[serde(skip)]
    written: BTreeMap<Option<String>, Json>,
}

/// What a response must be like. Every key that is present must hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an expectation object")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Response {
    /// The status, or the statuses that are allowed.
    pub status: Statuses,
    /// Headers and their values. Parameters after `;` are ignored unless given here.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub headers: BTreeMap<String, String>,
    /// JSON Pointers into the body, each with its exact value.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "unique_map"
    )]
    pub json: BTreeMap<String, Value>,
    /// JSON Pointers that must lead nowhere.
    #[serde(default, skip_serializing_if = "is_default")]
    pub absent: Vec<String>,
    /// A JSON Schema for the body, or the path of a file of the suite that holds one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

/// One HTTP status, or several.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`status` is a number such as 200, or a list of them"
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Statuses {
    /// Just this one.
    One(u16),
    /// Any of these.
    Any(Vec<u16>),
}

impl Statuses {
    /// Those that are allowed.
    pub fn allowed(&self) -> &[u16] {
        match self {
            Self::One(status) => std::slice::from_ref(status),
            Self::Any(statuses) => statuses,
        }
    }
}

impl Step {
    /// The body, with each number as it was written.
    #[doc(hidden)]
    pub fn exact_body(&self) -> Option<Json> {
        self.exact(None, self.body.as_ref()?)
    }

    pub(crate) fn set_body(&mut self, body: Json) -> serde_json::Result<()> {
        self.body = Some(body.parse()?);
        self.written = gathered([(None, body)]);
        Ok(())
    }

    /// The same for `expect.json`.
    #[doc(hidden)]
    pub fn exact_values(&self) -> impl Iterator<Item = (&String, Json)> {
        self.expect.json.iter().filter_map(|(pointer, value)| {
            Some((pointer, self.exact(Some(pointer.clone()), value)?))
        })
    }

    /// A suite's Rust may have changed the value since.
    fn exact(&self, place: Option<String>, value: &Value) -> Option<Json> {
        let written = self
            .written
            .get(&place)
            .filter(|written| written.parse::<Value>().is_ok_and(|read| read == *value));
        written.cloned().or_else(|| Json::of(value).ok())
    }

    /// Sets aside what was written, and sorts keys, whose order would depend on a `serde_json` feature of whoever links us.
    pub(crate) fn normalise(&mut self) -> serde_json::Result<()> {
        let expected = self
            .expect
            .json
            .iter_mut()
            .map(|(pointer, value)| (Some(pointer.clone()), value));
        for (place, value) in self
            .body
            .iter_mut()
            .map(|body| (None, body))
            .chain(expected)
        {
            self.written
                .extend(Json::unprotect(value)?.map(|written| (place, written)));
            value.sort_all_objects();
        }
        self.body.take_if(|body| body.is_null());
        self.expect
            .schema
            .iter_mut()
            .for_each(Value::sort_all_objects);
        Ok(())
    }

    pub(crate) fn may_be_refused(&self) -> bool {
        self.expect
            .status
            .allowed()
            .iter()
            .any(|status| *status >= 400)
    }

    /// `known` holds the names that earlier requests captured, and gains this one's.
    /// An error comes with the string in the file that it is about.
    pub(crate) fn validate<'a>(
        &'a self,
        known: &mut BTreeSet<&'a str>,
    ) -> Result<(), (String, Error)> {
        let refuse = |token: &str, message: &str, help: &str| {
            Err((
                token.to_owned(),
                Error::new(format!("`{token}` {message}"), help),
            ))
        };
        if self.method.is_empty() || !self.method.bytes().all(|byte| byte.is_ascii_uppercase()) {
            return refuse(
                &self.method,
                "is not a method",
                "write it in capitals, as in GET",
            );
        } else if !self.path.starts_with('/') {
            return refuse(
                &self.path,
                "is not a path",
                "begin it with `/`; the server is named when the suite runs",
            );
        } else if self.expect.status.allowed().is_empty()
            || self
                .expect
                .status
                .allowed()
                .iter()
                .any(|status| !(100..600).contains(status))
        {
            return refuse("status", "holds no HTTP status", "give one from 100 to 599");
        }
        let captured = self
            .capture
            .values()
            .filter(|source| !source.starts_with("header:"));
        let mut pointers = self
            .expect
            .json
            .keys()
            .chain(&self.expect.absent)
            .chain(captured);
        if let Some(pointer) =
            pointers.find(|pointer| !pointer.is_empty() && !pointer.starts_with('/'))
        {
            return refuse(
                pointer,
                "is not a JSON Pointer",
                &format!("write `/{pointer}`"),
            );
        }
        let text = json::compact(&(&self.path, &self.headers, &self.body, &self.expect));
        placeholders::check_names(&text, known).map_err(|fault| (self.path.clone(), fault))?;
        if let Some(name) = self
            .secrets
            .iter()
            .find(|name| !self.capture.contains_key(*name))
        {
            return Err((
                name.clone(),
                Error::unknown("captured name", name, self.capture.keys()),
            ));
        }
        known.extend(self.capture.keys().map(String::as_str));
        Ok(())
    }
}
