//! Mistakes in the form of what is served.

use serde_json::Value;

use super::tamper::{after, edit_served, take_field};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::routes::Action::*;

pub(super) fn discovery_lacks_ttl(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Discover], |_, _, body| {
        drop(take_field(body, "ttlMs"))
    })
}

pub(super) fn monitor_version_is_a_string(hub: &mut Hub, request: Request) -> Reply {
    let drift = |monitor: &mut Value| monitor["version"] = plain(&monitor["version"]).into();
    after(
        hub,
        request,
        &[List, Get, Create, Update, Pause, Resume, RetireMonitor],
        |_, request, body| match request.action {
            List => body["monitors"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .for_each(drift),
            Get => drift(body),
            _ => drift(&mut body["monitor"]),
        },
    )
}

pub(super) fn subscription_lacks_protocol(hub: &mut Hub, request: Request) -> Reply {
    after(
        hub,
        request,
        &[Subscribe, RenewSubscription],
        |_, _, body| {
            take_field(&mut body["subscription"], "protocol");
        },
    )
}

pub(super) fn lease_lacks_acquire_time(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Claim, RenewLease], |_, _, body| {
        drop(take_field(&mut body["lease"], "acquire_time"))
    })
}

pub(super) fn error_text_under_message(hub: &mut Hub, request: Request) -> Reply {
    let mut reply = handle(hub, request);
    if let Some(text) = take_field(&mut reply.body, "error") {
        reply.body["message"] = text;
    }
    reply
}

/// Serves the name of an enum's variant, not the protocol's word for it.
pub(super) fn values_outside_the_vocabulary(hub: &mut Hub, request: Request) -> Reply {
    edit_served(hub, request, |event| {
        event["verified"] = plain(&event["verified"]).to_uppercase().into()
    })
}

pub(super) fn no_specversion(hub: &mut Hub, request: Request) -> Reply {
    edit_served(hub, request, |event| drop(take_field(event, "specversion")))
}

pub(super) fn unpadded_sequence(hub: &mut Hub, request: Request) -> Reply {
    edit_served(hub, request, |event| {
        event["sequence"] = event["id"].clone()
    })
}

pub(super) fn horizon_is_always_event(hub: &mut Hub, request: Request) -> Reply {
    edit_served(hub, request, |event| event["horizon"] = "event".into())
}
