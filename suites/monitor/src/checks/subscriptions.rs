//! The life of a subscription.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use crate::api::{Api, Checked, handle};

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
    const THRESHOLD: Duration = Duration::from_secs(2);
    const PAUSE: Duration = Duration::from_millis(200);
    let api = &mut Api::new(subject)?;
    let (monitor, mut heard) = (api.monitor(json!({}))?, Instant::now());
    let brief = json!({ "retire_after_mute_seconds": THRESHOLD.as_secs() });
    let (puller, mut renewer) = (
        api.subscribe(&monitor, brief.clone())?,
        api.subscribe(&monitor, brief)?,
    );
    let began = Instant::now();
    while heard < began + THRESHOLD {
        std::thread::sleep(PAUSE);
        let asked = Instant::now();
        let (pulled, renewed) = (
            api.try_pull(&puller, "")?,
            api.post(&renewer, "renew", json!({}))?,
        );
        if heard.elapsed() >= THRESHOLD {
            return Err(Stop::unverifiable(
                "the requests were too slow to stay inside the threshold",
            ));
        }
        pulled.is(200)?;
        (renewer, heard) = (renewer.with(renewed.is(200)?["token"].as_str()), asked);
    }
    Ok(())
}

pub(super) fn token_is_replaced(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let first = api.reader(&monitor, &[])?;
    let second = first.with(api.post(&first, "renew", json!({}))?.is(200)?["token"].as_str());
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
