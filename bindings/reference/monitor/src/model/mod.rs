//! The protocol's objects. Serde writes their stored form; each `to_json` writes the form that is served.

pub(crate) mod filter;
pub(crate) mod lease;
pub(crate) mod log;
pub(crate) mod monitor;
pub(crate) mod observation;
pub(crate) mod provenance;
pub(crate) mod settings;
pub(crate) mod subscription;
pub(crate) mod time;
pub(crate) mod token;
pub(crate) mod vocabulary;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// All that survives a restart.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Store {
    pub log: log::Log,
    pub monitors: BTreeMap<String, monitor::Monitor>,
    pub subscriptions: BTreeMap<String, subscription::Subscription>,
    pub leases: lease::Leases,
    /// Where a mutant keeps what it must know after a restart. The reference leaves it empty.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, serde_json::Value>,
}
