//! What survives a restart. Each change is the last before one, so that no later write can save it
//! by chance.

use plumbline::suite::{Scratch, Stop, Subject, unique};
use serde_json::{Value, json};

use super::access::{is_hidden, is_open};
use super::cursors::feed;
use super::leases::{exhaust, rivals};
use super::retention::{compact, leave_to_compact};
use super::served::{OF_THE_MOMENT, settings};
use crate::api::{Api, Checked, Handle, PATIENCE, READING, changed, handle};
use crate::fit::same;

/// The folder holds the server's state, and must outlive the check.
pub(super) fn restartable<'s, 'a>(
    subject: &'s mut Subject<'a>,
    options: Value,
) -> Result<(Api<'s, 'a>, Scratch), Stop> {
    if subject.shares_server() {
        return Err(Stop::skip(
            "a server that was already running cannot be restarted",
        ));
    }
    let folder = Scratch::new()?;
    let state = json!({ "state": folder.path().join("state.json") });
    Ok((Api::with_options(subject, changed(options, state))?, folder))
}

fn survives(
    api: &mut Api<'_, '_>,
    what: &str,
    holds: impl FnOnce(&mut Api<'_, '_>) -> Checked,
) -> Checked {
    api.client.restart()?;
    holds(api).map_err(|stop| stop.during(format!("after {what} and a restart")))
}

fn delivers(api: &mut Api<'_, '_>, reader: &Handle, numbers: &[u64]) -> Checked {
    demand!(
        api.pull(reader, "")?.numbers() == numbers,
        "the observations or the cursor did not survive"
    );
    Ok(())
}

pub(super) fn restart(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let (monitor, reader, mut numbers) = feed(api)?;
    let pair = json!({ "source": "monitor:elsewhere", "id": "7" });
    let rich = json!({ "tags": { "room": "hall" }, "time": "2026-01-01T00:00:00.000Z", "rule": "a-rule", "supersedes": pair, "wasDerivedFrom": [pair] });
    numbers.push(crate::api::number(&api.publish(&monitor, rich)?));
    survives(api, "a publish", |api| delivers(api, &reader, &numbers))?;
    api.ack(&reader, numbers[2])?.is(200)?;
    survives(api, "an ack", |api| delivers(api, &reader, &numbers[2..]))?;
    api.post(
        &reader,
        "seek",
        json!({ "cursor": numbers[1], "reason": "again" }),
    )?
    .is(200)?;
    survives(api, "a seek", |api| delivers(api, &reader, &numbers[1..]))?;
    let witness = api.reader(&monitor, &[])?;
    api.try_publish(&monitor, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    survives(api, "a refused publish", |api| {
        demand!(
            api.records(&witness, "rejected")?.len() == 1,
            "its record is gone"
        );
        Ok(())
    })?;
    let head = api.pull(&witness, "")?.head;
    demand!(
        api.readings(&monitor, 1)?[0] > head,
        "numbers were used again after the restart"
    );
    Ok(())
}

pub(super) fn of_monitors(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let given = changed(
        settings("first", "hour", "log", 30),
        json!({ "visibility": "shared" }),
    );
    let monitor = api.monitor(given)?;
    let is_as = |api: &mut Api<'_, '_>, reply: &Value| {
        same(
            "the monitor",
            &reply["monitor"],
            &api.get(&monitor, "")?.is(200)?,
            &OF_THE_MOMENT,
        )
    };
    survives(api, "a creation", |api| {
        is_as(api, &monitor.made)?;
        is_hidden(api, &monitor.with(None))?;
        is_open(api, &monitor.with(monitor.made["subscribe_token"].as_str()))?;
        api.try_monitor(json!({ "id": monitor.id }))?
            .refuses("DUPLICATE")
            .map(drop)
    })?;
    let patch = json!({ "patch": settings("second", "day", "label", 60) });
    for (action, body, reason) in [
        ("update", patch, None),
        ("pause", json!({}), Some("paused")),
        ("resume", json!({}), None),
        ("retire", json!({}), Some("retired")),
    ] {
        let reply = api.post(&monitor, action, body)?.is(200)?;
        survives(api, &format!("a {action}"), |api| {
            is_as(api, &reply)?;
            api.get(&monitor, "state")?
                .shows(200, &json!({ "live": { "reason": reason } }))?;
            let published = api.try_publish(&monitor, json!({}))?;
            match reason {
                Some(_) => published.refuses("UNAVAILABLE").map(drop),
                None => published.is(201).map(drop),
            }
        })?;
    }
    Ok(())
}

pub(super) fn of_attestation(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({ "registration_token": unique() }))?;
    let monitor = api.monitor(json!({}))?;
    survives(api, "a registration", |api| {
        api.get(&monitor, "")?
            .shows(200, &json!({ "attested": true }))
            .map(drop)
    })
}

pub(super) fn of_subscriptions(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let (monitor, _, numbers) = feed(api)?;
    let terms = json!({ "filter": { "types": [READING] }, "from": numbers[1], "retire_after_mute_seconds": 100_000 });
    let first = api.subscribe(&monitor, terms)?;
    survives(api, "a subscribe", |api| {
        delivers(api, &first, &numbers[1..])?;
        api.claim(&first, "probe-1", 60)?
            .refuses("CAPABILITY_MISSING")
            .map(drop)
    })?;
    let renewed = api.post(&first, "renew", json!({}))?.is(200)?;
    same(
        "the subscription",
        &first.made["subscription"],
        &renewed["subscription"],
        &["lag", "last_pull"],
    )?;
    let second = first.with(renewed["token"].as_str());
    let replaces = |api: &mut Api<'_, '_>, old: &Handle, new: &Handle, numbers: &[u64]| {
        api.try_pull(old, "")?.refuses("UNAUTHORIZED")?;
        delivers(api, new, numbers)
    };
    survives(api, "a renewal", |api| {
        replaces(api, &first, &second, &numbers[1..])
    })?;
    let later = json!({ "filter": { "types": [READING] }, "from": numbers[2] });
    let third = handle(
        api.resubscribe(&monitor, &second, later)?,
        "subscriptions",
        "subscription",
        "token",
    )?;
    survives(api, "subscribing again", |api| {
        replaces(api, &second, &third, &numbers[2..])
    })?;
    api.post(&third, "retire", json!({}))?.is(200)?;
    survives(api, "a retirement", |api| {
        api.try_pull(&third, "")?
            .refuses_with("NOT_FOUND", &json!({ "retired": true }))?;
        demand!(
            api.reader(&monitor, &[])?.id != first.id,
            "a subscription's id was used again"
        );
        let kept = json!({ "subscription": { "id": first.id, "cursor": numbers[2] } });
        api.resubscribe(&monitor, &third, json!({}))?
            .shows(201, &kept)
            .map(drop)
    })
}

pub(super) fn of_leases(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let (_, worker, rival, topic) = rivals(api)?;
    let is_held_as = |api: &mut Api<'_, '_>, reply: &Value| {
        api.claim(&rival, &topic, 60)?.refuses("LEASE_HELD")?;
        let held = json!({ "lease": reply["lease"], "expires": reply["expires"] });
        api.claim(&worker, &topic, 60)?.shows(200, &held).map(drop)
    };
    let claimed = api.claim(&worker, &topic, 600)?.is(201)?;
    survives(api, "a claim", |api| is_held_as(api, &claimed))?;
    let longer = json!({ "subject": topic, "lease_duration_seconds": 1200 });
    let renewed = api.post(&worker, "leases/renew", longer)?.is(200)?;
    survives(api, "a lease's renewal", |api| is_held_as(api, &renewed))?;
    let first = claimed["lease"]["attempts"].as_u64().unwrap_or_default();
    for (ending, attempts) in [
        ("release", Some(first + 1)),
        ("reject", Some(first + 2)),
        ("complete", None),
    ] {
        api.lease(&worker, ending, &topic)?.is(200)?;
        survives(api, &format!("a {ending}"), |api| {
            api.lease(&worker, "renew", &topic)?.refuses("LEASE_LOST")?;
            let Some(attempts) = attempts else {
                return Ok(());
            };
            let counted = json!({ "lease": { "attempts": attempts } });
            api.claim(&worker, &topic, 60)?
                .shows(201, &counted)
                .map(drop)
        })?;
    }
    Ok(())
}

pub(super) fn of_deadlines(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let (monitor, worker, rival, topic) = rivals(api)?;
    api.claim(&worker, &topic, 1)?.is(201)?;
    let mute = api.subscribe(&monitor, json!({ "retire_after_mute_seconds": 1 }))?;
    std::thread::sleep(PATIENCE);
    survives(api, "two deadlines", |api| {
        api.try_pull(&mute, "")?.refuses("NOT_FOUND")?;
        api.claim(&rival, &topic, 60)?.is(201).map(drop)
    })
}

pub(super) fn of_compaction(subject: &mut Subject<'_>) -> Checked {
    let token = leave_to_compact(subject)
        .map_err(|why| Stop::skip(format!("the server was not compacted, since {why}")))?;
    let is_of_release = subject.case().tags().iter().any(|tag| tag == "0.2.0");
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    let (monitor, worker, rival, topic) = rivals(api)?;
    let spare = api.lease_subject(&monitor)?;
    api.claim(&worker, &topic, 600)?.is(201)?;
    let dead = is_of_release.then(|| exhaust(api)).transpose()?;
    let last = api.readings(&monitor, 1)?[0];
    compact(api, token, last)?;
    survives(api, "a compaction", |api| {
        api.try_pull(&rival, &format!("cursor={last}"))?
            .refuses_with("CURSOR_EXPIRED", &json!({ "retention_floor": last + 1 }))?;
        demand!(
            api.readings(&monitor, 1)?[0] > last,
            "numbers were used again"
        );
        api.claim(&rival, &topic, 60)?.refuses("LEASE_HELD")?;
        if let Some((rejecter, topic)) = &dead {
            api.claim(rejecter, topic, 60)?.refuses("DEAD_LETTERED")?;
            api.claim(rejecter, &spare, 60)?.refuses("NOT_FOUND")?;
        }
        api.claim(&rival, &spare, 60)?.is(201).map(drop)
    })
}
