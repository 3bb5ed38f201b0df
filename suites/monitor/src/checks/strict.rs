//! What the spec demands, and upstream's 0.1.3 server does not do.

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use super::cursors::feed;
use super::leases::{exhaust, rivals};
use super::restarts::restartable;
use crate::api::{Api, CONTRADICTION, Checked, PERSON, READING, RESOLVED, fail, number};
use crate::fit::same;
use crate::objects;

pub(super) fn api<'s, 'a>(subject: &'s mut Subject<'a>) -> Result<Api<'s, 'a>, Stop> {
    Api::with_options(subject, json!({ "strict": true }))
}

pub(super) fn records_are_modest(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let monitor = api.monitor(json!({ "owner": PERSON }))?;
    let witness = api.subscribe(&monitor, json!({ "subscriber": PERSON }))?;
    let records = api.pull(&witness, "")?.observations;
    demand!(!records.is_empty(), "nothing was logged");
    demand!(
        records
            .iter()
            .all(|record| record["verified"] != "human_verified"),
        "a record is human_verified, though nobody said so"
    );
    Ok(())
}

pub(super) fn every_refusal_is_logged(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let monitor = api.monitor(json!({}))?;
    let witness = api.reader(&monitor, &[])?;
    let asked = json!({ "monitor": monitor.id, "subscriber": "a name", "capabilities": ["observe"], "protocol": "pigeon" });
    api.try_subscribe(&monitor, asked.clone())?
        .refuses("UNKNOWN_VOCABULARY")?;
    api.post(&witness, "ack", json!({ "cursor": "abc" }))?
        .refuses("INVALID")?;
    let rejected = api.records(&witness, "rejected")?;
    demand!(
        rejected.iter().any(|record| record["raw"] == asked),
        "the refused subscribe was not logged"
    );
    demand!(
        rejected
            .iter()
            .any(|record| record["raw"]["cursor"] == "abc"),
        "the refused ack was not logged"
    );
    Ok(())
}

pub(super) fn update_vocabulary(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let monitor = api.monitor(json!({}))?;
    for patch in [
        json!({ "horizon": "eon" }),
        json!({ "types": ["No Type"] }),
        json!({ "source": { "kind": "oracle" } }),
    ] {
        api.post(&monitor, "update", json!({ "patch": patch }))?
            .refuses("UNKNOWN_VOCABULARY")?;
    }
    api.post(
        &monitor,
        "update",
        json!({ "patch": { "source": { "kind": "file" } } }),
    )?
    .is(200)
    .map(drop)
}

pub(super) fn union_and_limit(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (monitor, _, mut numbers) = feed(api)?;
    api.publish(&monitor, json!({ "type": RESOLVED }))?;
    numbers.push(number(
        &api.publish(&monitor, json!({ "type": CONTRADICTION }))?,
    ));
    let either = api.subscribe(
        &monitor,
        json!({ "filter": [{ "types": [READING] }, { "types": [CONTRADICTION] }] }),
    )?;
    demand!(
        api.pull(&either, "")?.numbers() == numbers,
        "an array of filters did not select their union"
    );
    let capped = api.subscribe(
        &monitor,
        json!({ "filter": { "types": [READING], "limit": 2 } }),
    )?;
    demand!(
        api.pull(&capped, "")?.numbers() == numbers[..2],
        "a stored limit did not cap the pull"
    );
    Ok(())
}

pub(super) fn first_delivery(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (monitor, _, numbers) = feed(api)?;
    let late = api.subscribe(&monitor, json!({ "from": numbers[1] }))?;
    let page = api.pull(&late, "")?;
    demand!(
        page.numbers().first() == Some(&numbers[1]),
        "the subscription did not begin at `from`"
    );
    demand!(
        page.observations[0]["redelivered"] != true,
        "the observation at `from` is flagged on its first delivery"
    );
    Ok(())
}

pub(super) fn from_earliest(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (monitor, _, numbers) = feed(api)?;
    let reader = api.subscribe(
        &monitor,
        json!({ "from": "earliest", "filter": { "types": [READING] } }),
    )?;
    demand!(
        api.pull(&reader, "")?.numbers() == numbers,
        "a subscription from the earliest missed some"
    );
    Ok(())
}

pub(super) fn complete_repeats(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (_, worker, _, topic) = rivals(api)?;
    api.claim(&worker, &topic, 60)?.is(201)?;
    let first = api.lease(&worker, "complete", &topic)?.is(200)?;
    demand!(
        api.lease(&worker, "complete", &topic)?.is(200)? == first,
        "a repeated complete gave another result"
    );
    Ok(())
}

/// Release 0.1 has no code for this, and 0.2.0 has one that 0.1's schema lacks, so only the status is read.
pub(super) fn dead_letter(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (worker, topic) = exhaust(api)?;
    let claim = api.claim_request(&worker, &topic, 60);
    api.client
        .send(claim)?
        .demand_status(&[409])
        .map_err(|stop| stop.during("claiming a dead letter"))
}

pub(super) fn state_is_emitted(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let (monitor, ..) = feed(api)?;
    let witness = api.reader(&monitor, &[])?;
    let served = api.get(&monitor, "state")?.is(200)?;
    let Some(logged) = api.records(&witness, "state")?.pop() else {
        return Err(fail("no state was emitted as an observation".to_owned()));
    };
    objects::check(api.client.subject().suite(), "state", &logged)?;
    same("the record of a state", &served, &logged, &[])
}

pub(super) fn never_pulled(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let ((monitor, ..), (_, neighbour, _)) = (feed(api)?, feed(api)?);
    api.pull(&neighbour, "")?;
    let sketch = json!({ "ages": { "since_last_pull_s": null } });
    api.get(&monitor, "state")?.shows(200, &sketch).map(drop)
}

pub(super) fn deliveries_last(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({ "strict": true }))?;
    let (monitor, mut reader, numbers) = feed(api)?;
    api.pull(&reader, "limit=1")?;
    for (event, delivered) in [("a restart", 1), ("subscribing again", 2)] {
        if delivered == 1 {
            api.client.restart()?;
        } else {
            let again = api.resubscribe(
                &monitor,
                &reader,
                json!({ "filter": { "types": [READING] } }),
            )?;
            reader = reader.with(again.is(201)?["token"].as_str());
        }
        let page = api
            .pull(&reader, &format!("limit={}", delivered + 1))?
            .observations;
        let flagged = page.iter().filter(|event| event["redelivered"] == true);
        demand!(
            flagged.map(number).eq(numbers[..delivered].iter().copied()),
            "after {event}, `redelivered` does not mark just what was delivered before"
        );
    }
    Ok(())
}
