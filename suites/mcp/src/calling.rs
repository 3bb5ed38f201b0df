//! Calls with valid arguments, which go only to the tools that the user has named.

use plumbline::suite::Stop;
use plumbline_http::Schema;
use plumbline_mcp_protocol::{Breach, Reply, Revision, Tool, meta};
use serde_json::{Map, Value, json};

use crate::arguments;
use crate::options::{self, FAILING, TOOL_OPTIONS};
use crate::probe::{Probe, TOOLS, Verdict, skip_unless};

const MOST_ROUNDS: usize = 5;
const TASK_LIFETIME_MS: u64 = 600_000;
/// These say that a request needs more of the client than it has.
pub(crate) const NEEDS_MORE: [i64; 2] = [-32021, -32042];

/// A tool that may be called.
#[derive(Clone)]
pub(crate) struct Named {
    pub tool: Tool,
    pub params: Value,
    /// The user gave no arguments, and it needs some.
    pub is_invented: bool,
    pub is_to_fail: bool,
}

/// A call, and what came of it.
#[derive(Clone)]
pub(crate) struct Made {
    pub named: Named,
    pub reply: Reply,
    pub text: String,
    pub notices: Vec<Value>,
    /// What the server asked of the client meanwhile.
    pub asked: Vec<Value>,
}

pub(crate) fn listed(probe: &mut Probe<'_, '_>) -> Result<Vec<Tool>, Stop> {
    probe.needs("tools")?;
    let tools = probe.listed(TOOLS)?;
    for tool in &tools {
        probe.line.watcher.learn_tool(tool);
    }
    Ok(tools.into_iter().map(Tool).collect())
}

pub(crate) fn needs_a_name(probe: &Probe<'_, '_>) -> Verdict {
    skip_unless(
        options::names_a_tool(probe.subject),
        "no tool may be called; name one with --allow-tool",
    )
}

/// The named tools among these, and the names of the others.
pub(crate) fn named_among(
    probe: &Probe<'_, '_>,
    tools: &[Tool],
) -> Result<(Vec<Named>, Vec<String>), Stop> {
    let mut named = Vec::new();
    let mut unlisted = Vec::new();
    for option in TOOL_OPTIONS {
        for (name, given) in options::allowed(probe.subject, option)? {
            // Of two tools with one name, either may run.
            let namesakes = tools.iter().filter(|tool| tool.name() == name);
            match namesakes.min_by_key(|tool| tool.is_read_only()) {
                Some(tool) => named.push(Named::of(tool, given, option == FAILING)?),
                None => unlisted.push(name),
            }
        }
    }
    Ok((named, unlisted))
}

/// The named tools that may be called again and again. None, if no tool is named.
pub(crate) fn read_only(probe: &mut Probe<'_, '_>) -> Result<Vec<Named>, Stop> {
    if !options::names_a_tool(probe.subject) || !probe.declares("tools") {
        return Ok(Vec::new());
    }
    let tools = listed(probe)?;
    let mut named = probe.remember("named", |probe| Ok(named_among(probe, &tools)?.0))?;
    named.retain(|named| named.tool.is_read_only());
    Ok(named)
}

impl Named {
    fn of(tool: &Tool, given: Option<Value>, is_to_fail: bool) -> Result<Self, Stop> {
        let name = tool.name();
        let not_called = |why: &str| {
            Stop::unverifiable(format!(
                "`{name}` was not called: {why}, as in --allow-tool '{name}={{…}}'"
            ))
        };
        let schema = &tool.0["inputSchema"];
        let invent = || {
            if tool.is_read_only() {
                arguments::plausible(schema)
            } else {
                json!({})
            }
        };
        let arguments = given.clone().unwrap_or_else(invent);
        if let Ok(Err(fault)) = Schema::new(schema).map(|schema| schema.check(&arguments)) {
            return Err(match given {
                None if !tool.is_read_only() => not_called(
                    "it is not marked read-only, so no arguments are invented for it; give some",
                ),
                _ => not_called(&format!(
                    "its arguments break its schema {fault}; give valid ones"
                )),
            });
        }
        Ok(Self {
            is_invented: given.is_none() && arguments != json!({}),
            params: json!({ "name": name, "arguments": arguments }),
            tool: tool.clone(),
            is_to_fail,
        })
    }

    /// What it says of being run as a task, if the server has tasks.
    pub fn task_support(&self, probe: &Probe<'_, '_>) -> Option<&str> {
        let has_tasks =
            probe.revision() == Revision::November25 && probe.declares("tasks/requests/tools/call");
        let support = self.tool.0["execution"]["taskSupport"].as_str();
        support.filter(|support| has_tasks && *support != "forbidden")
    }

    pub fn as_task(&self) -> Value {
        let mut params = self.params.clone();
        params["task"] = json!({ "ttl": TASK_LIFETIME_MS });
        params
    }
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

fn call_as_task(probe: &mut Probe<'_, '_>, named: &Named) -> Result<Reply, Stop> {
    let request = request(probe, &named.as_task());
    let created = probe.ask_as(&request)?;
    match created.result()["task"].get("taskId") {
        Some(id) => probe.ask("tasks/result", json!({ "taskId": id })),
        None => Ok(created),
    }
}

/// Calls again for as long as the server hands back state, or asks what the client can answer.
fn call_in_rounds(probe: &mut Probe<'_, '_>, first: &Value) -> Result<Reply, Stop> {
    let mut params = first.clone();
    for round in 1..=MOST_ROUNDS {
        let request = request(probe, &params);
        let reply = probe.ask_as(&request)?;
        let result = reply.result();
        let inputs = result["inputRequests"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let is_bare = probe.line.client.capabilities() == &json!({});
        let gives_up = !inputs.is_empty() && (is_bare || round == MOST_ROUNDS);
        if gives_up || inputs.is_empty() && result.get("requestState").is_none() {
            return Ok(reply);
        }
        params = first.clone();
        if let Some(state) = result.get("requestState") {
            params["requestState"] = state.clone();
        }
        let mut answers = Map::new();
        for (name, input) in inputs {
            answers.extend(
                probe
                    .line
                    .client
                    .result_for(&input)
                    .map(|answer| (name, answer)),
            );
            probe.line.requests.push(input);
        }
        if !answers.is_empty() {
            params["inputResponses"] = answers.into();
        }
    }
    Err(Stop::unverifiable(format!(
        "`tools/call` has not ended after {MOST_ROUNDS} rounds"
    )))
}

/// One call. In the stateless revision, it asks for the logs of this level.
pub(crate) fn make(
    probe: &mut Probe<'_, '_>,
    named: &Named,
    level: Option<&str>,
) -> Result<Made, Stop> {
    let notices = probe.line.notices.len();
    let requests = probe.line.requests.len();
    let mut params = named.params.clone();
    if let Some(level) = level.filter(|_| probe.revision().is_stateless()) {
        params["_meta"][meta::LOG_LEVEL] = level.into();
    }
    if !named.tool.is_read_only() {
        probe.pool.count_write(named.tool.name());
    }
    let reply = match named.task_support(probe) {
        Some("required") => call_as_task(probe, named)?,
        _ => call_in_rounds(probe, &params)?,
    };
    let notices = probe.line.notices[notices..].iter();
    Ok(Made {
        named: named.clone(),
        reply,
        text: probe.line.last_reply.clone(),
        notices: notices.map(|(_, notice)| notice.clone()).collect(),
        asked: probe.line.requests[requests..].to_vec(),
    })
}

pub(crate) fn set_level(probe: &mut Probe<'_, '_>, level: &str) -> Verdict {
    if probe.declares("logging") && !probe.revision().is_stateless() {
        probe.ask("logging/setLevel", json!({ "level": level }))?;
    }
    Ok(())
}

/// Each named read-only tool, called once in a run under each revision, with all logs asked for.
pub(crate) fn made(probe: &mut Probe<'_, '_>) -> Result<Vec<Made>, Stop> {
    let named = read_only(probe)?;
    if named.is_empty() {
        return Ok(Vec::new());
    }
    probe.remember("calls", |probe| {
        set_level(probe, "debug")?;
        let made = named.iter().map(|named| make(probe, named, Some("debug")));
        let made = made.collect::<Result<_, _>>()?;
        // What follows the last reply belongs to these calls.
        probe.catch_up().map(|()| made)
    })
}

/// Those of them that report no progress, and so are likely to take no time, as plain calls.
pub(crate) fn quick(probe: &mut Probe<'_, '_>) -> Result<Vec<Named>, Stop> {
    let mut made = made(probe)?;
    made.retain(|made| !made.has_progress() && made.named.task_support(probe) != Some("required"));
    Ok(made.into_iter().map(|made| made.named).collect())
}

impl Made {
    pub fn broke(&self, rule: &'static str, what: &str, pointer: &str) -> Verdict {
        let what = format!("`{}` {what}", self.named.tool.name());
        Err(Breach::new(rule, what, &self.text, pointer).stop())
    }

    pub fn is_complete(&self) -> bool {
        !self.reply.is_refusal() && self.reply.result()["resultType"] != "input_required"
    }

    pub fn has_progress(&self) -> bool {
        self.notices
            .iter()
            .any(|notice| notice["method"] == "notifications/progress")
    }

    pub fn has_asked(&self, method: &str) -> bool {
        self.asked.iter().any(|request| request["method"] == method)
    }

    /// Whether it asked the client for anything but a sign of life.
    pub fn has_asked_for_input(&self) -> bool {
        self.asked.iter().any(|request| request["method"] != "ping")
    }

    /// Whether it ended in a JSON-RPC error that does not say that the call could not begin.
    pub fn has_thrown(&self) -> bool {
        let code = self.reply.code();
        code.is_some_and(|code| code != -32602 && !NEEDS_MORE.contains(&code))
    }
}
