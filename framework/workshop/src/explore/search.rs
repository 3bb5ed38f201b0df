//! The search itself: tries inputs, and looks into each new way in which their answers differ.

use std::collections::BTreeMap;
use std::iter::zip;
use std::time::Instant;

use plumbline::report::BindingInfo;

use super::aside::Aside;
use super::cause::{Cause, Split, Vocabulary};
use super::contract::Contract;
use super::findings::{Answer, Findings, Found, Said};
use super::input::Input;
use super::panel::{Panel, TIMED_OUT};
use super::pattern::{Division, Pattern, shape};
use super::shrink::{shrink, weight};

const MOST_FINDINGS: usize = 200;
const MOST_PATTERNS: usize = 10_000;
/// One pattern can hide several faults, so its inputs are shrunk until this many have shown no new one.
const SHRUNK_OF_A_PATTERN: u8 = 6;
/// Shrinking may try this many inputs, and then one for each that is grown.
const FIRST_ALLOWANCE: u64 = 20_000;
const SHAPE_BITS: usize = 1 << 22;

pub(super) struct Search<'a> {
    pub panel: Panel<'a>,
    pub findings: Findings,
    bindings: &'a [BindingInfo],
    aside: Aside,
    /// By the pattern before shrinking: how many were shrunk, and the finding that
    /// the last one became.
    met: BTreeMap<Pattern, (u8, Option<usize>)>,
    /// For each finding: whether it is set aside, and its place in that list.
    found: Vec<(bool, usize)>,
    /// Each that has been seen, with the finding that it belongs to.
    causes: Vec<(Cause, usize)>,
    vocabulary: Vocabulary,
    pub contract: &'a Contract,
    shapes: Vec<u64>,
    spent_shrinking: u64,
    pub has_news: bool,

    /// Past it, nothing more is looked into.
    pub deadline: Option<Instant>,
}

/// What became of an input.
#[derive(PartialEq, Eq)]
pub(super) enum Fate {
    Usual,
    /// All agree, on an answer of a new shape.
    Novel,
    Divisive,
}

impl<'a> Search<'a> {
    pub fn new(
        panel: Panel<'a>,
        findings: Findings,
        bindings: &'a [BindingInfo],
        aside: Aside,
        contract: &'a Contract,
    ) -> Self {
        Self {
            panel,
            findings,
            bindings,
            aside,
            met: BTreeMap::new(),
            found: Vec::new(),
            causes: Vec::new(),
            vocabulary: Vocabulary::default(),
            contract,
            shapes: vec![0; SHAPE_BITS / 64],
            spent_shrinking: 0,
            has_news: false,

            deadline: None,
        }
    }

    /// `are_cases` says that they are the suite's own, unchanged.
    pub fn try_all(&mut self, inputs: &[Input], are_cases: bool) -> Vec<Fate> {
        let answers = self.panel.ask(inputs);
        let try_one = |(input, answers): (&Input, Vec<Said>)| {
            self.findings.tried += 1;
            let accepted = answers.iter().filter_map(Said::output).count();
            self.findings.accepted += u64::from(accepted >= 2);
            if are_cases {
                self.vocabulary.note(&answers);
            }
            let camps = self.panel.camps(input, &answers);
            // One that broke, or whose output cannot be judged, was not compared with the others.
            let is_uncompared = accepted > 0 && camps.contains(&None);
            if let Some(division) = Division::of(camps, &answers) {
                let pattern = Pattern::of(division, input, &answers);
                self.look_into(input, pattern, &answers, are_cases);
                return Fate::Divisive;
            }
            self.findings.unconfirmed += u64::from(is_uncompared);
            let bit = (shape(&answers[0]) >> 20) as usize % SHAPE_BITS;
            let word = &mut self.shapes[bit / 64];
            let mask = 1 << (bit % 64);
            let is_novel = *word & mask == 0;
            *word |= mask;
            if is_novel { Fate::Novel } else { Fate::Usual }
        };
        inputs.iter().zip(answers).map(try_one).collect()
    }

    fn look_into(&mut self, input: &Input, rough: Pattern, answers: &[Said], is_case: bool) {
        let (times, last) = self.met.get(&rough).copied().unwrap_or_default();
        let has_hung = answers.contains(&Said::Crashed(TIMED_OUT.to_owned()));
        let has_room = self.found.len() < MOST_FINDINGS && self.met.len() < MOST_PATTERNS;
        let is_affordable = self.spent_shrinking < FIRST_ALLOWANCE + self.findings.tried
            && self.deadline.is_none_or(|end| Instant::now() < end);
        let is_worth_it = last.is_none() || times < SHRUNK_OF_A_PATTERN && !has_hung && !is_case;
        let mut found = last;
        // However late it is, a search that has seen a difference ends with a finding.
        let is_owed = self.findings.findings.is_empty() && times == 0;
        if has_room && (is_affordable || is_owed) && is_worth_it && times < u8::MAX {
            // Each try of one that hangs would cost a timeout.
            let small = if has_hung || !is_affordable {
                input.clone()
            } else {
                self.shrunk(input, &Split::all(&rough.0.0, answers), times)
            };
            let before = self.found.len();
            found = self.confirm(small, is_case).or(last);
            let in_vain = if self.found.len() > before {
                1
            } else {
                times + 1
            };
            self.met.insert(rough, (in_vain, found));
        }
        match found {
            Some(at) => self.finding(at).alike += 1,
            None => self.findings.unconfirmed += 1,
        }
    }

    /// An input may hold several faults, so it is shrunk for one of its splits, and each time for the next.
    fn shrunk(&mut self, input: &Input, splits: &[Split], times: u8) -> Input {
        let split = &splits[usize::from(times) % splits.len()];
        let panel = &mut self.panel;
        let (small, tried) = shrink(input.clone(), self.contract, |inputs| {
            let answers = panel.ask(inputs);
            let holds = |(input, answers): (&Input, Vec<Said>)| {
                split.lasts_in(&Split::all(&panel.camps(input, &answers), &answers))
            };
            inputs.iter().zip(answers).map(holds).collect()
        });
        self.spent_shrinking += tried as u64;
        small
    }

    fn cause(&self, input: &Input, answers: &[Said]) -> Option<(Division, Cause)> {
        let division = Division::of(self.panel.camps(input, answers), answers)?;
        let cause = Cause::of(Split::all(&division.0, answers), input, self.contract);
        Some((division, cause))
    }

    /// An earlier finding, if the earlier ones explain all that these answers differ in.
    fn explained(&self, cause: &Cause) -> Option<usize> {
        let mut first = None;
        for split in cause.splits() {
            let is_telling = self.vocabulary.is_telling(split);
            let mut earlier = self.causes.iter();
            let (_, finding) =
                earlier.find(|(known, _)| known.explains(split, cause, is_telling))?;
            first = first.or(Some(*finding));
        }
        first
    }

    fn finding(&mut self, at: usize) -> &mut Found {
        let (is_aside, place) = self.found[at];
        if is_aside {
            &mut self.findings.set_aside[place]
        } else {
            &mut self.findings.findings[place]
        }
    }

    /// Whether an input is smaller than a finding's, and has each implementation do the same.
    fn is_improved_by(&mut self, at: usize, input: &Input, answers: &[Said]) -> bool {
        let earlier = self.finding(at);
        let mut pairs = zip(&earlier.answers, answers);
        weight(&input.bytes) < weight(&earlier.input)
            && pairs.all(|(before, now)| {
                std::mem::discriminant(&before.said) == std::mem::discriminant(now)
            })
    }

    /// Gives the finding that an input belongs to.
    /// It begins one, or replaces a larger, only if fresh processes repeat it.
    fn confirm(&mut self, input: Input, is_case: bool) -> Option<usize> {
        let warm = self.panel.ask(std::slice::from_ref(&input)).remove(0);
        let known = self.explained(&self.cause(&input, &warm)?.1);
        if known.is_some_and(|at| !self.is_improved_by(at, &input, &warm)) {
            return known;
        }
        let answers = self.panel.ask_afresh(&input);
        let (division, cause) = self.cause(&input, &answers)?;
        let case = input.case();
        let clauses = case
            .clauses()
            .iter()
            .filter_map(|id| self.panel.definition.clause(id));
        let named = zip(self.bindings, &answers).map(|(binding, said)| Answer {
            binding: binding.name.clone(),
            said: said.clone(),
        });
        let found = Found {
            input: input.bytes.clone(),
            from: input.case().id().to_owned(),
            operation: case.operation().or(case.kind()).map(str::to_owned),
            clauses: clauses.cloned().collect(),
            known: is_case,
            answers: named.collect(),
            alone: division.loner().map(|at| self.bindings[at].name.clone()),
            alike: 0,
            capability: self.aside.explains(&division, &answers, self.bindings),
        };
        self.has_news = true;
        if let Some(at) = self.explained(&cause) {
            let earlier = self.finding(at);
            *earlier = Found {
                known: earlier.known,
                alike: earlier.alike,
                capability: earlier.capability.take(),
                ..found
            };
            return Some(at);
        }
        let is_aside = found.capability.is_some();
        let list = if is_aside {
            &mut self.findings.set_aside
        } else {
            &mut self.findings.findings
        };
        self.causes.push((cause, self.found.len()));
        self.found.push((is_aside, list.len()));
        list.push(found);
        Some(self.found.len() - 1)
    }
}
