//! `plumbline coverage --sources`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{GOOD, paint};
use plumbline::text::{count, line, shorten};
use serde_json::json;

use crate::catalog::Catalog;
use crate::sources::{Mapped, Sources};
use crate::{arguments, output};

const TEXT_SHOWN: usize = 100;

pub fn inventory(
    catalog: &Catalog,
    arguments: &arguments::Audit,
    folder: &Path,
    page: Option<&str>,
) -> Result<()> {
    let (suite, mut sources) = (
        catalog.load(&arguments.suite, &arguments.loading.options())?,
        Sources::read(folder)?,
    );
    if let Some(id) = page {
        let ids: Vec<_> = sources
            .documents
            .iter()
            .map(|document| document.id.clone())
            .collect();
        sources.documents.retain(|document| document.id == id);
        sources
            .documents
            .first()
            .ok_or_else(|| Error::unknown("page", id, ids))?;
    }
    let clauses = &suite.definition().clauses();
    let (pages, blocks) = sources.inventory(clauses);
    let lost: BTreeMap<_, _> = sources.lost_quotes(clauses).into_iter().collect();
    if arguments.json {
        output::json(
            &json!({ "suite": suite.definition().name(), "pages": pages, "blocks": blocks, "lost": lost }),
        )?;
        return Ok(());
    }
    if page.is_some() {
        let rows = blocks.iter().map(|mapped| {
            let standing =
                reason(mapped).unwrap_or_else(|| paint(GOOD, line(&mapped.checks.join(", "))));
            [
                line(&mapped.block.id).into_owned(),
                standing,
                line(&shorten(&mapped.block.quote, TEXT_SHOWN)).into_owned(),
            ]
        });
        output::table(
            ["block", "claims, or why there are none", "text"],
            &rows.collect::<Vec<_>>(),
        );
    } else {
        let rows = pages.iter().map(|page| {
            [
                line(page.id).into_owned(),
                page.claims.len().to_string(),
                page.mapped.to_string(),
                page.blocks.to_string(),
                line(page.title).into_owned(),
            ]
        });
        output::table(
            ["page", "claims", "mapped", "blocks", "title"],
            &rows.collect::<Vec<_>>(),
        );
    }
    let mut boundaries: BTreeMap<_, usize> = BTreeMap::new();
    blocks
        .iter()
        .filter_map(reason)
        .for_each(|boundary| *boundaries.entry(boundary).or_default() += 1);
    say!("");
    boundaries
        .iter()
        .for_each(|(boundary, blocks)| say!("{blocks:>6}  {boundary}"));
    lost.iter()
        .for_each(|(claim, why)| say!("{}: {}", line(claim), line(why)));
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

fn reason(mapped: &Mapped<'_>) -> Option<String> {
    Some(format!(
        "{}{}",
        line(mapped.boundary.reason?),
        if mapped.boundary.is_guess {
            " (a guess)"
        } else {
            ""
        }
    ))
}
