//! The baseline: what each case did when an implementer last accepted a run.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::engine::Settings;
use crate::engine::settings::BaselineSource;
use crate::error::{Error, Result};
use crate::json::{self, Document, is_default, unique_map};
use crate::render::count;
use crate::report::{CaseResult, Kind, Run, Status};
use crate::suite::LoadedSuite;

const FORMAT: &str = "plumbline-baseline/1";

/// A baseline file. Every list is sorted by id, and each case appears once.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Baseline"))]
pub(crate) struct BaselineFile {
    /// `plumbline-baseline/1`.
    format: String,
    /// The suite's name.
    suite: String,
    /// The suite's version when this was recorded.
    suite_version: String,
    /// Known failures.
    #[serde(default)]
    failures: Vec<Entry>,
    /// Cases that are known to reach no conclusion.
    #[serde(default, skip_serializing_if = "is_default")]
    unverifiable: Vec<Entry>,
    /// Cases that skipped for want of a seam or a capability.
    #[serde(default)]
    skips: Vec<Entry>,
    /// The fingerprint of each case that passed, which tells a regression from a new or changed case.
    #[serde(default, deserialize_with = "unique_map")]
    passes: BTreeMap<String, String>,
}

/// One case that did not pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Entry {
    /// The case's id.
    id: String,
    /// Why this is accepted. Blessing keeps it.
    pub reason: String,
    /// How a failure fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The wrong answer. Without it, any failure of that kind is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
    /// A short hash of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Baseline {
    pub path: String,
    pub suite_version: String,
    pub entries: BTreeMap<String, (Status, Entry)>,
}

impl Baseline {
    pub fn open(settings: &Settings, suite: &str) -> Result<Option<Self>> {
        if settings.bless {
            disk::check_writable(destination(settings)?)?;
        }
        match &settings.baseline {
            BaselineSource::None => Ok(None),
            BaselineSource::Embedded(name, text) => Self::parse(name, text.as_bytes(), suite).map(Some),
            BaselineSource::Named(path) if !path.exists() && !settings.bless => Err(Error::new(
                "no such baseline",
                format!("correct the path, or create it with: {}", settings.hints.bless),
            )
            .at(path.display())),
            BaselineSource::Named(path) | BaselineSource::Default(path) => {
                path.exists().then(|| Self::parse(&shown(path), &disk::read(path)?, suite)).transpose()
            }
        }
    }

    pub(crate) fn parse(name: &str, bytes: &[u8], suite: &str) -> Result<Self> {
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
        Ok(Self { path: name.to_owned(), suite_version: file.suite_version, entries })
    }

    pub fn used_to_run(&self, id: &str) -> bool {
        self.entries.get(id).is_some_and(|(status, _)| *status != Status::Skip)
    }

    /// Records a run over an earlier baseline, writes the file, and gives what the run is now judged against.
    pub fn bless(
        earlier: Option<Self>,
        run: &mut Run,
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<Option<Self>> {
        let path = destination(settings)?;
        if !run.cases.iter().any(|case| matches!(case.status, Status::Pass | Status::Fail)) {
            run.warnings.push("the baseline was not written, since no case passed or failed".to_owned());
            return Ok(earlier);
        }
        let mut earlier = earlier.map(|baseline| baseline.entries).unwrap_or_default();
        let mut entries = BTreeMap::new();
        let (mut unexplained, mut unsteady) = (Vec::new(), 0);
        for (result, case) in run.cases.iter().zip(&suite.cases) {
            let before = earlier.remove(&case.id);
            let steady = result.status != Status::Unverifiable || result.was_judged();
            unsteady += usize::from(!steady && result.is_telling());
            if !(result.is_telling() && steady) {
                entries.extend(before.map(|before| (case.id.clone(), before)));
                continue;
            }
            let mut entry = record(result, before, settings.reason.as_deref());
            entry.fingerprint = Some(suite.fingerprint(case));
            if result.status != Status::Pass && entry.reason.trim().is_empty() {
                unexplained.push(case.id.as_str());
            }
            entries.insert(case.id.clone(), (result.status, entry));
        }
        if let Some(first) = unexplained.first() {
            let message = format!(
                "nothing was written: no reason is given for {}, the first being `{first}`",
                count(unexplained.len(), "new failure")
            );
            return Err(
                Error::new(message, format!("say why they are accepted: {}", settings.hints.bless)).at(shown(path))
            );
        }
        // What is left matches no case, but only a whole run may drop an entry.
        if !run.selection.is_empty() || run.shard.is_some() {
            entries.extend(earlier);
        }
        if unsteady > 0 {
            run.warnings.push(format!("{} cannot be blessed, being flaky or never attempted", count(unsteady, "case")));
        }
        let baseline = Self { path: shown(path), suite_version: run.suite.version.clone(), entries };
        disk::write(path, json::pretty(&baseline.to_file(&run.suite.name)).as_bytes())?;
        run.warnings.push(format!("this run was recorded in {}; review and commit it", baseline.path));
        Ok(Some(baseline))
    }

    fn to_file(&self, suite: &str) -> BaselineFile {
        let with =
            |wanted| self.entries.values().filter(move |(status, _)| *status == wanted).map(|(_, entry)| entry.clone());
        BaselineFile {
            format: FORMAT.to_owned(),
            suite: suite.to_owned(),
            suite_version: self.suite_version.clone(),
            failures: with(Status::Fail).collect(),
            unverifiable: with(Status::Unverifiable).collect(),
            skips: with(Status::Skip).collect(),
            passes: with(Status::Pass).map(|entry| (entry.id, entry.fingerprint.unwrap_or_default())).collect(),
        }
    }
}

fn record(result: &CaseResult, before: Option<(Status, Entry)>, new_reason: Option<&str>) -> Entry {
    let excused = |status| matches!(status, Status::Fail | Status::Unverifiable);
    let before = before
        .filter(|(status, _)| *status == result.status || excused(*status) && excused(result.status))
        .map(|(_, entry)| entry);
    let fresh_reason = if result.status == Status::Skip { result.reason.as_deref() } else { new_reason };
    // An answer that varies, as a hash map's order does, can be pinned only by its kind.
    let varied = before.as_ref().is_some_and(|before| before.kind == result.kind && before.observed.is_none());
    let observed = match result.attempts.as_slice() {
        [first, repeat] if first.pin() == repeat.pin() && !varied => Some(repeat.pin().to_owned()),
        _ => None,
    };
    let reason = before.map_or_else(|| fresh_reason.unwrap_or_default().to_owned(), |before| before.reason);
    Entry { id: result.id.clone(), reason, kind: result.kind, observed, fingerprint: None }
}

fn destination(settings: &Settings) -> Result<&Path> {
    match &settings.baseline {
        BaselineSource::Named(path) | BaselineSource::Default(path) => Ok(path),
        _ => Err(Error::new("there is no baseline file to bless", "name one with --baseline FILE")),
    }
}

/// Relative where it can be, so that reports do not depend on where the checkout is.
fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
