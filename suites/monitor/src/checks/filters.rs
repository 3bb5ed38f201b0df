//! Filters, stored and inline.

use plumbline::suite::Subject;
use serde_json::json;

use crate::api::{Api, CONTRADICTION, Checked, READING, RESOLVED, has, number};

pub(super) fn unknown_key(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?.with(None);
    let refusal = api
        .try_subscribe(&monitor, json!({ "filter": { "typo": ["a"] } }))?
        .refuses("INVALID_FILTER")?;
    demand!(
        has(&refusal["known_keys"], "types"),
        "the refusal does not list the known keys"
    );
    api.subscribe(&monitor, json!({ "filter": { "subjects": ["a"] } }))
        .map(drop)
}

pub(super) fn unknown_type(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?.with(None);
    for unknown in ["test.conformance.nothing", "test.nothing.*"] {
        let refusal = api
            .try_subscribe(&monitor, json!({ "filter": { "types": [unknown] } }))?
            .refuses("INVALID_FILTER")?;
        demand!(
            has(&refusal["known_types"], READING),
            "the refusal does not list the known types"
        );
    }
    api.reader(&monitor, &[READING, "test.conformance.*"])
        .map(drop)
}

pub(super) fn head_ignores_filter(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (narrow, reader) = (
        api.reader(&monitor, &[CONTRADICTION])?,
        api.reader(&monitor, &[])?,
    );
    let (wanted, last) = (
        number(&api.publish(&monitor, json!({ "type": CONTRADICTION }))?),
        api.readings(&monitor, 1)?[0],
    );
    let (narrowed, whole) = (api.pull(&narrow, "")?, api.pull(&reader, "")?);
    demand!(
        narrowed.numbers() == [wanted],
        "the filter did not select just its type"
    );
    demand!(
        (narrowed.head, whole.head) == (last, last),
        "`head` is not the monitor's highest number for both subscribers"
    );
    Ok(())
}

pub(super) fn inline_narrows(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (reader, reading) = (
        api.reader(&monitor, &[READING, CONTRADICTION])?,
        api.readings(&monitor, 1)?,
    );
    api.publish(&monitor, json!({ "type": CONTRADICTION }))?;
    api.publish(&monitor, json!({ "type": RESOLVED }))?;
    api.try_pull(&reader, &format!("types={RESOLVED}"))?
        .refuses("INVALID_FILTER")?;
    demand!(
        api.pull(&reader, &format!("types={READING}"))?.numbers() == reading,
        "an inline filter did not narrow"
    );
    demand!(
        api.pull(&reader, &format!("types={READING},{RESOLVED}"))?
            .numbers()
            == reading,
        "an inline filter widened"
    );
    Ok(())
}

pub(super) fn by_type(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, mut numbers) = (api.monitor(json!({}))?, Vec::new());
    for kind in [READING, CONTRADICTION, RESOLVED] {
        numbers.push(number(&api.publish(&monitor, json!({ "type": kind }))?));
    }
    for (types, selected) in [
        (&[CONTRADICTION][..], &numbers[1..2]),
        (&[READING, CONTRADICTION], &numbers[..2]),
        (&["test.conformance.contradiction*"], &numbers[1..]),
    ] {
        let reader = api.reader(&monitor, types)?;
        demand!(
            api.pull(&reader, "")?.numbers() == selected,
            "the types {types:?} did not select just what they name"
        );
    }
    Ok(())
}

pub(super) fn by_other_keys(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, mut events) = (api.monitor(json!({}))?, Vec::new());
    let day = |day: u8| format!("2020-01-0{day}T00:00:00.000Z");
    for (at, (topic, actor, tier, origin, room, note)) in (1..).zip([
        ("a", "probe:one", "measured", "probe", "hall", "Quince"),
        ("b", "probe:two", "derived", "probe", "attic", "pear"),
        ("c", "agent:one", "unverified", "agent", "hall", "plum"),
    ]) {
        let given = json!({ "subject": topic, "actor": actor, "tier": tier, "origin": origin, "tags": { "room": room }, "data": { "note": note }, "time": day(at) });
        events.push(api.publish(&monitor, given)?);
    }
    let rows: [(_, &[usize]); 14] = [
        (json!({ "subjects": ["a", "c"] }), &[0, 2]),
        (json!({ "actors": ["probe:two"] }), &[1]),
        (json!({ "tiers": ["derived", "unverified"] }), &[1, 2]),
        (json!({ "origins": ["agent"] }), &[2]),
        (json!({ "horizons": ["minute"] }), &[0, 1, 2]),
        (json!({ "horizons": ["month"] }), &[]),
        (json!({ "sources": [events[0]["source"]] }), &[0, 1, 2]),
        (json!({ "sources": ["monitor:another"] }), &[]),
        (json!({ "since": day(2) }), &[1, 2]),
        (json!({ "until": day(2) }), &[0, 1]),
        (json!({ "#room": ["hall"] }), &[0, 2]),
        (json!({ "text": "qUINCE" }), &[0]),
        (json!({ "#room": ["hall"], "origins": ["probe"] }), &[0]),
        (json!({ "subjects": [] }), &[0, 1, 2]),
    ];
    for (mut filter, selected) in rows {
        let keys = filter
            .as_object()
            .map(|keys| keys.keys().cloned().collect::<Vec<_>>().join(" and "))
            .unwrap_or_default();
        filter["types"] = json!([READING]);
        let reader = api.subscribe(&monitor, json!({ "filter": filter }))?;
        let selected: Vec<_> = selected.iter().map(|at| number(&events[*at])).collect();
        demand!(
            api.pull(&reader, "")?.numbers() == selected,
            "a filter on {keys} did not select just what it names"
        );
    }
    Ok(())
}
