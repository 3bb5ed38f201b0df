//! An entry of the log, served as a CloudEvent.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::provenance::Provenance;
use super::time::Time;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub seq: u64,
    pub monitor: String,
    /// The CloudEvent's `type`.
    pub kind: String,
    pub subject: Option<String>,
    /// When it happened, which its publisher may state.
    pub time: String,
    pub horizon: String,
    /// The top level of `data`.
    pub fields: Map<String, Value>,
    pub tags: Map<String, Value>,
    pub provenance: Provenance,
    pub logged: Time,
    /// False for the server's own records.
    pub published: bool,
}

impl Observation {
    pub fn source(&self) -> String {
        format!("monitor:{}", self.monitor)
    }

    pub fn all_tags(&self) -> Map<String, Value> {
        let mut tags = self.tags.clone();
        tags.insert("monitor".into(), json!(self.monitor));
        tags.insert("origin".into(), json!(self.provenance.origin));
        tags
    }

    pub fn data(&self) -> Value {
        let mut data = self.fields.clone();
        data.insert("tags".into(), self.all_tags().into());
        data.insert("provenance".into(), self.provenance.to_json());
        data.into()
    }

    /// The pair that identifies it.
    pub fn reference(&self) -> Value {
        json!({ "source": self.source(), "id": self.seq.to_string() })
    }

    pub fn to_json(&self) -> Value {
        json!({
            "specversion": "1.0",
            "id": self.seq.to_string(),
            "source": self.source(),
            "type": self.kind,
            "subject": self.subject,
            "time": self.time,
            "datacontenttype": "application/json",
            "sequence": format!("{:020}", self.seq),
            "tier": self.provenance.tier,
            "origin": self.provenance.origin,
            "verified": self.provenance.verification,
            "horizon": self.horizon,
            "actor": self.provenance.actor,
            "data": self.data(),
        })
    }
}
