//! What one tenant of a server does leaves the others as they were.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject, unique};
use serde_json::{Value, json};

use super::served::OF_THE_MOMENT;
use crate::api::{
    Api, CONTRADICTION, Checked, Handle, PATIENCE, READING, RECORD, RESOLVED, handle, number,
    publication,
};
use crate::fit::same;
use crate::stream::opening;

const NAME: &str = "a name";
const OWN_TYPE: &str = "test.conformance.of_one_monitor";

/// A monitor with one worker, who is in the middle of its log and holds a lease.
struct Bystander {
    monitor: Handle,
    worker: Handle,
    topic: String,
}

impl Bystander {
    fn new(api: &mut Api<'_, '_>, id: &str) -> Result<Self, Stop> {
        let monitor = api.monitor(json!({ "id": id }))?;
        let worker = api.subscribe(
            &monitor,
            json!({ "subscriber": NAME, "capabilities": ["observe", "act"] }),
        )?;
        let topic = api.lease_subject(&monitor)?;
        let middle = api.readings(&monitor, 1)?[0];
        api.publish(&monitor, json!({ "type": CONTRADICTION }))?;
        api.claim(&worker, &topic, 600)?.is(201)?;
        api.ack(&worker, middle)?.is(200)?;
        Ok(Self {
            monitor,
            worker,
            topic,
        })
    }

    /// What its worker sees of itself.
    fn of_worker(&self, api: &mut Api<'_, '_>) -> Result<Value, Stop> {
        let lease = api.claim(&self.worker, &self.topic, 600)?.is(200)?["lease"].take();
        let page = api.pull(&self.worker, &format!("types={READING}"))?;
        Ok(
            json!({ "lease": lease, "cursor": page.cursor, "lag": page.lag, "readings": page.numbers() }),
        )
    }

    /// That, and what it sees of its monitor. Looking may itself be logged, as a state or a claim.
    fn of_all(&self, api: &mut Api<'_, '_>) -> Result<Value, Stop> {
        let mut seen = self.of_worker(api)?;
        seen["monitor"] = api.get(&self.monitor.with(None), "")?.is(200)?;
        for name in OF_THE_MOMENT {
            seen["monitor"][name] = Value::Null;
        }
        let state = api.get(&self.monitor, "state")?.is(200)?;
        for name in ["live", "covers_until", "contradictions_open"] {
            seen[name] = state[name].clone();
        }
        for name in ["rejected", "subscriptions_active", "acted"] {
            seen[name] = state["counters"][name].clone();
        }
        let log = api
            .pull(&self.worker, "limit=200")?
            .observations
            .into_iter();
        let is_of_looking = |event: &Value| {
            event["type"] == format!("{RECORD}state")
                || event["data"]["payload"]["action"] == "claim"
        };
        seen["log"] = log
            .filter(|event| !is_of_looking(event))
            .map(|event| event["id"].clone())
            .collect();
        Ok(seen)
    }
}

type Look = fn(&Bystander, &mut Api<'_, '_>) -> Result<Value, Stop>;

/// Holds a bystander to what was first seen of it.
struct Watch {
    bystander: Bystander,
    look: Look,
    before: Value,
}

impl Watch {
    fn new(api: &mut Api<'_, '_>, bystander: Bystander, look: Look) -> Result<Self, Stop> {
        let before = look(&bystander, api)?;
        Ok(Self {
            bystander,
            look,
            before,
        })
    }

    fn after(&self, api: &mut Api<'_, '_>, deed: &str) -> Checked {
        let seen = (self.look)(&self.bystander, api);
        seen.and_then(|seen| same("a bystander", &self.before, &seen, &[]))
            .map_err(|stop| stop.during(format!("after another's {deed}")))
    }

    /// All that a worker can do, up to its retirement.
    fn through_the_life_of(
        &self,
        api: &mut Api<'_, '_>,
        monitor: &Handle,
        name: &str,
        topic: &str,
    ) -> Checked {
        let terms = json!({ "subscriber": name, "capabilities": ["observe", "act"] });
        let mut worker = api.subscribe(monitor, terms.clone())?;
        self.after(api, "subscribe")?;
        let page = api.pull(&worker, "")?;
        demand!(
            page.observations
                .iter()
                .all(|event| event["redelivered"] != true),
            "a delivery to one subscription is flagged for another"
        );
        for (action, cursor) in [("ack", page.head + 1), ("seek", page.head)] {
            api.post(
                &worker,
                action,
                json!({ "cursor": cursor, "reason": "conformance" }),
            )?
            .is(200)?;
            self.after(api, action)?;
        }
        for ending in ["release", "reject", "complete"] {
            api.claim(&worker, topic, 60)?.is(201)?;
            api.lease(&worker, "renew", topic)?.is(200)?;
            api.lease(&worker, ending, topic)?.is(200)?;
            self.after(api, ending)?;
        }
        worker = api.renew(&worker)?;
        let again = api.resubscribe(monitor, &worker.with(monitor.token.as_deref()), terms)?;
        worker = handle(again, "subscriptions", "subscription", "token")?;
        self.after(api, "new token")?;
        api.post(&worker, "retire", json!({}))?.is(200)?;
        self.after(api, "retirement of a subscription")
    }
}

/// The checks need subjects of their own, whose attempts nobody else has counted.
pub(super) fn api<'s, 'a>(subject: &'s mut Subject<'a>) -> Result<Api<'s, 'a>, Stop> {
    if subject.option("subjects").is_some() {
        return Err(Stop::skip(
            "it needs subjects of its own, and --subjects is given",
        ));
    }
    Api::new(subject)
}

/// A monitor that has been paused or retired, and what its state must go on saying.
fn resting(api: &mut Api<'_, '_>, action: &str) -> Result<(Handle, Value), Stop> {
    let monitor = api.monitor(json!({}))?;
    api.post(&monitor, action, json!({}))?.is(200)?;
    Ok((
        monitor,
        json!({ "live": { "reason": format!("{action}d") } }),
    ))
}

pub(super) fn other_monitor(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    // One id begins with the other, and both have one owner.
    let id = format!("c-{}", unique());
    let monitor = api.monitor(json!({ "id": id, "types": [READING, RESOLVED, OWN_TYPE] }))?;
    let resting = [resting(api, "pause")?, resting(api, "retire")?];
    let bystander = Bystander::new(api, &format!("{id}-2"))?;
    let watch = Watch::new(api, bystander, Bystander::of_all)?;
    let topic = api.lease_subject(&monitor)?;
    api.publish(&monitor, json!({ "type": RESOLVED }))?;
    api.try_publish(&monitor, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    watch.after(api, "publish")?;
    watch.through_the_life_of(api, &monitor, NAME, &topic)?;
    let patch = json!({ "patch": { "visibility": "private", "horizon": "week", "filter": { "subjects": ["none"] } } });
    for (action, body) in [
        ("update", patch),
        ("pause", json!({})),
        ("resume", json!({})),
        ("retire", json!({})),
    ] {
        let kept = json!({ "monitor": { "filter": { "subjects": ["none"] } } });
        api.post(&monitor, action, body)?.shows(200, &kept)?;
        watch.after(api, action)?;
        for (other, live) in &resting {
            api.get(other, "state")?
                .shows(200, live)
                .map_err(|stop| stop.during(format!("after another's {action}")))?;
        }
    }
    let Bystander {
        monitor, worker, ..
    } = &watch.bystander;
    api.try_subscribe(monitor, json!({ "filter": { "types": [OWN_TYPE] } }))?
        .refuses("INVALID_FILTER")
        .map_err(|stop| stop.during("for a type that only another monitor declares"))?;
    let event = api.publish(monitor, json!({}))?;
    demand!(
        event["horizon"] == "minute",
        "a monitor took another's horizon"
    );
    let start = format!("cursor={}", watch.before["cursor"]);
    let mut read = api
        .pull(worker, &format!("{start}&limit=200"))?
        .observations;
    if api.has_stream()? {
        let streamed = api.streamed(opening(worker, &start), number(&event))?;
        for (pulled, streamed) in read.iter().zip(&streamed) {
            same(
                "a stream, beside a pull",
                pulled,
                streamed,
                &["redelivered"],
            )?;
        }
        read.extend(streamed);
    }
    demand!(
        read.iter().all(|other| other["source"] == event["source"]),
        "a replay or a stream gave another monitor's observation"
    );
    Ok(())
}

pub(super) fn other_subscription(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let bystander = Bystander::new(api, &format!("c-{}", unique()))?;
    let (monitor, worker) = (bystander.monitor.clone(), bystander.worker.clone());
    let [topic, second] = [api.lease_subject(&monitor)?, api.lease_subject(&monitor)?];
    let watch = Watch::new(api, bystander, Bystander::of_worker)?;
    watch.through_the_life_of(api, &monitor, &format!("{NAME} too"), &topic)?;
    for (attempts, ending) in (1..).zip(["release", "reject", "complete"]) {
        api.claim(&worker, &second, 60)?
            .shows(201, &json!({ "lease": { "attempts": attempts } }))?;
        api.lease(&worker, ending, &second)?.is(200)?;
        watch.after(api, &format!("subject's {ending}"))?;
    }
    Ok(())
}

/// Deadlines pass for a monitor's workers, while a namesake on another monitor is busy.
pub(super) fn other_deadlines(subject: &mut Subject<'_>) -> Checked {
    let api = &mut api(subject)?;
    let bystander = Bystander::new(api, &format!("c-{}", unique()))?;
    let watch = Watch::new(api, bystander, Bystander::of_all)?;
    let monitor = api.monitor(json!({ "retire_after_mute_seconds": 1 }))?;
    let [brief, long] = [api.lease_subject(&monitor)?, api.lease_subject(&monitor)?];
    let patient = json!({ "capabilities": ["observe", "act"], "retire_after_mute_seconds": 600 });
    let worker = api.subscribe(&monitor, patient)?;
    api.claim(&worker, &long, 600)?.is(201)?;
    api.claim(&worker, &brief, 1)?.is(201)?;
    let mute = api.subscribe(&monitor, json!({ "subscriber": NAME }))?;
    let began = Instant::now();
    let is_over = |api: &mut Api<'_, '_>| {
        // The request that is first to pass a deadline is the bystander's.
        watch.after(api, "deadline")?;
        api.try_pull(&mute.with(Some("not-the-token")), "")?;
        let has_expired = api
            .records(&worker, "lease")?
            .iter()
            .any(|record| record["action"] == "expired");
        Ok::<_, Stop>(has_expired && !api.records(&worker, "subscription_retired")?.is_empty())
    };
    // A lone wait would not show that others' requests count as signs of life.
    loop {
        let is_last_try = began.elapsed() >= PATIENCE;
        if is_over(api)? {
            break;
        }
        demand!(
            !is_last_try,
            "while others were busy, a deadline of 1 s did not pass within 2.5 s"
        );
        std::thread::sleep(Duration::from_millis(300));
    }
    watch.after(api, "deadline")?;
    api.claim(&worker, &long, 600)?
        .is(200)
        .map_err(|stop| stop.during("after its holder's other lease expired"))?;
    let expired = api
        .records(&worker, "lease")?
        .into_iter()
        .filter(|record| record["action"] == "expired");
    demand!(
        expired.count() == 1 && api.records(&worker, "subscription_retired")?.len() == 1,
        "an expiry or a retirement was logged more than once"
    );
    Ok(())
}

pub(super) fn other_wait(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let other = api.monitor(json!({}))?;
    let reader = api.reader(&monitor, &[READING])?;
    let began = Instant::now();
    let publishing = api.soon(publication(&other, json!({})));
    let page = api.pull(&reader, "wait=1");
    let waited = began.elapsed();
    let _ = publishing.join();
    demand!(
        page?.observations.is_empty() && waited >= Duration::from_millis(700),
        "another monitor's observation ended a pull's wait"
    );
    Ok(())
}

pub(super) fn two_waits(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    // On a busy machine, a reading may come before both pulls are waiting.
    for _ in 0..3 {
        let mut pulls = Vec::new();
        for _ in 0..2 {
            let from_now = json!({ "from": "head", "filter": { "types": [READING] } });
            pulls.push(
                api.subscribe(&monitor, from_now)?
                    .request("GET", "pull?wait=5"),
            );
        }
        let began = Instant::now();
        let _publishing = api.soon(publication(&monitor, json!({})));
        for response in api.client.race(pulls)? {
            let page = api.read("pull", response, None)?.is(200)?;
            demand!(
                page["observations"][0].is_object() && began.elapsed() < Duration::from_secs(4),
                "an observation did not end the wait of every pull that it is for"
            );
        }
    }
    Ok(())
}

/// Nobody asks anything for a while, and then the first request is about another monitor.
pub(super) fn quiet_time(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let other = api.monitor(json!({}))?;
    api.publish(&other, json!({}))?;
    let monitor = api.monitor(json!({}))?;
    let patient = api.subscribe(&monitor, json!({ "retire_after_mute_seconds": 600 }))?;
    api.subscribe(&monitor, json!({ "retire_after_mute_seconds": 1 }))?;
    std::thread::sleep(PATIENCE);
    let state = api.get(&other, "state")?.is(200)?;
    demand!(
        state["ages"]["since_last_observation_s"].as_u64() >= Some(1),
        "the age of the last observation did not grow"
    );
    demand!(
        api.records(&patient, "subscription_retired")?.len() == 1,
        "a silence was not logged once on its own monitor"
    );
    Ok(())
}
