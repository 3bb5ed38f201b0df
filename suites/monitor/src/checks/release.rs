//! What release 0.2.0 adds.

use plumbline::suite::unique;
use plumbline::suite::{Stop, Subject};
use serde_json::json;

use super::leases::{exhaust, rivals};
use super::retention::{compact, leave_to_compact};
use crate::api::{Api, Checked, RECORD, handle};

pub(super) fn takeover(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let victim = api.reader(&monitor, &[])?;
    api.resubscribe(&monitor, &victim.with(None), json!({}))?
        .refuses("UNAUTHORIZED")?;
    api.pull(&victim, "").map(drop)
}

pub(super) fn name_in_use(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, other) = (
        api.monitor(json!({ "subscribe_token": true }))?,
        api.monitor(json!({}))?,
    );
    let (first, sibling) = (
        api.subscribe(
            &monitor,
            json!({ "subscriber": "a name", "capabilities": ["observe", "act"] }),
        )?,
        api.worker(&monitor)?,
    );
    let mut holder = api.renew(&first)?;
    let acting = json!({ "capabilities": ["observe", "act"] });
    for is_retired in [false, true] {
        is_retired
            .then(|| api.post(&holder, "retire", json!({}))?.is(200))
            .transpose()?;
        for (whose, token) in [
            ("a replaced token", first.token.as_deref()),
            ("another subscription's token", sibling.token.as_deref()),
            (
                "the subscribe token",
                monitor.made["subscribe_token"].as_str(),
            ),
            ("another monitor's owner token", other.token.as_deref()),
        ] {
            let taken = api.resubscribe(&monitor, &holder.with(token), json!({}))?;
            taken
                .refuses("UNAUTHORIZED")
                .map_err(|stop| stop.during(format!("with {whose}")))?;
        }
        api.resubscribe(
            &monitor,
            &holder,
            json!({ "capabilities": ["observe", "react"] }),
        )?
        .refuses("CAPABILITY_MISSING")?;
        holder = handle(
            api.resubscribe(&monitor, &holder, acting.clone())?,
            "subscriptions",
            "subscription",
            "token",
        )
        .map_err(|stop| stop.during("as the holder"))?;
    }
    let open = api.monitor(json!({}))?;
    let (worker, topic) = (api.worker(&open)?, api.lease_subject(&open)?);
    api.resubscribe(
        &open,
        &worker.with(None),
        json!({ "filter": { "subjects": ["none"] } }),
    )?
    .refuses("UNAUTHORIZED")?;
    demand!(
        !api.pull(&worker, "")?.observations.is_empty(),
        "a refused takeover changed the subscription"
    );
    api.claim(&worker, &topic, 60)?.is(201)?;
    let rekeyed = api
        .resubscribe(&open, &worker.with(open.token.as_deref()), acting.clone())?
        .shows(201, &json!({ "subscription": { "id": worker.id } }))?;
    api.try_pull(&worker, "")?.refuses("UNAUTHORIZED")?;
    let worker = worker.with(rekeyed["token"].as_str());
    api.lease(&worker, "release", &topic)?
        .is(200)
        .map_err(|stop| stop.during("after subscribing again"))?;
    let humbled =
        worker.with(api.resubscribe(&open, &worker, json!({}))?.is(201)?["token"].as_str());
    api.resubscribe(&open, &humbled, acting)?
        .refuses("CAPABILITY_MISSING")
        .map(drop)
}

pub(super) fn dead_letter_is_final(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (worker, topic) = exhaust(api)?;
    let (limit, other) = (
        api.discover()?["capabilities"]["leases"]["delivery_count_limit"].clone(),
        api.monitor(json!({}))?,
    );
    let heir = api.worker(&other)?;
    api.claim(&heir, &topic, 60)?
        .refuses("NOT_FOUND")
        .map_err(|stop| stop.during("as an outsider"))?;
    api.publish(&other, json!({ "subject": topic }))?;
    for claimant in [&worker, &heir, &worker] {
        api.claim(claimant, &topic, 60)?.refuses_with(
            "DEAD_LETTERED",
            &json!({ "attempts": limit, "delivery_count_limit": limit }),
        )?;
    }
    api.lease(&worker, "release", &topic)?
        .refuses("LEASE_LOST")
        .map(drop)
}

pub(super) fn claims_are_scoped(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let ((_, worker, _, topic), other) = (rivals(api)?, api.monitor(json!({}))?);
    let outsider = api.worker(&other)?;
    let extras = json!({ "subject": topic, "monitor": other.id, "holder": null });
    api.claim(&outsider, &topic, 60)?
        .refuses_with("NOT_FOUND", &extras)?;
    api.claim(&worker, &topic, 60)?.is(201)?;
    api.claim(&outsider, &topic, 60)?
        .refuses_with("NOT_FOUND", &extras)
        .map_err(|stop| stop.during("while it is held"))
}

pub(super) fn what_is_published(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let worker = api.subscribe(
        &monitor,
        json!({ "capabilities": ["observe", "act"], "filter": { "subjects": ["none"] } }),
    )?;
    let [refused, of_protocol, published] =
        [unique(), unique(), unique()].map(|tag| format!("subject-{tag}"));
    api.try_publish(&monitor, json!({ "subject": refused, "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    api.try_publish(
        &monitor,
        json!({ "subject": of_protocol, "type": format!("{RECORD}bookmark") }),
    )?;
    api.publish(&monitor, json!({ "subject": published }))?;
    for (what, topic) in [
        ("a refused publish", refused),
        ("a record of the protocol", of_protocol),
        ("another case", published.to_uppercase()),
        ("a prefix", published[..12].to_owned()),
    ] {
        api.claim(&worker, &topic, 60)?
            .refuses("NOT_FOUND")
            .map_err(|stop| stop.during(what))?;
    }
    api.claim(&worker, &published, 60)?.is(201).map(drop)
}

pub(super) fn subjects_outlast_compaction(subject: &mut Subject<'_>) -> Checked {
    let token = leave_to_compact(subject)
        .map_err(|why| Stop::skip(format!("the server was not compacted, since {why}")))?;
    let api = &mut Api::new(subject)?;
    let (monitor, worker, _, topic) = rivals(api)?;
    let last = api.readings(&monitor, 1)?[0];
    compact(api, token, last)?;
    api.claim(&worker, &topic, 60)?.is(201).map(drop)
}
