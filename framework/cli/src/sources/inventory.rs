//! Each part of the documents, with the clauses on it or the reason why there are none.

use std::collections::{HashMap, HashSet};

use plumbline::suite::{Clause, Level};
use serde::Serialize;

use super::Sources;
use super::blocks::Block;
use super::boundary::Boundary;
use super::citing::Index;
use super::document::{Document, Grain};

#[derive(Serialize)]
pub struct Inventory<'a> {
    pub grain: Grain,
    pub pages: Vec<Page<'a>>,
    pub blocks: Vec<Mapped<'a>>,
    /// Where a clause and its sentence disagree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
}

#[derive(Serialize)]
pub struct Mapped<'a> {
    #[serde(flatten)]
    pub block: &'a Block,
    pub checks: Vec<&'a str>,
    #[serde(flatten)]
    pub boundary: Boundary<'a>,
    #[serde(skip)]
    pub place: &'a str,
    #[serde(skip)]
    pub clauses: Vec<&'a Clause>,
}

#[derive(Serialize)]
pub struct Page<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub blocks: usize,
    pub mapped: usize,
    /// Those that cite it, whether or not they name a block.
    pub claims: Vec<&'a str>,
}

/// By the id of a block.
type Cited<'a> = HashMap<&'a str, Vec<&'a Clause>>;

impl Mapped<'_> {
    /// Whether it says MUST, and has neither a clause of that level nor a stated reason.
    pub fn is_open_must(&self) -> bool {
        let answers = |clause: &&Clause| clause.level == Level::Must || clause.excluded.is_some();
        self.block.level == Some(Level::Must)
            && !self.boundary.is_stated
            && !self.clauses.iter().any(answers)
    }
}

impl Sources {
    pub fn inventory<'a>(&'a self, clauses: &'a [Clause], grain: Grain) -> Inventory<'a> {
        let mut faults = Vec::new();
        let mut cited = Cited::new();
        let index = Index::of(&self.documents);
        let revision = index.revision(clauses);
        for clause in clauses {
            let blocks = if grain == Grain::Block {
                self.documents
                    .iter()
                    .flat_map(|document| blocks_of(clause, document))
                    .collect()
            } else {
                let citation = index.cite(clause, revision);
                faults.extend(citation.faults);
                citation.sentences
            };
            for block in blocks {
                let citing = cited.entry(&block.id).or_default();
                if citing.last().is_none_or(|last| last.id != clause.id) {
                    citing.push(clause);
                }
            }
        }
        let mut pages = Vec::new();
        let mut blocks = Vec::new();
        for document in &self.documents {
            let map = |block: &'a Block| {
                let clauses = cited.remove(block.id.as_str()).unwrap_or_default();
                let boundary = self.reasons.of(block, grain);
                let is_shown = clauses.is_empty();
                Mapped {
                    checks: clauses.iter().map(|clause| clause.id.as_str()).collect(),
                    boundary: if is_shown {
                        boundary
                    } else {
                        boundary.unshown()
                    },
                    place: &document.place,
                    block,
                    clauses,
                }
            };
            let mapped: Vec<_> = document.parts(grain).iter().map(map).collect();
            pages.push(page(document, clauses, &mapped));
            blocks.extend(mapped);
        }
        Inventory {
            grain,
            pages,
            blocks,
            faults,
        }
    }
}

fn blocks_of<'a>(claim: &Clause, document: &'a Document) -> Vec<&'a Block> {
    let blocks = document.parts(Grain::Block);
    let quote = claim.quote.as_ref().filter(|_| document.is_cited_by(claim));
    let places = quote.map(|quote| document.places_of(quote, Grain::Block));
    let quoted = places
        .into_iter()
        .flatten()
        .flat_map(|parts| &blocks[parts]);
    let named = blocks
        .iter()
        .filter(|block| claim.section.as_ref() == Some(&block.id));
    quoted.chain(named).collect()
}

fn page<'a>(document: &'a Document, clauses: &'a [Clause], mapped: &[Mapped<'a>]) -> Page<'a> {
    let checks = || mapped.iter().map(|block| &block.checks);
    let placed: HashSet<_> = checks().flatten().collect();
    let citing = clauses.iter().filter(|clause| {
        clause.source.is_some() && document.is_cited_by(clause)
            || placed.contains(&clause.id.as_str())
    });
    let mut sections = mapped.iter().map(|mapped| &mapped.block.section);
    Page {
        id: &document.id,
        title: sections
            .find(|name| !name.is_empty())
            .unwrap_or(&document.id),
        blocks: mapped.len(),
        mapped: checks().filter(|ids| !ids.is_empty()).count(),
        claims: citing.map(|clause| clause.id.as_str()).collect(),
    }
}
