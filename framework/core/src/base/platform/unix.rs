//! Each child leads a process group, and signals are caught to kill the groups.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Once;

use signal_hook::iterator::Signals;
use signal_hook::low_level;

use super::{WORKER_FLAG, exit_is_forbidden, live};

/// A child and all that it starts, which dropping kills.
pub struct Tree(u32);

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: takes no pointers; the group is one that this process created.
        unsafe { libc::killpg(self.0 as libc::pid_t, libc::SIGKILL) };
    }
}

pub fn spawn(command: &mut Command) -> io::Result<(Child, Tree)> {
    command.process_group(0);
    // A worker calls `die_with_parent` itself. `pre_exec` needs a fork, which would copy the page
    // tables of a whole suite.
    let is_worker = command.get_args().next() == Some(OsStr::new(WORKER_FLAG));
    if cfg!(target_os = "linux") && !is_worker {
        // SAFETY: the closure makes one async-signal-safe system call and touches no memory.
        unsafe {
            command.pre_exec(|| {
                die_with_parent();
                Ok(())
            });
        }
    }
    let child = command.spawn()?;
    let tree = Tree(child.id());
    Ok((child, tree))
}

/// This covers SIGKILL, which no handler sees.
pub fn die_with_parent() {
    #[cfg(target_os = "linux")]
    // SAFETY: takes no pointers.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    }
}

pub fn call_it(command: &mut Command, name: &OsStr) {
    command.arg0(name);
}

pub fn watch_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let mut fatal = vec![libc::SIGINT, libc::SIGTERM, libc::SIGQUIT];
        // A hang-up that nohup ignores must stay ignored.
        if !is_ignored(libc::SIGHUP) {
            fatal.push(libc::SIGHUP);
        }
        let Ok(mut signals) = Signals::new(fatal) else {
            return;
        };
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                clean_up_and_die(signal);
            }
        });
    });
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null new action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// The lock is held to the end, so no lane can start a child or report these deaths as verdicts.
fn clean_up_and_die(signal: i32) {
    let mut live = live();
    let killed: Vec<u32> = live.children.drain(..).map(|(id, _tree)| id).collect();
    for child in &killed {
        // SAFETY: a null status pointer is allowed.
        unsafe { libc::waitpid(*child as libc::pid_t, std::ptr::null_mut(), 0) };
    }
    for folder in &live.folders {
        let _ = std::fs::remove_dir_all(folder);
    }
    let _ = low_level::emulate_default_handler(signal);
    low_level::exit(128 + signal);
}

pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Private copies of stdin and stdout.
pub fn copy_stdio() -> io::Result<(File, File)> {
    let stdin = io::stdin().as_fd().try_clone_to_owned()?;
    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    Ok((stdin.into(), stdout.into()))
}

pub const NOWHERE: &CStr = c"/dev/null";

pub fn watch_exit<T>(work: impl FnOnce() -> T) -> T {
    extern "C" fn on_exit() {
        if exit_is_forbidden() {
            low_level::exit(1);
        }
    }
    static ONCE: Once = Once::new();
    // SAFETY: `on_exit` is a plain function that lives as long as the process.
    ONCE.call_once(|| _ = unsafe { libc::atexit(on_exit) });
    work()
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => one.dev() == other.dev() && one.ino() == other.ino(),
        _ => false,
    }
}

/// What stands for a folder in a lock.
pub fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
