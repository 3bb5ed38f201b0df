//! The one judge: an expectation and a reply to a status. It reads no file and starts no process.

mod compare;
mod diagnostics;
mod leaks;
mod parts;
mod response;

use crate::base::{escape, limits, sha256_hex};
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
        // As with a rejection, the wording may change between versions, so it is not pinned.
        Reply::Refused(Refusal::Crashed(message)) => {
            let reason = format!("the implementation crashed: {message}");
            Err(Stop::fail(Kind::Crash, reason).showing("an answer", "a crash"))
        }
        Reply::Ran(outcome) if outcome.exit.is_none() => {
            let how = match outcome.signal {
                Some(signal) => format!("signal {signal}"),
                None => "no exit code".to_owned(),
            };
            let stop = Stop::fail(Kind::Crash, format!("the program was killed ({how})"));
            Err(stop.showing("an exit code", how).with_log(log_of(outcome)))
        }
        _ => Ok(()),
    }
}

fn log_of(outcome: &Outcome) -> String {
    let tail = &outcome.stderr[outcome.stderr.len().saturating_sub(limits::LOG_BYTES)..];
    String::from_utf8_lossy(tail).trim().to_owned()
}

impl Judge<'_> {
    pub fn judge(&self, expect: &Expect) -> Tried {
        answered(self.reply)?;
        let mut forbidden = Vec::new();
        for text in &expect.forbidden {
            forbidden.push(self.values.captured.in_needle(text)?);
        }
        no_leak(&forbidden, self.reply)?;
        self.demands(expect)?;
        let mut misses = Vec::new();
        for allowed in &expect.one_of {
            match self.judge(allowed) {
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
        let Some(nearest) = misses.into_iter().min_by_key(distance) else {
            return Ok(());
        };
        let allowed = expect.one_of.len();
        Err(nearest.during(format!("none of the {allowed} allowed outcomes holds")))
    }

    fn demands(&self, expect: &Expect) -> Tried {
        let accepted = |output: &[u8]| {
            let stop = Stop::fail(Kind::AcceptedInvalid, "an invalid input was accepted");
            Err(stop.showing("a rejection", escape::pin(output)))
        };
        match self.reply {
            Reply::Output(output) if expect.rejected => accepted(output),
            Reply::Value(value) if expect.rejected => accepted(value.as_bytes()),
            Reply::Result(result) if expect.rejected => accepted(result.as_str().as_bytes()),
            Reply::Output(output) => {
                self.output(expect, "the output", expect.output.as_ref(), output)
            }
            Reply::Value(value) => {
                if let Some(expected) = &expect.value {
                    Stop::unless_equal("the id", expected, value)?;
                }
                self.in_text(expect, "the id", value.as_bytes())
            }
            Reply::Result(result) => {
                let text = result.as_str().as_bytes();
                if let Some(expected) = &expect.result {
                    let expected = self.values.captured.in_json(expected)?;
                    let comparison = self.comparison.unwrap_or(Comparison::Json);
                    comparison.holds("the result", expected.as_str().as_bytes(), text)?;
                }
                self.in_json(expect, "the result", text)?;
                let string = result.string();
                self.in_text(expect, "the result", string.as_deref().unwrap_or(text))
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

    fn rejection(&self, expect: &Expect, message: &str, code: Option<&str>) -> Tried {
        if let Some(expected) = &expect.code
            && code != Some(expected)
        {
            let reason = format!("the input was rejected with the wrong code: {message}");
            let observed = escape::shorten(code.unwrap_or("no code"), 80);
            return Err(Stop::fail(Kind::WrongDiagnostic, reason).showing(expected, observed));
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
        if let Some(expected) = &expect.diagnostics {
            diagnostics::diagnostics(expected, outcome, &self.suite.definition.diagnostics)?;
        }
        if let Some((expected, observed)) = expect.exit.zip(outcome.exit)
            && expected != observed
        {
            let is_refusal = |exit| self.suite.definition.is_refusal(exit);
            let kind = match (is_refusal(expected), is_refusal(observed)) {
                (true, false) => Kind::AcceptedInvalid,
                (false, true) => Kind::RejectedValid,
                _ => Kind::Mismatch,
            };
            let shown = |exit| format!("exit code {exit}");
            let stop = Stop::fail(kind, "the exit code differs");
            return Err(stop.showing(shown(expected), shown(observed)));
        }
        for (name, expected) in &expect.symbols {
            let observed = outcome.symbols.get(name).ok_or_else(|| unreported(name))?;
            Stop::unless_equal(format!("symbol `{name}`"), expected, observed)?;
        }
        self.output(expect, "stdout", expect.stdout.as_ref(), &outcome.stdout)?;
        let stderr = expect.stderr.as_ref();
        self.bytes("stderr", stderr, &outcome.stderr, Comparison::Bytes)
    }

    /// The keys that apply to any bytes. `whole` is the one that gives them all.
    fn output(&self, expect: &Expect, what: &str, whole: Option<&Bytes>, observed: &[u8]) -> Tried {
        let comparison = self.comparison.unwrap_or(Comparison::Bytes);
        self.bytes(what, whole, observed, comparison)?;
        if let Some(expected) = &expect.sha256 {
            Stop::unless_equal("the output's SHA-256", expected, sha256_hex(observed))?;
        }
        self.in_json(expect, what, observed)?;
        self.in_text(expect, what, observed)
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
        let mut tried = comparison.holds(what, &expected, observed);
        if let Err(stop) = &mut tried
            && let Some(steady) = self.steady(observed)
        {
            stop.0.observed = Some(steady);
        }
        tried
    }

    /// How to pin an answer in which something is new on each attempt, and would make one failure
    /// look like many.
    fn steady(&self, observed: &[u8]) -> Option<String> {
        let text = std::str::from_utf8(observed).ok()?;
        let steady = match self.reply {
            Reply::Response(_) => self.values.captured.named(text),
            _ => text.replace(self.values.symbols.get(DIR_SYMBOL)?, "{dir}"),
        };
        Some(escape::pin(steady.as_bytes()))
    }
}

fn unreported(symbol: &str) -> Stop {
    let reason = format!("the runner did not say what the symbol `{symbol}` became");
    Stop::unverifiable(reason)
}
