//! Each child is put in a job object, which kills what it holds when closed, and so when this process ends.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::process::{Child, Command, ExitStatus};

use win32job::{ExtendedLimitInfo, Job};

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

pub fn call_it(_: &mut Command, _: &std::ffi::OsStr) {}

pub fn watch_signals() {}

pub fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// Private copies of stdin and stdout.
pub fn copy_stdio() -> io::Result<(File, File)> {
    Ok((io::stdin().as_handle().try_clone_to_owned()?.into(), io::stdout().as_handle().try_clone_to_owned()?.into()))
}

pub const NOWHERE: &std::ffi::CStr = c"NUL";

/// `process::exit` passes `atexit` by, but the loader still calls each function in this section.
pub fn watch_exit() {
    const PROCESS_DETACH: u32 = 0;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentProcess() -> *mut c_void;
        fn TerminateProcess(process: *mut c_void, code: u32) -> i32;
    }
    extern "system" fn on_event(_: *mut c_void, event: u32, _: *mut c_void) {
        if event == PROCESS_DETACH && super::exit_is_forbidden() {
            // SAFETY: the handle is this process's own.
            unsafe { TerminateProcess(GetCurrentProcess(), 1) };
        }
    }
    #[used]
    #[unsafe(link_section = ".CRT$XLD")]
    static CALLBACK: extern "system" fn(*mut c_void, u32, *mut c_void) = on_event;
    // The linker keeps only what is referred to.
    std::hint::black_box(&CALLBACK);
}
