//! Every action on a lease, by everyone who might try it.

use plumbline::suite::Subject;
use serde_json::{Value, json};

use super::leases::rivals;
use super::served::{is_logged, is_logged_last};
use super::tokens::LEASE_ROUTES;
use crate::api::{Api, Checked, Handle, changed};
use crate::fit::{NOW, TEXT, WHOLE, fit, milliseconds, same};

const OF_A_HOLDER: [&str; 4] = ["renew", "complete", "release", "reject"];

fn has_lost(
    api: &mut Api<'_, '_>,
    worker: &Handle,
    topic: &str,
    holder: &Value,
    when: &str,
) -> Checked {
    let refused = |action: &&str| {
        api.lease(worker, action, topic)?
            .refuses_with("LEASE_LOST", &json!({ "holder?": holder }))
    };
    OF_A_HOLDER
        .iter()
        .try_for_each(refused)
        .map_err(|stop| stop.during(when))
}

fn lasts(reply: &Value, seconds: i64) -> Checked {
    let term = milliseconds(&reply["expires"])
        .zip(milliseconds(&reply["lease"]["renew_time"]))
        .map(|(end, start)| end - start);
    demand!(
        term.is_some_and(|term| (term - seconds * 1000).abs() < 1000),
        "`expires` is not {seconds} s after `renew_time`"
    );
    fit(
        "the lease",
        &reply["lease"],
        &json!({ "lease_duration_seconds": seconds, "acquire_time": NOW, "renew_time": NOW }),
    )
}

pub(super) fn non_holders(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, worker, rival, topic) = rivals(api)?;
    LEASE_ROUTES.iter().try_for_each(|route| {
        api.post(&worker, route, json!({}))?
            .refuses("INVALID")
            .map(drop)
    })?;
    has_lost(api, &worker, &topic, &Value::Null, "before any claim")?;
    let held = api.claim(&worker, &topic, 60)?.is(201)?;
    let lease = &held["lease"];
    has_lost(api, &rival, &topic, &lease["holder"], "by a rival")?;
    let extras = json!({ "holder": lease["holder"], "renew_time?": lease["renew_time"], "expires?": held["expires"] });
    api.claim(&rival, &topic, 600)?
        .refuses_with("LEASE_HELD", &extras)?;
    let again = api.claim(&worker, &topic, 600)?.shows(
        200,
        &json!({ "idempotent": true, "expires": held["expires"] }),
    )?;
    same(
        "the lease, after others were refused",
        lease,
        &again["lease"],
        &[],
    )?;
    let worker = api.renew(&worker)?;
    api.post(&rival, "retire", json!({}))?.is(200)?;
    api.lease(&worker, "release", &topic)?
        .is(200)
        .map_err(|stop| stop.during("after a new token, and a rival's retirement"))?;
    has_lost(api, &worker, &topic, &Value::Null, "after releasing")
}

pub(super) fn actions(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    if api.client.subject().option("subjects").is_some() {
        return Err(plumbline::suite::Stop::skip(
            "it counts attempts, and a subject given with --subjects may have had some",
        ));
    }
    let limit = api.discover()?["capabilities"]["leases"]["delivery_count_limit"].clone();
    let (monitor, worker, rival, topic) = rivals(api)?;
    let witness = api.reader(&monitor, &[])?;
    let evidence = json!([{ "source": "monitor:elsewhere", "id": "7" }]);
    let endings = [
        ("release", json!({ "reason": "busy" }), &worker, 1),
        ("reject", json!({ "reason": "bad" }), &rival, 2),
        (
            "complete",
            json!({ "outcome": "done", "evidence": evidence, "note": "fine" }),
            &worker,
            3,
        ),
        ("release", json!({}), &rival, 1),
    ];
    for (ending, details, holder, attempts) in endings {
        let about = |action: &str, details: Value| {
            changed(
                details,
                json!({ "action": action, "subject": topic, "subscription": holder.id }),
            )
        };
        let lease = json!({ "subject": topic, "holder": TEXT, "attempts": attempts, "lease_transitions": attempts - 1, "delivery_count_limit": limit, "dead_letter?": false });
        let claimed = api
            .post(
                holder,
                "leases/claim",
                json!({ "subject": topic, "note": "mine" }),
            )?
            .shows(201, &json!({ "lease": lease, "idempotent": false }))?;
        let named = claimed["lease"]["holder"].as_str().unwrap_or_default();
        demand!(
            named.contains(&holder.id),
            "a lease's `holder` does not name its subscription"
        );
        lasts(
            &claimed,
            claimed["lease"]["lease_duration_seconds"]
                .as_i64()
                .unwrap_or_default(),
        )?;
        is_logged_last(
            api,
            &witness,
            "lease",
            about("claim", json!({ "note": "mine" })),
        )?;
        let lease = changed(
            lease,
            json!({ "holder": named, "acquire_time": claimed["lease"]["acquire_time"] }),
        );
        lasts(
            &api.post(
                holder,
                "leases/renew",
                json!({ "subject": topic, "lease_duration_seconds": 1200, "note": "more" }),
            )?
            .shows(200, &json!({ "lease": lease }))?,
            1200,
        )?;
        is_logged_last(
            api,
            &witness,
            "lease",
            about("renew", json!({ "note": "more" })),
        )?;
        let sketch = changed(
            json!({ "ok": true, "seq": WHOLE, "dead_letter": false }),
            if ending == "complete" {
                json!({ "dead_letter": null })
            } else {
                json!({})
            },
        );
        let reply = api
            .post(
                holder,
                &format!("leases/{ending}"),
                changed(details.clone(), json!({ "subject": topic })),
            )?
            .shows(200, &sketch)?;
        is_logged(
            api,
            &witness,
            ("lease", &reply["seq"]),
            about(
                ending,
                changed(
                    details,
                    json!({ "dead_letter": (ending == "reject").then_some(false) }),
                ),
            ),
        )?;
    }
    // Only a reject makes a dead letter, however many attempts there were.
    for _ in 1..=limit.as_u64().unwrap_or_default().min(50) {
        lasts(&api.claim(&worker, &topic, 60)?.is(201)?, 60)?;
        api.lease(&worker, "release", &topic)?
            .shows(200, &json!({ "dead_letter": false }))?;
    }
    api.claim(&worker, &topic, 60)?.is(201)?;
    let reply = api
        .lease(&worker, "reject", &topic)?
        .shows(200, &json!({ "dead_letter": true }))?;
    is_logged(
        api,
        &witness,
        ("lease", &reply["seq"]),
        json!({ "action": "reject", "dead_letter": true }),
    )
    .map(drop)
}

pub(super) fn expiry(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, worker, rival, topic) = rivals(api)?;
    let lease = api.claim(&worker, &topic, 1)?.is(201)?["lease"].take();
    let record = |api: &mut Api<'_, '_>| {
        Ok(api
            .records(&rival, "lease")?
            .into_iter()
            .find(|record| record["action"] == "expired"))
    };
    demand!(
        api.after_a_second(|api| record(api).map(|found| found.is_some()))?,
        "the expiry of a lease of 1 s was not logged within 2.5 s"
    );
    fit(
        "the record of an expiry",
        &record(api)?.unwrap_or_default(),
        &json!({ "subject": topic, "holder": lease["holder"] }),
    )?;
    has_lost(api, &worker, &topic, &Value::Null, "after it expired")?;
    let next = |name: &str| lease[name].as_u64().map(|count| count + 1);
    api.claim(&rival, &topic, 60)?.shows(
        201,
        &json!({ "lease": { "attempts": next("attempts"), "lease_transitions": next("lease_transitions") } }),
    )?;
    api.post(&monitor, "pause", json!({}))?.is(200)?;
    api.lease(&rival, "renew", &topic)?
        .is(200)
        .map(drop)
        .map_err(|stop| stop.during("while the monitor is paused"))
}

/// The monitor's threshold holds for a subscription that has none.
pub(super) fn silent_holder(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let heir = api.subscribe(
        &monitor,
        json!({ "capabilities": ["observe", "act"], "retire_after_mute_seconds": 600 }),
    )?;
    let (worker, topic) = (api.worker(&monitor)?, api.lease_subject(&monitor)?);
    api.claim(&worker, &topic, 60)?.is(201)?;
    api.post(
        &monitor,
        "update",
        json!({ "patch": { "retire_after_mute_seconds": 1 } }),
    )?
    .is(200)?;
    demand!(
        api.after_a_second(|api| Ok(!api.records(&heir, "subscription_retired")?.is_empty()))?,
        "no retirement was logged within 2.5 s of a monitor's threshold of 1 s"
    );
    let sketch = json!([{ "subscription": worker.id, "subscriber": worker.made["subscription"]["subscriber"], "reason": "mute", "cursor": worker.first_cursor(), "mute_since": NOW }]);
    fit(
        "the record of a silence",
        &api.records(&heir, "subscription_retired")?.into(),
        &sketch,
    )?;
    api.claim(&heir, &topic, 60)?
        .is(201)
        .map(drop)
        .map_err(|stop| stop.during("after the holder fell silent"))
}
