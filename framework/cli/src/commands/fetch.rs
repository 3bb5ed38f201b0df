//! `plumbline fetch`, the only command that fetches a corpus.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use plumbline::Error;
use plumbline::driver::{CORPUS_OPTION, GIT_LOCATIONS, Need, cached_corpus, run_to_end};
use plumbline::io::{Output, lock_folder};
use plumbline::suite::{LoadedSuite, Options, Scratch};
use plumbline::text::{count, line};

use crate::catalog::Catalog;

pub fn fetch(
    catalog: &Catalog,
    name: &str,
    from: Option<&str>,
    into: Option<PathBuf>,
) -> Result<()> {
    let suite = catalog.load_for(Need::Definition, name, &Options::new())?;
    let corpus = suite.definition().corpus();
    let (Some(repository), Some(revision)) = (&corpus.repository, &corpus.revision) else {
        let help =
            "a suite that imports a corpus gives its `repository` and `revision` under `corpus`";
        return Err(Error::new(format!("`{name}` has nothing to fetch"), help).into());
    };
    let is_copy = into.is_some();
    let into = into.map(std::path::absolute).transpose()?;
    let Some(cached) = into.or_else(|| cached_corpus(suite.definition())) else {
        let help = "name one in PLUMBLINE_CACHE";
        return Err(Error::new("there is no folder for the cache", help).into());
    };
    let place = cached.display();
    // Another fetch may be filling the same place.
    let _lock = lock_folder(&cached)?;
    let load = |root: &Path| {
        let options = [(CORPUS_OPTION.to_owned(), root.display().to_string())];
        catalog.load(name, &options.into())
    };
    if let Some(suite) = load(&cached).ok().filter(LoadedSuite::has_pinned_corpus) {
        let cases = count(suite.cases().len(), "case");
        say!("{cases} are already in {place}");
        return Ok(());
    }

    let is_empty = |folder: &Path| {
        folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none())
    };
    if is_copy && cached.exists() && !is_empty(&cached) {
        let fault = Error::new(
            "something else is there already",
            "remove it, or name another folder",
        );
        return Err(fault.at(place).into());
    }

    // The checkout is made beside its place, so that one rename puts a whole corpus there.
    let cache = cached.parent().unwrap_or(Path::new("."));
    let draft = fs::create_dir_all(cache).and_then(|()| Scratch::within(cache));
    let draft = draft.with_context(|| format!("cannot write in {}", cache.display()))?;
    let url = from.unwrap_or(repository);
    let has_revision = check_out(draft.path(), url, revision)?;
    let fetched = load(draft.path())?;
    // A mirror may have the same files under another commit.
    if !has_revision && !fetched.has_pinned_corpus() {
        let help =
            "fetch from one that has; to run another revision, clone it and give --corpus DIR";
        let message = format!("it has neither the revision {revision} nor its files");
        return Err(Error::new(message, help).at(url).into());
    }
    if is_copy {
        // Git would take a folder that has this for a submodule, and convert the files' line endings.
        fs::remove_dir_all(draft.path().join(".git"))?;
        let attributes = draft.path().join(".gitattributes");
        Output::new(&attributes)?.write_verbatim(b"* -text\n")?;
    }
    if cached.exists() {
        fs::remove_dir_all(&cached).with_context(|| format!("cannot replace {place}"))?;
    }
    fs::rename(draft.path(), &cached).with_context(|| format!("cannot write {place}"))?;
    let cases = count(fetched.cases().len(), "case");
    say!("fetched {cases} of {} into {place}", line(url));
    // A suite that was locked before it had its corpus pins no case yet, so no run could be green.
    match fetched.folder().filter(|_| !fetched.pins_imported_cases()) {
        Some(folder) => super::lock::lock(
            catalog,
            folder,
            &[(CORPUS_OPTION.to_owned(), place.to_string())].into(),
        ),
        None => Ok(()),
    }
}

/// Checks out the revision, or else the repository's head. Gives whether it was the revision.
fn check_out(folder: &Path, url: &str, revision: &str) -> Result<bool, Error> {
    // Git starts in the folder, where a relative path would mean something else.
    let local = std::path::absolute(url).ok().filter(|path| path.exists());
    let source = local.map_or_else(|| url.to_owned(), |path| path.display().to_string());
    let git = |arguments: &[&str]| git(folder, arguments).map_err(|fault| fault.at(url));
    let format = match revision.len() {
        64 => "--object-format=sha256",
        _ => "--object-format=sha1",
    };
    git(&["init", "--quiet", "--template=", format])?;
    // The digest is of the bytes as they were committed.
    let attributes = Output::new(&folder.join(".git/info/attributes"))?;
    attributes.write_verbatim(b"* -text -filter -ident -working-tree-encoding\n")?;
    let check_out = |commit| git(&["checkout", "--quiet", "--detach", commit, "--"]);
    if git(&["fetch", "--quiet", "--depth=1", "--", &source, revision]).is_ok() {
        return check_out("FETCH_HEAD").map(|_| true);
    }
    // Not every server hands out a commit by its id.
    let branches = "+refs/heads/*:refs/remotes/origin/*";
    git(&["fetch", "--quiet", "--", &source, "HEAD", branches])?;
    if !revision.starts_with('-') && check_out(revision).is_ok() {
        return Ok(true);
    }
    check_out("FETCH_HEAD").map(|_| false)
}

/// Gives what Git printed.
pub(super) fn git(folder: &Path, arguments: &[&str]) -> Result<String, Error> {
    let mut command = Command::new("git");
    // Set inside a Git hook, these would aim it at the user's own repository.
    for variable in GIT_LOCATIONS {
        command.env_remove(variable);
    }
    // The user's hooks and monitors are for their own work.
    command.args([
        "-c",
        "core.hooksPath=/dev/null",
        "-c",
        "core.fsmonitor=false",
    ]);
    // In a process group of its own, Git could not read a password from the terminal.
    command.env("GIT_TERMINAL_PROMPT", "0");
    command.args(arguments).current_dir(folder);
    let output = run_to_end(&mut command).map_err(|cause| {
        let help = "install it; or get the corpus another way, and give --corpus DIR";
        Error::new(format!("cannot start git: {cause}"), help)
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);

    let message = format!("git {} failed\n{}", arguments[0], complaint.trim());
    let help = "check the URL, the network and Git's credentials; --from names a mirror";
    Err(Error::new(message, help))
}
