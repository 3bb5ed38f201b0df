//! `plumbline lock`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plumbline::suite::Options;
use plumbline::text::{count, line};
use plumbline_workshop::Locked;

use crate::bundle::Bundle;
use crate::catalog::Catalog;
use crate::output::say_warning;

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
        print(&locked);
        if let Some(bundle) = &mut bundle {
            bundle.pin(&locked);
        }
    }
    if let Some((bundle, root)) = bundle.zip(root) {
        bundle.write(&root)?;
    }
    Ok(())
}

fn print(locked: &Locked) {
    for warning in &locked.warnings {
        say_warning(&line(warning));
    }
    if !locked.removed.is_empty() {
        let warning = "these cases are gone, and baselines that list them will fail";
        say_warning(&format!("{warning}: {}", line(&locked.removed.join(", "))));
    }
    let pinned = match locked.cases {
        0 => "its mapping".to_owned(),
        cases => count(cases, "case"),
    };
    let title = format!("{} {}", locked.name, line(&locked.version));
    say!("locked {title}: {pinned}, digest {}", locked.whole_digest);
    for total in &locked.totals {
        say!("  {}", line(total));
    }
}

fn bundled_folders(root: &Path) -> Result<Vec<PathBuf>> {
    let vectors = root.join(VECTORS);
    let entries = vectors
        .read_dir()
        .with_context(|| format!("cannot list {}", vectors.display()))?;
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.retain(|path| path.is_dir());
    folders.sort();
    Ok(folders)
}

fn root_above(dir: &Path) -> Option<PathBuf> {
    let dir = dir.canonicalize().ok()?;
    let vectors = dir.parent().filter(|parent| parent.ends_with(VECTORS))?;
    vectors.parent().map(Path::to_owned)
}
