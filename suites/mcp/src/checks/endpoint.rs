//! Who may reach the HTTP endpoint, and under which version.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::atomic::Ordering::Relaxed;

use plumbline::suite::Stop;
use plumbline_http::Request;
use plumbline_http::Url;
use plumbline_mcp_protocol::{Revision, greeting, notification};
use serde_json::{Value, json};

use super::lifecycle::afresh;
use super::messages::NO_SUCH_METHODS;
use crate::probe::{PATIENCE, Probe, Verdict, demand, demand_status, skip_unless};
use crate::survey::PAST;
use crate::watching::cancellation;

pub(crate) const VERSION: &str = "mcp-protocol-version";
/// The last two fool a check that looks only at how the name begins.
const FOREIGN: [&str; 3] = [
    "https://plumbline.invalid",
    "http://localhost.plumbline.invalid",
    "http://127.0.0.1.plumbline.invalid",
];
/// Linux answers here too, but only for a server that listens on every address.
const OTHER_LOOPBACK: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);

pub(crate) fn without(mut request: Request, header: &str) -> Request {
    request.headers.remove(header);
    request
}

pub(crate) fn is_loopback(url: Url<'_>) -> bool {
    ["127.0.0.1", "localhost", "[::1]"].contains(&url.host)
}

fn local<'p>(probe: &Probe<'p, '_>) -> Option<Url<'p>> {
    probe
        .place
        .url()
        .map(Url::split)
        .filter(|url| is_loopback(*url))
}

pub(crate) fn origin(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        local(probe).is_some(),
        "only on loopback is it plain which origins are foreign",
    )?;
    let (revision, asked) = (probe.revision(), probe.spoken.asked);
    for origin in FOREIGN {
        let mut answers = vec![probe.post_plain(|request| request.header("origin", origin))?];
        if !revision.is_stateless()
            && answers[0].response.status >= 400
            && !probe.survey.is_solitary
        {
            answers.push(afresh(probe, |line| {
                let request = line.request("initialize", greeting(asked.name()));
                line.send(line.post(&request).header("origin", origin))
            })?);
            let listening = probe
                .line
                .send(probe.line.http("GET").header("origin", origin))?;
            answers.extend(Some(listening).filter(|answer| answer.response.status != 405));
        }
        for answer in answers {
            demand(
                answer.response.status >= 400,
                "MCP-HTTP-ORIGIN",
                format!("a request with `Origin: {origin}` was served"),
            )?;
            if revision >= Revision::November25 {
                demand_status(&answer, &[403], "MCP-HTTP-ORIGIN", "a foreign `Origin`")?;
            }
        }
    }
    Ok(())
}

pub(crate) fn loopback(probe: &mut Probe<'_, '_>) -> Verdict {
    let port = local(probe).and_then(|url| url.authority.rsplit_once(':')?.1.parse().ok());
    skip_unless(port.is_some(), "the server is not at a port of loopback")?;
    skip_unless(
        cfg!(target_os = "linux"),
        "only Linux shows this without leaving loopback",
    )?;
    let is_wide = port.is_some_and(|port| {
        TcpStream::connect_timeout(&SocketAddr::from((OTHER_LOOPBACK, port)), PATIENCE).is_ok()
    });
    demand(
        !is_wide,
        "MCP-HTTP-LOOPBACK",
        "the server listens on every address, and not on loopback alone",
    )
}

pub(crate) fn version(probe: &mut Probe<'_, '_>) -> Verdict {
    demand_status(
        &probe.post_plain(|request| request)?,
        &[200],
        "MCP-HTTP-VERSION",
        "under the agreed version",
    )?;
    for version in [PAST, "not-a-version"] {
        let answer = probe.post_plain(|request| request.header(VERSION, version))?;
        demand_status(
            &answer,
            &[400],
            "MCP-HTTP-VERSION",
            "under an unsupported version",
        )?;
    }
    let mut messages = vec![
        notification("notifications/initialized"),
        cancellation(&json!("plumbline-no-such-request")),
        json!({ "jsonrpc": "2.0", "id": "plumbline-no-such-request", "result": {} }),
    ];
    let resource = json!({ "uri": "plumbline:no-such-resource" });
    let task = json!({ "taskId": "plumbline-no-such-task" });
    for (capability, method, params) in [
        ("logging", "logging/setLevel", &json!({ "level": "debug" })),
        ("resources/subscribe", "resources/subscribe", &resource),
        ("resources/subscribe", "resources/unsubscribe", &resource),
        ("tasks", "tasks/get", &task),
        ("tasks", "tasks/result", &task),
        ("tasks/list", "tasks/list", &json!({})),
        ("tasks/cancel", "tasks/cancel", &task),
    ] {
        if probe.declares(capability) {
            messages.push(probe.line.request(method, params.clone()));
        }
    }
    let name = |message: &Value| {
        message["method"]
            .as_str()
            .map_or("a reply".to_owned(), |method| format!("`{method}`"))
    };
    let mut requests: Vec<_> = messages
        .iter()
        .map(|message| (name(message), probe.line.post(message)))
        .collect();
    if !probe.pool.holds_back_get.load(Relaxed) {
        requests.push(("GET".to_owned(), probe.line.http("GET")));
    }
    if probe.line.session().is_some() {
        requests.push(("DELETE".to_owned(), probe.line.http("DELETE")));
    }
    let mut verdicts = Vec::new();
    for (name, request) in requests {
        let is_optional = request.method != "POST";
        let status = probe
            .line
            .send(request.header(VERSION, PAST))?
            .response
            .status;
        let what = if status < 400 {
            format!("{name} was served under an unsupported version")
        } else {
            format!("{name} got {status} under an unsupported version, not 400")
        };
        let is_right = status == 400 || is_optional && status == 405;
        verdicts.push(demand(is_right, "MCP-HTTP-VERSION", what));
    }
    Stop::all(verdicts)
}

/// Requests that are refused by their status, so that the watcher sees the errors in those.
pub(crate) fn refusals(probe: &mut Probe<'_, '_>) -> Verdict {
    if probe.line.is_http() && !probe.revision().is_stateless() {
        probe.post_plain(|request| request.header(VERSION, PAST))?;
        probe.post_plain(|request| request.header("origin", FOREIGN[0]))?;
    }
    if probe.line.session().is_some() {
        probe
            .post_plain(|request| request.header("mcp-session-id", "plumbline-no-such-session"))?;
    }
    Ok(())
}

pub(crate) fn version_default(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(probe.speaks(Revision::March25), crate::probe::UNSPOKEN)?;
    demand_status(
        &probe.post_plain(|request| without(request, VERSION))?,
        &[200],
        "MCP-HTTP-VERSION-DEFAULT",
        "with no version header",
    )
}

pub(crate) fn unknown_method(probe: &mut Probe<'_, '_>) -> Verdict {
    NO_SUCH_METHODS.into_iter().try_for_each(|method| {
        let request = probe.line.request(method, json!({}));
        let answer = probe.line.send(probe.line.post(&request))?;
        demand_status(
            &answer,
            &[404],
            "MCP-HTTP-UNKNOWN-METHOD",
            "an unknown method",
        )?;
        demand(
            answer.code() == Some(-32601),
            "MCP-HTTP-UNKNOWN-METHOD",
            "an unknown method got 404 without the error -32601",
        )
    })
}

pub(crate) fn stateless_only(probe: &mut Probe<'_, '_>) -> Verdict {
    const RULE: &str = "MCP-HTTP-MODERN-ONLY";
    skip_unless(
        probe.survey.is_whole && probe.survey.spoken.len() == 1,
        "the server may speak an older revision too",
    )?;
    for verb in ["GET", "DELETE"] {
        demand_status(&probe.line.send(probe.line.http(verb))?, &[405], RULE, verb)?;
    }
    let plain = probe.post_plain(|request| request)?;
    let stale = probe.post_plain(|request| {
        request
            .header("mcp-session-id", "plumbline-no-such-session")
            .header("last-event-id", "1")
    })?;
    demand_status(
        &stale,
        &[200],
        RULE,
        "with the id of a session and of an event",
    )?;
    demand(
        [plain, stale]
            .iter()
            .all(|answer| answer.response.header("mcp-session-id").is_empty()),
        RULE,
        "the server named a session",
    )
}
