//! Parses `suite.json` and the files under `cases/`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::{near_misses, validate};
use crate::base::json::Document;
use crate::base::{Error, Result, exact};
use crate::model::{Case, DEFINITION, Definition, Files, SUITE_FORMAT};

pub(super) fn is_case_file(path: &str) -> bool {
    path.starts_with("cases/") && (path.ends_with(".json") || path.ends_with(".jsonl"))
}

pub(super) fn parse(files: &Files) -> Result<(Definition, Vec<Case>)> {
    let name = files.display(DEFINITION);
    let templates =
        ["case", "clause", "rules/*/case", "rules/*/is/*"].map(|key| format!("/imports/*/{key}"));
    let text = Document::new(&name, files.get(DEFINITION).unwrap_or_default())?
        .protected(&templates, false);
    let document = Document::new(&name, text.as_bytes())?;
    let definition: Definition = document.parse(SUITE_FORMAT)?;
    validate::definition(&definition)
        .map_err(|fault| fault.error.at(document.place_of_last(&fault.token)))?;

    if let Some((path, _)) = files
        .iter()
        .find(|(path, content)| is_misnamed_case_file(path, content))
    {
        let help = "end its name with .json (an array) or .jsonl (a case a line), and keep it under cases/; or move it elsewhere";
        return Err(
            Error::new("no case would be read from this file", help).at(files.display(path))
        );
    }
    let case_files: Vec<_> = files
        .iter()
        .filter(|(path, _)| is_case_file(path))
        .collect();
    let parsed: Vec<_> = case_files
        .par_iter()
        .map(|(path, content)| parse_cases(path, content, &definition, files))
        .collect();
    let parsed = parsed.into_iter().collect::<Result<Vec<_>>>()?;

    let mut ids = HashSet::with_capacity(parsed.iter().map(|(cases, _)| cases.len()).sum());
    for ((path, content), (cases, offsets)) in case_files.iter().zip(&parsed) {
        if let Some((offset, case)) = offsets
            .iter()
            .zip(cases)
            .find(|(_, case)| !ids.insert(case.id.as_str()))
        {
            let name = files.display(path);
            let exact = exact_text(Document::new(&name, content)?, path.ends_with(".jsonl"));
            return Err(duplicate(case)
                .at(Document::new(&name, exact.as_bytes())?.place_of(*offset, &case.id)));
        }
    }
    if ids.is_empty() && definition.catalogue.is_none() && !definition.imports_cases() {
        return Err(Error::new(
            "the suite has no cases",
            "add them as cases/*.json (an array) or cases/*.jsonl",
        )
        .at(files.display("cases")));
    }
    let join = |mut all: Vec<Case>, more| {
        all.extend(more);
        all
    };
    Ok((
        definition,
        parsed
            .into_iter()
            .map(|(cases, _)| cases)
            .reduce(join)
            .unwrap_or_default(),
    ))
}

/// The cases of one file, and the offset of each in it.
fn parse_cases(
    path: &str,
    content: &[u8],
    definition: &Definition,
    files: &Files,
) -> Result<(Vec<Case>, Vec<usize>)> {
    let name = files.display(path);
    let exact = exact_text(Document::new(&name, content)?, path.ends_with(".jsonl"));
    let document = Document::new(&name, exact.as_bytes())?;
    let (mut cases, mut offsets) = (Vec::<Case>::new(), Vec::new());
    let take = |offset, mut case: Case| {
        validate::case(&mut case, definition, files)
            .map_err(|fault| fault.error.at(document.place_of(offset, &fault.token)))?;
        // Neighbours mostly cite the same clauses, and then share one list.
        if let Some(previous) = cases
            .last()
            .filter(|previous| previous.clauses == case.clauses)
        {
            case.clauses = Arc::clone(&previous.clauses);
        }
        let derived = near_misses::derive(&mut case, definition, files)
            .map_err(|fault| fault.at(document.place_of(offset, "near_misses")))?;
        cases.push(case);
        cases.extend(derived);
        offsets.resize(cases.len(), offset);
        Ok(())
    };
    if path.ends_with(".jsonl") {
        document.lines(take)
    } else {
        document.array(take)
    }?;
    Ok((cases, offsets))
}

/// Where a case holds JSON that must keep its digits and its order, from `root`.
fn exact_places(root: &str) -> Vec<String> {
    let keys = [
        "params",
        "expect/result",
        "expect/json/*",
        "expect/one_of/*/result",
        "expect/one_of/*/json/*",
    ];
    let of_requests = ["body", "expect/json/*"].map(|key| format!("{root}/requests/*/{key}"));
    keys.iter()
        .flat_map(|key| [format!("{root}/{key}"), format!("{root}/steps/*/{key}")])
        .chain(of_requests)
        .collect()
}

fn may_have_exact_values(text: &str) -> bool {
    ["\"call\"", "\"json\"", "\"requests\""]
        .iter()
        .any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

fn exact_text(document: Document<'_>, as_lines: bool) -> Cow<'_, str> {
    match may_have_exact_values(document.text()) {
        true => document
            .protected(&exact_places(if as_lines { "" } else { "/*" }), as_lines)
            .into(),
        false => document.text().into(),
    }
}

pub(super) fn parse_one(text: &str) -> serde_json::Result<Case> {
    static PLACES: LazyLock<Vec<String>> = LazyLock::new(|| exact_places(""));
    if may_have_exact_values(text) {
        serde_json::from_str(&exact::protect(text, &PLACES))
    } else {
        serde_json::from_str(text)
    }
}

fn is_misnamed_case_file(path: &str, content: &[u8]) -> bool {
    const LIKE_JSON: [&str; 7] = [
        ".json", ".jsonl", ".jsonc", ".json5", ".ndjson", ".yaml", ".yml",
    ];
    let lower = path.to_ascii_lowercase();
    let has_cases = || {
        ["\"id\"", "\"seam\"", "\"clauses\""]
            .iter()
            .all(|key| memchr::memmem::find(content, key.as_bytes()).is_some())
    };
    let is_named_alike =
        lower.starts_with("cases/") && LIKE_JSON.iter().any(|ending| lower.ends_with(ending));
    let is_near =
        matches!(lower.split(['/', '.']).next(), Some("case" | "cases")) && !lower.ends_with(".md");
    !is_case_file(path) && (is_named_alike || is_near && has_cases())
}

pub(super) fn duplicate(case: &Case) -> Error {
    Error::new(
        format!("duplicate case `{}`", case.id),
        "give each case its own id",
    )
}
