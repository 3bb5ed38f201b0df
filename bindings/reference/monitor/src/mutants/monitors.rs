//! Mistakes in keeping monitors and reporting their state.

use serde_json::{Value, json};

use super::tamper::{after, logged_without, rehearse, unlogged, with_monitor};
use crate::failure::Code;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::monitor::Phase;
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

pub(super) fn always_attested(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Create], |hub, _, body| {
        if let Some(monitor) = body["monitor"]["id"]
            .as_str()
            .and_then(|id| hub.store.monitors.get_mut(id))
        {
            monitor.attested = true;
        }
        body["monitor"]["attested"] = true.into();
    })
}

pub(super) fn rule_actions_are_unchecked(hub: &mut Hub, mut request: Request) -> Reply {
    let pointer = if request.action == Create {
        "/rules"
    } else {
        "/patch/rules"
    };
    let rules = request
        .body
        .pointer_mut(pointer)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    let actions = rules
        .filter_map(|rule| rule.get_mut("then"))
        .filter(|_| matches!(request.action, Create | Update));
    let declared: Vec<_> = actions
        .map(|then| std::mem::replace(then, "log".into()))
        .collect();
    after(hub, request, &[Create, Update], |hub, _, body| {
        if let Some(monitor) = body["monitor"]["id"]
            .as_str()
            .and_then(|id| hub.store.monitors.get_mut(id))
        {
            monitor
                .settings
                .rules
                .iter_mut()
                .zip(declared)
                .for_each(|(rule, then)| rule["then"] = then);
            body["monitor"]["rules"] = json!(monitor.settings.rules);
        }
    })
}

pub(super) fn pause_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(hub, request, &[Pause, Resume], kind::CONFIGURED)
}

pub(super) fn update_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(hub, request, &[Update], kind::CONFIGURED)
}

pub(super) fn update_keeps_the_version(hub: &mut Hub, request: Request) -> Reply {
    with_monitor(
        hub,
        request,
        &[Update],
        |monitor| &mut monitor.version,
        |version| *version -= 1,
    )
}

pub(super) fn pause_is_only_a_label(hub: &mut Hub, request: Request) -> Reply {
    publishes_while(hub, request, Phase::Paused)
}

pub(super) fn retired_monitor_takes_writes(hub: &mut Hub, request: Request) -> Reply {
    publishes_while(hub, request, Phase::Retired)
}

fn publishes_while(hub: &mut Hub, request: Request, overlooked: Phase) -> Reply {
    let overlook = |phase: &mut Phase| {
        *phase = if *phase == overlooked {
            Phase::Live
        } else {
            *phase
        }
    };
    with_monitor(
        hub,
        request,
        &[Publish],
        |monitor| &mut monitor.phase,
        overlook,
    )
}

pub(super) fn duplicate_id_overwrites(hub: &mut Hub, request: Request) -> Reply {
    if request.action != Create || rehearse(hub, &request).refusal != Some(Code::DUPLICATE) {
        return handle(hub, request);
    }
    let overwritten = request.body["id"]
        .as_str()
        .and_then(|id| hub.store.monitors.remove_entry(id));
    let reply = handle(hub, request);
    hub.store
        .monitors
        .extend(overwritten.filter(|_| reply.refusal.is_some()));
    reply
}

pub(super) fn invented_confidence(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[State], |_, _, state| {
        state["confidence"]["value"] = json!(0.5)
    })
}

pub(super) fn counters_stay_at_zero(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[State], |_, _, state| {
        let counters = state["counters"]
            .as_object_mut()
            .into_iter()
            .flat_map(|counters| counters.values_mut());
        counters.for_each(|count| *count = 0.into());
    })
}

/// Counts every contradiction ever published.
pub(super) fn contradictions_never_close(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[State], |hub, request, state| {
        let log = hub.store.log.since(&request.target, 0);
        state["contradictions_open"] = log
            .filter(|record| record.kind.ends_with(".contradiction"))
            .count()
            .into();
    })
}

/// The state that is served stays whole.
pub(super) fn state_record_lacks_contradictions(hub: &mut Hub, request: Request) -> Reply {
    logged_without(hub, request, kind::STATE, "contradictions_open")
}
