//! The rules that a suite must meet to load at all: closed vocabularies, and keys that fit their seam.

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
    if id.is_empty()
        || id.len() > limits::ID_BYTES
        || id.trim() != id
        || id.contains(char::is_control)
    {
        let help = format!(
            "use 1 to {} bytes, with no control character and no space at either end",
            limits::ID_BYTES
        );
        return refuse(
            id,
            format!(
                "invalid {what} id `{}`",
                escape::shorten(id, 80).escape_debug()
            ),
            help,
        );
    }
    Ok(())
}

fn check_ids<'a>(what: &str, ids: impl IntoIterator<Item = &'a String>) -> Checked {
    let mut seen = HashSet::new();
    for id in ids {
        check_id(what, id)?;
        if !seen.insert(id) {
            return refuse(
                id,
                format!("duplicate {what} `{id}`"),
                "rename or remove one of the two",
            );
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
    refuse(
        pointer,
        format!("`{pointer}` is not a JSON Pointer"),
        format!("write `/{pointer}`"),
    )
}

fn check_comparison(name: &str, definition: &Definition) -> Checked {
    let known = || {
        COMPARISONS
            .into_iter()
            .chain(definition.comparisons.keys().map(String::as_str))
    };
    if known().any(|known| known == name) {
        Ok(())
    } else {
        Err(at(name)(Error::unknown("comparison", name, known())))
    }
}

/// Checks a case, and rewrites its shorthands so that the rest of Plumbline meets one spelling.
pub(super) fn case(case: &mut Case, definition: &Definition, files: &Files) -> Checked {
    check_id("case", &case.id)?;
    if case.id == GATE {
        return refuse(
            &case.id,
            "the id `gate` is the name of each binding's closing trial",
            "choose another id",
        );
    }
    case.normalise();
    if case.input_hex.is_some() {
        return refuse(
            "input",
            "both `input` and `input_hex` are given",
            "keep one of them",
        );
    }
    if case.clauses.is_empty() {
        return refuse(
            "clauses",
            format!("case `{}` cites no clause", case.id),
            "list the clause that it tests",
        );
    }
    for id in &*case.clauses {
        definition.known_clause(id).map_err(at(id))?;
    }
    for id in &case.requires {
        definition.known_capability(id).map_err(at(id))?;
    }
    if let Some(probe) = case
        .limit
        .as_ref()
        .filter(|probe| !definition.limits.iter().any(|limit| limit.id == probe.id))
    {
        return Err(at(&probe.id)(Error::unknown(
            "limit",
            &probe.id,
            definition.limits.iter().map(|limit| &limit.id),
        )));
    }
    case.kind
        .iter()
        .try_for_each(|kind| check_member("kind", kind, &definition.kinds))?;
    request(case)?;
    case.operations()
        .try_for_each(|operation| check_member("operation", operation, &definition.operations))?;
    case.operations()
        .try_for_each(|operation| check_id("operation", operation))?;
    case.tags.iter().try_for_each(|tag| check_id("tag", tag))?;
    spellings(case, files)?;
    expect::of_case(case, definition, files)
}

fn misplaced(seam: Seam, keys: &[(&str, bool, &[Seam])]) -> Checked {
    match keys
        .iter()
        .find(|(_, present, seams)| *present && !seams.contains(&seam))
    {
        Some((key, _, seams)) => refuse(
            key,
            format!("`{key}` means nothing to the {seam} seam"),
            format!("remove it, or make this a {} case", seams[0]),
        ),
        None => Ok(()),
    }
}

fn request(case: &Case) -> Checked {
    use Seam::{Call, Codec, Http, Identifier, Runner, Service};
    misplaced(
        case.seam,
        &[
            ("kind", case.kind.is_some(), &[Identifier]),
            ("args", !case.args.is_empty(), &[Runner]),
            ("files", !case.files.is_empty(), &[Runner]),
            ("git", case.git.is_some(), &[Runner]),
            ("requests", !case.requests.is_empty(), &[Http]),
            ("operation", case.operation.is_some(), &[Call]),
            ("params", case.params.is_some(), &[Call]),
            ("steps", !case.steps.is_empty(), &[Call]),
            (
                "input",
                case.input.is_some(),
                &[Codec, Identifier, Runner, Service, Call],
            ),
        ],
    )?;
    let missing = match case.seam {
        Identifier if case.kind.is_none() => Some("kind"),
        Http if case.requests.is_empty() => Some("requests"),
        _ if case.check.is_some() || case.unavailable.is_some() || case.disabled.is_some() => None,
        Call if case.operations().next().is_none() => Some("operation"),
        Codec | Identifier if case.input.is_none() => Some("input"),
        Service => Some("check"),
        _ => None,
    };
    if let Some(key) = missing {
        return refuse(
            &case.id,
            format!("case `{}` lacks `{key}`", case.id),
            format!("a {} case needs one", case.seam),
        );
    }
    if !case.steps.is_empty()
        && (case.operation.is_some()
            || case.params.is_some()
            || case.input.is_some()
            || case.check.is_some())
    {
        return refuse(
            "steps",
            "`steps` has an operation or a check beside it",
            "make that one a step too",
        );
    }
    steps::check(case)?;
    if case
        .unavailable
        .iter()
        .chain(&case.disabled)
        .any(|reason| reason.trim().is_empty())
    {
        return refuse(
            &case.id,
            "`unavailable` or `disabled` gives no reason",
            "say why the case is not run",
        );
    }
    let commits = case.git.as_ref().map(|git| git.commits.as_slice());
    if commits.is_some_and(<[_]>::is_empty) {
        return refuse(
            "commits",
            "the history has no commit",
            "add one, or remove `git`",
        );
    }
    let commits = commits.unwrap_or_default();
    check_ids("commit", commits.iter().map(|commit| &commit.name))?;
    let mut paths = case
        .files
        .keys()
        .chain(commits.iter().flat_map(|commit| commit.files.keys()));
    paths.try_for_each(|path| check_path(path).map_err(at(path)))?;
    work_tree(case, commits)
}

/// Follows the files through the history, so that no case fails only when it is built.
fn work_tree(case: &Case, commits: &[Commit]) -> Checked {
    let committed = commits
        .iter()
        .flat_map(|commit| &commit.files)
        .map(|(path, content)| (path, content.is_some()));
    let mut present: BTreeSet<&str> = BTreeSet::new();
    for (path, written) in committed.chain(case.files.keys().map(|path| (path, true))) {
        if !written {
            if !present.remove(path.as_str()) {
                return refuse(
                    path,
                    format!("`{path}` is deleted, but no earlier commit has it"),
                    "correct the path",
                );
            }
            continue;
        }
        let folder = format!("{path}/");
        let below = present
            .range(folder.as_str()..)
            .next()
            .is_some_and(|other| other.starts_with(&folder));
        if below
            || path
                .match_indices('/')
                .any(|(end, _)| present.contains(&path[..end]))
        {
            return refuse(
                path,
                format!("`{path}` makes one name both a file and a folder"),
                "rename one of the two",
            );
        }
        present.insert(path);
    }
    Ok(())
}

fn check_file(leaf: &Bytes, files: &Files) -> Checked {
    match leaf {
        Bytes::File(path) if files.get(path).is_none() || is_case_file(path) => {
            check_path(path).map_err(at(path))?;
            let inputs = files
                .iter()
                .map(|(path, _)| path)
                .filter(|path| !is_case_file(path));
            Err(at(path)(Error::unknown("file", path, inputs)))
        }
        _ => Ok(()),
    }
}

fn spellings(case: &Case, files: &Files) -> Checked {
    let commits = || {
        case.git
            .iter()
            .flat_map(|git| &git.commits)
            .map(|commit| commit.name.as_str())
    };
    let built = || commits().chain((case.seam == Seam::Runner).then_some(DIR_SYMBOL));
    // A runner may report further symbols, but only once it has answered.
    let expected = case
        .expected_bytes()
        .map(|bytes| (bytes, case.seam == Seam::Runner));
    for (bytes, any_symbol) in case
        .sent_bytes()
        .map(|bytes| (bytes, false))
        .chain(expected)
    {
        for leaf in bytes.leaves() {
            check_file(leaf, files)?;
            if let Bytes::Symbol(name) = leaf
                && !any_symbol
                && !built().any(|known| known == name)
            {
                return Err(at(name)(Error::unknown("symbol", name, built())));
            }
        }
        if bytes.size(files) > limits::VALUE_BYTES {
            let message = format!(
                "case `{}` has a value past the limit of {}",
                case.id,
                limits::in_mib(limits::VALUE_BYTES)
            );
            return refuse(&case.id, message, "make it smaller");
        }
    }
    if case
        .sent_bytes()
        .chain(case.expected_bytes())
        .map(|bytes| bytes.size(files))
        .sum::<usize>()
        > limits::CASE_BYTES
    {
        let message = format!(
            "case `{}` is in all past the limit of {}",
            case.id,
            limits::in_mib(limits::CASE_BYTES)
        );
        return refuse(&case.id, message, "make it smaller, or split it");
    }
    let symbols = Symbols::new();
    let mut arguments = case
        .args
        .iter()
        .filter_map(|argument| argument.resolve(files, &symbols).ok());
    if arguments.any(|argument| argument.contains(&0) || std::str::from_utf8(&argument).is_err()) {
        return refuse(
            "args",
            "an argument holds a NUL, or is not UTF-8",
            "pass such bytes in `input` or a file",
        );
    }
    Ok(())
}
