//! Starting, renewing and retiring subscriptions.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{delivery, leases};
use crate::Release;
use crate::failure::{Code, Outcome};
use crate::fields::{Fields, cursor_of, malformed};
use crate::hub::{Caller, Hub};
use crate::journal::Journal;
use crate::message::{Reply, Request};
use crate::model::filter::Filter;
use crate::model::subscription::{Subscription, Terms};
use crate::model::time::Time;
use crate::model::token::{self, Digest};
use crate::model::vocabulary::{CAPABILITY, PROTOCOL, RESET_POLICY, kind};

pub(crate) fn subscribe(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    let monitor = request.body["monitor"].as_str().unwrap_or_default();
    let is_holder = namesake(hub, request)
        .is_some_and(|previous| is_held(previous, hub.options.release, request));
    // Upstream hides a monitor even from a holder, who then cannot do what MP-081 promises.
    if !(is_holder && hub.options.strict) {
        hub.visible_monitor(monitor, request)?;
    }
    enrol(hub, monitor, request).or_else(|failure| {
        let actor = request.body["subscriber"].as_str().unwrap_or_default();
        Err(hub
            .journal(monitor)?
            .record_refusal_if_strict(failure, actor, &request.body))
    })
}

/// The subscription, active or retired, that already has the name which a subscribe asks for.
pub(crate) fn namesake<'a>(hub: &'a Hub, request: &Request) -> Option<&'a Subscription> {
    let (monitor, name) = (
        request.body["monitor"].as_str()?,
        request.body["subscriber"].as_str()?.trim(),
    );
    hub.store
        .subscriptions
        .values()
        .find(|other| other.monitor == monitor && other.subscriber == name)
}

/// Before release 0.2.0, a subscription's own token counts as a stranger's.
fn is_held(previous: &Subscription, release: Release, request: &Request) -> bool {
    release >= Release::V0_2_0 && previous.token.admits(request.token.as_deref())
}

fn enrol(hub: &mut Hub, monitor: &str, request: &Request) -> Outcome<Reply> {
    let subscriber = request.fields().nonblank("subscriber")?.trim();
    let previous = namesake(hub, request).cloned();
    let renewed = previous.is_some();
    let unused_id = token::fresh_id("sub-", &hub.store.subscriptions)?;
    let token = token::secret()?;

    let mut journal = hub.journal(monitor)?;
    let terms = read_terms(&journal, request, previous.as_ref())?;
    let from = read_from(&journal, request.fields())?;
    let mut subscription = match previous {
        Some(previous) => Subscription {
            terms,
            token: Digest::of(&token),
            active: true,
            last_ack: None,
            ..previous
        },
        None => Subscription {
            id: unused_id,
            monitor: monitor.into(),
            subscriber: subscriber.into(),
            terms,
            token: Digest::of(&token),
            active: true,
            cursor: 0,
            delivered_through: 0,
            created: journal.now,
            last_pull: None,
            last_heard: journal.now,
            last_ack: None,
            completed: BTreeMap::new(),
        },
    };
    subscription.last_heard = journal.now;
    if let Some(from) = from {
        start_at(&mut subscription, from, journal.options.strict)?;
    } else if !renewed && journal.options.strict && journal.log.has_overtaken(monitor, 0) {
        // Otherwise its very first pull would get 410.
        subscription.cursor = journal.log.floor();
    }

    let payload = json!({
        "subscription": subscription.id,
        "subscriber": subscriber,
        "filter": subscription.terms.filter_json(),
        "capabilities": subscription.terms.capabilities,
        "cursor": subscription.cursor,
        "renewed": renewed,
    });
    journal.record(
        kind::SUBSCRIBED,
        subscriber,
        Some(&subscription.id),
        payload,
    );
    let served = subscription.to_json(delivery::lag(&journal, &subscription));
    hub.store
        .subscriptions
        .insert(subscription.id.clone(), subscription);
    let notice = "Keep the token: it is shown only this once.";
    Ok(Reply::created(
        json!({ "subscription": served, "token": token, "notice": notice }),
    ))
}

fn read_terms(
    journal: &Journal,
    request: &Request,
    previous: Option<&Subscription>,
) -> Outcome<Terms> {
    let body = request.fields();
    let capabilities = body
        .words("capabilities", CAPABILITY)?
        .unwrap_or_else(|| vec!["observe".into()]);
    let held = previous.filter(|previous| is_held(previous, journal.options.release, request));
    if let (Some(previous), None) = (previous, held) {
        check_takeover(journal, previous, request)?;
    }
    check_grant(journal, &capabilities, request, held)?;
    Ok(Terms {
        capabilities,
        filters: read_filters(journal, body)?,
        protocol: body.word("protocol", PROTOCOL)?.unwrap_or("pull").into(),
        reset_policy: body
            .word("reset_policy", RESET_POLICY)?
            .unwrap_or("none")
            .into(),
        sink: body.text("sink")?.map(String::from),
        retire_after_mute_seconds: body.seconds("retire_after_mute_seconds")?,
    })
}

/// In release 0.1.3, the name alone resumes a subscription.
fn check_takeover(journal: &Journal, previous: &Subscription, request: &Request) -> Outcome<()> {
    if journal.options.release >= Release::V0_2_0
        && !journal.monitor.owner_token.admits(request.token.as_deref())
    {
        let failure = Code::UNAUTHORIZED
            .because("this name is in use; show its subscription's token or the owner's");
        return Err(failure
            .with("subscription", previous.id.as_str())
            .with("existing", true));
    }
    Ok(())
}

/// `held` is the subscription being renewed, if the caller has shown its token.
fn check_grant(
    journal: &Journal,
    wanted: &[String],
    request: &Request,
    held: Option<&Subscription>,
) -> Outcome<()> {
    let monitor = journal.monitor;
    let trusted = monitor.trusts(request.token.as_deref());
    let mut granted = if trusted {
        &monitor.capabilities
    } else {
        &monitor.default_grant
    }
    .clone();
    for capability in held.iter().flat_map(|held| &held.terms.capabilities) {
        if !granted.contains(capability) {
            granted.push(capability.clone());
        }
    }
    if !wanted.iter().all(|capability| granted.contains(capability)) {
        return Err(Code::CAPABILITY_MISSING
            .because("this asks for more than is granted; the owner or subscribe token grants all that the monitor has")
            .with("granted", granted)
            .with("monitor_capabilities", monitor.capabilities.as_slice()));
    }
    if monitor.subscribe_token.is_some() && !trusted && held.is_none() {
        return Err(
            Code::UNAUTHORIZED.because("this needs the monitor's subscribe token or owner token")
        );
    }
    Ok(())
}

fn read_filters(journal: &Journal, body: Fields) -> Outcome<Vec<Filter>> {
    let Some(filter) = body.get("filter") else {
        return Ok(vec![Filter::default()]);
    };
    let alternatives = match filter {
        Value::Array(union) if journal.options.strict && !union.is_empty() => union.as_slice(),
        single => std::slice::from_ref(single),
    };
    let known = journal.known_types();
    alternatives
        .iter()
        .map(|filter| Filter::parse(filter, &known))
        .collect()
}

fn read_from(journal: &Journal, body: Fields) -> Outcome<Option<u64>> {
    let Some(from) = body.get("from") else {
        return Ok(None);
    };
    let start = match from.as_str() {
        Some("head") => Some(journal.head() + 1),
        Some("earliest") if journal.options.strict => Some(journal.log.floor()),
        _ => cursor_of(from),
    };
    start
        .map(Some)
        .ok_or_else(|| malformed("from", "a cursor, or \"head\""))
}

fn start_at(subscription: &mut Subscription, from: u64, strict: bool) -> Outcome<()> {
    if from < subscription.cursor {
        let failure =
            Code::CURSOR_BACKWARDS.because("`from` is under the stored cursor; seek to go back");
        return Err(failure
            .with("cursor", subscription.cursor)
            .with("requested", from));
    }
    subscription.cursor = from;
    if !strict {
        // Release 0.1.3 counts the start itself as handed out.
        subscription.delivered_through = subscription.delivered_through.max(from);
    }
    Ok(())
}

pub(crate) fn renew(caller: Caller) -> Outcome<Reply> {
    let Caller {
        subscription,
        journal,
        ..
    } = caller;
    let token = token::secret()?;
    subscription.token = Digest::of(&token);
    subscription.last_heard = journal.now;
    let served = subscription.to_json(delivery::lag(&journal, subscription));
    Ok(Reply::ok(json!({ "subscription": served, "token": token })))
}

pub(crate) fn retire(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let actor = caller.subscription.subscriber.clone();
    let seq = deactivate(&mut caller, &actor, request.fields().text("reason")?, None);
    let Subscription { id, cursor, .. } = caller.subscription;
    Ok(Reply::ok(
        json!({ "ok": true, "subscription": id, "seq": seq, "cursor_kept": cursor }),
    ))
}

/// Retires a subscription but keeps its cursor. Returns the seq of the record.
pub(crate) fn deactivate(
    caller: &mut Caller,
    actor: &str,
    reason: Option<&str>,
    mute_since: Option<Time>,
) -> u64 {
    leases::release_all(caller, "subscription retired");
    let Caller {
        subscription,
        journal,
        ..
    } = caller;
    subscription.active = false;
    let payload = json!({
        "subscription": subscription.id,
        "subscriber": subscription.subscriber,
        "reason": reason,
        "cursor": subscription.cursor,
        "mute_since": mute_since.map(|time| time.to_string()),
    });
    journal.record(
        kind::SUBSCRIPTION_RETIRED,
        actor,
        Some(&subscription.id),
        payload,
    )
}
