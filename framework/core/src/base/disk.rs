//! Bounded reads and atomic writes.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use super::{Error, Result, limits};

/// Reads a regular file, refusing one past the size limit before reading any of it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::io("read", path, &cause);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new("not a regular file", "name a file").at(path.display()));
    }
    if metadata.len() > limits::FILE_BYTES as u64 {
        let message = format!("the file is past the limit of {}", limits::in_mib(limits::FILE_BYTES));
        return Err(Error::new(message, "split it into smaller files").at(path.display()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = fs::File::open(path).map_err(unreadable)?;
    file.take(limits::FILE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Refuses a path that [`write`] could never fill, so that no run is wasted on it.
pub fn check_writable(path: &Path) -> Result<()> {
    let blocked = path.ancestors().skip(1).any(Path::is_file);
    if path.is_dir() || blocked || path.file_name().is_none() {
        return Err(Error::new("cannot write a file here", "name a file inside a folder").at(path.display()));
    }
    Ok(())
}

/// Replaces a file in one step: a reader, or a crash, sees the old content or the new.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let unwritable = |cause| Error::io("write", path, &cause);
    let existing = fs::metadata(path).ok();
    // Renaming over a device or a pipe, such as /dev/stdout, would destroy it.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content).map_err(unwritable);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(unwritable)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name)).map_err(unwritable)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions()).map_err(unwritable)?;
    }
    draft.write_all(content).and_then(|()| draft.as_file().sync_all()).map_err(unwritable)?;
    draft.persist(&target).map_err(|failure| unwritable(failure.error))?;
    Ok(())
}
