//! One run of the client against one scripted server.

use plumbline::Outcome;
use plumbline::report::Kind;
use plumbline::suite::{Invocation, Level, Stop, Subject};
use plumbline_mcp_protocol::{Breach, Revision};
use serde_json::Value;

use crate::listener::{self, Heard};
use crate::server::{PATH, Server, Speaks, Turn, is_stateless};

pub(crate) type Verdict = Result<(), Stop>;

/// What a client did.
pub(crate) struct Visit {
    pub heard: Vec<Heard>,
    pub url: String,
    outcome: Outcome,
    /// The clause that the case is about.
    rule: String,
}

/// The revision that the case declares, or else each that has `initialize`.
pub(crate) fn declared(subject: &Subject<'_>) -> Speaks {
    subject.case().declared()["revision"]
        .as_str()
        .and_then(Revision::named)
        .map_or(Speaks::Stateful, Speaks::Only)
}

/// `script` sees each request that is admitted, and says whether it has answered it.
pub(crate) fn scripted(
    subject: &mut Subject<'_>,
    script: impl Fn(&mut Turn<'_>) -> bool + Sync,
    judge: impl FnOnce(&Visit) -> Verdict,
) -> Verdict {
    visit(
        subject,
        declared(subject),
        |turn| !turn.admit() || script(turn),
        judge,
    )
}

/// `script` sees every request, and admits it itself.
pub(crate) fn visit(
    subject: &mut Subject<'_>,
    speaks: Speaks,
    script: impl Fn(&mut Turn<'_>) -> bool + Sync,
    judge: impl FnOnce(&Visit) -> Verdict,
) -> Verdict {
    let socket = listener::bind()?;
    let server = Server::new(format!("http://{}", socket.local_addr()?), speaks);
    let (url, dir) = (format!("{}{PATH}", server.origin), std::env::current_dir()?);
    let handle = |heard, stream: &_| {
        let mut turn = server.begin(heard, stream);
        if !script(&mut turn) {
            turn.answer();
        }
    };
    let ran = listener::serve_during(&socket, handle, || {
        subject.run(Invocation::new(dir, [&url]))
    })?;
    let mut state = server.state();
    let log = ran
        .as_ref()
        .map(|outcome| String::from_utf8_lossy(&outcome.stderr).trim().to_owned())
        .unwrap_or_default();
    let (case, clauses) = (subject.case(), &subject.suite().definition().clauses());
    let is_cited = |breach: &&Breach| case.clauses().iter().any(|cited| cited == breach.rule);
    let is_must = |breach: &&Breach| {
        clauses
            .iter()
            .any(|clause| clause.id == breach.rule && clause.level == Level::Must)
    };
    let breaches = || state.watcher.breaches.iter();
    let breach = breaches()
        .filter(is_must)
        .min_by_key(|breach| !is_cited(breach))
        .or_else(|| breaches().find(is_cited));
    if let Some(breach) = breach {
        breach
            .exchange
            .iter()
            .for_each(|exchange| drop(subject.record(exchange.clone())));
        return Err(breach.stop().witnessed());
    }
    let visit = |outcome| Visit {
        heard: state.heard.clone(),
        url,
        outcome,
        rule: case.clauses()[0].clone(),
    };
    ran.map(visit)
        .and_then(|visit| visit.took_place(speaks).and_then(|()| judge(&visit)))
        .map_err(|stop| {
            state
                .exchanges
                .drain(..)
                .for_each(|exchange| drop(subject.record(exchange)));
            stop.with_log(log)
        })
}

impl Visit {
    fn took_place(&self, speaks: Speaks) -> Verdict {
        let unspoken = |what: &str| Err(Stop::skip(format!("the client does not speak {what}")));
        let went_on = self.heard.iter().any(|heard| {
            heard.verb == "POST" && heard.method() != "initialize" && !is_stateless(heard)
        });
        match speaks {
            _ if self.outcome.exit.is_none() => {
                Err(Stop::fail(Kind::Crash, "the client was ended by a signal"))
            }
            _ if self.heard.is_empty() => Err(Stop::unverifiable(
                "the client sent nothing to the URL that was appended to its command",
            )),
            Speaks::All => Ok(()),
            Speaks::Only(Revision::July26) if self.heard.iter().any(is_stateless) => Ok(()),
            Speaks::Only(Revision::July26) => unspoken(Revision::July26.name()),
            _ if self.of("initialize").next().is_none() => {
                unspoken("a revision that has `initialize`")
            }
            Speaks::Only(only)
                if !went_on
                    && !self
                        .of("initialize")
                        .any(|heard| heard.message["params"]["protocolVersion"] == only.name()) =>
            {
                unspoken(only.name())
            }
            _ => Ok(()),
        }
    }

    /// The requests of one JSON-RPC method.
    pub fn of<'v>(&'v self, method: &'v str) -> impl Iterator<Item = &'v Heard> {
        self.heard
            .iter()
            .filter(move |heard| heard.method() == method)
    }

    /// The client's reply to a request of the server's.
    pub fn reply_to(&self, id: &Value) -> Option<&Value> {
        self.heard
            .iter()
            .map(|heard| &heard.message)
            .find(|message| message.get("method").is_none() && message["id"] == *id)
    }

    pub fn succeeded(&self) -> bool {
        self.outcome.exit == Some(0)
    }

    /// Fails under the case's clause unless something holds.
    pub fn demand(&self, holds: bool, otherwise: impl std::fmt::Display) -> Verdict {
        if holds {
            Ok(())
        } else {
            Err(Stop::fail(Kind::Mismatch, otherwise).breaking(&self.rule))
        }
    }

    /// The client called a tool, and took its result.
    pub fn completed(&self, despite: &str) -> Verdict {
        self.demand(
            self.of("tools/call").next().is_some(),
            format!("the client called no tool, {despite}"),
        )?;
        self.demand(
            self.succeeded(),
            format!("the client did not exit with 0, {despite}"),
        )
    }
}
