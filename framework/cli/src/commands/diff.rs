//! `plumbline diff`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::reserve_stdout;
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
        reserve_stdout();
    }
    let old = Report::read(old)?.runs;
    let new = Report::read(new)?.runs;
    let mut regressed = false;
    let mut compared = Vec::new();
    for pair in pair_up(&old, &new)? {
        let [old_title, new_title] = pair.map(|run| run.map_or("(no run)".to_owned(), Run::title));
        let [before, after] = pair.map(|run| run.map_or(&[][..], |run| &run.cases));
        let changes = compare(before, after);
        let title = format!("{old_title} -> {new_title}");
        say!("{}", paint(BOLD, line(&title)));
        print(&changes);
        regressed |= changes.contains_key(&Change::Regressions);
        compared.push(json!({ "old": old_title, "new": new_title, "changes": changes }));
    }
    if as_json {
        output::json(&json!({ "runs": compared }))?;
    }
    Ok(super::exit_code(!regressed))
}

/// Each old run with its new one. A run that only one report has is paired with none.
fn pair_up<'a>(old: &'a [Run], new: &'a [Run]) -> Result<Vec<[Option<&'a Run>; 2]>, Error> {
    // Two lone runs of one suite are compared whatever they are called.
    let are_lone = old.len() + new.len() == 2;
    let is_pair = |a: &Run, b: &Run| {
        a.suite.name == b.suite.name && (a.binding.name == b.binding.name || are_lone)
    };
    let earlier = |run| old.iter().find(|other| is_pair(other, run));
    let mut pairs: Vec<_> = new.iter().map(|run| [earlier(run), Some(run)]).collect();
    if pairs.iter().all(|[before, _]| before.is_none()) {
        let message = "the reports have no run of the same suite and implementation";
        return Err(Error::new(message, "name two that have"));
    }
    let overlaps = |pair: &[_; 2]| matches!(*pair, [Some(old), Some(new)] if overlap(old, new));
    if !pairs.iter().any(overlaps) {
        let message = "the reports have no case in common that either ran, so nothing was compared";
        let help = "name two runs of the same cases, with the same selection and shard";
        return Err(Error::new(message, help));
    }
    let is_gone = |run: &&Run| !new.iter().any(|other| is_pair(run, other));
    pairs.extend(old.iter().filter(is_gone).map(|run| [Some(run), None]));
    Ok(pairs)
}

fn overlap(old: &Run, new: &Run) -> bool {
    let [old, new] = [old, new].map(|run| run.cases.iter().filter(|case| case.selected()));
    let before: HashMap<_, _> = old.map(|case| (&case.id, case.status)).collect();
    let mut common = new.filter_map(|case| Some([*before.get(&case.id)?, case.status]));
    common.any(|statuses| statuses != [Status::Skip; 2])
}

fn compare<'a>(
    old: &'a [CaseResult],
    new: &'a [CaseResult],
) -> BTreeMap<Change, Vec<Difference<'a>>> {
    let by_id = |cases: &'a [CaseResult]| -> HashMap<_, _> {
        cases.iter().map(|case| (case.id.as_str(), case)).collect()
    };
    let before = by_id(old);
    let after = by_id(new);
    let is_removed = |case: &&CaseResult| !after.contains_key(case.id.as_str());
    let outcome = |case: &CaseResult| (case.status, case.details().kind);
    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in new.iter().chain(old.iter().filter(is_removed)) {
        let id = case.id.as_str();
        let old = before.get(id);
        let new = after.get(id);
        let change = match (old, new) {
            (None, _) => Change::New,
            (_, None) => Change::Removed,
            (Some(old), Some(new)) if old.selected() != new.selected() => Change::Uncompared,
            (Some(old), Some(new)) if outcome(old) == outcome(new) => continue,
            (Some(old), Some(new)) => match (old.status, new.status) {
                (Status::Pass, _) => Change::Regressions,
                (Status::Fail, Status::Pass) => Change::Fixes,
                _ => Change::Changed,
            },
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
        let name = json!(change);
        say!(
            "  {}: {}",
            name.as_str().unwrap_or_default(),
            differences.len()
        );
        if *change == Change::Uncompared {
            continue;
        }
        for difference in differences {
            let statuses = difference.old.iter().chain(&difference.new);
            let statuses: Vec<_> = statuses.map(Status::to_string).collect();
            let id = line(difference.id);
            let row = format!(
                "    - {id} ({}) {}",
                statuses.join(" -> "),
                difference.reason
            );
            say!("{}", row.trim_end());
        }
    }
}
