//! Compares a suite with the Markdown file of its spec, so that the two cannot drift apart.

use std::collections::BTreeSet;

use plumbline::Error;
use plumbline::suite::{Definition, LoadedSuite, SpecTable};
use plumbline::text::Globs;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;

/// One message for each clause id or table row that has no case, and for each quote that is gone.
pub fn compare(suite: &LoadedSuite) -> Result<Vec<String>, Error> {
    let Some(file) = &suite.definition().spec().file else {
        return Ok(Vec::new());
    };
    let bytes = match (suite.file(file), suite.folder()) {
        (Some(pinned), _) => pinned.to_vec(),
        (None, Some(folder)) => plumbline::io::read(&folder.join(file))?,
        (None, None) => {
            return Err(Error::new(
                format!("the spec `{file}` is not embedded with the suite"),
                "check the suite's folder instead",
            ));
        }
    };
    let text = String::from_utf8_lossy(&bytes);
    let spec = Spec::parse(file, text.trim_start_matches('\u{FEFF}'));
    if spec.visible.trim().is_empty() {
        return Ok(vec![format!(
            "{file} is empty, so nothing can be compared with it: correct `spec.file`"
        )]);
    }
    let tables = suite
        .definition()
        .spec()
        .tables
        .iter()
        .flat_map(|table| spec.untested_rows(table, suite));
    Ok(spec
        .untested_clauses(suite)?
        .into_iter()
        .chain(tables)
        .chain(spec.lost_quotes(suite.definition()))
        .collect())
}

struct Spec<'a> {
    file: &'a str,
    source: &'a str,
    /// The words that a reader sees.
    visible: String,
    rows: Vec<Row>,
}

struct Row {
    heading: String,
    first_cell: String,
    offset: usize,
}

impl<'a> Spec<'a> {
    fn parse(file: &'a str, source: &'a str) -> Self {
        let (mut visible, mut rows, mut heading) = (String::new(), Vec::new(), String::new());
        let (mut start, mut row) = (0, None);
        for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Text(text) | Event::Code(text) => visible.push_str(&text),
                Event::Start(Tag::Heading { .. } | Tag::TableCell) => start = visible.len(),
                Event::Start(Tag::TableRow) => row = Some(range.start),
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) | Event::Start(_) => {}
                Event::End(end) => {
                    let text = || visible[start..].trim().to_owned();
                    match end {
                        TagEnd::Heading(_) => heading = text(),
                        TagEnd::TableCell => rows.extend(row.take().map(|offset| Row {
                            heading: heading.clone(),
                            first_cell: text(),
                            offset,
                        })),
                        _ => {}
                    }
                    visible.push(' ');
                }
                _ => visible.push(' '),
            }
        }
        Self {
            file,
            source,
            visible,
            rows,
        }
    }

    fn place(&self, offset: usize) -> String {
        format!(
            "{}:{}",
            self.file,
            1 + self.source[..offset].matches('\n').count()
        )
    }

    fn untested_clauses(&self, suite: &LoadedSuite) -> Result<Vec<String>, Error> {
        let definition = suite.definition();
        let Some(pattern) = definition
            .spec()
            .clause_pattern
            .clone()
            .or_else(|| pattern_like_ids(definition))
        else {
            return Ok(Vec::new());
        };
        let invalid = |cause| {
            Error::new(
                format!("invalid `clause_pattern`: {cause}"),
                "correct the regular expression",
            )
            .at("suite.json")
        };
        let (ids, mut seen) = (Regex::new(&pattern).map_err(invalid)?, BTreeSet::new());
        if definition.spec().clause_pattern.is_some() && !ids.is_match(self.source) {
            return Ok(vec![format!(
                "`clause_pattern` finds no id in {}: correct it",
                self.file
            )]);
        }
        let cited: BTreeSet<String> = suite
            .cases()
            .iter()
            .flat_map(|case| case.clauses().to_vec())
            .collect();
        let faults = ids
            .find_iter(self.source)
            .filter(|found| seen.insert(found.as_str()))
            .filter_map(|found| {
                let id = found.as_str();
                let fault = match definition.clause(id) {
                    None => "is not in suite.json: add the clause, and a case",
                    Some(clause) if clause.excluded.is_some() || cited.contains(&clause.id) => {
                        return None;
                    }
                    Some(_) => "has no case: add one, or give it `excluded` with the reason",
                };
                Some(format!(
                    "{}: clause `{id}` {fault}",
                    self.place(found.start())
                ))
            });
        Ok(faults.collect())
    }

    fn untested_rows(&self, table: &SpecTable, suite: &LoadedSuite) -> Vec<String> {
        let mut rows = self
            .rows
            .iter()
            .filter(|row| row.heading == table.heading)
            .peekable();
        if rows.peek().is_none() {
            return vec![format!(
                "{} has no table under the heading `{}`: correct `spec.tables`",
                self.file, table.heading
            )];
        }
        let faults = rows.filter_map(|row| {
            if row.first_cell.is_empty() || row.first_cell.contains(['*', '?']) {
                return Some(format!(
                    "{}: the row's first cell would match any case: name the row",
                    self.place(row.offset)
                ));
            }
            let glob = table.cases.replace("{row}", &row.first_cell);
            let matcher = Globs::new([&glob]);
            let tested = suite.cases().iter().any(|case| matcher.matches(&case.id()));
            (!tested).then(|| {
                format!(
                    "{}: row `{}` has no case: add one whose id matches `{glob}`",
                    self.place(row.offset),
                    row.first_cell
                )
            })
        });
        faults.collect()
    }

    /// A quote may be copied from the source or from the rendered page, and wrapped anywhere.
    fn lost_quotes(&self, definition: &Definition) -> Vec<String> {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let texts = [words(self.source), words(&self.visible)];
        let lost = definition.clauses().iter().filter(|clause| {
            clause
                .quote
                .as_ref()
                .is_some_and(|quote| !texts.iter().any(|text| text.contains(&words(quote))))
        });
        lost.map(|clause| {
            format!(
                "the quote of clause `{}` is no longer in {}: reread the rule, then update the quote and its cases",
                clause.id, self.file
            )
        })
        .collect()
    }
}

/// Matches the suite's own ids with any numbers in them: `D-1` finds `D-7` and `D-2.3`.
fn pattern_like_ids(definition: &Definition) -> Option<String> {
    let numbers = Regex::new(r"\d+(?:\\\.\d+)*").ok()?;
    let lettered = definition
        .clauses()
        .iter()
        .filter(|clause| clause.id.contains(char::is_alphabetic));
    let shapes: BTreeSet<_> = lettered
        .map(|clause| {
            numbers
                .replace_all(
                    &regex_lite::escape(&clause.id),
                    regex_lite::NoExpand(r"\d+(?:\.\d+)*"),
                )
                .into_owned()
        })
        .collect();
    // In reverse order a longer shape comes before its own prefix.
    (!shapes.is_empty()).then(|| {
        format!(
            r"\b(?:{})\b",
            shapes.into_iter().rev().collect::<Vec<_>>().join("|")
        )
    })
}
