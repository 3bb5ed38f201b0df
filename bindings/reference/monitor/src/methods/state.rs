//! A monitor's state, computed from its retained log on every read.

use std::collections::BTreeSet;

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
        hub.journal(&request.target)?.record(
            kind::STATE,
            SERVER,
            Some(&request.target),
            state.clone(),
        );
    }
    Ok(Reply::ok(state))
}

/// What a state follows from.
struct Evidence<'a> {
    monitor: &'a Monitor,
    /// The retained rows that match the monitor's filter, protocol records included.
    rows: Vec<&'a Observation>,
    /// Those of the rows that came from the source.
    published: Vec<&'a Observation>,
    previous_state: Option<&'a Observation>,
    subscriptions: Vec<&'a Subscription>,
}

impl<'a> Evidence<'a> {
    fn gather(hub: &'a Hub, monitor: &'a Monitor) -> Evidence<'a> {
        // A logged state is no evidence, or each reading would move the next one's coverage and counters.
        let (states, mut rows): (Vec<_>, Vec<_>) = hub
            .store
            .log
            .since(&monitor.id, 0)
            .partition(|row| row.kind == kind::STATE && !row.published);
        rows.retain(|row| monitor.settings.filter.matches(row));
        let published = rows.iter().copied().filter(|row| row.published).collect();
        let subscriptions = hub
            .store
            .subscriptions
            .values()
            .filter(|other| other.monitor == monitor.id)
            .collect();
        Evidence {
            monitor,
            rows,
            published,
            previous_state: states.last().copied(),
            subscriptions,
        }
    }

    fn to_json(&self, hub: &Hub) -> Value {
        let log = &hub.store.log;
        let head = log.head(&self.monitor.id);
        let first_seq = self
            .rows
            .first()
            .map_or(head, |observation| observation.seq);
        let (last, last_published) = (self.rows.last(), self.published.last());
        let age = |row: &&Observation| hub.now.seconds_since(row.logged);
        let last_pull = self
            .subscriptions
            .iter()
            .filter_map(|subscription| subscription.last_pull)
            .max();
        json!({
            "monitor": self.monitor.id,
            "as_of": hub.now.to_string(),
            "as_of_seq": head,
            "covers_until": last_published.or(last).map(|last| &last.time),
            "head": head,
            "retention_floor": log.floor(),
            "live": self.monitor.phase.to_json(),
            "counters": self.counters(),
            "last": last.map(|last| json!({ "seq": last.seq, "time": last.time, "type": last.kind })),
            "ages": {
                "since_last_observation_s": last.map(age),
                "since_last_pull_s": last_pull.map(|time| hub.now.seconds_since(time)),
                // A publish is the only contact that this server has with a source.
                "since_last_source_contact_s": last_published.map(age),
            },
            "contradictions_open": self.open_contradictions(),
            // Three of its inputs are unknown here, and a confidence must not be invented (P3).
            "confidence": {
                "value": null,
                "computed_by": env!("CARGO_PKG_NAME"),
                "inputs": {
                    "present": if last_published.is_some() { vec!["provenance", "recency"] } else { vec![] },
                    "missing": ["independence", "corroboration", "track_record"],
                },
                "gaps": self.gaps(hub.now),
            },
            "computed_from": { "seq_from": first_seq, "seq_to": head },
            "supersedes": self.previous_state.map(Observation::reference),
            "ttl_ms": 60_000,
        })
    }

    fn records_of(&self, kind: &str) -> impl Iterator<Item = &Observation> {
        self.rows
            .iter()
            .copied()
            .filter(move |row| row.kind == kind && !row.published)
    }

    fn active_subscriptions(&self) -> usize {
        self.subscriptions
            .iter()
            .filter(|subscription| subscription.active)
            .count()
    }

    fn counters(&self) -> Value {
        let marks = self
            .subscriptions
            .iter()
            .map(|subscription| subscription.delivered_through);
        let delivered_through = marks.max().unwrap_or(0);
        let is_completion = |record: &&Observation| {
            record
                .fields
                .get("payload")
                .is_some_and(|payload| payload["action"] == "complete")
        };
        json!({
            "observations": self.rows.len(),
            "delivered": self.rows.partition_point(|observation| observation.seq <= delivered_through),
            "acted": self.records_of(kind::LEASE).filter(is_completion).count(),
            "subscriptions_active": self.active_subscriptions(),
            "rejected": self.records_of(kind::REJECTED).count(),
        })
    }

    /// As upstream, this only counts: a resolution is not paired with a contradiction about its subject.
    fn open_contradictions(&self) -> usize {
        let count = |suffix| {
            self.rows
                .iter()
                .filter(|row| row.kind.ends_with(suffix))
                .count()
        };
        count(".contradiction").saturating_sub(count(".contradiction_resolved"))
    }

    fn gaps(&self, now: Time) -> Vec<&'static str> {
        let actors: BTreeSet<_> = self
            .published
            .iter()
            .map(|observation| &observation.provenance.actor)
            .collect();
        let last_contact = self
            .published
            .last()
            .map_or(self.monitor.created, |last| last.logged);
        let is_stale = self
            .monitor
            .settings
            .ttl_seconds
            .is_some_and(|ttl| last_contact.plus_seconds(ttl) < now);
        let gaps = [
            ("independence_unknown", true),
            ("no_event_provenance", self.published.is_empty()),
            ("single_actor", actors.len() == 1),
            ("stale_source", is_stale),
            ("no_subscribers", self.active_subscriptions() == 0),
            ("unattested_origin", !self.monitor.attested),
        ];
        gaps.into_iter()
            .filter_map(|(gap, applies)| applies.then_some(gap))
            .collect()
    }
}
