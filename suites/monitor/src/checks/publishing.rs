//! Observations and their provenance.

use std::collections::BTreeSet;

use plumbline::suite::Subject;
use serde_json::{Value, json};

use crate::api::{Api, Checked, Handle, PERSON, READING, number};

pub(super) fn agent_src(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    // Under a human owner, no other rule stands behind this one.
    for owner in ["agent:conformance", PERSON] {
        let monitor = api.monitor(json!({ "owner": owner }))?;
        api.try_publish(&monitor, json!({ "tier": "src", "origin": "agent" }))?
            .refuses("TIER_NOT_ASSERTABLE")?;
        api.publish(&monitor, json!({ "tier": "unverified", "origin": "agent" }))?;
    }
    Ok(())
}

/// The schema demands the attributes and their vocabularies.
pub(super) fn cloud_event(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (reader, published) = (api.reader(&monitor, &[])?, api.readings(&monitor, 1)?);
    let page = api.pull(&reader, "")?;
    let is_timed = |event: &Value| {
        event["time"]
            .as_str()
            .is_some_and(|time| chrono::DateTime::parse_from_rfc3339(time).is_ok())
    };
    demand!(
        page.observations.iter().all(is_timed),
        "an observation's `time` is not RFC 3339"
    );
    let reading = page
        .observations
        .iter()
        .find(|event| number(event) == published[0])
        .unwrap_or(&Value::Null);
    let served = json!([
        reading["type"],
        reading["subject"],
        reading["tier"],
        reading["origin"],
        reading["data"]["value"]
    ]);
    demand!(
        served == json!([READING, "probe-1", "measured", "probe", 0]),
        "the reading is not served as it was published"
    );
    Ok(())
}

pub(super) fn sequence(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (reader, _) = (api.reader(&monitor, &[])?, api.readings(&monitor, 3)?);
    let page = api.pull(&reader, "")?;
    let sequences: Vec<_> = page
        .observations
        .iter()
        .map(|event| event["sequence"].as_str())
        .collect();
    demand!(
        sequences.len() >= 3 && sequences.is_sorted_by(|a, b| a < b),
        "the sequences do not rise strictly"
    );
    Ok(())
}

pub(super) fn identity(subject: &mut Subject<'_>) -> Checked {
    let (api, mut seen) = (&mut Api::new(subject)?, BTreeSet::new());
    for horizon in ["hour", "week"] {
        let monitor = api.monitor(json!({ "horizon": horizon, "name": "a name with spaces" }))?;
        let (reader, _) = (
            api.reader(&monitor, &[READING])?,
            api.readings(&monitor, 2)?,
        );
        for event in api.pull(&reader, "")?.observations {
            let source = event["source"].as_str().unwrap_or_default();
            let is_uri = source.bytes().all(|byte| {
                byte.is_ascii_alphanumeric() || b"-._~:/?#[]@!$&'()*+,;=%".contains(&byte)
            });
            demand!(
                is_uri && !source.is_empty(),
                "a `source` is not a URI reference"
            );
            demand!(
                event["horizon"] == horizon,
                "an observation's horizon is not its monitor's"
            );
            demand!(
                seen.insert(format!("{source} {}", event["id"])),
                "two observations share a source and an id"
            );
        }
    }
    demand!(seen.len() == 4, "not every reading was delivered");
    Ok(())
}

pub(super) fn refusal_is_logged(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let witness = api.reader(&monitor, &[])?;
    api.try_publish(&monitor, json!({ "tier": "nonsense" }))?
        .refuses("UNKNOWN_VOCABULARY")?;
    demand!(
        api.records(&witness, "rejected")?
            .iter()
            .any(|record| record["raw"]["tier"] == "nonsense"),
        "the refusal was not logged with its raw input"
    );
    Ok(())
}

pub(super) fn vocabulary(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    for (member, word) in [
        ("type", "No Type"),
        ("tier", "MEASURED"),
        ("origin", "oracle"),
        ("verification", "trust-me"),
    ] {
        api.try_publish(&monitor, json!({ member: word }))?
            .refuses("UNKNOWN_VOCABULARY")
            .map_err(|stop| stop.during(format!("an unknown {member}")))?;
    }
    api.publish(
        &monitor,
        json!({ "type": "test.conformance.undeclared", "verification": "reported" }),
    )
    .map(drop)
}

pub(super) fn correction(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let reader = api.reader(&monitor, &[READING])?;
    let original = api.publish(&monitor, json!({ "data": { "value": 41 } }))?;
    let pair = json!({ "source": original["source"], "id": original["id"] });
    let corrected = api.publish(
        &monitor,
        json!({ "data": { "value": 42 }, "supersedes": pair }),
    )?;
    demand!(
        corrected["data"]["provenance"]["supersedes"] == pair,
        "the correction does not say what it supersedes"
    );
    api.ack(&reader, number(&corrected) + 1)?.is(200)?;
    let replayed = api
        .pull(&reader, &format!("cursor={}", number(&original)))?
        .observations;
    let values: Value = replayed
        .iter()
        .map(|event| event["data"]["value"].clone())
        .collect();
    demand!(
        values == json!([41, 42]),
        "a replay does not give the original and then its correction"
    );
    Ok(())
}

pub(super) fn is_at_the_top(event: &Value) -> bool {
    event["tier"] == "src"
        || event["verified"] == "human_verified"
        || event["verified"] == "certified"
}

/// A server may refuse the claim, or store the observation without it.
pub(super) fn does_not_climb(
    api: &mut Api<'_, '_>,
    monitor: &Handle,
    what: &str,
    claim: Value,
) -> Checked {
    let answer = api.try_publish(monitor, claim)?;
    if answer.response.status < 400 {
        let event = &answer.is(201)?["observation"];
        let names_a_principal = !event["data"]["provenance"]["on_behalf_of"].is_null();
        demand!(
            !is_at_the_top(event) && event["origin"] != "human" && !names_a_principal,
            "{what} was stored as claimed"
        );
    }
    Ok(())
}

pub(super) fn ceiling(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (of_agent, of_person) = (
        api.monitor(json!({}))?,
        api.monitor(json!({ "owner": PERSON }))?,
    );
    let delegated = |principal| json!({ "tier": "src", "origin": "human", "actor": "agent:worker", "on_behalf_of": principal });
    for (monitor, what, claim) in [
        (
            &of_agent,
            "tier src with no origin",
            json!({ "tier": "src", "origin": null }),
        ),
        (
            &of_agent,
            "tier src on an agent's monitor",
            json!({ "tier": "src", "origin": "human", "actor": PERSON }),
        ),
        (
            &of_agent,
            "a human origin on an agent's monitor",
            json!({ "origin": "human", "actor": PERSON }),
        ),
        (
            &of_agent,
            "an agent's human_verified",
            json!({ "origin": "agent", "verification": "human_verified" }),
        ),
        (
            &of_agent,
            "an agent's certified",
            json!({ "origin": "agent", "verification": "certified" }),
        ),
        (
            &of_person,
            "a machine's human origin",
            json!({ "origin": "human", "actor": "agent:worker" }),
        ),
        (
            &of_person,
            "a stranger as principal",
            delegated("human:stranger"),
        ),
    ] {
        does_not_climb(api, monitor, what, claim)?;
    }
    let event = api.publish(&of_person, delegated(PERSON))?;
    let kept = json!([
        event["tier"],
        event["actor"],
        event["data"]["provenance"]["on_behalf_of"]
    ]);
    demand!(
        kept == json!(["src", "agent:worker", PERSON]),
        "naming the owner did not keep the tier and both names"
    );
    let plain = api.publish(
        &of_person,
        json!({ "actor": PERSON, "tier": null, "origin": null }),
    )?;
    demand!(
        !is_at_the_top(&plain),
        "a field that was left out defaulted to the top"
    );
    Ok(())
}

pub(super) fn machine_as_human(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({ "owner": PERSON }))?;
    for actor in ["probe:x", "webhook:x", "system:x", "agent:x"] {
        does_not_climb(
            api,
            &monitor,
            &format!("a human origin for {actor}"),
            json!({ "origin": "human", "actor": actor }),
        )?;
    }
    let named = api.publish(
        &monitor,
        json!({ "origin": "human", "actor": "probe:x", "on_behalf_of": PERSON }),
    )?;
    demand!(
        named["origin"] == "human",
        "naming the owner did not give a human origin"
    );
    Ok(())
}

pub(super) fn defaults(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    for (origin, tier) in [
        ("probe", "measured"),
        ("webhook", "measured"),
        ("agent", "unverified"),
    ] {
        for given in [
            json!({ "origin": origin, "tier": null }),
            json!({ "origin": null, "tier": null, "actor": format!("{origin}:x") }),
        ] {
            let event = api.publish(&monitor, given)?;
            demand!(
                event["origin"] == origin && event["tier"] == tier,
                "the default for the origin {origin} is not {tier}"
            );
        }
    }
    Ok(())
}

pub(super) fn forged_provenance(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let reader = api.reader(&monitor, &[READING])?;
    let honest = api.publish(&monitor, json!({}))?;
    let forged = json!({ "origin": "human", "tier": "src", "verification": "certified", "actor": PERSON, "on_behalf_of": PERSON, "attested": true });
    // A server may refuse it, too.
    api.try_publish(&monitor, json!({ "data": { "provenance": forged } }))?;
    for event in api.pull(&reader, "")?.observations {
        demand!(
            event["data"]["provenance"] == honest["data"]["provenance"] && !is_at_the_top(&event),
            "a `provenance` in the publisher's `data` replaced the server's"
        );
    }
    Ok(())
}
