//! `plumbline fetch`, the only command that fetches a corpus.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use plumbline::Error;
use plumbline::driver::{CORPUS_OPTION, Need};
use plumbline::io::Output;
use plumbline::suite::{LoadedSuite, Options};
use plumbline::text::{count, line};

use crate::catalog::Catalog;

pub fn fetch(catalog: &Catalog, name: &str, from: Option<&str>) -> Result<()> {
    let suite = catalog.load_for(Need::Definition, name, &Options::new())?;
    let corpus = &suite.definition().corpus();
    let Some((repository, revision)) = corpus.repository.as_deref().zip(corpus.revision.as_deref())
    else {
        let help =
            "a suite that imports a corpus gives its `repository` and `revision` under `corpus`";
        return Err(Error::new(format!("`{name}` has nothing to fetch"), help).into());
    };
    let homeless = || {
        Error::new(
            "there is no folder for the cache",
            "name one in PLUMBLINE_CACHE",
        )
    };
    let cached = plumbline::driver::cached_corpus(suite.definition()).ok_or_else(homeless)?;
    let load = |root: &Path| {
        catalog.load(
            name,
            &[(CORPUS_OPTION.to_owned(), root.display().to_string())].into(),
        )
    };
    if let Some(suite) = load(&cached).ok().filter(LoadedSuite::has_pinned_corpus) {
        say!(
            "{} are already in {}",
            count(suite.cases().len(), "case"),
            cached.display()
        );
        return Ok(());
    }

    // Beside its place, so that one rename puts a whole corpus there.
    let cache = cached.parent().unwrap_or(Path::new("."));
    let draft = std::fs::create_dir_all(cache).and_then(|()| tempfile::tempdir_in(cache));
    let draft = draft.with_context(|| format!("cannot write in {}", cache.display()))?;
    let url = from.unwrap_or(repository);
    let has_revision = check_out(draft.path(), url, revision)?;
    let fetched = load(draft.path())?;
    // A mirror may have the same files under another commit.
    if !has_revision && !fetched.has_pinned_corpus() {
        let help =
            "fetch from one that has; to run another revision, clone it and give --corpus DIR";
        return Err(Error::new(
            format!("it has neither the revision {revision} nor its files"),
            help,
        )
        .at(url)
        .into());
    }
    if cached.exists() {
        std::fs::remove_dir_all(&cached)
            .with_context(|| format!("cannot replace {}", cached.display()))?;
    }
    std::fs::rename(draft.path(), &cached)
        .with_context(|| format!("cannot write {}", cached.display()))?;
    say!(
        "fetched {} of {} into {}",
        count(fetched.cases().len(), "case"),
        line(url),
        cached.display()
    );
    Ok(())
}

/// Checks out the revision and says so, or else the repository's head.
fn check_out(folder: &Path, url: &str, revision: &str) -> Result<bool, Error> {
    // Git starts in the folder, where a relative path would mean something else.
    let local = std::path::absolute(url).ok().filter(|path| path.exists());
    let source = local.map_or_else(|| url.to_owned(), |path| path.display().to_string());
    let git = |arguments: &[&str]| git(folder, arguments).map_err(|fault| fault.at(url));
    git(&["init", "--quiet", "--template="])?;
    // The digest is of the bytes as they were committed.
    let attributes = Output::new(&folder.join(".git/info/attributes"))?;
    attributes.write_verbatim(b"* -text -filter -ident -working-tree-encoding\n")?;
    let check_out = |commit| git(&["checkout", "--quiet", "--detach", commit, "--"]);
    if git(&["fetch", "--quiet", "--depth=1", "--", &source, revision]).is_ok() {
        return check_out("FETCH_HEAD").map(|()| true);
    }
    // Not every server hands out a commit by its id.
    git(&[
        "fetch",
        "--quiet",
        "--",
        &source,
        "HEAD",
        "+refs/heads/*:refs/remotes/origin/*",
    ])?;
    match !revision.starts_with('-') && check_out(revision).is_ok() {
        true => Ok(true),
        false => check_out("FETCH_HEAD").map(|()| false),
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<(), Error> {
    let mut command = Command::new("git");
    // Set inside a Git hook, these would aim it at the user's own repository.
    plumbline::driver::GIT_LOCATIONS
        .iter()
        .for_each(|variable| _ = command.env_remove(variable));
    let output = command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|cause| {
        Error::new(
            format!("cannot start git: {cause}"),
            "install it; or get the corpus another way, and give --corpus DIR",
        )
    })?;
    let complaint = format!(
        "git {} failed\n{}",
        arguments[0],
        String::from_utf8_lossy(&output.stderr).trim()
    );
    output.status.success().then_some(()).ok_or_else(|| {
        Error::new(
            complaint,
            "check the URL and the network; --from names a mirror",
        )
    })
}
