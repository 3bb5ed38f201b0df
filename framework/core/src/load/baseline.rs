//! Finds and reads a run's baseline.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::json::Document;
use crate::base::{Error, Result, disk};
use crate::model::baseline::{Baseline, BaselineFile, Entry, FORMAT};
use crate::model::report::Status;
use crate::model::{BaselineSource, Settings};

pub(crate) fn open(settings: &Settings, suite: &str) -> Result<Option<Baseline>> {
    if settings.bless {
        disk::check_writable(destination(settings)?)?;
    }
    match &settings.baseline {
        BaselineSource::None => Ok(None),
        BaselineSource::Embedded(name, text) => parse(name, text.as_bytes(), suite).map(Some),
        BaselineSource::Named(path) if !path.exists() && !settings.bless => Err(Error::new(
            "no such baseline",
            format!("correct the path, or create it with: {}", settings.hints.bless),
        )
        .at(path.display())),
        BaselineSource::Named(path) | BaselineSource::Default(path) => {
            path.exists().then(|| parse(&shown(path), &disk::read(path)?, suite)).transpose()
        }
    }
}

pub(super) fn parse(name: &str, bytes: &[u8], suite: &str) -> Result<Baseline> {
    let document = Document::new(name, bytes)?;
    let file: BaselineFile = document.parse(FORMAT)?;
    if file.suite != suite {
        let message = format!("this is a baseline for the suite `{}`, not `{suite}`", file.suite);
        return Err(
            Error::new(message, "keep one baseline for each suite and binding").at(document.place_of(0, "suite"))
        );
    }
    let passes = file
        .passes
        .into_iter()
        .map(|(id, fingerprint)| Entry { id, fingerprint: Some(fingerprint), ..Entry::default() })
        .collect();
    let lists = [
        (Status::Fail, file.failures),
        (Status::Unverifiable, file.unverifiable),
        (Status::Skip, file.skips),
        (Status::Pass, passes),
    ];
    let mut entries = BTreeMap::new();
    for (status, entry) in
        lists.into_iter().flat_map(|(status, list)| list.into_iter().map(move |entry| (status, entry)))
    {
        let refuse = |what: &str, help: &str| {
            Err(Error::new(format!("`{}` {what}", entry.id), help).at(document.place_of_last(&entry.id)))
        };
        if entries.contains_key(&entry.id) {
            return refuse("is listed twice", "keep one entry");
        } else if status != Status::Pass && entry.reason.trim().is_empty() {
            return refuse("has no reason", "say why it is accepted");
        } else if (status == Status::Fail) != entry.kind.is_some() {
            return refuse("must have a `kind` if, and only if, it is under `failures`", "add or remove the key");
        }
        entries.insert(entry.id.clone(), (status, entry));
    }
    Ok(Baseline { path: name.to_owned(), suite_version: file.suite_version, entries })
}

pub(crate) fn destination(settings: &Settings) -> Result<&Path> {
    match &settings.baseline {
        BaselineSource::Named(path) | BaselineSource::Default(path) => Ok(path),
        _ => Err(Error::new("there is no baseline file to bless", "name one with --baseline FILE")),
    }
}

/// Relative where it can be, so that reports do not depend on where the checkout is.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
