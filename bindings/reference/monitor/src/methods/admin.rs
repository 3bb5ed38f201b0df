//! The operator's routes.

use serde_json::{Value, json};

use crate::failure::{Code, Outcome};
use crate::fields::malformed;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::token::Digest;

pub(crate) fn compact(hub: &mut Hub, request: &Request) -> Outcome<Reply> {
    authorize(hub, request)?;
    let upto_seq = request.fields().get("upto_seq").and_then(Value::as_u64);
    let compacted = hub
        .store
        .log
        .compact(upto_seq.ok_or_else(|| malformed("upto_seq", "a whole number"))?);
    let floor = hub.store.log.floor();
    // A completion is remembered for as long as its record is.
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.completed.retain(|_, seq| *seq >= floor);
    }
    Ok(Reply::ok(
        json!({ "compacted": compacted, "retention_floor": floor }),
    ))
}

pub(crate) fn snapshot(hub: &Hub, request: &Request) -> Outcome<Reply> {
    authorize(hub, request)?;
    Ok(Reply::ok(json!(hub.store)))
}

fn authorize(hub: &Hub, request: &Request) -> Outcome<()> {
    match &hub.options.admin_token {
        None => {
            Err(Code::NOT_FOUND
                .because("the admin routes are off; the operator can use --allow-admin"))
        }
        Some(token) if Digest::of(token).admits(request.token.as_deref()) => Ok(()),
        Some(_) => Err(Code::UNAUTHORIZED.because("this needs the admin token")),
    }
}
