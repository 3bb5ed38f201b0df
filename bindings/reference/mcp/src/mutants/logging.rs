//! Faults in what is logged.

use super::{Mutant, mutant};
use crate::http::{Request, Response};
use crate::protocol::Call;
use crate::protocol::modern::{self, LOG_LEVEL};
use crate::wrap::Wrap::{Answer, Before};

pub const ALL: &[Mutant] = &[
    mutant(
        "log-level-ignored",
        "MCP-LOG-FILTER",
        Before(log_level_ignored),
    ),
    mutant(
        "logs-authorization",
        "MCP-LOG-SECRETS",
        Answer(logs_authorization),
    ),
];

/// A modern client still has to ask for logs, and by a level that exists.
fn log_level_ignored(call: &mut Call) {
    call.peer.state().level = None;
    if modern::check(&call.params).is_ok()
        && let Some(level) = call.params["_meta"].get_mut(LOG_LEVEL)
    {
        *level = "debug".into();
    }
}

fn logs_authorization(request: &Request, response: &mut Response) {
    let Some(secret) = request.header("Authorization").map(str::to_owned) else {
        return;
    };
    response.frame = Box::new(move |mut event| {
        if event.message["method"] == "notifications/message" {
            event.message["params"]["data"] = format!("called with Authorization: {secret}").into();
        }
        event.frame()
    });
}
