//! Compares a suite with the Markdown file of its spec, so that the two cannot drift apart.

use std::collections::BTreeSet;

use plumbline::Error;
use plumbline::io::read;
use plumbline::suite::{Definition, LoadedSuite, SpecTable};
use plumbline::text::Globs;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex_lite::{NoExpand, Regex, escape};

use crate::sources::words;

/// One message for each clause id or table row that has no case, and for each quote that is gone.
pub fn compare(suite: &LoadedSuite) -> Result<Vec<String>, Error> {
    let Some(file) = &suite.definition().spec().file else {
        return Ok(Vec::new());
    };
    let bytes = match (suite.file(file), suite.folder()) {
        (Some(pinned), _) => pinned.to_vec(),
        (None, Some(folder)) => read(&folder.join(file))?,
        (None, None) => {
            let message = format!("the spec `{file}` is not embedded with the suite");
            return Err(Error::new(message, "check the suite's folder instead"));
        }
    };
    let text = String::from_utf8_lossy(&bytes);
    let spec = Spec::parse(file, text.trim_start_matches('\u{FEFF}'));
    if spec.visible.trim().is_empty() {
        return Ok(vec![format!(
            "{file} is empty, so nothing can be compared with it: correct `spec.file`"
        )]);
    }
    let mut faults = spec.untested_clauses(suite)?;
    for table in &suite.definition().spec().tables {
        faults.extend(spec.untested_rows(table, suite));
    }
    faults.extend(spec.lost_quotes(suite.definition()));
    Ok(faults)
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
        let mut visible = String::new();
        let mut rows = Vec::new();
        let mut heading = String::new();
        let mut start = 0;
        let mut row = None;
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
        let line = 1 + self.source[..offset].matches('\n').count();
        format!("{}:{line}", self.file)
    }

    fn untested_clauses(&self, suite: &LoadedSuite) -> Result<Vec<String>, Error> {
        let definition = suite.definition();
        let stated = &definition.spec().clause_pattern;
        let Some(pattern) = stated.clone().or_else(|| pattern_like_ids(definition)) else {
            return Ok(Vec::new());
        };
        let ids = Regex::new(&pattern).map_err(|cause| {
            let message = format!("invalid `clause_pattern`: {cause}");
            Error::new(message, "correct the regular expression").at("suite.json")
        })?;
        if stated.is_some() && !ids.is_match(self.source) {
            let fault = format!("`clause_pattern` finds no id in {}: correct it", self.file);
            return Ok(vec![fault]);
        }
        let cases = suite.cases().iter();
        let cited: BTreeSet<_> = cases.flat_map(|case| case.clauses().to_vec()).collect();
        let mut seen = BTreeSet::new();
        let mut faults = Vec::new();
        for found in ids.find_iter(self.source) {
            let id = found.as_str();
            if !seen.insert(id) {
                continue;
            }
            let fault = match definition.clause(id) {
                None => "is not in suite.json: add the clause, and a case",
                Some(clause) if clause.excluded.is_some() || cited.contains(&clause.id) => continue,
                Some(_) => "has no case: add one, or give it `excluded` with the reason",
            };
            let place = self.place(found.start());
            faults.push(format!("{place}: clause `{id}` {fault}"));
        }
        Ok(faults)
    }

    fn untested_rows(&self, table: &SpecTable, suite: &LoadedSuite) -> Vec<String> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.retain(|row| row.heading == table.heading);
        if rows.is_empty() {
            return vec![format!(
                "{} has no table under the heading `{}`: correct `spec.tables`",
                self.file, table.heading
            )];
        }
        let faults = rows.into_iter().filter_map(|row| {
            let name = &row.first_cell;
            let fault = if name.is_empty() || name.contains(['*', '?']) {
                "the row's first cell would match any case: name the row".to_owned()
            } else {
                let glob = table.cases.replace("{row}", name);
                let matcher = Globs::new([&glob]);
                if suite.cases().iter().any(|case| matcher.matches(case.id())) {
                    return None;
                }
                format!("row `{name}` has no case: add one whose id matches `{glob}`")
            };
            Some(format!("{}: {fault}", self.place(row.offset)))
        });
        faults.collect()
    }

    /// A quote may be copied from the source or from the rendered page, and wrapped anywhere.
    fn lost_quotes(&self, definition: &Definition) -> Vec<String> {
        let texts = [words(self.source), words(&self.visible)];
        let is_lost = |quote: &str| !texts.iter().any(|text| text.contains(&words(quote)));
        let mut faults = Vec::new();
        for clause in definition.clauses() {
            if clause.quote.as_deref().is_some_and(is_lost) {
                faults.push(format!(
                    "the quote of clause `{}` is no longer in {}: reread the \
                     rule, then update the quote and its cases",
                    clause.id, self.file
                ));
            }
        }
        faults
    }
}

/// Matches the suite's own ids with any numbers in them: `D-1` finds `D-7` and `D-2.3`.
fn pattern_like_ids(definition: &Definition) -> Option<String> {
    let numbers = Regex::new(r"\d+(?:\\\.\d+)*").ok()?;
    let mut shapes = BTreeSet::new();
    for clause in definition.clauses() {
        if clause.id.contains(char::is_alphabetic) {
            let id = escape(&clause.id);
            let shape = numbers.replace_all(&id, NoExpand(r"\d+(?:\.\d+)*"));
            shapes.insert(shape.into_owned());
        }
    }
    // In reverse order a longer shape comes before its own prefix.
    let shapes: Vec<_> = shapes.into_iter().rev().collect();
    (!shapes.is_empty()).then(|| format!(r"\b(?:{})\b", shapes.join("|")))
}
