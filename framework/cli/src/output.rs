//! What commands print besides reports: lines, tables, progress and JSON.

use std::path::Path;

use anstream::adapter::strip_str;
use indicatif::{ProgressBar, ProgressStyle};
use plumbline::Error;
use plumbline::io::{Output, say, tell};
use plumbline::report::{BOLD, UNSURE, paint};

/// Prints a line for people.
macro_rules! say {
    ($($format:tt)*) => { plumbline::io::say(&format!($($format)*)) };
}

/// On stderr, since it may come before stdout is reserved.
pub fn warn(line: &str) {
    tell(&format!("{} {line}", paint(UNSURE, "warning:")));
}

pub fn json(value: &impl serde::Serialize) -> Result<(), Error> {
    Output::stdout()?.write_json(value)
}

/// `--json` may stand alone, so one who puts it before an input has named that input as its FILE.
pub fn check_json_took_no_input(
    file: Option<&Path>,
    is_suspect: impl FnOnce(&Path) -> bool,
) -> Result<(), Error> {
    let has_content = |file: &&Path| file.metadata().is_ok_and(|metadata| metadata.len() > 0);
    let Some(file) = file.filter(has_content).filter(|file| is_suspect(file)) else {
        return Ok(());
    };
    let help = "name the inputs first and put --json last; to replace this file, delete it";
    Err(Error::new(
        "--json would write over this file, which looks like an input",
        help,
    )
    .at(file.display()))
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
