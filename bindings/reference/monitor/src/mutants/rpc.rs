//! Mistakes in the JSON-RPC binding. REST stays right.

use serde_json::Value;

use super::access::no_authentication;
use super::tamper::{after, take_field};
use crate::failure::Code;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::routes::Action::Rpc;

pub(super) fn needs_no_token(hub: &mut Hub, request: Request) -> Reply {
    if request.is_rpc_call {
        no_authentication(hub, request)
    } else {
        handle(hub, request)
    }
}

/// Looks for the token in the header and in `_meta`, but not in `params.bearer`.
pub(super) fn ignores_bearer(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Rpc], |_, _, body| {
        let calls = match body {
            Value::Array(batch) => batch.as_mut_slice(),
            call => std::slice::from_mut(call),
        };
        for params in calls.iter_mut().filter_map(|call| call.get_mut("params")) {
            take_field(params, "bearer");
        }
    })
}

/// Gives every refused call JSON-RPC's number for an internal error.
pub(super) fn errors_share_one_number(hub: &mut Hub, request: Request) -> Reply {
    let is_rpc_call = request.is_rpc_call;
    let mut reply = handle(hub, request);
    if is_rpc_call && let Some(code) = &mut reply.refusal {
        code.rpc = -32603;
    }
    reply
}

/// Says that a claim's subject is unpublished, but not which subject, or by which monitor.
pub(super) fn not_found_lacks_its_extras(hub: &mut Hub, request: Request) -> Reply {
    let is_rpc_call = request.is_rpc_call;
    let mut reply = handle(hub, request);
    if is_rpc_call && reply.refusal == Some(Code::NOT_FOUND) {
        take_field(&mut reply.body, "subject");
        take_field(&mut reply.body, "monitor");
    }
    reply
}
