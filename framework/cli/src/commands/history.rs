//! `plumbline history`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{BAD, GOOD, UNSURE, Verdict, paint};
use plumbline::text::{count, line};
use serde_json::json;

use crate::history::{Entry, History, Outcome, Standing};
use crate::output;

const IDS_LISTED: usize = 3;

pub fn history(
    place: &str,
    only: Option<&str>,
    add: Option<&Path>,
    as_json: bool,
) -> Result<ExitCode> {
    if as_json {
        plumbline::io::reserve_stdout();
    }
    let is_url = place.starts_with("http://") || place.starts_with("https://");
    let read = match add {
        Some(_) if is_url => {
            return Err(Error::new(
                "a run cannot be added to a URL",
                "name a folder, and publish its index.json",
            )
            .into());
        }
        None if is_url => History::fetch(place),
        _ => {
            if let Some(left_out @ 1..) = add
                .map(|report| History::add(Path::new(place), report))
                .transpose()?
            {
                say!(
                    "{} index.json leaves out {}, being too old or too large; the folder has them all",
                    paint(UNSURE, "warning:"),
                    count(left_out, "run")
                );
            }
            Ok(History::from_folder(Path::new(place))?)
        }
    };
    let entries = read.as_ref().map_or(&[][..], |history| &history.entries);
    let known = || {
        entries
            .iter()
            .flat_map(|entry| &entry.claims)
            .map(|claim| claim.id.as_str())
            .collect::<BTreeSet<_>>()
    };
    if let Some(id) = only.filter(|id| !entries.is_empty() && !known().contains(id)) {
        return Err(Error::unknown("case", id, known()).into());
    }
    // Only the runs of a suite that has the case can have a gap for it.
    let has_it = |entry: &&Entry| {
        only.is_none_or(|id| {
            entries
                .iter()
                .any(|other| other.suite == entry.suite && outcome(other, id).is_some())
        })
    };
    let timeline = only.map(|id| {
        entries
            .iter()
            .filter(has_it)
            .map(|entry| (entry, outcome(entry, id)))
            .collect::<Vec<_>>()
    });

    match (&read, &timeline) {
        (Err(fault), _) => say!("{} {fault}", paint(UNSURE, "the history is unavailable:")),
        _ if entries.is_empty() => say!(
            "{}",
            paint(UNSURE, "the history is empty, which shows nothing")
        ),
        (_, Some(timeline)) => print_timeline(timeline),
        (_, None) => print_runs(entries),
    }
    if as_json {
        let step = |(entry, claim): &(&Entry, Option<&Outcome>)| json!({ "run": entry.id, "recordedAt": entry.measured_at, "claim": claim });
        let timeline = timeline.map(|timeline| timeline.iter().map(step).collect::<Vec<_>>());
        let state = read.as_ref().map_or("unavailable", |_| {
            if entries.is_empty() {
                "empty"
            } else {
                "recorded"
            }
        });
        let now = chrono::DateTime::<chrono::Utc>::from(std::time::SystemTime::now())
            .to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        let error = read.as_ref().err().map(Error::to_string);
        output::json(
            &json!({ "state": state, "source": place, "checkedAt": now, "error": error, "runs": entries, "timeline": timeline }),
        )?;
    }
    Ok(ExitCode::from(
        if entries.is_empty() {
            Verdict::Incomplete
        } else {
            Verdict::Pass
        }
        .exit_code(),
    ))
}

fn outcome<'a>(entry: &'a Entry, id: &str) -> Option<&'a Outcome> {
    entry.claims.iter().find(|claim| claim.id == id)
}

fn title(entry: &Entry) -> [String; 2] {
    let names: Vec<_> = [&entry.suite, &entry.binding]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    [
        format!(
            "{}{}",
            line(&entry.measured_at),
            if entry.replayed { " (replayed)" } else { "" }
        ),
        line(&names.join(", ")).into_owned(),
    ]
}

fn print_timeline(timeline: &[(&Entry, Option<&Outcome>)]) {
    let row = |(entry, claim): &(&Entry, Option<&Outcome>)| {
        let status = match claim.map(|claim| claim.status) {
            Some(Standing::Pass) => paint(GOOD, "pass"),
            Some(Standing::Fail) => paint(BAD, "fail"),
            Some(Standing::Unverifiable) => paint(UNSURE, "unverifiable"),
            Some(Standing::Skipped) => paint(UNSURE, "skip"),
            None => paint(UNSURE, "gap"),
        };
        let [time, run] = title(entry);
        let [source, reason] = claim
            .map(|claim| [&claim.source, &claim.reason].map(|text| line(text).into_owned()))
            .unwrap_or_default();
        [time, run, status, source, reason]
    };
    output::table(
        ["time", "run", "status", "source", "reason"],
        &timeline.iter().map(row).collect::<Vec<_>>(),
    );
}

/// A change is from the last run that settled the case, so that neither a gap nor a skip hides one.
fn print_runs<'a>(entries: &'a [Entry]) {
    let mut series: BTreeMap<_, BTreeMap<&str, Option<Standing>>> = BTreeMap::new();
    let row = |entry: &'a Entry| {
        let Entry {
            suite,
            binding,
            claims,
            ..
        } = entry;
        let (settled, mut changes) = (
            series.entry((suite, binding)).or_default(),
            [("regressed", vec![]), ("fixed", vec![]), ("gap", vec![])],
        );
        let present: BTreeSet<_> = claims.iter().map(|claim| claim.id.as_str()).collect();
        changes[2]
            .1
            .extend(settled.keys().filter(|id| !present.contains(*id)));
        for claim in claims {
            let last = settled.entry(&claim.id).or_default();
            match (*last, claim.status) {
                (Some(Standing::Pass), Standing::Fail) => changes[0].1.push(claim.id.as_str()),
                (Some(Standing::Fail), Standing::Pass) => changes[1].1.push(&claim.id),
                _ => {}
            }
            *last = Some(claim.status)
                .filter(|status| matches!(status, Standing::Pass | Standing::Fail))
                .or(*last);
        }
        let changes = changes
            .iter()
            .filter(|(_, ids)| !ids.is_empty())
            .map(|(what, ids)| {
                let more = if ids.len() > IDS_LISTED {
                    format!(" and {} more", ids.len() - IDS_LISTED)
                } else {
                    String::new()
                };
                format!(
                    "{what}: {}{more}",
                    line(&ids[..ids.len().min(IDS_LISTED)].join(", "))
                )
            });
        let with = |status| {
            claims
                .iter()
                .filter(|claim| claim.status == status)
                .count()
                .to_string()
        };
        let [time, run] = title(entry);
        [
            time,
            run,
            with(Standing::Pass),
            with(Standing::Fail),
            with(Standing::Unverifiable),
            with(Standing::Skipped),
            changes.collect::<Vec<_>>().join("; "),
        ]
    };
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
        &entries.iter().map(row).collect::<Vec<_>>(),
    );
}
