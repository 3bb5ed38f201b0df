//! Tables of what is refused, with what comes nearest and is not.

use plumbline::suite::Subject;
use plumbline::suite::unique;
use serde_json::{Value, json};

use super::publishing::{does_not_climb, is_at_the_top};
use super::served::is_logged_last;
use crate::api::{Api, Checked, PERSON, changed, publication, request};
use crate::fit::{TEXT, fit};

pub(super) fn provenance_table(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (of_agent, of_person) = (
        api.monitor(json!({}))?,
        api.monitor(json!({ "owner": PERSON }))?,
    );

    for (monitor, actor, origin, tier) in [
        (&of_person, "human:x", "human", "measured"),
        (&of_person, "user:x", "human", "measured"),
        (&of_agent, "human:x", "agent", "unverified"),
        (&of_agent, "user:x", "agent", "unverified"),
        (&of_person, "someone", "agent", "unverified"),
        (&of_person, "hook:x", "webhook", "measured"),
        (&of_person, "webhook:x", "webhook", "measured"),
        (&of_person, "probe:x", "probe", "measured"),
        (&of_person, "system:x", "system", "measured"),
    ] {
        let event = api.publish(
            monitor,
            json!({ "actor": actor, "origin": null, "tier": null }),
        )?;
        demand!(
            !is_at_the_top(&event),
            "a field that {actor} left out defaulted to the top"
        );
        let verified = &event["verified"];
        let provenance =
            json!({ "origin": origin, "tier": tier, "verification": verified, "actor": actor });
        fit(
            &format!("the defaults for {actor}"),
            &event,
            &json!({ "origin": origin, "tier": tier, "verified": verified, "data": { "provenance": provenance } }),
        )?;
    }
    for origin in ["agent", "probe", "webhook", "system"] {
        does_not_climb(
            api,
            &of_person,
            &format!("tier src from a {origin}"),
            json!({ "tier": "src", "origin": origin, "on_behalf_of": PERSON }),
        )?;
        for verification in ["human_verified", "certified"] {
            let claim = json!({ "origin": origin, "verification": verification });
            does_not_climb(
                api,
                &of_agent,
                &format!("{verification} from a {origin}"),
                claim.clone(),
            )?;
            does_not_climb(
                api,
                &of_agent,
                &format!("{verification} for an agent"),
                changed(claim, json!({ "on_behalf_of": "agent:conformance" })),
            )?;
        }
        for (monitor, principal) in [
            (&of_person, "human:stranger"),
            (&of_person, "agent:stranger"),
            (&of_agent, PERSON),
            (&of_agent, "agent:stranger"),
        ] {
            does_not_climb(
                api,
                monitor,
                &format!("{principal} as the principal of a {origin}"),
                json!({ "origin": origin, "on_behalf_of": principal }),
            )?;
        }
    }
    does_not_climb(
        api,
        &of_person,
        "a human origin for hook:x",
        json!({ "origin": "human", "actor": "hook:x" }),
    )?;
    for verification in ["human_verified", "certified"] {
        let event = api.publish(
            &of_person,
            json!({ "origin": "human", "actor": PERSON, "tier": "src", "verification": verification }),
        )?;
        fit(
            "a person's own claim",
            &event,
            &json!({ "tier": "src", "verified": verification }),
        )?;
    }
    Ok(())
}

pub(super) fn every_refused_publish(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let witness = api.reader(&monitor, &[])?;
    for (before, claim, code) in [
        (None, json!({ "type": "nodots" }), "UNKNOWN_VOCABULARY"),
        (
            None,
            json!({ "type": "test.Conformance" }),
            "UNKNOWN_VOCABULARY",
        ),
        (None, json!({ "type": null }), "UNKNOWN_VOCABULARY"),
        (None, json!({ "origin": "oracle" }), "UNKNOWN_VOCABULARY"),
        (
            None,
            json!({ "verification": "trust-me" }),
            "UNKNOWN_VOCABULARY",
        ),
        (
            None,
            json!({ "tier": "src", "origin": "agent" }),
            "TIER_NOT_ASSERTABLE",
        ),
        (
            None,
            json!({ "on_behalf_of": PERSON }),
            "PROVENANCE_CEILING",
        ),
        (
            None,
            json!({ "verification": "certified" }),
            "PROVENANCE_CEILING",
        ),
        (Some("pause"), json!({}), "UNAVAILABLE"),
        (Some("retire"), json!({}), "UNAVAILABLE"),
    ] {
        before
            .map(|action| api.post(&monitor, action, json!({}))?.is(200))
            .transpose()?;
        let mut given = claim.clone();
        (given["actor"], given["data"]) = (json!("probe:x"), json!({ "kept": [1], "value": 1 }));
        let answer = api.try_publish(&monitor, given.clone())?;
        // A server may store a claim that is too high without it.
        if code == "PROVENANCE_CEILING" && answer.response.status < 400 {
            continue;
        }
        let refusal = answer.refuses(code)?;
        let live = before.map(|action| json!({ "value": false, "reason": format!("{action}d") }));
        let head = api.pull(&witness, "limit=1")?.head;
        fit(
            code,
            &refusal,
            &json!({ "rejected_seq?": head, "live?": live }),
        )?;
        let raw: Value = serde_json::from_str(&publication(&monitor, given).body)?;
        let payload = json!({ "code": code, "reason": TEXT, "actor": "probe:x", "raw": raw });
        is_logged_last(api, &witness, "rejected", payload)?;
    }
    Ok(())
}

pub(super) fn vocabulary_table(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let rules = |actions: &[&str]| json!({ "rules": actions.iter().map(|action| json!({ "id": action, "when": {}, "then": action })).collect::<Vec<_>>() });
    let unknown = [
        json!({ "horizon": "Hour" }),
        json!({ "visibility": "secret" }),
        rules(&["log", "explode"]),
        rules(&["escalate:"]),
        rules(&["run:"]),
        rules(&["notify:robot"]),
    ];
    for given in unknown {
        api.try_monitor(given.clone())?
            .refuses("UNKNOWN_VOCABULARY")?;
        let before = api.get(&monitor, "")?.is(200)?;
        api.post(
            &monitor,
            "update",
            json!({ "patch": changed(given, json!({ "name": "renamed" })) }),
        )?
        .refuses("UNKNOWN_VOCABULARY")?;
        crate::fit::same(
            "the monitor, after a refused update",
            &before,
            &api.get(&monitor, "")?.is(200)?,
            &super::served::OF_THE_MOMENT,
        )?;
    }
    api.try_monitor(json!({ "capabilities": ["observe"], "default_grant": ["observe", "act"] }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    api.monitor(rules(&[
        "log",
        "annotate",
        "label",
        "notify:human",
        "escalate:x",
        "run:x",
    ]))?;
    let horizons = ["event", "minute", "hour", "day", "week", "month"]
        .into_iter()
        .cycle();
    for (kind, horizon) in [
        "shell", "ws", "http", "file", "feed", "cir", "formula", "log",
    ]
    .into_iter()
    .zip(horizons)
    {
        api.monitor(json!({ "source": { "kind": kind }, "horizon": horizon }))?;
    }
    for (protocol, policy) in [("pull", "earliest"), ("mcp", "none")] {
        api.subscribe(
            &monitor,
            json!({ "protocol": protocol, "reset_policy": policy }),
        )?;
    }
    api.publish(
        &monitor,
        json!({ "tier": "falsified", "verification": "unverified" }),
    )?;
    for given in [
        json!({ "subscriber": "  " }),
        json!({ "subscriber": null }),
        json!({ "from": "yesterday" }),
        json!({ "from": 1.5 }),
    ] {
        api.try_subscribe(&monitor, given)?.refuses("INVALID")?;
    }
    Ok(())
}

pub(super) fn unknown_things(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (mut nobody, mut nothing) = (api.worker(&monitor)?, monitor.clone());
    (nobody.id, nothing.id) = (format!("sub-{}", unique()), format!("c-{}", unique()));
    super::tokens::refuses_everywhere(
        api,
        &nobody,
        "any",
        ("NOT_FOUND", &json!({ "retired": null })),
    )?;
    for action in ["update", "pause", "resume", "retire"] {
        api.post(&nothing, action, json!({ "patch": {} }))?
            .refuses("NOT_FOUND")?;
    }
    for id in [
        format!("a/{}", unique()),
        format!("a\n{}", unique()),
        format!("é{}", unique()),
    ] {
        api.try_monitor(json!({ "id": id }))?.refuses("INVALID")?;
    }
    api.post(&monitor, "retire", json!({}))?.is(200)?;
    api.try_monitor(json!({ "id": monitor.id }))?
        .refuses_with("DUPLICATE", &json!({ "id?": monitor.id }))?;
    if !api.is_rpc {
        api.send("an unknown method", monitor.request("DELETE", ""))?
            .refuses("NOT_FOUND")?;
        api.send(
            "a GET of what takes a POST",
            monitor.request("GET", "resume"),
        )?
        .refuses("NOT_FOUND")?;
    }
    Ok(())
}

pub(super) fn foreigners(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let reader = api.reader(&monitor, &[])?;
    let routes = [
        request("GET", "/monitors", None),
        request("OPTIONS", "/discover", None),
        request("GET", "/no-such-route", None),
        request("POST", "/rpc", None),
        request("GET", "/admin/snapshot", None),
        monitor.request("POST", "pause"),
        reader.request("GET", "pull"),
        reader.request("GET", "stream"),
    ];
    let origins = [
        "https://conformance.invalid",
        "null",
        "http://localhost:1",
        "",
    ];
    for (route, origin) in routes
        .iter()
        .flat_map(|route| origins.map(|origin| (route, origin)))
    {
        api.try_stream(route.clone().header("origin", origin))?
            .refuses("ORIGIN_REFUSED")
            .map_err(|stop| stop.during(format!("the origin `{origin}`")))?;
    }
    api.get(&monitor, "")?
        .shows(200, &json!({ "active": true }))
        .map(drop)
}
