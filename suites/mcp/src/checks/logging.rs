//! Which logs a client gets, and what is in them.

use plumbline::suite::Stop;
use plumbline_mcp_protocol::meta;
use serde_json::{Value, json};

use crate::calling;
use crate::options;
use crate::outing::outing;
use crate::probe::{MOMENT, Probe, Verdict, broken, demand, skip_unless};

const HIGHEST: &str = "emergency";
const NO_LOG: &str = "no tool named with --allow-tool sent a log";
/// A shorter one may be in a log by chance.
const SHORTEST_SECRET: usize = 8;

fn is_log(notice: &&Value) -> bool {
    notice["method"] == "notifications/message"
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

/// The logs that the read-only tools send at this level. Another client asks for all meanwhile.
fn logs_at(probe: &mut Probe<'_, '_>, level: &str) -> Result<Vec<Value>, Stop> {
    calling::set_level(probe, level)?;
    if probe.line.session().is_some() {
        let mut other = probe.another()?;
        probe.on(&mut other, |probe| calling::set_level(probe, "debug"))?;
        probe.dismiss(other);
    }
    let named = calling::read_only(probe)?;
    probe.line.listen(MOMENT / 2, |_| false)?;
    let earlier = probe.line.notices.len();
    for named in named {
        calling::make(probe, &named, Some(level))?;
    }
    probe.catch_up()?;
    probe.line.listen(MOMENT / 2, |_| false)?;
    let notices = probe.line.notices[earlier..]
        .iter()
        .map(|(_, notice)| notice);
    Ok(notices.filter(is_log).cloned().collect())
}

pub(crate) fn filter(probe: &mut Probe<'_, '_>) -> Verdict {
    probe.needs("logging")?;
    let has_logged = outing(probe)?.notices.iter().any(|notice| is_log(&notice));
    skip_unless(has_logged, NO_LOG)?;
    let is_http = probe.line.is_http() && !probe.revision().is_stateless();
    skip_unless(
        !is_http || probe.line.session().is_some(),
        "the server keeps no sessions",
    )?;
    skip_unless(
        !calling::read_only(probe)?.is_empty(),
        "no read-only tool is named with --allow-tool",
    )?;
    if is_http {
        crate::watching::open_stream(probe)?;
    }
    let logs = logs_at(probe, HIGHEST)?;
    calling::set_level(probe, "debug")?;
    match logs.iter().find(|log| log["params"]["level"] != HIGHEST) {
        Some(log) => Err(broken(
            "MCP-LOG-FILTER",
            "a log came that is below the level asked for",
            log,
            "/params/level",
        )),
        None => Ok(()),
    }
}

pub(crate) fn secrets(probe: &mut Probe<'_, '_>) -> Verdict {
    let credentials = options::credentials(probe.place);
    let secrets = credentials
        .values()
        .filter_map(|value| value.rsplit(' ').next());
    let secrets: Vec<_> = secrets
        .filter(|secret| secret.len() >= SHORTEST_SECRET)
        .collect();
    skip_unless(!secrets.is_empty(), "no token was given with --header")?;
    let notices = outing(probe)?.notices;
    let logs: Vec<_> = notices
        .iter()
        .filter(is_log)
        .map(Value::to_string)
        .collect();
    skip_unless(!logs.is_empty(), NO_LOG)?;
    let has_leaked = logs
        .iter()
        .any(|log| secrets.iter().any(|secret| log.contains(secret)));
    demand(
        !has_leaked,
        "MCP-LOG-SECRETS",
        "a log holds the client's token",
    )
}
