//! Finds a suite's corpus.

use std::env;
use std::path::{Path, PathBuf};

use crate::base::{Error, Result, sha256_hex};
use crate::model::Definition;

/// The one that the user named, or the suite's own folder for it, or the one that `fetch` stored.
pub(crate) fn locate(
    named: Option<&str>,
    definition: &Definition,
    folder: Option<&Path>,
) -> Result<PathBuf> {
    let beside = || Some(folder?.join(definition.corpus.folder.as_ref()?));
    let fetched = || cached_corpus(definition).filter(|cached| cached.is_dir());
    named.map(PathBuf::from).or_else(beside).or_else(fetched).ok_or_else(|| {
        let suite = folder.map_or_else(|| definition.name.clone(), |folder| folder.display().to_string());
        let fetch = definition.corpus.repository.as_ref().map(|_| format!("run `plumbline fetch {suite}`, or "));
        let help = "name a copy with --corpus DIR; under cargo test, with `corpus = \"DIR\"` in `bind!`";
        Error::new(format!("the corpus of `{}` is not here", definition.name), fetch.unwrap_or_default() + help)
    })
}

/// Where `fetch` keeps the pinned revision of a suite's corpus.
pub fn cached_corpus(definition: &Definition) -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let general = || {
        variable("XDG_CACHE_HOME")
            .or(variable("LOCALAPPDATA"))
            .or_else(|| Some(env::home_dir()?.join(".cache")))
    };
    let cache = variable("PLUMBLINE_CACHE").or_else(|| Some(general()?.join("plumbline")))?;
    let pin = sha256_hex(format!(
        "{}\n{}",
        definition.corpus.repository.as_ref()?,
        definition.corpus.revision.as_ref()?
    ));
    Some(
        cache
            .join("corpora")
            .join(format!("{}-{}", definition.name, &pin[..16])),
    )
}
