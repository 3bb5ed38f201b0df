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
    if let Some(root) = named.map(PathBuf::from).or_else(beside).or_else(fetched) {
        return Ok(root);
    }
    let mut help =
        "name a copy with --corpus DIR; under cargo test, with `corpus = \"DIR\"` in `bind!`"
            .to_owned();
    if definition.corpus.repository.is_some() {
        let suite = folder.unwrap_or(Path::new(&definition.name)).display();
        help = format!("run `plumbline fetch {suite}`, or {help}");
    }
    let message = format!("the corpus of `{}` is not here", definition.name);
    Err(Error::new(message, help))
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
