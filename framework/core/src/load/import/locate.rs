//! Finds a suite's corpus.

use std::env;
use std::path::{Path, PathBuf};

use crate::base::escape::shell_word;
use crate::base::{Error, Result, sha256_hex};
use crate::model::Definition;

/// The one that the user named, or the suite's own folder for it, or the one that `fetch` stored.
pub(crate) fn locate(
    named: Option<&str>,
    definition: &Definition,
    folder: Option<&Path>,
) -> Result<PathBuf> {
    let suite = folder
        .unwrap_or(Path::new(&definition.name))
        .to_string_lossy();
    let repository = definition.corpus.repository.as_ref();
    let fetch = repository.map(|_| format!("plumbline fetch {}", shell_word(&suite)));
    let beside = || Some(folder?.join(definition.corpus.folder.as_ref()?));
    let fetched = || cached_corpus(definition).filter(|cached| cached.is_dir());
    if let Some(root) = named.map(PathBuf::from).or_else(beside).or_else(fetched) {
        let is_empty = root
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
        return if root.exists() && !is_empty {
            Ok(root)
        } else {
            Err(absent(&root, definition, fetch))
        };
    }
    let mut help = "name a copy with --corpus DIR, or with `corpus` in the binding".to_owned();
    if let Some(fetch) = fetch {
        help = format!("run `{fetch}`, or {help}");
    }
    let message = format!("the corpus of `{}` is not here", definition.name);
    Err(Error::new(message, help))
}

/// Says the one command that puts the corpus there.
fn absent(root: &Path, definition: &Definition, fetch: Option<String>) -> Error {
    let state = if root.exists() {
        "the folder is empty"
    } else {
        "there is no such folder"
    };
    let message = format!("the corpus of `{}` is not here: {state}", definition.name);
    let place = root.to_string_lossy();
    let place = shell_word(&place);
    let help = match fetch {
        _ if is_in_submodule(root) => "run `git submodule update --init`".to_owned(),
        Some(fetch) => format!("run `{fetch} --into {place}`, or correct the path"),
        None => "name the root of upstream's repository".to_owned(),
    };
    Error::new(message, help).at(root.display())
}

fn is_in_submodule(root: &Path) -> bool {
    let root = std::path::absolute(root).unwrap_or_default();
    root.ancestors().any(|above| {
        let modules = std::fs::read_to_string(above.join(".gitmodules")).unwrap_or_default();
        let mut settings = modules.lines().filter_map(|line| line.split_once('='));
        settings
            .any(|(key, path)| key.trim() == "path" && root.starts_with(above.join(path.trim())))
    })
}

/// Where `fetch` keeps the pinned revision of a suite's corpus.
pub fn cached_corpus(definition: &Definition) -> Option<PathBuf> {
    let variable = |name| {
        let value = env::var_os(name)?;
        (!value.is_empty()).then(|| PathBuf::from(value))
    };
    let general = || {
        variable("XDG_CACHE_HOME")
            .or(variable("LOCALAPPDATA"))
            .or_else(|| Some(env::home_dir()?.join(".cache")))
    };
    let cache = variable("PLUMBLINE_CACHE").or_else(|| Some(general()?.join("plumbline")))?;
    let repository = definition.corpus.repository.as_ref()?;
    let revision = definition.corpus.revision.as_ref()?;
    let pin = sha256_hex(format!("{repository}\n{revision}"));
    let name = format!("{}-{}", definition.name, &pin[..16]);
    Some(cache.join("corpora").join(name))
}
