//! The tools that ask the client something, and that answer whatever it says.

use super::actions::text;
use crate::options::{POLLING, STRUCTURED};
use crate::protocol::{Call, Core};
use crate::rpc::{Error, Outcome};
use serde_json::{Value, json};

pub const ELICIT: &str = "elicitation/create";
pub const SAMPLE: &str = "sampling/createMessage";

pub const DECLINED: &str = "the user declined";
pub const DISMISSED: &str = "the user dismissed the question";
pub const UNANSWERED: &str = "the client gave no answer";
const UNABLE: &str = "the client cannot be asked";

/// It grants nothing, so it needs no signature.
const ASKED: &str = "asked-once";
/// Names the one entry of `inputRequests`.
const KEY: &str = "question";

pub fn confirm(_: &Core, call: &Call, _: &Value) -> Outcome {
    if !shows_forms(call) {
        return Ok(text(UNABLE));
    }
    let form = json!({"type": "object", "properties": {"confirmed": {"type": "boolean"}}});
    let mut params = json!({"message": "Go ahead?", "requestedSchema": form});
    if call.revision >= POLLING {
        params["mode"] = "form".into();
    }
    consult(call, ELICIT, params, |answer| {
        let verdict = match answer["action"].as_str()? {
            "accept" if answer["content"]["confirmed"] == true => "the user said yes",
            "accept" => "the user did not say yes",
            "decline" => DECLINED,
            "cancel" => DISMISSED,
            _ => return None,
        };
        Some(verdict.to_owned())
    })
}

pub fn summarize(_: &Core, call: &Call, _: &Value) -> Outcome {
    if !call.capabilities["sampling"].is_object() {
        return Ok(text(UNABLE));
    }
    let content = json!({"type": "text", "text": "Sum up in one line: the café is open."});
    let params = json!({"messages": [{"role": "user", "content": content}], "maxTokens": 100});
    consult(call, SAMPLE, params, |answer| {
        let model = answer["model"].as_str()?;
        Some(format!("{model} wrote a summary"))
    })
}

pub fn workspace(_: &Core, call: &Call, _: &Value) -> Outcome {
    if !call.capabilities["roots"].is_object() {
        return Ok(text(UNABLE));
    }
    consult(call, "roots/list", json!({}), |answer| {
        let count = answer["roots"].as_array()?.len();
        Some(format!("the workspace has {count} roots"))
    })
}

/// A client that names no mode has forms.
fn shows_forms(call: &Call) -> bool {
    let modes = &call.capabilities["elicitation"];
    if call.revision < STRUCTURED || !modes.is_object() {
        return false;
    }
    call.revision < POLLING || modes["form"].is_object() || modes.get("url").is_none()
}

/// Asks once. `describe` words the client's result, which is null if it gave none.
fn consult(
    call: &Call,
    method: &str,
    params: Value,
    describe: fn(&Value) -> Option<String>,
) -> Outcome {
    let request = json!({"method": method, "params": params});
    let answer = if call.is_modern() {
        if !has_state(call)? && call.params.get("inputResponses").is_none() {
            let mut result = input_required();
            result["inputRequests"] = json!({KEY: request});
            return Ok(result);
        }
        call.params["inputResponses"][KEY].clone()
    } else if call.is_ready() {
        let reply = call.send_request(request).unwrap_or_default();
        reply["result"].clone()
    } else {
        return Ok(text(UNABLE));
    };
    Ok(text(describe(&answer).as_deref().unwrap_or(UNANSWERED)))
}

/// The result that has a modern client call again.
pub fn input_required() -> Value {
    json!({"resultType": "input_required", "requestState": ASKED})
}

/// Whether the call passes back the state of [`input_required`].
pub fn has_state(call: &Call) -> Result<bool, Error> {
    match call.params.get("requestState") {
        None => Ok(false),
        Some(state) if state == ASKED => Ok(true),
        Some(_) => Err(Error::params(
            "unknown `requestState`; pass it back unchanged",
        )),
    }
}
