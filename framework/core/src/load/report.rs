//! Reads a stored report.

use std::collections::HashSet;
use std::path::Path;

use crate::base::json::Document;
use crate::base::{Error, Result, disk, limits};
use crate::model::report::{Attempt, FORMAT, Report, Run};

/// Its verdicts are as the file has them.
#[inline]
pub(crate) fn read(path: &Path) -> Result<Report> {
    let name = path.display().to_string();
    let content = disk::read_up_to(path, limits::REPORT_BYTES)?;
    let document = Document::new(&name, &content)?;
    if !document.text().trim_start().starts_with('{') {
        let help = "name a file that `run --json` wrote";
        let stranger = || Error::new("this is not a report", help).at(&name);
        return Err(document.slip(1).unwrap_or_else(stranger));
    }
    let report: Report = document.parse(FORMAT)?;
    for run in &report.runs {
        check_whole(run).map_err(|fault| fault.at(&name))?;
    }
    Ok(report)
}

/// What the renderers rely on in a run that came from a file.
fn check_whole(run: &Run) -> Result<()> {
    let refuse = |message: String| Err(Error::new(message, "the file has been altered; run again"));
    let mut ids = HashSet::with_capacity(run.cases.len());
    if let Some(case) = run.cases.iter().find(|case| !ids.insert(&case.id)) {
        return refuse(format!("the case `{}` is listed twice", case.id));
    } else if !run.evidence.is_sorted_by(|a, b| a.id < b.id) {
        return refuse("the evidence is not in order of id".to_owned());
    } else if let Some(shard) = run.shard
        && !(1..=shard.count).contains(&shard.index)
    {
        return refuse("the shard is not one of its count".to_owned());
    }
    let is_whole = |attempt: &Attempt| run.evidence_of(attempt).count() == attempt.evidence.len();
    for case in &run.cases {
        if !case.details().attempts.iter().all(is_whole) {
            let id = &case.id;
            return refuse(format!("the case `{id}` cites evidence that is not there"));
        }
    }
    Ok(())
}
