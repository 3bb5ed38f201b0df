//! Mistakes about who holds a lease, and until when.

use super::tamper::{after, edit_logged, logged_without, rehearse, unlogged, with_changed};
use crate::failure::Code;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::lease::Lease;
use crate::model::time::Time;
use crate::model::vocabulary::kind;
use crate::routes::Action::{self, *};

pub(super) fn lease<'a>(hub: &'a mut Hub, request: &Request) -> Option<&'a mut Lease> {
    hub.store.leases.get_mut(request.body["subject"].as_str()?)
}

/// Handles a request, and if it is one of `actions`, leaves every lease with the holder that it had.
fn keeping_holders(hub: &mut Hub, request: Request, actions: &[Action]) -> Reply {
    let before = hub.store.leases.clone();
    after(hub, request, actions, |hub, _, _| {
        hub.store.leases.extend(
            before
                .into_iter()
                .filter(|(_, lease)| lease.expires() > hub.now),
        );
    })
}

pub(super) fn retiring_keeps_leases(hub: &mut Hub, request: Request) -> Reply {
    keeping_holders(hub, request, &[RetireSubscription, RetireMonitor])
}

pub(super) fn release_keeps_the_lease(hub: &mut Hub, request: Request) -> Reply {
    keeping_holders(hub, request, &[Release])
}

pub(super) fn pausing_frees_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pause], |hub, request, _| {
        let leases = hub
            .store
            .leases
            .values_mut()
            .filter(|lease| lease.monitor == request.target);
        leases.for_each(|lease| lease.holder = None);
    })
}

/// The last writer wins, and each writer is told that it has.
pub(super) fn both_claimants_win(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Claim
        && rehearse(hub, &request).refusal == Some(Code::LEASE_HELD)
        && let Some(lease) = lease(hub, &request)
    {
        lease.holder = None;
    }
    handle(hub, request)
}

/// Sees that the subject is held, but not by whom.
pub(super) fn repeated_claim_is_refused(hub: &mut Hub, request: Request) -> Reply {
    let mut reply = handle(hub, request);
    if reply.body["idempotent"] == true {
        let lease = &reply.body["lease"];
        let failure = Code::LEASE_HELD
            .because("this subject is held")
            .with("holder", lease["holder"].clone())
            .with("renew_time", lease["renew_time"].clone())
            .with("expires", reply.body["expires"].clone());
        reply = Reply {
            headers: reply.headers,
            ..failure.into()
        };
    }
    reply
}

pub(super) fn leases_never_expire(hub: &mut Hub, request: Request) -> Reply {
    // The margin covers the time until the handler reads the clock.
    let soon = Time::now().plus_seconds(1);
    let due = hub
        .store
        .leases
        .iter_mut()
        .filter(|(_, lease)| lease.expires() <= soon);
    let true_times: Vec<_> = due
        .map(|(subject, lease)| (subject.clone(), std::mem::replace(&mut lease.renewed, soon)))
        .collect();
    let reply = handle(hub, request);
    for (subject, renewed) in true_times {
        if let Some(lease) = hub
            .store
            .leases
            .get_mut(&subject)
            .filter(|lease| lease.renewed == soon)
        {
            lease.renewed = renewed;
        }
    }
    reply
}

/// Completing checks that the subject has been claimed, but not by whom.
pub(super) fn former_holder_completes(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Complete
        && rehearse(hub, &request).refusal == Some(Code::LEASE_LOST)
        && let Some(lease) = lease(hub, &request)
    {
        lease.holder = Some(format!("sub:{}", request.target));
        lease.renewed = Time::now();
    }
    handle(hub, request)
}

/// Compares the holder with the caller's bare id, which never matches.
pub(super) fn lease_never_completes(hub: &mut Hub, request: Request) -> Reply {
    let subject = request.body["subject"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    let unprefix = |holder: &mut String| *holder = holder.replacen("sub:", "", 1);
    with_changed(
        hub,
        request,
        &[Complete],
        |hub| hub.store.leases.get_mut(&subject)?.holder.as_mut(),
        unprefix,
    )
}

pub(super) fn renew_does_not_extend(hub: &mut Hub, request: Request) -> Reply {
    let (before, release) = (lease(hub, &request).cloned(), hub.options.release);
    after(hub, request, &[RenewLease], |hub, request, body| {
        if let (Some(lease), Some(before)) = (lease(hub, request), before) {
            *lease = before;
            body["lease"] = lease.to_json(
                request.body["subject"].as_str().unwrap_or_default(),
                release,
            );
            body["expires"] = lease.expires().to_string().into();
        }
    })
}

pub(super) fn lease_actions_are_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(
        hub,
        request,
        &[Claim, RenewLease, Complete, Release, Reject],
        kind::LEASE,
    )
}

/// Renewing checks that the subject is held, but not by whom. The holder stays the same.
pub(super) fn rival_renews_the_lease(hub: &mut Hub, request: Request) -> Reply {
    if request.action != RenewLease {
        return handle(hub, request);
    }
    // A refusal names the holder only while the lease runs.
    let holder = rehearse(hub, &request).body["holder"].take();
    let (subject, caller) = (
        request.body["subject"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        format!("sub:{}", request.target),
    );
    if holder.is_null() {
        return handle(hub, request);
    }
    let mut reply = with_changed(
        hub,
        request,
        &[RenewLease],
        |hub| hub.store.leases.get_mut(&subject)?.holder.as_mut(),
        |it| *it = caller,
    );
    if let Some(lease) = reply.body.get_mut("lease") {
        lease["holder"] = holder;
    }
    reply
}

pub(super) fn lease_expiry_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    edit_logged(hub, request, |logged| {
        logged.retain(|record| record.published || record.data()["payload"]["action"] != "expired");
    })
}

pub(super) fn retiring_frees_every_monitors_leases(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[RetireMonitor], |hub, _, _| {
        for lease in hub.store.leases.values_mut() {
            lease.holder = None;
        }
    })
}

/// The reply still tells the rejecter, but no reader of the log learns it.
pub(super) fn reject_record_lacks_dead_letter(hub: &mut Hub, request: Request) -> Reply {
    match request.action {
        Reject => logged_without(hub, request, kind::LEASE, "dead_letter"),
        _ => handle(hub, request),
    }
}
