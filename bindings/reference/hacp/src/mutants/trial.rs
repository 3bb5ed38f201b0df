//! The reference's findings on one request, shared by all mutants.
//!
//! A suite sends the same requests to every mutant, and most mutants change a single rule. Parsing
//! and hashing each request only once is what makes that quick in a debug build.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::chain::Chain;
use crate::rules::{self, RULES, Rule};
use crate::{Error, Output, request};

/// Room for a whole suite, yet a bound on memory under endless input.
const MAX_REMEMBERED: usize = 2048;

type Trials = BTreeMap<Arc<[u8]>, Arc<Trial>>;

pub struct Trial {
    pub stdin: Arc<[u8]>,
    pub chain: Chain,
    /// In table order.
    pub broken: Vec<&'static Rule>,
}

impl Trial {
    pub fn of(stdin: &[u8]) -> Result<Arc<Self>, Error> {
        if let Some(trial) = remembered().get(stdin) {
            return Ok(Arc::clone(trial));
        }
        let chain = request::parse(stdin)?;
        let broken = rules::broken_by(&chain).collect();
        let trial = Arc::new(Self {
            stdin: stdin.into(),
            chain,
            broken,
        });

        let mut trials = remembered();
        if trials.len() == MAX_REMEMBERED {
            trials.pop_last();
        }
        trials.insert(Arc::clone(&trial.stdin), Arc::clone(&trial));
        Ok(trial)
    }

    pub fn breaks(&self, id: &str) -> bool {
        self.broken.iter().any(|rule| rule.id == id)
    }

    /// The reference's codes, in table order and with repeats.
    pub fn codes(&self) -> impl Iterator<Item = &'static str> {
        self.broken.iter().map(|rule| rule.code)
    }

    /// The verdict if `overrule` says which rules fail. On `None`, the reference stands.
    pub fn verdict_with(&self, overrule: impl Fn(&Rule) -> Option<bool>) -> Output {
        let fails = |rule: &&Rule| match overrule(rule) {
            Some(fails) => fails && rule.applies_to(&self.chain),
            None => self.breaks(rule.id),
        };
        Output::verdict(RULES.iter().filter(fails).map(|rule| rule.code).collect())
    }
}

fn remembered() -> MutexGuard<'static, Trials> {
    static TRIALS: Mutex<Trials> = Mutex::new(BTreeMap::new());
    TRIALS.lock().unwrap_or_else(PoisonError::into_inner)
}
