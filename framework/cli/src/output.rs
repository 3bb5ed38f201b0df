//! Standard output: colour and progress on a terminal only, and no panic on a closed pipe.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstream::adapter::strip_str;
use indicatif::{ProgressBar, ProgressStyle};
use plumbline::tooling::{BOLD, UNSURE, paint, secrets, tell};

static STDOUT_IS_JSON: AtomicBool = AtomicBool::new(false);
static LOST: OnceLock<std::io::Error> = OnceLock::new();

/// Prints a line for people.
macro_rules! say {
    ($($format:tt)*) => { $crate::output::say(&format!($($format)*)) };
}

pub fn say(line: &str) {
    let line = secrets::redact(line);
    // A reader that has gone away changes no verdict.
    let _ = if STDOUT_IS_JSON.load(Relaxed) {
        writeln!(anstream::stderr(), "{line}")
    } else {
        writeln!(anstream::stdout(), "{line}")
    };
}

/// On stderr, since it may come before stdout is reserved.
pub fn warn(line: &str) {
    tell(&format!("{} {line}", paint(UNSURE, "warning:")));
}

/// Sends what is meant for people to stderr from now on.
pub fn reserve_stdout() {
    STDOUT_IS_JSON.store(true, Relaxed);
}

pub fn json(value: &impl serde::Serialize) {
    data(plumbline::tooling::pretty(value).as_bytes());
}

/// Prints what a program will read.
pub fn data(bytes: &[u8]) {
    let mut stdout = std::io::stdout();
    if let Err(cause) = stdout.write_all(bytes).and_then(|()| stdout.flush())
        && cause.kind() != std::io::ErrorKind::BrokenPipe
    {
        let _ = LOST.set(cause);
    }
}

/// Fails if data was lost on its way out, as on a full disk.
pub fn finish() -> Result<(), plumbline::Error> {
    let lost = |cause| {
        plumbline::Error::new(
            format!("cannot write to stdout: {cause}"),
            "send it somewhere with room",
        )
    };
    LOST.get().map(lost).map_or(Ok(()), Err)
}

/// Prints aligned columns under a heading row. A column of numbers is set to the right, and an empty one is left out.
pub fn table<const N: usize>(heading: [&str; N], rows: &[[String; N]]) {
    let width = |cell: &str| strip_str(cell).to_string().chars().count();
    let widths: [usize; N] = std::array::from_fn(|at| {
        rows.iter()
            .map(|row| width(&row[at]))
            .fold(width(heading[at]), usize::max)
    });
    let numeric = |at: usize| {
        rows.iter()
            .all(|row| row[at].bytes().all(|byte| byte.is_ascii_digit()))
    };
    for row in [heading.map(|title| paint(BOLD, title))].iter().chain(rows) {
        let is_used = |at: usize| rows.is_empty() || rows.iter().any(|row| !row[at].is_empty());
        let cells = row
            .iter()
            .enumerate()
            .filter(|(at, _)| is_used(*at))
            .map(|(at, cell)| {
                let padding = " ".repeat(widths[at] - width(cell));
                if numeric(at) {
                    format!("{padding}{cell}")
                } else {
                    format!("{cell}{padding}")
                }
            });
        say(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

/// A bar on stderr, which hides itself unless that is a terminal.
pub fn progress(label: String, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64)
        .with_style(style.progress_chars("=> "))
        .with_message(label)
        .with_finish(indicatif::ProgressFinish::AndClear)
}
