//! The life of a subscription.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use crate::api::{Api, Checked, READING, handle};

pub(super) fn silence(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (witness, reading) = (api.reader(&monitor, &[])?, api.readings(&monitor, 1)?[0]);
    // The short threshold is set last, so that a slow set-up cannot retire the subscription early.
    let patient = api.reader(&monitor, &[])?;
    api.ack(&patient, reading)?.is(200)?;
    let mute = handle(
        api.resubscribe(
            &monitor,
            &patient,
            json!({ "retire_after_mute_seconds": 1 }),
        )?,
        "subscriptions",
        "subscription",
        "token",
    )?;
    let retired = api.after_a_second(|api| {
        Ok(api
            .records(&witness, "subscription_retired")?
            .iter()
            .any(|record| record["subscription"] == mute.id))
    })?;
    demand!(
        retired,
        "no retirement was logged within 2.5 s of a threshold of 1 s"
    );
    demand!(
        api.try_pull(&mute, "")?.refuses("NOT_FOUND")?["retired"] == true,
        "the refusal does not say `retired`"
    );
    let resumed = api.resubscribe(&monitor, &mute, json!({}))?.is(201)?["subscription"].take();
    demand!(
        resumed["id"] == patient.id && resumed["cursor"] == reading,
        "subscribing again did not keep the id and the cursor"
    );
    Ok(())
}

pub(super) fn kept_alive(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    with_time_enough(|threshold| stays_alive(api, threshold))
}

/// Tries again with a longer deadline while `in_time` finds that the machine is too busy for it.
pub(super) fn with_time_enough(mut in_time: impl FnMut(Duration) -> Result<bool, Stop>) -> Checked {
    for seconds in [2, 6, 18] {
        if in_time(Duration::from_secs(seconds))? {
            return Ok(());
        }
    }
    Err(Stop::unverifiable(
        "the requests were too slow to meet a deadline of 18 s",
    ))
}

fn stays_alive(api: &mut Api<'_, '_>, threshold: Duration) -> Result<bool, Stop> {
    let (monitor, mut heard) = (api.monitor(json!({}))?, Instant::now());
    let brief =
        |filter| json!({ "retire_after_mute_seconds": threshold.as_secs(), "filter": filter });
    let mut renewer = api.subscribe(&monitor, brief(json!({})))?;
    let pullers = [
        ("a pull", api.subscribe(&monitor, brief(json!({})))?, ""),
        (
            "an empty pull",
            api.subscribe(&monitor, brief(json!({ "types": [READING] })))?,
            "",
        ),
        (
            "a replay",
            api.subscribe(&monitor, brief(json!({})))?,
            "cursor=999999999",
        ),
    ];
    let began = Instant::now();
    while heard < began + threshold {
        std::thread::sleep(threshold / 8);
        let asked = Instant::now();
        let mut pulled = Vec::new();
        for (way, puller, query) in &pullers {
            pulled.push((way, api.try_pull(puller, query)?));
        }
        let renewed = api.post(&renewer, "renew", json!({}))?;
        if heard.elapsed() >= threshold {
            return Ok(false);
        }
        for (way, answer) in pulled {
            answer
                .is(200)
                .map_err(|stop| stop.during(format!("kept alive by {way}")))?;
        }
        (renewer, heard) = (renewer.with(renewed.is(200)?["token"].as_str()), asked);
    }
    Ok(true)
}

pub(super) fn token_is_replaced(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let first = api.reader(&monitor, &[])?;
    let second = api.renew(&first)?;
    api.try_pull(&first, "")?
        .refuses("UNAUTHORIZED")
        .map_err(|stop| stop.during("with the token from before renewing"))?;
    api.pull(&second, "")?;
    let third =
        first.with(api.resubscribe(&monitor, &second, json!({}))?.is(201)?["token"].as_str());
    api.try_pull(&second, "")?
        .refuses("UNAUTHORIZED")
        .map_err(|stop| stop.during("with the token from before subscribing again"))?;
    api.pull(&third, "").map(drop)
}
