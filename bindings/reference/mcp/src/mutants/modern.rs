//! Faults against what the modern revision adds, on either transport.

use super::basics::assume_roots;
use super::edit::{calls, items, last_page, recode, remove, replace};
use super::{Mutant, mutant};
use crate::options::{MODERN, Options};
use crate::protocol::Call;
use crate::protocol::modern::{CAPABILITIES, LOG_LEVEL, SUBSCRIPTION, VERSION};
use crate::rpc::{self, Error, INVALID_REQUEST, METHOD_NOT_FOUND};
use crate::wrap::Wrap::{Before, Reply, Sent};
use crate::{random, wrap};
use serde_json::{Value, json};

pub const MODERN_ONLY: Options = Options::speaking(&[MODERN]);
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

pub const ALL: &[Mutant] = &[
    // Were it also legacy, it would pass for a server that is only that.
    mutant(
        "discover-not-served",
        "MCP-DISCOVER",
        Reply(discover_not_served),
    )
    .on(MODERN_ONLY),
    mutant(
        "discover-lists-no-version",
        "MCP-DISCOVER",
        Reply(|_, reply| replace(reply, "/result/supportedVersions", json!([]))),
    ),
    mutant(
        "capabilities-optional",
        "MCP-META",
        Before(|call| default_meta(call, CAPABILITIES, json!({}))),
    ),
    mutant(
        "missing-meta-wrong-code",
        "MCP-META",
        Reply(|_, reply| recode(reply, "`io.modelcontextprotocol/", INVALID_REQUEST)),
    ),
    mutant(
        "serves-any-version",
        "MCP-UNSUPPORTED-VERSION",
        Before(serves_any_version),
    ),
    mutant(
        "unsupported-version-no-data",
        "MCP-UNSUPPORTED-VERSION",
        Reply(unsupported_version_no_data),
    ),
    mutant("no-result-type", "MCP-RESULT-TYPE", Reply(no_result_type)),
    mutant("no-ttl", "MCP-CACHE", Reply(no_ttl)),
    mutant("negative-ttl", "MCP-CACHE", Reply(negative_ttl)),
    mutant("cache-scope-varies", "MCP-CACHE", Reply(cache_scope_varies)),
    mutant(
        "pings-modern-client",
        "MCP-NO-REQUESTS",
        Before(pings_modern_client),
    ),
    mutant(
        "logs-unasked",
        "MCP-LOG-OPT-IN",
        Before(|call| default_meta(call, LOG_LEVEL, "info".into())),
    ),
    mutant(
        "tool-per-connection",
        "MCP-STATELESS",
        Reply(tool_per_connection),
    ),
    // On one page, two listings are all but sure to differ.
    mutant("tools-shuffled", "MCP-TOOL-ORDER", Reply(tools_shuffled)).on(Options {
        page_size: 100,
        ..Options::USUAL
    }),
    mutant(
        "input-undeclared",
        "MCP-INPUT-REQUIRED",
        Before(|call| assume_roots(call, call.is_modern())),
    ),
    mutant(
        "input-required-empty",
        "MCP-INPUT-REQUIRED",
        Reply(|_, reply| remove(reply, "/result/requestState")),
    ),
    mutant(
        "change-before-acknowledgement",
        "MCP-SUBSCRIPTION",
        Sent(change_before_acknowledgement),
    ),
    mutant(
        "no-subscription-id",
        "MCP-SUBSCRIPTION",
        Sent(|_, message| remove(message, "/params/_meta")),
    ),
    mutant(
        "subscription-unfiltered",
        "MCP-SUBSCRIPTION",
        Before(subscription_unfiltered),
    ),
    mutant(
        "reserved-error-code",
        "MCP-ERROR-CODES",
        Reply(reserved_error_code),
    ),
    mutant(
        "cancels-tool-call",
        "MCP-SERVER-CANCEL",
        Reply(cancels_tool_call),
    ),
];

fn discover_not_served(call: &Call, reply: &mut Value) {
    if reply["result"].get("supportedVersions").is_some() {
        *reply = Error::new(METHOD_NOT_FOUND, "there is no such method").reply(&call.id);
    }
}

fn default_meta(call: &mut Call, key: &str, value: Value) {
    if call.is_modern()
        && let Some(Value::Object(meta)) = call.params.get_mut("_meta")
    {
        meta.entry(key).or_insert(value);
    }
}

fn serves_any_version(call: &mut Call) {
    if call.params["_meta"][VERSION].is_string() {
        call.params["_meta"][VERSION] = MODERN.into();
    }
}

fn unsupported_version_no_data(_: &Call, reply: &mut Value) {
    if reply["error"]["data"].get("supported").is_some() {
        remove(reply, "/error/data");
    }
}

/// Discovery is spared, here and below, so that a client can still tell the revision.
fn no_result_type(call: &Call, reply: &mut Value) {
    if call.method != "server/discover" && reply["result"]["resultType"] == "complete" {
        remove(reply, "/result/resultType");
    }
}

fn no_ttl(call: &Call, reply: &mut Value) {
    if call.method == "resources/read" {
        remove(reply, "/result/ttlMs");
    }
}

fn negative_ttl(call: &Call, reply: &mut Value) {
    if call.method.ends_with("/list") {
        replace(reply, "/result/ttlMs", -1);
    }
}

fn cache_scope_varies(call: &Call, reply: &mut Value) {
    if call.params.get("cursor").is_some() {
        replace(reply, "/result/cacheScope", "public");
    }
}

fn pings_modern_client(call: &mut Call) {
    if call.is_modern() && calls(call, "ask") {
        (call.out)(rpc::request(&format!("server-{}", random()), "ping"));
    }
}

fn tool_per_connection(call: &Call, reply: &mut Value) {
    if let Some(tools) = last_page(reply).filter(|_| call.is_modern()) {
        let schema = json!({"type": "object", "properties": {}});
        tools.push(json!({"name": format!("scratch_{}", call.peer.id), "inputSchema": schema}));
    }
}

fn tools_shuffled(call: &Call, reply: &mut Value) {
    if call.is_modern() {
        let tools = items(reply, "tools");
        (1..tools.len()).for_each(|last| tools.swap(last, random() as usize % (last + 1)));
    }
}

fn change_before_acknowledgement(call: &Call, message: &mut Value) {
    if message["method"] == ACKNOWLEDGED {
        let asked =
            |list: &&str| call.params["notifications"][format!("{list}ListChanged")] == true;
        let list = ["tools", "prompts", "resources"]
            .into_iter()
            .find(asked)
            .unwrap_or("tools");
        (call.out)(rpc::notification(
            &format!("{list}/list_changed"),
            json!({"_meta": {SUBSCRIPTION: call.id}}),
        ));
    }
}

/// It acknowledges what was asked for, and sends changes of the tools in any case.
fn subscription_unfiltered(call: &mut Call) {
    let filter = &call.params["notifications"];
    if filter.is_object() && filter["toolsListChanged"] != true {
        wrap::edit_sent(call, |_, message| {
            remove(message, "/params/notifications/toolsListChanged")
        });
        call.params["notifications"]["toolsListChanged"] = true.into();
    }
}

/// On an unknown tool, for which no other clause fixes the code.
fn reserved_error_code(call: &Call, reply: &mut Value) {
    if call.is_modern() {
        recode(reply, "no tool", -32050);
    }
}

/// The reply still follows, so that the call is not left unanswered.
fn cancels_tool_call(call: &Call, reply: &mut Value) {
    if call.is_modern() && call.method == "tools/call" && reply.get("result").is_some() {
        (call.out)(rpc::notification(
            "cancelled",
            json!({"requestId": call.id}),
        ));
    }
}
