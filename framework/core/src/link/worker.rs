//! The serving side of the adapter protocol, for a Rust binding.

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::child::CHUNK_BYTES;
use super::launch::Launch;
use super::local::Seams;
use super::wire::{self, Lines, RequestFrame};
use crate::base::{Error, limits, platform, tell};
use crate::seams::{Binding, Context, Refusal, Reply, registered};

pub(super) const PANIC_EXIT: u8 = 101;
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
    let binding = registered
        .into_iter()
        .find(|binding| suite == binding.suite.name() && name == binding.name.as_str());
    Some(binding.map_or(ExitCode::from(2), |binding| serve(&binding)))
}

/// Speaks the adapter protocol on stdin and stdout until the input ends.
pub fn serve(binding: &Binding) -> ExitCode {
    let fail = |message: String| {
        tell(&format!(
            "error: {}",
            Error::new(
                message,
                "send one JSON request a line, beginning with `hello`"
            )
        ));
        ExitCode::from(2)
    };
    if let Some(words) = &binding.adapter {
        let launch = Launch::new(words, None).map_err(|fault| fault.to_string());
        return match launch.and_then(|launch| {
            launch
                .command()
                .status()
                .map_err(|cause| launch.unstarted(&cause).to_string())
        }) {
            Ok(status) => ExitCode::from(
                status
                    .code()
                    .and_then(|code| u8::try_from(code).ok())
                    .unwrap_or(1),
            ),
            Err(fault) => fail(fault),
        };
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
        if lines.rest().len() > limits::LINE_BYTES {
            return Err(io::Error::other(format!(
                "a line is past the limit of {}",
                limits::in_mib(limits::LINE_BYTES)
            )));
        }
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
            if let Some(suite) = frame
                .suite
                .as_ref()
                .filter(|suite| **suite != binding.suite.name())
            {
                return Err(format!(
                    "this binding serves the suite `{}`, not `{suite}`",
                    binding.suite.name()
                ));
            }
            wire::write_line(
                &seams
                    .get_or_insert_with(|| Seams::build(binding, frame.context()))
                    .hello(),
                replies,
            );
            return Ok(());
        }
        Ok(frame) => (
            frame.id.ok_or("a request lacks its `id`")?,
            frame.into_request(line),
        ),
        Err(fault) => (
            wire::read_line::<JustId>(line)
                .map_err(|_| fault.clone())?
                .id,
            Err(fault),
        ),
    };
    let seams = seams.get_or_insert_with(|| Seams::build(binding, Context::default()));
    let reply = request.map_or_else(
        |fault| Reply::Refused(Refusal::Error(fault)),
        |request| seams.answer(&request),
    );
    wire::write_reply(id, reply, replies);
    Ok(())
}
