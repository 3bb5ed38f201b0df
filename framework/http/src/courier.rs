//! Restraint towards somebody else's server: one ceiling on attempts, a pace for each host, and one
//! retry.

use std::collections::HashMap;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use plumbline::report::Exchange;
use plumbline::suite::{Enough, HttpRequest, Limits, Server};

use crate::transport::is_oversized;
use crate::url::Url;

const SHORTEST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Sends requests one at a time.
#[derive(Debug)]
pub struct Courier {
    ceiling: u32,
    pace: Duration,
    spent: u32,
    last_start: HashMap<String, Instant>,
}

impl Courier {
    /// `ceiling` counts physical attempts, and `pace` is the least time between starts on one host.
    pub fn new(ceiling: u32, pace: Duration) -> Self {
        Self {
            ceiling,
            pace,
            spent: 0,
            last_start: HashMap::new(),
        }
    }

    /// How many attempts it has made.
    pub fn spent(&self) -> u32 {
        self.spent
    }

    /// Whether it may make no more.
    pub fn is_exhausted(&self) -> bool {
        self.spent >= self.ceiling
    }

    /// Every attempt made, the last being the one to go by; and whether the ceiling kept another
    /// from being made.
    pub fn fetch(
        &mut self,
        server: &Server,
        request: &HttpRequest,
        limits: Limits,
        until: Option<&Enough<'_>>,
    ) -> (Vec<Exchange>, bool) {
        let mut attempts = Vec::new();
        let mut pause = Duration::ZERO;
        while attempts.len() < 2 {
            if self.is_exhausted() {
                return (attempts, true);
            }
            let host = Url::split(&request.url).host;
            let due = self.last_start.get(host).map_or(Duration::ZERO, |last| {
                self.pace.saturating_sub(last.elapsed())
            });
            sleep(pause.max(due));
            self.last_start.insert(host.to_owned(), Instant::now());
            self.spent += 1;
            let exchange = server.send(request, limits, until);
            let wait = wait_before_retry(&exchange);
            attempts.push(exchange);
            let Some(wait) = wait else { break };
            pause = wait;
        }
        (attempts, false)
    }
}

/// `None` unless trying again could end otherwise.
pub fn wait_before_retry(exchange: &Exchange) -> Option<Duration> {
    let may_pass = matches!(exchange.status, Some(429 | 500..))
        || exchange.error.is_some() && !is_oversized(exchange);
    let asked = retry_after(exchange).unwrap_or_default();
    may_pass.then(|| asked.clamp(SHORTEST_WAIT, LONGEST_WAIT))
}

fn retry_after(exchange: &Exchange) -> Option<Duration> {
    let text = exchange.response_headers.get("retry-after")?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(text).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_heeded_in_seconds_or_as_a_date_within_bounds() {
        let wait = |status, header: &str| {
            let mut exchange = Exchange::default();
            exchange.status = Some(status);
            exchange.response_headers = [("retry-after".to_owned(), header.to_owned())].into();
            wait_before_retry(&exchange).map(|wait| wait.as_millis())
        };
        assert_eq!(wait(429, "2"), Some(2000));
        assert_eq!(wait(503, "soon"), Some(500));
        assert_eq!(wait(429, "86400"), Some(30_000));
        assert_eq!(wait(429, "Wed, 21 Oct 2015 07:28:00 GMT"), Some(500));
        assert_eq!(wait(429, "Thu, 01 Jan 2099 00:00:00 GMT"), Some(30_000));
        assert_eq!(wait(429, "Tuesday, 01-Jan-69 00:00:00 GMT"), Some(30_000));
        assert_eq!(wait(429, "Thu Jan  1 00:00:00 2099"), Some(30_000));
        assert_eq!([wait(200, "2"), wait(302, "2"), wait(404, "2")], [None; 3]);
    }
}
