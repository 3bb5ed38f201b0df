//! Calls with valid arguments, which go only to the tools that the user has named.

use std::time::{Duration, Instant};

use plumbline::Json;
use plumbline::report::Status;
use plumbline::suite::Stop;

use plumbline_http::Schema;
use plumbline_mcp_protocol::{Breach, Reply, Tool, meta};
use serde_json::{Value, json};

use super::{messages, tools};
use crate::probe::{MOMENT, Probe, Verdict, broken, demand, items, skip_unless};
use crate::{arguments, options};

const MOST_ROUNDS: usize = 5;
const TRIES_TO_CANCEL: usize = 3;
/// A call that takes this long can be cancelled well before its end.
const SLOW: Duration = Duration::from_millis(250);

/// A tool that was called, and what came of it.
pub(crate) struct Made {
    pub tool: Tool,
    pub params: Value,
    reply: Reply,
    text: String,
    took: Duration,
    has_progress: bool,
}

/// Each named tool, with the parameters that call it.
pub(crate) fn named(probe: &mut Probe<'_, '_>) -> Result<Vec<(Tool, Value)>, Stop> {
    let allowed = options::allowed(probe.subject)?;
    skip_unless(
        !allowed.is_empty(),
        "no tool may be called; name one with --allow-tool",
    )?;
    let tools = tools::listed(probe)?;
    let one = |(name, given): options::Allowed| {
        let not_called =
            |why: String| Stop::unverifiable(format!("`{name}` was not called: {why}"));
        let tool = tools
            .iter()
            .find(|tool| tool.name() == name)
            .ok_or_else(|| not_called("the server does not list it".into()))?;
        let arguments = given.unwrap_or_else(|| arguments::plausible(&tool.0["inputSchema"]));
        let fault = Schema::new(&tool.0["inputSchema"])
            .ok()
            .and_then(|schema| schema.check(&arguments).err());
        fault.map_or(Ok(()), |fault| {
            Err(not_called(format!(
                "its arguments break its schema {fault}; give valid ones, as in --allow-tool '{name}={{…}}'"
            )))
        })?;
        Ok(json!([tool.0, { "name": name, "arguments": arguments }]))
    };
    let named = probe.remember("named", |_| allowed.into_iter().map(one).collect())?;
    Ok(items(&named)
        .iter()
        .map(|pair| (Tool(pair[0].clone()), pair[1].clone()))
        .collect())
}

/// A call that asks for progress.
pub(crate) fn request(probe: &mut Probe<'_, '_>, params: &Value) -> Value {
    let mut request = probe.line.request("tools/call", params.clone());
    let number = request["id"].as_u64().unwrap_or_default();
    // Both kinds of token, and neither like the id.
    request["params"]["_meta"]["progressToken"] = if number.is_multiple_of(2) {
        json!(number + 70_000)
    } else {
        json!(format!("token-{number}"))
    };
    request
}

/// Calls a tool, and again for as long as it hands back state and asks for nothing.
pub(crate) fn call(probe: &mut Probe<'_, '_>, params: &Value) -> Result<Reply, Stop> {
    let mut params = params.clone();
    for _ in 0..MOST_ROUNDS {
        let request = request(probe, &params);
        let reply = probe.ask_as(&request)?;
        match reply.result().get("requestState") {
            Some(state)
                if reply.result()["inputRequests"]
                    .as_object()
                    .is_none_or(|inputs| inputs.is_empty()) =>
            {
                params["requestState"] = state.clone()
            }
            _ => return Ok(reply),
        }
    }
    Err(Stop::unverifiable(format!(
        "`tools/call` has not ended after {MOST_ROUNDS} rounds"
    )))
}

/// Each named tool, called once in a run under each revision, with all logs asked for.
pub(crate) fn made(probe: &mut Probe<'_, '_>) -> Result<Vec<Made>, Stop> {
    let named = named(probe)?;
    let outcomes = probe.remember("calls", |probe| {
        if probe.declares("logging") && !probe.revision().is_stateless() {
            probe.ask("logging/setLevel", json!({ "level": "debug" }))?;
        }
        let one = |(_, params): &(Tool, Value)| {
            let (mut params, began, notices) =
                (params.clone(), Instant::now(), probe.line.notices.len());
            if probe.revision().is_stateless() {
                params["_meta"][meta::LOG_LEVEL] = "debug".into();
            }
            let reply = call(probe, &params)?;
            let has_progress = probe.line.notices[notices..]
                .iter()
                .any(|(_, notice)| notice["method"] == "notifications/progress");
            Ok(json!([
                reply.0,
                probe.line.last_reply,
                began.elapsed().as_millis() as u64,
                has_progress
            ]))
        };
        let outcomes = named.iter().map(one).collect::<Result<_, Stop>>()?;
        // What follows the last reply belongs to these calls.
        let request = probe.plain_request();
        probe.ask_as(&request).map(|_| outcomes)
    })?;
    let made = named
        .into_iter()
        .zip(items(&outcomes))
        .map(|((tool, params), outcome)| {
            let (reply, text, millis, has_progress) = serde_json::from_value(outcome.clone())?;
            Ok(Made {
                tool,
                params,
                reply: Reply(reply),
                text,
                took: Duration::from_millis(millis),
                has_progress,
            })
        });
    made.collect()
}

/// The parameters that call each named tool which takes no time to speak of. None, if no tool is named.
pub(crate) fn quick(probe: &mut Probe<'_, '_>) -> Result<Vec<Value>, Stop> {
    if probe.subject.option("allow-tool").is_none() || !probe.declares("tools") {
        return Ok(Vec::new());
    }
    let made = made(probe)?;
    let least = made.iter().map(|made| made.took).min().unwrap_or_default();
    Ok(made
        .into_iter()
        .filter(|made| made.took < least + SLOW)
        .map(|made| made.params)
        .collect())
}

impl Made {
    fn broke(&self, rule: &'static str, what: &str, pointer: &str) -> Verdict {
        Err(Breach::new(
            rule,
            format!("`{}` {what}", self.tool.name()),
            &self.text,
            pointer,
        )
        .stop())
    }

    fn is_complete(&self) -> bool {
        !self.reply.is_refusal() && self.reply.result()["resultType"] != "input_required"
    }
}

pub(crate) fn failure(probe: &mut Probe<'_, '_>) -> Verdict {
    let made = made(probe)?;
    // These say that the call did not begin.
    let is_while_running = |made: &&Made| {
        made.reply
            .code()
            .is_some_and(|code| ![-32602, -32042, -32021].contains(&code))
    };
    match made.iter().find(is_while_running) {
        Some(made) => made.broke(
            "MCP-TOOL-FAILURE",
            "failed with a JSON-RPC error, and not with `isError`",
            "/error",
        ),
        None => skip_unless(
            made.iter()
                .any(|made| made.reply.result()["isError"] == true),
            "no tool named with --allow-tool failed",
        ),
    }
}

pub(crate) fn output(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut made = made(probe)?;
    made.retain(|made| made.tool.0.get("outputSchema").is_some());
    skip_unless(
        !made.is_empty(),
        "no tool named with --allow-tool has an output schema",
    )?;
    for made in made.iter().filter(|made| made.is_complete()) {
        let Some(content) = made.reply.result().get("structuredContent") else {
            return made.broke(
                "MCP-OUTPUT",
                "has an output schema, but gave no `structuredContent`",
                "/result",
            );
        };
        // One that cannot be compiled, as with a `$ref` to the network, says nothing here.
        let Ok(schema) = Schema::new(&made.tool.0["outputSchema"]) else {
            continue;
        };
        if let (Err(fault), Some(place)) = (schema.check(content), schema.place_of_fault(content)) {
            return made.broke(
                "MCP-OUTPUT",
                &format!("breaks its output schema: {fault}"),
                &format!("/result/structuredContent{place}"),
            );
        }
    }
    let refused = || {
        Stop::unverifiable(format!(
            "`{}` refused its arguments; give others, as in --allow-tool 'NAME={{…}}'",
            made[0].tool.name()
        ))
    };
    made.iter()
        .any(Made::is_complete)
        .then_some(())
        .ok_or_else(refused)
}

pub(crate) fn text_copy(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut made = made(probe)?;
    made.retain(|made| {
        made.is_complete() && made.reply.result().get("structuredContent").is_some()
    });
    skip_unless(
        !made.is_empty(),
        "no tool named with --allow-tool gave structured content",
    )?;
    made.iter().try_for_each(|made| {
        let whole = Json::read(&made.text)?;
        let content = whole.pointer("/result/structuredContent");
        let is_copy = |text| {
            Json::read(text).is_ok_and(|copy| content.is_some_and(|content| content.is_same(&copy)))
        };
        match made.reply.texts().any(is_copy) {
            true => Ok(()),
            false => made.broke(
                "MCP-TEXT-COPY",
                "has no text block that is its structured content",
                "/result/content",
            ),
        }
    })
}

/// The watcher judges each report.
pub(crate) fn progress(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        made(probe)?.iter().any(|made| made.has_progress),
        "no tool named with --allow-tool reported progress",
    )
}

fn cancellation(id: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id, "reason": "a test" } })
}

pub(crate) fn cancel_request(probe: &mut Probe<'_, '_>, request: &Value) -> Verdict {
    probe
        .line
        .notify(&cancellation(request["id"].clone()))
        .map(drop)
}

pub(crate) fn cancel(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        !probe.line.is_http() || probe.line.session().is_some(),
        "the server keeps no sessions",
    )?;
    let began = Instant::now();
    let plain = probe.plain_request();
    let round_trip = probe.ask_as(&plain).map(|_| began.elapsed())?;
    // A tool that reports progress takes a while on any machine.
    let margin = |made: &Made| {
        if made.has_progress {
            Duration::ZERO
        } else {
            round_trip * 4
        }
    };
    let slowest = made(probe)?
        .into_iter()
        .filter(|made| made.took >= SLOW + margin(made))
        .max_by_key(|made| (made.has_progress, made.took));
    let slowest = slowest.ok_or_else(|| {
        Stop::skip("no tool named with --allow-tool takes long enough to be cancelled")
    })?;
    // On a busy machine a reply may cross its cancellation, which shows nothing.
    for _ in 1..TRIES_TO_CANCEL {
        match cancel_once(probe, &slowest) {
            Err(stop) if stop.status() == Status::Skip => {}
            verdict => return verdict,
        }
    }
    cancel_once(probe, &slowest)
}

fn cancel_once(probe: &mut Probe<'_, '_>, slowest: &Made) -> Verdict {
    let request = self::request(probe, &slowest.params);
    let began = Instant::now();
    let sent = probe.line.say(&request);
    probe
        .line
        .listen(MOMENT / 2, |line| line.has_reply_to(&sent))?;
    cancel_request(probe, &request)?;
    // A reply that was due anyway may have crossed the cancellation.
    let was_in_time = began.elapsed() < slowest.took * 2 / 3;
    let is_quick_now = probe
        .line
        .listen(MOMENT / 2, |line| line.has_reply_to(&sent))?;
    probe
        .line
        .listen(slowest.took + MOMENT * 4, |line| line.has_reply_to(&sent))?;
    // A POST whose request is cancelled may end in any way.
    probe
        .line
        .watcher
        .breaches
        .retain(|breach| breach.rule != "MCP-HTTP-CONTENT-TYPE");
    let Some(reply) = probe.line.take_reply(&request["id"]) else {
        return Ok(());
    };
    skip_unless(
        was_in_time && (!is_quick_now || reply.is_refusal()),
        "the call ended before it could be cancelled",
    )?;
    let rule = if probe.revision().is_stateless() {
        "MCP-CANCEL-SILENCE"
    } else {
        "MCP-CANCEL"
    };
    Err(broken(
        rule,
        "a call that was cancelled still got a reply",
        &reply.0,
        "/id",
    ))
}

pub(crate) fn cancel_ignored(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        !(probe.line.is_http() && probe.revision().is_stateless()),
        "over HTTP, this revision cancels by closing the stream",
    )?;
    let (finished, coming) = (probe.plain_request(), probe.plain_request());
    probe.ask_as(&finished)?;
    let malformed = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": {} });
    for (message, is_sound) in [
        (cancellation(finished["id"].clone()), true),
        (cancellation(coming["id"].clone()), true),
        (malformed, false),
    ] {
        let status = messages::notify(probe, &message, "MCP-CANCEL-IGNORED")?.unwrap_or(202);
        demand(
            status < if is_sound { 400 } else { 500 },
            "MCP-CANCEL-IGNORED",
            format!("a stray cancellation got the status {status}"),
        )?;
    }
    let sent = probe.line.say(&coming);
    probe.line.listen(crate::probe::PATIENCE, |line| {
        line.has_reply_to(&sent) || line.is_http() && line.is_over(&sent)
    })?;
    let reply = if probe.line.is_http() && probe.line.is_over(&sent) {
        probe.line.answer_to(&sent)?.reply
    } else {
        probe.line.take_reply(&coming["id"])
    };
    let what = "a request was not served, once its id had been cancelled before it was sent";
    demand(
        reply.is_some_and(|reply| reply.error().is_none() || probe.line.watcher.agreed.is_none()),
        "MCP-CANCEL-IGNORED",
        what,
    )
}
