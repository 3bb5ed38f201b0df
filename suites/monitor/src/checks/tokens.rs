//! Every route against every kind of token.

use plumbline::suite::{Stop, Subject};
use serde_json::json;

use super::access::{is_hidden, is_open};
use crate::api::{Api, Checked, Handle, READING, has};
use crate::fit::same;
use crate::stream::opening;

const OWNER_ROUTES: [&str; 5] = ["observations", "update", "pause", "resume", "retire"];
pub(super) const LEASE_ROUTES: [&str; 5] = [
    "leases/claim",
    "leases/renew",
    "leases/complete",
    "leases/release",
    "leases/reject",
];
const FEED_ROUTES: [&str; 4] = ["ack", "seek", "renew", "retire"];

/// A monitor with a subscribe token and a worker, and each kind of token by whose it is.
struct Cast {
    monitor: Handle,
    worker: Handle,
    tokens: Vec<(&'static str, Option<String>)>,
}

const OWNER: &str = "the owner's token";
const SUBSCRIBE: &str = "the subscribe token";
const WORKER: &str = "the subscription's token";

fn cast(api: &mut Api<'_, '_>, visibility: &str) -> Result<Cast, Stop> {
    let settings = json!({ "visibility": visibility, "subscribe_token": true });
    let (monitor, other) = (api.monitor(settings.clone())?, api.monitor(settings)?);
    let (first, sibling, cousin) = (
        api.worker(&monitor)?,
        api.worker(&monitor)?,
        api.worker(&other)?,
    );
    let worker = api.renew(&first)?;
    let subscribe = |monitor: &Handle| monitor.made["subscribe_token"].as_str().map(str::to_owned);
    demand!(
        subscribe(&monitor).is_some(),
        "a monitor that asked for a subscribe token came with none"
    );
    let cut = |handle: &Handle| {
        handle
            .token
            .as_ref()
            .and_then(|token| token.get(..token.len().saturating_sub(1)))
            .map(str::to_owned)
    };
    let longer = |handle: &Handle| handle.token.as_ref().map(|token| format!("{token}0"));
    let tokens = vec![
        ("no token", None),
        ("a made-up token", Some("not-the-token".to_owned())),
        (OWNER, monitor.token.clone()),
        ("the owner's token, cut short", cut(&monitor)),
        ("the owner's token, made longer", longer(&monitor)),
        (SUBSCRIBE, subscribe(&monitor)),
        (WORKER, worker.token.clone()),
        ("the subscription's token, cut short", cut(&worker)),
        ("the subscription's token, made longer", longer(&worker)),
        ("the subscription's replaced token", first.token),
        ("another subscription's token", sibling.token),
        ("another monitor's owner token", other.token.clone()),
        ("another monitor's subscribe token", subscribe(&other)),
        ("the token of another monitor's subscription", cousin.token),
    ];
    Ok(Cast {
        monitor,
        worker,
        tokens,
    })
}

impl Cast {
    fn each(&self, mut row: impl FnMut(&str, Option<&str>) -> Checked) -> Checked {
        self.tokens.iter().try_for_each(|(whose, token)| {
            row(whose, token.as_deref()).map_err(|stop| stop.during(format!("with {whose}")))
        })
    }
}

/// Each route of a subscription gives this refusal.
pub(super) fn refuses_everywhere(
    api: &mut Api<'_, '_>,
    subscription: &Handle,
    topic: &str,
    (code, extras): (&str, &serde_json::Value),
) -> Checked {
    for query in ["", "cursor=999999999", "wait=1"] {
        api.try_pull(subscription, query)?
            .refuses_with(code, extras)?;
    }
    if api.has_stream()? {
        api.try_stream(opening(subscription, ""))?
            .refuses_with(code, extras)?;
        api.try_stream(opening(subscription, "").header("last-event-id", "999999999"))?
            .refuses_with(code, extras)?;
    }
    let body = json!({ "cursor": 999_999_999, "reason": "conformance", "subject": topic });
    LEASE_ROUTES
        .iter()
        .chain(&FEED_ROUTES)
        .try_for_each(|route| {
            api.post(subscription, route, body.clone())?
                .refuses_with(code, extras)
        })
}

pub(super) fn subscription_routes(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let cast = cast(api, "public")?;
    let topic = api.lease_subject(&cast.monitor)?;
    api.claim(&cast.worker, &topic, 60)?.is(201)?;
    cast.each(|whose, token| match whose {
        WORKER => Ok(()),
        _ => refuses_everywhere(
            api,
            &cast.worker.with(token),
            &topic,
            ("UNAUTHORIZED", &json!({})),
        ),
    })?;
    demand!(
        *cast.worker.first_cursor() == api.pull(&cast.worker, "")?.cursor,
        "a refused request moved the cursor"
    );
    api.lease(&cast.worker, "release", &topic)?.is(200)?;
    let shouted = cast.worker.request("GET", "pull").header(
        "authorization",
        format!(
            "bEARER {}",
            cast.worker.token.as_deref().unwrap_or_default()
        ),
    );
    api.send("a pull whose scheme is in another case", shouted)?
        .is(200)
        .map(drop)
}

pub(super) fn owner_routes(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let cast = cast(api, "public")?;
    let body = json!({ "type": READING, "patch": { "name": "taken" }, "reason": "conformance" });
    for condition in ["resume", "pause"] {
        api.post(&cast.monitor, condition, json!({}))?;
        let before = api.get(&cast.monitor, "")?.is(200)?;
        cast.each(|whose, token| {
            let routes = OWNER_ROUTES.iter().filter(|_| whose != OWNER);
            routes.into_iter().try_for_each(|route| {
                api.post(&cast.monitor.with(token), route, body.clone())?
                    .refuses("UNAUTHORIZED")
                    .map(drop)
            })
        })?;
        same(
            "the monitor, after strangers were refused",
            &before,
            &api.get(&cast.monitor, "")?.is(200)?,
            &super::served::OF_THE_MOMENT,
        )?;
    }
    Ok(())
}

pub(super) fn admin_routes(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    cast(api, "public")?.each(|_, token| super::access::admin_refuses(api, token, &[401, 404]))
}

pub(super) fn visibility(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    for (visibility, allowed) in [("private", &[OWNER][..]), ("shared", &[OWNER, SUBSCRIBE])] {
        let cast = cast(api, visibility)?;
        let row = |whose: &str, token: Option<&str>| {
            if allowed.contains(&whose) {
                is_open(api, &cast.monitor.with(token))
            } else {
                is_hidden(api, &cast.monitor.with(token))
            }
        };
        cast.each(row)
            .map_err(|stop| stop.during(format!("a {visibility} monitor")))?;
    }
    let monitor = api.monitor(json!({}))?;
    for (action, visibility) in [
        ("pause", "private"),
        ("resume", "public"),
        ("retire", "private"),
    ] {
        api.post(
            &monitor,
            "update",
            json!({ "patch": { "visibility": visibility } }),
        )?
        .is(200)?;
        api.post(&monitor, action, json!({}))?.is(200)?;
        let check = if visibility == "public" {
            is_open
        } else {
            is_hidden
        };
        check(api, &monitor.with(None))
            .map_err(|stop| stop.during(format!("once made {visibility}, after a {action}")))?;
    }
    Ok(())
}

pub(super) fn grants(subject: &mut Subject<'_>) -> Checked {
    let api = &mut Api::new(subject)?;
    let cast = cast(api, "public")?;
    let asking = |capability: &str| json!({ "capabilities": ["observe", capability] });
    cast.each(|whose, token| {
        let monitor = cast.monitor.with(token);
        if [OWNER, SUBSCRIBE].contains(&whose) {
            return api
                .try_subscribe(&monitor, asking("act"))?
                .shows(201, &json!({ "subscription": asking("act") }))
                .map(drop);
        }
        for capability in ["react", "act"] {
            let extras = json!({ "granted?": ["observe"], "monitor_capabilities?": ["observe", "react", "act"] });
            api.try_subscribe(&monitor, asking(capability))?.refuses_with("CAPABILITY_MISSING", &extras)?;
        }
        api.try_subscribe(&monitor, json!({}))?.refuses("UNAUTHORIZED").map(drop)
    })?;
    let closed = api.monitor(json!({ "default_grant": ["react"] }))?;
    for capabilities in [json!(["observe"]), json!(null)] {
        api.try_subscribe(&closed.with(None), json!({ "capabilities": capabilities }))?
            .refuses("CAPABILITY_MISSING")
            .map_err(|stop| stop.during("where the default grant lacks `observe`"))?;
    }
    let generous = api.monitor(
        json!({ "capabilities": ["observe", "react"], "default_grant": ["observe", "react"] }),
    )?;
    let reactor = api.subscribe(&generous.with(None), asking("react"))?;
    demand!(
        has(&reactor.made["subscription"]["capabilities"], "react"),
        "a stranger did not get the default grant"
    );
    api.try_subscribe(&generous, asking("act"))?
        .refuses("CAPABILITY_MISSING")
        .map_err(|stop| stop.during("beyond what the monitor has"))?;
    let topic = api.lease_subject(&generous)?;
    let extras = json!({ "capabilities?": ["observe", "react"] });
    LEASE_ROUTES.iter().try_for_each(|route| {
        api.post(&reactor, route, json!({ "subject": topic }))?
            .refuses_with("CAPABILITY_MISSING", &extras)
    })?;
    api.post(&generous, "update", json!({ "patch": { "default_grant": ["observe", "act"], "capabilities": ["observe", "act"], "owner": "human:other" } }))?;
    api.get(&generous, "")?.shows(200, &json!({ "owner": "agent:conformance", "capabilities": ["observe", "react"], "default_grant": ["observe", "react"] })).map(drop)
}
