//! The retention floor. Compacting deletes the older data of every monitor on the server.

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use super::cursors::feed;
use crate::api::{Api, Checked, changed, request};
use crate::fit::{TEXT, fit};

pub(super) fn compact(api: &mut Api<'_, '_>, token: &str, up_to: u64) -> Checked {
    let answer = api.send(
        "compact",
        request("POST", "/admin/compact", Some(token)).json(&json!({ "upto_seq": up_to })),
    )?;
    match answer.response.status {
        401 => Err(Stop::unverifiable(
            "the server refuses the admin token; give the right --admin-token, or none",
        )),
        404 => Err(Stop::unverifiable(
            "the server has no admin routes; enable them, or give no --admin-token",
        )),
        _ => answer.is(200).map(drop),
    }
}

/// The admin token, if compacting can harm no other check.
pub(super) fn leave_to_compact<'a>(subject: &Subject<'a>) -> Result<&'a str, &'static str> {
    match subject.option("admin-token") {
        None => Err("no --admin-token was given"),
        Some(_) if subject.shares_server() && subject.is_sharded() => {
            Err("other shards may be using it")
        }
        Some(token) => Ok(token),
    }
}

pub(super) fn expired_cursor(subject: &mut Subject<'_>) -> Checked {
    let (leave, api) = (leave_to_compact(subject), &mut Api::new(subject)?);
    let (monitor, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[2])?.is(200)?;
    leave
        .iter()
        .try_for_each(|token| compact(api, token, numbers[0]))?;
    let floor = api.get(&monitor, "state")?.is(200)?["retention_floor"]
        .as_u64()
        .unwrap_or_default();
    if let (Err(why), ..=1) = (leave, floor) {
        return Err(Stop::skip(format!(
            "the server has kept everything, and was not compacted since {why}"
        )));
    }
    demand!(
        leave.is_err() || floor == numbers[0] + 1,
        "the floor is not one past what was compacted"
    );
    for cursor in [0, floor - 1] {
        let refusal = api
            .try_pull(&reader, &format!("cursor={cursor}"))?
            .refuses("CURSOR_EXPIRED")?;
        demand!(
            refusal["retention_floor"] == floor && refusal["relist"].is_string(),
            "the refusal lacks the floor or `relist`"
        );
    }
    api.pull(&reader, &format!("cursor={floor}")).map(drop)
}

pub(super) fn committed_cursor_expires(subject: &mut Subject<'_>) -> Checked {
    let token = leave_to_compact(subject)
        .map_err(|why| Stop::skip(format!("the server was not compacted, since {why}")))?;
    let api = &mut super::strict::api(subject)?;
    let (_, reader, numbers) = feed(api)?;
    api.ack(&reader, numbers[0])?.is(200)?;
    compact(api, token, numbers[1])?;
    api.try_pull(&reader, "")?
        .refuses("CURSOR_EXPIRED")
        .map(drop)
}

pub(super) fn floor_everywhere(subject: &mut Subject<'_>) -> Checked {
    let token = leave_to_compact(subject)
        .map_err(|why| Stop::skip(format!("the server was not compacted, since {why}")))?;
    let api = &mut Api::new(subject)?;
    let ((_, earlier, gone), (monitor, reader, numbers)) = (feed(api)?, feed(api)?);
    api.ack(&reader, numbers[2])?.is(200)?;
    compact(api, token, numbers[0])?;
    let floor = json!({ "retention_floor": numbers[0] + 1 });
    let lower =
        request("POST", "/admin/compact", Some(token)).json(&json!({ "upto_seq": gone[0] }));
    api.send("compacting less far", lower)?
        .shows(200, &changed(floor.clone(), json!({ "compacted": 0 })))?;
    api.try_pull(&reader, "")?.shows(200, &floor)?;
    api.get(&monitor, "state")?.shows(200, &floor)?;
    api.send("discover", request("GET", "/discover", None))?
        .shows(200, &json!({ "limits": floor }))?;
    let extras = changed(
        floor.clone(),
        json!({ "requested?": numbers[0], "relist": TEXT }),
    );
    let refusal = api
        .try_pull(&reader, &format!("cursor={}", numbers[0]))?
        .refuses("CURSOR_EXPIRED")?;
    fit("CURSOR_EXPIRED", &refusal, &extras)?;
    demand!(
        refusal["relist"].to_string().contains(&monitor.id),
        "`relist` does not name the monitor"
    );
    api.try_pull(&earlier, &format!("cursor={}", gone[2]))?
        .refuses("CURSOR_EXPIRED")?;
    let seek = |cursor: u64| json!({ "cursor": cursor, "reason": "conformance" });
    api.post(&reader, "seek", seek(numbers[0]))?
        .refuses_with("CURSOR_EXPIRED", &floor)?;
    api.post(&reader, "seek", seek(numbers[0] + 1))?.is(200)?;
    demand!(
        api.pull(&reader, "")?.numbers() == numbers[1..],
        "compacting took more than it was asked to"
    );
    let head = api.pull(&reader, "")?.head;
    compact(api, token, head)?;
    demand!(
        api.readings(&monitor, 1)?[0] > head,
        "numbers were used again after compacting"
    );
    Ok(())
}
