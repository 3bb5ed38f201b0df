//! An expectation and a reply to a status. It reads no file and starts no process.

mod compare;
mod diagnostics;
mod leaks;
mod parts;

pub(crate) use compare::{Comparer, Comparison};
pub(crate) use leaks::{no_leak, no_leak_in};

use crate::base::{escape, limits, sha256_hex};
use crate::model::report::Kind;
use crate::model::{Bytes, Contents, DIR_SYMBOL, Expect, Symbols};
use crate::seams::script::{Stop, Tried};
use crate::seams::{Outcome, Refusal, Reply};

/// What a reply is judged by, besides its expectation.
pub(crate) struct Standard<'a> {
    pub suite: &'a Contents,
    /// The symbols of what the suite materialized.
    pub built: &'a Symbols,
    /// By default, bytes are compared as bytes and a result as JSON.
    pub comparison: Option<Comparison<'a>>,
}

pub(crate) fn judge(expect: &Expect, reply: &Reply, standard: &Standard<'_>) -> Tried {
    answered(reply)?;
    no_leak(&expect.forbidden, reply)?;
    let Standard {
        suite,
        built,
        comparison,
    } = *standard;
    Judge {
        suite,
        built,
        comparison,
        reply,
    }
    .demands(expect)?;
    let mut misses = Vec::new();
    for allowed in &*expect.one_of {
        match judge(allowed, reply, standard) {
            Ok(()) => return Ok(()),
            Err(miss) => misses.push(miss),
        }
    }
    // One that could not be judged may have held. Else the one of the same sort as the reply says most.
    let distance = |miss: &Stop| {
        (
            miss.is_failure(),
            matches!(
                miss.kind(),
                Some(Kind::AcceptedInvalid | Kind::RejectedValid)
            ),
        )
    };
    let nearest = misses.into_iter().min_by_key(distance);
    nearest.map_or(Ok(()), |miss| {
        Err(miss.during(format!(
            "none of the {} allowed outcomes holds",
            expect.one_of.len()
        )))
    })
}

/// A binding's own error is no answer, and neither is a program's death.
pub(crate) fn answered(reply: &Reply) -> Tried {
    match reply {
        Reply::Refused(Refusal::Error(message)) => {
            Err(Stop::unverifiable(format!("the binding broke: {message}")))
        }
        // As with a rejection, the wording may change between versions, so it is not pinned.
        Reply::Refused(Refusal::Crashed(message)) => Err(Stop::fail(
            Kind::Crash,
            format!("the implementation crashed: {message}"),
        )
        .showing("an answer", "a crash")),
        Reply::Ran(outcome) if outcome.exit.is_none() => {
            let how = outcome.signal.map_or_else(
                || "no exit code".to_owned(),
                |signal| format!("signal {signal}"),
            );
            Err(
                Stop::fail(Kind::Crash, format!("the program was killed ({how})"))
                    .showing("an exit code", how)
                    .with_log(log_of(outcome)),
            )
        }
        _ => Ok(()),
    }
}

fn log_of(outcome: &Outcome) -> String {
    let tail = &outcome.stderr[outcome.stderr.len().saturating_sub(limits::LOG_BYTES)..];
    String::from_utf8_lossy(tail).trim().to_owned()
}

struct Judge<'a> {
    suite: &'a Contents,
    built: &'a Symbols,
    comparison: Option<Comparison<'a>>,
    reply: &'a Reply,
}

impl Judge<'_> {
    fn demands(&self, expect: &Expect) -> Tried {
        let accepted = |output: &[u8]| {
            Err(
                Stop::fail(Kind::AcceptedInvalid, "an invalid input was accepted")
                    .showing("a rejection", escape::pin(output)),
            )
        };
        match self.reply {
            Reply::Output(output) if expect.rejected => accepted(output),
            Reply::Value(value) if expect.rejected => accepted(value.as_bytes()),
            Reply::Result(result) if expect.rejected => accepted(result.as_str().as_bytes()),
            Reply::Output(output) => {
                self.output(expect, "the output", expect.output.as_ref(), output)
            }
            Reply::Value(value) => {
                expect
                    .value
                    .iter()
                    .try_for_each(|expected| Stop::unless_equal("the id", expected, value))?;
                parts::in_text(expect, "the id", value.as_bytes())
            }
            Reply::Result(result) => {
                let (what, text) = ("the result", result.as_str().as_bytes());
                let comparison = self.comparison.unwrap_or(Comparison::Json);
                expect.result.iter().try_for_each(|expected| {
                    comparison.holds(what, expected.as_str().as_bytes(), text)
                })?;
                parts::at_pointers(expect, what, text)?;
                parts::in_text(
                    expect,
                    what,
                    result.node().string().as_deref().unwrap_or(text),
                )
            }
            Reply::Ran(outcome) => self
                .outcome(expect, outcome)
                .map_err(|stop| stop.with_log(log_of(outcome))),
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
        match &*expect.code {
            Some(expected) if code != Some(expected) => {
                let stop = Stop::fail(
                    Kind::WrongDiagnostic,
                    format!("the input was rejected with the wrong code: {message}"),
                );
                Err(stop.showing(expected, escape::shorten(code.unwrap_or("no code"), 80)))
            }
            _ if expect.rejected => Ok(()),
            _ if !expect.describes_an_answer() && !expect.one_of.is_empty() => Ok(()),
            _ => {
                let output = expect
                    .output
                    .as_ref()
                    .and_then(|output| self.suite.bytes(output))
                    .or_else(|| expect.result.as_ref().map(|result| result.as_str().into()))
                    .map(|output| escape::pin(&output));
                Err(Stop::rejected_valid(
                    output
                        .or((*expect.value).clone())
                        .unwrap_or_else(|| "an answer".to_owned()),
                    message,
                    code,
                ))
            }
        }
    }

    fn outcome(&self, expect: &Expect, outcome: &Outcome) -> Tried {
        if let Some(expected) = &*expect.diagnostics {
            diagnostics::diagnostics(expected, outcome, &self.suite.definition.diagnostics)?;
        }
        if let Some((expected, observed)) = expect
            .exit
            .zip(outcome.exit)
            .filter(|(expected, observed)| expected != observed)
        {
            let kind = match [expected, observed].map(|exit| self.suite.definition.is_refusal(exit))
            {
                [true, false] => Kind::AcceptedInvalid,
                [false, true] => Kind::RejectedValid,
                _ => Kind::Mismatch,
            };
            return Err(Stop::fail(kind, "the exit code differs").showing(
                format!("exit code {expected}"),
                format!("exit code {observed}"),
            ));
        }
        for (name, expected) in &*expect.symbols {
            Stop::unless_equal(
                format!("symbol `{name}`"),
                expected,
                outcome.symbols.get(name).ok_or_else(|| unreported(name))?,
            )?;
        }
        self.output(expect, "stdout", expect.stdout.as_ref(), &outcome.stdout)?;
        self.bytes(
            "stderr",
            expect.stderr.as_ref(),
            &outcome.stderr,
            Comparison::Bytes,
        )
    }

    fn output(&self, expect: &Expect, what: &str, whole: Option<&Bytes>, observed: &[u8]) -> Tried {
        self.bytes(
            what,
            whole,
            observed,
            self.comparison.unwrap_or(Comparison::Bytes),
        )?;
        digest(expect, observed)?;
        parts::at_pointers(expect, what, observed)?;
        parts::in_text(expect, what, observed)
    }

    fn bytes(
        &self,
        what: &str,
        expected: Option<&Bytes>,
        observed: &[u8],
        comparison: Comparison<'_>,
    ) -> Tried {
        let Some(expected) = expected else {
            return Ok(());
        };
        let mut symbols = match self.reply {
            Reply::Ran(outcome) => outcome.symbols.clone(),
            _ => Symbols::new(),
        };
        // A runner cannot redefine what the suite built.
        symbols.extend(self.built.clone());
        let expected = expected
            .resolve(&self.suite.files, &symbols)
            .map_err(unreported)?;
        comparison
            .holds(what, &expected, observed)
            .map_err(|mut stop| {
                // The directory is new on each attempt, and would make one failure look like many.
                if let (Some(dir), Ok(text)) =
                    (self.built.get(DIR_SYMBOL), std::str::from_utf8(observed))
                {
                    stop.0.observed = Some(escape::pin(text.replace(dir, "{dir}").as_bytes()));
                }
                stop
            })
    }
}

fn unreported(symbol: &str) -> Stop {
    Stop::unverifiable(format!(
        "the runner did not say what the symbol `{symbol}` became"
    ))
}

fn digest(expect: &Expect, observed: &[u8]) -> Tried {
    expect.sha256.iter().try_for_each(|expected| {
        Stop::unless_equal("the output's SHA-256", expected, sha256_hex(observed))
    })
}
