//! The departures of release 0.1.3, each restored alone in a server that is otherwise strict.

use super::leases::lease;
use super::tamper::{
    after, edit_logged, set_field, subscription, take_field, unlogged, with_changed,
    with_subscription,
};
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::filter::Filter;
use crate::model::provenance::origin_of;
use crate::model::vocabulary::kind;
use crate::routes::Action::{self, *};

/// Handles `action` with strict mode off.
fn lax(hub: &mut Hub, request: Request, action: Action) -> Reply {
    with_changed(
        hub,
        request,
        &[action],
        |hub| Some(&mut hub.options.strict),
        |strict| *strict = false,
    )
}

pub(super) fn records_are_human_verified(hub: &mut Hub, request: Request) -> Reply {
    edit_logged(hub, request, |logged| {
        let records = logged
            .iter_mut()
            .filter(|record| !record.published)
            .map(|record| &mut record.provenance);
        for provenance in records.filter(|provenance| origin_of(&provenance.actor) == Some("human"))
        {
            provenance.origin = "human".into();
            provenance.verification = "human_verified".into();
        }
    })
}

pub(super) fn logs_only_refused_publishes(hub: &mut Hub, request: Request) -> Reply {
    let action = request.action;
    let mut reply = unlogged(hub, request, &[Subscribe, Ack], kind::REJECTED);
    if action != Publish {
        take_field(&mut reply.body, "rejected_seq");
    }
    reply
}

pub(super) fn update_is_unvalidated(hub: &mut Hub, request: Request) -> Reply {
    let reply = lax(hub, request, Update);
    // That also restored the departure from MP-019, in the update's own record.
    if let Some(record) = hub
        .store
        .log
        .records
        .last_mut()
        .filter(|record| !record.published)
        && record.provenance.verification == "human_verified"
    {
        record.provenance.verification = "reported".into();
    }
    reply
}

pub(super) fn no_unions_or_stored_limits(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Subscribe && request.body["filter"].is_array() {
        // An empty array is refused in either mode.
        set_field(&mut request, "filter", serde_json::json!([]));
    }
    let drop_limit = |filter: &mut Filter| drop(filter.0.remove("limit"));
    let monitor = subscription(hub, &request)
        .map(|subscription| subscription.monitor.clone())
        .unwrap_or_default();
    let monitor_filter = hub.store.monitors.get_mut(&monitor).map(|monitor| {
        let original = monitor.settings.filter.clone();
        drop_limit(&mut monitor.settings.filter);
        original
    });
    let drop_limits = |filters: &mut Vec<Filter>| filters.iter_mut().for_each(drop_limit);
    let reply = with_subscription(
        hub,
        request,
        &[Pull, Stream],
        |it| &mut it.terms.filters,
        drop_limits,
    );
    if let (Some(monitor), Some(original)) = (hub.store.monitors.get_mut(&monitor), monitor_filter)
    {
        monitor.settings.filter = original;
    }
    reply
}

pub(super) fn start_is_flagged_redelivered(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Subscribe], |hub, request, body| {
        if request.fields().get("from").is_some()
            && let Some(it) = body["subscription"]["id"]
                .as_str()
                .and_then(|id| hub.store.subscriptions.get_mut(id))
        {
            it.delivered_through = it.delivered_through.max(it.cursor);
        }
    })
}

pub(super) fn no_from_earliest(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Subscribe && request.body["from"] == "earliest" {
        set_field(&mut request, "from", "earliest is not understood");
    }
    handle(hub, request)
}

pub(super) fn committed_cursor_never_expires(hub: &mut Hub, request: Request) -> Reply {
    let floor = hub.store.log.floor();
    let Some(committed) = subscription(hub, &request).map(|it| it.cursor) else {
        return handle(hub, request);
    };
    let action = request.action;
    let skip_ahead = |cursor: &mut u64| *cursor = floor.max(*cursor);
    let mut reply = with_subscription(
        hub,
        request,
        &[Pull, Stream],
        |it| &mut it.cursor,
        skip_ahead,
    );
    if matches!(action, Pull | Stream) && reply.refusal.is_none() {
        reply.body["cursor"] = committed.into();
    }
    reply
}

pub(super) fn second_complete_is_lost(hub: &mut Hub, request: Request) -> Reply {
    if let Some(subscription) = subscription(hub, &request) {
        subscription.completed.clear();
    }
    handle(hub, request)
}

pub(super) fn dead_letter_is_claimable(hub: &mut Hub, request: Request) -> Reply {
    if let Some(lease) = lease(hub, &request) {
        lease.dead_letter = false;
    }
    handle(hub, request)
}

pub(super) fn state_is_not_emitted(hub: &mut Hub, request: Request) -> Reply {
    lax(hub, request, State)
}
