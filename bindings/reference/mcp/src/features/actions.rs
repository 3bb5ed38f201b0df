//! What the tools do.

use super::asking;
use super::resources::NOTES;
use super::tools::DEFAULT_REGION;
use crate::options::STRUCTURED;
use crate::protocol::{Call, Core};
use crate::rpc::{self, Outcome};
use serde_json::{Number, Value, json};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const STEPS: u32 = 4;
const STEP: Duration = Duration::from_millis(100);
pub const SLOW_TIME: Duration = STEP.saturating_mul(STEPS);
const REPORT_TIME: Duration = Duration::from_millis(150);

/// Sees only arguments that fit the tool's input schema.
pub type Action = fn(&Core, &Call, &Value) -> Outcome;

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub fn failure(why: &str) -> Value {
    let mut result = text(why);
    result["isError"] = true.into();
    result
}

pub fn structured(call: &Call, content: Value) -> Value {
    let mut result = text(&content.to_string());
    if call.revision >= STRUCTURED {
        result["structuredContent"] = content;
    }
    result
}

pub fn add(_: &Core, call: &Call, arguments: &Value) -> Outcome {
    let (a, b) = (&arguments["a"], &arguments["b"]);
    // Integers stay integers, so that 2 + 3 reads 5 rather than 5.0.
    let exact = a
        .as_i64()
        .zip(b.as_i64())
        .and_then(|(a, b)| a.checked_add(b));
    Ok(
        match exact
            .map(Number::from)
            .or_else(|| Number::from_f64(a.as_f64()? + b.as_f64()?))
        {
            Some(sum) => structured(call, json!({"sum": sum})),
            None => failure("the sum is too large to represent"),
        },
    )
}

pub fn echo(_: &Core, _: &Call, arguments: &Value) -> Outcome {
    rpc::string(arguments, "message").map(text)
}

pub fn append_note(core: &Core, call: &Call, _: &Value) -> Outcome {
    let number = core.notes.fetch_add(1, Relaxed) + 1;
    core.watchers.resource_updated(call, NOTES);
    Ok(text(&format!("took note {number}")))
}

pub fn status(core: &Core, call: &Call, _: &Value) -> Outcome {
    Ok(structured(
        call,
        json!({"state": "ready", "notes": core.notes.load(Relaxed)}),
    ))
}

pub fn slow(_: &Core, call: &Call, _: &Value) -> Outcome {
    for step in 0..STEPS {
        call.progress(step, STEPS);
        if call.cancelled.is_raised_within(STEP) {
            return Ok(failure("cancelled"));
        }
    }
    call.progress(STEPS, STEPS);
    call.log("the slow work is done");
    Ok(text("done"))
}

pub fn report(_: &Core, call: &Call, _: &Value) -> Outcome {
    if call.cancelled.is_raised_within(REPORT_TIME) {
        return Ok(failure("cancelled"));
    }
    Ok(text("all is well"))
}

/// A legacy session has its own list. A modern list may not vary by connection.
fn has_own_tools(call: &Call) -> bool {
    !call.is_modern() && call.peer.lasts()
}

pub fn has_extra_tool(core: &Core, call: &Call) -> bool {
    if has_own_tools(call) {
        call.peer.state().has_extra_tool
    } else {
        core.has_extra_tool.load(Relaxed)
    }
}

pub fn toggle(core: &Core, call: &Call, _: &Value) -> Outcome {
    if has_own_tools(call) {
        call.peer.state().has_extra_tool ^= true;
        if call.is_ready() {
            (call.aside)(rpc::notification("tools/list_changed", json!({})));
        }
    } else {
        core.has_extra_tool.fetch_xor(true, Relaxed);
        core.watchers.tools_changed();
    }
    Ok(text(if has_extra_tool(core, call) {
        "added `extra`"
    } else {
        "removed `extra`"
    }))
}

pub fn ask(_: &Core, call: &Call, _: &Value) -> Outcome {
    let has_roots = call.capabilities["roots"].is_object();
    let answer = if call.is_modern() {
        let answer = &call.params["inputResponses"]["roots"];
        if !asking::has_state(call)? || (has_roots && answer.is_null()) {
            let mut result = asking::input_required();
            if has_roots {
                result["inputRequests"] = json!({"roots": {"method": "roots/list"}});
            }
            return Ok(result);
        }
        answer.clone()
    } else if call.peer.lasts() && call.ask("ping").is_none() {
        return Ok(failure("the client did not answer a ping"));
    } else if has_roots && call.is_ready() {
        call.ask("roots/list").unwrap_or_default()["result"].clone()
    } else {
        Value::Null
    };
    Ok(text(&format!(
        "the client named {} roots",
        answer["roots"].as_array().map_or(0, Vec::len)
    )))
}

pub fn locate(_: &Core, _: &Call, arguments: &Value) -> Outcome {
    Ok(text(arguments["region"].as_str().unwrap_or(DEFAULT_REGION)))
}

pub fn format_point(_: &Core, _: &Call, arguments: &Value) -> Outcome {
    Ok(text(&format!(
        "({}, {})",
        arguments["point"][0], arguments["point"][1]
    )))
}
