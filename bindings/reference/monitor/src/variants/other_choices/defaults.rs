//! What the server fills in where a request is silent.

use serde_json::{Value, json};

use super::wording::respelled_time;
use super::{Choice, Exchange};
use crate::hub::Hub;
use crate::message::Request;
use crate::model::observation::Observation;
use crate::model::token;
use crate::model::vocabulary::kind;
use crate::mutants::tamper::{set_field, set_parameter};
use crate::routes::Action::{self, Claim, Create, Pull};

pub(super) const FOR_REQUESTS: &[fn(&Hub, &mut Request)] = &[
    long_monitor_ids,
    other_monitor_defaults,
    other_default_owner,
    shorter_default_lease,
    larger_default_page,
];

/// These are stored, not only served, so that a filter sees what a reader does.
pub(super) const FOR_THE_LOG: &[Choice] = &[
    stamps_in_microseconds,
    no_default_source_ref,
    machines_default_to_reported,
    adds_a_tag,
    only_lease_records_have_subjects,
];

pub(super) const DEFAULT_PAGE: u64 = 100;

/// MP-069 asks only that an id fit the pattern and be unique.
fn long_monitor_ids(_: &Hub, request: &mut Request) {
    if request.action == Create
        && let Ok(random) = token::secret()
    {
        fill_in(request, Create, "id", format!("M_{random}.0"));
    }
}

/// The schema requires these members, but no statement gives their defaults.
fn other_monitor_defaults(_: &Hub, request: &mut Request) {
    fill_in(request, Create, "name", "Untitled monitor");
    fill_in(request, Create, "horizon", "day");
    fill_in(request, Create, "source", json!({ "kind": "feed" }));
    fill_in(request, Create, "cadence", json!({}));
}

/// C26 needs only that the default owner is not human.
fn other_default_owner(hub: &Hub, request: &mut Request) {
    if hub.options.registration_token.is_none() {
        fill_in(request, Create, "owner", "agent:anonymous");
    }
}

/// No statement gives a default duration, and the lease tells its own.
fn shorter_default_lease(_: &Hub, request: &mut Request) {
    fill_in(request, Claim, "lease_duration_seconds", 600);
}

/// MP-043 covers a `limit` that is given, and discovery announces the default.
fn larger_default_page(_: &Hub, request: &mut Request) {
    if request.action == Pull && request.parameter("limit").is_none() {
        set_parameter(request, "limit", Some(DEFAULT_PAGE));
    }
}

/// The schema asks for any RFC 3339 time.
fn stamps_in_microseconds(exchange: &mut Exchange) {
    let is_given = exchange.request.fields().get("time").is_some();
    for record in exchange.logged() {
        if !(record.published && is_given) {
            record.time = respelled_time(&record.time);
        }
    }
}

/// `source_ref` is optional, and no statement derives it from the subject.
fn no_default_source_ref(exchange: &mut Exchange) {
    if let Some(observation) = published_without(exchange, "source_ref") {
        observation.provenance.source_ref = None;
    }
}

/// MP-020 fixes a machine's default tier, and MP-019 only keeps its verification off the top.
fn machines_default_to_reported(exchange: &mut Exchange) {
    if let Some(observation) = published_without(exchange, "verification")
        && observation.provenance.verification == "machine_verified"
    {
        observation.provenance.verification = "reported".into();
    }
}

/// `tags` is an open object, to which the reference adds two of its own.
fn adds_a_tag(exchange: &mut Exchange) {
    for record in exchange.logged() {
        record.tags.entry("shard").or_insert("0".into());
    }
}

/// `subject` is optional, and a record's payload says what it is about.
fn only_lease_records_have_subjects(exchange: &mut Exchange) {
    for record in exchange.logged() {
        if !record.published && record.kind != kind::LEASE {
            record.subject = None;
        }
    }
}

fn fill_in(request: &mut Request, action: Action, key: &str, value: impl Into<Value>) {
    if request.action == action && request.fields().get(key).is_none() {
        set_field(request, key, value);
    }
}

fn published_without<'a>(exchange: &'a mut Exchange, key: &str) -> Option<&'a mut Observation> {
    let is_omitted = exchange.request.fields().get(key).is_none();
    let last = exchange.logged().last_mut();
    last.filter(|record| record.published && is_omitted)
}
