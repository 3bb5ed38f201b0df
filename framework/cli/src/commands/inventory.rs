//! `plumbline coverage --sources`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{GOOD, paint};
use plumbline::text::{count, line, shorten};
use serde_json::json;

use crate::arguments;
use crate::catalog::Catalog;
use crate::output::{self, cell};
use crate::sources::{Mapped, Page, Sources};

const TEXT_SHOWN: usize = 100;

pub fn inventory(
    catalog: &Catalog,
    arguments: &arguments::Audit,
    folder: &Path,
    page: Option<&str>,
) -> Result<()> {
    let suite = catalog.load(&arguments.suite, &arguments.loading.options())?;
    let mut sources = Sources::read(folder)?;
    if let Some(id) = page {
        let ids = sources.documents.iter().map(|document| &document.id);
        if !ids.clone().any(|known| known == id) {
            return Err(Error::unknown("page", id, ids).into());
        }
        sources.documents.retain(|document| document.id == id);
    }
    let clauses = suite.definition().clauses();
    let (pages, blocks) = sources.inventory(clauses);
    let lost: BTreeMap<_, _> = sources.lost_quotes(clauses).into_iter().collect();
    if arguments.json {
        let name = suite.definition().name();
        output::json(&json!({ "suite": name, "pages": pages, "blocks": blocks, "lost": lost }))?;
        return Ok(());
    }
    if page.is_some() {
        let heading = ["block", "claims, or why there are none", "text"];
        output::table(heading, blocks.iter().map(block_row));
    } else {
        let heading = ["page", "claims", "mapped", "blocks", "title"];
        output::table(heading, pages.iter().map(page_row));
    }
    say!("");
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
