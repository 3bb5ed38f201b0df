//! Writes a suite's manifest.

mod totals;

use std::collections::HashSet;
use std::path::Path;

use plumbline::Error;
use plumbline::driver::{Draft, MANIFEST, Manifest, Need, Scripts, whole_digest};
use plumbline::io::{Output, pretty};
use plumbline::suite::Options;
use plumbline::text::{count, sha256};

use crate::Result;
use crate::self_check::unwaived_parts;

/// What the crate of a suite may have, and this program lack.
const RUST_PARTS: [&str; 3] = ["check", "comparison in Rust", "seal"];

/// What [`lock`] pinned.
#[derive(Debug)]
#[non_exhaustive]
pub struct Locked {
    /// The suite's name.
    pub name: String,
    /// The suite's version.
    pub version: String,
    /// The digest of its manifest.
    pub digest: String,
    /// The digest that a run reports, which covers the corpus too.
    pub whole_digest: String,
    /// How many cases it has.
    pub cases: usize,
    /// Ids that the earlier manifest pinned and that are now gone.
    pub removed: Vec<String>,
    /// Where each file and record of the corpus ended, a line for each total.
    pub totals: Vec<String>,
    /// What could not be verified.
    pub warnings: Vec<String>,
}

/// Refuses a folder that would not load, and else pins its files, and any corpus that is at hand.
pub fn lock(folder: &Path, scripts: Scripts<'_>, options: &Options) -> Result<Locked> {
    let (mut draft, mut manifest, earlier) = Draft::unpinned(folder)?;
    let name = draft.definition().name().to_owned();
    let version = draft.definition().version().to_owned();
    let earlier_pin = earlier.as_ref().and_then(|earlier| earlier.corpus.clone());
    let had_cases = earlier
        .as_ref()
        .is_some_and(|earlier| !earlier.imported.is_empty());
    // The corpus may be absent if it is yet to be fetched, which needs a lock first, or if its
    // earlier pin can stay.
    let may_be_absent =
        earlier_pin.is_some() || had_cases || draft.definition().corpus().repository.is_some();
    let need = if may_be_absent {
        Need::Outline
    } else {
        Need::Cases
    };
    let options = draft.import(need, options)?;

    let mut warnings = Vec::new();
    let mut totals = Vec::new();
    draft.pin_corpus(&mut manifest);
    if let Some((root, corpus)) = draft.corpus() {
        let unused = unwaived_parts(corpus, draft.definition());
        if !unused.is_empty() {
            let message = format!(
                "the mapping has parts that do nothing\n{}",
                unused.join("\n")
            );
            let help = r#"to keep one, add to `waivers`: {"check":"unused","only":"ITS NAME","reason":"why"}"#;
            return Err(Error::new(message, help).at(folder.join("suite.json").display()));
        }
        totals = totals::lines(root, corpus);
    } else if draft.definition().imports_cases() {
        // Under another mapping the same files may give other cases, so each run must compare them.
        let is_same = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.has_files_of(&manifest));
        manifest.corpus = earlier_pin.filter(|_| is_same);
        manifest
            .imported
            .extend(earlier.iter().flat_map(|earlier| earlier.imported.clone()));
        let warning = "the corpus is not here, so the mapping was not tried and its pin is as \
            it was; give --corpus DIR";
        warnings.push(warning.to_owned());
    }
    let written = draft.size();
    let has_own_rust = scripts.has_rust_for(draft.definition());
    let checks: Vec<_> = draft
        .checks()
        .map(|(id, check)| (id.to_owned(), check.to_owned()))
        .collect();
    let cases = match scripts.prepare(draft, &options) {
        Ok(suite) => suite.cases().len(),
        Err(fault) if !has_own_rust && RUST_PARTS.iter().any(|part| fault.is_unknown(part)) => {
            if fault.is_unknown("check")
                && let Some(unwritten) = unwritten_check(checks, folder)
            {
                return Err(unwritten);
            }
            let fault = fault.to_string();
            let cause = fault.lines().next().unwrap_or_default();
            warnings.push(format!(
                "it loads only where a crate gives it its Rust: {cause}"
            ));
            written
        }
        Err(fault) => return Err(fault),
    };

    let ids: HashSet<_> = ids_of(&manifest).collect();
    let pinned = earlier.iter().flat_map(ids_of);
    let removed = pinned
        .filter(|id| !ids.contains(id))
        .map(str::to_owned)
        .collect();
    let pinned = earlier.iter().flat_map(|earlier| &earlier.imported);
    let changed =
        pinned.filter(|(id, pin)| manifest.imported.get(*id).is_some_and(|now| now != *pin));
    let changed: Vec<_> = changed.map(|(id, _)| id).collect();
    if let Some(first) = changed.first() {
        let all = count(changed.len(), "imported case");
        warnings.push(format!("this changes {all}, the first being `{first}`"));
    }
    let text = pretty(&manifest);
    Output::updating(&folder.join(MANIFEST))?.write_verbatim(text.as_bytes())?;
    let digest = sha256(text);
    let whole_digest = match &manifest.corpus {
        Some(corpus) => whole_digest(&digest, corpus),
        None => digest.clone(),
    };
    Ok(Locked {
        name,
        version,
        digest,
        whole_digest,
        cases,
        removed,
        totals,
        warnings,
    })
}

fn ids_of(manifest: &Manifest) -> impl Iterator<Item = &str> {
    let written = manifest.cases.iter().map(|id| id.as_str());
    written.chain(manifest.imported.keys().map(String::as_str))
}

/// A check that this program lacks may be in the suite's own crate, whose source then names it.
fn unwritten_check(mut missing: Vec<(String, String)>, folder: &Path) -> Option<Error> {
    let folder = std::path::absolute(folder).ok()?;
    let is_package = |above: &&Path| above.join("Cargo.toml").exists();
    let repository = folder.ancestors().find(|above| above.join(".git").exists());
    let workspace = folder.ancestors().filter(is_package).last();
    let project = repository.or(workspace).unwrap_or(&folder);
    for file in totals::files_in(project, &["target", "node_modules"]) {
        if file.ends_with(".rs")
            && let Ok(source) = std::fs::read_to_string(project.join(file))
        {
            let words: HashSet<_> = source
                .split(|mark: char| !mark.is_alphanumeric() && mark != '_')
                .collect();
            missing.retain(|(_, check)| {
                !words.contains(check.as_str()) && !source.contains(&format!("\"{check}\""))
            });
        }
    }
    let (id, check) = missing.first()?;
    let message = format!("unknown check `{check}`: no Rust file around the suite names it");
    let help = "correct the name, or first write the check in the suite's crate";
    Some(Error::new(message, help).at(format!("case `{id}`")))
}
