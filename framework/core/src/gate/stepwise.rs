//! A run whose cases another program asks for one at a time, in its own order.

use super::{Gated, verdict};
use crate::base::Result;
use crate::engine::{Began, Planned};
use crate::model::baseline::Recorded;
use crate::model::report::{CaseResult, Obstacle, Run};
use crate::seams::script::Skip;

/// Each case has one attempt. Cases are named by their index in the suite.
pub struct Stepwise<'a> {
    planned: Planned<'a>,
    began: Began,
    /// Of each case that has been asked for.
    results: Vec<Option<CaseResult>>,
    /// A run of the latest case alone.
    latest: Run,
}

impl<'a> From<Planned<'a>> for Stepwise<'a> {
    fn from(planned: Planned<'a>) -> Self {
        let began = Began::now();
        Self {
            latest: planned.run_of(Vec::new(), &began),
            results: vec![None; planned.suite.cases().len()],
            planned,
            began,
        }
    }
}

impl Stepwise<'_> {
    /// The cases that the profile, the tags and the shard select.
    pub fn selected(&self) -> impl Iterator<Item = usize> {
        let is_left_out = |skip: &Skip| {
            matches!(
                skip.obstacle,
                Obstacle::Selection | Obstacle::Profile | Obstacle::Shard
            )
        };
        (0..self.results.len())
            .filter(move |case| !self.planned.plan.skip(*case).is_some_and(is_left_out))
    }

    /// Why a case skips, if the plan skips it and the baseline allows that.
    pub fn harmless_skip(&self, case: usize) -> Option<&str> {
        let skip = self.planned.plan.skip(case)?;
        let is_harmless = self.planned.is_harmless_skip(case) && skip.obstacle != Obstacle::Source;
        is_harmless.then_some(&skip.reason)
    }

    /// The baseline's reason, if it says that the case must not pass.
    pub fn known_failure(&self, case: usize) -> Option<&str> {
        let entry = self.planned.baseline.as_ref()?.entry(case)?;
        let is_listed = matches!(entry.recorded, Recorded::Fail | Recorded::Unverifiable);
        (is_listed && !self.planned.settings.bless).then_some(&entry.reason)
    }

    /// All that a case will send, as a line of the adapter protocol, if that is known beforehand
    /// and small.
    pub fn request(&self, case: usize) -> Option<String> {
        const MOST_BYTES: usize = 64 << 10;
        let line = || self.planned.executor.line_of(case, MOST_BYTES);
        self.planned.plan.skip(case).is_none().then(line)?
    }

    /// Whether a case has been run, or needs no running.
    pub fn is_done(&self, case: usize) -> bool {
        self.results[case].is_some() || self.harmless_skip(case).is_some()
    }

    /// Runs a case, and gives a run of that case alone, held to the baseline.
    pub fn run(&mut self, case: usize) -> &Run {
        let result = self.planned.result_of_one_attempt(case);
        self.results[case] = Some(result.clone());
        self.latest.cases = vec![result];
        self.latest.redact(&self.planned.executor.secrets());
        if let Some(baseline) = &self.planned.baseline {
            verdict::hold_to(baseline.entry(case), &mut self.latest.cases[0]);
        }
        &self.latest
    }

    /// Gates the cases so far, and blesses them if that was asked for. The others count as left out
    /// by a filter.
    pub fn gate(&mut self) -> Result<Gated> {
        let is_filtered = self.selected().any(|case| !self.is_done(case));
        self.planned.settings.only =
            Vec::from_iter(is_filtered.then(|| "a test filter".to_owned()));
        self.planned.check_flaky()?;
        let left_out = Skip {
            obstacle: Obstacle::Selection,
            reason: "not selected".to_owned(),
        };
        let mut cases = Vec::with_capacity(self.results.len());
        for (case, result) in self.results.iter().enumerate() {
            let is_unasked =
                |skip: &&Skip| matches!(skip.obstacle, Obstacle::Profile | Obstacle::Shard);
            let planned = self.planned.plan.skip(case);
            let skip = planned.filter(|skip| !is_filtered || is_unasked(skip));
            let skipped = || {
                self.planned
                    .result(case, skip.or(Some(&left_out)), None, cases.last())
            };
            cases.push(result.clone().unwrap_or_else(skipped));
        }
        let run = self
            .planned
            .complete(self.planned.run_of(cases, &self.began))?;
        Ok(self.planned.gate(run))
    }
}
