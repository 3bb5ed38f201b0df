//! A `git` child process, cut off from the user's settings and bounded in time and output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use super::Location;
use crate::failure::{Code, Result, ensure};

pub(super) const TIMED_OUT: Code = "git-timeout";
pub(super) const READ_FAILED: Code = "git-read-failed";
pub(super) const OUTPUT_EXCEEDED: Code = "git-output-exceeded";
const START_FAILED: Code = "git-start-failed";
const OPERATION_TIMEOUT: Duration = Duration::from_secs(10);

const INHERITED: [&str; 6] = ["PATH", "SystemRoot", "TMPDIR", "TEMP", "TMP", "USERPROFILE"];
const ENVIRONMENT: [(&str, &str); 14] = [
    ("LANG", "C"),
    ("LC_ALL", "C"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_SYSTEM", "/dev/null"),
    ("GIT_GRAFT_FILE", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // Keeps a Git too old for GIT_NO_LAZY_FETCH off the network too (CF-V0-026).
    ("GIT_ALLOW_PROTOCOL", ""),
];
const SETTINGS: [&str; 17] = [
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.attributesFile=/dev/null",
    "credential.helper=",
    "core.quotePath=false",
    "diff.suppressBlankEmpty=false",
    "diff.orderFile=/dev/null",
    "diff.noprefix=false",
    "diff.mnemonicPrefix=false",
    "diff.renames=false",
    "diff.algorithm=myers",
    "diff.wsErrorHighlight=none",
    "diff.srcPrefix=a/",
    "diff.dstPrefix=b/",
    "diff.external=",
    "diff.ignoreSubmodules=none",
    "advice.graftFileDeprecated=false",
];

pub(super) struct Process {
    child: Child,
    /// Fed by a thread, because a read from a pipe cannot time out.
    chunks: Receiver<Vec<u8>>,
    unread: Vec<u8>,
    deadline: Instant,
}

impl Process {
    pub(super) fn spawn(location: &Location, args: &[&str]) -> Result<Self> {
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, env::var_os(name)?)));
        let child = Command::new("git")
            .current_dir(&location.root)
            .env_clear()
            .envs(inherited)
            .envs(ENVIRONMENT)
            .args(["--no-optional-locks", "--git-dir"])
            .arg(&location.git_dir)
            .args(SETTINGS.iter().flat_map(|&setting| ["-c", setting]))
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|_| START_FAILED)?;
        let (sender, chunks) = mpsc::sync_channel(16);
        let deadline = Instant::now() + OPERATION_TIMEOUT;
        let mut process = Self {
            child,
            chunks,
            unread: Vec::new(),
            deadline,
        };
        let stdout = process.child.stdout.take().ok_or(START_FAILED)?;
        thread::Builder::new()
            .spawn(move || forward(stdout, &sender))
            .map_err(|_| START_FAILED)?;
        Ok(process)
    }

    /// Sends one line, and starts the clock for its answer.
    pub(super) fn ask(&mut self, line: &str) -> Result<()> {
        self.deadline = Instant::now() + OPERATION_TIMEOUT;
        let stdin = self.child.stdin.as_mut().ok_or(READ_FAILED)?;
        stdin
            .write_all(format!("{line}\n").as_bytes())
            .map_err(|_| READ_FAILED)
    }

    pub(super) fn read_line(&mut self) -> Result<Vec<u8>> {
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.unread) {
                return self.read_record(end);
            }
            ensure(self.fill()?, READ_FAILED)?;
        }
    }

    /// Reads `length` bytes, and drops the LF after them.
    pub(super) fn read_record(&mut self, length: usize) -> Result<Vec<u8>> {
        while self.unread.len() <= length {
            ensure(self.fill()?, READ_FAILED)?;
        }
        let rest = self.unread.split_off(length + 1);
        let mut record = mem::replace(&mut self.unread, rest);
        record.truncate(length);
        Ok(record)
    }

    /// The exit code and the whole output.
    pub(super) fn finish(mut self, max_bytes: usize) -> Result<(Option<i32>, Vec<u8>)> {
        while self.fill()? {
            ensure(self.unread.len() <= max_bytes, OUTPUT_EXCEEDED)?;
        }
        let status = self.child.wait().map_err(|_| READ_FAILED)?;
        Ok((status.code(), mem::take(&mut self.unread)))
    }

    /// Waits for more output; false at its end.
    fn fill(&mut self) -> Result<bool> {
        match self
            .chunks
            .recv_timeout(self.deadline.saturating_duration_since(Instant::now()))
        {
            Ok(chunk) => {
                self.unread.extend_from_slice(&chunk);
                Ok(true)
            }
            Err(RecvTimeoutError::Disconnected) => Ok(false),
            Err(RecvTimeoutError::Timeout) => Err(TIMED_OUT),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The child only reads, so stopping it at any point loses nothing.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn forward(mut stdout: impl Read, sender: &SyncSender<Vec<u8>>) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match stdout.read(&mut buffer) {
            Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
