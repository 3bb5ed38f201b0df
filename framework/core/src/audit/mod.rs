//! Tests a suite: each mutant must fail a case that cites the clause it breaks.

mod degenerate;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::Result;
use crate::engine::handshake::{Greeted, handshake};
use crate::engine::lane::{Bench, Lane};
use crate::engine::{Planned, plan, thread_pool};
use crate::gate;
use crate::link::Connector;
use crate::link::command_line::CommandLine;
use crate::link::target::Target;
use crate::model::report::{Kind, Run, Status, Verdict};
use crate::model::{Level, Seam, Settings};
use crate::seams::Binding;
use crate::seams::script::{Bend, Habit, LoadedSuite, Tried};
use degenerate::Degenerate;

/// An implementation that breaks one clause.
#[derive(Debug, Clone)]
pub struct Mutant {
    name: String,
    breaks: String,
    target: Target,
}

impl Mutant {
    /// The mutants that a suite declares, and those among `bindings` that are bound to it.
    pub fn all(suite: &LoadedSuite, bindings: &[Binding]) -> Result<Vec<Self>> {
        let definition = suite.definition();
        let declared = definition.mutants.iter().filter_map(|mutant| {
            let name = mutant.id.clone()?;
            let line = CommandLine::declared(&name, mutant, definition.reference.as_ref(), suite.folder());
            Some(Self { name, breaks: mutant.breaks.clone()?, target: Target::Program(line) })
        });
        let bound = bindings.iter().filter(|binding| binding.suite.name() == definition.name).filter_map(|binding| {
            Some(Self {
                name: binding.name.clone(),
                breaks: binding.breaks.clone()?,
                target: Target::Binding(binding.clone()),
            })
        });
        let mut all: Vec<Self> = declared.chain(bound).collect();
        for mutant in &all {
            definition.known_clause(&mutant.breaks).map_err(|fault| fault.at(format!("mutant `{}`", mutant.name)))?;
        }
        all.sort_by_key(|mutant| definition.clauses.iter().position(|clause| clause.id == mutant.breaks));
        Ok(all)
    }
}

/// What an audit found.
#[derive(Debug, Clone, Serialize)]
pub struct Audit {
    /// The run of the unbroken implementation. Unless it passes, no mutant is tried.
    #[serde(skip)]
    pub unbroken: Run,
    /// Every mutant, the degenerate ones last.
    pub mutants: Vec<Audited>,
    /// Testable `must` clauses that no mutant breaks.
    pub without_mutant: Vec<String>,
}

/// One mutant's fate.
#[derive(Debug, Clone, Serialize)]
pub struct Audited {
    /// Its name.
    pub name: String,
    /// The clause that it breaks. A degenerate mutant has none.
    pub breaks: Option<String>,
    /// What became of it.
    #[serde(flatten)]
    pub fate: Fate,
}

/// What became of a mutant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub enum Fate {
    /// A case that cites its clause failed twice.
    Caught {
        /// The first such case.
        case: String,
        /// How it failed.
        kind: Kind,
        /// It passes no valid input, so any case at all would have caught it.
        #[serde(skip_serializing_if = "crate::base::json::is_default")]
        blunt: bool,
    },
    /// None did.
    Survived {
        /// A case of another clause that did fail, and so may be citing the wrong one.
        noticed_by: Option<String>,
    },
    /// It works on nothing, so its failures say nothing of the suite.
    Broken {
        /// What went wrong.
        reason: String,
    },
}

impl Audit {
    /// Whether the suite has shown that it bites.
    pub fn passed(&self) -> bool {
        let all_caught = self.mutants.iter().all(|mutant| matches!(mutant.fate, Fate::Caught { .. }));
        self.unbroken.verdict == Verdict::Pass && self.without_mutant.is_empty() && all_caught
    }
}

/// Runs the unbroken implementation, then the mutants. `progress` is called once for each of those.
pub fn audit(
    suite: &LoadedSuite,
    unbroken: &Target,
    mutants: &[Mutant],
    settings: &Settings,
    progress: &(dyn Fn() + Sync),
) -> Result<Audit> {
    let profile = settings.profile.clone().or_else(|| suite.definition().audit_profile.clone());
    let settings = &Settings { profile, ..settings.clone() };
    let run = gate::run(Planned::new(suite, unbroken, settings.clone())?, &|_| {})?;
    let testable =
        suite.definition().clauses.iter().filter(|clause| clause.level == Level::Must && clause.excluded.is_none());
    let without_mutant = testable
        .filter(|clause| !mutants.iter().any(|mutant| mutant.breaks == clause.id))
        .map(|clause| clause.id.clone())
        .collect();
    if run.verdict != Verdict::Pass {
        return Ok(Audit { unbroken: run, mutants: Vec::new(), without_mutant });
    }

    let auditor = Auditor { suite, settings, unbroken: &run };
    let correct = unbroken.connector(suite, settings)?;
    let (named, degenerate) = thread_pool(settings.jobs.or(suite.definition().jobs), usize::MAX)?.install(|| {
        let named = mutants.par_iter().with_max_len(1).map(|mutant| {
            let fate = auditor.try_mutant(mutant).unwrap_or_else(|fault| Fate::Broken { reason: fault.to_string() });
            progress();
            Audited { name: mutant.name.clone(), breaks: Some(mutant.breaks.clone()), fate }
        });
        (named.collect::<Vec<_>>(), auditor.try_degenerates(&*correct, unbroken))
    });
    Ok(Audit { mutants: [named, degenerate].concat(), unbroken: run, without_mutant })
}

struct Auditor<'a> {
    suite: &'a LoadedSuite,
    settings: &'a Settings,
    unbroken: &'a Run,
}

impl Auditor<'_> {
    /// Only a case that the unbroken implementation passes can tell it from a mutant.
    fn passed(&self) -> impl Iterator<Item = usize> {
        (0..self.suite.cases().len()).filter(|case| self.unbroken.cases[*case].status == Status::Pass)
    }

    fn try_mutant(&self, mutant: &Mutant) -> Result<Fate> {
        let connector = mutant.target.connector(self.suite, self.settings)?;
        let Greeted { link, binding, .. } = handshake(&*connector, self.suite.definition())?;
        let plan = plan::plan(self.suite, &binding, &self.unbroken.profile, self.settings);
        let cases: Vec<usize> = self.passed().filter(|case| plan[*case].is_none()).collect();
        let (citing, others): (Vec<usize>, _) =
            cases.iter().partition(|case| self.suite.cases()[**case].clauses.contains(&mutant.breaks));
        let bench = Bench::new(self.suite, &*connector, &mutant.target, self.settings, &cases);
        let mut lane = Lane::new(&bench, Some(link));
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

    /// Each seam is tried apart, so that a strong one cannot cover for a weak one.
    fn try_degenerates(&self, correct: &dyn Connector, unbroken: &Target) -> Vec<Audited> {
        let seams: BTreeSet<Seam> = self.passed().map(|case| self.suite.cases()[case].seam).collect();
        let pairs: Vec<_> = seams.iter().flat_map(|seam| Habit::ALL.map(|habit| (*seam, habit))).collect();
        let audited = pairs.into_par_iter().filter_map(|(seam, (habit, name))| {
            let in_seam = self.suite.cases().iter().filter(|case| case.seam == seam);
            // Where the suite demands no refusal, accepting everything is simply correct.
            if habit == Habit::AcceptAll
                && !seam.is_served()
                && !in_seam.clone().any(|case| case.expect.refuses(self.suite.definition()))
            {
                return None;
            }
            let cases: Vec<usize> = self.passed().filter(|case| self.suite.cases()[*case].seam == seam).collect();
            let connector = Degenerate { correct, habit, first: Default::default() };
            let mut bench = Bench::new(self.suite, &connector, unbroken, self.settings, &cases);
            bench.stage.bend = seam.is_served().then(|| Bend::new(habit));
            let fate = match first_failure(&bench, &mut Lane::new(&bench, None), &cases) {
                Some((case, kind)) => Fate::Caught { case: self.suite.cases()[case].id.clone(), kind, blunt: false },
                None if habit == Habit::AcceptAll && bench.stage.bend.as_ref().is_some_and(Bend::met_no_refusal) => {
                    return None;
                }
                None => Fate::Survived { noticed_by: None },
            };
            Some(Audited { name: format!("{name} ({seam})"), breaks: None, fate })
        });
        audited.collect()
    }
}

/// The first case that fails, and fails again in a fresh worker.
fn first_failure(bench: &Bench<'_>, lane: &mut Lane<'_>, cases: &[usize]) -> Option<(usize, Kind)> {
    bench.units(cases, 1).into_iter().find_map(|unit| {
        lane.run(unit);
        let mut failed =
            lane.findings.tried.drain(..).filter(|(_, tried)| tried.as_ref().is_err_and(|stop| stop.is_failure()));
        failed.find_map(|(case, _)| Some((case, bench.alone(case, false).0.err()?.0.kind?)))
    })
}

/// Whether any case with a valid input ends in the wanted way.
fn any_valid(bench: &Bench<'_>, lane: &mut Lane<'_>, cases: &[usize], wanted: fn(&Tried) -> bool) -> bool {
    let suite = bench.suite;
    let valid: Vec<usize> =
        cases.iter().copied().filter(|case| suite.cases[*case].is_acceptance(&suite.definition)).collect();
    bench.units(&valid, 1).into_iter().any(|unit| {
        lane.run(unit);
        lane.findings.tried.drain(..).any(|(_, tried)| wanted(&tried))
    })
}

fn answers(tried: &Tried) -> bool {
    tried.as_ref().map_or_else(|stop| stop.kind() == Some(Kind::Mismatch), |()| true)
}
