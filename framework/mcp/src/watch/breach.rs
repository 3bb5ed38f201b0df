//! A rule that was seen to be broken.

use plumbline::Json;
use plumbline::report::{Exchange, Kind};
use plumbline::suite::Stop;

/// A broken rule, with the message that shows it.
#[derive(Debug, Clone)]
pub struct Breach {
    /// The id of its clause.
    pub rule: &'static str,
    /// What is wrong, in words that are the same on each run.
    pub what: String,
    /// The exchange in which it was seen.
    pub exchange: Option<Exchange>,
    message: String,
    pointer: String,
}

impl Breach {
    /// `pointer` leads to the place in `message`, or else to all of it.
    pub fn new(rule: &'static str, what: impl Into<String>, message: &str, pointer: &str) -> Self {
        Self {
            rule,
            what: what.into(),
            exchange: None,
            message: message.to_owned(),
            pointer: pointer.to_owned(),
        }
    }

    /// As a case's failure.
    pub fn stop(&self) -> Stop {
        let stop = Stop::fail(Kind::Mismatch, &self.what).breaking(self.rule);
        let place = Json::read(&self.message).ok().map(|whole| {
            // A member that is missing is marked by the object that lacks it.
            let ends = self
                .pointer
                .match_indices('/')
                .map(|(at, _)| at)
                .chain([self.pointer.len()]);
            let found = ends
                .rev()
                .find_map(|end| whole.pointer(&self.pointer[..end]))
                .unwrap_or(&whole);
            found.span()
        });
        match self.message.as_str() {
            "" => stop,
            message => stop.marking(message, place.unwrap_or(0..message.len())),
        }
    }
}
