//! The rules of the stateless revision, on either transport.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Reply, Revision, meta};
use serde_json::{Value, json};

use crate::calling;
use crate::probe::{
    LISTS, List, Probe, TOOLS, Verdict, broken, demand, demand_status, items, skip_unless,
};
use crate::survey::{FUTURE, spares_starts};

const READINGS: usize = 5;
const MOST_CHANGES: usize = 1;

pub(crate) fn discover(probe: &mut Probe<'_, '_>) -> Verdict {
    let reply = probe.ask("server/discover", json!({}))?;
    let is_named =
        items(&reply.result()["supportedVersions"]).contains(&probe.revision().name().into());
    probe.demand(
        is_named,
        "MCP-DISCOVER",
        "`server/discover` does not name the revision that it was asked in",
        "/result/supportedVersions",
    )
}

/// Discovery, and another method where there is one, since a server may check them apart.
fn methods(probe: &Probe<'_, '_>) -> Vec<&'static str> {
    let list = LISTS
        .into_iter()
        .find(|list| probe.declares(list.capability));
    list.map(|list| list.method)
        .into_iter()
        .chain(["server/discover"])
        .collect()
}

/// Over HTTP, the refusal must have the status 400.
fn refusal(
    probe: &mut Probe<'_, '_>,
    request: &Value,
    (rule, asked): (&'static str, &str),
) -> Result<Reply, Stop> {
    let sent = probe.line.say(request);
    if !probe.line.is_http() {
        return probe.line.reply_to(&sent);
    }
    let answer = probe.line.answer_to(&sent)?;
    demand_status(&answer, &[400], rule, asked)?;
    probe
        .line
        .reply_in(answer, &sent)
        .map_err(|stop| stop.during(asked).breaking(rule))
}

pub(crate) fn required_meta(probe: &mut Probe<'_, '_>) -> Verdict {
    // With no version, a server that also speaks an older revision may take the request for one of those.
    let is_only_stateless = probe.survey.is_whole && probe.survey.spoken.len() == 1;
    let keys = [meta::CAPABILITIES]
        .into_iter()
        .chain((is_only_stateless || probe.line.is_http()).then_some(meta::VERSION));
    for key in keys {
        for method in methods(probe) {
            // Straight after one that has the key, which must not be remembered.
            probe.ask(method, json!({}))?;
            let (mut request, asked) = (
                probe.line.request(method, json!({})),
                format!("`{method}` with no `{key}`"),
            );
            request["params"]["_meta"]
                .as_object_mut()
                .map(|meta| meta.remove(key));
            let reply = refusal(probe, &request, ("MCP-META", &asked))?;
            // The header that names the version is then unlike the body, too.
            if !(key == meta::VERSION && reply.code() == Some(-32020)) {
                probe.demand_code(&reply, -32602, "MCP-META", &asked)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn unsupported_version(probe: &mut Probe<'_, '_>) -> Verdict {
    const RULE: &str = "MCP-UNSUPPORTED-VERSION";
    let asked = "a version that does not exist";
    for method in methods(probe) {
        // Some servers check only until they have served one request.
        probe.ask(method, json!({}))?;
        let mut request = probe.line.request(method, json!({}));
        request["params"]["_meta"][meta::VERSION] = FUTURE.into();
        let reply = refusal(probe, &request, (RULE, asked))?;
        probe.demand_code(&reply, -32022, RULE, asked)?;
        let data = &reply.0["error"]["data"];
        probe.demand(
            data["requested"] == FUTURE,
            RULE,
            "`requested` is not the version that was asked for",
            "/error/data/requested",
        )?;
        let is_named = items(&data["supported"]).contains(&Revision::July26.name().into());
        probe.demand(
            is_named,
            RULE,
            "`supported` lacks a revision that the server speaks",
            "/error/data/supported",
        )?;
    }
    Ok(())
}

pub(crate) fn cache(probe: &mut Probe<'_, '_>) -> Verdict {
    super::messages::tour(probe)?;
    for list in LISTS {
        let pages = probe.pages(list)?;
        if let Some(other) = items(&pages)
            .iter()
            .find(|page| page["cacheScope"] != pages[0]["cacheScope"])
        {
            return Err(broken(
                "MCP-CACHE",
                format!("the pages of `{}` differ in `cacheScope`", list.method),
                other,
                "/cacheScope",
            ));
        }
    }
    Ok(())
}

/// Calls that ask for no logs, after some that asked for all. The watcher objects to any log.
pub(crate) fn log_opt_in(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("logging")?;
    probe.ask(
        "server/discover",
        json!({ "_meta": { meta::LOG_LEVEL: "debug" } }),
    )?;
    for made in calling::made(probe)? {
        calling::make(probe, &made.named, None)?;
    }
    methods(probe)
        .into_iter()
        .try_for_each(|method| probe.ask(method, json!({})).map(drop))
}

/// A list as it is given several times running. Over HTTP, each request is on a new connection.
fn readings(probe: &mut Probe<'_, '_>, list: List) -> Result<Vec<Vec<String>>, Stop> {
    let mut read = |_| {
        let pages = probe.fresh_pages(list)?;
        probe.ask("server/discover", json!({}))?;
        Ok(pages
            .iter()
            .flat_map(|page| items(&page[list.member]))
            .map(|item| item["name"].to_string())
            .collect())
    };
    (0..READINGS).map(&mut read).collect()
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}

pub(crate) fn steady_lists(probe: &mut Probe<'_, '_>) -> Verdict {
    let lists: Vec<_> = LISTS
        .into_iter()
        .filter(|list| probe.declares(list.capability))
        .collect();
    skip_unless(
        !lists.is_empty(),
        "the server declares nothing that is listed",
    )?;
    for list in &lists {
        // A list may change with time. One that does so on every reading, or that goes back and forth,
        // depends on the request or on the connection.
        let readings: Vec<_> = readings(probe, *list)?.into_iter().map(sorted).collect();
        let changes = readings
            .windows(2)
            .filter(|pair| pair[0] != pair[1])
            .count();
        let what = format!(
            "`{}` gave other items again and again, though nothing had been done",
            list.method
        );
        demand(changes <= MOST_CHANGES, "MCP-STATELESS", what)?;
    }
    if probe.survey.is_solitary || spares_starts(probe.subject, probe.place) {
        return Ok(());
    }
    let first_request = |probe: &mut Probe<'_, '_>| {
        super::lifecycle::afresh(probe, |line| Ok(line.ask(lists[0].method, json!({}))?.0))
    };
    let reply = probe.remember("first request", first_request)?;
    let what = format!(
        "`{}` is refused as the first request of a connection",
        lists[0].method
    );
    reply.get("error").map_or(Ok(()), |_| {
        Err(broken("MCP-STATELESS", what, &reply, "/error"))
    })
}

pub(crate) fn tool_order(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("tools")?;
    let readings = readings(probe, TOOLS)?;
    let is_shuffled = readings
        .windows(2)
        .any(|pair| pair[0] != pair[1] && sorted(pair[0].clone()) == sorted(pair[1].clone()));
    demand(
        !is_shuffled,
        "MCP-TOOL-ORDER",
        "the tools came in different orders",
    )
}
