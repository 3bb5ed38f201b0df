//! Resources, prompts, completion and logging. The watcher judges what comes back.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::meta;
use serde_json::{Value, json};

use crate::probe::{PROMPTS, Probe, RESOURCES, TEMPLATES, Verdict, items, skip_unless};

/// Of a longer list, the first and the last are tried.
const MOST_TRIED: usize = 40;
const NO_SUCH_PROMPT: &str = "plumbline_no_such_prompt";
const NO_SUCH_RESOURCE: &str = "plumbline-no-such-resource";

fn sample(mut all: Vec<Value>) -> Vec<Value> {
    if all.len() > MOST_TRIED {
        all.drain(MOST_TRIED / 2..all.len() - MOST_TRIED / 2);
    }
    all
}

/// Asks about each listed item. One may be refused, but the method must be there.
fn ask_each(probe: &mut Probe<'_, '_>, method: &'static str, asked: Vec<Value>) -> Verdict {
    let ask_all = |probe: &mut Probe<'_, '_>| {
        for params in sample(asked) {
            let is_served = probe.ask(method, params)?.code() != Some(-32601);
            probe.demand(
                is_served,
                "MCP-SERVED",
                format!("`{method}` is not served, though its items are listed"),
                "/error/code",
            )?;
        }
        Ok(Value::Null)
    };
    probe.remember(method, ask_all).map(drop)
}

pub(crate) fn resources(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("resources")?;
    probe.pages(TEMPLATES)?;
    let uris = probe
        .listed(RESOURCES)?
        .iter()
        .map(|resource| json!({ "uri": resource["uri"] }))
        .collect();
    ask_each(probe, "resources/read", uris)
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

fn required(prompt: &Value) -> impl Iterator<Item = &str> {
    items(&prompt["arguments"])
        .iter()
        .filter(|argument| argument["required"] == true)
        .filter_map(|argument| argument["name"].as_str())
}

/// A digit is taken both where a text is due and where a number is.
fn with_arguments<'n>(prompt: &Value, names: impl Iterator<Item = &'n str>) -> Value {
    json!({ "name": prompt["name"], "arguments": names.map(|name| (name, "1")).collect::<Value>() })
}

pub(crate) fn prompts(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("prompts")?;
    let asked = probe
        .listed(PROMPTS)?
        .iter()
        .map(|prompt| with_arguments(prompt, required(prompt)))
        .collect();
    ask_each(probe, "prompts/get", asked)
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
    for prompt in sample(probe.listed(PROMPTS)?) {
        let Some(first) = required(&prompt).next() else {
            continue;
        };
        let reply = probe.ask(
            "prompts/get",
            with_arguments(&prompt, required(&prompt).skip(1)),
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

/// Asks for the completions of each argument of a prompt or a template, and says whether any were given.
pub(crate) fn complete_each(probe: &mut Probe<'_, '_>) -> Result<bool, Stop> {
    let (mut asked, of) = (
        Vec::new(),
        |reference: Value, name: &str| json!({ "ref": reference, "argument": { "name": name, "value": "" } }),
    );
    for prompt in probe.listed(PROMPTS)? {
        let names = items(&prompt["arguments"])
            .iter()
            .filter_map(|argument| argument["name"].as_str());
        asked.extend(names.map(|name| {
            of(
                json!({ "type": "ref/prompt", "name": prompt["name"] }),
                name,
            )
        }));
    }
    for template in probe
        .listed(TEMPLATES)?
        .iter()
        .filter_map(|template| template["uriTemplate"].as_str())
    {
        let expressions = template
            .split('{')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        let names = expressions
            .flat_map(|inside| inside.split(','))
            .map(|name| name.trim_matches(|edge: char| !edge.is_alphanumeric()));
        asked
            .extend(names.map(|name| of(json!({ "type": "ref/resource", "uri": template }), name)));
    }
    let ask_all = |probe: &mut Probe<'_, '_>| {
        let mut any = false;
        for params in sample(asked) {
            any |= probe.ask("completion/complete", params)?.error().is_none();
        }
        Ok(any.into())
    };
    Ok(probe.remember("completion/complete", ask_all)? == true)
}

pub(crate) fn completion(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("completions")?;
    skip_unless(
        complete_each(probe)?,
        "the server completes no argument of what it lists",
    )
}

pub(crate) fn log_level(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("logging")?;
    let mut ask = |level: &str| match probe.revision().is_stateless() {
        true => probe.ask("tools/list", json!({ "_meta": { meta::LOG_LEVEL: level } })),
        false => probe.ask("logging/setLevel", json!({ "level": level })),
    };
    let (_, reply) = (ask("debug")?, ask("plumbline")?);
    skip_unless(
        probe.declares("tools") || !probe.revision().is_stateless(),
        "the server does not declare the capability `tools`",
    )?;
    probe.demand_code(
        &reply,
        -32602,
        "MCP-LOG-LEVEL",
        "an unknown level of logging",
    )
}
