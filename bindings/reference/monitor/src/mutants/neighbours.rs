//! Mistakes in keeping apart the monitors, subscriptions and leases that share a server.

use super::Flaw::Layer;
use super::Mutant;
use super::access::{grants_act_on_request, lists_private_monitors};
use super::table::row;
use super::tamper::{after, pull_cursor, subscription, with_monitor, with_subscription};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::monitor::Phase;
use crate::model::subscription::Subscription;
use crate::model::token::Digest;
use crate::routes::Action::*;

/// Mutants that let one tenant affect another, beside those of [`MUTANTS`](super::MUTANTS).
///
/// `owner-token-is-an-admin-token` shows only with `--allow-admin`.
pub const NEIGHBOURS: &[Mutant] = &[
    row("MP-004", "siblings-token-fits", Layer(siblings_token_fits)),
    row(
        "MP-005",
        "any-owner-token-fits",
        Layer(any_owner_token_fits),
    ),
    row(
        "MP-006",
        "owner-token-is-an-admin-token",
        Layer(owner_token_is_an_admin_token),
    ),
    row(
        "MP-029",
        "knows-other-monitors-types",
        Layer(knows_other_monitors_types),
    ),
    row("MP-034", "ack-moves-namesakes", Layer(ack_moves_namesakes)),
    row(
        "MP-042",
        "replay-reads-other-monitors",
        Layer(replay_reads_other_monitors),
    ),
    row(
        "MP-051",
        "pull-keeps-siblings-alive",
        Layer(pull_keeps_siblings_alive),
    ),
    row(
        "MP-057",
        "observe-is-always-granted",
        Layer(observe_is_always_granted),
    ),
    row(
        "MP-057",
        "any-owner-token-unlocks-the-grant",
        Layer(any_owner_token_unlocks_the_grant),
    ),
    row(
        "MP-058",
        "retiring-frees-siblings-leases",
        Layer(retiring_frees_siblings_leases),
    ),
    row(
        "MP-067",
        "resume-wakes-other-monitors",
        Layer(resume_wakes_other_monitors),
    ),
    row(
        "MP-071",
        "state-counts-other-monitors-readers",
        Layer(state_counts_other_monitors_readers),
    ),
    row(
        "MP-073",
        "any-owner-lists-private-monitors",
        Layer(any_owner_lists_private_monitors),
    ),
    row(
        "MP-075",
        "any-subscribe-token-fits",
        Layer(any_subscribe_token_fits),
    ),
];

/// The lock of the monitor, whichever it is, that the request's token owns.
fn owners_lock(hub: &Hub, request: &Request) -> Option<Digest> {
    let mut locks = hub.store.monitors.values().map(|it| &it.owner_token);
    locks
        .find(|lock| lock.admits(request.token.as_deref()))
        .cloned()
}

/// The subscriptions on the same monitor as the one addressed, itself included.
pub(super) fn siblings<'a>(
    hub: &'a mut Hub,
    request: &Request,
) -> impl Iterator<Item = &'a mut Subscription> {
    let monitor = subscription(hub, request).map(|it| it.monitor.clone());
    let all = hub.store.subscriptions.values_mut();
    all.filter(move |it| Some(&it.monitor) == monitor.as_ref())
}

/// Checks that the token belongs to the monitor, but not to which of its subscriptions.
fn siblings_token_fits(hub: &mut Hub, request: Request) -> Reply {
    let bearer = siblings(hub, &request).find(|it| it.token.admits(request.token.as_deref()));
    let Some(lock) = bearer.map(|it| it.token.clone()) else {
        return handle(hub, request);
    };
    let actions = &[Pull, Stream, Ack, Seek];
    with_subscription(hub, request, actions, |it| &mut it.token, |own| *own = lock)
}

/// Checks that the token is an owner's, but not whose.
fn any_owner_token_fits(hub: &mut Hub, request: Request) -> Reply {
    let Some(lock) = owners_lock(hub, &request) else {
        return handle(hub, request);
    };
    let actions = &[Update, Pause, Resume, RetireMonitor, Publish];
    with_monitor(
        hub,
        request,
        actions,
        |it| &mut it.owner_token,
        |own| *own = lock,
    )
}

/// Guards the admin routes as it does an owner's, though anyone can become an owner.
fn owner_token_is_an_admin_token(hub: &mut Hub, mut request: Request) -> Reply {
    if matches!(request.action, Compact | Snapshot) && owners_lock(hub, &request).is_some() {
        request.token.clone_from(&hub.options.admin_token);
    }
    handle(hub, request)
}

/// Keeps one list of declared types for the whole server.
fn knows_other_monitors_types(hub: &mut Hub, request: Request) -> Reply {
    let monitors = hub.store.monitors.values();
    let all = monitors.flat_map(|it| it.settings.types.clone()).collect();
    with_monitor(
        hub,
        request,
        &[Subscribe],
        |it| &mut it.settings.types,
        |own| *own = all,
    )
}

/// Commits a cursor by the subscriber's name, which is unique only within a monitor.
fn ack_moves_namesakes(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Ack], |hub, request, _| {
        let Some(acker) = subscription(hub, request).cloned() else {
            return;
        };
        for other in hub.store.subscriptions.values_mut() {
            if other.subscriber == acker.subscriber {
                other.cursor = other.cursor.max(acker.cursor);
            }
        }
    })
}

/// Replays a range of the shared log, and forgets to ask whose observations those are.
fn replay_reads_other_monitors(hub: &mut Hub, request: Request) -> Reply {
    let Some(start) = pull_cursor(&request) else {
        return handle(hub, request);
    };
    after(hub, request, &[Pull], |hub, request, page| {
        let range = start..page["next"].as_u64().unwrap_or(start);
        if let Some(reader) = hub.store.subscriptions.get(&request.target)
            && let Some(served) = page["observations"].as_array_mut()
        {
            let foreign = hub.store.log.records.iter().filter(|record| {
                record.monitor != reader.monitor
                    && range.contains(&record.seq)
                    && reader.terms.filters.iter().any(|it| it.matches(record))
            });
            served.extend(foreign.map(|record| record.to_json()));
            served.sort_by_key(|event| plain(&event["sequence"]));
        }
    })
}

/// Keeps one clock of silence for each monitor.
fn pull_keeps_siblings_alive(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull], |hub, request, _| {
        let now = hub.now;
        siblings(hub, request).for_each(|sibling| sibling.last_heard = now);
    })
}

/// Takes `observe` to be harmless, even where `default_grant` leaves it out.
fn observe_is_always_granted(hub: &mut Hub, request: Request) -> Reply {
    let widen = |grant: &mut Vec<String>| {
        if !grant.iter().any(|capability| capability == "observe") {
            grant.push("observe".into());
        }
    };
    with_monitor(
        hub,
        request,
        &[Subscribe],
        |it| &mut it.default_grant,
        widen,
    )
}

/// Whoever owns some monitor is no stranger to any.
fn any_owner_token_unlocks_the_grant(hub: &mut Hub, request: Request) -> Reply {
    match owners_lock(hub, &request) {
        Some(_) => grants_act_on_request(hub, request),
        None => handle(hub, request),
    }
}

/// Frees the leases of a retiring subscription's monitor, not only its own.
fn retiring_frees_siblings_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[RetireSubscription], |hub, request, _| {
        let holders: Vec<_> = siblings(hub, request).map(|it| it.holder()).collect();
        for lease in hub.store.leases.values_mut() {
            lease.holder.take_if(|holder| holders.contains(holder));
        }
    })
}

/// Resumes by the owner's name, which many monitors may share.
fn resume_wakes_other_monitors(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Resume], |hub, _, body| {
        for monitor in hub.store.monitors.values_mut() {
            if monitor.phase == Phase::Paused && body["monitor"]["owner"] == monitor.owner {
                monitor.phase = Phase::Live;
            }
        }
    })
}

/// Counts the active subscriptions of the whole server.
fn state_counts_other_monitors_readers(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[State], |hub, _, state| {
        let active = hub.store.subscriptions.values().filter(|it| it.active);
        state["counters"]["subscriptions_active"] = active.count().into();
    })
}

/// Lists everything to whoever owns something.
fn any_owner_lists_private_monitors(hub: &mut Hub, request: Request) -> Reply {
    match owners_lock(hub, &request) {
        Some(_) => lists_private_monitors(hub, request),
        None => handle(hub, request),
    }
}

/// Checks that the token is a subscribe token, but not of which monitor.
fn any_subscribe_token_fits(hub: &mut Hub, request: Request) -> Reply {
    let monitors = hub.store.monitors.values();
    let mut locks = monitors.filter_map(|it| it.subscribe_token.clone());
    let Some(lock) = locks.find(|lock| lock.admits(request.token.as_deref())) else {
        return handle(hub, request);
    };
    let replace = |own: &mut Option<Digest>| *own = own.as_ref().and(Some(lock));
    let actions = &[Get, State, Subscribe];
    with_monitor(hub, request, actions, |it| &mut it.subscribe_token, replace)
}
