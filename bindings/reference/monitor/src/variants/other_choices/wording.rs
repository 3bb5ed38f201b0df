//! Texts, spellings and orders that mean the same either way.

use serde_json::{Value, json};

use super::{Choice, Exchange};
use crate::fields::plain;
use crate::model::vocabulary::kind;
use crate::routes::Action::{Discover, List, Snapshot};
use crate::variants::exchange::items;

pub(super) const CHOICES: &[Choice] = &[
    errors_say_little,
    times_have_an_offset,
    sets_run_backwards,
    listing_runs_backwards,
    diff_says_old_and_new,
    other_cache_lifetimes,
    other_identity,
    snapshot_is_wrapped,
];

/// The schema asks only for a string. Clients go by the code.
fn errors_say_little(exchange: &mut Exchange) {
    const MESSAGE: &str = "Refused — see the code.";
    if let Some(error) = exchange.error() {
        error["error"] = MESSAGE.into();
    }
    for payload in exchange.payloads(kind::REJECTED) {
        payload["reason"] = MESSAGE.into();
    }
}

/// The schemas ask for any RFC 3339 time.
fn times_have_an_offset(exchange: &mut Exchange) {
    exchange.edit_monitors(|monitor| respell(monitor, &["created", "updated"]));
    exchange.edit_states(|state| respell(state, &["as_of"]));
    exchange.edit_subscription(|subscription| respell(subscription, &["created", "last_pull"]));
    exchange.edit_lease(|lease| respell(lease, &["acquire_time", "renew_time"]));
    respell(&mut exchange.reply.body, &["expires", "renew_time"]);
    for payload in exchange.payloads(kind::SUBSCRIPTION_RETIRED) {
        respell(payload, &["mute_since"]);
    }
}

/// No statement orders capabilities, gaps, inputs, or the keys and types that a refusal lists.
fn sets_run_backwards(exchange: &mut Exchange) {
    exchange.edit_monitors(|monitor| reverse(monitor, &["capabilities", "default_grant"]));
    exchange.edit_subscription(|subscription| reverse(subscription, &["capabilities"]));
    exchange.edit_states(|state| {
        reverse(&mut state["confidence"], &["gaps"]);
        reverse(&mut state["confidence"]["inputs"], &["present", "missing"]);
    });
    for payload in exchange.payloads(kind::SUBSCRIBED) {
        reverse(payload, &["capabilities"]);
    }
    if let Some(error) = exchange.error() {
        reverse(error, &["known_keys", "known_types"]);
    }
}

/// MP-073 says which monitors are listed, but not in which order.
fn listing_runs_backwards(exchange: &mut Exchange) {
    if let Some(listing) = exchange.result_of(List) {
        reverse(listing, &["monitors"]);
    }
}

/// MP-066 asks for a diff, but gives it no form.
fn diff_says_old_and_new(exchange: &mut Exchange) {
    let payloads = exchange.payloads(kind::CONFIGURED);
    let diffs = payloads.filter_map(|payload| payload["diff"].as_object_mut());
    for change in diffs.flat_map(|diff| diff.values_mut()) {
        *change = json!({ "old": change["from"], "new": change["to"] });
    }
}

/// MP-001 and the state schema ask for a lifetime, but for no particular one.
fn other_cache_lifetimes(exchange: &mut Exchange) {
    if let Some(Discover | List) = exchange.done() {
        exchange.reply.body["ttlMs"] = 1500.into();
    }
    exchange.edit_states(|state| state["ttl_ms"] = 1500.into());
}

/// A server names itself as it likes.
fn other_identity(exchange: &mut Exchange) {
    const NAME: &str = "Another Monitor Server";
    if let Some(discovery) = exchange.result_of(Discover) {
        discovery["serverInfo"] = json!({ "name": NAME, "version": "nightly" });
    }
    exchange.edit_states(|state| state["confidence"]["computed_by"] = NAME.into());
}

/// MP-006 says who may have a snapshot, but not what it looks like.
fn snapshot_is_wrapped(exchange: &mut Exchange) {
    if let Some(snapshot) = exchange.result_of(Snapshot) {
        *snapshot = json!({ "store": snapshot.take() });
    }
}

/// One of the reference's own times, in microseconds and with a numeric offset.
pub(super) fn respelled_time(time: &str) -> String {
    time.replace('Z', "000+00:00")
}

fn respell(object: &mut Value, keys: &[&str]) {
    for key in keys {
        if let Some(time) = object.get_mut(key).filter(|time| time.is_string()) {
            *time = respelled_time(&plain(time)).into();
        }
    }
}

fn reverse(object: &mut Value, keys: &[&str]) {
    keys.iter().for_each(|key| items(object, key).reverse());
}
