//! Deliberately wrong validators, for proving that a suite notices each mistake.
//!
//! A mutant wraps the reference, or drops or replaces rows of its rule table.
//!
//! # Mistakes with no mutant
//!
//! `MISSING_REQUIRED_RECORD` hides which record was missed. Each of HA-011 to HA-016 asks for T,
//! HA-013 and HA-014 ask for D, and HA-014 asks for R. Yet each also asks for its immediate
//! antecedent, whose own rule asks for those. Ignoring one of these nine conditions changes no
//! output.
//!
//! Refusing a decision or an idempotency key that another bundle used takes a memory of earlier
//! runs. Such a mutant's verdicts would depend on the order of the cases.

mod conditions;
mod digests;
mod instants;
mod overstrict;
mod reporting;
mod shapes;
mod trial;

use std::fmt;
use std::sync::Arc;

use crate::chain::Chain;
use crate::rules::{RULES, Rule};
use crate::{Error, Output};
use trial::Trial;

/// Every mutant, in a fixed order.
pub fn all() -> Vec<Mutant> {
    let families = [
        conditions::all,
        shapes::all,
        digests::all,
        instants::all,
        reporting::all,
        overstrict::all,
    ];
    families.iter().flat_map(|family| family()).collect()
}

/// A validator with one mistake. It is `Send` and `Sync`, and cheap to clone.
#[derive(Clone)]
pub struct Mutant {
    /// A unique name in kebab case, such as `ha-020-ignores-digest`.
    pub name: String,
    /// The clause it breaks: a rule's id, `HA-DIGEST`, `HA-TIME`, `HA-SET` or `HA-UNCHECKED`.
    pub breaks: &'static str,
    judge: Arc<dyn Fn(&Trial) -> Output + Send + Sync>,
    digest_mistake: Option<digests::Mistake>,
}

impl Mutant {
    /// This mutant's version of [`run`](crate::run).
    pub fn run(&self, stdin: &[u8]) -> Output {
        match Trial::of(stdin) {
            Ok(trial) => (self.judge)(&trial),
            Err(error) => Output::refusal(&error),
        }
    }

    /// This mutant's version of [`digest`](crate::digest()).
    ///
    /// # Errors
    ///
    /// The same as the reference's.
    pub fn digest(&self, kind: &str, input: &[u8]) -> Result<String, Error> {
        match self.digest_mistake {
            Some(mistake) => mistake.digest(kind, input),
            None => crate::digest(kind, input),
        }
    }

    fn new(
        name: impl Into<String>,
        breaks: &'static str,
        judge: impl Fn(&Trial) -> Output + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            breaks,
            judge: Arc::new(judge),
            digest_mistake: None,
        }
    }

    /// Replaces the conditions of rule `id` with `fails`. The name is the id, then `mistake`.
    fn replacing(
        id: &'static str,
        mistake: &str,
        fails: impl Fn(&Chain) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::new(
            format!("{}-{mistake}", id.to_lowercase()),
            id,
            move |trial| trial.verdict_with(|rule| (rule.id == id).then(|| fails(&trial.chain))),
        )
    }
}

impl fmt::Debug for Mutant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Mutant")
            .field("name", &self.name)
            .field("breaks", &self.breaks)
            .finish_non_exhaustive()
    }
}

fn row(id: &str) -> &'static Rule {
    RULES
        .iter()
        .find(|rule| rule.id == id)
        .expect("mutants name only rules in the table")
}
