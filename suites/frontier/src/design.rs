//! Writes the files that bring a declared universe about.
//!
//! A hunk adds the word `torque`, which qualifying evidence shares, and a word of its own, which
//! the statement of an obligation shares only if the hunk is to be its candidate. Nothing else overlaps.

use crate::blueprint::{self, Blueprint, Edge, Evidence};
use crate::claims::Claim;
use crate::universe::{
    Basis, Hunk, HunkDisposition, Lrf, OBLIGATION_PREFIX, Obligation, ObligationDisposition, Place,
    Reason, Universe, spell,
};

/// One past the 256 terms that LRF allows a subject.
const TOO_MANY_TERMS: usize = 257;
/// One past the 20 lines that LRF allows evidence.
const TOO_MANY_LINES: usize = 21;
const MOST_BASES: usize = 32;
const MOST_LRF_EDGES: usize = 8192;
/// Past this many hunks they share a file, since an implementation may limit its Git operations.
const MOST_FILES: usize = 64;

pub(crate) fn design(universe: &Universe) -> Blueprint {
    let mut hunks = universe.hunks.clone();
    if universe.lrf == Lrf::AggregateBound {
        let crowded = |at| Hunk {
            id: format!("crowded{at}"),
            bases: vec![Basis::Qualifying; MOST_BASES],
            ..Hunk::default()
        };
        hunks.extend((0..=MOST_LRF_EDGES / MOST_BASES).map(crowded));
    }
    // Neither an empty patch nor an empty list of requirements is valid.
    if hunks.is_empty() {
        hunks.push(Hunk {
            id: "filler".to_owned(),
            disposition: HunkDisposition::Whitespace,
            ..Hunk::default()
        });
    }
    let filler = [Obligation {
        id: format!("{OBLIGATION_PREFIX}001"),
        disposition: ObligationDisposition::Unknown,
        ..Obligation::default()
    }];
    let obligations = if universe.obligations.is_empty() {
        &filler[..]
    } else {
        &universe.obligations
    };

    let mut designer = Designer {
        universe,
        hunks: &hunks,
        blueprint: Blueprint {
            intent_path: "docs/intent.md".to_owned(),
            ..Blueprint::default()
        },
    };
    (0..hunks.len()).for_each(|at| designer.hunk(at));
    let statements: String = (0..obligations.len())
        .map(|at| designer.obligation(obligations, at))
        .collect();
    let mut blueprint = designer.blueprint;
    blueprint.add_unchanged(
        &blueprint.intent_path.clone(),
        &format!("# Gears\n\n## Requirements\n\n{statements}"),
    );
    blueprint
}

struct Designer<'a> {
    universe: &'a Universe,
    hunks: &'a [Hunk],
    blueprint: Blueprint,
}

impl Designer<'_> {
    fn hunk(&mut self, at: usize) {
        let hunk = &self.hunks[at];
        let path = format!(
            "src/part-{:02}.txt",
            if self.hunks.len() > MOST_FILES { 0 } else { at }
        );
        let before = format!("[{at}] idle\n");
        let after = match hunk.disposition {
            HunkDisposition::Whitespace => format!("[{at}]\t idle\n"),
            HunkDisposition::LineEnding => format!("[{at}] idle\r\n"),
            _ if hunk.bases.contains(&Basis::TermBound) => {
                format!("[{at}] torque {}\n", many_words())
            }
            _ => format!(
                "[{at}] torque {} {}\n",
                word("own", at),
                self.universe.canary(Place::Diff)
            ),
        };
        // Four lines on each side keep neighbouring changes in separate hunks.
        let context = |lines: std::ops::Range<usize>| {
            lines
                .map(|line| format!("[{at}.{line}]\n"))
                .collect::<String>()
        };
        let (above, below) = (context(0..4), context(4..8));
        let base = self.blueprint.base.entry(path.clone()).or_default();
        let (start, changed) = (base.len(), base.len() + above.len());
        base.extend([above.as_str(), &before, &below]);
        if hunk.disposition != HunkDisposition::Deletion {
            self.blueprint
                .target
                .entry(path.clone())
                .or_default()
                .extend([above.as_str(), &after, &below]);
        }

        // Written whether cited or not, so that repairing a hunk changes no commit.
        self.note(at, 0, Basis::Qualifying);
        let bases = hunk.bases.iter().enumerate().map(|(ordinal, basis)| {
            let (path, span) = match basis {
                Basis::SelfReferential => (path.clone(), start..changed),
                Basis::Drifted => (path.clone(), changed..changed + before.len()),
                _ => self.note(at, ordinal, *basis),
            };
            Evidence {
                symbol: format!("{}.e{}", hunk.id, ordinal + 1),
                path,
                span,
                edge: edge(*basis),
            }
        });
        let bases = bases.collect();
        let (disposition, reason) = match hunk.disposition {
            HunkDisposition::Supported | HunkDisposition::Deletion => {
                ("supported", "evidence-backed".to_owned())
            }
            HunkDisposition::Unknown => {
                ("unknown", spell(hunk.reason.unwrap_or(Reason::NoEvidence)))
            }
            mechanical => ("mechanical", spell(mechanical)),
        };
        self.blueprint.hunks.push(blueprint::Hunk {
            symbol: hunk.id.clone(),
            disposition,
            reason,
            bases,
        });
    }

    /// A file of evidence, all of which is cited.
    fn note(
        &mut self,
        hunk: usize,
        ordinal: usize,
        basis: Basis,
    ) -> (String, std::ops::Range<usize>) {
        let (name, content) = match basis {
            Basis::TooBroad => ("broad", "torque rating\n".repeat(TOO_MANY_LINES)),
            Basis::Unrelated => ("other", "paint colour\n".to_owned()),
            _ => (
                "note",
                format!("torque rating {}\n", self.universe.canary(Place::Source)),
            ),
        };
        let path = format!(
            "docs/{name}-{}-{ordinal}.txt",
            if self.hunks.len() > MOST_FILES {
                0
            } else {
                hunk
            }
        );
        self.blueprint.add_unchanged(&path, &content);
        (path, 0..content.len())
    }

    /// Adds an obligation and its claims, and gives its line of the requirements.
    fn obligation(&mut self, all: &[Obligation], at: usize) -> String {
        let obligation = &all[at];
        let linked = obligation.disposition == ObligationDisposition::Linked;
        let overflows = linked && obligation.reason == Some(Reason::TermBound);
        let mut statement = format!(
            "Keep the ledger balanced {}",
            self.universe.canary(Place::Source)
        );
        if overflows {
            statement += &format!(" {}", many_words());
        }
        let cited = obligation.hunk_ids.iter().filter_map(|id| {
            self.hunks
                .iter()
                .enumerate()
                .find(|(_, hunk)| hunk.id == *id)
        });
        let edges = cited.map(|(position, hunk)| {
            let first_to_cite = !all[..at]
                .iter()
                .any(|earlier| earlier.hunk_ids.contains(&hunk.id));
            let edge = if overflows || hunk.bases.contains(&Basis::TermBound) {
                Edge::TERM_BOUND
            } else if first_to_cite && hunk.bases.contains(&Basis::Candidate) {
                statement += &format!(" {}", word("own", position));
                Edge::CANDIDATE
            } else {
                Edge::MISMATCH
            };
            (hunk.id.clone(), edge)
        });
        let hunks = edges.collect();
        let claims = (0..obligation.claim_ids.len()).map(|ordinal| {
            let (claim, source) =
                Claim::design(obligation, ordinal, self.universe.canary(Place::Source));
            self.blueprint.add_unchanged(&claim.path, &source);
            claim
        });
        let (claims, unknown) = (
            claims.collect(),
            (!linked).then(|| spell(obligation.reason.unwrap_or_default())),
        );
        self.blueprint.obligations.push(blueprint::Obligation {
            id: obligation.id.clone(),
            unknown,
            hunks,
            claims,
        });
        format!("- `{}`: {}.\n", obligation.id, statement.trim_end())
    }
}

fn edge(basis: Basis) -> Edge {
    match basis {
        Basis::Qualifying | Basis::Candidate => Edge::LEXICAL,
        Basis::TooBroad => Edge::TOO_BROAD,
        Basis::SelfReferential | Basis::Drifted => Edge::SELF_REFERENTIAL,
        Basis::Unrelated => Edge::UNRELATED,
        Basis::TermBound => Edge::TERM_BOUND,
        Basis::Deletion => Edge::DELETION,
    }
}

/// A different term for each number.
fn word(stem: &str, number: usize) -> String {
    stem.chars()
        .chain([676, 26, 1].map(|place| char::from(b'a' + (number / place % 26) as u8)))
        .collect()
}

fn many_words() -> String {
    (0..TOO_MANY_TERMS)
        .map(|number| word("many", number))
        .collect::<Vec<_>>()
        .join(" ")
}
