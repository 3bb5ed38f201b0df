//! Keeps an output from replacing a file that Plumbline reads.

use std::io::Read;
use std::path::Path;

use regex_lite::Regex;

use crate::base::{Error, Result, disk};

/// A file names its format near its start.
const BYTES_READ: u64 = 4096;

/// Refuses a path that cannot be written, or that holds a file of one of our formats, unless both are reports.
pub fn check_output(path: &Path, is_report: bool) -> Result<()> {
    disk::check_writable(path)?;
    let mut head = Vec::new();
    if !disk::is_stream(path) {
        // Where there is nothing to read, there is nothing to lose.
        let _ =
            std::fs::File::open(path).and_then(|file| file.take(BYTES_READ).read_to_end(&mut head));
    }
    let named = Regex::new(r#"(?m)(^|[{,\x{FEFF}])\s*"?format"?\s*:\s*["']?plumbline-([a-z]+)/"#)
        .expect("it is valid");
    let head = String::from_utf8_lossy(&head);
    // A site has its report inside it.
    let is_data = !head.starts_with('<') && !head.starts_with("# Plumbline");
    match named
        .captures(&head)
        .filter(|found| is_data && !(is_report && &found[2] == "report"))
    {
        Some(found) => {
            let help = "name the file to write after the flag, and the inputs apart from it; to replace this one, delete it";
            Err(
                Error::new(format!("this would write over a {}", &found[2]), help)
                    .at(path.display()),
            )
        }
        None => Ok(()),
    }
}
