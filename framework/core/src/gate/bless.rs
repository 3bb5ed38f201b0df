//! Records a run in its baseline.

use std::collections::BTreeMap;

use super::layout;
use crate::base::output::Output;
use crate::base::{Error, Globs, Result, count, disk};
use crate::load::baseline::{destination, open, shown};
use crate::model::baseline::{Baseline, Entry, cause_in};
use crate::model::report::{CaseResult, Run, Status};
use crate::model::{Contents, Excuse, Settings};

/// Records a run over any earlier baseline, writes the file, and gives what the run is now judged
/// against.
pub(super) fn bless(
    run: &mut Run,
    suite: &Contents,
    settings: &Settings,
) -> Result<Option<Baseline>> {
    let path = destination(settings)?;
    let output = Output::updating(path)?;
    // Another shard may have blessed since this run began.
    let _lock = disk::lock_folder(path)?;
    let earlier = open(settings, suite)?;
    let is_conclusive = |case: &CaseResult| matches!(case.status, Status::Pass | Status::Fail);
    if !run.cases.iter().any(is_conclusive) {
        let warning = "the baseline was not written, since no case passed or failed";
        run.warnings.push(warning.to_owned());
        return Ok(earlier);
    }
    let mut earlier = earlier.map(|baseline| baseline.entries).unwrap_or_default();
    let mut entries = BTreeMap::new();
    let mut unexplained = Vec::new();
    let mut unsteady = 0;
    let mut needless: Vec<_> = settings.excuses.iter().map(|line| &*line.pattern).collect();
    for (result, case) in run.cases.iter().zip(suite.cases.iter()) {
        let before = earlier.remove(&case.id);
        let steady = result.status != Status::Unverifiable || result.was_judged();
        unsteady += usize::from(!steady && result.is_telling());
        if !(result.is_telling() && steady) {
            if let Some(before) = before {
                entries.insert(case.id.clone(), before);
            }
            continue;
        }
        let mut excuse = None;
        if may_be_excused(result.status) {
            for line in settings.excuses.iter().filter(|line| names(line, &case.id)) {
                needless.retain(|pattern| *pattern != line.pattern);
                excuse.get_or_insert(&line.reason);
            }
        }
        let mut entry = record(result, before, excuse.or(settings.reason.as_ref()));
        entry.fingerprint = Some(suite.fingerprint(&case));
        if result.status != Status::Pass && entry.reason.trim().is_empty() {
            unexplained.push(&result.id);
        }
        entries.insert(case.id.clone(), (result.status, entry));
    }
    let needless = (!needless.is_empty()).then(|| {
        let lines = needless.join(", ");
        format!("these lines of the skip list name no case that fails: {lines}")
    });
    if let Some(first) = unexplained.first() {
        let all = count(unexplained.len(), "new failure");
        let message =
            format!("nothing was written: no reason is given for {all}, the first being `{first}`");
        let help = if settings.excuses.is_empty() {
            format!("say why they are accepted: {}", settings.hints.bless)
        } else {
            let note = needless.map(|note| format!("; {note}")).unwrap_or_default();
            format!("add them to the skip list, or give a reason beside it{note}")
        };
        return Err(Error::new(message, help).at(shown(path)));
    }
    // What is left matches no case. The corpus may only be incomplete, so it stays unless pruned.
    if !settings.prune {
        entries.extend(earlier);
    }
    run.warnings.extend(needless);
    if unsteady > 0 {
        let cases = count(unsteady, "case");
        let warning = format!("{cases} cannot be blessed, being flaky or never attempted");
        run.warnings.push(warning);
    }
    let baseline = Baseline {
        path: shown(path),
        suite_version: run.suite.version.clone(),
        entries,
    };
    output.write_json_text(&layout::text(&baseline, &run.suite.name))?;
    let path = &baseline.path;
    let warning = format!("this run was recorded in {path}; review and commit it");
    run.warnings.push(warning);
    Ok(Some(baseline))
}

fn may_be_excused(status: Status) -> bool {
    matches!(status, Status::Fail | Status::Unverifiable)
}

/// Other runners' lists may give less of an id than Plumbline does, or the file's whole path.
fn names(excuse: &Excuse, id: &str) -> bool {
    let pattern = excuse.pattern.as_str();
    // A file's ending is a word, and the `.5` of `float/1.5` is not.
    let is_ending = |ending: &str| ending.starts_with(char::is_alphabetic) && !ending.contains('/');
    let stem = match pattern.rsplit_once('.') {
        Some((stem, ending)) if is_ending(ending) => stem,
        _ => pattern,
    };
    Globs::new([pattern, &format!("*/{pattern}")]).matches(id)
        || stem == id
        || stem.ends_with(&format!("/{id}"))
}

fn record(
    result: &CaseResult,
    before: Option<(Status, Entry)>,
    new_reason: Option<&String>,
) -> Entry {
    let details = result.details();
    let is_alike =
        |was| was == result.status || may_be_excused(was) && may_be_excused(result.status);
    let before = before.and_then(|(was, entry)| is_alike(was).then_some(entry));
    // An answer that varies, as a hash map's order does, can be pinned only by its kind.
    let varied = before
        .as_ref()
        .is_some_and(|before| before.kind == details.kind && before.observed.is_none());
    let observed = match (details.attempts.as_slice(), &before) {
        ([first, repeat], _) if first.pin() == repeat.pin() && !varied => {
            Some(repeat.pin().to_owned())
        }
        // It was not repeated, being the failure that the entry pins.
        ([known], Some(before)) if before.pins(known) => before.observed.clone(),
        _ => None,
    };
    let reason = match before {
        Some(before) => before.reason,
        None if result.status == Status::Skip => details.reason.clone().unwrap_or_default(),
        None => new_reason.cloned().unwrap_or_default(),
    };
    let cause = match result.status {
        Status::Unverifiable => details.reason.as_deref().map(cause_in),
        _ => None,
    };
    Entry {
        id: result.id.to_string(),
        reason,
        kind: details.kind,
        observed,
        cause,
        ..Entry::default()
    }
}
