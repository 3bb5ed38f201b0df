//! What was sent to a server, and what came back.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::base::escape::shorten;
use crate::base::json::is_default;

/// One physical request and its raw response, less any secret.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Exchange {
    /// Unique within its run, from 1.
    pub id: u64,
    /// When it was sent, in RFC 3339.
    pub time: String,
    /// How long it took.
    pub duration_ms: u64,
    /// The HTTP method, or `STDIO`.
    pub method: String,
    /// Where it was sent.
    pub url: String,
    /// The request's headers, in lower case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
    /// The request's body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: String,
    /// The HTTP status; null if none came.
    pub status: Option<u16>,
    /// The response's headers, in lower case.
    /// Repeated ones are joined by commas, but each `set-cookie` has its own line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub response_headers: BTreeMap<String, String>,
    /// The response's body, decoded as its headers declare.
    /// Where that fails, a byte that is not UTF-8 is written as in `<FF>`.
    #[serde(default)]
    pub response: String,
    /// The body could not be decoded, so `response` is only for display.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_utf8: bool,
    /// The bytes of such a body, for a case that expects just those.
    #[serde(skip)]
    pub(crate) undecoded: Vec<u8>,
    /// Why no whole response came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Exchange {
    /// One that begins now, of which only the request is known yet.
    pub fn begun(method: &str, url: &str, body: &str) -> Self {
        /// More of a request's body than this tells a reader nothing.
        const BODY_KEPT: usize = 64 * 1024;
        Self {
            time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            method: method.to_owned(),
            url: url.to_owned(),
            body: shorten(body, BODY_KEPT),
            ..Self::default()
        }
    }
}
