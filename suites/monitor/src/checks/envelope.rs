//! What JSON-RPC has that REST lacks: three places for a token, two names for an id, and batches.

use plumbline::suite::Subject;
use serde_json::{Value, json};

use crate::api::{Api, Checked, changed};
use crate::fit::{TEXT, fit};
use crate::rpc::{as_rest, call, post};

pub(super) fn rpc_envelope(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({ "visibility": "private" }))?;
    let (reader, suite) = (
        api.subscribe(&monitor, json!({}))?,
        api.client.subject().suite(),
    );
    for (method, named, right, refusal) in [
        (
            "monitors/get",
            json!({ "monitor": monitor.id }),
            monitor.token.as_deref(),
            404,
        ),
        (
            "feeds/pull",
            json!({ "id": reader.id }),
            reader.token.as_deref(),
            401,
        ),
    ] {
        let wrong = Some("not-the-token");
        // The header, `_meta` and `bearer`; the first that is present counts.
        for (row, (tokens, status)) in [
            ([None, right, None], 200),
            ([None, None, right], 200),
            ([right, wrong, wrong], 200),
            ([None, right, wrong], 200),
            ([wrong, right, right], refusal),
            ([None, wrong, right], refusal),
            ([None, None, wrong], refusal),
        ]
        .into_iter()
        .enumerate()
        {
            let params = changed(
                named.clone(),
                json!({ "_meta": tokens[1].map(|token| json!({ "ai.mentu/bearer": token })), "bearer": tokens[2] }),
            );
            let response = as_rest(
                suite,
                api.client.send(post(&call(method, params), tokens[0]))?,
            )?;
            response.demand_status(&[status]).map_err(|stop| {
                stop.during(format!("{method}, with the tokens of row {}", row + 1))
            })?;
        }
    }
    let unknown = as_rest(
        suite,
        api.client
            .send(post(&call("monitors/no-such-method", json!({})), None))?,
    )?;
    api.read("an unknown method", unknown, None)?
        .refuses("NOT_FOUND")?;
    let numbered = |id: Value, params: Value| {
        changed(
            call("monitors/get", changed(json!({ "id": monitor.id }), params)),
            json!({ "id": id }),
        )
    };
    let batch = json!([
        numbered(json!(0), json!({ "bearer": monitor.token })),
        numbered(json!(1), json!({})),
        numbered(json!(2), json!({ "bearer": monitor.token }))
    ]);
    let response = api.client.send(post(&batch, None))?;
    response.demand_status(&[200])?;
    let mut replies = response.json()?;
    replies
        .as_array_mut()
        .into_iter()
        .for_each(|replies| replies.sort_by_key(|reply| reply["id"].as_u64()));
    let (alone, error) = (
        api.get(&monitor, "")?.is(200)?,
        json!({ "code": -32006, "message": TEXT, "data": { "code": "NOT_FOUND", "error": TEXT, "done?": [] } }),
    );
    let found = |id: u8| json!({ "jsonrpc": "2.0", "id": id, "result": alone });
    fit(
        "a batch",
        &replies,
        &json!([found(0), { "id": 1, "error": error }, found(2)]),
    )
}
