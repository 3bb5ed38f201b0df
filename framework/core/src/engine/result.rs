//! What a report says of each case.

use std::sync::Arc;
use std::time::Instant;

use super::execute::{Attempts, Confirmed};
use super::{Planned, describe_input};
use crate::base::escape;
use crate::model::Level;
use crate::model::report::{CaseResult, Details, Kind, Obstacle, Status};
use crate::seams::script::Skip;

const INPUT_SHOWN: usize = 240;

impl Planned<'_> {
    pub(super) fn results(&self, attempts: &mut Attempts<'_>) -> Vec<CaseResult> {
        let mut results: Vec<CaseResult> = Vec::with_capacity(self.plan.skips.len());
        for index in 0..self.plan.skips.len() {
            let skip = self.plan.skip(index);
            let confirmed = skip.is_none().then(|| attempts.confirmed(index));
            results.push(self.result(index, skip, confirmed.flatten(), results.last()));
        }
        results
    }

    /// Attempts a case once, unless the plan skips it.
    pub(crate) fn result_of_one_attempt(&self, index: usize) -> CaseResult {
        let skip = self.plan.skip(index);
        let began = Instant::now();
        let tried = skip.is_none().then(|| self.executor.attempt_alone(index));
        if tried.is_some() {
            self.executor.time(index, began.elapsed());
        }
        let confirmed = tried.and_then(Result::err).map(Confirmed::once);
        self.result(index, skip, confirmed, None)
    }

    /// With neither a skip nor a conclusion, the case passed.
    pub(crate) fn result(
        &self,
        index: usize,
        skip: Option<&Skip>,
        confirmed: Option<Confirmed>,
        previous: Option<&CaseResult>,
    ) -> CaseResult {
        let cases = self.suite.cases();
        let clauses = &cases.outline(index).clauses;
        let mut result = CaseResult {
            id: cases.id(index).clone(),
            clauses: Arc::clone(clauses),
            status: Status::Pass,
            duration_us: self.executor.took(index),
            gates: self.gates(clauses),
            baselined: false,
            change: None,
            details: None,
        };
        if let Some(skip) = skip {
            result.status = match skip.obstacle {
                Obstacle::Unavailable | Obstacle::Source => Status::Unverifiable,
                _ => Status::Skip,
            };
            let details = Details {
                obstacle: Some(skip.obstacle),
                reason: Some(skip.reason.clone()),
                ..Details::default()
            };
            result.details = match previous.and_then(|previous| previous.details.as_ref()) {
                Some(shared) if **shared == details => Some(Arc::clone(shared)),
                _ => Some(Arc::new(details)),
            };
        } else if let Some(confirmed) = confirmed {
            self.describe(index, confirmed, &mut result);
        }
        result
    }

    fn gates(&self, clauses: &[String]) -> bool {
        let gates = |level| level == Level::Must || self.profile.gates.contains(&level);
        let definition = self.suite.definition();
        let mut clauses = clauses.iter().filter_map(|id| definition.clause(id));
        clauses.any(|clause| gates(clause.level))
    }

    fn describe(&self, index: usize, confirmed: Confirmed, result: &mut CaseResult) {
        let verdict = confirmed.verdict;
        let case = self.suite.cases().at(index);
        let hints = &self.settings.hints;
        let name = format!("{}{}", hints.case_prefix, case.id);
        let is_known = |id: &String| self.suite.definition().clause(id).is_some();
        let breaks = verdict.breaks.filter(is_known);
        if let Some(broken) = &breaks {
            result.gates = self.gates(std::slice::from_ref(broken));
        }
        // Bringing a server down always gates, even in a case whose clause is only advice.
        result.gates |= verdict.kind == Some(Kind::Crash) && case.seam.is_served();
        result.status = verdict.status;
        *result.details_mut() = Details {
            kind: verdict.kind,
            reason: Some(verdict.reason),
            breaks,
            obstacle: verdict.obstacle,
            flaky: confirmed.flaky,
            input: describe_input(&case, self.suite, INPUT_SHOWN),
            origin: case.origin.clone(),
            rerun: (!hints.rerun.is_empty())
                .then(|| format!("{}{}", hints.rerun, escape::shell_word(&name))),
            attempts: confirmed.attempts,
            ..Details::default()
        };
    }
}
