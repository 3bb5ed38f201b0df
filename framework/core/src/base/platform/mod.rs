//! All that differs between operating systems, and the cleanup that must survive Ctrl-C.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use super::{locked, tell};

pub(crate) use os::{call_it, die_with_parent, is_same_file, lockable, signal_of, watch_exit};

/// The first argument with which a program starts itself as a worker. A suite and a binding follow.
pub(crate) const WORKER_FLAG: &str = "--plumbline-worker";

/// What a signal would otherwise leave behind.
struct Live {
    children: Vec<(u32, os::Tree)>,
    folders: Vec<PathBuf>,
}

fn live() -> MutexGuard<'static, Live> {
    static LIVE: Mutex<Live> = Mutex::new(Live {
        children: Vec::new(),
        folders: Vec::new(),
    });
    os::watch_signals();
    locked(&LIVE)
}

/// Starts a child that cannot outlive this process. Call it from a thread that outlives the child.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut live = live();
    let (child, tree) = os::spawn(command)?;
    live.children.push((child.id(), tree));
    Ok(child)
}

/// Kills a child and all that it started. Only the first call for a child does anything.
pub(crate) fn kill(child: &mut Child) {
    live().children.retain(|(id, _)| *id != child.id());
    // It may well be gone already.
    let _ = child.kill();
    let _ = child.wait();
}

/// As [`Command::output`], but a signal that ends this process ends the program too, with all that
/// it started.
pub fn run_to_end(command: &mut Command) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    let child = spawn(command.stderr(Stdio::piped()))?;
    let id = child.id();
    let output = child.wait_with_output();
    live().children.retain(|(other, _)| *other != id);
    output
}

/// A temporary directory, removed when dropped and on Ctrl-C.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    /// Creates an empty directory.
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    /// Creates one in this folder.
    pub fn within(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let folder = tempfile::Builder::new()
            .prefix("plumbline-")
            .tempdir_in(parent)?;
        // Programs print the resolved path, and cases compare it.
        let path = if cfg!(unix) {
            folder.path().canonicalize()?
        } else {
            folder.path().to_owned()
        };
        live.folders.push(path.clone());
        Ok(Self {
            path,
            _folder: folder,
        })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        live().folders.retain(|path| *path != self.path);
    }
}

/// Moves the protocol to private descriptors. Stdin is then empty and stdout joins the log.
pub(crate) fn take_stdio() -> io::Result<(File, File)> {
    let private = os::copy_stdio()?;
    // SAFETY: the path is a C string, and 0 and 1 stay open.
    // Windows's C runtime moves the standard handles with them.
    let moved = unsafe {
        libc::dup2(libc::open(os::NOWHERE.as_ptr(), libc::O_RDONLY), 0) >= 0
            && libc::dup2(2, 1) >= 0
    };
    if moved {
        Ok(private)
    } else {
        Err(io::Error::last_os_error())
    }
}

static CALLS_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

/// While `work` runs, an `exit` by a thread under [`watch_exit`] is a failure.
pub(crate) fn forbid_exit<T>(work: impl FnOnce() -> T) -> T {
    CALLS_IN_PROCESS.fetch_add(1, SeqCst);
    let result = work();
    CALLS_IN_PROCESS.fetch_sub(1, SeqCst);
    result
}

/// Called as the process ends. If the exit is forbidden, it also tells the user why.
fn exit_is_forbidden() -> bool {
    let is_forbidden = CALLS_IN_PROCESS.load(SeqCst) > 0;
    if is_forbidden {
        tell(
            "error: a binding ended the process while running in-process; \
             run it isolated to find the case",
        );
    }
    is_forbidden
}

/// Splits a command line as a POSIX shell splits words. `None` if a quote is not closed.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        split_keeping_backslashes(line)
    } else {
        shlex::split(line)
    }
}

/// Paths are written with backslashes on Windows, so there one escapes nothing but a double quote.
fn split_keeping_backslashes(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('\\', "\0").replace("\0\"", "\\\""))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// Hands freed memory back to the system.
/// glibc would keep what another thread freed, and never reuse it here.
pub(crate) fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_keeps_its_backslashes_however_it_is_quoted() {
        let words = super::split_keeping_backslashes(
            r#".\bin\a.exe "C:\Program Files\b" '\\host\c' "say \"d\"""#,
        );
        assert_eq!(
            words.unwrap(),
            [
                r".\bin\a.exe",
                r"C:\Program Files\b",
                r"\\host\c",
                r#"say "d""#
            ]
        );
    }
}
