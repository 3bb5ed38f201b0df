//! What commands print besides reports: lines, tables, progress and JSON.

use std::array::from_fn;
use std::path::Path;

use anstream::adapter::strip_str;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plumbline::Error;
use plumbline::io::{Output, say, tell};
use plumbline::report::{BOLD, UNSURE, paint};
use plumbline::text::line;

/// Prints a line for people.
macro_rules! say {
    ($($format:tt)*) => { plumbline::io::say(&format!($($format)*)) };
}

/// On stderr, since it may come before stdout is reserved.
pub fn warn(line: &str) {
    tell(&format!("{} {line}", paint(UNSURE, "warning:")));
}

/// A warning among the lines for people.
pub fn say_warning(line: &str) {
    say!("{} {line}", paint(UNSURE, "warning:"));
}

pub fn json(value: &impl serde::Serialize) -> Result<(), Error> {
    Output::stdout()?.write_json(value)
}

/// `--json` takes an optional FILE, so an input that follows it would be taken for that FILE.
pub fn check_json_took_no_input(
    file: Option<&Path>,
    is_suspect: impl FnOnce(&Path) -> bool,
) -> Result<(), Error> {
    let has_content = |file: &&Path| file.metadata().is_ok_and(|metadata| metadata.len() > 0);
    let Some(file) = file.filter(has_content).filter(|file| is_suspect(file)) else {
        return Ok(());
    };
    let help = "name the inputs first and put --json last; to replace this file, delete it";
    let message = "--json would write over this file, which looks like an input";
    Err(Error::new(message, help).at(file.display()))
}

/// Prints aligned columns under a heading row.
/// A column of numbers is set to the right, and an empty one is left out.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |cell: &str| strip_str(cell).to_string().chars().count();
    let column = |at: usize| rows.iter().map(move |row| row[at].as_str());
    let widths: [usize; N] =
        from_fn(|at| column(at).map(width).fold(width(heading[at]), usize::max));
    let is_numeric = |at| {
        column(at)
            .flat_map(str::bytes)
            .all(|byte| byte.is_ascii_digit())
    };
    let is_used = |at: &usize| rows.is_empty() || column(*at).any(|cell| !cell.is_empty());
    for row in [heading.map(|title| paint(BOLD, title))]
        .iter()
        .chain(&rows)
    {
        let mut cells = Vec::new();
        for at in (0..N).filter(is_used) {
            let cell = &row[at];
            let padding = " ".repeat(widths[at] - width(cell));
            if is_numeric(at) {
                cells.push(format!("{padding}{cell}"));
            } else {
                cells.push(format!("{cell}{padding}"));
            }
        }
        say(cells.join("  ").trim_end());
    }
}

/// Untrusted text as a cell of a table.
pub fn cell(text: &str) -> String {
    line(text).into_owned()
}

/// A bar on stderr, which hides itself unless that is a terminal.
pub fn progress(label: String, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64)
        .with_style(style.progress_chars("=> "))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
