//! Members that may be left out, and members that may be added.

use serde_json::{Value, json};

use super::{Choice, Exchange};
use crate::failure::Code;
use crate::model::vocabulary::kind;
use crate::mutants::tamper::take_field;
use crate::routes::Action::{Create, Discover, Subscribe};

pub(super) const CHOICES: &[Choice] = &[
    bare_errors,
    no_notices,
    bare_discovery,
    monitors_omit_what_is_unset,
    monitors_have_limits,
    bare_subscriptions,
    bare_observations,
    bare_provenance,
    first_deliveries_say_so,
    leases_invert_dead_letter,
    bare_states,
    records_omit_what_was_not_given,
    objects_have_an_extra_member,
];

/// The schema requires `code` and `error`. Only the members that the protocol names are kept.
fn bare_errors(exchange: &mut Exchange) {
    let named: &[&str] = match exchange.reply.refusal {
        None => return,
        Some(Code::INVALID_FILTER) => &["known_keys", "known_types"],
        Some(Code::NOT_FOUND) => &["retired", "subject", "monitor"],
        Some(Code::CURSOR_EXPIRED) => &["retention_floor", "relist"],
        Some(Code::LEASE_HELD) => &["holder"],
        Some(Code::DEAD_LETTERED) => &["attempts", "delivery_count_limit"],
        Some(_) => &[],
    };
    if let Some(error) = exchange.reply.body.as_object_mut() {
        error.retain(|key, _| key == "code" || key == "error" || named.contains(&key.as_str()));
    }
}

/// No statement or check names `notice`.
fn no_notices(exchange: &mut Exchange) {
    if let Some(Create | Subscribe) = exchange.done() {
        omit(&mut exchange.reply.body, &["notice"]);
    }
}

/// Neither MP-001 nor C01 names these.
fn bare_discovery(exchange: &mut Exchange) {
    if let Some(discovery) = exchange.result_of(Discover) {
        omit(discovery, &["protocol", "cacheScope"]);
    }
}

/// The schema makes these optional. What an owner has set is still served.
fn monitors_omit_what_is_unset(exchange: &mut Exchange) {
    exchange.edit_monitors(|monitor| {
        omit_if_empty(
            monitor,
            &["description", "cadence", "budget", "rules", "types"],
        );
        omit_if_empty(monitor, &["ttl_seconds", "retire_after_mute_seconds"]);
    });
}

/// The schema allows any object as `limits`.
fn monitors_have_limits(exchange: &mut Exchange) {
    let limits = json!({ "max_body_bytes": exchange.hub.options.max_body });
    exchange.edit_monitors(|monitor| monitor["limits"] = limits.clone());
}

/// The schema makes these optional. What a subscriber has set is still served.
fn bare_subscriptions(exchange: &mut Exchange) {
    exchange.edit_subscription(|subscription| {
        omit(subscription, &["created", "last_pull", "lag"]);
        omit_if_empty(
            subscription,
            &["filter", "sink", "retire_after_mute_seconds"],
        );
        if subscription["reset_policy"] == "none" {
            omit(subscription, &["reset_policy"]);
        }
        subscription["sinkcredential"] = Value::Null;
    });
}

/// Both are optional, in the schema as in CloudEvents.
fn bare_observations(exchange: &mut Exchange) {
    exchange.edit_observations(|event| {
        omit(event, &["datacontenttype"]);
        omit_if_empty(event, &["subject"]);
    });
}

/// The schema requires four members. What a publisher has declared is still served.
fn bare_provenance(exchange: &mut Exchange) {
    exchange.edit_observations(|event| {
        let provenance = &mut event["data"]["provenance"];
        omit(provenance, &["attested", "wasAttributedTo"]);
        omit_if_empty(provenance, &["source_ref", "rule", "on_behalf_of"]);
        omit_if_empty(provenance, &["wasDerivedFrom", "supersedes"]);
    });
}

/// MP-040 flags a repeat, and the schema allows `false` on the rest.
fn first_deliveries_say_so(exchange: &mut Exchange) {
    exchange.edit_observations(|event| {
        event["redelivered"] = (event["redelivered"] == true).into();
    });
}

/// `dead_letter` is optional in release 0.2.0, and an extra member before it.
fn leases_invert_dead_letter(exchange: &mut Exchange) {
    exchange.edit_lease(|lease| {
        if take_field(lease, "dead_letter").is_none() {
            lease["dead_letter"] = false.into();
        }
    });
}

/// The schema makes every member of these three objects optional.
fn bare_states(exchange: &mut Exchange) {
    exchange.edit_states(|state| {
        omit(&mut state["counters"], &["delivered"]);
        omit(&mut state["last"], &["time"]);
        omit(&mut state["computed_from"], &["seq_from"]);
    });
}

/// No schema binds a payload, so a detail that the call left out need not be a null.
fn records_omit_what_was_not_given(exchange: &mut Exchange) {
    for kind in [kind::CONFIGURED, kind::SUBSCRIPTION_RETIRED, kind::LEASE] {
        for payload in exchange.payloads(kind) {
            omit_if_empty(payload, &["rule", "reason", "note", "outcome", "evidence"]);
        }
    }
}

/// Every schema but a filter's is open. The name suits a CloudEvents extension too.
fn objects_have_an_extra_member(exchange: &mut Exchange) {
    let extend = |object: &mut Value| {
        if let Some(members) = object.as_object_mut() {
            members.insert("servedby".into(), "node-1".into());
        }
    };
    extend(&mut exchange.reply.body);
    exchange.edit_monitors(extend);
    exchange.edit_subscription(extend);
    exchange.edit_lease(extend);
    exchange.edit_states(extend);
    exchange.edit_observations(|event| {
        extend(event);
        extend(&mut event["data"]["provenance"]);
    });
    for kind in kind::ALL {
        exchange.payloads(kind).for_each(extend);
    }
}

fn omit(object: &mut Value, keys: &[&str]) {
    for key in keys {
        take_field(object, key);
    }
}

fn omit_if_empty(object: &mut Value, keys: &[&str]) {
    let empty = [Value::Null, json!([]), json!({})];
    for key in keys {
        if empty.contains(&object[key]) {
            take_field(object, key);
        }
    }
}
