//! Compares a suite with the text of its spec, so that the two cannot drift apart.

use std::collections::BTreeSet;

use plumbline::Error;
use plumbline::suite::{Definition, LoadedSuite, SpecTable};
use plumbline::text::{Globs, shorten};
use regex_lite::{NoExpand, Regex, escape};

use crate::sources::{Document, Grain, Kind, Mapped, Sources};

const SENTENCE_SHOWN: usize = 120;

/// One message for each MUST, clause id or table row that the suite lacks, and for each clause that
/// is at odds with its sentence.
pub fn compare(suite: &LoadedSuite, sources: &Sources) -> Result<Vec<String>, Error> {
    let documents = &sources.documents;
    if documents
        .iter()
        .all(|document| document.parts(Grain::Block).is_empty())
    {
        let file = &documents[0].place;
        return Ok(vec![format!(
            "{file} is empty, so nothing can be compared with it: correct `spec.file`"
        )]);
    }
    let mut faults = untested_clauses(documents, suite)?;
    for table in &suite.definition().spec().tables {
        faults.extend(untested_rows(documents, table, suite));
    }
    let inventory = sources.inventory(suite.definition().clauses(), Grain::Sentence);
    faults.extend(inventory.faults);
    faults.extend(
        inventory
            .blocks
            .iter()
            .filter(|mapped| mapped.is_open_must())
            .map(open_must),
    );
    Ok(faults)
}

fn open_must(mapped: &Mapped<'_>) -> String {
    let sentence = mapped.block;
    format!(
        "{}:{}: the MUST `{}` has no clause: add one, with a case or with `excluded`. \"{}\"",
        mapped.place,
        sentence.line,
        sentence.id,
        shorten(&sentence.quote, SENTENCE_SHOWN)
    )
}

fn untested_clauses(documents: &[Document], suite: &LoadedSuite) -> Result<Vec<String>, Error> {
    let definition = suite.definition();
    let stated = &definition.spec().clause_pattern;
    let Some(pattern) = stated.clone().or_else(|| pattern_like_ids(definition)) else {
        return Ok(Vec::new());
    };
    let ids = Regex::new(&pattern).map_err(|cause| {
        let message = format!("invalid `clause_pattern`: {cause}");
        Error::new(message, "correct the regular expression").at("suite.json")
    })?;
    if stated.is_some()
        && !documents
            .iter()
            .any(|document| ids.is_match(&document.source))
    {
        return Ok(vec![format!(
            "`clause_pattern` finds no id in {}: correct it",
            documents[0].place
        )]);
    }
    let cases = suite.cases().iter();
    let cited: BTreeSet<_> = cases.flat_map(|case| case.clauses().to_vec()).collect();
    let mut seen = BTreeSet::new();
    let mut faults = Vec::new();
    for document in documents {
        for found in ids
            .find_iter(&document.source)
            .filter(|found| seen.insert(found.as_str()))
        {
            let id = found.as_str();
            let fault = match definition.clause(id) {
                None => "is not in suite.json: add the clause, and a case",
                Some(clause) if clause.excluded.is_some() || cited.contains(&clause.id) => continue,
                Some(_) => "has no case: add one, or give it `excluded` with the reason",
            };
            let line = 1 + document.source[..found.start()].matches('\n').count();
            faults.push(format!("{}:{line}: clause `{id}` {fault}", document.place));
        }
    }
    Ok(faults)
}

fn untested_rows(documents: &[Document], table: &SpecTable, suite: &LoadedSuite) -> Vec<String> {
    let mut rows = Vec::new();
    for document in documents {
        let blocks = document.parts(Grain::Block).iter();
        let under =
            blocks.filter(|block| block.kind == Kind::Table && block.section == table.heading);
        rows.extend(under.filter_map(|row| Some((&document.place, row.line, row.label.as_ref()?))));
    }
    if rows.is_empty() {
        return vec![format!(
            "{} has no table under the heading `{}`: correct `spec.tables`",
            documents[0].place, table.heading
        )];
    }
    let faults = rows.into_iter().filter_map(|(file, line, name)| {
        let fault = if name.is_empty() || name.contains(['*', '?']) {
            "the row's first cell would match any case: name the row".to_owned()
        } else {
            let glob = table.cases.replace("{row}", name);
            let matcher = Globs::new([&glob]);
            if suite.cases().ids().any(|id| matcher.matches(id)) {
                return None;
            }
            format!("row `{name}` has no case: add one whose id matches `{glob}`")
        };
        Some(format!("{file}:{line}: {fault}"))
    });
    faults.collect()
}

/// Matches the suite's own ids with any numbers in them: `D-1` finds `D-7` and `D-2.3`.
fn pattern_like_ids(definition: &Definition) -> Option<String> {
    let numbers = Regex::new(r"\d+(?:\\\.\d+)*").ok()?;
    let mut shapes = BTreeSet::new();
    for clause in definition.clauses() {
        // An id with no number may be any word.
        if clause.id.contains(char::is_alphabetic) && clause.id.contains(char::is_numeric) {
            let id = escape(&clause.id);
            let shape = numbers.replace_all(&id, NoExpand(r"\d+(?:\.\d+)*"));
            shapes.insert(shape.into_owned());
        }
    }
    // In reverse order a longer shape comes before its own prefix.
    let shapes: Vec<_> = shapes.into_iter().rev().collect();
    (!shapes.is_empty()).then(|| format!(r"\b(?:{})\b", shapes.join("|")))
}
