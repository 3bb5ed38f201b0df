//! The headers in which the stateless revision repeats a request, and which a server must hold to its body.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Answer, Revision, encoded};
use serde_json::{Value, json};

use super::tools::NO_SUCH_TOOL;
use crate::calling;
use crate::probe::{PROMPTS, Probe, RESOURCES, Verdict, demand, demand_status};

const RULE: &str = "MCP-HTTP-HEADERS";
const VERSION: &str = "mcp-protocol-version";

/// Sends a request with one header changed, or left out.
fn send(
    probe: &mut Probe<'_, '_>,
    (method, params): (&str, &Value),
    header: &str,
    value: Option<&str>,
) -> Result<Answer, Stop> {
    let message = probe.line.request(method, params.clone());
    let mut request = probe.line.post(&message);
    request.headers.remove(header);
    request
        .headers
        .extend(value.map(|value| (header.to_owned(), value.to_owned())));
    probe.line.send(request)
}

pub(crate) fn headers(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut requests = vec![("server/discover", json!({}))];
    if probe.declares("tools") {
        requests.extend([
            ("tools/list", json!({})),
            (
                "tools/call",
                json!({ "name": NO_SUCH_TOOL, "arguments": {} }),
            ),
        ]);
    }
    requests.extend(
        probe
            .listed(PROMPTS)?
            .first()
            .map(|prompt| ("prompts/get", json!({ "name": prompt["name"] }))),
    );
    requests.extend(
        probe
            .listed(RESOURCES)?
            .first()
            .map(|resource| ("resources/read", json!({ "uri": resource["uri"] }))),
    );
    let mirrors = |probe: &Probe<'_, '_>, params: &Value| {
        probe
            .line
            .watcher
            .mirrored(&json!({ "method": "tools/call", "params": params }))
            .len()
            > 2
    };
    let quick = calling::quick(probe)?;
    requests.extend(
        quick
            .into_iter()
            .map(|named| named.params)
            .filter(|params| mirrors(probe, params))
            .map(|params| ("tools/call", params)),
    );

    let may_lack_version = !probe.survey.is_whole || probe.speaks(Revision::March25);
    let may_be_older = !probe.survey.is_whole || probe.survey.spoken.len() > 1;
    for (method, params) in &requests {
        let message = probe.line.request(method, params.clone());
        for (header, value) in probe.line.watcher.mirrored(&message) {
            let may_be_encoded = header != VERSION && header != "mcp-method";
            let unlike = match header.as_str() {
                VERSION => Revision::November25.name(),
                "mcp-method" => {
                    if *method == "tools/list" {
                        "prompts/list"
                    } else {
                        "tools/list"
                    }
                }
                _ => "plumbline-other",
            };
            let faults = [
                ("missing", None, header != VERSION || !may_lack_version),
                ("unlike the body", Some(unlike), true),
                ("malformed", Some("=?base64?!!!?="), may_be_encoded),
            ];
            for (fault, value, _) in faults.into_iter().filter(|(.., applies)| *applies) {
                let (answer, asked) = (
                    send(probe, (method, params), &header, value)?,
                    format!("`{method}` whose `{header}` is {fault}"),
                );
                demand_status(&answer, &[400], RULE, &asked)?;
                // A server that speaks the header's revision too may refuse the request in that revision's way.
                let is_due = answer.code() == Some(-32020) || header == VERSION && may_be_older;
                probe.demand(
                    is_due,
                    RULE,
                    format!("{asked} did not get the error -32020"),
                    "/error/code",
                )?;
            }
            if may_be_encoded {
                let answer = send(probe, (method, params), &header, Some(&encoded(&value)))?;
                demand(
                    answer.code() != Some(-32020),
                    RULE,
                    format!(
                        "`{method}` was refused, though its `{header}` decodes to what the body says"
                    ),
                )?;
            }
        }
    }
    Ok(())
}
