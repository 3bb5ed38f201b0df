//! Finds and reads a run's baseline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::base::json::Document;
use crate::base::{Error, Result, disk};
use crate::model::baseline::{Baseline, BaselineFile, Entry, FORMAT, Packed, hashed};
use crate::model::report::Status;
use crate::model::{BaselineSource, Contents, Excuse, Settings};

pub(crate) fn open(settings: &Settings, suite: &Contents) -> Result<Option<Baseline>> {
    match &settings.baseline {
        BaselineSource::None => Ok(None),
        BaselineSource::Embedded(name, text) => parse(name, text.as_bytes(), suite).map(Some),
        BaselineSource::Named(path) if !path.exists() && !settings.bless => {
            let bless = &settings.hints.bless;
            let help = format!("correct the path, or create it with: {bless}");
            Err(Error::new("no such baseline", help).at(path.display()))
        }
        BaselineSource::Named(path) | BaselineSource::Default(path) => {
            if !path.exists() {
                return Ok(None);
            }
            parse(&shown(path), &disk::read(path)?, suite).map(Some)
        }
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
        let help = "keep one baseline for each suite and binding";
        return Err(Error::new(message, help).at(document.place_of(0, "suite")));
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
    for (status, list) in &lists {
        for entry in list {
            let (what, help) = if !ids.insert(&entry.id) {
                ("is listed twice", "keep one entry")
            } else if *status != Status::Pass && entry.reason.trim().is_empty() {
                ("has no reason", "say why it is accepted")
            } else if *status != Status::Unverifiable && entry.cause.is_some() {
                let what = "has a `cause`, which only an entry under `unverifiable` takes";
                (what, "remove it")
            } else if (*status == Status::Fail) != entry.kind.is_some() {
                let what = "must have a `kind` if, and only if, it is under `failures`";
                (what, "add or remove the key")
            } else {
                continue;
            };
            let message = format!("`{}` {what}", entry.id);
            return Err(Error::new(message, help).at(document.place_of_last(&entry.id)));
        }
    }
    let unpack = |key: &str, list: &Packed| {
        list.entries().ok_or_else(|| {
            let message = format!("a list under `{key}` is damaged");
            let help = "restore the line; or remove it, and bless again";
            Error::new(message, help).at(document.place_of(0, key))
        })
    };
    for list in &file.skipped {
        lists.push((Status::Skip, unpack("skipped", list)?));
    }
    if let Some(list) = &file.passed {
        lists.push((Status::Pass, unpack("passed", list)?));
    }
    let mut entries = Vec::new();
    for (status, list) in lists {
        entries.extend(list.into_iter().map(|entry| (status, entry)));
    }
    Ok(Baseline {
        path: name.to_owned(),
        suite_version: file.suite_version,
        entries: bind(entries, suite),
    })
}

/// How an entry is matched to its case, from the surest way to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Both,
    /// An imported case may have moved, when another was inserted before it.
    Fingerprint,
    Id,
}

/// Gives each entry to its case.
fn bind(mut left: Vec<(Status, Entry)>, suite: &Contents) -> BTreeMap<String, (Status, Entry)> {
    let mut known = Vec::with_capacity(suite.cases.len());
    for case in suite.cases.iter() {
        let is_imported = case.origin.is_some();
        let fingerprint = suite.fingerprint(&case);
        known.push((case.id.clone(), is_imported, hashed(&case.id), fingerprint));
    }
    let mut bound = BTreeMap::new();
    for likeness in [Likeness::Both, Likeness::Fingerprint, Likeness::Id] {
        let key = |id: &str, fingerprint: &str| match likeness {
            Likeness::Both => format!("{id}{fingerprint}"),
            Likeness::Fingerprint => fingerprint.to_owned(),
            Likeness::Id => id.to_owned(),
        };
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for (id, is_imported, hash, fingerprint) in known.iter().rev() {
            if !bound.contains_key(id) && (likeness != Likeness::Fingerprint || *is_imported) {
                let alike = free.entry(key(hash, fingerprint)).or_default();
                alike.push((id, fingerprint));
            }
        }
        for (status, mut entry) in std::mem::take(&mut left) {
            let recorded = entry.fingerprint.as_deref();
            let wanted = key(&hashed(&entry.id), recorded.unwrap_or_default());
            let Some((id, fingerprint)) = free.get_mut(&wanted).and_then(Vec::pop) else {
                left.push((status, entry));
                continue;
            };
            entry.is_changed = recorded.is_some_and(|recorded| recorded != fingerprint);
            entry.id.clone_from(id);
            bound.insert(id.clone(), (status, entry));
        }
    }
    for (at, orphan) in left.into_iter().enumerate() {
        bound.insert(format!("\0{at}"), orphan);
    }
    bound
}

/// Reads a list of ids or globs, one a line. A comment gives the reason for its line, or for those
/// under it.
pub fn read_skip_list(path: &Path) -> Result<Vec<Excuse>> {
    let name = path.display().to_string();
    let bytes = disk::read(path)?;
    let lines = Document::new(&name, &bytes)?.text().lines();
    let mut excuses = Vec::new();
    let mut above = "";
    for line in lines.flat_map(|line| line.split('\r')).map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            above = line.trim_start_matches('#').trim();
            continue;
        }
        let (pattern, beside) = line
            .split_once(" # ")
            .or_else(|| line.split_once("\t#"))
            .unwrap_or((line, ""));
        let reason = match (beside.trim(), above) {
            ("", "") => format!("listed in {}", shown(path)),
            ("", reason) | (reason, _) => reason.to_owned(),
        };
        let pattern = pattern.trim().to_owned();
        excuses.push(Excuse { pattern, reason });
    }
    if excuses.is_empty() {
        let help = "write an id or a glob on each line";
        return Err(Error::new("the skip list names no case", help).at(name));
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
    let relative = path.strip_prefix(here).unwrap_or(path);
    relative.display().to_string()
}
