//! Mistakes that show only when a server has several monitors, subscriptions or leases at once.

use super::Flaw::Layer;
use super::Mutant;
use super::leases::lease;
use super::neighbours::siblings;
use super::table::row;
use super::tamper::{
    after, after_sweep, monitor_id, pull_cursor, rehearse, subscription, with_monitor,
    with_subscription,
};
use crate::fields::{cursor_of, plain};
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::methods::subscriptions::namesake;
use crate::model::observation::Observation;
use crate::model::subscription::Subscription;
use crate::model::time::Time;
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

/// More mutants that mix up tenants, beside those of [`NEIGHBOURS`](super::NEIGHBOURS).
///
/// `siblings-token-takes-over` shows only with `--release 0.2.0`.
pub const TENANTS: &[Mutant] = &[
    row(
        "MP-005",
        "subscribe-token-configures",
        Layer(subscribe_token_configures),
    ),
    row(
        "MP-031",
        "reads-with-a-siblings-filter",
        Layer(reads_with_a_siblings_filter),
    ),
    row(
        "MP-035",
        "seek-rewinds-siblings",
        Layer(seek_rewinds_siblings),
    ),
    row(
        "MP-040",
        "pull-erases-siblings-deliveries",
        Layer(pull_erases_siblings_deliveries),
    ),
    row(
        "MP-043",
        "other-monitors-end-the-wait",
        Layer(other_monitors_end_the_wait),
    ),
    row(
        "MP-051",
        "silence-logged-on-another-monitor",
        Layer(silence_logged_on_another_monitor),
    ),
    row(
        "MP-055",
        "retiring-frees-only-one-worker",
        Layer(retiring_frees_only_one_worker),
    ),
    row("MP-056", "namesake-lends-act", Layer(namesake_lends_act)),
    row(
        "MP-057",
        "stranger-inherits-siblings-grant",
        Layer(stranger_inherits_siblings_grant),
    ),
    row(
        "MP-060",
        "renew-extends-other-leases",
        Layer(renew_extends_other_leases),
    ),
    row(
        "MP-061",
        "complete-drops-other-leases",
        Layer(complete_drops_other_leases),
    ),
    row(
        "MP-064",
        "new-holder-resets-attempts",
        Layer(new_holder_resets_attempts),
    ),
    row(
        "MP-071",
        "resolution-crosses-monitors",
        Layer(resolution_crosses_monitors),
    ),
    row(
        "MP-074",
        "any-reader-sees-private-monitors",
        Layer(any_reader_sees_private_monitors),
    ),
    row(
        "MP-081",
        "siblings-token-takes-over",
        Layer(siblings_token_takes_over),
    ),
];

/// The active subscription, whichever it is, whose token the request shows.
fn bearer<'a>(hub: &'a Hub, request: &Request) -> Option<&'a Subscription> {
    let mut all = hub.store.subscriptions.values();
    all.find(|it| it.active && it.token.admits(request.token.as_deref()))
}

/// Guards a monitor's settings with the test for its grant, which either of its tokens passes.
fn subscribe_token_configures(hub: &mut Hub, request: Request) -> Reply {
    let monitor = hub.store.monitors.get(&request.target);
    let lock = monitor.and_then(|it| it.subscribe_token.clone());
    let Some(lock) = lock.filter(|lock| lock.admits(request.token.as_deref())) else {
        return handle(hub, request);
    };
    let actions = &[Update, Pause, Resume, RetireMonitor];
    with_monitor(
        hub,
        request,
        actions,
        |it| &mut it.owner_token,
        |own| *own = lock,
    )
}

/// Caches a monitor's compiled filters by their keys, without their values.
fn reads_with_a_siblings_filter(hub: &mut Hub, request: Request) -> Reply {
    let keys = |it: &Subscription| -> Vec<Vec<String>> {
        let filters = it.terms.filters.iter();
        filters
            .map(|filter| filter.0.keys().cloned().collect())
            .collect()
    };
    let own = subscription(hub, &request).map(|it| keys(it));
    let alike = siblings(hub, &request).filter(|it| Some(keys(it)) == own);
    let Some(first) = alike.min_by_key(|it| it.created) else {
        return handle(hub, request);
    };
    let cached = first.terms.filters.clone();
    let actions = &[Pull, Stream, Ack];
    with_subscription(
        hub,
        request,
        actions,
        |it| &mut it.terms.filters,
        |own| *own = cached,
    )
}

/// Withdraws the acks from the new cursor on, for the whole monitor.
fn seek_rewinds_siblings(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Seek], |hub, request, body| {
        if let Some(to) = body["cursor"].as_u64() {
            siblings(hub, request).for_each(|it| it.cursor = it.cursor.min(to));
        }
    })
}

/// Notes on an observation who was handed it, and has room for only the latest reader.
fn pull_erases_siblings_deliveries(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull], |hub, request, page| {
        let first = cursor_of(&page["observations"][0]["id"]);
        if let (Some(first), None) = (first, pull_cursor(request)) {
            for other in siblings(hub, request).filter(|it| it.id != request.target) {
                other.delivered_through = other.delivered_through.min(first.saturating_sub(1));
            }
        }
    })
}

/// Wakes a waiting pull when the shared log grows, and answers even if nothing there is for it.
fn other_monitors_end_the_wait(hub: &mut Hub, request: Request) -> Reply {
    let waited = i64::try_from(request.received.elapsed().as_millis()).unwrap_or(i64::MAX);
    let began = Time(Time::now().0.saturating_sub(waited));
    let own = subscription(hub, &request).map(|it| it.monitor.clone());
    let mut reply = handle(hub, request);
    let latest = hub.store.log.records.iter().rev();
    let mut news = latest.take_while(|record| record.logged > began);
    if matches!(reply.sequel, Sequel::AskAgain { .. })
        && news.any(|record| Some(&record.monitor) != own.as_ref())
    {
        reply.sequel = Sequel::Done;
    }
    reply
}

/// Logs a retirement for silence under the monitor of the request that happened to notice it.
fn silence_logged_on_another_monitor(hub: &mut Hub, request: Request) -> Reply {
    let addressed = subscription(hub, &request)
        .map_or_else(|| monitor_id(&request).to_owned(), |it| it.monitor.clone());
    let earlier = hub.store.log.records.len();
    after_sweep(hub, |hub| {
        if hub.store.monitors.contains_key(&addressed) {
            for record in hub.store.log.records.iter_mut().skip(earlier) {
                if record.kind == kind::SUBSCRIPTION_RETIRED {
                    record.monitor.clone_from(&addressed);
                }
            }
        }
        handle(hub, request)
    })
}

/// Looks for the worker of a retiring monitor, and stops at the first that it finds.
fn retiring_frees_only_one_worker(hub: &mut Hub, request: Request) -> Reply {
    if request.action != RetireMonitor {
        return handle(hub, request);
    }
    after_sweep(hub, |hub| {
        let mut missed = hub.store.leases.clone();
        missed.retain(|_, lease| lease.monitor == request.target && lease.holder.is_some());
        let first = missed.values().min_by_key(|lease| lease.acquired);
        let found = first.and_then(|lease| lease.holder.clone());
        missed.retain(|_, lease| lease.holder != found);
        hub.store
            .leases
            .retain(|subject, _| !missed.contains_key(subject));
        let reply = handle(hub, request);
        hub.store.leases.extend(missed);
        reply
    })
}

/// Looks up capabilities by the subscriber's name, which is unique only within a monitor.
fn namesake_lends_act(hub: &mut Hub, request: Request) -> Reply {
    let name = subscription(hub, &request).map(|it| it.subscriber.clone());
    let all = hub.store.subscriptions.values();
    let namesakes = all.filter(|it| it.active && Some(&it.subscriber) == name.as_ref());
    let mut capabilities = namesakes.flat_map(|it| &it.terms.capabilities);
    if !capabilities.any(|capability| capability == "act") {
        return handle(hub, request);
    }
    with_subscription(
        hub,
        request,
        &[Claim, RenewLease, Complete, Release, Reject],
        |it| &mut it.terms.capabilities,
        |own| own.push("act".into()),
    )
}

/// Works out a trusted subscriber's grant in the list that strangers are then judged by.
fn stranger_inherits_siblings_grant(hub: &mut Hub, request: Request) -> Reply {
    let all = hub.store.subscriptions.values();
    let earlier = all.filter(|it| it.monitor == monitor_id(&request));
    let granted: Vec<_> = earlier
        .flat_map(|it| it.terms.capabilities.clone())
        .collect();
    let widen = |grant: &mut Vec<String>| {
        for capability in granted {
            if !grant.contains(&capability) {
                grant.push(capability);
            }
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

/// Renews by holder, and leaves the subject out of the condition.
fn renew_extends_other_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[RenewLease], |hub, request, _| {
        let holder = subscription(hub, request).map(|it| it.holder());
        for lease in hub.store.leases.values_mut() {
            if lease.holder == holder {
                lease.renewed = hub.now;
            }
        }
    })
}

/// Takes a worker to hold one lease at a time, and so erases by holder.
fn complete_drops_other_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Complete], |hub, request, _| {
        let holder = subscription(hub, request).map(|it| it.holder());
        hub.store.leases.retain(|_, lease| lease.holder != holder);
    })
}

/// Starts a fresh record when a subject changes hands, so workers that take turns never kill it.
fn new_holder_resets_attempts(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Claim && rehearse(hub, &request).status == 201 {
        let (subject, claimant) = (plain(&request.body["subject"]), request.target.as_str());
        let previous = hub.store.notes.insert(subject, claimant.into());
        if previous.is_some_and(|previous| previous != claimant)
            && let Some(lease) = lease(hub, &request)
        {
            lease.attempts = 0;
        }
    }
    handle(hub, request)
}

/// Pairs a contradiction with a later resolution of its subject, whichever monitor published that.
fn resolution_crosses_monitors(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[State], |hub, request, state| {
        let log = &hub.store.log;
        let is_resolved_elsewhere = |open: &&Observation| {
            log.records.iter().any(|other| {
                other.kind.ends_with(".contradiction_resolved")
                    && other.monitor != open.monitor
                    && other.subject == open.subject
                    && other.seq > open.seq
            })
        };
        let own = log.since(&request.target, 0);
        let opened = own.filter(|it| it.kind.ends_with(".contradiction") && it.subject.is_some());
        let closed = opened.filter(is_resolved_elsewhere).count() as u64;
        let open = state["contradictions_open"].as_u64().unwrap_or(0);
        state["contradictions_open"] = open.saturating_sub(closed).into();
    })
}

/// Means to show a private monitor to its own readers, but does not ask whose reader this is.
fn any_reader_sees_private_monitors(hub: &mut Hub, request: Request) -> Reply {
    let monitor = hub.store.monitors.get(&request.target);
    let is_private = monitor.is_some_and(|it| it.settings.visibility == "private");
    let reader = bearer(hub, &request).filter(|_| is_private);
    let Some(lock) = reader.map(|it| it.token.clone()) else {
        return handle(hub, request);
    };
    with_monitor(
        hub,
        request,
        &[Get, State],
        |it| &mut it.owner_token,
        |own| *own = lock,
    )
}

/// Gives a name in use to any subscriber of its monitor, not only to the one that has it.
fn siblings_token_takes_over(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Subscribe
        && let (Some(victim), Some(taker)) = (namesake(hub, &request), bearer(hub, &request))
        && victim.monitor == taker.monitor
    {
        let original = victim.clone();
        let unlocked = Subscription {
            token: taker.token.clone(),
            ..victim.clone()
        };
        let lock = unlocked.token.clone();
        hub.store
            .subscriptions
            .insert(original.id.clone(), unlocked);
        let reply = handle(hub, request);
        // A success has replaced the token already.
        if let Some(victim) = hub.store.subscriptions.get_mut(&original.id)
            && victim.token == lock
        {
            victim.token = original.token;
        }
        return reply;
    }
    handle(hub, request)
}
