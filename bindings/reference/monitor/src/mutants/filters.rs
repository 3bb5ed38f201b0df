//! Mistakes in checking and applying filters.

use serde_json::Value;

use super::tamper::{subscription, with_changed, with_monitor, with_subscription};
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::filter::{Filter, KEYS, PULL_PARAMETERS};
use crate::routes::Action::*;

/// Reads with a changed copy of each stored filter.
fn read_with(hub: &mut Hub, request: Request, change: impl FnMut(&mut Filter)) -> Reply {
    with_subscription(
        hub,
        request,
        &[Pull, Stream],
        |it| &mut it.terms.filters,
        |all| all.iter_mut().for_each(change),
    )
}

pub(super) fn drops_unknown_filter_keys(hub: &mut Hub, mut request: Request) -> Reply {
    let is_known = |key: &str| KEYS.contains(&key) || key.starts_with('#');
    request
        .query
        .retain(|(key, _)| is_known(key) || PULL_PARAMETERS.contains(&key.as_str()));
    if let (Create | Subscribe, Some(Value::Object(filter))) =
        (request.action, request.body.get_mut("filter"))
    {
        filter.retain(|key, _| is_known(key));
    }
    handle(hub, request)
}

pub(super) fn accepts_unknown_types(hub: &mut Hub, request: Request) -> Reply {
    let named: Vec<_> = request.body["filter"]["types"]
        .as_array()
        .into_iter()
        .flatten()
        .map(plain)
        .collect();
    with_monitor(
        hub,
        request,
        &[Subscribe],
        |monitor| &mut monitor.settings.types,
        |types| types.extend(named),
    )
}

/// Accepts `a.*`, but then compares it as an exact type.
pub(super) fn type_prefix_never_matches(hub: &mut Hub, request: Request) -> Reply {
    read_with(hub, request, |filter| {
        for pattern in filter
            .0
            .get_mut("types")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            *pattern = plain(pattern).replace('*', "?").into();
        }
    })
}

pub(super) fn ignores_stored_types(hub: &mut Hub, request: Request) -> Reply {
    // An inline list is still checked against the stored one.
    if request.parameter("types").is_some() {
        return handle(hub, request);
    }
    read_with(hub, request, |filter| drop(filter.0.remove("types")))
}

pub(super) fn ignores_subjects(hub: &mut Hub, request: Request) -> Reply {
    ignoring(hub, request, |key| key == "subjects")
}

pub(super) fn ignores_tags(hub: &mut Hub, request: Request) -> Reply {
    ignoring(hub, request, |key| key.starts_with('#'))
}

fn ignoring(hub: &mut Hub, mut request: Request, is_ignored: fn(&str) -> bool) -> Reply {
    request.query.retain(|(key, _)| !is_ignored(key));
    read_with(hub, request, |filter| {
        filter.0.retain(|key, _| !is_ignored(key))
    })
}

/// An inline key replaces the stored one.
pub(super) fn inline_filter_widens(hub: &mut Hub, request: Request) -> Reply {
    let inline = request.query.iter().map(|(key, _)| key.clone());
    let replaced: Vec<_> = inline
        .filter(|key| !PULL_PARAMETERS.contains(&key.as_str()))
        .collect();
    read_with(hub, request, |filter| {
        filter.0.retain(|key, _| !replaced.contains(key))
    })
}

/// Stores and serves a monitor's filter, but delivers as if it had none.
pub(super) fn ignores_the_monitors_filter(hub: &mut Hub, request: Request) -> Reply {
    let id = subscription(hub, &request)
        .map(|subscription| subscription.monitor.clone())
        .unwrap_or_default();
    let clear = |filter: &mut Filter| filter.0.clear();
    with_changed(
        hub,
        request,
        &[Pull, Stream, Ack],
        |hub| Some(&mut hub.store.monitors.get_mut(&id)?.settings.filter),
        clear,
    )
}

pub(super) fn stream_ignores_the_filter(hub: &mut Hub, request: Request) -> Reply {
    with_subscription(
        hub,
        request,
        &[Stream],
        |it| &mut it.terms.filters,
        |all| *all = vec![Filter::default()],
    )
}
