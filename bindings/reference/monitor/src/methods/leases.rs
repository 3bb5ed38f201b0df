//! Claiming work, and giving it up.

use serde_json::{Value, json};

use crate::failure::{Code, Outcome};
use crate::fields::{Fields, malformed};
use crate::hub::Caller;
use crate::message::{Reply, Request};
use crate::model::lease::{DELIVERY_COUNT_LIMIT, Lease};
use crate::model::provenance;
use crate::model::vocabulary::kind;
use crate::routes::Action;
use crate::{Options, Release};

const DEFAULT_DURATION_SECONDS: u32 = 900;

pub(crate) fn claim(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let body = request.fields();
    let subject = subject(&caller, body)?;
    let duration_seconds = duration(body)?.unwrap_or(DEFAULT_DURATION_SECONDS);
    // First, so that an outsider does not learn whether the subject is held or dead.
    check_published(&caller, subject)?;
    let (holder, options) = (Some(caller.subscription.holder()), caller.journal.options);
    let earlier_attempts = match caller.leases.get(subject) {
        None => 0,
        Some(lease) if lease.holder == holder => {
            return Ok(Reply::ok(granted(lease, subject, options.release, true)));
        }
        Some(lease) => check_claimable(lease, subject, options).map(|()| lease.attempts)?,
    };
    let lease = Lease {
        holder,
        monitor: caller.subscription.monitor.clone(),
        duration_seconds,
        acquired: caller.journal.now,
        renewed: caller.journal.now,
        attempts: earlier_attempts + 1,
        dead_letter: false,
    };
    let reply = Reply::created(granted(&lease, subject, options.release, false));
    let details = json!({ "lease_duration_seconds": duration_seconds, "attempts": lease.attempts, "note": body.get("note") });
    caller.leases.insert(subject.into(), lease);
    caller.subscription.completed.remove(subject);
    record(&mut caller, "claim", subject, details);
    Ok(reply)
}

fn check_published(caller: &Caller, subject: &str) -> Outcome<()> {
    let monitor = caller.subscription.monitor.as_str();
    if caller.journal.options.release >= Release::V0_2_0
        && !caller.journal.log.has_published(monitor, subject)
    {
        let failure = Code::NOT_FOUND
            .because("this monitor has not published the subject; claim one that it has");
        return Err(failure.with("subject", subject).with("monitor", monitor));
    }
    Ok(())
}

fn check_claimable(lease: &Lease, subject: &str, options: &Options) -> Outcome<()> {
    if lease.dead_letter && options.release >= Release::V0_2_0 {
        return Err(Code::DEAD_LETTERED
            .because("this subject is a dead letter; to try the work again, publish it under a new subject")
            .with("subject", subject)
            .with("attempts", lease.attempts)
            .with("delivery_count_limit", DELIVERY_COUNT_LIMIT));
    }
    if let Some(holder) = &lease.holder {
        return Err(Code::LEASE_HELD
            .because("another subscription holds this subject; try again when its lease expires")
            .with("holder", holder.as_str())
            .with("renew_time", lease.renewed.to_string())
            .with("expires", lease.expires().to_string()));
    }
    if lease.dead_letter && options.strict {
        // Release 0.1.3 has no code for this, and its list of codes is closed.
        let failure =
            Code::LEASE_LOST.because("this subject is a dead letter, which nobody can claim");
        return Err(failure
            .with("holder", Value::Null)
            .with("dead_letter", true));
    }
    Ok(())
}

fn granted(lease: &Lease, subject: &str, release: Release, idempotent: bool) -> Value {
    let served = lease.to_json(subject, release);
    json!({ "lease": served, "expires": lease.expires().to_string(), "idempotent": idempotent })
}

pub(crate) fn renew(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let (body, now, release) = (
        request.fields(),
        caller.journal.now,
        caller.journal.options.release,
    );
    let subject = subject(&caller, body)?;
    let lease = held(&mut caller, subject)?;
    lease.duration_seconds = duration(body)?.unwrap_or(lease.duration_seconds);
    lease.renewed = now;
    let reply = Reply::ok(
        json!({ "lease": lease.to_json(subject, release), "expires": lease.expires().to_string() }),
    );
    let details =
        json!({ "lease_duration_seconds": lease.duration_seconds, "note": body.get("note") });
    record(&mut caller, "renew", subject, details);
    Ok(reply)
}

pub(crate) fn complete(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let (body, strict) = (request.fields(), caller.journal.options.strict);
    let subject = subject(&caller, body)?;
    let done = |seq: u64| Ok(Reply::ok(json!({ "ok": true, "seq": seq })));
    if let Some(&seq) = caller
        .subscription
        .completed
        .get(subject)
        .filter(|_| strict)
    {
        return done(seq);
    }
    held(&mut caller, subject)?;
    let evidence = provenance::references(body, "evidence")?;
    caller.leases.remove(subject);
    let details =
        json!({ "outcome": body.get("outcome"), "evidence": evidence, "note": body.get("note") });
    let seq = record(&mut caller, "complete", subject, details);
    if strict {
        caller.subscription.completed.insert(subject.into(), seq);
    }
    done(seq)
}

/// Releases or rejects. Only a reject can make a dead letter.
pub(crate) fn give_back(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let (body, rejected) = (request.fields(), request.action == Action::Reject);
    let subject = subject(&caller, body)?;
    let lease = held(&mut caller, subject)?;
    let dead_letter = rejected && lease.attempts >= DELIVERY_COUNT_LIMIT;
    lease.holder = None;
    lease.dead_letter = dead_letter;
    let details = json!({ "reason": body.get("reason"), "attempts": lease.attempts, "dead_letter": dead_letter });
    let seq = record(
        &mut caller,
        if rejected { "reject" } else { "release" },
        subject,
        details,
    );
    Ok(Reply::ok(
        json!({ "ok": true, "seq": seq, "dead_letter": dead_letter }),
    ))
}

pub(crate) fn release_all(caller: &mut Caller, reason: &str) {
    let holder = caller.subscription.holder();
    let freed = caller.leases.iter_mut().filter_map(|(subject, lease)| {
        lease
            .holder
            .take_if(|current| *current == holder)
            .map(|_| subject.clone())
    });
    for subject in freed.collect::<Vec<_>>() {
        record(caller, "release", &subject, json!({ "reason": reason }));
    }
}

/// The subject of a lease call, once the caller is known to be allowed one.
fn subject<'a>(caller: &Caller, body: Fields<'a>) -> Outcome<&'a str> {
    let capabilities = caller.subscription.terms.capabilities.as_slice();
    if !capabilities.iter().any(|capability| capability == "act") {
        let failure = Code::CAPABILITY_MISSING
            .because("leases need a subscription with the capability `act`");
        return Err(failure.with("capabilities", capabilities));
    }
    body.text("subject")?
        .filter(|subject| !subject.is_empty())
        .ok_or_else(|| malformed("subject", "a non-empty string"))
}

fn duration(body: Fields) -> Outcome<Option<u32>> {
    body.read(
        "lease_duration_seconds",
        "a positive whole number below 2^32",
        |value| {
            value
                .as_u64()?
                .try_into()
                .ok()
                .filter(|seconds| *seconds > 0)
        },
    )
}

fn held<'a>(caller: &'a mut Caller, subject: &str) -> Outcome<&'a mut Lease> {
    match caller.leases.get_mut(subject) {
        Some(lease) if lease.holder == Some(caller.subscription.holder()) => Ok(lease),
        other => Err(Code::LEASE_LOST
            .because("this subscription does not hold the subject; claim it first")
            .with("holder", other.and_then(|lease| lease.holder.clone()))),
    }
}

fn record(caller: &mut Caller, action: &str, subject: &str, mut details: Value) -> u64 {
    details["action"] = action.into();
    details["subject"] = subject.into();
    details["subscription"] = caller.subscription.id.as_str().into();
    caller.journal.record(
        kind::LEASE,
        &caller.subscription.subscriber,
        Some(subject),
        details,
    )
}
