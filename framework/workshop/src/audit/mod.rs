//! Tests a suite: each mutant must fail a case that cites the clause it breaks.

mod auditor;
mod degenerate;

use std::num::NonZeroUsize;

use plumbline::driver::{Comparisons, Settings, thread_pool};
use plumbline::report::{Kind, Run, Verdict};
use plumbline::suite::{Contracts, Level, LoadedSuite, Target};
use plumbline::text::count;
use plumbline::{Binding, Error};
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::trial::{audit_settings, passed, whole_run};
use auditor::Auditor;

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
        let declared = definition.mutants().iter().filter_map(|mutant| {
            let name = mutant.id.clone()?;
            let target = Target::declared(&name, mutant, suite);
            Some(Self {
                name,
                breaks: mutant.breaks.clone()?,
                target,
            })
        });
        let bound = bindings.iter().filter(|one| suite.is_bound_by(one));
        let bound = bound.filter_map(|binding| {
            Some(Self {
                name: binding.name().to_owned(),
                breaks: binding.broken_clause()?.to_owned(),
                target: binding.clone().into(),
            })
        });
        let mut all: Vec<Self> = declared.chain(bound).collect();
        for mutant in &all {
            definition
                .known_clause(&mutant.breaks)
                .map_err(|fault| fault.at(format!("mutant `{}`", mutant.name)))?;
        }
        let clauses = definition.clauses();
        all.sort_by_cached_key(|one| clauses.iter().position(|clause| clause.id == one.breaks));
        Ok(all)
    }
}

/// What an audit found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
        let mut targets = Vec::new();
        for variant in suite.definition().variants() {
            if let Some(name) = &variant.id {
                targets.push((name.clone(), Target::declared(name, variant, suite)));
            }
        }
        for binding in bindings {
            if binding.is_variant() && suite.is_bound_by(binding) {
                targets.push((binding.name().to_owned(), binding.clone().into()));
            }
        }
        let tried = targets
            .into_par_iter()
            .with_max_len(1)
            .map(|(name, target)| match whole_run(suite, &target, settings) {
                Ok(run) => Self {
                    name,
                    passed: passed(&run).collect(),
                    fault: Self::fault_in(&run),
                },
                Err(fault) => Self {
                    name,
                    passed: Vec::new(),
                    fault: Some(fault.to_string()),
                },
            });
        tried.collect()
    }

    fn fault_in(run: &Run) -> Option<String> {
        let mut wrong: Vec<_> = run.cases.iter().collect();
        wrong.retain(|case| case.verdict() != Verdict::Pass);
        let Some(first) = wrong.first() else {
            return run.problems.first().map(|problem| problem.message.clone());
        };
        let cases = count(wrong.len(), "case");
        let reason = first.details().reason.as_deref().unwrap_or_default();
        Some(format!(
            "it does not pass {cases}, the first being `{}`: {reason}",
            first.id
        ))
    }
}

/// One mutant's fate.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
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
        #[serde(skip_serializing_if = "crate::is_default")]
        blunt: bool,
    },
    /// None did.
    Survived {
        /// A case of another clause that did fail, and so may be citing the wrong one.
        noticed_by: Option<String>,
    },
    /// None did, but one had no verdict, so the suite may lack no case.
    Unverifiable {
        /// The first such case.
        case: String,
        /// Why it had none.
        reason: String,
    },
    /// It works on nothing, so its failures say nothing of the suite.
    Broken {
        /// What went wrong.
        reason: String,
    },
}

impl Audited {
    /// Whether a case caught it.
    pub fn is_caught(&self) -> bool {
        matches!(self.fate, Fate::Caught { .. })
    }
}

impl Audit {
    /// Whether the suite has shown that it bites.
    pub fn passed(&self) -> bool {
        self.unbroken.verdict == Verdict::Pass
            && self.without_mutant.is_empty()
            && self.mutants.iter().all(Audited::is_caught)
            && self.variants.iter().all(|variant| variant.fault.is_none())
    }
}

/// Runs the unbroken implementation, the mutants, and the variants.
/// `progress` is called for each mutant.
pub fn audit(
    suite: &LoadedSuite,
    unbroken: &Target,
    mutants: &[Mutant],
    bindings: &[Binding],
    settings: &Settings,
    progress: &(dyn Fn() + Sync),
) -> Result<Audit> {
    let recording = Settings {
        contracts: Some(Contracts::new()),
        ..audit_settings(suite, settings)
    };
    let settings = &recording;
    let definition = suite.definition();
    let run = whole_run(suite, unbroken, settings)?;
    let without_mutant = definition
        .clauses()
        .iter()
        .filter(|clause| clause.level == Level::Must && clause.excluded.is_none())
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

    // Cases that share a server take turns, but each mutant is a server of its own.
    let jobs = if definition.shares_server() {
        NonZeroUsize::new(SERVERS_AT_ONCE)
    } else {
        definition.jobs()
    };
    let pool = thread_pool(settings.jobs.or(jobs), usize::MAX)?;
    let variants = pool.install(|| Variant::all(suite, bindings, settings));
    let right_variants = variants.iter().filter(|variant| variant.fault.is_none());
    let right_too = right_variants.flat_map(|variant| &variant.passed);
    // A mutant is held to what the unbroken implementation offers, as a later version would be.
    let holding = Settings {
        contracts: Some(run.contracts.clone()),
        ..recording.clone()
    };
    let auditor = Auditor {
        suite,
        cases: suite.cases().to_vec(),
        settings: &holding,
        comparisons: Comparisons::of(suite, settings)?,
        unbroken: &run,
        right_too: right_too.copied().collect(),
    };
    let try_one = |mutant: &Mutant| {
        let broken = |fault: Error| Fate::Broken {
            reason: fault.to_string(),
        };
        let fate = auditor.try_mutant(mutant).unwrap_or_else(broken);
        progress();
        Audited {
            name: mutant.name.clone(),
            breaks: Some(mutant.breaks.clone()),
            fate,
        }
    };
    let mut audited: Vec<_> =
        pool.install(|| mutants.par_iter().with_max_len(1).map(try_one).collect());
    audited.extend(pool.install(|| auditor.try_degenerates(unbroken))?);
    Ok(Audit {
        mutants: audited,
        variants,
        unbroken: run,
        without_mutant,
    })
}
