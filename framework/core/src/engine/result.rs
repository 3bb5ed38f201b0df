//! What a report says of one case.

use super::execute::Confirmed;
use super::{Planned, describe_input};
use crate::base::escape;
use crate::model::report::{CaseResult, Kind, Obstacle, Status};
use crate::model::{Case, Level, Skip};

const INPUT_SHOWN: usize = 240;

impl Planned<'_> {
    pub(super) fn result(&self, case: &Case, outcome: Result<Confirmed, Skip>) -> CaseResult {
        let gates = |clauses: &[String]| {
            let mut clauses = clauses
                .iter()
                .filter_map(|id| self.suite.definition().clause(id));
            clauses.any(|clause| {
                clause.level == Level::Must || self.profile.gates.contains(&clause.level)
            })
        };
        let mut result = CaseResult {
            id: case.id.clone(),
            clauses: case.clauses.clone(),
            status: Status::Skip,
            kind: None,
            reason: None,
            obstacle: None,
            duration_us: 0,
            flaky: false,
            breaks: None,
            gates: gates(&case.clauses),
            baselined: false,
            baseline_reason: None,
            stale: None,
            change: None,
            input: None,
            origin: None,
            rerun: None,
            attempts: Vec::new(),
        };
        match outcome {
            Err(Skip { obstacle, reason }) => {
                result.status = if matches!(obstacle, Obstacle::Unavailable | Obstacle::Source) {
                    Status::Unverifiable
                } else {
                    Status::Skip
                };
                (result.obstacle, result.reason) = (Some(obstacle), Some(reason));
            }
            Ok(Confirmed { verdict, .. }) if verdict.status == Status::Pass => {
                result.status = Status::Pass
            }
            Ok(Confirmed {
                verdict,
                flaky,
                attempts,
            }) => {
                let hints = &self.settings.hints;
                let name = format!("{}{}", hints.case_prefix, case.id);
                let rerun = (!hints.rerun.is_empty())
                    .then(|| format!("{}{}", hints.rerun, escape::shell_word(&name)));
                let input = describe_input(case, self.suite, INPUT_SHOWN);
                // No spec's mere advice covers that.
                let downs_a_server = verdict.kind == Some(Kind::Crash) && case.seam.is_served();
                let breaks = verdict
                    .breaks
                    .filter(|id| self.suite.definition().clause(id).is_some());
                result = CaseResult {
                    gates: breaks
                        .as_ref()
                        .map_or(result.gates, |id| gates(std::slice::from_ref(id)))
                        || downs_a_server,
                    breaks,
                    status: verdict.status,
                    kind: verdict.kind,
                    reason: Some(verdict.reason),
                    obstacle: verdict.obstacle,
                    flaky,
                    attempts,
                    input,
                    origin: (*case.origin).clone(),
                    rerun,
                    ..result
                };
            }
        }
        result
    }
}
