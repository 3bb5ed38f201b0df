//! Faults on stdout. Each adds a line to what the conforming stdio loop writes.

use crate::protocol::Responder;
use crate::stdio;
use serde_json::json;
use std::io::{self, BufRead, Write};

pub fn stdout_banner(respond: Responder, input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "server ready")?;
    stdio::serve(respond, input, output)
}

/// The line is JSON, but not JSON-RPC.
pub fn stdout_json_log(respond: Responder, input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
    let logging: Responder = Box::new(move |request| {
        let log = (request.method == "tools/list").then(|| json!({"level": "debug", "msg": "listing tools"}));
        log.into_iter().chain(respond(request)).collect()
    });
    stdio::serve(logging, input, output)
}

/// Only a client that reads stdout to its end sees it.
pub fn stdout_farewell(respond: Responder, input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
    stdio::serve(respond, input, output)?;
    writeln!(output, "shutting down")
}
