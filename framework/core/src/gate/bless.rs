//! Records a run in its baseline.

use std::collections::BTreeMap;

use crate::base::output::Output;
use crate::base::{Error, Globs, Result, count, disk};
use crate::load::baseline::{destination, open, shown};
use crate::model::baseline::{Baseline, Entry, cause_in};
use crate::model::report::{CaseResult, Run, Status};
use crate::model::{Contents, Excuse, Settings};

/// Records a run over any earlier baseline, writes the file, and gives what the run is now judged against.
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
    if !run
        .cases
        .iter()
        .any(|case| matches!(case.status, Status::Pass | Status::Fail))
    {
        run.warnings
            .push("the baseline was not written, since no case passed or failed".to_owned());
        return Ok(earlier);
    }
    let mut earlier = earlier.map(|baseline| baseline.entries).unwrap_or_default();
    let mut entries = BTreeMap::new();
    let (mut unexplained, mut unsteady) = (Vec::new(), 0);
    let mut needless: Vec<_> = settings
        .excuses
        .iter()
        .map(|excuse| excuse.pattern.as_str())
        .collect();
    for (result, case) in run.cases.iter().zip(suite.cases.iter()) {
        let before = earlier.remove(&case.id);
        let steady = result.status != Status::Unverifiable || result.was_judged();
        unsteady += usize::from(!steady && result.is_telling());
        if !(result.is_telling() && steady) {
            entries.extend(before.map(|before| (case.id.clone(), before)));
            continue;
        }
        let may_be_excused = matches!(result.status, Status::Fail | Status::Unverifiable);
        let excuses: Vec<_> = settings
            .excuses
            .iter()
            .filter(|excuse| may_be_excused && names(excuse, &case.id))
            .collect();
        needless.retain(|pattern| !excuses.iter().any(|excuse| excuse.pattern == *pattern));
        let mut entry = record(
            result,
            before,
            excuses
                .first()
                .map(|excuse| &excuse.reason)
                .or(settings.reason.as_ref()),
        );
        entry.fingerprint = Some(suite.fingerprint(&case));
        if result.status != Status::Pass && entry.reason.trim().is_empty() {
            unexplained.push(&result.id);
        }
        entries.insert(case.id.clone(), (result.status, entry));
    }
    let needless = (!needless.is_empty()).then(|| {
        format!(
            "these lines of the skip list name no case that fails: {}",
            needless.join(", ")
        )
    });
    if let Some(first) = unexplained.first() {
        let message = format!(
            "nothing was written: no reason is given for {}, the first being `{first}`",
            count(unexplained.len(), "new failure")
        );
        let help = match &needless {
            _ if settings.excuses.is_empty() => {
                format!("say why they are accepted: {}", settings.hints.bless)
            }
            Some(needless) => {
                format!("add them to the skip list, or give a reason beside it; {needless}")
            }
            None => "add them to the skip list, or give a reason beside it".to_owned(),
        };
        return Err(Error::new(message, help).at(shown(path)));
    }
    // What is left matches no case, but only a whole run may drop an entry.
    if !run.selection.is_empty() || run.shard.is_some() {
        entries.extend(earlier);
    }
    run.warnings.extend(needless);
    if unsteady > 0 {
        run.warnings.push(format!(
            "{} cannot be blessed, being flaky or never attempted",
            count(unsteady, "case")
        ));
    }
    let baseline = Baseline {
        path: shown(path),
        suite_version: run.suite.version.clone(),
        entries,
    };
    output.write_json_text(&super::layout::text(&baseline, &run.suite.name))?;
    run.warnings.push(format!(
        "this run was recorded in {}; review and commit it",
        baseline.path
    ));
    Ok(Some(baseline))
}

/// Other runners' lists may give less of an id than Plumbline does, or the file's whole path.
fn names(excuse: &Excuse, id: &str) -> bool {
    let pattern = excuse.pattern.as_str();
    let stem = pattern.rsplit_once('.').map_or(pattern, |(stem, _)| stem);
    Globs::new([pattern, &format!("*/{pattern}")]).matches(id)
        || stem == id
        || stem.ends_with(&format!("/{id}"))
}

fn record(
    result: &CaseResult,
    before: Option<(Status, Entry)>,
    new_reason: Option<&String>,
) -> Entry {
    let excused = |status| matches!(status, Status::Fail | Status::Unverifiable);
    let before = before
        .filter(|(status, _)| {
            *status == result.status || excused(*status) && excused(result.status)
        })
        .map(|(_, entry)| entry);
    let fresh_reason = if result.status == Status::Skip {
        result.details().reason.as_ref()
    } else {
        new_reason
    };
    // An answer that varies, as a hash map's order does, can be pinned only by its kind.
    let varied = before
        .as_ref()
        .is_some_and(|before| before.kind == result.details().kind && before.observed.is_none());
    let observed = match result.details().attempts.as_slice() {
        [first, repeat] if first.pin() == repeat.pin() && !varied => Some(repeat.pin().to_owned()),
        // It was not repeated, being the failure that the entry pins.
        [known] => before
            .as_ref()
            .filter(|before| before.pins(known))
            .and_then(|before| before.observed.clone()),
        _ => None,
    };
    let reason = before.map_or_else(
        || fresh_reason.cloned().unwrap_or_default(),
        |before| before.reason,
    );
    let cause = result
        .details()
        .reason
        .as_deref()
        .filter(|_| result.status == Status::Unverifiable)
        .map(cause_in);
    Entry {
        id: result.id.to_string(),
        reason,
        kind: result.details().kind,
        observed,
        cause,
        ..Entry::default()
    }
}
