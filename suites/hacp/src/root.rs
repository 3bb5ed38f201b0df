//! Reads the files of a corpus or a bundle, and never one outside its root.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File, FileType};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

const MOST_BYTES: u64 = 16 << 20;
const MOST_ENTRIES: usize = 100_000;

/// Why a corpus or a bundle is refused: upstream's code, if it has one, and a detail.
#[derive(Debug)]
pub(crate) struct Refused(pub String);

pub(crate) type Checked<T = ()> = Result<T, Refused>;

pub(crate) struct Root {
    path: PathBuf,
    /// What goes before each code.
    prefix: &'static str,
}

impl Root {
    /// The root itself may be a symlink.
    pub fn open(path: &Path, prefix: &'static str) -> Checked<Self> {
        Ok(Self {
            path: path
                .canonicalize()
                .map_err(|cause| unreadable(path.display(), &cause))?,
            prefix,
        })
    }

    pub fn refuse(&self, code: &str, detail: impl Display) -> Refused {
        Refused(format!("{}{code}: {detail}", self.prefix))
    }

    pub fn demand(&self, holds: bool, code: &str, detail: impl Display) -> Checked {
        if holds {
            Ok(())
        } else {
            Err(self.refuse(code, detail))
        }
    }

    /// Refuses the first item that came before.
    pub fn distinct<T: Ord + Display + Copy>(
        &self,
        items: impl IntoIterator<Item = T>,
        code: &str,
    ) -> Checked {
        let mut seen = BTreeSet::new();
        items
            .into_iter()
            .try_for_each(|item| self.demand(seen.insert(item), code, item))
    }

    /// Refuses the first path that only one side has.
    pub fn same_paths(
        &self,
        found: &BTreeSet<&str>,
        listed: &BTreeSet<&str>,
        code: &str,
    ) -> Checked {
        found
            .symmetric_difference(listed)
            .next()
            .map_or(Ok(()), |path| Err(self.refuse(code, path)))
    }

    pub fn check_safe(&self, path: &str) -> Checked {
        let unsafe_path = path.contains('\\')
            || path
                .split('/')
                .any(|segment| matches!(segment, "" | "." | ".."));
        self.demand(!unsafe_path, "PATH_INVALID", path)
    }

    /// What a folder holds, in order of path. No link is followed.
    pub fn list(&self, folder: &str) -> Checked<Vec<(String, FileType)>> {
        let entries =
            fs::read_dir(self.path.join(folder)).map_err(|cause| unreadable(folder, &cause))?;
        let described = entries.take(MOST_ENTRIES + 1).map(|entry| {
            let entry = entry?;
            Ok((
                format!("{folder}{}", entry.file_name().to_string_lossy()),
                entry.file_type()?,
            ))
        });
        let mut listed = described
            .collect::<std::io::Result<Vec<_>>>()
            .map_err(|cause| unreadable(folder, &cause))?;
        listed.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(listed)
    }

    /// Everything but directories below a real directory; nothing if it is not one.
    pub fn walk(&self, folder: &str) -> Checked<Vec<(String, FileType)>> {
        let real = self
            .path
            .join(folder)
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir());
        let (mut pending, mut found, mut seen) = (
            Vec::from_iter(real.then(|| folder.to_owned())),
            Vec::new(),
            0,
        );
        while let Some(folder) = pending.pop() {
            for (path, kind) in self.list(&format!("{folder}/"))? {
                if kind.is_dir() {
                    pending.push(path)
                } else {
                    found.push((path, kind))
                }
                seen += 1;
            }
            if seen > MOST_ENTRIES {
                return Err(Refused(format!(
                    "{folder} holds more than the limit of {MOST_ENTRIES} entries"
                )));
            }
        }
        Ok(found)
    }

    /// HA-214. The checks are repeated once the file is open, in case something was swapped meanwhile.
    pub fn read(&self, path: &str) -> Checked<String> {
        let failed = |cause| unreadable(path, &cause);
        let full = self.checked_path(path)?;
        let mut handle = File::open(&full)
            .and_then(same_file::Handle::from_file)
            .map_err(failed)?;
        let unchanged =
            same_file::Handle::from_path(self.checked_path(path)?).map_err(failed)? == handle;
        self.demand(unchanged, "PATH_CHANGED_DURING_READ", path)?;
        if handle.as_file().metadata().map_err(failed)?.len() > MOST_BYTES {
            return Err(Refused(format!(
                "{path} is past the limit of {} MiB",
                MOST_BYTES >> 20
            )));
        }
        let mut text = String::new();
        handle
            .as_file_mut()
            .take(MOST_BYTES)
            .read_to_string(&mut text)
            .map_err(failed)?;
        Ok(text)
    }

    fn checked_path(&self, path: &str) -> Checked<PathBuf> {
        self.check_safe(path)?;
        let mut full = self.path.clone();
        for segment in path.split('/') {
            full.push(segment);
            self.demand(!full.is_symlink(), "PATH_SYMLINK", path)?;
        }
        let resolved = full
            .canonicalize()
            .map_err(|cause| unreadable(path, &cause))?;
        self.demand(resolved.starts_with(&self.path), "PATH_ESCAPE", path)?;
        self.demand(resolved.is_file(), "PATH_NOT_REGULAR_FILE", path)?;
        Ok(full)
    }
}

pub(crate) fn parse(path: &str, text: &str) -> Checked<Value> {
    serde_json::from_str(text).map_err(|cause| Refused(format!("{path} is not JSON: {cause}")))
}

fn unreadable(path: impl Display, cause: &std::io::Error) -> Refused {
    Refused(format!("cannot read {path}: {cause}"))
}

impl From<serde_json::Error> for Refused {
    fn from(cause: serde_json::Error) -> Self {
        Self(cause.to_string())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Earlier rules hide these from the command line, unless files change while it runs.
    #[test]
    fn a_read_refuses_each_way_out_of_the_root() {
        let scratch = plumbline::suite::Scratch::new().unwrap();
        let inside = scratch.path().join("root");
        fs::create_dir_all(inside.join("folder.json")).unwrap();
        fs::write(scratch.path().join("outside.json"), "{}").unwrap();
        std::os::unix::fs::symlink(scratch.path(), inside.join("link")).unwrap();
        let root = Root::open(&inside, "").unwrap();
        for (path, code) in [
            ("../outside.json", "PATH_INVALID"),
            ("/outside.json", "PATH_INVALID"),
            ("a\\b.json", "PATH_INVALID"),
            ("link/outside.json", "PATH_SYMLINK"),
            ("folder.json", "PATH_NOT_REGULAR_FILE"),
        ] {
            assert_eq!(root.read(path).unwrap_err().0, format!("{code}: {path}"));
        }
    }
}
