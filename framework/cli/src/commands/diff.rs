//! `plumbline diff`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{BOLD, CaseResult, Report, Run, Status, headline, paint};
use plumbline::text::line;
use serde::Serialize;
use serde_json::json;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    /// It passed, and now does not.
    Regressions,
    /// It failed, and now passes.
    Fixes,
    /// Any other change of status.
    Changed,
    New,
    Removed,
    /// One of the two runs did not select it.
    Uncompared,
}

#[derive(Serialize)]
struct Difference<'a> {
    id: &'a str,
    old: Option<Status>,
    new: Option<Status>,
    reason: String,
}

pub fn diff(old: &Path, new: &Path, as_json: bool) -> Result<ExitCode> {
    if as_json {
        plumbline::io::reserve_stdout();
    }
    let (old, new) = (Report::read(old)?.runs, Report::read(new)?.runs);
    // Two lone runs of one suite are compared whatever they are called.
    let is_pair = |a: &Run, b: &Run| {
        a.suite.name == b.suite.name
            && (a.binding.name == b.binding.name || old.len() + new.len() == 2)
    };
    let mut pairs: Vec<_> = new
        .iter()
        .map(|run| (old.iter().find(|other| is_pair(other, run)), Some(run)))
        .collect();
    if pairs.iter().all(|(before, _)| before.is_none()) {
        return Err(Error::new(
            "the reports have no run of the same suite and implementation",
            "name two that have",
        )
        .into());
    }
    pairs.extend(
        old.iter()
            .filter(|run| !new.iter().any(|other| is_pair(run, other)))
            .map(|run| (Some(run), None)),
    );

    if !pairs.iter().any(|(before, after)| {
        before
            .zip(*after)
            .is_some_and(|(before, after)| overlap(before, after))
    }) {
        let help = "name two runs of the same cases, with the same selection and shard";
        return Err(Error::new(
            "the reports have no case in common that either ran, so nothing was compared",
            help,
        )
        .into());
    }

    let (mut regressed, mut compared) = (false, Vec::new());
    for (before, after) in pairs {
        let [old_title, new_title] =
            [before, after].map(|run| run.map_or_else(|| "(no run)".to_owned(), Run::title));
        let changes = compare(
            before.map_or(&[], |run| &run.cases),
            after.map_or(&[], |run| &run.cases),
        );
        say!(
            "{}",
            paint(BOLD, line(&format!("{old_title} -> {new_title}")))
        );
        print(&changes);
        regressed |= changes.contains_key(&Change::Regressions);
        compared.push(json!({ "old": old_title, "new": new_title, "changes": changes }));
    }
    if as_json {
        output::json(&json!({ "runs": compared }))?;
    }
    Ok(super::exit_code(!regressed))
}

fn overlap(old: &Run, new: &Run) -> bool {
    let before: HashMap<_, _> = old
        .cases
        .iter()
        .filter(|case| case.selected())
        .map(|case| (&case.id, case.status))
        .collect();
    let mut common = new
        .cases
        .iter()
        .filter(|case| case.selected())
        .filter_map(|case| Some([*before.get(&case.id)?, case.status]));
    common.any(|statuses| statuses != [Status::Skip; 2])
}

fn compare<'a>(
    old: &'a [CaseResult],
    new: &'a [CaseResult],
) -> BTreeMap<Change, Vec<Difference<'a>>> {
    let [before, after] = [old, new].map(|cases| {
        cases
            .iter()
            .map(|case| (case.id.as_str(), case))
            .collect::<HashMap<_, _>>()
    });
    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for id in new
        .iter()
        .chain(
            old.iter()
                .filter(|case| !after.contains_key(case.id.as_str())),
        )
        .map(|case| case.id.as_str())
    {
        let (old, new) = (before.get(id), after.get(id));
        let change = match old.zip(new) {
            None if old.is_none() => Change::New,
            None => Change::Removed,
            Some((old, new)) if old.selected() != new.selected() => Change::Uncompared,
            Some((old, new))
                if (old.status, old.details().kind) == (new.status, new.details().kind) =>
            {
                continue;
            }
            Some((old, _)) if old.status == Status::Pass => Change::Regressions,
            Some((old, new)) if (old.status, new.status) == (Status::Fail, Status::Pass) => {
                Change::Fixes
            }
            Some(_) => Change::Changed,
        };
        let reason = new.map(|case| headline(case)).unwrap_or_default();
        changes.entry(change).or_default().push(Difference {
            id,
            old: old.map(|case| case.status),
            new: new.map(|case| case.status),
            reason,
        });
    }
    changes
}

fn print(changes: &BTreeMap<Change, Vec<Difference<'_>>>) {
    if changes.is_empty() {
        say!("  no change");
    }
    for (change, differences) in changes {
        say!(
            "  {}: {}",
            json!(change).as_str().unwrap_or_default(),
            differences.len()
        );
        for Difference {
            id,
            old,
            new,
            reason,
        } in differences.iter().filter(|_| *change != Change::Uncompared)
        {
            let statuses = [old, new]
                .into_iter()
                .flatten()
                .map(Status::to_string)
                .collect::<Vec<_>>()
                .join(" -> ");
            say!(
                "{}",
                format!("    - {} ({statuses}) {reason}", line(id)).trim_end()
            );
        }
    }
}
