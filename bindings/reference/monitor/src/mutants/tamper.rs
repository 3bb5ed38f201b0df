//! The few ways in which a layer gets the handler to do wrong.

use serde_json::Value;

use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::methods::expiry;
use crate::model::monitor::Monitor;
use crate::model::observation::Observation;
use crate::model::subscription::Subscription;
use crate::model::time::Time;
use crate::routes::Action;

pub(crate) fn set_field(request: &mut Request, key: &str, value: impl Into<Value>) {
    if let Some(body) = request.body.as_object_mut() {
        body.insert(key.into(), value.into());
    }
}

pub(crate) fn take_field(json: &mut Value, key: &str) -> Option<Value> {
    json.as_object_mut()?.remove(key)
}

/// Replaces a query parameter, or with `None` removes it.
pub(crate) fn set_parameter(request: &mut Request, name: &str, value: Option<u64>) {
    request.query.retain(|(key, _)| key != name);
    request
        .query
        .extend(value.map(|value| (name.into(), value.to_string())));
}

pub(crate) fn pull_cursor(request: &Request) -> Option<u64> {
    request
        .parameter("cursor")?
        .parse()
        .ok()
        .filter(|_| request.action == Action::Pull)
}

pub(crate) fn subscription<'a>(
    hub: &'a mut Hub,
    request: &Request,
) -> Option<&'a mut Subscription> {
    hub.store.subscriptions.get_mut(&request.target)
}

/// The reply that a request would get, with no effect on the server.
pub(super) fn rehearse(hub: &Hub, request: &Request) -> Reply {
    handle(&mut hub.clone(), request.clone())
}

/// Handles a request. If it is one of `actions` and succeeds, `follow_up` may change the server and the reply's body.
pub(super) fn after(
    hub: &mut Hub,
    request: Request,
    actions: &[Action],
    follow_up: impl FnOnce(&mut Hub, &Request, &mut Value),
) -> Reply {
    let mut reply = handle(hub, request.clone());
    if actions.contains(&request.action) && reply.refusal.is_none() {
        follow_up(hub, &request, &mut reply.body);
    }
    reply
}

/// Settles the deadlines that have passed, so that `answer` sees the outcome before the handler.
pub(super) fn after_sweep(hub: &mut Hub, answer: impl FnOnce(&mut Hub) -> Reply) -> Reply {
    hub.now = Time::now();
    expiry::sweep(hub).map_or_else(Reply::from, |()| answer(hub))
}

/// Handles a request, and edits each observation in the reply.
pub(super) fn edit_served(hub: &mut Hub, request: Request, edit: fn(&mut Value)) -> Reply {
    after(
        hub,
        request,
        &[Action::Publish, Action::Pull, Action::Stream],
        |_, _, body| {
            body.get_mut("observation").into_iter().for_each(edit);
            body.get_mut("observations")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .for_each(edit);
        },
    )
}

/// Handles a request, and edits what it logged before anyone can read that.
pub(super) fn edit_logged(
    hub: &mut Hub,
    request: Request,
    edit: impl FnOnce(&mut Vec<Observation>),
) -> Reply {
    let last_seq = hub.store.log.last_seq;
    let mut reply = handle(hub, request);
    let records = &mut hub.store.log.records;
    let mut logged = records.split_off(records.partition_point(|record| record.seq <= last_seq));
    edit(&mut logged);
    if let (Some(served), Some(published)) = (reply.body.get_mut("observation"), logged.last()) {
        *served = published.to_json();
    }
    records.append(&mut logged);
    reply
}

pub(super) fn edit_published(
    hub: &mut Hub,
    request: Request,
    edit: impl FnMut(&mut Observation),
) -> Reply {
    edit_logged(hub, request, |logged| {
        logged
            .iter_mut()
            .filter(|record| record.published)
            .for_each(edit)
    })
}

/// Handles a request. If it is one of `actions`, its records of type `kind` never reach the log.
pub(super) fn unlogged(hub: &mut Hub, request: Request, actions: &[Action], kind: &str) -> Reply {
    let applies = actions.contains(&request.action);
    edit_logged(hub, request, |logged| {
        logged.retain(|record| !applies || record.kind != kind)
    })
}

/// Handles a request. If it is one of `actions`, one part of the server is changed for just that long.
pub(super) fn with_changed<T: Clone>(
    hub: &mut Hub,
    request: Request,
    actions: &[Action],
    part: impl Fn(&mut Hub) -> Option<&mut T>,
    change: impl FnOnce(&mut T),
) -> Reply {
    let Some(value) = part(hub).filter(|_| actions.contains(&request.action)) else {
        return handle(hub, request);
    };
    let original = value.clone();
    change(value);
    let reply = handle(hub, request);
    if let Some(value) = part(hub) {
        *value = original;
    }
    reply
}

/// [`with_changed`], for a part of the monitor that the request addresses.
pub(super) fn with_monitor<T: Clone>(
    hub: &mut Hub,
    request: Request,
    actions: &[Action],
    part: fn(&mut Monitor) -> &mut T,
    change: impl FnOnce(&mut T),
) -> Reply {
    let id = monitor_id(&request).to_owned();
    with_changed(
        hub,
        request,
        actions,
        |hub| hub.store.monitors.get_mut(&id).map(part),
        change,
    )
}

/// [`with_changed`], for a part of the subscription that the request addresses.
pub(crate) fn with_subscription<T: Clone>(
    hub: &mut Hub,
    request: Request,
    actions: &[Action],
    part: fn(&mut Subscription) -> &mut T,
    change: impl FnOnce(&mut T),
) -> Reply {
    let id = request.target.clone();
    with_changed(
        hub,
        request,
        actions,
        |hub| hub.store.subscriptions.get_mut(&id).map(part),
        change,
    )
}

pub(super) fn monitor_id(request: &Request) -> &str {
    match request.action {
        Action::Subscribe => request.body["monitor"].as_str().unwrap_or_default(),
        _ => &request.target,
    }
}

/// Handles a request. If it is one of `actions` and succeeds, `earlier` is noted under the id that
/// it addresses, unless an older note is there.
pub(super) fn noting(hub: &mut Hub, request: Request, actions: &[Action], earlier: Value) -> Reply {
    after(hub, request, actions, |hub, request, _| {
        let note = hub.store.notes.entry(request.target.clone());
        note.or_insert(earlier);
    })
}

/// Handles a request, and takes one member out of the payloads that it logs under type `kind`.
pub(super) fn logged_without(hub: &mut Hub, request: Request, kind: &str, member: &str) -> Reply {
    edit_logged(hub, request, |logged| {
        let records = logged
            .iter_mut()
            .filter(|record| !record.published && record.kind == kind);
        for payload in records.filter_map(|record| record.fields.get_mut("payload")) {
            take_field(payload, member);
        }
    })
}
