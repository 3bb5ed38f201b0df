//! Discovery, errors, origins and limits.

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use crate::api::{Api, Checked, request};

const ALLOWED_ORIGIN: &str = "https://allowed.invalid";
const BODY_CAP: usize = 1 << 20;

pub(super) fn discover(subject: &mut Subject<'_>) -> Checked {
    let found = Api::new(subject)?.discover()?;
    demand!(
        found["supportedVersions"][0].is_string(),
        "discovery lists no supported version"
    );
    demand!(
        found["capabilities"].is_object(),
        "discovery has no `capabilities`"
    );
    demand!(
        found["serverInfo"]["name"].is_string(),
        "discovery has no `serverInfo` with a name"
    );
    demand!(found["ttlMs"].is_number(), "discovery has no `ttlMs`");
    Ok(())
}

/// Every reply is held to its schemas as it comes, so gathering one of each kind is the whole check.
pub(super) fn schemas(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let (worker, topic) = (api.worker(&monitor)?, api.lease_subject(&monitor)?);
    demand!(
        api.claim(&worker, &topic, 30)?.is(201)?["lease"].is_object(),
        "a claim gave no lease"
    );
    demand!(
        !api.pull(&worker, "")?.observations.is_empty(),
        "a pull gave no observation"
    );
    api.get(&monitor, "")?.is(200)?;
    api.get(&monitor, "state")?.is(200)?;
    api.try_subscribe(&monitor, json!({ "filter": { "typo": [1] } }))?
        .refuses("INVALID_FILTER")?;
    api.try_pull(&worker.with(None), "")?
        .refuses("UNAUTHORIZED")
        .map(drop)
}

pub(super) fn errors(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    api.send("an unknown route", request("GET", "/no-such-route", None))?
        .refuses("NOT_FOUND")?;
    let broken = monitor
        .request("POST", "observations")
        .header("content-type", "application/json")
        .body("{");
    api.send("broken JSON", broken)?.refuses("INVALID")?;
    api.try_monitor(json!({ "id": monitor.id }))?
        .refuses("DUPLICATE")?;
    api.try_subscribe(&monitor.with(None), json!({ "capabilities": ["act"] }))?
        .refuses("CAPABILITY_MISSING")
        .map(drop)
}

pub(super) fn foreign_origin(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    for (method, path) in [("GET", "/discover"), ("POST", "/subscriptions")] {
        let foreign = request(method, path, None).header("origin", "https://conformance.invalid");
        api.send(&format!("{method} from a foreign origin"), foreign)?
            .refuses("ORIGIN_REFUSED")?;
    }
    api.discover().map(drop)
}

pub(super) fn allowed_origin(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::with_options(subject, json!({ "allow_origin": [ALLOWED_ORIGIN] }))?;
    let from = |method, origin: &str| request(method, "/discover", None).header("origin", origin);
    let served = api.send("an allowed origin", from("GET", ALLOWED_ORIGIN))?;
    demand!(
        served.response.header("access-control-allow-origin") == ALLOWED_ORIGIN,
        "the allowed origin is not echoed"
    );
    served.is(200)?;
    let preflight = api
        .client
        .send(from("OPTIONS", ALLOWED_ORIGIN).header("access-control-request-method", "POST"))?;
    preflight
        .demand_status(&[200, 204])
        .map_err(|stop| stop.during("the preflight"))?;
    for (header, allowed) in [
        ("origin", ALLOWED_ORIGIN),
        ("methods", "post"),
        ("headers", "authorization"),
    ] {
        let given = preflight
            .header(&format!("access-control-allow-{header}"))
            .to_ascii_lowercase();
        demand!(
            given.contains(allowed),
            "the preflight does not allow {allowed}"
        );
    }
    for near in [
        format!("{ALLOWED_ORIGIN}.example"),
        ALLOWED_ORIGIN.replace("https", "http"),
    ] {
        api.send("an origin much like the allowed one", from("GET", &near))?
            .refuses("ORIGIN_REFUSED")?;
    }
    Ok(())
}

pub(super) fn foreign_host(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let host = api.client.base().split('/').nth(2).unwrap_or_default();
    if !["localhost", "127.0.0.1", "[::1]"]
        .iter()
        .any(|name| host == *name || host.starts_with(&format!("{name}:")))
    {
        return Err(Stop::skip("the rule is for a server on loopback"));
    }
    for name in [
        "conformance.invalid",
        "localhost.conformance.invalid",
        "127.0.0.1.conformance.invalid:80",
        "notlocalhost",
    ] {
        for (method, path) in [("GET", "/discover"), ("POST", "/subscriptions")] {
            api.send(
                "a foreign Host",
                request(method, path, None).header("host", name),
            )?
            .refuses("ORIGIN_REFUSED")?;
        }
    }
    api.send(
        "the Host localhost",
        request("GET", "/discover", None).header("host", "localhost:8130"),
    )?
    .is(200)?;
    api.discover().map(drop)
}

pub(super) fn oversized_body(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let monitor = api.monitor(json!({}))?;
    let of_size = |bytes: usize| json!({ "data": { "padding": "x".repeat(bytes) } });
    api.publish(&monitor, of_size(4096))?;
    api.try_publish(&monitor, of_size(BODY_CAP))?
        .refuses("TOO_LARGE")?;
    let large = |path| request("POST", path, None).json(&of_size(BODY_CAP));
    ["/monitors", "/subscriptions", "/rpc"]
        .into_iter()
        .try_for_each(|path| api.send(path, large(path))?.refuses("TOO_LARGE").map(drop))
}
