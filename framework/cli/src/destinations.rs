//! Keeps a command from writing over its own inputs, or writing two outputs to one file.

use std::path::{Path, PathBuf};

use plumbline::Error;
use plumbline::tooling::split_words;

/// `inputs` are files, or folders in which nothing may be written.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Error> {
    let mut taken: Vec<_> = inputs
        .into_iter()
        .map(|input| (resolve(input), "an input of this command"))
        .collect();
    for output in outputs {
        let place = if output == Path::new("-") {
            output.clone()
        } else {
            resolve(output)
        };
        if let Some((other, what)) = taken.iter().find(|(other, _)| place.starts_with(other)) {
            let message = format!(
                "this is {}{what}",
                if place == *other { "" } else { "inside " }
            );
            return Err(Error::new(message, "write it somewhere else").at(output.display()));
        }
        if taken
            .iter()
            .any(|(other, what)| other.starts_with(&place) && what.contains("output"))
        {
            return Err(Error::new(
                "another output is to go inside this one",
                "write it somewhere else",
            )
            .at(output.display()));
        }
        taken.push((place, "already the place of another output"));
    }
    Ok(())
}

/// The files that a command line names, whole or after a `=`, in any command line inside it too.
pub fn files_named_in(line: &str) -> Vec<PathBuf> {
    let words = split_words(line).unwrap_or_default();
    let inner = words
        .iter()
        .filter(|word| *word != line)
        .flat_map(|word| files_named_in(word));
    let own = [Some(line), line.split_once('=').map(|(_, value)| value)]
        .into_iter()
        .flatten()
        .map(PathBuf::from);
    own.filter(|file| file.is_file()).chain(inner).collect()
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

/// Follows links in as much of the path as exists.
fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|above| {
        let mut known = above.canonicalize().ok()?;
        known.extend(path.strip_prefix(above).ok()?);
        Some(known)
    });
    resolved.unwrap_or(path)
}
