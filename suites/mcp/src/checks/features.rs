//! Resources, prompts and completion. The watcher judges what comes back.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Breach, Revision, plain};
use serde_json::json;

use crate::calling::NEEDS_MORE;
use crate::probe::{PROMPTS, Probe, RESOURCES, TEMPLATES, Verdict, skip_unless};
use crate::reading::{self, Asked, required, sample, with_arguments};

const NO_SUCH_PROMPT: &str = "plumbline_no_such_prompt";
const NO_SUCH_RESOURCE: &str = "plumbline-no-such-resource";
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

/// The error that an item got, unless it only needs more of the client.
fn error_of(asked: &Asked) -> Option<i64> {
    asked.reply.code().filter(|code| !NEEDS_MORE.contains(code))
}

fn refused(rule: &'static str, what: String, asked: &Asked) -> Verdict {
    Err(Breach::new(rule, what, &asked.text, "/error").stop())
}

pub(crate) fn resources(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("resources")?;
    probe.pages(TEMPLATES)?;
    reading::instances(probe)?;
    let read = reading::resources(probe)?;
    Stop::all(read.iter().filter_map(|asked| {
        let code = error_of(asked)?;
        let what = format!(
            "the listed resource {} got the error {code}",
            asked.params["uri"]
        );
        Some(refused("MCP-SERVED", what, asked))
    }))
}

/// Under a scheme of its own, so that no template of the server's can match it.
pub(crate) fn missing_resource(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("resources")?;
    let (code, rule) = if probe.revision().is_stateless() {
        (-32602, "MCP-RESOURCE-UNKNOWN")
    } else {
        (-32002, "MCP-RESOURCE-MISSING")
    };
    let reply = probe.ask(
        "resources/read",
        json!({ "uri": format!("plumbline://{NO_SUCH_RESOURCE}") }),
    )?;
    probe.demand_code(&reply, code, rule, "a resource that does not exist")
}

/// A prompt may refuse an argument that was invented for it, but then it has not been seen to work.
pub(crate) fn prompts(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("prompts")?;
    let got = reading::prompts(probe)?;
    Stop::all(got.iter().filter_map(|asked| {
        let code = error_of(asked)?;
        let prompt = format!(
            "the listed prompt {} got the error {code}",
            asked.params["name"]
        );
        match code {
            _ if asked.params["arguments"] == json!({}) || code == METHOD_NOT_FOUND => {
                Some(refused("MCP-SERVED", prompt, asked))
            }
            INVALID_PARAMS => None,
            _ => {
                let what =
                    format!("{prompt}, which is neither a result nor a refusal of its arguments");
                Some(refused("MCP-PROMPT-ERRORS", what, asked))
            }
        }
    }))?;
    let has_worked = got.is_empty() || got.iter().any(|asked| asked.reply.error().is_none());
    skip_unless(
        has_worked,
        "each prompt refused the arguments that were invented for it",
    )
}

pub(crate) fn prompt_errors(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("prompts")?;
    let reply = probe.ask("prompts/get", json!({ "name": NO_SUCH_PROMPT }))?;
    probe.demand_code(
        &reply,
        -32602,
        "MCP-PROMPT-ERRORS",
        "a prompt that is not listed",
    )?;
    let completions = reading::completions(probe)?;
    for prompt in sample(probe.listed(PROMPTS)?) {
        let Some(first) = required(&prompt).next() else {
            continue;
        };
        let reply = probe.ask(
            "prompts/get",
            with_arguments(&prompt, required(&prompt).skip(1), &completions),
        )?;
        probe.demand_code(
            &reply,
            -32602,
            "MCP-PROMPT-ERRORS",
            &format!("the prompt {} with no `{first}`", prompt["name"]),
        )?;
    }
    Ok(())
}

pub(crate) fn completion(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("completions")?;
    let completions = reading::completions(probe)?;
    skip_unless(
        completions
            .iter()
            .any(|asked| asked.reply.error().is_none()),
        "the server completes no argument of what it lists",
    )
}

/// Uses each declared capability that no list stands for.
pub(crate) fn capabilities_served(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut uses = Vec::new();
    let argument = json!({ "name": "name", "value": "" });
    let completion = reading::completions(probe)?
        .into_iter()
        .next()
        .map(|asked| asked.params);
    let of_nothing =
        json!({ "ref": { "type": "ref/prompt", "name": NO_SUCH_PROMPT }, "argument": argument });
    uses.push((
        "completions",
        "completion/complete",
        completion.is_some(),
        completion.unwrap_or(of_nothing),
    ));
    if !probe.revision().is_stateless() {
        uses.push((
            "logging",
            "logging/setLevel",
            true,
            json!({ "level": "debug" }),
        ));
        if let Some(resource) = probe.listed(RESOURCES)?.first() {
            for method in ["resources/subscribe", "resources/unsubscribe"] {
                uses.push((
                    "resources/subscribe",
                    method,
                    false,
                    json!({ "uri": plain(&resource["uri"]) }),
                ));
            }
        }
    }
    if probe.revision() == Revision::November25 {
        uses.push(("tasks/list", "tasks/list", true, json!({})));
        uses.push((
            "tasks/cancel",
            "tasks/cancel",
            false,
            json!({ "taskId": "plumbline-no-such-task" }),
        ));
    }
    uses.retain(|(capability, ..)| probe.declares(capability));
    skip_unless(!uses.is_empty(), "the server declares nothing but lists")?;
    let mut verdicts = Vec::new();
    for (capability, method, is_valid, params) in uses {
        if let Some(code) = probe.ask(method, params)?.code() {
            let what = format!("`{capability}` is declared, but `{method}` got the error {code}");
            let is_served = code != METHOD_NOT_FOUND && (!is_valid || code == INVALID_PARAMS);
            verdicts.push(probe.demand(is_served, "MCP-CAPABILITY-SERVED", what, "/error"));
        }
    }
    Stop::all(verdicts)
}
