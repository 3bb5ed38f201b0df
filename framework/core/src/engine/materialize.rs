//! Builds what a case declares, and the request that each step sends.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};

use crate::base::Error;
use crate::base::escape::url_segment;
use crate::base::platform::Scratch;
use crate::model::placeholders::Captured;
use crate::model::{Bytes, Case, Contents, DIR_SYMBOL, History, Outline, Seam, Step, Symbols};
use crate::seams::http::HttpRequest;
use crate::seams::script::LoadedSuite;
use crate::seams::{Call, Job, Request};

/// The directory in which a runner works, with its files and its history. A case of any other seam
/// has none.
#[derive(Default)]
pub(super) struct Workplace {
    dir: Option<Scratch>,
    pub symbols: Symbols,
}

impl Workplace {
    pub fn build(case: &Case, suite: &Contents) -> anyhow::Result<Self> {
        if case.seam != Seam::Runner {
            return Ok(Self::default());
        }
        let dir = Scratch::new().context("cannot create a temporary directory")?;
        let mut symbols = Symbols::new();
        let path = dir.path().to_string_lossy().into_owned();
        symbols.insert(DIR_SYMBOL.to_owned(), path);
        if let Some(history) = &case.git {
            commit_all(history, dir.path(), suite, &mut symbols)?;
        }
        for (path, content) in &case.files {
            write_file(dir.path(), path, &resolve(content, suite, &symbols)?)?;
        }
        let dir = Some(dir);
        Ok(Self { dir, symbols })
    }

    /// The request of a runner case.
    pub fn job(&self, case: &Case, suite: &Contents) -> anyhow::Result<Option<Request<'static>>> {
        let Some(dir) = &self.dir else {
            return Ok(None);
        };
        let bytes = |bytes| resolve(bytes, suite, &self.symbols);
        let argument =
            |argument| String::from_utf8(bytes(argument)?).context("an argument is not UTF-8");
        Ok(Some(Request::Run(Box::new(Job {
            case: case.id.clone(),
            declared: case.declared.clone(),
            dir: dir.path().to_owned(),
            args: case.args.iter().map(argument).collect::<Result<_, _>>()?,
            input: match &case.input {
                Some(input) => bytes(input)?,
                None => Vec::new(),
            },
        }))))
    }
}

/// The request of a codec, an identifier or a call, whose input the loader has shown to need no
/// symbol.
pub(super) fn request<'a>(
    step: &'a Step,
    suite: &'a Contents,
    captured: &Captured,
    is_first: bool,
) -> Result<Request<'a>, Error> {
    static NO_SYMBOLS: Symbols = Symbols::new();
    let input = step.input.as_ref();
    let input = input.and_then(|input| input.resolve(&suite.files, &NO_SYMBOLS).ok());
    if let Some(operation) = &step.operation {
        let params = match &step.params {
            Some(params) => Some(captured.in_json(params)?.into_owned()),
            None => None,
        };
        let call = Call::new(operation, params, input.map(Cow::into_owned));
        return Ok(Request::Call(Box::new(call), is_first));
    }
    Ok(match &step.kind {
        Some(kind) => Request::Identify(kind.into(), input.unwrap_or_default()),
        None => Request::Canonicalize(input.unwrap_or_default()),
    })
}

/// What a case sends, if it is one request of a codec, an identifier or a call.
pub fn plain_request(case: &Case, suite: &LoadedSuite) -> Option<Request<'static>> {
    if !Outline::of(case, &suite.contents.files).is_plain() {
        return None;
    }
    let step = case.clone().into_step();
    let borrowed = request(&step, &suite.contents, Captured::NONE, true).ok()?;
    Some(match borrowed {
        Request::Call(call, is_first) => Request::Call(call, is_first),
        Request::Identify(kind, input) => {
            Request::Identify(kind.into_owned().into(), input.into_owned().into())
        }
        other => Request::Canonicalize(other.input().to_vec().into()),
    })
}

pub(super) fn http_request(
    step: &Step,
    base: &str,
    captured: &Captured,
) -> Result<HttpRequest, Error> {
    let written = step.path.as_deref().unwrap_or_default();
    // A path that is all one captured value, such as a `Location`, is already encoded.
    let whole = written
        .strip_prefix('/')
        .and_then(|rest| captured.whole(rest)?.parse::<String>().ok());
    let path = whole.filter(|location| location.starts_with('/'));
    let path = path.unwrap_or_else(|| captured.spelled_in(written, url_segment));
    let method = step.method.as_deref().unwrap_or_default();
    let mut request = HttpRequest::new(method, format!("{base}{path}"));
    request = match &step.body {
        Some(text) if text.is_string() => request.body(captured.in_text(&text.plain())),
        Some(json) => request
            .header("content-type", "application/json")
            .body(captured.in_json(json)?.as_str()),
        None => request,
    };
    for (name, value) in &step.headers {
        request = request.header(name, captured.in_text(value));
    }
    Ok(request)
}

fn resolve(bytes: &Bytes, suite: &Contents, symbols: &Symbols) -> anyhow::Result<Vec<u8>> {
    match bytes.resolve(&suite.files, symbols) {
        Ok(bytes) => Ok(bytes.into_owned()),
        Err(name) => Err(anyhow!("the symbol `{name}` is used before its commit")),
    }
}

pub(crate) fn write_file(root: &Path, path: &str, content: &[u8]) -> anyhow::Result<()> {
    let target = root.join(path);
    let failed = || format!("cannot write `{path}`");
    if let Some(folder) = target.parent() {
        fs::create_dir_all(folder).with_context(failed)?;
    }
    fs::write(&target, content).with_context(failed)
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
        let mut contents = Vec::new();
        for content in commit.files.values() {
            let resolved = content.as_ref().map(|bytes| resolve(bytes, suite, symbols));
            contents.push(resolved.transpose()?);
        }
        let paths = commit.files.keys().map(String::as_str);
        let changes = paths.zip(contents.iter().map(Option::as_deref));
        let id = repository.commit(&commit.name, changes)?;
        symbols.insert(commit.name.clone(), id);
    }
    Ok(())
}

#[cfg(not(feature = "git"))]
fn commit_all(_: &History, _: &Path, _: &Contents, _: &mut Symbols) -> anyhow::Result<()> {
    Err(anyhow!(
        "it declares a Git history; add features = [\"git\"] to the plumbline dependency"
    ))
}
