//! The rules of replies.

use crate::message::plain;
use serde_json::Value;

use super::methods::{
    ANY_RESULT, ERROR, INPUT_REQUIRED, LACKS_CAPABILITY, Method, UNSUPPORTED_VERSION,
};
use super::{Carrier, Message, Pending, Seen, Side, Watcher, key};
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

impl Watcher {
    pub(super) fn reply(&mut self, message: Message<'_>) -> Option<Seen> {
        let (result, error) = (message.value.get("result"), message.value.get("error"));
        match (result, error) {
            (Some(_), Some(error)) => {
                let extra = if error.is_null() { "/error" } else { "/result" };
                self.breach(
                    message,
                    "MCP-ENVELOPE",
                    "a reply has both `result` and `error`",
                    extra,
                );
            }
            (None, None) => self.breach(
                message,
                "MCP-ENVELOPE",
                "a reply has neither `result` nor `error`",
                "",
            ),
            (Some(result), None) if !result.is_object() => {
                self.breach(
                    message,
                    "MCP-ENVELOPE",
                    "a reply's `result` is not an object",
                    "/result",
                );
            }
            (None, Some(_)) => self.error(message),
            (Some(_), None) => {}
        }
        let request = self.settle(message)?;
        if let Some(result) =
            result.filter(|result| result.is_object() && error.is_none_or(Value::is_null))
        {
            self.learn(&request.method, result);
            self.result(message, &request, result);
        }
        Some(Seen::Reply(
            request.id,
            message.value.clone(),
            message.text.to_owned(),
        ))
    }

    /// Finds the request that a reply is for. One with a wrong id is still taken where that is plain, so that nobody waits in vain.
    fn settle(&mut self, message: Message<'_>) -> Option<Pending> {
        let (id, asker) = (&message.value["id"], self.party(message.from.other()));
        let find = |wanted: &dyn Fn(&Pending) -> bool| asker.pending.iter().rposition(wanted);
        let exact = find(&|request| key(&request.id) == key(id));
        let (is_repeat, may_answer_notice) = (
            asker.used_ids.contains(&key(id)),
            asker.has_notified && id.is_null(),
        );
        let meant = match message.carrier {
            Carrier::Response(asked) | Carrier::Refusal(asked) => {
                find(&|request| key(&request.id) == key(asked))
            }
            _ if is_repeat || may_answer_notice => None,
            _ => find(&|request| plain(&request.id) == plain(id)).or_else(|| {
                find(&|request| !request.is_cancelled && request.method != "subscriptions/listen")
            }),
        };
        let request = exact.or(meant).map(|at| asker.pending.remove(at));
        asker.has_notified &= request.is_none();
        let (rule, what) = match &request {
            _ if exact.is_some() || matches!(message.carrier, Carrier::Refusal(_)) => {
                return request;
            }
            Some(_) if id.is_null() => (
                "MCP-REPLY-ID",
                "a reply's id is null or missing, though the request's could be read",
            ),
            Some(request) if plain(&request.id) == plain(id) => (
                "MCP-REPLY-ID",
                "a reply's id is of another type than the request's",
            ),
            Some(_) => ("MCP-REPLY-ID", "a reply's id is not the request's"),
            None if may_answer_notice => (
                "MCP-NOTIFICATION",
                "a notification got a reply; any request shown was sent after it",
            ),
            None if is_repeat => ("MCP-REPLY-ID", "a request got a second reply"),
            None => ("MCP-REPLY-ID", "a reply came to no request"),
        };
        self.garbled += usize::from(request.is_none());
        self.breach(message, rule, what, "/id");
        request
    }

    fn error(&mut self, message: Message<'_>) {
        self.fit(message, ("error", ERROR), "MCP-ENVELOPE", "a reply");
        match message.value["error"]["code"]
            .as_i64()
            .filter(|_| self.revision.is_stateless())
        {
            Some(-32021) => self.fit(
                message,
                ("error", LACKS_CAPABILITY),
                "MCP-SHAPE",
                "the error -32021",
            ),
            Some(-32022) => self.fit(
                message,
                ("error", UNSUPPORTED_VERSION),
                "MCP-SHAPE",
                "the error -32022",
            ),
            Some(code @ (-32002 | -32099..=-32023)) => {
                self.breach(
                    message,
                    "MCP-ERROR-CODES",
                    format!("this revision has no error {code}"),
                    "/error/code",
                );
            }
            _ => {}
        }
    }

    fn learn(&mut self, method: &str, result: &Value) {
        if method == "initialize" {
            self.agreed = result["protocolVersion"].as_str().map(str::to_owned);
            self.revision = self
                .agreed
                .as_deref()
                .and_then(Revision::governing)
                .unwrap_or(self.revision);
        }
        match method {
            "initialize" | "server/discover" => {
                self.party(Side::Server).capabilities = result.get("capabilities").cloned()
            }
            "tools/list" => result["tools"]
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|tool| self.learn_tool(tool)),
            _ => {}
        }
    }

    fn result(&mut self, message: Message<'_>, request: &Pending, result: &Value) {
        let Some(method) = Method::named(&request.method) else {
            return;
        };
        let about = format!("the reply to `{}`", method.name);
        self.fit(message, ("result", ANY_RESULT), "MCP-SHAPE", &about);
        if self.revision.is_stateless() && result["resultType"] == "input_required" {
            return self.input_required(message, request, &about);
        }
        self.fit(message, ("result", method.result), "MCP-SHAPE", &about);
        // Before 2025-03-26, completion had no capability.
        let is_older = self
            .agreed
            .as_deref()
            .is_some_and(|agreed| Revision::named(agreed).is_none());
        let is_exempt = is_older && method.capability == "/completions";
        let offer = OFFERS.iter().find(|offer| result.pointer(offer).is_some());
        if let Some(offer) =
            offer.filter(|_| self.lacks(message.from, method.capability) && !is_exempt)
        {
            let what = format!(
                "`{}` is served, but `{}` was not declared",
                method.name,
                &method.capability[1..]
            );
            self.breach(message, "MCP-DECLARED", what, &format!("/result{offer}"));
        }
        if method.name == "subscriptions/listen"
            && key(&result["_meta"][meta::SUBSCRIPTION]) != key(&request.id)
        {
            self.breach(
                message,
                "MCP-SUBSCRIPTION",
                format!("{about} does not name its subscription"),
                "/result/_meta",
            );
        }
    }

    fn input_required(&mut self, message: Message<'_>, request: &Pending, about: &str) {
        self.fit(message, ("result", INPUT_REQUIRED), "MCP-SHAPE", about);
        let (result, declared) = (
            &message.value["result"],
            &request.params["_meta"][meta::CAPABILITIES],
        );
        let mut inputs = result["inputRequests"].as_object().into_iter().flatten();
        let is_offered = |input: &Value| {
            let method = input["method"]
                .as_str()
                .and_then(Method::named)
                .filter(|method| method.sender == Some(Side::Server));
            method.is_some_and(|method| declared.pointer(method.capability).is_some())
        };
        let (what, member) = if !MAY_ASK_FOR_INPUT.contains(&request.method.as_str()) {
            (
                "is `input_required`, which this method may not give",
                "resultType",
            )
        } else if result
            .get("inputRequests")
            .or(result.get("requestState"))
            .is_none()
        {
            (
                "is `input_required`, with neither `inputRequests` nor `requestState`",
                "resultType",
            )
        } else if !inputs.all(|(_, input)| is_offered(input)) {
            ("asks for what the client did not declare", "inputRequests")
        } else {
            return;
        };
        self.breach(
            message,
            "MCP-INPUT-REQUIRED",
            format!("{about} {what}"),
            &format!("/result/{member}"),
        );
    }
}
