//! Faults in resources, prompts and completions.

use super::edit::{excuse, items, recode, replace};
use super::{Mutant, mutant};
use crate::features::resources::{PIXEL, WELCOME};
use crate::protocol::{Call, Core};
use crate::rpc::{INTERNAL_ERROR, INVALID_PARAMS};
use crate::wrap::Wrap::{Around, Before, Reply};
use serde_json::{Value, json};

pub const ALL: &[Mutant] = &[
    mutant("uri-with-space", "MCP-RESOURCE-URI", Around(uri_with_space)),
    mutant(
        "blob-as-data-url",
        "MCP-RESOURCE-BLOB",
        Reply(|_, reply| replace(reply, "/result/contents/0/blob", data_url())),
    ),
    mutant(
        "missing-resource-wrong-code",
        "MCP-RESOURCE-MISSING",
        Reply(|_, reply| recode(reply, "no resource", INVALID_PARAMS)),
    ),
    mutant(
        "missing-resource-is-empty",
        "MCP-RESOURCE-UNKNOWN",
        Reply(missing_resource_is_empty),
    ),
    mutant(
        "system-role",
        "MCP-PROMPT-MESSAGE",
        Reply(|_, reply| replace(reply, "/result/messages/0/role", "system")),
    ),
    mutant(
        "image-as-data-url",
        "MCP-PROMPT-MESSAGE",
        Reply(image_as_data_url),
    ),
    mutant(
        "unknown-prompt-wrong-code",
        "MCP-PROMPT-ERRORS",
        Reply(|_, reply| recode(reply, "no prompt", INTERNAL_ERROR)),
    ),
    mutant(
        "prompt-argument-optional",
        "MCP-PROMPT-ERRORS",
        Before(prompt_argument_optional),
    ),
    mutant(
        "too-many-completions",
        "MCP-COMPLETION",
        Reply(too_many_completions),
    ),
];

fn uri_with_space(core: &Core, mut call: Call) -> Option<Value> {
    const SPACED: &str = "reference://docs/welcome page";
    if call.params["uri"] == SPACED {
        call.params["uri"] = WELCOME.into();
    }
    let mut reply = core.answer(&call)?;
    for list in ["resources", "contents"] {
        let welcomes = items(&mut reply, list)
            .iter_mut()
            .filter(|item| item["uri"] == WELCOME);
        welcomes.for_each(|item| item["uri"] = SPACED.into());
    }
    Some(reply)
}

fn data_url() -> String {
    format!("data:image/png;base64,{PIXEL}")
}

fn missing_resource_is_empty(call: &Call, reply: &mut Value) {
    if call.is_modern() {
        excuse(call, reply, "no resource", json!({"contents": []}));
    }
}

fn image_as_data_url(_: &Call, reply: &mut Value) {
    items(reply, "messages")
        .iter_mut()
        .for_each(|message| replace(message, "/content/data", data_url()));
}

fn prompt_argument_optional(call: &mut Call) {
    if call.method == "prompts/get" && call.params["arguments"]["name"].is_null() {
        call.params["arguments"] = json!({"name": "undefined"});
    }
}

fn too_many_completions(call: &Call, reply: &mut Value) {
    if let Some(completion) = reply.pointer_mut("/result/completion") {
        let typed = call.params["argument"]["value"]
            .as_str()
            .unwrap_or_default();
        *completion =
            json!({"values": (0..101).map(|number| format!("{typed}{number}")).collect::<Value>()});
    }
}
