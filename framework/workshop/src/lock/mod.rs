//! Writes a suite's manifest.

use std::collections::HashSet;
use std::path::Path;

use plumbline::driver::{Draft, MANIFEST, Need, Scripts, whole_digest};
use plumbline::io::{Output, pretty};
use plumbline::suite::Options;
use plumbline::text::sha256;

use crate::Result;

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
    /// What could not be verified.
    pub warnings: Vec<String>,
}

/// Refuses a folder that would not load, and else pins its files, and any corpus that is at hand.
pub fn lock(folder: &Path, scripts: Scripts<'_>, options: &Options) -> Result<Locked> {
    let (mut draft, mut manifest, earlier) = Draft::unpinned(folder)?;
    let name = draft.definition().name().to_owned();
    let version = draft.definition().version().to_owned();
    let earlier_pin = earlier.as_ref().and_then(|earlier| earlier.corpus.clone());
    // The corpus may be absent if it is yet to be fetched, which needs a lock first, or if its
    // earlier pin can stay.
    let may_be_absent = earlier_pin.is_some() || draft.definition().corpus().repository.is_some();
    let need = if may_be_absent {
        Need::Outline
    } else {
        Need::Cases
    };
    let options = draft.import(need, options)?;

    let mut warnings = Vec::new();
    manifest.corpus = draft.corpus_digest().map(str::to_owned);
    if draft.definition().imports_cases() && manifest.corpus.is_none() {
        manifest.corpus = earlier_pin;
        let warning = "the corpus is not here, so the mapping was not tried and its pin is as \
            it was; give --corpus DIR";
        warnings.push(warning.to_owned());
    }
    let written = draft.size();
    let cases = match scripts.prepare(draft, &options) {
        Ok(suite) => suite.cases().len(),
        Err(fault) if RUST_PARTS.iter().any(|part| fault.is_unknown(part)) => {
            let fault = fault.to_string();
            let cause = fault.lines().next().unwrap_or_default();
            warnings.push(format!(
                "it loads only where a crate gives it its Rust: {cause}"
            ));
            written
        }
        Err(fault) => return Err(fault),
    };

    let ids: HashSet<_> = manifest.cases.iter().collect();
    let pinned = earlier.iter().flat_map(|earlier| &earlier.cases);
    let removed = pinned
        .filter(|id| !ids.contains(id))
        .map(ToString::to_string)
        .collect();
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
        warnings,
    })
}
