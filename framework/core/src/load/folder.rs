//! Reads every file of a suite's folder.

use std::fs;
use std::path::Path;

use memchr::memmem;

use super::manifest;
use crate::base::names::{check_path, is_litter};
use crate::base::{Error, Result, disk, limits};
use crate::model::{DEFINITION, Files};

pub(super) fn read(root: &Path) -> Result<Files> {
    // Checked first, so that a wrong path never starts a walk of some huge folder.
    if root.join(DEFINITION).symlink_metadata().is_err() {
        let help = if root.ends_with(DEFINITION) {
            "name the folder, not the file in it"
        } else {
            "name a folder that holds suite.json, or create one with `plumbline new suite NAME`"
        };
        return Err(Error::new("no suite.json here", help).at(root.display()));
    }
    let mut files = Files::new(root);
    let manifest = disk::read(&root.join(manifest::FILE)).unwrap_or_default();
    walk(&mut files, "", &manifest, &mut 0)?;
    Ok(files)
}

fn walk(files: &mut Files, prefix: &str, manifest: &[u8], total: &mut usize) -> Result<()> {
    let folder = files.root().join(prefix);
    let unreadable = |cause| Error::io("list", &folder, &cause);
    if prefix.matches('/').count() > limits::FOLDER_DEPTH {
        let message = format!("folders nest past the limit of {}", limits::FOLDER_DEPTH);
        return Err(Error::new(message, "flatten them").at(folder.display()));
    }
    for entry in fs::read_dir(&folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let refuse =
            |message: &str, help: &str| Err(Error::new(message, help).at(entry.path().display()));
        let Ok(name) = entry.file_name().into_string() else {
            return refuse("the name is not UTF-8", "rename it");
        };
        let path = format!("{prefix}{name}");
        let is_listed = |end| memmem::find(manifest, format!("\"{path}{end}").as_bytes()).is_some();
        let is_pinned = || is_listed('"') || is_listed('/');
        // The suite may be the root of its own repository.
        if path == ".git" || is_litter(&name) && !is_pinned() {
            continue;
        }
        check_path(&path).map_err(|fault| fault.at(entry.path().display()))?;
        let kind = entry.file_type().map_err(unreadable)?;
        if kind.is_symlink() {
            let help = "replace the link with a copy of what it points to";
            return refuse("a suite may hold no symlink", help);
        } else if kind.is_dir() {
            walk(files, &format!("{path}/"), manifest, total)?;
        } else {
            let content = disk::read(&entry.path())?;
            *total += content.len();
            if *total > limits::SUITE_BYTES {
                let limit = limits::in_mib(limits::SUITE_BYTES);
                let message = format!("the suite is past the limit of {limit}");
                return refuse(&message, "split the suite");
            }
            files.insert(path, content);
        }
    }
    Ok(())
}
