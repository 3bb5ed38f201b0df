//! Tries each mutant on the cases that the unbroken implementation passes.

use std::collections::BTreeSet;
use std::sync::Arc;

use plumbline::driver::{Comparisons, Executor, Lane, Settings, Tried};
use plumbline::report::{Kind, Run};
use plumbline::suite::{Case, Expect, LoadedSuite, Target};
use rayon::prelude::*;

use super::degenerate::{Degenerate, Habit};
use super::{Audited, Fate, Mutant};
use crate::Result;
use crate::trial::{Found, first_failure, passed};

const SERVER_CASES_TRIED: usize = 8;

pub(super) struct Auditor<'a> {
    pub suite: &'a LoadedSuite,
    pub cases: Vec<Case>,
    pub settings: &'a Settings,
    pub comparisons: Comparisons,
    pub unbroken: &'a Run,
    /// The cases that a variant passes, among them those that the unbroken implementation skips.
    pub right_too: BTreeSet<usize>,
}

/// A degenerate mutant, and the cases that should catch it.
struct Trial {
    habit: Habit,
    name: String,
    cases: Vec<usize>,
}

impl Auditor<'_> {
    fn executor(&self, target: &Target) -> Result<Executor<'_>> {
        Executor::new(self.suite, target, self.settings, self.comparisons.clone())
    }

    fn id(&self, case: usize) -> String {
        self.cases[case].id().to_owned()
    }

    fn unverifiable(&self, case: usize, reason: String) -> Fate {
        let case = self.id(case);
        Fate::Unverifiable { case, reason }
    }

    pub fn try_mutant(&self, mutant: &Mutant) -> Result<Fate> {
        let executor = self.executor(&mutant.target)?;
        let plan = executor.plan(&self.unbroken.profile, self.settings)?;
        // Only a case that a right implementation passes can tell it from a mutant.
        let mut telling = self.right_too.clone();
        telling.extend(passed(self.unbroken));
        telling.retain(|case| plan.skip(*case).is_none());
        let cases = Vec::from_iter(telling);
        let (citing, others): (Vec<usize>, _) = cases
            .iter()
            .partition(|case| self.cases[**case].clauses().contains(&mutant.breaks));
        executor.expect_cases(&cases);
        let mut lane = Lane::new(&executor);

        let (case, kind) = match first_failure(&executor, &mut lane, &citing) {
            Found::Failure(case, kind) => (case, kind),
            Found::Doubt(case, reason) => return Ok(self.unverifiable(case, reason)),
            Found::Nothing => {
                let noticed_by = first_failure(&executor, &mut lane, &others).failed_case();
                let noticed_by = noticed_by.map(|case| self.id(case));
                return Ok(Fate::Survived { noticed_by });
            }
        };
        let case = self.id(case);
        // A script with a syntax error fails every case too, by refusing or crashing.
        let gave_no_answer = matches!(kind, Kind::Crash | Kind::Timeout | Kind::RejectedValid);
        if gave_no_answer && !self.any_valid(&mut lane, &cases, is_answer) {
            let reason = format!(
                "it gives no answer to any valid input ({kind} on `{case}`); run it by hand"
            );
            return Ok(Fate::Broken { reason });
        }
        let blunt = !self.any_valid(&mut lane, &[others, citing].concat(), Tried::is_ok);
        Ok(Fate::Caught { case, kind, blunt })
    }

    /// Whether any case with a valid input ends in the wanted way.
    fn any_valid(&self, lane: &mut Lane<'_>, cases: &[usize], wanted: fn(&Tried) -> bool) -> bool {
        let definition = self.suite.definition();
        let mut valid = cases.to_vec();
        valid.retain(|case| self.cases[*case].is_acceptance(definition));
        if definition.shares_server() {
            // A server with a fault in its opening would otherwise be taken through every case.
            let stride = valid.len().div_ceil(SERVER_CASES_TRIED).max(1);
            valid = valid.into_iter().step_by(stride).collect();
        }
        lane.attempts(&valid).any(|(_, tried)| wanted(&tried))
    }

    fn passed_where(&self, wanted: impl Fn(&Case) -> bool) -> Vec<usize> {
        passed(self.unbroken)
            .filter(|case| wanted(&self.cases[*case]))
            .collect()
    }

    /// Each seam is tried apart, so that a strong one cannot cover for a weak one.
    fn trials_of_seams(&self) -> Vec<Trial> {
        let seam_of = |case: usize| self.cases[case].seam();
        let seams: BTreeSet<_> = passed(self.unbroken).map(seam_of).collect();
        let mut trials = Vec::new();
        for seam in seams {
            let of_seam = self.cases.iter().filter(|case| case.seam() == seam);
            let mut demanded = of_seam.flat_map(Case::expectations);
            // Where the suite demands no refusal, accepting everything is simply correct.
            let may_refuse =
                seam.is_served() || demanded.any(|expect| expect.refuses(self.suite.definition()));
            for (habit, name) in Habit::ALL {
                if may_refuse || habit != Habit::AcceptAll {
                    let cases = self.passed_where(|case| case.seam() == seam);
                    let name = format!("{name} ({seam})");
                    trials.push(Trial { habit, name, cases });
                }
            }
        }
        trials
    }

    /// A comparison of the suite's own must tell some two answers apart.
    fn trial_of_comparison(&self, name: &str) -> Option<Trial> {
        let definition = self.suite.definition();
        let cases = self.passed_where(|case| {
            case.compare().or(definition.compare()) == Some(name)
                && case.check().is_none()
                && case.expect().with_alternatives().any(Expect::is_compared)
                && case.is_acceptance(definition)
        });
        let first = self.cases[*cases.first()?].expect();
        // A constant answer is right where every case wants the same.
        let is_varied = cases.iter().any(|case| self.cases[*case].expect() != first);
        is_varied.then(|| Trial {
            habit: Habit::Constant,
            name: format!("constant (comparison {name})"),
            cases,
        })
    }

    pub fn try_degenerates(&self, unbroken: &Target) -> Result<Vec<Audited>> {
        let mut trials = self.trials_of_seams();
        let comparisons = self.suite.definition().comparisons();
        trials.extend(comparisons.filter_map(|name| self.trial_of_comparison(name)));
        trials
            .into_par_iter()
            .filter_map(|trial| self.try_degenerate(trial, unbroken).transpose())
            .collect()
    }

    fn try_degenerate(&self, trial: Trial, unbroken: &Target) -> Result<Option<Audited>> {
        let degenerate = Arc::new(Degenerate::new(trial.habit));
        let executor = self.executor(unbroken)?.wrapped(degenerate.clone());
        executor.expect_cases(&trial.cases);
        let is_served = self.cases[trial.cases[0]].seam().is_served();
        let had_nothing_to_accept =
            || trial.habit == Habit::AcceptAll && is_served && !degenerate.server_refused();
        let fate = match first_failure(&executor, &mut Lane::new(&executor), &trial.cases) {
            Found::Failure(case, kind) => Fate::Caught {
                case: self.id(case),
                kind,
                blunt: false,
            },
            Found::Doubt(case, reason) => self.unverifiable(case, reason),
            Found::Nothing if had_nothing_to_accept() => return Ok(None),
            Found::Nothing => Fate::Survived { noticed_by: None },
        };
        Ok(Some(Audited {
            name: trial.name,
            breaks: None,
            fate,
        }))
    }
}

fn is_answer(tried: &Tried) -> bool {
    match tried {
        Ok(_) => true,
        Err(stop) => stop.kind() == Some(Kind::Mismatch),
    }
}
