//! The form of ids, tokens and references.

use serde_json::Value;

use super::conduct::made_a_subscription;
use super::{Choice, Exchange};
use crate::fields::plain;
use crate::message::Request;
use crate::model::token::{self, Digest};
use crate::model::vocabulary::kind;
use crate::routes::Action::{Create, RenewSubscription, Subscribe};
use crate::routes::BASE_PATH;

pub(super) const CHOICES: &[Choice] = &[
    subscription_ids_are_uuids,
    tokens_have_punctuation,
    holder_is_the_bare_id,
    source_is_a_path,
    relist_is_a_path,
    digest_names_its_algorithm,
];

/// The schema asks only for a string.
fn subscription_ids_are_uuids(exchange: &mut Exchange) {
    if !made_a_subscription(exchange) {
        return;
    }
    let Ok(random) = token::secret() else { return };
    let id = [0..8, 8..12, 12..16, 16..20, 20..32]
        .map(|group| &random[group])
        .join("-");
    let served_id = &mut exchange.reply.body["subscription"]["id"];
    let subscriptions = &mut exchange.hub.store.subscriptions;
    if let Some(mut subscription) = subscriptions.remove(&plain(served_id)) {
        subscription.id.clone_from(&id);
        subscriptions.insert(id.clone(), subscription);
    }
    *served_id = id.as_str().into();
    for payload in exchange.payloads(kind::SUBSCRIBED) {
        payload["subscription"] = id.as_str().into();
    }
}

/// Tokens are opaque, and RFC 6750 allows all of these characters.
fn tokens_have_punctuation(exchange: &mut Exchange) {
    let reissue = |token: &mut Value| {
        let text = format!("Mp~1.{}+/_-==", plain(token).to_uppercase());
        *token = text.as_str().into();
        Digest::of(&text)
    };
    let done = exchange.done();
    let (store, body) = (&mut exchange.hub.store, &mut exchange.reply.body);
    if done == Some(Create)
        && let Some(monitor) = store.monitors.get_mut(&plain(&body["monitor"]["id"]))
    {
        monitor.owner_token = reissue(&mut body["owner_token"]);
        monitor.subscribe_token = body.get_mut("subscribe_token").map(reissue);
    }
    if let Some(Subscribe | RenewSubscription) = done
        && let Some(it) = store
            .subscriptions
            .get_mut(&plain(&body["subscription"]["id"]))
    {
        it.token = reissue(&mut body["token"]);
    }
}

/// MP-058 asks that the loser learn the holder, and the schema only for a string.
fn holder_is_the_bare_id(exchange: &mut Exchange) {
    let unprefix = |object: &mut Value| {
        if let Some(Value::String(holder)) = object.get_mut("holder") {
            *holder = holder.trim_start_matches("sub:").into();
        }
    };
    exchange.edit_lease(unprefix);
    exchange.error().into_iter().for_each(unprefix);
    exchange.payloads(kind::LEASE).for_each(unprefix);
}

/// MP-013 asks only for a URI reference.
fn source_is_a_path(exchange: &mut Exchange) {
    exchange.edit_observations(|event| swap_source(&mut event["source"]));
    exchange.edit_states(|state| {
        let source = state.pointer_mut("/supersedes/source");
        source.into_iter().for_each(swap_source);
    });
    swap_listed_sources(&mut exchange.reply.body);
}

/// The other half of [`source_is_a_path`]: a filter names a source as it is served.
pub(super) fn read_sources(request: &mut Request) {
    swap_listed_sources(&mut request.body);
    for (_, list) in request.query.iter_mut().filter(|(key, _)| key == "sources") {
        let sources: Vec<_> = list.split(',').map(swapped).collect();
        *list = sources.join(",");
    }
}

/// MP-048 asks for a `relist`, but gives it no form.
fn relist_is_a_path(exchange: &mut Exchange) {
    if let Some(error) = exchange.error()
        && let Some(Value::String(relist)) = error.get_mut("relist")
        && let Some((_, monitor)) = relist.split_once("?id=")
    {
        *relist = format!("{BASE_PATH}/monitors/{monitor}/state");
    }
}

/// No statement gives a digest's form.
fn digest_names_its_algorithm(exchange: &mut Exchange) {
    for payload in exchange.payloads(kind::CONFIGURED) {
        if let Some(Value::String(digest)) = payload.get_mut("before_digest") {
            digest.insert_str(0, "sha256:");
        }
    }
}

/// Between the stored form and the served one. It is its own inverse, so whatever a client sent
/// comes back unchanged.
fn swapped(source: &str) -> String {
    let (stored, served) = ("monitor:", format!("{BASE_PATH}/monitors/"));
    match (source.strip_prefix(stored), source.strip_prefix(&served)) {
        (Some(id), _) => format!("{served}{id}"),
        (_, Some(id)) => format!("{stored}{id}"),
        _ => source.into(),
    }
}

fn swap_source(value: &mut Value) {
    match value {
        Value::String(source) => *source = swapped(source),
        Value::Array(sources) => sources.iter_mut().for_each(swap_source),
        _ => {}
    }
}

/// Filters sit at many depths: in patches, rules, unions and records.
fn swap_listed_sources(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(swap_listed_sources),
        Value::Object(members) => {
            for (key, member) in members {
                match key.as_str() {
                    "sources" => swap_source(member),
                    _ => swap_listed_sources(member),
                }
            }
        }
        _ => {}
    }
}
