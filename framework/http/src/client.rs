//! The HTTP client of a scripted check. Each exchange becomes evidence, and transport trouble is never a failure.

use std::collections::BTreeMap;
use std::sync::{Barrier, OnceLock};

use plumbline::report::{Exchange, Kind};
use plumbline::suite::{Stop, Subject};
use serde_json::Value;

use crate::body::text_in;
use crate::transport::{self, Limits, Request, Until};

const RESPONSE_BYTES: usize = 8 << 20;

/// A test of a stream's text so far.
pub type Heard<'a> = dyn Fn(&str) -> bool + Sync + 'a;

/// A client of one server.
pub struct Client<'s, 'a> {
    subject: &'s mut Subject<'a>,
    base: String,
    options: Value,
    secret_members: &'static [&'static str],
}

/// A whole response.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Response {
    /// Its status.
    pub status: u16,
    /// Its headers, named in lower case.
    pub headers: BTreeMap<String, String>,
    /// Its body, decoded as its headers declare. One that cannot be is a note that says so.
    pub text: String,
}

impl Response {
    #[doc(hidden)]
    pub fn of(exchange: &Exchange) -> Self {
        let (headers, text) = (
            exchange.response_headers.clone(),
            text_in(exchange).to_owned(),
        );
        Self {
            status: exchange.status.unwrap_or_default(),
            headers,
            text,
        }
    }

    /// As an audit's degenerate mutant would have it.
    #[doc(hidden)]
    #[must_use]
    pub fn bent(mut self, subject: &Subject<'_>, asked: &str) -> Self {
        let mut refused = self.status >= 400;
        subject.bend(asked, &mut refused, &mut self.text);
        if refused != (self.status >= 400) {
            self.status = if refused { 400 } else { 200 };
        }
        self
    }

    /// The body as JSON. Anything else fails the case.
    pub fn json(&self) -> Result<Value, Stop> {
        let not_json = |_| {
            Stop::fail(
                Kind::Mismatch,
                format!("the reply, of status {}, is not JSON", self.status),
            )
        };
        serde_json::from_str(&self.text).map_err(not_json)
    }

    /// A header's value; empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(&name.to_ascii_lowercase())
            .map_or("", String::as_str)
    }

    /// Fails the case unless the status is one of these. A server's own error is never a refusal.
    pub fn demand_status(&self, allowed: &[u16]) -> Result<(), Stop> {
        let kind = match (allowed.iter().all(|status| *status >= 400), self.status) {
            _ if allowed.contains(&self.status) => return Ok(()),
            (true, 200..300) => Kind::AcceptedInvalid,
            (true, 400..500) => Kind::WrongDiagnostic,
            (false, 400..500) => Kind::RejectedValid,
            _ => Kind::Mismatch,
        };
        let allowed = allowed
            .iter()
            .map(u16::to_string)
            .collect::<Vec<_>>()
            .join(" or ");
        Err(Stop::fail(
            kind,
            format!("the status is {}, not {allowed}", self.status),
        ))
    }
}

/// Twelve hex digits that no other attempt or run has used, for names on a shared server.
pub fn unique() -> Result<String, Stop> {
    let number = getrandom::u64()
        .map_err(|cause| Stop::unverifiable(format!("no random numbers: {cause}")))?;
    Ok(format!("{:012x}", number >> 16))
}

impl<'s, 'a> Client<'s, 'a> {
    /// Asks for a server, with the suite's own `options`.
    pub fn start(subject: &'s mut Subject<'a>, options: Value) -> Result<Self, Stop> {
        let base = subject.start(options.clone())?;
        Ok(Self {
            subject,
            base,
            options,
            secret_members: &[],
        })
    }

    /// Redacts what a JSON reply holds under these names, at any depth.
    #[must_use]
    pub fn concealing(self, members: &'static [&'static str]) -> Self {
        Self {
            secret_members: members,
            ..self
        }
    }

    /// Stops the server, and starts another with the same options.
    pub fn restart(&mut self) -> Result<(), Stop> {
        self.subject.stop(&self.base)?;
        self.base = self.subject.start(self.options.clone())?;
        Ok(())
    }

    /// The attempt that this client serves.
    pub fn subject(&mut self) -> &mut Subject<'a> {
        self.subject
    }

    /// The server's base URL.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// Sends a request, and reads all of its response.
    pub fn send(&mut self, request: Request) -> Result<Response, Stop> {
        let exchange = self.carrier()(request, None);
        self.receive(exchange)
    }

    /// Opens a stream, sends `then` once `cue` holds of it, and reads on until `enough` does, it ends, or time runs out.
    pub fn listen(
        &mut self,
        stream: Request,
        (cue, then): (&Heard<'_>, Request),
        enough: &Heard<'_>,
    ) -> Result<Response, Stop> {
        let (carry, followed) = (self.carrier(), OnceLock::new());
        let mut exchange = carry(
            stream,
            Some(&|heard| {
                if followed.get().is_none() && cue(heard) {
                    followed.get_or_init(|| carry(then.clone(), None));
                }
                enough(heard)
            }),
        );
        // A stream that falls silent has still said something, which is for the check to judge.
        exchange.error = exchange.error.take().filter(|_| exchange.status.is_none());
        followed
            .into_inner()
            .map(|exchange| self.receive(exchange))
            .transpose()?;
        self.receive(exchange)
    }

    /// Sends a request that only tidies up. It is no evidence, and nothing comes of its failure.
    pub fn tidy(&self, request: Request) {
        self.carrier()(request, None);
    }

    /// Sends requests at the same moment, each on its own connection.
    pub fn race(&mut self, requests: Vec<Request>) -> Result<Vec<Response>, Stop> {
        let (carry, start) = (self.carrier(), Barrier::new(requests.len()));
        let exchanges = std::thread::scope(|scope| {
            let racer = |request| {
                scope.spawn(|| {
                    start.wait();
                    carry(request, None)
                })
            };
            let racers: Vec<_> = requests.into_iter().map(racer).collect();
            racers
                .into_iter()
                .filter_map(|racer| racer.join().ok())
                .collect::<Vec<_>>()
        });
        // All become evidence before any trouble ends the attempt.
        exchanges
            .into_iter()
            .map(|exchange| self.receive(exchange))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    fn carrier(&self) -> impl Fn(Request, Until<'_>) -> Exchange + Sync + use<> {
        let (base, limits) = (
            self.base.clone(),
            Limits {
                timeout: self.subject.timeout(),
                bytes: RESPONSE_BYTES,
            },
        );
        let own_path = if self.subject.base_ends_in_slash() {
            "/"
        } else {
            ""
        };
        move |request, until| {
            let path = if request.url.is_empty() {
                own_path
            } else {
                &request.url
            };
            transport::send(
                &Request {
                    url: format!("{base}{path}"),
                    ..request
                },
                limits,
                until,
            )
        }
    }

    fn receive(&mut self, exchange: Exchange) -> Result<Response, Stop> {
        let asked = exchange.body.clone();
        Ok(self.record(exchange)?.bent(self.subject, &asked))
    }

    /// Sends a request, and reads until `enough` holds of its response. No audit bends what it gives.
    #[doc(hidden)]
    pub fn send_until(&mut self, request: Request, enough: &Heard<'_>) -> Result<Response, Stop> {
        let exchange = self.carrier()(request, Some(enough));
        self.record(exchange)
    }

    fn record(&mut self, exchange: Exchange) -> Result<Response, Stop> {
        // Sought in the text, so that a reply which is cut short or is not JSON gives up no secret either.
        for name in self.secret_members {
            let quoted = format!("\"{name}\"");
            let values = exchange
                .response
                .split(&quoted)
                .skip(1)
                .filter_map(|after| {
                    after
                        .trim_start()
                        .strip_prefix(':')?
                        .trim_start()
                        .strip_prefix('"')?
                        .split(['"', '…'])
                        .next()
                });
            values.for_each(|secret| self.subject.conceal(secret));
        }
        let exchange = self.subject.record(exchange);
        self.subject.check_leaks(&exchange)?;
        match (&exchange.error, exchange.status) {
            (None, Some(_)) => Ok(Response::of(&exchange)),
            (error, _) => Err(Stop::unverifiable(format!(
                "no reply from the server: {}",
                error.as_deref().unwrap_or_default()
            ))),
        }
    }
}
