//! Every printed line and every written file goes through here, so that secrets are taken out.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use regex_lite::Regex;

use super::{Error, Result, disk, inputs, json, locked, secrets};

const STDOUT: &str = "-";
const MANIFEST: &str = "manifest.json";
/// A file names its format near its start.
const HEAD_BYTES: u64 = 4096;

static STDOUT_HAS_DATA: AtomicBool = AtomicBool::new(false);
/// The place of each [`Output`] that exists.
static TAKEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Prints a line for people: on stdout, unless data goes there.
pub fn say(line: &str) {
    if STDOUT_HAS_DATA.load(Relaxed) {
        return tell(line);
    }
    // A reader that has gone away changes no verdict.
    let _ = writeln!(anstream::stdout(), "{}", secrets::redact(line));
}

/// Prints a line for people on stderr.
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr(), "{}", secrets::redact(line));
}

/// Has [`say`] print on stderr from now on.
pub fn reserve_stdout() {
    STDOUT_HAS_DATA.store(true, Relaxed);
}

/// A file that is to be written, in one step. The path `-` is stdout.
///
/// It is refused when it is made, so that no work is wasted, and again when it is written, since
/// more may have been read by then. It may not be a file that this process reads, a file that a
/// program's command line names, a place in a suite's folder, or the place of another `Output`.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    place: PathBuf,
    is_update: bool,
}

impl Output {
    /// For a file in none of Plumbline's formats. It never replaces a file that is in one.
    pub fn new(path: &Path) -> Result<Self> {
        Self::of_format(path, "")
    }

    /// For a file in a format such as `report`, which may replace an earlier file of that format.
    pub fn of_format(path: &Path, format: &str) -> Result<Self> {
        let output = Self::take(path, false)?;
        if output.is_stdout() || disk::is_stream(path) {
            return Ok(output);
        }
        let is_suite =
            |folder: &Path| format_of(&folder.join(MANIFEST)).as_deref() == Some("manifest");
        let is_pinned = output.place.exists() && output.place.ancestors().any(is_suite);
        let found = format_of(&output.place).filter(|found| found != format);
        if let Some(found) = found.or(is_pinned.then(|| "file of a suite".to_owned())) {
            let message = format!("this would write over a {found}");
            let help = "name the file to write after the flag, and the inputs apart from it; \
                        to replace this one, delete it";
            return Err(Error::new(message, help).at(path.display()));
        }
        Ok(output)
    }

    /// For a file that is read as what it is, and then brought up to date, such as a baseline.
    pub fn updating(path: &Path) -> Result<Self> {
        Self::take(path, true)
    }

    /// Standard output, for data.
    pub fn stdout() -> Result<Self> {
        Self::new(Path::new(STDOUT))
    }

    fn take(path: &Path, is_update: bool) -> Result<Self> {
        let is_stdout = path == Path::new(STDOUT) || disk::is_stdout(path);
        let place = if is_stdout {
            PathBuf::from(STDOUT)
        } else {
            inputs::resolve(path)
        };
        // Callers would take such a path for a new one, though it may lead to what exists.
        if path
            .ancestors()
            .any(|above| above.ends_with("..") && !above.exists())
        {
            let message = "this goes up from a folder that does not exist";
            return Err(Error::new(message, "correct the path").at(path.display()));
        }
        let mut taken = locked(&TAKEN);
        let overlaps = |other: &&PathBuf| place.starts_with(other) || other.starts_with(&place);
        if let Some(other) = taken.iter().find(overlaps) {
            let message = if *other == place {
                "this is already the place of another output"
            } else {
                "one output is to go inside another output"
            };
            return Err(Error::new(message, "write it somewhere else").at(path.display()));
        }
        taken.push(place.clone());
        drop(taken);
        let output = Self {
            path: path.to_owned(),
            place,
            is_update,
        };
        if is_stdout {
            reserve_stdout();
        } else {
            output.check()?;
            disk::check_writable(path)?;
        }
        Ok(output)
    }

    /// Refuses it if it has turned out to be an input since it was made.
    pub fn check(&self) -> Result<()> {
        let Some(input) = inputs::holding(&self.place) else {
            return Ok(());
        };
        let is_own = self.place == input || self.place == input.join(MANIFEST);
        if self.is_update && is_own {
            return Ok(());
        }
        let inside = if self.place == input { "" } else { "inside " };
        let message = format!("this is {inside}an input of this command");
        Err(Error::new(message, "write it somewhere else").at(self.path.display()))
    }

    /// Whether it is standard output, which can be written only once.
    pub fn is_stdout(&self) -> bool {
        self.place == Path::new(STDOUT)
    }

    /// Writes text.
    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write_verbatim(secrets::redact(text).as_bytes())
    }

    /// Writes a value as indented JSON. Only its strings are redacted, so that it stays JSON.
    pub fn write_json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.write_json_text(&json::pretty(value))
    }

    /// The same, for JSON that is already laid out.
    pub fn write_json_text(&self, json: &str) -> Result<()> {
        self.write_verbatim(secrets::redact_json(json).as_bytes())
    }

    /// Writes bytes with no redaction: a template, what a digest pins, or markup made from a
    /// redacted report.
    pub fn write_verbatim(&self, bytes: &[u8]) -> Result<()> {
        if !self.is_stdout() {
            self.check()?;
            return disk::write(&self.path, bytes);
        }
        let mut stdout = io::stdout();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
                format!("cannot write to stdout: {cause}"),
                "send it somewhere with room",
            )),
            _ => Ok(()),
        }
    }

    /// Removes an earlier file in its place, which would pass for the work of this command.
    pub fn discard(&self) {
        if !self.is_stdout() && format_of(&self.path).is_some() && self.check().is_ok() {
            let _ = std::fs::remove_file(&self.path);
        }
    }

    /// Adds text to a file that other programs write too.
    pub(crate) fn append_text(&self, text: &str) -> Result<()> {
        self.check()?;
        disk::append(&self.path, secrets::redact(text).as_bytes())
    }

    /// Its path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        locked(&TAKEN).retain(|place| *place != self.place);
    }
}

/// Which of Plumbline's formats a file is in, such as `report`.
pub fn format_of(path: &Path) -> Option<String> {
    if !path.is_file() || disk::is_stream(path) {
        return None;
    }
    let mut head = Vec::new();
    let file = File::open(path).ok()?;
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    // A rendered page may hold a report, but is not itself one.
    if head.starts_with('<') || head.starts_with("# Plumbline") {
        return None;
    }
    let named = Regex::new(r#"(?m)(^|[{,\x{FEFF}])\s*"?format"?\s*:\s*["']?plumbline-([a-z]+)/"#)
        .expect("it is valid");
    Some(named.captures(&head)?[2].to_owned())
}
