//! A reader's place in a monitor's log.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::filter::Filter;
use super::monitor::Monitor;
use super::time::Time;
use super::token::Digest;
use crate::Options;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Subscription {
    pub id: String,
    pub monitor: String,
    pub subscriber: String,
    pub terms: Terms,
    pub token: Digest,
    pub active: bool,
    /// The first seq not yet acknowledged.
    pub cursor: u64,
    /// The highest seq handed out.
    pub delivered_through: u64,
    pub created: Time,
    pub last_pull: Option<Time>,
    /// When its silence began.
    pub last_heard: Time,
    /// In strict mode, the reply to the latest ack.
    pub last_ack: Option<Value>,
    /// In strict mode, the seq at which it completed each subject.
    pub completed: BTreeMap<String, u64>,
}

/// What subscribing again replaces.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub capabilities: Vec<String>,
    /// Alternatives. Only strict mode admits more than one.
    pub filters: Vec<Filter>,
    pub protocol: String,
    pub reset_policy: String,
    pub sink: Option<String>,
    pub retire_after_mute_seconds: Option<u32>,
}

impl Terms {
    pub fn filter_json(&self) -> Value {
        match self.filters.as_slice() {
            [only] => json!(only),
            several => json!(several),
        }
    }
}

impl Subscription {
    /// Its name as the holder of a lease.
    pub fn holder(&self) -> String {
        format!("sub:{}", self.id)
    }

    pub fn allowed_silence_seconds(&self, monitor: &Monitor, options: &Options) -> u32 {
        let own = self.terms.retire_after_mute_seconds;
        own.or(monitor.settings.retire_after_mute_seconds)
            .unwrap_or(options.retire_after_mute)
    }

    pub fn to_json(&self, lag: usize) -> Value {
        let mut json = json!({
            "id": self.id,
            "monitor": self.monitor,
            "subscriber": self.subscriber,
            "capabilities": self.terms.capabilities,
            "protocol": self.terms.protocol,
            "reset_policy": self.terms.reset_policy,
            "sink": self.terms.sink,
            "retire_after_mute_seconds": self.terms.retire_after_mute_seconds,
            "cursor": self.cursor,
            "active": self.active,
            "created": self.created.to_string(),
            "last_pull": self.last_pull.map(|time| time.to_string()),
            "lag": lag,
        });
        // The schema makes `filter` optional, but has no room for a union.
        if let [only] = self.terms.filters.as_slice() {
            json["filter"] = json!(only);
        }
        json
    }
}
