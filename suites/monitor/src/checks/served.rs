//! What is given is served back, the same in every place that shows it, and logged.

use plumbline::suite::{Stop, Subject};
use serde_json::{Value, json};

use crate::api::{Api, Checked, Handle, PERSON, READING, RECORD, changed, handle, number, request};
use crate::fit::{ANY, NOW, TEXT, WHOLE, fit, same};
use crate::stream::opening;

/// The members of a monitor that may change though nobody has configured it.
pub(super) const OF_THE_MOMENT: [&str; 2] = ["head", "limits"];

/// The record with this number is of this name, and has this payload.
pub(super) fn is_logged(
    api: &mut Api<'_, '_>,
    witness: &Handle,
    (name, at): (&str, &Value),
    payload: Value,
) -> Result<Value, Stop> {
    let mut record = api.record(witness, at)?;
    let sketch = json!({ "type": format!("{RECORD}{name}"), "tier": "measured", "time": NOW, "data": { "payload": payload } });
    fit(&format!("the record `{name}`"), &record, &sketch)
        .map(|()| record["data"]["payload"].take())
}

/// The same for the latest record, where a reply gives no number.
pub(super) fn is_logged_last(
    api: &mut Api<'_, '_>,
    witness: &Handle,
    name: &str,
    payload: Value,
) -> Checked {
    let head = api.pull(witness, "limit=1")?.head;
    is_logged(api, witness, (name, &head.into()), payload).map(drop)
}

fn is_shown_alike(api: &mut Api<'_, '_>, monitor: &Handle, served: &Value) -> Checked {
    let got = api.get(monitor, "")?.is(200)?;
    same("get the monitor", served, &got, &OF_THE_MOMENT)?;
    let listed = api
        .send(
            "list",
            request("GET", "/monitors", monitor.token.as_deref()),
        )?
        .shows(200, &json!({ "ttlMs?": WHOLE, "cacheScope?": "private" }))?;
    let own = listed["monitors"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|found| found["id"] == monitor.id);
    same("list", &got, own.unwrap_or(&Value::Null), &["limits"])
}

pub(super) fn settings(word: &str, horizon: &str, action: &str, number: u32) -> Value {
    json!({
        "name": format!("{word} name"), "description": format!("{word} description"), "horizon": horizon,
        "source": { "kind": "http", "ref": word }, "filter": { "horizons": ["hour", "day", horizon] }, "types": [READING, format!("test.conformance.{word}")],
        "rules": [{ "id": word, "when": { "subjects": [word] }, "then": action }], "cadence": { "heartbeat_seconds": number },
        "ttl_seconds": 100_000 + number, "retire_after_mute_seconds": 200_000 + number, "budget": { "currency": "EUR", "per_day": number },
    })
}

pub(super) fn monitor_as_given(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let fixed = json!({ "owner": "agent:keeper", "capabilities": ["observe", "act"], "default_grant": ["observe", "act"], "visibility": "public" });
    let (given, why) = (
        changed(settings("first", "hour", "log", 30), fixed),
        json!({ "reason": "a reason", "rule": "a-rule" }),
    );
    let monitor = api.monitor(changed(given.clone(), why.clone()))?;
    let mut served = monitor.made["monitor"].clone();
    let mut sketch = changed(
        given,
        json!({ "id": monitor.id, "active": true, "attested": api.registration_token.is_some(), "version": 1, "created": NOW, "updated": NOW }),
    );
    fit("create", &served, &sketch)?;
    is_shown_alike(api, &monitor, &served)?;
    let witness = api.reader(&monitor, &[])?;
    let created = api
        .records(&witness, "configured")?
        .into_iter()
        .next()
        .unwrap_or_default();
    fit(
        "the record of a creation",
        &created,
        &changed(
            why.clone(),
            json!({ "action": "create", "after": sketch, "actor": "agent:keeper" }),
        ),
    )?;
    let patch = settings("second", "day", "escalate:someone", 60);
    for (action, change) in [
        ("pause", json!({ "active": false })),
        ("resume", json!({ "active": true })),
        ("update", changed(patch.clone(), json!({ "version": 2 }))),
        ("retire", json!({ "active": false })),
    ] {
        sketch = changed(
            sketch,
            changed(change, json!({ "created": served["created"] })),
        );
        let body = changed(
            why.clone(),
            if action == "update" {
                json!({ "patch": patch })
            } else {
                json!({})
            },
        );
        let mut reply = api
            .post(&monitor, action, body)?
            .shows(200, &json!({ "monitor": sketch, "seq": WHOLE }))?;
        served = reply["monitor"].take();
        is_shown_alike(api, &monitor, &served)?;
        let payload = changed(
            why.clone(),
            json!({ "action": action, "after": sketch, "actor": "agent:keeper", "before_digest": TEXT }),
        );
        let logged = is_logged(api, &witness, ("configured", &reply["seq"]), payload)?;
        let names = patch
            .as_object()
            .into_iter()
            .flatten()
            .filter(|_| action == "update");
        demand!(
            names
                .into_iter()
                .all(|(name, _)| logged["diff"].to_string().contains(name)),
            "the diff of an update leaves out a member that changed"
        );
        api.get(&monitor, "")?
            .shows(200, &json!({ "head": reply["seq"] }))?;
    }
    Ok(())
}

pub(super) fn monitor_defaults(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let nothing = [
        "id",
        "name",
        "owner",
        "horizon",
        "capabilities",
        "visibility",
        "source",
        "types",
    ]
    .map(|name| (name.to_owned(), Value::Null));
    let monitor = api.monitor(Value::Object(nothing.into_iter().collect()))?;
    let owner = monitor.made["monitor"]["owner"]
        .as_str()
        .unwrap_or_default();
    demand!(
        api.registration_token.is_some() || !owner.starts_with("human:"),
        "a monitor that names no owner is a human's"
    );
    let sketch = json!({ "default_grant": ["observe"], "visibility": "private", "types?": [], "rules?": [] });
    fit(
        "create",
        &monitor.made,
        &json!({ "monitor": sketch, "subscribe_token": null }),
    )
}

pub(super) fn observation_as_given(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({ "owner": PERSON }))?;
    let (reader, earlier) = (
        api.reader(&monitor, &[READING])?,
        api.publish(&monitor, json!({ "actor": null, "data": null }))?,
    );
    let attested = api.registration_token.is_some();
    fit(
        "publish",
        &earlier,
        &json!({ "time": NOW, "actor": PERSON, "data": { "provenance": { "source_ref?": "probe-1", "attested?": attested, "wasDerivedFrom?": [] } } }),
    )?;
    let pair = json!({ "source": earlier["source"], "id": earlier["id"] });
    let provenance = json!({ "actor": "probe:one", "origin": "webhook", "tier": "derived", "verification": "reported", "on_behalf_of": PERSON, "source_ref": "a-ref", "rule": "a-rule", "wasDerivedFrom": [pair], "supersedes": pair });
    let (event, data) = (
        json!({ "type": READING, "subject": "é ✓", "time": "2020-01-02T03:04:05.678Z" }),
        json!({ "value": 1.5, "deep": { "list": [false, "two"] } }),
    );
    let given = changed(
        changed(provenance.clone(), event.clone()),
        json!({ "data": data, "tags": { "room": "hall" } }),
    );
    let mut reply = api.try_publish(&monitor, given)?.is(201)?;
    let served = reply["observation"].take();
    demand!(
        reply["seq"] == number(&served),
        "publish: `seq` is not the observation's number"
    );
    let data = changed(
        data,
        json!({ "provenance": provenance, "tags": { "room": "hall", "monitor": monitor.id, "origin": "webhook" } }),
    );
    let attributes = json!({ "actor": "probe:one", "origin": "webhook", "tier": "derived", "verified": "reported", "horizon": "minute", "sequence": format!("{:020}", number(&served)), "datacontenttype?": "application/json", "data": data });
    fit("publish", &served, &changed(event, attributes))?;
    // What was published keeps the horizon that it had.
    api.post(
        &monitor,
        "update",
        json!({ "patch": { "horizon": "week" } }),
    )?
    .is(200)?;
    let start = format!("cursor={}", number(&earlier));
    let mut ways = vec![
        ("a pull", api.pull(&reader, "")?.observations),
        ("a second pull", api.pull(&reader, "")?.observations),
        ("a replay", api.pull(&reader, &start)?.observations),
    ];
    if api.has_stream()? {
        ways.push((
            "the stream",
            api.streamed(opening(&reader, &start), number(&served))?,
        ));
    }
    for (way, found) in ways {
        demand!(found.len() == 2, "{way} did not give both observations");
        demand!(
            way != "the stream" || found.iter().all(|event| event["redelivered"] == true),
            "the stream does not flag what a pull has delivered"
        );
        [&earlier, &served]
            .into_iter()
            .zip(&found)
            .try_for_each(|(published, found)| same(way, published, found, &["redelivered"]))?;
    }
    fit(
        "publish, after an update",
        &api.publish(&monitor, json!({}))?,
        &json!({ "horizon": "week" }),
    )
}

pub(super) fn subscription_as_given(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let witness = api.subscribe(&monitor, json!({ "capabilities": null }))?;
    let usual = json!({ "monitor": monitor.id, "capabilities": ["observe"], "cursor": WHOLE, "protocol": "pull", "reset_policy?": "none", "active": true, "created?": NOW });
    fit("subscribe", &witness.made["subscription"], &usual)?;
    let numbers = api.readings(&monitor, 3)?;
    let logged = json!({ "subscriber": "a name", "capabilities": ["observe", "react"], "filter": { "types": [READING] } });
    let given = changed(
        logged.clone(),
        json!({ "protocol": "http", "sink": "https://sink.invalid/", "reset_policy": "latest", "retire_after_mute_seconds": 100_000 }),
    );
    let first = api.subscribe(
        &monitor,
        changed(given.clone(), json!({ "from": numbers[1] })),
    )?;
    let sketch = changed(
        changed(usual, json!({ "reset_policy?": null })),
        changed(
            given,
            json!({ "id": first.id, "cursor": numbers[1], "lag?": 2 }),
        ),
    );
    fit("subscribe", &first.made["subscription"], &sketch)?;
    is_logged_last(
        api,
        &witness,
        "subscribed",
        changed(
            logged,
            json!({ "subscription": first.id, "cursor": numbers[1], "renewed": false }),
        ),
    )?;
    let reader = first.with(
        api.post(&first, "renew", json!({}))?
            .shows(200, &json!({ "subscription": sketch, "token": TEXT }))?["token"]
            .as_str(),
    );

    // The state comes first, since a server may log it.
    let (floor, head) = (
        api.get(&monitor, "state")?.is(200)?["retention_floor"].take(),
        api.pull(&witness, "")?.head,
    );
    let page = json!({ "subscription": reader.id, "monitor": monitor.id, "cursor": numbers[1], "next": numbers[2] + 1, "head": head, "lag": 2, "retention_floor": floor });
    api.try_pull(&reader, "")?.shows(200, &page)?;
    api.try_pull(&reader, "")?
        .shows(200, &changed(page, json!({ "redelivered": 2 })))?;
    api.ack(&reader, numbers[2])?.shows(
        200,
        &json!({ "subscription": reader.id, "cursor": numbers[2], "head": head, "lag": 1 }),
    )?;
    api.ack(&reader, numbers[0])?.refuses_with(
        "CURSOR_BACKWARDS",
        &json!({ "cursor?": numbers[2], "requested?": numbers[0], "head?": head }),
    )?;
    api.post(
        &reader,
        "seek",
        json!({ "cursor": numbers[1], "reason": "again" }),
    )?
    .shows(
        200,
        &json!({ "subscription": reader.id, "cursor": numbers[1] }),
    )?;
    let sought = json!({ "subscription": reader.id, "subscriber": "a name", "seek": { "from": numbers[2], "to": numbers[1] }, "reason": "again" });
    is_logged_last(api, &witness, "subscribed", sought)?;

    let reply = api
        .post(&reader, "retire", json!({ "reason": "done" }))?
        .shows(
            200,
            &json!({ "ok": true, "subscription": ANY, "seq": WHOLE, "cursor_kept": ANY }),
        )?;
    is_logged(
        api,
        &witness,
        ("subscription_retired", &reply["seq"]),
        json!({ "subscription": reader.id, "subscriber": "a name", "reason": "done", "cursor": numbers[1] }),
    )?;
    super::tokens::refuses_everywhere(
        api,
        &reader,
        "any",
        (
            "NOT_FOUND",
            &json!({ "retired": true, "cursor?": numbers[1] }),
        ),
    )?;
    api.resubscribe(&monitor, &reader, json!({ "from": numbers[0] }))?
        .refuses_with(
            "CURSOR_BACKWARDS",
            &json!({ "cursor?": numbers[1], "requested?": numbers[0] }),
        )?;
    let again = handle(
        api.resubscribe(&monitor, &reader, json!({}))?,
        "subscriptions",
        "subscription",
        "token",
    )?;
    fit(
        "subscribing again",
        &again.made["subscription"],
        &json!({ "id": reader.id, "cursor": numbers[1], "active": true, "capabilities": ["observe"], "protocol": "pull", "filter?": { "types": null } }),
    )?;
    is_logged_last(
        api,
        &witness,
        "subscribed",
        json!({ "subscription": reader.id, "renewed": true }),
    )?;
    let filter = json!({ "subjects": ["a"], "text": "a" });
    let active = api.resubscribe(
        &monitor,
        &again,
        json!({ "filter": filter, "from": numbers[2] }),
    )?;
    active.shows(
        201,
        &json!({ "subscription": { "id": reader.id, "cursor": numbers[2], "filter": filter } }),
    )?;
    is_logged_last(api, &witness, "subscribed", json!({ "filter": filter }))?;
    let other = api.monitor(json!({}))?;
    let namesake = api.subscribe(&other.with(None), json!({ "subscriber": "a name" }))?;
    demand!(
        namesake.id != reader.id && namesake.first_cursor() != numbers[2],
        "one name on two monitors is one subscription"
    );
    Ok(())
}

pub(super) fn discovery(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let sketch = json!({
        "protocol?": "monitor-protocol", "capabilities": { "monitors": {}, "feeds": { "pull": true }, "leases": { "delivery_count_limit": WHOLE } },
        "limits": { "max_limit": WHOLE, "default_limit": WHOLE, "max_wait_seconds": WHOLE, "retire_after_mute_seconds_default": WHOLE, "retention_floor": WHOLE },
        "serverInfo": { "name": TEXT, "version": TEXT }, "ttlMs": WHOLE, "cacheScope?": "public",
    });
    for token in [None, Some("not-the-token")] {
        let found = api
            .send("discover", request("GET", "/discover", token))?
            .shows(200, &sketch)?;
        demand!(
            crate::api::has(&found["supportedVersions"], "0.1"),
            "discovery does not list the version 0.1"
        );
    }
    Ok(())
}

pub(super) fn state_as_published(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, other) = (api.monitor(json!({}))?, api.monitor(json!({}))?);
    let (reader, leaver) = (
        api.reader(&monitor, &[READING])?,
        api.reader(&monitor, &[])?,
    );
    api.post(&leaver, "retire", json!({}))?.is(200)?;
    let (before, time) = (
        api.get(&monitor, "state")?.is(200)?,
        "2020-01-02T03:04:05.678Z",
    );
    let kinds = [
        "contradiction",
        "contradiction",
        "contradiction_resolved",
        "reading",
    ]
    .map(|kind| format!("test.conformance.{kind}"));
    let mut last = 0;
    for kind in kinds {
        last = number(&api.publish(&monitor, json!({ "type": kind, "time": time }))?);
    }
    api.reader(&other, &[])?;
    api.publish(&other, json!({ "type": crate::api::CONTRADICTION }))?;
    api.try_publish(&other, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    api.pull(&reader, "")?;
    let sketch = json!({
        "monitor": monitor.id, "as_of": NOW, "covers_until": time, "as_of_seq": last, "head": last, "contradictions_open": 1,
        "live": { "value": true, "reason": null }, "last": { "seq?": last, "time?": time, "type?": READING }, "computed_from": { "seq_to?": last },
        "counters": { "observations?": before["counters"]["observations"].as_u64().map(|count| count + 4), "rejected?": 0, "subscriptions_active?": 1 },
    });
    let state = api.get(&monitor, "state")?.shows(200, &sketch)?;
    demand!(
        crate::api::has(&state["confidence"]["gaps"], "independence_unknown")
            || !state["confidence"]["value"].is_null(),
        "a state with no confidence does not list the gap `independence_unknown`"
    );
    api.try_publish(&monitor, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    api.get(&monitor, "state")?.shows(
        200,
        &json!({ "covers_until": time, "counters": { "rejected?": 1 } }),
    )?;
    api.post(
        &monitor,
        "update",
        json!({ "patch": { "filter": { "types": [READING] } } }),
    )?
    .is(200)?;
    api.get(&monitor, "state")?
        .shows(
            200,
            &json!({ "contradictions_open": 0, "counters": { "observations?": 1 } }),
        )
        .map(drop)
}
