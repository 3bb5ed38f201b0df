//! One monitor's part of the log, and the records that the server itself writes there.

use serde_json::{Map, Value, json};

use crate::Options;
use crate::failure::Failure;
use crate::model::filter::KnownTypes;
use crate::model::log::Log;
use crate::model::monitor::Monitor;
use crate::model::observation::Observation;
use crate::model::provenance::{self, Provenance};
use crate::model::time::Time;
use crate::model::vocabulary::kind;

/// The actor of what the server does unasked.
pub(crate) const SERVER: &str = "system:server";

pub(crate) struct Journal<'a> {
    pub log: &'a mut Log,
    pub monitor: &'a Monitor,
    pub options: &'a Options,
    pub now: Time,
}

impl Journal<'_> {
    pub fn head(&self) -> u64 {
        self.log.head(&self.monitor.id)
    }

    pub fn known_types(&self) -> KnownTypes {
        let logged = self
            .log
            .since(&self.monitor.id, 0)
            .map(|observation| &observation.kind);
        KnownTypes::with(self.monitor.settings.types.iter().chain(logged))
    }

    /// An observation by this monitor at this moment, numbered to be the next in the log.
    pub fn draft(&self, kind: &str, subject: Option<&str>, provenance: Provenance) -> Observation {
        Observation {
            seq: self.log.last_seq + 1,
            monitor: self.monitor.id.clone(),
            kind: kind.into(),
            subject: subject.map(String::from),
            time: self.now.to_string(),
            horizon: self.monitor.settings.horizon.clone(),
            fields: Map::new(),
            tags: Map::new(),
            provenance,
            logged: self.now,
            published: false,
        }
    }

    /// Appends a protocol record and returns its seq.
    pub fn record(
        &mut self,
        kind: &str,
        actor: &str,
        subject: Option<&str>,
        payload: Value,
    ) -> u64 {
        let origin = match self.options.strict {
            true => provenance::default_origin(actor, self.monitor),
            false => provenance::origin_of(actor).unwrap_or("agent"),
        };
        let verification = match origin {
            "human" if self.options.strict => "reported",
            "human" => "human_verified",
            _ => "machine_verified",
        };
        let mut record = self.draft(
            kind,
            subject,
            Provenance::new(actor, origin, "measured", verification, self.monitor),
        );
        record.fields.insert("payload".into(), payload);
        self.log.append(record)
    }

    /// Logs a refused input, and tells its sender where.
    pub fn record_refusal(&mut self, failure: Failure, actor: &str, raw: &Value) -> Failure {
        let payload = json!({ "code": failure.code.name, "reason": failure.message, "raw": raw, "actor": actor });
        failure.with(
            "rejected_seq",
            self.record(kind::REJECTED, SERVER, raw["subject"].as_str(), payload),
        )
    }

    /// Release 0.1.3 logs only the refusals of a publish.
    pub fn record_refusal_if_strict(
        &mut self,
        failure: Failure,
        actor: &str,
        raw: &Value,
    ) -> Failure {
        if self.options.strict {
            self.record_refusal(failure, actor, raw)
        } else {
            failure
        }
    }
}
