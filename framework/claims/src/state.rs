//! What the claims of one run have in common: the requests spent, the cache, and the service's
//! identity.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use plumbline::report::Exchange;
use plumbline_http::Courier;
use plumbline_mcp_protocol::Session;
use serde_json::{Value, json};

use crate::plan::Plan;

pub(crate) const CACHE_LIFE: Duration = Duration::from_secs(30);

/// Claims run one at a time, so each holds this throughout.
pub(crate) type Common = Mutex<State>;

#[derive(Default)]
pub(crate) struct State {
    /// Made for the first claim, which knows the profile and the way in.
    pub courier: Option<Courier>,
    /// Successful reads, with every attempt that each took.
    pub cache: HashMap<String, (Instant, Vec<Arc<Exchange>>)>,
    /// Why each claim that has failed once did so.
    pub first_failures: HashMap<String, String>,
    /// By URL.
    pub sessions: HashMap<String, Session>,
    pub last_id: u64,
    /// The service's name, or why it is not known.
    pub identity: Option<Result<Value, String>>,
    /// In a replay, the exchanges already in the report, by their recorded id.
    pub replayed: HashMap<u64, Arc<Exchange>>,
}

impl State {
    /// How many requests the run has made.
    pub fn spent(&self) -> u32 {
        self.courier.as_ref().map_or(0, Courier::spent)
    }

    pub fn facts(&self, plan: &Plan, profile: &str) -> BTreeMap<String, Value> {
        let budget = json!({
            "maxRequests": plan.ceiling(profile),
            "requests": self.spent(),
            "maxSpend": plan.most_spend,
            "spent": "0",
            "cacheTtlMs": CACHE_LIFE.as_millis() as u64,
        });
        let unread = match plan.catalogue.identity {
            Some(_) => "no claim was attempted",
            None => "the catalogue names no read that gives it",
        };
        let identity = self.identity.clone().unwrap_or(Err(unread.to_owned()));
        let mut reasons = plan.catalogue.unknown_identity.clone();
        if let Err(reason) = &identity {
            reasons.insert("name".to_owned(), reason.clone());
        }
        let mut network: Value = reasons.keys().map(|key| (key, Value::Null)).collect();
        network["name"] = identity.unwrap_or_default();
        network["reasons"] = json!(reasons);
        BTreeMap::from([("budget".into(), budget), ("network".into(), network)])
    }
}
