//! `plumbline diff`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::reserve_stdout;
use plumbline::report::{Attempt, BOLD, CaseResult, Report, Run, Status, headline, paint};
use plumbline::text::{count, line};
use serde::Serialize;
use serde_json::json;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    /// It passed and now does not, or it did not fail and now does.
    Regressions,
    /// It failed, and now passes.
    Fixes,
    /// Any other change of status, or of a wrong answer.
    Changed,
    /// Another case has its id.
    Replaced,
    New,
    Removed,
    /// One of the two runs did not select it.
    Uncompared,
}

/// A case with its fingerprint, which is empty unless both runs have them.
type Printed<'a> = (&'a CaseResult, &'a str);

#[derive(Serialize)]
struct Difference<'a> {
    id: &'a str,
    old: Option<Status>,
    new: Option<Status>,
    /// The case itself is not what it was.
    is_revised: bool,
    reason: String,
}

pub fn diff(old: &Path, new: &Path, as_json: bool) -> Result<ExitCode> {
    if as_json {
        reserve_stdout();
    }
    let old = Report::read(old)?.runs;
    let new = Report::read(new)?.runs;
    let mut regressed = false;
    let mut is_complete = true;
    let mut compared = Vec::new();
    for pair in pair_up(&old, &new)? {
        let [old_title, new_title] = pair.map(|run| run.map_or("(no run)".to_owned(), Run::title));
        let changes = compare(pair);
        let title = format!("{old_title} -> {new_title}");
        say!("{}", paint(BOLD, line(&title)));
        let mut problems = new_problems(pair);
        if problems.is_empty() {
            problems = gaps(&changes);
        }
        if changes.is_empty() && problems.is_empty() {
            say!("  no change");
        }
        print(&changes);
        for problem in &problems {
            say!("  problem: {}", line(problem));
        }
        is_complete &= problems.is_empty();
        regressed |= changes.contains_key(&Change::Regressions);
        let no_longer_passes =
            |case: &Difference<'_>| case.old == Some(Status::Pass) && case.new != case.old;
        regressed |= changes
            .get(&Change::Replaced)
            .is_some_and(|cases| cases.iter().any(no_longer_passes));
        compared.push(
            json!({ "old": old_title, "new": new_title, "changes": changes, "problems": problems }),
        );
    }
    if as_json {
        output::json(&json!({ "runs": compared }))?;
    }
    if regressed {
        return Ok(super::exit_code(false));
    }
    Ok(super::exit_code_of_gathering(is_complete))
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

/// What the later report lacks as a whole, though no case of it shows that.
fn new_problems(runs: [Option<&Run>; 2]) -> Vec<String> {
    let [old, Some(new)] = runs else {
        return vec!["the later report has no such run".to_owned()];
    };
    let had = |kind| old.is_some_and(|old| old.problems.iter().any(|problem| problem.kind == kind));
    let problems = new.problems.iter().filter(|problem| !had(problem.kind));
    problems.map(|problem| problem.message.clone()).collect()
}

/// What keeps the later run from showing that all is as well as it was.
fn gaps(changes: &BTreeMap<Change, Vec<Difference<'_>>>) -> Vec<String> {
    let passed: fn(&Difference<'_>) -> bool = |case| case.old == Some(Status::Pass);
    let is_unverifiable: fn(&Difference<'_>) -> bool =
        |case| case.new == Some(Status::Unverifiable);
    let mut gaps = Vec::new();
    for (change, counts, verb, which) in [
        (
            Change::Uncompared,
            passed,
            "did not select",
            "that passed before",
        ),
        (Change::Removed, passed, "lacks", "that passed before"),
        (
            Change::Changed,
            is_unverifiable,
            "could not verify",
            "that had another result before",
        ),
    ] {
        let cases = changes.get(&change).into_iter().flatten();
        if let cases @ 1.. = cases.filter(|case| counts(case)).count() {
            gaps.push(format!(
                "the later run {verb} {} {which}",
                count(cases, "case")
            ));
        }
    }
    gaps
}

fn overlap(old: &Run, new: &Run) -> bool {
    let [old, new] = [old, new].map(|run| run.cases.iter().filter(|case| case.selected()));
    let before: HashMap<_, _> = old.map(|case| (&case.id, case.status)).collect();
    let mut common = new.filter_map(|case| Some([*before.get(&case.id)?, case.status]));
    common.any(|statuses| statuses != [Status::Skip; 2])
}

/// Each new case with the old one that it is, and then each old case that is left. An imported
/// case is followed to another id by its fingerprint.
fn pair_cases<'a>(runs: [Option<&'a Run>; 2]) -> Vec<[Option<Printed<'a>>; 2]> {
    let has_fingerprints = |run: &&Run| run.fingerprints.len() == run.cases.len();
    let are_printed = runs.iter().flatten().all(has_fingerprints);
    let [old, new] = runs.map(|run| {
        let cases = run.iter().flat_map(|run| {
            let printed = |(at, case): (usize, _)| {
                (
                    case,
                    if are_printed {
                        run.fingerprints[at].as_str()
                    } else {
                        ""
                    },
                )
            };
            run.cases.iter().enumerate().map(printed)
        });
        cases.collect::<Vec<Printed<'a>>>()
    });
    let mut left: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|case| [None, Some(case)]).collect();
    for (by_id, by_fingerprint) in [
        (true, true),
        (false, are_printed && are_imported(runs)),
        (true, false),
    ] {
        let key = |(case, fingerprint): Printed<'a>| {
            (
                by_id.then_some(&case.id),
                by_fingerprint.then_some(fingerprint),
            )
        };
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, case) in left.iter().enumerate().rev() {
            if let Some(case) = case.filter(|_| by_id || by_fingerprint) {
                waiting.entry(key(case)).or_default().push(at);
            }
        }
        for [old, new] in pairs.iter_mut().filter(|[old, _]| old.is_none()) {
            let found = new.and_then(|new| waiting.get_mut(&key(new))?.pop());
            *old = found.and_then(|at| left[at].take());
        }
    }
    pairs.extend(left.into_iter().flatten().map(|case| [Some(case), None]));
    pairs
}

fn are_imported(runs: [Option<&Run>; 2]) -> bool {
    runs.iter().flatten().all(|run| run.suite.corpus.is_some())
}

/// A report of an earlier release has less of a wrong answer, so it is compared by kind alone.
fn is_same_outcome((old, fingerprint): Printed<'_>, (new, _): Printed<'_>) -> bool {
    fn answer(case: &CaseResult) -> Option<&str> {
        let last = case.details().attempts.last();
        last.filter(|_| case.status == Status::Fail)
            .map(Attempt::whole_answer)
    }

    let is_same_answer = fingerprint.is_empty() || answer(old) == answer(new);
    old.status == new.status && old.details().kind == new.details().kind && is_same_answer
}

fn compare(runs: [Option<&Run>; 2]) -> BTreeMap<Change, Vec<Difference<'_>>> {
    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for [old, new] in pair_cases(runs) {
        let (change, (case, _)) = match (old, new) {
            (None, None) => continue,
            (None, Some(new)) => (Change::New, new),
            (Some(old), None) => (Change::Removed, old),
            (Some(old), Some(new)) => {
                let change = match (old.0.status, new.0.status) {
                    _ if old.0.selected() != new.0.selected() => Change::Uncompared,
                    // A written case keeps its id when it is revised, and an imported one may not.
                    (was, is) if old.1 != new.1 && (was == is || are_imported(runs)) => {
                        Change::Replaced
                    }
                    _ if is_same_outcome(old, new) => continue,
                    (Status::Pass, _) | (Status::Skip | Status::Unverifiable, Status::Fail) => {
                        Change::Regressions
                    }
                    (Status::Fail, Status::Pass) => Change::Fixes,
                    _ => Change::Changed,
                };
                (change, new)
            }
        };
        changes.entry(change).or_default().push(Difference {
            id: &case.id,
            old: old.map(|(case, _)| case.status),
            new: new.map(|(case, _)| case.status),
            is_revised: old.zip(new).is_some_and(|(old, new)| old.1 != new.1),
            reason: new.map(|(case, _)| headline(case)).unwrap_or_default(),
        });
    }
    changes
}

fn print(changes: &BTreeMap<Change, Vec<Difference<'_>>>) {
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
            let note = if difference.is_revised {
                " [the case has changed]"
            } else {
                ""
            };
            let row = format!(
                "    - {id} ({}){note} {}",
                statuses.join(" -> "),
                difference.reason
            );
            say!("{}", row.trim_end());
        }
    }
}
