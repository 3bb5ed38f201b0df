//! Builds what a data case declares, and the request that carries it.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};

use crate::base::gathered;
use crate::base::platform::Scratch;
use crate::model::{Bytes, Case, Contents, DIR_SYMBOL, History, Seam, Symbols};
use crate::seams::{Call, Job, Request};

static NO_SYMBOLS: Symbols = Symbols::new();

/// A case's request, with the directory that must outlive it.
pub(crate) struct Built<'a> {
    pub request: Request<'a>,
    pub symbols: Symbols,
    _dir: Option<Scratch>,
}

pub(crate) fn build<'a>(case: &'a Case, suite: &'a Contents) -> anyhow::Result<Built<'a>> {
    if case.seam != Seam::Runner {
        return Ok(Built {
            request: plain_request(case, suite),
            symbols: Symbols::new(),
            _dir: None,
        });
    }
    let dir = Scratch::new().context("cannot create a temporary directory")?;
    let mut symbols: Symbols = gathered([(
        DIR_SYMBOL.to_owned(),
        dir.path().to_string_lossy().into_owned(),
    )]);
    if let Some(history) = &case.git {
        commit_all(history, dir.path(), suite, &mut symbols)?;
    }
    for (path, content) in &*case.files {
        write_file(dir.path(), path, &resolve(content, suite, &symbols)?)?;
    }
    let argument = |bytes| {
        String::from_utf8(resolve(bytes, suite, &symbols)?).context("an argument is not UTF-8")
    };
    let job = Job {
        case: case.id.clone(),
        declared: (*case.declared).clone(),
        dir: dir.path().to_owned(),
        args: case.args.iter().map(argument).collect::<Result<_, _>>()?,
        input: case
            .input
            .as_ref()
            .map_or(Ok(Vec::new()), |input| resolve(input, suite, &symbols))?,
    };
    Ok(Built {
        request: Request::Run(Box::new(job)),
        symbols,
        _dir: Some(dir),
    })
}

/// The request of a codec, identifier or call case, whose input the loader has shown to need no symbol.
pub(crate) fn plain_request<'a>(case: &'a Case, suite: &'a Contents) -> Request<'a> {
    let input = case
        .input
        .as_ref()
        .and_then(|input| input.resolve(&suite.files, &NO_SYMBOLS).ok())
        .unwrap_or_default();
    if let Some(operation) = &*case.operation {
        let call = Call::new(
            operation,
            (*case.params).clone(),
            case.input.as_ref().map(|_| input.into_owned()),
        );
        return Request::Call {
            call: Box::new(call),
            fresh: true,
        };
    }
    match &*case.kind {
        Some(kind) => Request::Identify {
            kind: Cow::Borrowed(kind),
            input,
        },
        None => Request::Canonicalize(input),
    }
}

fn resolve(bytes: &Bytes, suite: &Contents, symbols: &Symbols) -> anyhow::Result<Vec<u8>> {
    bytes
        .resolve(&suite.files, symbols)
        .map(Cow::into_owned)
        .map_err(|name| anyhow!("the symbol `{name}` is used before its commit"))
}

pub(crate) fn write_file(root: &Path, path: &str, content: &[u8]) -> anyhow::Result<()> {
    let target = root.join(path);
    target
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&target, content))
        .with_context(|| format!("cannot write `{path}`"))
}

#[cfg(feature = "git")]
fn commit_all(
    history: &History,
    dir: &Path,
    suite: &Contents,
    symbols: &mut Symbols,
) -> anyhow::Result<()> {
    let repository = super::git::Repository::init(dir, history.object_format)?;
    for commit in &history.commits {
        let contents = commit.files.values().map(|content| {
            content
                .as_ref()
                .map(|content| resolve(content, suite, symbols))
                .transpose()
        });
        let contents = contents.collect::<anyhow::Result<Vec<_>>>()?;
        let changes = commit
            .files
            .keys()
            .map(String::as_str)
            .zip(contents.iter().map(Option::as_deref));
        symbols.insert(
            commit.name.clone(),
            repository.commit(&commit.name, changes)?,
        );
    }
    Ok(())
}

#[cfg(not(feature = "git"))]
fn commit_all(_: &History, _: &Path, _: &Contents, _: &mut Symbols) -> anyhow::Result<()> {
    Err(anyhow!(
        "it declares a Git history; add features = [\"git\"] to the plumbline dependency"
    ))
}
