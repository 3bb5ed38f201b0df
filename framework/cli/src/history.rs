//! Runs over time: a folder of stored reports, or an index of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, FixedOffset};
use plumbline::Error;
use plumbline::io::{Document, Output, is_litter, lock_folder, pretty, read};
use plumbline::report::{CaseResult, Report, Run, Status};
use plumbline::suite::{Limits, Server};
use plumbline::text::{sha256, shorten};
use plumbline_http::{Request, Response, Url};
use serde::{Deserialize, Serialize};
use serde_json::json;

const INDEX: &str = "index.json";
const LIMITS: Limits = Limits::new(Duration::from_secs(60), 128 << 20);
const MOST_ENTRIES: usize = 366;
const LONGEST_ID: usize = 200;
const LONGEST_SOURCE: usize = 2000;
const LONGEST_REASON: usize = 4000;

/// A digest of runs, small enough to publish and fetch.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Index {
    /// 1.
    version: u32,
    /// At most 366.
    entries: Vec<Entry>,
}

/// One run.
#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// 64 hex digits.
    pub id: String,
    /// When the run began.
    pub measured_at: String,
    /// The suite's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<String>,
    /// What it was run against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<String>,
    /// It came from a recording.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replayed: bool,
    /// Each case that the run selected. Any other is a gap.
    pub claims: Vec<Outcome>,
}

/// One case of one run.
#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The case's id.
    pub id: String,
    /// What happened.
    pub status: Standing,
    /// When.
    pub measured_at: String,
    /// The document that the case cites, or else what it was run against.
    pub source: String,
    /// Why it did not pass.
    pub reason: String,
}

/// A status, as an index spells it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Standing {
    Pass,
    Fail,
    Unverifiable,
    Skipped,
}

/// In order of time, then of id.
pub struct History {
    pub entries: Vec<Entry>,
    /// Those that it was read from.
    files: Vec<PathBuf>,
}

impl Outcome {
    fn of(case: &CaseResult, run: &Run) -> Self {
        let cited = run
            .clauses_of(case)
            .find_map(|clause| clause.source.clone());
        let source = cited.unwrap_or_else(|| run.binding.title());
        let reason = case.details().reason.as_deref().unwrap_or_default();
        Self {
            id: case.id.to_string(),
            status: match case.status {
                Status::Pass => Standing::Pass,
                Status::Fail => Standing::Fail,
                Status::Unverifiable => Standing::Unverifiable,
                Status::Skip => Standing::Skipped,
            },
            measured_at: run.started.clone(),
            source: shorten(&source, LONGEST_SOURCE - 1),
            reason: shorten(reason, LONGEST_REASON - 1),
        }
    }
}

impl Entry {
    fn of(run: &Run) -> Self {
        // A replay is the same run as its recording, and must not count as a second.
        let identity = json!([run.suite.name, run.binding.name, run.started, run.shard]);
        let selected = run.cases.iter().filter(|case| case.selected());
        Self {
            id: sha256(identity.to_string()),
            measured_at: run.started.clone(),
            suite: Some(run.suite.name.clone()),
            binding: Some(run.binding.name.clone()),
            replayed: run.replayed,
            claims: selected.map(|case| Outcome::of(case, run)).collect(),
        }
    }

    fn time(&self) -> Option<DateTime<FixedOffset>> {
        DateTime::parse_from_rfc3339(&self.measured_at).ok()
    }

    /// Whether it would pass for the other, though it found something else.
    fn clashes_with(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|entry| entry.claims.iter().map(|claim| (&claim.id, claim.status)));
        self.id == other.id && !self.replayed && !other.replayed && own.ne(others)
    }

    /// Why an index cannot hold it.
    fn misfit(&self) -> Option<&'static str> {
        let mut ids = HashSet::new();
        let within = |text: &str, most| text.chars().count() <= most;
        let fits = |claim: &Outcome| {
            within(&claim.id, LONGEST_ID)
                && within(&claim.source, LONGEST_SOURCE)
                && within(&claim.reason, LONGEST_REASON)
        };
        let is_hex = |digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
        if self.id.len() != 64 || !self.id.bytes().all(is_hex) || self.time().is_none() {
            return Some("an entry's id is not 64 hex digits, or its time is not RFC 3339");
        }
        let mut claims = self.claims.iter();
        let all_fit = claims.all(|claim| fits(claim) && ids.insert(&claim.id));
        (!all_fit).then_some(
            "an entry repeats a case, or is past the limits of 200, \
             2,000 and 4,000 characters for an id, a source and a reason",
        )
    }
}

impl Index {
    fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Entry>, Error> {
        let help = "write it again with `plumbline history DIR --add REPORT`";
        let refuse = |message: &str| Err(Error::new(message, help).at(name));
        if bytes.len() > LIMITS.bytes {
            return refuse("the index is past the limit of 128 MiB");
        }
        let Self { version, entries } = Document::new(name, bytes)?.parse_bare()?;
        let ids: HashSet<_> = entries.iter().map(|entry| &entry.id).collect();
        if version != 1 || entries.len() > MOST_ENTRIES || ids.len() < entries.len() {
            return refuse(
                "the index is not of version 1, has more than 366 entries, or repeats one",
            );
        }
        if let Some(misfit) = entries.iter().find_map(Entry::misfit) {
            return refuse(misfit);
        }
        Ok(entries)
    }
}

impl History {
    fn new(mut entries: Vec<Entry>) -> Self {
        let mut ids = HashSet::new();
        entries.retain(|entry| ids.insert(entry.id.clone()));
        entries.sort_by_cached_key(|entry| (entry.time(), entry.id.clone()));
        Self {
            entries,
            files: Vec::new(),
        }
    }

    /// Its entries, with those of a report that it may not hold yet.
    pub fn entries_with(&self, report: &Report) -> Vec<Entry> {
        let mut entries = self.entries.clone();
        entries.extend(report.runs.iter().map(Entry::of));
        Self::new(entries).entries
    }

    /// The runs of its latest stored reports, each with the id of its entry.
    pub fn stored_runs(&self, most: usize) -> Result<Vec<(String, Run)>, Error> {
        let reports = self.files.iter().filter(|file| !file.ends_with(INDEX));
        let mut runs = Vec::new();
        for file in reports.rev().take(most) {
            for run in Report::read(file)?.runs {
                runs.push((Entry::of(&run).id, run));
            }
        }
        Ok(runs)
    }

    /// One GET, with no redirect. A 404 is an empty history.
    pub fn fetch(url: &str) -> Result<Self, Error> {
        Url::base(url)?;
        let exchange = Server::default().send(&Request::new("GET", url), LIMITS, None);
        let unavailable =
            |why: String| Err(Error::new(why, "check the URL, and try again later").at(url));
        match (exchange.error.clone(), exchange.status) {
            (Some(error), _) => unavailable(error),
            (None, Some(200)) => {
                Index::parse(url, Response::of(&exchange).text.as_bytes()).map(Self::new)
            }
            (None, Some(404)) => Ok(Self::new(Vec::new())),
            (None, status) => unavailable(format!("the status is {}", status.unwrap_or_default())),
        }
    }

    /// Every report in the folder, and every entry of its index.
    pub fn from_folder(folder: &Path) -> Result<Self, Error> {
        let (stored, indexed) = read_folder(folder)?;
        Ok(Self {
            files: files_in(folder)?,
            ..Self::new([stored, indexed].concat())
        })
    }

    /// Stores a report, and indexes the latest runs that an index can hold.
    /// Gives how many are left out of the index.
    pub fn add(folder: &Path, file: &Path) -> Result<usize, Error> {
        let report = Report::merge(vec![Report::read(file)?])?;
        let added = entries_of(&report, file)?;
        let first = added.first().ok_or_else(|| {
            Error::new("the report has no run", "add one that has").at(file.display())
        })?;
        let text = pretty(&report);
        let time = first.time().unwrap_or_default().to_utc();
        let stamp = time.format("%Y%m%dT%H%M%SZ");
        let name = format!("{stamp}-{}.json", &sha256(&text)[..16]);
        let _lock = lock_folder(&folder.join(INDEX))?;
        let (mut stored, indexed) = read_folder(folder)?;
        let clashes = |entry: &&Entry| stored.iter().any(|known| entry.clashes_with(known));
        if let Some(entry) = added.iter().find(clashes) {
            let message = format!(
                "the history has another run of this suite and implementation from {}",
                entry.measured_at
            );
            return Err(Error::new(message, "tell the two apart with --name").at(file.display()));
        }
        let is_in = |list: &[Entry], entry: &Entry| list.iter().any(|other| other.id == entry.id);
        let is_new = added.iter().any(|entry| !is_in(&stored, entry));
        stored.extend(added);

        let all = Self::new([stored.clone(), indexed].concat()).entries;
        let entries = latest_that_fit(&all);
        let is_lost = |entry| !is_in(&entries, entry) && !is_in(&stored, entry);
        if all.iter().any(is_lost) {
            let message = "the index is full, and its oldest runs are stored nowhere else";
            return Err(Error::new(message, "start a new folder").at(folder.display()));
        }
        if is_new {
            Output::of_format(&folder.join(name), "report")?.write_json_text(&text)?;
        }
        let left_out = all.len() - entries.len();
        let index = json!(Index {
            version: 1,
            entries
        });
        Output::updating(&folder.join(INDEX))?.write_json_text(&format!("{index}\n"))?;
        Ok(left_out)
    }
}

/// The latest entries that an index can hold, oldest first.
fn latest_that_fit(all: &[Entry]) -> Vec<Entry> {
    let fitting = all.iter().filter(|entry| entry.misfit().is_none());
    let mut entries = Vec::new();
    let mut bytes = 100;
    for entry in fitting.rev().take(MOST_ENTRIES) {
        bytes += json!(entry).to_string().len() + 1;
        if bytes <= LIMITS.bytes {
            entries.push(entry.clone());
        }
    }
    entries.reverse();
    entries
}

fn entries_of(report: &Report, file: &Path) -> Result<Vec<Entry>, Error> {
    let entries: Vec<_> = report.runs.iter().map(Entry::of).collect();
    if entries.iter().any(|entry| entry.time().is_none()) {
        let message = "a run has no time, so it has no place in a history";
        return Err(Error::new(message, "give it `started`, in RFC 3339").at(file.display()));
    }
    Ok(entries)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let help = "name a folder of reports; --add REPORT makes one";
    let unreadable = |cause| Error::new(format!("cannot list: {cause}"), help).at(folder.display());
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let is_json = entry.path().extension().is_some_and(|end| end == "json");
        if is_json && !is_litter(&entry.file_name().to_string_lossy()) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// The entries of the stored reports, and those of the index.
fn read_folder(folder: &Path) -> Result<(Vec<Entry>, Vec<Entry>), Error> {
    let mut stored = Vec::new();
    let mut indexed = Vec::new();
    for file in files_in(folder)? {
        if file.ends_with(INDEX) {
            indexed = Index::parse(&file.display().to_string(), &read(&file)?)?;
        } else {
            stored.extend(entries_of(&Report::read(&file)?, &file)?);
        }
    }
    Ok((stored, indexed))
}
