//! The life of a monitor, and its state.

use plumbline::suite::unique;
use plumbline::suite::{Stop, Subject};
use serde_json::{Value, json};

use crate::api::{Api, CONTRADICTION, Checked, Handle, READING, RECORD};

pub(super) fn lifecycle(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reason) = (api.monitor(json!({}))?, json!({ "reason": "conformance" }));
    let (witness, leaver) = (
        api.reader(&monitor, &[&format!("{RECORD}*")])?,
        api.reader(&monitor, &[])?,
    );
    api.post(&monitor, "pause", reason.clone())?.is(200)?;
    api.try_publish(&monitor, json!({}))?
        .refuses("UNAVAILABLE")
        .map_err(|stop| stop.during("while paused"))?;
    api.post(&monitor, "resume", reason.clone())?.is(200)?;
    api.publish(&monitor, json!({}))?;
    api.post(&leaver, "retire", reason.clone())?.is(200)?;
    demand!(
        api.pull(&witness, "")?
            .observations
            .iter()
            .all(|event| event["type"] != READING),
        "a filter by prefix let a reading through"
    );
    let configured = api.records(&witness, "configured")?;
    for action in ["pause", "resume"] {
        demand!(
            configured.iter().any(|record| record["action"] == action),
            "the {action} was not logged"
        );
    }
    let retired = api.records(&witness, "subscription_retired")?;
    demand!(
        retired
            .iter()
            .any(|record| record["subscription"] == leaver.id),
        "the subscription's retirement was not logged"
    );
    api.post(&monitor, "retire", reason)?.is(200)?;
    api.try_publish(&monitor, json!({}))?
        .refuses("UNAVAILABLE")
        .map(drop)
        .map_err(|stop| stop.during("once retired"))
}

/// The schema demands the time, the coverage and the liveness.
pub(super) fn honest_state(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let lacks_inputs = |confidence: &Value| confidence["inputs"]["missing"][0].is_string();
    let unfed = api.get(&monitor.with(None), "state")?.is(200)?["confidence"].take();
    demand!(
        unfed["value"].is_null() && lacks_inputs(&unfed),
        "a monitor with no reading has a confidence, or lists no missing input"
    );
    api.readings(&monitor, 1)?;
    let fed = api.get(&monitor.with(None), "state")?.is(200)?["confidence"].take();
    demand!(
        fed["value"].is_null() || !lacks_inputs(&fed),
        "a confidence is given though inputs are missing"
    );
    Ok(())
}

pub(super) fn configuration_vocabulary(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let rule = |action| json!([{ "id": "r", "when": {}, "then": action }]);
    let monitor = api.monitor(json!({ "rules": rule("log") }))?;
    let during = |member: &'static str| {
        move |stop: Stop| stop.during(format!("an unknown word in `{member}`"))
    };
    for (member, word) in [
        ("horizon", json!("eon")),
        ("visibility", json!("secret")),
        ("capabilities", json!(["observe", "fly"])),
        ("source", json!({ "kind": "oracle" })),
        ("rules", rule("explode")),
        ("types", json!(["No Type"])),
    ] {
        api.try_monitor(json!({ member: word }))?
            .refuses("UNKNOWN_VOCABULARY")
            .map_err(during(member))?;
    }
    for (member, word) in [
        ("capabilities", json!(["fly"])),
        ("protocol", json!("pigeon")),
        ("reset_policy", json!("random")),
    ] {
        api.try_subscribe(&monitor, json!({ member: word }))?
            .refuses("UNKNOWN_VOCABULARY")
            .map_err(during(member))?;
    }
    Ok(())
}

pub(super) fn ids(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({ "id": format!("{:_<64}", format!("C.{}", unique())) }))?;
    for id in [
        "x".to_owned(),
        format!("a b{}", unique()),
        format!("{:_<65}", unique()),
    ] {
        api.try_monitor(json!({ "id": id }))?.refuses("INVALID")?;
    }
    api.try_monitor(json!({ "id": monitor.id }))?
        .refuses("DUPLICATE")?;
    let mut unknown = monitor.clone();
    unknown.id = format!("c-{}", unique());
    api.get(&unknown, "")?.refuses("NOT_FOUND")?;
    api.get(&unknown, "state")?.refuses("NOT_FOUND")?;
    api.try_publish(&unknown, json!({}))?.refuses("NOT_FOUND")?;
    api.try_subscribe(&unknown, json!({}))?
        .refuses("NOT_FOUND")
        .map(drop)
}

pub(super) fn logged(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let witness = api.reader(&monitor, &[])?;
    let updated = api
        .post(
            &monitor,
            "update",
            json!({ "patch": { "name": "renamed" }, "reason": "conformance" }),
        )?
        .is(200)?;
    let raised =
        updated["monitor"]["version"].as_u64() > monitor.made["monitor"]["version"].as_u64();
    demand!(
        raised && updated["monitor"]["name"] == "renamed",
        "the update did not take effect and raise the version"
    );
    api.post(&monitor, "retire", json!({ "reason": "conformance" }))?
        .is(200)?;

    let (configured, subscribed) = (
        api.records(&witness, "configured")?,
        api.records(&witness, "subscribed")?,
    );
    let actions: Vec<_> = configured
        .iter()
        .map(|record| record["action"].as_str().unwrap_or_default())
        .collect();
    demand!(
        actions == ["create", "update", "retire"],
        "the log does not have the creation, the update and the retirement"
    );
    demand!(
        configured[1]["diff"].to_string().contains("name"),
        "the update was logged with no diff of the name"
    );
    demand!(
        subscribed
            .iter()
            .any(|record| record["subscription"] == witness.id),
        "the subscribe was not logged"
    );
    let log = json!([configured, subscribed]).to_string();
    if [&monitor.token, &witness.token]
        .into_iter()
        .flatten()
        .any(|token| log.contains(token))
    {
        return Err(Stop::fail(
            plumbline::report::Kind::Leak,
            "the log holds a token",
        ));
    }
    Ok(())
}

pub(super) fn liveness(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    for (action, reason) in [
        ("pause", json!("paused")),
        ("resume", Value::Null),
        ("retire", json!("retired")),
    ] {
        api.post(&monitor, action, json!({ "reason": "conformance" }))?
            .is(200)?;
        let live = api.get(&monitor, "state")?.is(200)?["live"].take();
        demand!(
            live["value"] == reason.is_null() && live["reason"] == reason,
            "`live` does not show the {action}"
        );
        demand!(
            api.get(&monitor, "")?.is(200)?["active"] == reason.is_null(),
            "`active` does not show the {action}"
        );
    }
    api.try_publish(&monitor, json!({}))?
        .refuses("UNAVAILABLE")
        .map(drop)
}

pub(super) fn state_follows_log(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let before = api.get(&monitor, "state")?.is(200)?;
    let reader = api.reader(&monitor, &[READING])?;
    api.try_publish(&monitor, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    let numbers = api.readings(&monitor, 2)?;
    api.pull(&reader, "")?;
    let after = api.get(&monitor, "state")?.is(200)?;

    // Each counter is optional, and that of observations may count the server's own records.
    for (counter, least, most) in [
        ("observations", 2, u64::MAX),
        ("rejected", 1, 1),
        ("subscriptions_active", 1, 1),
    ] {
        let rise = after["counters"][counter]
            .as_u64()
            .zip(before["counters"][counter].as_u64())
            .map(|(after, before)| after.saturating_sub(before));
        demand!(
            rise.is_none_or(|rise| (least..=most).contains(&rise)),
            "the counter `{counter}` did not follow the log"
        );
    }
    demand!(
        after["head"].as_u64() >= Some(numbers[1]),
        "the state's `head` is behind the log"
    );
    for age in ["since_last_observation_s", "since_last_pull_s"] {
        demand!(
            after["ages"][age]
                .as_u64()
                .is_some_and(|seconds| seconds < 60),
            "`{age}` is not small just after one"
        );
    }
    demand!(
        after["contradictions_open"] == 0,
        "a contradiction is open though none was published"
    );
    contradictions_close(api, &monitor)
}

/// We know neither which types count nor how they pair, so a server need open none,
/// and the resolution points at the contradiction in every way that it can.
fn contradictions_close(api: &mut Api<'_, '_>, monitor: &Handle) -> Checked {
    for kind in [CONTRADICTION.to_owned(), format!("{RECORD}contradiction")] {
        let opened = api.try_publish(monitor, json!({ "type": kind }))?.body["observation"].take();
        let pair = json!({ "source": opened["source"], "id": opened["id"] });
        api.try_publish(
            monitor,
            json!({ "type": format!("{kind}_resolved"), "supersedes": pair, "wasDerivedFrom": [pair] }),
        )?;
    }
    demand!(
        api.get(monitor, "state")?.is(200)?["contradictions_open"] == 0,
        "a contradiction stayed open after its resolution"
    );
    Ok(())
}
