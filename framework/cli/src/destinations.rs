//! Keeps a command from writing over its own inputs, or writing two outputs to one file.

use std::path::{Path, PathBuf};

use plumbline::Error;

/// `inputs` are files, or folders in which nothing may be written.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Error> {
    let mut taken: Vec<_> = inputs.into_iter().map(|input| (resolve(input), "an input of this command")).collect();
    for output in outputs {
        let place = if output == Path::new("-") { output.clone() } else { resolve(output) };
        if let Some((other, what)) = taken.iter().find(|(other, _)| place.starts_with(other)) {
            let message = format!("this is {}{what}", if place == *other { "" } else { "inside " });
            return Err(Error::new(message, "write it somewhere else").at(output.display()));
        }
        taken.push((place, "already the place of another output"));
    }
    Ok(())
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
