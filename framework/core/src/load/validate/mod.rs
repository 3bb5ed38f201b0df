//! The rules that a suite must meet to load at all: closed vocabularies, and keys that fit their
//! seam.

mod definition;
mod expect;
mod steps;

use std::collections::{BTreeSet, HashSet};

use super::cases::is_case_file;
use crate::base::names::check_path;
use crate::base::{Error, escape, limits};
use crate::model::{
    Bytes, COMPARISONS, Case, Commit, DIR_SYMBOL, Definition, Files, GATE, Seam, Symbols,
};
pub(super) use definition::definition;
pub(super) use expect::of_response;

/// An error, and the string in the file whose line it belongs to.
pub(crate) struct Fault {
    pub token: String,
    pub error: Error,
}

type Checked = Result<(), Fault>;

fn at(token: &str) -> impl FnOnce(Error) -> Fault {
    move |error| Fault {
        token: token.to_owned(),
        error,
    }
}

fn refuse(token: &str, message: impl Into<String>, help: impl Into<String>) -> Checked {
    Err(at(token)(Error::new(message, help)))
}

pub(super) fn check_id(what: &str, id: &str) -> Checked {
    let most = limits::ID_BYTES;
    if id.is_empty() || id.len() > most || id.trim() != id || id.contains(char::is_control) {
        let shown = escape::shorten(id, 80);
        let message = format!("invalid {what} id `{}`", shown.escape_debug());
        let help =
            format!("use 1 to {most} bytes, with no control character and no space at either end");
        return refuse(id, message, help);
    }
    Ok(())
}

fn check_ids<'a>(what: &str, ids: impl IntoIterator<Item = &'a String>) -> Checked {
    let mut seen = HashSet::new();
    for id in ids {
        check_id(what, id)?;
        if !seen.insert(id) {
            let message = format!("duplicate {what} `{id}`");
            return refuse(id, message, "rename or remove one of the two");
        }
    }
    Ok(())
}

fn check_member(what: &str, name: &String, vocabulary: &[String]) -> Checked {
    if vocabulary.is_empty() || vocabulary.contains(name) {
        return Ok(());
    }
    Err(at(name)(Error::unknown(what, name, vocabulary)))
}

fn check_pointer(pointer: &str) -> Checked {
    if pointer.is_empty() || pointer.starts_with('/') {
        return Ok(());
    }
    let message = format!("`{pointer}` is not a JSON Pointer");
    refuse(pointer, message, format!("write `/{pointer}`"))
}

fn check_comparison(name: &str, definition: &Definition) -> Checked {
    if COMPARISONS.contains(&name) || definition.comparisons.contains_key(name) {
        return Ok(());
    }
    let own = definition.comparisons.keys().map(String::as_str);
    let known = COMPARISONS.into_iter().chain(own);
    Err(at(name)(Error::unknown("comparison", name, known)))
}

/// Checks a case, and rewrites its shorthands so that the rest of Plumbline meets one spelling.
pub(super) fn case(case: &mut Case, definition: &Definition, files: &Files) -> Checked {
    check_id("case", &case.id)?;
    if case.id == GATE {
        let message = "the id `gate` is the name of each binding's closing trial";
        return refuse(&case.id, message, "choose another id");
    }
    case.normalise();
    if case.input_hex.is_some() {
        let message = "both `input` and `input_hex` are given";
        return refuse("input", message, "keep one of them");
    }
    if case.clauses.is_empty() {
        let message = format!("case `{}` cites no clause", case.id);
        return refuse("clauses", message, "list the clause that it tests");
    }
    for id in &*case.clauses {
        definition.known_clause(id).map_err(at(id))?;
    }
    for id in &case.requires {
        definition.known_capability(id).map_err(at(id))?;
    }
    let limits = || definition.limits.iter().map(|limit| &limit.id);
    if let Some(probe) = &case.limit
        && !limits().any(|id| *id == probe.id)
    {
        return Err(at(&probe.id)(Error::unknown("limit", &probe.id, limits())));
    }
    if let Some(kind) = &case.kind {
        check_member("kind", kind, &definition.kinds)?;
    }
    request(case)?;
    history(case)?;
    for operation in case.operations() {
        check_member("operation", operation, &definition.operations)?;
    }
    for operation in case.operations() {
        check_id("operation", operation)?;
    }
    for tag in &case.tags {
        check_id("tag", tag)?;
    }
    spellings(case, files)?;
    expect::of_case(case, definition, files)
}

fn misplaced(seam: Seam, keys: &[(&str, bool, &[Seam])]) -> Checked {
    for (key, is_present, seams) in keys {
        if *is_present && !seams.contains(&seam) {
            let message = format!("`{key}` means nothing to the {seam} seam");
            let help = format!("remove it, or make this a {} case", seams[0]);
            return refuse(key, message, help);
        }
    }
    Ok(())
}

fn request(case: &Case) -> Checked {
    use Seam::{Call, Codec, Http, Identifier, Runner, Service};
    let take_input = [Codec, Identifier, Runner, Service, Call];
    let keys: &[(&str, bool, &[Seam])] = &[
        ("kind", case.kind.is_some(), &[Identifier]),
        ("args", !case.args.is_empty(), &[Runner]),
        ("files", !case.files.is_empty(), &[Runner]),
        ("git", case.git.is_some(), &[Runner]),
        ("requests", !case.requests.is_empty(), &[Http]),
        ("operation", case.operation.is_some(), &[Call]),
        ("params", case.params.is_some(), &[Call]),
        ("steps", !case.steps.is_empty(), &[Call]),
        ("input", case.input.is_some(), &take_input),
    ];
    misplaced(case.seam, keys)?;
    let is_unrun = case.unavailable.is_some() || case.disabled.is_some();
    let missing = match case.seam {
        Identifier if case.kind.is_none() => Some("kind"),
        Http if case.requests.is_empty() => Some("requests"),
        _ if case.check.is_some() || is_unrun => None,
        Call if case.operations().next().is_none() => Some("operation"),
        Codec | Identifier if case.input.is_none() => Some("input"),
        Service => Some("check"),
        _ => None,
    };
    if let Some(key) = missing {
        let message = format!("case `{}` lacks `{key}`", case.id);
        return refuse(&case.id, message, format!("a {} case needs one", case.seam));
    }
    let has_call = case.operation.is_some() || case.params.is_some() || case.input.is_some();
    if !case.steps.is_empty() && (has_call || case.check.is_some()) {
        let message = "`steps` has an operation or a check beside it";
        return refuse("steps", message, "make that one a step too");
    }
    steps::check(case)?;
    let mut reasons = case.unavailable.iter().chain(&case.disabled);
    if reasons.any(|reason| reason.trim().is_empty()) {
        let message = "`unavailable` or `disabled` gives no reason";
        return refuse(&case.id, message, "say why the case is not run");
    }
    Ok(())
}

fn history(case: &Case) -> Checked {
    let commits = case.git.as_ref().map_or(&[][..], |git| &git.commits);
    if case.git.is_some() && commits.is_empty() {
        let help = "add one, or remove `git`";
        return refuse("commits", "the history has no commit", help);
    }
    check_ids("commit", commits.iter().map(|commit| &commit.name))?;
    let committed = commits.iter().flat_map(|commit| commit.files.keys());
    for path in case.files.keys().chain(committed) {
        check_path(path).map_err(at(path))?;
    }
    work_tree(case, commits)
}

/// Follows the files through the history, so that no case fails only when it is built.
fn work_tree(case: &Case, commits: &[Commit]) -> Checked {
    let mut present = BTreeSet::new();
    for commit in commits {
        for (path, content) in &commit.files {
            if content.is_some() {
                add_file(path, &mut present)?;
            } else if !present.remove(path.as_str()) {
                let message = format!("`{path}` is deleted, but no earlier commit has it");
                return refuse(path, message, "correct the path");
            }
        }
    }
    for path in case.files.keys() {
        add_file(path, &mut present)?;
    }
    Ok(())
}

fn add_file<'a>(path: &'a str, present: &mut BTreeSet<&'a str>) -> Checked {
    let folder = format!("{path}/");
    let next = present.range(folder.as_str()..).next();
    let is_folder = next.is_some_and(|other| other.starts_with(&folder));
    let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
    if is_folder || parents.any(|parent| present.contains(parent)) {
        let message = format!("`{path}` makes one name both a file and a folder");
        return refuse(path, message, "rename one of the two");
    }
    present.insert(path);
    Ok(())
}

fn check_file(leaf: &Bytes, files: &Files) -> Checked {
    match leaf {
        Bytes::File(path) if files.get(path).is_none() || is_case_file(path) => {
            check_path(path).map_err(at(path))?;
            let paths = files.iter().map(|(path, _)| path);
            let inputs = paths.filter(|path| !is_case_file(path));
            Err(at(path)(Error::unknown("file", path, inputs)))
        }
        _ => Ok(()),
    }
}

fn spellings(case: &Case, files: &Files) -> Checked {
    let is_runner = case.seam == Seam::Runner;
    let commits = case.git.as_ref().map_or(&[][..], |git| &git.commits);
    let names = || commits.iter().map(|commit| commit.name.as_str());
    let built = || names().chain(is_runner.then_some(DIR_SYMBOL));
    let sent = case.sent_bytes().map(|bytes| (bytes, false));
    // A runner may report further symbols, but only once it has answered.
    let expected = case.expected_bytes().map(|bytes| (bytes, is_runner));
    let mut total = 0;
    for (bytes, any_symbol) in sent.chain(expected) {
        for leaf in bytes.leaves() {
            check_file(leaf, files)?;
            if let Bytes::Symbol(name) = leaf
                && !any_symbol
                && !built().any(|known| known == name)
            {
                return Err(at(name)(Error::unknown("symbol", name, built())));
            }
        }
        let size = bytes.size(files);
        if size > limits::VALUE_BYTES {
            let limit = limits::in_mib(limits::VALUE_BYTES);
            let message = format!("case `{}` has a value past the limit of {limit}", case.id);
            return refuse(&case.id, message, "make it smaller");
        }
        total += size;
    }
    if total > limits::CASE_BYTES {
        let limit = limits::in_mib(limits::CASE_BYTES);
        let message = format!("case `{}` is in all past the limit of {limit}", case.id);
        return refuse(&case.id, message, "make it smaller, or split it");
    }
    let symbols = Symbols::new();
    for argument in &case.args {
        if let Ok(argument) = argument.resolve(files, &symbols)
            && (argument.contains(&0) || str::from_utf8(&argument).is_err())
        {
            let message = "an argument holds a NUL, or is not UTF-8";
            return refuse("args", message, "pass such bytes in `input` or a file");
        }
    }
    Ok(())
}
