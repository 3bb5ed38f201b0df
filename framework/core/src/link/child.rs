//! A child process whose pipes can neither block us nor fill our memory.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

use crate::base::uncaught::HEADINGS;
use crate::base::{escape, limits, locked, platform, secrets, tell};

pub(super) const CHUNK_BYTES: usize = 64 * 1024;
/// How often to ask whether a silent child has died, since a grandchild may hold its pipe open.
const POLL: Duration = Duration::from_millis(50);
/// How long a dead child's pipes get to drain.
const DRAIN: Duration = Duration::from_secs(1);
/// How long output may gather while much more is due. Waking for each line costs more than the line
/// does.
const GATHER: Duration = Duration::from_micros(300);
/// A shorter read than this shows a child that flushes line by line.
const TRICKLE_BYTES: usize = 2048;

pub(super) struct Child {
    process: process::Child,
    stdin: Option<Sender<Vec<u8>>>,
    stdout: Receiver<Vec<u8>>,
    much_is_due: Arc<AtomicBool>,
    stderr: Arc<Mutex<Tail>>,
    /// Disconnects when stderr reaches its end.
    stderr_open: Receiver<()>,
    died: Option<Instant>,
    /// Holds the thread that started it, if it has one of its own.
    keeper: Option<Sender<()>>,
}

/// The last bytes of a stream.
#[derive(Default)]
pub(super) struct Tail {
    pub bytes: VecDeque<u8>,
    pub cut: bool,
    /// Where the stream is being shown: the line that has not ended yet.
    unshown: Option<Vec<u8>>,
}

impl Tail {
    /// Whole lines are shown, so that no secret is cut in two.
    fn echo(&mut self, chunk: &[u8]) {
        let Some(unshown) = &mut self.unshown else {
            return;
        };
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            unshown.extend(piece);
            if piece.ends_with(b"\n") || unshown.len() > limits::STDERR_BYTES {
                let text = escape::text_of(std::mem::take(unshown).trim_ascii_end());
                tell(&escape::line(&secrets::redact(&text)));
            }
        }
    }

    /// Its end, after the start of any report of a crash that is too long to fit.
    pub fn into_log(self) -> String {
        const HEAD_BYTES: usize = 1024;
        let bytes = Vec::from(self.bytes);
        let (dropped, kept) = bytes.split_at(bytes.len().saturating_sub(limits::LOG_BYTES));
        let mark = if self.cut || !dropped.is_empty() {
            "…"
        } else {
            ""
        };
        let end = format!("{mark}{}", String::from_utf8_lossy(kept).trim());
        let places = HEADINGS.map(|heading| memmem::rfind(&bytes, heading.as_bytes()));
        let last = places.into_iter().flatten().max();
        let Some(heading) = last.filter(|at| *at < dropped.len()) else {
            return end;
        };
        let line = memchr::memrchr(b'\n', &bytes[..=heading]).map_or(0, |at| at + 1);
        let head = &bytes[line..heading + HEAD_BYTES];
        format!("{}\n{end}", String::from_utf8_lossy(head))
    }
}

pub(super) enum Output {
    Data(Vec<u8>),
    End,
    Late,
}

impl Child {
    pub fn spawn(command: &mut Command, stderr_bytes: usize) -> io::Result<Self> {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = platform::spawn(command)?;
        let mut input = process.stdin.take().expect("stdin was piped");
        let output = process.stdout.take().expect("stdout was piped");
        let errors = process.stderr.take().expect("stderr was piped");
        let (stdin, to_write) = mpsc::channel::<Vec<u8>>();
        let (read, stdout) = mpsc::sync_channel(16);
        let (still_open, stderr_open) = mpsc::channel();
        let stderr = Arc::new(Mutex::new(Tail::default()));
        let tail = Arc::clone(&stderr);
        let gathers = Arc::new(AtomicBool::new(false));
        let much_is_due = Arc::clone(&gathers);
        // Built first, so that the process is killed should a thread fail to start.
        let child = Self {
            process,
            stdin: Some(stdin),
            stdout,
            much_is_due,
            stderr,
            stderr_open,
            died: None,
            keeper: None,
        };

        thread::Builder::new().spawn(move || {
            while let Ok(bytes) = to_write.recv()
                && input.write_all(&bytes).is_ok()
            {}
        })?;
        thread::Builder::new().spawn(move || {
            pump(output, |chunk| {
                let is_wanted = read.send(chunk.to_vec()).is_ok();
                if chunk.len() < TRICKLE_BYTES && gathers.load(Relaxed) {
                    thread::sleep(GATHER);
                }
                is_wanted
            })
        })?;
        thread::Builder::new().spawn(move || {
            pump(errors, |chunk| {
                let mut tail = locked(&tail);
                tail.echo(chunk);
                tail.bytes.extend(chunk);
                let excess = tail.bytes.len().saturating_sub(stderr_bytes);
                tail.bytes.drain(..excess);
                tail.cut |= excess > 0;
                true
            });
            let mut tail = locked(&tail);
            if tail.unshown.as_ref().is_some_and(|line| !line.is_empty()) {
                tail.echo(b"\n");
            }
            drop::<Sender<()>>(still_open);
        })?;
        Ok(child)
    }

    /// Starts one that may outlive the calling thread, with which it would otherwise die.
    pub fn spawn_lasting(mut command: Command) -> io::Result<Self> {
        let (give, take) = mpsc::channel();
        let (keeper, kept) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let _ = give.send(Self::spawn(&mut command, limits::STDERR_BYTES));
            // Nothing is ever sent, so this waits until the child is dropped.
            let _ = kept.recv();
        })?;
        let mut child = take.recv().map_err(io::Error::other)??;
        child.keeper = Some(keeper);
        Ok(child)
    }

    /// Prints what it writes on stderr from now on.
    pub fn echo_stderr(&self) {
        locked(&self.stderr).unshown = Some(Vec::new());
    }

    /// What it has written on stderr since this was last asked.
    pub fn take_log(&self) -> String {
        std::mem::take(&mut *locked(&self.stderr)).into_log()
    }

    /// Throws its stdout away from now on, for a server that would otherwise block on a full pipe.
    pub fn ignore_stdout(&mut self) -> io::Result<()> {
        let chunks = std::mem::replace(&mut self.stdout, mpsc::channel().1);
        thread::Builder::new().spawn(move || while chunks.recv().is_ok() {})?;
        Ok(())
    }

    /// Queues bytes for stdin. A child that has gone away shows as the end of its output.
    pub fn write(&self, bytes: Vec<u8>) {
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(bytes);
        }
    }

    /// Says whether so much output is due that reading it a moment late delays nothing.
    pub fn expect_much(&self, is_due: bool) {
        self.much_is_due.store(is_due, Relaxed);
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    pub fn read(&mut self, deadline: Instant) -> Output {
        loop {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Output::Late;
            };
            match self.stdout.recv_timeout(left.min(POLL)) {
                Ok(chunk) => return Output::Data(chunk),
                Err(RecvTimeoutError::Disconnected) => return Output::End,
                Err(RecvTimeoutError::Timeout) => match self.died {
                    Some(died) if died.elapsed() > DRAIN => return Output::End,
                    None if matches!(self.process.try_wait(), Ok(Some(_))) => {
                        platform::kill(&mut self.process);
                        self.died = Some(Instant::now());
                    }
                    _ => {}
                },
            }
        }
    }

    /// How the child ended, unless it is still running at the deadline.
    pub fn wait(&mut self, deadline: Instant) -> Option<ExitStatus> {
        let mut pause = Duration::from_micros(50);
        loop {
            match self.process.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(pause),
                status => return status.ok().flatten(),
            }
            pause = (pause * 2).min(POLL);
        }
    }

    /// Kills what is left of the child, and gives the end of its stderr.
    pub fn finish(&mut self) -> Tail {
        platform::kill(&mut self.process);
        let _ = self.stderr_open.recv_timeout(DRAIN);
        std::mem::take(&mut locked(&self.stderr))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        platform::kill(&mut self.process);
    }
}

fn pump(mut from: impl Read, mut to: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match from.read(&mut buffer) {
            Ok(count) if count > 0 && to(&buffer[..count]) => {}
            Err(fault) if fault.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

pub(super) fn describe(status: ExitStatus) -> String {
    match (status.code(), platform::signal_of(status)) {
        (Some(code), _) => format!("exit code {code}"),
        (None, Some(signal)) => format!("signal {signal}"),
        (None, None) => status.to_string(),
    }
}
