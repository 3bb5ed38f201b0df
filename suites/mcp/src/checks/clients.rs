//! Clients that are legal but not the plainest, and two clients at once.

use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Client, Line, Reply};
use serde_json::{Value, json};

use crate::calling;
use crate::client;
use crate::probe::{LISTS, Probe, Verdict, demand, skip_unless};

const OTHER: &str = "MCP-OTHER-CLIENTS";
const ISOLATION: &str = "MCP-ISOLATION";
/// A document that a user pastes is this large. Common defaults of 64 and 100 KiB are below it.
const LARGE_BYTES: usize = 256 << 10;
/// Each of these tools is called twice.
const MOST_AT_ONCE: usize = 3;
const HEADERS: [(&str, &str); 3] = [
    ("content-type", "application/json; charset=utf-8"),
    ("accept", "text/event-stream, application/json"),
    ("accept", "application/json;q=0.9, text/event-stream;q=0.8"),
];

/// Fails unless a request was served. A crash stays a crash.
fn served(
    probe: &Probe<'_, '_>,
    reply: Result<Reply, Stop>,
    rule: &'static str,
    request: &str,
) -> Verdict {
    match reply {
        Ok(reply) => probe.demand(
            !reply.is_refusal(),
            rule,
            format!("{request} was refused"),
            "/error",
        ),
        Err(stop) if stop.kind() == Some(Kind::Crash) => Err(stop.during(request)),
        Err(stop) => demand(
            false,
            rule,
            format!("{request} was not served: {}", stop.reason()),
        ),
    }
}

/// Requests that the server is known to serve in their plainest form.
fn known_requests(probe: &mut Probe<'_, '_>) -> Result<Vec<(String, Value)>, Stop> {
    let plain = probe.plain_request()["method"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    let mut requests = Vec::new();
    if probe.ask(&plain, json!({}))?.error().is_none() {
        requests.push((plain, json!({})));
    }
    for list in LISTS {
        if probe.pages(list).is_ok_and(|pages| pages.get(0).is_some()) {
            requests.push((list.method.to_owned(), json!({})));
        }
    }
    let mut made = calling::made(probe)?;
    made.retain(|made| {
        made.is_complete() && !made.has_progress() && made.named.task_support(probe).is_none()
    });
    requests.extend(
        made.into_iter()
            .map(|made| ("tools/call".to_owned(), made.named.params)),
    );
    Ok(requests)
}

fn unknown_capabilities(probe: &mut Probe<'_, '_>) -> Verdict {
    let about = "a client with capabilities that the server does not know";
    if probe.revision().is_stateless() {
        probe.line.client = Client::new(client::unknown_capabilities(), |_| None);
        let reply = probe.ask("server/discover", json!({}));
        probe.line.client = Client::default();
        return served(probe, reply, OTHER, about);
    }
    if !probe.survey.is_solitary {
        let mut opened = probe
            .open_capable()
            .map_err(|fault| fault.stop.during(about).breaking(OTHER))?;
        let verdict = probe.on(&mut opened.line, Probe::catch_up);
        probe.close_capable(opened, verdict.is_ok());
        verdict?;
    }
    Ok(())
}

pub(crate) fn others(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut verdicts = vec![unknown_capabilities(probe)];
    for (method, params) in known_requests(probe)? {
        let mut marked = probe.line.request(&method, params.clone());
        marked["params"]["_meta"]["invalid.plumbline/note"] = json!({ "any": ["value"] });
        marked["params"]["_meta"]["traceparent"] =
            "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01".into();
        let mut forms = vec![("with a key of the client's own in `_meta`", marked)];

        let mut bare = probe.line.request(&method, params);
        if bare["params"] == json!({}) {
            bare.as_object_mut().map(|request| request.remove("params"));
            forms.push(("with no `params`", bare));
        } else if bare["params"]["arguments"] == json!({}) {
            bare["params"]
                .as_object_mut()
                .map(|params| params.remove("arguments"));
            forms.push(("with no `arguments`", bare));
        }
        for (form, request) in forms {
            let reply = probe.ask_as(&request);
            verdicts.push(served(probe, reply, OTHER, &format!("`{method}` {form}")));
        }
    }
    for (name, value) in HEADERS.into_iter().filter(|_| probe.place.url().is_some()) {
        let status = probe
            .post_plain(|request| request.header(name, value))?
            .response
            .status;
        verdicts.push(demand(
            status == 200,
            OTHER,
            format!("a request with `{name}: {value}` got the status {status}"),
        ));
    }
    Stop::all(verdicts)
}

pub(crate) fn large_request(probe: &mut Probe<'_, '_>) -> Verdict {
    let (method, params) = known_requests(probe)?
        .into_iter()
        .next()
        .ok_or_else(|| Stop::skip("the server serves no plain request"))?;
    let mut request = probe.line.request(&method, params);
    // Pieces of it will end inside a character.
    request["params"]["_meta"]["invalid.plumbline/text"] = "€".repeat(LARGE_BYTES / 3).into();
    let reply = probe.ask_as(&request);
    served(probe, reply, "MCP-LARGE-REQUEST", "a request of 256 KiB")
}

/// A host runs several of a model's calls at once.
pub(crate) fn overlap(probe: &mut Probe<'_, '_>) -> Verdict {
    calling::needs_a_name(probe)?;
    let mut made = calling::made(probe)?;
    made.retain(|made| made.is_complete() && made.named.task_support(probe) != Some("required"));
    skip_unless(
        !made.is_empty(),
        "no read-only tool is named with --allow-tool",
    )?;
    // The slow ones go first, so that the others begin while they run.
    made.sort_by_key(|made| !made.has_progress());
    let mut sent = Vec::new();
    for made in made.iter().take(MOST_AT_ONCE).flat_map(|made| [made, made]) {
        let request = calling::request(probe, &made.named.params);
        sent.push(probe.line.say(&request));
    }
    for sent in &sent {
        probe
            .line
            .reply_to(sent)
            .map_err(|stop| stop.during("while other calls ran"))?;
    }
    Ok(())
}

/// Two new clients count their ids alike, so a server that mixes them up gives one the other's reply.
fn at_once(probe: &mut Probe<'_, '_>, first: &mut Line, second: &mut Line) -> Verdict {
    let made = calling::made(probe)?.into_iter();
    let plain = made
        .filter(|made| made.is_complete() && made.named.task_support(probe) != Some("required"));
    let slowest = plain
        .max_by_key(calling::Made::has_progress)
        .map(|made| made.named);
    for line in [&mut *first, &mut *second] {
        line.watcher
            .learn_tool(slowest.as_ref().map_or(&Value::Null, |named| &named.tool.0));
    }
    for both_call in [false, true] {
        let mut say = |line: &mut Line, calls: bool| {
            let request = probe.on(line, |probe| match slowest.as_ref().filter(|_| calls) {
                Some(named) => calling::request(probe, &named.params),
                None => probe.plain_request(),
            });
            line.say(&request)
        };
        let sent = [say(first, true), say(second, both_call)];
        for (line, sent) in [&mut *first, &mut *second].into_iter().zip(sent) {
            let reply = line.reply_to(&sent);
            probe.on(line, |probe| {
                served(probe, reply, ISOLATION, "a request beside another client's")
            })?;
        }
    }
    Ok(())
}

pub(crate) fn isolation(probe: &mut Probe<'_, '_>) -> Verdict {
    let what = "a second client's `initialize` is refused while the first has its session; make a server and a transport for each session";
    demand(!probe.survey.is_solitary, ISOLATION, what)?;
    let mut first = probe.another()?;
    let mut second = probe.another()?;
    let beside = at_once(probe, &mut first, &mut second);
    probe.dismiss(second);
    let after = probe.on(&mut first, |probe| {
        let request = probe.plain_request();
        let reply = probe.ask_as(&request);
        served(
            probe,
            reply,
            ISOLATION,
            "a request after another client had left",
        )
    });
    probe.dismiss(first);
    beside.and(after)
}
