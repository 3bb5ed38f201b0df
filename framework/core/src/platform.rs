//! All that differs between operating systems, and the cleanup that must survive Ctrl-C.
//!
//! On Unix each child leads its own process group, which dies with it, and workers get private
//! descriptors. Elsewhere only the child itself is killed, and a worker must keep stdout quiet.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a signal would otherwise leave behind.
struct Live {
    children: Vec<u32>,
    folders: Vec<PathBuf>,
}

fn live() -> MutexGuard<'static, Live> {
    static LIVE: Mutex<Live> = Mutex::new(Live { children: Vec::new(), folders: Vec::new() });
    os::watch_signals();
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a child that cannot outlive this process. Call it from a thread that outlives the child.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    os::confine(command);
    let mut live = live();
    let child = command.spawn()?;
    live.children.push(child.id());
    Ok(child)
}

/// Kills a child and all that it started. Only the first call for a child does anything.
pub(crate) fn kill(child: &mut Child) {
    let mut live = live();
    if let Some(at) = live.children.iter().position(|id| *id == child.id()) {
        os::kill_group(live.children.swap_remove(at));
    }
    drop(live);
    // It may well be gone already.
    let _ = child.kill();
    let _ = child.wait();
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
        let mut live = live();
        let folder = tempfile::Builder::new().prefix("plumbline-").tempdir()?;
        // Programs print the resolved path, and cases compare it.
        let path = if cfg!(unix) { folder.path().canonicalize()? } else { folder.path().to_owned() };
        live.folders.push(path.clone());
        Ok(Self { path, _folder: folder })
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

pub(crate) use os::{call_it, forbid_exit, is_executable, signal_of, take_stdio};

type Channel = (Box<dyn Read + Send>, Box<dyn Write + Send>);

#[cfg(unix)]
mod os {
    use std::fs::File;
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::sync::Once;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    pub fn confine(command: &mut Command) {
        command.process_group(0);
        // This covers SIGKILL, which no handler sees.
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one async-signal-safe system call and touches no memory.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
    }

    pub fn call_it(command: &mut Command, name: &std::ffi::OsStr) {
        command.arg0(name);
    }

    pub fn kill_group(leader: u32) {
        // SAFETY: takes no pointers; the group is one that this process created.
        unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
    }

    pub fn watch_signals() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            // A hang-up that nohup ignores must stay ignored.
            let hang_up = Some(libc::SIGHUP).filter(|signal| !is_ignored(*signal));
            let fatal = [libc::SIGINT, libc::SIGTERM, libc::SIGQUIT].into_iter().chain(hang_up);
            let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal) else { return };
            std::thread::spawn(move || signals.forever().for_each(clean_up_and_die));
        });
    }

    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and a null new action only reads the current one.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// The lock is held to the end, so no lane can start a child or report these deaths as verdicts.
    fn clean_up_and_die(signal: i32) {
        let live = live();
        live.children.iter().copied().for_each(kill_group);
        for child in &live.children {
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

    pub fn is_executable(path: &Path) -> bool {
        path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
    }

    /// Moves the protocol to private descriptors. Stdin is then empty and stdout joins the log.
    pub fn take_stdio() -> io::Result<Channel> {
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let empty = File::open("/dev/null")?;
        // SAFETY: every descriptor named here is open, and 0 and 1 stay open afterwards.
        if unsafe { libc::dup2(empty.as_raw_fd(), 0) < 0 || libc::dup2(2, 1) < 0 } {
            return Err(io::Error::last_os_error());
        }
        Ok((Box::new(input), Box::new(output)))
    }

    /// Runs `work`, turning any `exit` inside it into a failure.
    pub fn forbid_exit<T>(work: impl FnOnce() -> T) -> T {
        static ONCE: Once = Once::new();
        static WORKING: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn on_exit() {
            if WORKING.load(Ordering::SeqCst) > 0 {
                eprintln!(
                    "error: a binding ended the process while running in-process; run it isolated to find the case"
                );
                signal_hook::low_level::exit(1);
            }
        }
        // SAFETY: `on_exit` is a plain function that lives as long as the process.
        ONCE.call_once(|| _ = unsafe { libc::atexit(on_exit) });
        WORKING.fetch_add(1, Ordering::SeqCst);
        let result = work();
        WORKING.fetch_sub(1, Ordering::SeqCst);
        result
    }
}

#[cfg(not(unix))]
mod os {
    use super::*;

    pub fn confine(_: &mut Command) {}

    pub fn call_it(_: &mut Command, _: &std::ffi::OsStr) {}

    pub fn kill_group(_: u32) {}

    pub fn watch_signals() {}

    pub fn signal_of(_: ExitStatus) -> Option<i32> {
        None
    }

    pub fn is_executable(path: &Path) -> bool {
        path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file()
    }

    pub fn take_stdio() -> io::Result<Channel> {
        Ok((Box::new(io::stdin()), Box::new(io::stdout())))
    }

    pub fn forbid_exit<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
