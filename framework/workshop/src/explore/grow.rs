//! New inputs from old ones: by bytes, by splicing, and by structure wherever there is JSON.

use std::cmp::min_by_key;
use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

use super::contract::Contract;
use super::input::{Input, LONGEST_INPUT};
use super::tree::Tree;
use super::values::{self, pick};

const LONGEST_KEPT: usize = 512;
const MOST_KEPT: usize = 4096;
const LONGEST_WORD: usize = 24;
const SPACES: [&str; 6] = [" ", "\t", "\n", "\r\n", "\r", "    "];

pub(super) struct Grower<'a> {
    rng: Rng,
    seeds: Vec<Input>,
    /// Inputs whose answers were of a new shape.
    kept: Vec<Input>,
    words: Vec<Vec<u8>>,
    contract: &'a Contract,
}

/// Runs of letters and digits, and runs of one other byte.
fn tokens(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_wordy = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    bytes.chunk_by(move |one, other| one == other || is_wordy(one) && is_wordy(other))
}

/// A run of at most `most` tokens.
fn span(rng: &mut Rng, bytes: &[u8], most: usize) -> Range<usize> {
    let mut edges = vec![0];
    for token in tokens(bytes) {
        edges.push(edges[edges.len() - 1] + token.len());
    }
    let first = rng.usize(..edges.len());
    let last = (first + rng.usize(1..=most)).min(edges.len() - 1);
    edges[first]..edges[last]
}

fn swap_case(byte: &u8) -> u8 {
    if byte.is_ascii_alphabetic() {
        byte ^ 0x20
    } else {
        *byte
    }
}

fn strings_in(tree: &Tree, found: &mut Vec<Vec<u8>>) {
    found.extend(tree.text().map(String::into_bytes));
    for at in 0..tree.len() {
        strings_in(tree.child(at), found);
    }
}

impl<'a> Grower<'a> {
    pub fn new(seed: u64, seeds: Vec<Input>, contract: &'a Contract) -> Self {
        let mut texts = Vec::new();
        for seed in &seeds {
            match Tree::parse(&seed.bytes).filter(|_| seed.is_params) {
                Some(tree) => strings_in(&tree, &mut texts),
                None => texts.push(seed.bytes.clone()),
            }
        }
        let words: BTreeSet<_> = texts
            .iter()
            .flat_map(|text| tokens(text))
            .filter(|word| word.len() <= LONGEST_WORD)
            .collect();
        // Marks are few among many words, yet a grammar is made of them, so they are repeated.
        let marks = words
            .iter()
            .filter(|word| word.len() <= 3 && word[0].is_ascii_punctuation());
        let marks: Vec<_> = marks.cycle().take(words.len()).collect();
        let words = words.iter().chain(marks).map(|word| word.to_vec());
        let words = words.chain([b"0".to_vec()]).collect();

        Self {
            rng: Rng::with_seed(seed),
            seeds,
            kept: Vec::new(),
            words,
            contract,
        }
    }

    /// Makes an input a parent of later ones.
    pub fn keep(&mut self, input: &Input) {
        if input.bytes.len() > LONGEST_KEPT {
            return;
        }
        if self.kept.len() < MOST_KEPT {
            self.kept.push(input.clone());
        } else {
            self.kept[self.rng.usize(..MOST_KEPT)] = input.clone();
        }
    }

    /// The shorter of two, since small inputs are quick and their faults plain.
    fn parent(&mut self) -> Input {
        let pool = if self.kept.is_empty() || self.rng.bool() {
            &self.seeds
        } else {
            &self.kept
        };
        let one = pick(&mut self.rng, pool);
        let other = pick(&mut self.rng, pool);
        min_by_key(one, other, |input| input.bytes.len()).clone()
    }

    pub fn next(&mut self) -> Input {
        loop {
            let mut input = self.parent();
            let rounds = *pick(&mut self.rng, &[1, 1, 1, 2, 2, 3]);
            if let Some(mut tree) = Tree::parse(&input.bytes)
                && (input.is_params || self.rng.u8(..6) > 0)
            {
                for _ in 0..rounds {
                    self.restructure(&mut tree, input.is_params);
                }
                input.bytes = tree.to_bytes();
            } else {
                for _ in 0..rounds {
                    let donor = self.parent().bytes;
                    self.edit(&mut input.bytes, &donor);
                }
            }
            if input.bytes.len() <= LONGEST_INPUT
                && input.is_sendable()
                && self.contract.allows(&input)
            {
                return input;
            }
        }
    }

    /// One change, mostly at the edge of a token.
    fn edit(&mut self, bytes: &mut Vec<u8>, donor: &[u8]) {
        let rng = &mut self.rng;
        let token = span(rng, bytes, 1);
        let at = rng.usize(..=bytes.len());
        let before = token.start..token.start;
        let (place, new): (_, Vec<u8>) = match rng.u8(..16) {
            0 => (span(rng, bytes, 4), Vec::new()),
            1 => (at..bytes.len().min(at + 1), Vec::new()),
            2 | 3 => (before, pick(rng, &self.words).clone()),
            4 | 5 => (token, pick(rng, &self.words).clone()),
            6 | 7 => (before, pick(rng, &SPACES).as_bytes().into()),
            8 => {
                let place = if rng.bool() { before } else { at..at };
                (place, values::character(rng).to_string().into())
            }
            9 if rng.bool() => (token, values::number(rng).into()),
            9 => (token, values::text(rng).into()),
            10 => (before, donor[span(rng, donor, 12)].into()),
            11 => (span(rng, bytes, 4), donor[span(rng, donor, 6)].into()),
            12 => {
                let ending = &donor[span(rng, donor, 1).start..];
                (token.start..bytes.len(), ending.into())
            }
            13 => {
                let repeated = span(rng, bytes, 5);
                let start = repeated.start;
                (start..start, bytes[repeated].repeat(values::size(rng)))
            }
            14 if rng.u8(..4) == 0 => (at..at, values::not_utf8(rng).into()),
            14 => (token.clone(), bytes[token].iter().map(swap_case).collect()),
            _ => (at..bytes.len().min(at + 1), vec![rng.u8(b' '..=b'~')]),
        };
        bytes.splice(place, new);
    }

    /// The parameters of a call keep their names, which belong to the adapter and not to the spec.
    fn restructure(&mut self, tree: &mut Tree, is_params: bool) {
        let mut donor = Tree::parse(&self.parent().bytes).unwrap_or(Tree::List(Vec::new()));
        let mut target = tree;
        if is_params && matches!(target, Tree::Object(members) if !members.is_empty()) {
            let at = self.rng.usize(..target.len());
            if at < donor.len() {
                donor = donor.child(at).clone();
            }
            target = target.child_mut(at);
            if let Some(text) = target.text().filter(|_| self.rng.u8(..16) > 0) {
                *target = self.retext(text, &donor);
                return;
            }
        }
        while target.len() > 0 && self.rng.u8(..3) > 0 {
            target = target.child_mut(self.rng.usize(..target.len()));
        }
        let mut graft = &donor;
        while graft.len() > 0 && self.rng.bool() {
            graft = graft.child(self.rng.usize(..graft.len()));
        }
        self.change(target, graft);
    }

    fn retext(&mut self, text: String, donor: &Tree) -> Tree {
        let mut bytes = text.into_bytes();
        self.edit(&mut bytes, donor.text().unwrap_or_default().as_bytes());
        let edited = String::from_utf8_lossy(&bytes);
        Tree::Token(values::quoted(&mut self.rng, &edited))
    }

    fn change(&mut self, target: &mut Tree, graft: &Tree) {
        if let Some(text) = target.text().filter(|_| self.rng.bool()) {
            *target = self.retext(text, graft);
            return;
        }
        let rng = &mut self.rng;
        let length = target.len();
        let member = |rng: &mut Rng| (values::string(rng), Tree::Token(values::scalar(rng)));
        match (rng.u8(..12), &mut *target, graft) {
            (0..=2, Tree::Object(members), _) => {
                for _ in 0..values::size(rng) {
                    members.insert(rng.usize(..=members.len()), member(rng));
                }
            }
            (3 | 4, Tree::Object(members), Tree::Object(others)) => {
                let mut new = others.clone();
                new.retain(|(name, _)| members.iter().all(|(own, _)| own != name));
                members.extend(new);
            }
            (5, Tree::Object(members), _) if !members.is_empty() => {
                let at = rng.usize(..members.len());
                match rng.u8(..4) {
                    0 => members.push((members[at].0.clone(), member(rng).1)),
                    1 => rng.shuffle(members),
                    _ => members[at].0 = values::string(rng),
                }
            }
            (0..=2, Tree::List(items), _) => {
                for _ in 0..values::size(rng) {
                    items.insert(rng.usize(..=items.len()), member(rng).1);
                }
            }
            (3, Tree::List(items), _) => {
                items.push(items.last().filter(|_| rng.bool()).unwrap_or(graft).clone())
            }
            (4, Tree::List(items), _) => rng.shuffle(items),
            (6, ..) if length > 0 => {
                let at = rng.usize(..length);
                target.remove(at..at + 1);
            }
            (7, ..) => *target = graft.clone(),
            (8, ..) => {
                let name = rng.bool().then(|| values::string(rng));
                for _ in 0..values::size(rng) {
                    let inner = std::mem::replace(target, Tree::List(Vec::new()));
                    *target = match &name {
                        Some(name) => Tree::Object(vec![(name.clone(), inner)]),
                        None => Tree::List(vec![inner]),
                    };
                }
            }
            (9, ..) if rng.u8(..3) == 0 => *target = Tree::Token(values::near_json(rng).to_owned()),
            (9, ..) => *target = Tree::Object((0..rng.usize(2..6)).map(|_| member(rng)).collect()),
            _ => *target = Tree::Token(values::scalar(rng)),
        }
    }
}
