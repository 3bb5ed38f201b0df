//! A monitor's state, computed from its retained log on every read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::hub::Hub;
use crate::journal::SERVER;
use crate::message::{Reply, Request};
use crate::model::monitor::Monitor;
use crate::model::observation::Observation;
use crate::model::subscription::Subscription;
use crate::model::time::Time;
use crate::model::vocabulary::kind;

pub(crate) fn read(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    let state = Evidence::gather(hub, hub.visible_monitor(&request.target, request)?).to_json(hub);
    if hub.options.strict {
        hub.journal(&request.target)?.record(kind::STATE, SERVER, Some(&request.target), state.clone());
    }
    Ok(Reply::ok(state))
}

/// What a state follows from.
struct Evidence<'a> {
    monitor: &'a Monitor,
    published: Vec<&'a Observation>,
    /// The server's own records.
    records: Vec<&'a Observation>,
    subscriptions: Vec<&'a Subscription>,
}

impl<'a> Evidence<'a> {
    fn gather(hub: &'a Hub, monitor: &'a Monitor) -> Evidence<'a> {
        let (published, records) = hub.store.log.since(&monitor.id, 0).partition(|observation| observation.published);
        let subscriptions = hub.store.subscriptions.values().filter(|other| other.monitor == monitor.id).collect();
        Evidence { monitor, published, records, subscriptions }
    }

    fn to_json(&self, hub: &Hub) -> Value {
        let log = &hub.store.log;
        let head = log.head(&self.monitor.id);
        let first_seq = log.since(&self.monitor.id, 0).next().map_or(head, |observation| observation.seq);
        let last = self.published.last();
        let since_last_observation = last.map(|last| hub.now.seconds_since(last.logged));
        let last_pull = self.subscriptions.iter().filter_map(|subscription| subscription.last_pull).max();
        json!({
            "monitor": self.monitor.id,
            "as_of": hub.now.to_string(),
            "as_of_seq": head,
            "covers_until": last.map(|last| &last.time),
            "head": head,
            "retention_floor": log.floor(),
            "live": self.monitor.phase.to_json(),
            "counters": self.counters(),
            "last": last.map(|last| json!({ "seq": last.seq, "time": last.time, "type": last.kind })),
            "ages": {
                "since_last_observation_s": since_last_observation,
                "since_last_pull_s": last_pull.map(|time| hub.now.seconds_since(time)),
                // A publish is the only contact that this server has with a source.
                "since_last_source_contact_s": since_last_observation,
            },
            "contradictions_open": self.open_contradictions(),
            // Three of its inputs are unknown here, and a confidence must not be invented (P3).
            "confidence": {
                "value": null,
                "computed_by": env!("CARGO_PKG_NAME"),
                "inputs": {
                    "present": if last.is_some() { vec!["provenance", "recency"] } else { vec![] },
                    "missing": ["independence", "corroboration", "track_record"],
                },
                "gaps": self.gaps(hub.now),
            },
            "computed_from": { "seq_from": first_seq, "seq_to": head },
            "supersedes": self.records_of(kind::STATE).last().map(Observation::reference),
            "ttl_ms": 60_000,
        })
    }

    fn records_of(&self, kind: &str) -> impl Iterator<Item = &Observation> {
        self.records.iter().copied().filter(move |record| record.kind == kind)
    }

    fn active_subscriptions(&self) -> usize {
        self.subscriptions.iter().filter(|subscription| subscription.active).count()
    }

    fn counters(&self) -> Value {
        let marks = self.subscriptions.iter().map(|subscription| subscription.delivered_through);
        let delivered_through = marks.max().unwrap_or(0);
        let is_completion =
            |record: &&Observation| record.fields.get("payload").is_some_and(|payload| payload["action"] == "complete");
        json!({
            "observations": self.published.len(),
            "delivered": self.published.partition_point(|observation| observation.seq <= delivered_through),
            "acted": self.records_of(kind::LEASE).filter(is_completion).count(),
            "subscriptions_active": self.active_subscriptions(),
            "rejected": self.records_of(kind::REJECTED).count(),
        })
    }

    /// A resolution closes one earlier contradiction about the same subject, in any namespace of types.
    fn open_contradictions(&self) -> usize {
        let mut open = BTreeMap::<_, usize>::new();
        for observation in &self.published {
            let count = open.entry(&observation.subject).or_default();
            match observation.kind.rsplit('.').next() {
                Some("contradiction") => *count += 1,
                Some("contradiction_resolved") => *count = count.saturating_sub(1),
                _ => {}
            }
        }
        open.values().sum()
    }

    fn gaps(&self, now: Time) -> Vec<&'static str> {
        let actors: BTreeSet<_> = self.published.iter().map(|observation| &observation.provenance.actor).collect();
        let last_contact = self.published.last().map_or(self.monitor.created, |last| last.logged);
        let is_stale = self.monitor.settings.ttl_seconds.is_some_and(|ttl| last_contact.plus_seconds(ttl) < now);
        let gaps = [
            ("independence_unknown", true),
            ("no_event_provenance", self.published.is_empty()),
            ("single_actor", actors.len() == 1),
            ("stale_source", is_stale),
            ("no_subscribers", self.active_subscriptions() == 0),
            ("unattested_origin", !self.monitor.attested),
        ];
        gaps.into_iter().filter_map(|(gap, applies)| applies.then_some(gap)).collect()
    }
}
