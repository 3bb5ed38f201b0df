//! Tests a suite: each mutant must fail a case that cites the clause it breaks.

mod auditor;
mod degenerate;
mod rig;
mod tapped;
mod wire;

use std::num::NonZeroUsize;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::Result;
use crate::engine::comparisons::Comparisons;
use crate::engine::{Planned, thread_pool};
use crate::gate;
use crate::link::command_line::CommandLine;
use crate::link::target::Target;
use crate::model::report::{CaseResult, Kind, Run, Status, Verdict};
use crate::model::{Level, Settings};
use crate::seams::Binding;
use crate::seams::script::LoadedSuite;
use auditor::Auditor;
pub use wire::{WireAudit, audit_wire};

const SERVERS_AT_ONCE: usize = 6;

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
            let line =
                CommandLine::declared(&name, mutant, definition.reference.as_ref(), suite.folder());
            Some(Self {
                name,
                breaks: mutant.breaks.clone()?,
                target: Target::Program(line),
            })
        });
        let bound = bindings
            .iter()
            .filter(|binding| suite.is_bound_by(binding))
            .filter_map(|binding| {
                Some(Self {
                    name: binding.name.clone(),
                    breaks: binding.breaks.clone()?,
                    target: Target::Binding(binding.clone()),
                })
            });
        let mut all: Vec<Self> = declared.chain(bound).collect();
        for mutant in &all {
            definition
                .known_clause(&mutant.breaks)
                .map_err(|fault| fault.at(format!("mutant `{}`", mutant.name)))?;
        }
        all.sort_by_key(|mutant| {
            definition
                .index
                .position(&definition.clauses, &mutant.breaks)
        });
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
    /// The implementations that are right in another way.
    pub variants: Vec<Variant>,
    /// Testable `must` clauses that no mutant breaks.
    pub without_mutant: Vec<String>,
}

/// How an implementation that is right in another way fared.
#[derive(Debug, Clone, Serialize)]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// Why it did not pass, if it did not.
    pub fault: Option<String>,
    /// The cases that it passed, by their place in the suite.
    #[serde(skip)]
    passed: Vec<usize>,
}

impl Variant {
    fn all(suite: &LoadedSuite, bindings: &[Binding], settings: &Settings) -> Vec<Self> {
        let definition = suite.definition();
        let declared = definition.variants.iter().filter_map(|variant| {
            let line = CommandLine::declared(
                variant.id.as_ref()?,
                variant,
                definition.reference.as_ref(),
                suite.folder(),
            );
            Some((variant.id.clone()?, Target::Program(line)))
        });
        let bound = bindings
            .iter()
            .filter(|binding| binding.is_variant && suite.is_bound_by(binding));
        let bound = bound.map(|binding| (binding.name.clone(), Target::Binding(binding.clone())));
        let tried = Vec::from_iter(declared.chain(bound))
            .into_par_iter()
            .with_max_len(1)
            .map(|(name, target)| {
                let run = Planned::new(suite, &target, settings.clone())
                    .and_then(|planned| gate::run(planned, &|_| {}));
                let cases = run.iter().flat_map(|run| run.cases.iter().enumerate());
                let passed = cases
                    .filter(|(_, case)| case.status == Status::Pass)
                    .map(|(at, _)| at)
                    .collect();
                Self {
                    name,
                    passed,
                    fault: run
                        .map_or_else(|fault| Some(fault.to_string()), |run| Self::fault_in(&run)),
                }
            });
        tried.collect()
    }

    fn fault_in(run: &Run) -> Option<String> {
        let is_wrong = |case: &&CaseResult| case.verdict() != Verdict::Pass;
        let wrong: Vec<_> = run.cases.iter().filter(is_wrong).collect();
        let of_cases = wrong.first().map(|first| {
            let reason = first.reason.as_deref().unwrap_or_default();
            format!(
                "it does not pass {}, the first being `{}`: {reason}",
                crate::base::count(wrong.len(), "case"),
                first.id
            )
        });
        of_cases.or_else(|| run.problems.first().map(|problem| problem.message.clone()))
    }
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
        let all_caught = self
            .mutants
            .iter()
            .all(|mutant| matches!(mutant.fate, Fate::Caught { .. }));
        self.unbroken.verdict == Verdict::Pass
            && self.without_mutant.is_empty()
            && all_caught
            && self.variants.iter().all(|variant| variant.fault.is_none())
    }
}

/// Runs the unbroken implementation, the mutants, and the variants. `progress` is called for each mutant.
pub fn audit(
    suite: &LoadedSuite,
    unbroken: &Target,
    mutants: &[Mutant],
    bindings: &[Binding],
    settings: &Settings,
    progress: &(dyn Fn() + Sync),
) -> Result<Audit> {
    let profile = settings
        .profile
        .clone()
        .or_else(|| suite.definition().audit_profile.clone());
    let settings = &Settings {
        profile,
        ..settings.clone()
    };
    let run = gate::run(Planned::new(suite, unbroken, settings.clone())?, &|_| {})?;
    let testable = suite
        .definition()
        .clauses
        .iter()
        .filter(|clause| clause.level == Level::Must && clause.excluded.is_none());
    let without_mutant = testable
        .filter(|clause| !mutants.iter().any(|mutant| mutant.breaks == clause.id))
        .map(|clause| clause.id.clone())
        .collect();
    if run.verdict != Verdict::Pass {
        return Ok(Audit {
            unbroken: run,
            mutants: Vec::new(),
            variants: Vec::new(),
            without_mutant,
        });
    }

    let correct = unbroken.connector(suite, settings)?;
    // Cases that share a server take turns, but each mutant is a server of its own.
    let jobs = if suite.definition().shares_server {
        NonZeroUsize::new(SERVERS_AT_ONCE)
    } else {
        suite.definition().jobs
    };
    let pool = thread_pool(settings.jobs.or(jobs), usize::MAX)?;
    let variants = pool.install(|| Variant::all(suite, bindings, settings));
    let right_too = variants
        .iter()
        .filter(|variant| variant.fault.is_none())
        .flat_map(|variant| variant.passed.clone())
        .collect();
    let auditor = Auditor {
        suite,
        settings,
        comparisons: Comparisons::of(suite, settings)?,
        unbroken: &run,
        right_too,
    };
    let (named, degenerate) = pool.install(|| {
        let named = mutants.par_iter().with_max_len(1).map(|mutant| {
            let fate = auditor
                .try_mutant(mutant)
                .unwrap_or_else(|fault| Fate::Broken {
                    reason: fault.to_string(),
                });
            progress();
            Audited {
                name: mutant.name.clone(),
                breaks: Some(mutant.breaks.clone()),
                fate,
            }
        });
        (
            named.collect::<Vec<_>>(),
            auditor.try_degenerates(&*correct, unbroken),
        )
    });
    drop(auditor);
    Ok(Audit {
        mutants: [named, degenerate].concat(),
        variants,
        unbroken: run,
        without_mutant,
    })
}
