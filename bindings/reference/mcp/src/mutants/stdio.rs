//! Faults of the stdio transport.

use super::{Mutant, mutant};
use crate::protocol::Service;
use crate::rpc;
use crate::stdio::{Lines, Output, serve};
use crate::wrap::Wrap::Stdio;
use std::io;
use std::time::Duration;

pub const ALL: &[Mutant] = &[
    mutant("stdout-banner", "MCP-STDIO-CLEAN", Stdio(stdout_banner)),
    mutant("stdout-json-log", "MCP-STDIO-CLEAN", Stdio(stdout_json_log)),
    mutant("stdout-farewell", "MCP-STDIO-CLEAN", Stdio(stdout_farewell)),
    mutant(
        "ends-at-unknown-method",
        "MCP-ANSWER",
        Stdio(ends_at_unknown_method),
    ),
    mutant("outlives-stdin", "MCP-STDIO-EXIT", Stdio(outlives_stdin)),
];

fn stdout_banner(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    output("server ready\n".into());
    serve(service, lines, output)
}

/// The line is JSON, but not JSON-RPC.
fn stdout_json_log(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    let mut lines = lines.inspect(|line| {
        if line.as_ref().is_ok_and(|line| {
            rpc::parse(line).is_ok_and(|message| message["method"] == "tools/list")
        }) {
            output("{\"level\":\"debug\",\"msg\":\"listing tools\"}\n".into());
        }
    });
    serve(service, &mut lines, output.clone())
}

/// Only a client that reads stdout to its end sees it.
fn stdout_farewell(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    serve(service, lines, output.clone()).inspect(|()| output("shutting down\n".into()))
}

fn ends_at_unknown_method(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    let is_foreign =
        |method: &str| method.contains('/') && method.split('/').any(|word| word.contains('-'));
    let mut lines = lines.take_while(|line| {
        !line.as_ref().is_ok_and(|line| {
            rpc::parse(line).is_ok_and(|message| message["method"].as_str().is_some_and(is_foreign))
        })
    });
    serve(service, &mut lines, output)
}

fn outlives_stdin(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    serve(service, lines, output).inspect(|()| std::thread::sleep(Duration::from_secs(55)))
}
