//! The serving side of the adapter protocol, for a Rust binding.

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::PANIC_EXIT;
use super::child::CHUNK_BYTES;
use super::launch::Launch;
use super::local::Seams;
use super::wire::{self, Lines, RequestFrame};
use crate::base::{Error, limits, platform, tell};
use crate::seams::{Binding, Context, registered};

/// Replies are batched, but never for long: the next request's timeout runs from the last one seen.
const LONGEST_HOLD: Duration = Duration::from_millis(1);

/// Serves a binding if this process was started as a worker. Call it first in `main`.
pub fn serve_if_worker() -> Option<ExitCode> {
    let words: Vec<_> = std::env::args_os().skip(1).take(3).collect();
    let [flag, suite, name] = words.as_slice() else {
        return None;
    };
    if flag != platform::WORKER_FLAG {
        return None;
    }
    platform::die_with_parent();
    let registered = registered().unwrap_or_default();
    let is_named = |binding: &&Binding| suite == binding.suite.name() && *name == *binding.name;
    let binding = registered.iter().find(is_named);
    Some(binding.map_or(ExitCode::from(2), serve))
}

/// Speaks the adapter protocol on stdin and stdout until the input ends.
pub fn serve(binding: &Binding) -> ExitCode {
    let fail = |message: String| {
        let help = "send one JSON request a line, beginning with `hello`";
        tell(&format!("error: {}", Error::new(message, help)));
        ExitCode::from(2)
    };
    if let Some(words) = &binding.adapter {
        return run_adapter(words).unwrap_or_else(fail);
    }
    let binding = binding.clone();
    let thread = std::thread::Builder::new()
        .name(binding.name.clone())
        .stack_size(limits::STACK_BYTES);
    let served = thread.spawn(move || {
        platform::take_stdio().and_then(|(input, output)| answer_all(&binding, input, output))
    });
    match served.map(std::thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        Ok(Err(_)) => ExitCode::from(PANIC_EXIT),
        Ok(Ok(Err(cause))) | Err(cause) => fail(cause.to_string()),
    }
}

/// Gives this process's stdio to an adapter, and passes on its exit code.
fn run_adapter(words: &[String]) -> Result<ExitCode, String> {
    let launch = Launch::new(words, None).map_err(|fault| fault.to_string())?;
    let status = launch.command().status();
    let status = status.map_err(|cause| launch.unstarted(&cause).to_string())?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(ExitCode::from(code.unwrap_or(1)))
}

fn answer_all(binding: &Binding, mut input: impl Read, output: impl Write) -> io::Result<()> {
    // Dropping the writer flushes it, so even a panic leaves the guilty request first in line.
    let mut output = io::BufWriter::with_capacity(CHUNK_BYTES, output);
    let mut seams = None;
    let mut lines = Lines::default();
    let mut chunk = vec![0; CHUNK_BYTES];
    let mut reply = Vec::new();
    loop {
        let count = input.read(&mut chunk)?;
        // The last line need not end in a newline.
        lines.push(if count == 0 { b"\n" } else { &chunk[..count] });
        let mut flushed = Instant::now();
        while let Some(line) = lines.pop() {
            reply.clear();
            answer(binding, &mut seams, line, &mut reply).map_err(io::Error::other)?;
            output.write_all(&reply)?;
            if flushed.elapsed() > LONGEST_HOLD {
                output.flush()?;
                flushed = Instant::now();
            }
        }
        output.flush()?;
        lines.check_length().map_err(io::Error::other)?;
        if count == 0 {
            return Ok(());
        }
    }
}

/// The seams are built at the first line, so that they can know what the hello says.
fn answer<'a>(
    binding: &'a Binding,
    seams: &mut Option<Seams<'a>>,
    line: &[u8],
    replies: &mut Vec<u8>,
) -> Result<(), String> {
    #[derive(serde::Deserialize)]
    struct JustId {
        id: u64,
    }
    if line.trim_ascii().is_empty() {
        return Ok(());
    }
    let (id, request) = match wire::read_line::<RequestFrame<'_>>(line) {
        Ok(frame) if frame.op == "hello" => {
            let own = binding.suite.name();
            if let Some(suite) = &frame.suite
                && suite != own
            {
                let message = format!("this binding serves the suite `{own}`, not `{suite}`");
                return Err(message);
            }
            let seams = seams.get_or_insert_with(|| Seams::build(binding, frame.context()));
            wire::write_line(&seams.hello(), replies);
            return Ok(());
        }
        Ok(frame) => {
            let id = frame.id.ok_or("a request lacks its `id`")?;
            (id, frame.into_request(line))
        }
        Err(fault) => match wire::read_line(line) {
            Ok(JustId { id }) => (id, Err(fault)),
            Err(_) => return Err(fault),
        },
    };
    let seams = seams.get_or_insert_with(|| Seams::build(binding, Context::default()));
    wire::write_reply(id, seams.reply(request), replies);
    Ok(())
}
