//! Mistakes in state that has to last: over a restart, through a compaction, and as time passes.

use serde_json::{Value, json};

use super::Flaw::{AtStart, Layer, Unsaved};
use super::Mutant;
use super::table::row;
use super::tamper::{after, noting, subscription, with_subscription};
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::methods::expiry;
use crate::model::filter::Filter;
use crate::model::monitor::Phase;
use crate::model::time::Time;
use crate::routes::Action::*;

/// Mutants whose mistake shows only later, beside those of [`MUTANTS`](super::MUTANTS).
///
/// One with `restart` in its name needs `--state` and a restart. One with `compaction` or `floor`
/// needs `--allow-admin`.
pub const LASTING: &[Mutant] = &[
    row(
        "MP-040",
        "deliveries-lost-on-restart",
        AtStart(deliveries_lost),
    ),
    row("MP-048", "floor-lost-on-restart", AtStart(floor_lost)),
    row("MP-050", "pause-lost-on-restart", AtStart(pause_lost)),
    row(
        "MP-050",
        "retirement-lost-on-restart",
        AtStart(retirement_lost),
    ),
    row("MP-050", "filter-lost-on-restart", AtStart(filter_lost)),
    row("MP-050", "leases-lost-on-restart", AtStart(leases_lost)),
    row(
        "MP-050",
        "update-lost-on-restart",
        Unsaved(note_the_settings, restore_the_settings),
    ),
    row(
        "MP-050",
        "seek-lost-on-restart",
        Unsaved(note_the_highest_cursor, restore_the_cursor),
    ),
    row(
        "MP-056",
        "restart-widens-the-grant",
        AtStart(grant_is_widened),
    ),
    row(
        "MP-060",
        "restart-extends-leases",
        AtStart(leases_are_extended),
    ),
    row("MP-064", "attempts-lost-on-restart", AtStart(attempts_lost)),
    row(
        "MP-035",
        "compaction-rewinds-cursors",
        Layer(compaction_rewinds_cursors),
    ),
    row(
        "MP-036",
        "compaction-drops-one-too-many",
        Layer(compaction_drops_one_too_many),
    ),
    row(
        "MP-058",
        "compaction-frees-leases",
        Layer(compaction_frees_leases),
    ),
    row("MP-053", "renewing-is-silence", Layer(renewing_is_silence)),
    row(
        "MP-055",
        "silent-worker-keeps-leases",
        Layer(silent_worker_keeps_leases),
    ),
];

/// Keeps the mark of what has been handed out only in memory.
fn deliveries_lost(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.delivered_through = 0;
    }
}

/// Saves the shortened log, but not where it was cut.
fn floor_lost(hub: &mut Hub) {
    hub.store.log.compacted_through = 0;
}

/// Starts every monitor that is not retired.
fn pause_lost(hub: &mut Hub) {
    for monitor in hub.store.monitors.values_mut() {
        if monitor.phase == Phase::Paused {
            monitor.phase = Phase::Live;
        }
    }
}

/// A retired subscription is saved for its cursor, and loaded like any other.
fn retirement_lost(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        if !subscription.active {
            subscription.active = true;
            subscription.last_heard = hub.now;
        }
    }
}

/// Holds a subscription's filter in a compiled form that is not saved.
fn filter_lost(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.terms.filters = vec![Filter::default()];
    }
}

/// Takes a restart to mean that the workers are gone too.
fn leases_lost(hub: &mut Hub) {
    for lease in hub.store.leases.values_mut() {
        lease.holder = None;
    }
}

/// Saves a monitor's settings when it is created, but not when they are patched.
fn note_the_settings(hub: &mut Hub, request: Request) -> Reply {
    let monitor = hub.store.monitors.get(&request.target);
    let earlier = json!(monitor.map(|monitor| (&monitor.settings, monitor.version)));
    noting(hub, request, &[Update], earlier)
}

fn restore_the_settings(hub: &mut Hub, id: &str, note: Value) {
    if let Some(monitor) = hub.store.monitors.get_mut(id)
        && let Ok(earlier) = serde_json::from_value(note)
    {
        (monitor.settings, monitor.version) = earlier;
    }
}

/// Saves a cursor only when it rises, which is right for an ack alone.
fn note_the_highest_cursor(hub: &mut Hub, request: Request) -> Reply {
    let cursor = subscription(hub, &request).map(|it| it.cursor);
    after(hub, request, &[Seek], |hub, request, _| {
        let note = hub.store.notes.entry(request.target.clone()).or_default();
        *note = note.as_u64().max(cursor).into();
    })
}

fn restore_the_cursor(hub: &mut Hub, id: &str, note: Value) {
    if let Some(subscription) = hub.store.subscriptions.get_mut(id) {
        subscription.cursor = subscription.cursor.max(note.as_u64().unwrap_or(0));
    }
}

/// Loads a subscription with its monitor's capabilities, which have the same name as its own.
fn grant_is_widened(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        if let Some(monitor) = hub.store.monitors.get(&subscription.monitor) {
            subscription.terms.capabilities = monitor.capabilities.clone();
        }
    }
}

/// Saves a lease's duration, and sets a new timer for all of it.
fn leases_are_extended(hub: &mut Hub) {
    for lease in hub.store.leases.values_mut() {
        lease.renewed = hub.now;
    }
}

/// Saves only the leases that are held or dead, though a free one carries the count.
fn attempts_lost(hub: &mut Hub) {
    let leases = &mut hub.store.leases;
    leases.retain(|_, lease| lease.holder.is_some() || lease.dead_letter);
}

/// Means to keep cursors at or above the new floor, but takes the lesser of the two.
fn compaction_rewinds_cursors(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Compact], |hub, _, _| {
        let floor = hub.store.log.floor();
        for subscription in hub.store.subscriptions.values_mut() {
            subscription.cursor = subscription.cursor.min(floor);
        }
    })
}

/// Reports the right floor, but keeps only what lies above it.
fn compaction_drops_one_too_many(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Compact], |hub, _, _| {
        let floor = hub.store.log.floor();
        hub.store.log.records.retain(|record| record.seq > floor);
    })
}

/// Rebuilds the leases from the retained log, where an early claim no longer is.
fn compaction_frees_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Compact], |hub, _, _| {
        let records = hub.store.log.records.iter();
        let payloads = records.filter_map(|record| record.fields.get("payload"));
        let claims: Vec<_> = payloads.filter(|it| it["action"] == "claim").collect();
        for (subject, lease) in &mut hub.store.leases {
            if !claims.iter().any(|claim| claim["subject"] == *subject) {
                lease.holder = None;
            }
        }
    })
}

/// Takes a renewal for no more than a change of token.
fn renewing_is_silence(hub: &mut Hub, request: Request) -> Reply {
    with_subscription(
        hub,
        request,
        &[RenewSubscription],
        |it| &mut it.last_heard,
        |_| (),
    )
}

/// Frees leases when a subscription asks to retire, but not when it is retired for silence.
fn silent_worker_keeps_leases(hub: &mut Hub, request: Request) -> Reply {
    // Sweeping with the leases out of sight leaves the handler nobody to retire.
    let leases = std::mem::take(&mut hub.store.leases);
    hub.now = Time::now();
    let swept = expiry::sweep(hub);
    hub.store.leases = leases;
    swept.map_or_else(Reply::from, |()| handle(hub, request))
}
