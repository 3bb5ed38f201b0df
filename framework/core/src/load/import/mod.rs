//! Reads another project's corpus where it lies, and turns its records into cases.

mod examples;
mod excerpt;
mod files;
mod filters;
mod importer;
mod inherit;
mod locate;
mod paired;
pub(super) mod pins;
mod records;
mod replacements;
mod rules;
mod scope;
mod siblings;
#[cfg(feature = "csv")]
mod table;
mod template;
mod text;
mod unicode;
mod usage;
mod vendored;

use std::collections::HashMap;
use std::path::Path;

use crate::base::{Error, Result, sha256_hex};
use crate::model::import::{Import, Imported, Lacking};
use crate::model::{Contents, CorpusTotals};
pub(super) use excerpt::excerpt;
use files::Reader;
use importer::Importer;
pub use locate::cached_corpus;
pub(super) use locate::locate;
use pins::Pins;
use usage::Usage;
use vendored::Placed;

/// Adds the corpus's cases to the suite, and notes which of the pinned ones it lacks.
pub(super) fn import(suite: &mut Contents, root: &Path, pinned: &Pins) -> Result<()> {
    let bare = suite.clone();
    let placed = vendored::place(root, &suite.definition);
    let root = &placed.root;
    let reader = Reader::open(root)?;
    let totals = read_all(suite, &placed, &reader)?;
    let digest = reader.digest();
    let is_pinned = pinned.digest.as_ref() == Some(&digest);
    let mut lacking = Vec::new();
    if !is_pinned && !pinned.cases.is_empty() {
        lacking = pins::lacking(&pinned.cases, &pins::of_cases(suite));
    }
    let may_be_converted =
        !lacking.is_empty() || pinned.cases.is_empty() && pinned.digest.is_some();
    if !is_pinned && may_be_converted && reader.has_met_crlf() {
        check_line_endings(bare, &placed, pinned, &lacking)?;
    }
    suite.digest = whole_digest(&suite.manifest_digest, &digest);
    suite.corpus = Some(Imported {
        root: std::path::absolute(root).map_err(|cause| Error::io("find", root, &cause))?,
        digest,
        is_pinned,
        has_pinned_cases: !pinned.cases.is_empty(),
        lacking,
        totals,
        notes: placed.notes.clone(),
    });
    Ok(())
}

fn read_all(suite: &mut Contents, placed: &Placed, reader: &Reader) -> Result<CorpusTotals> {
    let mut places = HashMap::new();
    for id in suite.cases.ids() {
        places.insert(id.to_owned(), "the suite's own cases".to_owned());
    }
    let totals = CorpusTotals::default();
    let mut importer = Importer {
        suite,
        places,
        totals,
    };
    let mut pairings = Vec::new();
    for import in &placed.imports {
        let usage = Usage::of(import)?;
        let pairing = records::each(import, reader, &usage, &|_| true, &mut |scope| {
            importer.take(import, scope)
        })?;
        pairings.push((import, usage, pairing));
    }
    let mut totals = importer.totals;
    for glob in &placed.support {
        for path in reader.matching(glob)? {
            reader.read(&path)?;
        }
    }
    for (at, (import, usage, pairing)) in pairings.into_iter().enumerate() {
        pairing.check_widows(import, reader, &usage)?;
        totals
            .unused
            .extend(usage.findings(import, &format!("imports/{at}")));
        totals.left_out.extend(pairing.left_out);
    }
    if suite.cases.is_empty() {
        let help = "check the corpus, and the `ignore` rules";
        return Err(Error::new("the corpus gives no case", help).at(reader.place("")));
    }
    for path in reader.listed_in_vain() {
        totals.unused.push(format!(
            "`{path}` is in a list, but not in the corpus: correct or remove it"
        ));
    }
    totals.unused.extend(reader.lists.findings());
    for glob in &placed.absent {
        totals.unused.push(format!(
            "`{glob}` matches no file: correct it, or give the whole corpus"
        ));
    }
    totals.read = reader.paths_read();
    totals.left_out.retain(|path| !totals.read.contains(path));
    Ok(totals)
}

/// Refuses a corpus that would have more of the pinned cases with LF for CRLF. A right
/// implementation would fail those.
fn check_line_endings(
    mut bare: Contents,
    placed: &Placed,
    pinned: &Pins,
    lacking: &[Lacking],
) -> Result<()> {
    let root = &placed.root;
    let reader = Reader::open(root)?.with_lf_for_crlf();
    if read_all(&mut bare, placed, &reader).is_err() {
        return Ok(());
    }
    let restored = pins::of_cases(&bare);
    let is_restored = |case: &Lacking| restored.get(&case.id) == pinned.cases.get(&case.id);
    if !lacking.iter().any(is_restored) && pinned.digest != Some(reader.digest()) {
        return Ok(());
    }
    let message =
        "the corpus has CRLF line endings where the suite pins LF, which changes its cases";
    let help = "Git converts them under core.autocrlf: put `* -text` in the corpus's \
                .gitattributes and check it out again, or use `plumbline fetch`";
    Err(Error::new(message, help).at(root.display()))
}

/// The digest that a run reports for a suite that imports its cases.
pub fn whole_digest(of_manifest: &str, of_corpus: &str) -> String {
    sha256_hex(format!("{of_manifest}{of_corpus}"))
}

/// Finds the faults of a mapping that show without a corpus.
pub(super) fn check(import: &Import) -> Result<()> {
    records::check(import)?;
    if let Some(other) = &import.or {
        check(other)?;
    }
    Usage::of(import)?;
    let of_rules = import
        .rules
        .iter()
        .flat_map(|rule| rule.case.iter().chain(rule.each.values()));
    let own = import
        .clause
        .iter()
        .chain([&import.case])
        .chain(import.each.values());
    for json in own.chain(of_rules) {
        template::check(json, import)?;
    }
    for rule in &import.rules {
        if let Some(why) = &rule.ignore
            && (why.trim().is_empty() || rule.case.is_some())
        {
            let message = "a rule's `ignore` has no reason, or a `case` beside it";
            return Err(Error::new(message, "give one of the two"));
        }
    }
    Ok(())
}
