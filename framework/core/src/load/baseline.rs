//! Finds and reads a run's baseline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::base::json::Document;

use crate::base::{Error, Result, disk};
use crate::model::baseline::{Baseline, BaselineFile, Entry, FORMAT, hashed};
use crate::model::report::Status;
use crate::model::{BaselineSource, Contents, Excuse, Settings};

pub(crate) fn open(settings: &Settings, suite: &Contents) -> Result<Option<Baseline>> {
    match &settings.baseline {
        BaselineSource::None => Ok(None),
        BaselineSource::Embedded(name, text) => parse(name, text.as_bytes(), suite).map(Some),
        BaselineSource::Named(path) if !path.exists() && !settings.bless => Err(Error::new(
            "no such baseline",
            format!(
                "correct the path, or create it with: {}",
                settings.hints.bless
            ),
        )
        .at(path.display())),
        BaselineSource::Named(path) | BaselineSource::Default(path) => path
            .exists()
            .then(|| parse(&shown(path), &disk::read(path)?, suite))
            .transpose(),
    }
}

pub(super) fn parse(name: &str, bytes: &[u8], suite: &Contents) -> Result<Baseline> {
    let document = Document::new(name, bytes)?;
    let file: BaselineFile = document.parse(FORMAT)?;
    if file.suite != suite.definition.name {
        let message = format!(
            "this is a baseline for the suite `{}`, not `{}`",
            file.suite, suite.definition.name
        );
        return Err(
            Error::new(message, "keep one baseline for each suite and binding")
                .at(document.place_of(0, "suite")),
        );
    }
    let pass = |(id, fingerprint)| Entry {
        id,
        fingerprint: Some(fingerprint),
        ..Entry::default()
    };
    let mut lists = vec![
        (Status::Fail, file.failures),
        (Status::Unverifiable, file.unverifiable),
        (Status::Skip, file.skips),
        (Status::Pass, file.passes.into_iter().map(pass).collect()),
    ];
    let mut ids = HashSet::new();
    for (status, entry) in lists
        .iter()
        .flat_map(|(status, list)| list.iter().map(move |entry| (*status, entry)))
    {
        let refuse = |what: &str, help: &str| {
            Err(Error::new(format!("`{}` {what}", entry.id), help)
                .at(document.place_of_last(&entry.id)))
        };
        if !ids.insert(&entry.id) {
            return refuse("is listed twice", "keep one entry");
        } else if status != Status::Pass && entry.reason.trim().is_empty() {
            return refuse("has no reason", "say why it is accepted");
        } else if status != Status::Unverifiable && entry.cause.is_some() {
            return refuse(
                "has a `cause`, which only an entry under `unverifiable` takes",
                "remove it",
            );
        } else if (status == Status::Fail) != entry.kind.is_some() {
            return refuse(
                "must have a `kind` if, and only if, it is under `failures`",
                "add or remove the key",
            );
        }
    }
    let skipped = file
        .skipped
        .iter()
        .map(|list| (Status::Skip, "skipped", list));
    for (status, key, list) in skipped.chain(
        file.passed
            .iter()
            .map(|list| (Status::Pass, "passed", list)),
    ) {
        let damaged = || {
            Error::new(
                format!("a list under `{key}` is damaged"),
                "restore the line; or remove it, and bless again",
            )
        };
        lists.push((
            status,
            list.entries()
                .ok_or_else(|| damaged().at(document.place_of(0, key)))?,
        ));
    }
    let entries = lists
        .into_iter()
        .flat_map(|(status, list)| list.into_iter().map(move |entry| (status, entry)));
    Ok(Baseline {
        path: name.to_owned(),
        suite_version: file.suite_version,
        entries: bind(entries.collect(), suite),
    })
}

/// How an entry may be told to be a case's, from the surest way to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Both,
    /// An imported case may have moved, when another was inserted before it.
    Fingerprint,
    Id,
}

/// Gives each entry to its case.
fn bind(mut left: Vec<(Status, Entry)>, suite: &Contents) -> BTreeMap<String, (Status, Entry)> {
    let known: Vec<_> = suite
        .cases
        .iter()
        .map(|case| {
            (
                case.id.clone(),
                case.origin.is_some(),
                hashed(&case.id),
                suite.fingerprint(&case),
            )
        })
        .collect();
    let mut bound = BTreeMap::new();
    for likeness in [Likeness::Both, Likeness::Fingerprint, Likeness::Id] {
        let key = |id: &str, fingerprint: &str| match likeness {
            Likeness::Both => format!("{id}{fingerprint}"),
            Likeness::Fingerprint => fingerprint.to_owned(),
            Likeness::Id => id.to_owned(),
        };
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for (id, is_imported, hash, fingerprint) in known
            .iter()
            .rev()
            .filter(|(id, ..)| !bound.contains_key(id))
        {
            if likeness != Likeness::Fingerprint || *is_imported {
                free.entry(key(hash, fingerprint))
                    .or_default()
                    .push((id, fingerprint));
            }
        }
        for (status, mut entry) in std::mem::take(&mut left) {
            let wanted = key(
                &hashed(&entry.id),
                entry.fingerprint.as_deref().unwrap_or_default(),
            );
            let Some((id, fingerprint)) = free.get_mut(&wanted).and_then(Vec::pop) else {
                left.push((status, entry));
                continue;
            };
            entry.is_changed = entry
                .fingerprint
                .as_ref()
                .is_some_and(|recorded| recorded != fingerprint);
            entry.id.clone_from(id);
            bound.insert(id.clone(), (status, entry));
        }
    }
    bound.extend(
        left.into_iter()
            .enumerate()
            .map(|(at, orphan)| (format!("\0{at}"), orphan)),
    );
    bound
}

/// Reads a list of ids or globs, one a line. A comment gives the reason for its line, or for those under it.
pub fn read_skip_list(path: &Path) -> Result<Vec<Excuse>> {
    let (name, bytes) = (path.display().to_string(), disk::read(path)?);
    let (mut excuses, mut above) = (Vec::new(), "");
    for line in Document::new(&name, &bytes)?
        .text()
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim)
    {
        if line.is_empty() || line.starts_with('#') {
            above = line.trim_start_matches('#').trim();
            continue;
        }
        let (pattern, beside) = line
            .split_once(" # ")
            .or_else(|| line.split_once("\t#"))
            .unwrap_or((line, ""));
        let reason = [beside.trim(), above]
            .into_iter()
            .find(|reason| !reason.is_empty());
        let reason = reason.map_or_else(|| format!("listed in {}", shown(path)), str::to_owned);
        excuses.push(Excuse {
            pattern: pattern.trim().to_owned(),
            reason,
        });
    }
    if excuses.is_empty() {
        return Err(Error::new(
            "the skip list names no case",
            "write an id or a glob on each line",
        )
        .at(name));
    }
    Ok(excuses)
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
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
}
