//! Tools as they are listed, and calls that must be refused.

use std::collections::HashSet;

use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline_http::Schema;
use plumbline_mcp_protocol::{Reply, Revision, Tool, mirrored_properties};
use serde_json::{Value, json};

use crate::arguments;
use crate::calling::listed;
use crate::header::is_token;
use crate::options;
use crate::probe::{Probe, Verdict, broken, skip_unless};

pub(crate) const NO_SUCH_TOOL: &str = "plumbline_no_such_tool";
const MOST_TOOLS_TRIED: usize = 50;
const LONGEST_NAME: usize = 128;

pub(crate) fn schemas(probe: &mut Probe<'_, '_>) -> Verdict {
    let revision = probe.revision();
    let members =
        &["inputSchema", "outputSchema"][..if revision == Revision::March25 { 1 } else { 2 }];
    for tool in listed(probe)? {
        for (member, schema) in members
            .iter()
            .filter_map(|member| Some((member, tool.0.get(member)?)))
        {
            let fault = Schema::fault_in(schema, revision < Revision::November25)
                .or_else(|| {
                    dangling(schema, schema)
                        .map(|pointer| (pointer, "its `$ref` leads nowhere".to_owned()))
                })
                .or_else(|| {
                    badly_mirrored(schema)
                        .filter(|_| revision.is_stateless() && *member == "inputSchema")
                });
            if let Some((pointer, fault)) = fault {
                let what = format!(
                    "the `{member}` of `{}` is not valid: at `{pointer}`, {fault}",
                    tool.name()
                );
                return Err(broken("MCP-SCHEMAS", what, schema, &pointer));
            }
        }
    }
    Ok(())
}

/// The members of a schema that may hold schemas, each with its segment of a pointer.
fn inside(schema: &Value) -> Vec<(String, &Value)> {
    let is_data = |name: &str| ["const", "default", "enum", "examples"].contains(&name);
    let members = schema
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !is_data(name));
    let members = members.map(|(name, value)| (name.replace('~', "~0").replace('/', "~1"), value));
    members
        .chain(
            crate::probe::items(schema)
                .iter()
                .enumerate()
                .map(|(at, item)| (at.to_string(), item)),
        )
        .collect()
}

/// The place of a `$ref` that points into the schema itself, and at nothing.
fn dangling(root: &Value, part: &Value) -> Option<String> {
    if part["$id"].is_string() && !std::ptr::eq(root, part) {
        return None;
    }
    let target = part["$ref"]
        .as_str()
        .and_then(|target| target.strip_prefix('#'))
        .filter(|target| target.starts_with('/'));
    let own = target
        .filter(|target| !target.contains('%') && root.pointer(target).is_none())
        .map(|_| "/$ref".to_owned());
    own.or_else(|| {
        inside(part)
            .into_iter()
            .find_map(|(segment, part)| Some(format!("/{segment}{}", dangling(root, part)?)))
    })
}

fn badly_mirrored(schema: &Value) -> Option<(String, String)> {
    fn count(schema: &Value) -> usize {
        usize::from(schema["x-mcp-header"].is_string())
            + inside(schema)
                .into_iter()
                .map(|(_, part)| count(part))
                .sum::<usize>()
    }
    let (properties, mut names) = (mirrored_properties(schema), HashSet::new());
    let own = properties.iter().find_map(|(path, property)| {
        let name = property["x-mcp-header"].as_str().unwrap_or_default();
        let fault = if !is_token(name) || !names.insert(name.to_ascii_lowercase()) {
            "its `x-mcp-header` is no HTTP token, or is given twice"
        } else if ["number", "array", "object"]
            .iter()
            .any(|kind| property["type"] == *kind)
        {
            "only a string, an integer or a boolean may have an `x-mcp-header`"
        } else {
            return None;
        };
        Some((
            format!("/properties/{}/x-mcp-header", path.join("/properties/")),
            fault.to_owned(),
        ))
    });
    own.or_else(|| {
        (count(schema) > properties.len()).then(|| {
            (
                String::new(),
                "an `x-mcp-header` is not reached by `properties` alone".to_owned(),
            )
        })
    })
}

pub(crate) fn names(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut names = HashSet::new();
    for tool in listed(probe)? {
        let is_plain = |name: &str| {
            name.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        let fault = match tool.name() {
            name if !names.insert(name.to_owned()) => "is listed twice",
            name if (1..=LONGEST_NAME).contains(&name.len()) && is_plain(name) => continue,
            _ => "is not 1 to 128 letters, digits, `_`, `-` and `.`",
        };
        return Err(broken(
            "MCP-TOOL-NAMES",
            format!("the name `{}` {fault}", tool.name()),
            &tool.0,
            "/name",
        ));
    }
    Ok(())
}

/// A lax server would run the tool. So it must be read-only, and either be named or be unable to reach out.
pub(crate) fn bad_input(probe: &mut Probe<'_, '_>) -> Verdict {
    let (tools, allowed, mut tried) = (
        listed(probe)?,
        options::allowed(probe.subject, options::ALLOW)?,
        0,
    );
    let is_harmless = |tool: &Tool| {
        let (hints, is_named) = (
            &tool.0["annotations"],
            allowed.iter().any(|(name, _)| name == tool.name()),
        );
        tool.is_callable() && hints["openWorldHint"] == false || is_named && tool.is_read_only()
    };
    let namesakes_are_harmless = |tool: &&Tool| {
        tools
            .iter()
            .filter(|other| other.name() == tool.name())
            .all(is_harmless)
    };
    for tool in tools
        .iter()
        .filter(|tool| is_harmless(tool))
        .take(MOST_TOOLS_TRIED)
        .filter(namesakes_are_harmless)
    {
        let given = allowed
            .iter()
            .find(|(name, _)| name == tool.name())
            .and_then(|(_, arguments)| arguments.as_ref());
        for (fault, arguments) in arguments::invalid(tool, given) {
            let reply = probe.ask(
                "tools/call",
                json!({ "name": tool.name(), "arguments": arguments }),
            )?;
            let what = format!("`{}` accepted arguments with {fault}", tool.name());
            probe
                .demand(reply.is_refusal(), "MCP-BAD-INPUT", what, "/result")
                .map_err(|stop| stop.of_kind(Kind::AcceptedInvalid))?;
            tried += 1;
        }
    }
    skip_unless(
        tried > 0,
        "no tool that is safe to try has an input schema that can be broken; name a read-only one with --allow-tool",
    )
}

fn call_unknown(probe: &mut Probe<'_, '_>) -> Result<Reply, Stop> {
    probe.needs("tools")?;
    probe.ask(
        "tools/call",
        json!({ "name": NO_SUCH_TOOL, "arguments": {} }),
    )
}

pub(crate) fn unknown(probe: &mut Probe<'_, '_>) -> Verdict {
    let is_refused = call_unknown(probe)?.is_refusal();
    let demanded = probe.demand(
        is_refused,
        "MCP-UNKNOWN-TOOL",
        "a tool that is not listed gave a result",
        "/result",
    );
    demanded.map_err(|stop| stop.of_kind(Kind::AcceptedInvalid))
}

pub(crate) fn unknown_as_error(probe: &mut Probe<'_, '_>) -> Verdict {
    let is_error = call_unknown(probe)?.error().is_some();
    let demanded = probe.demand(
        is_error,
        "MCP-UNKNOWN-TOOL-ERROR",
        "a tool that is not listed gave no JSON-RPC error",
        "/result/isError",
    );
    demanded.map_err(|stop| stop.of_kind(Kind::WrongDiagnostic))
}
