//! Capabilities, and the paging of lists.

use std::collections::HashSet;

use serde_json::json;

use crate::probe::{
    LISTS, PROMPTS, Probe, RESOURCES, TOOLS, Verdict, broken, demand, items, skip_unless,
};

/// A declared feature must answer. For one that is not declared, the watcher objects to anything that is offered.
pub(crate) fn capabilities(probe: &mut Probe<'_, '_>) -> Verdict {
    for list in [TOOLS, RESOURCES, PROMPTS] {
        match probe.declares(list.capability) {
            true => drop(probe.pages(list)?),
            false => drop(probe.ask(list.method, json!({}))?),
        }
    }
    crate::reading::completions(probe).map(drop)
}

fn needs_a_list(probe: &Probe<'_, '_>) -> Verdict {
    skip_unless(
        LISTS.iter().any(|list| probe.declares(list.capability)),
        "the server declares nothing that is listed",
    )
}

pub(crate) fn paging(probe: &mut Probe<'_, '_>) -> Verdict {
    needs_a_list(probe)?;
    LISTS
        .into_iter()
        .try_for_each(|list| probe.pages(list).map(drop))
}

pub(crate) fn cursors(probe: &mut Probe<'_, '_>) -> Verdict {
    needs_a_list(probe)?;
    for list in LISTS {
        if items(&probe.pages(list)?).is_empty() {
            continue;
        }
        let pages = probe.fresh_pages(list)?;
        if let [first, second, ..] = &pages[..] {
            let again = probe.ask(list.method, json!({ "cursor": first["nextCursor"] }))?;
            let what = format!("one cursor of `{}` gave two different pages", list.method);
            demand(
                again.result()[list.member] == second[list.member],
                "MCP-CURSORS",
                what,
            )?;
        }
        let mut earlier = HashSet::new();
        for page in &pages {
            let texts: Vec<_> = items(&page[list.member])
                .iter()
                .map(ToString::to_string)
                .collect();
            if let Some(at) = texts.iter().position(|text| earlier.contains(text)) {
                let what = format!(
                    "a page of `{}` repeats an item of an earlier one",
                    list.method
                );
                return Err(broken(
                    "MCP-CURSORS",
                    what,
                    page,
                    &format!("/{}/{at}", list.member),
                ));
            }
            earlier.extend(texts);
        }
        let reply = probe.ask(
            list.method,
            json!({ "cursor": "plumbline: no such cursor" }),
        )?;
        probe.demand_code(
            &reply,
            -32602,
            "MCP-CURSORS",
            &format!("`{}` with a cursor that was never given", list.method),
        )?;
    }
    Ok(())
}
