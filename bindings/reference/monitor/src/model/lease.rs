//! The exclusive right to act on a subject for a while.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::time::Time;
use crate::Release;

pub(crate) const DELIVERY_COUNT_LIMIT: u64 = 5;

/// By subject alone: as upstream, all monitors share one namespace.
pub(crate) type Leases = BTreeMap<String, Lease>;

/// A freed lease stays on record, with no holder, to carry the count of attempts.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub holder: Option<String>,
    /// The monitor through which it was last claimed.
    pub monitor: String,
    pub duration_seconds: u32,
    pub acquired: Time,
    pub renewed: Time,
    pub attempts: u64,
    pub dead_letter: bool,
}

impl Lease {
    pub fn expires(&self) -> Time {
        self.renewed.plus_seconds(self.duration_seconds)
    }

    pub fn to_json(&self, subject: &str, release: Release) -> Value {
        let mut json = json!({
            "subject": subject,
            "holder": self.holder,
            "lease_duration_seconds": self.duration_seconds,
            "acquire_time": self.acquired.to_string(),
            "renew_time": self.renewed.to_string(),
            "attempts": self.attempts,
            "lease_transitions": self.attempts.saturating_sub(1),
            "delivery_count_limit": DELIVERY_COUNT_LIMIT,
        });
        if release >= Release::V0_2_0 {
            json["dead_letter"] = self.dead_letter.into();
        }
        json
    }
}
