//! Tries each mutant on the cases that the unbroken implementation passes.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::degenerate::Degenerate;
use super::{Audited, Fate, Mutant};
use crate::base::Result;
use crate::engine::comparisons::Comparisons;
use crate::engine::handshake::handshake;
use crate::engine::lane::{Bench, Lane};
use crate::engine::plan;
use crate::link::Connector;
use crate::link::target::Target;
use crate::model::report::{Kind, Run, Status};
use crate::model::{Case, Expect, Settings};
use crate::seams::script::{Bend, Habit, LoadedSuite, Tried};

const SERVER_CASES_TRIED: usize = 8;

pub(super) struct Auditor<'a> {
    pub suite: &'a LoadedSuite,
    pub settings: &'a Settings,
    pub comparisons: Comparisons,
    pub unbroken: &'a Run,
    /// The cases that a variant passes, among them those that the unbroken implementation skips.
    pub right_too: BTreeSet<usize>,
}

impl Auditor<'_> {
    /// Only a case that the unbroken implementation passes can tell it from a mutant.
    fn passed(&self) -> impl Iterator<Item = usize> {
        (0..self.suite.cases().len())
            .filter(|case| self.unbroken.cases[*case].status == Status::Pass)
    }

    pub fn try_mutant(&self, mutant: &Mutant) -> Result<Fate> {
        let connector = mutant.target.connector(self.suite, self.settings)?;
        let greeted = handshake(&*connector, self.suite.definition())?;
        let plan = plan::plan(self.suite, &greeted, &self.unbroken.profile, self.settings);
        let telling: BTreeSet<usize> = self
            .passed()
            .chain(self.right_too.iter().copied())
            .collect();
        let cases: Vec<usize> = telling
            .into_iter()
            .filter(|case| plan[*case].is_none())
            .collect();
        let (citing, others): (Vec<usize>, _) = cases
            .iter()
            .partition(|case| self.suite.cases()[**case].clauses.contains(&mutant.breaks));
        let bench = Bench::new(
            self.suite,
            &*connector,
            &self.comparisons,
            &mutant.target,
            self.settings,
            &cases,
        );
        let mut lane = Lane::new(&bench, Some(greeted.link));
        Ok(match first_failure(&bench, &mut lane, &citing) {
            // A script with a syntax error fails every case too, by refusing or crashing.
            Some((case, kind @ (Kind::Crash | Kind::Timeout | Kind::RejectedValid)))
                if !any_valid(&bench, &mut lane, &cases, answers) =>
            {
                Fate::Broken {
                    reason: format!(
                        "it gives no answer to any valid input ({kind} on `{}`); run it by hand",
                        self.suite.cases()[case].id
                    ),
                }
            }
            Some((case, kind)) => Fate::Caught {
                case: self.suite.cases()[case].id.clone(),
                kind,
                blunt: !any_valid(&bench, &mut lane, &[others, citing].concat(), Tried::is_ok),
            },
            None => Fate::Survived {
                noticed_by: first_failure(&bench, &mut lane, &others)
                    .map(|(case, _)| self.suite.cases()[case].id.clone()),
            },
        })
    }

    /// Each seam and each comparison of the suite's own is tried apart, so that a strong one cannot cover for a weak one.
    fn trials(&self) -> Vec<(Habit, String, Vec<usize>)> {
        let (suite, mut trials) = (&self.suite.contents, Vec::new());
        let passed = |wanted: &dyn Fn(&Case) -> bool| {
            self.passed()
                .filter(|case| wanted(&suite.cases[*case]))
                .collect::<Vec<_>>()
        };
        for seam in self
            .passed()
            .map(|case| suite.cases[case].seam)
            .collect::<BTreeSet<_>>()
        {
            let mut demanded = suite
                .cases
                .iter()
                .filter(|case| case.seam == seam)
                .flat_map(Case::expectations);
            // Where the suite demands no refusal, accepting everything is simply correct.
            let may_refuse =
                seam.is_served() || demanded.any(|expect| expect.refuses(&suite.definition));
            for (habit, name) in Habit::ALL
                .into_iter()
                .filter(|(habit, _)| may_refuse || *habit != Habit::AcceptAll)
            {
                trials.push((
                    habit,
                    format!("{name} ({seam})"),
                    passed(&|case| case.seam == seam),
                ));
            }
        }
        for name in suite.definition.comparisons.keys() {
            let is_all_compared = |case: &Case| {
                case.check.is_none()
                    && case.expect.with_alternatives().any(Expect::is_compared)
                    && case.is_acceptance(&suite.definition)
            };
            let cases =
                passed(&|case| suite.comparison(case) == Some(name) && is_all_compared(case));
            // A constant answer is right where every case wants the same.
            if cases
                .iter()
                .any(|case| suite.cases[*case].expect != suite.cases[cases[0]].expect)
            {
                trials.push((
                    Habit::Constant,
                    format!("constant (comparison {name})"),
                    cases,
                ));
            }
        }
        trials
    }

    pub fn try_degenerates(&self, correct: &dyn Connector, unbroken: &Target) -> Vec<Audited> {
        let audited = self
            .trials()
            .into_par_iter()
            .filter_map(|(habit, name, cases)| {
                let seam = self.suite.cases()[cases[0]].seam;
                let connector = Degenerate {
                    correct,
                    habit,
                    first: Default::default(),
                };
                let mut bench = Bench::new(
                    self.suite,
                    &connector,
                    &self.comparisons,
                    unbroken,
                    self.settings,
                    &cases,
                );
                bench.stage.bend = seam.is_served().then(|| Bend::new(habit));
                let fate = match first_failure(&bench, &mut Lane::new(&bench, None), &cases) {
                    Some((case, kind)) => Fate::Caught {
                        case: self.suite.cases()[case].id.clone(),
                        kind,
                        blunt: false,
                    },
                    None if habit == Habit::AcceptAll
                        && bench.stage.bend.as_ref().is_some_and(Bend::met_no_refusal) =>
                    {
                        return None;
                    }
                    None => Fate::Survived { noticed_by: None },
                };
                Some(Audited {
                    name,
                    breaks: None,
                    fate,
                })
            });
        audited.collect()
    }
}

/// The first case that fails, and fails again in a fresh worker.
pub(super) fn first_failure(
    bench: &Bench<'_>,
    lane: &mut Lane<'_>,
    cases: &[usize],
) -> Option<(usize, Kind)> {
    bench.units(cases, 1).into_iter().find_map(|unit| {
        lane.run(unit);
        let mut failed = lane
            .findings
            .tried
            .drain(..)
            .filter(|(_, tried)| tried.as_ref().is_err_and(|stop| stop.is_failure()));
        failed.find_map(|(case, tried)| {
            let witnessed = tried.err().filter(|stop| stop.0.is_witnessed);
            Some((
                case,
                witnessed
                    .or_else(|| bench.alone(case, false).0.err())?
                    .0
                    .kind?,
            ))
        })
    })
}

/// Whether any case with a valid input ends in the wanted way.
fn any_valid(
    bench: &Bench<'_>,
    lane: &mut Lane<'_>,
    cases: &[usize],
    wanted: fn(&Tried) -> bool,
) -> bool {
    let suite = bench.suite;
    let mut valid: Vec<usize> = cases
        .iter()
        .copied()
        .filter(|case| suite.cases[*case].is_acceptance(&suite.definition))
        .collect();
    if suite.definition.shares_server {
        // A server with a fault in its opening would otherwise be taken through every case.
        valid = valid
            .iter()
            .copied()
            .step_by(valid.len().div_ceil(SERVER_CASES_TRIED).max(1))
            .collect();
    }
    bench.units(&valid, 1).into_iter().any(|unit| {
        lane.run(unit);
        lane.findings
            .tried
            .drain(..)
            .any(|(_, tried)| wanted(&tried))
    })
}

fn answers(tried: &Tried) -> bool {
    tried
        .as_ref()
        .map_or_else(|stop| stop.kind() == Some(Kind::Mismatch), |()| true)
}
