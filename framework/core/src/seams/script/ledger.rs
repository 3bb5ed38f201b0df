//! What the attempts of one run leave behind for each other and for the report.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::Stop;
use crate::base::secrets::{self, Secret};
use crate::base::{Redactor, locked};
use crate::model::report::{Attempt, Exchange, Obstacle, Run, Status};
use crate::model::{Contracts, Terms};

/// Values that all the checks of a run share, one of each type.
#[derive(Debug, Default)]
pub struct Shared(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Shared {
    /// The value of this type, which starts as its default.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut values = locked(&self.0);
        let entry = values.entry(TypeId::of::<T>());
        let value = Arc::clone(entry.or_insert_with(|| Arc::new(T::default())));
        value.downcast().unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub shared: Shared,
    last_id: AtomicU64,
    kept: Mutex<HashMap<u64, Arc<Exchange>>>,
    /// Passes that their checks asked to keep, by case.
    passes: Mutex<HashMap<String, Attempt>>,
    secrets: Mutex<Redactor>,
    contracts: Mutex<Contracts>,
}

impl Ledger {
    /// Gives an exchange its id, and notes the secrets in it.
    pub fn number(&self, mut exchange: Exchange) -> Arc<Exchange> {
        let mut found = secrets::in_word(&exchange.url);
        for (name, value) in exchange.headers.iter().chain(&exchange.response_headers) {
            found.extend(secrets::in_header(name, value));
        }
        locked(&self.secrets).extend(found);
        exchange.id = self.last_id.fetch_add(1, Relaxed) + 1;
        Arc::new(exchange)
    }

    /// Keeps an attempt's exchanges, and gives their ids.
    pub fn keep(&self, exchanges: Vec<Arc<Exchange>>) -> Vec<u64> {
        let ids = exchanges.iter().map(|exchange| exchange.id).collect();
        let mut kept = locked(&self.kept);
        for exchange in exchanges {
            kept.insert(exchange.id, exchange);
        }
        ids
    }

    pub fn keep_pass(&self, case: &str, attempt: Attempt) {
        locked(&self.passes).insert(case.to_owned(), attempt);
    }

    pub fn offer(&self, case: &str, terms: &Terms) {
        let mut contracts = locked(&self.contracts);
        contracts
            .entry(case.to_owned())
            .or_default()
            .extend(terms.clone());
    }

    pub fn conceal(&self, secret: String) {
        locked(&self.secrets).extend([Secret::new("", &secret)]);
    }

    pub fn secret(&self, variable: &str) -> Result<String, Stop> {
        let secret = std::env::var(variable).unwrap_or_default();
        if secret.is_empty() {
            let mut stop = Stop::unverifiable(format!("the variable {variable} is not set"));
            stop.0.obstacle = Some(Obstacle::Environment);
            return Err(stop);
        }
        secrets::conceal(&secret);
        Ok(secret)
    }

    pub fn secrets(&self) -> Redactor {
        locked(&self.secrets).clone().and_given()
    }

    /// Gives the run its evidence, numbered in the order of the cases so that lanes leave no trace.
    pub fn settle(&self, run: &mut Run) {
        run.contracts.clone_from(&locked(&self.contracts));
        let mut passes = locked(&self.passes);
        let kept = locked(&self.kept);
        let mut numbers = HashMap::new();
        if kept.is_empty() {
            return;
        }
        for case in &mut run.cases {
            if let Some(pass) = passes.remove(case.id.as_str()) {
                let attempts = &mut case.details_mut().attempts;
                attempts.retain(|attempt| attempt.status != Status::Pass);
                attempts.push(pass);
            }
            let attempts = case.attempts_mut().iter_mut();
            for id in attempts.flat_map(|attempt| &mut attempt.evidence) {
                *id = *numbers.entry(*id).or_insert_with_key(|id| {
                    let number = run.evidence.len() as u64 + 1;
                    run.evidence.push(Exchange {
                        id: number,
                        ..Exchange::clone(&kept[id])
                    });
                    number
                });
            }
        }
    }
}
