//! What the named tools give.

use plumbline::Json;
use plumbline::suite::Stop;
use plumbline_http::Schema;

use crate::calling::{self, Made, NEEDS_MORE};
use crate::client::Manner;
use crate::outing::outing;
use crate::probe::{Probe, Verdict, skip_unless};

/// Every call under this revision.
pub(crate) fn made(probe: &mut Probe<'_, '_>) -> Result<Vec<Made>, Stop> {
    let mut made = calling::made(probe)?;
    made.extend(outing(probe)?.calls.into_iter().map(|(_, made)| made));
    Ok(made)
}

pub(crate) fn works(probe: &mut Probe<'_, '_>) -> Verdict {
    let outing = outing(probe)?;
    let mut verdicts = Vec::new();
    for name in &outing.unlisted {
        let why = format!("`{name}` was not called: the server does not list it");
        verdicts.push(Err(Stop::unverifiable(why)));
    }
    for (manner, made) in &outing.calls {
        let needs_more = made
            .reply
            .code()
            .is_some_and(|code| NEEDS_MORE.contains(&code));
        if *manner != Manner::Accepts || made.named.is_to_fail || needs_more {
            continue;
        }
        let name = made.named.tool.name();
        verdicts.push(if made.is_complete() {
            Ok(())
        } else if made.named.is_invented {
            Err(Stop::unverifiable(format!(
                "`{name}` failed on invented arguments; give real ones, as in --allow-tool '{name}={{…}}'"
            )))
        } else {
            let what = "gave no result; if it is meant to fail, name it with --failing-tool";
            made.broke("MCP-TOOL-WORKS", what, "/result")
        });
    }
    skip_unless(
        !verdicts.is_empty(),
        "no tool named with --allow-tool could be taken to its end",
    )?;
    Stop::all(verdicts)
}

pub(crate) fn failure(probe: &mut Probe<'_, '_>) -> Verdict {
    let made = made(probe)?;
    if let Some(made) = made.iter().find(|made| made.has_thrown()) {
        return made.broke(
            "MCP-TOOL-FAILURE",
            "failed with a JSON-RPC error, and not with `isError`",
            "/error",
        );
    }
    let mut meant = made.iter().filter(|made| made.named.is_to_fail);
    if let Some(made) = meant.find(|made| made.is_complete()) {
        return made.broke(
            "MCP-TOOL-FAILURE",
            "was meant to fail, and gave a result with no `isError`",
            "/result",
        );
    }
    skip_unless(
        made.iter()
            .any(|made| made.reply.result()["isError"] == true),
        "no tool failed; name a call that does with --failing-tool",
    )
}

pub(crate) fn output(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut made = made(probe)?;
    made.retain(|made| made.named.tool.0.get("outputSchema").is_some() && !made.named.is_to_fail);
    skip_unless(
        !made.is_empty(),
        "no tool named with --allow-tool has an output schema",
    )?;
    for made in made.iter().filter(|made| made.is_complete()) {
        let Some(content) = made.reply.result().get("structuredContent") else {
            return made.broke(
                "MCP-OUTPUT",
                "has an output schema, but gave no `structuredContent`",
                "/result",
            );
        };
        // One that cannot be compiled, as with a `$ref` to the network, says nothing here.
        let Ok(schema) = Schema::new(&made.named.tool.0["outputSchema"]) else {
            continue;
        };
        if let (Err(fault), Some(place)) = (schema.check(content), schema.place_of_fault(content)) {
            return made.broke(
                "MCP-OUTPUT",
                &format!("breaks its output schema: {fault}"),
                &format!("/result/structuredContent{place}"),
            );
        }
    }
    skip_unless(
        made.iter().any(Made::is_complete),
        "no tool with an output schema gave a result",
    )
}

pub(crate) fn text_copy(probe: &mut Probe<'_, '_>) -> Verdict {
    let mut made = made(probe)?;
    made.retain(|made| {
        made.is_complete() && made.reply.result().get("structuredContent").is_some()
    });
    skip_unless(
        !made.is_empty(),
        "no tool named with --allow-tool gave structured content",
    )?;
    made.iter().try_for_each(|made| {
        let whole = Json::read(&made.text)?;
        let content = whole.pointer("/result/structuredContent");
        let is_copy = |text| {
            Json::read(text).is_ok_and(|copy| content.is_some_and(|content| content.is_same(&copy)))
        };
        match made.reply.texts().any(is_copy) {
            true => Ok(()),
            false => made.broke(
                "MCP-TEXT-COPY",
                "has no text block that is its structured content",
                "/result/content",
            ),
        }
    })
}

/// The watcher judges each report.
pub(crate) fn progress(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        made(probe)?.iter().any(Made::has_progress),
        "no tool named with --allow-tool reported progress",
    )?;
    // A call that gives no token must get no report.
    let mut made = calling::made(probe)?;
    made.retain(|made| made.has_progress() && made.named.task_support(probe) != Some("required"));
    if let Some(made) = made.first().filter(|_| probe.is_newest()) {
        probe.ask("tools/call", made.named.params.clone())?;
    }
    Ok(())
}
