//! Bounded reads and atomic writes.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, is_separator};

use tempfile::{Builder, NamedTempFile};

use super::names::DRAFT;
use super::{Error, Result, inputs, limits, platform};

/// Reads a regular file, refusing one past the size limit before reading any of it.
/// No output can then replace it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, limits::FILE_BYTES as u64)
}

pub(crate) fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::io("read", path, &cause);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new("not a regular file", "name a file").at(path.display()));
    }
    if metadata.len() > most {
        let message = format!("the file is past the limit of {} MiB", most >> 20);
        return Err(Error::new(message, "split it into smaller files").at(path.display()));
    }
    inputs::protect(path);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let mut file = fs::File::open(path).map_err(unreadable)?.take(most);
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Refuses a path that [`write`] could never fill, so that no run is wasted on it.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    let blocked = path.ancestors().skip(1).any(Path::is_file);
    let written = path.to_string_lossy();
    let name = written.rsplit(is_separator).next();
    if path.is_dir() || blocked || matches!(name, Some("" | "." | "..")) {
        let help = "name a file inside a folder";
        return Err(Error::new("cannot write a file here", help).at(path.display()));
    }
    let target = inputs::resolve(path);
    if !is_stream(path)
        && let Some(folder) = target.ancestors().skip(1).find(|folder| folder.is_dir())
    {
        draft_in(folder).map_err(|cause| Error::io("write", path, &cause))?;
    }
    Ok(())
}

/// Whether it is another name for where stdout goes.
pub(super) fn is_stdout(path: &Path) -> bool {
    platform::is_same_file(path, Path::new("/dev/stdout")) && path != Path::new("/dev/null")
}

/// Renaming over a device, a pipe, or a file that a shell has opened for us would destroy it.
pub(super) fn is_stream(path: &Path) -> bool {
    let mut links =
        std::iter::successors(Some(path.to_owned()), |link| fs::read_link(link).ok()).take(8);
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
        || links.any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc/self/fd"))
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    let create = |name: &Path| fs::File::create_new(name);
    Builder::new().prefix(DRAFT).make_in(folder, create)
}

/// Keeps other writers of the folder that holds this file waiting, until the result is dropped.
pub fn lock_folder(file: &Path) -> Result<fs::File> {
    let target = inputs::resolve(file);
    let folder = target.parent().unwrap_or(&target);
    let unwritable = |cause| Error::io("write", file, &cause);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let opened = platform::lockable(folder).map_err(unwritable)?;
    // Some network file systems have no locks, which is no reason to write nothing.
    let _ = opened.lock();
    Ok(opened)
}

pub(super) fn append(path: &Path, content: &[u8]) -> Result<()> {
    let opened = fs::File::options().append(true).create(true).open(path);
    let written = opened.and_then(|mut file| file.write_all(content));
    written.map_err(|cause| Error::io("write", path, &cause))
}

/// Replaces a file in one step: a reader, or a crash, sees the old content or the new.
pub(super) fn write(path: &Path, content: &[u8]) -> Result<()> {
    if is_stream(path) {
        return append(path, content);
    }
    replace(path, content).map_err(|cause| Error::io("write", path, &cause))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = inputs::resolve(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = draft_in(folder)?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}
