//! Mistakes in what a server remembers: after a restart, after a later request, and after a wait.

use serde_json::{Value, json};

use super::Flaw::{AtStart, Layer, Unsaved};
use super::Mutant;
use super::leases::lease;
use super::table::row;
use super::tamper::{after, after_sweep, noting, rehearse, subscription, with_monitor};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::methods::subscriptions::namesake;
use crate::model::monitor::Phase;
use crate::model::time::Time;
use crate::routes::Action::{self, *};

/// More mutants whose mistake shows only later, beside those of [`LASTING`](super::LASTING).
///
/// One with `restart` in its name needs `--state` and a restart. `compaction-lowers-the-floor` and
/// `subjects-lost-on-restart` need `--allow-admin`. Those of MP-082 and MP-084 need
/// `--release 0.2.0`.
pub const MEMORY: &[Mutant] = &[
    row(
        "MP-013",
        "publish-keeps-the-first-horizon",
        Layer(publish_keeps_the_first_horizon),
    ),
    row(
        "MP-040",
        "ack-forgets-later-deliveries",
        Layer(ack_forgets_later_deliveries),
    ),
    row(
        "MP-048",
        "compaction-lowers-the-floor",
        Layer(compaction_lowers_the_floor),
    ),
    row(
        "MP-050",
        "subscribe-token-lost-on-restart",
        AtStart(subscribe_token_lost),
    ),
    row(
        "MP-050",
        "supersedes-lost-on-restart",
        AtStart(supersedes_lost),
    ),
    row(
        "MP-050",
        "lease-renewal-lost-on-restart",
        Unsaved(note_the_term, restore_the_term),
    ),
    row(
        "MP-050",
        "release-lost-on-restart",
        Unsaved(note_the_holder, restore_the_holder),
    ),
    row(
        "MP-051",
        "revived-reader-never-retires",
        Layer(revived_reader_never_retires),
    ),
    row(
        "MP-052",
        "silence-forgets-the-cursor",
        Layer(silence_forgets_the_cursor),
    ),
    row(
        "MP-060",
        "renewed-lease-never-expires",
        Layer(renewed_lease_never_expires),
    ),
    row(
        "MP-064",
        "expiry-forgets-attempts",
        Layer(expiry_forgets_attempts),
    ),
    row(
        "MP-067",
        "update-ends-the-pause",
        Layer(update_ends_the_pause),
    ),
    row(
        "MP-068",
        "retired-monitor-restarts-paused",
        AtStart(retired_becomes_paused),
    ),
    row(
        "MP-082",
        "dead-letter-lost-on-restart",
        AtStart(dead_letter_lost),
    ),
    row("MP-084", "subjects-lost-on-restart", AtStart(subjects_lost)),
];

/// Handles a request. If it is a successful `action`, `earlier` is noted under its subject, unless
/// an older note is there. A new acquisition of the subject drops the note.
pub(super) fn noting_lease(
    hub: &mut Hub,
    request: Request,
    action: Action,
    earlier: Value,
) -> Reply {
    after(hub, request, &[action, Claim], |hub, request, body| {
        let subject = plain(&request.body["subject"]);
        if request.action == action {
            hub.store.notes.entry(subject).or_insert(earlier);
        } else if body["idempotent"] == false {
            hub.store.notes.remove(&subject);
        }
    })
}

/// Builds a monitor's envelope when it is created, and not again when it is patched.
fn publish_keeps_the_first_horizon(hub: &mut Hub, request: Request) -> Reply {
    match hub.store.notes.get(&request.target).map(plain) {
        Some(first) => with_monitor(
            hub,
            request,
            &[Publish],
            |it| &mut it.settings.horizon,
            |horizon| *horizon = first,
        ),
        None => {
            let monitor = hub.store.monitors.get(&request.target);
            let earlier = json!(monitor.map(|it| &it.settings.horizon));
            noting(hub, request, &[Update], earlier)
        }
    }
}

/// Empties the list of what is in flight, even if the ack covers only part of it.
fn ack_forgets_later_deliveries(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Ack], |hub, request, _| {
        if let Some(it) = subscription(hub, request) {
            it.delivered_through = it.delivered_through.min(it.cursor.saturating_sub(1));
        }
    })
}

/// Sets the floor from the latest compaction, though an earlier one may have cut deeper.
fn compaction_lowers_the_floor(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Compact], |hub, request, body| {
        let log = &mut hub.store.log;
        if let Some(upto_seq) = request.body["upto_seq"].as_u64() {
            log.compacted_through = log.compacted_through.min(upto_seq);
            body["retention_floor"] = log.floor().into();
        }
    })
}

/// Saves a monitor's owner token, but not its second, optional one.
fn subscribe_token_lost(hub: &mut Hub) {
    for monitor in hub.store.monitors.values_mut() {
        monitor.subscribe_token = None;
    }
}

/// The stored form of an observation has no place for the one that it corrects.
fn supersedes_lost(hub: &mut Hub) {
    for record in &mut hub.store.log.records {
        record.provenance.supersedes = None;
    }
}

/// Takes a renewal for a heartbeat, too frequent to be worth a write.
fn note_the_term(hub: &mut Hub, request: Request) -> Reply {
    let earlier = json!(lease(hub, &request).map(|it| (it.renewed, it.duration_seconds)));
    noting_lease(hub, request, RenewLease, earlier)
}

fn restore_the_term(hub: &mut Hub, subject: &str, note: Value) {
    if let Some(lease) = hub.store.leases.get_mut(subject)
        && let Ok(earlier) = serde_json::from_value(note)
    {
        (lease.renewed, lease.duration_seconds) = earlier;
    }
}

/// Saves a released lease with an update that skips null members.
fn note_the_holder(hub: &mut Hub, request: Request) -> Reply {
    let earlier = json!(lease(hub, &request).map(|it| &it.holder));
    noting_lease(hub, request, Release, earlier)
}

fn restore_the_holder(hub: &mut Hub, subject: &str, note: Value) {
    if let Some(lease) = hub.store.leases.get_mut(subject) {
        lease.holder = note.as_str().map(String::from);
    }
}

/// Sets a timer of silence for a new subscription, but not for one that comes out of retirement.
fn revived_reader_never_retires(hub: &mut Hub, request: Request) -> Reply {
    for id in hub.store.notes.keys() {
        if let Some(revived) = hub.store.subscriptions.get_mut(id) {
            revived.last_heard = Time::now();
        }
    }
    after_sweep(hub, |hub| {
        let retired = namesake(hub, &request).filter(|it| !it.active);
        let id = retired.map(|it| it.id.clone());
        after(hub, request, &[Subscribe], |hub, _, _| {
            hub.store.notes.extend(id.map(|id| (id, true.into())));
        })
    })
}

/// Keeps the cursor of a subscription that asks to retire, but not of one retired for silence.
fn silence_forgets_the_cursor(hub: &mut Hub, request: Request) -> Reply {
    let active = hub.store.subscriptions.values().filter(|it| it.active);
    let were_active: Vec<_> = active.map(|it| it.id.clone()).collect();
    after_sweep(hub, |hub| {
        for it in hub.store.subscriptions.values_mut() {
            if !it.active && were_active.contains(&it.id) {
                it.cursor = 0;
            }
        }
        handle(hub, request)
    })
}

/// Renewing cancels a lease's timer, and sets no new one.
fn renewed_lease_never_expires(hub: &mut Hub, request: Request) -> Reply {
    // The margin covers the time until the handler reads the clock.
    let soon = Time::now().plus_seconds(1);
    let mut true_times = Vec::new();
    for (subject, lease) in &mut hub.store.leases {
        if hub.store.notes.contains_key(subject) && lease.expires() <= soon {
            true_times.push((subject.clone(), std::mem::replace(&mut lease.renewed, soon)));
        }
    }
    let reply = noting_lease(hub, request, RenewLease, true.into());
    for (subject, renewed) in true_times {
        if let Some(lease) = hub.store.leases.get_mut(&subject)
            && lease.renewed == soon
        {
            lease.renewed = renewed;
        }
    }
    reply
}

/// Keeps a lease under a key with a time to live, and its count of attempts goes with it.
fn expiry_forgets_attempts(hub: &mut Hub, request: Request) -> Reply {
    let mut held = hub.store.leases.clone();
    held.retain(|_, lease| lease.holder.is_some());
    after_sweep(hub, |hub| {
        let leases = &mut hub.store.leases;
        leases.retain(|subject, lease| lease.expires() > hub.now || !held.contains_key(subject));
        handle(hub, request)
    })
}

/// Applies a patch by starting the monitor anew with the changed settings.
fn update_ends_the_pause(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Update
        && rehearse(hub, &request).refusal.is_none()
        && let Some(monitor) = hub.store.monitors.get_mut(&request.target)
        && monitor.phase == Phase::Paused
    {
        monitor.phase = Phase::Live;
    }
    handle(hub, request)
}

/// Saves that a monitor is not active, but not why.
fn retired_becomes_paused(hub: &mut Hub) {
    for monitor in hub.store.monitors.values_mut() {
        if monitor.phase == Phase::Retired {
            monitor.phase = Phase::Paused;
        }
    }
}

/// Saves a lease's count of attempts, but keeps the set of dead letters only in memory.
fn dead_letter_lost(hub: &mut Hub) {
    for lease in hub.store.leases.values_mut() {
        lease.dead_letter = false;
    }
}

/// Keeps the published subjects through a compaction, but at a start reads them from the log.
fn subjects_lost(hub: &mut Hub) {
    hub.store.log.subjects.clear();
    hub.store.log.recover_subjects();
}
