//! Mistakes in taking a publish.

use serde_json::Value;

use super::tamper::{
    after, edit_logged, edit_published, rehearse, set_field, take_field, unlogged,
};
use crate::failure::Code;
use crate::fields::plain;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::monitor::Monitor;
use crate::model::vocabulary::{TIER, kind};
use crate::routes::Action::*;

/// The monitor published to, if this is a publish that the reference refuses with `code`.
fn refusing<'a>(hub: &'a Hub, request: &Request, code: Code) -> Option<&'a Monitor> {
    let is_refused = request.action == Publish && rehearse(hub, request).refusal == Some(code);
    hub.store
        .monitors
        .get(&request.target)
        .filter(|_| is_refused)
}

/// Hides the named fields from the checks, and then stores them as they were declared.
fn unchecked(hub: &mut Hub, mut request: Request, keys: &[&str]) -> Reply {
    let declared = keys
        .iter()
        .filter_map(|key| Some((*key, take_field(&mut request.body, key)?)));
    let declared: Vec<_> = declared.filter(|(_, value)| !value.is_null()).collect();
    edit_published(hub, request, |observation| {
        let provenance = &mut observation.provenance;
        for (key, value) in &declared {
            match *key {
                "tier" => provenance.tier = plain(value),
                "origin" => provenance.origin = plain(value),
                "verification" => provenance.verification = plain(value),
                _ => provenance.on_behalf_of = Some(plain(value)),
            }
        }
    })
}

pub(super) fn agent_asserts_src(hub: &mut Hub, request: Request) -> Reply {
    let applies = refusing(hub, &request, Code::TIER_NOT_ASSERTABLE).is_some();
    unchecked(hub, request, if applies { &["tier"] } else { &[] })
}

pub(super) fn trusts_declared_origin(hub: &mut Hub, request: Request) -> Reply {
    let monitor = refusing(hub, &request, Code::PROVENANCE_CEILING);
    let applies = monitor.is_some_and(|monitor| !monitor.has_human_owner())
        && request.body["origin"] == "human";
    unchecked(
        hub,
        request,
        if applies { &["origin", "tier"] } else { &[] },
    )
}

pub(super) fn agent_certifies_itself(hub: &mut Hub, request: Request) -> Reply {
    let applies = refusing(hub, &request, Code::PROVENANCE_CEILING).is_some();
    unchecked(hub, request, if applies { &["verification"] } else { &[] })
}

pub(super) fn machine_poses_as_human(hub: &mut Hub, mut request: Request) -> Reply {
    let monitor = refusing(hub, &request, Code::PROVENANCE_CEILING)
        .filter(|monitor| monitor.has_human_owner());
    match monitor.filter(|_| request.fields().get("on_behalf_of").is_none()) {
        Some(monitor) => set_field(&mut request, "on_behalf_of", monitor.owner.as_str()),
        None => return handle(hub, request),
    }
    edit_published(hub, request, |observation| {
        observation.provenance.on_behalf_of = None
    })
}

/// Takes whoever is named as the principal, and grants that principal's level.
pub(super) fn delegates_to_anyone(hub: &mut Hub, request: Request) -> Reply {
    let keys: &[&str] = match (
        refusing(hub, &request, Code::PROVENANCE_CEILING),
        request.body["on_behalf_of"].as_str(),
    ) {
        (Some(_), Some(name)) if name.starts_with("human:") => {
            &["on_behalf_of", "origin", "tier", "verification"]
        }
        (Some(monitor), Some(name)) if name != monitor.owner => &["on_behalf_of"],
        _ => &[],
    };
    unchecked(hub, request, keys)
}

pub(super) fn forgets_the_principal(hub: &mut Hub, request: Request) -> Reply {
    edit_published(hub, request, |observation| {
        observation.provenance.on_behalf_of = None
    })
}

pub(super) fn human_defaults_to_src(hub: &mut Hub, request: Request) -> Reply {
    default_tier(hub, request, "human", "src")
}

pub(super) fn agent_defaults_to_measured(hub: &mut Hub, request: Request) -> Reply {
    default_tier(hub, request, "agent", "measured")
}

fn default_tier(hub: &mut Hub, request: Request, origin: &str, tier: &str) -> Reply {
    let is_omitted = request.fields().get("tier").is_none();
    edit_published(hub, request, |observation| {
        if is_omitted && observation.provenance.origin == origin {
            observation.provenance.tier = tier.into();
        }
    })
}

pub(super) fn human_defaults_to_verified(hub: &mut Hub, request: Request) -> Reply {
    let is_omitted = request.fields().get("verification").is_none();
    edit_published(hub, request, |observation| {
        if is_omitted && observation.provenance.origin == "human" {
            observation.provenance.verification = "human_verified".into();
        }
    })
}

pub(super) fn refused_publish_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(hub, request, &[Publish], kind::REJECTED)
}

pub(super) fn refusal_lacks_raw_input(hub: &mut Hub, request: Request) -> Reply {
    edit_logged(hub, request, |logged| {
        let refusals = logged
            .iter_mut()
            .filter(|record| record.kind == kind::REJECTED);
        for payload in refusals.filter_map(|record| record.fields.get_mut("payload")) {
            take_field(payload, "raw");
        }
    })
}

pub(super) fn drops_supersedes(hub: &mut Hub, request: Request) -> Reply {
    edit_published(hub, request, |observation| {
        observation.provenance.supersedes = None
    })
}

pub(super) fn correction_erases_the_original(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Publish], |hub, request, _| {
        hub.store
            .log
            .records
            .retain(|record| record.reference() != request.body["supersedes"]);
    })
}

pub(super) fn unknown_tier_gets_the_default(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Publish && request.fields().word("tier", TIER).is_err() {
        set_field(&mut request, "tier", Value::Null);
    }
    handle(hub, request)
}

/// Merges the publisher's `data` over the server's, so a `provenance` in it wins.
pub(super) fn publisher_forges_provenance(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Publish, Pull, Stream], |hub, _, body| {
        let forge = |event: &mut Value| {
            let mut records = hub.store.log.records.iter();
            let stored = records.find(|record| event["id"] == record.seq.to_string().as_str());
            if let Some(forged) = stored.and_then(|record| record.fields.get("provenance")) {
                event["data"]["provenance"] = forged.clone();
            }
        };
        body.get_mut("observation").into_iter().for_each(forge);
        if let Some(Value::Array(page)) = body.get_mut("observations") {
            page.iter_mut().for_each(forge);
        }
    })
}
