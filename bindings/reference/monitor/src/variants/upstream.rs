//! Habits of upstream's server that the reference does not share.

use super::exchange::Exchange;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::methods::discovery::discover;
use crate::mutants::tamper::{set_field, subscription};
use crate::routes::Action::Create;

/// The specification names no member `stored` in the refusal of an inline filter.
pub(super) fn clash_sends_whole_filter(hub: &mut Hub, request: Request) -> Reply {
    let mut reply = handle(hub, request.clone());
    if let Some(stored) = reply.body.get_mut("stored")
        && let Some(subscription) = subscription(hub, &request)
    {
        *stored = subscription.terms.filter_json();
    }
    reply
}

/// A monitor bears the server's `limits` as they were before the request. So the first one is
/// created with `retention_floor` 0, and read back with 1.
pub(super) fn floor_starts_at_zero(hub: &mut Hub, request: Request) -> Reply {
    let limits = discover(hub).body["limits"].take();
    let mut exchange = Exchange::run(hub, request, handle);
    exchange.edit_monitors(|monitor| monitor["limits"] = limits.clone());
    exchange.reply
}

/// The schemas bind replies, not requests, and the id that is served fits the pattern.
pub(super) fn trims_ids(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Create
        && let Some(id) = request.body["id"].as_str()
    {
        let trimmed = id.trim().to_owned();
        set_field(&mut request, "id", trimmed);
    }
    handle(hub, request)
}

/// Once a monitor has a subscription, the age of a pull that never happened is 0.
pub(super) fn never_pulled_is_zero(hub: &mut Hub, request: Request) -> Reply {
    let mut subscriptions = hub.store.subscriptions.values();
    let has_subscription =
        !hub.options.strict && subscriptions.any(|it| it.monitor == request.target);
    let mut exchange = Exchange::run(hub, request, handle);
    exchange.edit_states(|state| {
        let age = &mut state["ages"]["since_last_pull_s"];
        if has_subscription && age.is_null() {
            *age = 0.into();
        }
    });
    exchange.reply
}
