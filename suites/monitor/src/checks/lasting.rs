//! What holds from one change to the next, and as time passes.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::{Value, json};

use super::cursors::feed;
use super::leases::rivals;
use super::retention::{compact, leave_to_compact};
use super::served::{OF_THE_MOMENT, settings};
use crate::api::{Api, Checked, READING, changed, handle};
use crate::fit::same;

pub(super) fn monitor_changes(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(changed(
        settings("first", "hour", "log", 30),
        json!({ "subscribe_token": true }),
    ))?;
    let worker = api.subscribe(
        &monitor,
        json!({ "capabilities": ["observe", "act"], "filter": { "types": [READING] } }),
    )?;
    let topic = api.lease_subject(&monitor)?;
    let numbers = api.readings(&monitor, 2)?;
    api.ack(&worker, numbers[1])?.is(200)?;
    api.claim(&worker, &topic, 600)?.is(201)?;
    api.pull(&worker, "")?;
    for (action, reason) in [
        ("pause", Some("paused")),
        ("resume", None),
        ("retire", Some("retired")),
    ] {
        let before = api.post(&monitor, action, json!({}))?.is(200)?["monitor"].take();
        // A retired monitor may refuse it.
        api.post(&monitor, "update", json!({ "patch": { "name": action } }))?;
        let changing = [&OF_THE_MOMENT[..], &["name", "version", "updated"]].concat();
        same(
            "the monitor, after an update of its name",
            &before,
            &api.get(&monitor, "")?.is(200)?,
            &changing,
        )?;
        api.get(&monitor, "state")?
            .shows(200, &json!({ "live": { "reason": reason } }))?;
        let during = |stop: Stop| stop.during(format!("after a {action} and an update"));
        let page = json!({ "cursor": numbers[1], "observations": [{ "id": numbers[1].to_string(), "redelivered": true }] });
        api.try_pull(&worker, "")?
            .shows(200, &page)
            .map_err(during)?;
        if action != "retire" {
            api.lease(&worker, "renew", &topic)?
                .is(200)
                .map_err(during)?;
            api.subscribe(
                &monitor.with(monitor.made["subscribe_token"].as_str()),
                json!({}),
            )
            .map_err(during)?;
        }
    }
    Ok(())
}

pub(super) fn token_changes(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, first, numbers) = feed(api)?;
    api.ack(&first, numbers[1])?.is(200)?;
    api.pull(&first, "limit=1")?;
    let second = api.renew(&first)?;
    let third = api.renew(&second)?;
    let page = json!({ "cursor": numbers[1], "observations": [{ "redelivered": true }, { "redelivered?": false }] });
    api.try_pull(&third, "")?
        .shows(200, &page)
        .map_err(|stop| stop.during("after two renewals"))?;
    api.post(&third, "retire", json!({}))?.is(200)?;
    let last = handle(
        api.resubscribe(&monitor, &third, json!({}))?,
        "subscriptions",
        "subscription",
        "token",
    )?;
    for old in [first, second, third] {
        api.try_pull(&old, "")?
            .refuses("UNAUTHORIZED")
            .map_err(|stop| stop.during("with a token that was once its own"))?;
    }
    api.ack(&last, numbers[0])?
        .refuses("CURSOR_BACKWARDS")
        .map(drop)
}

pub(super) fn second_deadlines(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, worker, rival, topic) = rivals(api)?;
    let count = |api: &mut Api<'_, '_>, name: &str| {
        let records = api.records(&rival, name)?;
        let is_deadline =
            |record: &&Value| record["action"] == "expired" || record["reason"] == "mute";
        Ok::<_, Stop>(records.iter().filter(is_deadline).count())
    };
    let brief = json!({ "subscriber": "a name", "retire_after_mute_seconds": 1 });
    for (round, holder) in (1..).zip([&worker, &rival]) {
        api.claim(holder, &topic, 60)?.is(201)?;
        api.post(
            holder,
            "leases/renew",
            json!({ "subject": topic, "lease_duration_seconds": 1 }),
        )?
        .is(200)?;
        api.subscribe(&monitor, brief.clone())?;
        api.post(&monitor, "pause", json!({}))?.is(200)?;
        let have_passed = api.after_a_second(|api| {
            Ok([count(api, "lease")?, count(api, "subscription_retired")?] == [round; 2])
        })?;
        demand!(
            have_passed,
            "in round {round}, a renewed lease and a silence of 1 s did not each end once within 2.5 s"
        );
        api.post(&monitor, "resume", json!({}))?.is(200)?;
    }
    // The earlier silence does not count against it.
    let began = Instant::now();
    let back = api.subscribe(&monitor, brief)?;
    let pulled = api.try_pull(&back, "")?;
    if began.elapsed() < Duration::from_secs(1) {
        pulled.is(200)?;
    }
    Ok(())
}

pub(super) fn outlast_compaction(subject: &mut Subject<'_>) -> Checked {
    let token = leave_to_compact(subject)
        .map_err(|why| Stop::skip(format!("the server was not compacted, since {why}")))?;
    let api = &mut Api::new(subject)?;
    let (monitor, worker, rival, topic) = rivals(api)?;
    let (leaver, ahead) = (api.reader(&monitor, &[])?, api.reader(&monitor, &[])?);
    let lease = api.claim(&worker, &topic, 600)?.is(201)?["lease"].take();
    let last = api.readings(&monitor, 1)?[0];
    for subscription in [&worker, &leaver] {
        api.ack(subscription, last + 1)?.is(200)?;
    }
    api.post(&leaver, "retire", json!({}))?.is(200)?;
    let paused = api.post(&monitor, "pause", json!({}))?.is(200)?;
    let head = api.pull(&ahead, "")?.head;
    api.ack(&ahead, head + 1)?.is(200)?;
    for up_to in [last, head] {
        compact(api, token, up_to)?;
        api.try_pull(&ahead, "")?
            .shows(200, &json!({ "cursor": head + 1 }))
            .map_err(|stop| stop.during("after a compaction"))?;
    }
    same(
        "the monitor, after a compaction",
        &paused["monitor"],
        &api.get(&monitor, "")?.is(200)?,
        &OF_THE_MOMENT,
    )?;
    api.post(&monitor, "resume", json!({}))?.is(200)?;
    api.claim(&rival, &topic, 60)?.refuses("LEASE_HELD")?;
    api.claim(&worker, &topic, 60)?
        .shows(200, &json!({ "lease": lease }))?;
    let kept = json!({ "subscription": { "id": leaver.id, "cursor": last + 1 } });
    api.resubscribe(&monitor, &leaver, json!({}))?
        .shows(201, &kept)
        .map(drop)
}
