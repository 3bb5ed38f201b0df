//! The one judge: an expectation and a reply to a status. It reads no file and starts no process.

mod alike;
mod compare;
mod diagnostics;
mod leaks;
mod parts;
mod response;

use crate::base::uncaught::last_words;
use crate::base::{escape, limits, sha256_hex, steady};
use crate::model::report::Kind;
use crate::model::{Bytes, Contents, DIR_SYMBOL, Expect, Symbols};
use crate::seams::script::{Stop, Tried, Values};
use crate::seams::{Outcome, Refusal, Reply};
pub(crate) use compare::{Comparer, Comparison};
pub(crate) use leaks::no_leak;

/// One reply, and what it is judged by besides its expectation.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub suite: &'a Contents,
    pub values: Values<'a>,
    /// By default, bytes are compared as bytes and a result as JSON.
    pub comparison: Option<Comparison<'a>>,
    pub reply: &'a Reply,
}

/// A binding's own error is no answer, and neither is a program's death.
pub(crate) fn answered(reply: &Reply) -> Tried {
    match reply {
        Reply::Refused(Refusal::Error(message)) => {
            Err(Stop::unverifiable(format!("the binding broke: {message}")))
        }
        Reply::Refused(Refusal::Skipped(reason)) if reason.trim().is_empty() => Err(
            Stop::unverifiable("the binding skipped the case, and gave no reason"),
        ),
        Reply::Refused(Refusal::Skipped(reason)) => Err(Stop::skip(reason)),
        Reply::Refused(Refusal::Crashed(message)) => {
            let reason = format!("the implementation crashed: {message}");
            let stop = Stop::fail(Kind::Crash, reason).showing("an answer", "a crash");
            Err(stop.by_exception(message))
        }
        Reply::Ran(outcome) if outcome.exit.is_none() => {
            let how = match outcome.signal {
                Some(signal) => format!("signal {signal}"),
                None => "no exit code".to_owned(),
            };
            let stop = Stop::fail(Kind::Crash, format!("the program was killed ({how})"));
            let stop = with_last_words(stop.showing("an exit code", how), outcome);
            Err(stop.with_log(log_of(outcome)))
        }
        _ => Ok(()),
    }
}

fn with_last_words(stop: Stop, outcome: &Outcome) -> Stop {
    match last_words(outcome.exit, &String::from_utf8_lossy(&outcome.stderr)) {
        Some(words) => stop.by_exception(&words),
        None => stop,
    }
}

fn log_of(outcome: &Outcome) -> String {
    let tail = &outcome.stderr[outcome.stderr.len().saturating_sub(limits::LOG_BYTES)..];
    String::from_utf8_lossy(tail).trim().to_owned()
}

impl Judge<'_> {
    /// Every demand is judged, so that what a baseline pins is all that is wrong with the reply.
    pub fn judge(&self, expect: &Expect) -> Tried {
        answered(self.reply).map_err(|stop| stop.in_place_of(expect))?;
        let mut forbidden = Vec::new();
        for text in &expect.forbidden {
            forbidden.push(self.values.captured.in_needle(text)?);
        }
        Stop::all([
            no_leak(&forbidden, self.reply),
            self.demands(expect),
            self.one_of(&expect.one_of),
        ])
    }

    fn one_of(&self, allowed: &[Expect]) -> Tried {
        let mut misses = Vec::new();
        for outcome in allowed {
            match self.judge(outcome) {
                Ok(()) => return Ok(()),
                Err(miss) => misses.push(miss),
            }
        }
        // Report first an outcome that could not be judged, since it may have held; then one of the
        // same sort as the reply.
        let distance = |miss: &Stop| {
            let other_sorts = [Some(Kind::AcceptedInvalid), Some(Kind::RejectedValid)];
            (miss.is_failure(), other_sorts.contains(&miss.kind()))
        };
        let Some(nearest) = (0..misses.len()).min_by_key(|at| distance(&misses[*at])) else {
            return Ok(());
        };
        let nearest = misses.remove(nearest);
        let count = allowed.len();
        let reason = format!(
            "none of the {count} allowed outcomes holds: {}",
            nearest.reason()
        );
        if !nearest.is_failure() {
            return Err(nearest.because(reason));
        }
        let all = Stop::all([nearest].into_iter().chain(misses).map(Err));
        all.map_err(|stop| stop.because(reason))
    }

    fn demands(&self, expect: &Expect) -> Tried {
        let accepted = |output: &[u8], is_value: bool| {
            let stop = Stop::fail(Kind::AcceptedInvalid, "an invalid input was accepted");
            let stop = stop.showing("a rejection", escape::pin(output));
            Err(stop.pinning(self.steady_pin(output, is_value)))
        };
        match self.reply {
            Reply::Output(output) if expect.rejected => {
                let definition = &self.suite.definition;
                let is_value = self.comparison.is_some() || !definition.comparisons.is_empty();
                accepted(output, is_value)
            }
            Reply::Value(value) if expect.rejected => accepted(value.as_bytes(), false),
            Reply::Result(result) if expect.rejected => accepted(result.as_str().as_bytes(), true),
            Reply::Output(output) => {
                self.output(expect, "the output", expect.output.as_ref(), output)
            }
            Reply::Value(value) => {
                let is_due = |expected| Stop::unless_equal("the id", expected, value);
                Stop::all([
                    expect.value.as_ref().map_or(Ok(()), is_due),
                    self.in_text(expect, "the id", value.as_bytes()),
                ])
            }
            Reply::Result(result) => {
                let text = result.as_str().as_bytes();
                let string = result.string();
                Stop::all([
                    self.result(expect, text),
                    self.in_json(expect, "the result", text),
                    self.in_text(expect, "the result", string.as_deref().unwrap_or(text)),
                ])
            }
            Reply::Ran(outcome) => self
                .outcome(expect, outcome)
                .map_err(|stop| stop.with_log(log_of(outcome))),
            Reply::Response(response) => self.response(expect, response),
            Reply::Refused(Refusal::Rejected { message, code }) => {
                self.rejection(expect, message, code.as_deref())
            }
            Reply::Refused(_) => answered(self.reply),
            Reply::Started(_) | Reply::Stopped => {
                Err(Stop::unverifiable("only a check can judge a server"))
            }
        }
    }

    fn result(&self, expect: &Expect, observed: &[u8]) -> Tried {
        let Some(expected) = &expect.result else {
            return Ok(());
        };
        let expected = self.values.captured.in_json(expected)?;
        let comparison = self.comparison.unwrap_or(Comparison::Json);
        self.compared(
            comparison,
            "the result",
            expected.as_str().as_bytes(),
            observed,
        )
    }

    fn compared(
        &self,
        comparison: Comparison<'_>,
        what: &str,
        expected: &[u8],
        observed: &[u8],
    ) -> Tried {
        let tried = comparison.holds(what, expected, observed);
        tried.map_err(|stop| stop.pinning(comparison.pin(&self.steadied(observed))))
    }

    fn rejection(&self, expect: &Expect, message: &str, code: Option<&str>) -> Tried {
        if let Some(expected) = &expect.code
            && code != Some(expected)
        {
            let reason = format!("the input was rejected with the wrong code: {message}");
            let observed = escape::shorten(code.unwrap_or("no code"), 80);
            let answer = format!("{observed}: {}", steady::message(message));
            let stop = Stop::fail(Kind::WrongDiagnostic, reason);
            return Err(stop.showing(expected, observed).pinning(answer));
        } else if expect.rejected || expect.demands() == 0 && !expect.one_of.is_empty() {
            return Ok(());
        }
        let output = expect.output.as_ref();
        let output = output.and_then(|output| self.suite.bytes(output));
        let expected = match (output, &expect.result) {
            (Some(bytes), _) => escape::pin(&bytes),
            (None, Some(result)) => escape::pin(result.as_str().as_bytes()),
            (None, None) => expect.value.as_deref().unwrap_or("an answer").to_owned(),
        };
        Err(Stop::rejected_valid(expected, message, code))
    }

    fn outcome(&self, expect: &Expect, outcome: &Outcome) -> Tried {
        let mut demands = Vec::new();
        if let Some(expected) = &expect.diagnostics {
            let source = &self.suite.definition.diagnostics;
            demands.push(diagnostics::diagnostics(expected, outcome, source));
        }
        demands.push(self.exit(expect, outcome));
        for (name, expected) in &expect.symbols {
            demands.push(match outcome.symbols.get(name) {
                Some(found) => Stop::unless_equal(format!("symbol `{name}`"), expected, found),
                None => Err(unreported(name)),
            });
        }
        demands.push(self.output(expect, "stdout", expect.stdout.as_ref(), &outcome.stdout));
        let stderr = expect.stderr.as_ref();
        demands.push(self.bytes("stderr", stderr, &outcome.stderr, Comparison::Bytes));
        Stop::all(demands)
    }

    fn exit(&self, expect: &Expect, outcome: &Outcome) -> Tried {
        let differ = |(expected, observed): &(i32, i32)| expected != observed;
        let Some((expected, observed)) = expect.exit.zip(outcome.exit).filter(differ) else {
            return Ok(());
        };
        let is_refusal = |exit| self.suite.definition.is_refusal(exit);
        let kind = match (is_refusal(expected), is_refusal(observed)) {
            (true, false) => Kind::AcceptedInvalid,
            (false, true) => Kind::RejectedValid,
            _ => Kind::Mismatch,
        };
        let shown = |exit| format!("exit code {exit}");
        let stop = Stop::fail(kind, "the exit code differs");
        Err(with_last_words(
            stop.showing(shown(expected), shown(observed)),
            outcome,
        ))
    }

    /// The keys that apply to any bytes. `whole` is the one that gives them all.
    fn output(&self, expect: &Expect, what: &str, whole: Option<&Bytes>, observed: &[u8]) -> Tried {
        let comparison = self.comparison.unwrap_or(Comparison::Bytes);
        let is_digest =
            |expected| Stop::unless_equal("the output's SHA-256", expected, sha256_hex(observed));
        Stop::all([
            self.bytes(what, whole, observed, comparison),
            expect.sha256.as_ref().map_or(Ok(()), is_digest),
            self.in_json(expect, what, observed),
            self.in_text(expect, what, observed),
        ])
    }

    fn bytes(
        &self,
        what: &str,
        expected: Option<&Bytes>,
        observed: &[u8],
        comparison: Comparison<'_>,
    ) -> Tried {
        let Some(written) = expected else {
            return Ok(());
        };
        let mut symbols = match self.reply {
            Reply::Ran(outcome) => outcome.symbols.clone(),
            _ => Symbols::new(),
        };
        // A runner cannot redefine what the suite built.
        symbols.extend(self.values.symbols.clone());
        let filled = self.values.captured.in_bytes(written);
        let expected = filled
            .resolve(&self.suite.files, &symbols)
            .map_err(unreported)?;
        let mut tried = self.compared(comparison, what, &expected, observed);
        if let Err(stop) = &mut tried
            && matches!(self.reply, Reply::Response(_) | Reply::Ran(_))
        {
            stop.0.observed = Some(self.steady_pin(observed, false));
        }
        tried
    }

    /// An answer with a name in place of each value that is new on each attempt, and would make
    /// one failure look like many.
    fn steadied(&self, observed: &[u8]) -> Vec<u8> {
        let Ok(text) = std::str::from_utf8(observed) else {
            return observed.to_vec();
        };
        let named = self.values.captured.named(text);
        match self.values.symbols.get(DIR_SYMBOL) {
            Some(dir) => named.replace(dir, "{dir}").into(),
            None => named.into(),
        }
    }

    /// The order of members is no part of what `is_value`.
    fn steady_pin(&self, observed: &[u8], is_value: bool) -> String {
        let comparison = if is_value {
            Comparison::Json
        } else {
            Comparison::Bytes
        };
        comparison.pin(&self.steadied(observed))
    }
}

fn unreported(symbol: &str) -> Stop {
    let reason = format!("the runner did not say what the symbol `{symbol}` became");
    Stop::unverifiable(reason)
}
