//! A rule that was seen to be broken.

use std::ops::Range;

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
        if self.message.is_empty() {
            return stop;
        }
        stop.marking(&self.message, self.place())
    }

    /// A member that is missing is marked by the object that lacks it.
    fn place(&self) -> Range<usize> {
        let Ok(whole) = Json::read(&self.message) else {
            return 0..self.message.len();
        };
        let mut pointer = self.pointer.as_str();
        while whole.pointer(pointer).is_none()
            && let Some((parent, _)) = pointer.rsplit_once('/')
        {
            pointer = parent;
        }
        whole.pointer(pointer).unwrap_or(&whole).span()
    }
}
