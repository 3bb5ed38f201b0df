//! The rules of replies.

use serde_json::Value;

use super::asking::NEEDS_A_VISIT;
use super::basics::{ANY_RESULT, ERROR, INPUT_REQUIRED, LACKS_CAPABILITY, UNSUPPORTED_VERSION};
use super::methods::Method;
use super::tasks::CREATED;
use super::{Carrier, Message, Pending, Seen, Side, Watcher, key};
use crate::message::plain;
use crate::revision::{Revision, meta};

const MAY_ASK_FOR_INPUT: [&str; 3] = ["tools/call", "resources/read", "prompts/get"];
/// Where the result of a feature holds what it offers.
const OFFERS: [&str; 5] = [
    "/tools/0",
    "/resources/0",
    "/resourceTemplates/0",
    "/prompts/0",
    "/completion/values/0",
];

/// An unknown method, invalid parameters, and a capability that the request lacks.
const OF_A_READ_REQUEST: [i64; 3] = [-32601, -32602, -32021];

impl Watcher {
    pub(super) fn reply(&mut self, message: Message<'_>) -> Option<Seen> {
        let result = message.value.get("result");
        let error = message.value.get("error");
        match (result, error) {
            (Some(_), Some(error)) => {
                let what = "a reply has both `result` and `error`";
                let extra = if error.is_null() { "/error" } else { "/result" };
                self.breach(message, "MCP-ENVELOPE", what, extra);
            }
            (None, None) => {
                let what = "a reply has neither `result` nor `error`";
                self.breach(message, "MCP-ENVELOPE", what, "");
            }
            (Some(result), None) if !result.is_object() => {
                let what = "a reply's `result` is not an object";
                self.breach(message, "MCP-ENVELOPE", what, "/result");
            }
            (None, Some(_)) => self.error(message),
            (Some(_), None) => {}
        }
        let request = self.settle(message)?;
        if let Some(result @ Value::Object(_)) = result
            && error.is_none_or(Value::is_null)
        {
            self.learn(&request.method, result);
            self.result(message, &request, result);
        }
        let text = message.text.to_owned();
        Some(Seen::Reply(request.id, message.value.clone(), text))
    }

    /// Finds the request that a reply is for. One with a wrong id is still taken where that is
    /// plain, so that nobody waits in vain.
    fn settle(&mut self, message: Message<'_>) -> Option<Pending> {
        let id = &message.value["id"];
        let asker = self.party(message.from.other());
        let find = |wanted: &dyn Fn(&Pending) -> bool| asker.pending.iter().rposition(wanted);
        let exact = find(&|request| request.has_id(id));
        let is_repeat = asker.used_ids.contains(&key(id));
        let may_answer_notice = asker.has_notified && id.is_null();
        let meant = match message.carrier {
            Carrier::Response(id) | Carrier::Refusal(id) => find(&|request| request.has_id(id)),
            _ if is_repeat || may_answer_notice => None,
            _ => find(&|request| plain(&request.id) == plain(id))
                .or_else(|| find(&|request| !request.is_cancelled && !request.is_subscription())),
        };
        let request = exact.or(meant).map(|at| asker.pending.remove(at));
        asker.has_notified &= request.is_none();
        // A request that is refused by its status may not have been read, unless the code shows it.
        let code = message.value["error"]["code"].as_i64();
        let was_read = code.is_some_and(|code| OF_A_READ_REQUEST.contains(&code));
        let is_refusal = matches!(message.carrier, Carrier::Refusal(_));
        if exact.is_some() || is_refusal && id.is_null() && !(was_read && request.is_some()) {
            return request;
        }
        let mut rule = "MCP-REPLY-ID";
        let what = match &request {
            _ if is_refusal && !id.is_null() => {
                "the error in an HTTP refusal has an id that is neither the request's nor null"
            }
            Some(_) if id.is_null() => {
                "a reply's id is null or missing, though the request's could be read"
            }
            Some(request) if plain(&request.id) == plain(id) => {
                "a reply's id is of another type than the request's"
            }
            Some(_) => "a reply's id is not the request's",
            None if may_answer_notice => {
                rule = "MCP-NOTIFICATION";
                "a notification got a reply; any request shown was sent after it"
            }
            None if is_repeat => "a request got a second reply",
            None => "a reply came to no request",
        };
        self.garbled += usize::from(request.is_none());
        self.breach(message, rule, what, "/id");
        request
    }

    fn error(&mut self, message: Message<'_>) {
        self.fit(message, "error", ERROR, "a reply");
        if self.revision == Revision::November25 && message.value["error"]["code"] == -32042 {
            self.fit(message, "error", NEEDS_A_VISIT, "the error -32042");
        }
        if !self.revision.is_stateless() {
            return;
        }
        match message.value["error"]["code"].as_i64() {
            Some(-32021) => self.fit(message, "error", LACKS_CAPABILITY, "the error -32021"),
            Some(-32022) => self.fit(message, "error", UNSUPPORTED_VERSION, "the error -32022"),
            Some(code @ (-32002 | -32099..=-32023)) => {
                let what = format!("this revision has no error {code}");
                self.breach(message, "MCP-ERROR-CODES", what, "/error/code");
            }
            _ => {}
        }
    }

    fn learn(&mut self, method: &str, result: &Value) {
        if method == "initialize" {
            let agreed = result["protocolVersion"].as_str();
            let governing = agreed.and_then(Revision::governing);
            self.agreed = agreed.map(str::to_owned);
            self.revision = governing.unwrap_or(self.revision);
        }
        if matches!(method, "initialize" | "server/discover") {
            self.party(Side::Server).capabilities = result.get("capabilities").cloned();
        } else if method == "tools/list" {
            for tool in result["tools"].as_array().into_iter().flatten() {
                self.learn_tool(tool);
            }
        }
    }

    fn result(&mut self, message: Message<'_>, request: &Pending, result: &Value) {
        let Some(method) = Method::named(&request.method) else {
            return;
        };
        let name = method.name;
        let about = format!("the reply to `{name}`");
        self.fit(message, "result", ANY_RESULT, &about);
        if self.revision.is_stateless() && result["resultType"] == "input_required" {
            return self.input_required(message, request, &about);
        }
        if request.params.get("task").is_some() && result.get("task").is_some() {
            // Its progress goes on after this reply.
            let asker = self.party(message.from.other());
            asker
                .lasting_tokens
                .extend(request.progress_token().map(key));
            return self.fit(message, "result", CREATED, &about);
        }
        // Each task of a server is a call of a tool.
        let is_of_call = name == "tasks/result" && message.from == Side::Server;
        let call = Method::named("tools/call").filter(|_| is_of_call);
        self.fit(message, "result", call.unwrap_or(method).result, &about);
        if name == "roots/list" {
            self.roots(message, "/result");
        }
        // Before 2025-03-26, completion had no capability.
        let agreed = self.agreed.as_deref();
        let is_older = agreed.is_some_and(|agreed| Revision::named(agreed).is_none());
        let is_exempt = is_older && method.capability == "/completions";
        if let Some(offer) = OFFERS.iter().find(|offer| result.pointer(offer).is_some())
            && self.lacks(message.from, method.capability)
            && !is_exempt
        {
            let capability = &method.capability[1..];
            let what = format!("`{name}` is served, but `{capability}` was not declared");
            self.breach(message, "MCP-DECLARED", what, &format!("/result{offer}"));
        }
        if request.is_subscription() && !request.has_id(&result["_meta"][meta::SUBSCRIPTION]) {
            let what = format!("{about} does not name its subscription");
            self.breach(message, "MCP-SUBSCRIPTION", what, "/result/_meta");
        }
    }

    fn input_required(&mut self, message: Message<'_>, request: &Pending, about: &str) {
        self.fit(message, "result", INPUT_REQUIRED, about);
        let result = &message.value["result"];
        let declared = &request.params["_meta"][meta::CAPABILITIES];
        let mut inputs = result["inputRequests"].as_object().into_iter().flatten();
        let is_offered = |input: &Value| {
            let method = input["method"].as_str().and_then(Method::named);
            method.is_some_and(|method| {
                method.sender == Some(Side::Server) && declared.pointer(method.capability).is_some()
            })
        };
        for (name, input) in result["inputRequests"].as_object().into_iter().flatten() {
            let steps = ["result", "inputRequests", name, "params"];
            self.asked(
                message,
                input["method"].as_str().unwrap_or_default(),
                &steps,
            );
        }
        let mut pointer = "/result/resultType";
        let fault = if !MAY_ASK_FOR_INPUT.contains(&request.method.as_str()) {
            "is `input_required`, which this method may not give"
        } else if result.get("inputRequests").is_none() && result.get("requestState").is_none() {
            "is `input_required`, with neither `inputRequests` nor `requestState`"
        } else if !inputs.all(|(_, input)| is_offered(input)) {
            pointer = "/result/inputRequests";
            "asks for what the client did not declare"
        } else {
            return;
        };
        let what = format!("{about} {fault}");
        self.breach(message, "MCP-INPUT-REQUIRED", what, pointer);
    }
}
