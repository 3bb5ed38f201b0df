//! The files and folders that this process reads, over which it must write nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{locked, platform};

struct Inputs {
    /// Links are followed only once something is to be written, since a corpus has many files.
    unresolved: Vec<PathBuf>,
    resolved: BTreeSet<PathBuf>,
}

static INPUTS: Mutex<Inputs> = Mutex::new(Inputs {
    unresolved: Vec::new(),
    resolved: BTreeSet::new(),
});

/// Keeps every output off this file, or out of this folder.
/// A file that Plumbline reads needs no such call.
pub fn protect(path: &Path) {
    locked(&INPUTS).unresolved.extend(std::path::absolute(path));
}

/// Protects each file that a word of a command line names: whole, after a `=`, a `@` or a short
/// flag, between a shell's operators, or in a command line inside it.
pub(crate) fn protect_named_in(word: &str, dir: &Path) {
    let mut names = vec![word];
    names.extend(word.split_once('=').map(|(_, value)| value));
    names.extend(word.strip_prefix('-').and_then(|flag| flag.get(1..)));
    names.extend(word.split(['=', '@', ',', ';', '|', '&', '<', '(', ')']));
    for file in names.into_iter().map(|name| dir.join(name)) {
        if file.is_file() {
            protect(&file);
        }
    }
    for inner in platform::split_words(word).unwrap_or_default() {
        if inner != word {
            protect_named_in(&inner, dir);
        }
    }
}

/// The input that a resolved path is or lies in, and of several the outermost.
pub(super) fn holding(place: &Path) -> Option<PathBuf> {
    let mut inputs = locked(&INPUTS);
    for path in std::mem::take(&mut inputs.unresolved) {
        inputs.resolved.insert(resolve(&path));
    }
    let is_input = |above: &&Path| inputs.resolved.contains(*above);
    let outermost = place.ancestors().filter(is_input).last();
    outermost.map(Path::to_owned)
}

/// An absolute path, with links followed in as much of it as exists.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|above| {
        let mut known = above.canonicalize().ok()?;
        known.extend(path.strip_prefix(above).ok()?);
        Some(known)
    });
    resolved.unwrap_or(path)
}
