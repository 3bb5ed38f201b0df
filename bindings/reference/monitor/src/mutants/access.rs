//! Mistakes about who may do what.

use serde_json::json;

use super::tamper::{after, monitor_id, set_field, subscription, with_monitor, with_subscription};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::monitor::Monitor;
use crate::model::token::Digest;
use crate::routes::Action::{self, *};

const MASTER_KEY: &str = "master key";

/// Handles a request as if its token fitted every lock, if it is one of `actions`.
fn unlocked(hub: &mut Hub, mut request: Request, actions: &[Action]) -> Reply {
    if !actions.contains(&request.action) {
        return handle(hub, request);
    }
    request.token = match request.action {
        Compact | Snapshot => hub.options.admin_token.clone(),
        Create => hub.options.registration_token.clone(),
        _ => Some(MASTER_KEY.into()),
    };
    let master = Digest::of(MASTER_KEY);
    let originals: Vec<_> = locks(hub)
        .map(|(id, lock)| (id, std::mem::replace(lock, master.clone())))
        .collect();
    let reply = handle(hub, request);
    // A lock that the request itself replaced stays replaced.
    for (id, lock) in locks(hub).filter(|(_, lock)| **lock == master) {
        if let Some((_, original)) = originals.iter().find(|(other, _)| *other == id) {
            lock.clone_from(original);
        }
    }
    reply
}

fn locks(hub: &mut Hub) -> impl Iterator<Item = (String, &mut Digest)> {
    let owners = hub
        .store
        .monitors
        .iter_mut()
        .map(|(id, it)| (format!("monitor:{id}"), &mut it.owner_token));
    owners.chain(
        hub.store
            .subscriptions
            .values_mut()
            .map(|it| (it.holder(), &mut it.token)),
    )
}

pub(super) fn no_authentication(hub: &mut Hub, request: Request) -> Reply {
    let action = request.action;
    unlocked(hub, request, &[action])
}

pub(super) fn open_ack(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[Ack])
}

pub(super) fn open_stream(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[Stream])
}

/// Checks the token only while the stream is being opened.
pub(super) fn stream_outlives_its_token(hub: &mut Hub, request: Request) -> Reply {
    let is_open = request.resume_at.is_some();
    unlocked(hub, request, if is_open { &[Stream] } else { &[] })
}

pub(super) fn open_publish(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[Publish])
}

pub(super) fn open_pause(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[Pause, Resume])
}

pub(super) fn open_snapshot(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[Snapshot])
}

pub(super) fn lists_private_monitors(hub: &mut Hub, request: Request) -> Reply {
    unlocked(hub, request, &[List])
}

/// The server keeps only digests, so this issues owner tokens that it can work out again.
pub(super) fn listing_shows_owner_tokens(hub: &mut Hub, request: Request) -> Reply {
    let token_of = |monitor: &Monitor| {
        plain(&json!(Digest::of(&format!(
            "{} {}",
            monitor.id, monitor.created
        ))))
    };
    after(hub, request, &[Create, List], |hub, request, body| {
        if request.action == List {
            for listed in body["monitors"].as_array_mut().into_iter().flatten() {
                listed["owner_token"] = hub
                    .store
                    .monitors
                    .get(&plain(&listed["id"]))
                    .map(token_of)
                    .into();
            }
        } else if let Some(monitor) = hub.store.monitors.get_mut(&plain(&body["monitor"]["id"])) {
            let token = token_of(monitor);
            monitor.owner_token = Digest::of(&token);
            body["owner_token"] = token.into();
        }
    })
}

pub(super) fn private_state_is_readable(hub: &mut Hub, request: Request) -> Reply {
    unlocked_if(hub, request, "private", &[State])
}

pub(super) fn shared_is_world_readable(hub: &mut Hub, request: Request) -> Reply {
    unlocked_if(hub, request, "shared", &[Get, State, Subscribe])
}

fn unlocked_if(hub: &mut Hub, request: Request, visibility: &str, actions: &[Action]) -> Reply {
    let applies = hub
        .store
        .monitors
        .get(monitor_id(&request))
        .is_some_and(|it| it.settings.visibility == visibility);
    unlocked(hub, request, if applies { actions } else { &[] })
}

pub(super) fn public_by_default(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Create && request.fields().get("visibility").is_none() {
        set_field(&mut request, "visibility", "public");
    }
    handle(hub, request)
}

pub(super) fn grants_act_on_request(hub: &mut Hub, request: Request) -> Reply {
    let all = hub
        .store
        .monitors
        .get(monitor_id(&request))
        .map(|monitor| monitor.capabilities.clone());
    with_monitor(
        hub,
        request,
        &[Subscribe],
        |it| &mut it.default_grant,
        |grant| *grant = all.unwrap_or_default(),
    )
}

pub(super) fn leases_without_act(hub: &mut Hub, request: Request) -> Reply {
    let actions = &[Claim, RenewLease, Complete, Release, Reject];
    with_subscription(
        hub,
        request,
        actions,
        |it| &mut it.terms.capabilities,
        |granted| granted.push("act".into()),
    )
}

pub(super) fn renew_keeps_the_token(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[RenewSubscription], |hub, request, body| {
        if let (Some(subscription), Some(token)) = (subscription(hub, request), &request.token) {
            subscription.token = Digest::of(token);
            body["token"] = token.as_str().into();
        }
    })
}

pub(super) fn any_origin(hub: &mut Hub, mut request: Request) -> Reply {
    request
        .origin
        .take_if(|origin| !hub.options.allow_origin.contains(origin));
    handle(hub, request)
}

pub(super) fn no_cors_header(hub: &mut Hub, request: Request) -> Reply {
    let mut reply = handle(hub, request);
    reply
        .headers
        .retain(|(name, _)| *name != "access-control-allow-origin");
    reply
}

pub(super) fn no_preflight(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Preflight {
        request.action = Unknown;
    }
    handle(hub, request)
}

pub(super) fn any_host(hub: &mut Hub, request: Request) -> Reply {
    handle(
        hub,
        Request {
            host: None,
            ..request
        },
    )
}

/// The cap applies while a body is being read, which is before any layer sees it.
pub(super) fn no_body_cap(hub: &mut Hub) {
    hub.options.max_body = usize::MAX;
}
