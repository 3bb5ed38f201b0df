//! What the named tools ask of a client, and how they take its answer. The watcher judges each request.

use plumbline::suite::Stop;

use crate::client::{ELICIT, Manner, SAMPLE};
use crate::outing::outing;
use crate::probe::{Probe, Verdict, skip_unless};

fn was_asked(probe: &mut Probe<'_, '_>, method: &str) -> Verdict {
    let has_asked = outing(probe)?
        .calls
        .iter()
        .any(|(_, made)| made.has_asked(method));
    skip_unless(
        has_asked,
        &format!("no tool named with --allow-tool sent `{method}`"),
    )
}

pub(crate) fn elicitation(probe: &mut Probe<'_, '_>) -> Verdict {
    was_asked(probe, ELICIT)
}

pub(crate) fn sampling(probe: &mut Probe<'_, '_>) -> Verdict {
    was_asked(probe, SAMPLE)
}

pub(crate) fn refusals(probe: &mut Probe<'_, '_>) -> Verdict {
    let rule = if probe.revision().is_stateless() {
        "MCP-ASKING"
    } else {
        "MCP-ASKING-EARLY"
    };
    let mut calls = outing(probe)?.calls;
    calls.retain(|(manner, _)| *manner != Manner::Accepts);
    skip_unless(
        !calls.is_empty(),
        "no tool named with --allow-tool asked the client for anything",
    )?;
    calls.retain(|(_, made)| made.has_thrown());
    Stop::all(calls.iter().map(|(manner, made)| {
        made.broke(
            rule,
            &format!("ends in a JSON-RPC error {}", manner.describe()),
            "/error",
        )
    }))
}
