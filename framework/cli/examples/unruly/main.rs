//! A fixture for the tests: an upper-caser that misbehaves as its input tells it to.
//!
//! `unruly adapter` speaks the adapter protocol, and `unruly command` answers once. Anything else
//! runs it as a Rust binding under the test harness, on the folder `suite` in the current directory.

mod adapter;
mod behaviour;

use std::io::{Read, Write};
use std::process::ExitCode;

use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};
use plumbline::{
    Answer, Binding, Call, Caller, Capabilities, Codecer, Context, Json, Refusal, Suite,
};

static SUITE: Suite = Suite::folder("upper", "suite").checks(&[
    ("asks-nothing", |_| Ok(())),
    ("panics", |_| panic!("a bug in the check")),
    ("swallows", |subject| {
        subject
            .canonicalize(b"ok")
            .and(subject.canonicalize(b"abort").or(Ok(Vec::new())))
            .map(drop)
    }),
    ("restarts", restarts),
    ("counts", |subject| {
        subject.call("count", "{}".parse()?)?;
        Stop::unless_equal(
            "the count",
            "{\"count\":2}",
            subject.call("count", "{}".parse()?)?.as_str(),
        )
    }),
    ("swallows-a-throw", |subject| {
        subject
            .canonicalize(b"ok")
            .and(subject.canonicalize(b"throw").or(Ok(Vec::new())))
            .map(drop)
    }),
]);

fn restarts(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let pids = subject.canonicalize_all(&["pid", "pid"])?;
    Stop::unless_equal("the process within a batch", &pids[0], &pids[1])?;
    subject.restart();
    if subject.canonicalize(b"pid")? == pids[0] {
        Err(Stop::fail(Kind::Mismatch, "the process is the same"))
    } else {
        Ok(())
    }
}

struct Unruly;

impl Codecer for Unruly {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        behaviour::answer(input)
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(behaviour::setting("UNRULY_HAS").split_whitespace())
    }
}

struct Counter(u32);

impl Caller for Counter {
    fn call(&mut self, call: &Call) -> Answer<Json> {
        if call.operation == "context" {
            let Context {
                profile, corpus, ..
            } = Context::current();
            return Ok(Json::of(&(
                profile,
                corpus.is_some_and(|corpus| corpus.is_absolute()),
            ))?);
        }
        Ok(behaviour::call(&call.operation, call.params.as_str(), &mut self.0)?.parse()?)
    }
}

plumbline::bind_all!(|| {
    let baseline = std::env::var("UNRULY_BASELINE").map_or_else(
        |_| std::path::absolute("baseline.json").unwrap_or_default(),
        Into::into,
    );
    let names = std::env::var("UNRULY_NAMES").unwrap_or_else(|_| "unruly".to_owned());
    names
        .split_whitespace()
        .map(|name| {
            Binding::new(&SUITE, name)
                .codec(|| Unruly)
                .caller(|| Counter(0))
                .baseline(&baseline)
        })
        .map(|binding| {
            std::env::var("UNRULY_CORPUS")
                .into_iter()
                .fold(binding, Binding::corpus)
        })
        .collect::<Vec<_>>()
});

fn main() -> ExitCode {
    behaviour::leave_pid(std::process::id());
    match std::env::args().nth(1).as_deref() {
        Some("adapter") => adapter::serve(),
        Some("command") => command(),
        Some("linger") => behaviour::hang(),
        _ => plumbline::driver::harness("fixture", |_| true),
    }
}

fn command() -> ExitCode {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).unwrap();
    let called = |operation: String| {
        behaviour::call(&operation, &String::from_utf8_lossy(&input), &mut 0).map(Into::into)
    };
    match std::env::args()
        .nth(2)
        .map_or_else(|| behaviour::answer(&input), called)
    {
        Ok(output) => std::io::stdout()
            .write_all(&output)
            .map_or(ExitCode::from(9), |()| ExitCode::SUCCESS),
        Err(Refusal::Rejected { message, code }) => {
            eprintln!("{}: {message}", code.unwrap_or_default());
            ExitCode::from(3)
        }
        Err(_) => ExitCode::from(9),
    }
}
