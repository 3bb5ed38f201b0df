//! What a command costs, as the kernel counts it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system seconds, of the process and of all that it started.
    pub cpu: f64,
    pub wall: f64,
    /// The peak of the largest process.
    pub megabytes: f64,
}

impl Cost {
    /// Runs a command with its output in a file. It is an error unless all of `cases` passed.
    pub fn of(command: &mut Command, cases: usize) -> Result<Self> {
        Self::ending_in(command, &format!("{cases} passed"))
    }

    /// The same for a command that succeeds, with this text near the end of its output.
    pub fn ending_in(command: &mut Command, wanted: &str) -> Result<Self> {
        let (output, began) = (tempfile::tempfile()?, Instant::now());
        let child = command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .spawn()?
            .id();
        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and `wait4` writes only through the two pointers.
        let (waited, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (
                libc::wait4(child as libc::pid_t, &raw mut status, 0, &raw mut usage),
                usage,
            )
        };
        let (wall, end) = (began.elapsed().as_secs_f64(), end_of(output)?);
        ensure!(
            waited > 0 && status == 0 && end.contains(wanted),
            "{command:?} failed: {end}"
        );
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let unit = if cfg!(target_os = "macos") {
            1.0
        } else {
            1024.0
        };
        let megabytes = usage.ru_maxrss as f64 * unit / 1e6;
        Ok(Self {
            cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            wall,
            megabytes,
        })
    }

    /// By CPU time.
    pub fn median(mut costs: Vec<Self>) -> Self {
        costs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        costs[costs.len() / 2]
    }
}

/// Only the end is read, since a child's peak memory starts from this process's.
fn end_of(mut file: File) -> Result<String> {
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(1000)))?;
    file.read_to_end(&mut end)?;
    Ok(String::from_utf8_lossy(&end).into_owned())
}
