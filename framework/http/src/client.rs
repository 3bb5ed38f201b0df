//! The HTTP client of a scripted check. Each exchange becomes evidence, and transport trouble is
//! never a failure.

use std::sync::{Barrier, OnceLock};
use std::thread;

use plumbline::report::Exchange;
use plumbline::suite::{Enough, HttpRequest, Response, Server, Stop, Subject};
use serde_json::Value;

/// A client of one server. The URL of each request is a path from `/`.
pub struct Client<'s, 'a> {
    subject: &'s mut Subject<'a>,
    server: Server,
    options: Value,
    secret_members: &'static [&'static str],
}

impl<'s, 'a> Client<'s, 'a> {
    /// Asks for a server, with the suite's own `options`.
    pub fn start(subject: &'s mut Subject<'a>, options: Value) -> Result<Self, Stop> {
        let server = subject.start(options.clone())?;
        Ok(Self {
            subject,
            server,
            options,
            secret_members: &[],
        })
    }

    /// Redacts what a JSON reply holds under these names, at any depth.
    #[must_use]
    pub fn concealing(mut self, members: &'static [&'static str]) -> Self {
        self.secret_members = members;
        self
    }

    /// Stops the server, and starts another with the same options.
    pub fn restart(&mut self) -> Result<(), Stop> {
        self.subject.stop(&self.server)?;
        self.server = self.subject.start(self.options.clone())?;
        Ok(())
    }

    /// The attempt that this client serves.
    pub fn subject(&mut self) -> &mut Subject<'a> {
        self.subject
    }

    /// The server's base URL.
    pub fn base(&self) -> &str {
        self.server.base()
    }

    /// Sends a request, and reads all of its response.
    pub fn send(&mut self, request: HttpRequest) -> Result<Response, Stop> {
        let exchange = self.sender()(request, None);
        self.receive(exchange)
    }

    /// Sends a request, and reads until `enough` holds of its response.
    pub fn send_until(
        &mut self,
        request: HttpRequest,
        enough: &Enough<'_>,
    ) -> Result<Response, Stop> {
        let exchange = self.sender()(request, Some(enough));
        self.receive(exchange)
    }

    /// Opens a stream, sends `then` once `cue` holds of it, and reads on until `enough` does, it
    /// ends, or time runs out.
    pub fn listen(
        &mut self,
        stream: HttpRequest,
        (cue, then): (&Enough<'_>, HttpRequest),
        enough: &Enough<'_>,
    ) -> Result<Response, Stop> {
        let send = self.sender();
        let followed = OnceLock::new();
        let on_heard = |heard: &str| {
            if followed.get().is_none() && cue(heard) {
                followed.get_or_init(|| send(then.clone(), None));
            }
            enough(heard)
        };
        let mut exchange = send(stream, Some(&on_heard));
        // A stream that falls silent has still said something, which is for the check to judge.
        if exchange.status.is_some() {
            exchange.error = None;
        }
        if let Some(exchange) = followed.into_inner() {
            self.receive(exchange)?;
        }
        self.receive(exchange)
    }

    /// Sends requests at the same moment, each on its own connection.
    pub fn race(&mut self, requests: Vec<HttpRequest>) -> Result<Vec<Response>, Stop> {
        let send = self.sender();
        let start = Barrier::new(requests.len());
        let racer = |request| {
            start.wait();
            send(request, None)
        };
        let exchanges: Vec<_> = thread::scope(|scope| {
            let spawn = |request| scope.spawn(move || racer(request));
            let threads: Vec<_> = requests.into_iter().map(spawn).collect();
            threads.into_iter().flat_map(|one| one.join()).collect()
        });
        // All become evidence before any trouble ends the attempt.
        let receive = |exchange| self.receive(exchange);
        let received: Vec<_> = exchanges.into_iter().map(receive).collect();
        received.into_iter().collect()
    }

    /// Sends a request that only tidies up. It is no evidence, and nothing comes of its failure.
    pub fn tidy(&self, request: HttpRequest) {
        self.sender()(request, None);
    }

    /// A way to send from another thread. What it gives is no evidence.
    pub fn sender(
        &self,
    ) -> impl Fn(HttpRequest, Option<&Enough<'_>>) -> Exchange + Send + Sync + use<> {
        let server = self.server.clone();
        let limits = self.subject.limits();
        move |mut request, enough| {
            let prefix = match request.url.as_str() {
                "" => server.url(),
                _ => server.base(),
            };
            request.url.insert_str(0, prefix);
            server.send(&request, limits, enough)
        }
    }

    fn receive(&mut self, exchange: Exchange) -> Result<Response, Stop> {
        // The text is searched, so that a secret is found even in a reply that is cut short or is
        // not JSON.
        for name in self.secret_members {
            for after in exchange.response.split(&format!("\"{name}\"")).skip(1) {
                if let Some(rest) = after.trim_start().strip_prefix(':')
                    && let Some(value) = rest.trim_start().strip_prefix('"')
                    && let Some(secret) = value.split(['"', '…']).next()
                {
                    self.subject.conceal(secret);
                }
            }
        }
        self.subject.receive(exchange)
    }
}
