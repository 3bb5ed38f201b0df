//! Listing and calling tools. Valid arguments go only to a read-only tool that the user has named.

use std::collections::BTreeSet;

use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};
use plumbline_http::Schema;
use plumbline_mcp_protocol::{Connection, Reply, Tool};
use serde_json::{Value, json};

use crate::{arguments, demand, open};

const NO_SUCH_TOOL: &str = "plumbline_no_such_tool";
const MOST_TOOLS_TRIED: usize = 50;

fn listed<'s, 'a>(subject: &'s mut Subject<'a>) -> Result<(Connection<'s, 'a>, Vec<Tool>), Stop> {
    let mut connection = open(subject)?;
    let capabilities = connection.handshake()?["capabilities"].take();
    if capabilities.is_object() && capabilities.get("tools").is_none() {
        return Err(Stop::skip("the server does not declare the capability `tools`"));
    }
    match connection.tools()? {
        tools if tools.is_empty() => Err(Stop::unverifiable("the server lists no tools")),
        tools => Ok((connection, tools)),
    }
}

pub(crate) fn paging(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let ((_, tools), mut names) = (listed(subject)?, BTreeSet::new());
    tools.iter().try_for_each(|tool| {
        demand(
            !tool.name().is_empty() && names.insert(tool.name()),
            format!("a tool has no name, or `{}` is listed twice", tool.name()),
        )
    })
}

pub(crate) fn schemas(subject: &mut Subject<'_>) -> Result<(), Stop> {
    for tool in listed(subject)?.1 {
        for member in ["inputSchema", "outputSchema"]
            .into_iter()
            .filter(|member| *member == "inputSchema" || tool.0.get(member).is_some())
        {
            let fault = Schema::new(&tool.0[member])
                .err()
                .or_else(|| (tool.0[member]["type"] != "object").then(|| "its type is not `object`".to_owned()));
            demand(
                fault.is_none(),
                format!("the `{member}` of `{}` is not valid: {}", tool.name(), fault.unwrap_or_default()),
            )?;
        }
    }
    Ok(())
}

/// A lax server would run the tool, so only those that can neither write nor reach out are tried.
pub(crate) fn bad_input(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let ((mut connection, tools), mut tried) = (listed(subject)?, 0);
    let is_harmless = |tool: &&Tool| is_callable(&tools, tool.name()) && tool.0["annotations"]["openWorldHint"] != true;
    for tool in tools.iter().filter(is_harmless).take(MOST_TOOLS_TRIED) {
        for (fault, arguments) in arguments::invalid(tool) {
            if !connection.call(tool.name(), &arguments)?.is_refusal() {
                return Err(Stop::fail(
                    Kind::AcceptedInvalid,
                    format!("`{}` accepted arguments with {fault}", tool.name()),
                ));
            }
            tried += 1;
        }
    }
    if tried > 0 { Ok(()) } else { Err(Stop::skip("no read-only tool has an input schema that can be broken")) }
}

/// Of every listing under that name, should there be several.
fn is_callable(tools: &[Tool], name: &str) -> bool {
    tools.iter().filter(|tool| tool.name() == name).all(Tool::is_callable)
}

fn call_unknown(subject: &mut Subject<'_>) -> Result<Reply, Stop> {
    listed(subject)?.0.call(NO_SUCH_TOOL, &json!({}))
}

pub(crate) fn unknown_tool(subject: &mut Subject<'_>) -> Result<(), Stop> {
    demand(call_unknown(subject)?.is_refusal(), "a tool that is not listed gave a result")
        .map_err(|stop| stop.of_kind(Kind::AcceptedInvalid))
}

pub(crate) fn unknown_tool_error(subject: &mut Subject<'_>) -> Result<(), Stop> {
    demand(call_unknown(subject)?.error().is_some(), "a tool that is not listed gave no JSON-RPC error")
        .map_err(|stop| stop.of_kind(Kind::WrongDiagnostic))
}

/// The result of each allowed tool that has an output schema.
fn structured_results(subject: &mut Subject<'_>) -> Result<Vec<(Tool, Reply)>, Stop> {
    let allowed = subject
        .option("allow-tool")
        .ok_or_else(|| Stop::skip("no tool may be called; name a read-only one with --allow-tool"))?;
    let ((mut connection, tools), mut results) = (listed(subject)?, Vec::new());
    for name in allowed.split(',') {
        let not_called = |why: &str| Stop::unverifiable(format!("`{name}` was not called: {why}"));
        let tool =
            tools.iter().find(|tool| tool.name() == name).ok_or_else(|| not_called("the server does not list it"))?;
        if !is_callable(&tools, name) {
            return Err(not_called("it is not marked read-only, or its name speaks of secrets"));
        } else if tool.0.get("outputSchema").is_none() {
            continue;
        }
        let arguments = arguments::plausible(&tool.0["inputSchema"]);
        tool.check_arguments(&arguments)
            .map_err(|_| not_called("no valid arguments could be made; give them in a catalogue's probe"))?;
        match connection.call(name, &arguments)? {
            reply if reply.is_refusal() => {
                return Err(Stop::unverifiable(format!(
                    "`{name}` refused {arguments}; give it others in a catalogue's probe"
                )));
            }
            reply => results.push((tool.clone(), reply)),
        }
    }
    if results.is_empty() {
        Err(Stop::skip("no tool named with --allow-tool has an output schema"))
    } else {
        Ok(results)
    }
}

pub(crate) fn output(subject: &mut Subject<'_>) -> Result<(), Stop> {
    structured_results(subject)?.iter().try_for_each(|(tool, reply)| tool.check_output(reply))
}

pub(crate) fn text_copy(subject: &mut Subject<'_>) -> Result<(), Stop> {
    structured_results(subject)?.iter().try_for_each(|(tool, reply)| {
        let mut copies = reply.texts().filter_map(|text| serde_json::from_str::<Value>(text).ok());
        demand(
            copies.any(|copy| copy == reply.result()["structuredContent"]),
            format!("no text block of `{}` is its structured content", tool.name()),
        )
    })
}
