//! Parses `suite.json` and the files under `cases/`.

use std::collections::HashSet;

use super::{near_misses, validate};
use crate::base::exact::Json;
use crate::base::json::Document;
use crate::base::{Error, Result, in_parallel};
use crate::model::{Case, Cases, DEFINITION, Definition, Files, SUITE_FORMAT, Source};

pub(super) fn is_case_file(path: &str) -> bool {
    path.starts_with("cases/") && (path.ends_with(".json") || path.ends_with(".jsonl"))
}

fn case_files(files: &Files) -> impl Iterator<Item = (&str, &[u8])> {
    files.iter().filter(|(path, _)| is_case_file(path))
}

/// The cases can be read whole only once [`hand_over`] has given them their files.
pub(super) fn parse(files: &Files) -> Result<(Definition, Cases)> {
    let name = files.display(DEFINITION);
    let document = Document::new(&name, files.get(DEFINITION).unwrap_or_default())?;
    document.check_format(SUITE_FORMAT)?;
    let definition: Definition = document.typed(&document.value()?)?;
    validate::definition(&definition)
        .map_err(|fault| fault.error.at(document.place_of_last(&fault.token)))?;

    for (path, content) in files.iter() {
        if is_misnamed_case_file(path, content) {
            let message = "no case would be read from this file";
            let help = "end its name with .json (an array) or .jsonl (a case a line), and keep it \
                        under cases/; or move it elsewhere";
            return Err(Error::new(message, help).at(files.display(path)));
        }
    }
    let listed: Vec<_> = case_files(files).collect();
    let parse_one = |file: usize| parse_file(file, listed[file], &definition, files);
    let mut cases = Cases::default();
    for parsed in in_parallel(listed.len(), &parse_one) {
        cases.append(parsed?);
    }
    check_ids(&cases, files)?;
    if cases.is_empty() && definition.catalogue.is_none() && !definition.imports_cases() {
        let help = "add them as cases/*.json (an array) or cases/*.jsonl";
        return Err(Error::new("the suite has no cases", help).at(files.display("cases")));
    }
    Ok((definition, cases))
}

/// Moves the files of cases from the suite's files to its cases.
pub(super) fn hand_over(files: &mut Files, cases: &mut Cases) {
    let paths: Vec<String> = case_files(files).map(|(path, _)| path.to_owned()).collect();
    cases.keep_texts(paths.iter().map(|path| files.take(path)).collect());
}

fn parse_file(
    file: usize,
    (path, content): (&str, &[u8]),
    definition: &Definition,
    files: &Files,
) -> Result<Cases> {
    let name = files.display(path);
    let document = Document::new(&name, content)?;
    let mark = content.len() - document.text().len();
    let mut cases = Cases::default();
    let mut take = |offset: usize, json: Json| {
        let mut case: Case = document.typed_from(offset, &json)?;
        validate::case(&mut case, definition, files)
            .map_err(|fault| fault.error.at(document.place_of(offset, &fault.token)))?;
        let derived = near_misses::derive(&mut case, definition, files)
            .map_err(|fault| fault.at(document.place_of(offset, "near_misses")))?;
        let in_file = |at: usize| (mark + offset + at) as u32;
        let bytes = in_file(json.span().start)..in_file(json.span().end);
        let file = file as u32;
        cases.push(&case, Source::Written { file, bytes }, files);
        for miss in &derived {
            cases.push_whole(miss, files);
        }
        Ok(())
    };
    if path.ends_with(".jsonl") {
        document.lines(&mut take)?;
    } else {
        document.array(&mut take)?;
    }
    Ok(cases)
}

fn check_ids(cases: &Cases, files: &Files) -> Result<()> {
    // Sorting takes half the memory of a set, which is needed only to say which id was repeated
    // first.
    let mut sorted: Vec<&str> = cases.ids().collect();
    sorted.sort_unstable();
    if sorted.windows(2).all(|pair| pair[0] != pair[1]) {
        return Ok(());
    }
    let mut ids = HashSet::new();
    let Some((index, id)) = cases.ids().enumerate().find(|(_, id)| !ids.insert(*id)) else {
        return Ok(());
    };
    // A near miss stands where the case that it came from does.
    for index in (0..=index).rev() {
        if let Source::Written { file, bytes } = cases.source(index)
            && let Some((path, content)) = case_files(files).nth(*file as usize)
        {
            let name = files.display(path);
            let document = Document::new(&name, content)?;
            let mark = content.len() - document.text().len();
            return Err(duplicate(id).at(document.place_of(bytes.start as usize - mark, id)));
        }
    }
    Err(duplicate(id))
}

fn is_misnamed_case_file(path: &str, content: &[u8]) -> bool {
    const LIKE_JSON: [&str; 7] = [
        ".json", ".jsonl", ".jsonc", ".json5", ".ndjson", ".yaml", ".yml",
    ];
    let lower = path.to_ascii_lowercase();
    let has_key = |key: &str| memchr::memmem::find(content, key.as_bytes()).is_some();
    let has_cases = || has_key("\"id\"") && has_key("\"seam\"") && has_key("\"clauses\"");
    let is_named_alike =
        lower.starts_with("cases/") && LIKE_JSON.iter().any(|ending| lower.ends_with(ending));
    let is_near =
        matches!(lower.split(['/', '.']).next(), Some("case" | "cases")) && !lower.ends_with(".md");
    !is_case_file(path) && (is_named_alike || is_near && has_cases())
}

pub(super) fn duplicate(id: &str) -> Error {
    let message = format!("duplicate case `{id}`");
    Error::new(message, "give each case its own id")
}
