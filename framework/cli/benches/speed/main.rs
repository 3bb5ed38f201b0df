//! `cargo bench`: what isolation and adapters cost, beside the bare minimum. It starts itself as the contestants.

mod bare;
mod contest;
mod cost;
mod hosts;
mod peers;
mod workload;

use std::process::ExitCode;

use plumbline::{Answer, Binding, Call, Caller, Codecer, Json, Suite};

/// The variable that says which contestant this process is.
const ROLE: &str = "SPEED_ROLE";

static UPPER: Suite = Suite::folder("upper", workload::SUITE);
static CALLS: Suite = Suite::folder("upper", workload::CALLS);

struct Upper;

impl Codecer for Upper {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        Ok(input.to_ascii_uppercase())
    }
}

impl Caller for Upper {
    fn call(&mut self, call: &Call) -> Answer<Json> {
        Ok(Json::of(
            &serde_json::from_str::<&str>(call.params.as_str())?.to_ascii_uppercase(),
        )?)
    }
}

/// It passes the cases of invalid input, at no cost of its own.
struct Refuser;

impl Codecer for Refuser {
    fn canonicalize(&self, _: &[u8]) -> Answer<Vec<u8>> {
        Err(plumbline::reject("refused"))
    }
}

impl Caller for Refuser {
    fn call(&mut self, _: &Call) -> Answer<Json> {
        Err(plumbline::reject("refused"))
    }
}

struct Jcs;

impl Codecer for Jcs {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        plumbline_jcs_reference::canonicalize(input).map_err(plumbline::reject)
    }
}

plumbline::bind_all!(|| match std::env::var(ROLE).as_deref() {
    Ok("jcs") => [Binding::new(&plumbline_jcs::SUITE, "mine").codec(|| Jcs)],
    Ok("toml") => [Binding::new(&plumbline_toml::SUITE, "mine").codec(|| Refuser)],
    Ok("jsonpath") => [Binding::new(&plumbline_jsonpath::SUITE, "mine").caller(|| Refuser)],
    Ok("calls") => [Binding::new(&CALLS, "mine").caller(|| Upper)],
    _ => [Binding::new(&UPPER, "mine").codec(|| Upper)],
});

fn main() -> anyhow::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match std::env::var(ROLE).as_deref() {
        Ok("libtest") => bare::libtest(),
        Ok("driver") => bare::driver(&arguments),
        Ok(_) => Ok(plumbline::driver::harness("speed", |_| true)),
        Err(_) if arguments.iter().any(|argument| argument == "--hosts") => hosts::run(),
        Err(_) if arguments.iter().any(|argument| argument == "--peers") => peers::run(),
        // `cargo test --all-targets` starts benchmarks too, without this flag.
        Err(_) if arguments.iter().any(|argument| argument == "--bench") => {
            contest::run(&arguments)
        }
        Err(_) => Ok(ExitCode::SUCCESS),
    }
}
