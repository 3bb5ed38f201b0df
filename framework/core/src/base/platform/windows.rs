//! Each child is put in a job object. Closing the job, or ending this process, kills all in it.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;

use win32job::{ExtendedLimitInfo, Job};

use super::exit_is_forbidden;
use crate::base::sha256_hex;

/// A child and all that it starts, which dropping kills.
pub type Tree = Job;

pub fn spawn(command: &mut Command) -> io::Result<(Child, Tree)> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    let mut child = command.spawn()?;
    // One that has already ended cannot join, and has no need to.
    if let Err(cause) = job.assign_process(child.as_raw_handle() as isize)
        && child.try_wait()?.is_none()
    {
        child.kill()?;
        return Err(cause.into());
    }
    Ok((child, job))
}

/// The job object already kills a child when its parent ends.
pub fn die_with_parent() {}

pub fn call_it(_: &mut Command, _: &std::ffi::OsStr) {}

pub fn watch_signals() {}

pub fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// Private copies of stdin and stdout.
pub fn copy_stdio() -> io::Result<(File, File)> {
    let stdin = io::stdin().as_handle().try_clone_to_owned()?;
    let stdout = io::stdout().as_handle().try_clone_to_owned()?;
    Ok((stdin.into(), stdout.into()))
}

pub const NOWHERE: &std::ffi::CStr = c"NUL";

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcess() -> *mut c_void;
    safe fn FlsAlloc(on_end: extern "system" fn(*mut c_void)) -> u32;
    safe fn FlsSetValue(slot: u32, value: usize) -> i32;
    fn TerminateProcess(process: *mut c_void, code: u32) -> i32;
}

/// `process::exit` skips `atexit`, but runs the destructors of its thread's fibre-local values.
pub fn watch_exit<T>(work: impl FnOnce() -> T) -> T {
    extern "system" fn on_end(_: *mut c_void) {
        if exit_is_forbidden() {
            // SAFETY: the handle is this process's own.
            unsafe { TerminateProcess(GetCurrentProcess(), 1) };
        }
    }
    static SLOT: LazyLock<u32> = LazyLock::new(|| FlsAlloc(on_end));
    FlsSetValue(*SLOT, 1);
    let result = work();
    FlsSetValue(*SLOT, 0);
    result
}

/// On Windows, no path leads to a redirected stream.
pub fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

/// Windows cannot lock a folder, so a file stands for it.
pub fn lockable(folder: &Path) -> io::Result<File> {
    let name = sha256_hex(folder.canonicalize()?.as_os_str().as_encoded_bytes());
    File::options()
        .append(true)
        .read(true)
        .create(true)
        .open(std::env::temp_dir().join(format!("plumbline-{name}.lock")))
}
