//! Holds a server to what it offered when its baseline was blessed.

use std::collections::BTreeSet;

use plumbline::suite::{Stop, Subject, Terms};
use plumbline_mcp_protocol::{Reply, Tool, plain};
use serde_json::{Value, json};

use crate::calling::Made;
use crate::client::ROOTS;
use crate::narrowing::{Way, breaks, outline};
use crate::outing::outing;
use crate::probe::{PROMPTS, Probe, RESOURCES, TEMPLATES, TOOLS, Verdict, demand, items};
use crate::reading::{self, Asked};

/// Compares the blessed terms that `applies` to, and gives `None` if none was blessed.
pub(super) fn hold_to(
    subject: &Subject<'_>,
    terms: &Terms,
    rule: &'static str,
    applies: impl Fn(&str) -> bool,
) -> Option<Verdict> {
    let mut changes = Vec::new();
    for (name, old) in subject
        .offer_terms(terms)?
        .iter()
        .filter(|(name, _)| applies(name))
    {
        match terms.get(name) {
            Some(new) => changes.extend(
                changes_in(old, new)
                    .iter()
                    .map(|change| format!("{name}: {change}")),
            ),
            None => changes.push(format!("{name} is gone")),
        }
    }
    Some(Stop::all(
        changes
            .into_iter()
            .map(|change| demand(false, rule, change)),
    ))
}

fn hold_to_contract(
    probe: &Probe<'_, '_>,
    terms: &Terms,
    applies: impl Fn(&str) -> bool,
) -> Verdict {
    let unblessed = || {
        Err(Stop::skip(
            "no baseline holds the server's contract; --bless records it",
        ))
    };
    hold_to(probe.subject, terms, "MCP-CONTRACT", applies).unwrap_or_else(unblessed)
}

/// A list may grow. Null stands for what was not looked at.
fn changes_in(old: &Value, new: &Value) -> Vec<String> {
    let mut changes = Vec::new();
    for (key, was) in old.as_object().into_iter().flatten() {
        match (key.as_str(), was, new.get(key)) {
            (_, Value::Null, _) | (_, _, Some(Value::Null)) => {}
            (_, _, None) => changes.push(format!("its {key} is gone")),
            ("input", _, Some(is)) => changes.extend(breaks(was, is, Way::In, "")),
            ("output", _, Some(is)) => changes.extend(breaks(was, is, Way::Out, "")),
            (_, Value::Array(all), Some(is)) => {
                let lost = all.iter().filter(|one| !items(is).contains(one));
                changes.extend(lost.map(|one| format!("no longer {key} {}", plain(one))));
            }
            (_, _, Some(is)) => {
                changes.extend((was != is).then(|| format!("its {key} was {was}, and is {is}")))
            }
        }
    }
    changes
}

/// The path of each member that is an object or is true.
fn declared(capabilities: &Value, above: &str, paths: &mut Vec<String>) {
    for (name, value) in capabilities.as_object().into_iter().flatten() {
        if value.is_object() || *value == true {
            paths.push(format!("{above}{name}"));
            declared(value, &format!("{above}{name}."), paths);
        }
    }
}

fn of_tool(tool: &Tool) -> Value {
    let hints = tool.0["annotations"].as_object().into_iter().flatten();
    let marks: Vec<_> = hints
        .filter(|(_, hint)| **hint == true)
        .map(|(name, _)| name)
        .collect();
    let mut term = json!({ "input": outline(&tool.0["inputSchema"]), "is marked": marks });
    if let Some(schema) = tool.0.get("outputSchema") {
        term["output"] = outline(schema);
    }
    term["need of a task"] = (tool.0["execution"]["taskSupport"] == "required").into();
    term
}

fn gave(reply: &Reply, member: &str, describe: impl Fn(&Value) -> Vec<String>) -> Value {
    let kinds: BTreeSet<_> = items(&reply.result()[member])
        .iter()
        .flat_map(describe)
        .collect();
    json!(kinds)
}

fn of_contents(read: &Asked) -> Value {
    gave(&read.reply, "contents", |contents| {
        let mut kinds = Vec::from_iter(contents["mimeType"].as_str().map(str::to_owned));
        kinds.extend(
            ["text", "blob"]
                .into_iter()
                .filter(|kind| contents.get(kind).is_some())
                .map(str::to_owned),
        );
        let text = contents["text"].as_str().unwrap_or_default();
        if contents["mimeType"] == "application/json" && serde_json::from_str::<Value>(text).is_ok()
        {
            kinds.push("valid JSON".to_owned());
        }
        kinds
    })
}

fn of_prompt(prompt: &Value, got: Option<&Asked>) -> Value {
    let properties: Value = items(&prompt["arguments"])
        .iter()
        .map(|argument| (plain(&argument["name"]), json!({})))
        .collect();
    let input =
        json!({ "properties": properties, "required": Vec::from_iter(reading::required(prompt)) });
    let describe = |message: &Value| {
        vec![format!(
            "{} from the {}",
            plain(&message["content"]["type"]),
            plain(&message["role"])
        )]
    };
    json!({ "input": input, "gives": got.map(|got| gave(&got.reply, "messages", describe)) })
}

pub(crate) fn offers(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut terms = Terms::new();
    for spoken in &probe.survey.spoken {
        let mut paths = Vec::new();
        declared(&spoken.capabilities, "", &mut paths);
        terms.insert(
            format!("revision {}", spoken.version),
            json!({ "declares": paths }),
        );
    }
    for tool in probe.listed(TOOLS)?.into_iter().map(Tool) {
        terms.insert(format!("tool {}", tool.name()), of_tool(&tool));
    }
    let read = reading::resources(probe)?;
    for resource in probe.listed(RESOURCES)? {
        let own = read
            .iter()
            .find(|asked| asked.params["uri"] == resource["uri"]);
        let term = json!({ "type": resource["mimeType"], "gives": own.map(of_contents) });
        terms.insert(format!("resource {}", plain(&resource["uri"])), term);
    }
    let instances = reading::instances(probe)?;
    for template in probe.listed(TEMPLATES)? {
        let template = plain(&template["uriTemplate"]);
        let own = instances.iter().find(|(own, _)| *own == template);
        terms.insert(
            format!("template {template}"),
            json!({ "gives": own.map(|(_, read)| of_contents(read)) }),
        );
    }
    let got = reading::prompts(probe)?;
    for prompt in probe.listed(PROMPTS)? {
        let own = got
            .iter()
            .find(|asked| asked.params["name"] == prompt["name"]);
        terms.insert(
            format!("prompt {}", plain(&prompt["name"])),
            of_prompt(&prompt, own),
        );
    }
    for asked in reading::completions(probe)?
        .iter()
        .filter(|asked| reading::first_value(asked).is_some())
    {
        let reference = &asked.params["ref"];
        let owner = plain(reference.get("name").unwrap_or(&reference["uri"]));
        terms.insert(
            format!(
                "completion of {} in {owner}",
                plain(&asked.params["argument"]["name"])
            ),
            json!({}),
        );
    }
    let is_pinned = probe.subject.option("revision").is_some();
    hold_to_contract(probe, &terms, |name| {
        !is_pinned || !name.starts_with("revision ")
    })
}

/// The kind of each thing that a call did. What it said is left out, since that may change with time.
fn of_call(made: &Made) -> Value {
    let outcome = match made.reply.code() {
        Some(code) => format!("the error {code}"),
        None if made.reply.is_refusal() => "isError".to_owned(),
        None => "a result".to_owned(),
    };
    let mut gives = gave(&made.reply, "content", |block| vec![plain(&block["type"])]);
    let members = made.reply.result()["structuredContent"]
        .as_object()
        .into_iter()
        .flatten();
    if let Value::Array(kinds) = &mut gives {
        kinds.extend(members.map(|(name, _)| json!(format!("structuredContent.{name}"))));
    }
    let mut sends: BTreeSet<_> = made
        .asked
        .iter()
        .map(|request| plain(&request["method"]))
        .collect();
    sends.remove("ping");
    sends.remove(ROOTS);
    sends.extend(made.has_progress().then(|| "progress".to_owned()));
    json!({ "outcome": outcome, "gives": gives, "sends": sends })
}

pub(crate) fn calls(probe: &mut Probe<'_, '_>) -> Verdict {
    let outing = outing(probe)?;
    let prefix = format!("under {}, ", probe.spoken.version);
    let mut terms = Terms::new();
    let mut tools = Vec::new();
    for (manner, made) in &outing.calls {
        let call = if made.named.is_to_fail {
            "the failing call"
        } else {
            "the call"
        };
        let tool = format!("{prefix}{call} of {} ", made.named.tool.name());
        terms
            .entry(format!("{tool}{}", manner.describe()))
            .or_insert_with(|| of_call(made));
        tools.push(tool);
    }
    // A tool that the user no longer names has not been called.
    hold_to_contract(probe, &terms, |name| {
        tools.iter().any(|tool| name.starts_with(tool))
    })
}
