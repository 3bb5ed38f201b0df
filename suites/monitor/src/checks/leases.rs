//! Leases.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use super::subscriptions::with_time_enough;
use crate::api::{Api, Checked, Handle};
use crate::fit::milliseconds;

/// A monitor, two of its workers, and a subject for them.
pub(super) fn rivals(api: &mut Api<'_, '_>) -> Result<(Handle, Handle, Handle, String), Stop> {
    let monitor = api.monitor(json!({}))?;
    let (first, second, topic) = (
        api.worker(&monitor)?,
        api.worker(&monitor)?,
        api.lease_subject(&monitor)?,
    );
    Ok((monitor, first, second, topic))
}

pub(super) fn needs_act(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, worker, _, topic) = rivals(api)?;
    let observer = api.reader(&monitor, &[])?;
    api.claim(&observer, &topic, 60)?
        .refuses("CAPABILITY_MISSING")?;
    api.claim(&worker, &topic, 60)?.is(201)?;
    for action in ["renew", "complete", "release", "reject"] {
        api.lease(&observer, action, &topic)?
            .refuses("CAPABILITY_MISSING")?;
    }
    Ok(())
}

pub(super) fn race(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, first, second, topic) = rivals(api)?;
    let claims = vec![
        api.claim_request(&first, &topic, 60),
        api.claim_request(&second, &topic, 60),
    ];
    let mut responses = api.client.race(claims)?;
    responses.sort_by_key(|response| response.status);
    let won = api
        .read("the winning claim", responses.remove(0), None)?
        .is(201)?;
    let lost = api
        .read("the losing claim", responses.remove(0), None)?
        .refuses("LEASE_HELD")?;
    demand!(
        lost["holder"].is_string() && lost["holder"] == won["lease"]["holder"],
        "the loser was not told who holds the lease"
    );
    Ok(())
}

pub(super) fn claim_repeats(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, worker, _, topic) = rivals(api)?;
    let (first, again) = (
        api.claim(&worker, &topic, 60)?.is(201)?,
        api.claim(&worker, &topic, 600)?.is(200)?,
    );
    demand!(
        again["idempotent"] == true,
        "a repeated claim is not marked `idempotent`"
    );
    demand!(
        first["lease"].is_object() && again["lease"] == first["lease"],
        "a repeated claim gave another lease"
    );
    Ok(())
}

pub(super) fn overdue(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, first, second, topic) = rivals(api)?;
    api.claim(&first, &topic, 1)?.is(201)?;
    let passed = api.after_a_second(|api| match api.claim(&second, &topic, 60)? {
        held if held.response.status == 409 => held.refuses("LEASE_HELD").map(|_| false),
        taken => taken.is(201).map(|_| true),
    })?;
    demand!(passed, "a lease of 1 s was still held after 2.5 s");
    api.lease(&first, "complete", &topic)?
        .refuses("LEASE_LOST")
        .map(drop)
}

pub(super) fn complete(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, worker, rival, topic) = rivals(api)?;
    api.claim(&worker, &topic, 60)?.is(201)?;
    api.lease(&rival, "complete", &topic)?
        .refuses("LEASE_LOST")?;
    demand!(
        api.lease(&worker, "complete", &topic)?.is(200)?["ok"] == true,
        "completing did not say `ok`"
    );
    Ok(())
}

pub(super) fn renew_extends(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    with_time_enough(|term| outlasts_its_term(api, term))
}

fn outlasts_its_term(api: &mut Api<'_, '_>, first_term: Duration) -> Result<bool, Stop> {
    let ((_, worker, rival, topic), began) = (rivals(api)?, Instant::now());
    let claimed = api
        .claim(&worker, &topic, first_term.as_secs() as u32)?
        .is(201)?;
    let (granted, renewed) = (
        Instant::now(),
        api.post(
            &worker,
            "leases/renew",
            json!({ "subject": topic, "lease_duration_seconds": 60 }),
        )?,
    );
    if began.elapsed() >= first_term {
        api.lease(&worker, "release", &topic)?;
        return Ok(false);
    }
    demand!(
        milliseconds(&renewed.is(200)?["expires"]) > milliseconds(&claimed["expires"]),
        "renewing did not move `expires`"
    );
    std::thread::sleep((first_term + Duration::from_millis(100)).saturating_sub(granted.elapsed()));
    api.claim(&rival, &topic, 60)?
        .refuses("LEASE_HELD")
        .map(|_| true)
}

pub(super) fn release(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, worker, rival, topic) = rivals(api)?;
    api.claim(&worker, &topic, 60)?.is(201)?;
    api.lease(&rival, "release", &topic)?
        .refuses("LEASE_LOST")?;
    api.lease(&worker, "renew", &topic)?.is(200)?;
    api.lease(&worker, "release", &topic)?.is(200)?;
    api.claim(&rival, &topic, 60)?.is(201)?;
    api.lease(&rival, "complete", &topic)?.is(200)?;
    let logged: Vec<_> = api
        .records(&worker, "lease")?
        .into_iter()
        .map(|mut record| record["action"].take())
        .collect();
    demand!(
        logged == ["claim", "renew", "release", "claim", "complete"],
        "the log does not have each action on the lease, in order"
    );
    Ok(())
}

pub(super) fn freed_by_retirement(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, first, second, topic) = rivals(api)?;
    let reason = json!({ "reason": "conformance" });
    api.claim(&first, &topic, 60)?.is(201)?;
    api.post(&monitor, "pause", reason.clone())?.is(200)?;
    api.post(&monitor, "resume", reason.clone())?.is(200)?;
    api.claim(&second, &topic, 60)?
        .refuses("LEASE_HELD")
        .map_err(|stop| stop.during("after a pause"))?;
    api.post(&first, "retire", reason.clone())?.is(200)?;
    api.claim(&second, &topic, 60)?
        .is(201)
        .map_err(|stop| stop.during("after the holder retired"))?;

    let other = api.monitor(json!({}))?;
    let (heir, _) = (
        api.worker(&other)?,
        api.publish(&other, json!({ "subject": topic }))?,
    );
    api.post(&monitor, "retire", reason)?.is(200)?;
    api.claim(&heir, &topic, 60)?
        .is(201)
        .map(drop)
        .map_err(|stop| stop.during("after the monitor retired"))
}

/// Claims and rejects a subject until it is a dead letter. Gives a worker, and the subject.
pub(super) fn exhaust(api: &mut Api<'_, '_>) -> Result<(Handle, String), Stop> {
    const MOST_ATTEMPTS: u64 = 50;
    if api.client.subject().option("subjects").is_some() {
        return Err(Stop::skip(
            "it would make a dead letter of a subject given with --subjects",
        ));
    }
    let (_, worker, _, topic) = rivals(api)?;
    for attempt in 1..=MOST_ATTEMPTS {
        let lease = api.claim(&worker, &topic, 60)?.is(201)?["lease"].take();
        demand!(
            lease["attempts"] == attempt,
            "`attempts` is not {attempt} on claim {attempt}"
        );
        let is_last = lease["delivery_count_limit"] == attempt;
        demand!(
            api.lease(&worker, "reject", &topic)?.is(200)?["dead_letter"] == is_last,
            "`dead_letter` is not {is_last} on attempt {attempt}"
        );
        if is_last {
            return Ok((worker, topic));
        }
    }
    Err(Stop::skip(format!(
        "the server allows more than {MOST_ATTEMPTS} attempts"
    )))
}

pub(super) fn attempts(subject: &mut Subject<'_>) -> Checked {
    exhaust(&mut Api::new(subject)?).map(drop)
}
