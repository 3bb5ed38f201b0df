//! The store on disk.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::model::Store;

pub(crate) struct StateFile {
    path: PathBuf,
    /// What the file holds now.
    saved: Vec<u8>,
}

impl StateFile {
    /// Loads the file, or creates it, so that a bad path is reported at the start and not on the first write.
    pub fn open(path: &Path) -> io::Result<(StateFile, Store)> {
        let load = || {
            let (saved, mut store) = match fs::read(path) {
                Ok(bytes) if !bytes.is_empty() => {
                    serde_json::from_slice(&bytes).map(|store| (bytes, store))?
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => (Vec::new(), Store::default()),
            };
            store.log.recover_subjects();
            let mut file = StateFile {
                path: path.into(),
                saved,
            };
            file.commit(&mut store)?;
            Ok((file, store))
        };
        load().map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot use {} as a state file: {error}", path.display()),
            )
        })
    }

    /// Saves the store if it has changed. If that fails, the change is undone, so that nothing is served which a
    /// restart would lose.
    pub fn commit(&mut self, store: &mut Store) -> io::Result<()> {
        let bytes = serde_json::to_vec(store)?;
        if bytes == self.saved {
            return Ok(());
        }
        if let Err(error) = replace(&self.path, &bytes) {
            if let Ok(earlier) = serde_json::from_slice(&self.saved) {
                *store = earlier;
            }
            return Err(error);
        }
        self.saved = bytes;
        Ok(())
    }
}

/// After a crash at any point, the file holds either its old content or the new.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = path.as_os_str().to_owned();
    temporary.push(".tmp");
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true);
    // It holds the logs of private monitors.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(&temporary)?;
    file.write_all(bytes)?;
    file.sync_data()?;
    drop(file);
    fs::rename(&temporary, path)?;
    // Syncing the folder makes the rename durable too, but not every platform can open one.
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
