//! Plumbline's suite for Model Context Protocol servers, revision 2025-11-25.
//!
//! A [`Service`](plumbline::Service) is asked for the option `transport`. For `http` its base is the
//! endpoint's URL; for `stdio` it is `stdio:` and a command line.

mod arguments;
mod protocol;
mod tools;
mod transport;

use plumbline::report::Kind;
use plumbline::suite::{Check, LoadedSuite, Options, Stop, Subject, SuiteOption};
use plumbline::{Error, Suite};
use plumbline_mcp_protocol::{self as mcp, Connection};

const CHECKS: [(&str, Check); 17] = [
    ("handshake", protocol::handshake),
    ("negotiation", protocol::negotiation),
    ("envelope", protocol::envelope),
    ("unknown-method", protocol::unknown_method),
    ("paging", tools::paging),
    ("schemas", tools::schemas),
    ("bad-input", tools::bad_input),
    ("unknown-tool", tools::unknown_tool),
    ("unknown-tool-error", tools::unknown_tool_error),
    ("output", tools::output),
    ("text-copy", tools::text_copy),
    ("notification", transport::notification),
    ("content-type", transport::content_type),
    ("version", transport::version),
    ("session", transport::session),
    ("clean", transport::clean),
    ("exit", transport::exit),
];

const OPTIONS: [SuiteOption; 2] = [
    SuiteOption::new(
        "stdio",
        "CMD",
        "A server to start for each case, with a minimal environment, and speak to over stdio",
    ),
    SuiteOption::new("allow-tool", "NAME", "Let this read-only tool be called with valid arguments (repeatable)")
        .list(),
];

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = Suite::embedded("mcp", plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"))
    .checks(&CHECKS)
    .prepare(prepare, &OPTIONS);

fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<(), Error> {
    options.get("stdio").map_or(Ok(()), |line| mcp::aim_at_stdio(suite, "stdio", line))
}

fn open<'s, 'a>(subject: &'s mut Subject<'a>) -> Result<Connection<'s, 'a>, Stop> {
    let options = (*subject.case().declared).clone();
    Connection::open(subject, options)
}

fn greeted<'s, 'a>(subject: &'s mut Subject<'a>) -> Result<Connection<'s, 'a>, Stop> {
    let mut connection = open(subject)?;
    connection.handshake()?;
    Ok(connection)
}

fn demand(holds: bool, otherwise: impl std::fmt::Display) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::fail(Kind::Mismatch, otherwise)) }
}
