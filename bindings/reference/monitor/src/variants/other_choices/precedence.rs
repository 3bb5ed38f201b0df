//! Which refusal a request gets when it has two faults, and no statement puts either first.
//!
//! Each choice mends, in a copy, the fault that the reference reports. If the copy is still
//! refused, with one of the codes that the choice returns, that refusal is sent instead.

use super::Exchange;
use crate::failure::Code;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::Request;
use crate::model::monitor::Phase;
use crate::model::time::Time;
use crate::model::vocabulary::kind;
use crate::mutants::tamper::{set_field, subscription, take_field};
use crate::routes::Action::{self, *};

type Mend = fn(&mut Hub, &mut Request) -> &'static [Code];

const LEASE_CALLS: &[Action] = &[Claim, RenewLease, Complete, Release, Reject];
const FEED_CALLS: &[Action] = &[
    Pull,
    Stream,
    Ack,
    Seek,
    RenewSubscription,
    RetireSubscription,
];
const BAD_CONTENT: &[Code] = &[
    Code::INVALID,
    Code::INVALID_FILTER,
    Code::UNKNOWN_VOCABULARY,
];

/// The calls, the reference's refusal, and the choice.
const CHOICES: &[(&[Action], Code, Mend)] = &[
    (FEED_CALLS, Code::NOT_FOUND, token_before_retirement),
    (LEASE_CALLS, Code::NOT_FOUND, token_before_retirement),
    (
        LEASE_CALLS,
        Code::CAPABILITY_MISSING,
        subject_before_capability,
    ),
    (&[Create], Code::DUPLICATE, settings_before_id),
    (&[Create], Code::INVALID, settings_before_id),
    (&[Subscribe], Code::CAPABILITY_MISSING, terms_before_grant),
    (&[Subscribe], Code::INVALID_FILTER, protocol_before_filter),
    (&[Publish], Code::UNAVAILABLE, content_before_pause),
    (&[Publish], Code::PROVENANCE_CEILING, tier_before_principal),
    (&[Seek], Code::CURSOR_EXPIRED, reason_before_floor),
];

pub(super) fn prefer_the_other_refusal(exchange: &mut Exchange) {
    let Some((.., mend)) = CHOICES.iter().find(|(actions, code, _)| {
        actions.contains(&exchange.request.action) && exchange.reply.refusal == Some(*code)
    }) else {
        return;
    };
    let (mut hub, mut request) = (exchange.hub.clone(), exchange.request.clone());
    let preferred = mend(&mut hub, &mut request);
    let other = handle(&mut hub, request);
    if let Some(code) = other.refusal.filter(|code| preferred.contains(code)) {
        exchange.reply = other;
        for payload in exchange.payloads(kind::REJECTED) {
            payload["code"] = code.name.into();
        }
    }
}

/// MP-004 covers every wrong token, and C19 shows the right one.
fn token_before_retirement(hub: &mut Hub, request: &mut Request) -> &'static [Code] {
    if let Some(subscription) = subscription(hub, request) {
        subscription.active = true;
        subscription.last_heard = Time::now();
    }
    &[Code::UNAUTHORIZED]
}

/// MP-056 holds whichever way the call is refused, and C11 names a subject.
fn subject_before_capability(hub: &mut Hub, request: &mut Request) -> &'static [Code] {
    if let Some(subscription) = subscription(hub, request) {
        subscription.terms.capabilities.push("act".into());
    }
    &[Code::INVALID]
}

/// MP-069 does not rank above MP-021, MP-027 or MP-028.
fn settings_before_id(_: &mut Hub, request: &mut Request) -> &'static [Code] {
    take_field(&mut request.body, "id");
    &[
        Code::UNAUTHORIZED,
        Code::UNKNOWN_VOCABULARY,
        Code::INVALID_FILTER,
    ]
}

/// MP-057 holds whichever way the call is refused, and C28 has no second fault.
fn terms_before_grant(_: &mut Hub, request: &mut Request) -> &'static [Code] {
    set_field(request, "capabilities", Vec::<String>::new());
    BAD_CONTENT
}

/// MP-028 does not rank above MP-027.
fn protocol_before_filter(_: &mut Hub, request: &mut Request) -> &'static [Code] {
    take_field(&mut request.body, "filter");
    &[Code::UNKNOWN_VOCABULARY]
}

/// MP-067 does not rank above MP-026, and C14 publishes a valid observation.
fn content_before_pause(hub: &mut Hub, request: &mut Request) -> &'static [Code] {
    if let Some(monitor) = hub.store.monitors.get_mut(&request.target) {
        monitor.phase = Phase::Live;
    }
    BAD_CONTENT
}

/// MP-017 does not rank above MP-014.
fn tier_before_principal(_: &mut Hub, request: &mut Request) -> &'static [Code] {
    take_field(&mut request.body, "on_behalf_of");
    &[Code::TIER_NOT_ASSERTABLE]
}

/// MP-048 does not rank above MP-041.
fn reason_before_floor(hub: &mut Hub, request: &mut Request) -> &'static [Code] {
    set_field(request, "cursor", hub.store.log.floor());
    &[Code::INVALID]
}
