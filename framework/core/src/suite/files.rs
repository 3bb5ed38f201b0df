//! A suite's files, read once from a folder or from the crate that embeds them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::{disk, limits};

/// Held in memory, so that the bytes which the manifest vouched for are the bytes that run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Files {
    /// What errors put before a path.
    root: PathBuf,
    contents: BTreeMap<String, Cow<'static, [u8]>>,
}

impl Files {
    pub fn embedded(name: &str, folder: &'static include_dir::Dir<'static>) -> Self {
        let mut files = Self { root: format!("<{name}>").into(), contents: BTreeMap::new() };
        let mut pending = vec![folder];
        while let Some(folder) = pending.pop() {
            pending.extend(folder.dirs());
            for file in folder.files() {
                files.contents.insert(file.path().to_string_lossy().replace('\\', "/"), file.contents().into());
            }
        }
        files
    }

    pub fn single(root: &Path, name: &str, content: Vec<u8>) -> Self {
        Self { root: root.to_owned(), contents: BTreeMap::from([(name.to_owned(), content.into())]) }
    }

    pub fn from_folder(root: &Path) -> Result<Self> {
        // Checked first, so that a wrong path never starts a walk of some huge folder.
        if root.join(super::DEFINITION).symlink_metadata().is_err() {
            let help = match root.ends_with(super::DEFINITION) {
                true => "name the folder, not the file in it",
                false => "name a folder that holds suite.json, or create one with `plumbline new suite NAME`",
            };
            return Err(Error::new("no suite.json here", help).at(root.display()));
        }
        let mut files = Self { root: root.to_owned(), contents: BTreeMap::new() };
        files.walk("", &mut 0)?;
        Ok(files)
    }

    fn walk(&mut self, prefix: &str, total: &mut usize) -> Result<()> {
        let folder = self.root.join(prefix);
        let unreadable = |cause| Error::io("list", &folder, &cause);
        if prefix.matches('/').count() > limits::FOLDER_DEPTH {
            return Err(Error::new(format!("folders nest past the limit of {}", limits::FOLDER_DEPTH), "flatten them")
                .at(folder.display()));
        }
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let refuse = |message: &str, help: &str| Err(Error::new(message, help).at(entry.path().display()));
            let Some(path) = entry.file_name().to_str().map(|name| format!("{prefix}{name}")) else {
                return refuse("the name is not UTF-8", "rename it");
            };
            // The suite may be the root of its own repository.
            if path == ".git" {
                continue;
            }
            check_path(&path).map_err(|fault| fault.at(entry.path().display()))?;
            let kind = entry.file_type().map_err(unreadable)?;
            if kind.is_symlink() {
                return refuse("a suite may hold no symlink", "replace the link with a copy of what it points to");
            } else if kind.is_dir() {
                self.walk(&format!("{path}/"), total)?;
            } else {
                let content = disk::read(&entry.path())?;
                *total += content.len();
                if *total > limits::SUITE_BYTES {
                    return refuse(
                        &format!("the suite is past the limit of {}", limits::in_mib(limits::SUITE_BYTES)),
                        "split the suite",
                    );
                }
                self.contents.insert(path, content.into());
            }
        }
        Ok(())
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.contents.get(path).map(AsRef::as_ref)
    }

    /// In order of path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.contents.iter().map(|(path, content)| (path.as_str(), content.as_ref()))
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.contents.retain(|path, _| keep(path));
    }

    /// How errors name a file.
    pub fn display(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }
}

/// Refuses a path that could leave its folder, or mean different things on different systems.
pub(crate) fn check_path(path: &str) -> Result<()> {
    let odd_segment =
        path.split('/').any(|segment| matches!(segment, "" | "." | "..") || segment.eq_ignore_ascii_case(".git"));
    if odd_segment || path.contains(|character: char| matches!(character, '\\' | ':') || character.is_control()) {
        let help = "use a relative path with `/`, and no `..`, `.`, `.git`, `:` or backslash";
        return Err(Error::new(format!("unsafe path `{path}`"), help));
    }
    Ok(())
}
