//! Pulling, acknowledging and seeking.

use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use crate::api::{Api, CONTRADICTION, Checked, Handle, READING, publication};

/// A monitor, a subscriber to its readings, and the numbers of three of them.
pub(super) fn feed(api: &mut Api<'_, '_>) -> Result<(Handle, Handle, Vec<u64>), Stop> {
    let monitor = api.monitor(json!({}))?;
    let (reader, numbers) = (
        api.reader(&monitor, &[READING])?,
        api.readings(&monitor, 3)?,
    );
    Ok((monitor, reader, numbers))
}

pub(super) fn pull_commits_nothing(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    let (first, second) = (api.pull(&reader, "")?, api.pull(&reader, "")?);
    demand!(
        first.numbers() == numbers,
        "a pull did not give what was published"
    );
    demand!(
        (second.numbers(), second.cursor) == (numbers, first.cursor),
        "a second pull did not give the same again"
    );
    Ok(())
}

pub(super) fn ack_backwards(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[2])?.is(200)?;
    api.ack(&reader, numbers[2] - 1)?
        .refuses("CURSOR_BACKWARDS")?;
    demand!(
        api.pull(&reader, "")?.cursor == numbers[2],
        "a refused ack moved the cursor"
    );
    api.ack(&reader, numbers[2])?.is(200).map(drop)
}

pub(super) fn ack_repeats(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    demand!(
        api.ack(&reader, numbers[1])?.is(200)? == api.ack(&reader, numbers[1])?.is(200)?,
        "a repeated ack gave another result"
    );
    Ok(())
}

pub(super) fn ack_advances(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[1])?.is(200)?;
    demand!(
        api.pull(&reader, "")?.numbers() == numbers[1..],
        "after an ack, delivery does not begin just at the cursor"
    );
    api.ack(&reader, numbers[2] + 1)?.is(200)?;
    demand!(
        api.pull(&reader, "")?.observations.is_empty(),
        "what was acknowledged came again"
    );
    Ok(())
}

pub(super) fn other_traffic(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[2] + 1)?.is(200)?;
    let other = api.monitor(json!({}))?;
    api.readings(&other, 2)?;
    let caught_up = api.pull(&reader, "")?;
    demand!(
        caught_up.head == numbers[2],
        "`head` is not the monitor's own highest number"
    );
    demand!(
        caught_up.lag == 0,
        "`lag` is not 0 for a subscriber that has caught up"
    );
    api.readings(&monitor, 1)?;
    demand!(
        api.pull(&reader, "")?.lag == 1,
        "`lag` is not 1 when one observation is waiting"
    );
    Ok(())
}

pub(super) fn cursor_type(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    for cursor in [json!("abc"), json!(1.5), json!(-1)] {
        api.post(&reader, "ack", json!({ "cursor": cursor }))?
            .refuses("INVALID")?;
    }
    api.try_pull(&reader, "cursor=abc")?.refuses("INVALID")?;
    api.ack(&reader, numbers[0])?.is(200).map(drop)
}

pub(super) fn inclusive(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    for number in numbers {
        let page = api.pull(&reader, "limit=1")?;
        demand!(
            page.numbers().first() == Some(&number),
            "reading page by page lost or repeated an observation"
        );
        demand!(
            page.numbers().last().map(|last| last + 1) == Some(page.next),
            "`next` is not one past the last observation"
        );
        api.ack(&reader, number + 1)?.is(200)?;
    }
    let empty = api.pull(&reader, "")?;
    demand!(
        (empty.cursor..=empty.head + 1).contains(&empty.next),
        "`next` of an empty page is before the cursor, or past the head"
    );
    Ok(())
}

pub(super) fn redelivered(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reader, _) = feed(api)?;
    let flags = |api: &mut Api<'_, '_>| {
        Ok::<Vec<_>, Stop>(
            api.pull(&reader, "")?
                .observations
                .iter()
                .map(|event| event["redelivered"] == true)
                .collect(),
        )
    };
    demand!(
        flags(api)? == [false; 3],
        "a first delivery is flagged `redelivered`"
    );
    api.readings(&monitor, 1)?;
    demand!(
        flags(api)? == [true, true, true, false],
        "`redelivered` does not mark just what was delivered before"
    );
    Ok(())
}

pub(super) fn seek(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[2] + 1)?.is(200)?;
    api.post(&reader, "seek", json!({ "cursor": numbers[1] }))?
        .refuses("INVALID")?;
    api.post(
        &reader,
        "seek",
        json!({ "cursor": numbers[1], "reason": "read again" }),
    )?
    .is(200)?;
    demand!(
        api.pull(&reader, "")?.numbers() == numbers[1..],
        "a seek did not move the cursor back"
    );
    let witness = api.reader(&monitor, &[])?;
    let logged = api
        .records(&witness, "subscribed")?
        .iter()
        .any(|record| record["seek"]["to"] == numbers[1] && record["reason"] == "read again");
    demand!(logged, "the seek was not logged with its reason");
    Ok(())
}

pub(super) fn replay(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[1])?.is(200)?;
    for start in [0, 2] {
        let replayed = api.pull(&reader, &format!("cursor={}", numbers[start]))?;
        demand!(
            replayed.numbers() == numbers[start..],
            "a replay did not begin at its own cursor"
        );
        demand!(
            replayed.cursor == numbers[1] && api.pull(&reader, "")?.numbers() == numbers[1..],
            "a replay moved the committed cursor"
        );
    }
    Ok(())
}

pub(super) fn limit(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (_, reader, numbers) = feed(api)?;
    for limit in 1..=3 {
        demand!(
            api.pull(&reader, &format!("limit={limit}"))?.numbers() == numbers[..limit],
            "a pull with limit {limit} did not give the first {limit}"
        );
    }
    Ok(())
}

pub(super) fn wait(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (reader, began) = (api.reader(&monitor, &[READING])?, Instant::now());
    demand!(
        api.pull(&reader, "wait=1")?.observations.is_empty(),
        "a pull gave a reading that nobody published"
    );
    demand!(
        began.elapsed() > Duration::from_millis(800),
        "an empty pull did not wait"
    );
    let waiting = api
        .client
        .race(vec![
            reader.request("GET", "pull?wait=5"),
            publication(&monitor, json!({})),
        ])?
        .remove(0);
    demand!(
        api.read("pull", waiting, None)?.is(200)?["observations"][0].is_object(),
        "a waiting pull missed what was published"
    );
    Ok(())
}

pub(super) fn from(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, _, mut numbers) = feed(api)?;
    let starting = |from| json!({ "from": from, "filter": { "types": [READING] } });
    let (at_head, at_second) = (
        api.subscribe(&monitor, starting(json!("head")))?,
        api.subscribe(&monitor, starting(json!(numbers[1])))?,
    );
    numbers.extend(api.readings(&monitor, 1)?);
    demand!(
        api.pull(&at_head, "")?.numbers() == numbers[3..],
        "a subscription from the head did not get just what came after"
    );
    demand!(
        api.pull(&at_second, "")?.numbers() == numbers[1..],
        "a subscription from a number did not begin there"
    );
    api.resubscribe(&monitor, &at_second, starting(json!(numbers[0])))?
        .refuses("CURSOR_BACKWARDS")
        .map(drop)
}

pub(super) fn lag(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reader, numbers) = feed(api)?;
    api.publish(&monitor, json!({ "type": CONTRADICTION }))?;
    demand!(
        api.pull(&reader, "limit=1")?.lag == 3,
        "`lag` is not 3 when three matching observations are waiting"
    );
    demand!(
        api.ack(&reader, numbers[1])?.is(200)?["lag"] == 2,
        "the `lag` of an ack does not count what is left"
    );
    demand!(
        api.pull(&reader, "")?.lag == 2,
        "`lag` does not count from the committed cursor"
    );
    Ok(())
}

pub(super) fn woken(subject: &mut Subject<'_>) -> Checked {
    const PROMPT: Duration = Duration::from_secs(4);
    let api = &mut Api::new(subject)?;
    let (monitor, reader, numbers) = feed(api)?;
    let began = Instant::now();
    demand!(
        api.pull(&reader, "wait=5")?.numbers() == numbers && began.elapsed() < PROMPT,
        "a pull waited, though it had something to give"
    );
    api.ack(&reader, numbers[2] + 1)?.is(200)?;
    let (began, _other) = (
        Instant::now(),
        api.soon(publication(&monitor, json!({ "type": CONTRADICTION }))),
    );
    demand!(
        api.pull(&reader, "wait=1")?.observations.is_empty()
            && began.elapsed() > Duration::from_millis(800),
        "what the filter leaves out ended a wait"
    );
    let (began, _wanted) = (Instant::now(), api.soon(publication(&monitor, json!({}))));
    let page = api.pull(&reader, "wait=5")?;
    demand!(
        page.numbers() == [page.head] && began.elapsed() < PROMPT,
        "a waiting pull did not leave as soon as something matched"
    );
    Ok(())
}

pub(super) fn page_sizes(subject: &mut Subject<'_>) -> Checked {
    const MOST_PUBLISHED: u64 = 500;
    let api = &mut Api::new(subject)?;
    let limits = api.discover()?["limits"].take();
    let Some((usual, most)) = limits["default_limit"]
        .as_u64()
        .zip(limits["max_limit"].as_u64())
        .filter(|(usual, most)| usual <= most && *most < MOST_PUBLISHED)
    else {
        return Err(Stop::skip(format!(
            "discovery gives no limits of a page under {MOST_PUBLISHED}"
        )));
    };
    let monitor = api.monitor(json!({}))?;
    let (reader, numbers) = (
        api.reader(&monitor, &[READING])?,
        api.readings(&monitor, most + 1)?,
    );
    for (what, query, size) in [
        ("no limit", String::new(), usual),
        ("too high a limit", format!("limit={}", most + 1), most),
    ] {
        let page = api.pull(&reader, &query)?;
        demand!(
            page.numbers() == numbers[..size as usize] && page.lag == most + 1,
            "a pull with {what} did not give the page that discovery promises, and the whole lag"
        );
    }
    Ok(())
}

pub(super) fn cursor_table(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let (monitor, reader, numbers) = feed(api)?;
    let flags = |page: crate::api::Page| {
        page.observations
            .iter()
            .map(|event| event["redelivered"] == true)
            .collect::<Vec<_>>()
    };
    let replayed = api.pull(&reader, &format!("cursor={}&limit=2", numbers[0]))?;
    demand!(
        replayed.numbers() == numbers[..2] && replayed.next == numbers[1] + 1,
        "a replay did not honour its `limit`, or has the wrong `next`"
    );
    demand!(
        flags(api.pull(&reader, "limit=1")?) == [false],
        "a replay counted as a delivery"
    );
    demand!(
        flags(api.pull(&reader, "")?) == [true, false, false],
        "`redelivered` does not mark just what a short pull gave"
    );
    let sibling = api.reader(&monitor, &[READING])?;
    demand!(
        flags(api.pull(&sibling, "")?) == [false; 3],
        "a delivery to one subscription is flagged for another"
    );
    for action in ["ack", "seek"] {
        for cursor in [
            json!("abc"),
            json!("1e3"),
            json!(""),
            json!(1.5),
            json!(-1),
            json!(true),
            json!([1]),
            json!(null),
        ] {
            api.post(
                &reader,
                action,
                json!({ "cursor": cursor, "reason": "conformance" }),
            )?
            .refuses("INVALID")?;
        }
    }
    for cursor in ["1.5", "-1", "1x"] {
        api.try_pull(&reader, &format!("cursor={cursor}"))?
            .refuses("INVALID")?;
    }
    api.ack(&reader, numbers[1])?
        .shows(200, &json!({ "cursor": numbers[1] }))?;
    api.ack(&reader, 0)?.refuses("CURSOR_BACKWARDS")?;
    api.post(
        &reader,
        "seek",
        json!({ "cursor": numbers[0], "reason": "" }),
    )?
    .refuses("INVALID")?;
    api.post(&reader, "seek", json!({ "cursor": numbers[2] }))?
        .refuses("INVALID")?;
    demand!(
        *sibling.first_cursor() == api.pull(&sibling, "")?.cursor,
        "one subscription's ack moved another's cursor"
    );
    let other = api.monitor(json!({}))?;
    for action in ["ack", "seek"] {
        let (head, _) = (api.pull(&reader, "")?.head, api.readings(&other, 2)?);
        let too_high = json!({ "cursor": head + 1000, "reason": "conformance" });
        let mut answer = api.post(&reader, action, too_high)?;
        // A server may refuse it, or stop at the head.
        if answer.response.status == 400 {
            answer = api.ack(&reader, head + 1)?;
        }
        answer.shows(200, &json!({ "cursor": head + 1 }))?;
        let next = api.readings(&monitor, 1)?;
        demand!(
            api.pull(&reader, "")?.numbers() == next,
            "after too high a cursor in a {action}, an observation was lost"
        );
    }
    api.post(
        &reader,
        "seek",
        json!({ "cursor": numbers[2], "reason": "conformance" }),
    )?
    .is(200)?;
    demand!(
        flags(api.pull(&reader, "")?) == [true; 3],
        "what comes again after a seek is not flagged"
    );
    let (head, _) = (api.pull(&reader, "")?.head, api.readings(&other, 2)?);
    api.try_subscribe(&monitor, json!({ "from": "head" }))?
        .shows(201, &json!({ "subscription": { "cursor": head + 1 } }))?;
    api.post(&monitor, "pause", json!({}))?.is(200)?;
    demand!(
        api.pull(&reader, "")?.observations.len() == 3,
        "a paused monitor's log cannot be read"
    );
    Ok(())
}
