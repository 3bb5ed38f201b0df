//! Finds a work tree's Git directory, and refuses one that borrows objects or attributes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::failure::{OBJECT_UNAVAILABLE, Result, ensure};

pub(crate) struct Location {
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

impl Location {
    pub(crate) fn find(root: &Path) -> Result<Self> {
        let root = root.canonicalize().map_err(|_| OBJECT_UNAVAILABLE)?;
        let (git_dir, common_dir) = git_dirs(&root.join(".git")).ok_or(OBJECT_UNAVAILABLE)?;
        let stores = ["objects", "objects/info", "objects/pack"];
        ensure(
            !stores
                .iter()
                .any(|store| common_dir.join(store).is_symlink()),
            OBJECT_UNAVAILABLE,
        )?;
        ensure(
            !has_alternates(&common_dir),
            "unsupported-object-alternates",
        )?;
        ensure(
            !has_attributes(&common_dir),
            "unsupported-repository-attributes",
        )?;
        Ok(Self { root, git_dir })
    }
}

/// The work tree's own Git directory, and the one that holds its objects.
fn git_dirs(dot_git: &Path) -> Option<(PathBuf, PathBuf)> {
    let file_type = dot_git.symlink_metadata().ok()?.file_type();
    if file_type.is_dir() {
        return Some((dot_git.to_owned(), dot_git.to_owned()));
    }
    if !file_type.is_file() {
        return None;
    }
    // A gitfile could name any repository; only a linked work tree points back.
    let git_dir = follow(dot_git, "gitdir: ")?;
    let common_dir = follow(&git_dir.join("commondir"), "")?;
    (follow(&git_dir.join("gitdir"), "")? == dot_git).then_some((git_dir, common_dir))
}

fn follow(pointer: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(pointer).ok()?;
    let destination = text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']);
    pointer.parent()?.join(destination).canonicalize().ok()
}

fn has_alternates(common_dir: &Path) -> bool {
    env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").is_some_and(|list| !list.is_empty())
        || common_dir
            .join("objects/info/alternates")
            .symlink_metadata()
            .is_ok()
}

/// No option turns `info/attributes` off, and a rule in it could change the patch.
fn has_attributes(common_dir: &Path) -> bool {
    match fs::read(common_dir.join("info/attributes")) {
        Ok(rules) => rules
            .split(|&byte| byte == b'\n')
            .any(|line| !matches!(line.trim_ascii(), [] | [b'#', ..])),
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    }
}
