//! Interrupts or kills a program at a known point. One of its inputs is a named pipe, so it has
//! begun its work when it opens that, and cannot end before the pipe is filled.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use plumbline::Outcome;
use plumbline::suite::{Invocation, Stop, Subject};

use crate::document::Expected;
use crate::judge::{self, no_partial_document};
use crate::materialize::World;
use crate::universe::Injected;

const POLL: Duration = Duration::from_millis(5);
/// For a program that takes note of a signal on another thread.
const TIME_TO_NOTICE: Duration = Duration::from_millis(300);

struct Pipe {
    path: PathBuf,
    content: Vec<u8>,
}

pub(crate) fn check(
    subject: &mut Subject<'_>,
    injected: Injected,
    expected: &Expected,
    world: &World,
) -> Result<(), Stop> {
    let pipe = Pipe::in_place_of(&world.ocm)?;
    let (calm, is_program) = pipe.run(subject, &world.invocation, None)?;
    if !matches!(calm.exit, Some(0 | 1)) {
        // A runner with `fault-injection` brings the event about by itself.
        let is_injected = injected == Injected::Interruption || calm.exit.is_none();
        let judged = judge::outcome(subject, expected, None, &calm);
        return match judged {
            Ok(()) if is_injected => Ok(()),
            _ if calm.exit.is_none() => judged,
            _ => Err(Stop::skip(
                "a signal is timed by giving --ocm a named pipe, which the program does not read",
            )),
        };
    } else if !is_program {
        return Err(Stop::skip(
            "only a program that is started with the case's arguments can be sent a signal; try --command",
        ));
    }
    let signal = if injected == Injected::Kill {
        libc::SIGKILL
    } else {
        libc::SIGINT
    };
    let (outcome, _) = pipe.run(subject, &world.invocation, Some(signal))?;
    let has_ended_anyway = matches!(outcome.exit, Some(0 | 1)) && outcome.stdout == calm.stdout;
    let has_died = outcome.exit.is_none_or(|exit| exit == 128 + signal);
    if signal == libc::SIGINT && (has_died || has_ended_anyway) {
        no_partial_document(&outcome.stdout)?;
        return Err(Stop::skip(
            "the program does not catch an interrupt, which the spec leaves to it",
        ));
    }
    judge::outcome(subject, expected, None, &outcome)
}

impl Pipe {
    fn in_place_of(file: &Path) -> io::Result<Self> {
        let content = fs::read(file)?;
        fs::remove_file(file)?;
        let name = CString::new(file.as_os_str().as_bytes())?;
        // SAFETY: the name is a C string that outlives the call.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self {
            path: file.to_owned(),
            content,
        })
    }

    /// Also says whether a program of its own read the pipe.
    fn run(
        &self,
        subject: &mut Subject<'_>,
        invocation: &Invocation,
        signal: Option<i32>,
    ) -> Result<(Outcome, bool), Stop> {
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let feeder = scope.spawn(|| self.feed(signal, &is_over));
            let outcome = subject.run(invocation.clone());
            is_over.store(true, SeqCst);
            Ok((outcome?, feeder.join().unwrap_or_default()))
        })
    }

    fn feed(&self, signal: Option<i32>, is_over: &AtomicBool) -> bool {
        let Some(mut pipe) = until(is_over, || self.open()) else {
            return false;
        };
        let reader = until(is_over, || self.reader());
        let program = reader.and_then(|reader| self.program_at(&reader));
        if let Some((program, signal)) = program.zip(signal) {
            // SAFETY: takes no pointers. The process was started with this pipe's path, and has it open.
            unsafe { libc::kill(program, signal) };
            thread::sleep(TIME_TO_NOTICE);
        }
        // The reader may be gone by now.
        let _ = pipe.write_all(&self.content);
        drop(pipe);
        // One that opens it again would wait for ever.
        until(is_over, || self.open().and(None::<()>));
        program.is_some()
    }

    /// `None` until someone reads it.
    fn open(&self) -> Option<File> {
        File::options()
            .write(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(&self.path)
            .ok()
    }

    /// The folder in `/proc` of the process that has the pipe open for reading.
    fn reader(&self) -> Option<PathBuf> {
        let reads = |descriptor: fs::DirEntry| {
            let path = descriptor.path();
            path.read_link().is_ok_and(|target| target == self.path)
                && path
                    .symlink_metadata()
                    .is_ok_and(|link| link.permissions().readonly())
        };
        let mut processes = fs::read_dir("/proc")
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        processes.find(|process| {
            process
                .join("fd")
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .any(reads)
        })
    }

    /// Its id, unless it is a binding that serves other cases too.
    fn program_at(&self, process: &Path) -> Option<i32> {
        let line = fs::read(process.join("cmdline")).ok()?;
        let is_program = String::from_utf8_lossy(&line).contains(self.path.to_str()?);
        process
            .file_name()?
            .to_str()?
            .parse()
            .ok()
            .filter(|_| is_program)
    }
}

/// Tries until there is an answer, or the run is over.
fn until<T>(is_over: &AtomicBool, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    while !is_over.load(SeqCst) {
        if let Some(found) = attempt() {
            return Some(found);
        }
        thread::sleep(POLL);
    }
    None
}
