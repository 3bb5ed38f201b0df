//! Tokens, grants and visibility.

use plumbline::suite::unique;
use plumbline::suite::{Stop, Subject};
use serde_json::json;

use crate::api::{Api, Checked, Handle, has, request};

const OWNER_ACTIONS: [&str; 5] = ["observations", "update", "pause", "resume", "retire"];

/// Each of the owner's routes refuses this token, and the monitor is as it was.
fn refuses_owner_routes(
    api: &mut Api<'_, '_>,
    monitor: &Handle,
    token: Option<&str>,
    whose: &str,
) -> Checked {
    for action in OWNER_ACTIONS {
        let body = json!({ "type": crate::api::READING, "patch": { "name": "taken" }, "reason": "conformance" });
        api.post(&monitor.with(token), action, body)?
            .refuses("UNAUTHORIZED")
            .map_err(|stop| stop.during(format!("with {whose}")))?;
    }
    Ok(())
}

pub(super) fn wrong_token(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (worker, other) = (api.worker(&monitor)?, api.reader(&monitor, &[])?);
    for (token, whose) in [
        (Some("not-the-token"), "a wrong token"),
        (None, "no token"),
        (other.token.as_deref(), "another subscription's token"),
    ] {
        let (intruder, during) = (worker.with(token), |stop: Stop| {
            stop.during(format!("with {whose}"))
        });
        api.try_pull(&intruder, "")?
            .refuses("UNAUTHORIZED")
            .map_err(during)?;
        for action in ["ack", "seek", "renew", "leases/claim", "retire"] {
            let body = json!({ "cursor": 1, "reason": "conformance", "subject": format!("subject-{}", unique()) });
            api.post(&intruder, action, body)?
                .refuses("UNAUTHORIZED")
                .map_err(during)?;
        }
        refuses_owner_routes(api, &monitor, token, whose)?;
    }
    api.pull(&worker, "")?;
    api.publish(&monitor, json!({})).map(drop)
}

pub(super) fn owner_only(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, other) = (
        api.monitor(json!({ "visibility": "shared" }))?,
        api.monitor(json!({}))?,
    );
    let worker = api.worker(&monitor)?;
    refuses_owner_routes(
        api,
        &monitor,
        other.token.as_deref(),
        "another monitor's owner token",
    )?;
    refuses_owner_routes(
        api,
        &monitor,
        monitor.made["subscribe_token"].as_str(),
        "the subscribe token",
    )?;
    refuses_owner_routes(api, &monitor, worker.token.as_deref(), "a worker's token")?;
    api.publish(&monitor, json!({})).map(drop)
}

pub(super) fn default_grant(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    for capability in ["act", "react"] {
        api.try_subscribe(
            &monitor.with(None),
            json!({ "capabilities": ["observe", capability] }),
        )?
        .refuses("CAPABILITY_MISSING")?;
    }
    api.reader(&monitor, &[])?;
    demand!(
        has(
            &api.worker(&monitor)?.made["subscription"]["capabilities"],
            "act"
        ),
        "the owner's token did not unlock `act`"
    );
    Ok(())
}

/// Compacting up to 0 deletes nothing, should the route be open after all.
pub(super) fn admin_refuses(
    api: &mut Api<'_, '_>,
    token: Option<&str>,
    allowed: &[u16],
) -> Checked {
    let compact = request("POST", "/admin/compact", token).json(&json!({ "upto_seq": 0 }));
    api.send("compact", compact)?
        .response
        .demand_status(allowed)
        .map_err(|stop| stop.during("compact, as a stranger"))?;
    let snapshot = api.client.send(request("GET", "/admin/snapshot", token))?;
    snapshot
        .demand_status(allowed)
        .map_err(|stop| stop.during("snapshot, as a stranger"))?;
    api.read("snapshot", snapshot, None).map(drop)
}

fn refuses_strangers(api: &mut Api<'_, '_>, allowed: &[u16]) -> Checked {
    let monitor = api.monitor(json!({}))?;
    [None, Some("not-the-token"), monitor.token.as_deref()]
        .into_iter()
        .try_for_each(|token| admin_refuses(api, token, allowed))
}

pub(super) fn admin_is_closed(subject: &mut Subject<'_>) -> Checked {
    refuses_strangers(&mut Api::new(subject)?, &[401, 404])
}

pub(super) fn admin_needs_its_token(subject: &mut Subject<'_>) -> Checked {
    let token = subject
        .option("admin-token")
        .map_or_else(unique, str::to_owned);
    let api = &mut Api::with_options(subject, json!({ "admin_token": token }))?;
    super::retention::compact(api, &token, 0)?;
    refuses_strangers(api, &[401])
}

fn is_listed(api: &mut Api<'_, '_>, monitor: &Handle) -> Result<bool, Stop> {
    let listed = api
        .send(
            "list",
            request("GET", "/monitors", monitor.token.as_deref()),
        )?
        .is(200)?;
    Ok(listed["monitors"]
        .as_array()
        .is_some_and(|monitors| monitors.iter().any(|found| found["id"] == monitor.id)))
}

pub(super) fn is_hidden(api: &mut Api<'_, '_>, monitor: &Handle) -> Checked {
    demand!(
        !is_listed(api, monitor)?,
        "the monitor is listed for one who may not see it"
    );
    api.get(monitor, "")?.refuses("NOT_FOUND")?;
    api.get(monitor, "state")?.refuses("NOT_FOUND")?;
    api.try_subscribe(monitor, json!({}))?
        .refuses("NOT_FOUND")
        .map(drop)
}

pub(super) fn is_open(api: &mut Api<'_, '_>, monitor: &Handle) -> Checked {
    demand!(
        is_listed(api, monitor)?,
        "the monitor is not listed for one who may see it"
    );
    api.get(monitor, "")?.is(200)?;
    api.get(monitor, "state")?.is(200)?;
    api.subscribe(monitor, json!({})).map(drop)
}

pub(super) fn private_is_unlisted(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (private, public) = (
        api.monitor(json!({ "visibility": "private" }))?,
        api.monitor(json!({}))?,
    );
    is_hidden(api, &private.with(None))?;
    is_hidden(api, &private.with(public.token.as_deref()))?;
    is_open(api, &private)?;
    is_open(api, &public.with(None))
}

pub(super) fn private_by_default(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({ "visibility": null }))?;
    demand!(
        monitor.made["monitor"]["visibility"] == "private",
        "the default visibility is not private"
    );
    is_hidden(api, &monitor.with(None))?;
    is_open(api, &monitor)
}

pub(super) fn shared(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, other) = (
        api.monitor(json!({ "visibility": "shared" }))?,
        api.monitor(json!({ "visibility": "shared" }))?,
    );
    let token = monitor.made["subscribe_token"].as_str();
    demand!(
        token.is_some(),
        "a shared monitor came with no subscribe token"
    );
    is_hidden(api, &monitor.with(None))?;
    is_hidden(api, &monitor.with(other.made["subscribe_token"].as_str()))?;
    is_open(api, &monitor.with(token))
}

fn is_attested_just_if_registered(api: &mut Api<'_, '_>) -> Checked {
    let (monitor, registered) = (api.monitor(json!({}))?, api.registration_token.is_some());
    demand!(
        monitor.made["monitor"]["attested"] == registered,
        "`attested` is not {registered}"
    );
    let gaps = api.get(&monitor, "state")?.is(200)?["confidence"]["gaps"].clone();
    demand!(
        has(&gaps, "unattested_origin") != registered,
        "the gap `unattested_origin` does not go with `attested`"
    );
    Ok(())
}

pub(super) fn attestation(subject: &mut Subject<'_>) -> Checked {
    is_attested_just_if_registered(&mut Api::new(subject)?)
}

pub(super) fn registration(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::with_options(subject, json!({ "registration_token": unique() }))?;
    is_attested_just_if_registered(api)?;
    for token in [None, Some("not-the-token".to_owned())] {
        api.registration_token = token;
        api.try_monitor(json!({}))?.refuses("UNAUTHORIZED")?;
    }
    Ok(())
}
