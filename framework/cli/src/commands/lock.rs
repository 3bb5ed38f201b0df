//! `plumbline lock`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plumbline::report::{UNSURE, paint};
use plumbline::suite::Options;
use plumbline::text::{count, line};

use crate::bundle::Bundle;
use crate::catalog::Catalog;

/// Where a repository with a root manifest keeps its suites.
const VECTORS: &str = "vectors";

pub fn lock(catalog: &Catalog, dir: &Path, options: &Options) -> Result<()> {
    let (root, folders) = match Bundle::find(dir) {
        Some(_) => (Some(dir.to_owned()), bundled_folders(dir)?),
        None => (root_above(dir), vec![dir.to_owned()]),
    };
    let mut bundle = root.as_deref().and_then(Bundle::find);
    for folder in folders {
        let locked = plumbline_workshop::lock(&folder, catalog.scripts(), options)?;
        locked
            .warnings
            .iter()
            .for_each(|warning| say!("{} {}", paint(UNSURE, "warning:"), line(warning)));
        if !locked.removed.is_empty() {
            say!(
                "{} these cases are gone, and baselines that list them will fail: {}",
                paint(UNSURE, "warning:"),
                line(&locked.removed.join(", "))
            );
        }
        say!(
            "locked {} {}: {}, digest {}",
            locked.name,
            line(&locked.version),
            if locked.cases == 0 {
                "its mapping".to_owned()
            } else {
                count(locked.cases, "case")
            },
            locked.whole_digest
        );
        bundle.iter_mut().for_each(|bundle| bundle.pin(&locked));
    }
    Ok(bundle
        .zip(root)
        .map_or(Ok(()), |(bundle, root)| bundle.write(&root))?)
}

fn bundled_folders(root: &Path) -> Result<Vec<PathBuf>> {
    let vectors = root.join(VECTORS);
    let entries = vectors
        .read_dir()
        .with_context(|| format!("cannot list {}", vectors.display()))?;
    let mut folders: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    folders.sort();
    Ok(folders)
}

fn root_above(dir: &Path) -> Option<PathBuf> {
    let dir = dir.canonicalize().ok()?;
    dir.parent()
        .filter(|parent| parent.ends_with(VECTORS))?
        .parent()
        .map(Path::to_owned)
}
