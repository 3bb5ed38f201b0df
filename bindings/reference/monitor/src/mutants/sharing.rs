//! Mistakes in which one monitor, subscription or lease gets what belongs to another.

use std::time::Duration;

use serde_json::json;

use super::Flaw::Layer;
use super::Mutant;
use super::leases::lease;
use super::neighbours::siblings;
use super::table::row;
use super::tamper::{after, pull_cursor, set_field, subscription, with_monitor, with_subscription};
use crate::failure::Code;
use crate::fields::{cursor_of, plain};
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::methods::delivery::{self, MAX_WAIT_SECONDS};
use crate::model::subscription::Subscription;
use crate::model::time::Time;
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

/// More mutants that mix up tenants, beside those of [`TENANTS`](super::TENANTS).
///
/// None needs a flag.
pub const SHARING: &[Mutant] = &[
    row(
        "MP-004",
        "namesakes-token-fits",
        Layer(namesakes_token_fits),
    ),
    row(
        "MP-017",
        "delegates-to-any-owner",
        Layer(delegates_to_any_owner),
    ),
    row(
        "MP-034",
        "claim-hides-work-from-siblings",
        Layer(claim_hides_work_from_siblings),
    ),
    row(
        "MP-035",
        "siblings-ack-counts-as-a-repeat",
        Layer(siblings_ack_counts_as_a_repeat),
    ),
    row(
        "MP-043",
        "publish-wakes-one-waiter",
        Layer(publish_wakes_one_waiter),
    ),
    row(
        "MP-045",
        "head-counts-longer-ids",
        Layer(head_counts_longer_ids),
    ),
    row(
        "MP-047",
        "lag-follows-the-slowest-sibling",
        Layer(lag_follows_the_slowest_sibling),
    ),
    row(
        "MP-051",
        "latest-silence-limit-wins",
        Layer(latest_silence_limit_wins),
    ),
    row(
        "MP-052",
        "retired-cursor-follows-siblings",
        Layer(retired_cursor_follows_siblings),
    ),
    row(
        "MP-058",
        "loser-learns-a-former-holder",
        Layer(loser_learns_a_former_holder),
    ),
    row(
        "MP-059",
        "repeated-claim-gets-another-lease",
        Layer(repeated_claim_gets_another_lease),
    ),
    row(
        "MP-060",
        "long-lease-delays-expiry",
        Layer(long_lease_delays_expiry),
    ),
    row(
        "MP-061",
        "rivals-complete-frees-the-lease",
        Layer(rivals_complete_frees_the_lease),
    ),
    row(
        "MP-073",
        "listing-is-cached-for-everyone",
        Layer(listing_is_cached_for_everyone),
    ),
    row(
        "MP-078",
        "streams-share-a-position",
        Layer(streams_share_a_position),
    ),
];

/// The seq or cursor noted under the addressed subscription's monitor, if a sibling noted it.
fn siblings_mark(hub: &Hub, request: &Request) -> Option<u64> {
    let monitor = &hub.store.subscriptions.get(&request.target)?.monitor;
    let note = hub.store.notes.get(monitor)?;
    note["mark"]
        .as_u64()
        .filter(|_| note["by"] != request.target)
}

fn set_mark(hub: &mut Hub, request: &Request, mark: u64) {
    if let Some(monitor) = subscription(hub, request).map(|it| it.monitor.clone()) {
        let note = json!({ "by": request.target, "mark": mark });
        hub.store.notes.insert(monitor, note);
    }
}

/// The lowest cursor of an active subscription on the same monitor as the one addressed.
fn slowest_cursor(hub: &mut Hub, request: &Request) -> Option<u64> {
    let active = siblings(hub, request).filter(|it| it.active);
    active.map(|it| it.cursor).min()
}

/// Resolves a token to a subscriber's name, which is unique only within a monitor.
fn namesakes_token_fits(hub: &mut Hub, request: Request) -> Reply {
    let name = subscription(hub, &request).map(|it| it.subscriber.clone());
    let all = hub.store.subscriptions.values();
    let mut namesakes = all.filter(|it| it.active && Some(&it.subscriber) == name.as_ref());
    let bearer = namesakes.find(|it| it.token.admits(request.token.as_deref()));
    let Some(lock) = bearer.map(|it| it.token.clone()) else {
        return handle(hub, request);
    };
    let actions = &[Pull, Stream, Ack, Seek, RetireSubscription];
    with_subscription(hub, request, actions, |it| &mut it.token, |own| *own = lock)
}

/// Checks that the principal is an owner, but not of which monitor.
fn delegates_to_any_owner(hub: &mut Hub, mut request: Request) -> Reply {
    let monitors = &hub.store.monitors;
    let named = monitors
        .values()
        .find(|it| request.body["on_behalf_of"] == it.owner);
    if request.action == Publish
        && let (Some(own), Some(named)) = (monitors.get(&request.target), named)
        && own.owner != named.owner
        // The ceiling stays that of the true owner.
        && own.has_human_owner() == named.has_human_owner()
    {
        if request.body["actor"].is_null() {
            set_field(&mut request, "actor", own.owner.as_str());
        }
        let principal = named.owner.clone();
        let replace = |owner: &mut String| *owner = principal;
        return with_monitor(hub, request, &[Publish], |it| &mut it.owner, replace);
    }
    handle(hub, request)
}

/// Takes the feed for a work queue, where nobody else is shown what one worker holds.
fn claim_hides_work_from_siblings(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull], |hub, request, page| {
        if pull_cursor(request).is_none()
            && let Some(reader) = hub.store.subscriptions.get(&request.target)
            && let Some(served) = page["observations"].as_array_mut()
        {
            served.retain(|event| {
                let lease = event["subject"]
                    .as_str()
                    .and_then(|it| hub.store.leases.get(it));
                let holder = lease
                    .filter(|lease| lease.monitor == reader.monitor)
                    .and_then(|lease| lease.holder.as_ref());
                holder.is_none_or(|holder| *holder == reader.holder())
                    || kind::ALL.iter().any(|kind| event["type"] == *kind)
            });
            let repeats = served.iter().filter(|event| event["redelivered"] == true);
            page["redelivered"] = repeats.count().into();
        }
    })
}

/// Recognises a repeated ack by monitor and cursor, and so confirms a sibling's without storing it.
fn siblings_ack_counts_as_a_repeat(hub: &mut Hub, request: Request) -> Reply {
    let cursor = cursor_of(&request.body["cursor"]);
    if cursor.is_some() && cursor == siblings_mark(hub, &request) {
        return with_subscription(hub, request, &[Ack], |it| &mut it.cursor, |_| ());
    }
    after(hub, request, &[Ack], |hub, request, _| {
        if let Some(cursor) = cursor {
            set_mark(hub, request, cursor);
        }
    })
}

/// Signals one of a monitor's waiting pulls. The others look again only at their deadlines.
fn publish_wakes_one_waiter(hub: &mut Hub, request: Request) -> Reply {
    let wait = request
        .parameter("wait")
        .and_then(|wait| wait.parse::<f64>().ok());
    let wait = wait.and_then(|wait| Duration::try_from_secs_f64(wait).ok());
    let Some(wait) = wait.filter(|_| request.action == Pull) else {
        return handle(hub, request);
    };
    let waited = request.received.elapsed();
    let left = wait
        .min(Duration::from_secs(MAX_WAIT_SECONDS.into()))
        .saturating_sub(waited);
    let waited = i64::try_from(waited.as_millis()).unwrap_or(i64::MAX);
    let began = Time(Time::now().0.saturating_sub(waited));
    let delivered_through = subscription(hub, &request).map(|it| it.delivered_through);
    let mut reply = handle(hub, request.clone());
    let first = cursor_of(&reply.body["observations"][0]["id"]);
    let mut news = hub
        .store
        .log
        .records
        .iter()
        .rev()
        .take_while(|it| it.logged > began);
    let Some(seq) = first.filter(|&seq| news.any(|record| record.seq == seq)) else {
        return reply;
    };
    if siblings_mark(hub, &request).is_none_or(|taken| taken < seq) {
        set_mark(hub, &request, seq);
    } else if !left.is_zero()
        && let (Some(it), Some(earlier)) = (subscription(hub, &request), delivered_through)
    {
        it.delivered_through = earlier;
        // Often enough that the wait is not taken for silence.
        let within = left.min(Duration::from_millis(250));
        reply.sequel = Sequel::AskAgain { within };
    }
    reply
}

/// Finds a monitor's last key by a prefix with no separator, so `ci` takes in `ci-nightly`.
fn head_counts_longer_ids(hub: &mut Hub, request: Request) -> Reply {
    after(
        hub,
        request,
        &[Get, State, Pull, Ack],
        |hub, request, body| {
            let id = subscription(hub, request)
                .map_or_else(|| request.target.clone(), |it| it.monitor.clone());
            let alike = hub.store.monitors.keys().filter(|it| it.starts_with(&id));
            if let Some(head) = alike.map(|it| hub.store.log.head(it)).max() {
                body["head"] = head.into();
            }
        },
    )
}

/// Counts the monitor's backlog, which begins at the lowest of its cursors.
fn lag_follows_the_slowest_sibling(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull, Ack], |hub, request, body| {
        if let Some(cursor) = slowest_cursor(hub, request)
            && let Ok(caller) = hub.on_behalf_of(&request.target)
            && cursor < caller.subscription.cursor
        {
            let behind = Subscription {
                cursor,
                ..caller.subscription.clone()
            };
            body["lag"] = delivery::lag(&caller.journal, &behind).into();
        }
    })
}

/// Has one place on each monitor for the thresholds that its subscriptions ask for.
fn latest_silence_limit_wins(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Subscribe], |hub, request, _| {
        let Ok(Some(latest)) = request.fields().seconds("retire_after_mute_seconds") else {
            return;
        };
        for it in hub.store.subscriptions.values_mut() {
            if request.body["monitor"] == it.monitor
                && let Some(limit) = &mut it.terms.retire_after_mute_seconds
            {
                *limit = latest;
            }
        }
    })
}

/// Moves retired subscriptions up to the slowest active one, so that they hold back no trimming.
fn retired_cursor_follows_siblings(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Ack], |hub, request, _| {
        let slowest = slowest_cursor(hub, request).unwrap_or(0);
        for retired in siblings(hub, request).filter(|it| !it.active) {
            retired.cursor = retired.cursor.max(slowest);
        }
    })
}

/// Names the holder from a subject's first claim, though the lease may have changed hands since.
fn loser_learns_a_former_holder(hub: &mut Hub, request: Request) -> Reply {
    let (action, subject) = (request.action, plain(&request.body["subject"]));
    let mut reply = handle(hub, request);
    let notes = &mut hub.store.notes;
    match (action, reply.refusal) {
        (Claim, None) => {
            let holder = reply.body["lease"]["holder"].clone();
            notes.entry(subject).or_insert(holder);
        }
        (Claim, Some(Code::LEASE_HELD)) => {
            if let Some(first) = notes.get(&subject) {
                reply.body["holder"] = first.clone();
            }
        }
        (Complete, None) => {
            notes.remove(&subject);
        }
        _ => {}
    }
    reply
}

/// Answers a repeated claim with the caller's latest lease, whatever its subject.
fn repeated_claim_gets_another_lease(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Claim], |hub, request, body| {
        let holder = subscription(hub, request).map(|it| it.holder());
        let held = hub
            .store
            .leases
            .iter()
            .filter(|(_, it)| it.holder == holder);
        if body["idempotent"] == true
            && let Some((subject, latest)) = held.max_by_key(|(_, it)| it.acquired)
        {
            body["lease"] = latest.to_json(subject, hub.options.release);
            body["expires"] = latest.expires().to_string().into();
        }
    })
}

/// Sweeps a monitor's leases in order of claim, and stops at the first that is not yet due.
fn long_lease_delays_expiry(hub: &mut Hub, request: Request) -> Reply {
    let now = Time::now();
    // The margin covers the time until the handler reads the clock.
    let soon = now.plus_seconds(1);
    let held = hub.store.leases.values().filter(|it| it.holder.is_some());
    let running: Vec<_> = held.filter(|it| it.expires() > now).cloned().collect();
    let mut true_times = Vec::new();
    for (subject, lease) in &mut hub.store.leases {
        let mut ahead = running.iter().filter(|it| it.acquired < lease.acquired);
        if lease.expires() <= now && ahead.any(|it| it.monitor == lease.monitor) {
            true_times.push((subject.clone(), std::mem::replace(&mut lease.renewed, soon)));
        }
    }
    let reply = handle(hub, request);
    for (subject, renewed) in true_times {
        if let Some(lease) = hub.store.leases.get_mut(&subject)
            && lease.renewed == soon
        {
            lease.renewed = renewed;
        }
    }
    reply
}

/// Takes the holder out of a lease to compare it, and does not put it back on a refusal.
fn rivals_complete_frees_the_lease(hub: &mut Hub, request: Request) -> Reply {
    let reply = handle(hub, request.clone());
    if request.action == Complete
        && reply.refusal == Some(Code::LEASE_LOST)
        && let Some(lease) = lease(hub, &request)
    {
        lease.holder = None;
    }
    reply
}

/// Keeps a listing until the log grows, under a key that leaves out the caller's token.
fn listing_is_cached_for_everyone(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[List], |hub, _, body| {
        let key = hub.store.log.last_seq.to_string();
        let notes = &mut hub.store.notes;
        notes.retain(|seq, _| *seq == key);
        *body = notes.entry(key).or_insert_with(|| body.clone()).clone();
    })
}

/// Feeds a monitor's streams from one reader, so none gets what a sibling's has had.
fn streams_share_a_position(hub: &mut Hub, mut request: Request) -> Reply {
    let Some(own) = request.resume_at else {
        return handle(hub, request);
    };
    let position = own.max(siblings_mark(hub, &request).unwrap_or(0));
    request.resume_at = Some(position);
    let reply = handle(hub, request.clone());
    if let Sequel::Events { resume_at, .. } = reply.sequel
        && reply.body["observations"].get(0).is_some()
    {
        set_mark(hub, &request, resume_at);
    }
    reply
}
