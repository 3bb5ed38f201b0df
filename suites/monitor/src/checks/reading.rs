//! Every filter key, in every place that holds a filter, against every way of reading.

use plumbline::suite::{Stop, Subject};
use serde_json::{Value, json};

use crate::api::{Api, CONTRADICTION, Checked, Handle, READING, RESOLVED, changed, has, number};
use crate::stream::opening;

fn day(day: u8) -> String {
    format!("2020-01-0{day}T00:00:00.000Z")
}

/// Publishes four observations, the second under another horizon, and gives their numbers.
fn publish_four(api: &mut Api<'_, '_>, monitor: &Handle) -> Result<Vec<u64>, Stop> {
    let rows = [
        (
            READING,
            "apple",
            "probe:one",
            "measured",
            "probe",
            "hall",
            "Quince",
            1,
        ),
        (
            CONTRADICTION,
            "apple-pie",
            "probe:one-more",
            "derived",
            "webhook",
            "attic",
            "pear",
            2,
        ),
        (
            RESOLVED,
            "cherry",
            "agent:one",
            "unverified",
            "agent",
            "hall-way",
            "plum",
            3,
        ),
        (
            READING,
            "apple",
            "probe:one",
            "measured",
            "probe",
            "hall",
            "quince",
            2,
        ),
    ];
    let publish = |(at, (kind, topic, actor, tier, origin, room, note, date))| {
        if at == 1 || at == 2 {
            api.post(
                monitor,
                "update",
                json!({ "patch": { "horizon": if at == 1 { "hour" } else { "minute" } } }),
            )?
            .is(200)?;
        }
        let given = json!({ "type": kind, "subject": topic, "actor": actor, "tier": tier, "origin": origin, "tags": { "room": room, "floor": topic }, "data": { "note": note }, "time": day(date) });
        Ok(number(&api.publish(monitor, given)?))
    };
    rows.into_iter().enumerate().map(publish).collect()
}

/// Filters, and which of the four each selects. One that selects any selects the last, by which a stream is known to be done.
fn rows() -> Vec<(Value, &'static [usize])> {
    vec![
        (json!({ "types": [READING, CONTRADICTION] }), &[0, 1, 3]),
        (
            json!({ "types": [READING, "test.conformance.contradiction_*"] }),
            &[0, 2, 3],
        ),
        (json!({ "subjects": ["cherry", "apple"] }), &[0, 2, 3]),
        (json!({ "subjects": ["APPLE"] }), &[]),
        (json!({ "actors": ["agent:one", "probe:one"] }), &[0, 2, 3]),
        (json!({ "tiers": ["derived", "measured"] }), &[0, 1, 3]),
        (json!({ "origins": ["agent", "probe"] }), &[0, 2, 3]),
        (json!({ "horizons": ["month", "minute"] }), &[0, 2, 3]),
        (json!({ "sources": ["monitor:another"] }), &[]),
        (json!({ "since": day(2) }), &[1, 2, 3]),
        (json!({ "until": day(2) }), &[0, 1, 3]),
        (json!({ "since": day(2), "until": day(2) }), &[1, 3]),
        (json!({ "#room": ["attic", "hall"] }), &[0, 1, 3]),
        (
            json!({ "#room": ["attic", "hall"], "#floor": ["apple", "cherry"] }),
            &[0, 3],
        ),
        (json!({ "#wing": ["hall"] }), &[]),
        (json!({ "text": "UINC" }), &[0, 3]),
        (
            json!({ "#room": ["hall", "hall-way"], "origins": ["probe", "webhook"] }),
            &[0, 3],
        ),
    ]
}

/// What only a stored filter can say.
fn stored_rows() -> [(Value, &'static [usize]); 2] {
    [
        (json!({ "subjects": [], "tiers": [] }), &[0, 1, 2, 3]),
        (json!({ "#room": [] }), &[]),
    ]
}

fn query_of(filter: &Value, between: &str) -> String {
    let pair = |(name, value): (&String, &Value)| {
        let name = name.replace('#', "%23");
        let values: Vec<_> = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .collect();
        format!("{name}={}", values.join(&between.replace("NAME", &name)))
    };
    filter
        .as_object()
        .into_iter()
        .flatten()
        .map(pair)
        .collect::<Vec<_>>()
        .join("&")
}

/// The server's own records are left out by the reader's stored types, or here.
fn reads_just(
    api: &mut Api<'_, '_>,
    reader: &Handle,
    inline: &str,
    (numbers, (filter, selected)): (&[u64], &(Value, &[usize])),
) -> Checked {
    let wanted: Vec<_> = selected.iter().map(|at| numbers[*at]).collect();
    let keys = filter
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .collect::<Vec<_>>()
        .join(" and ");
    let ways = [
        ("a pull", String::new(), usize::MAX),
        ("a replay", format!("cursor={}", numbers[0]), usize::MAX),
        ("a short pull", "limit=2".to_owned(), 2),
        ("a waiting pull", "wait=1".to_owned(), usize::MAX),
    ];
    for (way, query, most) in ways.into_iter().take(if wanted.is_empty() { 3 } else { 4 }) {
        let page = api.pull(reader, format!("{query}&{inline}").trim_matches('&'))?;
        demand!(
            page.numbers() == wanted[..most.min(wanted.len())],
            "in {way}, a filter on {keys} did not select just what it names"
        );
        demand!(
            page.lag == wanted.len() as u64,
            "in {way}, `lag` does not count what a filter on {keys} selects"
        );
    }
    if !inline.is_empty() {
        return Ok(());
    } else if !wanted.is_empty() && api.has_stream()? {
        let streamed = api.streamed(
            opening(reader, &format!("cursor={}", numbers[0])),
            numbers[3],
        )?;
        demand!(
            streamed.iter().map(number).eq(wanted.clone()),
            "in the stream, a filter on {keys} did not select just what it names"
        );
    }
    // An ack that is repeated may get the reply that it got before.
    demand!(
        api.pull(reader, "limit=1")?.cursor == numbers[0]
            || api.ack(reader, numbers[0])?.is(200)?["lag"] == wanted.len(),
        "in an ack, `lag` does not count what a filter on {keys} selects"
    );
    Ok(())
}

const OURS: [&str; 4] = [
    READING,
    CONTRADICTION,
    RESOLVED,
    "test.conformance.contradiction_*",
];

pub(super) fn of_subscription(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let numbers = publish_four(api, &monitor)?;
    let source = api
        .reader(&monitor, &OURS)
        .and_then(|reader| api.pull(&reader, ""))?
        .observations
        .first()
        .map(|first| first["source"].clone());
    for row in rows().into_iter().chain(stored_rows()).chain([(
        json!({ "sources": ["monitor:another", source] }),
        &[0, 1, 2, 3][..],
    )]) {
        let reader = api.subscribe(
            &monitor,
            json!({ "filter": changed(json!({ "types": OURS }), row.0.clone()) }),
        )?;
        reads_just(api, &reader, "", (&numbers, &row))?;
    }
    // The subject is searched too.
    let reader = api.subscribe(
        &monitor,
        json!({ "filter": { "text": "only-in-the-subject" } }),
    )?;
    let wanted = number(&api.publish(
        &monitor,
        json!({ "subject": "Only-In-The-Subject", "source_ref": "elsewhere" }),
    )?);
    demand!(
        api.pull(&reader, "")?.numbers().contains(&wanted),
        "a filter on text did not search the subject"
    );
    Ok(())
}

pub(super) fn of_monitor(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let created = api.monitor(json!({ "filter": rows()[2].0 }))?;
    let (numbers, reader) = (publish_four(api, &created)?, api.reader(&created, &OURS)?);
    reads_just(api, &reader, "", (&numbers, &rows()[2]))?;
    let monitor = api.monitor(json!({}))?;
    let (numbers, reader) = (publish_four(api, &monitor)?, api.reader(&monitor, &OURS)?);
    for row in rows().into_iter().chain(stored_rows()) {
        api.post(&monitor, "update", json!({ "patch": { "filter": row.0 } }))?
            .is(200)?;
        reads_just(api, &reader, "", (&numbers, &row))?;
    }
    Ok(())
}

pub(super) fn inline(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (numbers, reader) = (publish_four(api, &monitor)?, api.reader(&monitor, &OURS)?);
    for (row, between) in rows().iter().flat_map(|row| [(row, ","), (row, "&NAME=")]) {
        reads_just(api, &reader, &query_of(&row.0, between), (&numbers, row))?;
    }
    demand!(
        api.pull(&reader, "")?.numbers() == numbers,
        "an inline filter stayed on for a later pull"
    );
    Ok(())
}

pub(super) fn narrowing(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let numbers = publish_four(api, &monitor)?;
    let lists = [
        ("subjects", "apple", "cherry"),
        ("actors", "probe:one", "agent:one"),
        ("tiers", "measured", "unverified"),
        ("origins", "probe", "agent"),
        ("#room", "hall", "attic"),
    ];
    let of_lists = lists.map(|(key, own, other)| {
        (
            json!({ key: [own] }),
            json!({ key: [other, own] }),
            &[0, 3][..],
            Some(json!({ key: [other] })),
        )
    });
    let others: [(_, _, &[usize], _); 7] = [
        (
            json!({ "horizons": ["minute"] }),
            json!({ "horizons": ["hour", "minute"] }),
            &[0, 2, 3],
            Some(json!({ "horizons": ["hour"] })),
        ),
        (
            json!({ "since": day(2) }),
            json!({ "since": day(1) }),
            &[1, 2, 3],
            None,
        ),
        (
            json!({ "since": day(2) }),
            json!({ "since": day(3) }),
            &[2],
            None,
        ),
        (
            json!({ "until": day(2) }),
            json!({ "until": day(3) }),
            &[0, 1, 3],
            None,
        ),
        (
            json!({ "until": day(2) }),
            json!({ "until": day(1) }),
            &[0],
            None,
        ),
        (
            json!({ "text": "quince" }),
            json!({ "text": "plum" }),
            &[],
            None,
        ),
        (
            json!({ "subjects": ["apple", "cherry"] }),
            json!({ "since": day(2) }),
            &[2, 3],
            None,
        ),
    ];
    for (stored, asked, selected, clash) in of_lists.into_iter().chain(others) {
        let reader = api.subscribe(
            &monitor,
            json!({ "filter": changed(json!({ "types": OURS }), stored.clone()) }),
        )?;
        reads_just(
            api,
            &reader,
            &query_of(&asked, ","),
            (&numbers, &(stored.clone(), selected)),
        )
        .map_err(|stop| stop.during("with an inline filter too"))?;
        if let Some((clash, (key, _))) =
            clash.zip(stored.as_object().and_then(|stored| stored.iter().next()))
        {
            api.try_pull(&reader, &query_of(&clash, ","))?
                .refuses_with("INVALID_FILTER", &json!({ "key?": key }))?;
        }
    }
    Ok(())
}

pub(super) fn validity(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let reader = api.reader(&monitor, &[])?;
    let invalid = [
        json!({ "typo": ["a"] }),
        json!({ "types": [READING, "test.conformance.nothing"] }),
        json!({ "types": ["test.conformance"] }),
        json!({ "types": ["test.nothing.*"] }),
        json!({ "tiers": ["measured", "guessed"] }),
        json!({ "origins": ["oracle"] }),
        json!({ "horizons": ["eon"] }),
    ];
    for filter in invalid {
        let (stored, keys) = (json!({ "filter": filter }), query_of(&filter, ","));
        for answer in [
            api.try_monitor(stored.clone())?,
            api.post(&monitor, "update", json!({ "patch": stored }))?,
            api.try_subscribe(&monitor, stored.clone())?,
            api.try_pull(&reader, &keys)?,
        ] {
            let refusal = answer
                .refuses("INVALID_FILTER")
                .map_err(|stop| stop.during(&keys))?;
            let named = [
                "actors", "horizons", "limit", "origins", "since", "sources", "subjects", "text",
                "tiers", "types", "until",
            ];
            demand!(
                named.iter().all(|key| has(&refusal["known_keys"], key)),
                "the refusal of {keys} does not list each known key"
            );
            demand!(
                has(&refusal["known_types"], RESOLVED),
                "the refusal of {keys} does not list the known types"
            );
            demand!(
                refusal
                    .get("invalid")
                    .is_none_or(|invalid| invalid[0].is_string()),
                "the refusal of {keys} does not say what is invalid"
            );
        }
    }
    api.try_subscribe(&monitor, json!({ "filter": { "limit": 0 } }))?
        .refuses("INVALID_FILTER")?;
    api.publish(&monitor, json!({ "type": "test.conformance.undeclared" }))?;
    api.reader(
        &monitor,
        &["test.conformance.undeclared", "ai.mentu.monitor.lease"],
    )
    .map(drop)
}
