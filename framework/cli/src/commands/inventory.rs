//! `plumbline coverage --sources`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{BAD, GOOD, paint};
use plumbline::text::{count, line, shorten};
use serde_json::json;

use crate::arguments;
use crate::catalog::Catalog;
use crate::output::{self, cell};
use crate::sources::{Grain, Inventory, Mapped, Page, Sources};
use plumbline::suite::{Level, LoadedSuite};
use serde::Serialize;

const TEXT_SHOWN: usize = 100;

pub fn inventory(
    catalog: &Catalog,
    arguments: &arguments::Audit,
    folder: &Path,
    page: Option<&str>,
) -> Result<()> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    let mut sources = Sources::read(folder)?;
    sources.add_reasons_of(&suite)?;
    let clauses = suite.definition().clauses();
    let mut inventory = sources.inventory(clauses, Grain::of(&suite));
    if let Some(id) = page {
        let ids = sources.documents.iter().map(|document| &document.id);
        if !ids.clone().any(|known| known == id) {
            return Err(Error::unknown("page", id, ids).into());
        }
        inventory.pages.retain(|page| page.id == id);
        inventory
            .blocks
            .retain(|mapped| mapped.block.document == id);
    }
    let Inventory {
        pages,
        blocks,
        grain,
        faults,
    } = &inventory;
    let is_catalogue = *grain == Grain::Block;
    let lost = sources.lost_quotes(if is_catalogue { clauses } else { &[] });
    let lost: BTreeMap<_, _> = lost.into_iter().collect();
    let musts = Musts::of(&suite, &inventory);
    if arguments.json {
        let name = suite.definition().name();
        let mut all = json!({ "suite": name, "pages": pages, "blocks": blocks, "lost": lost });
        if !is_catalogue {
            all["musts"] = json!(musts);
            all["faults"] = json!(faults);
        }
        return Ok(output::json(&all)?);
    }
    let [claims, part] = if is_catalogue {
        ["claims", "block"]
    } else {
        ["clauses", "sentence"]
    };
    if page.is_some() {
        let heading = [part, &format!("{claims}, or why there are none"), "text"];
        output::table(heading, blocks.iter().map(block_row));
    } else {
        let heading = ["page", claims, "mapped", &format!("{part}s"), "title"];
        output::table(heading, pages.iter().map(page_row));
    }
    say!("");
    if !is_catalogue {
        for mapped in blocks.iter().filter(|mapped| mapped.is_open_must()) {
            say!(
                "{} {}",
                paint(BAD, format!("{}:", mapped.block.id)),
                line(&shorten(&mapped.block.quote, TEXT_SHOWN))
            );
        }
        for fault in faults {
            say!("{}", line(fault));
        }
        say!("{musts}");
        return Ok(());
    }
    let mut boundaries: BTreeMap<_, usize> = BTreeMap::new();
    for boundary in blocks.iter().filter_map(reason) {
        *boundaries.entry(boundary).or_default() += 1;
    }
    for (boundary, blocks) in boundaries {
        say!("{blocks:>6}  {boundary}");
    }
    for (claim, why) in &lost {
        say!("{}: {}", line(claim), line(why));
    }
    let mapped: usize = pages.iter().map(|page| page.mapped).sum();
    let citing: BTreeSet<_> = pages.iter().flat_map(|page| &page.claims).collect();
    let placed: BTreeSet<_> = blocks.iter().flat_map(|block| &block.checks).collect();
    say!(
        "{} of {} cite these pages, and {} of them name a block by its quote or its id",
        citing.len(),
        count(clauses.len(), "claim"),
        placed.len()
    );
    say!(
        "a claim cites {mapped} of {}. This counts blocks, and says nothing of what passes",
        count(blocks.len(), "block")
    );
    Ok(())
}

/// Where each sentence that says MUST has ended.
#[derive(Default, Serialize)]
pub struct Musts {
    tested: usize,
    without_case: usize,
    with_reason: usize,
    open: usize,
}

impl Musts {
    pub fn of(suite: &LoadedSuite, inventory: &Inventory<'_>) -> Self {
        let cases = suite
            .cases()
            .iter()
            .filter(|case| case.unavailable().is_none());
        let cited: BTreeSet<_> = cases.flat_map(|case| case.clauses().to_vec()).collect();
        let mut musts = Self::default();
        for mapped in inventory
            .blocks
            .iter()
            .filter(|mapped| mapped.block.level == Some(Level::Must))
        {
            let mut clauses = mapped.clauses.iter();
            let tally = if mapped.is_open_must() {
                &mut musts.open
            } else if clauses
                .clone()
                .any(|clause| clause.level == Level::Must && cited.contains(&clause.id))
            {
                &mut musts.tested
            } else if mapped.boundary.is_stated || clauses.any(|clause| clause.excluded.is_some()) {
                &mut musts.with_reason
            } else {
                &mut musts.without_case
            };
            *tally += 1;
        }
        musts
    }

    pub fn total(&self) -> usize {
        self.tested + self.without_case + self.with_reason + self.open
    }
}

impl std::fmt::Display for Musts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            tested,
            without_case,
            with_reason,
            open,
        } = self;
        write!(
            out,
            "the text has {} with MUST: {tested} tested, {with_reason} left out with a reason, {without_case} with a clause but no case, {open} with no clause",
            count(self.total(), "sentence")
        )
    }
}

fn block_row(mapped: &Mapped<'_>) -> [String; 3] {
    let standing = reason(mapped).unwrap_or_else(|| paint(GOOD, line(&mapped.checks.join(", "))));
    let text = shorten(&mapped.block.quote, TEXT_SHOWN);
    [cell(&mapped.block.id), standing, cell(&text)]
}

fn page_row(page: &Page<'_>) -> [String; 5] {
    let counts = [page.claims.len(), page.mapped, page.blocks];
    let [claims, mapped, blocks] = counts.map(|number| number.to_string());
    [cell(page.id), claims, mapped, blocks, cell(page.title)]
}

fn reason(mapped: &Mapped<'_>) -> Option<String> {
    let boundary = mapped.boundary;
    let guess = if boundary.is_guess { " (a guess)" } else { "" };
    Some(cell(boundary.reason?) + guess)
}
