//! What the server does where the statements allow more than one thing.

use super::defaults::DEFAULT_PAGE;
use super::{Choice, Exchange};
use crate::fields::plain;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::vocabulary::kind;
use crate::mutants::tamper::{pull_cursor, with_subscription};
use crate::routes::Action::{Ack, Discover, Pull, Reject, Seek, Subscribe};

pub(super) const CHOICES: &[Choice] = &[
    skips_sequence_numbers,
    new_cursors_start_at_the_floor,
    empty_page_stays_in_place,
    allows_seven_attempts,
    announces_its_own_limits,
];

const ATTEMPT_LIMIT: u64 = 7;

/// MP-053 names only pulling and renewing as signs of life.
pub(super) fn acks_and_seeks_are_silence(hub: &mut Hub, request: Request) -> Reply {
    with_subscription(hub, request, &[Ack, Seek], |it| &mut it.last_heard, |_| ())
}

/// MP-012 allows gaps, even where a monitor has the server to itself.
fn skips_sequence_numbers(exchange: &mut Exchange) {
    if !exchange.logged().is_empty() {
        exchange.hub.store.log.last_seq += 2;
    }
}

/// The checks need a new subscription to start at the beginning, which need not be called 0.
fn new_cursors_start_at_the_floor(exchange: &mut Exchange) {
    let names_a_start = exchange.request.fields().get("from").is_some();
    if names_a_start || !made_a_subscription(exchange) {
        return;
    }
    let floor = exchange.hub.store.log.floor();
    let served = &mut exchange.reply.body["subscription"];
    served["cursor"] = floor.into();
    let subscriptions = &mut exchange.hub.store.subscriptions;
    if let Some(subscription) = subscriptions.get_mut(&plain(&served["id"])) {
        subscription.cursor = floor;
    }
    for payload in exchange.payloads(kind::SUBSCRIBED) {
        payload["cursor"] = floor.into();
    }
}

/// MP-036 defines `next` by the last observation, and an empty page has none.
fn empty_page_stays_in_place(exchange: &mut Exchange) {
    let replay_from = pull_cursor(&exchange.request);
    if let Some(page) = exchange.result_of(Pull)
        && page["observations"].get(0).is_none()
    {
        page["next"] = replay_from.or(page["cursor"].as_u64()).into();
    }
}

/// MP-064 speaks of a limit without a number, and every lease tells it.
fn allows_seven_attempts(exchange: &mut Exchange) {
    exchange.edit_lease(|lease| lease["delivery_count_limit"] = ATTEMPT_LIMIT.into());
    if let Some(error) = exchange.error()
        && let Some(limit) = error.get_mut("delivery_count_limit")
    {
        *limit = ATTEMPT_LIMIT.into();
    }
    if exchange.done() == Some(Reject)
        && let Some(subject) = exchange.request.body["subject"].as_str()
        && let Some(lease) = exchange.hub.store.leases.get_mut(subject)
        && lease.attempts < ATTEMPT_LIMIT
    {
        lease.dead_letter = false;
        exchange.reply.body["dead_letter"] = false.into();
        if let Some(payload) = exchange.payloads(kind::LEASE).last() {
            payload["dead_letter"] = false.into();
        }
    }
}

/// Limits are announced because servers differ in them.
fn announces_its_own_limits(exchange: &mut Exchange) {
    if let Some(discovery) = exchange.result_of(Discover) {
        discovery["limits"]["default_limit"] = DEFAULT_PAGE.into();
        discovery["capabilities"]["leases"]["delivery_count_limit"] = ATTEMPT_LIMIT.into();
    }
}

/// Whether the request subscribed under a name that was not in use.
pub(super) fn made_a_subscription(exchange: &mut Exchange) -> bool {
    exchange.done() == Some(Subscribe)
        && exchange
            .payloads(kind::SUBSCRIBED)
            .any(|payload| payload["renewed"] == false)
}
