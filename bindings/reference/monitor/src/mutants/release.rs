//! Mistakes in what release 0.2.0 adds. Started as 0.1.3, each of these is right.

use super::departures::dead_letter_is_claimable;
use super::tamper::{after, rehearse, subscription, with_changed};
use crate::Release;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::methods::subscriptions::namesake;
use crate::routes::Action::{Claim, Compact, Subscribe};

fn subscribe_as_before_if(hub: &mut Hub, request: Request, applies: bool) -> Reply {
    let actions: &[_] = if applies { &[Subscribe] } else { &[] };
    with_changed(
        hub,
        request,
        actions,
        |hub| Some(&mut hub.options.release),
        |release| *release = Release::V0_1_3,
    )
}

pub(super) fn name_alone_takes_over(hub: &mut Hub, request: Request) -> Reply {
    let is_takeover =
        request.action == Subscribe && rehearse(hub, &request).body["existing"] == true;
    subscribe_as_before_if(hub, request, is_takeover)
}

/// Lets a holder have its name, but grants it no more than a stranger.
pub(super) fn holder_gets_a_strangers_grant(hub: &mut Hub, request: Request) -> Reply {
    let is_holder = namesake(hub, &request)
        .is_some_and(|previous| previous.token.admits(request.token.as_deref()));
    subscribe_as_before_if(hub, request, is_holder)
}

pub(super) fn dead_letter_is_not_final(hub: &mut Hub, request: Request) -> Reply {
    if hub.options.release >= Release::V0_2_0 {
        dead_letter_is_claimable(hub, request)
    } else {
        handle(hub, request)
    }
}

pub(super) fn claims_unpublished_subjects(hub: &mut Hub, request: Request) -> Reply {
    let monitor = subscription(hub, &request)
        .map(|subscription| subscription.monitor.clone())
        .unwrap_or_default();
    let subject = request.body["subject"].as_str().map(String::from);
    with_changed(
        hub,
        request,
        &[Claim],
        |hub| Some(&mut hub.store.log.subjects),
        |subjects| {
            subjects.entry(monitor).or_default().extend(subject);
        },
    )
}

/// Takes the retained log for the list of what has been published.
pub(super) fn compaction_forgets_subjects(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Compact], |hub, _, _| {
        hub.store.log.subjects.clear();
        hub.store.log.recover_subjects();
    })
}
