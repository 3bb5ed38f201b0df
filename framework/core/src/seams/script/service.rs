//! What a check of a server is given: servers to start, and a place for its evidence.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::subject::{Values, refusal};
use super::{Ledger, Shared, Stop, Subject, Tried};
use crate::model::report::{Attempt, Exchange};
use crate::model::{Case, Expect, Terms};
use crate::seams::http::{Limits, Response};
use crate::seams::{Reply, Request, Server, StdioProgram, Way};

/// How long to wait after a failed request, to see whether the server died. An interpreter drops
/// its connections well before it exits, and its death is the better explanation.
const TIME_TO_DIE: Duration = Duration::from_millis(500);
const RESPONSE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Served {
    running: Vec<String>,
    evidence: Vec<Arc<Exchange>>,
    /// Set when the attempt is to be kept even if it passes.
    observed: Option<String>,
}

impl Subject<'_> {
    /// Asks for a server, which is stopped when the attempt ends.
    pub fn start(&mut self, options: Value) -> Result<Server, Stop> {
        let reply = self.ask(Request::Start(Box::new(options)))?;
        let Reply::Started(url) = reply else {
            let reason = format!("the server did not start: {}", refusal(&reply).reason());
            return Err(Stop::unverifiable(reason));
        };
        self.served.running.push(url.clone());
        let program = match &self.run.target.way {
            Way::Peer(_) => None,
            Way::Running { program, .. } => program.clone(),
            Way::Binding(_) | Way::Program(_) => url.strip_prefix("stdio:").map(StdioProgram::new),
        };
        Ok(Server {
            url,
            program,
            wrapper: self.run.wrapper.clone(),
            trace: self.run.trace,
        })
    }

    /// Stops a server before the attempt ends.
    pub fn stop(&mut self, server: &Server) -> Result<(), Stop> {
        self.served.running.retain(|running| *running != server.url);
        self.ask(Request::Stop(server.url.clone())).map(drop)
    }

    /// Whether every case gets the same server, as with one that was already running.
    /// It then ignores the options of [`start`](Self::start), and other people may use it too.
    pub fn shares_server(&self) -> bool {
        self.run.target.shares_server(self.run.suite)
    }

    /// Whether other shards may be running the suite's other cases.
    pub fn is_sharded(&self) -> bool {
        self.run.is_sharded
    }

    /// The profile that the user or the binding asked for.
    pub fn profile(&self) -> Option<&str> {
        self.run.profile.as_deref()
    }

    /// How long one request may take.
    pub fn timeout(&self) -> Duration {
        self.run.timeout
    }

    /// That time, and the usual limit on the size of a response.
    pub fn limits(&self) -> Limits {
        Limits::new(self.timeout(), RESPONSE_BYTES)
    }

    /// What all the checks of the run share.
    pub fn shared(&self) -> &Shared {
        &self.run.ledger.shared
    }

    /// Redacts a secret from every output of the run.
    pub fn conceal(&self, secret: impl Into<String>) {
        self.run.ledger.conceal(secret.into());
    }

    /// A secret from the environment. Without it the case is unverifiable, and cannot be blessed.
    pub fn secret(&self, variable: &str) -> Result<String, Stop> {
        self.run.ledger.secret(variable)
    }

    /// Keeps an exchange as evidence, and gives its response.
    /// It stops on a forbidden string, and if none came.
    pub fn receive(&mut self, exchange: Exchange) -> Result<Response, Stop> {
        let exchange = self.record(exchange);
        let response = Response::of(&exchange);
        let reply = Reply::Response(Box::new(response.clone()));
        self.messenger.check_leaks(&reply)?;
        if exchange.error.is_some() || exchange.status.is_none() {
            let trouble = exchange.error.as_deref().unwrap_or_default();
            let reason = format!("no reply from the server: {trouble}");
            return Err(Stop::unverifiable(reason));
        }
        Ok(response)
    }

    /// Judges a response as an `http` case's would be.
    pub fn judge_response(&self, expect: &Expect, response: &Response) -> Result<(), Stop> {
        let reply = Reply::Response(Box::new(response.clone()));
        self.messenger.judge(expect, &reply, Values::NONE)
    }

    /// Only keeps an exchange as evidence, which the report shows if the attempt does not pass.
    pub fn record(&mut self, exchange: Exchange) -> Arc<Exchange> {
        let exchange = self.run.ledger.number(exchange);
        self.cite(&exchange);
        exchange
    }

    /// The same for one that an earlier attempt recorded.
    pub fn cite(&mut self, exchange: &Arc<Exchange>) {
        self.answers += usize::from(exchange.error.is_none());
        let evidence = &mut self.served.evidence;
        if !evidence.iter().any(|cited| cited.id == exchange.id) {
            evidence.push(Arc::clone(exchange));
        }
    }

    /// Counts an answer of which no evidence is kept. A check that had no answer never passes.
    pub fn count_answer(&mut self) {
        self.answers += 1;
    }

    /// Has the report keep this attempt, its evidence and what it observed, even if it passes.
    pub fn keep(&mut self, observed: String) {
        self.served.observed = Some(observed);
    }

    /// Adds to what the implementation is found to offer, which a bless records as this case's
    /// contract. It gives the terms that were blessed, for the check to compare: none during a
    /// bless, and `None` if the baseline has no contract for the case.
    pub fn offer_terms(&self, terms: &Terms) -> Option<Terms> {
        self.run.ledger.offer(&self.case.id, terms);
        let contracts = self.run.contracts.as_ref()?;
        let blessed = contracts.get(&self.case.id).cloned();
        blessed.or(contracts.is_empty().then(Terms::new))
    }

    /// Tells the engine of the crash or the timeout of a program that the check started itself.
    pub fn blame(&mut self, stop: &Stop) {
        self.messenger.blame(stop);
    }

    /// Ends the attempt, and gives what it gathered.
    pub(crate) fn stop_servers(mut self) -> Served {
        let last = self.served.evidence.last();
        if !self.run.target.is_running() && last.is_some_and(|last| last.error.is_some()) {
            std::thread::sleep(TIME_TO_DIE);
        }
        while let Some(url) = self.served.running.pop()
            && !self.messenger.has_faulted()
        {
            // A fault is kept on the subject, and no other trouble in stopping bears on the case.
            let _ = self.ask(Request::Stop(url));
        }
        self.served
    }
}

impl Served {
    pub fn with_evidence(self, tried: Tried, case: &Case, ledger: &Ledger) -> Tried {
        match (tried, self.observed) {
            (Err(mut stop), _) if !self.evidence.is_empty() => {
                stop.0.evidence = ledger.keep(self.evidence);
                Err(stop)
            }
            (Ok(()), Some(observed)) => {
                let mut pass = Attempt::passed();
                pass.observed = (!observed.is_empty()).then_some(observed);
                pass.evidence = ledger.keep(self.evidence);
                ledger.keep_pass(&case.id, pass);
                Ok(())
            }
            (tried, _) => tried,
        }
    }
}
