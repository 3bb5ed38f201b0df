//! Each child leads a process group, and signals are caught to kill the groups.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Once;

use super::live;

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
    // A worker sees to this itself, which spares a fork: that copies the page tables of a whole suite.
    if cfg!(target_os = "linux")
        && command
            .get_args()
            .next()
            .is_none_or(|first| first != super::WORKER_FLAG)
    {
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

pub fn call_it(command: &mut Command, name: &std::ffi::OsStr) {
    command.arg0(name);
}

pub fn watch_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // A hang-up that nohup ignores must stay ignored.
        let hang_up = Some(libc::SIGHUP).filter(|signal| !is_ignored(*signal));
        let fatal = [libc::SIGINT, libc::SIGTERM, libc::SIGQUIT]
            .into_iter()
            .chain(hang_up);
        let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal) else {
            return;
        };
        std::thread::spawn(move || signals.forever().for_each(clean_up_and_die));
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
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    signal_hook::low_level::exit(128 + signal);
}

pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Private copies of stdin and stdout.
pub fn copy_stdio() -> io::Result<(File, File)> {
    Ok((
        io::stdin().as_fd().try_clone_to_owned()?.into(),
        io::stdout().as_fd().try_clone_to_owned()?.into(),
    ))
}

pub const NOWHERE: &std::ffi::CStr = c"/dev/null";

pub fn watch_exit<T>(work: impl FnOnce() -> T) -> T {
    extern "C" fn on_exit() {
        if super::exit_is_forbidden() {
            signal_hook::low_level::exit(1);
        }
    }
    static ONCE: Once = Once::new();
    // SAFETY: `on_exit` is a plain function that lives as long as the process.
    ONCE.call_once(|| _ = unsafe { libc::atexit(on_exit) });
    work()
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| {
        path.metadata()
            .ok()
            .map(|metadata| (metadata.dev(), metadata.ino()))
    };
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// What stands for a folder in a lock.
pub fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
