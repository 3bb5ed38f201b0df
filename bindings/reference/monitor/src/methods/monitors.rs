//! Creating, finding and configuring monitors.

use serde_json::{Map, Value, json};

use super::leases;
use crate::failure::{Code, Outcome};
use crate::fields::{Fields, malformed};
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::monitor::{Monitor, Phase};
use crate::model::settings::Settings;
use crate::model::token::{self, Digest};
use crate::model::vocabulary::{self, CAPABILITY, kind};

pub(crate) fn list(hub: &Hub, request: &Request) -> Reply {
    let visible = hub
        .store
        .monitors
        .values()
        .filter(|monitor| monitor.is_visible_to(request.token.as_deref()));
    let monitors: Vec<_> = visible
        .map(|monitor| monitor.to_json(hub.store.log.head(&monitor.id)))
        .collect();
    Reply::ok(json!({ "monitors": monitors, "ttlMs": 60_000, "cacheScope": "private" }))
}

pub(crate) fn get(hub: &Hub, request: &Request) -> Outcome<Reply> {
    let monitor = hub.visible_monitor(&request.target, request)?;
    Ok(Reply::ok(monitor.to_json(hub.store.log.head(&monitor.id))))
}

pub(crate) fn create(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    let body = request.fields();
    let id = choose_id(hub, body)?;
    let attested = check_registration(hub, request)?;
    let observe = || vec!["observe".to_owned()];
    let capabilities = body
        .words("capabilities", CAPABILITY)?
        .unwrap_or_else(observe);
    Settings::check_source_and_types(body)?;
    let settings = Settings::defaults(&id).patched(body, &[])?;
    let default_grant = body
        .words("default_grant", CAPABILITY)?
        .unwrap_or_else(observe);
    let excess: Vec<_> = default_grant
        .iter()
        .filter(|granted| !capabilities.contains(granted))
        .cloned()
        .collect();
    if !excess.is_empty() {
        let failure =
            Code::UNKNOWN_VOCABULARY.because("`default_grant` must lie within `capabilities`");
        return Err(failure.with("invalid", excess).with("known", capabilities));
    }
    let owner = body.text("owner")?.unwrap_or(if attested {
        "human:owner"
    } else {
        "agent:owner"
    });
    let wants_subscribe_token =
        body.flag("subscribe_token")? == Some(true) || settings.visibility == "shared";

    let owner_token = token::secret()?;
    let subscribe_token = wants_subscribe_token.then(token::secret).transpose()?;
    let monitor = Monitor {
        id: id.clone(),
        owner: owner.into(),
        capabilities,
        default_grant,
        attested,
        settings,
        phase: Phase::Live,
        version: 1,
        created: hub.now,
        updated: hub.now,
        owner_token: Digest::of(&owner_token),
        subscribe_token: subscribe_token.as_deref().map(Digest::of),
    };
    hub.store.monitors.insert(id.clone(), monitor);
    let (monitor, _) = record_change(hub, &id, "create", None, body)?;
    let notice = "Keep the tokens: they are shown only this once.";
    let mut reply = json!({ "monitor": monitor, "owner_token": owner_token, "notice": notice });
    if let Some(token) = subscribe_token {
        reply["subscribe_token"] = token.into();
    }
    Ok(Reply::created(reply))
}

fn choose_id(hub: &Hub, body: Fields) -> Outcome<String> {
    match body.text("id")? {
        None => token::fresh_id("mon-", &hub.store.monitors),
        Some(id) if !vocabulary::is_monitor_id(id) => {
            Err(malformed("id", "2 to 64 letters, digits, `_`, `.` or `-`"))
        }
        Some(id) if hub.store.monitors.contains_key(id) => Err(Code::DUPLICATE
            .because("a monitor with this id exists; choose another")
            .with("id", id)),
        Some(id) => Ok(id.into()),
    }
}

/// Whether the new monitor is attested.
fn check_registration(hub: &Hub, request: &Request) -> Outcome<bool> {
    let Some(expected) = hub.options.registration_token.as_deref().map(Digest::of) else {
        return Ok(false);
    };
    if expected.admits(request.token.as_deref())
        || expected.admits(request.body["registration_token"].as_str())
    {
        Ok(true)
    } else {
        Err(Code::UNAUTHORIZED.because("creating a monitor here needs the registration token"))
    }
}

pub(crate) fn update(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    let strict = hub.options.strict;
    let logged: Vec<_> = hub
        .store
        .log
        .since(&request.target, 0)
        .map(|observation| observation.kind.clone())
        .collect();
    configure(hub, request, "update", |monitor| {
        request.fields().object("patch")?;
        let patch = Fields(&request.body["patch"]);
        if strict {
            Settings::check_source_and_types(patch)?;
        }
        monitor.settings = monitor.settings.patched(patch, &logged)?;
        monitor.version += 1;
        Ok(())
    })
}

pub(crate) fn pause(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    configure(hub, request, "pause", |monitor| {
        if monitor.phase == Phase::Live {
            monitor.phase = Phase::Paused;
        }
        Ok(())
    })
}

pub(crate) fn resume(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    configure(hub, request, "resume", |monitor| {
        monitor.phase = Phase::Live;
        Ok(())
    })
}

pub(crate) fn retire(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    hub.owned_monitor(request)?;
    let subscriptions = hub
        .store
        .subscriptions
        .values()
        .filter(|subscription| subscription.monitor == request.target);
    for id in subscriptions
        .map(|subscription| subscription.id.clone())
        .collect::<Vec<_>>()
    {
        leases::release_all(&mut hub.on_behalf_of(&id)?, "monitor retired");
    }
    configure(hub, request, "retire", |monitor| {
        monitor.phase = Phase::Retired;
        Ok(())
    })
}

/// Makes a change for the owner, and logs it.
fn configure(
    hub: &mut Hub,
    request: &Request,
    action: &str,
    change: impl FnOnce(&mut Monitor) -> Outcome<()>,
) -> Outcome<Reply> {
    let (now, head) = (hub.now, hub.store.log.head(&request.target));
    let monitor = hub.owned_monitor(request)?;
    let before = monitor.to_json(head);
    change(monitor)?;
    monitor.updated = now;
    let (monitor, seq) =
        record_change(hub, &request.target, action, Some(before), request.fields())?;
    Ok(Reply::ok(json!({ "monitor": monitor, "seq": seq })))
}

/// Returns the monitor as now served, and the record's seq.
fn record_change(
    hub: &mut Hub,
    id: &str,
    action: &str,
    before: Option<Value>,
    body: Fields,
) -> Outcome<(Value, u64)> {
    let mut journal = hub.journal(id)?;
    let monitor = journal.monitor;
    let after = monitor.to_json(journal.head());
    let payload = json!({
        "action": action,
        "before_digest": before.as_ref().map(|before| Digest::of(&before.to_string())),
        "diff": before.map(|before| diff(&before, &after)).unwrap_or_default(),
        "after": after,
        "rule": body.get("rule"),
        "reason": body.get("reason"),
        "actor": monitor.owner,
    });
    let seq = journal.record(kind::CONFIGURED, &monitor.owner, Some(id), payload);
    Ok((monitor.to_json(seq), seq))
}

pub(crate) fn diff(before: &Value, after: &Value) -> Map<String, Value> {
    let fields = after.as_object().into_iter().flatten();
    let changed = fields.filter(|(key, value)| *key != "updated" && before[key] != **value);
    changed
        .map(|(key, value)| (key.clone(), json!({ "from": before[key], "to": value })))
        .collect()
}
