//! What the server says about itself.

use serde_json::json;

use super::delivery::{DEFAULT_LIMIT, MAX_LIMIT, MAX_WAIT_SECONDS};
use crate::hub::Hub;
use crate::message::Reply;
use crate::model::lease::DELIVERY_COUNT_LIMIT;

pub(crate) fn discover(hub: &Hub) -> Reply {
    Reply::ok(json!({
        "protocol": "monitor-protocol",
        "supportedVersions": ["0.1"],
        "capabilities": {
            "monitors": { "listChanged": false, "publish": true },
            "feeds": { "pull": true, "http": false, "mcp": false, "sse": true },
            "leases": { "delivery_count_limit": DELIVERY_COUNT_LIMIT },
            "extensions": {},
        },
        "limits": {
            "max_limit": MAX_LIMIT,
            "default_limit": DEFAULT_LIMIT,
            "max_wait_seconds": MAX_WAIT_SECONDS,
            "retire_after_mute_seconds_default": hub.options.retire_after_mute,
            "retention_floor": hub.store.log.floor(),
        },
        "serverInfo": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "implementation": "rust",
        },
        "ttlMs": 3_600_000,
        "cacheScope": "public",
    }))
}
