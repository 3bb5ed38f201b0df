//! What a check of a server is given: servers to start, and a place for its evidence.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::subject::refusal;
use super::{Ledger, Shared, Stop, Subject, Tried};
use crate::model::report::{Attempt, Exchange};
use crate::model::{Case, StdioProgram};
use crate::seams::{Reply, Request};

/// An interpreter drops its connections well before it exits, and its death is the better explanation.
const TIME_TO_DIE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Served {
    running: Vec<String>,
    forbidden: Option<Vec<String>>,
    evidence: Vec<Arc<Exchange>>,
    /// Set when the attempt is to be kept even if it passes.
    observed: Option<String>,
}

impl Subject<'_> {
    /// Gives the base URL of a server, which is stopped when the attempt ends.
    pub fn start(&mut self, options: Value) -> Result<String, Stop> {
        match self.ask(Request::Start(Box::new(options)))? {
            Reply::Started(base) => {
                self.served.running.push(base.clone());
                self.stage
                    .tap
                    .iter()
                    .for_each(|tap| tap.stand_before(&base));
                Ok(base)
            }
            other => Err(Stop::unverifiable(format!(
                "the server did not start: {}",
                refusal(&other).reason()
            ))),
        }
    }

    /// Stops a server before the attempt ends.
    pub fn stop(&mut self, base: &str) -> Result<(), Stop> {
        self.served.running.retain(|running| running != base);
        self.ask(Request::Stop(base.to_owned())).map(drop)
    }

    /// Whether every case gets the same server, as with one that was already running. It then ignores the options of [`start`](Self::start),
    /// and other people may use it too.
    pub fn shares_server(&self) -> bool {
        self.stage.shares_server
    }

    /// Whether other shards may be running the suite's other cases.
    pub fn is_sharded(&self) -> bool {
        self.stage.is_sharded
    }

    /// How long one request may take.
    pub fn timeout(&self) -> Duration {
        self.stage.timeout
    }

    /// Redacts a secret from every output of the run.
    pub fn conceal(&self, secret: impl Into<String>) {
        self.stage.ledger.conceal(secret.into());
    }

    /// A secret from the environment. Without it the case is unverifiable, and cannot be blessed.
    pub fn secret(&self, variable: &str) -> Result<String, Stop> {
        self.stage.ledger.secret(variable)
    }

    /// Ends the attempt, and gives what it gathered.
    pub(crate) fn stop_servers(mut self) -> Served {
        self.stage.tap.iter().for_each(|tap| tap.withdraw());
        if self.stage.aim.is_none()
            && self
                .served
                .evidence
                .last()
                .is_some_and(|exchange| exchange.error.is_some())
        {
            std::thread::sleep(TIME_TO_DIE);
        }
        while let Some(base) = self
            .served
            .running
            .pop()
            .filter(|_| !self.conduit.has_faulted())
        {
            // A fault is kept on the subject, and no other trouble in stopping bears on the case.
            let _ = self.stop(&base);
        }
        self.served
    }
}

impl Served {
    pub fn with_evidence(self, tried: Tried, case: &Case, ledger: &Ledger) -> Tried {
        let Self {
            evidence, observed, ..
        } = self;
        match (tried, observed) {
            (Err(mut stop), _) if !evidence.is_empty() => {
                stop.0.evidence = ledger.keep(evidence);
                Err(stop)
            }
            (Ok(()), Some(observed)) => {
                let observed = Some(observed).filter(|text| !text.is_empty());
                ledger.keep_pass(
                    &case.id,
                    Attempt {
                        observed,
                        evidence: ledger.keep(evidence),
                        ..Attempt::passed()
                    },
                );
                Ok(())
            }
            (tried, _) => tried,
        }
    }
}

/// For the HTTP and MCP clients, which call these on a check's behalf.
#[doc(hidden)]
impl Subject<'_> {
    /// Adds an exchange to this attempt's evidence.
    pub fn record(&mut self, exchange: Exchange) -> Arc<Exchange> {
        let exchange = self.stage.ledger.number(exchange);
        self.cite(&exchange);
        exchange
    }

    /// Counts an answer of which no evidence is kept.
    pub fn count_answer(&mut self) {
        self.answers += 1;
    }

    /// Adds one that an earlier attempt recorded.
    pub fn cite(&mut self, exchange: &Arc<Exchange>) {
        self.answers += usize::from(exchange.error.is_none());
        if !self
            .served
            .evidence
            .iter()
            .any(|cited| cited.id == exchange.id)
        {
            self.served.evidence.push(Arc::clone(exchange));
        }
    }

    /// Fails if a response holds one of the case's forbidden strings.
    pub fn check_leaks(&self, exchange: &Exchange) -> Result<(), Stop> {
        let forbidden = self
            .served
            .forbidden
            .as_ref()
            .unwrap_or(&self.case.expect.forbidden);
        // In a page, an escaped string is how a script is kept harmless.
        let is_page = exchange
            .response_headers
            .get("content-type")
            .is_some_and(|kind| kind.contains("html"));
        let mut texts = exchange
            .response_headers
            .values()
            .chain([&exchange.response]);
        texts.try_for_each(|text| self.conduit.check_leaks(forbidden, text, !is_page))?;
        match exchange.not_utf8 && !forbidden.is_empty() {
            true => Err(Stop::unverifiable(
                "the body is not the text that its headers declare, so it may hide a forbidden string",
            )),
            false => Ok(()),
        }
    }

    /// Replaces the case's forbidden strings, once the names in them have values.
    pub fn forbid(&mut self, strings: Vec<String>) {
        self.served.forbidden = Some(strings);
    }

    /// Whether the user wrote a `/` after the base that [`start`](Self::start) gives.
    pub fn base_ends_in_slash(&self) -> bool {
        self.stage
            .aim
            .is_some_and(|aim| aim.base != aim.bare_base())
    }

    /// What to speak to over stdio, given what [`start`](Self::start) gave. A binding names it as `stdio:` and a command line.
    pub fn stdio_program(&self, base: &str) -> Option<StdioProgram> {
        let of_binding = || {
            Some(StdioProgram {
                line: base.strip_prefix("stdio:")?.to_owned(),
                ..Default::default()
            })
        };
        self.stage
            .aim
            .and_then(|aim| aim.program.clone())
            .or_else(of_binding)
    }

    /// Whether the user asked to see each line that is exchanged.
    pub fn traces(&self) -> bool {
        self.stage.trace
    }

    /// Tells the engine of a child's crash or timeout, which the check then cannot swallow.
    pub fn blame(&mut self, stop: &Stop) {
        self.conduit.blame(stop);
    }

    /// Keeps this attempt and its evidence even if it passes.
    pub fn keep(&mut self, observed: String) {
        self.served.observed = Some(observed);
    }

    pub fn profile(&self) -> Option<&str> {
        self.stage.profile.as_deref()
    }

    pub fn shared(&self) -> &Shared {
        &self.stage.ledger.shared
    }

    /// Under an audit's degenerate mutant, turns a server's answer into that mutant's.
    pub fn bend(&self, asked: &str, refused: &mut bool, answer: &mut String) {
        self.stage
            .bend
            .iter()
            .for_each(|bend| bend.apply(asked, refused, answer));
    }
}
