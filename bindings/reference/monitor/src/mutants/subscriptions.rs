//! Mistakes in a subscription's life cycle.

use serde_json::{Value, json};

use super::tamper::{after, noting, rehearse, subscription, unlogged, with_subscription};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::time::Time;
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

pub(super) fn silence_never_retires(hub: &mut Hub, request: Request) -> Reply {
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.last_heard = Time::now();
    }
    handle(hub, request)
}

/// Rounds the start of a silence up and the clock down, which together lose up to two seconds. How much a real
/// server loses depends on where in a second the calls fall; this one always meets the worst case.
pub(super) fn whole_second_clock(hub: &mut Hub, request: Request) -> Reply {
    let reply = handle(hub, request);
    for subscription in hub
        .store
        .subscriptions
        .values_mut()
        .filter(|it| it.last_heard == hub.now)
    {
        subscription.last_heard = hub.now.plus_seconds(2);
    }
    reply
}

pub(super) fn resubscribing_forgets_the_cursor(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Subscribe
        && let Some(id) = rehearse(hub, &request).body["subscription"]["id"].as_str()
        && let Some(subscription) = hub.store.subscriptions.get_mut(id)
    {
        subscription.cursor = 0;
    }
    handle(hub, request)
}

pub(super) fn pulling_is_silence(hub: &mut Hub, request: Request) -> Reply {
    with_subscription(
        hub,
        request,
        &[Pull],
        |subscription| &mut subscription.last_heard,
        |_| (),
    )
}

pub(super) fn subscription_retirement_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(
        hub,
        request,
        &[RetireSubscription],
        kind::SUBSCRIPTION_RETIRED,
    )
}

pub(super) fn log_leaks_the_token(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Subscribe], |hub, _, body| {
        let record = hub.store.log.records.last_mut();
        if let Some(Value::Object(payload)) =
            record.and_then(|record| record.fields.get_mut("payload"))
        {
            payload.insert("token".into(), body["token"].clone());
        }
    })
}

/// Notes a sign of life only where it notes a delivery.
pub(super) fn empty_pull_is_silence(hub: &mut Hub, request: Request) -> Reply {
    let last_heard = subscription(hub, &request).map(|it| it.last_heard);
    after(hub, request, &[Pull], |hub, request, page| {
        if page["observations"].get(0).is_none()
            && let (Some(subscription), Some(last_heard)) = (subscription(hub, request), last_heard)
        {
            subscription.last_heard = last_heard;
        }
    })
}

/// Saves the token of a subscribe, but not that of a renewal.
pub(super) fn note_the_token(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Subscribe {
        return after(hub, request, &[Subscribe], |hub, _, body| {
            hub.store.notes.remove(&plain(&body["subscription"]["id"]));
        });
    }
    let token = json!(subscription(hub, &request).map(|it| &it.token));
    noting(hub, request, &[RenewSubscription], token)
}

pub(super) fn restore_the_token(hub: &mut Hub, id: &str, note: Value) {
    if let Some(subscription) = hub.store.subscriptions.get_mut(id)
        && let Ok(token) = serde_json::from_value(note)
    {
        subscription.token = token;
    }
}
