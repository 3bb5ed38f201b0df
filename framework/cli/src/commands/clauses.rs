//! `plumbline clauses`.

use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::suite::{Clause, Level};
use plumbline::text::{count, shorten};

use crate::output::{self, cell};
use crate::sources::{Grain, Sources, section_name};

const TEXT_SHOWN: usize = 100;
const SECTION_SHOWN: usize = 30;

pub fn clauses(text: &Path, as_json: bool) -> Result<()> {
    let sources = Sources::read(text)?;
    let mut clauses = Vec::new();
    for document in &sources.documents {
        for sentence in document.parts(Grain::Sentence) {
            let Some(level) = sentence.level else {
                continue;
            };
            let mut clause = Clause::new(&sentence.id, level, &sentence.quote);
            let section = section_name(&sentence.section);
            clause.section = (!section.is_empty()).then(|| section.to_owned());
            clause.source = text.is_dir().then(|| document.place.clone());
            clause.quote = Some(sentence.quote.clone());
            clauses.push(clause);
        }
    }
    if clauses.is_empty() {
        let message = "no sentence has a keyword such as MUST, SHOULD or MAY, in capitals";
        let help = "write the clauses by hand, each with its `quote`";
        return Err(Error::new(message, help).at(text.display()).into());
    }
    if as_json {
        return Ok(output::json(&clauses)?);
    }
    let row = |clause: &Clause| {
        let section = shorten(clause.section.as_deref().unwrap_or_default(), SECTION_SHOWN);
        [
            cell(&clause.id),
            clause.level.to_string(),
            cell(&section),
            cell(&shorten(&clause.text, TEXT_SHOWN)),
        ]
    };
    output::table(
        ["sentence", "level", "section", "text"],
        clauses.iter().map(row),
    );
    let [must, should, may] = [Level::Must, Level::Should, Level::May].map(|level| {
        clauses
            .iter()
            .filter(|clause| clause.level == level)
            .count()
    });
    say!(
        "\n{} with a keyword: {must} must, {should} should, {may} may",
        count(clauses.len(), "sentence")
    );
    Ok(())
}
