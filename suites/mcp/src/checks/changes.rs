//! Announcing that a list or a resource has changed.

use plumbline::suite::Stop;

use crate::options;
use crate::outing::outing;
use crate::probe::{MOMENT, Probe, Verdict, demand, skip_unless};
use crate::watching;

const UNHEARD: &str = "the server offers no way to hear it outside a call";

/// The watcher judges what the subscriptions carry, with and without the named tools.
pub(crate) fn subscription(probe: &mut Probe<'_, '_>) -> Verdict {
    let requests = watching::subscribe(probe, &[])?;
    probe.line.listen(MOMENT, |_| false)?;
    watching::unsubscribe(probe, &requests)?;
    if options::names_a_tool(probe.subject) && probe.declares("tools") {
        outing(probe)?;
    }
    Ok(())
}

pub(crate) fn list_changed(probe: &mut Probe<'_, '_>) -> Verdict {
    skip_unless(
        !watching::announced(probe).is_empty(),
        "the server declares no `listChanged`",
    )?;
    let outing = outing(probe)?;
    skip_unless(
        !outing.lists.is_empty(),
        "no tool named with --allow-tool changes a list",
    )?;
    skip_unless(outing.can_hear, UNHEARD)?;
    Stop::all(outing.lists.iter().map(|(list, is_announced)| {
        demand(
            *is_announced,
            "MCP-LIST-CHANGED",
            format!("the list of {list} changed, and nothing announced it"),
        )
    }))
}

pub(crate) fn resource_updates(probe: &mut Probe<'_, '_>) -> Verdict {
    const RULE: &str = "MCP-RESOURCE-UPDATES";
    probe.needs("resources/subscribe")?;
    let outing = outing(probe)?;
    if let Some(who) = outing.told_in_vain.first() {
        return demand(
            false,
            RULE,
            format!("{who} was told that a resource was updated"),
        );
    }
    skip_unless(
        !outing.resources.is_empty(),
        "no tool named with --allow-tool changes a resource",
    )?;
    skip_unless(outing.can_hear, UNHEARD)?;
    Stop::all(outing.resources.iter().map(|(uri, is_announced)| {
        demand(
            *is_announced,
            RULE,
            format!("`{uri}` changed, and its subscriber was not told"),
        )
    }))
}
