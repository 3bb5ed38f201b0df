//! Reads what a server lists, once in a run: its resources, its prompts and their completions.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::Reply;
use serde_json::{Value, json};

use crate::probe::{PROMPTS, Probe, RESOURCES, TEMPLATES, items};

/// Of a longer list, the first and the last are tried.
const MOST_TRIED: usize = 40;

#[derive(Clone)]
pub(crate) struct Asked {
    pub params: Value,
    pub reply: Reply,
    pub text: String,
}

pub(crate) fn sample<T>(mut all: Vec<T>) -> Vec<T> {
    if all.len() > MOST_TRIED {
        all.drain(MOST_TRIED / 2..all.len() - MOST_TRIED / 2);
    }
    all
}

fn ask_each(
    probe: &mut Probe<'_, '_>,
    name: &'static str,
    method: &str,
    all: Vec<Value>,
) -> Result<Vec<Asked>, Stop> {
    probe.remember(name, |probe| {
        let mut asked = Vec::new();
        for params in sample(all) {
            let reply = probe.ask(method, params.clone())?;
            let text = probe.line.last_reply.clone();
            asked.push(Asked {
                params,
                reply,
                text,
            });
        }
        Ok(asked)
    })
}

pub(crate) fn resources(probe: &mut Probe<'_, '_>) -> Result<Vec<Asked>, Stop> {
    let listed = probe.listed(RESOURCES)?;
    let uris = listed
        .iter()
        .map(|resource| json!({ "uri": resource["uri"] }));
    ask_each(probe, "resources", "resources/read", uris.collect())
}

/// For each template with one plain variable: the resource that its first completion names.
pub(crate) fn instances(probe: &mut Probe<'_, '_>) -> Result<Vec<(String, Asked)>, Stop> {
    let mut templates = Vec::new();
    let mut uris = Vec::new();
    for asked in completions(probe)? {
        let (Some(template), Some(value)) =
            (asked.params["ref"]["uri"].as_str(), first_value(&asked))
        else {
            continue;
        };
        let name = asked.params["argument"]["name"]
            .as_str()
            .unwrap_or_default();
        let uri = template.replace(&format!("{{{name}}}"), &plumbline::text::url_segment(value));
        if !uri.contains('{') {
            templates.push(template.to_owned());
            uris.push(json!({ "uri": uri }));
        }
    }
    let asked = ask_each(probe, "instances", "resources/read", uris)?;
    Ok(templates.into_iter().zip(asked).collect())
}

pub(crate) fn first_value(completion: &Asked) -> Option<&str> {
    completion.reply.result()["completion"]["values"][0].as_str()
}

pub(crate) fn required(prompt: &Value) -> impl Iterator<Item = &str> {
    let arguments = items(&prompt["arguments"]).iter();
    let required = arguments.filter(|argument| argument["required"] == true);
    required.filter_map(|argument| argument["name"].as_str())
}

/// An argument gets its first completion, or else a digit, which is both a text and a number.
pub(crate) fn with_arguments<'n>(
    prompt: &Value,
    names: impl Iterator<Item = &'n str>,
    completions: &[Asked],
) -> Value {
    let value = |name: &str| {
        let is_its_own = |asked: &&Asked| {
            asked.params["ref"]["name"] == prompt["name"]
                && asked.params["argument"]["name"] == name
        };
        completions
            .iter()
            .find(is_its_own)
            .and_then(first_value)
            .unwrap_or("1")
    };
    let arguments: Value = names.map(|name| (name, value(name))).collect();
    json!({ "name": prompt["name"], "arguments": arguments })
}

pub(crate) fn prompts(probe: &mut Probe<'_, '_>) -> Result<Vec<Asked>, Stop> {
    let completions = completions(probe)?;
    let listed = probe.listed(PROMPTS)?;
    let all = listed
        .iter()
        .map(|prompt| with_arguments(prompt, required(prompt), &completions));
    ask_each(probe, "prompts", "prompts/get", all.collect())
}

/// Those of each argument of a prompt or a template, whether or not the server declares any.
pub(crate) fn completions(probe: &mut Probe<'_, '_>) -> Result<Vec<Asked>, Stop> {
    let of = |reference: &Value, name: &str| json!({ "ref": reference, "argument": { "name": name, "value": "" } });
    let mut all = Vec::new();
    for prompt in probe.listed(PROMPTS)? {
        let reference = json!({ "type": "ref/prompt", "name": prompt["name"] });
        let names = items(&prompt["arguments"])
            .iter()
            .filter_map(|argument| argument["name"].as_str());
        all.extend(names.map(|name| of(&reference, name)));
    }
    for template in probe.listed(TEMPLATES)? {
        let template = template["uriTemplate"].as_str().unwrap_or_default();
        let reference = json!({ "type": "ref/resource", "uri": template });
        let expressions = template
            .split('{')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        for name in expressions.flat_map(|inside| inside.split(',')) {
            all.push(of(
                &reference,
                name.trim_matches(|edge: char| !edge.is_alphanumeric()),
            ));
        }
    }
    ask_each(probe, "completions", "completion/complete", all)
}
