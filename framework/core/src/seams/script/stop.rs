//! How an attempt at a case ends without passing.

use std::fmt;
use std::ops::Range;

use crate::base::diff::{diff, mark};
use crate::base::{escape, steady};
use crate::model::Expect;
use crate::model::report::{Attempt, Kind, Obstacle, Status};

const LONGEST_REASON: usize = 1000;

/// Ends a scripted case without a pass. `?` turns any other error into an unverifiable result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop(pub(crate) Box<Attempt>);

/// The result of one attempt.
pub type Tried = Result<(), Stop>;

impl Stop {
    /// The implementation broke a clause. A baseline pins `reason`, so leave out times and paths.
    pub fn fail(kind: Kind, reason: impl fmt::Display) -> Self {
        let mut stop = Self::unverifiable(reason);
        stop.0.status = Status::Fail;
        stop.0.kind = Some(kind);
        stop
    }

    /// `what` should have been `expected`. The failure shows a diff; a baseline pins `observed`.
    pub fn mismatch(
        what: impl fmt::Display,
        expected: impl AsRef<[u8]>,
        observed: impl AsRef<[u8]>,
    ) -> Self {
        let expected = expected.as_ref();
        let observed = observed.as_ref();
        let mut stop = Self::fail(Kind::Mismatch, format!("{what} differs"))
            .showing(escape::pin(expected), escape::pin(observed));
        stop.0.diff = Some(diff(expected, observed));
        stop
    }

    /// Passes if the two are equal, and is a [`mismatch`](Self::mismatch) if not.
    pub fn unless_equal(
        what: impl fmt::Display,
        expected: impl AsRef<[u8]>,
        observed: impl AsRef<[u8]>,
    ) -> Result<(), Self> {
        if expected.as_ref() == observed.as_ref() {
            Ok(())
        } else {
            Err(Self::mismatch(what, expected, observed))
        }
    }

    /// No conclusion can be drawn.
    pub fn unverifiable(reason: impl fmt::Display) -> Self {
        let mut attempt = Attempt::passed();
        attempt.status = Status::Unverifiable;
        Self(Box::new(attempt)).because(reason)
    }

    /// The implementation turned out not to offer what the case needs.
    /// Prefer a capability, which is known beforehand.
    pub fn skip(reason: impl fmt::Display) -> Self {
        let mut stop = Self::unverifiable(reason);
        stop.0.status = Status::Skip;
        stop.0.obstacle = Some(Obstacle::Service);
        stop
    }

    /// Says that the budget is what ended the attempt, which makes the run incomplete.
    #[must_use]
    pub fn for_want_of_budget(mut self) -> Self {
        self.0.obstacle = Some(Obstacle::Budget);
        self
    }

    /// Why the case did not pass.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// How the attempt ended.
    pub fn status(&self) -> Status {
        self.0.status
    }

    /// Says what should have come back and what did.
    /// A baseline then pins `observed` and not the reason.
    #[must_use]
    pub fn showing(mut self, expected: impl Into<String>, observed: impl Into<String>) -> Self {
        self.0.expected = Some(expected.into());
        self.0.observed = Some(observed.into());
        self.0.answer = None;
        self
    }

    /// Names the clause that was broken, which the case need not cite.
    /// Its level then decides whether the failure gates.
    #[must_use]
    pub fn breaking(mut self, clause: &str) -> Self {
        self.0.breaks = self.is_failure().then(|| clause.to_owned());
        self
    }

    /// Shows the message at fault, with these bytes of it marked.
    #[must_use]
    pub fn marking(mut self, message: &str, place: Range<usize>) -> Self {
        self.0.marked = Some(mark(message, place));
        self
    }

    /// Says that the message is proof in itself, so that the case is not repeated.
    #[must_use]
    pub fn witnessed(mut self) -> Self {
        self.0.is_witnessed = true;
        self
    }

    /// The clause that it names.
    pub fn broken_clause(&self) -> Option<&str> {
        self.0.breaks.as_deref()
    }

    /// Says in which ways the case was tried when this happened, and what a baseline is to pin in
    /// place of the reason.
    #[must_use]
    pub fn under(mut self, ways: String, pinned: Option<String>) -> Self {
        if let Some(pinned) = pinned {
            self.0.observed = Some(escape::shorten(&pinned, LONGEST_REASON));
            self = self.pinning(steady::abridged(&pinned, LONGEST_REASON));
        }
        self.0.under = Some(ways);
        self
    }

    /// Puts the step at which this happened before the reason.
    #[must_use]
    pub fn during(mut self, step: impl fmt::Display) -> Self {
        let lines = self.0.whole_answer().lines();
        let lines: Vec<_> = lines.map(|line| format!("{step}: {line}")).collect();
        self.0.has_more |= self.0.observed.is_some();
        self.0.reason = format!("{step}: {}", self.0.reason);
        if !self.is_failure() && self.0.answer.is_none() {
            return self;
        }
        self.pinning(lines.join("\n"))
    }

    /// Gives another reason.
    #[must_use]
    pub fn because(mut self, reason: impl fmt::Display) -> Self {
        let reason = reason.to_string();
        self.0.reason = escape::shorten(&reason, LONGEST_REASON);
        if self.0.observed.is_some() || self.0.has_more || !self.is_failure() {
            return self;
        }
        self.pinning(steady::abridged(&reason, LONGEST_REASON))
    }

    /// Says what a baseline is to pin, where the reason leaves out a part of the wrong answer.
    #[must_use]
    pub fn pinning(mut self, answer: String) -> Self {
        let is_more = answer != self.0.first_fault();
        self.0.answer = is_more.then_some(answer);
        self
    }

    /// The first failure among several demands on one answer, which then pins them all, so that a
    /// known fault hides no other. Without a failure, it is the first that did not pass.
    pub fn all(demands: impl IntoIterator<Item = Tried>) -> Tried {
        let stops = demands.into_iter().filter_map(Result::err);
        stops.reduce(Self::and).map_or(Ok(()), Err)
    }

    fn and(mut self, later: Self) -> Self {
        if !self.is_failure() {
            return if later.is_failure() { later } else { self };
        }
        let mut answer = self.0.whole_answer().to_owned();
        let addition = match later.status() {
            Status::Fail => later.0.whole_answer().to_owned(),
            _ => steady::exception(later.reason()),
        };
        if answer.lines().any(|line| line == addition) {
            return self;
        }
        answer.extend(["\n", &addition]);
        self.0.has_more = true;
        self.pinning(answer)
    }

    /// Adds the exception that ended the implementation to what is pinned.
    pub(crate) fn by_exception(mut self, exception: &str) -> Self {
        let exception = steady::exception(exception);
        let answer = format!("{}: {exception}", self.0.first_fault());
        self.0.has_more = true;
        self.pinning(answer)
    }

    /// Has a crash or a timeout say so if what was due was a rejection.
    pub(crate) fn in_place_of(mut self, expect: &Expect) -> Self {
        if expect.rejected && matches!(self.kind(), Some(Kind::Crash | Kind::Timeout)) {
            self.0.expected = Some("a rejection".to_owned());
        }
        self
    }

    /// Calls a failure by another kind, where the suite knows better what it means.
    #[must_use]
    pub fn of_kind(mut self, kind: Kind) -> Self {
        self.0.kind = self.0.kind.map(|_| kind);
        self
    }

    /// How the case failed; `None` if it is only unverifiable.
    pub fn kind(&self) -> Option<Kind> {
        self.0.kind
    }

    pub(crate) fn rejected_valid(expected: String, message: &str, code: Option<&str>) -> Self {
        let observed = match code {
            Some(code) => format!("a rejection with the code {}", escape::shorten(code, 80)),
            None => "a rejection".to_owned(),
        };
        let colon = if message.is_empty() { "" } else { ": " };
        let reason = format!("a valid input was rejected{colon}{message}");
        let answer = format!("{observed}{colon}{}", steady::message(message));
        let stop = Self::fail(Kind::RejectedValid, reason);
        stop.showing(expected, observed).pinning(answer)
    }

    /// Adds what the implementation wrote on stderr.
    #[must_use]
    pub fn with_log(mut self, log: String) -> Self {
        if !log.is_empty() {
            self.0.log = log;
        }
        self
    }

    /// Whether the failure is proof in itself, and so is not repeated.
    pub fn is_witnessed(&self) -> bool {
        self.0.is_witnessed
    }

    /// Whether the implementation broke a clause.
    pub fn is_failure(&self) -> bool {
        self.0.status == Status::Fail
    }
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(cause: E) -> Self {
        let cause = cause.into();
        Self::unverifiable(format!("the suite could not carry out the case: {cause:#}"))
    }
}
