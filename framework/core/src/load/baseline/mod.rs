//! Finds and reads a run's baseline.

mod bind;
mod conflict;
mod file;
mod packed;

use std::path::Path;

use crate::base::json::Document;
use crate::base::names::check_name;
use crate::base::{Error, Result, disk};
use crate::model::baseline::Baseline;
use crate::model::{BaselineSource, Contents, Profile, Settings};
#[cfg(feature = "schema")]
pub(crate) use file::BaselineFile;

/// Reads the baseline, and matches the entries that apply to this run to the suite's cases.
pub(crate) fn open(
    settings: &Settings,
    suite: &Contents,
    profile: &Profile,
) -> Result<Option<Baseline>> {
    if let Some(label) = &settings.label {
        check_name("label", label)?;
    }
    let mut baseline = match &settings.baseline {
        BaselineSource::None => return Ok(None),
        BaselineSource::Embedded(name, text) => parse(name, text.as_bytes(), suite, settings)?,
        BaselineSource::Named(path) if !path.exists() && !settings.bless => {
            let bless = &settings.hints.bless;
            let help = format!("correct the path, or create it with: {bless}");
            return Err(Error::new("no such baseline", help).at(path.display()));
        }
        BaselineSource::Named(path) | BaselineSource::Default(path) => {
            if !path.exists() {
                return Ok(None);
            }
            parse(&shown(path), &disk::read(path)?, suite, settings)?
        }
    };
    if let Some(label) = &settings.label {
        check_spelling(label, &baseline)?;
    }
    baseline.label.clone_from(&settings.label);
    bind::bind(&mut baseline, suite, profile);
    Ok(Some(baseline))
}

/// A label needs no entries, so a slip in one would otherwise drop its entries in silence.
fn check_spelling(label: &str, baseline: &Baseline) -> Result<()> {
    let letters = |label: &str| label.replace(['-', '_', '.'], "").to_lowercase();
    let mut known = baseline.labels.keys();
    match known.find(|known| letters(known) == letters(label)) {
        Some(known) if !baseline.labels.contains_key(label) => {
            let message = format!("the baseline has the label `{known}`, and not `{label}`");
            Err(Error::new(message, "spell it the same way").at(&baseline.path))
        }
        _ => Ok(()),
    }
}

pub(super) fn parse(
    name: &str,
    bytes: &[u8],
    suite: &Contents,
    settings: &Settings,
) -> Result<Baseline> {
    let suite = &suite.definition.name;
    let text = Document::new(name, bytes)?.text();
    let Some((line, [ours, theirs])) = conflict::sides(text) else {
        return file::read(name, text, suite, false);
    };
    if !settings.bless {
        let bless = &settings.hints.bless;
        let help = format!("bless it as it is, which keeps the reasons of both sides: {bless}");
        let fault = Error::new("the baseline has a merge conflict", help);
        return Err(fault.at(format!("{name}:{line}")));
    }
    let read = |side: &str| file::read(name, side, suite, true);
    Ok(conflict::join(read(&ours)?, read(&theirs)?))
}

pub(crate) fn destination(settings: &Settings) -> Result<&Path> {
    match &settings.baseline {
        BaselineSource::Named(path) | BaselineSource::Default(path) => Ok(path),
        _ => Err(Error::new(
            "there is no baseline file to bless",
            "name one with --baseline FILE",
        )),
    }
}

/// Relative where it can be, so that reports do not depend on where the checkout is.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(here).unwrap_or(path);
    relative.display().to_string()
}
