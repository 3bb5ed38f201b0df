//! Mistakes that depend on what came before: an earlier request, a wait, or a restart.

use serde_json::{Value, json};

use super::Flaw::{AtStart, Layer, Unsaved};
use super::Mutant;
use super::leases::lease;
use super::memory::noting_lease;
use super::table::row;
use super::tamper::{
    after, after_sweep, edit_logged, noting, rehearse, set_field, with_subscription,
};
use crate::fields::{cursor_of, plain};
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::methods::monitors::diff;
use crate::methods::subscriptions::namesake;
use crate::model::filter::Filter;
use crate::model::monitor::Phase;
use crate::model::token::{self, Digest};
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

/// More mutants whose mistake shows only later, beside those of [`MEMORY`](super::MEMORY).
///
/// One with `restart` in its name needs `--state` and a restart. `attestation-lost-on-restart`
/// needs `--registration-token` too.
pub const HISTORY: &[Mutant] = &[
    row(
        "MP-021",
        "attestation-lost-on-restart",
        AtStart(attestation_lost),
    ),
    row(
        "MP-022",
        "repeated-refusal-is-unlogged",
        Layer(repeated_refusal_is_unlogged),
    ),
    row(
        "MP-034",
        "inline-filter-sticks",
        Layer(inline_filter_sticks),
    ),
    row("MP-034", "ack-undoes-the-seek", Layer(ack_undoes_the_seek)),
    row(
        "MP-050",
        "stated-time-lost-on-restart",
        AtStart(stated_time_lost),
    ),
    row(
        "MP-050",
        "completion-lost-on-restart",
        Unsaved(note_the_lease, restore_the_lease),
    ),
    row(
        "MP-050",
        "resume-lost-on-restart",
        Unsaved(note_the_pause, restore_the_pause),
    ),
    row(
        "MP-051",
        "silence-limit-lost-on-restart",
        AtStart(silence_limit_lost),
    ),
    row(
        "MP-052",
        "revival-changes-the-id",
        Layer(revival_changes_the_id),
    ),
    row(
        "MP-054",
        "old-token-outlives-resubscribing",
        Layer(old_token_outlives_resubscribing),
    ),
    row(
        "MP-063",
        "only-first-renewal-extends",
        Layer(only_first_renewal_extends),
    ),
    row(
        "MP-066",
        "diff-is-against-the-first-version",
        Layer(diff_is_against_the_first_version),
    ),
    row(
        "MP-069",
        "retired-id-is-reusable",
        Layer(retired_id_is_reusable),
    ),
    row("MP-071", "ages-stand-still", Layer(ages_stand_still)),
    row(
        "MP-073",
        "once-public-stays-listed",
        Layer(once_public_stays_listed),
    ),
];

/// Loads a monitor as it would create one, with no registration token to show.
fn attestation_lost(hub: &mut Hub) {
    for monitor in hub.store.monitors.values_mut() {
        monitor.attested = false;
    }
}

/// Folds a run of refusals with one code into the first, though their inputs differ.
fn repeated_refusal_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    if request.action != Publish {
        return handle(hub, request);
    }
    let latest = hub.store.log.since(&request.target, 0).next_back();
    let earlier = latest
        .filter(|record| record.kind == kind::REJECTED && !record.published)
        .and_then(|record| Some((record.seq, record.fields.get("payload")?["code"].clone())));
    let mut reply = handle(hub, request);
    if let Some((seq, code)) = earlier
        && reply.body["code"] == code
        && let Some(repeat) = reply.body["rejected_seq"].as_u64()
    {
        hub.store.log.records.retain(|record| record.seq != repeat);
        reply.body["rejected_seq"] = seq.into();
    }
    reply
}

/// Adds a pull's conditions to the stored filter itself, not to a copy.
fn inline_filter_sticks(hub: &mut Hub, request: Request) -> Reply {
    let reply = handle(hub, request.clone());
    if request.action == Pull
        && reply.refusal.is_none()
        && reply.sequel == Sequel::Done
        && let Ok(caller) = hub.on_behalf_of(&request.target)
        && let Ok(inline) = Filter::inline(&request.query, || caller.journal.known_types())
    {
        for stored in &mut caller.subscription.terms.filters {
            for (key, condition) in inline.0.clone() {
                stored.0.entry(key).or_insert(condition);
            }
        }
    }
    reply
}

/// Commits the highest cursor ever acknowledged, a mark that a seek does not lower.
fn ack_undoes_the_seek(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Ack
        && let Some(highest) = hub.store.notes.get(&request.target).and_then(Value::as_u64)
        && cursor_of(&request.body["cursor"]).is_some_and(|cursor| cursor < highest)
        && rehearse(hub, &request).refusal.is_none()
    {
        set_field(&mut request, "cursor", highest);
    }
    after(hub, request, &[Ack], |hub, request, body| {
        let notes = &mut hub.store.notes;
        notes.insert(request.target.clone(), body["cursor"].clone());
    })
}

/// The stored form of an observation has one time, which is that of writing it.
fn stated_time_lost(hub: &mut Hub) {
    for record in &mut hub.store.log.records {
        record.time = record.logged.to_string();
    }
}

/// Saves by writing every lease that it has, which deletes no completed one.
fn note_the_lease(hub: &mut Hub, request: Request) -> Reply {
    let earlier = json!(lease(hub, &request));
    noting_lease(hub, request, Complete, earlier)
}

fn restore_the_lease(hub: &mut Hub, subject: &str, note: Value) {
    if let Ok(lease) = serde_json::from_value(note) {
        hub.store.leases.insert(subject.into(), lease);
    }
}

/// Saves the flag of a pause only while it is set, so that nothing ever clears it.
fn note_the_pause(hub: &mut Hub, request: Request) -> Reply {
    noting(hub, request, &[Pause], true.into())
}

fn restore_the_pause(hub: &mut Hub, id: &str, _: Value) {
    if let Some(monitor) = hub.store.monitors.get_mut(id)
        && monitor.phase == Phase::Live
    {
        monitor.phase = Phase::Paused;
    }
}

/// Keeps a subscription's own threshold only in its timer, and sets new timers from the default.
fn silence_limit_lost(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.terms.retire_after_mute_seconds = None;
    }
}

/// Keeps a retired subscription's cursor, but hands it to a subscription made anew.
fn revival_changes_the_id(hub: &mut Hub, request: Request) -> Reply {
    if request.action != Subscribe {
        return handle(hub, request);
    }
    after_sweep(hub, |hub| {
        if let Some(mut revived) = namesake(hub, &request).filter(|it| !it.active).cloned()
            && rehearse(hub, &request).refusal.is_none()
            && let Ok(id) = token::fresh_id("sub-", &hub.store.subscriptions)
        {
            hub.store.subscriptions.remove(&revived.id);
            revived.id.clone_from(&id);
            hub.store.subscriptions.insert(id, revived);
        }
        handle(hub, request)
    })
}

/// Subscribing again adds the new token to an index, from which only a renewal removes any.
fn old_token_outlives_resubscribing(hub: &mut Hub, request: Request) -> Reply {
    let note = hub.store.notes.get(&request.target).cloned();
    let old = note.and_then(|note| serde_json::from_value::<Digest>(note).ok());
    if let Some(lock) = old.filter(|lock| lock.admits(request.token.as_deref())) {
        let actions = &[
            Pull, Stream, Ack, Seek, Claim, RenewLease, Complete, Release, Reject,
        ];
        return with_subscription(hub, request, actions, |it| &mut it.token, |own| *own = lock);
    }
    let replaced = namesake(hub, &request).map(|it| (it.id.clone(), json!(it.token)));
    after(
        hub,
        request,
        &[Subscribe, RenewSubscription],
        |hub, request, _| {
            if request.action == Subscribe {
                hub.store.notes.extend(replaced);
            } else {
                hub.store.notes.remove(&request.target);
            }
        },
    )
}

/// A renewal cancels the claim's timer, but never that of an earlier renewal.
fn only_first_renewal_extends(hub: &mut Hub, request: Request) -> Reply {
    let was_renewed = hub
        .store
        .notes
        .contains_key(&plain(&request.body["subject"]));
    if request.action != RenewLease || !was_renewed {
        return noting_lease(hub, request, RenewLease, true.into());
    }
    let earlier = lease(hub, &request).cloned();
    after(hub, request, &[RenewLease], |hub, request, _| {
        if let (Some(lease), Some(earlier)) = (lease(hub, request), earlier)
            && earlier.expires() < lease.expires()
        {
            *lease = earlier;
        }
    })
}

/// Copies a monitor's settings once, to compare with, and never refreshes the copy.
fn diff_is_against_the_first_version(hub: &mut Hub, request: Request) -> Reply {
    let note = hub.store.notes.get(&request.target).cloned();
    let Some(mut first) = note.filter(|_| request.action == Update) else {
        let monitor = hub.store.monitors.get(&request.target);
        let earlier = json!(monitor.map(|it| it.to_json(0)));
        return noting(hub, request, &[Update], earlier);
    };
    edit_logged(hub, request, |logged| {
        let records = logged.iter_mut().filter(|it| it.kind == kind::CONFIGURED);
        for payload in records.filter_map(|record| record.fields.get_mut("payload")) {
            for no_setting in ["head", "active"] {
                first[no_setting] = payload["after"][no_setting].clone();
            }
            payload["diff"] = diff(&first, &payload["after"]).into();
        }
    })
}

/// Looks for a duplicate only among the monitors that are not retired.
fn retired_id_is_reusable(hub: &mut Hub, request: Request) -> Reply {
    let id = request.body["id"]
        .as_str()
        .filter(|_| request.action == Create);
    let monitor = id.and_then(|id| hub.store.monitors.get(id));
    let Some(retired) = monitor.filter(|it| it.phase == Phase::Retired).cloned() else {
        return handle(hub, request);
    };
    after_sweep(hub, |hub| {
        hub.store.monitors.remove(&retired.id);
        let reply = handle(hub, request);
        // A refusal leaves the place empty.
        hub.store
            .monitors
            .entry(retired.id.clone())
            .or_insert(retired);
        reply
    })
}

/// Works out the ages of a monitor's observations when its log grows, not when they are read.
fn ages_stand_still(hub: &mut Hub, request: Request) -> Reply {
    let log = hub.store.log.since(&request.target, 0);
    let grew = log
        .rev()
        .find(|it| it.kind != kind::STATE)
        .map(|it| it.logged);
    after(hub, request, &[State], |hub, _, state| {
        let missed = grew.map_or(0, |grew| hub.now.seconds_since(grew));
        for name in ["since_last_observation_s", "since_last_source_contact_s"] {
            if let Some(age) = state["ages"][name].as_i64() {
                state["ages"][name] = (age - missed).max(0).into();
            }
        }
    })
}

/// Lists from an index of public monitors, out of which no patch takes one.
fn once_public_stays_listed(hub: &mut Hub, request: Request) -> Reply {
    let monitor = hub.store.monitors.get(&request.target);
    if monitor.is_some_and(|it| it.settings.visibility == "public") {
        return noting(hub, request, &[Update], true.into());
    }
    after(hub, request, &[List], |hub, request, body| {
        let listed = hub.store.monitors.values().filter(|it| {
            it.is_visible_to(request.token.as_deref()) || hub.store.notes.contains_key(&it.id)
        });
        body["monitors"] = listed
            .map(|it| it.to_json(hub.store.log.head(&it.id)))
            .collect();
    })
}
