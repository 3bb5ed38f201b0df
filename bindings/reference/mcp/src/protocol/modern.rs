//! What the modern revision puts in every request and result, in place of a handshake.

use super::call::level;
use crate::options::MODERN;
use crate::rpc::{self, Error, UNSUPPORTED_VERSION};
use serde_json::{Value, json};

pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

/// Whether a request means to be modern, even if it fails to be.
pub fn claims(params: &Value) -> bool {
    params["_meta"]
        .get(VERSION)
        .or(params["_meta"].get(CAPABILITIES))
        .is_some()
}

pub fn check(params: &Value) -> Result<(), Error> {
    let meta = &params["_meta"];
    let version = rpc::string(meta, VERSION)?;
    if version != MODERN {
        return Err(unsupported(version));
    }
    if !meta[CAPABILITIES].is_object() {
        return Err(Error::params(format!("`{CAPABILITIES}` must be an object")));
    }
    meta.get(LOG_LEVEL).map_or(Ok(0), level).map(drop)
}

/// Names no legacy revision, since a request cannot be retried in one without a handshake.
pub fn unsupported(requested: &str) -> Error {
    Error::new(
        UNSUPPORTED_VERSION,
        format!("send requests of revision {MODERN}"),
    )
    .with(json!({"supported": [MODERN], "requested": requested}))
}

pub fn stamp(method: &str, result: &mut Value) {
    result["_meta"][SERVER_INFO] = super::server_info();
    if result.get("resultType").is_none() {
        result["resultType"] = "complete".into();
    }
    if method.ends_with("/list") || matches!(method, "server/discover" | "resources/read") {
        // A tool can change these at any moment, and the server may be behind a token.
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
    }
}
