//! `plumbline history`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, Utc};
use plumbline::Error;
use plumbline::io::reserve_stdout;
use plumbline::report::{BAD, GOOD, UNSURE, paint};
use plumbline::text::count;
use serde_json::json;

use crate::history::{Entry, History, Outcome, Standing};
use crate::output::{self, cell, say_warning};

const IDS_LISTED: usize = 3;

/// A run, and what it made of one case, unless it has a gap there.
type Step<'a> = (&'a Entry, Option<&'a Outcome>);

pub fn history(
    place: &str,
    only: Option<&str>,
    add: Option<&Path>,
    as_json: bool,
) -> Result<ExitCode> {
    if as_json {
        reserve_stdout();
    }
    let is_url = place.starts_with("http://") || place.starts_with("https://");
    if let Some(report) = add {
        if is_url {
            let help = "name a folder, and publish its index.json";
            return Err(Error::new("a run cannot be added to a URL", help).into());
        }
        store(Path::new(place), report)?;
    }
    // An unreadable URL leaves the history unavailable, but an unreadable folder is an error.
    let read = if is_url {
        History::fetch(place)
    } else {
        Ok(History::from_folder(Path::new(place))?)
    };
    let entries = read.as_ref().map_or(&[][..], |history| &history.entries);
    let timeline = only.map(|id| timeline(entries, id)).transpose()?;

    let state = if let Err(fault) = &read {
        say!("{} {fault}", paint(UNSURE, "the history is unavailable:"));
        "unavailable"
    } else if entries.is_empty() {
        say!(
            "{}",
            paint(UNSURE, "the history is empty, which shows nothing")
        );
        "empty"
    } else {
        match &timeline {
            Some(timeline) => print_timeline(timeline),
            None => print_runs(entries),
        }
        "recorded"
    };
    if as_json {
        let step = |(run, claim): Step<'_>| {
            let time = &run.measured_at;
            json!({ "run": run.id, "recordedAt": time, "claim": claim })
        };
        let now = DateTime::<Utc>::from(SystemTime::now());
        output::json(&json!({
            "state": state,
            "source": place,
            "checkedAt": now.to_rfc3339_opts(SecondsFormat::Millis, true),
            "error": read.as_ref().err().map(Error::to_string),
            "runs": entries,
            "timeline": timeline.map(|steps| steps.into_iter().map(step).collect::<Vec<_>>()),
        }))?;
    }
    Ok(super::exit_code_of_gathering(!entries.is_empty()))
}

fn store(folder: &Path, report: &Path) -> Result<(), Error> {
    let left_out = History::add(folder, report)?;
    if left_out > 0 {
        let runs = count(left_out, "run");
        say_warning(&format!(
            "index.json leaves out {runs}, being too old or too large; the folder has them all"
        ));
    }
    Ok(())
}

fn timeline<'a>(entries: &'a [Entry], id: &str) -> Result<Vec<Step<'a>>, Error> {
    let having = entries.iter().filter(|entry| outcome(entry, id).is_some());
    let suites: BTreeSet<_> = having.map(|entry| &entry.suite).collect();
    if suites.is_empty() && !entries.is_empty() {
        let claims = entries.iter().flat_map(|entry| &entry.claims);
        let known: BTreeSet<_> = claims.map(|claim| claim.id.as_str()).collect();
        return Err(Error::unknown("case", id, known));
    }
    // Only the runs of a suite that has the case can have a gap for it.
    let runs = entries.iter().filter(|entry| suites.contains(&entry.suite));
    Ok(runs.map(|entry| (entry, outcome(entry, id))).collect())
}

fn outcome<'a>(entry: &'a Entry, id: &str) -> Option<&'a Outcome> {
    entry.claims.iter().find(|claim| claim.id == id)
}

fn title(entry: &Entry) -> [String; 2] {
    let names: Vec<_> = entry.suite.iter().chain(&entry.binding).cloned().collect();
    let replayed = if entry.replayed { " (replayed)" } else { "" };
    [cell(&entry.measured_at) + replayed, cell(&names.join(", "))]
}

fn print_timeline(timeline: &[Step<'_>]) {
    let row = |(entry, claim): &Step<'_>| {
        let status = match claim.map(|claim| claim.status) {
            Some(Standing::Pass) => paint(GOOD, "pass"),
            Some(Standing::Fail) => paint(BAD, "fail"),
            Some(Standing::Unverifiable) => paint(UNSURE, "unverifiable"),
            Some(Standing::Skipped) => paint(UNSURE, "skip"),
            None => paint(UNSURE, "gap"),
        };
        let [time, run] = title(entry);
        let source = cell(claim.map_or("", |claim| &claim.source));
        let reason = cell(claim.map_or("", |claim| &claim.reason));
        [time, run, status, source, reason]
    };
    let heading = ["time", "run", "status", "source", "reason"];
    output::table(heading, timeline.iter().map(row));
}

fn print_runs(entries: &[Entry]) {
    let mut series = BTreeMap::new();
    let rows = entries.iter().map(|entry| {
        let settled = series.entry((&entry.suite, &entry.binding)).or_default();
        let with = |status| {
            let claims = entry.claims.iter().filter(|claim| claim.status == status);
            claims.count().to_string()
        };
        let [time, run] = title(entry);
        [
            time,
            run,
            with(Standing::Pass),
            with(Standing::Fail),
            with(Standing::Unverifiable),
            with(Standing::Skipped),
            changes(&entry.claims, settled),
        ]
    });
    output::table(
        [
            "time",
            "run",
            "pass",
            "fail",
            "unverifiable",
            "skip",
            "changes",
        ],
        rows,
    );
}

/// A change is from the last run that settled the case, so that neither a gap nor a skip hides one.
fn changes<'a>(claims: &'a [Outcome], settled: &mut BTreeMap<&'a str, Option<Standing>>) -> String {
    let present: BTreeSet<_> = claims.iter().map(|claim| claim.id.as_str()).collect();
    let mut gaps: Vec<_> = settled.keys().copied().collect();
    gaps.retain(|id| !present.contains(id));
    let mut regressed = Vec::new();
    let mut fixed = Vec::new();
    for claim in claims {
        let last = settled.entry(&claim.id).or_default();
        match (*last, claim.status) {
            (Some(Standing::Pass), Standing::Fail) => regressed.push(claim.id.as_str()),
            (Some(Standing::Fail), Standing::Pass) => fixed.push(claim.id.as_str()),
            _ => {}
        }
        if matches!(claim.status, Standing::Pass | Standing::Fail) {
            *last = Some(claim.status);
        }
    }
    let mut parts = Vec::new();
    for (what, ids) in [("regressed", regressed), ("fixed", fixed), ("gap", gaps)] {
        let listed = cell(&ids[..ids.len().min(IDS_LISTED)].join(", "));
        match ids.len() {
            0 => {}
            1..=IDS_LISTED => parts.push(format!("{what}: {listed}")),
            all => parts.push(format!("{what}: {listed} and {} more", all - IDS_LISTED)),
        }
    }
    parts.join("; ")
}
